"""How often DNN-1 was right about the plans that went out."""

from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import BOUNDARIES, LEVELS
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.sailing import trims_of
from usv_dnn_supervisor.sim.batch.trials import sail_choosing
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.situation import columns, mission_plans

BINS = 10  # of probability


class Forecasts(NamedTuple):
    """One row for each turn that was decided and scored."""

    probabilities: Array  # of each level
    levels: Array  # that came about, from 0
    inside: Array  # whether the error fell in the 90% interval
    acted: Array  # whether the plan was any other than the mission's


def sail_forecasting(fleet: Fleet, supervisor: Supervisor, *, shadow: bool = False) -> Forecasts:
    """Sails an equipped fleet under the supervisor."""
    decide = mission_plans if shadow else supervisor.decide_all
    turns = sail_choosing(fleet, lambda due: decide(due.situations), trims_of(supervisor))
    errors = fleet.results["mean_error"][turns.legs]
    # A turn that is decided again is judged by the forecast that was first made of it.
    kept = np.isfinite(errors) & (np.diff(turns.legs, prepend=-1) > 0)
    situations, errors = turns.situations[kept], errors[kept]
    plans = decide(situations)
    forecast = supervisor.predictor.forecasts(situations, plans[:, None])
    low, high = np.ravel(forecast.error_low), np.ravel(forecast.error_high)
    return Forecasts(
        np.reshape(forecast.probabilities, (-1, LEVELS)),
        np.digitize(errors / columns(situations).boat_length, BOUNDARIES) * 1.0,
        (low <= errors) & (errors <= high),
        (plans != mission_plans(situations)).any(axis=1),
    )


class Accuracy(NamedTuple):
    """The first two weigh the five true levels equally, however common each is."""

    right: float
    within_one_level: float
    calibration_error: float  # the mean gap between the likeliest level's probability and its truth
    inside_interval: float
    turns_by_level: list[int]
    right_by_level: list[float]


def accuracy(*runs: Forecasts) -> Accuracy:
    """Over all the turns of these runs."""
    probabilities, levels, inside, _ = map(np.concatenate, zip(*runs, strict=True))
    true = levels.astype(int)
    off, sure = np.abs(probabilities.argmax(axis=1) - true), probabilities.max(axis=1)
    counts = np.bincount(true, minlength=LEVELS)
    right, near = (
        np.bincount(true, off <= most, LEVELS) / np.where(counts, counts, np.nan) for most in (0, 1)
    )
    gaps = np.bincount((sure * BINS).astype(int), sure - (off == 0))
    return Accuracy(
        float(np.nanmean(right)),
        float(np.nanmean(near)),
        float(np.abs(gaps).sum() / len(true)),
        float(inside.mean()),
        counts.tolist(),
        right.tolist(),
    )
