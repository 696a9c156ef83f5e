"""What the nodes of one process share: the networks, and a short way for a turn's messages.

rclpy has no intra-process delivery. Each hop through DDS would hold a decision up, and so would
making the messages.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.messages import from_message
from usv_dnn_supervisor.nodes.topics import Topic
from usv_dnn_supervisor.nodes.turn_messages import about_turn, name_of, record_in, turn_in
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.supervisor.ingest import Turn

GIVE_WAY_S = 0.002

load_model = cache(Supervisor)

_inboxes: "WeakValueDictionary[str, Inbox]" = WeakValueDictionary()  # by the topic's full name


class Inbox:
    """A subscription to messages about a turn. Each is taken once, by whichever way it comes."""

    def __init__(
        self, node: SupervisorNode, topic: Topic, callback: Callable[[Turn, Any], None]
    ) -> None:
        """Subscribes. The callback gets the turn, and the record that the message holds."""
        self._callback = callback
        self._taken: deque[object] = deque(maxlen=16)
        _inboxes[node.subscribe(topic, self._hear).topic_name] = self

    def hand_over(self, turn: Turn, record: Any) -> None:
        """Takes what is about to be published."""
        self._taken.append(name_of(turn))
        self._callback(turn, record)

    def _hear(self, message: Any) -> None:
        turn = turn_in(message)
        if name_of(turn) not in self._taken:
            self._callback(from_message(Turn, turn), record_in(message))


def pass_on(publisher: Any, turn: Turn, record: Any) -> None:
    """Gives a record to the topic's `Inbox`, if this process has one, and then publishes it."""
    if inbox := _inboxes.get(publisher.topic_name):
        inbox.hand_over(turn, record)
    publisher.publish(about_turn(turn, record))


def give_way() -> None:
    """Leaves the core to the bridge, which the kernel is apt to wake on the one that sent to it."""
    time.sleep(GIVE_WAY_S)
