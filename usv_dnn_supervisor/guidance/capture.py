"""When `BHV_Waypoint` takes a waypoint as reached."""

from usv_dnn_supervisor.guidance.geometry import Reals


def within_radii(capture: float, slip: float, away: Reals, nearest: Reals) -> Reals:
    """Whether the boat is inside the capture radius, or draws off from within the slip radius.

    `nearest` is the least that `away` has been on this leg; both may be arrays. A capture line ends
    a leg as well, where the behaviour has one.
    """
    return (away < capture) | ((slip > capture) & (nearest <= slip) & (away > nearest))
