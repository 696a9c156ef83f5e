"""Keeps a connection to a MOOSDB up, on a thread of its own."""

import threading
import time
from collections.abc import Callable
from typing import Protocol

from usv_dnn_supervisor.moos.protocol.client import Client
from usv_dnn_supervisor.moos.protocol.socket_client import PARTING_S, NameTakenError
from usv_dnn_supervisor.moos.protocol.wire import SILENCE_S, Message

RETRY_S = 2 * PARTING_S
REFUSED_RETRY_S = 2.0  # the real MOOSDB prints each refusal
CLOSE_S = 5.0
WAKE_S = 0.2  # how soon the thread notices that it is to stop


class Listener(Protocol):
    """Is called on the link's thread. It must see to it that mail keeps coming."""

    def on_connect(self, client: Client) -> None:
        """There is a new connection, with no subscriptions."""

    def on_mail(self, mail: list[Message]) -> None:
        """Mail has come."""

    def on_loss(self, cause: OSError) -> None:
        """The connection has ended, or could not be made."""


class Link:
    """Connects, delivers mail the moment it comes, and connects again whenever that fails."""

    def __init__(self, connect: Callable[[], Client], listener: Listener) -> None:
        """Starts at once."""
        self._connect, self._listener = connect, listener
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="moos", daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        """False once it is closed, or the listener has raised."""
        return self._thread.is_alive()

    def close(self) -> None:
        """Disconnects."""
        self._stopping.set()
        self._thread.join(CLOSE_S)

    def _run(self) -> None:
        while not self._stopping.is_set():
            client, pause = None, RETRY_S
            try:
                client = self._connect()
                self._listen(client)
            except OSError as cause:
                self._listener.on_loss(cause)
                pause = REFUSED_RETRY_S if isinstance(cause, NameTakenError) else pause
            finally:
                if client:
                    client.close()
            self._stopping.wait(pause)

    def _listen(self, client: Client) -> None:
        self._listener.on_connect(client)
        heard_at = time.monotonic()
        while not self._stopping.is_set():
            if mail := client.receive(WAKE_S):
                self._listener.on_mail(mail)
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > SILENCE_S:
                raise TimeoutError(f"it sent no mail for {SILENCE_S:g} s")
