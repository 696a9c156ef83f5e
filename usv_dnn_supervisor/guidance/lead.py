"""Where `BHV_Waypoint` steers."""

import math

from usv_dnn_supervisor.guidance.geometry import TINY, along_track, cross_track, distance
from usv_dnn_supervisor.guidance.leg import Leg


def course_to(leg: Leg, along: float, x: float, y: float) -> float:
    """The yaw from the boat to the point that is so far along the leg's line."""
    share = along / (distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y) + TINY)
    east = leg.start_x + share * (leg.end_x - leg.start_x) - x
    return math.atan2(leg.start_y + share * (leg.end_y - leg.start_y) - y, east)


def helm_course(leg: Leg, x: float, y: float, lead: float, damper: float) -> float:
    """The yaw to the aim point; within the damper of the line, the lead grows to three times."""
    ax, ay, bx, by = leg.start_x, leg.start_y, leg.end_x, leg.end_y
    if lead <= 0 or not leg.follows_line:
        return math.atan2(by - y, bx - x)
    along = along_track(ax, ay, bx, by, x, y)
    foot = max(along, 0.0)
    off = distance(foot, 0.0, along, cross_track(ax, ay, bx, by, x, y))
    stretch = 1 + 2 * (1 - off / damper) if off < damper else 1.0
    return course_to(leg, min(foot + lead * stretch, distance(ax, ay, bx, by)), x, y)
