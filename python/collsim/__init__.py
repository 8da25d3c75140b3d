"""Simulates collective communication between GPUs.

Each command of collsim is a function. Its flags are keywords, and it returns what --json prints.
A scenario is a path, YAML text or a dict.
"""

from typing import Any

from collsim._calls import Path, Scenario, ScenarioWarning, call, call_on
from collsim._core import CannotFinish, InvalidScenario
from collsim._core import version as __version__

__all__ = [
    "CannotFinish",
    "InvalidScenario",
    "ScenarioWarning",
    "__version__",
    "bench",
    "calibrate",
    "diagnose",
    "example",
    "import_cluster",
    "plan",
    "replay",
    "run",
    "sweep",
    "topology",
    "visualize",
]


def run(scenario: Scenario, **flags: Any) -> Any:
    """Simulates a scenario, checks its data, and says what limited it."""
    return call_on("run", scenario, [], flags)


def bench(scenario: Scenario, *files: Path, **flags: Any) -> Any:
    """Predicts the table of nccl-tests, or sets a log of it beside the prediction."""
    return call_on("bench", scenario, files, flags)


def calibrate(scenario: Scenario, *files: Path, **flags: Any) -> Any:
    """Fits the model to measurements."""
    return call_on("calibrate", scenario, files, flags)


def diagnose(scenario: Scenario, *files: Path, **flags: Any) -> Any:
    """Names the suspects behind observed timings."""
    return call_on("diagnose", scenario, files, flags)


def replay(*files: Path, **flags: Any) -> Any:
    """Finds what a real training job loses to stragglers, from its traces."""
    return call("replay", files, flags)


def sweep(scenario: Scenario, **flags: Any) -> Any:
    """Runs every combination under `sweep:`. The result's "points" go into a pandas.DataFrame."""
    return call_on("sweep", scenario, [], flags)


def plan(scenario: Scenario, **flags: Any) -> Any:
    """Finds the design under `sweep:` that best meets `plan:`."""
    return call_on("plan", scenario, [], flags)


def topology(scenario: Scenario, **flags: Any) -> Any:
    """Describes and prices the cluster."""
    return call_on("topology", scenario, [], flags)


def import_cluster(file: Path, **flags: Any) -> Any:
    """The command `import`, for a topology file, or Megatron's log or launch script."""
    return call("import", [file], flags)


def visualize(**flags: Any) -> Any:
    """Writes a page that plays every collective."""
    return call("visualize", [], flags)


def example(name: str | None = None, **flags: Any) -> Any:
    """An example's YAML, or the list of examples."""
    return call("example", [name] if name else [], flags)
