"""A user's own mission as a scenario, with all in it that moves a boat and that we leave out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import dist, inf
from pathlib import Path

from usv_dnn_supervisor.moos.files.bhv import BehaviourFile, WaypointBlock, key_of, read_bhv
from usv_dnn_supervisor.moos.files.lines import Line
from usv_dnn_supervisor.moos.files.mission import Config, Mission, read_mission
from usv_dnn_supervisor.moos.files.trim_block import find_trim
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.mission_boat import (
    helm_speed,
    mission_boat,
    program,
    sea_of,
    start_of,
    tick_rate,
)
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

MAX_HOURS = 200.0  # of sailing with navigation at 2 Hz; with faster, it is less
MAX_STEPS = 100_000
STALE_S = 2.0  # pMarinePID stops the boat when the helm or navigation is silent for so long

_OFF = ("false", "off", "no", "0", "0.0", "zaic", "zaic_spd", "no-time-limit", "-1", "disallowed")
_NOT_MODELLED = {
    "uSimMarine": (
        *("turn_radius", "turn_spd_map_null_speed", "turn_spd_map_null_rate", "wind_conditions"),
        *("polar_plot", "thrust_map_fan", "thrust_mode_diff", "thrust_mode_reverse", "wormhole"),
        *("dual_state", "sim_pause", "sim_instability", "depth_control", "iteratemode"),
    ),
    "pMarinePID": (
        *("sim_instability", "depth_control", "output_suffix", "iteratemode"),
        *("reset_heading_i_at_zero_error", "reset_heading_i_at_new_desired"),
        *("reset_speed_i_at_zero_error", "reset_speed_i_at_new_desired"),
    ),
    "pHelmIvP": ("helm_prefix", "iteratemode"),
}
_NOT_MODELLED_IN_BEHAVIOUR = (
    *("lead_condition", "end_spd", "greedy_tour", "ipf_type", "duration", "currix", "templating"),
)
_DISTURBANCE = r"(USM_)?(DRIFT|FORCE)_\w+|ROTATE_SPEED|USM_RESET"


@dataclass(frozen=True)
class MissionScenario:
    """What is sailed, and how that differs from the mission."""

    scenario: Scenario
    not_modelled: tuple[str, ...]  # each names its file and line
    notes: tuple[str, ...]
    trims: bool = False  # it has a trim block that the bridge would use


def mission_scenario(
    path: Path,
    usual_length: float,
    behaviour: str | None = None,
    boat: Boat | None = None,
    bhv: Path | None = None,
) -> MissionScenario:
    """One waypoint behaviour of the mission, from the simulator's start and in its drift.

    `boat` takes the place of the mission's simulator and autopilot, and `bhv` of its helm's file.
    """
    mission = read_mission(path)
    _, helm = program(mission, "pHelmIvP")
    paths = [bhv] if bhv else behaviour_files(mission, "give the file with --bhv")
    file = BehaviourFile.joined([read_bhv(path) for path in paths])
    block = _chosen(file, behaviour, path)
    speed = helm_speed(helm, block.behaviour.speed)
    simulators = [config for _, config in mission.programs("uSimMarine")]
    simulator = simulators[0] if simulators else Config("", helm.head, ())
    if boat:
        boat = replace(boat, name=mission.community or boat.name, helm_rate=tick_rate(helm))
    else:
        boat = mission_boat(mission, platform_length(mission, usual_length))
    scenario = Scenario(
        boat, replace(block.behaviour, speed=speed), start_of(simulator), sea_of(simulator)
    )
    scenario = within_limit(scenario, block)
    notes = list(_notes(mission, scenario, block, file))
    trim = find_trim(file)
    notes += filter(None, [obstacle := trim and trim.obstacle(block)])
    if trim and not obstacle:
        file = replace(file, others=tuple(other for other in file.others if other != trim.block))
    not_modelled = tuple(_not_modelled(mission, block, file))
    return MissionScenario(scenario, not_modelled, tuple(notes), obstacle == "")


def behaviour_files(mission: Mission, cure: str) -> list[Path]:
    """Those of its helm. `cure` ends the message if one is missing."""
    _, helm = program(mission, "pHelmIvP")
    if not (lines := helm.every("behaviors")):
        raise helm.head.error(f"{helm.name} has no `behaviors = FILE` line; {cure}")
    for line in lines:
        if not (path := line.path.parent / line.value).is_file():
            raise line.error(f"{path} is missing; generate it, or {cure}")
    return [line.path.parent / line.value for line in lines]


def _chosen(file: BehaviourFile, name: str | None, path: Path) -> WaypointBlock:
    """The one so named, or else the first that has a leg to follow."""
    blocks = file.named(name, path)
    block = max(blocks, key=lambda b: min(len(b.behaviour.points) + b.behaviour.lead_to_start, 2))
    behaviour = block.behaviour
    if not behaviour.points:
        raise block.head.error(f"{behaviour.name} gets its points only under way: no route to sail")
    if len(behaviour.points) == 1 and not behaviour.lead_to_start:
        raise block.head.error(
            f"{behaviour.name} has one waypoint and no lead_to_start, so no leg to track"
        )
    return block


def platform_length(mission: Mission, usual: float) -> float:
    """The boat's length as `pNodeReporter` has it, or else the usual one."""
    for _, config in mission.programs("pNodeReporter"):
        if 0.3 <= (length := config.number("platform_length", default=0.0)) <= 100:
            return length
    return usual


def within_limit(scenario: Scenario, block: WaypointBlock) -> Scenario:
    """Refuses a route that takes too long. A count such as `repeat = 99999` means for ever."""
    behaviour, boat = scenario.behaviour, scenario.boat
    if behaviour.speed <= 0:
        raise block.head.error(f"{behaviour.name} has no speed above 0")
    points, metres_an_hour = behaviour.points, 3600 * behaviour.speed
    way_there = dist(scenario.start[:2], points[0]) / metres_an_hour
    lap = sum(dist(a, b) for a, b in pairwise((*points, points[0]))) / metres_an_hour
    limit = MAX_HOURS * min(2 * boat.steps_per_fix / boat.step_rate, 1)
    if way_there + lap > limit:
        raise block.head.error(
            f"{behaviour.name} would take {way_there + lap:,.0f} hours; the limit is {limit:,.3g}"
        )
    if lap * behaviour.repeats > limit or behaviour.steps > MAX_STEPS:
        return replace(scenario, behaviour=replace(behaviour, repeats=inf))
    return scenario


def not_modelled_by(mission: Mission) -> list[str]:
    """The lines of its simulator, autopilot and helm that we leave out."""
    return list(map(_quoted, _in_programs(mission)))


def _in_programs(mission: Mission) -> list[Line]:
    lines = [
        line
        for family, keys in _NOT_MODELLED.items()
        for _, config in mission.programs(family)[:1]
        for line in config.every(*keys)
    ]
    return [line for line in lines if line.value.lower() not in _OFF]


def _not_modelled(mission: Mission, block: WaypointBlock, file: BehaviourFile) -> Iterator[str]:
    lines = _in_programs(mission) + _unmodelled(block)
    for line in program(mission, "pHelmIvP")[1].every("domain"):
        name, *grid = re.split(r"[\s,:]+", line.value.lower())
        lines += [line] if name == "course" and grid[:3] != ["0", "359", "360"] else []

    # Scripts and flags that retune the behaviour or stir the water.
    variable = re.escape(block.behaviour.update_variable) or _DISTURBANCE
    posts = re.compile(rf"\b({_DISTURBANCE}|{variable})\b")
    scripts = [line for _, config in mission.programs("uTimerScript") for line in config.lines]
    flags = [line for b in (*file.waypoints, *file.others) for line in b.lines]
    lines += [line for line in scripts if line.key == "event" and posts.search(line.value)]
    lines += [line for line in flags if line.key.endswith("flag") and posts.search(line.value)]
    lines += [config.head for _, config in mission.programs("uSimCurrent")]
    lines += [other.head for other in file.others if other.kind.lower() != "bhv_timer"]
    return map(_quoted, lines)


def not_modelled_in(block: WaypointBlock) -> list[str]:
    """The lines of one behaviour that the simulator leaves out."""
    return list(map(_quoted, _unmodelled(block)))


def _unmodelled(block: WaypointBlock) -> list[Line]:
    lines = (line for line in block.lines if key_of(line) in _NOT_MODELLED_IN_BEHAVIOUR)
    return [line for line in lines if line.value.lower() not in _OFF]


def _quoted(line: Line) -> str:
    return f"{line.place}: {' '.join(line.text.split())}"


def _notes(
    mission: Mission, scenario: Scenario, block: WaypointBlock, file: BehaviourFile
) -> Iterator[str]:
    behaviour, boat = scenario.behaviour, scenario.boat
    if others := [other.behaviour.name for other in file.waypoints if other is not block]:
        yield f"only {behaviour.name} is sailed; --behaviour takes {', '.join(others)}"
    if behaviour.endless:
        never = "never ends" if block.behaviour.endless else "repeats too often to be sailed whole"
        yield f"{behaviour.name} {never}, so it is sailed for one cycle"
    if abs(behaviour.speed - block.behaviour.speed) > 1e-6:
        wanted = block.behaviour.speed
        yield f"the helm's domain makes {behaviour.speed:g} m/s of the speed {wanted:g}"
    for name, config in mission.programs("uSimMarine")[:1]:
        if name.lower() != "usimmarinev22":
            for line in config.every("turn_spd_loss", "max_speed"):
                yield f"{line.place}: {name} ignores {line.key}, and so do we"
    if max(boat.steps_per_fix / boat.step_rate, 1 / boat.helm_rate) >= STALE_S:
        yield "at these rates pMarinePID keeps stopping for stale input, which is not modelled"
