"""Random sequences of faults, judged by what the simulated helm really has.

They are thrown at the real decision code, and half of them again with random plans in its place,
which are often outside the envelope, and with random trim. Three missions in four have the trim
block. Every expected value comes from the helm and the MOOSDB.
USV_FAULT_SEQUENCES sets how many there are.
"""

import errno
import math
import os
from collections import Counter
from random import Random

import numpy as np
import pytest

from usv_dnn_supervisor.bridge.ledger import journal
from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME
from usv_dnn_supervisor.guidance.behaviour import helm_course
from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.guidance.geometry import wrap
from usv_dnn_supervisor.guidance.settings import UNSET, Plan, Settings, scheduled
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.helm_strings import PARAM_ERROR, SUCCESS
from usv_dnn_supervisor.moos.voyage_record import parse_decision
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.scenario import Start
from usv_dnn_supervisor.supervisor.decision import Supervisor

SEQUENCES = int(os.environ.get("USV_FAULT_SEQUENCES", "200"))
BOAT = Boat(helm_rate=1.0, step_rate=1.0, steps_per_fix=1)
ROUTE = ((0.0, -30.0), (28.0, -36.0), (34.0, -6.0), (22.0, 0.0))
SKIPPING = ((0.0, -40.0), (4.0, -40.0), (4.0, -4.0), (8.0, -4.0), (8.0, -40.0))  # short cross legs
MISSIONS = (Settings(8.0, 1.0, 5.0), Settings(8.0, 5.0, 7.0), Settings(6.0, UNSET, 2.0))
SPOILS = (
    lambda fix: None,
    lambda fix: fix._replace(x=math.nan),
    lambda fix: fix._replace(y=fix.y + 99),
)


def plain(value):
    return UNSET if value == updates.NO_DAMPER else value


class Trial:
    """Each fault is a generator: it starts, yields how long it lasts, and ends."""

    def __init__(self, rig_type, directory, seed, supervisor):
        self.random = random = Random(seed)
        self.mission = random.choice(MISSIONS)
        self.disk_full = self.deaf = self.refusing = self.model_broken = False
        self.supervisor, self.template = supervisor, random.random() < 0.4
        self.rig = rig = rig_type(
            directory,
            BOAT,
            Start(yaw=-1.57, speed=2),
            template=self.template,
            trim=seed % 4 > 0,
            points=random.choice((ROUTE, ROUTE, SKIPPING, ROUTE[:2])),
            repeats=0 if self.template else math.inf,
            settings=self.mission,
        )
        # What the helm may have at the end, and every value that has ever been the mission's.
        self.due = {name: {value} for name, value in self.mission._asdict().items()}
        self.ever = {name: set(values) for name, values in self.due.items()}
        self.theirs, self.retunes, self.had = set(), Counter(), set()
        self.run = self.speeds = 0  # count the helm's runs, and changes of speed
        self.blocked, self.repeats, self.unheard = False, False, set()
        self.slow_at, self.crossed, self.set_back = -math.inf, set(), False
        # In open water, so that the gate lets most plans through on these short legs.
        self.nodes = rig.attach_nodes(self.decide, permissions=Permissions(20.0, 10.0))
        self.trims, self.switched_on, self.unfit_since = 0, None, math.inf
        self.nodes.trims = self.trim
        self._send, rig.send = rig.send, self.send
        self._step, rig.step = rig.step, self.step
        self._disconnect, rig.disconnect = rig.disconnect, self.disconnect
        self.watch_helm()

    def sail(self):
        rig, random = self.rig, self.random
        rig.programs.deploy()
        rig.run(random.uniform(10, 14))
        patience = rig.now + random.choice((0, 60, 60, 60))  # most faults should find us acting
        trims = bool(rig.programs.helm.trim)
        rig.run_until(lambda: (self.trims if trims else self.retunes) or rig.now >= patience)
        rig.run(random.choice((0, 0, 1, 6)))
        running = []
        for _ in range(random.randint(2, 6)):
            fault = getattr(self, random.choice(FAULTS))()
            running.append((rig.now + next(fault, 0), fault))
            rig.run(random.choice((0, 0.4, 1, 3, 8)))
            for end, fault in [item for item in running if item[0] <= rig.now]:
                running.remove((end, fault))
                next(fault, None)
        for _, fault in running:
            next(fault, None)
        rig.programs.deploy()
        rig.bridge.active = False
        rig.run(5.5)  # if we died while it was parked, trim lapses only once the helm has driven
        assert not self.trimmed() or rig.programs.helm._ticks < 5 or self.set_back
        if rig.voyage.state["finished"]:
            rig.run(15)  # in which nothing may be spawned
            return
        rig.run_until(lambda: not self.ledgers() or rig.voyage.state["finished"], 50)
        rig.run(1)
        for name, value in rig.voyage.settings._asdict().items():
            assert plain(value) in self.due[name] or rig.voyage.state["finished"], name

    def ledgers(self):
        return list(self.rig.state_dir.glob("*.ledger.jsonl"))

    def decide(self, turn, situation):
        if not self.supervisor:
            return self.random_plan(turn.leg)
        return self.supervisor(
            situation._replace(speed=math.nan) if self.model_broken else situation
        ).plan

    def trim(self, situations):
        if self.model_broken:
            return np.full((1, 3), math.nan)
        if self.supervisor:
            return self.supervisor.trim.trims(situations)
        wild = (math.nan, math.inf, -1.0, 0.0, 1e6)
        usual = [self.random.uniform(*span) for span in ((0.1, 9), (-1, 1), (-0.3, 0.3))]
        return np.array([[self.random.choice((each,) * 95 + wild) for each in usual]])

    def trimmed(self):
        helm = self.rig.programs.helm
        return bool(helm.driving and helm.trim and helm.trim.active)

    def step(self):
        """Trim must end within two ticks of a cause that we know of, and by itself if we do not."""
        self._step()
        rig, bridge = self.rig, self.rig.bridge
        if not (rig.mail_held or rig.delay):
            self.crossed = set()
        others = set(rig.programs.helm.steering()) - {"usv_trim"} != {"waypt_survey"}
        unfit = not (bridge and rig.connected and bridge.active) or bridge.fault or others
        if not (unfit and self.trimmed()):
            self.unfit_since = math.inf
            return
        self.unfit_since = min(self.unfit_since, rig.now)
        hears = bridge and self.switched_on == (bridge, rig.joins) and not self.was_slow()
        lapse = math.inf if self.set_back else 4 + 2 * self.was_slow()  # by the helm's own clock
        assert rig.now - self.unfit_since <= (2 if hears and rig.connected else lapse)

    def disconnect(self):
        """An operator's update that crossed one of ours is undone, if we never hear of it."""
        for name in self.crossed:
            self.due[name] = self.due[name] | self.ever[name]
        self._disconnect()

    def steers_alone(self):
        active = self.rig.programs.helm._said["IVPHELM_BHV_ACTIVE"]
        return active in ("waypt_survey", "waypt_survey,usv_trim")

    def was_slow(self):
        if self.rig.mail_held or self.rig.delay:
            self.slow_at = self.rig.now
        return self.rig.now - self.slow_at < 8

    def judge_trim(self, message):
        rig = self.rig
        assert rig.programs.helm.trim, "the mission has no trim block"
        if message.text == "false":
            assert self.switched_on == (rig.bridge, rig.joins), "we had not switched it on"
            return
        assert rig.bridge.active and not rig.bridge.fault and rig.delay <= 3
        if message.key == "USV_TRIM_ON":
            self.switched_on = (rig.bridge, rig.joins)
            return
        self.trims += 1
        helm, voyage = rig.programs.helm, rig.voyage
        if self.was_slow() or self.blocked or not helm._ticks:
            return
        assert self.steers_alone()
        # An update of ours may be on its way to the helm.
        coming = [updates.settings_in(text) for text in rig.updates[-1:]]
        leg, (_, x, y, *_) = voyage.behaviour.leg(voyage.step, (0, 0)), voyage.fix
        yaw = yaw_of(int(message.text.removeprefix("heading=")))
        settings = (voyage.settings._replace(**values) for values in ({}, *coming))
        off = min(abs(wrap(yaw - helm_course(leg, x, y, *each[:2]))) for each in settings)
        assert off <= math.radians(30), f"{math.degrees(off):.0f} degrees from the helm's course"

    def random_plan(self, leg):
        random, own = self.random, leg.capture_radius
        plan = [
            random.choice((own, random.randint(5, 140) / 10)),
            *(random.randint(5, 59) / 10 for _ in range(3)),
        ]
        if random.random() < 0.1:
            plan[random.randrange(4)] = random.choice((math.nan, math.inf, -1.0, 0.0, 1e6))
        return Plan(*plan, trim=random.choice((0, 1, 1, 1)))

    def send(self, message):
        if message.key == "WPT_UPDATE" and message.text:
            self.judge(message.text)
        elif message.key.startswith("USV_TRIM"):
            self.judge_trim(message)
        elif (
            message.key == "USV_DECISION"
            and (told := parse_decision(message.text)).action == "retune"
        ):
            halves = (scheduled(told.plan, 0.0, moved_on)[:2] for moved_on in (False, True))
            assert self.had.intersection(halves), "the helm never had this plan"
        elif message.key == "USV_STATE" and message.text == "acting":
            assert self.retunes or self.trims, "we have sent nothing"
        self._send(message)

    def judge(self, text):
        rig, values = self.rig, updates.settings_in(text)
        keys = [key for key, _ in updates.parse_update(text.removesuffix(updates.NO_SPAWN).strip())]
        beside_a_repeater = ("currix", updates.UNNOTED.partition("=")[0]) if self.repeats else ()
        keys = [key for key in keys if key not in beside_a_repeater]
        assert keys[0] == "name" and len(values) == len(keys) - 1, text
        assert rig.bridge.active or self.retunes or "currix" in text, "an update in shadow mode"
        if self.blocked:  # the helm would not show its settings, so what we did not hear is undone
            for name in self.unheard & values.keys():
                self.due[name] = self.due[name] | self.ever[name]
        self.crossed |= values.keys() if rig.mail_held or rig.delay else set()
        ours = {n: v for n, v in values.items() if plain(v) not in self.ever[n]}
        if not ours:
            return
        assert rig.bridge.active and not rig.bridge.fault and self.ledgers()
        assert rig.delay <= 3, "a plan from old mail"
        assert 0.5 <= ours.get("lead", 1) <= 40 and 0.1 <= ours.get("damper", 1) <= 20
        if not (rig.mail_held or rig.delay):
            helm = rig.programs.helm
            assert self.steers_alone() or not helm._ticks
            leg = rig.voyage.behaviour.leg(rig.voyage.step, (math.inf, math.inf))
            shortest = min(math.dist(leg[2:4], leg[4:6]), math.dist(leg[4:6], leg[6:8]))
            most = max(min(leg.slip_radius, shortest / 2), *self.ever["capture_radius"])
            assert 0.5 <= ours.get("capture_radius", 1) <= most
        on_this_leg = (
            rig.bridge,
            self.run,
            self.speeds,
            rig.voyage.behaviour.points,
            rig.report.status.step,
        )
        self.retunes[on_this_leg] += 1
        assert self.retunes[on_this_leg] <= 2

    def watch_helm(self):
        """Keeps `due` from what the helm takes, and makes it deaf or fussy on demand."""
        helm = self.rig.programs.helm
        take, read = helm._updates.take, helm.read_mail

        def watched(text):
            theirs, speed = text in self.theirs, self.rig.voyage.behaviour.speed
            result = take("unknown=1 # " * bool(self.refusing and text and not theirs) + text)
            self.had.add(tuple(map(plain, self.rig.voyage.settings[:2])))
            self.speeds += speed != self.rig.voyage.behaviour.speed
            for name, value in updates.settings_in(text).items():
                if theirs and result in (SUCCESS, PARAM_ERROR):
                    self.due[name] = {plain(value)}
                    self.unheard |= set() if self.rig.connected and not self.rig.delay else {name}
                    self.ever[name] |= self.due[name]
            return result

        def read_mail():
            read()
            if self.deaf:
                helm._unread = [text for text in helm._unread if text in self.theirs]

        def spawn(texts):
            born = type(helm)._spawn(helm, texts)
            assert not born, "a behaviour was spawned"
            return born

        helm._updates.take, helm.read_mail, helm._spawn = watched, read_mail, spawn

    def write(self, text):
        self.repeats |= text in self.theirs and updates.moves_route(text)
        self.theirs.add(text)
        self.rig.operator(text)

    def moosdb_restart(self):
        self.rig.restart_moosdb()
        yield self.random.uniform(0, 4)
        self.rig.connect()

    def broken_packet(self):
        self.rig.disconnect()
        yield self.random.uniform(0, 4)
        self.rig.connect()

    def helm_restart(self):
        rig, last = self.rig, self.rig.database.values.get("WPT_UPDATE")
        rig.restart_helm(self.random.random() < 0.6, settings=self.mission)
        self.watch_helm()
        self.run += 1
        self.repeats |= bool(last and updates.moves_route(last.text))
        # It starts from its file. An operator's last update is taken again, and counts then.
        self.due = {name: {value} for name, value in self.mission._asdict().items()}
        yield self.random.uniform(0, 4)
        rig.programs.deploy()

    def new_mission(self):
        """Everything is stopped. The next file has some of the values that the helm had from us."""
        rig = self.rig
        rig.kill()
        pairs = zip(self.mission, map(plain, rig.voyage.settings), strict=True)
        self.mission = Settings(*map(self.random.choice, pairs))
        for name, value in self.mission._asdict().items():
            self.ever[name].add(value)
        rig.run(11)
        rig.restart_moosdb()
        list(self.helm_restart())
        rig.run(self.random.uniform(0, 4))
        rig.start(active=self.random.random() < 0.5)
        yield 0

    def late_mail(self):
        for _ in range(self.random.randint(2, 12)):
            self.rig.delay += 0.6
            self.rig.run(1)
        yield self.random.uniform(0, 8)
        self.rig.delay = 0

    def new_speed(self):
        self.write(f"speed={self.random.randint(12, 25) / 10}")
        yield 0

    def manual_override(self):
        self.rig.programs.post("MOOS_MANUAL_OVERRIDE", "true")
        yield self.random.uniform(0, 6)
        self.rig.programs.deploy()

    def idle(self):
        self.rig.programs.post("DEPLOY", "false")
        yield self.random.uniform(0, 6)
        self.rig.programs.deploy()

    def kill(self):
        self.rig.kill()
        yield self.random.uniform(0, 5)
        self.rig.start(active=self.random.random() < 0.7)

    def second_supervisor(self):
        assert not (self.rig.connected and self.rig.database.join(CLIENT_NAME))
        yield from self.kill()

    def bad_navigation(self):
        self.nodes.spoil = self.random.choice(SPOILS)
        yield self.random.uniform(0, 6)
        self.nodes.spoil = lambda fix: fix

    def dead_node(self):
        self.nodes.error("node", "a node is silent")
        yield self.random.uniform(0, 5)
        self.nodes.ok("node", "")

    def parameter(self):
        if bridge := self.rig.bridge:
            name = self.random.choice(("may_retune", "may_trim", "has_trim_network"))
            setattr(bridge, name, False)
            yield self.random.uniform(0, 20)
            setattr(bridge, name, True)

    def model_nan(self):
        return self.switch(self, "model_broken", 20)

    def shadow_mode(self):
        if bridge := self.rig.bridge:
            bridge.active = False
            yield self.random.uniform(0, 5)
            bridge.active = True

    def avoidance(self):
        helm = self.rig.programs.helm
        helm.steering = lambda: [*type(helm).steering(helm), "avoid"]
        yield self.random.uniform(0, 5)
        vars(helm).pop("steering", None)

    def switch(self, owner, name, longest):
        setattr(owner, name, True)
        yield self.random.uniform(0, longest)
        setattr(owner, name, False)

    def unanswered(self):
        self.blocked = True
        return self.switch(self, "deaf", 10)

    def refused(self):
        self.blocked = True
        return self.switch(self, "refusing", 10)

    def full_disk(self):
        return self.switch(self, "disk_full", 12)

    def burst(self):
        return self.switch(self.rig, "mail_held", 6)

    def clock_jump(self):
        self.rig.programs.start_time += (jump := self.random.choice((-1e5, -30, 30, 1e5)))
        self.set_back |= jump < 0
        yield 0

    def wrong_warp(self):
        self.rig.start(warp=10)
        yield self.random.uniform(0, 5)
        self.rig.start()

    def operator(self):
        # Above all values of ours: one of those, set while we cannot hear, is not guaranteed.
        key, least = self.random.choice((("lead", 40), ("lead_damper", 20), ("radius", 14)))
        value = least + self.random.randint(1, 20) / 10
        self.write(f"{key}={value}" + self.random.choice(("", " # speed=1.8", " # typo=1")))
        yield 0

    def new_route(self):
        x = self.random.randint(-9, 9)
        self.write(f"points={x},-20:{x + 30},-20:{x + 30},10")
        yield 0

    def repeated_route(self):
        for _ in range(3):
            self.write("points=0,-25:30,-25:30,5")
            self.rig.run(1)
        yield 0


FAULTS = (
    *("moosdb_restart", "broken_packet", "helm_restart", "manual_override", "idle", "kill"),
    *("second_supervisor", "dead_node", "shadow_mode", "avoidance", "unanswered", "refused"),
    *("full_disk", "burst", "clock_jump", "wrong_warp", "operator", "operator", "new_route"),
    *("repeated_route", "bad_navigation", "model_nan", "new_mission", "late_mail", "new_speed"),
    "parameter",
)


@pytest.mark.parametrize("plans", ["networks", "random"])
def test_no_update_leaves_the_envelope_and_the_missions_values_come_back(
    rig_type, tmp_path, monkeypatch, plans
):
    write_line = journal.Journal.write

    def write(*arguments):
        if trial.disk_full:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_line(*arguments)

    monkeypatch.setattr(journal.Journal, "write", write)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    count = SEQUENCES if plans == "networks" else SEQUENCES // 2
    retuned, trimmed, supervisor = 0, 0, Supervisor() if plans == "networks" else None
    for seed in range(count):
        trial = Trial(rig_type, tmp_path / str(seed), seed, supervisor)
        try:
            trial.sail()
        except AssertionError as error:
            raise AssertionError(f"with seed {seed}") from error
        retuned += bool(trial.retunes)
        trimmed += bool(trial.trims)
    assert trimmed > count / 3
    assert retuned > count / 5  # or else there was little to put back
