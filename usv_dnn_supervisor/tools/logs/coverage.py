"""How well each leg was covered: the surveyor's measures."""

import math
from collections.abc import Sequence

import numpy as np

from usv_dnn_supervisor.guidance.geometry import TINY, Array, distance_to_leg
from usv_dnn_supervisor.guidance.lines import on_line
from usv_dnn_supervisor.report.content import Gap, SailedLeg, Series
from usv_dnn_supervisor.tools.logs.scoring import Fixes, Indices, Passage

SHORTEST_LEG = 0.5  # m; a shorter one is a repeated waypoint
SETTLED = 10.0  # m within tolerance, or half of a short leg, that make a start on the line
_LEAST_GAP = 0.01  # m


def _ends(passages: Sequence[Passage]) -> Array:
    """Four rows: x and y of each leg's start, and of its end."""
    return np.array([(p.leg.start_x, p.leg.start_y, p.leg.end_x, p.leg.end_y) for p in passages]).T


def _along_and_across(ends: Array, x: Array, y: Array) -> tuple[Array, Array]:
    ax, ay, bx, by = ends
    length = np.hypot(bx - ax, by - ay) + TINY
    east, north = (bx - ax) / length, (by - ay) / length
    return (x - ax) * east + (y - ay) * north, (y - ay) * east - (x - ax) * north


def _on_lines(fixes: Fixes, passages: Sequence[Passage]) -> tuple[Indices, Array, Array]:
    """The fixes that are scored, the distance of each from its leg, and 1 where it is on a line."""
    followed = np.array([*(passage.leg.follows_line for passage in passages), False])
    scored = np.flatnonzero(followed[fixes.passage] & (fixes.weight > 0))
    ends, x, y = _ends(passages)[:, fixes.passage[scored]], fixes.x[scored], fixes.y[scored]
    along, _ = _along_and_across(ends, x, y)
    middle = on_line(np.hypot(ends[2] - ends[0], ends[3] - ends[1]), along)
    return scored, distance_to_leg(ends[0], ends[1], ends[2], ends[3], x, y), middle * 1.0


def _mean(values: Array, weights: Array) -> float | None:
    return float(values @ weights / weights.sum()) if weights.sum() else None


def line_error(fixes: Fixes, passages: Sequence[Passage]) -> float | None:
    """The voyage's line error; None if no leg is long enough."""
    scored, off, middle = _on_lines(fixes, passages)
    return _mean(off, fixes.weight[scored] * middle)


def sailed_legs(
    fixes: Fixes, passages: Sequence[Passage], tolerance: float | None, rudder: Series, yaw: Series
) -> list[SailedLeg]:
    """Each leg whose line the helm followed. The two series are sampled once a second."""
    scored, off, middle = _on_lines(fixes, passages)
    weight, on = fixes.weight[scored], fixes.passage[scored]
    travel = _by_fix(fixes, rudder.time[1:], np.abs(np.diff(rudder.value)))[scored]
    seconds = np.diff(yaw.time)
    rates = np.diff(np.unwrap(yaw.value, period=360)) / np.maximum(seconds, 1e-3)
    turning, timed = (
        _by_fix(fixes, yaw.time[1:], a)[scored] for a in (rates**2 * seconds, seconds)
    )
    gaps = _gaps(fixes, passages, tolerance) if tolerance else None

    order = np.argsort(on, kind="stable")
    own_fixes = np.split(order, np.searchsorted(on[order], np.arange(1, len(passages))))
    legs = []
    for at, (passage, own) in enumerate(zip(passages, own_fixes, strict=True)):
        turn, leg = passage.turn(), passage.leg
        ends = leg.start_x, leg.start_y, leg.end_x, leg.end_y
        length = math.dist(ends[:2], ends[2:])
        if not leg.follows_line or length < SHORTEST_LEG:
            continue
        lined, steered = middle[own].any(), len(rudder.time) > 1 and len(own) > 0
        sailed = SailedLeg(
            *(turn.behaviour, turn.waypoint, turn.lap, *ends, length),
            duration_s=float(weight[own].sum()),
            line_error_m=_mean(off[own], weight[own] * middle[own]),
            mean_error_m=_mean(off[own], weight[own]),
            p95_error_m=_percentile(off[own], weight[own], 0.95),
            max_error_m=float(off[own].max()) if len(own) else None,
            rudder_travel=float(travel[own].sum()) if steered else None,
            line_rudder_travel=float(travel[own] @ middle[own]) if steered and lined else None,
            yaw_rate_deg_s=_root_mean(turning[own], timed[own]),
            line_yaw_rate_deg_s=_root_mean(turning[own] * middle[own], timed[own] * middle[own]),
        )
        legs.append(sailed if gaps is None else _with_gaps(sailed, gaps[at]))
    return legs


def _by_fix(fixes: Fixes, time: Array, amounts: Array) -> Array:
    """Each amount, added to the last fix before its time."""
    at = np.searchsorted(fixes.time, time, "right") - 1
    return np.bincount(at[at >= 0], amounts[at >= 0], len(fixes.time)).astype(float)


def _root_mean(squares: Array, seconds: Array) -> float | None:
    return math.sqrt(squares.sum() / seconds.sum()) if seconds.sum() else None


def _percentile(values: Array, weights: Array, share: float) -> float | None:
    if not len(values):
        return None
    order = np.argsort(values)
    return float(values[order[np.cumsum(weights[order]).searchsorted(share * weights.sum())]])


def _gaps(fixes: Fixes, passages: Sequence[Passage], tolerance: float) -> list[Array]:
    """For each leg, rows of from and to in metres along it, where the boat never came so near.

    The track counts from the leg before to the leg after, as the helm moves on before a leg ends.
    """
    ends = _ends(passages)
    lengths = np.hypot(ends[2] - ends[0], ends[3] - ends[1])
    previous = np.array([passage.previous for passage in passages])
    following = np.full(len(passages) + 1, -1)
    following[previous] = np.arange(len(passages))
    hops = np.flatnonzero((fixes.passage[:-1] >= 0) & (fixes.weight[:-1] > 0))
    on = fixes.passage[hops]

    # All legs lie end to end on one axis, a metre apart, so that one sort joins their stretches.
    offsets = np.r_[0.0, np.cumsum(lengths + 1)]
    lows, highs = [offsets[:-1], offsets[1:] - 1], [offsets[:-1], offsets[1:]]
    for legs in (previous[on], on, following[on]):
        hop, leg = hops[legs >= 0], legs[legs >= 0]
        places = (_along_and_across(ends[:, leg], fixes.x[i], fixes.y[i]) for i in (hop, hop + 1))
        low, high = _swept(*next(places), *next(places), tolerance)
        low, high = np.maximum(low, 0.0), np.minimum(high, lengths[leg])
        lows.append((offsets[leg] + low)[low < high])
        highs.append((offsets[leg] + high)[low < high])
    order = np.argsort(low := np.concatenate(lows))
    begins, stops = np.maximum.accumulate(np.concatenate(highs)[order])[:-1], low[order][1:]
    found = np.column_stack([begins, stops])[stops - begins > _LEAST_GAP]
    by_leg = np.split(found, found[:, 0].searchsorted(offsets[1:-1] - 0.5))
    return [gaps - offset for gaps, offset in zip(by_leg, offsets, strict=False)]


def _swept(a0: Array, c0: Array, a1: Array, c1: Array, radius: float) -> tuple[Array, Array]:
    """The part of a line that is within the radius of a straight hop; NaN if there is none.

    The hop is given along and across that line. The part ends on the circle round one of the hop's
    ends, or on one of the two sides of the band along it.
    """
    edges = []
    with np.errstate(invalid="ignore", divide="ignore"):
        for along, across in ((a0, c0), (a1, c1)):
            half = np.sqrt(radius**2 - across**2)
            edges += [along - half, along + half]
        scale = radius / np.hypot(a1 - a0, c1 - c0)
        for side in (scale, -scale):
            share = -(c0 + side * (a1 - a0)) / (c1 - c0)
            crossing = a0 + share * (a1 - a0) - side * (c1 - c0)
            edges.append(np.where((share >= 0) & (share <= 1), crossing, np.nan))
    return np.fmin.reduce(edges), np.fmax.reduce(edges)


def _with_gaps(leg: SailedLeg, gaps: Array) -> SailedLeg:
    length = leg.length_m
    covered = np.r_[0.0, gaps.ravel(), length].reshape(-1, 2)
    settled = covered[covered[:, 1] - covered[:, 0] >= min(SETTLED, length / 2)]
    first, last = (settled[0, 0], settled[-1, 1]) if len(settled) else (length / 2, length / 2)

    def point(along: float) -> tuple[float, float]:
        share = along / length
        east, north = leg.end_x - leg.start_x, leg.end_y - leg.start_y
        return leg.start_x + share * east, leg.start_y + share * north

    return leg._replace(
        within_tolerance=min(max(float(np.diff(covered).sum()) / length, 0.0), 1.0),
        lost_at_start_m=float(first),
        lost_at_end_m=float(length - last),
        gaps=tuple(Gap(a, b, *point(a), *point(b)) for a, b in gaps.tolist()),
    )
