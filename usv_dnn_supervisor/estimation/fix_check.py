"""Whether navigation can be trusted.

`now` is always real seconds on a steady clock, so that no jump of another clock can hide silence.
"""

import math
from collections import deque
from typing import NamedTuple

from usv_dnn_supervisor.estimation.estimator import MAX_YAW_RATE
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.geometry import clamp, distance, wrap

STRETCH_S = 4.0  # the track's direction is taken over this long
MAX_CRAB = math.radians(70)  # a light boat in a strong wind and current can crab by 60 degrees
FITS = math.radians(25)
PATIENCE = 4  # so many more stretches must disagree than agree
MIN_SPEED, MIN_SPEED_ADRIFT = 0.5, 1.5  # m/s over ground; a boat without orders may be drifting


class _Stretch(NamedTuple):
    course: float
    yaw: float
    frozen: bool


def _cause(stretches: "deque[_Stretch]") -> str:
    if all(stretch.frozen and stretch.yaw == stretches[0].yaw for stretch in stretches):
        return "it does not change at all, like a frozen compass"
    if all(abs(wrap(math.pi / 2 - yaw - course)) < FITS for course, yaw, _ in stretches):
        return "it would agree with east and north swapped, so check `orientation` (enu or ned)"
    course, yaw, _ = stretches[-1]
    off = round(math.degrees(wrap(yaw - course)), -1)
    return f"the track is {off:+.0f} degrees from it, so check the compass and `heading_offset`"


class HeadingCheck:
    """Compares heading and track over stretches of a few seconds."""

    def __init__(self) -> None:
        """Starts with no suspicion."""
        self.fault = ""
        self._doubt = 0
        self._disagreeing: deque[_Stretch] = deque(maxlen=PATIENCE - 1)
        self._start: Fix | None = None
        self._east = self._north = 0.0  # the sum of the bow's directions on this stretch
        self._frozen = True

    def interrupt(self) -> None:
        """Joins no later fix to an earlier one."""
        self._start = None

    def hear(self, fix: Fix, driven: bool) -> None:
        """Takes a finite fix; `driven` says that the helm is ordering some speed."""
        start = self._start
        if start is not None:
            self._east += math.cos(fix.yaw)
            self._north += math.sin(fix.yaw)
            self._frozen &= fix.yaw == start.yaw
            if fix.time - start.time < STRETCH_S:
                return
            speed = distance(start.x, start.y, fix.x, fix.y) / (fix.time - start.time)
            if fix.speed >= 0 and speed >= (MIN_SPEED if driven else MIN_SPEED_ADRIFT):
                course = math.atan2(fix.y - start.y, fix.x - start.x)
                yaw = fix.yaw if self._frozen else math.atan2(self._north, self._east)
                self._judge(_Stretch(course, yaw, self._frozen))
        self._start, self._east, self._north, self._frozen = fix, 0.0, 0.0, True

    def _judge(self, stretch: _Stretch) -> None:
        disagrees = abs(wrap(stretch.yaw - stretch.course)) > MAX_CRAB
        self._doubt = int(clamp(self._doubt + (1 if disagrees else -1), 0, 2 * PATIENCE))
        if disagrees:
            self._disagreeing.append(stretch)
        if self._doubt == 0:
            self.fault = ""
        elif self._doubt >= PATIENCE and not self.fault:
            self.fault = (
                f"the heading keeps disagreeing with the track: {_cause(self._disagreeing)}"
            )


STALE_S = 3.0  # on the mission's clock, as are the next two
RECOVERY_S = 5.0
FROZEN_S = 5.0
MIN_REAL_S = 1.0  # under a time warp, a shorter pause is only the computer being busy
JUMP_M = 5.0  # beyond what the boat could have sailed; well above the noise of a plain GNSS
JUMP_YAW = math.radians(45)
MAX_SPEED = 50.0  # m/s
MAX_RANGE = 1e6  # m from the mission's origin


class NavigationCheck:
    """After any fault, navigation is trusted again once it has been sound for a while."""

    def __init__(self, source: str, now: float) -> None:
        """`source` names where fixes should come from, for the operator."""
        self.time_warp = 1.0
        self.latest: Fix | None = None  # the last fix that was finite
        self._source = source
        self._arrived = now
        self._moved = 0.0
        self._fault = ""
        self._fault_at = -math.inf
        self._heading = HeadingCheck()

    def hear(self, fix: Fix, now: float, driven: bool = True) -> None:
        """Takes a fix; `driven` says that the helm is ordering some speed."""
        self.fault(now)  # a burst must not hide the silence before it
        if not math.isfinite(sum(fix)):
            bad = [name for name, value in fix._asdict().items() if not math.isfinite(value)]
            self.reject(f"navigation is not a number: {', '.join(bad)}", now)
            return
        last, self.latest, self._arrived = self.latest, fix, now
        if last is None or (fix.x, fix.y) != (last.x, last.y) or abs(fix.speed) < 0.5:
            self._moved = fix.time
        if flaw := self._flaw(last or fix, fix):
            self.reject(flaw, now)
        else:
            self._heading.hear(fix, driven)

    def reject(self, why: str, now: float) -> None:
        """Takes word of a report that is no fix at all."""
        # The first cause stands until it is over, so that one fault gives one message.
        if not self._fault or self._fault == self._silence:
            self._fault = why
        self._fault_at = now
        self._heading.interrupt()

    def fault(self, now: float) -> str:
        """Why navigation cannot be trusted; empty if it can."""
        if now - self._arrived > self._real(STALE_S):
            self._fault = self._fault or self._silence
            self._fault_at = now
            self._heading.interrupt()
        elif self._arrived - self._fault_at >= RECOVERY_S / self.time_warp:
            self._fault = ""
        return self._fault or self._heading.fault

    @property
    def _silence(self) -> str:
        return f"no navigation is coming from {self._source}"

    def _real(self, mission_seconds: float) -> float:
        return max(mission_seconds / self.time_warp, MIN_REAL_S)

    def _flaw(self, last: Fix, fix: Fix) -> str:
        dt = fix.time - last.time
        if math.hypot(fix.x, fix.y) > MAX_RANGE:
            return "the position is over 1000 km from the mission's origin: check the origin"
        if abs(fix.speed) > MAX_SPEED:
            return f"the speed is over {MAX_SPEED:g} m/s"
        if dt < -self._real(1.0) * self.time_warp:
            return "the navigation's clock has jumped back"
        dt = max(dt, 0.0)
        reach = JUMP_M + dt * (2 * max(abs(last.speed), abs(fix.speed)) + 4)
        if distance(last.x, last.y, fix.x, fix.y) > reach:
            return "the position has jumped: is there a second writer of it?"
        if abs(wrap(fix.yaw - last.yaw)) > JUMP_YAW + dt * MAX_YAW_RATE:
            return "the heading has jumped"
        if fix.time - self._moved > FROZEN_S:
            return "the position is frozen, though the boat has speed"
        return ""
