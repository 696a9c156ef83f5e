import json
import math
import threading

import pytest
from click.testing import CliRunner

from usv_dnn_supervisor.cli import main
from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.tools.demo.mission import paper_scenario
from usv_dnn_supervisor.tools.doctor import graph, mission


@pytest.fixture(autouse=True)
def _brief(monkeypatch):
    monkeypatch.setattr(graph, "LISTEN_S", 0.1)
    monkeypatch.setattr(mission, "LISTEN_S", 0.7)


def doctor(*options):
    result = CliRunner().invoke(main, ["doctor", "--json", "--namespace=patient", *options])
    findings = json.loads(result.stdout)["findings"]
    return result.exit_code, {each["subject"]: (each["verdict"], each["text"]) for each in findings}


def examine(vessel):
    stop = threading.Event()
    sailing = threading.Thread(target=vessel.serve, args=(stop.is_set,))
    sailing.start()
    try:
        return doctor(f"--moos-port={vessel.port}")
    finally:
        stop.set()
        sailing.join()


def test_a_sound_boat_passes_and_is_not_touched():
    with Vessel(paper_scenario(repeats=math.inf), 10) as vessel:
        vessel.programs.deploy()
        status, found = examine(vessel)
    assert status == 0 and {verdict for verdict, _ in found.values()} == {"ok"}
    assert "time warp 10" in found["moosdb"][1] and "WPT_UPDATE" in found["behaviour"][1]
    assert "DNN-1 takes" in found["models"][1] and "fixes from NAV_X" in found["navigation"][1]
    assert not any("doctor" in post.source for post in vessel.programs.database.values.values())


@pytest.mark.parametrize(
    ("change", "verdict", "text"),
    [
        (("", ""), "ok", "'out' can be trimmed"),
        (("= 10", "= 50"), "fail", "`pwt = 10`"),
        (("= 2.5", "= 60"), "fail", "`duration = 2.5`"),
        (("  updates", "  condition = MODE = SURVEY\n  updates"), "warn", "may then be idle"),
    ],
)
def test_the_trim_block_is_printed_and_then_checked(tmp_path, closed_port, change, verdict, text):
    bhv = tmp_path / "boat.bhv"
    bhv.write_text("Behavior = BHV_Waypoint\n{\nname = out\nspeed = 2\npoints = 0,0 : 9,9\n}\n")
    options = (f"--moos-port={closed_port}", f"--bhv={bhv}")
    printed = CliRunner().invoke(main, ["doctor", *options]).stdout.partition("For trim, add:")[2]
    bhv.write_text(bhv.read_text() + printed.replace(*change))
    _, found = doctor(*options)
    assert found["trim"][0] == verdict and text in found["trim"][1]
    assert ("will only be trimmed" in found["behaviour"][1]) == (verdict != "fail")


def test_every_fault_is_named_in_one_run(tmp_path, closed_port):
    bhv = tmp_path / "boat.bhv"
    bhv.write_text("Behavior = BHV_Waypoint\n{\nname = out\nspeed = 2\npoints = 0,0 : 9,9\n}\n")
    status, found = doctor(
        *(f"--moos-port={closed_port}", f"--model={tmp_path}", f"--bhv={bhv}"),
        *(f"--state-dir={bhv}/state", "--navigation=odometry"),
    )
    causes = {
        "models": "dnn1.onnx is missing",
        "state": "cannot write",
        "moosdb": "no MOOSDB answers",
        "behaviour": "`updates = WPT_UPDATE` and `lead = 8`",
        "navigation": "nothing came from /patient/odometry/filtered",
    }
    assert status == 1
    for subject, cause in causes.items():
        assert found[subject][0] == "fail" and cause in found[subject][1]


def test_an_old_helm_and_a_supervisor_that_ros_cannot_hear_are_named():
    with Vessel(paper_scenario(), 10) as vessel:
        database = vessel.programs.database
        database.join("usv_supervisor")
        old = wire.post("IVPHELM_ALLSTOP_DEBUG", "ManualOverride", database.time, "pHelmIvP")
        database.take("pHelmIvP", old)
        status, found = examine(vessel)
    assert status == 1 and found["helm"][0] == found["nodes"][0] == "fail"
    assert "22.8" in found["helm"][1] and "cannot be heard in ROS" in found["nodes"][1]
