"""The decision for one turn, in the three steps that three nodes take.

Log replay and the tools take the same steps through `Supervisor`, and batches take them for many
turns at once through `Supervisor.decide_all`.
"""

import math
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.envelope import RETUNING, Permissions
from usv_dnn_supervisor.guidance.geometry import Array, Reals
from usv_dnn_supervisor.guidance.measures import GOOD
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.supervisor import gate
from usv_dnn_supervisor.supervisor.networks import (
    Forecast,
    LevelPredictor,
    LosEstimator,
    TrimNetwork,
    model_directory,
)
from usv_dnn_supervisor.supervisor.situation import Situation, columns, mission_plans
from usv_dnn_supervisor.supervisor.watch import TROUBLES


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

    plan: Plan  # the mission's own settings unless `retune`; it may trim either way
    retune: bool
    reason: str
    mission_forecast: Forecast  # on the mission's settings
    forecast: Forecast  # on `plan`


def assess(predictor: LevelPredictor, situation: Situation) -> Assessment:
    """DNN-1 forecasts the turn on the mission's settings."""
    return _assess_each(predictor, [situation])[0]


def _assess_each(predictor: LevelPredictor, situations: Sequence[Situation]) -> list[Assessment]:
    if not predictor.knows_trim:
        situations = [situation._replace(may_trim=0.0) for situation in situations]
    rows = np.array(situations)
    forecasts = predictor.forecasts(rows, mission_plans(rows)[:, None]).each(0)
    strange: Reals = predictor.outside(rows).any(axis=1)
    return [
        Assessment(turn, own, _why_leave(turn, own, predictor.out_of_range(turn) if odd else ""))
        for turn, own, odd in zip(situations, forecasts, strange, strict=True)
    ]


def _why_leave(situation: Situation, forecast: Forecast, out_of_range: str) -> str:
    if situation.trouble:
        return f"the boat {TROUBLES[int(situation.trouble)]} on our settings"
    if gate.stands_back(situation):
        return "the boat has been in trouble on our settings too often on this voyage"
    if not math.isfinite(sum(situation)):
        return "the boat estimate is not a number"
    if situation.lead <= 0 and not situation.may_trim:
        return "the behaviour has no lead"
    if not math.isfinite(sum(forecast.probabilities) + sum(forecast[2:])):
        return "DNN-1 gave no number"
    good = forecast.level <= GOOD and not situation.may_trim
    return out_of_range or (f"level {GOOD} is good enough" if good else "")


def decide(proposal: Proposal) -> Decision:
    """The proposal goes out unless something is known against it."""
    (situation, own, _), plan, forecast, leave = proposal
    holding = Plan.holding(situation.settings)
    errors = f"{forecast.mean_error:.2f} m against {own.mean_error:.2f} m"
    if not leave and not forecast.mean_error < own.mean_error:
        leave = gate.OBJECTIONS[-1]
    if leave:
        reason = f"{leave}: {errors}" if leave == gate.OBJECTIONS[-1] else leave
        return Decision(holding, False, reason, own, own)
    retune = plan._replace(trim=0.0) != holding
    return Decision(plan, retune, f"level {forecast.level} expected: {errors}", own, forecast)


class Supervisor:
    """One model's networks, and all three steps in one place."""

    def __init__(self, model: str | Path = "default", permissions: Permissions = RETUNING) -> None:
        """Loads a shipped model by its name, or the one in a directory.

        `permissions` are for whoever follows a voyage with it. It keeps none to trim if the model
        has no trim network.
        """
        self.directory = model_directory(model)
        self.predictor = LevelPredictor(self.directory)
        self.estimator = LosEstimator(self.directory)
        has_trim = (self.directory / "trim.onnx").exists() and self.predictor.knows_trim
        self.trim = TrimNetwork(self.directory) if has_trim else None
        self.permissions = permissions._replace(trim=permissions.trim and has_trim)
        self.margins = gate.Margins()

    def permitted(self, *, retune: bool = True, trim: bool = False) -> "Supervisor":
        """The same networks, with leave to retune or not, and to trim or not if they can."""
        other = copy(self)
        other.permissions = self.permissions._replace(retune=retune, trim=trim and bool(self.trim))
        return other

    def __call__(self, situation: Situation) -> Decision:
        """The decision for one turn."""
        return self.decide_each([situation])[0]

    def decide_each(
        self, situations: Sequence[Situation], *, shadow: bool = False
    ) -> list[Decision]:
        """The same for many. In `shadow` mode each keeps the mission's settings."""
        made = map(decide, self._propose_each(_assess_each(self.predictor, situations)))
        if not shadow:
            return list(made)
        return [
            one._replace(
                plan=Plan.holding(turn.settings), retune=False, forecast=one.mission_forecast
            )
            for one, turn in zip(made, situations, strict=True)
        ]

    def propose(self, assessment: Assessment) -> Proposal:
        """DNN-2's plan, drawn back towards the mission's until the gate has nothing against it."""
        return self._propose_each([assessment])[0]

    def _propose_each(self, assessments: Sequence[Assessment]) -> list[Proposal]:
        rows = np.array([assessment.situation for assessment in assessments])
        rows[:, Situation._fields.index("may_trim")] *= bool(self.trim)
        own = Forecast.column([assessment.forecast for assessment in assessments])
        wishes = self.estimator.wishes(rows)
        with np.errstate(all="ignore"):  # what is not a number is named below
            plans = gate.candidates(rows, wishes)
            forecasts = self.predictor.forecasts(rows, plans)
            against = gate.objections(rows, own, plans, forecasts, self.margins)
        first = np.argmax(against == 0, axis=1)
        strange: Reals = self.estimator.outside(rows).any(axis=1)
        numbers: Reals = np.isfinite(wishes).all(axis=1)
        proposals = []
        for at, forecast in enumerate(forecasts.each(first)):
            situation, mission, leave = assessment = assessments[at]
            leave = leave or (self.estimator.out_of_range(situation) if strange[at] else "")
            if leave := leave or ("" if numbers[at] else "DNN-2 gave no number"):
                plan, forecast = Plan.holding(situation.settings), mission  # noqa: PLW2901
            else:
                plan, leave = (
                    Plan(*plans[at, first[at]].tolist()),
                    gate.OBJECTIONS[against[at, first[at]]],
                )
            proposals.append(Proposal(assessment, plan, forecast, leave))
        return proposals

    def decide_all(self, situations: Array) -> Array:
        """For rows of situations, the rows of the plans that the three steps would give."""
        known, own = columns(situations), mission_plans(situations)
        wishes = self.estimator.wishes(situations)
        plans = np.concatenate([own[:, None], gate.candidates(situations, wishes)], axis=1)
        chosen, expected = own.copy(), self.predictor.forecasts(situations, plans[:, :1])
        open_ = ~(
            gate.stands_back(known)
            | ~np.isfinite(situations.sum(axis=1) + wishes.sum(axis=1))
            | ((known.lead <= 0) & (known.may_trim == 0))
            | self.predictor.outside(situations).any(axis=1)
            | self.estimator.outside(situations).any(axis=1)
        )
        for tried in (plans[:, 1:2], plans[:, 2:]):  # most turns take the first, and need no more
            if not len(rows := np.flatnonzero(open_)):
                break
            forecasts = self.predictor.forecasts(situations[rows], tried[rows])
            mission = Forecast._make(np.asarray(field)[rows] for field in expected)
            asked = situations[rows], mission, tried[rows], forecasts
            passed = gate.objections(*asked, self.margins) == 0
            rows, first = rows[passed.any(axis=1)], passed.argmax(axis=1)[passed.any(axis=1)]
            chosen[rows], open_[rows] = tried[rows, first], False
        return chosen
