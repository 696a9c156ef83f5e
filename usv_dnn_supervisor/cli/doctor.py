"""`usv-supervisor doctor`: whether `run` would work with these options."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click

from usv_dnn_supervisor.cli import _output
from usv_dnn_supervisor.cli._parameters import chosen, parameter_options
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.report.tables import Table
from usv_dnn_supervisor.runtime.launcher import check_namespace
from usv_dnn_supervisor.runtime.parameters import Parameters
from usv_dnn_supervisor.runtime.requirements import how_to_install
from usv_dnn_supervisor.tools.doctor import graph, installation, mission
from usv_dnn_supervisor.tools.doctor.finding import Finding


def _findings(subject: str, check: Iterator[Finding]) -> list[Finding]:
    """What a check finds; that it cannot even be made is a finding too."""
    try:
        return list(check)
    except ImportError as error:
        return [Finding(subject, "fail", how_to_install(error) or str(error))]
    except InputError as error:
        return [Finding(subject, "fail", str(error))]


@click.command()
@parameter_options
@_output.json_option
def command(namespace: str, params_file: Path | None, as_json: bool, **options: Any) -> None:
    """Check the install, the models, MOOSDB, the topics and the behaviour.

    It takes the options of `run`. It only listens, so it is safe under way.
    """
    check_namespace(namespace)
    config = Parameters(**chosen(options, params_file, namespace))
    findings = [
        *_findings("install", installation.packages(config)),
        *_findings("models", installation.models(config)),
        *_findings("state", installation.state(config)),
    ]
    with ThreadPoolExecutor(1) as pool:  # both only listen, so they can do so at once
        of_moos = pool.submit(_findings, "moos", mission.moos(config))
        of_ros = _findings("topics", graph.ros(config, namespace))
    findings += graph.unheard([*of_moos.result(), *of_ros])

    if as_json:
        _output.print_json({"findings": [finding._asdict() for finding in findings]})
    else:
        columns = Finding._fields[:-1]
        _output.print_table(Table(columns, [each[:-1] for each in findings], prose=columns))
        for each in findings:
            if each.paste:
                click.echo("\n".join(("", f"For {each.subject}, add:", "", *each.paste)))
    if any(finding.verdict == "fail" for finding in findings):
        raise SystemExit(1)
