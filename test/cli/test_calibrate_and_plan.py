import json
import math
import re
from itertools import permutations
from pathlib import Path

import pytest

from usv_dnn_supervisor.estimation.profile import profile_path, read_profile
from usv_dnn_supervisor.runtime.parameters import default_state_dir

KAYAK = (
    "alpha-kayak-calm",
    "alpha-kayak-current",
    "mow-kayak-short-lead",
    "zig-kayak-capture-line",
)
ROUTE = "points = 60,-40 : 60,-160 : 150,-160 : 180,-100 : 150,-40"


def plan(shell, *options):
    [behaviour] = shell.json("plan", "mission.bhv", *options)["behaviours"]
    return behaviour


def test_the_profile_goes_where_the_nodes_look_for_it(shell):
    shell.take("alpha-kayak-current")
    result = shell.json("calibrate", "run.alog", "--boat-length", 3)
    assert read_profile(profile_path(default_state_dir(), "alpha")).length == 3
    assert result["confidence"] > 0.6
    [log] = result["logs"]
    assert (log["current_east"], log["current_north"]) == pytest.approx((0.4, 0.3), abs=0.05)
    assert log["supervised_error_m"] < 0.8 * log["mission_error_m"]


def test_the_same_log_gives_the_same_profile_and_another_is_kept(shell):
    shell.take("alpha-slow-calm")
    first = shell.json("calibrate", "run.alog", "--state-dir", "s", "--boat-length", 7)
    saved = Path(first["profile"]).read_text()
    assert shell.json("calibrate", "run.alog", "--state-dir", "s") == first
    twice = shell.json("calibrate", "run.alog", "run.alog", "--state-dir", "s")
    assert twice["confidence"] > first["confidence"]
    assert Path("s/alpha.profile.json.1").read_text() == saved


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        ("DESIRED_HEADING", "OTHER", "has no DESIRED_HEADING"),
        (r"(NAV_HEADING +\w+ +)\S+", r"\g<1>45", "is the compass frozen"),
        ("vname=alpha,", "", "name it with --vehicle"),
        (r"(?m)^([3-9]\d|\d{3})\..*\n|(?m:^2[1-9]\..*\n)", "", "shows no turn"),
    ],
)
def test_a_log_that_teaches_nothing_saves_nothing(shell, pattern, replacement, message):
    shell.take("alpha-slow-calm")
    Path("run.alog").write_text(re.sub(pattern, replacement, Path("run.alog").read_text()))
    assert message in shell.refusal("calibrate", "run.alog")
    assert not default_state_dir().exists()


def test_a_log_of_an_old_helm_teaches_as_much(shell):
    shell.take("alpha-slow-calm")
    whole = shell.json("calibrate", "run.alog")["boat"]
    shell.edit("run.alog", ("BHV_SETTINGS", "OTHER"))
    assert shell.json("calibrate", "run.alog")["boat"] == pytest.approx(whole, rel=0.05, abs=0.01)


@pytest.mark.parametrize(
    ("learned_on", "predicted"),
    [("alpha-slow-updates", "alpha-slow-calm"), *permutations(KAYAK, 2)],
)
def test_one_log_predicts_another_run_of_the_same_boat(shell, learned_on, predicted):
    shell.take(learned_on)
    shell.run("calibrate", "run.alog")
    real = shell.take(predicted)
    planned = plan(shell, "--current={},{}".format(*real["current_east_north"]))
    off = abs(planned["mean_error_m"] - real["mean_error_m"])
    assert off <= max(0.25 * real["mean_error_m"], 0.2)


def test_the_constant_settings_do_better_in_the_simulator(shell):
    shell.take("alpha-kayak-current")
    shell.run("calibrate", "run.alog")
    current = "--current=0.4,0.3"
    before = shell.json("simulate", "mission.moos", current)
    pasted = re.findall(r"(?m)^  \w+ = \S+$", shell.run("plan", "mission.bhv", current))
    assert len(pasted) == 3
    shell.edit("mission.bhv", ("}", "\n".join([*pasted, "}"])))
    after = shell.json("simulate", "mission.moos", current)
    assert after["mean_error_m"] < 0.85 * before["mean_error_m"]


def test_a_profile_from_another_speed_is_pointed_out(shell):
    shell.take("alpha-slow-calm")
    shell.run("calibrate", "run.alog")
    assert "may turn otherwise" not in shell.run("plan", "mission.bhv")
    shell.edit("mission.bhv", ("speed = 2.0", "speed = 4"))
    assert "m/s, and may turn otherwise at the 4 m/s" in shell.run("plan", "mission.bhv")


def test_every_turn_has_both_levels(shell):
    shell.take("alpha-slow-calm")
    planned = plan(shell, "--start=60,0")
    assert (planned["name"], planned["points"][1]) == ("waypt_survey", [60, -160])
    assert [round(turn["angle_deg"]) for turn in planned["turns"]] == [0, -90, -63, -53, 0]
    for turn in planned["turns"]:
        assert {turn["mission_level"], turn["supervised_level"]} <= {1, 2, 3, 4, 5}
        assert turn["supervised_error_m"] <= turn["mission_error_m"]
        assert turn["flags"] == []


def test_it_flags_the_waypoint_that_the_simulated_boat_orbits(shell):
    shell.take("alpha-slow-calm")
    shell.run("calibrate", "run.alog")
    radii = ("capture_radius = 7", "capture_radius = 1"), ("slip_radius = 14", "slip_radius = 0")
    shell.edit("mission.bhv", *radii, (ROUTE, "points = 0,-100 : 6,-100 : 6,-200"))
    flags = [" ".join(turn["flags"]) for turn in plan(shell)["turns"]]
    assert flags[0].startswith("too tight")
    assert "orbits" in flags[1]
    assert flags[2] == ""
    assert "never reaches waypoint 1" in shell.run("simulate", "mission.moos")


def test_it_says_which_lines_are_lacking(shell):
    shell.take("alpha-slow-calm")
    shell.edit("mission.bhv", ("updates = WPT_UPDATE", ""), ("lead = 8", ""))
    planned = plan(shell, "--current=0.3,0")
    assert planned["lacks"] == ["updates = WPT_UPDATE", "lead = 8"]
    assert planned["supervised_error_m"] < planned["mean_error_m"]


@pytest.mark.parametrize(
    ("route", "turns"),
    [
        ("points = empty", 0),
        ("point = 0,0", 1),
        ("points = 0,0 : 0,0 : 9,9 : 9,9", 4),
        ("points = 0,50 : 0,90000 : 0,50\nrepeat = forever", 4),
        ("points = 500000,4800000 : 500100,4800000\nspeed = 0.01", 2),
        ("points = 0,50 : 50,50\nspeed = 40\ncapture_line = absolute", 2),
    ],
)
def test_odd_routes(shell, route, turns):
    shell.take("alpha-slow-calm")
    shell.edit("mission.bhv", (ROUTE, route))
    assert "nan" not in shell.run("plan", "mission.bhv", "--report", "plan.html")
    assert len(plan(shell)["turns"]) == turns


def test_a_wrong_profile_is_left_alone(shell):
    shell.take("alpha-slow-calm")
    Path("other.json").write_text(json.dumps({"pi": math.pi}))
    assert "is unusable" in shell.refusal("plan", "mission.bhv", "--profile", "other.json")
    assert Path("other.json").exists()
