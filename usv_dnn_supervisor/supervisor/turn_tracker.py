"""Follows a voyage: keeps the boat estimate, and says when a turn is to be decided."""

import math
from copy import copy
from typing import NamedTuple

from usv_dnn_supervisor.estimation import estimator
from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.profile import Profile, first_estimate
from usv_dnn_supervisor.guidance import measures
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import RETUNING, Permissions
from usv_dnn_supervisor.guidance.measures import level_of, tracking_error
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.supervisor import watch
from usv_dnn_supervisor.supervisor.situation import Situation, describe


class Outcome(NamedTuple):
    """How a turn went, by the boat's own navigation."""

    step: int
    mean_error: float  # m
    level: int


class TurnTracker:
    """One boat's estimate and watch, for live navigation or for a log that is replayed."""

    def __init__(
        self,
        boat_length: float,
        profile: Profile | None = None,
        permissions: Permissions = RETUNING,
    ) -> None:
        """Starts from the profile, or from a prior by the boat's length."""
        self._length = boat_length
        self._state, self._bank = first_estimate(boat_length, profile)
        self._watch = watch.new_watch(boat_length, permissions)
        self._leg: Leg | None = None
        self._fix: Fix | None = None
        self._held: Settings | None = None
        self._step = 0
        self._speed = 0.0
        self._stretch: int | None = None  # the step of the turn whose stretch the boat is on
        self._error_sum = self._counted_s = 0.0
        self._outcomes: list[Outcome] = []

    @property
    def boat(self) -> BoatEstimate:
        """The estimate as it stands."""
        state = copy(self._state)  # so that looking at it changes no decision
        estimator.refresh(state, self._bank, self._speed)
        return estimator.boat_of(state)

    @property
    def profile(self) -> Profile:
        """What the next voyage should start from."""
        return Profile.of(self._state, self._bank)

    def permit(self, *, retune: bool, trim: bool) -> None:
        """Takes what the mission lets us do, from the next decision on."""
        self._watch.may_retune, self._watch.may_trim = float(retune), float(trim)

    def hear_helm(self, held: Settings, *, trimming: bool) -> None:
        """Takes the settings that the helm has now, and whether trim is on.

        Until this is called, the helm is taken to have the mission's.
        """
        self._held, self._watch.trimming = held, float(trimming)
        self._watch.lead, self._watch.damper, self._watch.capture_radius = held

    def follow(self, leg: Leg | None, step: int = 0) -> None:
        """Takes the helm's active leg, or None while we must neither act nor learn.

        The same leg again changes nothing. After None, or with a leg that differs in any way, the
        turn is decided anew.
        """
        if leg == self._leg and (leg is None or step == self._step):
            return
        moved_on = leg is not None and self._leg is not None and step > self._step
        if not (moved_on and self._leg and self._leg.repeated):
            self._begin_stretch(self._step if moved_on else None)
        if leg is None:
            estimator.interrupt(self._state)
            self._fix = None
        else:
            if step == 0 < self._step:  # a new voyage
                self._watch.caution = 0.0
            watch.begin_leg(self._watch, leg, moved_on)
            estimator.refresh(self._state, self._bank, leg.speed)
            self._speed, self._step = leg.speed, step
            self._watch.lead, self._watch.damper, self._watch.capture_radius = (
                self._held or leg.settings
            )
        self._leg = leg

    def hear_order(self, time: float, yaw: float) -> None:
        """Takes the helm's desired heading."""
        if self._leg and math.isfinite(time + yaw):
            estimator.hear_order(self._state, time, yaw)

    def hear_fix(self, fix: Fix) -> Situation | None:
        """Takes a fix, and gives the situation if a decision is due."""
        leg = self._leg
        if leg is None or not math.isfinite(sum(fix)):
            return None
        estimator.hear_fix(self._state, self._bank, fix, leg.speed)
        dt, self._fix = fix.time - (self._fix or fix).time, fix
        if not leg.repeated and measures.past_middle(leg, fix.x, fix.y):
            self._begin_stretch(self._step)
        if 0 < dt <= estimator.GAP_S and measures.counts_for_level(leg, fix.x, fix.y):
            self._error_sum += float(tracking_error(leg, fix.x, fix.y)) * dt
            self._counted_s += dt
        if not watch.decision_due(self._watch, leg, fix, self._state):
            return None
        estimator.refresh(self._state, self._bank, leg.speed)
        return describe(leg, fix, self._state, self._watch)

    def take_trim_situation(self) -> Situation | None:
        """The situation if the trim network is due. Ask after each fix and each new leg."""
        if self._leg and self._fix and watch.trim_due(self._watch, self._leg):
            return describe(self._leg, self._fix, self._state, self._watch)
        return None

    def take_outcomes(self) -> list[Outcome]:
        """The turns that have ended since the last call."""
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    def _begin_stretch(self, step: int | None) -> None:
        if step == self._stretch:
            return
        if self._stretch is not None and self._counted_s > 0:
            error = self._error_sum / self._counted_s
            self._outcomes.append(Outcome(self._stretch, error, level_of(error, self._length)))
        self._stretch = step
        self._error_sum = self._counted_s = 0.0
