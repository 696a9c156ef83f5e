"""What navigation tells us, and what the helm orders."""

from typing import NamedTuple


class Fix(NamedTuple):
    """One report of navigation, in the mission's frame and on the mission's clock."""

    time: float
    x: float
    y: float
    yaw: float
    speed: float  # through the water or over ground


class Order(NamedTuple):
    """What the helm wants of the autopilot."""

    time: float
    yaw: float
    speed: float
