"""What is to be sent to the MOOSDB, in order."""

from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.wire import Message

CLIENT_NAME = "usv_supervisor"  # always the same, so that a MOOSDB refuses a second supervisor


class Outbox:
    """Belongs to one connection, so that nothing meant for it goes to the next."""

    def __init__(self) -> None:
        """With no subscriptions."""
        self._messages: list[Message] = []
        self._subscribed: set[str] = set()

    def subscribe(self, *variables: str) -> None:
        """Asks for those variables that have not been asked for."""
        for variable in variables:
            if variable and variable not in self._subscribed:
                self._subscribed.add(variable)
                self._messages.append(wire.subscription(variable))

    def post(self, variable: str, value: float | str) -> None:
        """Gives a variable a value."""
        self._messages.append(wire.post(variable, value))

    def take(self, time: float) -> list[Message]:
        """Empties the box, and stamps each message with this MOOS time."""
        messages, self._messages = self._messages, []
        return [message._replace(time=time) for message in messages]
