"""From the bridge's reports and the fixes to the turns that are due, and how they went."""

import heapq
import math
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from usv_dnn_supervisor.estimation.fix import Fix, Order
from usv_dnn_supervisor.estimation.fix_check import NavigationCheck
from usv_dnn_supervisor.estimation.profile import profile_path
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import RETUNING, Permissions
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.supervisor.profile_keeper import Conditions, ProfileKeeper
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.supervisor.turn_tracker import Outcome, TurnTracker

SILENCE_S = 2.5  # real seconds without a report, after which its leg no longer counts
MOOS_NAVIGATION = "MOOS (NAV_X, NAV_Y, NAV_HEADING and NAV_SPEED)"


class HelmReport(NamedTuple):
    """What the bridge tells, as in the message of this name."""

    time: float = 0.0
    time_warp: float = 1.0
    vehicle: str = ""
    behaviour: str = ""
    acting: bool = False
    epoch: int = 0
    step: int = 0
    leg: Leg | None = None  # None unless we are following it
    sent: Settings | None = None
    orders: Sequence[Order] = ()
    fixes: Sequence[Fix] = ()
    may_retune: bool = True
    may_trim: bool = False
    trimming: bool = False


class Turn(NamedTuple):
    """The turn at the end of a leg, as in the message of this name."""

    time: float
    behaviour: str
    acting: bool
    epoch: int
    step: int
    leg: Leg


class TrimSituation(NamedTuple):
    """What the trim network is asked, as in the message of this name."""

    time: float
    epoch: int
    step: int
    situation: Situation


class Ingest:
    """All that `nav_ingest` decides. `now` is always a steady clock, in real seconds."""

    def __init__(
        self,
        boat_length: float,
        usual_length: float,
        state_dir: Path,
        health: Conditions,
        now: float,
        source: str = MOOS_NAVIGATION,
        permissions: Permissions = RETUNING,
    ) -> None:
        """A length of NaN is the saved profile's, or else the usual one.

        `source` names where fixes come from.
        """
        self._usual_length, self._permissions = usual_length, permissions
        self._given_length, self._state_dir, self._health = boat_length, state_dir, health
        self._source, self._check = source, NavigationCheck(source, now)
        self._helm, self._helm_arrived = HelmReport(), now
        self.vehicle, self.length = "", usual_length
        self.tracker = TurnTracker(self.length)
        self._keeper: ProfileKeeper | None = None
        self._learned = False
        self._turns: deque[Turn] = deque(maxlen=4)  # a turn ends after the next one is decided
        self.approaches: deque[tuple[Turn, Situation]] = deque()  # both, until they are taken
        self.outcomes: deque[tuple[Turn, Outcome]] = deque()

    @property
    def fix(self) -> Fix | None:
        """The newest."""
        return self._check.latest

    def hears_bridge(self, now: float) -> bool:
        """Whether its reports keep coming."""
        return now - self._helm_arrived < SILENCE_S

    def mission_time(self, now: float) -> float:
        """MOOS time."""
        return self._helm.time + (now - self._helm_arrived) * self._check.time_warp

    def hear_helm(self, helm: HelmReport, now: float) -> None:
        """Takes a report, with its orders, and its fixes if navigation comes from MOOS."""
        before, self._helm, self._helm_arrived = self._helm, helm, now
        from_moos = self._source == MOOS_NAVIGATION
        if helm.vehicle and helm.vehicle != self.vehicle:
            self._meet(helm.vehicle)
        if from_moos and not (helm.vehicle and before.vehicle):
            # With no MOOSDB there can be no navigation, and the bridge has said so.
            self._check = NavigationCheck(self._source, now)
        self._check.time_warp = helm.time_warp or 1.0
        if helm.epoch != before.epoch:
            self._break_off()
        self._follow(now)
        self.tracker.permit(retune=helm.may_retune, trim=helm.may_trim)
        if helm.sent:
            self.tracker.hear_helm(helm.sent, trimming=helm.trimming)
        streams: list[Sequence[Order | Fix]] = [helm.orders, helm.fixes if from_moos else ()]
        for heard in heapq.merge(*streams, key=lambda heard: heard.time):
            if isinstance(heard, Order):
                self._check.heading.hear_order(*heard)
                self.tracker.hear_order(heard.time, heard.yaw)
            else:
                self.hear_fix(heard, now)

    def hear_fix(self, fix: Fix, now: float) -> None:
        """Takes a fix."""
        self._check.hear(fix, now)
        self._follow(now)
        situation, helm = self.tracker.hear_fix(fix), self._helm
        self._take_outcomes()
        if situation and helm.leg:
            turn = Turn(fix.time, helm.behaviour, helm.acting, helm.epoch, helm.step, helm.leg)
            self._turns.append(turn)
            self.approaches.append((turn, situation))
            self._learned = True

    def take_trim_situation(self) -> TrimSituation | None:
        """The situation, if the trim network is due. Ask after each report and each fix."""
        situation, helm = self.tracker.take_trim_situation(), self._helm
        return situation and TrimSituation(helm.time, helm.epoch, helm.step, situation)

    def reject(self, why: str, now: float) -> None:
        """Takes word of a sensor's message that is no fix at all."""
        self._check.reject(why, now)
        self._follow(now)

    def tick(self, now: float) -> None:
        """Notices silence, and how the last save went. Call it about once a second."""
        self._follow(now)
        if warning := self._check.heading.course.warning:
            self._health.warn("heading", warning)
        if self._keeper:
            self._keeper.report()

    def save(self) -> None:
        """Starts to save the profile."""
        if self._keeper and self._learned:
            self._keeper.keep(self.tracker.profile)

    def close(self) -> None:
        """Saves the profile, and waits for that."""
        if self._keeper:
            self._keeper.close(self.tracker.profile if self._learned else None)

    def _meet(self, vehicle: str) -> None:
        self.close()
        self._keeper = ProfileKeeper(profile_path(self._state_dir, vehicle), self._health)
        profile, self.length = self._keeper.saved, self._given_length
        if math.isnan(self.length):
            self.length = profile.length if profile else self._usual_length
            if not profile:
                self._health.warn("length", f"boat_length is not set: taking {self.length:g} m")
        self.vehicle, self._learned = vehicle, False
        self.tracker = TurnTracker(self.length, profile, self._permissions)

    def _follow(self, now: float) -> None:
        """Gives the tracker the helm's leg, or none while we must neither act nor learn."""
        if fault := self._check.fault(now):
            self._health.error("navigation", fault)
        elif self._check.latest:
            self._health.ok("navigation", f"navigation is coming from {self._source}")
        if self._helm.leg and self.hears_bridge(now) and not fault:
            self.tracker.follow(self._helm.leg, self._helm.step)
        else:
            self._break_off()

    def _break_off(self) -> None:
        """A turn that is cut short has no outcome, unless it is the route's end that does so."""
        self._take_outcomes()
        self.tracker.follow(None)
        self._turns = deque((turn for turn in self._turns if turn.leg.last), self._turns.maxlen)
        self._take_outcomes()
        self._turns.clear()

    def _take_outcomes(self) -> None:
        for outcome in self.tracker.take_outcomes():
            if turn := {turn.step: turn for turn in self._turns}.get(outcome.step):
                self.outcomes.append((turn, outcome))
