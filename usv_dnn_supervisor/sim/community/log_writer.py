"""Writes a simulated voyage as the `.alog` that pLogger would have kept of it."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.settings import Plan, Settings, scheduled
from usv_dnn_supervisor.moos.compass import heading_of
from usv_dnn_supervisor.sim.batch.fleet import legs_of
from usv_dnn_supervisor.sim.batch.sailing import Result
from usv_dnn_supervisor.sim.community.helm_posts import (
    format_points,
    format_settings,
    format_status,
)
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.storage import writing_in
from usv_dnn_supervisor.supervisor.timing import LISTEN_S

MARK = "%% Simulated by usv-supervisor, format version 1"
MAX_REPEATED_POINTS = 1000  # a longer route is not written again with each change of settings
_RULE = "%" * 59
_HELM, _AUTOPILOT, _BOAT = "pHelmIvP", "pMarinePID", "uSimMarine"

Post = tuple[str, str, float | str]  # variable, source, value


def write_alog(path: Path, scenario: Scenario, result: Result) -> None:
    """Writes the voyage that gave this recorded result. It replaces no file but one of its own."""
    header = [_RULE, f"%% LOG FILE:       {path.name}", MARK, "%% LOGSTART           0", _RULE]
    with writing_in(path.parent):
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as old:
                if MARK.encode() not in old.read(1024):
                    raise InputError(f"{path} exists and is not a simulated log; name another file")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in header)
            for time, posts in _ticks(scenario, result):
                for name, source, value in posts:
                    text = value if isinstance(value, str) else f"{value:.5f}"
                    file.write(f"{time:<15.5f} {name:<20} {source:<15} {text} \n")


def _ticks(scenario: Scenario, result: Result) -> Iterator[tuple[float, list[Post]]]:
    """Sails again on the same decisions, because a result's track lacks the ticks of the helm."""
    voyage, behaviour, vehicle = SteppedVoyage(scenario), scenario.behaviour, scenario.boat.name
    drawing = f"{format_points(behaviour)},label={vehicle}_{behaviour.name}"
    yield 0.0, [("DB_TIME", f"MOOSDB_{vehicle}", 0.0), *_navigation(voyage)]
    yield 0.0, [_settings(voyage), ("VIEW_SEGLIST", _HELM, drawing), ("WPT_INDEX", _HELM, 0)]

    steps, turns = len(legs_of(scenario)), deque(result.turns)
    end = math.inf if result.finished else float(result.track["time"][-1])
    plan, moved_on = Plan.holding(behaviour.settings), False
    while voyage.step < steps and voyage.time < end:
        wanted = scheduled(plan, behaviour.settings.capture_radius, moved_on)
        if wanted != voyage.settings and voyage.time >= LISTEN_S:
            yield voyage.time, _retune(voyage, wanted)
        event = voyage.advance()
        if event == Event.FIX:
            yield voyage.time, _navigation(voyage)
            if turns and turns[0].time <= voyage.time:
                plan, moved_on = turns.popleft().decision.plan, False
        elif voyage.step < steps:
            yield voyage.time, _orders(voyage, vehicle, moved_on=event == Event.MOVED_ON)
            moved_on |= event == Event.MOVED_ON
    if result.finished:
        yield voyage.time, [("WPT_STAT", _HELM, f"behavior-name={behaviour.name},completed")]
    yield voyage.time, [("VIEW_SEGLIST", _HELM, f"{drawing},active=false")]


def _settings(voyage: SteppedVoyage) -> Post:
    index = voyage.step % len(voyage.behaviour.points)
    return "BHV_SETTINGS", _HELM, format_settings(voyage.behaviour, index)


def _retune(voyage: SteppedVoyage, settings: Settings) -> list[Post]:
    voyage.update(replace(voyage.behaviour, settings=settings))
    return [_settings(voyage)] if len(voyage.behaviour.points) <= MAX_REPEATED_POINTS else []


def _navigation(voyage: SteppedVoyage) -> list[Post]:
    _, x, y, yaw, speed = voyage.fix
    return [
        *(("NAV_X", _BOAT, x), ("NAV_Y", _BOAT, y)),
        *(("NAV_HEADING", _BOAT, heading_of(yaw)), ("NAV_SPEED", _BOAT, speed)),
        ("DESIRED_RUDDER", _AUTOPILOT, voyage.state["desired_rudder"]),
        ("DESIRED_THRUST", _AUTOPILOT, voyage.state["desired_thrust"]),
    ]


def _orders(voyage: SteppedVoyage, vehicle: str, *, moved_on: bool) -> list[Post]:
    behaviour, state, fix = voyage.behaviour, voyage.state, voyage.fix
    index = voyage.step % len(behaviour.points)
    away = math.dist((fix.x, fix.y), behaviour.points[index])
    status = format_status(vehicle, behaviour, voyage.step, state["captures"], away, fix.speed)
    return [
        ("WPT_STAT", _HELM, status),
        *[("WPT_INDEX", _HELM, index)] * moved_on,
        ("DESIRED_HEADING", _HELM, round(heading_of(state["desired_yaw"])) % 360),
        ("DESIRED_SPEED", _HELM, state["desired_speed"]),
    ]
