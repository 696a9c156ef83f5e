"""Reads what `pHelmIvP` posts. Each reader gives None, or nothing, for text that is not its own."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import UNSET, Settings
from usv_dnn_supervisor.moos.points import parse_points
from usv_dnn_supervisor.moos.text import fields, number

SUCCESS, DUPLICATE = "success", "duplicate"
PARAM_ERROR, NAME_MISMATCH = "param_error", "name_mismatch"
SUMMARY = "IVPHELM_SUMMARY"

_POINTS = re.compile(r",points=(?:pts=\{([^{}]*)\})?")
_COUNT = "([0-9]{1,9})"
_STATUS = re.compile(
    rf"(?:vname=([^,]*),)?behavior-name=([^,]*),"
    rf"(?:(completed|cycled)|index={_COUNT}(?:,hits=[^,]*)?(?:,cycles={_COUNT})?"
    rf"(?:,dist={_COUNT})?)"
)
_RESULT = re.compile(r"bhv=([^,]*),var=([^,]*),time=[^,]*,result=(\w+),val=(.*)", re.DOTALL)
_AGE = re.compile(r",time=([0-9]{1,12}(?:\.[0-9]*)?),result=")
_ACTIVE = re.compile(r",active_bhvs=([^,]*)")
_WEIGHT = re.compile(r"(?:^|:)([^:$]+)\$[^:$]*\$([0-9]{1,12}(?:\.[0-9]*)?)")
_LIFE = re.compile(r"bname=([^,]*), *btype=([^,]*), *event=spawn(, *seed=helm_startup)?")

_route = lru_cache(maxsize=8)(parse_points)  # the helm repeats the whole route after each update


class BehaviourSettings(NamedTuple):
    """One `BHV_SETTINGS`. The helm rounds the speed and every length in it to one decimal."""

    behaviour: Behaviour  # with no update variable: `IVPHELM_UPDATEVARS` has that
    index: int  # type: ignore[assignment]  # of the waypoint that it was heading for
    status_variable: str  # where it posts what `WPT_STAT` usually holds; empty if silenced
    index_variable: str


class WaypointStatus(NamedTuple):
    """One `WPT_STAT`."""

    vehicle: str  # empty with an event
    behaviour: str
    event: str  # `completed`, `cycled`, or empty while under way
    index: int  # type: ignore[assignment]  # this and the next are 0 with an event
    cycles: int
    distance: float = math.nan  # to that waypoint, in whole metres


class UpdateResult(NamedTuple):
    """One `IVPHELM_UPDATE_RESULT`: one behaviour's answer to one update."""

    behaviour: str
    variable: str
    result: str
    update: str


class Birth(NamedTuple):
    """An `IVPHELM_LIFE_EVENT` that tells of a new behaviour."""

    behaviour: str
    kind: str  # such as `BHV_Loiter`
    spawned: bool  # from a template, under way


def parse_birth(text: str) -> Birth | None:
    """None for a death, or a spawning that failed."""
    match = _LIFE.search(text)
    return Birth(match[1], match[2], not match[3]) if match else None


def parse_kind(text: str) -> dict[str, str]:
    """`BHV_SETTINGS` of a behaviour of any type: that type, by the behaviour's name."""
    match = re.match(r"type=([^,]*),name=([^,]*)", text)
    return {match[2]: match[1]} if match else {}


def parse_helm_age(text: str) -> float | None:
    """`IVPHELM_UPDATE_RESULT`: for how many seconds of MOOS time the helm has been running."""
    match = _AGE.search(text)
    return float(match[1]) if match else None


def parse_settings(text: str) -> BehaviourSettings | None:
    """A waypoint behaviour's settings; None for another type of behaviour, or for damaged text."""
    route = _POINTS.search(text)
    if not (route and text.startswith("type=BHV_Waypoint,")):
        return None
    values = fields(text[: route.start()] + text[route.end() :])
    try:
        alternative = values.get("use_alt_speed") == "true" and number(values["speed_alt"]) >= 0
        behaviour = Behaviour(
            name=values["name"],
            points=_route(route[1]) if route[1] else (),
            speed=number(values["speed_alt" if alternative else "speed"]),
            settings=Settings(
                *(number(values[key]) for key in ("lead", "lead_damper", "capture_radius"))
            ),
            slip_radius=number(values["slip_radius"]),
            capture_line=values.get("capture_line") in ("true", "absolute"),
            lead_to_start=values.get("lead_to_start") == "true",
            repeats=math.inf if values["repeats"] == "forever" else int(number(values["repeats"])),
        )
        index = int(values.get("currix", "0"))
    except (InputError, KeyError, ValueError):
        return None
    if min(behaviour.settings) < UNSET or behaviour.repeats < 0:
        return None

    def posted_as(name: str) -> str:
        return "" if name == "silent" else name + values.get("post_suffix", "")

    return BehaviourSettings(
        behaviour,
        index,
        posted_as(values.get("wpt_status", "WPT_STAT")),
        posted_as(values.get("wpt_index", "WPT_INDEX")),
    )


def parse_status(text: str) -> WaypointStatus | None:
    """Where a waypoint behaviour is on its route."""
    match = _STATUS.match(text)
    if not match:
        return None
    vehicle, behaviour, event, index, cycles, distance = match.groups("")
    place = int(index or 0), int(cycles or 0), float(distance or "nan")
    return WaypointStatus(vehicle, behaviour, event, *place)


def parse_result(text: str) -> UpdateResult | None:
    """What a behaviour made of an update."""
    match = _RESULT.fullmatch(text)
    return UpdateResult(*match.groups()) if match else None


def parse_update_variables(text: str) -> dict[str, str]:
    """`IVPHELM_UPDATEVARS`: the variable that each behaviour listens to, by its name."""
    pairs = (pair.partition("=") for pair in text.split(","))
    return {name.strip(): variable.strip() for name, _, variable in pairs if variable.strip()}


def parse_names(text: str) -> tuple[str, ...]:
    """`IVPHELM_BHV_ACTIVE`: the behaviours that steer."""
    return tuple(name.strip() for name in text.split(",") if name.strip())


def parse_weights(text: str) -> dict[str, float]:
    """`IVPHELM_SUMMARY`: the `pwt` of each active behaviour, where it lists those."""
    match = _ACTIVE.search(text)
    return {name: float(weight) for name, weight in _WEIGHT.findall(match[1])} if match else {}


def parse_active_in_summary(text: str) -> tuple[str, ...] | None:
    """The same from `IVPHELM_SUMMARY`, which has them only on a change or on request."""
    match = _ACTIVE.search(text)
    if not match:
        return None
    return () if match[1] == "none" else tuple(a.partition("$")[0] for a in match[1].split(":"))
