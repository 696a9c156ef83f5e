"""What is to be sent to the MOOSDB, in order."""

import math

from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.wire import Message

CLIENT_NAME = "usv_supervisor"  # always the same, so that a MOOSDB refuses a second supervisor
_SET_BACK_S = 60.0  # a clock that has gone back by more than this was set anew


class Outbox:
    """Belongs to one connection, so that nothing meant for it goes to the next."""

    def __init__(self) -> None:
        """With no subscriptions."""
        self._messages: list[Message] = []
        self._subscribed: set[str] = set()
        self._stamp = -math.inf

    def subscribe(self, *variables: str) -> None:
        """Asks for those variables that have not been asked for."""
        for variable in variables:
            if variable and variable not in self._subscribed:
                self._subscribed.add(variable)
                self._messages.append(wire.subscription(variable))

    def subscribe_anew(self, variable: str, interval: float) -> None:
        """Asks for a variable at most once in so many seconds of MOOS time."""
        self._messages.append(wire.subscription(variable)._replace(number=interval))

    def post(self, variable: str, value: float | str) -> None:
        """Gives a variable a value."""
        self._messages.append(wire.post(variable, value))

    def take(self, time: float) -> list[Message]:
        """Empties the box, and stamps each message with this MOOS time.

        MOOS programs sort their mail by its stamps, so each is later than the one before.
        """
        messages, self._messages = self._messages, []
        if time < self._stamp - _SET_BACK_S:
            self._stamp = time
        for at, message in enumerate(messages):
            self._stamp = max(time, math.nextafter(self._stamp, math.inf))
            messages[at] = message._replace(time=self._stamp)
        return messages
