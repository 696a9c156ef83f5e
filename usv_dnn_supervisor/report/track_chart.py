"""Routes and tracks from above, to scale and north up: one panel a voyage, all on one scale."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array, clamp
from usv_dnn_supervisor.report.content import Voyage
from usv_dnn_supervisor.report.scales import ERROR_COLOURS, error_edges, path_of, round_step

WIDTH, MARGIN, HEAD, FOOT = 400, 24, 44, 26  # of a panel, in its own pixels
MAX_POINTS = 40_000  # of a track in one panel
MAX_MARKS = 400  # more waypoints than this would only blot the chart
MAX_LABELS = 40


class Mark(NamedTuple):
    """A waypoint."""

    x: float
    y: float
    label: str


class Panel(NamedTuple):
    """One voyage."""

    title: str
    caption: str
    routes: list[str]  # SVG path data, as are the next two
    unscored: str
    scored: list[str]  # one for each error colour
    marks: list[Mark]
    areas: list[str]  # SVG path data
    gaps: str = ""  # SVG path data: the stretches that were out of tolerance


class TrackChart(NamedTuple):
    """What the template draws."""

    width: int
    height: int
    panels: list[Panel]
    legend: list[tuple[str, str]]  # colour and label
    bar_pixels: float
    bar_metres: float


class _View(NamedTuple):
    east: float  # m, at the centre
    north: float
    scale: float  # pixels a metre
    height: int

    def pixels(self, x: Array, y: Array) -> tuple[Array, Array]:
        middle = (HEAD + self.height - FOOT) / 2
        return WIDTH / 2 + (x - self.east) * self.scale, middle - (y - self.north) * self.scale


def track_chart(voyages: Sequence[Voyage]) -> TrackChart:
    """The chart of these voyages."""
    view = _view(voyages)
    edges = error_edges(max(map(_high_error, voyages), default=0.0))
    labels = [f"under {edges[0]:g}", *(f"{a:g} to {b:g}" for a, b in pairwise(edges))]
    bar = round_step(50 / view.scale)
    return TrackChart(
        WIDTH,
        view.height,
        [_panel(voyage, view, edges) for voyage in voyages],
        list(zip(ERROR_COLOURS, [*labels, f"over {edges[-1]:g} m"], strict=True)),
        round(bar * view.scale, 1),
        bar,
    )


def coverage_chart(voyages: Sequence[Voyage]) -> TrackChart | None:
    """The routes, with the stretches that were out of tolerance; None with no tolerance."""
    surveys = [voyage.survey for voyage in voyages if voyage.survey and voyage.survey.tolerance_m]
    if len(surveys) < len(voyages) or not surveys:
        return None
    view, chart, panels = _view(voyages), track_chart(voyages), []
    for survey, panel in zip(surveys, chart.panels, strict=True):
        gaps = [gap for leg in survey.legs for gap in leg.gaps or ()]
        lost = sum(gap.to_m - gap.from_m for gap in gaps)
        longest = nlargest(MAX_POINTS, gaps, lambda gap: gap.to_m - gap.from_m)
        x, y = np.array([(*gap[2:], np.nan, np.nan) for gap in longest]).reshape(-1, 2).T
        caption = f"thick: the {lost:,.0f} m that were not passed within {survey.tolerance_m:g} m"
        drawn = path_of(*view.pixels(x, y))
        panels.append(panel._replace(caption=caption, unscored="", scored=[], gaps=drawn))
    return chart._replace(panels=panels)


def _high_error(voyage: Voyage) -> float:
    """An error that few exceed, so that one spike does not flatten all the colours."""
    errors = voyage.track.error if voyage.track else np.empty(0)
    errors = errors[np.isfinite(errors)]
    return float(np.percentile(errors, 97)) if len(errors) else 0.0


def _view(voyages: Sequence[Voyage]) -> _View:
    """Holds the routes and the scored tracks; the way from the dock may run off the edge."""
    clouds = [np.array(route).reshape(-1, 2) for voyage in voyages for route in voyage.routes]
    tracks = [voyage.track for voyage in voyages if voyage.track]
    clouds += [np.column_stack([track.x, track.y])[np.isfinite(track.error)] for track in tracks]
    points = np.concatenate(clouds or [np.zeros((1, 2))])
    low, high = points.min(axis=0), points.max(axis=0)
    wide, tall = np.maximum(high - low, 10.0).tolist()
    room = WIDTH - 2 * MARGIN
    scale = min(room / wide, 1.1 * room / tall)
    height = round(clamp(tall * scale, 80, 2 * room)) + 2 * MARGIN + HEAD + FOOT
    east, north = ((low + high) / 2).tolist()
    return _View(east, north, scale, height)


def _panel(voyage: Voyage, view: _View, edges: list[float]) -> Panel:
    routes = [path_of(*view.pixels(*np.array(route).T)) for route in voyage.routes if route]
    unscored, *scored = _strokes(voyage, view, edges)
    areas = [path_of(*view.pixels(*np.array(area).T)) for area in voyage.areas[:MAX_MARKS]]
    caption = "the track expected on the mission's settings"
    if measures := voyage.measures:
        caption = f"mean error {measures.mean_error_m:.2f} m, at most {measures.max_error_m:.2f} m"
    return Panel(voyage.name, caption, routes, unscored, scored, _marks(voyage, view), areas)


def _strokes(voyage: Voyage, view: _View, edges: list[float]) -> list[str]:
    """The track where it is not scored, and then where it has each colour."""
    if not voyage.track:
        return [""]
    x, y = view.pixels(voyage.track.x, voyage.track.y)
    error = voyage.track.error
    colour = np.where(np.isfinite(error), np.digitize(error, edges), -1)
    moved = np.hypot(np.diff(x // 1, prepend=np.inf), np.diff(y // 1, prepend=np.inf)) > 0
    kept = np.flatnonzero(moved)
    kept = kept[:: len(kept) // MAX_POINTS + 1]
    x, y, colour = x[kept], y[kept], colour[kept]
    strokes = []
    for wanted in range(-1, len(ERROR_COLOURS)):
        # A stroke runs on to the first point of the next colour, and is lifted after it.
        begins = colour == wanted
        after = np.r_[False, begins[:-1]]
        lifted = np.flatnonzero(after & ~begins) + 1
        on = np.where(begins | after, x, np.nan)
        strokes.append(path_of(np.insert(on, lifted, np.nan), np.insert(y, lifted, np.nan)))
    return strokes


def _marks(voyage: Voyage, view: _View) -> list[Mark]:
    turns = sorted(voyage.turns, key=lambda turn: turn.error_m)
    worst_at = list({(turn.x, turn.y): turn for turn in turns}.values())
    if len(worst_at) > MAX_MARKS:
        return []
    marks = []
    for turn in worst_at:
        x, y = view.pixels(np.array(turn.x), np.array(turn.y))
        label = str(turn.waypoint) if len(worst_at) <= MAX_LABELS else ""
        marks.append(Mark(round(float(x), 1), round(float(y), 1), label))
    return marks
