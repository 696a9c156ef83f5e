"""When a turn is decided, and which stretch of the voyage that decision answers for.

A turn is decided once the boat has come out of the turn before it, so the stretches between
decisions tile the voyage: each is the run up to one waypoint and the turn out of it.
"""

import math

from usv_dnn_supervisor.guidance.geometry import distance
from usv_dnn_supervisor.guidance.leg import Leg
from usv_dnn_supervisor.supervisor.envelope import UPDATE_DELAY_S, most_capture

ALIGNED = math.cos(math.radians(45))  # wide enough for a boat that crabs into a strong current
SETTLE_S = 6.0  # so long aligned with a leg, and the turn onto it is over
HORIZON_S = 60.0  # a longer run up to a waypoint counts as one of this length
LISTEN_S = 10.0  # of driving before the first update, to hear who else writes to the helm


def aligned(leg: Leg, yaw: float) -> bool:
    """Whether the boat heads along the leg, more or less."""
    ahead = (leg.end_x - leg.start_x) * math.cos(yaw) + (leg.end_y - leg.start_y) * math.sin(yaw)
    return ahead > ALIGNED * distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y)


def decision_due(leg: Leg, x: float, y: float, aligned_s: float) -> bool:
    """Whether the last turn is over, or else the earliest wheel-over is about to come."""
    if leg.follows_line and aligned_s >= SETTLE_S:
        return True
    return distance(x, y, leg.end_x, leg.end_y) <= most_capture(leg) + UPDATE_DELAY_S * leg.speed


def counts_for_level(leg: Leg, x: float, y: float, decided: bool) -> bool:
    """Whether the error here is part of a turn's level; `decided` is about this leg's turn."""
    far_off = decided and distance(x, y, leg.end_x, leg.end_y) > HORIZON_S * leg.speed
    return leg.follows_line and not far_off
