"""A subscription that a fast publisher cannot make costly: each wake takes about 1 ms."""

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.qos import QoSProfile, ReliabilityPolicy

# Best effort hears both kinds of publisher (REP 2003), and of a burst only the newest is wanted.
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class Throttle(MutuallyExclusiveCallbackGroup):  # type: ignore[misc]
    """A topic whose next message comes within half of `rest_s` is left alone for `rest_s`."""

    def __init__(
        self, node: Any, kind: Any, topic: str, callback: Callable[[Any], None], rest_s: float
    ) -> None:
        """Subscribes."""
        super().__init__()
        self._callback, self._hasty_s = callback, rest_s / 2
        self._resting, self._heard_at = False, -math.inf
        self._rest = node.create_timer(
            rest_s, self._wake, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self._rest.cancel()
        subscription = node.create_subscription(
            kind, topic, self._hear, _NEWEST, callback_group=self
        )
        self.name = f"{subscription.topic_name} ({kind.__name__})"

    def can_execute(self, entity: Any) -> bool:
        """The executor does not wait on a subscription for which this is false."""
        return not self._resting and bool(super().can_execute(entity))

    def _hear(self, message: Any) -> None:
        if time.monotonic() - self._heard_at < self._hasty_s:
            self._resting = True
            self._rest.reset()
        self._heard_at = time.monotonic()
        self._callback(message)

    def _wake(self) -> None:
        self._rest.cancel()
        self._resting, self._heard_at = False, time.monotonic()
