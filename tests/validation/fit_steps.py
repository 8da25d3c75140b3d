"""Fits the GPUs' and frameworks' constants to the published training steps and memory."""

import argparse
import math
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from presets import FOLDER, Constant, entries
from steps import MEMORY, TIME, Step, read_steps, report
from training import gpt_rows, llama_rows

Vector = NDArray[np.float64]

# Two releases of one framework differ by about this much. Errors far past it count less and less.
SPREAD = 0.08
# The pull toward the starting values, which holds what the runs do not determine.
PULL = 1.0
LONGEST_STEP = 0.5
NUDGE = -0.05
TAIL = 0.07
FLOPS = "model_flops_per_gpu_per_s"
OF_MEMORY = ("loss_bytes", "fragmentation")
# A source's runs share their software and their unstated settings, so it counts as this many.
RUNS_A_SOURCE = 12
MOST_WEIGHT = 2


def constants_of(step: Step) -> list[Constant]:
    """Those that can move it."""
    training, node = step.scenario["training"], step.scenario["cluster"]["node"]
    gpu = node.removeprefix("dgx-") if isinstance(node, str) else node["gpu"]
    found = list(entries(FOLDER / f"compute/{gpu}.yaml", "training.gpu").values())
    if framework := training.get("framework"):
        found += entries(FOLDER / f"frameworks/{framework}.yaml", "training.framework").values()
    idle = [] if training.get("dtype") == "fp8" else ["fp8_efficiency", "cast_traffic"]
    idle += [] if step.has_experts else ["routing_time"]
    idle += [] if "power_limit" in training.get("gpu", {}) else ["power_exponent"]
    idle += ["routing_time"] if "expert_capacity" in training else []
    idle += ["portable_attention_efficiency" if framework == "megatron" else "attention_efficiency"]
    named = [(one, one.key.rpartition(".")[2]) for one in found if one]
    return [one for one, name in named if name not in idle and (name in OF_MEMORY) == (step.figure == MEMORY)]


class Problem:
    """Unknowns are the logarithms of factors on the constants; residuals those of ratios to the measured."""

    def __init__(self, collsim: Path, steps: list[Step]) -> None:
        self.collsim = collsim
        self.steps = steps
        self.own = {step: constants_of(step) for step in steps}
        self.constants = list(dict.fromkeys(one for own in self.own.values() for one in own))
        self.highest = np.array([math.log(one.most / one.value) for one in self.constants])
        runs = Counter((step.source, step.figure) for step in steps)
        self.weights = np.array([min(RUNS_A_SOURCE / runs[step.source, step.figure], MOST_WEIGHT) for step in steps])
        self.pool = ThreadPoolExecutor(os.cpu_count())

    def residual(self, step: Step, x: Vector) -> float:
        sets = [one.setting(one.value * math.exp(x[self.constants.index(one)])) for one in self.own[step]]
        return math.log(step.simulate(self.collsim, sets)[step.figure] / step.measured)

    def residuals(self, x: Vector) -> Vector:
        return np.array(list(self.pool.map(lambda step: self.residual(step, x), self.steps)))

    def slopes(self, x: Vector, residuals: Vector) -> Vector:
        def row(index: int) -> list[float]:
            step = self.steps[index]
            return [
                (self.residual(step, x + NUDGE * unit) - residuals[index]) / NUDGE if one in self.own[step] else 0
                for one, unit in zip(self.constants, np.eye(len(x)), strict=True)
            ]

        return np.array(list(self.pool.map(row, range(len(self.steps)))))

    def best(self, x: Vector, residuals: Vector, jacobian: Vector, weight: Vector) -> Vector:
        """Under a Cauchy loss, were the model linear."""

        def loss(tried: Vector) -> float:
            errors = residuals + jacobian @ (tried - x)
            return float(weight @ np.log(SPREAD**2 + errors**2) + PULL * tried @ tried)

        bounds = Bounds(x - LONGEST_STEP, np.minimum(x + LONGEST_STEP, self.highest))
        return np.asarray(minimize(loss, x, bounds=bounds).x)


def ranges_text(steps: list[Step], ratios: Vector) -> str:
    text = "# Measured over predicted step time, as ./dev fit-training --write finds it (docs/training.md).\n"
    for kind, has_experts in (("dense", False), ("experts", True)):
        own = [(step, 1 / ratio) for step, ratio in zip(steps, ratios, strict=True) if step.has_experts == has_experts]
        runs = Counter(step.source for step, _ in own)
        # Each source counts alike.
        alike = np.repeat([ratio for _, ratio in own], [1000 // runs[step.source] for step, _ in own])
        text += "{}: [{:.2f}, {:.2f}]\n".format(kind, *np.quantile(alike, [TAIL, 1 - TAIL]))
    # What is left once each source's own bias is taken out.
    sources = np.array([step.source for step in steps])
    logs = np.log(ratios)
    spread = np.mean([np.median(abs(logs[sources == one] - np.median(logs[sources == one]))) for one in set(sources)])
    quantile = NormalDist().inv_cdf
    width = math.exp(spread * quantile(1 - TAIL) / quantile(0.75))
    return text + f"at_a_site: [{1 / width:.2f}, {width:.2f}]\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, default=Path("build/collsim"))
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--write", action="store_true", help="put the result in the presets")
    arguments = parser.parse_args()
    published = read_steps("training")
    older = [Step("gpt-" + row.name, TIME, row.published, row.scenario) for row in gpt_rows() if row.fitted]
    older += [Step("meta-" + row.name, FLOPS, row.published * 1e12, row.scenario) for row in llama_rows() if row.fitted]
    peaks = read_steps("memory")
    problem = Problem(arguments.collsim, published + older + peaks)
    x = np.zeros(len(problem.constants))
    residuals = problem.residuals(x)
    jacobian = problem.slopes(x, residuals)
    for step in range(arguments.steps):
        x = problem.best(x, residuals, jacobian, problem.weights)
        residuals = problem.residuals(x)
        report(f"step {step + 1}", published, np.exp(residuals[: len(published)]))
        report("memory", peaks, np.exp(residuals[-len(peaks) :]))

    sources = np.array([step.source for step in problem.steps])
    refitted = {one: problem.best(x, residuals, jacobian, problem.weights * (sources != one)) for one in set(sources)}
    unseen = np.exp(list(problem.pool.map(lambda step: problem.residual(step, refitted[step.source]), published)))
    report("each source left out", published, unseen)
    print(ranges_text(published, unseen), len(x), "fitted constants")
    for constant, value in zip(problem.constants, np.exp(x), strict=True):
        print(f"{constant.file.stem:16}{constant.key:48}{constant.value:8g} -> {constant.value * value:.3g}")
        if arguments.write:
            constant.rewrite(constant.value * value)
    if arguments.write:
        (FOLDER / "training_ranges.yaml").write_text(ranges_text(published, unseen))


if __name__ == "__main__":
    main()
