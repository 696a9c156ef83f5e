"""Boats from data files: the published hulls by name, or a user's own by its path."""

import math
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import Any

import yaml

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.sim.scenarios.autopilot_tuning import Taste, thrust_for, tune
from usv_dnn_supervisor.sim.scenarios.boat import Autopilot, Boat, Hull

FORMAT_VERSION = 1
MAX_BYTES = 1 << 16
MAX_DEPTH = 3  # mappings within mappings
HULLS = Path(__file__).parents[1] / "hulls"
PUBLISHED = tuple(sorted(path.stem for path in HULLS.glob("*.yaml")))

STEP_RATE, STEPS_PER_FIX, LATE_STEPS = 10.0, 2, 1  # navigation at 5 Hz, 0.1 s late
_SIGNED = ("weathervane", "wind_arm", "rudder_offset")
_POSITIVE = ("surge_mass", "sway_mass", "yaw_inertia", "max_thrust", "rate")


def load_boat(name: str | Path) -> tuple[Boat, float]:
    """The boat and its cruising speed. Autopilot gains that the file leaves out are tuned here."""
    path = HULLS / f"{name}.yaml" if str(name) in PUBLISHED else Path(name)
    try:
        return _boat(path.stem, _read(path))
    except OSError as error:
        known = ", ".join(PUBLISHED)
        raise InputError(f"hull {name} is none of {known}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _read(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"a hull file has at most {MAX_BYTES:,} bytes")
    depth = 0
    for event in yaml.parse(data):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise ValueError(f"a hull file nests at most {MAX_DEPTH} deep")
    known = ("format_version", "length", "cruise_speed", "hull", "autopilot")
    return _mapping(yaml.compose(data), "the file", known, known[:-1])


def _mapping(
    node: Any, title: str, known: tuple[str, ...], needed: tuple[str, ...]
) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode):
        raise ValueError(f"{title} must be lines of `key: value`")
    entries: dict[str, Any] = {}
    for key, value in node.value:
        name, line = str(key.value).lower(), key.start_mark.line + 1
        if name not in known:
            raise ValueError(f"line {line}: {name} is not one of {', '.join(known)}")
        if name in entries:
            raise ValueError(f"line {line}: {name} is given twice")
        entries[name] = value
    if missing := [name for name in needed if name not in entries]:
        raise ValueError(f"{title} lacks {', '.join(missing)}")
    return entries


def _number(name: str, node: Any, *, positive: bool = False) -> float:
    try:
        value = float(node.value)
    except (TypeError, ValueError):
        value = math.nan
    if math.isfinite(value) and (value > 0 or name in _SIGNED or (value == 0 and not positive)):
        return value
    wanted = "" if name in _SIGNED else " above 0" if positive else " of 0 or more"
    raise ValueError(f"line {node.start_mark.line + 1}: {name} must be a number{wanted}")


def _numbers(node: Any, title: str, kind: Any) -> dict[str, Any]:
    known = tuple(field.name for field in fields(kind))
    needed = tuple(field.name for field in fields(kind) if field.default is MISSING)
    entries = _mapping(node, title, known, needed).items()
    return {name: _number(name, value, positive=name in _POSITIVE) for name, value in entries}


def _boat(name: str, entries: dict[str, Any]) -> tuple[Boat, float]:
    version, length, speed = (
        _number(key, entries[key], positive=True)
        for key in ("format_version", "length", "cruise_speed")
    )
    if version != FORMAT_VERSION:
        raise ValueError(f"format_version is {version:g}, and we read {FORMAT_VERSION}")
    hull = Hull(**_numbers(entries["hull"], "hull", Hull))
    if not (hull.thruster_arm or hull.rudder_force * hull.rudder_arm):
        raise ValueError("it cannot steer: give thruster_arm, or rudder_force and rudder_arm")
    if not 0 < thrust_for(hull, speed) <= 100:
        raise ValueError(f"its surge damping and max_thrust cannot hold {speed:g} m/s")
    fix_delay = (STEPS_PER_FIX / 2 + LATE_STEPS) / STEP_RATE
    autopilot = tune(hull, length, speed, fix_delay, Taste())
    if "autopilot" in entries:
        autopilot = replace(autopilot, **_numbers(entries["autopilot"], "autopilot", Autopilot))
    boat = Boat(name, length, hull, autopilot, step_rate=STEP_RATE)
    return replace(boat, steps_per_fix=STEPS_PER_FIX, late_steps=LATE_STEPS), speed
