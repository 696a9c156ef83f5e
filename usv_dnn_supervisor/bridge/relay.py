"""What passes between the helm and ROS: trusted fixes one way, and safe orders the other."""

import math
from collections.abc import Sequence

from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.estimation.fix import Fix, Order
from usv_dnn_supervisor.estimation.fix_check import NavigationCheck

STOP_S, STOP_REAL_S = 2.5, 0.5  # so long after the helm's last fix, the boat is stopped
REPEAT_REAL_S = 0.2  # between our own orders to stop


class Relay:
    """For `post_navigation`: says which of a sensor's fixes the helm may have."""

    def __init__(self, source: str, now: float) -> None:
        """`source` names the sensor, for the operator."""
        self._check = NavigationCheck(source, now)

    def fault(self, now: float) -> str:
        """Why the helm gets no navigation; empty if it does."""
        return self._check.fault(now)

    def trusts(self, fix: Fix, now: float, warp: float) -> bool:
        """Takes a fix, and says whether the helm may have it."""
        self._check.time_warp = warp
        self._check.hear(fix._replace(time=now * warp), now)  # MOOS time may be set anew
        return not self._check.fault(now)

    def reject(self, why: str, now: float) -> None:
        """Takes word of a sensor's message that is no fix at all."""
        self._check.reject(why, now)


class OrderGate:
    """A helm with no navigation steers on regardless, so its orders are then replaced by a stop."""

    def __init__(self) -> None:
        """With no fix and no order yet."""
        self.navigated_at = -math.inf  # when we last heard that the helm has a fix
        self._stopped_at = -math.inf
        self._yaw: float | None = None  # of the last order

    def orders(self, heard: Sequence[Order], clock: MoosClock, now: float) -> list[Order]:
        """What a ROS autopilot is to get, from the helm's new orders."""
        if heard:
            self._yaw = heard[-1].yaw
        if now - self.navigated_at + clock.lag < max(STOP_S / clock.warp, STOP_REAL_S):
            return list(heard)
        if now - self._stopped_at < REPEAT_REAL_S:
            return []
        self._stopped_at = now
        return self.stop(clock.time(now))

    def stop(self, time: float) -> list[Order]:
        """The order that stops the boat; none if it has never had one."""
        return [] if self._yaw is None else [Order(time, self._yaw, 0.0)]
