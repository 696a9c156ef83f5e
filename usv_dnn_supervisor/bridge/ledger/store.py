"""Keeps what the ledger owes where the next run will find it: on disk, and in the MOOSDB.

The disk outlives the MOOSDB. The MOOSDB's copy reaches a supervisor on another computer, or one
whose file is lost, and is never older than an update that the helm has had.
"""

from collections import deque
from pathlib import Path
from urllib.parse import quote

from usv_dnn_supervisor.bridge.ledger.accounts import Ledger
from usv_dnn_supervisor.bridge.ledger.journal import Journal

FLUSH_AFTER_S = 0.1  # by then the update that a line was written for is on its way
RETRY_S = 2.0
_NOTHING_OWED = Ledger().dump()
_SUFFIX = ".ledger.jsonl"


def ports_owed(directory: Path) -> set[int]:
    """The ports of the MOOSDBs whose helms have a ledger in this directory."""
    ports = (path.name.split(".")[-3] for path in directory.glob(f"*.*{_SUFFIX}"))
    return {int(port) for port in ports if port.isdecimal() and int(port) < 1 << 16}


class LedgerStore:
    """One ledger's two copies."""

    def __init__(self, directory: Path, port: int) -> None:
        """Touches nothing until `open`."""
        self.ledger = Ledger()
        self._directory, self._port = directory, port
        self._journal: Journal | None = None
        self.fault = ""  # why the file cannot be written
        self.damage = ""  # why the file that was found could not be used
        self._saved = self._in_moosdb = _NOTHING_OWED
        self._posted: deque[str] = deque(maxlen=16)
        self._written_at = 0.0

    @property
    def path(self) -> Path | None:
        """Of the file, once the vehicle is known."""
        return self._journal.path if self._journal else None

    def open(self, vehicle: str) -> None:
        """Reads this vehicle's file, unless it is the one that is open."""
        self._in_moosdb = _NOTHING_OWED
        path = self._directory / f"{quote(vehicle.lower(), safe='')}.{self._port}{_SUFFIX}"
        if path == self.path:
            return
        self._journal = Journal(path)
        self.ledger.load(_NOTHING_OWED)
        try:
            line = self._journal.read()
            if line is not None:
                self.ledger.load(line)
        except (OSError, ValueError) as error:
            self.damage = f"the saved settings in {path} are unusable ({error}){_set_aside(path)}"
        self._saved = self.ledger.dump()

    def adopt(self, copy: str) -> None:
        """Takes the MOOSDB's copy in place of what we know, unless we posted it ourselves."""
        self._in_moosdb = copy
        if copy == _NOTHING_OWED or copy not in self._posted:
            try:
                self.ledger.load(copy)
            except ValueError:
                self._in_moosdb = ""

    def save(self, now: float) -> bool:
        """Brings the file up to date, and says whether it is."""
        journal, text, since = self._journal, self.ledger.dump(), now - self._written_at
        if journal is None or (self.fault and since < RETRY_S):
            return False
        if text == self._saved and not self.fault:
            if since >= FLUSH_AFTER_S:
                journal.flush()
            return True
        self._written_at = now
        try:
            if self.fault or text != _NOTHING_OWED:  # only a write shows that a fault is over
                journal.write(text)
            if text == _NOTHING_OWED:
                journal.remove()
        except OSError as error:
            self.fault = f"cannot save the mission's settings in {journal.path}: {error.strerror}"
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
