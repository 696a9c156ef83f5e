"""The error, the levels and the settings over time, with all voyages on the same axes.

Lines are drawn in a box that is stretched to the page, and the labels are placed around it in
percent, so that text keeps its size on a phone.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import LEVELS
from usv_dnn_supervisor.report.content import TRIMMED, Series, Voyage
from usv_dnn_supervisor.report.scales import VOYAGE_STYLES, path_of, round_step

BOX = 1000  # the width and the height of the box, and the most columns that a line keeps
_LEVEL = f"Level of each turn (1 is good, {LEVELS} poor)"
_TRIM = "Trim (1 while it is on)"
_SETTINGS = {"lead": "Lead", "damper": "Lead damper", "capture_radius": "Capture radius"}


class Stroke(NamedTuple):
    """One voyage's line."""

    name: str
    colour: str
    dashes: str
    path: str


class TimeChart(NamedTuple):
    """What the template draws. A tick is its place in percent, and its label."""

    title: str
    strokes: list[Stroke]
    time_ticks: list[tuple[float, str]]
    value_ticks: list[tuple[float, str]]


def time_charts(voyages: Sequence[Voyage]) -> list[TimeChart]:
    """Each voyage's time counts from the start of its track."""
    sailed = [(voyage, voyage.track.time) for voyage in voyages if voyage.track]
    span = max((float(time[-1] - time[0]) for _, time in sailed), default=0.0) or 1.0
    lines: dict[str, list[tuple[int, str, Series]]] = {}
    for number, (voyage, time) in enumerate(sailed):
        for title, series in _quantities(voyage):
            if np.isfinite(series.value).any():
                across = (series.time - time[0]).clip(0, span) / span * BOX
                line = number, voyage.name, _thinned(Series(across, series.value))
                lines.setdefault(title, []).append(line)
    return [_chart(title, drawn, span) for title, drawn in lines.items()]


def _quantities(voyage: Voyage) -> Iterator[tuple[str, Series]]:
    if not voyage.track:
        return
    end = float(voyage.track.time[-1])
    yield "Tracking error (m)", Series(voyage.track.time, voyage.track.error)
    levels = sorted((t.time_s, t.level) for t in voyage.turns if t.level and t.time_s is not None)
    if levels:
        time, level = np.array(levels).T
        yield _LEVEL, _held(time, level, end)
    if trims := [spell[:2] for spell in voyage.spells if spell.what == TRIMMED]:
        time = np.r_[voyage.track.time[0], np.ravel(trims)]
        yield _TRIM, _held(time, np.arange(len(time)) % 2 * 1.0, end)
    for field, (time, value) in voyage.settings.items():
        yield f"{_SETTINGS[field]} (m)", _held(time, np.where(value < 0, np.nan, value), end)


def _held(time: Array, value: Array, end: float) -> Series:
    """Each value lasts until the next."""
    changes = np.diff(value, prepend=np.inf) != 0
    return Series(np.r_[np.repeat(time[changes], 2)[1:], end], np.repeat(value[changes], 2))


def _thinned(series: Series) -> Series:
    """The lowest and the highest value in each column of the box, so that no peak is lost."""
    if len(series.time) <= 2 * BOX:
        return series
    firsts = np.flatnonzero(np.diff(series.time // 1, prepend=-1))
    extremes = [pick.reduceat(series.value, firsts) for pick in (np.fmin, np.fmax)]
    return Series(np.repeat(series.time[firsts], 2), np.column_stack(extremes).ravel())


def _chart(title: str, lines: list[tuple[int, str, Series]], span: float) -> TimeChart:
    highest = max(float(np.nanmax(series.value)) for _, _, series in lines)
    step = round_step(max(highest, 0.1) / 4)
    ticks = [step * count for count in range(math.floor(highest / step) + 2)]
    low, high = 0.0, ticks[-1]
    if title == _LEVEL:
        ticks, low, high = list(range(1, LEVELS + 1)), 0.5, LEVELS + 0.5
    elif title == _TRIM:
        ticks, low, high = [0, 1], -0.2, 1.2

    strokes = []
    for number, name, series in lines:
        colour, dashes = VOYAGE_STYLES[number % len(VOYAGE_STYLES) if len(lines) > 1 else 1]
        down = (high - series.value) / (high - low) * BOX
        strokes.append(Stroke(name, colour, dashes, path_of(series.time, down)))
    unit, seconds = ("h", 3600) if span > 18_000 else ("min", 60) if span > 1200 else ("s", 1)
    times = np.arange(0, 0.97 * span / seconds, round_step(span / seconds / 7)).tolist()
    return TimeChart(
        title,
        strokes,
        [(round(100 * time * seconds / span, 2), f"{time:g} {unit}") for time in times],
        [(round(100 * (high - tick) / (high - low), 2), f"{tick:g}") for tick in ticks],
    )
