"""`score`: how well the voyages in logs were tracked."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.report.content import Report, Series, Track, Voyage
from usv_dnn_supervisor.report.tables import change
from usv_dnn_supervisor.tools.logs.logbook import Logbook
from usv_dnn_supervisor.tools.logs.scoring import Score, score
from usv_dnn_supervisor.tools.reporting import route_of, summary


def short_names(paths: Sequence[Path]) -> list[str]:
    """As much of the end of each path as tells them apart."""
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = [str(Path(*path.parts[-depth:])) for path in paths]
        if len(set(names)) == len(set(paths)):
            return names
    return [str(path) for path in paths]


def score_log(log: Logbook, boat_length: float) -> Score:
    """The score of a log's track."""
    time, rudder, _ = log.posts["DESIRED_RUDDER"]
    steering = (time, rudder) if len(time) else None
    return score(log.fixes, log.passages, boat_length, steering, _updates(log))


def scored_voyage(name: str, log: Logbook, boat_length: float) -> Voyage:
    """The log's voyage, scored; raises `InputError` if no leg of it can be."""
    error, measures, turns = score_log(log, boat_length)
    if not measures.duration_s:
        raise InputError(
            f"{log.path} has nothing to score: the boat never sailed on from a first waypoint"
        )
    under_helm = np.flatnonzero(log.fixes.passage >= 0)
    span = slice(under_helm[0], under_helm[-1] + 1)
    time, x, y, *_ = log.fixes
    behaviours = {id(passage.behaviour.points): passage.behaviour for passage in log.passages}
    firsts = (leg for _, step, leg, *_ in log.passages if step == 0 and leg.follows_line)
    ways_there = [((leg.start_x, leg.start_y), (leg.end_x, leg.end_y)) for leg in firsts]
    return Voyage(
        name,
        tuple(dict.fromkeys([*map(route_of, behaviours.values()), *ways_there])),
        tuple(turns.values()),
        measures,
        Track(time[span], x[span], y[span], error[span]),
        _settings(log),
    )


def _updates(log: Logbook) -> int:
    latest: dict[str, Settings] = {}
    count = 0
    for _, behaviour in log.settings:
        count += latest.get(behaviour.name, behaviour.settings) != behaviour.settings
        latest[behaviour.name] = behaviour.settings
    return count


def _settings(log: Logbook) -> dict[str, Series]:
    """Those of whichever behaviour was sailing, from each post of them and each new passage on."""
    fixes = log.fixes
    begins = np.flatnonzero((np.diff(fixes.passage, prepend=-1) != 0) & (fixes.passage >= 0))
    events = [(t, False, behaviour) for t, behaviour in log.settings]
    events += [(fixes.time[i], True, log.passages[fixes.passage[i]].behaviour) for i in begins]
    posted, sailing, rows = {}, "", []
    for time, takes_over, behaviour in sorted(events, key=lambda event: event[:2]):
        if takes_over:
            sailing = behaviour.name
        else:
            posted[behaviour.name] = behaviour.settings
        if sailing in posted:
            rows.append((time, *posted[sailing]))
    time, *columns = np.array(rows).reshape(-1, 4).T
    return {field: Series(time, row) for field, row in zip(Settings._fields, columns, strict=True)}


def notes_on(log: Logbook) -> list[str]:
    """What a reader of the score should know about the log."""
    shared = float(log.shared().sum())
    others = [f"another behaviour was active too for {shared:,.0f} s, which are scored"]
    return log.notes + (others if shared >= 1 else [])


def score_report(voyages: Sequence[Voyage], notes: Sequence[str]) -> Report:
    """The report on one log, or on several side by side."""
    errors = [voyage.measures.mean_error_m if voyage.measures else 0.0 for voyage in voyages]
    if len(voyages) > 1:
        best = int(np.argmin(errors))
        other = 0 if best else 1 + int(np.argmin(errors[1:]))
        answer = (
            f"{voyages[best].name} tracked best: its mean error of {errors[best]:.2f} m is "
            f"{change(errors[best], errors[other])} against {voyages[other].name}."
        )
    else:
        answer = summary(voyages[0], "The boat kept")
    return Report("How well the route was tracked", answer, tuple(voyages), tuple(notes))
