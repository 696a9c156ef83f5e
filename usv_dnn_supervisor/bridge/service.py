"""Runs a `Bridge` on a live connection, for callers on any thread."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from usv_dnn_supervisor.bridge.core import Bridge, BridgeReport
from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME
from usv_dnn_supervisor.moos.protocol.client import Client, Connect
from usv_dnn_supervisor.moos.protocol.link import Link
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.moos.voyage_record import STOPPING

RESTORE_S = 3.5  # to ask and to restore at a 1 Hz helm; `ros2 launch` waits 5 s before it insists


class Service:
    """Mail is acted on by the thread that receives it, so an update waits for nothing else."""

    def __init__(self, bridge: Bridge, tell: Callable[[BridgeReport], None]) -> None:
        """`tell` gets each report, in order, and may read the bridge."""
        self._bridge, self._tell = bridge, tell
        self._changed = threading.Condition()
        self._client: Client | None = None
        self._link: Link | None = None
        self.mail_at = 0.0  # on the steady clock
        self.loss: OSError | None = None  # why there is no connection, once that is known

    @property
    def connected(self) -> bool:
        """Whether there is a connection."""
        return self._client is not None

    def start(self, connect: Connect, host: str, port: int) -> None:
        """Connects, and keeps doing so."""
        self._link = Link(lambda: connect(host, port, CLIENT_NAME), self)

    @contextmanager
    def event(self) -> Iterator[Bridge]:
        """Lends the bridge to be told something, and then does what follows."""
        with self._changed:
            yield self._bridge
            report = self._bridge.step(time.monotonic())
            if self._client and report.posts:
                self._client.send(report.posts)
            self._tell(report)
            self._changed.notify_all()

    def check(self) -> None:
        """Raises if the connection's thread has crashed, so that the process is started anew."""
        if self._link and not self._link.alive:
            raise RuntimeError("the thread that reads MOOS mail has died")

    def wait_until(self, condition: Callable[[], object], timeout: float) -> None:
        """Returns when the condition holds after an event, or the time is up."""
        with self._changed:
            self._changed.wait_for(condition, timeout)

    def close(self) -> list[str]:
        """Restores the helm and disconnects; gives the behaviours that are still owed a restore."""
        with self.event() as bridge:
            bridge.active, bridge.fault = False, STOPPING
        self.wait_until(lambda: not bridge.can_restore(time.monotonic()), RESTORE_S)
        if self._link:
            self._link.close()
        return bridge.owed

    def on_connect(self, client: Client) -> None:
        """For the link."""
        with self.event() as bridge:
            self._client, self.loss = client, None
            bridge.connect(client.community)

    def on_mail(self, mail: list[Message]) -> None:
        """For the link."""
        with self.event() as bridge:
            self.mail_at = time.monotonic()
            bridge.hear(mail, self.mail_at)

    def on_loss(self, cause: OSError) -> None:
        """For the link."""
        with self.event() as bridge:
            self._client, self.loss = None, cause
            bridge.disconnect()
