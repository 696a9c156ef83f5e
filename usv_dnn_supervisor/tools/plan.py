"""`plan`: how a mission is expected to go, before the boat is in the water."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from usv_dnn_supervisor.moos.can_act import trim_obstacle
from usv_dnn_supervisor.moos.protocol.updates import KEYS
from usv_dnn_supervisor.report.content import Paste, Report, Voyage
from usv_dnn_supervisor.report.tables import change
from usv_dnn_supervisor.sim.scenarios.estimated_boat import estimate_of
from usv_dnn_supervisor.sim.scenarios.mission_scenario import not_modelled_in
from usv_dnn_supervisor.tools.planning import checks, flags
from usv_dnn_supervisor.tools.planning.outlook import Outlook, track_of, water_speed
from usv_dnn_supervisor.tools.planning.planner import (
    RETUNED,
    TRIMMED,
    PlannedBehaviour,
    Planner,
    overall,
)
from usv_dnn_supervisor.tools.planning.voyages import PROFILE, SIMULATED, USUAL
from usv_dnn_supervisor.tools.reporting import route_of

OTHER_SPEED = 0.2  # as a share
ALIKE = 0.05  # two runs differ by as much
MOST_SHOWN = 12  # behaviours in tables and charts; JSON has them all
_FLAGGED = {
    flags.SKIPPED: "the helm skips the leg to",
    flags.OVERSHOOTS: "the boat overshoots by more than its length at",
    flags.TOO_TIGHT: "the turn is too tight for the boat at",
    flags.ORBITS: "the boat orbits",
    flags.UNREACHED: "the boat never reaches",
}


def totals(planned: Sequence[PlannedBehaviour]) -> dict[str, Any]:
    """The errors of all behaviours together. One that cannot be helped counts as it is."""
    error = overall(planned, [one.error for one in planned])
    ranges = [one.outlook.error_range if one.outlook else (0.0, 0.0) for one in planned]
    bounds = [overall(planned, bound) for bound in zip(*ranges, strict=True)]
    figures = {"mean_error_m": error, "mean_error_range_m": bounds if error >= 0 else None}
    helped = [one.error for one in planned]
    for kind in (RETUNED, TRIMMED):
        able = [bool(one.outlook and kind in one.outlook.helped) for one in planned]
        helped = [
            one.helped(kind) if a else e for one, a, e in zip(planned, able, helped, strict=True)
        ]
        figures[f"{kind}_error_m"] = overall(planned, helped) if any(able) else math.nan
    return figures


def _answer(planner: Planner, planned: Sequence[PlannedBehaviour]) -> str:
    for one in planned:
        if one.outlook and not one.outlook.stock.finished:
            behaviour = one.block.behaviour
            stuck = len(one.outlook.stock.measures.closest_approach_m) % len(behaviour.points)
            cause = ": the current is faster than the boat" * one.outlook.swept
            return f"The boat is not expected to reach waypoint {stuck} of {behaviour.name}{cause}."
    figures, kind = totals(planned), planner.setting.kind
    if not (error := figures["mean_error_m"]) >= 0:
        return "No behaviour here has a leg to track."
    span = "{:.2f} to {:.2f} m".format(*figures["mean_error_range_m"])
    boats = f"boats of {planner.setting.wishes.length:g} m"
    answer = {
        PROFILE: f"Expect a mean error of {error:.2f} m ({span}) on the mission's settings",
        SIMULATED: f"The mission's simulated boat has a mean error of {error:.2f} m alone",
        USUAL: f"With no profile, expect a mean error of {span} for {boats}",
    }[kind]
    gains = []
    for name, words in ((RETUNED, "supervised"), (TRIMMED, "with trim")):
        if (helped := figures[f"{name}_error_m"]) >= 0:
            metres = f"{helped:.2f} m {words} ({change(helped, error)})"
            gains.append(f"{change(helped, error)} {words}" if kind == USUAL else metres)
    if gains:
        middle = "; for a middling one it is " if kind == USUAL else ", and "
        lacking = any(one.lacks and one.helped(RETUNED) >= 0 for one in planned)
        answer += middle + ", or ".join(gains) + ", once it has the lines that it lacks" * lacking
    return answer + (f". For other {boats}, expect {span}." if kind == SIMULATED else ".")


def _hazards(planner: Planner, one: PlannedBehaviour) -> Iterator[str]:
    behaviour, outlook = one.block.behaviour, one.outlook
    yield from checks.stray_waypoints(behaviour)
    if not outlook:
        return
    sea, length = outlook.voyage.sea, outlook.voyage.boat.length
    current = sea.current_east, sea.current_north
    yield from checks.too_strong_a_current(behaviour, current, water_speed(outlook.stock))
    own, ours = track_of(outlook.stock), outlook.helped_track
    for area in planner.areas:
        if found := checks.trespass(area, own.x, own.y, length):
            yield f"the track of {behaviour.name} {found}"
        elif ours and (found := checks.trespass(area, ours.x, ours.y, length)):
            yield f"supervised, and only then, the track of {behaviour.name} {found}"
    for kind, words in _FLAGGED.items():
        flagged = [
            t.waypoint for t in outlook.turns if any(f.startswith(kind) for f in t.flags or ())
        ]
        if at := sorted(set(flagged)):
            yield f"on {behaviour.name} {words} waypoint{'s' * (len(at) > 1)} {checks.some_of(at)}"


def _advice(planner: Planner, one: PlannedBehaviour) -> Iterator[str]:
    name, outlook = one.block.behaviour.name, one.outlook
    if not outlook or not outlook.stock.measures.duration_s:
        return
    if one.obstacle:
        yield one.obstacle
    if planner.trim and (obstacle := trim_obstacle(one.block, planner.trim)):
        yield obstacle
    for kind, error in outlook.helped.items():
        if one.error >= 0 and not error <= (1 + ALIKE) * one.error + 0.01:
            worse = f"track worse, {error:.2f} m against {one.error:.2f} m"
            how = worse if error >= 0 else "not finish"
            yield f"{kind}, {name} is expected to {how}, so that is not recommended"
    if one.constant.none_because:
        yield f"no constant settings for {name}: {one.constant.none_because}"


def findings(planner: Planner, planned: Sequence[PlannedBehaviour]) -> list[str]:
    """What is wrong with the mission, and then what keeps us from helping it."""
    found = [
        sentence
        for path, text in planner.setting.files.texts.items()
        for sentence in checks.lines_that_the_helm_refuses(path, text)
    ]
    found += [sentence for one in planned for sentence in _hazards(planner, one)]
    found += [sentence for one in planned for sentence in _advice(planner, one)]
    return list(dict.fromkeys(found))


def _pastes(one: PlannedBehaviour) -> Iterator[Paste]:
    name, settings = one.block.behaviour.name, one.constant.settings
    unsailed = not one.outlook and not one.block.behaviour.points
    if one.lacks and not one.obstacle and (unsailed or one.helped(RETUNED) < one.error):
        yield Paste(f"The supervisor can retune {name} only if you add", tuple(one.lacks))
    if settings:
        yield Paste(
            f"With no network on board, {name} is expected to keep "
            f"{one.constant.share * one.error:.2f} m from its route on",
            tuple(
                f"{KEYS[key]} = {value:g}" for key, value in settings._asdict().items() if value > 0
            ),
        )


def _notes(planner: Planner, planned: Sequence[PlannedBehaviour]) -> Iterator[str]:
    setting = planner.setting
    yield from filter(None, (setting.files.note, *setting.notes))
    if setting.kind == USUAL:
        yield "the findings and the turns are those of the middle one of those boats"
    yield from checks.not_planned(setting.files.behaviours)
    for area in planner.areas:
        if not area.corners:
            yield f"{area.place}: the polygon of {area.name} cannot be read, so it is not checked"
    profile = setting.wishes.profile
    learned = estimate_of(profile).learned_speed if profile else math.nan
    for one in planned:
        name, wanted = one.block.behaviour.name, one.block.behaviour.speed
        if not one.outlook:
            yield f"not planned: {one.not_planned_because}"
            continue
        speed = one.outlook.voyage.behaviour.speed
        if not one.outlook.stock.measures.duration_s:
            yield f"{name} has no leg to track"
            continue
        if not setting.wishes.speed and abs(speed - wanted) > 1e-6:
            yield f"the helm's domain makes {speed:g} m/s of the speed {wanted:g} of {name}"
        if one.outlook.voyage.behaviour.repeats != one.block.behaviour.repeats:
            yield f"only the first laps of {name} are planned"
        if abs(learned - speed) > OTHER_SPEED * speed:
            yield (
                f"the boat was learned at {learned:.1f} m/s, and may turn otherwise at the "
                f"{speed:g} m/s of {name}"
            )
        yield from (f"not modelled: {line}" for line in not_modelled_in(one.block))
    if any(turn.settings for one in planned if one.outlook for turn in one.outlook.turns):
        yield "waypoint flags fire at wheel-over, so earlier where the capture radius grows"


def _voyage(planner: Planner, name: str, outlook: Outlook) -> Voyage:
    route = route_of(outlook.voyage.behaviour, outlook.voyage.start[:2])
    areas = tuple((*area.corners, *area.corners[:1]) for area in planner.areas if area.corners)
    return Voyage(name, (route,), outlook.turns, track=track_of(outlook.stock), areas=areas)


def plan_report(
    title: str, planner: Planner, planned: Sequence[PlannedBehaviour], notes: Sequence[str]
) -> Report:
    """The report on all behaviours of a mission."""
    sailed = [
        (one.block.behaviour.name, one.outlook)
        for one in planned
        if one.outlook and (one.outlook.stock.measures.duration_s or not one.outlook.stock.finished)
    ]
    notes = [*notes, *_notes(planner, planned)]
    if len(sailed) > MOST_SHOWN:
        notes.append(f"{MOST_SHOWN} of the {len(sailed):,} routes are shown; --json has them all")
    return Report(
        title,
        _answer(planner, planned),
        tuple(_voyage(planner, *one) for one in sailed[:MOST_SHOWN]),
        tuple(notes),
        tuple(paste for one in planned for paste in _pastes(one)),
        tuple(findings(planner, planned)),
    )
