"""Plays a log to the very objects that watch a live boat."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.estimator import GAP_S, MIN_SPEED
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.fix_check import NavigationCheck
from usv_dnn_supervisor.estimation.steering_check import ANSWER_S
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.files.alog import Posts
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker
from usv_dnn_supervisor.tools.logs.logbook import Logbook, navigation
from usv_dnn_supervisor.tools.logs.scoring import Indices

WANTED = tuple(map(navigation, ("NAV_HEADING", "NAV_SPEED", "DESIRED_HEADING", "DESIRED_SPEED")))
MEMORY_S = 3600.0  # of sailing; the estimator would have forgotten most of what came before
MOST_SPOILT = 0.5  # of the sailing; with more, the rest is not to be trusted either
_SAME_MESSAGE_S = 0.02


class Run(NamedTuple):
    """An unbroken spell of sailing under a waypoint behaviour alone."""

    time: Array
    x: Array
    y: Array
    yaw: Array
    speed: Array  # as ordered
    order_time: Array
    order: Array  # the desired yaw


class Replay:
    """The last hour of a log's sailing, as fixes and orders."""

    def __init__(self, log: Logbook) -> None:
        """Raises `InputError` if the log lacks what the estimator needs."""
        self.path, posts, fixes = log.path, log.posts, log.fixes
        needed = ("NAV_HEADING", "DESIRED_HEADING")
        if missing := [name for name in needed if not len(posts[name].time)]:
            raise InputError(
                f"{log.path} has no {' and no '.join(missing)}, so it shows no steering"
            )
        alone = (fixes.passage >= 0) & (log.shared == 0) & (fixes.weight > 0)
        alone[-1] = alone[-2]
        to_the_end = np.cumsum((alone * fixes.weight)[::-1])[::-1]
        self.cut = bool(to_the_end[0] > MEMORY_S)
        recent = slice(int(np.argmax(to_the_end <= MEMORY_S)), None)
        time, x, y = fixes.time[recent], fixes.x[recent], fixes.y[recent]
        self._passages = np.where(alone, fixes.passage, -1)[recent]

        yaw = np.array(list(map(yaw_of, latest(posts["NAV_HEADING"], time).tolist())))
        east, north = (
            np.interp(time + 0.5, time, a) - np.interp(time - 0.5, time, a) for a in (x, y)
        )
        reported = posts["NAV_SPEED"]
        speed = latest(reported, time) if len(reported.time) else np.hypot(east, north)
        self._fixes = np.column_stack([time, x, y, yaw, speed])
        orders = posts["DESIRED_HEADING"]
        self._orders = np.column_stack(orders[:2])[orders.time >= time[0]]
        self._legs: dict[int, tuple[Leg | None, int]] = {-1: (None, 0)}
        self._legs |= _as_ordered(log, time, self._passages)
        own = {at: leg.speed if leg else 0.0 for at, (leg, _) in self._legs.items()}
        speeds = posts["DESIRED_SPEED"]
        ordered = [own[at] for at in self._passages.tolist()]
        self._ordered = latest(speeds, time) if len(speeds.time) else np.array(ordered)
        self.notes: list[str] = []
        self.hidden_current = ""  # why the log cannot show the current; empty if it can
        self._check(log)

    def _check(self, log: Logbook) -> None:
        """Leaves out what the checks on board would, and refuses a log that is largely that."""
        time, orders = self._fixes[:, 0], log.posts["DESIRED_HEADING"]
        check, faults = NavigationCheck("the log", time[0]), []
        ordered = latest(orders, time).tolist(), latest(orders._replace(value=orders.time), time)
        for row, passage, heading, when in zip(
            self._fixes.tolist(), self._passages.tolist(), *ordered, strict=True
        ):
            leg, _ = self._legs[passage]
            check.heading.hear_order(when, yaw_of(heading), leg.speed if leg else 0.0)
            check.hear(Fix(*row), row[0])
            faults.append(check.fault(row[0]) if leg else "")
        self.hidden_current = check.heading.course.warning

        # A fault of the heading has lasted a while by the time that it is found.
        found = np.r_[time[np.array(faults) != ""], np.inf]
        spoilt = (found[found.searchsorted(time)] - time < ANSWER_S) & (self._passages >= 0)
        if spoilt.any():
            [(cause, _)] = Counter(filter(None, faults)).most_common(1)
            share = spoilt.sum() / (self._passages >= 0).sum()
            if share > MOST_SPOILT:
                raise InputError(f"in {log.path} {cause}")
            self.notes.append(f"{share:.0%} of it is left out, as {cause}")
            self._passages[spoilt] = -1

    def runs(self) -> Iterator[Run]:
        """The same sailing as arrays."""
        time, (order_time, heading) = self._fixes[:, 0], self._orders.T
        sound = (self._passages >= 0) & (self._ordered >= MIN_SPEED)
        sound &= np.diff(time, prepend=time[0]) <= GAP_S
        for first, end in np.flatnonzero(np.diff(sound, prepend=False, append=False)).reshape(
            -1, 2
        ):
            a, b = order_time.searchsorted((time[first], time[end - 1]), "right")
            orders = slice(max(a - 1, 0), b)
            time_x_y_yaw = self._fixes[first:end, :4].T
            yaws = np.array(list(map(yaw_of, heading[orders].tolist())))
            yield Run._make([*time_x_y_yaw, self._ordered[first:end], order_time[orders], yaws])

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


def _as_ordered(log: Logbook, time: Array, passages: Indices) -> dict[int, tuple[Leg, int]]:
    """Each leg and its step, at the speed that the helm ordered, whatever the behaviour's."""
    legs = {}
    firsts = np.flatnonzero(np.diff(passages, prepend=-2))
    for passage, times in zip(passages[firsts].tolist(), np.split(time, firsts[1:]), strict=True):
        if passage >= 0 and passage not in legs:
            _, step, leg, *_ = log.passages[passage]
            legs[passage] = leg._replace(speed=ordered_speed(log, times) or leg.speed), step
    return legs


def ordered_speed(log: Logbook, time: Array) -> float:
    """The speed that the helm mostly ordered at these times; 0 if the log does not say."""
    speeds = log.posts["DESIRED_SPEED"]
    return float(np.median(latest(speeds, time))) if len(speeds.time) else 0.0


def latest(posts: Posts, time: Array) -> Array:
    """The variable's value at each time."""
    return np.take(
        posts.value, np.searchsorted(posts.time, time + _SAME_MESSAGE_S) - 1, mode="clip"
    )
