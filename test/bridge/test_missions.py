"""Missions as people write them, played to the bridge as the helm's mail."""

import math
from dataclasses import replace

import pytest

from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.core import Bridge
from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME
from usv_dnn_supervisor.bridge.turn_plans import TurnDecision
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import UNSET, Plan, Settings
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.protocol import updates, wire
from usv_dnn_supervisor.sim.community import helm_posts
from usv_dnn_supervisor.sim.community.database import Database

EPOCH = 1.8e9
SURVEY = Behaviour(
    "survey", ((0, 50), (50, 50), (50, 0)), 2.0, Settings(8, 1, 5), update_variable="LEG_UPDATE"
)
HOME = replace(SURVEY, name="home", points=((0, -80), (9, -200)), settings=Settings(6, 2, 3))
PLAN = Plan(capture_radius=9, turn_lead=2, straight_lead=3, damper=0.5)


class Mission:
    """A boat at the origin, under a helm of several behaviours that ticks once a second."""

    def __init__(self, directory, *behaviours, status="WPT_STAT", shown_as=("", "")):
        self.directory, self.status, self.shown_as = directory, status, shown_as
        self.behaviours = {behaviour.name: behaviour for behaviour in behaviours}
        self.active, self.step, self.astray = [behaviours[0].name], 0, 0
        self.now, self.bridge, self.updates = 0, None, []
        self.new_moosdb()

    def new_moosdb(self):
        self.database = Database("alpha", EPOCH + self.now)
        self.database.join("helm")
        for key in ("IVPHELM_REJOURNAL", *{b.update_variable for b in self.behaviours.values()}):
            self.database.take("helm", wire.subscription(key))

    def supervise(self, bhv="", active=True):
        (self.directory / "mission.bhv").write_text(bhv)
        blocks = read_bhv(self.directory / "mission.bhv").blocks if bhv else ()
        self.bridge = Bridge(MoosClock(math.nan, EPOCH), self.directory, 9000, blocks)
        self.bridge.active = active
        self.database.join(CLIENT_NAME)
        self.bridge.connect("alpha")
        self.exchange()
        return self

    def post(self, key, value):
        self.database.take("helm", wire.post(key, value, self.database.time, "helm"))

    def steer(self, *names):
        self.active, self.step = list(names), 0
        self.post("IVPHELM_BHV_ACTIVE", ",".join(names))
        return self.run(2)

    def run(self, ticks):
        for _ in range(ticks):
            self.now += 1
            self.database.keep_time(EPOCH + self.now)
            for key in ("NAV_X", "NAV_Y", "NAV_HEADING"):
                self.post(key, 0)
            self.tick()
            self.exchange()
        return self

    def tick(self):
        self.post("IVPHELM_STATE", "DRIVE")
        mail = self.database.collect("helm")
        changed = [name for name in self.behaviours if self.take(name, mail) or self.now == 1]
        self.post("IVPHELM_ITER", self.now)
        for name in changed:
            shown = helm_posts.format_settings(self.behaviours[name], 0)
            self.post("BHV_SETTINGS", shown.replace(*self.shown_as))
        for behaviour in filter(None, map(self.behaviours.get, self.active)):
            away = math.hypot(*behaviour.points[self.step % len(behaviour.points)]) + self.astray
            self.post(
                self.status, helm_posts.format_status("alpha", behaviour, self.step, 0, away, 2)
            )
        if any(message.key == "IVPHELM_REJOURNAL" for message in mail):
            self.post("IVPHELM_SUMMARY", f"iter=9,active_bhvs={'$1:'.join(self.active)}$1")
        listed = [
            f"{b.name}={b.update_variable}" for b in self.behaviours.values() if b.update_variable
        ]
        if self.now == 1:
            self.post("IVPHELM_BHV_ACTIVE", ",".join(self.active))
        if self.now == 1 and listed:
            self.post("IVPHELM_UPDATEVARS", ",".join(listed))

    def take(self, name, mail):
        taken = False
        variable = self.behaviours[name].update_variable
        for text in [m.text for m in mail if m.key == variable and m.text]:
            behaviour, mine = self.behaviours[name], updates.is_for(text, name)
            if mine:
                settings = behaviour.settings._replace(**updates.settings_in(text))
                self.behaviours[name], taken = replace(behaviour, settings=settings), True
            result = "success" if mine else "name_mismatch"
            self.post(
                "IVPHELM_UPDATE_RESULT",
                helm_posts.format_result(
                    behaviour.name, behaviour.update_variable, 0, result, text
                ),
            )
        return taken

    def exchange(self):
        while self.bridge:
            self.bridge.hear(self.database.collect(CLIENT_NAME), self.now)
            self.report = self.bridge.step(self.now)
            if not self.report.posts:
                return
            for message in self.report.posts:
                self.database.take(CLIENT_NAME, message._replace(source=CLIENT_NAME))
                if message.text.startswith("name"):
                    self.updates.append((message.key, message.text.partition(" # post_")[0]))

    def decide(self, plan=PLAN):
        self.bridge.decide(
            TurnDecision(self.report.epoch, self.report.status.step, plan, True, "", 4, 2)
        )
        self.exchange()
        return self.run(2)

    def settings(self, name="survey"):
        return self.behaviours[name].settings

    @property
    def reason(self):
        return self.report.status.reason


def block(*lines):
    usual = ("name = survey", "UPDATES = LEG_UPDATE", "points = 0,50:50,50:50,0", "speed = 2")
    settings = ("lead = 8", "lead_damper = 1", "radius = 5")
    return "\n".join(("Behavior = BHV_Waypoint", "{", *usual, *settings, *lines, "}"))


@pytest.mark.parametrize("variable", ["LEG_UPDATE", "HOME_UPDATE"], ids=["shared", "its own"])
def test_each_behaviour_is_retuned_in_its_turn_and_restored_when_it_goes_idle(tmp_path, variable):
    mission = Mission(tmp_path, SURVEY, replace(HOME, update_variable=variable))
    mission.supervise().run(12).decide()
    assert (mission.settings(), mission.settings("home")) == ((3, 0.5, 9), HOME.settings)
    mission.steer("home").decide()
    assert (mission.settings(), mission.settings("home")) == (SURVEY.settings, (3, 0.5, 9))
    assert [key for key, _ in mission.updates] == ["LEG_UPDATE", "LEG_UPDATE", variable]
    mission.steer("station_keep")
    assert mission.settings("home") == HOME.settings and mission.bridge.owed == []


def test_an_unnamed_update_on_a_shared_variable_is_every_behaviours_baseline(tmp_path):
    mission = Mission(tmp_path, SURVEY, HOME).supervise().run(12).decide()
    mission.post("LEG_UPDATE", "lead=11")
    mission.run(1).steer("home").decide().steer()
    assert (mission.settings(), mission.settings("home")) == ((11, 1, 5), (11, 2, 3))


@pytest.mark.parametrize(
    ("status", "shown_as", "bhv"),
    [
        ("WPT_STAT_A", ("post_suffix=", "post_suffix=_A"), ""),
        ("PROGRESS", ("wpt_status=WPT_STAT", "wpt_status=PROGRESS"), ""),
        ("MAPPED", ("", ""), block("post_mapping = WPT_STAT, MAPPED")),
    ],
)
def test_a_renamed_status_variable_is_followed(tmp_path, status, shown_as, bhv):
    mission = Mission(tmp_path, SURVEY, status=status, shown_as=shown_as).supervise(bhv)
    assert mission.run(12).decide().settings() == (3, 0.5, 9)


@pytest.mark.parametrize(
    ("changes", "options", "advice"),
    [
        ({"update_variable": ""}, {}, "until it has `updates = WPT_UPDATE`"),
        ({"settings": Settings(UNSET, UNSET, 5)}, {}, "until it has `lead = 8`"),
        ({"name": "leg#1"}, {}, "take the # out of its name"),
        ({}, {"status": "X", "shown_as": ("=WPT_STAT", "=silent")}, "`wpt_status = WPT_STAT`"),
        ({}, {"status": "MAPPED"}, "give the behaviour file (--bhv)"),
    ],
)
def test_where_we_cannot_act_we_say_what_to_add(tmp_path, changes, options, advice):
    mission = Mission(tmp_path, replace(SURVEY, **changes), **options).supervise().run(14).decide()
    assert advice in mission.reason and not mission.report.status.routine
    assert mission.updates == []


@pytest.mark.parametrize(
    ("line", "advice"),
    [("templating = spawn", "template"), ("lead_condition = ON = true", "`lead_condition`")],
)
def test_what_only_the_file_shows_is_named_too(tmp_path, line, advice):
    mission = Mission(tmp_path, SURVEY).supervise(block(line)).run(12).decide()
    assert mission.updates == [] and advice in mission.reason


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("IVPHELM_ALLSTOP_DEBUG", "clear", "MOOS-IvP 22.8"),
        ("AUV_DESIRED_HEADING", 0, "`helm_prefix`"),
        ("IVPHELM_LIFE_EVENT", helm_posts.format_birth(SURVEY, "name=survey"), "template"),
    ],
)
def test_what_only_the_helm_shows_is_named(tmp_path, variable, value, advice):
    mission = Mission(tmp_path, SURVEY).supervise().run(12)
    mission.post(variable, value)
    assert mission.run(1).decide().updates == [] and advice in mission.reason


def test_a_helm_that_never_shows_its_settings_is_too_old(tmp_path):
    mission = Mission(tmp_path, SURVEY)
    post = mission.post
    mission.post = lambda key, value: key == "BHV_SETTINGS" or post(key, value)
    assert "22.8" in mission.supervise(block()).run(14).reason and mission.updates == []


def test_a_lead_that_is_switched_off_is_noticed_from_the_orders(tmp_path):
    mission = Mission(tmp_path, SURVEY).supervise().run(12)
    mission.step = 1  # the line is 50 m to the north, and the waypoint to the north-east
    for heading, noticed in ((9, False), (45, True), (9, False)):
        for _ in range(10):
            mission.run(1).post("DESIRED_HEADING", heading)
        assert ("`lead_condition`" in mission.reason) == noticed


def other(kind):
    return f"\nBehavior = {kind}\n{{\nname = other\n}}"


@pytest.mark.parametrize("told_by", ["file", "helm"])
@pytest.mark.parametrize(("kind", "acts"), [("BHV_ConstantDepth", True), ("BHV_Loiter", False)])
def test_we_act_beside_a_behaviour_that_leaves_the_course_alone(tmp_path, told_by, kind, acts):
    mission = Mission(tmp_path, SURVEY).supervise((block() + other(kind)) * (told_by == "file"))
    mission.run(1)
    if told_by == "helm":
        birth = f"iter=1, bname=other, btype={kind}, event=spawn, seed=helm_startup"
        mission.post("IVPHELM_LIFE_EVENT", birth)
    mission.steer("survey", "other").run(12).decide()
    assert (mission.settings() == (3, 0.5, 9)) == acts


@pytest.mark.parametrize("bhv", ["", block(), block() + other("BHV_StationKeep")])
def test_the_file_is_asked_for_only_of_a_user_who_gave_none(tmp_path, bhv):
    mission = Mission(tmp_path, SURVEY).supervise(bhv).run(3).steer("other")
    assert ("--bhv" in mission.reason) == (not bhv)


def test_a_late_joiner_listens_and_then_asks(tmp_path):
    mission = Mission(tmp_path, SURVEY, HOME).run(5).supervise().run(10)
    assert mission.updates == [] and "have not been heard" in mission.reason
    mission.run(3).decide()
    assert mission.updates[0] == ("LEG_UPDATE", "name=survey") and mission.settings() == (3, 0.5, 9)


def test_a_late_joiner_in_shadow_mode_follows_by_the_file_and_asks_nothing(tmp_path):
    mission = Mission(tmp_path, SURVEY, HOME).run(5).supervise(block(), active=False).run(30)
    assert mission.report.status.leg[4:8] == (0, 50, 50, 50) and mission.updates == []


def test_a_late_joiner_trusts_the_helm_above_the_file(tmp_path):
    mission = Mission(tmp_path, SURVEY, HOME).run(5).supervise(block("lead = 20")).run(14).decide()
    assert mission.steer().settings() == SURVEY.settings


def test_after_a_moosdb_restart_a_late_joiner_needs_the_file_for_the_update_variable(tmp_path):
    for bhv in ("", block()):
        mission = Mission(tmp_path, SURVEY).run(5)
        mission.new_moosdb()
        mission.supervise(bhv).run(14).decide()
        assert (mission.settings() == (3, 0.5, 9)) == bool(bhv)
        assert bhv or "(--bhv)" in mission.reason


@pytest.mark.parametrize(("bhv", "lead"), [(block("lead = 8.26"), 8.26), ("", 8.3)])
def test_the_file_gives_the_digits_that_the_helm_rounds_off(tmp_path, bhv, lead):
    mission = Mission(tmp_path, replace(SURVEY, settings=Settings(8.26, 1, 5.04)))
    mission.supervise(bhv).run(12).decide(PLAN._replace(capture_radius=5)).steer()
    assert mission.settings() == (lead, 1, 5.04)


def test_with_an_absolute_capture_line_no_radius_is_sent(tmp_path):
    absolute = replace(SURVEY, settings=Settings(8, 1, 0), slip_radius=0, capture_line=True)
    mission = Mission(tmp_path, absolute).supervise().run(12).decide()
    assert mission.updates == []
    mission.decide(PLAN._replace(capture_radius=0)).steer()
    assert len(mission.updates) == 2 and "capture" not in str(mission.updates)


def test_a_route_that_is_not_the_helms_is_not_followed(tmp_path):
    mission = Mission(tmp_path, SURVEY).supervise().run(12).decide()
    mission.astray = 30  # as after `greedy_tour`, which reorders the points that the helm showed
    mission.run(6)
    assert mission.settings() == SURVEY.settings and "not on the route" in mission.reason


def test_a_perpetual_behaviour_that_starts_again_comes_from_its_last_point(tmp_path):
    mission = Mission(tmp_path, SURVEY).supervise().run(3)
    mission.post("WPT_STAT", "behavior-name=survey,completed")
    mission.step = 3
    status = mission.run(1).report.status
    assert (status.step, status.leg[2:6], status.leg.last) == (0, (50, 0, 0, 50), False)


def test_the_spare_helm_of_a_pair_does_not_look_like_a_parked_one(tmp_path):
    mission = Mission(tmp_path, SURVEY).supervise().run(12).decide()
    mission.post("IVPHELM_STATE", "STANDBY")
    mission.exchange()
    assert mission.report.acting
