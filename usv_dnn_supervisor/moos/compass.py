"""MOOS gives headings in degrees clockwise from north; we use radians anticlockwise from east."""

import math


def yaw_of(heading: float) -> float:
    """The yaw of a compass heading, from -pi up to pi; NaN if the heading is not finite."""
    return math.radians((270 - heading) % 360 - 180)


def heading_of(yaw: float) -> float:
    """The compass heading of a yaw, from 0 to 360."""
    return (90 - math.degrees(yaw)) % 360
