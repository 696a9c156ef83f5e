"""The built-in MOOS client."""

import contextlib
import selectors
import socket
import threading
import time
from collections.abc import Sequence

from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.wire import Message

PATIENCE_S = 2.0  # to connect, to be welcomed, and for the MOOSDB to take what we send
KEEP_ALIVE_S = 1.0
# Wait this long between closing one connection and making the next. The real MOOSDB can lose a
# connection that comes while it is closing another, and then never take a client again.
PARTING_S = 0.25


class NameTakenError(ConnectionError):
    """The MOOSDB has a client of this name already."""


class SocketClient:
    """A `client.Client` on a plain socket."""

    def __init__(self, host: str, port: int, name: str) -> None:
        """Connects and is welcomed, or raises `OSError`."""
        self._name = name
        self._decoder = wire.Decoder()
        self._sending = threading.Lock()
        self._heard_at = self._kept_alive_at = time.monotonic()
        self._socket = socket.create_connection((host, port), PATIENCE_S)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.community = self._shake_hands()
        except OSError:
            self._socket.close()
            raise
        self._selector = selectors.PollSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)

    def send(self, messages: Sequence[Message]) -> None:
        """Sends posts and subscriptions, in order. If that fails, `receive` says so."""
        packet = wire.encode(message._replace(source=self._name) for message in messages)
        with self._sending:
            try:
                if messages:  # a MOOSDB takes an empty packet for an error
                    self._socket.sendall(packet)
            except OSError:  # half a packet may have gone out, so nothing can follow it
                with contextlib.suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)

    def receive(self, timeout: float) -> list[Message]:
        """Mail as soon as there is any, else none; raises `OSError` once the connection is lost."""
        now = time.monotonic()
        if now - self._kept_alive_at >= KEEP_ALIVE_S:
            self._kept_alive_at = now
            self.send([Message("_async_timing", time=time.time(), kind=wire.TIMING)])
        if self._selector.select(min(timeout, KEEP_ALIVE_S)):
            return [message for message in self._read() if message.kind == wire.NOTIFY]
        if now - self._heard_at > wire.SILENCE_S:
            raise TimeoutError(f"it said nothing for {wire.SILENCE_S:g} s")
        return []

    def close(self) -> None:
        """Ends the connection, and waits until the MOOSDB has let go of our name."""
        deadline = time.monotonic() + PATIENCE_S / 4
        with contextlib.suppress(OSError), self._sending, self._socket:
            self._socket.shutdown(socket.SHUT_WR)
            while self._selector.select(deadline - time.monotonic()):
                if not self._socket.recv(1 << 16) or time.monotonic() > deadline:
                    break

    def _shake_hands(self) -> str:
        hello = wire.post(wire.ASYNCHRONOUS, self._name, time.time())._replace(kind=wire.HELLO)
        self._socket.sendall(wire.GREETING + wire.encode([hello]))
        answers: list[Message] = []
        try:
            while not answers and time.monotonic() - self._heard_at < wire.SILENCE_S:
                answers = self._read()
        except (wire.WireError, TimeoutError):
            pass
        if answers and answers[0].kind == wire.REFUSAL:
            if "already exists" in answers[0].text:
                raise NameTakenError(f"it has a client named {self._name} already")
            raise ConnectionError(f"it refused us: {answers[0].text[:200]!r}")
        if not answers or answers[0].kind != wire.WELCOME:
            raise wire.WireError("what listens there is not a MOOSDB")
        return answers[0].community

    def _read(self) -> list[Message]:
        data = self._socket.recv(1 << 16)
        if not data:
            raise ConnectionError("it closed the connection")
        # A MOOSDB holds small packets back until the last is acknowledged, which can take 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        packets = self._decoder.feed(data)
        if packets:
            self._heard_at = time.monotonic()
        return [message for packet in packets for message in packet]
