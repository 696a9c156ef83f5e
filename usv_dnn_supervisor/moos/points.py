"""A route or a point, in every form that `BHV_Waypoint` takes."""

import math
import re
from functools import lru_cache

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.moos.patterns import MAX_POINTS, PATHS, POLYGONS, PatternSpec
from usv_dnn_supervisor.moos.text import excerpt, fields, number

# Items such as `label,home` may stand between the points of a list. They are only for drawing.
_DRAWING = re.compile(
    r"(label|type|msg|id|time|dur|duration|active|v?source|fill_transparency"
    r"|(vertex|edge)_size|(vertex|edge|label|fill)_color),"
)
_BRACED = re.compile(r"(?:^|,)pts=\{([^{}]*)(\}?)")
_NAMED = re.compile(r"(?:^|,)format=(\w+)|^(\w+)::?")

# The fields of the patterns that may be written as bare numbers.
_IN_ORDER = {
    "zigzag": ("x", "y", "angle", "length", "period", "amplitude", "snap"),
    "radial": ("x", "y", "radius", "pts", "snap"),
}


@lru_cache(maxsize=8)  # the helm repeats the whole route with every change of a setting
def parse_points(text: str, boat: Point = (0.0, 0.0)) -> tuple[Point, ...]:
    """The value of `points` or `polygon`; raises `InputError` with the cause, but no place.

    A generated polygon starts at its corner nearest to `boat`. While the helm reads its file, it
    takes the boat to be at the origin. `start` and `empty` give no points.
    """
    text = _compact(text)
    if text in ("start", "empty"):
        return ()
    if braced := _BRACED.search(text):
        if not braced[2]:
            raise InputError("pts={ has no closing }")
        return _listed(braced[1])
    named = _NAMED.search(text)
    if not named:
        return _listed(text)
    name, rest = (named[1], text) if named[1] else (named[2], text[named.end() :])
    if name in ("pts", "points"):
        return _listed(rest)
    if name in PATHS:
        return tuple(PATHS[name](_spec(name, rest)))
    if name in POLYGONS:
        corners = POLYGONS[name](_spec(name, rest))
        first = min(range(len(corners)), key=lambda at: math.dist(boat, corners[at]))
        return (*corners[first:], *corners[:first])
    known = ", ".join([*PATHS, *POLYGONS])
    raise InputError(f"{excerpt(name)} is not a pattern that the helm sails; those are {known}")


def parse_point(text: str) -> tuple[Point, ...]:
    """The value of `point` or `newpt`: one point, or none for `start` and `empty`."""
    text = _compact(text)
    if "=" in text:
        spec = PatternSpec("point", fields(text))
        x, y = spec.centre
        return ((x + spec.get("shiftx", default=0), y + spec.get("shifty", default=0)),)
    return parse_points(text if "," in text else text.replace(":", ","))[-1:]


def _compact(text: str) -> str:
    # Blanks between two numbers stay, so that `10 20` is refused and not read as 1020.
    return re.sub(r" ?([,:={}]) ?", r"\1", " ".join(text.lower().split()))


def _spec(name: str, text: str) -> PatternSpec:
    if name in _IN_ORDER and "=" not in text:
        return PatternSpec(name, dict(zip(_IN_ORDER[name], text.split(","), strict=False)))
    return PatternSpec(name, fields(text))


def _listed(text: str) -> tuple[Point, ...]:
    items = [item for item in text.split(":") if item and not _DRAWING.match(item)]
    if not items:
        raise InputError("it has no points")
    if len(items) > MAX_POINTS:
        raise InputError(f"it has more than the limit of {MAX_POINTS:,} points")
    return tuple(_vertex(item) for item in items)


def _vertex(item: str) -> Point:
    x, y, *more = (*item.split(","), "")
    # A depth and a tag may follow, but a second number would be a point that lost its colon.
    if any(re.fullmatch(r"[-+0-9. ]+", tag) for tag in more[1:]):
        raise InputError(f"{excerpt(item)} is not a point x,y; put a colon between points")
    try:
        return number(x.removeprefix("x=")), number(y.removeprefix("y="))
    except InputError as error:
        raise InputError(f"{excerpt(item)} is not a point x,y: {error}") from None
