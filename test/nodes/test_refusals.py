"""`usv-supervisor run` when something is wrong at its start, beside the simulated vessel."""

import math
import os
import subprocess
import sys
import time

import pytest
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data

from usv_dnn_supervisor.bridge.ledger.accounts import Ledger
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.nodes.probe import Probe
from usv_dnn_supervisor.sim.community.database import Database
from usv_dnn_supervisor.sim.community.moosdb import MoosDb
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.tools.demo.mission import paper_scenario

RUN = (sys.executable, "-m", "usv_dnn_supervisor", "run", "--moos-client=builtin")
TIMEOUT_S = 60


def owe(vessel, state_dir):
    """Leaves the helm as a run that was killed does, and gives the mission's settings."""
    programs, ledger = vessel.programs, Ledger()
    mission = programs.voyage.settings
    programs.deploy()
    vessel.serve(lambda: programs.helm.driving)
    programs.post("WPT_UPDATE", "lead=37")
    assert vessel.serve(lambda: programs.voyage.settings.lead == 37, TIMEOUT_S)
    ledger.take_shown("waypt_survey", Settings(*mission))
    ledger.accounts["waypt_survey"].take_ours({"lead": 37})
    ledger.accounts["waypt_survey"].variable = "WPT_UPDATE"
    ledger.helm_started = programs.database.values["IVPHELM_DOMAIN"].time
    (state_dir / f"alpha.{vessel.port}.ledger.jsonl").write_text(ledger.dump())
    return mission


@pytest.mark.parametrize(
    ("options", "environment", "cause"),
    [
        (["--bhv=renamed.bhv"], {}, "renamed.bhv"),
        (["--model=none"], {}, "model none"),
        (["--mode", "on"], {}, "shadow or active"),
        (["--params-file=broken.yaml"], {}, "not YAML"),
        ([], {"ROS_DOMAIN_ID": "1" * 30}, "ROS cannot start"),
    ],
    ids=["file", "model", "option", "parameter file", "ROS"],
)
def test_a_debt_is_paid_before_a_start_is_refused(tmp_path, options, environment, cause):
    with Vessel(paper_scenario(math.inf), 10) as vessel:
        mission = owe(vessel, tmp_path)
        (tmp_path / "broken.yaml").write_text(
            f"/**:\n ros__parameters: [\n  moos_port: {vessel.port}\n"
        )
        port = [f"--moos-port={vessel.port}"] * ("broken.yaml" not in str(options))
        command = [*RUN, f"--state-dir={tmp_path}", f"--namespace=b{vessel.port}", *port, *options]
        with subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | environment, stderr=subprocess.PIPE, text=True
        ) as run:
            vessel.serve(lambda: run.poll() is not None, TIMEOUT_S)
            run.terminate()
            assert run.wait() in (1, 2) and cause in run.stderr.read()
    assert vessel.programs.voyage.settings == mission and not list(tmp_path.glob("*.jsonl"))


def test_a_debt_is_paid_as_the_process_of_a_launch_file_ends(tmp_path):
    with Vessel(paper_scenario(math.inf), 10) as vessel:
        mission, given = (
            owe(vessel, tmp_path),
            {"moos_port": vessel.port, "state_dir": str(tmp_path)},
        )
        program = f"from usv_dnn_supervisor.runtime import debts; debts.pay_debts_at_exit({given})"
        with subprocess.Popen([sys.executable, "-c", program]) as launch:
            vessel.serve(lambda: launch.poll() is not None, TIMEOUT_S)
    assert vessel.programs.voyage.settings == mission


def test_a_bad_model_does_not_take_the_helms_navigation(tmp_path):
    database, log = Database("alpha", time.time()), tmp_path / "log"
    server = MoosDb(database)
    options = ["--model=none", "--navigation=odometry", "--post-navigation", "--namespace=blind"]
    options += [f"--moos-port={server.port}", f"--state-dir={tmp_path}"]
    with (
        Probe("blind") as probe,
        log.open("w") as file,
        subprocess.Popen([*RUN, *options], stderr=file) as run,
    ):
        sensor = probe.node.create_publisher(Odometry, "odometry/filtered", qos_profile_sensor_data)
        odometry, deadline = Odometry(), time.monotonic() + TIMEOUT_S
        try:
            while "NAV_X" not in database.values or database.values["NAV_X"].number < 2:
                assert time.monotonic() < deadline and run.poll() is None
                odometry.pose.pose.position.x += 0.05 * ("model none" in log.read_text())
                sensor.publish(odometry)
                database.keep_time(time.time())
                server.serve(0.05)
                time.sleep(0.04)  # the sensor's period
        finally:
            run.terminate()
            server.close()
