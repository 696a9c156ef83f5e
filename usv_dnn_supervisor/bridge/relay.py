"""For `post_navigation`: which fixes the helm gets, and which orders the autopilot gets."""

import math
from collections.abc import Sequence

from usv_dnn_supervisor.estimation.fix import Fix, Order
from usv_dnn_supervisor.estimation.fix_check import NavigationCheck

STOP_S, STOP_REAL_S = 2.5, 0.5  # so long after the last trusted fix, the boat is stopped
REPEAT_REAL_S = 0.2  # between our own orders to stop


class Relay:
    """Passes on only trusted fixes, and orders a speed of 0 while there are none."""

    def __init__(self, source: str, now: float) -> None:
        """`source` names the sensor, for the operator."""
        self._check = NavigationCheck(source, now)
        self._trusted_at = self._stopped_at = -math.inf
        self._yaw: float | None = None  # of the last order

    def fault(self, now: float) -> str:
        """Why the helm gets no navigation; empty if it does."""
        return self._check.fault(now)

    def trusts(self, fix: Fix, now: float, warp: float) -> bool:
        """Takes a fix, and says whether the helm may have it."""
        self._check.time_warp = warp
        self._check.hear(fix._replace(time=now * warp), now)  # MOOS time may be set anew
        if self._check.fault(now):
            return False
        self._trusted_at = now
        return True

    def reject(self, why: str, now: float) -> None:
        """Takes word of a sensor's message that is no fix at all."""
        self._check.reject(why, now)

    def orders(self, heard: Sequence[Order], time: float, now: float, *, late: bool) -> list[Order]:
        """What the autopilot is to get, from the helm's new orders, which may be `late`."""
        warp = self._check.time_warp
        if heard:
            self._yaw = heard[-1].yaw
        if not late and now - self._trusted_at < max(STOP_S / warp, STOP_REAL_S):
            for order in heard[-1:]:
                self._check.heading.hear_order(now * warp, order.yaw, order.speed)
            return list(heard)
        if now - self._stopped_at < REPEAT_REAL_S:
            return []
        self._stopped_at = now
        return self.stop(time)

    def stop(self, time: float) -> list[Order]:
        """The order that stops the boat; none if it has never had one."""
        return [] if self._yaw is None else [Order(time, self._yaw, 0.0)]
