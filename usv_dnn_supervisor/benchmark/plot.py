"""The benchmark's picture: each contender's mean error, overall and boat by boat."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from usv_dnn_supervisor.benchmark.contest import COLD, WARM

OURS, OTHERS = "#0072b2", "#555555"


def plot(summary: dict[str, Any], path: Path) -> None:
    """Writes it, in the format that the path's ending names."""
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    contenders = summary["contenders"]
    for row, (name, contender) in enumerate(contenders.items()):
        colour = OURS if name in (COLD, WARM) else OTHERS
        error, boats = contender["mean_error"], list(contender["error_by"]["boat"].values())
        axes.plot(boats, [row] * len(boats), "|", color=colour, alpha=0.45, markersize=9)
        axes.plot((error["low"], error["high"]), (row, row), color=colour, linewidth=2.5)
        axes.plot(error["ratio"], row, "o", color=colour, markersize=7)
        label = f"{error['ratio']:.2f}"
        axes.annotate(label, (error["ratio"], row - 0.24), color=colour, ha="center", fontsize=9)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(contenders)), list(contenders))
    axes.set(xlim=(0, None), ylim=(len(contenders) - 0.5, -0.7))
    axes.set_xlabel("mean error as a share of that on the stock settings (simulated)")
    axes.set_title("Dot: geometric mean. Bar: 95% interval. Ticks: single boats.", fontsize=10)
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "benchmark"}):
        figure.savefig(path, metadata={"Date": None})
