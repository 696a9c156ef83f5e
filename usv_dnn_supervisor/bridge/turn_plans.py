"""Which settings the helm should have now, from the decisions on its turns; and what it got."""

import math
from typing import NamedTuple

from usv_dnn_supervisor.bridge.helm.status import HelmStatus
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import violation
from usv_dnn_supervisor.guidance.settings import Plan, Settings, scheduled

UPDATES_A_LEG = 2  # restores do not count
SKIPPED_S = 15.0  # legs that end so soon after a wheel-over are part of that turn


class TurnDecision(NamedTuple):
    """A decision, with the turn that it is for."""

    epoch: int
    step: int
    plan: Plan
    retune: bool
    reason: str
    mission_level: int
    level: int
    mission_error: float = math.nan  # m: this and the next are the forecasts' mean errors
    error: float = math.nan
    time: float = 0.0  # at which it came due


class Receipt(NamedTuple):
    """What became of a decision."""

    decision: TurnDecision
    status: HelmStatus  # when it came
    retuned: bool = False  # the helm has confirmed its settings
    reason: str = ""  # why it was not applied, if it was to retune or to trim


class Allowance:
    """How many more updates may be sent on the helm's present leg."""

    def __init__(self) -> None:
        """A whole one."""
        self.left = UPDATES_A_LEG
        self._leg: object = None
        self._speed = 0.0

    def follow(self, leg: object, speed: float = 0.0) -> None:
        """Takes whatever tells this leg from others; a new one brings a new allowance.

        A change of speed voids the plan, so it leaves room for one more.
        """
        if leg != self._leg:
            self.left = UPDATES_A_LEG
        elif speed != self._speed:
            self.left = max(self.left, 1)
        self._leg, self._speed = leg, speed


class TurnPlans:
    """Holds a plan from its decision, through its turn, until the next decision."""

    def __init__(self, epoch: int) -> None:
        """Counts epochs from this one. A decision that was asked for in an earlier one is void."""
        self.epoch = epoch
        self.fault = ""  # why the last decision was not taken
        self.receipts: list[Receipt] = []  # until they are taken
        self._status, self._acting = HelmStatus(), False
        self._basis: object = None
        self._halves: list[Settings] = []  # of the plan for the coming turn
        self._begun = False  # the helm has confirmed the first of them
        self._in_turn: list[Settings] = []  # the second half of the plan before it, if any
        self._wheel_over = -math.inf
        self._open: Receipt | None = None
        self._decided: tuple[int, int] | None = None  # the epoch and step of the last decision
        self.trimming = False  # the standing decision trims

    @property
    def decided(self) -> bool:
        """Whether a decision has come for the coming turn."""
        return self._decided == (self.epoch, self._status.step)

    def confirm(self, held: Settings) -> None:
        """Takes the settings that the helm has confirmed."""
        if self._status.leg and self.schedule()[:1] == [held]:
            self._begun = True
            if self._open and held != self._status.leg.settings:
                self.receipts.append(self._open._replace(retuned=True))
                self._open = None

    def follow(self, status: HelmStatus, time: float, *, acting: bool) -> None:
        """Takes where the helm stands; any change but moving on along the route begins an epoch."""
        before, self._status, self._acting = self._status, status, acting
        permitted = (acting, status.may_retune, status.may_trim)
        basis = (status.behaviour, status.reroutes, permitted) if status.leg else None
        moved_on = status.step > before.step
        if basis != self._basis or not (moved_on or status.leg == before.leg):
            self.epoch += 1
            self.give_up(status.reason or "the mission changed first")
        elif moved_on and status.leg and status.leg.repeated:
            pass  # the same waypoint again, so its turn is still to come
        elif moved_on and self._halves and self._begun:
            self._in_turn, self._halves, self._wheel_over = self._halves[1:], [], time
        elif moved_on:
            self._close("the helm reached the waypoint first")
            self._halves = []
            if not 0 <= time - self._wheel_over <= SKIPPED_S:
                self._in_turn = []
        self._basis = basis

    def decide(self, decision: TurnDecision) -> None:
        """Takes a decision, in place of any earlier one for the coming turn."""
        leg, receipt = self._status.leg, Receipt(decision, self._status)
        if leg is None or (decision.epoch, decision.step) != (self.epoch, self._status.step):
            self.receipts.append(Receipt(decision, HelmStatus(), reason="its turn had passed"))
            return
        self._decided = (decision.epoch, decision.step)
        self._close("a later decision replaced it")
        self._halves, self._begun, self._open = _halves(decision.plan, leg), False, receipt
        outside = next(filter(None, (violation(leg, half) for half in self._halves)), "")
        self.fault = outside and f"a decision was outside the envelope and is ignored: {outside}"
        retunes = decision.retune and self._halves != [leg.settings] * 2
        if outside or not self._acting:
            self.give_up(self.fault or self._status.reason)
        elif retunes and not self._status.may_retune:
            self.give_up("this behaviour may not be retuned")
        else:
            if not retunes:
                self.give_up("")
            self.trimming = decision.plan.trim == 1 and self._status.may_trim

    def give_up(self, why: str) -> None:
        """The helm is to have the mission's settings, and no trim, until the next decision."""
        self._close(why)
        self._halves, self._in_turn, self.trimming = [], [], False

    def schedule(self) -> list[Settings]:
        """What the helm should have now and then next; nothing where that is the mission's own."""
        return self._halves or self._in_turn

    def _close(self, why: str) -> None:
        if self._open:
            decision = self._open.decision
            acts = decision.retune or decision.plan.trim == 1
            self.receipts.append(self._open._replace(reason=why * acts))
        self._open = None


def _halves(plan: Plan, leg: Leg) -> list[Settings]:
    return [scheduled(plan, leg.capture_radius, moved_on) for moved_on in (False, True)]
