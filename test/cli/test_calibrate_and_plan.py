import json
import math
import re
import subprocess
import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from usv_dnn_supervisor.estimation.profile import profile_path, read_profile
from usv_dnn_supervisor.runtime.parameters import default_state_dir
from usv_dnn_supervisor.tools.logs.logbook import read_logbook
from usv_dnn_supervisor.tools.planning import outlook

KAYAK = (
    "alpha-kayak-calm",
    "alpha-kayak-current",
    "mow-kayak-short-lead",
    "zig-kayak-capture-line",
)
OTHER_TIMING = [
    *((run, KAYAK[3]) for run in KAYAK[:3]),
    *((run, KAYAK[2]) for run in (KAYAK[0], KAYAK[3])),
]
WORSE = {"supervised": 99.0}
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
    assert log["gain_range"][0] < log["gain"] < log["gain_range"][1]
    assert re.search(r"give --current=0.[34]\d,0.[23]\d", shell.run("calibrate", "run.alog"))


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
    old = shell.json("calibrate", "run.alog")
    assert old["boat"] == pytest.approx(whole, rel=0.05, abs=0.01)
    assert old["logs"][0]["gain"] is None
    assert "give --bhv" in old["logs"][0]["not_known_because"]


def rewrite(variable, value):
    """Changes each post of a variable in run.alog, by a function of its time and value."""
    posts = rf"(?m)^(\S+)( +{variable} +\S+ +)(\S+)"
    text = Path("run.alog").read_text()
    Path("run.alog").write_text(
        re.sub(posts, lambda m: f"{m[1]}{m[2]}{value(float(m[1]), float(m[3]))}", text)
    )


def test_a_boat_that_turns_away_from_its_orders_saves_nothing(shell):
    shell.take("alpha-slow-calm")
    rewrite("DESIRED_HEADING", lambda _, heading: (heading + 150) % 360)
    assert "order" in shell.refusal("calibrate", "run.alog")
    assert not default_state_dir().exists()


def test_a_compass_that_is_off_is_not_taken_for_a_current(shell):
    shell.take("alpha-slow-calm")
    rewrite("NAV_HEADING", lambda _, heading: (heading + 25) % 360)
    rewrite("DESIRED_HEADING", lambda _, heading: (heading + 25) % 360)
    result = shell.json("calibrate", "run.alog")
    assert math.hypot(result["boat"]["current_east"], result["boat"]["current_north"]) < 0.03
    assert "25 degrees to port of the heading: check the compass" in result["notes"][0]


def test_what_a_log_cannot_show_is_null(shell):
    shell.take("alpha-slow-calm")
    Path("run.alog").write_text(re.sub(r"index=\d+", "index=0", Path("run.alog").read_text()))
    [log] = shell.json("calibrate", "run.alog")["logs"]
    assert log["mean_error_m"] is log["supervised_error_m"] is log["gain"] is None


def test_the_boat_is_learned_at_the_speed_that_the_helm_ordered(shell):
    shell.take("alpha-slow-calm")
    whole = shell.json("calibrate", "run.alog")
    shell.edit("run.alog", (",speed=2,", ",speed=12,"))
    cut = shell.json("calibrate", "run.alog")
    assert (cut["boat"], cut["logs"][0]["gain"]) == (whole["boat"], whole["logs"][0]["gain"])


def test_no_gain_is_promised_where_the_bridge_would_not_act(shell):
    shell.take("alpha-kayak-current")
    shell.edit("mission.bhv", ("lead = 8", "lead = 8\nlead_condition = A = b"))
    [log] = shell.json("calibrate", "run.alog", "--bhv", "mission.bhv")["logs"]
    assert log["gain"] is None and "lead_condition" in log["not_known_because"]
    planned = plan(shell)
    assert planned["supervised_error_m"] is None
    assert "lead_condition" in planned["cannot_act_because"]
    assert "supervised" not in shell.run("plan", "mission.bhv").splitlines()[0]


def test_score_estimates_what_the_mission_alone_would_have_done(shell):
    shell.take("alpha-kayak-current")
    options = "--current=0.4,0.3", "--supervisor", "default", "--alog", "ours.alog"
    alone = shell.json("simulate", "mission.moos", *options)["unsupervised"]["mean_error_m"]
    low, high = shell.json("score", "ours.alog")["stock_error_range_m"]
    assert 0.7 * alone < low < alone < high < 1.3 * alone
    assert shell.json("score", "run.alog")["stock_error_m"] is None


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
    # A profile takes over the timing of its own run. docs/prediction.md reports these misses.
    least = 0.35 if (learned_on, predicted) in OTHER_TIMING else 0.1
    assert off <= max(0.25 * real["mean_error_m"], least)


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
    faster = shell.run("plan", "mission.bhv", "--speed=4")
    assert "learned at 2.0 m/s, and may turn otherwise" in faster


def test_every_turn_has_both_levels(shell):
    shell.take("alpha-slow-calm")
    planned = plan(shell, "--start=60,0", "--boat-length=7")
    assert (planned["name"], planned["points"][1]) == ("waypt_survey", [60, -160])
    assert [round(turn["angle_deg"]) for turn in planned["turns"]] == [0, -90, -63, -53, 0]
    for turn in planned["turns"]:
        assert {turn["mission_level"], turn["supervised_level"]} <= {1, 2, 3, 4, 5}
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
    assert "not expected to reach waypoint 1" in shell.run("plan", "mission.bhv")
    assert shell.json("plan", "mission.bhv")["mean_error_m"] is None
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
        ("points = 0,50 : 0,9000 : 0,50\nrepeat = forever", 4),
        ("points = 500000,4800000 : 500100,4800000\nspeed = 0.01", 2),
        ("points = 0,50 : 50,50\nspeed = 40\ncapture_line = absolute", 2),
    ],
)
def test_odd_routes(shell, route, turns):
    shell.take("alpha-slow-calm")
    shell.edit("mission.bhv", (ROUTE, route))
    Path("mission.moos").unlink()
    assert "nan" not in shell.run("plan", "mission.bhv", "--report", "plan.html")
    assert len(plan(shell)["turns"]) == turns


def test_a_wrong_profile_is_left_alone(shell):
    shell.take("alpha-slow-calm")
    Path("other.json").write_text(json.dumps({"pi": math.pi}))
    assert "is unusable" in shell.refusal("plan", "mission.bhv", "--profile", "other.json")
    assert Path("other.json").exists()


def test_the_mission_gives_the_speed_domain_and_the_boat(shell):
    shell.take("alpha-kayak-calm")
    shell.edit("mission.bhv", ("speed = 4", "speed = 12"))
    simulated = shell.json("simulate", "mission.moos")["mean_error_m"]
    planned = shell.json("plan", "mission.moos")
    assert planned["boat"] == "simulated" and planned["behaviours"][0]["speed_m_s"] < 12
    assert planned["mean_error_m"] == pytest.approx(simulated, rel=0.15)
    assert shell.json("plan", "mission.bhv")["behaviours"] == planned["behaviours"]
    assert plan(shell, "--speed", 1.5)["speed_m_s"] == 1.5


def test_with_no_boat_it_gives_a_range(shell):
    real = shell.take("alpha-slow-calm")["mean_error_m"]
    Path("mission.moos").write_text("ProcessConfig = pHelmIvP\n{\nAppTick = $(RATE)\n}")
    planned = shell.json("plan", "mission.bhv")
    low, high = planned["mean_error_range_m"]
    assert (planned["boat"], planned["mission"]) == ("usual", None) and low < real < high
    text = shell.run("plan", "mission.bhv")
    assert f"{low:.2f} to {high:.2f} m for boats of 4 m" in text
    assert "no constant settings for waypt_survey: they depend on the boat" in text


def test_a_current_that_the_boat_cannot_stem_gets_no_advice(shell):
    shell.take("alpha-slow-calm")
    text = shell.run("plan", "mission.bhv", "--current=3,0")
    assert "the current is faster than the boat" in text
    assert "slip_radius" not in text


def test_it_names_what_is_wrong_with_a_survey(shell):
    shell.take("alpha-slow-calm")
    lake = "Behavior = BHV_OpRegion\n{\nname = lake\npolygon = -50,50:90,50:90,-201:-50,-201\n}"
    lanes = "points = 0,-60 : 0,-200 : 8,-196 : 8,-60"
    shell.edit("mission.bhv", (ROUTE, lanes), ("}", "}\n" + lake), ("radius = 7", "radius = 2"))
    found = " ".join(shell.json("plan", "mission.moos", "--boat-length=2")["findings"])
    assert "leaves the region lake by" in found
    assert "skips the leg to waypoint 2" in found
    assert "overshoots by more than its length at waypoint" in found


def test_lines_are_not_recommended_where_they_would_make_it_worse(shell, monkeypatch):
    shell.take("alpha-slow-calm")
    shell.edit("mission.bhv", ("lead = 8", ""))
    assert "only if you add" in shell.run("plan", "mission.bhv", "--current=0.3,0")
    monkeypatch.setattr(outlook, "_helped", lambda alone, *_: replace(alone, helped=WORSE))
    text = shell.run("plan", "mission.bhv")
    assert "only if you add" not in text and "so that is not recommended" in text


def test_write_makes_a_copy_that_lacks_nothing(shell):
    shell.take("alpha-slow-calm")
    shell.edit("mission.bhv", ("updates = WPT_UPDATE", "// no updates"))
    before = Path("mission.bhv").read_text()
    text = shell.run("plan", "mission.moos", "--write", "ready.bhv")
    assert "+  updates = WPT_UPDATE" in text and "+Behavior = BHV_ConstantHeading" in text
    assert not re.search(r"(?m)^-[^- ]", text)
    again = shell.json("plan", "ready.bhv", "--write", "again.bhv")
    assert (again["behaviours"][0]["lacks"], again["difference"]) == ([], [])
    Path("link.bhv").symlink_to("mission.bhv")
    for target in ("mission.bhv", "link.bhv", "mission.moos"):
        assert "would replace" in shell.refusal("plan", "mission.bhv", "--write", target)
    assert Path("mission.bhv").read_text() == before


def test_a_damaged_hull_is_refused_and_none_is_needed(shell):
    shell.take("alpha-slow-calm")
    path = Path(shell.json("calibrate", "run.alog")["profile"])
    stored = json.loads(path.read_text())
    path.write_text(json.dumps(stored | {"hull": stored["hull"] | {"top_rate": 0}}))
    assert "hull is damaged" in shell.refusal("plan", "mission.bhv")
    path.write_text(json.dumps(stored | {"hull": {}}))
    assert plan(shell)["mean_error_m"] == pytest.approx(0.91, rel=0.3)


def test_it_plans_the_same_without_numba(shell):
    shell.take("alpha-kayak-calm")
    shell.run("calibrate", "run.alog")
    shell.edit("mission.bhv", (ROUTE, "points = 0,-50 : 40,-50 : 40,0"))
    program = (
        "import sys; sys.modules['numba'] = None; import usv_dnn_supervisor.cli as c; c.main()"
    )
    plain = subprocess.check_output([sys.executable, "-c", program, "plan", "mission.bhv"])
    assert plain.decode() == shell.run("plan", "mission.bhv")


def test_a_hull_with_inertia_is_fitted_well_enough_for_another_route_and_speed(shell):
    shell.take("alpha-slow-calm")
    shell.run("simulate", "mission.moos", "--hull=otter", "--current=0.2,0.1", "--alog=otter.alog")
    shell.run("calibrate", "otter.alog")
    shell.take("mow-slow-current")
    real = shell.json("simulate", "mission.moos", "--hull=otter", "--current=0,0.3")
    planned = plan(shell, "--current=0,0.3")
    assert planned["mean_error_m"] == pytest.approx(real["mean_error_m"], rel=0.25)
    low, high = planned["mean_error_range_m"]
    assert low < real["mean_error_m"] < high


def test_no_current_is_given_where_the_heading_is_the_course(shell):
    shell.take("mow-slow-current")
    log = read_logbook(Path("run.alog"))
    time, x, y, *_ = log.fixes
    course = np.unwrap(np.arctan2(np.gradient(x), np.gradient(y)))
    rewrite("NAV_HEADING", lambda at, _: math.degrees(np.interp(at, time, course)) % 360)
    result = shell.json("calibrate", "run.alog")
    assert result["boat"]["current_east"] is result["logs"][0]["current_north"] is None
    assert "course over ground" in " ".join(result["notes"])


def test_the_trim_block_is_planned_as_the_option_is(shell):
    shell.take("alpha-kayak-current")
    asked = plan(shell, "--current=0.4,0.3", "--trim", "--write", "ready.bhv")
    assert plan(shell, "--current=0.4,0.3")["trimmed_error_m"] is None
    Path("ready.bhv").replace("mission.bhv")
    assert plan(shell, "--current=0.4,0.3") == asked
    assert asked["trimmed_error_m"] != asked["supervised_error_m"] < asked["mean_error_m"]
