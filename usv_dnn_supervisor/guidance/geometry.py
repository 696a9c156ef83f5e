"""Plane geometry of a boat and a leg from (ax, ay) to (bx, by).

These are plain functions on numbers, so that the simulator can compile the same source.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Point: TypeAlias = tuple[float, float]
Reals: TypeAlias = Any  # a float, or an array of them; the result has the same shape

TINY = 1e-9  # m; keeps a leg of no length from dividing by zero


def clamp(value: float, low: float, high: float) -> float:
    """The nearest number to `value` from `low` to `high`."""
    return min(max(value, low), high)


def wrap(angle: float) -> float:
    """The same direction, from -pi up to pi."""
    if -3.0 < angle < 3.0:  # most are, and a division is slow
        return angle
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


def distance(ax: float, ay: float, bx: float, by: float) -> float:
    """The distance between two points."""
    return math.sqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay))


def along_track(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """How far along the leg's line the boat is; negative before its start."""
    return ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / (distance(ax, ay, bx, by) + TINY)


def cross_track(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """How far to port of the leg's line the boat is; negative to starboard."""
    return ((y - ay) * (bx - ax) - (x - ax) * (by - ay)) / (distance(ax, ay, bx, by) + TINY)


def distance_to_leg(ax: Reals, ay: Reals, bx: Reals, by: Reals, x: Reals, y: Reals) -> Reals:
    """The distance to the nearest point of the leg, for one position or for arrays of them."""
    return np.sqrt(squared_to_leg(ax, ay, bx, by, x, y))


def squared_to_leg(ax: Reals, ay: Reals, bx: Reals, by: Reals, x: Reals, y: Reals) -> Reals:
    """Its square."""
    dx, dy = bx - ax, by - ay
    share = ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy + TINY * TINY)
    share = np.minimum(np.maximum(share, 0.0), 1.0)
    east, north = ax + share * dx - x, ay + share * dy - y
    return east * east + north * north


def turn_angle(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    """The change of course at b, on the way from a to c; positive to port."""
    across = (bx - ax) * (cy - by) - (by - ay) * (cx - bx)
    ahead = (bx - ax) * (cx - bx) + (by - ay) * (cy - by)
    return math.atan2(across, ahead + 0.0)  # adding 0.0 turns -0.0, which reads as pi, into 0.0
