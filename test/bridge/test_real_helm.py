"""`usv-supervisor run` beside the real MOOS-IvP programs, where those are on PATH."""

import contextlib
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos.protocol import helm_strings, updates, wire
from usv_dnn_supervisor.moos.protocol.socket_client import SocketClient

PROGRAMS = ("MOOSDB", "uSimMarineV22", "pMarinePIDV22", "pHelmIvP")
pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, PROGRAMS)), reason="MOOS-IvP is not on PATH"
)

WARP = 10
MISSION = Settings(8, 5, 7)
ROUTE = "points=0,-60:70,-60:70,0:0,0"
BEHAVIOURS = f"""
Behavior = BHV_Waypoint
{{
  name = waypt_survey
  updates = WPT_UPDATE
  speed = 2
  lead = 8
  lead_damper = 5
  capture_radius = 7
  slip_radius = 14
  repeat = forever
  {ROUTE}
}}
"""
LOITER = """
Behavior = BHV_Loiter
{
  name = loiter
  condition = LOITER = true
  pwt = 10
  speed = 2
  polygon = format=radial, x=0, y=-100, radius=30, pts=8
}
"""
BLOCKS = {
    "uSimMarineV22": ("prefix = NAV", "start_pos = x=0, y=-20, heading=180", "drift_x = 0.2"),
    "pHelmIvP": ("behaviors = test.bhv", "domain = course:0:359:360", "domain = speed:0:4:41"),
    "pMarinePIDV22": (
        *("AppTick = 20", "depth_control = false", "speed_factor = 20"),
        *("maxrudder = 100", "maxthrust = 100"),
        *(
            f"{loop}_pid_{gain}"
            for loop in ("yaw", "speed")
            for gain in ("kp = 1.2", "kd = 0", "ki = 0", "integral_limit = 0.07")
        ),
    ),
}
HEARD = ("BHV_SETTINGS", "IVPHELM_UPDATE_RESULT", "WPT_UPDATE", "WPT_STAT", "USV_*", "VIEW_MARKER")


class Mission:
    def __init__(self, directory, behaviours):
        self.directory, self.processes, self.mail, self.client = directory, {}, [], None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        head = f"ServerHost = localhost\nServerPort = {self.port}\nMOOSTimeWarp = {WARP}\n"
        head += "Community = alpha\nLatOrigin = 43.8\nLongOrigin = -70.3\n"
        blocks = [
            "\n".join((f"ProcessConfig = {name}", "{", *lines, "}\n"))
            for name, lines in BLOCKS.items()
        ]
        deadman = (Path(__file__).parents[2] / "config" / "deadman.moos").read_text()
        (directory / "test.moos").write_text(head + "".join(blocks) + deadman)
        (directory / "test.bhv").write_text(behaviours)

    def start(self, name):
        command = [name, "test.moos", *([name] * (name != "MOOSDB")), "--moos_suicide_disable"]
        self.processes[name] = subprocess.Popen(
            command, cwd=self.directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        deadline = time.monotonic() + 20
        while name == "MOOSDB" and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                self.client = SocketClient("127.0.0.1", self.port, "operator")
                self.client.send([wire.subscription(key) for key in HEARD])
                return

    def supervise(self, mode="active", name="supervisor"):
        options = [f"--moos-port={self.port}", f"--mode={mode}", f"--state-dir={self.directory}"]
        command = [sys.executable, "-m", "usv_dnn_supervisor", "run", "--boat-length=4", *options]
        self.processes[name] = subprocess.Popen(command)

    def kill(self, name):
        process = self.processes.pop(name)
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children()][::-1]:
            member.kill()
        process.wait()

    def post(self, key, value):
        self.client.send([wire.post(key, value, time.time() * WARP)])

    def texts(self, key, source=None):
        return [m.text for m in self.mail if m.key == key and source in (None, m.source)]

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.texts("USV_STATE")
            self.mail += self.client.receive(0.01)

    def sail(self, seconds):
        end = time.time() + seconds / WARP
        self.until(lambda: time.time() >= end)

    @property
    def settings(self):
        shown = [text for text in self.texts("BHV_SETTINGS") if "BHV_Waypoint" in text]
        return helm_strings.parse_settings(shown[-1]).behaviour.settings if shown else MISSION

    def retuned(self):
        self.until(lambda: self.settings.lead != MISSION.lead)

    def restored(self, mission=MISSION):
        # The next turn may be decided so soon that the helm never shows the restored settings.
        start = len(self.texts("IVPHELM_UPDATE_RESULT"))

        def confirmed():
            answers = map(helm_strings.parse_result, self.texts("IVPHELM_UPDATE_RESULT")[start:])
            taken = [updates.settings_in(a.update) for a in answers if a.result == "success"]
            return any("lead" in each and mission._replace(**each) == mission for each in taken)

        self.until(lambda: self.settings == mission or confirmed())

    def end(self, mission=MISSION):
        self.processes["supervisor"].send_signal(signal.SIGTERM)
        self.until(lambda: self.processes["supervisor"].poll() is not None)
        assert self.processes.pop("supervisor").returncode == 0 and self.settings == mission
        assert not list(self.directory.glob("*.ledger.jsonl"))


@pytest.fixture
def behaviours():
    return BEHAVIOURS


@pytest.fixture
def parked(tmp_path, behaviours):
    mission = Mission(tmp_path, behaviours)
    try:
        for name in PROGRAMS:
            mission.start(name)
        mission.supervise()
        mission.until(lambda: "true" in mission.texts("USV_READY"))
        yield mission
    finally:
        for name in list(mission.processes):
            mission.kill(name)


@pytest.fixture
def mission(parked):
    parked.post("MOOS_MANUAL_OVERRIDE", "false")
    parked.retuned()
    return parked


def test_every_update_is_accepted_and_sigterm_restores(mission):
    mission.until(lambda: len(mission.texts("WPT_UPDATE")) >= 5)
    mission.retuned()
    mission.end()
    answers = [helm_strings.parse_result(text) for text in mission.texts("IVPHELM_UPDATE_RESULT")]
    assert [answer[2:] for answer in answers] == [
        ("success", text) for text in mission.texts("WPT_UPDATE")
    ]


def test_a_restart_after_a_kill_restores(mission):
    mission.kill("supervisor")
    mission.sail(5)
    assert mission.settings != MISSION
    mission.supervise("shadow")
    mission.restored()
    mission.end()


def test_the_dead_man_restores_if_we_never_return(mission):
    mission.start("pDeadManPost")
    mission.sail(30)
    mission.retuned()
    assert not mission.texts("WPT_UPDATE", "pDeadManPost")
    mission.kill("supervisor")
    mission.until(lambda: mission.texts("WPT_UPDATE", "pDeadManPost"))
    mission.restored()


def test_a_moosdb_restart(mission):
    # A program that reconnects to a MOOSDB while it is dying gives up for good, so hold them.
    programs = [mission.processes[name] for name in PROGRAMS[1:]]
    for program in programs:
        program.send_signal(signal.SIGSTOP)
    mission.kill("MOOSDB")
    for program in programs:
        program.send_signal(signal.SIGCONT)
    mission.client.close()
    mission.start("MOOSDB")
    count = len(mission.texts("WPT_UPDATE"))
    mission.restored()
    assert mission.texts("WPT_UPDATE")[count] == "name=waypt_survey"
    mission.retuned()
    mission.end()


def test_a_helm_restart(mission):
    mission.kill("pHelmIvP")
    mission.sail(1)
    last, count = mission.texts("WPT_UPDATE")[-1], len(mission.texts("IVPHELM_UPDATE_RESULT"))
    mission.start("pHelmIvP")
    mission.restored()
    assert mission.texts("IVPHELM_UPDATE_RESULT")[count].endswith(last)  # it took ours again
    mission.retuned()
    mission.end()


def test_manual_override_and_back(mission):
    mission.post("MOOS_MANUAL_OVERRIDE", "true")
    mission.sail(10)
    assert mission.settings != MISSION
    mission.post("MOOS_MANUAL_OVERRIDE", "false")
    mission.restored()
    mission.retuned()
    mission.end()


def test_an_operators_update_outlasts_us(mission):
    mission.post("WPT_UPDATE", "lead_damper=12.5 # speed=1.8")
    mission.restored(Settings(8, 12.5, 7))
    mission.retuned()
    mission.end(Settings(8, 12.5, 7))


def repeat_route(mission, seconds):
    for _ in range(seconds // 2):
        mission.post("WPT_UPDATE", ROUTE)
        mission.sail(2)
    return helm_strings.parse_status(mission.texts("WPT_STAT")[-1]).index


def test_nothing_is_sent_beside_a_writer_that_repeats_its_route(parked):
    parked.post("MOOS_MANUAL_OVERRIDE", "false")
    assert repeat_route(parked, 70) == 2
    assert parked.texts("WPT_UPDATE", "usv_supervisor") == []


def test_a_later_repeater_gets_one_restore(mission):
    count = len(mission.texts("WPT_UPDATE", "usv_supervisor"))
    repeat_route(mission, 60)
    assert len(mission.texts("WPT_UPDATE", "usv_supervisor")) == count + 1
    assert mission.settings == MISSION and "standing down" in mission.texts("USV_STATE")[-1]


def test_a_second_supervisor_waits_and_then_takes_over(mission, capfd):
    mission.supervise(name="second")
    said = []
    mission.until(
        lambda: said.append(capfd.readouterr().err) or "another supervisor" in "".join(said)
    )
    mission.retuned()
    mission.kill("supervisor")
    mission.processes["supervisor"] = mission.processes.pop("second")
    mission.restored()
    mission.retuned()
    mission.end()


@pytest.mark.parametrize(
    "behaviours", [BEHAVIOURS.replace(ROUTE, f"{ROUTE}\npost_suffix = A") + LOITER], ids=["two"]
)
def test_a_suffixed_status_and_a_second_behaviour_that_steers_for_a_while(mission):
    mission.post("LOITER", "true")
    mission.restored()
    mission.until(lambda: "several behaviours steer" in mission.texts("USV_STATE")[-1])
    mission.post("LOITER", "false")
    mission.retuned()
    mission.end()


@pytest.mark.parametrize(
    "behaviours",
    [BEHAVIOURS.replace(ROUTE, "points=70,0:0,-60:0,40:70,-60\ngreedy_tour = true")],
    ids=["greedy"],
)
def test_a_greedy_tour_is_followed_in_the_helms_order(mission):
    shown = helm_strings.parse_settings(mission.texts("BHV_SETTINGS")[0]).behaviour
    assert shown.points[0] == (70, 0)
    assert "x=0.00,y=-60.00" in [t for t in mission.texts("VIEW_MARKER") if "msg=" in t][-1]
    assert mission.texts("WPT_UPDATE")[0] == "name=waypt_survey"
