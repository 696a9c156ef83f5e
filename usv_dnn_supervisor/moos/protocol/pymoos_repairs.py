"""What `pymoos` gives no way to do: to reach its socket, to close in bounded time, and quietly."""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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


def close(comms: Any, port: int, others: set[Any]) -> None:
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
