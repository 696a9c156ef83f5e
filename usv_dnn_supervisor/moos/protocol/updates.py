"""The strings on a behaviour's update variable: `name=survey # lead=6.9 # lead_damper=2`."""

import re
from collections.abc import Mapping, Sequence

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.settings import UNSET
from usv_dnn_supervisor.moos.text import excerpt, number

# The helm's key for each field of `Settings`, and the field for each key that the helm takes.
KEYS = {"lead": "lead", "damper": "lead_damper", "capture_radius": "capture_radius"}
_FIELDS = {key: field for field, key in KEYS.items()} | {"radius": "capture_radius"}

# An update with one of these can move the route, or the boat's place on it.
ROUTE_KEYS = frozenset(
    (
        *("points", "polygon", "xpoints", "point", "newpt"),
        *("currix", "order", "greedy_tour", "shortest_tour"),
    )
)

# The helm refuses to unset a damper. This one acts within a micrometre of the line, so never.
NO_DAMPER = 1e-6

# Ends every update of ours. A template takes a `name` that no living behaviour has as an order to
# spawn, and a behaviour can complete while our update is on its way. A living behaviour splits an
# update at every `#`, and takes this as the mapping of a variable that nobody posts. The spawner
# does not split inside a brace, finds a blank in the mapping, and gives up. See `checkUpdates` in
# IvPBehavior.cpp and `buildBehaviorFromSpec` in BehaviorSet.cpp, which have been so since 17.7.
NO_SPAWN = "post_mapping=USV_NO_SPAWN,{ #"

# A key that no behaviour knows. The helm applies the rest of such an update and warns, but does not
# note it as the last one, so that it goes on ignoring the repeats of another program.
UNNOTED = "usv_route_is_repeated=true"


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


def never_duplicate(text: str) -> bool:
    """Whether the helm takes this update even if it is the same as the last."""
    return any(word in text.lower() for word in ("mod", "toggle", "engage"))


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


def can_name(behaviour: str) -> bool:
    """Whether an update can be addressed to this behaviour; `#` would begin another key."""
    return bool(re.fullmatch(r"[^#\s]+", behaviour))


def format_update(
    behaviour: str, values: Mapping[str, float], unlike: str = "", extra: Sequence[str] = ()
) -> str:
    """The update that gives one behaviour these fields of `Settings`; with none, it only asks.

    It is spaced differently where it would be `unlike`, which the helm would take for a duplicate.
    `extra` has further pairs, such as `UNNOTED`.
    """
    if not can_name(behaviour):
        raise InputError(f"no update can name the behaviour {excerpt(behaviour)}")
    pairs = (_pair(*item) for item in values.items())
    text = " # ".join([f"name={behaviour}", *pairs, *extra, NO_SPAWN])
    return text.replace("=", " = ", 1) if text == unlike else text


def _pair(field: str, value: float) -> str:
    if field == "capture_radius" and value <= 0:
        return "capture_line=absolute"  # the helm refuses a radius of 0 by number
    length = max(value, NO_DAMPER) if field == "damper" else value
    return f"{KEYS[field]}={length:.6f}".rstrip("0").rstrip(".")
