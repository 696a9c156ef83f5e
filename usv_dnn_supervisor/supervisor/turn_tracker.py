"""Follows a voyage: keeps the boat estimate, and says when a turn is to be decided."""

import math
from typing import NamedTuple

from usv_dnn_supervisor.estimation import estimator
from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance import measures
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.measures import level_of, tracking_error
from usv_dnn_supervisor.supervisor import timing
from usv_dnn_supervisor.supervisor.situation import Situation, describe


class Outcome(NamedTuple):
    """How a turn went, by the boat's own navigation."""

    step: int
    mean_error: float  # m
    level: int


class TurnTracker:
    """One boat's estimate and timing, for live navigation or for a log that is replayed."""

    def __init__(self, boat_length: float, profile: Profile | None = None) -> None:
        """Starts from the profile, or from a prior by the boat's length."""
        self._length = boat_length
        self._state = profile.state(boat_length) if profile else estimator.new_state(boat_length)
        self._leg: Leg | None = None
        self._step = 0
        self._speed = 0.0
        self._time = math.nan
        self._aligned_s = 0.0
        self._decided = False
        self._stretch: int | None = None  # the step of the turn whose stretch the boat is on
        self._error_sum = self._counted_s = 0.0
        self._outcomes: list[Outcome] = []

    @property
    def boat(self) -> BoatEstimate:
        """The estimate as it stands."""
        return BoatEstimate(*map(float, estimator.boat_of(self._state, self._speed)))

    @property
    def profile(self) -> Profile:
        """What the next voyage should start from."""
        return Profile.of(self._state)

    def follow(self, leg: Leg | None, step: int = 0) -> None:
        """Takes the helm's active leg, or None while we must neither act nor learn.

        The same leg again changes nothing. After None, or with a leg that differs in any way, the
        turn is decided anew.
        """
        if leg == self._leg and (leg is None or step == self._step):
            return
        if leg is not None and self._leg is not None and step == self._step + 1:
            self._begin_stretch(self._step)
        else:
            self._begin_stretch(None)
        if leg is None:
            estimator.interrupt(self._state)
            self._time = math.nan
        else:
            self._speed = leg.speed
        self._leg, self._step, self._aligned_s, self._decided = leg, step, 0.0, False

    def hear_order(self, time: float, yaw: float) -> None:
        """Takes the helm's desired heading."""
        if self._leg and math.isfinite(time + yaw):
            estimator.hear_order(self._state, time, yaw)

    def hear_fix(self, fix: Fix) -> Situation | None:
        """Takes a fix. Once a leg, when its turn is to be decided, gives the situation."""
        leg = self._leg
        if leg is None or not math.isfinite(sum(fix)):
            return None
        estimator.hear_fix(self._state, fix, leg.speed)
        dt, self._time = fix.time - self._time, fix.time
        if measures.past_middle(leg, fix.x, fix.y):
            self._begin_stretch(self._step)
        if 0 < dt <= estimator.GAP_S:
            if timing.aligned(leg, fix.yaw):
                self._aligned_s += dt
            if measures.counts_for_level(leg, fix.x, fix.y):
                self._error_sum += float(tracking_error(leg, fix.x, fix.y)) * dt
                self._counted_s += dt
        if self._decided or not timing.decision_due(leg, fix.x, fix.y, self._aligned_s):
            return None
        self._decided = True
        return Situation(*map(float, describe(leg, fix, self._state)))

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
