"""Scenarios and voyages as numpy records, which compiled code reads by name and can copy."""

import math
from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.settings import Plan, Settings
from usv_dnn_supervisor.sim.scenarios.boat import (
    MAX_LATE_STEPS,
    MAX_THRUST_POINTS,
    Autopilot,
    EstimatedHull,
    Hull,
    SimMarine,
)
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea

Record: TypeAlias = Any  # one element of a structured array
Records: TypeAlias = Any  # a structured array

PID_MEMORY = 9  # pMarinePID averages this many differences
TRAIL = MAX_LATE_STEPS + 1
LAW_CONSTANTS = 4
HELM_SLIP = 1.0005  # separate programs never quite keep step; this is the slip seen in real logs


def record_type(*members: str | tuple[Any, ...]) -> "np.dtype[np.void]":
    """A record type, in which a bare name is a float."""
    return np.dtype([(m, float) if isinstance(m, str) else m for m in members], align=True)


def by_attribute(records: Records) -> Records:
    """The same memory, with each field an attribute, as compiled code has them.

    These are C structures, whose fields Python reads many times faster than a `numpy.recarray`'s.
    """
    return (_structure(records.dtype) * len(records)).from_buffer(records.view(np.uint8))


_structure = cache(np.ctypeslib.as_ctypes_type)


def _numbers(kind: Any) -> list[str]:
    return [field.name for field in fields(kind) if field.name != "thrust_map"]


_HULL, _SIM_MARINE, _ESTIMATED = map(_numbers, (Hull, SimMarine, EstimatedHull))
_AUTOPILOT, _SEA = map(_numbers, (Autopilot, Sea))
_SETTINGS = record_type(*Settings._fields)
_STRAY = record_type("raw", "smooth")
_PID = record_type("integral", ("errors", float, PID_MEMORY), ("ticks", int))
LEG = record_type(*((name, kind) for name, kind in Leg.__annotations__.items()))
PLAN = record_type(*Plan._fields)

# What does not change during a voyage.
SETUP = record_type(
    ("kinematic", bool),
    ("is_estimate", bool),
    ("estimated", record_type(*_ESTIMATED)),
    ("hull", record_type(*_HULL)),
    ("sim_marine", record_type(*_SIM_MARINE)),
    ("thrusts", float, MAX_THRUST_POINTS),
    ("speeds", float, MAX_THRUST_POINTS),
    ("autopilot", record_type(*_AUTOPILOT)),
    ("sea", record_type(*_SEA)),
    "helm_period",
    "step_period",
    "autopilot_period",
    ("steps_per_fix", int),
    ("late_steps", int),
    "order_delay",
    "compass_error",
    ("speed_over_ground", bool),
    ("law", int),  # see `laws`; 0 is the helm's own
    ("constants", float, LAW_CONSTANTS),
)

# All that does. A copy of it goes on exactly as the original would.
STATE = record_type(
    *("time", "next_step", "next_helm", "next_autopilot", ("steps", int), ("random", np.uint64)),
    # The true boat; surge and sway are through the water.
    *("x", "y", "yaw", "surge", "sway", "yaw_rate", "rudder", "thrust"),
    *("gust", "wave", "wave_rate", ("stray_east", _STRAY), ("stray_north", _STRAY)),
    # What the autopilot of an `EstimatedHull` remembers.
    *("last_error", "last_since", "order_change", ("order_changes", float, PID_MEMORY)),
    ("trail", float, (TRAIL, 4)),
    # What its programs last said.
    *("fix_x", "fix_y", "fix_yaw", "fix_speed", "desired_yaw", "desired_speed"),
    *("order_time", "heard_yaw", "desired_rudder", "desired_thrust"),
    *(("heading_pid", _PID), ("speed_pid", _PID)),
    # The helm; `leg` is an index into the legs of all voyages.
    *(("leg", int), ("driving", bool), ("finished", bool), ("captures", int)),
    *("nearest", "crab", ("settings", _SETTINGS), ("updates", int)),
    *("advice", "advice_weight", "advised_until"),  # the trim behaviour's yaw and share of `pwt`
    # The score.
    *("error", "scored_s", "error_sum", "squared_sum", "timed_sum", "max_error"),
    *("rudder_travel", "sampled_rudder", "next_sample"),
    *(("past_middle", bool), "stretch_error", "stretch_s", "last_stretch"),
    *("cut", "last_cut", "peak", "last_peak"),  # of the present turn's stretch, and of the last
    *("line_s", "line_error", "line_rudder", ("on_line", bool)),
    *("closest_ahead", "closest_behind", "closest_left"),
)


def _values(source: Any, names: list[str]) -> tuple[float, ...]:
    return tuple(getattr(source, name, 0.0) for name in names)


def _setup(scenario: Scenario) -> tuple[Any, ...]:
    boat = scenario.boat
    kinematic = isinstance(boat.hull, SimMarine)
    points = list(boat.hull.thrust_map) if isinstance(boat.hull, SimMarine) else [(0.0, 0.0)]
    if len(points) > MAX_THRUST_POINTS or boat.late_steps > MAX_LATE_STEPS:
        raise InputError(
            f"{boat.name} may have {MAX_THRUST_POINTS} points in its thrust map, "
            f"and navigation that is {MAX_LATE_STEPS} steps late, at most"
        )
    points += [(math.inf, points[-1][1])] * (MAX_THRUST_POINTS - len(points))
    return (
        kinematic,
        isinstance(boat.hull, EstimatedHull),
        _values(boat.hull, _ESTIMATED),
        _values(boat.hull, _HULL),
        _values(boat.hull, _SIM_MARINE),
        *zip(*points, strict=True),
        _values(boat.autopilot, _AUTOPILOT),
        _values(scenario.sea, _SEA),
        HELM_SLIP / boat.helm_rate,
        1 / boat.step_rate,
        1 / (boat.step_rate if boat.autopilot.coupled else boat.autopilot.rate),
        boat.steps_per_fix,
        boat.late_steps,
        boat.order_delay,
        boat.compass_error,
        boat.speed_over_ground,
        0,
        (0.0,) * LAW_CONSTANTS,
    )


def pack(scenarios: Sequence[Scenario]) -> tuple[Records, Records]:
    """The setups, and the states at the start of the voyages."""
    setups = np.array([_setup(scenario) for scenario in scenarios], SETUP)
    states = np.zeros(len(scenarios), STATE)
    starts = np.array([scenario.start for scenario in scenarios], float).reshape(-1, 4)
    states["x"], states["y"], states["yaw"], states["surge"] = starts.T
    states["fix_x"], states["fix_y"], states["fix_yaw"], states["fix_speed"] = starts.T
    states["trail"] = starts[:, None, :]
    states["random"] = [scenario.seed % 2**64 for scenario in scenarios]
    states["settings"] = [scenario.behaviour.settings for scenario in scenarios]
    states["driving"] = True
    states["nearest"] = math.inf
    first = np.array([(s.behaviour.points or [(0, 0)])[0] for s in scenarios]).reshape(-1, 2)
    states["closest_ahead"] = np.hypot(*(first - starts[:, :2]).T)
    states["desired_yaw"] = states["heard_yaw"] = states["yaw"]
    # Successive seeds spread the programs' first ticks evenly, by steps that never repeat.
    helm, autopilot = (0.5 + np.outer((0.6180339887, 0.7548776662), states["random"] % 2**20)) % 1
    states["next_step"] = setups["step_period"]
    states["next_helm"] = helm * setups["helm_period"]
    autopilot[setups["autopilot"]["coupled"] > 0] = 0.999
    states["next_autopilot"] = autopilot * setups["autopilot_period"]
    return setups, states
