"""Times collsim beside SimGrid: whole processes, on one thread, with the data check off."""

import argparse
import functools
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from cases import CASES, Case, OneSwitch

REDUCTIONS = "reductions"
# SimGrid merges events that are under a nanosecond apart, and rates within 1e-5 of each other.
AGREEMENT = 1e-5
# Either program runs again until it has used this long or run this often; its best time counts.
ENOUGH_S = 3.0
ENOUGH_RUNS = 5
ROW = "{:<14}{:<9}{:>16}{:>11}{:>11}{:>10}  {}"


@dataclass(frozen=True, order=True)
class Measurement:
    wall_s: float
    peak_bytes: int
    """Linux counts this script's memory in its child's, so a peak is never below about 15 MB."""
    simulated_s: float

    def cells(self) -> tuple[str, str, str]:
        return (
            f"{self.simulated_s * 1e3:.6f} ms",
            f"{self.wall_s:.3f} s",
            f"{self.peak_bytes / 1e6:.0f} MB",
        )


def measure_once(command: list[str]) -> Measurement:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            sys.exit(f"{command[0]} ended with {process.returncode}:\n{errors.read().decode()}")
        output.seek(0)
        return Measurement(wall_s, usage.ru_maxrss * 1024, json.load(output)["time_s"])


def measure(command: list[str]) -> Measurement:
    runs: list[Measurement] = []
    while len(runs) < ENOUGH_RUNS and sum(run.wall_s for run in runs) < ENOUGH_S:
        runs.append(measure_once(command))
    return min(runs)


@functools.cache
def measure_simgrid(build: Path, workload: OneSwitch) -> Measurement:
    return measure([str(build / "tests/bench/simgrid_bench"), *workload.simgrid_arguments()])


def measure_collsim(build: Path, case: Case) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"{case.name}.yaml")
        file.write_text(json.dumps(case.scenario or case.reference.scenario()))  # JSON is YAML
        flags = ["--json", "--check", "off", "--threads", "1", *case.flags]
        return measure([str(build / "collsim"), "run", str(file), *flags])


def compare(build: Path, case: Case) -> bool:
    """Prints the case's rows, and returns whether the answers agree and the target is met."""
    ours = measure_collsim(build, case)
    theirs = measure_simgrid(build, case.reference)
    speedup = theirs.wall_s / ours.wall_s
    fast_enough = speedup >= (case.least_speedup or 0)
    agrees = case.scenario is not None or math.isclose(
        ours.simulated_s, theirs.simulated_s, rel_tol=AGREEMENT
    )
    verdicts = [] if agrees else ["THE ANSWERS DIFFER"]
    if case.least_speedup is not None:
        verdicts.append(f"{case.least_speedup:g}x, {'met' if fast_enough else 'MISSED'}")
    print(ROW.format(case.name, "SimGrid", *theirs.cells(), "", "").rstrip())
    row = ROW.format("", "collsim", *ours.cells(), f"{speedup:.1f}x", "; ".join(verdicts))
    print(row.rstrip(), flush=True)
    return agrees and fast_enough


def main() -> int:
    known = [case.name for case in CASES] + [REDUCTIONS]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the CMake build folder")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(known)}")
    arguments = parser.parse_args()
    names = arguments.names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}; choose from: {', '.join(known)}")

    chosen = [case for case in CASES if case.name in names]
    if chosen:
        print(ROW.format("case", "", "simulated", "wall", "peak", "speed-up", "target"), flush=True)
    passed = [compare(arguments.build, case) for case in chosen]
    if REDUCTIONS in names:
        print(flush=True)
        reductions = subprocess.run([arguments.build / "tests/bench/reduction_bench"], check=False)
        passed.append(reductions.returncode == 0)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
