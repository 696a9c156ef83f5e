"""Scores a whole track at once, for the voyage and for each turn.

A turn's stretch is the one that the supervisor answers for (see `guidance.stretch`), so that a
level here can be set beside one that was predicted.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.behaviour import Behaviour, Leg
from usv_dnn_supervisor.guidance.geometry import TINY, Array, turn_angle
from usv_dnn_supervisor.guidance.measures import REACH_S, Measures, level_of, tracking_error
from usv_dnn_supervisor.report.content import Turn

Indices = NDArray[np.intp]
_SLICE = 1 << 15  # fixes at a time, which keeps the work in the cache


class Passage(NamedTuple):
    """One leg, sailed once."""

    behaviour: Behaviour
    step: int
    leg: Leg
    previous: int  # the passage that led into this one, or -1
    reached: bool  # whether the helm counted its waypoint as reached

    def turn(self) -> Turn:
        """The turn at its end, with nothing known yet of how it goes."""
        leg = self.leg
        lap, index = divmod(self.step, len(self.behaviour.points))
        to_port = turn_angle(leg.start_x, leg.start_y, leg.end_x, leg.end_y, leg.next_x, leg.next_y)
        angle = 0.0 - math.degrees(to_port)
        return Turn(self.behaviour.name, index, lap + 1, leg.end_x, leg.end_y, angle)


def passages_of(behaviour: Behaviour, legs: Sequence[Leg], reached: int) -> list[Passage]:
    """A behaviour's legs one after another, of which the first so many were sailed to the end."""
    return [Passage(behaviour, at, leg, at - 1, at < reached) for at, leg in enumerate(legs)]


class Fixes(NamedTuple):
    """A track, in order of time."""

    time: Array
    x: Array
    y: Array
    weight: Array  # s for which each fix stands
    passage: Indices  # the one that the helm was on, or -1


class Score(NamedTuple):
    """A track's score."""

    error: Array  # at each fix; NaN where it is not scored
    measures: Measures
    turns: dict[int, Turn]  # by the passage that leads to each


def score(
    fixes: Fixes,
    passages: Sequence[Passage],
    boat_length: float,
    rudder: tuple[Array, Array] | None = None,
    updates: int = 0,
) -> Score:
    """Scores the fixes against their own legs; `rudder` is its times and its values."""
    under_helm = np.flatnonzero(fixes.passage >= 0)
    time, weight, on = fixes.time[under_helm], fixes.weight[under_helm], fixes.passage[under_helm]
    table = np.array([passage.leg for passage in passages], float).T
    legs = Leg(*table)
    error, ahead, behind, along = _geometry(fixes, under_helm, table)
    weight = weight * np.take(legs.follows_line, on)
    previous = np.array([passage.previous for passage in passages])

    closest = np.full(len(passages) + 1, np.inf)  # the extra one takes what belongs to none
    _reduce_into(np.minimum, closest, on, ahead)
    _reduce_into(np.minimum, closest, previous[on], behind)

    length = np.hypot(legs.end_x - legs.start_x, legs.end_y - legs.start_y)[on]
    reach = np.where(legs.speed > 0, REACH_S * legs.speed, np.inf)[on]
    past_middle = _latched(on, len(passages), 2 * along >= length)
    stretch = np.where(past_middle, on, previous[on]) % len(closest)
    stretch[(np.minimum(along, length - along) > reach) | (weight == 0)] = len(passages)
    seconds = np.bincount(stretch, weight, len(closest))
    means = np.bincount(stretch, weight * error, len(closest)) / np.maximum(seconds, 1e-9)
    worst, began = np.zeros(len(closest)), np.full(len(closest), np.inf)
    _reduce_into(np.maximum, worst, stretch, error)
    _reduce_into(np.minimum, began, stretch, time)

    turns = {}
    for at in np.flatnonzero(seconds[:-1]).tolist():
        turns[at] = (
            passages[at]
            .turn()
            ._replace(
                time_s=float(began[at]),
                duration_s=float(seconds[at]),
                level=level_of(means[at], boat_length),
                mean_error_m=float(means[at]),
                max_error_m=float(worst[at]),
                closest_approach_m=float(closest[at]) if passages[at].reached else None,
            )
        )
    reached = np.array([passage.reached for passage in passages]) & np.isfinite(closest[:-1])
    errors = np.full(len(fixes.time), np.nan)
    errors[under_helm] = np.where(weight > 0, error, np.nan)
    measures = Measures.from_integrals(
        duration=float(weight.sum()),
        error=float((weight * error).sum()),
        squared_error=float((weight * error * error).sum()),
        timed_error=float((weight * error * (np.cumsum(weight) - weight / 2)).sum()),
        max_error=float(error[weight > 0].max(initial=0.0)),
        rudder_travel=_rudder_travel(fixes, errors, *rudder) if rudder else None,
        closest_approach=tuple(closest[:-1][reached].tolist()),
        updates=updates,
    )
    return Score(errors, measures, turns)


def _geometry(fixes: Fixes, chosen: Indices, table: Array) -> Array:
    """Four rows: the error, the distances to the leg's end and start, and the way along it."""
    rows = np.empty((4, len(chosen)))
    for first in range(0, len(chosen), _SLICE):
        some = chosen[first : first + _SLICE]
        x, y, on = fixes.x[some], fixes.y[some], fixes.passage[some]
        leg = Leg(*table.take(on, axis=1))
        east, north = leg.end_x - leg.start_x, leg.end_y - leg.start_y
        rows[:, first : first + _SLICE] = (
            tracking_error(leg, x, y),
            np.hypot(x - leg.end_x, y - leg.end_y),
            np.hypot(x - leg.start_x, y - leg.start_y),
            ((x - leg.start_x) * east + (y - leg.start_y) * north) / (np.hypot(east, north) + TINY),
        )
    return rows


def _reduce_into(pick: np.ufunc, totals: Array, groups: Indices, values: Array) -> None:
    """`pick.at`, but run by run, because that is slow before numpy 1.25."""
    firsts = np.flatnonzero(np.diff(groups, prepend=-2))
    pick.at(totals, groups[firsts], pick.reduceat(values, firsts))


def _latched(on: Indices, passages: int, reached: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """At each fix, whether this has been true at any fix of its passage so far."""
    at = np.flatnonzero(reached)
    first = np.full(passages, np.inf)
    _reduce_into(np.minimum, first, on[at], at.astype(float))
    return np.arange(len(on)) >= first[on]


def _rudder_travel(fixes: Fixes, errors: Array, time: Array, rudder: Array) -> float:
    """The sum of the changes up to each sample that falls where the track is scored."""
    scored = np.isfinite(errors)[(np.searchsorted(fixes.time, time, "right") - 1).clip(0)]
    return float(np.abs(np.diff(rudder))[scored[1:]].sum())
