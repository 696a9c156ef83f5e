"""The measures of a fleet's voyages as arrays, and their ratios to those on the stock settings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.stock import Stock
from usv_dnn_supervisor.sim.batch.tuning import RUDDER_ALLOWANCE

# What every contender may spend, as a geometric mean of its ratios to the stock settings.
TIME_ALLOWANCE = 1.05


@dataclass(frozen=True)
class Scores:
    """One contender's voyages."""

    measures: dict[str, Array]  # each with a value for every voyage
    finished: NDArray[np.bool_]
    updates: Array
    # For every leg: by how many metres the pass of its waypoint and the cut of its corner exceed
    # what is allowed, or 0.
    further: Array
    deeper: Array

    @classmethod
    def of(cls, fleet: Fleet, stock: Stock) -> "Scores":
        """The scores of a fleet that has sailed. Those on lines are NaN if it has none."""
        states = fleet.states
        seconds = np.maximum(states["scored_s"], 1e-9)
        mean = states["error_sum"] / seconds
        has_lines = np.where(states["line_s"] > 0, 1.0, np.nan)
        measures = {
            "mean_error": mean,
            "line_error": states["line_error"] / (has_lines * states["line_s"]),
            "max_error": states["max_error"],
            "variance": states["squared_sum"] / seconds - mean**2,
            "iae": states["error_sum"],
            "itae": states["timed_sum"],
            "duration": seconds,
            "rudder_travel": states["rudder_travel"],
            "line_rudder_travel": has_lines * states["line_rudder"],
            "closest_approach": np.fmax.reduceat(fleet.results["closest"], fleet.edges[:-1]),
        }
        further, deeper = (np.fmax(excess, 0.0) for excess in stock.excess(fleet))
        return cls(measures, states["finished"], states["updates"].astype(float), further, deeper)


class Baseline:
    """The fleet on its stock settings. A voyage that does not finish on those is not counted."""

    def __init__(self, fleet: Fleet, groups: NDArray[np.intp]) -> None:
        """Sails an equipped fleet; the voyages of a group share one tuning, and one allowance."""
        self.stock = Stock(fleet)
        self.scores = Scores.of(fleet, self.stock)
        self.groups, self.counted = groups, self.scores.finished
        self.voyage_of_leg = fleet.voyage_of_leg

    def log_ratio(self, scores: Scores, measure: str) -> Array:
        """For each voyage."""
        ours, stock = (np.maximum(s.measures[measure], 1e-6) for s in (scores, self.scores))
        ratios: Array = np.log(ours / stock)
        return ratios

    def group_mean(self, values: Array) -> Array:
        """The mean over each group's counted voyages."""
        totals = np.bincount(self.groups, np.where(self.counted, values, 0.0))
        means: Array = totals / np.maximum(np.bincount(self.groups, self.counted), 1)
        return means

    def cost(self, scores: Scores) -> Array:
        """For each group, the logarithm of its error ratio, and steep fines for each limit."""

        def mean(measure: str) -> Array:
            return self.group_mean(self.log_ratio(scores, measure))

        metres = np.minimum(scores.further, 1.0) + np.minimum(scores.deeper, 1.0)
        metres *= self.counted[self.voyage_of_leg]
        cost: Array = (
            mean("mean_error")
            + 10 * np.maximum(mean("rudder_travel") - np.log(RUDDER_ALLOWANCE), 0)
            + 30 * np.maximum(mean("duration") - np.log(TIME_ALLOWANCE), 0)
            + 0.1 * np.bincount(self.groups[self.voyage_of_leg], metres)
            + 15 * self.group_mean(np.where(scores.finished, 0.0, 1.0))
        )
        return cost
