"""The other programs that update a behaviour, and whether we may write beside them.

The helm ignores an update that is the same as the last. Any update of ours comes between, so a
program that keeps posting one route would then send the boat back to its first waypoint.
"""

from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.helm_strings import DUPLICATE, NAME_MISMATCH, UpdateResult
from usv_dnn_supervisor.supervisor.timing import LISTEN_S


class OtherWriters:
    """Hears the helm's answers to them, for one voyage."""

    def __init__(self) -> None:
        """With nothing heard yet."""
        self.begin_voyage()

    def begin_voyage(self) -> None:
        """The helm has started, and remembers no earlier update."""
        self.repeating: set[str] = set()  # the behaviours that are sent one route again and again
        self._last_route: dict[str, str] = {}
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

    def hear(self, answer: UpdateResult) -> None:
        """Takes the answer to another writer's update."""
        if answer.result == NAME_MISMATCH or not updates.moves_route(answer.update):
            return
        again = self._last_route.get(answer.behaviour) == answer.update
        if answer.result == DUPLICATE or (again and not updates.never_duplicate(answer.update)):
            self.repeating.add(answer.behaviour)
        self._last_route[answer.behaviour] = answer.update
        if answer.result != DUPLICATE:
            self.listen_again()
