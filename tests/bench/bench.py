"""Times collsim beside SimGrid and bare loops: whole processes, on one thread, check off."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import CASES, Verdict, baseline_s, check_cost
from growth import print_growth
from measure import Programs
from rough import time_rough_jobs

ROUGH = "rough"
GROWTH = "growth"
REDUCTIONS = "reductions"


def show(head: str, verdicts: list[Verdict]) -> bool:
    for verdict in verdicts:
        print(f"{head:<38}{'met' if verdict.met else 'MISSED':<8}{verdict.text}", flush=True)
        head = ""
    return all(verdict.met for verdict in verdicts)


def run_case(programs: Programs, name: str) -> bool:
    case = CASES[name]
    run = programs.collsim(case.scenario, case.words, case.check, threads=case.threads)
    verdicts = [target(programs, run) for target in case.targets]
    if case.checks_by_default:
        verdicts.append(check_cost(programs, case, run))
    return show(f"{name:<16}{run.wall_s:8.3f} s{run.peak_bytes / 1e6:6.0f} MB", verdicts)


def main() -> int:
    known = [*CASES, ROUGH, GROWTH, REDUCTIONS]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the CMake build folder")
    parser.add_argument("--seed", type=int, default=1, help="draws the rough jobs")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(known)}")
    arguments = parser.parse_args()
    names = arguments.names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}; choose from: {', '.join(known)}")

    chosen = [name for name in CASES if name in names]
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(arguments.build, Path(scratch))
        if chosen or ROUGH in names:
            print(f"The baseline, SimGrid's ring of 1,024 ranks: {baseline_s(programs):.2f} s")
        passed = [run_case(programs, name) for name in chosen]
        if ROUGH in names:
            passed.append(show(ROUGH, time_rough_jobs(programs, arguments.seed)))
        if GROWTH in names:
            print_growth(programs)
    if REDUCTIONS in names:
        print(flush=True)
        reductions = subprocess.run([arguments.build / "tests/bench/reduction_bench"], check=False)
        passed.append(reductions.returncode == 0)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
