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
    ops: Path | None = ...,
    outputs: Path | None = ...,
    threads: int | None = ...,
    fidelity: _Value | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def bench(
    scenario: Scenario,
    *files: Path,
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
    agg_iters: int | None = ...,
    blocking: int | None = ...,
    sizes: _Value | None = ...,
    ngpus: int | None = ...,
    cudagraph: int | None = ...,
    check: _Value | None = ...,
    against: Path | None = ...,
    fail_if_slow: bool = ...,
    table: int | None = ...,
    report: Path | None = ...,
    threads: int | None = ...,
    fidelity: _Value | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
    parallel_init: int | None = ...,
    average: int | None = ...,
    report_cputime: int | None = ...,
    local_register: int | None = ...,
    null_stream: int | None = ...,
    timeout: int | None = ...,
    run_cycles: int | None = ...,
    report_timestamps: int | None = ...,
    cta_policy: int | None = ...,
    device_implementation: int | None = ...,
    device_cta_count: int | None = ...,
    memory: int | None = ...,
    unalign: int | None = ...,
    output_file: _Value | None = ...,
) -> dict[str, Any]: ...

def calibrate(
    scenario: Scenario,
    *files: Path,
    set: Mapping[str, Any] | Iterable[str] | None = ...,
    output: Path | None = ...,
    step_time: _Value | None = ...,
    collective: _Value | None = ...,
    table: int | None = ...,
    report: Path | None = ...,
    threads: int | None = ...,
    fidelity: _Value | None = ...,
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
    fidelity: _Value | None = ...,
    exact: bool = ...,
    max_messages: int | None = ...,
    max_trials: int | None = ...,
    max_gpus: int | None = ...,
    max_links: int | None = ...,
) -> dict[str, Any]: ...

def replay(
    *files: Path,
    output: Path | None = ...,
    report: Path | None = ...,
    restart: _Value | None = ...,
    threads: int | None = ...,
    fidelity: _Value | None = ...,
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
    chart: Path | None = ...,
    x: _Value | None = ...,
    y: _Value | None = ...,
    show: _Value | None = ...,
    sort: _Value | None = ...,
    check: _Value | None = ...,
    max_points: int | None = ...,
    threads: int | None = ...,
    fidelity: _Value | None = ...,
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
    chart: Path | None = ...,
    x: _Value | None = ...,
    y: _Value | None = ...,
    show: _Value | None = ...,
    sort: _Value | None = ...,
    check: _Value | None = ...,
    max_points: int | None = ...,
    threads: int | None = ...,
    fidelity: _Value | None = ...,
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
