"""The only writer of the trim behaviour's variables, and the check that the helm takes our advice.

Nothing is owed for trim: if we fall silent, the behaviour ends by itself.
"""

import math
from collections import deque
from typing import NamedTuple

from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.helm.state import HelmState
from usv_dnn_supervisor.bridge.outbox import Outbox
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Leg, helm_course
from usv_dnn_supervisor.guidance.geometry import wrap
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.guidance.trim import LAPSE_S, Trim, advised_course
from usv_dnn_supervisor.moos.compass import heading_of
from usv_dnn_supervisor.moos.files.trim_block import NAME, SWITCH, VARIABLE
from usv_dnn_supervisor.moos.protocol.helm_strings import SUMMARY

REPEAT_S = 0.45  # of MOOS time, as are the next two: an unchanged heading is posted again
PATIENCE_S, PAUSE_S = 8.0, 120.0  # before we give up on a helm that ignores us, and until a new try
PATIENCE_REAL_S = 1.5
SAME_HEADING = math.radians(1.5)

IGNORED = (
    f"the helm does not take our heading: check the conditions and the `pwt` of {NAME}, "
    "and that the helm's course comes in steps of one degree"
)
UNADVISED = "the trim network gives no advice"


class Advice(NamedTuple):
    """The trim network's answer, with the report that it was asked after."""

    time: float
    epoch: int
    step: int
    trim: Trim


class Trimmer:
    """Advises a heading on one connection."""

    def __init__(self, helm: HelmState, clock: MoosClock, outbox: Outbox) -> None:
        """With trim off."""
        self._helm, self._clock, self._outbox = helm, clock, outbox
        self._advice: Advice | None = None
        self._advised: deque[float] = deque(maxlen=8)  # the last yaws; empty while trim is off
        self._basis: object = None
        self._posted_at = self._failed_at = -math.inf
        self._taken_at = math.inf
        self._fault = ""

    @property
    def taken(self) -> bool:
        """Whether the helm's last order was a heading of ours."""
        ordered = self._helm.ordered_yaw
        return self._helm.trimmed and any(
            abs(wrap(ordered - yaw)) < SAME_HEADING for yaw in reversed(self._advised)
        )

    def fault(self, now: float) -> str:
        """What has lately gone wrong with trim; empty if nothing has."""
        return self._fault if now - self._failed_at < PAUSE_S / self._clock.warp else ""

    def hear(self, advice: Advice) -> None:
        """Takes the trim network's answer. One that makes no sense ends the last one too."""
        sound = math.isfinite(sum(advice.trim)) and advice.trim.lead > 0
        self._advice = advice if sound else None

    def steer(
        self, leg: Leg, settings: Settings, fix: Fix, turn: tuple[int, int], now: float
    ) -> None:
        """Advises a helm that has these settings. `turn` is the present epoch and step."""
        advice, clock = self._advice, self._clock
        fresh = max(LAPSE_S, clock.lag_limit * clock.warp)
        if advice and not (advice.epoch == turn[0] and clock.time(now) - advice.time < fresh):
            advice = None
        self._taken_at = now if self.taken else min(self._taken_at, now)
        if now - self._taken_at > max(PATIENCE_S / clock.warp, PATIENCE_REAL_S):
            self._fault, self._failed_at = IGNORED if advice else UNADVISED, now
            self.stop()
        elif advice is None or not math.isfinite(fix.x + fix.y):
            self._switch_off()
        elif self._basis != (basis := (fix, advice, settings, turn)):
            self._basis = basis
            own = helm_course(leg, fix.x, fix.y, settings.lead, settings.damper)
            if advice.step == turn[1]:
                last = self._advised[-1] if self._advised else math.nan
                self._post(advised_course(leg, fix.x, fix.y, own, advice.trim, last), now)
            elif self._advised:  # the last leg's heading must go at once
                self._post(math.radians(round(math.degrees(own))), now)

    def stop(self) -> None:
        """Hands the course back to the helm."""
        self._taken_at = math.inf
        self._switch_off()

    def _post(self, yaw: float, now: float) -> None:
        starting, changed = not self._advised, not self._advised or yaw != self._advised[-1]
        if changed:
            self._advised.append(yaw)
        elif now - self._posted_at < REPEAT_S / self._clock.warp:
            return
        self._posted_at = now
        self._outbox.subscribe(SUMMARY)  # in which the helm shows the weights
        self._outbox.post(VARIABLE, f"heading={round(heading_of(yaw)) % 360}")
        if starting or not self._helm.trimmed:  # after a gap, it has switched itself off
            self._outbox.post(SWITCH, "true")

    def _switch_off(self) -> None:
        if self._advised:
            self._outbox.post(SWITCH, "false")
        self._advised.clear()
        self._basis = None
