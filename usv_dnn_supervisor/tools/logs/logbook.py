"""A voyage as its log tells it: the track, and the leg that the helm was on at each fix."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.fix_check import FROZEN_S
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.moos.can_act import Observed, Obstacles, obstacles
from usv_dnn_supervisor.moos.files.alog import Posts, Wanted, read_alog
from usv_dnn_supervisor.moos.files.bhv import BehaviourFile, WaypointBlock
from usv_dnn_supervisor.moos.protocol.helm_strings import (
    BehaviourSettings,
    WaypointStatus,
    parse_names,
    parse_settings,
    parse_status,
    parse_update_variables,
)
from usv_dnn_supervisor.tools.logs.companions import shared_seconds
from usv_dnn_supervisor.tools.logs.logged_routes import (
    Change,
    Drawing,
    changes_of,
    drawings_in,
    owner,
)
from usv_dnn_supervisor.tools.logs.progress import (
    IDLE,
    LoggedProgress,
    Positions,
    Sighting,
    inferred,
    reported,
)
from usv_dnn_supervisor.tools.logs.scoring import Fixes, Passage

FIX_S = 0.05  # faster navigation is thinned to this
GAP_S = 10.0  # a longer time between fixes is not scored
LEAST_WAY = 2.0  # m; a boat that stays within this is not sailing, whatever the helm orders


def navigation(name: str) -> Wanted:
    """A variable such as `NAV_X`."""
    return Wanted(name, FIX_S, one_writer=True)


def _status(name: str) -> Wanted:
    return Wanted(name, until="d")  # from `dist` on it changes all the time, and we need none of it


_WANTED = (
    *map(navigation, ("NAV_X", "NAV_Y")),
    *map(Wanted, ("BHV_SETTINGS", "VIEW_SEGLIST", "IVPHELM_ALLSTOP", "IVPHELM_BHV_ACTIVE")),
    *map(Wanted, ("IVPHELM_LIFE_EVENT", "IVPHELM_UPDATEVARS")),
    _status("WPT_STAT"),
    Wanted("statuses", holding=",behavior-name="),
    Wanted("WPT_INDEX", 0),
    Wanted("DESIRED_RUDDER", 1.0),
)


@dataclass(frozen=True)
class Logbook:
    """One log, read."""

    path: Path
    vehicle: str  # empty if the log does not say
    fixes: Fixes
    passages: list[Passage]
    settings: list[tuple[float, Behaviour]]  # as the helm posted them
    posts: dict[str, Posts]
    notes: list[str]
    shared: Array  # for each fix, the seconds of it in which another behaviour steered as well
    obstacles: dict[str, Obstacles]  # to our acting on each behaviour that was sailed


def read_logbook(
    path: Path, file: BehaviourFile | None = None, also: Sequence[Wanted] = ()
) -> Logbook:
    """Reads a log. Its behaviour `file` gives what the log does not."""
    blocks = file.waypoints if file else ()
    posts = read_alog(path, [*_WANTED, *also])
    track, notes = _track(path, posts)
    readings = {text: parse_settings(text) for text in posts["BHV_SETTINGS"].texts}
    settings = [
        (t, read) for t, text in posts["BHV_SETTINGS"].changes() if (read := readings[text])
    ]

    sources: list[WaypointBlock | BehaviourSettings] = [*blocks, *(read for _, read in settings)]
    variables = {source.behaviour.name: source for source in sources}
    named = {"WPT_STAT", *(source.status_variable for source in variables.values())} - {""}
    if others := [_status(name) for name in {*named, *posts["statuses"].texts} - {"WPT_STAT"}]:
        posts |= read_alog(path, others)
    status_names = _status_variables(named, posts)
    statuses = [s for name in status_names for s in map(parse_status, posts[name].texts) if s]

    first = _first_behaviours(blocks, settings, statuses)
    drawings = drawings_in(posts["VIEW_SEGLIST"].changes(), list(first))
    if not first and len(posts["WPT_INDEX"].time):
        first = {d.label: Behaviour(d.label, (), speed=0.0) for d in drawings if d.points}
    changes = list(changes_of(first, settings, drawings))
    stops = list(_stops(posts, drawings, list(first)))
    breaks = [change.time for change in changes] + [stop.time for stop in stops]
    sightings = [seen for name in status_names for seen in reported(posts[name], breaks)]
    silent = [name for name in first if name not in {status.behaviour for status in statuses}]
    spells = _spells(silent, changes, drawings, track, sailed_any=bool(sightings))
    for behaviour, start, end in spells:
        sightings += inferred(behaviour, start, end, track, posts["WPT_INDEX"])
    notes += [
        f"the log has no status of {name}, so its legs are worked out from the track"
        for name in dict.fromkeys(behaviour.name for behaviour, _, _ in spells)
    ]

    progress = LoggedProgress([*changes, *stops, *sightings], track)
    if not progress.passages:
        raise InputError(f"{path} {_what_is_missing(progress, changes, posts)}")
    notes += [f"{name} ran on a route that the log lacks" for name in sorted(progress.routeless)]
    vehicle = next((status.vehicle for status in statuses if status.vehicle), "")
    posted = [(time, read.behaviour) for time, read in settings]
    fixes = _fixes(path, track, progress, notes)
    shared = shared_seconds(path, posts, file, fixes, progress.passages, posted)
    in_the_way = _obstacles(progress.passages, blocks, [read for _, read in settings], posts)
    return Logbook(
        path, vehicle, fixes, progress.passages, posted, posts, notes, shared, in_the_way
    )


def _obstacles(
    passages: Sequence[Passage],
    blocks: Sequence[WaypointBlock],
    settings: Sequence[BehaviourSettings],
    posts: dict[str, Posts],
) -> dict[str, Obstacles]:
    written = {block.behaviour.name: block for block in blocks}
    first = {read.behaviour.name: read for read in reversed(settings)}
    told = posts["IVPHELM_UPDATEVARS"].texts
    variables = {k: v for text in told for k, v in parse_update_variables(text).items()}
    return {
        name: obstacles(
            written.get(name), Observed(first.get(name), variables.get(name, "") if told else None)
        )
        for name in dict.fromkeys(passage.behaviour.name for passage in passages)
    }


def _status_variables(named: set[str], posts: dict[str, Posts]) -> list[str]:
    """Those that the settings name, and any other that alone tells of a behaviour of this boat."""
    chosen, behaviours, vehicles = [], set[str](), set[str]()
    found = sorted(set(posts["statuses"].texts) - named, key=lambda n: (-len(posts[n].time), n))
    for name in (*sorted(named), *found):
        statuses = [status for status in map(parse_status, posts[name].texts) if status]
        tells_of = {status.behaviour for status in statuses}
        boats = {status.vehicle for status in statuses} - {""}
        if name in named or (tells_of - behaviours and (not vehicles or boats <= vehicles)):
            chosen.append(name)
            behaviours |= tells_of
            vehicles |= boats
    return chosen


def _track(path: Path, posts: dict[str, Posts]) -> tuple[Positions, list[str]]:
    x, y = posts["NAV_X"], posts["NAV_Y"]
    if missing := [name for name in ("NAV_X", "NAV_Y") if len(posts[name].time) < 2]:
        raise InputError(
            f"{path} has no track: {' and '.join(missing)} must be logged, as in the .alog that "
            "pLogger writes on the vehicle"
        )
    notes = []
    if len(x.texts) > 1:
        notes.append(
            f"{' and '.join(x.texts)} each write NAV_X; where both do, {x.texts[0]} counts"
        )
    after = np.searchsorted(y.time, x.time).clip(1, len(y.time) - 1)
    both = np.minimum(abs(y.time[after] - x.time), abs(x.time - y.time[after - 1])) <= GAP_S / 2
    if both.sum() < 2:
        raise InputError(f"{path} has no track: NAV_X and NAV_Y are never logged together")
    return Positions(x.time[both], x.value[both], np.interp(x.time[both], y.time, y.value)), notes


def _first_behaviours(
    blocks: Sequence[WaypointBlock],
    settings: Sequence[tuple[float, BehaviourSettings]],
    statuses: Sequence[WaypointStatus],
) -> dict[str, Behaviour]:
    """What is known of each behaviour before the log tells its route."""
    first = {block.behaviour.name: block.behaviour for block in blocks}
    for _, read in settings:
        first.setdefault(read.behaviour.name, replace(read.behaviour, points=()))
    cycling = {status.behaviour for status in statuses if status.event == "cycled"}
    for _, name, *_ in statuses:
        repeats = math.inf if name in cycling else 0
        first.setdefault(name, Behaviour(name, (), speed=0.0, repeats=repeats))
    return first


def _stops(
    posts: dict[str, Posts], drawings: Sequence[Drawing], names: list[str]
) -> Iterator[Sighting]:
    for time, text in posts["IVPHELM_ALLSTOP"].changes():
        if text.lower() != "clear":
            yield Sighting(time, "", IDLE)
    for time, text in posts["IVPHELM_BHV_ACTIVE"].changes():
        yield from (Sighting(time, name, IDLE) for name in names if name not in parse_names(text))
    for time, label, points in drawings:
        if not points and (name := owner(label, names)):
            yield Sighting(time, name, IDLE)


def _spells(
    names: list[str],
    changes: Sequence[Change],
    drawings: Sequence[Drawing],
    track: Positions,
    *,
    sailed_any: bool,
) -> list[tuple[Behaviour, float, float]]:
    """When each of these behaviours ran: while its route was drawn, or else one throughout."""
    end = float(track.time[-1]) + GAP_S
    spells = []
    for name in names:
        own = [change for change in changes if change.behaviour.name == name]
        times = [change.time for change in own]
        drawn = [drawing for drawing in drawings if owner(drawing.label, names) == name]
        for drawing, until in zip(drawn, [*(d.time for d in drawn[1:]), end], strict=False):
            if drawing.points:
                behaviour = own[np.searchsorted(times, drawing.time, "right") - 1].behaviour
                spells.append((behaviour, drawing.time, until))
    if spells or sailed_any:
        return spells
    routes = [change for change in changes if len(change.behaviour.points) > 1]
    return [(behaviour, max(time, track.time[0]), end) for time, behaviour in routes[:1]]


def _what_is_missing(
    progress: LoggedProgress, changes: Sequence[Change], posts: dict[str, Posts]
) -> str:
    if progress.routeless:
        names = ", ".join(sorted(progress.routeless))
        return f"lacks the route of {names}: log BHV_SETTINGS, or give the file with --bhv"
    if any(change.behaviour.points for change in changes):
        active = {name for text in posts["IVPHELM_BHV_ACTIVE"].texts for name in parse_names(text)}
        if active:
            return (
                f"has no waypoint behaviour under way: the helm ran {', '.join(sorted(active))}, "
                "with no status such as WPT_STAT; give the behaviour file with --bhv"
            )
        return "has no waypoint behaviour under way: it has no WPT_STAT; was the helm deployed?"
    return "has no route: it has neither BHV_SETTINGS nor WPT_STAT; give the route with --bhv"


def _fixes(path: Path, track: Positions, progress: LoggedProgress, notes: list[str]) -> Fixes:
    time, x, y = track
    passage = progress.passage_at(time)
    weight = np.diff(time, append=time[-1])
    if lost := weight[(weight > GAP_S) & (passage >= 0)].sum():
        notes.append(f"{lost:,.0f} s without navigation are not scored")
    weight[weight > GAP_S] = 0.0

    place = np.cumsum((np.diff(x, append=np.inf) != 0) | (np.diff(y, append=np.inf) != 0))
    frozen = np.bincount(place, weight * (passage >= 0))[place] > FROZEN_S
    sailing = (passage >= 0) & ~frozen
    if weight[passage >= 0].sum() > FROZEN_S and not (
        sailing.any() and math.hypot(np.ptp(x[sailing]), np.ptp(y[sailing])) > LEAST_WAY
    ):
        raise InputError(
            f"in {path} the position never moves while the helm is on a leg: navigation is frozen, "
            "or the boat was not under way, so there is nothing to score or to learn from"
        )
    if stuck := weight[frozen & (passage >= 0)].sum():
        notes.append(f"{stuck:,.0f} s in which the position is frozen are not scored")
    weight[frozen] = 0.0
    return Fixes(time, x, y, weight, passage)
