"""When a turn is decided: as soon as the boat has come out of the turn before it."""

import math

from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import UPDATE_DELAY_S, most_capture
from usv_dnn_supervisor.guidance.geometry import distance

ALIGNED = math.cos(math.radians(45))  # wide enough for a boat that crabs into a strong current
# So long aligned with a leg, and the turn onto it is over. It is no multiple of a usual period of
# navigation, so that rounding does not decide at which fix.
SETTLE_S = 3.95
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
