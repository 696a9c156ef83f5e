"""A turn's stretch of the voyage: from the middle of its leg in to the middle of its leg out.

It is the same whatever the settings, so that two plans can be compared on it.
"""

from usv_dnn_supervisor.guidance.geometry import along_track, distance
from usv_dnn_supervisor.guidance.leg import Leg

REACH_S = 30.0  # further than this from both waypoints, a long leg belongs to no turn


def past_middle(leg: Leg, x: float, y: float) -> bool:
    """Whether the stretch of this leg's own turn has begun."""
    along = along_track(leg.start_x, leg.start_y, leg.end_x, leg.end_y, x, y)
    return 2 * along >= distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y)


def counts_for_level(leg: Leg, x: float, y: float) -> bool:
    """Whether the error here is part of a turn's level."""
    along = along_track(leg.start_x, leg.start_y, leg.end_x, leg.end_y, x, y)
    length = distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y)
    return leg.follows_line and min(along, length - along) <= REACH_S * leg.speed
