"""How well a route was tracked."""

from dataclasses import dataclass

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Reals, distance_to_leg
from usv_dnn_supervisor.guidance.leg import Leg


def tracking_error(leg: Leg, x: Reals, y: Reals) -> Reals:
    """The distance to the nearest of the active leg, the one before and the one after."""
    before = distance_to_leg(leg.before_x, leg.before_y, leg.start_x, leg.start_y, x, y)
    active = distance_to_leg(leg.start_x, leg.start_y, leg.end_x, leg.end_y, x, y)
    after = distance_to_leg(leg.end_x, leg.end_y, leg.next_x, leg.next_y, x, y)
    return np.minimum(active, np.minimum(before, after))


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
        return cls(
            mean,
            max_error,
            variance,
            error,
            timed_error,
            duration,
            rudder_travel,
            closest_approach,
            updates,
        )
