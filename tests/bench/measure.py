"""Runs whole processes, and keeps the best of some runs."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenarios import Input, OneSwitch, RecordedJob

# A program runs again until it has used this long or run this often.
ENOUGH_S = 3.0
ENOUGH_RUNS = 7


@dataclass(frozen=True, order=True)
class Measurement:
    wall_s: float
    peak_bytes: int
    """Linux counts this script's memory in its child's, so a peak is never below about 15 MB."""
    answer: dict[str, Any] = field(compare=False)


def measure_once(command: tuple[str, ...]) -> Measurement:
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
        return Measurement(wall_s, usage.ru_maxrss * 1024, json.load(output))


class Programs:
    """Each command is measured once, however many rows ask for it."""

    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build
        self.scratch = scratch
        self.files: dict[str | RecordedJob, Path] = {}
        self.known: dict[tuple[str, ...], Measurement] = {}

    def measure(self, program: str, *arguments: str) -> Measurement:
        command = (str(self.build / program), *arguments)
        runs = [self.known[command]] if command in self.known else []
        while command not in self.known and len(runs) < ENOUGH_RUNS:
            runs.append(measure_once(command))
            if sum(run.wall_s for run in runs) > ENOUGH_S:
                break
        return self.known.setdefault(command, min(runs))

    def simgrid(self, workload: OneSwitch) -> Measurement:
        return self.measure("tests/bench/simgrid_bench", *workload.simgrid_arguments())

    def bare_loop_s(self, loop: str, size: int) -> float:
        return float(self.measure("tests/bench/bare_loops", loop, str(size)).answer["seconds_each"])

    def file_of(self, given: Input) -> str:
        content = json.dumps(given) if isinstance(given, dict) else given  # JSON is YAML
        path = self.files.setdefault(content, self.scratch / str(len(self.files)))
        with path.open("w") as file:
            # Line by line, or a large table would raise the peak of every later child.
            file.writelines([content] if isinstance(content, str) else content.lines())
        return str(path)

    def collsim(self, given: Input, words: str = "run", check: str = "off", threads: int = 1) -> Measurement:
        flags = ["--json", "--threads", str(threads), *([] if words == "replay" else ["--check", check])]
        return self.measure("collsim", *words.split(), self.file_of(given), *flags)
