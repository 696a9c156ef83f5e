"""Renders a report as one page with no script and no request, or its chart as one picture."""

from collections.abc import Sequence

import jinja2

from usv_dnn_supervisor.guidance.measures import BOUNDARIES
from usv_dnn_supervisor.report.content import Report, Voyage
from usv_dnn_supervisor.report.tables import measures_table, sections
from usv_dnn_supervisor.report.time_charts import time_charts
from usv_dnn_supervisor.report.track_chart import coverage_chart, track_chart

MAX_ROWS = 100  # in one table

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("usv_dnn_supervisor.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(report: Report) -> str:
    """The HTML, to be saved as UTF-8."""
    return _TEMPLATES.get_template("page.html").render(
        report=report,
        chart=track_chart(report.voyages),
        measures=measures_table(report.voyages),
        coverage=coverage_chart(report.voyages),
        sections=sections(report.voyages, MAX_ROWS),
        time_charts=time_charts(report.voyages),
        boundaries=BOUNDARIES,
    )


def render_chart(voyages: Sequence[Voyage]) -> str:
    """The tracks side by side with their legend, as an SVG file."""
    return _TEMPLATES.get_template("chart.svg").render(chart=track_chart(voyages))
