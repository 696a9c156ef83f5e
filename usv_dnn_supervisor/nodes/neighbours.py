"""What the nodes of one process share: the networks, and a short way for a turn's messages.

rclpy has no intra-process delivery, and each hop through DDS would hold a decision up.
"""

from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.topics import Topic
from usv_dnn_supervisor.supervisor.decision import Supervisor

load_model = cache(Supervisor)

_inboxes: "WeakValueDictionary[str, Inbox]" = WeakValueDictionary()  # by the topic's full name


def _name(message: Any) -> tuple[int, int, float]:
    turn = getattr(message, "assessment", message).turn
    return turn.epoch, turn.step, turn.time


class Inbox:
    """A subscription to messages about a turn. Each is taken once, by whichever way it comes."""

    def __init__(self, node: SupervisorNode, topic: Topic, callback: Callable[[Any], None]) -> None:
        """Subscribes."""
        self._callback = callback
        self._taken: deque[object] = deque(maxlen=16)
        _inboxes[node.subscribe(topic, self._hear).topic_name] = self

    def hand_over(self, message: Any) -> None:
        """Takes a message that is about to be published."""
        self._taken.append(_name(message))
        self._callback(message)

    def _hear(self, message: Any) -> None:
        if _name(message) not in self._taken:
            self._callback(message)


def pass_on(publisher: Any, message: Any) -> None:
    """Gives a message to the topic's `Inbox`, if this process has one, and then publishes it."""
    if inbox := _inboxes.get(publisher.topic_name):
        inbox.hand_over(message)
    publisher.publish(message)
