"""The other programs that update a behaviour, and whether we may write beside them.

The helm ignores an update that is the same as the last. Any update of ours comes between, so a
program that keeps posting one route would then send the boat back to its first waypoint.
"""

import re
import zlib

from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.helm_strings import (
    DUPLICATE,
    NAME_MISMATCH,
    SUCCESS,
    UpdateResult,
)
from usv_dnn_supervisor.supervisor.watch import LISTEN_S

DISPLACED_VARIABLE = "USV_DISPLACED"


def _checksum(update: str) -> str:
    """Of an update that moves the route and whose repeats the helm ignores; empty for any other."""
    if updates.never_duplicate(update) or not updates.moves_route(update):
        return ""
    return f"{zlib.crc32(update.encode()):08x}"


class OtherWriters:
    """Hears the helm's answers to them, for one voyage."""

    def __init__(self) -> None:
        """With nothing heard yet."""
        self.begin_voyage()

    def begin_voyage(self) -> None:
        """The helm has started, and remembers no earlier update."""
        self.repeating: set[str] = set()  # the behaviours that are sent one route again and again
        self._last_route: dict[str, str] = {}
        self._last_taken: dict[str, str] = {}  # by behaviour, as a checksum
        self._displaced: dict[str, str] = {}  # those that an update of ours has come after
        self._listened_s = 0.0

    @property
    def known(self) -> bool:
        """Whether we have listened for long enough to have heard one that repeats a route."""
        return self._listened_s >= LISTEN_S

    def listen(self, seconds: float) -> None:
        """The helm has driven for so long, and we heard all its answers."""
        self._listened_s += seconds

    def listen_again(self) -> None:
        """A writer may have begun that we do not know of."""
        self._listened_s = 0.0

    @property
    def displaced(self) -> str:
        """What a supervisor that takes over must know, to recognise a restart that we caused."""
        return ",".join(f"{name}={mark}" for name, mark in self._displaced.items() if mark)

    def adopt(self, displaced: str) -> None:
        """Takes the `displaced` of an earlier supervisor beside this helm."""
        self._displaced = dict(re.findall(r"([^,=]+)=([0-9a-f]{8})", displaced)) | self._displaced

    def recall(self, behaviour: str, update: str) -> None:
        """Takes an update from before we joined, which may be the last that the helm took."""
        self._last_taken.setdefault(behaviour, _checksum(update))

    def displace(self, behaviour: str) -> None:
        """The helm has taken an update of ours, and so forgotten the one before."""
        if behaviour in self._last_taken:
            self._displaced[behaviour] = self._last_taken.pop(behaviour)

    def hear_old(self, answer: UpdateResult) -> None:
        """Takes the last answer from before we connected, which we may have heard already."""
        self._last_route.pop(answer.behaviour, None)
        self.hear(answer)

    def hear(self, answer: UpdateResult) -> bool:
        """Takes the answer to another writer; true if the helm took a repeat because of us."""
        name, mark, through_us = answer.behaviour, _checksum(answer.update), False
        if answer.result in (SUCCESS, DUPLICATE):
            self._last_taken[name] = mark
            through_us = self._displaced.pop(name, "") == mark != "" and answer.result == SUCCESS
        if answer.result == NAME_MISMATCH or not updates.moves_route(answer.update):
            return False
        again = mark and self._last_route.get(name) == answer.update
        if answer.result == DUPLICATE or again or through_us:
            self.repeating.add(name)
        self._last_route[name] = answer.update
        if answer.result != DUPLICATE:
            self.listen_again()
        return through_us
