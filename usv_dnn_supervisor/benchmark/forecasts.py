"""How right DNN-1 was about the turns of the benchmark."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.measures import LEVELS, level_of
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
