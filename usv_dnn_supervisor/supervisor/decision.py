"""The decision for one turn, in the three steps that three nodes take.

Log replay and the tools take the same steps through `Supervisor`, and batches take them for many
turns at once through `Supervisor.decide_all`.
"""

import math
from copy import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.envelope import RETUNING, Permissions
from usv_dnn_supervisor.guidance.geometry import Array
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
    situation = situation._replace(may_trim=situation.may_trim * predictor.knows_trim)
    forecast = predictor.forecast(situation, Plan.holding(situation.settings))
    if situation.trouble:
        leave = f"the boat {TROUBLES[int(situation.trouble)]} on our settings"
    elif gate.stands_back(situation):
        leave = "the boat has been in trouble on our settings too often on this voyage"
    elif not math.isfinite(sum(situation)):
        leave = "the boat estimate is not a number"
    elif situation.lead <= 0 and not situation.may_trim:
        leave = "the behaviour has no lead"
    elif not math.isfinite(sum(forecast.probabilities) + sum(forecast[2:])):
        leave = "DNN-1 gave no number"
    elif forecast.level <= GOOD and not situation.may_trim:
        leave = predictor.out_of_range(situation) or f"level {GOOD} is good enough"
    else:
        leave = predictor.out_of_range(situation)
    return Assessment(situation, forecast, leave)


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
        return decide(self.propose(assess(self.predictor, situation)))

    def propose(self, assessment: Assessment) -> Proposal:
        """DNN-2's plan, drawn back towards the mission's until the gate has nothing against it."""
        situation, own, leave = assessment
        rows = np.array([situation._replace(may_trim=situation.may_trim * bool(self.trim))])
        leave = leave or self.estimator.out_of_range(situation)
        if not leave:
            wishes = self.estimator.wishes(rows)
            leave = "" if np.isfinite(wishes).all() else "DNN-2 gave no number"
        if leave:
            return Proposal(assessment, Plan.holding(situation.settings), own, leave)
        plans = gate.candidates(rows, wishes)
        forecasts = self.predictor.forecasts(rows, plans)
        [against] = gate.objections(rows, own, plans, forecasts, self.margins)
        first = int(np.argmax(against == 0))
        plan, forecast = Plan(*plans[0, first].tolist()), forecasts.at(0, first)
        return Proposal(assessment, plan, forecast, gate.OBJECTIONS[against[first]])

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

    def in_shadow(self, situation: Situation) -> Decision:
        """In shadow mode the turn is forecast, and keeps the mission's settings."""
        made, plan = self(situation), Plan.holding(situation.settings)
        return made._replace(plan=plan, retune=False, forecast=made.mission_forecast)
