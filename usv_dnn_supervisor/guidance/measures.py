"""How well a route was tracked: the error, each turn's level, and a voyage's score.

A turn's *stretch* runs from the middle of its leg in to the middle of its leg out. It is the same
whatever the settings, so that two plans can be compared on it.
"""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import (
    Reals,
    along_track,
    cross_track,
    distance,
    squared_to_leg,
)

REACH_S = 30.0  # further than this from both waypoints, a long leg belongs to no turn
# The mean error, in boat lengths, at which each level ends and the next begins.
BOUNDARIES = (0.04, 0.12, 0.35, 1.0)
LEVELS = len(BOUNDARIES) + 1
GOOD = 1  # a turn that is expected at this level is left alone


def tracking_error(leg: Leg, x: Reals, y: Reals) -> Reals:
    """The distance to the nearest of the active leg, the one before and the one after.

    The repeat of a waypoint is no leg.
    """
    before = squared_to_leg(leg.before_x, leg.before_y, leg.from_x, leg.from_y, x, y)
    active = squared_to_leg(leg.from_x, leg.from_y, leg.end_x, leg.end_y, x, y)
    after = squared_to_leg(leg.end_x, leg.end_y, leg.out_x, leg.out_y, x, y)
    return np.sqrt(np.minimum(active, np.minimum(before, after)))


@dataclass(frozen=True)
class Measures:
    """A voyage's score, weighted by time, from the first leg whose line is followed to the end."""

    mean_error_m: float
    max_error_m: float
    variance_m2: float
    iae_m_s: float  # the integral of the error
    itae_m_s2: float  # the integral of the error times the time since scoring began
    duration_s: float
    rudder_travel: float | None  # the sum of its changes, sampled once a second; None if not logged
    closest_approach_m: tuple[float, ...]  # to each waypoint, on the legs to it and from it
    updates: int

    @classmethod
    def from_integrals(
        cls,
        *,
        duration: float,
        error: float,
        squared_error: float,
        timed_error: float,
        max_error: float,
        rudder_travel: float | None,
        closest_approach: tuple[float, ...],
        updates: int,
    ) -> "Measures":
        """The measures, from the integrals over time of e, e squared and t times e."""
        mean = error / duration if duration else 0.0
        variance = max(squared_error / duration - mean * mean, 0.0) if duration else 0.0
        errors = (mean, max_error, variance, error, timed_error)
        return cls(*errors, duration, rudder_travel, closest_approach, updates)


def inside_cut(
    ax: float, ay: float, bx: float, by: float, cx: float, cy: float, x: float, y: float
) -> float:
    """How far the boat is inside both legs of the corner at b; 0 if it is outside either."""
    to_port = (bx - ax) * (cy - by) - (by - ay) * (cx - bx)
    first, second = cross_track(ax, ay, bx, by, x, y), cross_track(bx, by, cx, cy, x, y)
    if first * to_port <= 0 or second * to_port <= 0:
        return 0.0
    return min(abs(first), abs(second))


def corner_cut(leg: Leg, ahead: bool, x: float, y: float) -> float:
    """The inside cut of the corner ahead, or else of the one behind, while the boat is near it."""
    ax, ay, bx, by, cx, cy = (
        leg.behind_x,
        leg.behind_y,
        leg.from_x,
        leg.from_y,
        leg.end_x,
        leg.end_y,
    )
    if ahead:
        ax, ay, bx, by, cx, cy = bx, by, cx, cy, leg.out_x, leg.out_y
    if (x - bx) ** 2 + (y - by) ** 2 > (REACH_S * leg.speed) ** 2:
        return 0.0
    return inside_cut(ax, ay, bx, by, cx, cy, x, y)


def past_middle(leg: Leg, x: float, y: float) -> bool:
    """Whether the stretch of this leg's own turn has begun."""
    along = along_track(leg.start_x, leg.start_y, leg.end_x, leg.end_y, x, y)
    return 2 * along >= distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y)


def counts_for_level(leg: Leg, x: float, y: float) -> bool:
    """Whether the error here is part of a turn's level."""
    along = along_track(leg.start_x, leg.start_y, leg.end_x, leg.end_y, x, y)
    length = distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y)
    return leg.follows_line and min(along, length - along) <= REACH_S * leg.speed


def level_of(mean_error: float, boat_length: float) -> int:
    """The level of a turn that was tracked with this mean error."""
    return 1 + bisect_right(BOUNDARIES, mean_error / boat_length)
