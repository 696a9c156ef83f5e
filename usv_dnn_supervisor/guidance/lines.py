"""Where the line error is measured: well away from the turns, where only line keeping counts.

The *line error* is the mean distance from the active leg, weighted by time, wherever `on_line`
holds on a leg whose line the helm follows.
"""

from usv_dnn_supervisor.guidance.geometry import Reals

SHORTEST_LINE = 60.0  # m
_ROUNDING = 0.1  # m; a slanted leg of just that length may be logged as a little shorter


def on_line(length: Reals, along: Reals) -> Reals:
    """Whether a boat so far along a leg is in the middle half of one that is long enough.

    Both may be arrays.
    """
    return (length >= SHORTEST_LINE - _ROUNDING) & (4 * along >= length) & (4 * along <= 3 * length)
