"""Sails a log's voyage again on the fitted hull: on the mission's settings, and supervised."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import Array, Point
from usv_dnn_supervisor.guidance.measures import tracking_error
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.batch.fleet import legs_of
from usv_dnn_supervisor.sim.scenarios.estimated_boat import estimated_boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start
from usv_dnn_supervisor.tools.logs.hull_fit import HullFit
from usv_dnn_supervisor.tools.logs.learning import Learned
from usv_dnn_supervisor.tools.logs.logbook import Logbook
from usv_dnn_supervisor.tools.logs.replay import MEMORY_S, latest, ordered_speed

if TYPE_CHECKING:
    from usv_dnn_supervisor.supervisor.decision import Supervisor

SAILING_S = 6000.0  # in all draws together, unless two take longer
# An interval reaches so many standard deviations of the draws each way, and besides that what a
# fitted hull usually misses. All are of logarithms; `scripts/prediction.py` checks them.
DEVIATIONS, STOCK_MISS, GAIN_MISS = 1.5, 0.1, 0.1


class Interval(NamedTuple):
    """An estimate, and where the truth should lie at least four times in five."""

    value: float
    low: float
    high: float


def _interval(draws: Array, miss: float) -> Interval | None:
    """From the draws that have a figure, if most do."""
    logarithms = np.log(draws[draws > 0])
    if len(logarithms) <= max(len(draws) / 2, 1):
        return None
    middle, reach = logarithms.mean(), math.hypot(miss, DEVIATIONS * logarithms.std(ddof=1))
    return Interval(*np.exp([middle, middle - reach, middle + reach]).tolist())


class Supervised(NamedTuple):
    """What a supervisor would have done."""

    share: Interval | None  # of the error on the mission's settings; None if a boat got lost
    retuned: int
    reason: str  # for the first decision


class WhatIf:
    """The last hour of a log's routes, for each of several hulls that fit it."""

    def __init__(self, log: Logbook, learned: Learned) -> None:
        """With no fit, or no route whose settings are known, there is nothing to sail."""
        self._log, self._profile = log, learned.profile
        self._draws: list[list[Scenario]] = []
        self.stock_error: Interval | None = None  # the mean error on the mission's own settings
        self.not_known_because = "the log has too little unbroken sailing to fit a hull to"
        if not (fit := learned.fit):
            return
        self.not_known_because = "the log does not show the behaviour's settings; give --bhv"
        if not (voyages := list(_voyages(log, learned))):
            return
        seconds = min(float(log.fixes.weight[log.fixes.passage >= 0].sum()), MEMORY_S)
        for seed, (hull, current) in enumerate(
            fit.draws[: 2 * max(int(SAILING_S / 2 / seconds), 1)]
        ):
            profile, sea = replace(learned.profile, hull=hull), _sea(fit, current)
            boats = {v.behaviour.speed: estimated_boat(profile, v.behaviour.speed) for v in voyages}
            self._draws.append(
                [replace(v, boat=boats[v.behaviour.speed], sea=sea, seed=seed) for v in voyages]
            )
        self._stock = self._errors([sailing.sail(draw, record=True) for draw in self._draws])
        self.stock_error = _interval(self._stock, STOCK_MISS)
        lost = "in the simulator the boat does not finish the route"
        self.not_known_because = "" if self.stock_error else lost

    def supervised(self, supervisor: "Supervisor") -> Supervised:
        """Under a supervisor that starts from the new profile, wherever it could have acted."""
        sailed = []
        for draw in self._draws:
            results = []
            for voyage in draw:
                obstacles = self._log.obstacles[voyage.behaviour.name]
                trim, retune = supervisor.permissions.trim, not obstacles.reason
                acting = (
                    None if obstacles.to_follow else supervisor.permitted(retune=retune, trim=trim)
                )
                results += sailing.sail([voyage], acting, [self._profile], record=True)
            sailed.append(results)
        made = [turn.decision for result in sailed[0] for turn in result.turns]
        share = _interval(self._errors(sailed) / self._stock, GAIN_MISS)
        return Supervised(share, sum(d.retune for d in made), made[0].reason if made else "")

    def _errors(self, sailed: Sequence[Sequence[sailing.Result]]) -> Array:
        """Each draw's mean error as a log would show it: by the boat's own navigation."""
        means = []
        for draw, results in zip(self._draws, sailed, strict=True):
            errors = np.concatenate(list(map(_logged_errors, draw, results)))
            whole = len(errors) and all(result.finished for result in results)
            means.append(errors.mean() if whole else math.nan)
        return np.array(means)


def _logged_errors(voyage: Scenario, result: sailing.Result) -> Array:
    track = result.track
    legs = Leg(*np.array(legs_of(voyage), float)[track["step"].astype(int)].T)
    errors: Array = tracking_error(legs, track["fix_x"], track["fix_y"])
    return errors[np.asarray(legs.follows_line) > 0]


def _sea(fit: HullFit, current: Point) -> Sea:
    """With the waves and the noise of navigation that would leave what the fit has left."""
    return Sea(*current, wave_yaw=fit.yaw_noise, position_noise=3 * max(fit.way_noise - 0.015, 0))


def _voyages(log: Logbook, learned: Learned) -> Iterator[Scenario]:
    """One for each unbroken series of legs, from where the boat was when that began."""
    fixes, passages = log.fixes, log.passages
    sailing_s = np.cumsum((fixes.weight * (fixes.passage >= 0))[::-1])[::-1]
    recent = np.flatnonzero((fixes.passage >= 0) & (sailing_s <= MEMORY_S))
    sailed, firsts = np.unique(fixes.passage[recent], return_index=True)
    began = dict(zip(sailed.tolist(), recent[firsts].tolist(), strict=True))
    series: dict[int, list[int]] = {}  # by the last passage of each
    for at in range(min(began, default=0), len(passages)):
        series[at] = series.pop(passages[at].previous, [])
        series[at].append(at)
    own = {behaviour.name: behaviour for _, behaviour in reversed(log.settings)}

    for legs in series.values():
        first = passages[legs[0]]
        behaviour = own.get(first.behaviour.name, first.behaviour)
        if legs[0] not in began or behaviour.speed <= 0:  # the log does not show its settings
            continue
        at, last = began[legs[0]], recent[np.isin(fixes.passage[recent], legs)][-1]
        points = [(passages[leg].leg.end_x, passages[leg].leg.end_y) for leg in legs]
        if not passages[legs[-1]].reached:
            points[-1] = _cut_short(passages[legs[-1]].leg, fixes.x[last], fixes.y[last])
        follows = first.leg.follows_line and first.step == 0
        if len(points) < 2 and not follows:
            continue
        speed = ordered_speed(log, fixes.time[at : last + 1]) or behaviour.speed
        now = fixes.time[at : at + 1]
        yaw = yaw_of(float(latest(log.posts["NAV_HEADING"], now)[0])) + learned.profile.hull["crab"]
        way = latest(log.posts["NAV_SPEED"], now)[0] if len(log.posts["NAV_SPEED"].time) else speed
        yield Scenario(
            estimated_boat(learned.profile, speed),
            replace(behaviour, points=tuple(points), speed=speed, repeats=0, lead_to_start=follows),
            Start(float(fixes.x[at]), float(fixes.y[at]), yaw, min(abs(float(way)), speed)),
        )


def _cut_short(leg: Leg, x: float, y: float) -> Point:
    """The point of the leg that the boat had come to."""
    east, north = leg.end_x - leg.start_x, leg.end_y - leg.start_y
    along = ((x - leg.start_x) * east + (y - leg.start_y) * north) / (east**2 + north**2 + 1e-9)
    share = min(max(float(along), 0.0), 1.0)
    return leg.start_x + share * east, leg.start_y + share * north
