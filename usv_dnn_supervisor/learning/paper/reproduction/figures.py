"""The paper's figures, on two sheets: what the networks learn, and the voyage."""

import math
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import LEVELS
from usv_dnn_supervisor.learning.paper.networks import DNN1_WIDTHS
from usv_dnn_supervisor.learning.paper.reproduction import voyages as sailed
from usv_dnn_supervisor.learning.paper.reproduction.published import RECONSTRUCTION_ERRORS
from usv_dnn_supervisor.learning.paper.reproduction.study import Study
from usv_dnn_supervisor.learning.paper.reproduction.voyages import Race
from usv_dnn_supervisor.moos.compass import heading_of
from usv_dnn_supervisor.sim.batch.sailing import Result

# Okabe and Ito's vermilion and blue. The dashes tell them apart with no colour at all.
WITHOUT, WITH, TRUTH = "#d55e00", "#0072b2", "#bbbbbb"
DASHED = (0, (3, 1.5))
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "svg.fonttype": "none",
    "svg.hashsalt": "reproduce",
}


def _level_axis(axes: Axes) -> None:
    axes.set(ylabel="level", ylim=(0.6, LEVELS + 0.4), yticks=range(1, LEVELS + 1))


def _legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _reconstruction(axes: Axes, name: str, curves: list[list[float]]) -> None:
    axes.plot(1 + np.arange(len(curves[0])), np.transpose(curves), color=WITH, linewidth=0.7)
    paper = RECONSTRUCTION_ERRORS[name]
    axes.axhline(paper, color="black", linestyle=":", linewidth=1)
    axes.text(-5, paper, f"the paper's {paper:g}", va="bottom")
    axes.set(title=f"Fig. 12: pretraining {name}, a line for each seed", xlabel="epoch")
    axes.set(ylabel="reconstruction error", ylim=(0, None))


def _sweep(axes: Axes, values: Array, sweep: sailed.Sweep) -> None:
    axes.plot(values, sweep.sailed, color=TRUTH, linewidth=6, label="level as sailed")
    label = "predicted {} pretraining, mean of the seeds"
    axes.plot(values, sweep.pretrained.mean(axis=0), color=WITH, label=label.format("with"))
    plain = sweep.plain.mean(axis=0)
    axes.plot(values, plain, color=WITHOUT, linestyle=DASHED, label=label.format("without"))
    _level_axis(axes)


def _learning(study: Study) -> Figure:
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    top, (left, right) = figure.subplots(2, 2)
    for axes, (name, curves) in zip(top, study.reconstruction_errors.items(), strict=True):
        _reconstruction(axes, name, curves)
    trial = study.trials[DNN1_WIDTHS]
    by_angle, by_speed = sailed.along_angle(trial), sailed.along_speed(trial)
    _sweep(left, np.degrees(by_angle.values), by_angle)
    left.set(title=f"Fig. 13: stock settings at {sailed.SPEED:g} m/s", xlabel="turn (degrees)")
    _sweep(right, by_speed.values, by_speed)
    turn = math.degrees(sailed.ANGLE)
    right.set(title=f"Fig. 14: stock settings in a turn of {turn:g}°", xlabel="speed (m/s)")
    _legend(figure, left)
    return figure


def _series(race: Race, boat: Result) -> dict[str, Array]:
    """What is drawn against time, by the label of its axis."""
    track = boat.track
    return {
        "error (m)": np.where(track["step"] > 0, track["error"], np.nan),
        "level": np.take(race.levels(boat), track["step"].astype(int), mode="clip"),
        "lead (m)": track["lead"],
        "damper (m)": track["damper"],
        "speed (m/s)": track["surge"],
        "heading (°)": np.unwrap([heading_of(yaw) for yaw in track["yaw"]], period=360),
    }


def _voyage(race: Race) -> Figure:
    figure = Figure(figsize=(9, 6), layout="constrained")
    names = list(_series(race, race.alone))
    panels = figure.subplot_mosaic([["tracks", name] for name in names])
    chart, points = panels["tracks"], race.scenario.behaviour.points
    chart.plot(*np.transpose(points), "o-", color=TRUTH, linewidth=3, label="route")
    for number, point in enumerate(points):
        inward = 14 * np.sign(np.mean(points, axis=0) - point)
        chart.annotate(str(number), point, inward, textcoords="offset points", ha="center")
    boats = (("supervised", race.supervised, WITH, "-"), ("alone", race.alone, WITHOUT, DASHED))
    for label, boat, colour, dashes in boats:
        chart.plot(boat.track["x"], boat.track["y"], color=colour, linestyle=dashes, label=label)
        for name, values in _series(race, boat).items():
            panels[name].plot(boat.track["time"], values, color=colour, linestyle=dashes)
    chart.set(title="Both tracks (simulated)", xlabel="east (m)", ylabel="north (m)")
    chart.set_aspect("equal", "datalim")
    for name in names:
        panels[name].set_ylabel(name)
        panels[name].tick_params(labelbottom=name == names[-1])
        panels[name].sharex(panels[names[-1]])
    _level_axis(panels["level"])
    for name in ("lead (m)", "damper (m)", "speed (m/s)"):
        panels[name].set_ylim(0, 1.1 * panels[name].get_ylim()[1])
    panels[names[0]].set_title("Figs. 19 to 21; the level is that of the waypoint ahead")
    panels[names[-1]].set_xlabel("time (s)")
    figure.align_ylabels([panels[name] for name in names])
    _legend(figure, chart)
    return figure


def draw(study: Study, folder: Path) -> list[Path]:
    """Writes both sheets; the voyage is that of the first seed."""
    with mpl.rc_context(STYLE):
        sheets = {
            folder / "paper-learning.svg": _learning(study),
            folder / "paper-voyage.svg": _voyage(study.races[0]),
        }
        for path, figure in sheets.items():
            figure.savefig(path, metadata={"Date": None})
    return list(sheets)
