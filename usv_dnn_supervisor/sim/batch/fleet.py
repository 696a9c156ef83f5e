"""Many voyages in flat arrays, each sailed by compiled code until it needs a network."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from operator import attrgetter
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.estimator import EstimatorState
from usv_dnn_supervisor.estimation.profile import Profile, first_estimate
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import Measures
from usv_dnn_supervisor.sim.batch import supervision
from usv_dnn_supervisor.sim.batch.supervision import DECISION, SITUATION, SUPERVISION
from usv_dnn_supervisor.sim.physics import step
from usv_dnn_supervisor.sim.physics.compiled import across_cores, cores, entry, inner
from usv_dnn_supervisor.sim.physics.records import LEG, Record, Records, pack, record_type
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.supervisor.watch import new_watch

Indices: TypeAlias = NDArray[np.intp]
# Given the voyages that wait and their situations, it gives a row of numbers for each.
Answer: TypeAlias = Callable[[Indices, Array], Array]

MAX_LEGS = 1_000_000  # in one voyage
AT_ONCE = 1024  # voyages that one core sails side by side, and asks a network about together

# For each leg: the closest approach to its waypoint, and of that turn's stretch the mean error,
# the inside cut and the largest error.
RESULT = record_type("closest", "mean_error", "cut", "peak")
# At each fix, and apart from those at each tick of the helm. Surge is through the water;
# `step` counts the waypoints reached.
TRACK = np.dtype(
    [
        (name, float)
        for name in (
            *("time", "x", "y", "yaw", "surge", "error", "step", "captures"),
            *("fix_x", "fix_y", "fix_yaw", "fix_speed"),
            *("desired_yaw", "desired_speed", "desired_rudder", "desired_thrust"),
            *("lead", "damper", "capture_radius", "trimmed"),
        )
    ]
)
VOYAGE = record_type(
    *((name, int) for name in ("first_leg", "last_leg", "next_row", "next_tick")),
    ("records", bool),
    "deadline",  # a voyage that has not finished by then never will
    ("to_middle", bool),  # it ends at the middle of its last leg
    ("over", bool),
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
    row.trimmed = state.time < state.advised_until


@inner
def _turn_of(voyage: Record, legs: Records, leg: int) -> int:
    """The leg whose turn is at the end of this one: the first, where a waypoint is repeated."""
    while leg > voyage.first_leg and legs[leg].repeated:
        leg -= 1
    return leg


@inner
def _log_stretches(
    voyage: Record, state: Record, legs: Records, results: Records, leg: int, ended: bool
) -> None:
    """Writes what is known of the present turn and of the one before, as the boat leaves a leg."""
    turn = _turn_of(voyage, legs, leg if state.past_middle or ended else leg - 1)
    if turn >= voyage.first_leg:
        now = results[turn]
        now.mean_error, now.cut, now.peak = step.stretch_error(state), state.cut, state.peak
    if turn > voyage.first_leg:
        before = results[_turn_of(voyage, legs, turn - 1)]
        before.mean_error = state.last_stretch
        before.cut, before.peak = state.last_cut, state.last_peak
    if leg > voyage.first_leg:
        results[leg - 1].closest = state.closest_left if ended else state.closest_behind
    if ended:
        results[leg].closest = state.closest_behind


@inner
def _advance(
    voyage: Record, setup: Record, state: Record, legs: Records, results: Records, track: Records
) -> int:
    """Sails to the next event, and keeps the voyage's books."""
    event = step.advance(setup, state, legs, voyage.deadline)
    if voyage.records and event == step.FIX:
        _write_row(track[voyage.next_row], state, voyage.first_leg)
        voyage.next_row += 1
    elif voyage.records and event in (step.ORDER, step.MOVED_ON):
        _write_row(track[voyage.next_tick], state, voyage.first_leg)
        voyage.next_tick += 1
    halfway = voyage.to_middle and state.past_middle and state.leg == voyage.last_leg
    if event in (step.MOVED_ON, step.FINISHED):
        _log_stretches(voyage, state, legs, results, state.leg - (event == step.MOVED_ON), True)
        voyage.over = event == step.FINISHED or state.leg > voyage.last_leg
    elif event == step.TIME_UP or halfway:
        _log_stretches(voyage, state, legs, results, state.leg, False)
        voyage.over = True
    return event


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
        voyage, setup, state = voyages[i], setups[i], states[i]
        while not voyage.over:
            _advance(voyage, setup, state, legs, results, track)


@entry
def _sail_watched(
    voyages: Records,
    setups: Records,
    states: Records,
    supervisions: Records,
    banks: Array,
    situations: Records,
    answers: Array,
    waits: Indices,
    legs: Records,
    results: Records,
    track: Records,
) -> None:
    for i in range(len(voyages)):
        voyage, setup, state, own, bank = (
            voyages[i],
            setups[i],
            states[i],
            supervisions[i],
            banks[i],
        )
        if waits[i]:
            supervision.take_answer(own, state, legs[state.leg], answers[i])
        while not (own.waits_for or voyage.over):
            supervision.deliver(own, state)
            event = _advance(voyage, setup, state, legs, results, track)
            if state.time < own.dies_at and not voyage.over:
                supervision.hear(own, bank, state, legs[state.leg], event)
        if own.waits_for:
            supervision.ask(own, bank, state, legs[state.leg], situations[i])
        waits[i] = own.waits_for


class Fleet:
    """Voyages that are sailed together. The arrays with one row a leg hold all their legs."""

    def __init__(self, scenarios: Sequence[Scenario], *, record: bool = False) -> None:
        """Lays out the voyages at their starts; with `record`, each keeps its track."""
        routes = [legs_of(scenario) for scenario in scenarios]
        self.lengths = np.array([scenario.boat.length for scenario in scenarios])
        self.legs = legs = np.array([leg for route in routes for leg in route], LEG)
        self.edges = np.cumsum([0, *map(len, routes)])
        self.setups, self.first_states = pack(scenarios)
        self.first_states["leg"] = self.edges[:-1]
        self.first_voyages = voyages = np.zeros(len(routes), VOYAGE)
        voyages["first_leg"], voyages["last_leg"] = self.edges[:-1], self.edges[1:] - 1
        voyages["deadline"] = np.add.reduceat(4 * seconds_of(legs) + 60, self.edges[:-1])
        setups = self.setups
        periods = np.r_[setups["step_period"] * setups["steps_per_fix"], setups["helm_period"]]
        rows = np.cumsum(
            [0, *(record * (np.tile(voyages["deadline"], 2) / periods + 2))], dtype=int
        )
        voyages["next_row"], voyages["next_tick"] = rows[:-1].reshape(2, -1)
        voyages["records"] = record
        self._track = np.empty(rows[-1], TRACK)  # pages that are never written cost nothing
        self.first_supervisions: Records = np.zeros(0, SUPERVISION)
        self.first_banks: Array = np.zeros((0, 0))
        self.restart()

    def __len__(self) -> int:
        """The number of voyages."""
        return len(self.setups)

    @property
    def voyage_of_leg(self) -> Indices:
        """For each leg."""
        return np.repeat(np.arange(len(self)), np.diff(self.edges))

    def restart(self) -> None:
        """Puts every voyage back at its start."""
        self.states, self.voyages = self.first_states.copy(), self.first_voyages.copy()
        self.results = np.full(len(self.legs), math.nan, RESULT)

    def part(
        self, voyages: Indices, first_legs: Indices, last_legs: Indices
    ) -> tuple["Fleet", Indices]:
        """A fleet of these voyages with only those legs, and the index here of each leg of it.

        It keeps no track. Its first states still point at our legs: the caller moves them.
        """
        part, counts = copy(self), last_legs - first_legs + 1
        part.edges = np.r_[0, np.cumsum(counts)]
        taken = np.arange(part.edges[-1]) + np.repeat(first_legs - part.edges[:-1], counts)
        part.legs, part.lengths = self.legs.take(taken), self.lengths[voyages]
        part.setups, part.first_voyages = self.setups.take(voyages), np.zeros(len(voyages), VOYAGE)
        part.first_voyages["first_leg"] = part.edges[:-1]
        part.first_voyages["last_leg"] = part.edges[1:] - 1
        part.first_voyages["deadline"] = self.first_voyages["deadline"][voyages]
        return part, taken

    def sail_alone(self) -> None:
        """Sails every voyage from its start to its end with no supervisor."""

        def work(some: slice) -> None:
            own = (array[some] for array in (self.voyages, self.setups, self.states))
            _sail_alone(*own, self.legs, self.results, self._track)

        self.restart()
        across_cores(work, self._pieces())

    def equip(
        self,
        permissions: Permissions | Sequence[Permissions],
        profiles: Sequence[Profile | None] | None = None,
    ) -> None:
        """Gives each boat a supervisor, which starts from its profile or else from its length."""
        each = [permissions] * len(self) if isinstance(permissions, Permissions) else permissions
        lengths = self.lengths.tolist()
        states, banks = zip(
            *map(first_estimate, lengths, profiles or [None] * len(self)), strict=True
        )
        self.first_supervisions = own = np.zeros(len(self), SUPERVISION)
        self.first_banks = np.array(banks)
        for name, values in (("estimate", states), ("watch", map(new_watch, lengths, each))):
            own[name] = list(map(attrgetter(*own[name].dtype.names or ()), values))
        mission = self.first_states["settings"]
        for name in mission.dtype.names:
            own["posted"][name] = own["watch"][name] = mission[name]
        own["plan"]["turn_lead"] = own["plan"]["straight_lead"] = mission["lead"]
        own["plan"]["capture_radius"], own["plan"]["damper"] = (
            mission["capture_radius"],
            mission["damper"],
        )
        own["dies_at"] = math.inf

    def sail(self, plans: Answer, trims: Answer | None = None) -> None:
        """Sails every voyage from its start to its end, under the supervisor that `equip` gave it.

        `plans` answers with rows of `Plan`, and `trims` with mirrored rows of `Trim`. Either may
        be called from several threads at once, but never for the same voyage.
        """

        def work(some: slice) -> None:
            count = len(self.voyages[some])
            situations, answers = np.zeros((count, len(Situation._fields))), np.zeros((count, 5))
            asked, waits = situations.view(SITUATION)[:, 0], np.zeros(count, np.intp)
            own = [
                a[some]
                for a in (self.voyages, self.setups, self.states, self.supervisions, self.banks)
            ]
            while True:
                _sail_watched(*own, asked, answers, waits, self.legs, self.results, self._track)
                deciding, trimming = (
                    (waits == DECISION).nonzero()[0],
                    (waits == supervision.TRIM).nonzero()[0],
                )
                if len(deciding):
                    answers[deciding] = plans(some.start + deciding, situations[deciding])
                if len(trimming) and trims:
                    answers[trimming, :3] = trims(some.start + trimming, situations[trimming])
                elif len(trimming):
                    raise ValueError("a plan trims, and nothing says how")
                elif not len(deciding):
                    return

        self.restart()
        self.supervisions, self.banks = self.first_supervisions.copy(), self.first_banks.copy()
        across_cores(work, self._pieces())

    def profiles(self) -> list[Profile]:
        """What each boat's supervisor has learned."""
        states = (EstimatorState(*values) for values in self.supervisions["estimate"].tolist())
        return list(map(Profile.of, states, self.banks))

    def track(self, voyage: int, of: str = "row") -> Records:
        """One row of `TRACK` for each fix, or with `tick` for each tick of the helm."""
        first, end = (each[f"next_{of}"][voyage] for each in (self.first_voyages, self.voyages))
        return self._track[first:end]

    def measures(self, voyage: int) -> Measures:
        """The score of one voyage."""
        closest = self.results["closest"][self.edges[voyage] : self.edges[voyage + 1]]
        return measures_of(self.states[voyage], closest[~np.isnan(closest)].tolist())

    def _pieces(self) -> list[slice]:
        size = min(AT_ONCE, max(math.ceil(len(self) / cores()), 16))
        return [slice(first, first + size) for first in range(0, len(self), size)]


def seconds_of(legs: Records) -> Array:
    """How long each leg takes at the ordered speed."""
    metres = np.hypot(legs["end_x"] - legs["start_x"], legs["end_y"] - legs["start_y"])
    return np.asarray(metres / legs["speed"])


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
