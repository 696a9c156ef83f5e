"""The MOOS client on `pymoos`, which gives no way to reach its socket or to close in good time."""

import contextlib
import os
import queue
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.socket_client import PARTING_S, PATIENCE_S, SocketClient
from usv_dnn_supervisor.moos.protocol.wire import Message

CLOSING_S = 1.5  # it takes up to a second to close a sound connection
_STDOUT = 1
_muting = threading.Lock()


def sockets_to(port: int) -> Iterator[socket.socket]:
    """Each of this process's connections to a port, for the moment."""
    for entry in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):  # it is closed by now, or is not connected
            if entry.is_socket():
                with socket.fromfd(int(entry.name), socket.AF_INET, socket.SOCK_STREAM) as each:
                    peer = each.getpeername()
                    stream = each.getsockopt(socket.SOL_SOCKET, socket.SO_TYPE) == each.type
                    if stream and isinstance(peer, tuple) and peer[1] == port:
                        yield each


def _close(comms: Any, port: int, others: set[Any]) -> None:
    """Closes a client, whose sockets are those to `port` from no address in `others`.

    It would wait for ever on a peer that is silent, or that has sent it half a packet.
    """
    time.sleep(0.05)  # it sends from a thread of its own, and cannot say when it is done
    closing = threading.Thread(target=comms.close, args=[True], daemon=True)
    with _muted():  # it complains of any mail that comes while it closes
        closing.start()
        closing.join(CLOSING_S)
        if closing.is_alive():
            for each in sockets_to(port):
                with contextlib.suppress(OSError):
                    if each.getsockname() not in others:
                        each.shutdown(socket.SHUT_RDWR)
            closing.join(CLOSING_S)


@contextlib.contextmanager
def _muted() -> Iterator[None]:
    with _muting, Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(_STDOUT), "wb") as out:
        os.dup2(nowhere.fileno(), _STDOUT)
        try:
            yield
        finally:
            os.dup2(out.fileno(), _STDOUT)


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
        self._others = {each.getsockname() for each in sockets_to(port)}
        self._comms.run(host, port, name)
        try:
            self._inbox.get(timeout=PATIENCE_S)
        except queue.Empty:
            self.close()
            raise TimeoutError("pymoos could not connect to it") from None
        for each in sockets_to(port):  # or an update may wait 40 ms behind a post
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, messages: Sequence[Message]) -> None:
        """Sends posts and subscriptions, in order. If that fails, `receive` says so."""
        if self._connections > 1:
            return
        for message in messages:
            key = message.key.encode(wire.ENCODING, "replace")
            if message.kind == wire.REGISTER:
                self._comms.register(key, message.number)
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
        while mail is not None and not self._inbox.empty():  # so that a reader can catch up
            more = self._inbox.get()
            if more is None:
                self._inbox.put(None)
                break
            mail += more
        if mail is None:
            raise ConnectionError("it closed the connection")
        return mail

    def close(self) -> None:
        """Ends the connection, after what was sent has gone out."""
        _close(self._comms, self._port, self._others)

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
