"""The five nodes in their processes, beside the simulated vessel."""

import math
import socket
import struct
from contextlib import contextmanager

import pytest

from usv_dnn_supervisor.guidance import envelope
from usv_dnn_supervisor.runtime.launcher import Launcher, ros_arguments
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.community.moosdb import HOST
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.tools.demo.mission import BOAT_LENGTH, paper_scenario, tied_to

TIMEOUT_S = 40


@contextmanager
def supervised(scenario, state_dir, warp, **parameters):
    with Vessel(scenario, warp) as vessel:
        parameters |= {"mode": "active", "boat_length": BOAT_LENGTH}
        parameters |= tied_to(vessel.port, str(state_dir))
        with Launcher(ros_arguments(parameters, f"live_{vessel.port}")) as nodes:
            assert any(nodes.tend() and vessel.wait_for_supervisor(1) for _ in range(TIMEOUT_S))
            yield vessel, nodes
            for process in nodes.processes.values():
                process.terminate()
            assert vessel.serve(
                lambda: all(p.poll() is not None for p in nodes.processes.values()), TIMEOUT_S
            )


def test_the_live_vessel_and_the_batch_agree_under_the_supervisor(tmp_path):
    scenario = paper_scenario()
    [alone], [expected] = sailing.sail([scenario]), sailing.sail([scenario], Supervisor())
    with supervised(scenario, tmp_path, warp=20) as (vessel, _):
        live = vessel.sail().measures
    assert abs(expected.measures.mean_error_m / alone.measures.mean_error_m - 1) > 0.15
    assert live.mean_error_m == pytest.approx(expected.measures.mean_error_m, rel=0.05)
    assert live.duration_s == pytest.approx(expected.measures.duration_s, rel=0.05)


class Faults:
    """Each ends when the helm has the mission's settings again."""

    def __init__(self, vessel, nodes):
        self.vessel, self.nodes, self.programs = vessel, nodes, vessel.programs
        self.mission = self.programs.voyage.settings

    def until(self, condition):
        def checked():
            voyage = self.programs.voyage
            # Until its next tick the helm may still have the radius for the waypoint before.
            legs = [voyage.behaviour.leg(max(voyage.step - back, 0), (0, -20)) for back in (0, 1)]
            legs = [leg._replace(**self.mission._asdict()) for leg in legs]
            assert not all(envelope.violation(leg, voyage.settings) for leg in legs)
            return self.nodes.tend() and condition()

        assert self.vessel.serve(checked, TIMEOUT_S), self.programs.database.values.get("USV_STATE")

    def retuned(self):
        return self.programs.voyage.settings != self.mission

    def restored(self):
        self.until(lambda: not self.retuned())

    def moosdb_restart(self):
        self.vessel.restart_moosdb()
        self.restored()

    def helm_restart(self):
        self.programs.restart_helm()
        self.until(lambda: self.programs.database.values["IVPHELM_ITER"].number == 1)
        self.restored()

    def killed_bridge(self):
        self.nodes.processes["moos_bridge"].kill()
        self.restored()

    def no_number(self):
        self.programs.post("NAV_SPEED", math.nan)
        for key in ("NAV_X", "NAV_Y", "NAV_HEADING"):
            self.programs.post(key, math.nan)
        self.restored()

    def operator_and_a_broken_packet(self):
        with socket.create_connection((HOST, self.vessel.port)) as stranger:
            stranger.sendall(struct.pack("<iiB", 2**31 - 1, 1, 0))
        self.programs.post("WPT_UPDATE", "lead=11.5")
        self.mission = self.mission._replace(lead=11.5)
        self.restored()


@pytest.mark.parametrize(
    ("client", "faults"),
    [
        ("auto", ("moosdb_restart", "no_number", "operator_and_a_broken_packet")),
        ("builtin", ("helm_restart", "killed_bridge", "moosdb_restart")),
    ],
)
def test_each_fault_ends_in_a_restore_and_we_recover(tmp_path, client, faults):
    with supervised(paper_scenario(math.inf), tmp_path, 30, moos_client=client) as (vessel, nodes):
        boat = Faults(vessel, nodes)
        vessel.programs.deploy()
        for fault in faults:
            boat.until(boat.retuned)
            getattr(boat, fault)()
        boat.until(boat.retuned)
    assert not boat.retuned() and not list(tmp_path.glob("*.ledger.jsonl"))
