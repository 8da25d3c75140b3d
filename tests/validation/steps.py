"""Sets simulated steps and memory beside published ones, and fails if they are too far off."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runs import HERE

TIME = "step_time_s"
MEMORY = "memory_per_gpu_bytes"

# Of the typical error, as docs/training.md states them.
LIMITS = {"training": 0.07, "training_blind": 0.11, "memory": 0.10}
LEAST_IN_RANGE = 0.8
MOST_SAID_NOT_TO_FIT = 0.03


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    figure: str
    measured: float
    scenario: Any

    @property
    def source(self) -> str:
        return self.name.split("-")[0]

    @property
    def has_experts(self) -> bool:
        return any(word in json.dumps(self.scenario["training"]["model"]) for word in ("experts", "deepseek"))

    def simulate(self, collsim: Path, sets: Iterable[str] = ()) -> dict[str, Any]:
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(self.scenario, file)
            file.flush()
            command = [str(collsim), "run", file.name, "--json", "--check", "off", "--threads", "1"]
            command += [f"--set={one}" for one in sets]
            return dict(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))


def read_steps(name: str) -> list[Step]:
    """Memory is what the allocator reserved, where that is published, and else what it allocated."""
    rows = map(json.loads, (HERE / f"{name}.jsonl").read_text().splitlines())
    if name == "memory":
        return [
            Step(row["run"], MEMORY, row["reserved_bytes"] or row["allocated_bytes"], row["scenario"]) for row in rows
        ]
    return [Step(row["run"], TIME, row[TIME], row["scenario"]) for row in rows]


def report(title: str, steps: Sequence[Step], ratios: Iterable[float]) -> float:
    """Gives the typical error: the mean over sources of each one's median."""
    errors = [abs(ratio - 1) for ratio in ratios]
    by_source = defaultdict(list)
    for step, error in zip(steps, errors, strict=True):
        by_source[step.source].append(error)
    typical = statistics.mean(statistics.median(some) for some in by_source.values())
    experts = statistics.median(error for step, error in zip(steps, errors, strict=True) if step.has_experts)
    tail = statistics.quantiles(errors, n=10)[-1]
    print(f"{title:22} typical {typical:.1%}, experts {experts:.1%}, 90th percentile {tail:.1%}", flush=True)
    return typical


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", choices=LIMITS)
    parser.add_argument("--collsim", type=Path, default=Path("build/collsim"))
    arguments = parser.parse_args()
    steps = read_steps(arguments.runs)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(Step.simulate, steps, [arguments.collsim] * len(steps)))
    pairs = list(zip(steps, results, strict=True))
    typical = report(arguments.runs, steps, [result[step.figure] / step.measured for step, result in pairs])
    too_big = statistics.mean(not result["fits_in_memory"] for _, result in pairs)
    print(f"{too_big:.1%} are said not to fit")
    holds = typical <= LIMITS[arguments.runs]
    if arguments.runs == "training":
        holds &= too_big <= MOST_SAID_NOT_TO_FIT
    if arguments.runs == "training_blind":
        in_range = statistics.mean(r["time_range_s"][0] <= step.measured <= r["time_range_s"][1] for step, r in pairs)
        print(f"{in_range:.0%} lie in time_range_s")
        holds &= in_range >= LEAST_IN_RANGE
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
