"""Sets simulated steps beside the published ones of training.jsonl, and fails if they are too far off."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runs import HERE

# Of the median, the median of mixtures of experts, and the 90th percentile.
LIMITS = (0.05, 0.10, 0.18)


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    model: str
    seconds: float
    scenario: Any

    @property
    def has_experts(self) -> bool:
        return any(word in json.dumps(self.scenario["training"]["model"]) for word in ("experts", "deepseek"))

    def simulate(self, collsim: Path, sets: Iterable[str] = ()) -> Any:
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(self.scenario, file)
            file.flush()
            command = [str(collsim), "run", file.name, "--json", "--check", "off", "--threads", "1"]
            command += [f"--set={one}" for one in sets]
            return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def read_steps() -> list[Step]:
    rows = map(json.loads, (HERE / "training.jsonl").read_text().splitlines())
    return [Step(row["run"], row["model"], row["step_time_s"], row["scenario"]) for row in rows]


def report(title: str, steps: Sequence[Step], ratios: Iterable[float]) -> tuple[float, float, float]:
    errors = [abs(ratio - 1) for ratio in ratios]
    of_experts = [error for step, error in zip(steps, errors, strict=False) if step.has_experts]
    scores = statistics.median(errors), statistics.median(of_experts), statistics.quantiles(errors, n=10)[-1]
    print(f"{title:22} median {scores[0]:.1%}, experts {scores[1]:.1%}, 90th percentile {scores[2]:.1%}", flush=True)
    return scores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, default=Path("build/collsim"))
    collsim = parser.parse_args().collsim
    steps = read_steps()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(Step.simulate, steps, [collsim] * len(steps)))
    ratios = [result["step_time_s"] / step.seconds for step, result in zip(steps, results, strict=True)]
    for step, ratio, result in zip(steps, ratios, results, strict=True):
        print(f"{step.name:56}{ratio - 1:+7.1%}", "" if result["fits_in_memory"] else "does not fit")
    scores = report("all", steps, ratios)
    too_far = any(score > limit for score, limit in zip(scores, LIMITS, strict=True))
    return int(too_far or not all(result["fits_in_memory"] for result in results))


if __name__ == "__main__":
    sys.exit(main())
