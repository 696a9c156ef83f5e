"""Keeps what the ledger owes where the next run will find it: on disk, and in the MOOSDB.

The disk outlives the MOOSDB. The MOOSDB's copy reaches a supervisor on another computer, or one
whose file is lost, and is never older than an update that the helm has had.
"""

from collections import deque
from pathlib import Path
from urllib.parse import quote

from usv_dnn_supervisor.supervisor.ledger import Ledger
from usv_dnn_supervisor.supervisor.profile import write_atomically

MAX_BYTES = 1 << 20  # a ledger is about 200 bytes
RETRY_S = 2.0
_NOTHING_OWED = Ledger().dump()


class LedgerStore:
    """One ledger's two copies."""

    def __init__(self, directory: Path, port: int) -> None:
        """Touches nothing until `open`."""
        self.ledger = Ledger()
        self._directory, self._port = directory, port
        self.path: Path | None = None
        self.fault = ""  # why the file cannot be written
        self.damage = ""  # why the file that was found could not be used
        self._saved = _NOTHING_OWED
        self._posted = deque([_NOTHING_OWED], maxlen=16)
        self._in_moosdb = _NOTHING_OWED
        self._retry_at = 0.0

    def open(self, vehicle: str) -> None:
        """Reads this vehicle's file, unless it is the one that is open."""
        self._in_moosdb = _NOTHING_OWED
        path = self._directory / f"{quote(vehicle.lower(), safe='')}.{self._port}.ledger.json"
        if path == self.path:
            return
        self.path, self.ledger.accounts = path, {}
        try:
            with path.open(encoding="utf-8-sig") as file:
                self.ledger.load(file.read(MAX_BYTES))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError) as error:
            self.damage = f"the saved settings in {path} are unusable ({error}){_set_aside(path)}"
        self._saved = self.ledger.dump()

    def adopt(self, copy: str) -> None:
        """Takes the MOOSDB's copy in place of what we know, unless we posted it ourselves."""
        if copy in self._posted and copy != _NOTHING_OWED:
            self._in_moosdb = copy
            return
        try:
            self.ledger.load(copy)
        except ValueError:
            copy = ""
        self._in_moosdb = copy

    def save(self, now: float) -> bool:
        """Brings the file up to date, and says whether it is."""
        text = self.ledger.dump()
        if self.path is None or (now < self._retry_at if self.fault else text == self._saved):
            return not self.fault
        try:
            if self.fault or text != _NOTHING_OWED:  # only a write shows that a fault is over
                write_atomically(self.path, text)
            if text == _NOTHING_OWED:
                self.path.unlink(missing_ok=True)
        except OSError as error:
            self.fault = f"cannot save the mission's settings in {self.path}: {error.strerror}"
            self._retry_at = now + RETRY_S
        else:
            self._saved, self.fault = text, ""
        return not self.fault

    def copy_due(self) -> str:
        """The text that the MOOSDB must be sent now; empty if its copy is up to date."""
        text = self.ledger.dump()
        if text == self._in_moosdb:
            return ""
        self._posted.append(text)
        self._in_moosdb = text
        return text


def _set_aside(path: Path) -> str:
    try:
        return f"; it is kept as {path.replace(path.with_suffix('.damaged')).name}"
    except OSError:
        return ""
