"""The study's numbers beside the paper's, as JSON and as tables."""

import statistics
from collections.abc import Sequence
from typing import Any

from usv_dnn_supervisor.learning.paper.reproduction import published
from usv_dnn_supervisor.learning.paper.reproduction.published import Accuracies, Widths
from usv_dnn_supervisor.learning.paper.reproduction.shapes import (
    SHALLOW,
    STARTS,
    name_of,
    weights_in,
)
from usv_dnn_supervisor.learning.paper.reproduction.study import Study
from usv_dnn_supervisor.report.tables import Table, figure

Json = dict[str, Any]

# Labels and decimals. The paper has no figures for the last three of Table 6.
_TRACKING = {
    "mean_error_m": ("mean error (m)", 2),
    "variance_m2": ("variance (m2)", 2),
    "iae_m_s": ("IAE (m s)", 0),
    "itae_m_s2": ("ITAE (m s2)", 0),
    "max_error_m": ("maximum error (m)", 2),
    "duration_s": ("duration (s)", 0),
    "rudder_travel": ("rudder travel", 0),
}
_LEVELS = {"mean_level": ("mean level", 2), "level_variance": ("variance of level", 2)}


def _cell(by_seed: Sequence[float], paper: float | None = None) -> Json:
    mean, deviation = statistics.fmean(by_seed), statistics.stdev(by_seed)
    return {"mean": mean, "deviation": deviation, "by_seed": list(by_seed), "paper": paper}


def _shape(study: Study, widths: Widths, paper: Accuracies | None) -> Json:
    plain, pretrained = study.trials[widths]
    ours = (plain.validation, pretrained.validation, plain.test, pretrained.test)
    gains = [after - before for before, after in zip(plain.test, pretrained.test, strict=True)]
    cells = map(_cell, ours, paper or [None] * len(ours))
    return {
        "widths": widths,
        "weights": weights_in(widths),
        **dict(zip(Accuracies._fields, cells, strict=True)),
        "test_gain": _cell(gains, paper.test_pretrained - paper.test_plain if paper else None),
    }


def _measure(study: Study, name: str) -> Json:
    paper = (published.TABLE_6 | published.TABLE_7).get(name, (None, None))
    return {
        "alone": _cell([race.figures(race.alone)[name] for race in study.races], paper[0]),
        "supervised": _cell(
            [race.figures(race.supervised)[name] for race in study.races], paper[1]
        ),
    }


def summarise(study: Study) -> Json:
    """Each cell has its mean, its standard deviation, every seed's value and the paper's."""
    depths = {SHALLOW: None, **published.TABLE_3}
    return {
        "seeds": list(study.seeds),
        "starts": STARTS,
        "steps": study.steps,
        "table_3": [_shape(study, *row) for row in depths.items()],
        "table_4": [_shape(study, *row) for row in published.TABLE_4.items()],
        "table_6": {name: _measure(study, name) for name in _TRACKING},
        "table_7": {name: _measure(study, name) for name in _LEVELS},
        "reconstruction_error": {
            name: _cell([errors[-1] for errors in curves], published.RECONSTRUCTION_ERRORS[name])
            for name, curves in study.reconstruction_errors.items()
        },
    }


def _text(cell: Json, decimals: int) -> str:
    ours = f"{figure(cell['mean'], decimals)} ± {figure(cell['deviation'], decimals)}"
    return ours if cell["paper"] is None else f"{ours} ({figure(cell['paper'], decimals)})"


def _shapes_table(title: str, shapes: list[Json]) -> Table:
    header = (
        "shape",
        "layers",
        "weights",
        "validation",
        "pretrained",
        "test",
        "pretrained",
        "gain",
    )
    rows = [
        (
            *(name_of(shape["widths"]), str(len(shape["widths"])), str(shape["weights"])),
            *(_text(shape[column], 1) for column in (*Accuracies._fields, "test_gain")),
        )
        for shape in shapes
    ]
    return Table(header, rows, title)


def _change(measure: Json, whose: str) -> str:
    alone, supervised = measure["alone"][whose], measure["supervised"][whose]
    return f"{round(100 * (supervised / alone - 1)):+d}%" if alone else ""


def _voyage_table(title: str, measures: Json, labels: dict[str, tuple[str, int]]) -> Table:
    rows = [
        (
            label,
            *(_text(cell, decimals) for cell in measures[name].values()),
            *(_change(measures[name], whose) for whose in ("mean", "paper")),
        )
        for name, (label, decimals) in labels.items()
    ]
    return Table(("", "alone", "supervised", "change", "the paper's"), rows, title)


def tables(summary: Json) -> list[Table]:
    """Each cell reads: mean ± standard deviation over the seeds (the paper's figure)."""
    errors = [(name, _text(cell, 3)) for name, cell in summary["reconstruction_error"].items()]
    return [
        _shapes_table("Table 3: DNN-1 right, in per cent, by depth", summary["table_3"]),
        _shapes_table("Table 4: DNN-1 right, in per cent, by width", summary["table_4"]),
        _voyage_table("Table 6: tracking on the paper's voyage", summary["table_6"], _TRACKING),
        _voyage_table("Table 7: the levels that came about", summary["table_7"], _LEVELS),
        Table(("", "reconstruction error"), errors, "Figure 12: the GB-RBM after its last epoch"),
    ]
