"""Checks the ROS side: the sensors' topics, and the health of a supervisor that is running."""

import time
from collections.abc import Iterator

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.runtime.node_table import NODES
from usv_dnn_supervisor.runtime.parameters import Parameters
from usv_dnn_supervisor.runtime.requirements import require_ros
from usv_dnn_supervisor.tools.doctor.finding import Finding, navigation_finding
from usv_dnn_supervisor.tools.doctor.mission import SUPERVISOR

LISTEN_S = 2.5


def unheard(findings: list[Finding]) -> list[Finding]:
    """Makes a failure of hearing no node, if a supervisor is connected to the MOOSDB."""
    if not any(finding.subject == SUPERVISOR for finding in findings):
        return findings
    text = (
        "the supervisor on this MOOSDB cannot be heard in ROS: it has another namespace or "
        "ROS_DOMAIN_ID, or its DDS has lost its files in /dev/shm"
    )
    return [
        Finding("nodes", "fail", text) if each.subject == "nodes" else each for each in findings
    ]


def ros(config: Parameters, namespace: str) -> Iterator[Finding]:
    """Listens for a moment in the boat's namespace."""
    require_ros()
    from diagnostic_msgs.msg import DiagnosticStatus

    from usv_dnn_supervisor.nodes import topics
    from usv_dnn_supervisor.nodes.probe import Probe
    from usv_dnn_supervisor.nodes.sensor_feed import SensorFeed

    fixes: list[Fix] = []
    flaws: list[str] = []
    feed = None
    with Probe(namespace) as probe:
        statuses = probe.record(topics.HEALTH)
        if config.navigation != "moos":
            feed = SensorFeed(probe.node, config, time.monotonic, fixes.append, flaws.append)
        time.sleep(LISTEN_S)
    if flaws:
        yield Finding("navigation", "fail", flaws[-1])
    elif feed:
        yield navigation_finding(fixes, feed.source, LISTEN_S)

    latest = {status.name: status for status in statuses}
    if not latest:
        yield Finding("nodes", "ok", f"no supervisor is running in /{namespace.strip('/')}")
        return
    for name in NODES:
        if name not in latest:
            yield Finding(name, "fail", "is silent")
        elif latest[name].level == DiagnosticStatus.OK:
            yield Finding(name, "ok", latest[name].message)
        else:
            grave = latest[name].level == DiagnosticStatus.ERROR
            yield Finding(name, "fail" if grave else "warn", latest[name].message)
