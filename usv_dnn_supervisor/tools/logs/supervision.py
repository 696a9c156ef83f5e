"""What a log tells of the supervisor: its decisions, their outcomes, its trim and its pauses."""

import math
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.moos import voyage_record as record
from usv_dnn_supervisor.moos.files import trim_block
from usv_dnn_supervisor.moos.files.alog import Posts, Wanted
from usv_dnn_supervisor.moos.protocol.helm_strings import parse_names
from usv_dnn_supervisor.report.content import STOOD_DOWN, TRIMMED, Spell, Turn
from usv_dnn_supervisor.tools.logs.logbook import Logbook
from usv_dnn_supervisor.tools.logs.logged_routes import ROUNDING

WANTED = tuple(
    map(Wanted, (record.DECISION, record.OUTCOME, record.MODE, record.STATE, trim_block.SWITCH))
)
NOT_TAKEN = "not taken"  # it said that it retuned, but the helm never showed those settings
TRIM, WOULD_TRIM = "trim", "would_trim"  # on the mission's settings
SHORTEST_SPELL_S = 1.0  # of standing down; a shorter one is a hand-over between behaviours


def _holds(posts: Posts, test: Callable[[str], bool], time: Array) -> Array:
    """1 at each time at which the variable's last value passes the test."""
    passes = np.array([0.0, *map(test, posts.texts)])
    latest = np.r_[-1, posts.value][np.searchsorted(posts.time, time, "right")]
    holds: Array = passes[latest.astype(int) + 1]
    return holds


def trimming(log: Logbook) -> Array:
    """1 at each fix at which the heading was trimmed: as the helm showed it, if that is logged."""
    active, time = log.posts["IVPHELM_BHV_ACTIVE"], log.fixes.time
    if len(active.time):
        return _holds(active, lambda text: trim_block.NAME in parse_names(text), time)
    return _holds(log.posts[trim_block.SWITCH], lambda text: text == "true", time)


def modes(log: Logbook) -> list[str]:
    """The supervisor's modes while the helm was on a leg; none if it did not run."""
    posts, time = log.posts[record.MODE], log.fixes.time[log.fixes.passage >= 0]
    return [mode for mode in posts.texts if _holds(posts, mode.__eq__, time).any()]


def acted(log: Logbook) -> bool:
    """Whether the supervisor retuned or trimmed at any time."""
    made = map(record.parse_decision, log.posts[record.DECISION].texts)
    return any(d and d.action == record.RETUNE for d in made) or bool(trimming(log).any())


def spells(log: Logbook) -> list[Spell]:
    """When we trimmed and when we stood down, while the helm was on a leg."""
    time, sailing, states = log.fixes.time, log.fixes.passage >= 0, log.posts[record.STATE]
    found = [Spell(a, b, TRIMMED, "") for a, b in _runs(time, trimming(log) * sailing)]
    changes = states.changes()
    for (start, state), (end, _) in zip(changes, [*changes[1:], (math.inf, "")], strict=False):
        if state not in (record.ACTING, record.READY):
            during = slice(*time.searchsorted((start, end)))
            runs = _runs(time[during], sailing[during].astype(float))
            found += [Spell(a, b, STOOD_DOWN, state) for a, b in runs if b - a >= SHORTEST_SPELL_S]
    return sorted(found)


def _runs(time: Array, holds: Array) -> list[tuple[float, float]]:
    edges = np.flatnonzero(np.diff(holds, prepend=0, append=0))
    return [(a, b) for a, b in time.take(edges, mode="clip").reshape(-1, 2).tolist()]


def with_record(log: Logbook, turns: dict[int, Turn]) -> dict[int, Turn]:
    """The turns, by their passages, each with what was decided for it and what came of that."""
    turns, fixes = dict(turns), log.fixes
    began: Array = np.full(len(log.passages) + 1, np.inf)
    firsts = np.flatnonzero(np.diff(fixes.passage, prepend=-1))[::-1]
    began[fixes.passage[firsts]] = fixes.time[firsts - (firsts > 0)]
    began = np.minimum.accumulate(began[-2::-1])[::-1]  # a skipped leg began with the next
    visits: dict[tuple[str, int], list[int]] = {}
    for at, passage in enumerate(log.passages):
        visits.setdefault((passage.behaviour.name, passage.step), []).append(at)

    def passage_of(time: float, behaviour: str, step: int) -> int:
        own = visits.get((behaviour, step), [-1])
        return next((at for at in reversed(own) if began[at] <= time), own[0])

    shown = np.array([(time, *b.settings) for time, b in log.settings]).reshape(-1, 4)
    for time, text in _posts(log.posts[record.DECISION]):
        if (made := record.parse_decision(text)) and (at := passage_of(time, *made[:2])) >= 0:
            until = began[at + 1] + 1 if at + 1 < len(began) else math.inf
            first, last = shown[:, 0].searchsorted((time, until))
            turn = turns.get(at) or log.passages[at].turn()
            turns[at] = _decided(turn, made, shown[max(first - 1, 0) : last, 1:])
    for time, text in _posts(log.posts[record.OUTCOME]):
        if (came := record.parse_outcome(text)) and (at := passage_of(time, *came[:2])) in turns:
            refused = turns[at].action == record.RETUNE and not came.retuned
            action = NOT_TAKEN if refused else turns[at].action
            turns[at] = turns[at]._replace(action=action, onboard_error_m=came.error)

    trimmed = trimming(log) * fixes.weight * (fixes.passage >= 0)
    if trimmed.any():
        sums = (np.bincount(fixes.passage + 1, a, len(began) + 1) for a in (trimmed, fixes.weight))
        shares = (next(sums) / np.maximum(next(sums), 1e-9))[1:].tolist()
        turns = {at: turn._replace(trimmed_share=shares[at]) for at, turn in turns.items()}
    return dict(sorted(turns.items()))


def _posts(posts: Posts) -> Iterator[tuple[float, str]]:
    """Each post once, though pLogger may have written it again."""
    rows = zip(posts.time.tolist(), posts.value.astype(int).tolist(), strict=True)
    return ((time, posts.texts[text]) for (time, text), _ in groupby(rows))


def _decided(turn: Turn, made: record.DecisionRecord, shown: Array) -> Turn:
    """`shown` has a row for each of the helm's settings from the decision to the next leg."""
    plan, action = made.plan, made.action
    wanted = plan.straight_lead, plan.damper, plan.capture_radius
    if (
        action == record.RETUNE
        and len(shown)
        and not (abs(shown - wanted) <= ROUNDING).all(1).any()
    ):
        action = NOT_TAKEN
    if action == record.LEAVE and plan.trim:
        action = WOULD_TRIM if record.NOT_APPLIED in made.reason else TRIM
    turn = turn._replace(action=action, reason=made.reason)
    if math.isfinite(made.mission_error):
        turn = turn._replace(mission_level=made.mission_level, mission_error_m=made.mission_error)
    if action != record.LEAVE:
        error = made.error if math.isfinite(made.error) else None
        turn = turn._replace(settings=plan, supervised_level=made.level, supervised_error_m=error)
    return turn
