# Written by ./dev generate, from the commands' flags.
from collections.abc import Iterable, Mapping
from typing import Any

from collsim._calls import Path, Scenario
from collsim._calls import ScenarioWarning as ScenarioWarning
from collsim._core import CannotFinish as CannotFinish
from collsim._core import InvalidScenario as InvalidScenario

__version__: str
_Value = str | float | Iterable[Any]

def run(
    scenario: Scenario,
    *,
    set: Mapping[str, Any] | Iterable[str] | None = ...,
    explain: bool = ...,
    trial: int | None = ...,
    check: _Value | None = ...,
    backend: _Value | None = ...,
    show_data: bool = ...,
    show_steps: bool = ...,
    timings: Path | None = ...,
    report: Path | None = ...,
    trace: Path | None = ...,
    trace_ranks: _Value | None = ...,
    links: Path | None = ...,
    threads: int | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def bench(
    scenario: Scenario,
    *,
    set: Mapping[str, Any] | Iterable[str] | None = ...,
    collective: _Value | None = ...,
    minbytes: _Value | None = ...,
    maxbytes: _Value | None = ...,
    stepbytes: _Value | None = ...,
    stepfactor: int | None = ...,
    datatype: _Value | None = ...,
    op: _Value | None = ...,
    root: _Value | None = ...,
    iters: int | None = ...,
    warmup_iters: int | None = ...,
    nthreads: int | None = ...,
    sizes: _Value | None = ...,
    ngpus: int | None = ...,
    check: _Value | None = ...,
    against: Path | None = ...,
    fail_if_slow: bool = ...,
    table: int | None = ...,
    report: Path | None = ...,
    threads: int | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def calibrate(
    scenario: Scenario,
    *files: Path,
    set: Mapping[str, Any] | Iterable[str] | None = ...,
    output: Path | None = ...,
    collective: _Value | None = ...,
    table: int | None = ...,
    report: Path | None = ...,
    threads: int | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def diagnose(
    scenario: Scenario,
    *files: Path,
    set: Mapping[str, Any] | Iterable[str] | None = ...,
    output: Path | None = ...,
    tolerance: _Value | None = ...,
    threads: int | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def sweep(
    scenario: Scenario,
    *,
    set: Mapping[str, Any] | Iterable[str] | None = ...,
    output: Path | None = ...,
    csv: Path | None = ...,
    report: Path | None = ...,
    show: _Value | None = ...,
    sort: _Value | None = ...,
    check: _Value | None = ...,
    max_points: int | None = ...,
    threads: int | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def plan(
    scenario: Scenario,
    *,
    set: Mapping[str, Any] | Iterable[str] | None = ...,
    output: Path | None = ...,
    csv: Path | None = ...,
    report: Path | None = ...,
    show: _Value | None = ...,
    sort: _Value | None = ...,
    check: _Value | None = ...,
    max_points: int | None = ...,
    threads: int | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def topology(
    scenario: Scenario,
    *,
    set: Mapping[str, Any] | Iterable[str] | None = ...,
    dot: Path | None = ...,
    report: Path | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def import_cluster(
    file: Path,
    *,
    output: Path | None = ...,
    node: _Value | None = ...,
    bandwidth: _Value | None = ...,
    latency: _Value | None = ...,
    oversubscription: _Value | None = ...,
    hosts: _Value | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def visualize(
    *,
    output: Path | None = ...,
) -> str: ...

def example(
    name: str | None = ...,
    *,
    output: Path | None = ...,
) -> str: ...
