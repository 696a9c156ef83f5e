"""`usv-supervisor demo`: the paper's experiment."""

from pathlib import Path

import click

from usv_dnn_supervisor.cli import _output
from usv_dnn_supervisor.cli._options import out_option
from usv_dnn_supervisor.report.content import Report, Voyage
from usv_dnn_supervisor.report.tables import change, measures_table
from usv_dnn_supervisor.runtime.requirements import require_ros
from usv_dnn_supervisor.storage import writing_in


def _report(voyages: list[Voyage]) -> Report:
    errors = {each.name: each.measures.mean_error_m for each in voyages if each.measures}
    alone, supervised = errors["unsupervised"], errors["supervised"]
    answer = (
        f"The supervised boat's mean error is {change(supervised, alone)}: "
        f"{supervised:.2f} m against {alone:.2f} m."
    )
    trim = "This model has no trim network, so no boat is trimmed."
    if trimmed := errors.get("trimmed"):
        answer += f" With trim as well it is {change(trimmed, alone)}: {trimmed:.2f} m."
        trim = "The supervised boat is retuned. The trimmed one is retuned, and has the trim block."
    return Report(
        "The paper's experiment",
        answer,
        tuple(voyages),
        notes=(
            "All of this is simulated.",
            "The boats are uSimMarine's, counted as 7 m long, with the paper's settings.",
            trim,
            "The supervisor starts cold: it knows only the boat's length.",
        ),
    )


@click.command()
@click.option("--model", default="default", show_default=True, help="Of the supervised boat.")
@click.option("--time-warp", type=click.FloatRange(1, 50), default=20.0, show_default=True)
@out_option("demo", "report.html and results.json")
@_output.json_option
def command(model: str, time_warp: float, out: Path, as_json: bool) -> None:
    """Sail the same simulated boat with and without the supervisor, and compare.

    One sails alone, one under the paper's own networks, one retuned, and one retuned and trimmed.
    The supervisors are the real ROS 2 nodes, and each talks to its boat's MOOSDB through a socket.
    """
    require_ros()
    import jinja2  # noqa: F401  # if the report cannot be written, say so before the voyages

    from usv_dnn_supervisor.supervisor.decision import Supervisor
    from usv_dnn_supervisor.tools.demo.experiment import Entry, sail_together

    trims = Supervisor(model).trim  # a bad model is refused here, in one line
    boats = {"unsupervised": Entry()}
    boats |= {"paper": Entry("paper")} if model != "paper" else {}
    boats |= {"supervised": Entry(model)}
    boats |= {"trimmed": Entry(model, trim=True)} if trims else {}
    _output.echo(f"Sailing {len(boats)} boats at {time_warp:g} times real time.", err=True)
    voyages = sail_together(boats, time_warp)

    report = _report(voyages)
    results = _output.json_text({"model": model} | {each.name: each.as_json() for each in voyages})
    _output.write_report(report, out / "report.html")
    with writing_in(out):
        (out / "results.json").write_text(results + "\n", encoding="utf-8")
    if as_json:
        click.echo(results)
    else:
        _output.print_table(measures_table(voyages))
        _output.echo()
        _output.echo(report.answer)
    _output.echo(f"Wrote {out / 'report.html'} and {out / 'results.json'}", err=True)
