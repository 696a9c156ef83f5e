"""The voyage that each behaviour of a mission is planned as: which boat, from where, how fast."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.moos.files.bhv import WaypointBlock
from usv_dnn_supervisor.moos.files.lines import Line
from usv_dnn_supervisor.sim.scenarios import family
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.estimated_boat import estimated_boat
from usv_dnn_supervisor.sim.scenarios.mission_boat import (
    helm_speed,
    mission_boat,
    sea_of,
    start_of,
    tick_rate,
)
from usv_dnn_supervisor.sim.scenarios.mission_scenario import not_modelled_by, within_limit
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start
from usv_dnn_supervisor.tools.planning.files import MissionFiles

PROFILE, SIMULATED, USUAL = "profile", "simulated", "usual"
USUAL_BOATS = 48
LONGEST_WAY_THERE_S = 300.0  # from a start that nobody has given
MOST_LEGS, MOST_SECONDS = 200, 7200.0  # beyond either, no further lap is sailed


class Wishes(NamedTuple):
    """What the user has given, which counts before the files."""

    length: float
    profile: Profile | None = None
    speed: float | None = None
    current: Point | None = None
    start: Point | None = None


@cache
def usual_boats(length: float, speed: float, helm_rate: float | None) -> tuple[Boat, ...]:
    """Boats of the family that have this length and cruise at this speed; always the same ones."""
    random = Random(0)
    boats = (
        family.draw_hull_boat(random, "usual", length, speed=speed)[0]
        if count % 4
        else family.draw_sim_marine(random, "usual", length, speed)[0]
        for count in range(USUAL_BOATS)
    )
    return tuple(replace(boat, helm_rate=helm_rate or boat.helm_rate) for boat in boats)


@dataclass(frozen=True)
class Setting:
    """What all behaviours of one mission share."""

    files: MissionFiles
    wishes: Wishes
    simulated: Boat | None  # the mission's own, if it has a simulator and there is no profile
    start: Start | None
    sea: Sea
    helm_rate: float | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, files: MissionFiles, wishes: Wishes) -> "Setting":
        """Takes from the mission's simulator, if it has one, whatever the user has not given."""
        if wishes.profile:
            estimated_boat(wishes.profile, 1.0)  # a damaged one is refused, once for all behaviours
        boat, start, sea, notes = None, None, Sea(), []
        for _, simulator in files.mission.programs("uSimMarine")[:1] if files.mission else ():
            try:
                start, sea = start_of(simulator), sea_of(simulator)
                if files.mission and not wishes.profile:
                    notes += [f"not modelled: {line}" for line in not_modelled_by(files.mission)]
                    boat = mission_boat(files.mission, wishes.length)
            except InputError as error:
                notes.append(f"the mission's simulator is left out: {error}")
        sea = Sea(*wishes.current) if wishes.current else sea
        rate = tick_rate(files.helm) if files.helm else None
        return cls(files, wishes, boat, None if wishes.start else start, sea, rate, tuple(notes))

    @property
    def kind(self) -> str:
        """Which boat is sailed."""
        return PROFILE if self.wishes.profile else SIMULATED if self.simulated else USUAL

    def usual(self, speed: float) -> tuple[Boat, ...]:
        """The boats that the real one may be like; none if it has a profile."""
        return () if self.wishes.profile else usual_boats(self.wishes.length, speed, self.helm_rate)

    def speed_of(self, behaviour: Behaviour) -> float:
        """What the helm will order."""
        helm = self.files.helm
        return self.wishes.speed or (helm_speed(helm, behaviour.speed) if helm else behaviour.speed)

    def voyages(self, blocks: Sequence[WaypointBlock]) -> Iterator[Scenario | str]:
        """For each block its voyage, or why it has none."""
        ends: dict[Line, Sequence[Point] | None] = {}
        last: Sequence[Point] | None = None
        for block in self.files.behaviours.waypoints:
            points = block.behaviour.points
            ends[block.head], last = last, points[-2:] if len(points) > 1 else last
        for block in blocks:
            try:
                yield self._voyage(block, ends[block.head])
            except InputError as error:
                yield str(error)

    def _voyage(self, block: WaypointBlock, before: Sequence[Point] | None) -> Scenario:
        behaviour, speed = block.behaviour, self.speed_of(block.behaviour)
        if not behaviour.points:
            raise InputError(f"{behaviour.name} gets its points only under way")
        if speed <= 0:
            raise InputError(f"{behaviour.name} has no speed")
        points = behaviour.points
        lap = sum(math.dist(*leg) for leg in pairwise((*points, points[0]))) / speed
        laps = int(min(MOST_LEGS / len(points), MOST_SECONDS / (lap or 1.0)))
        if max(laps, 1) <= behaviour.repeats < math.inf:
            behaviour = replace(behaviour, repeats=laps - 1 if laps > 1 else math.inf)

        boat = self.simulated or Boat(length=self.wishes.length)
        if profile := self.wishes.profile:
            boat = estimated_boat(profile, speed)
            boat = replace(
                boat, length=self.wishes.length, helm_rate=self.helm_rate or boat.helm_rate
            )
        start = self._start(points[0], speed, before if len(points) == 1 else None)
        return within_limit(Scenario(boat, replace(behaviour, speed=speed), start, self.sea), block)

    def _start(self, first: Point, speed: float, before: Sequence[Point] | None) -> Start:
        """A lone waypoint is a way home, from the end of the route before it in the file."""
        if before:
            (ax, ay), (x, y) = before
            return Start(x, y, math.atan2(y - ay, x - ax), speed)
        if self.start:
            return self.start
        x, y = self.wishes.start or (0.0, 0.0)
        yaw, way = math.atan2(first[1] - y, first[0] - x), math.dist((x, y), first)
        ahead = 0.0 if self.wishes.start else max(way - LONGEST_WAY_THERE_S * speed, 0.0)
        return Start(x + ahead * math.cos(yaw), y + ahead * math.sin(yaw), yaw, speed)
