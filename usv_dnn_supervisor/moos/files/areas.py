"""The operating regions and the obstacles that a mission's files give."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.moos.files.bhv import BehaviourFile, Block
from usv_dnn_supervisor.moos.files.lines import Line
from usv_dnn_supervisor.moos.files.mission import Mission
from usv_dnn_supervisor.moos.points import parse_points
from usv_dnn_supervisor.moos.text import fields, number


class Area(NamedTuple):
    """A convex polygon to keep inside of, or out of."""

    name: str
    place: str  # its file and line
    corners: tuple[Point, ...]  # none if they cannot be read
    keep_inside: bool
    margin: float = 0.0  # m by which a region reaches beyond its polygon


def areas_in(file: BehaviourFile, mission: Mission | None = None) -> Iterator[Area]:
    """Those that are written down. One that is posted under way cannot be known."""
    for block in file.others:
        kind, name = block.kind.lower(), block.value("name", block.kind)
        if kind.startswith("bhv_opregion"):
            yield from _regions(block, name)
        elif kind.startswith("bhv_avoidobstacle") and (
            line := block.line("points") or block.line("poly")
        ):
            yield _area(name, line, keep_inside=False)
    for _, config in mission.programs("pObstacleMgr") if mission else ():
        for line in config.every("given_obstacle", "given_obstable"):
            yield _area(fields(line.value).get("label", "obstacle"), line, keep_inside=False)


def _regions(block: Block, name: str) -> Iterator[Area]:
    """The innermost polygon at which the behaviour acts: `BHV_OpRegionV24` has up to three."""
    core = block.line("core_poly") or block.line("points")
    for action in ("save", "halt"):
        with suppress(InputError):
            if core and (margin := number(block.value(f"{action}_dist", "-1"))) >= 0:
                yield _area(name, core, keep_inside=True, margin=margin)
                return
        if line := block.line(f"{action}_poly"):
            yield _area(name, line, keep_inside=True)
            return
    if core:
        yield _area(name, core, keep_inside=True)


def _area(name: str, line: Line, *, keep_inside: bool, margin: float = 0.0) -> Area:
    corners: tuple[Point, ...] = ()
    with suppress(InputError):
        corners = parse_points(line.value)
    enclosed = len(set(corners)) >= 3
    return Area(name, line.place, corners if enclosed else (), keep_inside, margin)
