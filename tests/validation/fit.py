"""Fits the presets' constants to the published runs, on logarithms, linearising the model at each step."""

import argparse
import math
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from presets import Constant, constants_of
from ranges import print_by_cell, write_ranges
from runs import BANDS, Point, Run, band_of, predict, read_runs, typical_error

Vector = NDArray[np.float64]

# Half of what two sites with the same hardware differ by. Errors far past it count less and less.
SPREAD = {"small": 0.05, "medium": 0.04, "large": 0.018}
# The pull toward the starting values, which holds what the runs do not determine.
PULL = 1.0
LONGEST_STEP = 0.7
NUDGE = -0.02
# Scored, and never fitted to: docs/accuracy.md says why.
UNFITTED = {"alps_gh200_ar_256x4", "polaris_a100_ag_256x4", "polaris_a100_a2a_256x4", "oci_gb300_a2a_32x4"}


def log_ratios(points: list[Point]) -> Vector:
    return np.log([point.ratio for point in points])


class Problem:
    """Unknowns are the logarithms of factors on the constants; residuals those of time ratios."""

    def __init__(self, collsim: Path) -> None:
        self.collsim = collsim
        self.runs = read_runs()
        self.own = {run: constants_of(run) for run in self.runs}
        self.constants = list(dict.fromkeys(one for own in self.own.values() for one in own))
        self.column = {constant: index for index, constant in enumerate(self.constants)}
        places = [(run, size) for run in self.runs for size in sorted(run.seconds)]
        self.row = {place: index for index, place in enumerate(places)}
        self.systems = np.array([run.system for run, _ in places])
        self.spread = np.array([SPREAD[band_of(size)] for _, size in places])
        counts = Counter((run.system, band_of(size)) for run, size in places)
        self.weight = np.array([1 / (5 + counts[run.system, band_of(size)]) for run, size in places])
        self.highest = np.array([math.log(one.most / one.value) for one in self.constants])
        self.moved = {(run, one): sorted(run.seconds) for run in self.runs for one in self.own[run]}
        for pair in self.moved:
            if pair[0].name in UNFITTED:
                self.moved[pair] = []
        self.pool = ThreadPoolExecutor(os.cpu_count())

    def value(self, constant: Constant, x: Vector) -> float:
        return constant.value * math.exp(x[self.column[constant]])

    def points(self, run: Run, x: Vector, sizes: list[int]) -> list[Point]:
        sets = [one.setting(self.value(one, x)) for one in self.own[run]]
        return predict(self.collsim, run, sets, sizes)

    def all_points(self, x: Vector) -> list[Point]:
        by_run = self.pool.map(lambda run: self.points(run, x, []), self.runs)
        return [point for points in by_run for point in points]

    def slopes(self, x: Vector, residuals: Vector) -> Vector:
        """A size that a constant does not move is not tried again."""
        jacobian = np.zeros((len(self.row), len(self.constants)))

        def measure(pair: tuple[Run, Constant]) -> None:
            run, column = pair[0], self.column[pair[1]]
            nudged = x.copy()
            nudged[column] += NUDGE
            for point in self.points(run, nudged, self.moved[pair]):
                row = self.row[run, point.size]
                jacobian[row, column] = (math.log(point.ratio) - residuals[row]) / NUDGE
                if jacobian[row, column] == 0:
                    self.moved[pair].remove(point.size)

        list(self.pool.map(measure, [pair for pair, sizes in self.moved.items() if sizes]))
        return jacobian

    def loss(self, x: Vector, residuals: Vector, weight: Vector) -> float:
        return float(weight @ np.log(self.spread**2 + residuals**2) + PULL * x @ x)

    def descend(self, x: Vector, residuals: Vector, jacobian: Vector) -> Vector:
        """Ceilings put kinks in the model, so each constant moves alone, and only if that helps."""
        for column, constant in enumerate(self.constants):
            alone = np.zeros_like(jacobian)
            alone[:, column] = jacobian[:, column]
            tried = x.copy()
            tried[column] = self.step(x, residuals, alone, self.weight)[column]
            if abs(tried[column] - x[column]) < abs(NUDGE) / 4:
                continue
            pairs = [(run, sizes) for (run, one), sizes in self.moved.items() if one == constant and sizes]
            errors = residuals.copy()
            for points in self.pool.map(lambda pair, at=tried: self.points(pair[0], at, pair[1]), pairs):
                errors[[self.row[point.run, point.size] for point in points]] = log_ratios(points)
            if self.loss(tried, errors, self.weight) < self.loss(x, residuals, self.weight):
                x, residuals = tried, errors
        return x

    def step(self, x: Vector, residuals: Vector, jacobian: Vector, weight: Vector) -> Vector:
        """The best point under a Cauchy loss, were the model linear."""

        def linear_loss(tried: Vector) -> tuple[float, Vector]:
            errors = residuals + jacobian @ (tried - x)
            slope = jacobian.T @ (weight * errors / (self.spread**2 + errors**2)) + PULL * tried
            return self.loss(tried, errors, weight), np.asarray(2 * slope, dtype=np.float64)

        bounds = Bounds(x - LONGEST_STEP, np.minimum(x + LONGEST_STEP, self.highest))
        return np.asarray(minimize(linear_loss, x, jac=True, bounds=bounds).x)


def report(title: str, points: list[Point]) -> Vector:
    print(f"{title:24}", *(f"{band} {typical_error(points, band):.1%}" for band in BANDS), flush=True)
    return log_ratios(points)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, default=Path("build/collsim"))
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--write", action="store_true", help="put the result in the presets")
    arguments = parser.parse_args()
    problem = Problem(arguments.collsim)
    x = np.zeros(len(problem.constants))
    residuals = report("presets", problem.all_points(x))
    jacobian = problem.slopes(x, residuals)
    for step in range(arguments.steps):
        x = problem.descend(x, residuals, jacobian)
        residuals = report(f"step {step + 1}", problem.all_points(x))

    # The linear model ignores the kinks, so only the difference that a system makes to it is taken.
    with_all = problem.step(x, residuals, jacobian, problem.weight)
    unseen: list[Point] = []
    for system in dict.fromkeys(problem.systems):
        without = problem.step(x, residuals, jacobian, problem.weight * (problem.systems != system))
        refitted = np.minimum(x + without - with_all, problem.highest)
        for run in problem.runs:
            unseen += problem.points(run, refitted, []) if run.system == system else []
    report("each system left out", unseen)
    print_by_cell(unseen)
    if arguments.write:
        write_ranges(unseen)

    print(len(problem.constants), "fitted constants")
    for constant in problem.constants:
        value = problem.value(constant, x)
        print(f"{constant.file.stem:12}{constant.key:48}{constant.value:8g} -> {value:.3g}")
        if arguments.write:
            constant.rewrite(value)


if __name__ == "__main__":
    main()
