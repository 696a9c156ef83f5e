"""What the supervisor costs a boat: `usv-supervisor run` beside the simulated vessel.

    python timing/live_path.py cost [--source moos|odometry|gnss] [--against COMMAND] [HZ...]
    python timing/live_path.py latency [--waypoints N]
    python timing/live_path.py hours [HOURS]

The boat is retuned and trimmed. CPU and memory are the sums over `run` and both its processes.
"""

import bisect
import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from random import Random

import click
import numpy as np
import psutil
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Imu, NavSatFix

from usv_dnn_supervisor.estimation.geodesy import LocalFrame
from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.probe import Probe
from usv_dnn_supervisor.runtime.launcher import keep_to_this_machine
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.sim.scenarios import missions
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.tools.demo.mission import paper_scenario

OURS = (sys.executable, "-m", "usv_dnn_supervisor")
WATCHED = ("NAV_X", "WPT_INDEX", "WPT_UPDATE", "USV_TRIM", "PONG")
ECHO = """
import sys, time, pymoos
comms = pymoos.comms()
comms.set_on_connect_callback(lambda: comms.register("PING", 0))
comms.set_on_mail_callback(lambda: all(comms.notify("PONG", m.double(), -1) for m in comms.fetch()))
comms.run("127.0.0.1", int(sys.argv[1]), "echo")
time.sleep(60)
"""


def namespace() -> str:
    """Of the boat that this process sails."""
    return f"timing_{os.getpid()}"


def sailing(rate: float, waypoints: int = 0) -> Scenario:
    """The paper's boat for ever, with navigation at this rate, on its route or on a random one."""
    scenario = paper_scenario(repeats=math.inf)
    step_rate = rate * math.ceil(4 / rate)
    boat = replace(scenario.boat, step_rate=step_rate, steps_per_fix=round(step_rate / rate))
    random = Random(0)
    legs = [(random.uniform(-2, 2), random.uniform(35, 50)) for _ in range(waypoints)]
    points = missions.route_of(legs) or scenario.behaviour.points
    behaviour = replace(scenario.behaviour, points=points, lead_to_start=True)
    return replace(scenario, boat=boat, behaviour=behaviour)


@contextmanager
def supervised(
    vessel: Vessel, *options: str, command: tuple[str, ...] = OURS
) -> Iterator[list[psutil.Process]]:
    """The supervisor's processes, once it is ready and the boat is deployed."""
    if command == OURS:  # so that few turns are left alone, which would cost less
        options += ("--corridor=20", "--extra-passing=10")
    with tempfile.TemporaryDirectory() as state:
        started = time.monotonic()
        run = psutil.Popen(
            [
                *(*command, "run", "--mode=active"),
                *("--boat-length=7", "--log-level=warn", f"--namespace={namespace()}"),
                *(f"--moos-port={vessel.port}", f"--state-dir={state}", *options),
            ]
        )
        try:
            vessel.serve(lambda: "USV_ECHO" in vessel.programs.database.values, 30)
            listening = time.monotonic() - started
            if not vessel.wait_for_supervisor(30):
                raise click.ClickException("the supervisor did not become ready")
            print(
                f"listening after {listening:.2f} s, ready after {time.monotonic() - started:.2f} s"
            )
            vessel.programs.deploy()
            yield [run, *run.children()]
        finally:
            run.terminate()
            vessel.serve(lambda: run.poll() is not None, 30)


def cpu_seconds(processes: list[psutil.Process]) -> np.ndarray:
    """Of each process."""
    return np.array([sum(process.cpu_times()[:2]) for process in processes])


def memory(processes: list[psutil.Process]) -> str:
    """Resident, and with shared pages counted once."""
    infos = [process.memory_full_info() for process in processes]
    resident, shared_once = np.sum([(info.rss, info.pss) for info in infos], axis=0) / 1e6
    return f"RSS {resident:.1f} MB, PSS {shared_once:.1f} MB"


def sensor(probe: Probe, vessel: Vessel, source: str) -> Callable[[], None]:
    """A function that publishes where the boat is."""
    plane = LocalFrame(0.0, 3.0)
    odometry, gnss, imu = Odometry(), NavSatFix(), Imu()
    gnss.status.status = 0
    messages = (
        {"odometry/filtered": odometry}
        if source == "odometry"
        else {"imu/data": imu, "gps/fix": gnss}
    )
    publishers = [
        (probe.node.create_publisher(type(message), topic, qos_profile_sensor_data), message)
        for topic, message in messages.items()
    ]

    def publish() -> None:
        state, pose = vessel.programs.voyage.state, odometry.pose.pose
        pose.position.x, pose.position.y = float(state["x"]), float(state["y"])
        pose.orientation.z, pose.orientation.w = (
            math.sin(state["yaw"] / 2),
            math.cos(state["yaw"] / 2),
        )
        odometry.twist.twist.linear.x, imu.orientation = float(state["surge"]), pose.orientation
        gnss.latitude, gnss.longitude = plane.place(pose.position.x, pose.position.y)
        for publisher, message in publishers:
            publisher.publish(message)

    return publish


@click.group()
def main() -> None:
    """Each command prints its figures."""
    keep_to_this_machine()


@main.command()
@click.argument("rates", type=float, nargs=-1)
@click.option("--source", type=click.Choice(["moos", "odometry", "gnss"]), default="moos")
@click.option("--seconds", default=60.0)
@click.option("--against", help="The `usv-supervisor` of another install, to run at 10 Hz too.")
def cost(rates: tuple[float, ...], source: str, seconds: float, against: str | None) -> None:
    """Start-up, CPU and memory in real time, at these rates of navigation, all at once."""
    runs = [(OURS, rate, source, seconds) for rate in rates or (1, 10, 50, 200)]
    runs += [((against,), 10.0, source, seconds)] if against else []
    with multiprocessing.get_context("fork").Pool(len(runs)) as pool:
        print(*pool.starmap(cost_of, runs, chunksize=1), sep="\n")


def cost_of(command: tuple[str, ...], rate: float, source: str, seconds: float) -> str:
    """One line of figures. Only our own boat has the trim block."""
    options = (f"--navigation={source}", "--lat-origin=0", "--lon-origin=3")
    with Vessel(sailing(rate), trim=command == OURS) as vessel, ExitStack() as stack:
        if source != "moos":
            probe = stack.enter_context(Probe(namespace()))
            probe.node.create_timer(1 / rate, sensor(probe, vessel, source))
        processes = stack.enter_context(supervised(vessel, *options, command=command))
        vessel.idle(15)  # the first decision comes after 10 s
        before, trimmed = cpu_seconds(processes), []
        for _ in range(20):
            vessel.idle(seconds / 20)
            trimmed.append(vessel.programs.voyage.state["advised_until"] > 0)
        shares = 100 * (cpu_seconds(processes) - before) / seconds
        each = " + ".join(f"{share:.2f}" for share in shares)
        return (
            f"{'ours' if command == OURS else 'other'}, {source} at {rate:g} Hz, trimmed for "
            f"{np.mean(trimmed):.0%}: {each} = {sum(shares):.2f}% of a core; {memory(processes)}"
        )


def watch_posts(vessel: Vessel) -> list[tuple[float, wire.Message]]:
    """A list that grows with each post, and the real time at which the MOOSDB took it."""
    database, posts = vessel.programs.database, []
    take = database.take

    def note(name: str, message: wire.Message) -> None:
        if message.kind == wire.NOTIFY and message.key in WATCHED:
            posts.append((time.monotonic(), message))
        take(name, message)

    database.take = note
    return posts


def percentiles(seconds: list[float]) -> str:
    """In milliseconds."""
    p50, p99, worst = np.percentile(seconds, [50, 99, 100]) * 1e3
    return f"p50 {p50:.2f} ms, p99 {p99:.2f} ms, worst {worst:.2f} ms, of {len(seconds)}"


@main.command()
@click.option("--waypoints", default=1000)
@click.option("--turns", default=150)
@click.option("--time-warp", default=20.0)
def latency(waypoints: int, turns: int, time_warp: float) -> None:
    """From the triggering message to our post, both at the MOOSDB, beside a bare pymoos echo."""
    with Vessel(sailing(2, waypoints), time_warp, trim=True) as vessel, Probe(namespace()) as probe:
        posts, decisions = watch_posts(vessel), probe.record(topics.DECISION)
        with supervised(vessel) as processes:
            vessel.serve(lambda: len(decisions) > turns, 600)
            sailed = list(posts)
            print(memory(processes))
        echoes = bare_echo(vessel, posts)

    fixes = {message.time: at for at, message in sailed if message.key == "NAV_X"}
    triggers = [(fixes[each.turn.time], "fix") for each in decisions if each.turn.time in fixes]
    triggers += [(at, "waypoint") for at, message in sailed if message.key == "WPT_INDEX"]
    triggers.sort()
    delays: dict[str, list[float]] = {"fix": [], "waypoint": []}
    # On the first leg the bridge only listens, and an update there has no message for its trigger.
    first_turn = [at for at, kind in triggers if kind == "waypoint"][1]
    for at, message in sailed:
        if message.key == "WPT_UPDATE" and message.text and at > first_turn:
            then, kind = triggers[bisect.bisect(triggers, (at, "")) - 1]
            delays[kind].append(at - then)
    print(f"fix to WPT_UPDATE, through the nodes: {percentiles(delays['fix'])}")
    print(f"next waypoint to WPT_UPDATE, in the bridge: {percentiles(delays['waypoint'])}")
    for name, seconds in zip(("first", "last"), trim_delays(sailed), strict=True):
        print(f"fix to the {name} USV_TRIM after it: {percentiles(seconds)}")
    if echoes:
        p50, p99 = np.percentile(delays["fix"], [50, 99]) / np.percentile(echoes, [50, 99])
        print(f"bare pymoos echo: {percentiles(echoes)}")
        print(f"fix to WPT_UPDATE, as a multiple of that: p50 {p50:.1f}, p99 {p99:.1f}")


def trim_delays(posts: list[tuple[float, wire.Message]]) -> tuple[list[float], list[float]]:
    """From each fix or new leg to the first heading after it, and to the last if there are more.

    The first is the bridge's own answer. A later one comes of a run of the trim network.
    """
    answers: list[list[float]] = []
    for at, message in posts:
        if message.key in ("NAV_X", "WPT_INDEX"):
            answers.append([at])
        elif message.key == "USV_TRIM" and answers:
            answers[-1].append(at)
    return (
        [times[1] - times[0] for times in answers if len(times) > 1],
        [times[-1] - times[0] for times in answers if len(times) > 2],
    )


def bare_echo(vessel: Vessel, posts: list[tuple[float, wire.Message]]) -> list[float]:
    """Round trips to a pymoos client that only answers; none where there is no pymoos."""
    if not find_spec("pymoos"):
        return []
    values, delays = vessel.programs.database.values, []
    with subprocess.Popen(
        [sys.executable, "-c", ECHO, str(vessel.port)], stdout=subprocess.DEVNULL
    ) as echo:
        for ping in range(301):
            vessel.idle(0.02)
            sent = time.monotonic()
            vessel.programs.post("PING", ping)
            vessel.serve(lambda ping=ping: "PONG" in values and values["PONG"].number == ping, 5)
            delays.append(next(at for at, post in reversed(posts) if post.key == "PONG") - sent)
        echo.terminate()
    return delays[1:]


@main.command()
@click.argument("total", default=10.0)
@click.option("--time-warp", default=100.0)
def hours(total: float, time_warp: float) -> None:
    """Memory through a long voyage, with navigation at 10 Hz on the mission's clock."""
    with Vessel(sailing(10), time_warp, trim=True) as vessel, supervised(vessel) as processes:
        voyage = vessel.programs.voyage
        for hour in np.linspace(0, total, 11)[1:]:
            vessel.serve(lambda hour=hour: voyage.time >= 3600 * hour)
            work = f"{voyage.step} turns, {voyage.measures.updates} updates"
            print(f"{hour:4.1f} h: {work}, {memory(processes)}")


if __name__ == "__main__":
    main()
