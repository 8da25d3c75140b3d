"""The ranges of configs/presets/ranges.yaml, from predictions for systems left out of the fit."""

import itertools
from collections import Counter

import numpy as np

from runs import BANDS, HERE, KINDS, SCALES, Point, band_of, typical_error

FILE = HERE.parents[1] / "configs/presets/ranges.yaml"
TAIL = 0.05
# Healthy sites differ by this much, software included: CoreWeave's reference run on one NVL72 rack,
# under NCCL 2.26, takes 12% longer than the runs that were fitted to.
NARROWEST = 1.15
FEWEST_SYSTEMS = 5
# A run that is this far off is of a site or a fabric that its scenario does not describe.
ERRATIC = 2.0

Cell = tuple[str, str, str]
CELLS: list[Cell] = list(itertools.product(KINDS, SCALES, BANDS))


def cell_of(point: Point) -> Cell:
    return point.run.kind, point.run.scale, band_of(point.size)


def pooled(cell: Cell, points: list[Point]) -> list[Point]:
    """A cell with few systems takes in the other operations, and then all runs over a network."""
    kind, scale, band = cell
    near = [point for point in points if band_of(point.size) == band and point.ratio > 1 / ERRATIC]
    networked = [point for point in near if (point.run.scale == SCALES[0]) == (scale == SCALES[0])]
    of_scale = [point for point in networked if point.run.scale == scale]
    own = [point for point in of_scale if point.run.kind == kind]
    enough = (some for some in (own, of_scale) if len({point.run.system for point in some}) >= FEWEST_SYSTEMS)
    return next(enough, networked)


def range_of(cell: Cell, points: list[Point]) -> tuple[float, float]:
    """Of measured over predicted time. Systems count equally."""
    some = sorted(pooled(cell, points), key=lambda point: -point.ratio)
    counts = Counter(point.run.system for point in some)
    shares = np.cumsum([1 / counts[point.run.system] for point in some]) / len(counts)
    low, high = np.interp([TAIL, 1 - TAIL], shares, [1 / point.ratio for point in some])
    return min(low, 1 / NARROWEST), max(high, NARROWEST)


def held(points: list[Point]) -> list[Point]:
    """Those within the range that the other systems alone would give."""
    inside = []
    for system in {point.run.system for point in points}:
        others = [point for point in points if point.run.system != system]
        own = [point for point in points if point.run.system == system]
        ranges = {cell: range_of(cell, others) for cell in set(map(cell_of, own))}
        inside += [one for one in own if ranges[cell_of(one)][0] <= 1 / one.ratio <= ranges[cell_of(one)][1]]
    return inside


def print_by_cell(points: list[Point]) -> None:
    inside = set(map(id, held(points)))
    print("| Operation | Domains | Systems | Small | Medium | Large | In range |")
    for kind, scale in itertools.product(KINDS, SCALES):
        own = [point for point in points if cell_of(point)[:2] == (kind, scale)]
        bands = {band_of(point.size) for point in own}
        errors = [f"{typical_error(own, band):.1%}" if band in bands else "" for band in BANDS]
        share = sum(id(point) in inside for point in own) / len(own)
        systems = len({point.run.system for point in own})
        print("|", " | ".join([kind, scale, str(systems), *errors, f"{share:.0%}"]), "|")
    print(f"The ranges hold {len(inside) / len(points):.1%} of {len(points)} points.")


def write_ranges(points: list[Point]) -> None:
    text = "# Measured over predicted time under library nccl, as ./dev fit --write finds it (docs/accuracy.md).\n"
    for kind in KINDS:
        text += f"{kind}:\n"
        for scale in SCALES:
            ends = {band: range_of((kind, scale, band), points) for band in BANDS}
            cells = ", ".join(f"{band}: [{low:.2f}, {high:.2f}]" for band, (low, high) in ends.items())
            text += f"  {scale}: {{{cells}}}\n"
    FILE.write_text(text)
