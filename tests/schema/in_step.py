"""Holds scenario.schema.json to the reader.

Each probe is a valid scenario. At each of its mappings the reader is given an unknown key, and at
each name an unknown name. Its hint lists what it knows, which must be what the schema lists. The
probes must reach every mapping and every list of names in the schema.
"""

import copy
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import yaml

Place = tuple[str | int, ...]

SCHEMA = json.loads(Path("configs/scenario.schema.json").read_text())
HERE = Path(__file__).parent
UNKNOWN = "qqqqqqqqqq"
# These are taken out of a distribution when its file of samples is read in.
READ_EARLIER = {"unit", "column"}


def branches(schema: Any) -> Iterator[Any]:
    yield schema
    if "$ref" in schema:
        yield from branches(SCHEMA["definitions"][schema["$ref"].split("/")[-1]])
    for branch in schema.get("anyOf", []) + schema.get("allOf", []):
        yield from branches(branch)


def is_closed(schema: Any) -> bool:
    return schema.get("additionalProperties") is False


def lists_met(value: Any, schema: Any, place: Place) -> Iterator[tuple[Place, Any]]:
    """Each part of the schema that lists keys or names, with where the value meets it."""
    for branch in branches(schema):
        if isinstance(value, dict):
            if is_closed(branch):
                if not value.keys() <= branch["properties"].keys():
                    continue
                yield place, branch
            for key, inner in value.items():
                if part := branch.get("properties", {}).get(key, branch.get("additionalProperties")):
                    yield from lists_met(inner, part, (*place, key))
        elif isinstance(value, list) and "items" in branch:
            for index, item in enumerate(value):
                yield from lists_met(item, branch["items"], (*place, index))
        elif value in branch.get("enum", []):
            yield place, branch


def lists_in(part: Any) -> Iterator[Any]:
    if isinstance(part, dict):
        if is_closed(part) or "enum" in part:
            yield part
        part = list(part.values())
    for inner in part if isinstance(part, list) else []:
        yield from lists_in(inner)


def spoiled(scenario: Any, place: Place) -> Any:
    holder: Any = {"": copy.deepcopy(scenario)}
    parent = holder
    *path, last = ("", *place)
    for step in path:
        parent = parent[step]
    value = parent[last]
    parent[last] = value | {UNKNOWN: 1} if isinstance(value, dict) else UNKNOWN
    return holder[""]


def run(scenario: Any) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(scenario, file)
        file.flush()
        command = [sys.argv[1], "plan" if "plan" in scenario else "run", file.name]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def differences(scenario: Any, met: set[int]) -> Iterator[str]:
    if (outcome := run(scenario)).returncode != 0:
        yield f"a probe does not run: {outcome.stderr}"
    for place, part in lists_met(scenario, SCHEMA, ()):
        met.add(id(part))
        said = run(spoiled(scenario, place)).stderr
        known = set(said.partition("expected one of: ")[2].split(";")[0].strip().split(", "))
        listed = set(part.get("enum") or part["properties"]) - READ_EARLIER
        if known != listed:
            yield f"at {place} the reader adds {known - listed}, and the schema {listed - known}"


def main() -> int:
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    validator = jsonschema.Draft7Validator(SCHEMA)
    text = (HERE / "probes.yaml").read_text().replace("$TESTS", str(HERE.parent))
    probes = list(yaml.safe_load_all(text))
    examples = [yaml.safe_load(file.read_text()) for file in Path("configs/examples").glob("*.yaml")]
    faults = [error.message for one in probes + examples for error in validator.iter_errors(one)]
    met: set[int] = set()
    for probe in probes:
        faults += differences(probe, met)
    faults += [f"no probe reaches {part}" for part in lists_in(SCHEMA) if id(part) not in met]
    print("\n".join(faults) or f"{len(met)} lists of keys and names agree")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
