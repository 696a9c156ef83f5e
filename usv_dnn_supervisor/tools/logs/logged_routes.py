"""Which route each waypoint behaviour had, and when, from what a log holds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.moos.points import parse_points
from usv_dnn_supervisor.moos.protocol.helm_strings import BehaviourSettings

TICK_S = 0.05  # what the helm posts in one tick is stamped within this
ROUNDING = 0.051  # m: `BHV_SETTINGS` has one decimal
_LABEL = re.compile(r"(?:^|,)label=([^,]*)")


class Drawing(NamedTuple):
    """One `VIEW_SEGLIST`. The helm draws a route when it takes it up, and erases it after."""

    time: float
    label: str
    points: tuple[Point, ...]  # none where it is erased


class Change(NamedTuple):
    """A behaviour as it is from this time on."""

    time: float
    behaviour: Behaviour


def drawings_in(posts: Sequence[tuple[float, str]], names: Sequence[str]) -> list[Drawing]:
    """Those of these behaviours; where no behaviour is known, all that have a label."""
    drawings = []
    for time, text in posts:
        label = _LABEL.search(text)
        if label and (not names or owner(label[1], names)):
            with suppress(InputError):
                points = () if "active=false" in text else parse_points(text)
                drawings.append(Drawing(time, label[1], points))
    return drawings


def owner(label: str, names: Sequence[str]) -> str:
    """The behaviour that draws under this label, which is `vehicle_behaviour`; empty if none."""
    return max((name for name in names if f"_{label}".endswith(f"_{name}")), key=len, default="")


@lru_cache(maxsize=8)
def _same_route(one: tuple[Point, ...], other: tuple[Point, ...]) -> bool:
    return len(one) == len(other) > 0 and np.abs(np.subtract(one, other)).max() <= ROUNDING


def changes_of(
    first: Mapping[str, Behaviour],
    settings: Sequence[tuple[float, BehaviourSettings]],
    drawings: Sequence[Drawing],
) -> Iterator[Change]:
    """Each behaviour as it is at `first`, and then after every post that tells of it.

    A route that stays the same keeps its tuple of points, at the finest precision that is logged.
    """
    current = dict(first)
    drawn = [
        (time, owner(label, list(first)), points) for time, label, points in drawings if points
    ]
    finest = {(name, len(points)): points for _, name, points in drawn}
    posts: list[tuple[float, str, tuple[Point, ...], Behaviour | None]] = [
        *((-np.inf, name, known.points, known) for name, known in first.items()),
        *((time, b.name, b.points, b) for time, (b, *_) in settings),
        *((time, name, points, None) for time, name, points in drawn if name),
    ]
    for time, name, points, posted in sorted(posts, key=lambda post: post[0]):
        candidates = (current[name].points, finest.get((name, len(points)), ()))
        route = next((c for c in candidates if c is points or _same_route(c, points)), points)
        if posted or route is not current[name].points:
            current[name] = replace(posted or current[name], points=route)
            yield Change(time - TICK_S, current[name])
