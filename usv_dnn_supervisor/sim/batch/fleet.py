"""Many voyages in flat arrays, each sailed by compiled code until it needs a decision."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation import estimator
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import Measures
from usv_dnn_supervisor.sim.batch import supervision
from usv_dnn_supervisor.sim.physics import step
from usv_dnn_supervisor.sim.physics.compiled import across_cores, entry, inner
from usv_dnn_supervisor.sim.physics.records import LEG, PLAN, Record, Records, pack
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.supervisor.situation import Situation, describe

MAX_LEGS = 1_000_000  # in one voyage

# For each leg: the closest approach to its waypoint, and the mean error of that turn's stretch.
RESULT = np.dtype([("closest", float), ("mean_error", float), ("decided_at", float)])
# At each fix. Surge is through the water; `step` counts the waypoints reached.
TRACK = np.dtype(
    [
        (name, float)
        for name in (
            *("time", "x", "y", "yaw", "surge", "error", "step", "captures"),
            *("fix_x", "fix_y", "fix_yaw", "fix_speed"),
            *("desired_yaw", "desired_speed", "desired_rudder", "desired_thrust"),
            *("lead", "damper", "capture_radius"),
        )
    ]
)
VOYAGE = np.dtype(
    [
        *((name, int) for name in ("first_leg", "next_row", "end_row")),
        ("deadline", float),  # a voyage that has not finished by then never will
        ("waiting", bool),  # for a decision
    ],
    align=True,
)


def legs_of(scenario: Scenario) -> list[Leg]:
    """The legs to be sailed. An endless route is sailed once round, back to its first waypoint."""
    behaviour = scenario.behaviour
    count = len(behaviour.points) + 1 if behaviour.endless else int(behaviour.steps)
    if not behaviour.points or count > MAX_LEGS or behaviour.speed <= 0:
        raise InputError(
            f"{behaviour.name} needs a speed above 0 and from 1 to {MAX_LEGS:,} waypoints in all"
        )
    legs = [behaviour.leg(at, scenario.start[:2]) for at in range(count)]
    legs[-1] = legs[-1]._replace(last=True)
    return legs


@inner
def _write_row(row: Record, state: Record, first_leg: int) -> None:
    row.time, row.x, row.y, row.yaw = state.time, state.x, state.y, state.yaw
    row.surge, row.error = state.surge, state.error
    row.step, row.captures = state.leg - first_leg, state.captures
    row.fix_x, row.fix_y = state.fix_x, state.fix_y
    row.fix_yaw, row.fix_speed = state.fix_yaw, state.fix_speed
    row.desired_yaw, row.desired_speed = state.desired_yaw, state.desired_speed
    row.desired_rudder, row.desired_thrust = state.desired_rudder, state.desired_thrust
    step.assign(row, state.settings.lead, state.settings.damper, state.settings.capture_radius)


@inner
def _log_event(event: int, voyage: Record, state: Record, results: Records, track: Records) -> None:
    if event == step.FIX and voyage.next_row < voyage.end_row:
        _write_row(track[voyage.next_row], state, voyage.first_leg)
        voyage.next_row += 1
    elif event in (step.MOVED_ON, step.FINISHED):
        reached = state.leg - (event == step.MOVED_ON)
        results[reached].closest = state.closest_behind
        results[reached].mean_error = step.stretch_error(state)
        if reached > voyage.first_leg:
            results[reached - 1].closest = state.closest_left
            results[reached - 1].mean_error = state.last_stretch


@entry
def _sail_alone(
    voyages: Records,
    setups: Records,
    states: Records,
    legs: Records,
    results: Records,
    track: Records,
) -> None:
    for i in range(len(voyages)):
        voyage, setup, state, event = voyages[i], setups[i], states[i], step.FIX
        while event not in (step.FINISHED, step.TIME_UP):
            event = step.advance(setup, state, legs, voyage.deadline)
            _log_event(event, voyage, state, results, track)


@entry
def _sail_watched(
    voyages: Records,
    setups: Records,
    states: Records,
    estimates: Array,
    plans: Records,
    situations: Array,
    legs: Records,
    results: Records,
    track: Records,
) -> None:
    for i in range(len(voyages)):
        voyage, setup, state, estimate = voyages[i], setups[i], states[i], estimates[i]
        if voyage.waiting:
            supervision.adopt(state, legs[state.leg], plans[i])
            voyage.waiting = False
        while not (voyage.waiting or state.finished or state.time >= voyage.deadline):
            event = supervision.advance(setup, state, legs, voyage.deadline)
            _log_event(event, voyage, state, results, track)
            if event in (step.ORDER, step.MOVED_ON):
                estimator.hear_order(estimate, state.time, state.desired_yaw)
            elif event == step.FIX:
                leg = legs[state.leg]
                fix = Fix(state.time, state.fix_x, state.fix_y, state.fix_yaw, state.fix_speed)
                estimator.hear_fix(estimate, fix, leg.speed)
                if supervision.decision_due(setup, state, leg):
                    for column, value in enumerate(describe(leg, fix, estimate)):
                        situations[i, column] = value
                    voyage.waiting, results[state.leg].decided_at = True, state.time


class Fleet:
    """Voyages that are sailed together. The arrays with one row a leg hold all their legs."""

    def __init__(self, scenarios: Sequence[Scenario], *, record: bool = False) -> None:
        """Lays out the voyages at their starts; with `record`, each keeps its track."""
        routes = [legs_of(scenario) for scenario in scenarios]
        self.lengths = [scenario.boat.length for scenario in scenarios]
        self.legs = legs = np.array([leg for route in routes for leg in route], LEG)
        self.edges = np.cumsum([0, *map(len, routes)])
        self.setups, self._first_states = pack(scenarios)
        self._first_states["leg"] = self.edges[:-1]
        metres = np.hypot(legs["end_x"] - legs["start_x"], legs["end_y"] - legs["start_y"])
        self._deadlines = np.add.reduceat(4 * metres / legs["speed"] + 60, self.edges[:-1])
        fixes = self._deadlines / (self.setups["step_period"] * self.setups["steps_per_fix"])
        self._rows = np.cumsum([0, *(record * (fixes.astype(int) + 1))])
        self._track = np.empty(self._rows[-1], TRACK)  # pages that are never written cost nothing
        self.restart()

    def restart(self) -> None:
        """Puts every voyage back at its start."""
        self.states = self._first_states.copy()
        self.results = np.full(len(self.legs), math.nan, RESULT)
        self.voyages = voyages = np.zeros(len(self.states), VOYAGE)
        voyages["first_leg"] = self.edges[:-1]
        voyages["next_row"], voyages["end_row"] = self._rows[:-1], self._rows[1:]
        voyages["deadline"] = self._deadlines

    def sail_alone(self) -> None:
        """Sails every voyage to its end with no supervisor."""

        def work(first: int, last: int) -> None:
            own = (array[first:last] for array in (self.voyages, self.setups, self.states))
            _sail_alone(*own, self.legs, self.results, self._track)

        across_cores(work, len(self.states))

    def begin_watch(self, profiles: Sequence[Profile | None] | None = None) -> None:
        """Gives each boat an estimator: from its profile, or else knowing only its length."""
        pairs = zip(self.lengths, profiles or [None] * len(self.lengths), strict=True)
        self.estimates = np.array(
            [p.state(length) if p else estimator.new_state(length) for length, p in pairs]
        )
        self.plans = np.zeros(len(self.states), PLAN)
        self.situations = np.zeros((len(self.states), len(Situation._fields)))

    def sail_to_decisions(self) -> NDArray[np.intp]:
        """Sails on, and gives the voyages that now wait; none when all have ended.

        For each of those, read its row of `situations` and fill its row of `plans`.
        """
        arrays = (self.voyages, self.setups, self.states, self.estimates, self.plans)

        def work(first: int, last: int) -> None:
            own = (array[first:last] for array in (*arrays, self.situations))
            _sail_watched(*own, self.legs, self.results, self._track)

        across_cores(work, len(self.states))
        return np.flatnonzero(self.voyages["waiting"])

    def track(self, voyage: int) -> Records:
        """One row of `TRACK` for each fix."""
        return self._track[self._rows[voyage] : self.voyages["next_row"][voyage]]

    def measures(self, voyage: int) -> Measures:
        """The score of one voyage."""
        closest = self.results["closest"][self.edges[voyage] : self.edges[voyage + 1]]
        return measures_of(self.states[voyage], closest[~np.isnan(closest)].tolist())


def measures_of(state: Record, closest_approach: Sequence[float]) -> Measures:
    """The score that a voyage's state has kept."""
    return Measures.from_integrals(
        duration=float(state["scored_s"]),
        error=float(state["error_sum"]),
        squared_error=float(state["squared_sum"]),
        timed_error=float(state["timed_sum"]),
        max_error=float(state["max_error"]),
        rudder_travel=float(state["rudder_travel"]),
        closest_approach=tuple(closest_approach),
        updates=int(state["updates"]),
    )
