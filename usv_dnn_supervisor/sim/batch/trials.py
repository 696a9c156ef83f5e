"""Sails one turn again and again on different plans, from the very same state and weather."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array, distance
from usv_dnn_supervisor.sim.batch import supervision
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.physics import step
from usv_dnn_supervisor.sim.physics.compiled import across_cores, entry, inner
from usv_dnn_supervisor.sim.physics.records import PLAN, Record, Records

# A trial goes on to the end of the leg out, and further if that is short, so that a plan also
# answers for the state in which it leaves the boat.
AFTERMATH_S, MOST_LEGS_AFTER = 20.0, 3

TRIAL = np.dtype(
    [
        ("mean_error", np.float32),  # m, over the turn's own stretch; NaN if none of it is scored
        ("passing", np.float32),  # m, the closest approach to its waypoint
        ("further", np.float32),  # m beyond what is allowed; this and the rest span the whole trial
        ("error_sum", np.float32),  # m s
        ("rudder_travel", np.float32),
        ("duration", np.float32),
    ]
)


@dataclass(frozen=True)
class PausedTurns:
    """Voyages stopped where a decision was due: one row for each."""

    voyages: NDArray[np.intp]
    states: Records
    situations: Array

    @property
    def legs(self) -> NDArray[np.intp]:
        """Indices into the fleet's legs."""
        return np.asarray(self.states["leg"])


def as_plans(rows: Array) -> Records:
    """Records of plans, from numbers whose last axis has the fields of `Plan`."""
    return np.ascontiguousarray(rows, float).view(PLAN)[..., 0]


def sail_choosing(fleet: Fleet, choose: Callable[[PausedTurns], Array]) -> PausedTurns:
    """Sails a watched fleet to its end on the plans that `choose` gives, and keeps every turn."""
    rounds = []
    while len(waiting := fleet.sail_to_decisions()):
        rounds.append(PausedTurns(waiting, fleet.states[waiting], fleet.situations[waiting]))
        fleet.plans[waiting] = as_plans(choose(rounds[-1]))
    return PausedTurns(
        np.concatenate([turns.voyages for turns in rounds]),
        np.concatenate([turns.states for turns in rounds], dtype=fleet.states.dtype),
        np.concatenate([turns.situations for turns in rounds]),
    )


@inner
def _horizon(legs: Records, turn: int) -> tuple[int, float]:
    """The last leg of a trial, and how long it may take."""
    at, seconds, first = turn, 0.0, 0.0
    while True:
        leg = legs[at]
        seconds += distance(leg.start_x, leg.start_y, leg.end_x, leg.end_y) / leg.speed
        first = seconds if at == turn else first
        if leg.last or seconds - first >= AFTERMATH_S or at - turn == MOST_LEGS_AFTER:
            return at, 3 * seconds + 60
        at += 1


@inner
def _read_turn(state: Record, turn: int, trial: Record) -> None:
    """Reads off the turn's own figures, when the helm has just left its leg out, or at the end."""
    reached = state.leg + state.finished - turn
    trial.passing = (state.closest_ahead, state.closest_behind, state.closest_left)[reached]
    closed = reached == 2 or (reached == 1 and state.past_middle)
    trial.mean_error = state.last_stretch if closed else step.stretch_error(state)


@inner
def _try(
    setup: Record, state: Record, legs: Records, onward: Records, allowed: Array, trial: Record
) -> None:
    turn, began, error_sum, rudder = state.leg, state.time, state.error_sum, state.rudder_travel
    last, seconds = _horizon(legs, turn)
    ended = judged = False
    while not ended:
        event = supervision.advance(setup, state, legs, began + seconds)
        ended = event in (step.FINISHED, step.TIME_UP) or state.leg > last
        if (
            event == step.FIX
            and len(onward)
            and supervision.decision_due(setup, state, legs[state.leg])
        ):
            supervision.adopt(state, legs[state.leg], onward[state.leg])
        elif event in (step.MOVED_ON, step.FINISHED):
            reached = state.leg + state.finished - 1
            if reached > turn:
                trial.further += max(state.closest_left - allowed[reached - 1], 0.0)
            if ended:  # the boat has yet to pass this one, unless it missed it
                least = max(allowed[reached], state.settings.capture_radius * (not state.finished))
                trial.further += max(state.closest_behind - least, 0.0)
        if not judged and (ended or state.leg > turn + 1):
            _read_turn(state, turn, trial)
            judged = True
    trial.error_sum, trial.rudder_travel = state.error_sum - error_sum, state.rudder_travel - rudder
    trial.duration = state.time - began


@entry
def _try_all(
    setups: Records,
    states: Records,
    plans: Records,
    trials: Records,
    legs: Records,
    onward: Records,
    allowed: Array,
) -> None:
    scratch = states[:1].copy()
    for i in range(len(states)):
        for j in range(plans.shape[1]):
            scratch[0] = states[i]
            supervision.adopt(scratch[0], legs[states[i].leg], plans[i, j])
            _try(setups[i], scratch[0], legs, onward, allowed, trials[i, j])


def try_plans(
    fleet: Fleet,
    turns: PausedTurns,
    candidates: Array,
    onward: Array | None = None,
    allowed: Array | None = None,
) -> Records:
    """One `TRIAL` for each turn and each of its candidate plans.

    `onward` has a plan for every leg of the fleet, for the turns that follow within a trial;
    without it the candidate stays. `allowed` has how far off each leg's waypoint may be passed.
    """
    plans, later = as_plans(candidates), np.zeros(0, PLAN) if onward is None else as_plans(onward)
    limits = np.full(len(fleet.legs), math.inf) if allowed is None else allowed
    setups, trials = fleet.setups[turns.voyages], np.zeros(plans.shape, TRIAL)

    def work(first: int, last: int) -> None:
        own = (array[first:last] for array in (setups, turns.states, plans, trials))
        _try_all(*own, fleet.legs, later, limits)

    across_cores(work, len(plans))
    return trials
