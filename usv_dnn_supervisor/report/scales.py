"""Round numbers and colours for the charts.

The colours stay apart under every kind of colour blindness, and never carry a meaning alone:
a larger error is also lighter and wider, and each voyage has its own dashes.
"""

import math

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array

# Five steps along the "plasma" map of Smith and van der Walt, which rises evenly in lightness.
ERROR_COLOURS = ("#0d0887", "#7e03a8", "#cc4778", "#f07f4f", "#fdb42f")
# From the palette of Okabe and Ito, each with its dashes.
VOYAGE_STYLES = (
    ("#d55e00", "5 3"),
    ("#0072b2", "none"),
    ("#009e73", "2 2"),
    ("#cc79a7", "9 3 2 3"),
    ("#e69f00", "10 4"),
    ("#000000", "1 4"),
)


def round_step(least: float) -> float:
    """The smallest of ..., 1, 2, 5, 10, ... that is at least `least`."""
    least = max(least, 1e-3)
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)


def error_edges(high: float) -> list[float]:
    """Where each error colour gives way to the next, each edge about twice the one before."""
    edges = [round_step(max(high, 0.25) / 2)]
    while len(edges) < len(ERROR_COLOURS) - 1:
        edges.insert(0, round_step(edges[0] / 3))
    return edges


def path_of(x: Array, y: Array) -> str:
    """SVG path data through these points, broken at each NaN."""
    drawn = np.isfinite(x + y)
    begins = drawn & ~np.r_[False, drawn[:-1]]
    points = zip(begins[drawn].tolist(), x[drawn].tolist(), y[drawn].tolist(), strict=True)
    return "".join(f"{'M' if first else ' '}{a:.1f},{b:.1f}" for first, a, b in points)
