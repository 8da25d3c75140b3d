"""Fits the GPUs' and frameworks' constants to the published training steps."""

import argparse
import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from presets import FOLDER, Constant, entries
from steps import Step, read_steps, report
from training import gpt_rows

Vector = NDArray[np.float64]

# Two releases of one framework differ by about this much. Errors far past it count less and less.
SPREAD = 0.08
# The pull toward the starting values, which holds what the runs do not determine.
PULL = 1.0
LONGEST_STEP = 0.5
NUDGE = -0.05
TAIL = 0.07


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
    idle += ["portable_attention_efficiency" if framework == "megatron" else "attention_efficiency"]
    return [one for one in found if one and one.key.rpartition(".")[2] not in idle]


class Problem:
    """Unknowns are the logarithms of factors on the constants; residuals those of time ratios."""

    def __init__(self, collsim: Path, steps: list[Step]) -> None:
        self.collsim = collsim
        self.steps = steps
        self.own = {step: constants_of(step) for step in steps}
        self.constants = list(dict.fromkeys(one for own in self.own.values() for one in own))
        self.highest = np.array([math.log(one.most / one.value) for one in self.constants])
        self.pool = ThreadPoolExecutor(os.cpu_count())

    def residual(self, step: Step, x: Vector) -> float:
        sets = [one.setting(one.value * math.exp(x[self.constants.index(one)])) for one in self.own[step]]
        return math.log(step.simulate(self.collsim, sets)["step_time_s"] / step.seconds)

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
        own = [1 / ratio for step, ratio in zip(steps, ratios, strict=True) if step.has_experts == has_experts]
        text += "{}: [{:.2f}, {:.2f}]\n".format(kind, *np.quantile(own, [TAIL, 1 - TAIL]))
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, default=Path("build/collsim"))
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--write", action="store_true", help="put the result in the presets")
    arguments = parser.parse_args()
    published = read_steps()
    older = [Step(row.name, "gpt", row.published, row.scenario) for row in gpt_rows() if row.fitted]
    problem = Problem(arguments.collsim, published + older)
    x = np.zeros(len(problem.constants))
    residuals = problem.residuals(x)
    jacobian = problem.slopes(x, residuals)
    for step in range(arguments.steps):
        x = problem.best(x, residuals, jacobian, np.ones_like(residuals))
        residuals = problem.residuals(x)
        report(f"step {step + 1}", published, np.exp(residuals[: len(published)]))

    models = np.array([step.model for step in problem.steps])
    refitted = {model: problem.best(x, residuals, jacobian, 1.0 * (models != model)) for model in set(models)}
    unseen = np.exp(list(problem.pool.map(lambda step: problem.residual(step, refitted[step.model]), published)))
    report("each model left out", published, unseen)
    print(ranges_text(published, unseen), len(x), "fitted constants")
    for constant, value in zip(problem.constants, np.exp(x), strict=True):
        print(f"{constant.file.stem:16}{constant.key:48}{constant.value:8g} -> {constant.value * value:.3g}")
        if arguments.write:
            constant.rewrite(constant.value * value)
    if arguments.write:
        (FOLDER / "training_ranges.yaml").write_text(ranges_text(published, unseen))


if __name__ == "__main__":
    main()
