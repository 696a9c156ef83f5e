"""Puts the mission's settings back when the supervisor cannot start. It needs no ROS."""

import atexit
import contextlib
import itertools
import json
import math
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.core import Bridge
from usv_dnn_supervisor.bridge.ledger.store import ports_owed
from usv_dnn_supervisor.bridge.service import Service
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.protocol.socket_client import NameTakenError, SocketClient
from usv_dnn_supervisor.runtime.parameters import SPECS, Parameters
from usv_dnn_supervisor.runtime.params_file import MAX_BYTES

PATIENCE_S = 3.0  # for the MOOSDB, and again for the helm


def pay_debts(given: Mapping[str, Any]) -> None:
    """Takes the parameters and the `params_file` as the user gave them, sound or not.

    Where they do not settle the port, the names of the ledgers on disk do.
    """
    text = ""
    with (
        contextlib.suppress(OSError),
        Path(given.get("params_file") or "").expanduser().open("rb") as file,
    ):
        text = file.read(MAX_BYTES).decode(errors="replace")
    hosts, ports, places = (
        _values(n, given, text) for n in ("moos_host", "moos_port", "state_dir")
    )
    for host, place in itertools.product(hosts or [Parameters.moos_host], places or [""]):
        directory = Parameters(state_dir=place).state_path
        for port in ports if len(ports) == 1 else ports_owed(directory):
            _pay(host, port, directory)


def pay_debts_at_exit(given: Mapping[str, Any]) -> None:
    """The same as this process ends. A child does it: by then Python 3.12 starts no thread."""
    atexit.register(subprocess.run, [sys.executable, "-m", __name__, json.dumps(dict(given))])


def _values(name: str, given: Mapping[str, Any], text: str) -> set[Any]:
    """The sound values of a parameter: the one that is given, or else those in the file's text."""
    in_file = re.findall(rf"""^[^#\n]*\b{name}\s*:[ \t]*["']?([^"'#,}}\n]+)""", text, re.MULTILINE)
    values = set()
    for value in [given[name]] if given.get(name) else in_file[:8]:
        with contextlib.suppress(InputError):
            values.add(SPECS[name].parse(value))
    return values


def _pay(host: str, port: int, directory: Path) -> None:
    bridge = Bridge(MoosClock(math.nan, time.time() - time.monotonic()), directory, port)
    bridge.fault = "the supervisor cannot start"
    owed: set[str] = set()
    service = Service(bridge, lambda _: owed.update(bridge.owed))

    def unreachable() -> bool:  # the MOOSDB may still hold the name of a bridge that has just died
        return service.loss is not None and not isinstance(service.loss, NameTakenError)

    service.start(SocketClient, host, port)
    service.wait_until(lambda: bridge.caught_up or unreachable(), PATIENCE_S)
    service.wait_until(lambda: not bridge.owed or bridge.can_restore(time.monotonic()), PATIENCE_S)
    if left := service.close():
        print(f"{', '.join(left)} is still owed the mission's settings", file=sys.stderr)
    elif owed:
        print(f"{', '.join(sorted(owed))} has the mission's settings", file=sys.stderr)


if __name__ == "__main__":
    pay_debts(json.loads(sys.argv[1]))
