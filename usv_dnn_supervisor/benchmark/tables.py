"""A benchmark's summary for people: as tables, and as one picture."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from usv_dnn_supervisor.benchmark.contest import BEST_RULE, CEILING, COLD, CONSTANT, WARM
from usv_dnn_supervisor.report.tables import Table

OURS, OTHERS = "#0072b2", "#555555"


def plot(summary: dict[str, Any], path: Path) -> None:
    """Writes it, in the format that the path's ending names."""
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    contenders = summary["contenders"]
    for row, (name, contender) in enumerate(contenders.items()):
        colour = OURS if name in (COLD, WARM) else OTHERS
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


_SHOWN = (CONSTANT, BEST_RULE, COLD, WARM, CEILING)
_MEASURES = {
    "mean_error": "mean error",
    "max_error": "maximum error",
    "variance": "variance",
    "iae": "IAE",
    "itae": "ITAE",
    "duration": "duration",
    "rudder_travel": "rudder travel",
    "closest_approach": "furthest pass of a waypoint",
}


def _interval(ratio: dict[str, float]) -> str:
    return f"{ratio['ratio']:.3f} ({ratio['low']:.2f}-{ratio['high']:.2f})"


def _misses(misses: dict[str, float]) -> str:
    return "{count} of {of}; {over_half_a_metre} by over 0.5 m; worst {worst_m:.1f} m".format(
        **misses
    )


def _overview(title: str, first: str, contenders: dict[str, Any]) -> Table:
    header = (first, "mean error", "worst boat", "worst voyage", "max error", "rudder", "time")
    rows = [
        (
            name,
            _interval(each["mean_error"]),
            *(f"{each['mean_error'][worst]:.2f}" for worst in ("worst_boat", "worst_voyage")),
            *(f"{each[m]['ratio']:.2f}" for m in ("max_error", "rudder_travel", "duration")),
        )
        for name, each in contenders.items()
    ]
    return Table(header, rows, title)


def tables(summary: dict[str, Any]) -> list[Table]:
    """All of it but the worst cases of the lesser measures, which the JSON has."""
    contenders, without, dnn1 = summary["contenders"], summary["without"], summary["dnn1"]
    shown = [contenders[name] for name in _SHOWN]
    measures = [(label, *(_interval(each[m]) for each in shown)) for m, label in _MEASURES.items()]
    measures.append(("updates a leg", *(f"{each['updates_a_leg']:.1f}" for each in shown)))
    parts = [
        (f"{key}: {kind}", *(f"{each['error_by'][key][kind]:.2f}" for each in shown))
        for key, kinds in shown[0]["error_by"].items()
        for kind in kinds
    ]
    further = "passed further off than on the stock voyage"
    safety = [
        (name, str(each["unfinished"]), _misses(each["further_than_on_stock"]))
        for name, each in (contenders | {"without DNN-1's check": without["DNN-1's check"]}).items()
    ]
    return [
        _overview("Ratios to the stock settings, with 95% intervals", "contender", contenders),
        Table(
            ("mean error of", *(f"against the {rival}" for rival in (CONSTANT, BEST_RULE))),
            [(name, *map(_interval, each.values())) for name, each in summary["against"].items()],
            "Ratios to the rivals",
        ),
        Table(("measure", *_SHOWN), measures, "Every measure"),
        Table(("mean error", *_SHOWN), parts, "By boat, route, sea and stock setting"),
        _overview("Warm, without one part", "without", {"nothing": contenders[WARM]} | without),
        Table(("contender", "unfinished", further), safety, "Waypoints", (further,)),
        Table(
            ("contender", "retuned turns beyond the envelope"),
            [(name, _misses(misses)) for name, misses in summary["beyond_envelope"].items()],
            "Against the mission's settings from the same state",
            ("retuned turns beyond the envelope",),
        ),
        Table(
            ("DNN-1", "warm, active and in shadow"),
            [
                ("right, on balanced levels", f"{dnn1['right']:.1%}"),
                ("within one level", f"{dnn1['within_one_level']:.1%}"),
                ("calibration error", f"{dnn1['calibration_error']:.1%}"),
                ("right, at levels 1 to 5", ", ".join(f"{r:.0%}" for r in dnn1["right_by_level"])),
                ("turns at levels 1 to 5", ", ".join(map(str, dnn1["turns_by_level"]))),
            ],
        ),
    ]
