"""The measures of a fleet's voyages as arrays, and their ratios to those on the stock settings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.envelope import allowed_pass
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Fleet

# What every contender may spend, as geometric means of its ratios to the stock settings.
RUDDER_ALLOWANCE, TIME_ALLOWANCE = 1.3, 1.05


@dataclass(frozen=True)
class Scores:
    """One contender's voyages."""

    measures: dict[str, Array]  # each with a value for every voyage
    finished: NDArray[np.bool_]
    updates: Array
    closest: Array  # for every leg; NaN where the waypoint was never reached

    @classmethod
    def of(cls, fleet: Fleet) -> "Scores":
        """The scores of a fleet that has sailed."""
        states = fleet.states
        seconds = np.maximum(states["scored_s"], 1e-9)
        mean = states["error_sum"] / seconds
        closest = fleet.results["closest"].copy()
        measures = {
            "mean_error": mean,
            "max_error": states["max_error"],
            "variance": states["squared_sum"] / seconds - mean**2,
            "iae": states["error_sum"],
            "itae": states["timed_sum"],
            "duration": seconds,
            "rudder_travel": states["rudder_travel"],
            "closest_approach": np.fmax.reduceat(closest, fleet.edges[:-1]),
        }
        return cls(measures, states["finished"], states["updates"].astype(float), closest)


class Baseline:
    """The fleet on its stock settings. A voyage that does not finish on those is not counted."""

    def __init__(self, fleet: Fleet, groups: NDArray[np.intp], extra_passing: float) -> None:
        """Sails the fleet; the voyages of a group share one tuning, and one allowance."""
        fleet.restart()
        fleet.sail_alone()
        self.scores = Scores.of(fleet)
        self.groups, self.counted = groups, self.scores.finished
        self.voyage_of_leg = np.repeat(np.arange(len(groups)), np.diff(fleet.edges))
        self.allowed = allowed_pass(
            fleet.legs["capture_radius"], self.scores.closest, extra_passing
        )

    def log_ratio(self, scores: Scores, measure: str) -> Array:
        """For each voyage."""
        ours, stock = (np.fmax(s.measures[measure], 1e-6) for s in (scores, self.scores))
        ratios: Array = np.log(ours / stock)
        return ratios

    def group_mean(self, values: Array) -> Array:
        """The mean over each group's counted voyages."""
        totals = np.bincount(self.groups, np.where(self.counted, values, 0.0))
        means: Array = totals / np.maximum(np.bincount(self.groups, self.counted), 1)
        return means

    def overreach(self, scores: Scores) -> Array:
        """For each leg, by how much its waypoint was passed further off than allowed, or 0."""
        further = np.fmax(scores.closest - self.allowed, 0.0)
        return np.where(self.counted[self.voyage_of_leg], further, 0.0)

    def cost(self, scores: Scores) -> Array:
        """For each group, the logarithm of its error ratio, and steep fines for each limit."""

        def mean(measure: str) -> Array:
            return self.group_mean(self.log_ratio(scores, measure))

        metres = np.minimum(self.overreach(scores), 1.0)
        cost: Array = (
            mean("mean_error")
            + 10 * np.maximum(mean("rudder_travel") - np.log(RUDDER_ALLOWANCE), 0)
            + 30 * np.maximum(mean("duration") - np.log(TIME_ALLOWANCE), 0)
            + 0.1 * np.bincount(self.groups[self.voyage_of_leg], metres)
            + 15 * self.group_mean(np.where(scores.finished, 0.0, 1.0))
        )
        return cost
