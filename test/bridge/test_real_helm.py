"""`usv-supervisor run` beside the real MOOS-IvP programs, where those are on PATH."""

import contextlib
import itertools
import math
import queue
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data

from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.files.trim_block import trim_lines
from usv_dnn_supervisor.moos.protocol import helm_strings, updates, wire
from usv_dnn_supervisor.moos.protocol.socket_client import SocketClient
from usv_dnn_supervisor.moos.text import fields
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.probe import Probe

PROGRAMS = ("MOOSDB", "uSimMarineV22", "pMarinePIDV22", "pHelmIvP")
pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, PROGRAMS)), reason="MOOS-IvP is not on PATH"
)

WARP = 10
MISSION = Settings(8, 5, 7)
ROUTE = "points=0,-60:70,-60:70,0:0,0"
ASK = updates.format_update("waypt_survey", {})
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
HEARD = (
    "BHV_SETTINGS",
    "IVPHELM_UPDATE_RESULT",
    "WPT_UPDATE",
    "WPT_STAT",
    "USV_*",
    "VIEW_MARKER",
    "IVPHELM_LIFE_EVENT",
    "IVPHELM_BHV_ACTIVE",
    "DESIRED_HEADING",
    "NAV_X",
    "SIM_*",
)


class Mission:
    def __init__(self, directory, behaviours, warp=WARP):
        self.warp, self.meanwhile = warp, lambda: None
        self.directory, self.processes, self.mail, self.client = directory, {}, [], None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        head = f"ServerHost = localhost\nServerPort = {self.port}\nMOOSTimeWarp = {warp}\n"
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

    def supervise(self, mode="active", *more, name="supervisor"):
        options = [f"--moos-port={self.port}", f"--mode={mode}", f"--state-dir={self.directory}"]
        command = [sys.executable, "-m", "usv_dnn_supervisor", "run", "--boat-length=4", *options]
        self.processes[name] = subprocess.Popen([*command, *more], cwd=self.directory)

    def kill(self, name):
        process = self.processes.pop(name)
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children()][::-1]:
            member.kill()
        process.wait()

    def post(self, key, value):
        self.client.send([wire.post(key, value, time.time() * self.warp)])

    def texts(self, key, source=None):
        return [m.text for m in self.mail if m.key == key and m.text and source in (None, m.source)]

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.texts("USV_STATE")
            self.mail += self.client.receive(0.01)
            self.meanwhile()

    def sail(self, seconds):
        end = time.time() + seconds / self.warp
        self.until(lambda: time.time() >= end)

    def start_all(self, *options):
        for name in PROGRAMS:
            self.start(name)
        self.supervise("active", *options)
        self.until(lambda: "true" in self.texts("USV_READY"))
        return self

    def deploy(self):
        self.post("MOOS_MANUAL_OVERRIDE", "false")
        return self

    def stop_all(self):
        for name in list(self.processes)[::-1]:
            self.kill(name)

    def child(self, name):
        children = psutil.Process(self.processes["supervisor"].pid).children()
        return next(child for child in children if name in child.cmdline())

    @property
    def index(self):
        return helm_strings.parse_status(self.texts("WPT_STAT")[-1]).index

    @property
    def answers(self):
        """Without those to the empty post that follows each update of ours."""
        answers = map(helm_strings.parse_result, self.texts("IVPHELM_UPDATE_RESULT"))
        return [answer for answer in answers if answer.update]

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
def new_mission(tmp_path):
    with contextlib.ExitStack() as stack:

        def new(behaviours=BEHAVIOURS, warp=WARP):
            mission = Mission(tmp_path, behaviours, warp)
            stack.callback(mission.stop_all)
            return mission

        yield new


@pytest.fixture
def parked(new_mission, behaviours):
    return new_mission(behaviours).start_all()


@pytest.fixture
def mission(parked):
    parked.post("MOOS_MANUAL_OVERRIDE", "false")
    parked.retuned()
    return parked


def test_every_update_is_accepted_and_sigterm_restores(mission):
    mission.until(lambda: len(mission.texts("WPT_UPDATE")) >= 5)
    mission.retuned()
    mission.end()
    assert [answer[2:] for answer in mission.answers] == [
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
    assert mission.texts("WPT_UPDATE")[count] == ASK
    mission.retuned()
    mission.end()


def test_a_helm_restart(mission):
    mission.kill("pHelmIvP")
    mission.sail(1)
    count = len(mission.texts("BHV_SETTINGS"))
    mission.start("pHelmIvP")
    mission.until(lambda: len(mission.texts("BHV_SETTINGS")) > count)
    mission.sail(3)
    assert mission.settings == MISSION  # it did not find our last update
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
    return mission.index


def test_nothing_is_sent_beside_a_writer_that_repeats_its_route(parked):
    parked.post("MOOS_MANUAL_OVERRIDE", "false")
    assert repeat_route(parked, 70) == 2
    assert parked.texts("WPT_UPDATE", "usv_supervisor") == []


def test_a_later_repeater_gets_one_restore(mission):
    count = len(mission.texts("WPT_UPDATE", "usv_supervisor"))
    repeat_route(mission, 60)
    assert len(mission.texts("WPT_UPDATE", "usv_supervisor")) <= count + 2
    assert mission.settings == MISSION and "standing down" in mission.texts("USV_STATE")[-1]


def test_a_second_supervisor_waits_and_then_takes_over(mission, capfd):
    mission.supervise("active", "--corridor=20", name="second")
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
    mission.until(lambda: mission.texts("VIEW_MARKER"))
    assert "x=0.00,y=-60.00" in [t for t in mission.texts("VIEW_MARKER") if "msg=" in t][-1]
    assert mission.texts("WPT_UPDATE")[0] == ASK


ONCE = BEHAVIOURS.replace("repeat = forever", "").replace(ROUTE, "points=0,-60:70,-60:70,0")
TEMPLATE = ONCE.replace("name = waypt_survey", "name = extra_\ntemplating = spawn")


def spawned(mission):
    events = mission.texts("IVPHELM_LIFE_EVENT")
    return [text for text in events if "event=spawn" in text and "helm_startup" not in text]


@pytest.mark.parametrize(
    ("behaviours", "options"),
    [
        (ONCE.replace("speed = 2", "speed = 2\ntemplating = clone"), []),
        (ONCE + TEMPLATE, ["--bhv=test.bhv"]),
        (ONCE.replace("speed = 2", "speed = 2\nduration = 45") + TEMPLATE, ["--model=paper"]),
    ],
    ids=["clone", "spawn", "duration"],
)
def test_a_finished_boat_stays_finished(new_mission, behaviours, options):
    mission = new_mission(behaviours).start_all("--corridor=20", *options).deploy()
    mission.retuned()
    mission.until(lambda: "event=death" in str(mission.texts("IVPHELM_LIFE_EVENT")))
    mission.sail(10)
    assert spawned(mission) == [] and "abort" not in str(mission.texts("IVPHELM_LIFE_EVENT"))
    mission.post("WPT_UPDATE", mission.texts("WPT_UPDATE")[-1])  # as if it had been on its way
    mission.until(lambda: spawned(mission) or "abort" in str(mission.texts("IVPHELM_LIFE_EVENT")))
    assert spawned(mission) == []


def test_a_debt_is_paid_though_the_behaviour_file_has_gone(new_mission, tmp_path):
    mission = new_mission().start_all("--bhv=test.bhv").deploy()
    mission.retuned()
    (tmp_path / "test.bhv").rename(tmp_path / "renamed.bhv")
    mission.child("moos_bridge").kill()
    mission.until(lambda: mission.processes["supervisor"].poll() is not None)
    assert mission.processes.pop("supervisor").returncode == 1 and mission.settings == MISSION


def test_an_old_ledger_leaves_a_new_mission_alone(mission, tmp_path):
    mission.until(lambda: mission.settings.damper != MISSION.damper)
    ours = mission.settings.damper
    mission.stop_all()
    assert list(tmp_path.glob("*.ledger.jsonl"))
    (tmp_path / "test.bhv").write_text(BEHAVIOURS.replace("damper = 5", f"damper = {ours}"))
    mission.mail = []
    for name in PROGRAMS:
        mission.start(name)
    mission.deploy().until(lambda: mission.texts("WPT_STAT"))
    mission.supervise("shadow")
    mission.until(lambda: mission.texts("USV_READY"))
    mission.sail(20)
    assert mission.texts("WPT_UPDATE") == [] and mission.settings.damper == ours


class SlowLink:
    """Passes the supervisor's connections on, and holds the MOOSDB's mail back for `delay`."""

    def __init__(self, port):
        self.delay, self.listener = 0.0, socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.spawn(self.accept, port)

    def spawn(self, function, *arguments):
        def run():
            with contextlib.suppress(OSError):
                function(*arguments)

        threading.Thread(target=run, daemon=True).start()

    def accept(self, port):
        while True:
            near, far = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
            for source, sink, slow in ((near, far, False), (far, near, True)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.spawn(self.read, source, held := queue.SimpleQueue())
                self.spawn(self.write, held, sink, slow)

    def read(self, source, held):
        while data := source.recv(1 << 16):
            held.put((time.monotonic(), data))
        held.put(None)

    def write(self, held, sink, slow):
        for read_at, data in iter(held.get, None):
            time.sleep(max(read_at + slow * self.delay - time.monotonic(), 0))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


@pytest.mark.parametrize("client", ["auto", "builtin"])
def test_a_bridge_that_falls_behind_restores_and_says_so(new_mission, client):
    mission = new_mission()
    link = SlowLink(mission.port)
    with link.listener:
        mission.start_all(f"--moos-port={link.port}", f"--moos-client={client}").deploy().retuned()
        while link.delay < 1.5:
            link.delay += 0.05
            mission.sail(1)
        mission.sail(20)
        count = len(mission.texts("WPT_UPDATE"))
        mission.sail(60)
        assert mission.settings == MISSION and len(mission.texts("WPT_UPDATE")) == count
        assert "behind" in mission.texts("USV_STATE")[-1]
        link.delay = 0
        mission.retuned()


SURVEY = BEHAVIOURS.replace(ROUTE, "points=0,-34:0,-120:10,-120:10,-30:20,-30:20,-120:30,-120")


def test_what_is_reported_is_what_the_helm_has_and_each_lane_gets_its_plan(new_mission, tmp_path):
    mission, file = new_mission(SURVEY.replace("radius = 7", "radius = 2")), tmp_path / "test.moos"
    file.write_text(file.read_text().replace("drift_x", "turn_spd_loss = 0.3\ndrift_x"))

    def has_what_was_decided():
        told = fields(mission.texts("USV_DECISION")[-1])
        return told["action"] != "would_retune" and mission.settings.lead == float(
            told["straight_lead"]
        )

    mission.start_all().deploy().until(lambda: mission.texts("WPT_STAT") and mission.index == 3)
    mission.sail(22)
    assert has_what_was_decided()
    mission.post("WPT_UPDATE", "speed=1.8")
    mission.sail(10)
    assert has_what_was_decided()
    mission.until(lambda: mission.index == 5)
    mission.sail(28)
    assert has_what_was_decided() and "action=retune" in str(mission.texts("USV_DECISION"))
    lead = MISSION.lead
    for message in mission.mail:
        if message.key == "IVPHELM_UPDATE_RESULT":
            lead = updates.settings_in(message.text.partition("val=")[2]).get("lead", lead)
        elif message.key == "USV_DECISION" and (told := fields(message.text))["action"] == "retune":
            assert lead in (float(told["straight_lead"]), float(told["turn_lead"]))


def test_a_route_that_is_repeated_seldom_is_put_back(parked):
    parked.deploy().until(lambda: parked.texts("WPT_STAT"))
    parked.post("WPT_UPDATE", ROUTE)
    parked.until(lambda: parked.index == 2 and parked.settings != MISSION)
    parked.sail(2)  # so that the repeat does not cross our update for the turn
    for _ in range(3):
        index = parked.index
        parked.post("WPT_UPDATE", ROUTE)
        parked.sail(3)
        assert parked.index in (index, (index + 1) % 4)
        parked.sail(9)
    theirs = [answer.result for answer in parked.answers if answer.update == ROUTE]
    assert theirs == ["success", "success", "duplicate", "duplicate"]
    assert "standing down" in parked.texts("USV_STATE")[-1]


@pytest.fixture
def by_odometry(new_mission, tmp_path):
    """The simulator's position reaches the helm only through ROS; `east` is added on the way."""
    mission, odometry = new_mission(warp=2), Odometry()
    file = tmp_path / "test.moos"
    file.write_text(file.read_text().replace("prefix = NAV", "prefix = SIM"))
    with Probe("ros_boat") as probe:
        sensor = probe.node.create_publisher(Odometry, "odometry/filtered", qos_profile_sensor_data)
        mission.orders, mission.east = probe.record(topics.ORDERS), 0.0

        def sense():
            sim = {m.key: m.number for m in mission.mail[-60:] if m.key.startswith("SIM_")}
            if mission.east is not None and {"SIM_X", "SIM_Y", "SIM_HEADING"} <= sim.keys():
                pose, half = odometry.pose.pose, yaw_of(sim["SIM_HEADING"]) / 2
                pose.position.x, pose.position.y = sim["SIM_X"] + mission.east, sim["SIM_Y"]
                pose.orientation.z, pose.orientation.w = math.sin(half), math.cos(half)
                odometry.twist.twist.linear.x = sim.get("SIM_SPEED", 0.0)
                sensor.publish(odometry)

        mission.meanwhile = sense
        mission.start_all("--navigation=odometry", "--post-navigation", "--namespace=ros_boat")
        mission.until(lambda: any(m.key == "NAV_X" for m in mission.mail))
        mission.deploy().until(lambda: mission.orders and mission.orders[-1].speed == 2)
        yield mission


def positions(mission):
    return [message for message in mission.mail if message.key == "NAV_X"]


def test_a_jump_of_the_odometry_never_reaches_the_helm(by_odometry):
    by_odometry.east = 72.0
    by_odometry.sail(1)
    by_odometry.east, count = 0.0, len(positions(by_odometry))
    by_odometry.until(lambda: len(positions(by_odometry)) > count + 10)
    assert max(message.number for message in positions(by_odometry)) < 20


def test_a_dead_sensor_stops_the_boat(by_odometry):
    by_odometry.east = None
    by_odometry.sail(6)
    last = positions(by_odometry)[-1].time
    assert {order.speed for order in by_odometry.orders if order.time > last + 3} == {0}


def test_the_helm_keeps_its_navigation_when_the_networks_die(by_odometry):
    by_odometry.child("turn_supervisor").kill()
    by_odometry.sail(10)
    times = [message.time for message in positions(by_odometry)]
    assert max(later - time for time, later in itertools.pairwise(times)) < 2


PACE = "Behavior = BHV_ConstantSpeed\n{\nname = pace\nspeed = 2\npwt = 10\nduration = -1\n}\n"


@pytest.mark.parametrize("behaviours", [BEHAVIOURS + PACE], ids=["speed"])
def test_we_act_beside_a_behaviour_that_leaves_the_course_alone(mission):
    mission.end()


@pytest.mark.parametrize(
    ("file", "after", "line", "advice"),
    [
        ("test.moos", "behaviors = test.bhv", "helm_prefix = X_", "helm_prefix"),
        ("test.bhv", "speed = 2", "lead_condition = LEAD = on", "lead_condition"),
    ],
)
def test_what_the_helm_hides_is_noticed_without_the_file(
    new_mission, tmp_path, file, after, line, advice
):
    mission, path = new_mission(), tmp_path / file
    path.write_text(path.read_text().replace(after, f"{after}\n{line}"))
    mission.start_all().deploy().until(lambda: advice in str(mission.texts("USV_STATE")))


TRIM = "\n".join(trim_lines([])) + "\n"


def trimmed(mission):
    active = [m.text for m in mission.mail if m.key == "IVPHELM_BHV_ACTIVE"]
    return bool(active) and "usv_trim" in active[-1]


def orders_until_trim_ends(mission):
    start = len(mission.mail)
    mission.until(lambda: not trimmed(mission))
    since = mission.mail[start:]
    ended = next(m for m in since if m.key == "IVPHELM_BHV_ACTIVE" and "usv_trim" not in m.text)
    return [m for m in since if m.key == "DESIRED_HEADING" and m.time < ended.time]


@pytest.mark.parametrize("retune", ["true", "false"])
def test_the_helm_steers_by_our_heading_until_we_are_killed(new_mission, retune):
    mission = (
        new_mission(BEHAVIOURS + TRIM).start_all(f"--retune={retune}", "--corridor=20").deploy()
    )
    mission.until(lambda: trimmed(mission))
    start = len(mission.mail)
    mission.sail(10)
    advised = {float(text.removeprefix("heading=")) for text in mission.texts("USV_TRIM")}
    assert {m.number for m in mission.mail[start:] if m.key == "DESIRED_HEADING"} <= advised
    assert bool(mission.texts("WPT_UPDATE")) == (retune == "true")
    mission.kill("supervisor")
    orders = orders_until_trim_ends(mission)
    assert orders[-1].time - orders[0].time < 4


def test_trim_stops_when_another_behaviour_steers(new_mission):
    mission = new_mission(BEHAVIOURS + LOITER + TRIM).start_all().deploy()
    mission.until(lambda: trimmed(mission))
    mission.post("LOITER", "true")
    mission.until(lambda: "loiter" in mission.texts("IVPHELM_BHV_ACTIVE")[-1])
    mission.until(lambda: not trimmed(mission))
    assert mission.texts("USV_TRIM_ON", "usv_supervisor")[-1] == "false"


def test_a_trim_block_with_too_much_weight_is_not_used(new_mission):
    mission = new_mission(BEHAVIOURS + TRIM.replace("= 10", "= 100")).start_all().deploy()
    mission.until(lambda: "false" in mission.texts("USV_TRIM_ON", "usv_supervisor"))
    posts = len(mission.texts("USV_TRIM"))
    mission.sail(60)
    assert len(mission.texts("USV_TRIM")) == posts < 10 and not trimmed(mission)
