"""Trim: a heading that we advise the helm to take, close to its own course."""

import math
from typing import NamedTuple

from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import Reals, clamp, cross_track, wrap

MAX_TRIM = math.radians(30)  # from the helm's own course
WEIGHT = 0.1  # the trim behaviour's `pwt`, as a share of the waypoint behaviour's
LAPSE_S = 2.5  # its `duration`: after so long a silence, the helm drops our advice
_REACH = MAX_TRIM - math.radians(1)  # so that it still holds when both are whole degrees
_STICKING = math.radians(0.7)  # a smaller change is not worth a move of the rudder


class Trim(NamedTuple):
    """How to steer for the next second. The heading follows from it anew at every fix."""

    lead: float  # m: a line-of-sight lead of our own
    crab: float  # rad to port: the allowance for the current
    correction: float  # rad to port


def advised_course(leg: Leg, x: float, y: float, own: float, trim: Trim, last: float) -> float:
    """The yaw to advise, in whole degrees, where the helm by itself would steer `own`.

    `last` is the advice before this one, or NaN.
    """
    ax, ay, bx, by = leg.start_x, leg.start_y, leg.end_x, leg.end_y
    closing = math.atan2(cross_track(ax, ay, bx, by, x, y), trim.lead)
    wanted = wrap(math.atan2(by - ay, bx - ax) - closing + trim.crab - own)
    course = own + clamp(clamp(wanted, -_REACH, _REACH) + trim.correction, -_REACH, _REACH)
    if not math.isnan(last) and abs(wrap(course - last)) < _STICKING:
        return last
    return wrap(math.radians(math.floor(math.degrees(course) + 0.5)))


def letting_go(lead: Reals, capture_radius: Reals, speed: Reals) -> Reals:
    """How far before a waypoint trim must stop, for the boat to turn there as it would without us.

    That leaves it the way to fall back onto the mission's own track.
    """
    return capture_radius + 2.5 * abs(lead) + 5.0 * speed
