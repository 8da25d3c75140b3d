"""Sets collsim's predictions beside the published runs, and fails if they are too far off."""

import argparse
import os
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from runs import BANDS, Point, errors_by_system, predict, read_runs, tail_error, typical_error

# By band: the typical error and the 90th percentile that are allowed.
LIMITS = {"small": (0.12, 0.40), "medium": (0.12, 0.40), "large": (0.05, 0.21)}
BLIND_LIMITS = {"small": (0.24, 0.50), "medium": (0.18, 0.65), "large": (0.06, 0.23)}
# The share of points that the ranges must hold.
LEAST_HELD, MOST_HELD = 0.80, 0.95
WORST_SHOWN = 8


def print_table(heads: list[str], rows: list[list[str]]) -> None:
    for row in [heads, ["---"] * len(heads), *rows]:
        print("|", " | ".join(row), "|")
    print()


def print_tables(by_run: list[list[Point]], points: list[Point]) -> None:
    bands = [band.capitalize() for band in BANDS]
    print_table(
        ["Error", *bands],
        [
            [name, *(f"{error(points, band):.1%}" for band in BANDS)]
            for name, error in (("Typical", typical_error), ("90th percentile", tail_error))
        ],
    )
    medians = [errors_by_system(points, band) for band in BANDS]
    print_table(
        ["System", *bands],
        [
            [system, *(f"{band[system]:.1%}" if system in band else "" for band in medians)]
            for system in sorted({point.run.system for point in points})
        ],
    )
    ratios = {run[0].run.name: statistics.median(point.ratio for point in run) for run in by_run}
    worst = sorted(ratios, key=lambda name: -abs(ratios[name] - 1))[:WORST_SHOWN]
    print_table(["Worst runs", "Median error"], [[name, f"{ratios[name] - 1:+.0%}"] for name in worst])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, default=Path("build/collsim"))
    parser.add_argument("--plot", type=Path, help="draw some of the curves in this SVG file")
    parser.add_argument("--blind", action="store_true", help="score the runs that nothing is fitted to")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        by_run = list(pool.map(lambda run: predict(arguments.collsim, run), read_runs(arguments.blind)))
    points = [point for run in by_run for point in run]
    print_tables(by_run, points)
    if arguments.plot:
        from plot import plot_curves  # only this needs matplotlib

        plot_curves(by_run, arguments.plot)
    too_far = [
        band
        for band, (typical, tail) in (BLIND_LIMITS if arguments.blind else LIMITS).items()
        if typical_error(points, band) > typical or tail_error(points, band) > tail
    ]
    if too_far:
        print("Too far off for these sizes:", ", ".join(too_far), file=sys.stderr)
    held = statistics.mean(point.is_in_range for point in points)
    print(f"The ranges hold {held:.1%} of {len(points)} points.")
    return 1 if too_far or not LEAST_HELD <= held <= MOST_HELD else 0


if __name__ == "__main__":
    sys.exit(main())
