"""The strings on a behaviour's update variable: `name=survey # lead=6.9 # lead_damper=2`."""

import re
from collections.abc import Mapping

from usv_dnn_supervisor.guidance.errors import InputError
from usv_dnn_supervisor.guidance.settings import UNSET
from usv_dnn_supervisor.moos.mission_text import excerpt, number

# The helm's key for each field of `Settings`, and the field for each key that the helm takes.
KEYS = {"lead": "lead", "damper": "lead_damper", "capture_radius": "capture_radius"}
_FIELDS = {key: field for field, key in KEYS.items()} | {"radius": "capture_radius"}

# An update with one of these can move the route, or the boat's place on it.
ROUTE_KEYS = frozenset(
    ("points", "polygon", "xpoints", "point", "newpt", "currix", "order")
    + ("greedy_tour", "shortest_tour")
)

# The helm refuses to unset a damper. This one acts within a micrometre of the line, so never.
NO_DAMPER = 1e-6


def parse_update(text: str) -> list[tuple[str, str]]:
    """The keys and values, in order. Keys keep their case, as they do in the helm."""
    pairs = (pair.partition("=") for pair in text.removesuffix("#").split("#"))
    return [(key.strip(), value.strip()) for key, _, value in pairs]


def is_for(text: str, behaviour: str) -> bool:
    """Whether this behaviour takes the update: it names no behaviour, or only this one."""
    return all(value == behaviour for key, value in parse_update(text) if key == "name")


def moves_route(text: str) -> bool:
    """Whether the update can move the route, or the boat's place on it."""
    return any(key in ROUTE_KEYS for key, _ in parse_update(text))


def settings_in(text: str) -> dict[str, float]:
    """The fields of `Settings` that the helm takes from an update, even from a faulty one."""
    taken = {}
    for key, value in parse_update(text):
        if key == "capture_line" and value.lower() == "absolute":
            taken["capture_radius"] = 0.0
        elif key in _FIELDS:
            try:
                length = number(value, unit=key != "lead")
            except InputError:
                continue
            if length > 0 or key == "lead":
                taken[_FIELDS[key]] = length if length > 0 else UNSET
    return taken


def format_update(behaviour: str, values: Mapping[str, float]) -> str:
    """The update that gives one behaviour these fields of `Settings`; with none, it only asks."""
    if not re.fullmatch(r"[^#\s]([^#\n]*[^#\s])?", behaviour):
        raise InputError(f"no update can name the behaviour {excerpt(behaviour)}; rename it")
    parts = [f"name={behaviour}"]
    for field, value in values.items():
        length = NO_DAMPER if field == "damper" and value <= 0 else value
        parts.append(f"{KEYS[field]}={length:.6f}".rstrip("0").rstrip("."))
    return " # ".join(parts)
