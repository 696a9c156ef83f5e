from dataclasses import replace

import pytest

from usv_dnn_supervisor.guidance.settings import UNSET, Settings
from usv_dnn_supervisor.moos.can_act import Observed, helm_obstacle, leaves_course_alone, obstacles
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.files.mission import read_mission
from usv_dnn_supervisor.moos.protocol.helm_strings import BehaviourSettings

USUAL = ("name = survey", "updates = WPT_UPDATE", "lead = 8", "speed = 2", "points = 0,0:9,9")


@pytest.fixture
def block(tmp_path):
    def read(*lines, without=""):
        kept = [line for line in USUAL if not (without and line.startswith(without))]
        text = "\n".join(("Behavior = BHV_Waypoint", "{", *kept, *lines, "}"))
        (tmp_path / "boat.bhv").write_text(text)
        return read_bhv(tmp_path / "boat.bhv").waypoints[0]

    return read


@pytest.mark.parametrize("line", ["pwt = 100", "templating = clone", "templating = disallow"])
def test_nothing_stands_in_the_way_of_an_ordinary_behaviour(block, line):
    assert obstacles(block(line)) == ("", "")


@pytest.mark.parametrize(
    ("line", "without", "advice"),
    [
        ("", "updates", "until it has `updates = WPT_UPDATE`"),
        ("", "lead", "until it has `lead = 8`"),
        ("name = leg#1", "", "take the # out of its name"),
        ("Lead_Condition = USE_LEAD = true", "", "remove its `lead_condition`"),
        ("templating = spawn", "", "not one spawned from a template"),
        ("post_mapping = BHV_SETTINGS, silent", "", "`post_mapping` of BHV_SETTINGS"),
    ],
)
def test_a_behaviour_that_can_be_followed_but_not_retuned(block, line, without, advice):
    found = obstacles(block(line, without=without))
    assert not found.to_follow and advice in found.reason


@pytest.mark.parametrize("line", ["wpt_status = Silent", "post_mapping = WPT_STAT, silent"])
def test_a_silent_behaviour_cannot_be_followed(block, line):
    shown = BehaviourSettings(block().behaviour, 0, "WPT_STAT" * ("mapping" in line), "")
    for observed in (None, Observed(shown)):
        assert "`wpt_status = WPT_STAT`" in obstacles(block(line), observed).to_follow


def test_the_helm_counts_above_the_file_and_the_file_tells_what_the_helm_hides(block):
    shown = BehaviourSettings(block().behaviour, 0, "WPT_STAT", "")
    assert not obstacles(block(without="lead"), Observed(shown, "U")).reason
    assert "lead_condition" in obstacles(block("lead_condition = A = 1"), Observed(shown)).reason
    bare = shown._replace(behaviour=replace(shown.behaviour, settings=Settings(UNSET, UNSET, 3)))
    assert "`updates = WPT_UPDATE` and `lead = 8`" in obstacles(block(), Observed(bare, "")).reason


@pytest.mark.parametrize(("line", "found"), [("Helm_Prefix = ALT_", True), ("AppTick = 4", False)])
def test_a_helm_prefix_is_named(tmp_path, line, found):
    (tmp_path / "boat.moos").write_text(f"ProcessConfig = pHelmIvP\n{{\n{line}\n}}\n")
    assert ("remove `helm_prefix`" in helm_obstacle(read_mission(tmp_path / "boat.moos"))) == found


def test_only_known_types_leave_the_course_alone():
    assert all(map(leaves_course_alone, ("BHV_ConstantDepth", "bhv_maxspeed")))
    assert not any(map(leaves_course_alone, ("BHV_ConstantHeading", "BHV_OpRegionV24", "BHV_Mine")))
