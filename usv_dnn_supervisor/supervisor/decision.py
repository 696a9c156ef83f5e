"""The decision for one turn, in the three steps that three nodes take.

Batches, log replay and `plan` take the same steps through `Supervisor`.
"""

import math
from pathlib import Path
from typing import NamedTuple

from usv_dnn_supervisor.guidance.envelope import allowed_pass, confine
from usv_dnn_supervisor.guidance.measures import GOOD
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.supervisor.networks import (
    Forecast,
    LevelPredictor,
    LosEstimator,
    model_directory,
)
from usv_dnn_supervisor.supervisor.situation import Situation


class Assessment(NamedTuple):
    """How the turn will go on the mission's settings."""

    situation: Situation
    forecast: Forecast
    leave_because: str  # why no proposal is wanted; empty if one is


class Proposal(NamedTuple):
    """Other settings for the turn, and how it would go on those."""

    assessment: Assessment
    plan: Plan
    forecast: Forecast
    leave_because: str  # why it must not go out; empty if nothing is known against it yet


class Decision(NamedTuple):
    """What the helm is to have for the turn."""

    plan: Plan  # the mission's own settings unless `retune`
    retune: bool
    reason: str
    mission_forecast: Forecast  # on the mission's settings
    forecast: Forecast  # on `plan`


def _finite(forecast: Forecast) -> bool:
    return math.isfinite(sum(forecast.probabilities) + sum(forecast[2:]))


def assess(predictor: LevelPredictor, situation: Situation) -> Assessment:
    """DNN-1 judges the turn on the mission's settings."""
    forecast = predictor.forecast(situation, Plan.holding(situation.settings))
    if not math.isfinite(sum(situation)):
        leave = "the boat estimate is not a number"
    elif situation.lead <= 0:
        leave = "the behaviour has no lead"
    elif not _finite(forecast):
        leave = "DNN-1 gave no number"
    else:
        leave = predictor.out_of_range(situation)
        leave = leave or (f"level {GOOD} is good enough" if forecast.level <= GOOD else "")
    return Assessment(situation, forecast, leave)


def _close_enough(
    situation: Situation, own: Forecast, plan: Plan, forecast: Forecast, extra: float
) -> bool:
    """An earlier wheel-over must almost surely pass close enough; any other, as expected.

    A boat that can barely make its turns may miss a waypoint on any settings, the mission's too.
    """
    expected = forecast.passing <= allowed_pass(situation.capture_radius, own.passing, extra)
    earlier = plan.capture_radius > situation.capture_radius
    return forecast.overreach <= extra or (expected and not earlier)


def propose(
    estimator: LosEstimator,
    predictor: LevelPredictor,
    assessment: Assessment,
    extra_passing: float = 0.0,
) -> Proposal:
    """DNN-2's plan, with its wheel-over put off until DNN-1 expects the boat to pass close enough.

    That is as close as the mission's capture radius, or as on the mission's settings;
    `extra_passing` allows so many metres more.
    """
    situation, own, leave = assessment
    leave = leave or estimator.out_of_range(situation)
    if not leave:
        wish = estimator.propose(situation)
        leave = "" if math.isfinite(sum(wish)) else "DNN-2 gave no number"
    if leave:
        return Proposal(assessment, Plan.holding(situation.settings), own, leave)

    wished = min(wish.capture_radius, situation.max_capture)
    latest = min(wished, 0.9 * situation.capture_radius)
    for share in (0.0, 0.2, 0.45, 0.7, 1.0):
        capture = wished + share * (latest - wished)
        plan = confine(
            wish._replace(capture_radius=capture), situation.min_capture, situation.max_capture
        )
        forecast = predictor.forecast(situation, plan)
        if not _finite(forecast):
            return Proposal(assessment, plan, forecast, "DNN-1 gave no number")
        if _close_enough(situation, own, plan, forecast, extra_passing):
            return Proposal(assessment, plan, forecast, "")
    return Proposal(assessment, plan, forecast, "it might pass the waypoint further off")


def decide(proposal: Proposal) -> Decision:
    """The gate: a proposal goes out only if DNN-1 expects it to do better than the mission."""
    (situation, own, _), plan, forecast, leave = proposal
    errors = f"{forecast.mean_error:.2f} m against {own.mean_error:.2f} m"
    if not leave and not forecast.mean_error < own.mean_error:
        leave = f"no gain expected: {errors}"
    if leave:
        return Decision(Plan.holding(situation.settings), False, leave, own, own)
    return Decision(plan, True, f"level {forecast.level} expected: {errors}", own, forecast)


class Supervisor:
    """All three steps in one place, with one model."""

    def __init__(self, model: str | Path = "default", extra_passing: float = 0.0) -> None:
        """Loads a shipped model by its name, or the one in a directory."""
        self.extra_passing = extra_passing
        self.directory = model_directory(model)
        self.predictor = LevelPredictor(self.directory)
        self.estimator = LosEstimator(self.directory)

    def __call__(self, situation: Situation) -> Decision:
        """The decision for one turn."""
        return decide(self.propose(assess(self.predictor, situation)))

    def propose(self, assessment: Assessment) -> Proposal:
        """The second step alone, as `los_estimator` takes it."""
        return propose(self.estimator, self.predictor, assessment, self.extra_passing)

    def in_shadow(self, situation: Situation) -> Decision:
        """What comes of the turn in shadow mode: it is judged, and keeps the mission's settings."""
        made, plan = self(situation), Plan.holding(situation.settings)
        return made._replace(plan=plan, retune=False, forecast=made.mission_forecast)
