"""Which leg the helm was on at each moment of a log."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Behaviour, Leg, reached
from usv_dnn_supervisor.guidance.geometry import Array, Point
from usv_dnn_supervisor.moos.files.alog import Posts
from usv_dnn_supervisor.moos.protocol.helm_strings import parse_status
from usv_dnn_supervisor.tools.logs.logged_routes import Change
from usv_dnn_supervisor.tools.logs.scoring import Indices, Passage

SILENCE_S = 15.0  # a behaviour that reports nothing for longer is taken to be idle
COMPLETED, IDLE = -1, -2
MOST_UNSEEN = 2  # legs between two reports that count as skipped; more are a leap by an update


class Sighting(NamedTuple):
    """Where a behaviour is on its route."""

    time: float
    name: str  # empty for `IDLE` where the whole helm stops
    waypoint: int  # its index, or `COMPLETED` or `IDLE`
    cycles: int = 0


class Positions(NamedTuple):
    """Where the boat was."""

    time: Array
    x: Array
    y: Array

    def at(self, time: float) -> Point:
        """The last position by then."""
        index = max(int(self.time.searchsorted(time, "right")) - 1, 0)
        return float(self.x[index]), float(self.y[index])


def reported(posts: Posts, breaks: Sequence[float]) -> Iterator[Sighting]:
    """What a status variable says: at each change, around each silence and after each break."""
    if not len(posts.time):
        return
    statuses = [parse_status(text) for text in posts.texts]
    pauses = np.diff(posts.time, append=np.inf)
    silent = pauses > max(SILENCE_S, 3 * np.median(pauses[:-1]) if len(pauses) > 1 else 0)
    told = np.diff(posts.value, prepend=-1) != 0
    told |= silent | np.roll(silent, 1)
    told[np.searchsorted(posts.time, breaks).clip(max=len(told) - 1)] = True
    rows = (
        posts.time[told].tolist(),
        posts.value[told].astype(int).tolist(),
        silent[told].tolist(),
    )
    for time, text, last in zip(*rows, strict=True):
        status = statuses[text]
        if status and status.event == "completed":
            yield Sighting(time, status.behaviour, COMPLETED)
        elif status and not status.event:
            yield Sighting(time, status.behaviour, status.index, status.cycles)
            if last:
                yield Sighting(time + 0.5, status.behaviour, IDLE)


def inferred(
    behaviour: Behaviour, start: float, end: float, track: Positions, index: Posts
) -> Iterator[Sighting]:
    """The same for a behaviour with no status: by its index if logged, or else by the track."""
    time, origin, step = start, track.at(start), 0
    count, indices = len(behaviour.points), index.value
    while step < behaviour.steps and time < end:
        yield Sighting(time, behaviour.name, step % count, step // count)
        step += 1
        post = int(index.time.searchsorted(time, "right"))
        post += step == 1 and post < len(indices) and indices[post] == 0
        if step < behaviour.steps and post < len(indices) and indices[post] == step % count:
            time = float(index.time[post])
        else:
            time = _arrival(behaviour.leg(step - 1, origin), track, time)
    yield Sighting(min(time, end), behaviour.name, COMPLETED if time <= end else IDLE)


def _arrival(leg: Leg, track: Positions, since: float) -> float:
    """When the helm would have moved on from this leg; infinite if never."""
    first, span = int(track.time.searchsorted(since, "right")), 256
    while True:
        x, y = track.x[first : first + span], track.y[first : first + span]
        away = np.hypot(x - leg.end_x, y - leg.end_y)
        over = reached(leg, leg.capture_radius, x, y, away, np.minimum.accumulate(away))
        if over.any():
            return float(track.time[first + over.argmax()])
        if len(away) < span:
            return math.inf
        span *= 4


class LoggedProgress:
    """The passages of a log, and the times at which the helm went from one to another."""

    def __init__(self, events: Iterable[Change | Sighting], track: Positions) -> None:
        """Follows the events, which may come in any order."""
        self.passages: list[Passage] = []
        self.routeless: set[str] = set()  # behaviours that ran, on a route that the log lacks
        self._track = track
        self._behaviours: dict[str, Behaviour] = {}
        self._latest: dict[str, tuple[int, Point]] = {}  # each one's passage, and where it began
        self._times, self._active = [-math.inf], [-1]
        for event in sorted(events, key=lambda event: event[0]):
            if isinstance(event, Change):
                self._change(event)
            elif event.waypoint >= 0:
                self._sight(event)
            else:
                self._stop(event)

    def passage_at(self, time: Array) -> Indices:
        """The passage at each time, or -1."""
        return np.take(self._active, np.searchsorted(self._times, time, "right") - 1)

    def _switch(self, time: float, passage: int) -> None:
        self._times.append(time)
        self._active.append(passage)

    def _change(self, change: Change) -> None:
        name = change.behaviour.name
        old = self._behaviours.get(name)
        self._behaviours[name] = change.behaviour
        if old and old.points is not change.behaviour.points:
            self._stop(Sighting(change.time, name, IDLE))
            self._latest.pop(name, None)

    def _stop(self, sighting: Sighting) -> None:
        passage, _ = self._latest.get(sighting.name, (-1, None))
        if not sighting.name or passage == self._active[-1]:
            self._switch(sighting.time, -1)
        if sighting.waypoint == COMPLETED and passage >= 0:
            self._reach(passage)
            del self._latest[sighting.name]

    def _reach(self, passage: int) -> None:
        self.passages[passage] = self.passages[passage]._replace(reached=True)

    def _sight(self, sighting: Sighting) -> None:
        time, name, waypoint, cycles = sighting
        behaviour = self._behaviours.get(name)
        if not behaviour or waypoint >= len(behaviour.points):
            self.routeless.add(name)
            self._switch(time, -1)
            return
        step, _ = behaviour.active_leg(waypoint, cycles, (0.0, 0.0))
        passage, origin = self._latest.get(name, (-1, None))
        gained = step - self.passages[passage].step if passage >= 0 else -1
        if gained > 0:
            self._reach(passage)
        if gained:
            origin = origin if origin and gained > 0 else self._track.at(time)
            while 1 < gained <= 1 + MOST_UNSEEN:
                gained -= 1
                skipped = behaviour.leg(step - gained, origin)
                self.passages.append(Passage(behaviour, step - gained, skipped, passage, True))
                passage = len(self.passages) - 1
            _, leg = behaviour.active_leg(waypoint, cycles, origin)
            previous = passage if gained == 1 else -1
            passage = len(self.passages)
            self.passages.append(Passage(behaviour, step, leg, previous, reached=False))
            self._latest[name] = passage, origin
        self._switch(time, passage)
