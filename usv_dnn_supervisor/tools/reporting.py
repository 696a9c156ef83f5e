"""Puts what the simulator and the supervisor give into the terms of a report."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.report.content import Series, Track, Turn, Voyage
from usv_dnn_supervisor.tools.logs.scoring import Fixes, passages_of, score

if TYPE_CHECKING:  # these load numba and onnxruntime, which scoring a log does not need
    from usv_dnn_supervisor.sim.batch.sailing import Result
    from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
    from usv_dnn_supervisor.supervisor.decision import Decision


def route_of(behaviour: Behaviour, origin: Point | None = None) -> tuple[Point, ...]:
    """The line to draw: from the origin if that leg is followed, and closed if it is repeated."""
    way_there = (origin,) if origin and behaviour.lead_to_start else ()
    return way_there + behaviour.points + (behaviour.points[:1] if behaviour.repeats else ())


def summary(voyage: Voyage, opening: str) -> str:
    """One sentence on a sailed voyage."""
    if not voyage.measures or not voyage.track:
        return f"{opening} no track."
    sentence = f"{opening} {voyage.measures.mean_error_m:.2f} m from its route on average"
    _, x, y, error = voyage.track
    if not np.isfinite(error).any():
        return sentence + "."
    at = int(np.nanargmax(error))
    place = f"at {x[at]:.0f}, {y[at]:.0f}, between two turns"
    for turn in voyage.turns:
        if turn.max_error_m == error[at]:
            place = f"at waypoint {turn.waypoint} of {turn.behaviour}"
    return f"{sentence}, and strayed furthest {place}, by {voyage.measures.max_error_m:.1f} m."


def with_decision(turn: Turn, decision: "Decision") -> Turn:
    """The turn with what the supervisor expected and chose."""
    if not math.isfinite(decision.mission_forecast.mean_error):
        return turn._replace(reason=decision.reason)
    return turn._replace(
        mission_level=decision.mission_forecast.level,
        mission_error_m=decision.mission_forecast.mean_error,
        supervised_level=decision.forecast.level,
        supervised_error_m=decision.forecast.mean_error,
        settings=decision.plan if decision.retune else None,
        reason=decision.reason,
    )


def reported_voyage(
    name: str,
    scenario: "Scenario",
    result: "Result",
    decisions: "Mapping[int, Decision] | None" = None,
) -> Voyage:
    """A recorded voyage of the simulator. `decisions`, by step, stand in for the result's own."""
    behaviour, rows = scenario.behaviour, result.track
    routes = (route_of(behaviour, scenario.start[:2]),)
    if not len(rows):  # it began within the capture radius of its only waypoint
        return Voyage(name, routes, (), result.measures)
    steps = rows["step"].astype(np.intp)
    legs = [behaviour.leg(step, scenario.start[:2]) for step in range(steps.max() + 1)]
    passages = passages_of(behaviour, legs, len(result.measures.closest_approach_m))
    time, x, y = (np.array(rows[column]) for column in ("time", "x", "y"))
    weight = np.diff(time, prepend=time[0])
    error, _, turns = score(Fixes(time, x, y, weight, steps), passages, scenario.boat.length)

    # The simulator saw every step of the hull, and not only the fixes.
    for step, closest in enumerate(result.measures.closest_approach_m):
        if step in turns:
            turns[step] = turns[step]._replace(closest_approach_m=closest)
    for step, decision in (decisions or {t.step: t.decision for t in result.turns}).items():
        if step in turns:
            turns[step] = with_decision(turns[step], decision)
    return Voyage(
        name,
        routes,
        tuple(turns.values()),
        result.measures,
        Track(time, x, y, error),
        {field: Series(time, np.array(rows[field])) for field in Settings._fields},
    )
