"""Sails one turn again and again on different plans, from the very same state and weather."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from usv_dnn_supervisor.guidance.envelope import confine
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.sim.batch.fleet import Answer, Fleet, Indices, seconds_of
from usv_dnn_supervisor.sim.physics.records import Records
from usv_dnn_supervisor.supervisor.situation import columns

# A trial goes on to the end of the leg out, and further if that is short, so that a plan also
# answers for the state in which it leaves the boat. By the middle of a long leg that is known.
AFTERMATH_S, MOST_LEGS_AFTER, LONG_LEG_S = 20.0, 6, 30.0


@dataclass(frozen=True)
class PausedTurns:
    """Voyages stopped where a decision was due: one row for each."""

    voyages: Indices
    states: Records
    supervisions: Records
    situations: Array

    @classmethod
    def of(cls, fleet: Fleet, voyages: Indices, situations: Array) -> "PausedTurns":
        """These voyages of a fleet, as they wait now."""
        return cls(
            voyages, fleet.states.take(voyages), fleet.supervisions.take(voyages), situations
        )

    @property
    def legs(self) -> Indices:
        """Indices into the fleet's legs."""
        return np.asarray(self.states["leg"])

    def some(self, rows: Indices) -> "PausedTurns":
        """Those rows."""
        return PausedTurns(*(array.take(rows, axis=0) for array in vars(self).values()))


def sail_choosing(
    fleet: Fleet, choose: Callable[[PausedTurns], Array], trims: Answer | None = None
) -> PausedTurns:
    """Sails an equipped fleet on the plans that `choose` gives, and keeps every turn, in order."""
    rounds = []

    def plans(voyages: Indices, situations: Array) -> Array:
        rounds.append(turns := PausedTurns.of(fleet, voyages, situations))
        return choose(turns)

    fleet.sail(plans, trims)
    parts = zip(*(vars(turns).values() for turns in rounds), strict=True)
    whole = PausedTurns(*(np.concatenate(arrays, dtype=arrays[0].dtype) for arrays in parts))
    return whole.some(np.argsort(whole.legs, kind="stable"))


@dataclass(frozen=True)
class Trials:
    """A fleet of short voyages, each of which began at a paused turn."""

    fleet: Fleet
    legs: Indices  # for each of its legs, that of the fleet from which it was taken
    turn_legs: Indices  # for each trial, the leg of `fleet` that leads to its turn
    shape: tuple[int, ...]  # turns, and plans for each

    def gained(self, field: str) -> Array:
        """By how much a total of the state has grown in each trial."""
        return np.asarray(self.fleet.states[field] - self.fleet.first_states[field]).reshape(
            self.shape
        )

    def of_turn(self, values: Array) -> Array:
        """From a value for each leg, that of each trial's own turn."""
        return np.asarray(values[self.turn_legs]).reshape(self.shape)

    def worst(self, values: Array) -> Array:
        """From a value for each leg, the largest in each trial; NaN counts for nothing."""
        return np.asarray(np.fmax.reduceat(values, self.fleet.edges[:-1])).reshape(self.shape)

    @property
    def stuck(self) -> Array:
        """Whether each ran out of time."""
        return np.asarray(self.fleet.states["time"] >= self.fleet.voyages["deadline"]).reshape(
            self.shape
        )


def _fork(fleet: Fleet, turns: PausedTurns, count: int, aftermath_s: float) -> Trials:
    turns = turns.some(np.repeat(np.arange(len(turns.voyages)), count))
    seconds, legs = seconds_of(fleet.legs), turns.legs
    last, after_s = legs.copy(), np.zeros(len(legs))
    for _ in range(MOST_LEGS_AFTER):
        more = (after_s < aftermath_s) & ~fleet.legs["last"][last]
        last += more
        after_s += more * seconds[last]
    first = np.maximum(legs - 1, fleet.edges[turns.voyages])
    spare = ~fleet.legs["last"][last]  # the helm steers for one more waypoint as the trial ends
    part, taken = fleet.part(turns.voyages, first, last + spare)
    part.first_voyages["last_leg"] -= spare
    part.first_states = states = turns.states
    states["leg"] += part.edges[:-1] - first
    states["cut"] = states["last_cut"] = states["max_error"] = 0.0
    states["closest_behind"] = 0.0  # the waypoint behind is no business of this turn's
    part.first_supervisions, part.first_banks = turns.supervisions, np.zeros((len(legs), 0))
    to_go_s = seconds[taken[states["leg"]]] + after_s
    part.first_voyages["deadline"] = states["time"] + 4 * to_go_s + 60
    part.first_voyages["to_middle"] = (after_s > 0) & (seconds[last] > LONG_LEG_S)
    return Trials(part, taken, np.array(states["leg"]), (len(legs) // count, count))


def try_plans(
    fleet: Fleet,
    turns: PausedTurns,
    plans: Array,
    onward: Answer | None = None,
    trims: Answer | None = None,
) -> Trials:
    """Sails each turn on each of its row of plans.

    `onward` decides the turns that follow within a trial: it is given their legs in `fleet`, and
    their situations. Without it each trial keeps its plan.
    """
    trials = _fork(fleet, turns, plans.shape[1], AFTERMATH_S)
    _sail(trials, plans, onward, trims)
    return trials


def try_dying(
    fleet: Fleet, turns: PausedTurns, plans: Array, after_s: Array, trims: Answer | None
) -> Trials:
    """The same for several legs, with our computer dying so long after each turn's decision."""
    trials = _fork(fleet, turns, plans.shape[1], 4 * AFTERMATH_S)
    dies_at = trials.fleet.first_states["time"] + np.repeat(after_s, plans.shape[1])
    trials.fleet.first_supervisions["dies_at"] = dies_at
    _sail(trials, plans, None, trims)
    return trials


def _sail(trials: Trials, plans: Array, onward: Answer | None, trims: Answer | None) -> None:
    rows = plans.reshape(-1, plans.shape[-1])
    begun = np.zeros(len(rows), bool)

    def answer(voyages: Indices, situations: Array) -> Array:
        chosen, later = rows[voyages], begun[voyages]
        begun[voyages] = True
        if onward and later.any():
            legs = trials.legs[trials.fleet.states["leg"][voyages[later]]]
            chosen[later] = onward(legs, situations[later])
        return chosen

    fleet = trials.fleet
    fleet.sail(answer, trims)
    # A trial that stops before the voyage's end has not yet passed its last waypoint.
    fleet.results["closest"][fleet.voyages["last_leg"][~fleet.states["finished"]]] = np.nan


def scatter(
    random: np.random.Generator, situations: Array, centres: Array, spread: Array, count: int
) -> Array:
    """`count` plans inside the envelope around each centre; `spread` is in their logarithms."""
    known, plans = columns(situations[:, None]), np.repeat(centres[:, None], count, axis=1)
    plans[..., :4] *= np.exp(spread * random.standard_normal(plans[..., :4].shape))
    return confine(plans, known.min_capture, known.max_capture)
