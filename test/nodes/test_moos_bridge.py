"""The bridge's node alone, beside the simulated vessel."""

import socket

import pytest

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.moos_bridge import MoosBridge
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.tools.demo.mission import paper_scenario


@pytest.fixture
def vessel():
    with Vessel(paper_scenario(), time_warp=10) as vessel:
        yield vessel


def start(graph, port, **parameters):
    return graph.start(
        MoosBridge, moos_host="127.0.0.1", moos_port=port, moos_client="builtin", **parameters
    )


def test_the_helms_orders_are_published_even_while_we_stand_by(graph, vessel):
    orders, reports = graph.record(topics.ORDERS), graph.record(topics.HELM)
    start(graph, vessel.port)
    vessel.programs.deploy()
    graph.until(lambda: orders and any(r.fixes for r in reports), lambda: vessel.idle(0.02))
    assert orders[0].speed == 2 and -0.7 < orders[0].yaw < -0.2  # east-south-east, to (60, -40)
    assert (reports[-1].vehicle, reports[-1].time_warp, reports[-1].acting) == ("alpha", 10, False)


def test_with_no_moosdb_it_says_so_and_still_reports(graph):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        reports, port = graph.record(topics.HELM), unused.getsockname()[1]
        health = start(graph, port).health
        graph.until(lambda: reports and "moosdb" in health.conditions)
    assert health.worst[1] == f"waiting for a MOOSDB on 127.0.0.1:{port}: Connection refused"
    assert not reports[-1].following


def test_a_second_bridge_says_why_it_waits(graph, vessel):
    first = start(graph, vessel.port)
    graph.until(lambda: "moosdb" in first.health.conditions, lambda: vessel.idle(0.02))
    second = start(graph, vessel.port)
    graph.until(lambda: "another supervisor" in second.health.worst[1], lambda: vessel.idle(0.02))


def test_a_missing_behaviour_file_is_refused(graph, tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*no\.bhv"):
        start(graph, 1, bhv=str(tmp_path / "no.bhv"))
