"""The schema accepts what collsim runs, and refuses a misspelt key at any depth."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import yaml

HERE = Path(__file__).parent
# Users choose the keys under these.
OPEN = ("sweep", "prices")


def misspelt(value: Any) -> Iterator[Any]:
    """Copies of the value, each with an unknown key in one of its mappings."""
    if isinstance(value, dict):
        yield value | {"qqqq": 1}
        for key in value.keys() - OPEN:
            yield from (value | {key: inner} for inner in misspelt(value[key]))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], inner, *value[at + 1 :]] for inner in misspelt(item))


def status_of(scenario: Any) -> int:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(scenario, file)
        file.flush()
        command = [sys.argv[1], "plan" if "plan" in scenario else "run", file.name]
        return subprocess.run(command, capture_output=True, check=False).returncode


def main() -> None:
    schema = json.loads(Path("configs/scenario.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for file in Path("configs/examples").glob("*.yaml"):
        validator.validate(yaml.safe_load(file.read_text()))
    for probe in yaml.safe_load_all((HERE / "probes.yaml").read_text().replace("$TESTS", str(HERE.parent))):
        validator.validate(probe)
        assert status_of(probe) == 0, probe
        for wrong in misspelt(probe):
            assert not validator.is_valid(wrong) and status_of(wrong) == 2, wrong


if __name__ == "__main__":
    main()
