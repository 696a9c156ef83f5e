"""A fleet's voyages on their missions' own settings: what we are measured against."""

import numpy as np

from usv_dnn_supervisor.guidance.envelope import allowed_cut, allowed_pass
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Fleet, Indices


def passes(fleet: Fleet) -> Array:
    """The closest approach to each leg's waypoint. Repeats of one point share theirs."""
    first = ~fleet.legs["repeated"]
    first[fleet.edges[:-1]] = True
    closest = np.fmin.reduceat(fleet.results["closest"], np.flatnonzero(first))
    return np.asarray(closest[np.cumsum(first) - 1])


class Stock:
    """The stock voyages of an equipped fleet, and the limits that follow from them."""

    def __init__(self, fleet: Fleet) -> None:
        """Sails the fleet alone."""
        fleet.sail_alone()
        self.states, self.results = fleet.states, fleet.results
        permitted = fleet.first_supervisions["watch"][fleet.voyage_of_leg]
        own = fleet.legs["capture_radius"]
        self.allowed_pass = allowed_pass(own, passes(fleet), permitted["extra_passing"])
        self.allowed_cut = allowed_cut(permitted["corridor"], self.results["cut"])

    def excess(self, fleet: Fleet, legs: Indices | slice = slice(None)) -> tuple[Array, Array]:
        """For each leg of a fleet that has sailed, how far its pass and its cut exceed the limit.

        Either is negative inside it, and NaN if not sailed. `legs` says which of ours they are.
        """
        return passes(fleet) - self.allowed_pass[legs], fleet.results["cut"] - self.allowed_cut[
            legs
        ]
