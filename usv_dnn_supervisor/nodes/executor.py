"""An executor whose wakes are cheap. rclpy builds its wait set anew for each, and again after."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from rclpy.executors import SingleThreadedExecutor

LOOK_S = 0.5


class _Urgent(NamedTuple):
    """What an executor reads of a node."""

    subscriptions: Sequence[Any]
    timers: Sequence[Any]
    guards: Sequence[Any] = ()
    clients: Sequence[Any] = ()
    services: Sequence[Any] = ()
    waitables: Sequence[Any] = ()


class LeanExecutor(SingleThreadedExecutor):  # type: ignore[misc]
    """Waits on topics and timers, and looks at the services and QoS events only every `LOOK_S`.

    Those are most of what our nodes have to wait on. It is for nodes with no live parameter.
    """

    def __init__(self, **options: Any) -> None:
        """Takes the options of rclpy's executors."""
        super().__init__(**options)
        self._urgent, self._look_at = _Urgent((), ()), 0.0

    def get_nodes(self) -> list[Any]:
        """The executor asks for these before each wait."""
        if (now := time.monotonic()) < self._look_at:
            return [self._urgent]
        self._look_at, nodes = now + LOOK_S, super().get_nodes()
        subscriptions = [each for node in nodes for each in node.subscriptions]
        self._urgent = _Urgent(subscriptions, [each for node in nodes for each in node.timers])
        return list(nodes)
