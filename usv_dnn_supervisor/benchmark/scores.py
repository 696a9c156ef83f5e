"""The measures of a fleet's voyages as arrays, and their ratios to those on the stock settings."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.envelope import allowed_pass
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import LEVELS, level_of
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.sailing import Result

BINS = 10  # of probability


class Accuracy(NamedTuple):
    """The first two weigh the five true levels equally, however common each is."""

    right: float
    within_one_level: float
    calibration_error: float  # the mean gap between the likeliest level's probability and its truth
    turns_by_level: list[int]
    right_by_level: list[float]


def accuracy(results: Iterable[Result]) -> Accuracy:
    """Each turn's forecast for the plan that it got, against the level that came about."""
    turns = [t for result in results for t in result.turns if math.isfinite(t.mean_error)]
    true = np.array([level_of(t.mean_error, t.situation.boat_length) - 1 for t in turns])
    probabilities = np.array([t.decision.forecast.probabilities for t in turns])
    off, sure = np.abs(probabilities.argmax(axis=1) - true), probabilities.max(axis=1)
    counts = np.bincount(true, minlength=LEVELS)
    right, near = (
        np.bincount(true, off <= most, LEVELS) / np.where(counts, counts, np.nan) for most in (0, 1)
    )
    gaps = np.bincount((sure * BINS).astype(int), sure - (off == 0))
    return Accuracy(
        float(np.nanmean(right)),
        float(np.nanmean(near)),
        float(np.abs(gaps).sum() / len(turns)),
        counts.tolist(),
        right.tolist(),
    )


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
