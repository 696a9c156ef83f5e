"""The embedded MOOSDB: a `Database` on the real wire protocol, on loopback only."""

import logging
import selectors
import socket
import time
from dataclasses import dataclass, field

from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.sim.community.database import Database

HOST = "127.0.0.1"
MAX_CLIENTS = 100
MAX_BACKLOG_BYTES = 2 * wire.MAX_PACKET_BYTES  # of mail that a client has not read

_log = logging.getLogger(__name__)


@dataclass
class _Peer:
    socket: socket.socket
    heard_at: float
    name: str = ""  # empty until it is welcomed
    synchronous: bool = False  # an old client, which gets one packet for each that it sends
    decoder: wire.Decoder = field(default_factory=lambda: wire.Decoder(wire.GREETING))
    backlog: bytearray = field(default_factory=bytearray)


class MoosDb:
    """Serves on the caller's thread, and only inside `serve`."""

    def __init__(self, database: Database, port: int = 0) -> None:
        """Listens at once; port 0 is any free one."""
        self.database = database
        self._listener = socket.create_server((HOST, port))
        self._listener.setblocking(False)
        self.port: int = self._listener.getsockname()[1]
        self._peers: list[_Peer] = []
        self._selector = selectors.SelectSelector()  # the others round a timeout up to 1 ms
        self._selector.register(self._listener, selectors.EVENT_READ)

    def serve(self, timeout: float) -> None:
        """Sends the mail that is waiting, then takes what comes first within `timeout` seconds."""
        self._deliver()
        for key, _ in self._selector.select(timeout):
            if key.data:
                self._read(key.data)
            else:
                self._accept()
        self._deliver()

    def close(self) -> None:
        """Drops every client and stops listening."""
        for peer in list(self._peers):
            self._drop(peer)
        self._selector.close()
        self._listener.close()

    def _accept(self) -> None:
        try:
            connection, _ = self._listener.accept()
        except OSError:  # it has given up already
            return
        if len(self._peers) >= MAX_CLIENTS:
            connection.close()
            return
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._peers.append(_Peer(connection, time.monotonic()))
        self._selector.register(connection, selectors.EVENT_READ, self._peers[-1])

    def _read(self, peer: _Peer) -> None:
        try:
            data = peer.socket.recv(1 << 16)
            # pymoos holds small packets back until the last is acknowledged.
            peer.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            for packet in peer.decoder.feed(data):
                peer.heard_at = time.monotonic()
                self._take(peer, packet)
        except OSError as cause:
            self._drop(peer, cause)
            return
        if not data:
            self._drop(peer)

    def _take(self, peer: _Peer, packet: list[Message]) -> None:
        if not peer.name:
            self._welcome(peer, packet)
            return
        for message in packet:
            self.database.take(peer.name, message)
        if peer.synchronous:
            receipt = Message("", self.database.time, kind=wire.NOTHING)
            peer.backlog += wire.encode([receipt, *self.database.collect(peer.name)])

    def _welcome(self, peer: _Peer, packet: list[Message]) -> None:
        if not packet or packet[0].kind != wire.HELLO or not packet[0].text:
            raise wire.WireError("it did not say its name")
        hello, now = packet[0], self.database.time
        if not self.database.join(hello.text):
            reason = f'A client of this name ("{hello.text}") already exists'
            peer.socket.send(wire.encode([wire.post("", reason, now)._replace(kind=wire.REFUSAL)]))
            raise ConnectionRefusedError(reason)
        peer.name, peer.synchronous = hello.text, hello.key != wire.ASYNCHRONOUS
        welcome = Message("", now - hello.time, wire.ASYNCHRONOUS, time=now, kind=wire.WELCOME)
        peer.backlog += wire.encode([welcome._replace(community=self.database.community)])

    def _deliver(self) -> None:
        now = time.monotonic()
        for peer in list(self._peers):
            if peer.name and not peer.synchronous and (mail := self.database.collect(peer.name)):
                peer.backlog += wire.encode(mail)
            try:
                if now - peer.heard_at > wire.SILENCE_S:
                    raise TimeoutError
                if len(peer.backlog) > MAX_BACKLOG_BYTES:
                    raise wire.WireError("it does not read its mail")
                if peer.backlog:
                    del peer.backlog[: peer.socket.send(peer.backlog)]
            except BlockingIOError:
                pass
            except OSError as cause:
                self._drop(peer, cause)

    def _drop(self, peer: _Peer, cause: OSError | None = None) -> None:
        if isinstance(cause, wire.WireError):
            _log.warning("the simulated MOOSDB dropped the client %r: %s", peer.name[:60], cause)
        if peer.name:
            self.database.leave(peer.name)
        self._peers.remove(peer)
        self._selector.unregister(peer.socket)
        peer.socket.close()
