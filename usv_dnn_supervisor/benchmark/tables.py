"""A benchmark's summary for people: as tables, and as one picture."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from usv_dnn_supervisor.benchmark.ablations import NO_GATE
from usv_dnn_supervisor.benchmark.contest import (
    BEST_RULE,
    CLASSICAL_TRIM,
    COLD,
    OURS,
    TRIM_ALONE,
    TRIM_WARM,
    WARM,
)
from usv_dnn_supervisor.benchmark.harm import FLOOR, HELP
from usv_dnn_supervisor.report.tables import Table

BLUE, GREY = "#0072b2", "#555555"


def plot(summary: dict[str, Any], path: Path) -> None:
    """Writes it, in the format that the path's ending names."""
    figure = Figure(figsize=(7.5, 5.6), layout="constrained")
    axes = figure.subplots()
    contenders = summary["contenders"]
    for row, (name, contender) in enumerate(contenders.items()):
        colour = BLUE if name in OURS else GREY
        error, boats = contender["mean_error"], list(contender["error_by"]["boat"].values())
        axes.plot(boats, [row] * len(boats), "|", color=colour, alpha=0.45, markersize=9)
        axes.plot((error["low"], error["high"]), (row, row), color=colour, linewidth=2.5)
        axes.plot(error["ratio"], row, "o", color=colour, markersize=7)
        label = f"{error['ratio']:.2f}"
        axes.annotate(label, (error["ratio"], row - 0.24), color=colour, ha="center", fontsize=9)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(contenders)), list(contenders))
    axes.set(xlim=(0, None), ylim=(len(contenders) - 0.5, -0.7))
    axes.set_xlabel("mean error as a share of that on the stock settings (simulated)")
    axes.set_title("Dot: geometric mean. Bar: 95% interval. Ticks: single boats.", fontsize=10)
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "benchmark"}):
        figure.savefig(path, metadata={"Date": None})


_SHOWN = (BEST_RULE, CLASSICAL_TRIM, COLD, WARM, TRIM_ALONE, TRIM_WARM)
_MEASURES = {
    "mean_error": "mean error",
    "line_error": "line error",
    "max_error": "maximum error",
    "variance": "variance",
    "iae": "IAE",
    "itae": "ITAE",
    "duration": "duration",
    "rudder_travel": "rudder travel",
    "line_rudder_travel": "rudder travel on the lines",
    "closest_approach": "furthest pass of a waypoint",
}


def _interval(ratio: dict[str, float]) -> str:
    return f"{ratio['ratio']:.3f} ({ratio['low']:.2f}-{ratio['high']:.2f})"


def _misses(misses: dict[str, float]) -> str:
    return "{count} of {of}; {over_half_a_metre} by over 0.5 m; worst {worst_m:.1f} m".format(
        **misses
    )


def _overview(title: str, first: str, contenders: dict[str, Any]) -> Table:
    header: tuple[str, ...] = (
        first,
        "mean error",
        "worst boat",
        "worst voyage",
        "line error",
        "max error",
    )
    header += ("time", "rudder", "worst boat's rudder")
    rows = [
        (
            name,
            _interval(each["mean_error"]),
            *(f"{each['mean_error'][worst]:.2f}" for worst in ("worst_boat", "worst_voyage")),
            *(f"{each[m]['ratio']:.2f}" for m in ("line_error", "max_error", "duration")),
            *(f"{each['rudder_travel'][figure]:.2f}" for figure in ("ratio", "worst_boat")),
        )
        for name, each in contenders.items()
    ]
    return Table(header, rows, title)


def _forecasts(summary: dict[str, Any]) -> Table:
    figures = ("right", "within_one_level", "calibration_error", "inside_interval")
    header = ("level right", "within one level", "calibration error", "inside the 90% interval")
    rows = [
        (name, f"{summary['turns_acted_on'].get(name, 0):.0%}", *(f"{of[f]:.1%}" for f in figures))
        for name, of in summary["dnn1"].items()
    ]
    return Table(("contender", "turns acted on", *header), rows, "DNN-1")


_HARMS = {
    "over_10_percent_worse": "10% worse",
    "strays_5_m": "strays 5 m",
    "strays_20_m": "20 m",
    "passes_further": "passes wide",
    "cuts_deeper": "cuts deep",
    "unfinished": "unfinished",
}


def _hard_conditions(conditions: dict[str, Any], help_: str) -> Table:
    def row(name: str, ours: dict[str, Any], floor: dict[str, Any]) -> tuple[str, ...]:
        shares = (
            f"{100 * ours[harm]:.1f}{'!' * (harm in ours['over_the_limit'])} "
            f"({100 * floor[harm]:.1f})"
            for harm in _HARMS
        )
        ratios = (f"{ours[measure]:.2f}" for measure in ("mean_error", "rudder_travel"))
        return (name, *ratios, *shares, f"{ours['inside_interval']:.0%}")

    rows = [row(name, each[help_], each[FLOOR]) for name, each in conditions.items()]
    title = f"Hard conditions, {help_}: % of voyages (noise floor); ! marks one over its limit"
    return Table(("condition", "error", "rudder", *_HARMS.values(), "in interval"), rows, title)


def tables(summary: dict[str, Any]) -> list[Table]:
    """All of it but the worst cases of the lesser measures, which the JSON has."""
    contenders, without, hard = (summary[n] for n in ("contenders", "without", "hard_conditions"))
    names = [name for name in _SHOWN if name in contenders]
    shown = [contenders[name] for name in names]
    measures = [(label, *(_interval(each[m]) for each in shown)) for m, label in _MEASURES.items()]
    measures.append(("updates a leg", *(f"{each['updates_a_leg']:.1f}" for each in shown)))
    parts = [
        (f"{key}: {kind}", *(f"{each['error_by'][key][kind]:.2f}" for each in shown))
        for key, kinds in shown[0]["error_by"].items()
        for kind in kinds
    ]
    limits = {"further_than_on_stock": "passed further off", "deeper_than_allowed": "cut deeper"}
    safety = [
        (name, str(each["unfinished"]), *(_misses(each[limit]) for limit in limits))
        for name, each in (contenders | {f"without {NO_GATE}": without[NO_GATE]}).items()
    ]
    words = tuple(limits.values())
    return [
        _overview("Ratios to the stock settings, with 95% intervals", "contender", contenders),
        Table(
            ("mean error of", *(f"against {rival}" for rival in summary["against"][WARM])),
            [(name, *map(_interval, each.values())) for name, each in summary["against"].items()],
            "Ratios to the rivals",
        ),
        Table(("measure", *names), measures, "Every measure"),
        Table(("mean error", *names), parts, "By boat, route, sea and stock setting"),
        _overview("Warm, without one part", "without", {"nothing": contenders[WARM]} | without),
        Table(("contender", "unfinished", *words), safety, "Waypoints, beyond the limits", words),
        _forecasts(summary),
        *(_hard_conditions(hard, name) for name in HELP if any(name in c for c in hard.values())),
    ]
