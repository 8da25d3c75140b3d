"""Draws predicted against measured times for some of the runs."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from runs import Point

SHOWN = {
    "aws_p5_ar_1x8": "All-reduce, 8 H100s",
    "aic_a100_a2a_1x8": "All-to-all, 8 A100s",
    "oci_gb300_ar_16x4": "All-reduce, 64 GB300s on NVLink",
    "snellius_h100_ag_2x4": "All-gather, 2 x 4 H100s, InfiniBand",
    "aws_p5_ar_2x8": "All-reduce, 2 x 8 H100s, EFA",
    "alps_gh200_ar_128x4": "All-reduce, 128 x 4 GH200s, Slingshot",
}


def plot_curves(by_run: list[list[Point]], file: Path) -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "collsim", "font.size": 9})
    figure = Figure(figsize=(10, 6), layout="constrained")
    by_name = {points[0].run.name: points for points in by_run}
    for axes, (name, title) in zip(figure.subplots(2, 3).flat, SHOWN.items(), strict=True):
        points = by_name[name]
        sizes = [point.size for point in points]
        measured = [point.run.seconds[point.size] * 1e6 for point in points]
        axes.loglog(sizes, measured, "o", color="#d55e00", markersize=3, label="measured")
        axes.loglog(sizes, [point.predicted_s * 1e6 for point in points], color="#0072b2", label="collsim")
        axes.minorticks_off()
        axes.set(title=title, xlabel="size (bytes)", ylabel="time (µs)")
    figure.axes[0].legend(frameon=False)
    figure.savefig(file, metadata={"Date": None})
