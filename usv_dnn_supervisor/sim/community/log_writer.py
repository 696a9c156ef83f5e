"""Writes a simulated voyage as the `.alog` that pLogger would have kept of it."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos.compass import heading_of
from usv_dnn_supervisor.moos.files.trim_block import SWITCH
from usv_dnn_supervisor.moos.voyage_record import DECISION, LEAVE, RETUNE, DecisionRecord
from usv_dnn_supervisor.sim.batch.fleet import legs_of
from usv_dnn_supervisor.sim.batch.sailing import Result
from usv_dnn_supervisor.sim.community.helm_posts import (
    format_points,
    format_settings,
    format_status,
)
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.storage import writing_in

MARK = "%% Simulated by usv-supervisor, format version 1"
MAX_REPEATED_POINTS = 1000  # a longer route is not written again with each change of settings
_RULE = "%" * 59
_HELM, _AUTOPILOT, _BOAT, _SUPERVISOR = "pHelmIvP", "pMarinePID", "uSimMarine", "usv_supervisor"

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
    behaviour, vehicle = scenario.behaviour, scenario.boat.name
    drawing = f"{format_points(behaviour)},label={vehicle}_{behaviour.name}"
    yield 0.0, [("DB_TIME", f"MOOSDB_{vehicle}", 0.0), *_navigation(*scenario.start, 0.0, 0.0)]
    yield 0.0, [_settings(behaviour, 0), ("VIEW_SEGLIST", _HELM, drawing), ("WPT_INDEX", _HELM, 0)]

    names = ["fix_x", "fix_y", "fix_yaw", "fix_speed", "desired_rudder", "desired_thrust"]
    fixes = ((float(row["time"]), _navigation(*row[names].item())) for row in result.track)
    time = 0.0
    for time, posts in heapq.merge(
        fixes, _helm(scenario, result), _decisions(scenario, result), key=itemgetter(0)
    ):
        yield time, posts
    if result.finished:
        time += 1 / scenario.boat.helm_rate
        yield time, [("WPT_STAT", _HELM, f"behavior-name={behaviour.name},completed")]
    yield time, [("VIEW_SEGLIST", _HELM, f"{drawing},active=false")]


def _settings(behaviour: Behaviour, index: int) -> Post:
    return "BHV_SETTINGS", _HELM, format_settings(behaviour, index)


def _navigation(x: float, y: float, yaw: float, speed: float, *orders: float) -> list[Post]:
    rudder, thrust = orders
    return [
        *(("NAV_X", _BOAT, x), ("NAV_Y", _BOAT, y)),
        *(("NAV_HEADING", _BOAT, heading_of(yaw)), ("NAV_SPEED", _BOAT, speed)),
        *(("DESIRED_RUDDER", _AUTOPILOT, rudder), ("DESIRED_THRUST", _AUTOPILOT, thrust)),
    ]


def _decisions(scenario: Scenario, result: Result) -> Iterator[tuple[float, list[Post]]]:
    for step, time, _, (plan, retune, reason, own, ours), _ in result.turns:
        expected = own.level, ours.level, own.mean_error, ours.mean_error
        action = RETUNE if retune else LEAVE
        made = DecisionRecord(scenario.behaviour.name, step, action, plan, reason, *expected)
        yield time, [(DECISION, _SUPERVISOR, made.text())]


def _helm(scenario: Scenario, result: Result) -> Iterator[tuple[float, list[Post]]]:
    behaviour, step, trimmed = scenario.behaviour, 0, 0.0
    steps, points = len(legs_of(scenario)), behaviour.points
    for row in result.ticks[result.ticks["step"] < steps]:
        tick, posts = dict(zip(row.dtype.names, row.item(), strict=True)), list[Post]()
        settings = Settings(*(tick[name] for name in Settings._fields))
        if settings != behaviour.settings and len(points) <= MAX_REPEATED_POINTS:
            behaviour = replace(behaviour, settings=settings)
            posts.append(_settings(behaviour, step % len(points)))
        if tick["trimmed"] != trimmed:
            trimmed = tick["trimmed"]
            posts.append((SWITCH, _SUPERVISOR, "true" if trimmed else "false"))
        moved_on, step = tick["step"] != step, int(tick["step"])
        away = math.dist((tick["fix_x"], tick["fix_y"]), points[step % len(points)])
        progress = step, int(tick["captures"]), away, tick["fix_speed"]
        posts += [
            ("WPT_STAT", _HELM, format_status(scenario.boat.name, behaviour, *progress)),
            *[("WPT_INDEX", _HELM, step % len(points))] * moved_on,
            ("DESIRED_HEADING", _HELM, round(heading_of(tick["desired_yaw"])) % 360),
            ("DESIRED_SPEED", _HELM, tick["desired_speed"]),
        ]
        yield tick["time"], posts
