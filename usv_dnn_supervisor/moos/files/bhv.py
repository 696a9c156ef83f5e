"""Reads a behaviour file (`.bhv`) as `pHelmIvP` does."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.guidance.settings import UNSET, Settings
from usv_dnn_supervisor.moos.files.lines import Line, lines_of, read_text, refuse_template
from usv_dnn_supervisor.moos.points import parse_point, parse_points
from usv_dnn_supervisor.moos.text import excerpt, number, truth

MAX_POINTS_IN_FILE = 200_000

_SPELLINGS = {
    "descriptor": "name",
    "radius": "capture_radius",
    "nm_radius": "slip_radius",
    "polygon": "points",
    "xpoints": "points",
    "wpt_status_var": "wpt_status",
    "wpt_index_var": "wpt_index",
    "shortest_tour": "greedy_tour",
    "ipf-type": "ipf_type",
    "priwt": "pwt",
    "priority": "pwt",
    "end_flag": "endflag",
}


def key_of(line: Line) -> str:
    """The line's key, in the one spelling that we use for it."""
    return _SPELLINGS.get(line.key, line.key)


@dataclass(frozen=True)
class Block:
    """One `Behavior = ...` line with the lines in its braces."""

    head: Line
    lines: tuple[Line, ...]
    end: Line  # its closing brace

    @property
    def kind(self) -> str:
        """Such as `BHV_Loiter`."""
        return self.head.value

    def line(self, key: str) -> Line | None:
        """The last line with this key, which is the one that counts."""
        return next((line for line in reversed(self.lines) if key_of(line) == key), None)

    def value(self, key: str, default: str = "") -> str:
        """The value on that line."""
        line = self.line(key)
        return line.value if line else default


@dataclass(frozen=True)
class WaypointBlock(Block):
    """A `BHV_Waypoint` block with what it means. It has no points if they come only under way."""

    behaviour: Behaviour

    @property
    def status_variable(self) -> str:
        """Where it posts what `WPT_STAT` usually holds; empty if it is silenced."""
        return self._posted_as(self.value("wpt_status", "WPT_STAT"))

    @property
    def index_variable(self) -> str:
        """The same for `WPT_INDEX`."""
        return self._posted_as(self.value("wpt_index", "WPT_INDEX"))

    def _posted_as(self, name: str) -> str:
        if name.lower() == "silent":
            return ""
        if suffix := self.value("post_suffix"):
            name += "_" + suffix.removeprefix("_")
        for line in self.lines:
            old, _, new = line.value.partition(",")
            if line.key == "post_mapping" and old.strip() == name:
                return "" if new.strip().lower() == "silent" else new.strip()
        return name


@dataclass(frozen=True)
class BehaviourFile:
    """All behaviours of a file, in its order."""

    waypoints: tuple[WaypointBlock, ...]
    others: tuple[Block, ...]

    @classmethod
    def joined(cls, files: Sequence["BehaviourFile"]) -> "BehaviourFile":
        """What a helm with all these files has."""
        waypoints = tuple(block for file in files for block in file.waypoints)
        return cls(waypoints, tuple(block for file in files for block in file.others))

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Those of every type."""
        return (*self.waypoints, *self.others)

    @property
    def behaviours(self) -> tuple[Behaviour, ...]:
        """The waypoint behaviours."""
        return tuple(block.behaviour for block in self.waypoints)

    def named(self, name: str | None, path: Path) -> list[WaypointBlock]:
        """The waypoint blocks of this name, or all; raises `InputError` about `path` if none."""
        blocks = [b for b in self.waypoints if not name or b.behaviour.name.lower() == name.lower()]
        if not self.waypoints:
            raise InputError(f"{path} has no BHV_Waypoint behaviour")
        if not blocks:
            names = ", ".join(behaviour.name for behaviour in self.behaviours)
            raise InputError(f"{path} has no waypoint behaviour named {name}; it has {names}")
        return blocks


def read_bhv(path: Path) -> BehaviourFile:
    """The file's behaviours; raises `InputError` with the file, the line and the cause."""
    return parse_bhv(path, read_text(path))


def parse_bhv(path: Path, text: str) -> BehaviourFile:
    """The same, from the file's text."""
    lines = lines_of(path, text, continued=True)
    refuse_template(lines)
    blocks = list(_blocks(lines))
    if not blocks:
        raise InputError(f"{path} has no `Behavior = ...` block; is it a behaviour file?")
    _limit_points(lines)
    sails = [block.kind.lower() == "bhv_waypoint" for block in blocks]
    return BehaviourFile(
        tuple(_waypoint(block) for block, ours in zip(blocks, sails, strict=True) if ours),
        tuple(block for block, ours in zip(blocks, sails, strict=True) if not ours),
    )


def _limit_points(lines: list[Line]) -> None:
    """A short line can generate a long route, so the size of the file does not bound the work."""
    total = 0
    for line in lines:
        if key_of(line) == "points":
            with suppress(InputError):  # the behaviour's own reader names the cause, if it is ours
                total += len(parse_points(line.value))
            if total > MAX_POINTS_IN_FILE:
                raise line.error(
                    f"the file has more than the limit of {MAX_POINTS_IN_FILE:,} points"
                )


def _braces_apart(lines: list[Line]) -> Iterator[Line]:
    for line in lines:
        text = line.text
        if text.startswith("#"):
            continue
        first = text[0] if text[0] in "{}" else ""
        text = text.removeprefix(first)
        opens_or_closes = text.endswith("{") or text.count("}") > text.count("{")
        last = text[-1] if opens_or_closes and text[-1] in "{}" else ""
        for part in (first, text.removesuffix(last).strip(), last):
            if part:
                yield line._replace(text=part)


def _blocks(lines: list[Line]) -> Iterator[Block]:
    """The behaviours, without what lies between them: initial values and modes."""
    stream = _braces_apart(lines)
    for head in stream:
        if not _is_head(head):
            continue
        brace = next(stream, None)
        if brace is None or brace.text != "{":
            raise head.error(f"{excerpt(head.text)} must be followed by {{")
        body = []
        line = next(stream, None)
        while line and line.text not in ("{", "}") and not _is_head(line):
            body.append(line)
            line = next(stream, None)
        if line is None or line.text != "}":
            raise head.error(f"the block of {excerpt(head.text)} has no closing }}")
        yield Block(head, tuple(body), line)


def _is_head(line: Line) -> bool:
    return bool(re.fullmatch("behaviou?r", line.key))


def _waypoint(block: Block) -> WaypointBlock:
    behaviour = Behaviour(name="bhv_waypoint", points=(), speed=0.0)
    added: list[Point] = []
    reverse, use_alt, alt_speed = False, False, None
    for line in block.lines:
        key, value = key_of(line), line.value
        try:
            if "=" not in line.text:
                raise InputError("expected `key = value`; a continued line needs a \\ before it")
            if key == "order":
                reverse = _reversed(value.lower(), reverse)
            elif key == "use_alt_speed":
                use_alt = truth(value)
            elif key == "speed_alt":
                alt_speed = _at_least_zero(number(value))
            elif key == "newpt":
                added += () if reverse else parse_point(value)
            else:
                added = [] if key in ("point", "points") else added
                behaviour = with_setting(behaviour, key, value)
        except InputError as error:
            raise line.error(f"{key if '=' in line.text else excerpt(key)}: {error}") from None

    points = (*behaviour.points, *added)
    behaviour = replace(
        behaviour,
        points=points[::-1] if reverse else points,
        speed=alt_speed if use_alt and alt_speed is not None else behaviour.speed,
    )
    return WaypointBlock(block.head, block.lines, block.end, behaviour)


def _reversed(order: str, reverse: bool) -> bool:
    orders = {"normal": False, "reverse": True, "reversed": True, "toggle": not reverse}
    if order not in orders:
        raise InputError(f"{excerpt(order)} is neither normal nor reverse")
    return orders[order]


def _at_least_zero(value: float) -> float:
    if value < 0:
        raise InputError(f"{value:g} is negative, which the helm refuses")
    return value


def _above_zero(value: float) -> float:
    if value <= 0:
        raise InputError(f"{value:g} is not above 0, which the helm refuses")
    return value


def _lead(value: str) -> float:
    return number(value) if number(value) > 0 else UNSET


def _repeats(value: str) -> float:
    return math.inf if value.lower() == "forever" else int(_at_least_zero(number(value)))


# For each key that concerns the route or the settings: the field that it sets, and its reader.
_FIELDS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "name": ("name", str),
    "updates": ("update_variable", str),
    "points": ("points", parse_points),
    "point": ("points", parse_point),
    "speed": ("speed", lambda value: _at_least_zero(number(value))),
    "repeat": ("repeats", _repeats),
    "lead_to_start": ("lead_to_start", truth),
    "capture_line": ("capture_line", truth),
    "slip_radius": ("slip_radius", lambda value: _at_least_zero(number(value, unit=True))),
    "lead": ("lead", _lead),
    "lead_damper": ("damper", lambda value: _above_zero(number(value, unit=True))),
    "capture_radius": ("capture_radius", lambda value: _above_zero(number(value, unit=True))),
}


def with_setting(behaviour: Behaviour, key: str, value: str) -> Behaviour:
    """The behaviour after one `key = value`; most keys concern neither route nor settings."""
    key = _SPELLINGS.get(key, key)
    if (key, value.lower()) == ("capture_line", "absolute"):
        settings = behaviour.settings._replace(capture_radius=0.0)
        return replace(behaviour, settings=settings, capture_line=True, slip_radius=0.0)
    if key not in _FIELDS:
        return behaviour
    field, read = _FIELDS[key]
    change = {field: read(value)}
    if field in Settings._fields:
        change = {"settings": behaviour.settings._replace(**change)}
    return replace(behaviour, **change)
