"""What both MOOS clients do, and the choice between them."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Protocol, TypeAlias

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.protocol.pymoos_client import PymoosClient
from usv_dnn_supervisor.moos.protocol.socket_client import SocketClient
from usv_dnn_supervisor.moos.protocol.wire import Message


class Client(Protocol):
    """One connection to a MOOSDB. It never reconnects, so no mail outlives it.

    Making one raises `OSError` with the cause. One thread may receive while others send.
    """

    community: str

    def send(self, messages: Sequence[Message]) -> None:
        """Sends posts and subscriptions, in order. If that fails, `receive` says so."""

    def receive(self, timeout: float) -> list[Message]:
        """Mail as soon as there is any, else none; raises `OSError` once the connection is lost."""

    def close(self) -> None:
        """Ends the connection, after what was sent has gone out."""


Connect: TypeAlias = Callable[[str, int, str], Client]  # host, port, and the client's name


def client_type(choice: str = "auto") -> Connect:
    """`pymoos` or `builtin`; `auto` is pymoos where it is installed."""
    installed = find_spec("pymoos") is not None
    if choice == "pymoos" and not installed:
        raise InputError("pymoos is not installed; set moos_client to auto or builtin")
    return PymoosClient if installed and choice != "builtin" else SocketClient
