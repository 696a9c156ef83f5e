"""Whether navigation can be trusted.

`now` is always real seconds on a steady clock, so that no jump of another clock can hide silence.
"""

import math

from usv_dnn_supervisor.estimation.estimator import MAX_YAW_RATE
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.heading_check import HeadingCheck
from usv_dnn_supervisor.guidance.geometry import distance, wrap

STALE_S = 3.0  # on the mission's clock, as are the next two
RECOVERY_S = 5.0
FROZEN_S = 5.0
MIN_REAL_S = 1.0  # under a time warp, a shorter pause is only the computer being busy
JUMP_M = 5.0  # beyond what the boat could have sailed; well above the noise of a plain GNSS
SLEW_S = 1.0  # a filter spreads a jump over many fixes, so each is held against one this old too
MAX_ACCELERATION = 2.0  # m/s/s; a speed that is taken from the track jumps with the position
JUMP_YAW = math.radians(45)
MAX_SPEED = 50.0  # m/s
MAX_RANGE = 1e6  # m from the mission's origin


def _jumped(earlier: Fix, fix: Fix) -> bool:
    dt, before = max(fix.time - earlier.time, 0.0), abs(earlier.speed)
    speed = max(before, min(abs(fix.speed), before + MAX_ACCELERATION * dt))
    return distance(earlier.x, earlier.y, fix.x, fix.y) > JUMP_M + dt * (2 * speed + 4)


class NavigationCheck:
    """After any fault, navigation is trusted again once it has been sound for a while."""

    def __init__(self, source: str, now: float) -> None:
        """`source` names where fixes should come from, for the operator."""
        self.time_warp = 1.0
        self.latest: Fix | None = None  # the last fix that was finite
        self._source = source
        self._arrived = now
        self._moved = 0.0
        self._earlier: list[Fix] = []  # two, `SLEW_S` apart
        self._fault = ""
        self._fault_at = -math.inf
        self.heading = HeadingCheck()  # it is to be told the helm's orders

    def hear(self, fix: Fix, now: float) -> None:
        """Takes a fix."""
        self.fault(now)  # a burst must not hide the silence before it
        if not math.isfinite(sum(fix)):
            bad = [name for name, value in fix._asdict().items() if not math.isfinite(value)]
            self.reject(f"navigation is not a number: {', '.join(bad)}", now)
            return
        last, self.latest, self._arrived = self.latest, fix, now
        if last is None or (fix.x, fix.y) != (last.x, last.y) or abs(fix.speed) < 0.5:
            self._moved = fix.time
        if not self._earlier or abs(fix.time - self._earlier[-1].time) >= SLEW_S:
            self._earlier = [*self._earlier[-1:], fix]
        if flaw := self._flaw(last or fix, fix):
            self._earlier = [fix]
            self.reject(flaw, now)
        else:
            self.heading.hear(fix)

    def reject(self, why: str, now: float) -> None:
        """Takes word of a report that is no fix at all."""
        # The first cause stands until it is over, so that one fault gives one message.
        if not self._fault or self._fault == self._silence:
            self._fault = why
        self._fault_at = now
        self.heading.interrupt()

    def fault(self, now: float) -> str:
        """Why navigation cannot be trusted; empty if it can."""
        if now - self._arrived > self._real(STALE_S):
            self._fault = self._fault or self._silence
            self._fault_at = now
            self.heading.interrupt()
        elif self._arrived - self._fault_at >= RECOVERY_S / self.time_warp:
            self._fault = ""
        return self._fault or self.heading.fault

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
        if _jumped(last, fix) or _jumped(self._earlier[0], fix):
            return "the position has jumped: is there a second writer of it?"
        if abs(wrap(fix.yaw - last.yaw)) > JUMP_YAW + dt * MAX_YAW_RATE:
            return "the heading has jumped"
        if fix.time - self._moved > FROZEN_S:
            return "the position is frozen, though the boat has speed"
        return ""
