"""Plays a log to the very objects that watch a live boat."""

import math
from collections.abc import Iterator

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.files.alog import Posts
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker
from usv_dnn_supervisor.tools.logs.logbook import Logbook, navigation

WANTED = tuple(map(navigation, ("NAV_HEADING", "NAV_SPEED", "DESIRED_HEADING", "DESIRED_SPEED")))
MEMORY_S = 3600.0  # of sailing; the estimator would have forgotten most of what came before
_SAME_MESSAGE_S = 0.02


class Replay:
    """The last hour of a log's sailing, as fixes and orders."""

    def __init__(self, log: Logbook) -> None:
        """Raises `InputError` if the log lacks what the estimator needs."""
        posts, fixes = log.posts, log.fixes
        needed = ("NAV_HEADING", "DESIRED_HEADING")
        if missing := [name for name in needed if not len(posts[name].time)]:
            raise InputError(
                f"{log.path} has no {' and no '.join(missing)}, so it shows no steering"
            )
        alone = (fixes.passage >= 0) & (log.shared() == 0)
        to_the_end = np.cumsum((alone * fixes.weight)[::-1])[::-1]
        self.cut = bool(to_the_end[0] > MEMORY_S)
        recent = slice(int(np.argmax(to_the_end <= MEMORY_S)), None)
        time, x, y = fixes.time[recent], fixes.x[recent], fixes.y[recent]
        self._passages = np.where(alone, fixes.passage, -1)[recent]

        yaw = np.array(list(map(yaw_of, _latest(posts["NAV_HEADING"], time).tolist())))
        east, north = (
            np.interp(time + 0.5, time, a) - np.interp(time - 0.5, time, a) for a in (x, y)
        )
        over_ground = np.hypot(east, north)
        moving = (self._passages >= 0) & (over_ground > 0.3)
        if (np.cos(yaw - np.arctan2(north, east))[moving] < 0.5).sum() > 0.3 * moving.sum():
            raise InputError(
                f"in {log.path} NAV_HEADING keeps disagreeing with the track: is the compass "
                "frozen, or not in degrees clockwise from north?"
            )
        speed = _latest(posts["NAV_SPEED"], time) if len(posts["NAV_SPEED"].time) else over_ground
        self._fixes = np.column_stack([time, x, y, yaw, speed])
        orders = posts["DESIRED_HEADING"]
        self._orders = np.column_stack(orders[:2])[orders.time >= time[0]]

        self._legs: dict[int, tuple[Leg | None, int]] = {-1: (None, 0)}
        for at in np.flatnonzero(np.diff(self._passages, prepend=-1) * (self._passages >= 0)):
            _, step, leg, *_ = log.passages[self._passages[at]]
            if leg.speed <= 0 and len(posts["DESIRED_SPEED"].time):  # a helm with no BHV_SETTINGS
                leg = leg._replace(
                    speed=float(_latest(posts["DESIRED_SPEED"], time[at : at + 1])[0])
                )
            self._legs[int(self._passages[at])] = leg, step

    def play(self, tracker: TurnTracker) -> Iterator[tuple[int, Situation]]:
        """Gives each situation that the tracker finds, with its passage."""
        orders = iter(self._orders.tolist())
        order_time, heading = next(orders, (math.inf, 0.0))
        for row, passage in zip(self._fixes.tolist(), self._passages.tolist(), strict=True):
            fix = Fix(*row)
            tracker.follow(*self._legs[passage])
            while order_time <= fix.time:
                tracker.hear_order(order_time, yaw_of(heading))
                order_time, heading = next(orders, (math.inf, 0.0))
            if situation := tracker.hear_fix(fix):
                yield passage, situation


def _latest(posts: Posts, time: Array) -> Array:
    return np.take(
        posts.value, np.searchsorted(posts.time, time + _SAME_MESSAGE_S) - 1, mode="clip"
    )
