"""How one behaviour is expected to go: alone, retuned, trimmed, and on constant settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import level_of
from usv_dnn_supervisor.report.content import Track, Turn
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.batch.fleet import Fleet, legs_of
from usv_dnn_supervisor.sim.batch.sailing import Result
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.estimated_boat import estimate_of
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.tools.logs.scoring import passages_of
from usv_dnn_supervisor.tools.planning.flags import flags_of
from usv_dnn_supervisor.tools.planning.sample import affordable, sample_of

TIMINGS = 16  # runs that differ in how the programs' ticks fall
UP_TO_SPEED_S = 30.0
USUAL_RANGE = (0.05, 0.95)  # of the usual boats' errors
# A profile's figure is usually right within this factor: with a fitted hull, and without one.
FITTED_FACTOR, ROUGH_FACTOR = 1.2, 1.35


class Help(NamedTuple):
    """One way in which the supervisor may act."""

    supervisor: Supervisor
    lead: float | None = None  # that the behaviour must be given first


@dataclass(frozen=True)
class Outlook:
    """Errors are means in metres. They are NaN with no leg to track, or a route not finished."""

    voyage: Scenario  # the typical one of those that were sailed
    stock: Result
    error: float
    error_range: tuple[float, float]
    turns: tuple[Turn, ...]
    swept: bool  # the current is too strong for the boat
    helped: dict[str, float] = field(default_factory=dict)  # the error with each kind of help
    helped_track: Track | None = None  # with the last of them


def error_of(result: Result) -> float:
    """A voyage's mean error, if it has one."""
    known = result.finished and result.measures.duration_s
    return result.measures.mean_error_m if known else math.nan


def track_of(result: Result) -> Track:
    """A recorded voyage's, scored from its first leg with a line."""
    time, x, y, error = (np.array(result.track[name]) for name in ("time", "x", "y", "error"))
    return Track(time, x, y, np.where(np.cumsum(error) > 0, error, np.nan))


def water_speed(result: Result) -> float:
    """The most that the boat makes for any length of time; infinite if it is not known."""
    track = result.track
    under_way = len(track) and track["time"][-1] >= UP_TO_SPEED_S and track["surge"].any()
    return float(np.percentile(track["surge"], 95)) if under_way else math.inf


def _errors(voyages: Sequence[Scenario]) -> Array:
    """Infinite where the route is not finished, and NaN where no leg is tracked."""
    fleet = Fleet(voyages)
    fleet.sail_alone()
    scored = np.where(fleet.states["scored_s"] > 0, fleet.states["scored_s"], np.nan)
    return np.where(fleet.states["finished"], fleet.states["error_sum"] / scored, np.inf)


def foresee(
    voyage: Scenario,
    usual: Sequence[Boat],
    profile: Profile | None,
    helps: dict[str, Help],
    seconds: float,
    *,
    boat_known: bool,
) -> Outlook:
    """If the boat is not known, the middle one of the `usual` stands for it.

    `seconds` of sailing may be spent on each range.
    """
    sample = sample_of(voyage)
    boats = usual[: affordable(sample, 3 * seconds, 8, len(usual))] if usual else ()
    others = _errors([replace(sample, boat=boat) for boat in boats]) if boats else np.empty(0)
    if boat_known:
        timings = range(affordable(sample, seconds, 1, TIMINGS))
        errors = _errors([replace(sample, seed=seed) for seed in timings])
        sound = errors[np.isfinite(errors)]
        middle = (sound.min() + sound.max()) / 2 if 2 * len(sound) > len(errors) else 1e9
        at = int(np.abs(np.nan_to_num(errors, posinf=1e9) - middle).argmin())
        voyage, on_sample = replace(voyage, seed=at), errors[at]
    else:
        at = int(np.argsort(others)[len(others) // 2])
        voyage, on_sample, sound = replace(voyage, boat=boats[at]), others[at], np.empty(0)

    [stock] = sailing.sail([voyage], record=True)
    error, spread = error_of(stock), [*sound.tolist(), on_sample]
    if np.isfinite(others).any():
        spread += np.quantile(others[np.isfinite(others)], USUAL_RANGE).tolist()
    low, high = (error * pick(spread) / (on_sample or math.nan) for pick in (min, max))
    if profile:
        factor = FITTED_FACTOR if profile.hull else ROUGH_FACTOR
        faster = voyage.behaviour.speed / max(estimate_of(profile).learned_speed, 0.1)
        factor *= max(faster, 1 / faster)
        low, high = min(low, error / factor), max(high, error * factor)

    swept = math.hypot(voyage.sea.current_east, voyage.sea.current_north) >= water_speed(stock)
    outlook = Outlook(voyage, stock, error, (low, high), _turns(voyage, stock, swept=swept), swept)
    if not stock.measures.duration_s or swept:
        return outlook
    return _helped(outlook, float(on_sample), profile, helps)


def _helped(
    outlook: Outlook, on_sample: float, profile: Profile | None, helps: dict[str, Help]
) -> Outlook:
    """The last kind of help is sailed on the whole route, and any other on a sample of it."""
    errors = {}
    for count, (name, (supervisor, lead)) in enumerate(helps.items(), start=1):
        voyage = outlook.voyage if count == len(helps) else sample_of(outlook.voyage)
        scale = 1.0 if voyage is outlook.voyage else outlook.error / (on_sample or math.nan)
        if lead:
            settings = voyage.behaviour.settings._replace(lead=lead)
            voyage = replace(voyage, behaviour=replace(voyage.behaviour, settings=settings))
        [result] = sailing.sail([voyage], supervisor, [profile], record=True)
        errors[name] = scale * error_of(result)
    if not helps:
        return outlook

    turns, length = list(outlook.turns), voyage.boat.length
    for step, _, _, decision, _ in result.turns:
        if step < len(turns):
            plan = decision.plan if decision.retune else None
            turns[step] = turns[step]._replace(settings=plan, reason=decision.reason)
    for step, error in enumerate(result.turn_errors[: len(turns)]):
        if math.isfinite(error):
            level = level_of(error, length)
            turns[step] = turns[step]._replace(supervised_level=level, supervised_error_m=error)
    return replace(outlook, turns=tuple(turns), helped=errors, helped_track=track_of(result))


def _turns(voyage: Scenario, stock: Result, *, swept: bool) -> tuple[Turn, ...]:
    """Those of the first lap, and the one that closes it."""
    route, passes = legs_of(voyage), stock.measures.closest_approach_m
    flags = flags_of(voyage, route, stock, swept=swept)
    shown = max(len(voyage.behaviour.points), len(passes) * (not stock.finished)) + 1
    seconds = np.bincount(stock.track["step"].astype(int), minlength=len(route))
    period = voyage.boat.steps_per_fix / voyage.boat.step_rate
    turns = []
    for step, passage in enumerate(passages_of(voyage.behaviour, route[:shown], len(passes))):
        turn = passage.turn()._replace(flags=tuple(flags.get(step, ())))
        if math.isfinite(error := stock.turn_errors[step]) and step + (not stock.finished) < len(
            passes
        ):
            turn = turn._replace(
                duration_s=period * float(seconds[step : step + 2].mean()),
                mission_level=level_of(error, voyage.boat.length),
                mission_error_m=error,
            )
        turns.append(turn)
    return tuple(turns)
