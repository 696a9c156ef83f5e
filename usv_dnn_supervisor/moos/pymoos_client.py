"""The MOOS client on `pymoos`."""

import contextlib
import os
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from usv_dnn_supervisor.moos import wire
from usv_dnn_supervisor.moos.socket_client import PARTING_S, PATIENCE_S, SocketClient
from usv_dnn_supervisor.moos.wire import Message

_STDOUT = 1
_muting = threading.Lock()


class PymoosClient:
    """A `client.Client`. Where pymoos would reconnect and send its old outbox, this one ends."""

    def __init__(self, host: str, port: int, name: str) -> None:
        """Connects and is welcomed, or raises `OSError`."""
        import pymoos

        # pymoos never says why it cannot connect, and hangs on a port that is not a MOOSDB's.
        scout = SocketClient(host, port, name)
        scout.close()
        self.community = scout.community
        time.sleep(PARTING_S)

        self._inbox: queue.SimpleQueue[list[Message] | None] = (
            queue.SimpleQueue()
        )  # None: connected
        self._comms = pymoos.comms()
        self._comms.set_quiet(True)
        self._comms.set_on_connect_callback(self._on_connect)
        self._comms.set_on_mail_callback(self._on_mail)
        self._connections = 0
        self._comms.run(host, port, name)
        try:
            self._inbox.get(timeout=PATIENCE_S)
        except queue.Empty:
            self.close()
            raise TimeoutError("pymoos could not connect to it") from None

    def send(self, messages: Sequence[Message]) -> None:
        """Sends posts and subscriptions, in order. If that fails, `receive` says so."""
        if self._connections > 1:
            return
        for message in messages:
            key = message.key.encode(wire.ENCODING, "replace")
            if message.kind == wire.REGISTER:
                self._comms.register(key, 0.0)
            elif message.kind == wire.REGISTER_PATTERN:
                self._comms.register(key, "*", 0.0)
            elif message.data_type == wire.NUMBER:
                self._comms.notify(key, message.number, message.time)
            else:
                self._comms.notify(key, message.text.encode(wire.ENCODING, "replace"), message.time)

    def receive(self, timeout: float) -> list[Message]:
        """Mail as soon as there is any, else none; raises `OSError` once the connection is lost."""
        try:
            mail = self._inbox.get(timeout=timeout)
        except queue.Empty:
            mail = [] if self._comms.is_connected() else None
        if mail is None:
            raise ConnectionError("it closed the connection")
        return mail

    def close(self) -> None:
        """Ends the connection, after what was sent has gone out."""
        time.sleep(0.05)  # pymoos sends from a thread of its own, and cannot say when it is done
        with _muted():  # it complains of any mail that comes while it closes
            self._comms.close(True)

    def _on_connect(self) -> bool:
        self._connections += 1
        self._inbox.put(None)
        return True

    def _on_mail(self) -> bool:
        mail = []
        for message in self._comms.fetch():
            with contextlib.suppress(UnicodeDecodeError):  # in a name, so it is none of ours
                mail.append(_converted(message))
        self._inbox.put(mail)
        return True


@contextlib.contextmanager
def _muted() -> Iterator[None]:
    with _muting, Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(_STDOUT), "wb") as out:
        os.dup2(nowhere.fileno(), _STDOUT)
        try:
            yield
        finally:
            os.dup2(out.fileno(), _STDOUT)


def _converted(message: Any) -> Message:
    value = message.double() if message.is_double() else message.binary_data().decode(wire.ENCODING)
    return wire.post(message.key(), value, message.time(), message.source())
