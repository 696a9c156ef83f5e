"""`score`: how well the voyages in logs were tracked."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos import voyage_record
from usv_dnn_supervisor.moos.files.alog import Wanted
from usv_dnn_supervisor.moos.files.bhv import BehaviourFile
from usv_dnn_supervisor.report.content import Report, SailedLeg, Series, Survey, Track, Voyage
from usv_dnn_supervisor.tools.logs import supervision
from usv_dnn_supervisor.tools.logs.coverage import line_error, sailed_legs
from usv_dnn_supervisor.tools.logs.logbook import Logbook, read_logbook
from usv_dnn_supervisor.tools.logs.scoring import Score, score
from usv_dnn_supervisor.tools.reporting import route_of, summary

ALIKE = 0.05  # a smaller difference is within that between two runs of one mission
RUN_TO_RUN = 1.1  # the factor within which the same voyage, sailed again, usually falls
_DEEDS = {
    voyage_record.RETUNE: "retuned",
    voyage_record.WOULD_RETUNE: "would have retuned",
    supervision.TRIM: "only trimmed",
    supervision.WOULD_TRIM: "would have only trimmed",
    voyage_record.LEAVE: "left",
    supervision.NOT_TAKEN: "was not followed by the helm on",
}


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


def wanted(*, legs: bool) -> list[Wanted]:
    """What `scored_voyage` needs of a log, besides what every logbook has."""
    return [*supervision.WANTED, *[Wanted("NAV_HEADING", 1.0, one_writer=True)] * legs]


def scored_voyage(
    name: str,
    log: Logbook,
    boat_length: float,
    tolerance: float | None = None,
    *,
    legs: bool = False,
) -> Voyage:
    """The log's voyage, scored, and with `legs` each leg; raises `InputError` if none can be."""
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
        tuple(supervision.with_record(log, turns).values()),
        measures,
        Track(time[span], x[span], y[span], error[span]),
        _settings(log),
        Survey(
            line_error(log.fixes, log.passages), tolerance, _legs(log, tolerance) if legs else ()
        ),
        tuple(supervision.spells(log)),
    )


def _legs(log: Logbook, tolerance: float | None) -> tuple[SailedLeg, ...]:
    rudder, yaw = (Series(*log.posts[name][:2]) for name in ("DESIRED_RUDDER", "NAV_HEADING"))
    return tuple(sailed_legs(log.fixes, log.passages, tolerance, rudder, yaw))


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
    shared = float(log.shared.sum())
    others = [f"another behaviour was active too for {shared:,.0f} s, which are scored"]
    notes = log.notes + (others if shared >= 1 else [])
    for name, (behaviour, step, *_) in {p.behaviour.name: p for p in log.passages}.items():
        if (left := len(behaviour.points) - 1 - step) > 0:
            notes.append(f"{left:,} of the legs of {name} were never begun, and are not scored")
    return notes


def record_of(log: Logbook, voyage: Voyage) -> list[str]:
    """What the supervisor did, in a sentence or two; none if it did not run."""
    actions = Counter(turn.action for turn in voyage.turns if turn.action)
    seconds = Counter[str]()
    for spell in voyage.spells:
        seconds[spell.what] += round(spell.end_s - spell.start_s)
    deeds = [f"{_DEEDS.get(action, action)} {count}" for action, count in actions.items()]
    parts = [f"of {actions.total():,} turns that it judged, it {_listed(deeds)}"] if deeds else []
    parts += [f"it {what} for {total:,} s" for what, total in seconds.items()]
    modes = " and ".join(supervision.modes(log))
    opening = f"The supervisor ran in {modes} mode" if modes else "The supervisor ran"
    return [f"{opening}: {'; '.join(parts)}."] if parts else []


class StockEstimate(NamedTuple):
    """The mean error that a supervised voyage would have had on the mission's settings."""

    stock_error_m: float | None = None
    stock_error_range_m: tuple[float, float] | None = None
    sentence: str = ""


def stock_estimate(log: Logbook, file: BehaviourFile | None, boat_length: float) -> StockEstimate:
    """Fits a hull to the log and sails that alone, if the supervisor acted in it."""
    if not len(log.posts[voyage_record.DECISION].time) and not supervision.acted(log):
        return StockEstimate()
    ours = score_log(log, boat_length).measures.mean_error_m
    if not supervision.acted(log):
        sentence = "It changed nothing, so the error is that of the mission's own settings."
        return StockEstimate(ours, (ours / RUN_TO_RUN, ours * RUN_TO_RUN), sentence)
    # These load the simulator, which the score of any other log does without.
    from usv_dnn_supervisor.tools.logs import learning, replay, what_if

    try:
        log = read_logbook(log.path, file, replay.WANTED)
        again = what_if.WhatIf(log, learning.learn([replay.Replay(log)], boat_length))
        stock, why = again.stock_error, again.not_known_because
    except InputError as error:
        stock, why = None, str(error)
    if not stock:
        return StockEstimate(
            sentence=f"What the mission's settings would have done is not known: {why}."
        )
    verdict = "cannot be said to have helped"
    if not stock.low <= ours <= stock.high:
        verdict = "helped" if ours < stock.low else "made it worse"
    return StockEstimate(
        stock.value,
        (stock.low, stock.high),
        f"On the mission's settings the mean error would have been about {stock.value:.2f} m "
        f"({stock.low:.2f} to {stock.high:.2f} m), so the supervisor {verdict}.",
    )


def _standings(voyage: Voyage) -> dict[str, float | None]:
    """The measures by which logs are compared, each such that less is better."""
    measures, survey = voyage.measures, voyage.survey
    within = survey.within_tolerance() if survey else None
    return {
        "mean error": measures.mean_error_m if measures else None,
        "maximum error": measures.max_error_m if measures else None,
        "line error": survey.line_error_m if survey else None,
        "share out of tolerance": None if within is None else 1 - within,
        "rudder travel": measures.rudder_travel if measures else None,
    }


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _comparison(voyages: Sequence[Voyage]) -> str:
    standings = [_standings(voyage) for voyage in voyages]
    leads: dict[str, list[str]] = {}
    for measure in standings[0]:
        values = [value for standing in standings if (value := standing[measure]) is not None]
        if len(values) == len(voyages) and min(values) < (1 - ALIKE) * sorted(values)[1]:
            leads.setdefault(voyages[int(np.argmin(values))].name, []).append(measure)
    if not leads:
        return "No log is clearly ahead on any measure."
    said = "; ".join(f"{name} has the lowest {_listed(led)}" for name, led in leads.items())
    return f"{said}." if len(leads) == 1 else f"No log is best on every measure: {said}."


def score_report(
    voyages: Sequence[Voyage], findings: Sequence[str], notes: Sequence[str]
) -> Report:
    """The report on one log, or on several side by side."""
    answer = _comparison(voyages) if len(voyages) > 1 else summary(voyages[0], "The boat kept")
    survey = voyages[0].survey
    if len(voyages) == 1 and survey and (within := survey.within_tolerance()) is not None:
        answer = f"{within:.0%} of the route was passed within {survey.tolerance_m:g} m. {answer}"
    title = "How well the route was tracked"
    return Report(title, answer, tuple(voyages), tuple(notes), findings=tuple(findings))
