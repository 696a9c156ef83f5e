"""A bridge and a simulated boat on one database, with no sockets and no real time."""

import math
from dataclasses import replace

import pytest

from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.core import Bridge
from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME
from usv_dnn_supervisor.bridge.trimmer import Advice
from usv_dnn_supervisor.bridge.turn_plans import TurnDecision
from usv_dnn_supervisor.guidance.settings import Plan, scheduled
from usv_dnn_supervisor.moos.protocol.updates import NO_SPAWN
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.sim.community import programs
from usv_dnn_supervisor.sim.community.database import Database
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.missions import PAPER_ROUTE, PAPER_START, behaviour_on
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea
from usv_dnn_supervisor.supervisor.ingest import HelmReport, Ingest
from usv_dnn_supervisor.supervisor.trimming import trim_for

UNIX_TIME = 1.8e9
PLAN = Plan(capture_radius=9.0, turn_lead=2.0, straight_lead=3.0, damper=0.5)


class Nodes:
    """The other nodes, as a `planner`: `nav_ingest`'s own object, and then `decide`."""

    def __init__(self, rig, decide, **options):
        self.rig, self.decide, self.errors, self.spoil = rig, decide, {}, lambda fix: fix
        self.trims = Rule().trims
        length = rig.scenario.boat.length
        self.ingest = Ingest(length, length, rig.state_dir / "profiles", self, rig.now, **options)

    def error(self, subject, text):
        self.errors[subject] = text

    def ok(self, subject, _):
        self.errors.pop(subject, None)

    warn = ok

    def __call__(self, report):
        bridge, status = self.rig.bridge, report.status
        told = HelmReport(
            *(report.time, bridge.clock.warp, bridge.vehicle * self.rig.connected, status.name),
            *(report.acting, report.epoch, status.step, status.leg, report.sent, report.orders),
            fixes=list(filter(None, map(self.spoil, report.fixes))),
            may_retune=status.may_retune,
            may_trim=status.may_trim,
            trimming=report.trimming,
        )
        self.ingest.hear_helm(told, self.rig.now)
        bridge.fault = next(iter(self.errors.values()), "")
        if (asked := self.ingest.take_trim_situation()) and self.trims:
            bridge.advise(Advice(*asked[:3], trim_for(self.trims, asked.situation)))
            self.rig.step_bridge()
        return self.decide(*self.ingest.approaches.pop()) if self.ingest.approaches else None


class Rig:
    """`planner` stands for the other nodes: it is given each report, and may give a plan."""

    def __init__(
        self,
        state_dir,
        boat=None,
        start=PAPER_START,
        sea=None,
        active=True,
        template=False,
        hour=0,
        trim=False,
        **changes,
    ):
        self.state_dir = state_dir
        self.behaviour = replace(behaviour_on(PAPER_ROUTE, 2.0), **changes)
        boat = boat or Boat(helm_rate=2.0, step_rate=2.0, steps_per_fix=1)
        self.scenario = Scenario(boat, self.behaviour, start, sea or Sea())
        database = Database("alpha", UNIX_TIME + 3600 * hour)
        self.programs = programs.Programs(
            self.scenario, database, template and self.behaviour, trim=trim
        )
        self.voyage = self.programs.voyage
        self.now = self.since_turn = 0.0
        self.bridge, self.report, self.connected = None, None, False
        self.mail_held, self.delay, self._in_transit = False, 0.0, []
        self.planner = self.plan_once_a_leg
        self.sent = []  # all that the bridge has posted
        self._decided, self._starts, self.joins = None, 0, 0
        self.start(active=active)

    @property
    def database(self):
        return self.programs.database

    @property
    def updates(self):
        """Ours, without the ending that they all have and the empty post that follows each."""
        texts = self.posted(self.behaviour.update_variable or "WPT_UPDATE")
        return [text.removesuffix(f" # {NO_SPAWN}") for text in texts if text]

    @property
    def reason(self):
        return self.report.status.reason

    def posted(self, variable):
        return [m.text or m.number for m in self.sent if m.key == variable and m.kind == "N"]

    def start(self, active=True, blocks=(), warp=math.nan):
        self.kill()
        self._starts += 1
        clock = MoosClock(warp, UNIX_TIME)
        self.bridge = Bridge(clock, self.state_dir, 9000, blocks, self._starts * 10**6)
        self.bridge.active, self.bridge.has_trim_network = active, True
        self.connect()

    def kill(self):
        self.disconnect()
        self.bridge = None

    def connect(self):
        if self.bridge and not self.connected:
            self.connected = self.database.join(CLIENT_NAME)
            self.joins += 1
            self.bridge.connect("alpha")
            self.exchange()

    def disconnect(self):
        if self.connected:
            self.database.leave(CLIENT_NAME)
            self.bridge.disconnect()
        self.connected, self._in_transit = False, []

    def restart_moosdb(self):
        self.disconnect()
        self.programs.restart_moosdb()

    def restart_helm(self, driving=True, **changes):
        self.programs.post("DEPLOY", "true")
        self.programs.post("MOOS_MANUAL_OVERRIDE", str(not driving).lower())
        self.programs.restart_helm(replace(self.behaviour, **changes))

    def attach_nodes(self, decide, **options):
        self.planner = Nodes(self, decide, **options)
        return self.planner

    def operator(self, text):
        self.programs.post(self.behaviour.update_variable, text)

    def plan_once_a_leg(self, report):
        turn = (report.epoch, report.status.step)
        if report.status.leg and turn != self._decided and self.since_turn >= 2:
            self._decided = turn
            leg = report.status.leg
            return PLAN._replace(capture_radius=leg.capture_radius) if leg.last else PLAN
        return None

    def step(self):
        before, step = self.database.time, self.voyage.step
        self.programs.step()
        passed = min(max(self.database.time - before, 0.0), 1.0)
        self.now += passed
        self.since_turn = self.since_turn + passed if step == self.voyage.step else 0.0
        self.exchange()

    def run(self, seconds):
        end = self.now + seconds
        while self.now < end:
            self.step()

    def run_until(self, condition, seconds=600):
        end = self.now + seconds
        while not condition():
            assert self.now < end, f"it never came about; the bridge says: {self.reason}"
            self.step()

    def retuned(self):
        """Deploys, and sails until the helm has our settings for the second waypoint."""
        self.programs.deploy()
        self.run_until(lambda: self.voyage.settings.lead == PLAN.turn_lead)
        self.run_until(lambda: self.voyage.settings == scheduled(PLAN, 0.0, moved_on=False))
        self.run(1)
        return self

    def exchange(self):
        while self.bridge:
            self.bridge.hear(self.collect(), self.now)
            posted = self.step_bridge()
            if plan := self.planner(self.report):
                step = self.report.status.step
                self.bridge.decide(
                    TurnDecision(self.report.epoch, step, plan, True, "why not", 4, 2)
                )
            elif not posted:
                return

    def collect(self):
        if not self.connected or self.mail_held:
            return []
        self._in_transit += [(self.now, m) for m in self.database.collect(CLIENT_NAME)]
        mail = [m for sent, m in self._in_transit if sent <= self.now - self.delay]
        del self._in_transit[: len(mail)]
        return mail

    def step_bridge(self):
        self.report = self.bridge.step(self.now)
        for message in self.report.posts:
            self.send(message._replace(source=CLIENT_NAME))
        return bool(self.report.posts)

    def send(self, message):
        self.sent.append(message)
        self.database.take(CLIENT_NAME, message)


@pytest.fixture
def rig_type():
    return Rig


@pytest.fixture
def new_rig(tmp_path):
    return lambda **options: Rig(tmp_path, **options)


@pytest.fixture
def rig(new_rig):
    return new_rig()
