"""A classical guidance law on the boat estimate: adaptive line of sight, with a planned wheel-over.

Training starts from it, and the benchmark tunes it for each boat as a rival.
"""

from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.envelope import confine
from usv_dnn_supervisor.guidance.geometry import Array, Reals
from usv_dnn_supervisor.guidance.trim import Trim
from usv_dnn_supervisor.supervisor.situation import Situation, columns, reach_of


class Rule(NamedTuple):
    """Its constants. Each may also be an array, with a value for each situation."""

    circle: Reals = 0.8  # the wheel-over, as a share of the turning circle's tangent
    early: Reals = 1.0  # and so many of the boat's lags earlier
    sharpest: Reals = 2.4  # rad; a sharper turn begins no earlier than this one
    helm_lead: Reals = 0.6  # this and the next are in the distance that the boat takes to answer
    lead: Reals = 1.0
    crab: Reals = 1.0  # the share of the estimated set that is steered against
    adaptation: Reals = 0.5  # the same for the set that the estimate has not yet taken in
    damping: Reals = 0.2  # against the speed across the leg

    def plans(self, situations: Array) -> Array:
        """A row of `Plan` for each situation."""
        known = columns(situations)
        tangent = known.speed / known.turn_rate * np.tan(np.minimum(known.angle, self.sharpest) / 2)
        capture = self.circle * tangent + self.early * known.speed * np.abs(known.lag)
        lead = self.helm_lead * reach_of(known)
        plans = np.stack([capture, lead, lead, np.ones_like(lead), known.may_trim], axis=-1)
        return confine(plans, known.min_capture, known.max_capture)

    def trim(self, known: Situation) -> Trim:
        """In plain arithmetic, so that the trim network can start from it."""
        unexplained = self.adaptation * known.surprise / known.speed
        return Trim(
            lead=self.lead * reach_of(known),
            crab=self.crab * known.crab + known.held_error - unexplained,
            correction=-self.damping * known.cross_speed / known.speed,
        )

    def trims(self, situations: Array) -> Array:
        """A row of `Trim` for each situation."""
        return np.stack(self.trim(columns(situations)), axis=-1)
