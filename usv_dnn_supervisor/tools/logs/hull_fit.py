"""Fits the simulator's `EstimatedHull` to logs, with the current of each.

The hull is given the logged orders, in many short pieces at once. Levenberg-Marquardt then brings
its heading and its way over ground to those that were logged. The estimate on board is the prior.
"""

import math
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.estimation.estimator import BoatEstimate
from usv_dnn_supervisor.guidance.geometry import Array, Point, Reals
from usv_dnn_supervisor.sim.physics.estimated import drive
from usv_dnn_supervisor.sim.physics.records import PID_MEMORY
from usv_dnn_supervisor.sim.scenarios.estimated_boat import POSITIVE, at_speed, rough_hull, steps_of
from usv_dnn_supervisor.tools.logs.replay import Replay, Run

WARM_UP_S, PIECE_S = 8.0, 16.0  # the first part of a piece only brings the hull into its state
MOST_PIECES = 48
ROUNDS = 16
ALIKE = 4.0  # so many successive residuals count as one
FLOOR = np.array([0.004, 0.004, 0.015, 0.015])[:, None]  # rad and m: no model is better than this
DRAWS = 8
_DELAYS = np.linspace(-0.4, 0.4, 17)  # s, of the orders
_NUDGE, _REACH = 0.01, 4.0  # in spreads of the prior
_DAMPING = (0.0, 1.0, 10.0, 100.0, 1e3, 1e4)

# The spread of each field's prior; for those that are `POSITIVE`, of its logarithm.
_SPREADS = {
    "gain": 0.5,
    "top_rate": 0.6,
    "yaw_lag": 1.0,
    "rudder_lag": 1.0,
    "rudder_rate": 1.2,
    "counter_rudder": 0.7,
    "kick": 0.7,
    "yaw_drag": 1.3,
    "flow": 0.6,
    "weathervane": 0.1,
    "straight_speed": 0.15,
    "rudder_drag": 0.4,
    "hard_drag": 0.2,
    "slide_drag": 0.5,
    "speed_lag": 1.2,
    "slide": 1.3,
    "slide_lag": 1.2,
    "sway_drag": 1.3,
    "rudder_sway": 0.05,
    "held": 0.4,
    "speed_power": 0.6,
    "crab": 0.15,
}
# What belongs to the day, with its spread: the current, the error of the rudder, and how
# the helm's ticks happened to fall between those of the other programs.
_DAY = {"east": 0.5, "north": 0.5, "held_error": 0.02, "order_delay": 0.1}


class Fitted(NamedTuple):
    """A hull, and the current of the last log."""

    hull: dict[str, float]  # as a profile keeps it
    current: Point


class HullFit(NamedTuple):
    """The best fit, and how sure it is."""

    best: Fitted
    draws: list[Fitted]  # others that the logs allow as well
    current_doubt: float  # m/s: its standard deviation in the direction that is least known
    yaw_noise: float  # rad: what the fit leaves of the heading
    way_noise: float  # m: and of a second's way across the heading


class _Pieces(NamedTuple):
    """One row for each step, and one column for each piece."""

    x: Array
    y: Array
    yaw: Array
    speed: Array
    day: Array
    orders: Array  # one such table for each of `_DELAYS`


def _wrapped(angles: Array) -> Array:
    return (angles + math.pi) % math.tau - math.pi


def _cut(run: Run, day: int, step: float, rows: int, stride: int) -> Iterator[Array]:
    """Each piece begins at a fix, so that its steps fall as the simulator's do."""
    last = run.time[-1] - rows * step
    if last <= run.time[0] or len(run.order) < 2:
        return
    columns = run.x, run.y, np.unwrap(run.yaw), run.speed
    # An order holds until the next, so its mean over a time is a difference of its integral.
    times = np.r_[run.time[0] - 1, run.order_time.clip(run.time[0] - 1), run.time[-1] + 1]
    held = np.r_[0, np.cumsum(np.unwrap(np.r_[run.order[0], run.order]) * np.diff(times))]
    for begin in [*np.arange(run.time[0], last - stride * step / 4, stride * step), last]:
        grid = run.time[run.time.searchsorted(begin, "right") - 1] + step * np.arange(rows)
        x, y, yaw, speed = (np.interp(grid, run.time, column) for column in columns)
        edges = np.r_[grid[0] - step, grid] - _DELAYS[:, None]
        orders = yaw + _wrapped(np.diff(np.interp(edges, times, held)) / step - yaw)
        yield np.array([x, y, yaw, speed, np.full(rows, day), *orders])


def _delayed(orders: Array, delay: Array) -> Array:
    """For each step, the order in each piece, if it comes so much later there."""
    place = np.interp(delay, _DELAYS, np.arange(len(_DELAYS))).clip(max=len(_DELAYS) - 1.001)
    early, pieces = place.astype(int), np.arange(orders.shape[2])
    sooner, later = (orders.transpose(1, 0, 2)[:, at, pieces] for at in (early, early + 1))
    return np.asarray(sooner + (place - early) * _wrapped(later - sooner))


class _Problem:
    """Parameters are counted in spreads from their priors, one row for each hull that is tried."""

    def __init__(
        self, replays: Sequence[Replay], boat: BoatEstimate, currents: Sequence[Point]
    ) -> None:
        self.step, self.steps_per_fix = steps_of(boat.fix_period)
        self.second = round(1 / self.step)
        self.warm, scored = (round(s) * self.second for s in (WARM_UP_S, PIECE_S))
        pieces = [
            piece
            for day, replay in enumerate(replays)
            for run in replay.runs()
            for piece in _cut(run, day, self.step, self.warm + scored + 1, scored)
        ]
        # Turns teach most, but the straights hold the speed and the current.
        pieces.sort(key=lambda piece: -np.ptp(piece[2, self.warm :]))
        turns, rest = pieces[: 3 * MOST_PIECES // 4], pieces[3 * MOST_PIECES // 4 :]
        chosen = turns + rest[:: 4 * len(rest) // MOST_PIECES + 1]
        table = np.stack(chosen, axis=-1) if chosen else None
        self.pieces = None if table is None else _Pieces._make([*table[:5], table[5:]])

        lag, slide = max(boat.lag, 0.05), max(boat.slide, 0.05)
        usual = {"rudder_rate": 6.0, "counter_rudder": 0.2, "kick": 0.2, "yaw_drag": 1.0}
        usual |= {"flow": 0.3, "rudder_drag": 0.1, "slide_drag": 1.2, "sway_drag": 0.7}
        # The estimate on board takes the hardest turn that it has seen for the hardest there is.
        top_rate = max(1.2 * boat.turn_rate, 2 * boat.gain)
        own = {"top_rate": top_rate, "yaw_lag": 0.75 * lag, "rudder_lag": 0.25 * lag}
        prior = (
            rough_hull(boat) | usual | own | {"slide": slide, "slide_lag": max(1.5 * slide, 0.3)}
        )
        prior["crab"] = boat.crab
        self.speed = prior["speed"]
        days = [value for current in currents for value in (*current, 0.0, 0.0)]
        self.means = np.array([*(prior[name] for name in _SPREADS), *days])
        self.spreads = np.array([*_SPREADS.values(), *[*_DAY.values()] * len(currents)])
        self._positive = np.array([name in POSITIVE for name in _SPREADS] + [False] * len(days))

    def values(self, tried: Array) -> Array:
        """The parameters in their own units."""
        moved = self.spreads * tried
        return np.where(self._positive, self.means * np.exp(moved), self.means + moved)

    def fitted(self, tried: Array) -> Fitted:
        """One row as a result."""
        values = self.values(tried).tolist()
        hull = dict(zip(_SPREADS, values, strict=False)) | {"speed": self.speed}
        return Fitted(hull, (values[-len(_DAY)], values[1 - len(_DAY)]))

    def residuals(self, tried: Array, pieces: _Pieces) -> Array:
        """For each row and second: two misfits of the heading, and the way's ahead and abeam."""
        values, dt, second, warm = self.values(tried), self.step, self.second, self.warm
        ones = np.ones((len(tried), pieces.x.shape[1]))
        fields = {name: values[:, at, None] * ones for at, name in enumerate(_SPREADS)}
        hull = SimpleNamespace(**at_speed({**fields, "speed": self.speed}, pieces.speed[warm]))
        first = len(_SPREADS) + len(_DAY) * pieces.day[0].astype(int)
        east, north, held_error, delay = (values[:, first + at] for at in range(len(_DAY)))
        orders = _delayed(pieces.orders, delay)

        way_east, way_north = (np.diff(a[::second], axis=0)[:, None] for a in (pieces.x, pieces.y))
        surge = np.hypot(way_east[0] / (second * dt) - east, way_north[0] / (second * dt) - north)
        rate = ones * (pieces.yaw[second] - pieces.yaw[0]) / (second * dt)
        state = SimpleNamespace(surge=surge, sway=0 * ones, yaw_rate=rate, rudder=0 * ones)
        state.last_error, state.last_since = orders[0] - pieces.yaw[0] + held_error, 0.0
        state.order_change, state.order_changes = 0.0, [0.0] * PID_MEMORY
        yaws, surges, sways = [ones * pieces.yaw[0]], [surge], [0 * ones]
        for at, (order, speed) in enumerate(zip(orders[1:], pieces.speed[1:], strict=True)):
            state.steps, since = at, yaws[at] - yaws[at - at % self.steps_per_fix]
            drive(hull, state, order - yaws[at] + held_error, since, speed, dt)
            yaws.append(yaws[-1] + state.yaw_rate * dt)
            surges.append(state.surge)
            sways.append(state.sway)

        def between(rows: Reals) -> Array:
            return np.add(rows[warm:-1], rows[warm + 1 :]) / 2  # type: ignore[no-any-return]

        def by_second(speeds: Array) -> Array:
            return np.asarray(dt * speeds.reshape(-1, second, *ones.shape).sum(axis=1))

        ahead, yaw = between(surges), between(pieces.yaw)[:, None] + fields["crab"]
        abeam, cos, sin = between(sways), np.cos(yaw), np.sin(yaw)
        off_east = by_second(ahead * cos - abeam * sin + east) - way_east[warm // second :]
        off_north = by_second(ahead * sin + abeam * cos + north) - way_north[warm // second :]
        cos, sin = cos[second // 2 :: second], sin[second // 2 :: second]
        off_yaw = np.array(yaws[warm + 1 :]) - pieces.yaw[warm + 1 :, None]
        off_yaw = np.stack([off_yaw[second // 2 - 1 :: second], off_yaw[second - 1 :: second]])
        off = [*off_yaw, off_east * cos + off_north * sin, off_north * cos - off_east * sin]
        return np.transpose(off, (2, 0, 1, 3)).reshape(len(tried), len(off), -1)


def fit_hull(
    replays: Sequence[Replay], boat: BoatEstimate, currents: Sequence[Point]
) -> HullFit | None:
    """Starts from the estimate on board and its currents; None if no run is long enough."""
    problem = _Problem(replays, boat, currents)
    if not (pieces := problem.pieces):
        return None
    unit = np.eye(len(problem.means))
    best = np.zeros(len(unit))
    for _ in range(ROUNDS):
        off = problem.residuals(np.vstack([best, best + _NUDGE * unit]), pieces)
        scale = np.hypot(np.percentile(np.abs(off[0]), 90, axis=1, keepdims=True), FLOOR)
        off = _tempered(off, scale)
        noise = np.hypot(np.sqrt(np.mean(off[0] ** 2, axis=1, keepdims=True)), FLOOR)
        weighted = (off / (noise * math.sqrt(ALIKE))).reshape(len(off), -1)
        slopes = (weighted[1:] - weighted[0]) / _NUDGE
        curvature, pull = slopes @ slopes.T + unit, slopes @ weighted[0] + best
        steps = [np.linalg.solve(curvature + damping * unit, pull) for damping in _DAMPING]
        tried = np.clip(best - np.array([0 * best, *steps]), -_REACH, _REACH)
        off = _tempered(problem.residuals(tried, pieces), scale)
        misfits = np.log(np.mean(off**2, axis=2) + FLOOR.T**2).sum(axis=1)
        costs = np.nan_to_num(off.shape[2] / ALIKE * misfits + (tried**2).sum(axis=1), nan=np.inf)
        best = tried[costs.argmin()]
        if not costs[0] - costs.min() > 0.5:
            break
    if not np.isfinite(costs.min()):
        return None

    covariance = np.linalg.inv(curvature)
    draws = np.random.default_rng(0).standard_normal((DRAWS // 2, len(best)))
    draws = np.stack([draws, -draws], axis=1).reshape(DRAWS, -1) @ np.linalg.cholesky(covariance).T
    current = slice(-len(_DAY), 2 - len(_DAY))
    return HullFit(
        problem.fitted(best),
        [problem.fitted(best + draw) for draw in draws],
        _DAY["east"] * math.sqrt(np.linalg.eigvalsh(covariance[current, current]).max()),
        float(noise[0, 0]),
        float(noise[-1, 0]),
    )


def _tempered(residuals: Array, scale: Array) -> Array:
    """So that a few seconds which no hull explains do not decide the fit."""
    return np.asarray(2 * scale * np.arcsinh(residuals / (2 * scale)))
