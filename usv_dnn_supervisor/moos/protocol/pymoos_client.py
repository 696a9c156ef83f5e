"""The MOOS client on `pymoos`."""

import contextlib
import queue
import socket
import time
from collections.abc import Sequence
from typing import Any

from usv_dnn_supervisor.moos.protocol import pymoos_repairs, wire
from usv_dnn_supervisor.moos.protocol.socket_client import PARTING_S, PATIENCE_S, SocketClient
from usv_dnn_supervisor.moos.protocol.wire import Message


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

        # Mail, and None each time that pymoos connects.
        self._inbox: queue.SimpleQueue[list[Message] | None] = queue.SimpleQueue()
        self._comms = pymoos.comms()
        self._comms.set_quiet(True)
        self._comms.set_on_connect_callback(self._on_connect)
        self._comms.set_on_mail_callback(self._on_mail)
        self._connections = 0
        self._port = port
        self._others = {each.getsockname() for each in pymoos_repairs.sockets_to(port)}
        self._comms.run(host, port, name)
        try:
            self._inbox.get(timeout=PATIENCE_S)
        except queue.Empty:
            self.close()
            raise TimeoutError("pymoos could not connect to it") from None
        for each in pymoos_repairs.sockets_to(port):  # or an update may wait 40 ms behind a post
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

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
        pymoos_repairs.close(self._comms, self._port, self._others)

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


def _converted(message: Any) -> Message:
    value = message.double() if message.is_double() else message.binary_data().decode(wire.ENCODING)
    return wire.post(message.key(), value, message.time(), message.source())
