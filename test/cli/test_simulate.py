import math
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from usv_dnn_supervisor.moos.files.alog import Wanted, read_alog
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.community.helm_updates import Updates
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage
from usv_dnn_supervisor.sim.scenarios.mission_scenario import mission_scenario


def replayed_updates():
    """The mission here, with each logged update as long after its waypoint as it was posted."""
    posts = read_alog(Path("run.alog"), [Wanted("WPT_UPDATE"), Wanted("WPT_INDEX", 0)])
    index, updates = posts["WPT_INDEX"], posts["WPT_UPDATE"]
    texts = dict(zip(updates.time, (updates.texts[int(at)] for at in updates.value), strict=True))
    waiting = []
    for time, text in texts.items():
        step = int(index.time.searchsorted(time)) - 1
        waiting.append((step, time - index.time[step], text))

    scenario = mission_scenario(Path("mission.moos"), 4).scenario
    voyage = SteppedVoyage(sailing.typical(scenario, sailing.errors_by_seed(scenario)))
    helm, began, results = Updates(voyage), 0.0, []
    while (event := voyage.advance()) != Event.FINISHED:
        began = voyage.time if event == Event.MOVED_ON else began
        while waiting and waiting[0][:2] <= (voyage.step, voyage.time - began):
            results.append(helm.take(waiting.pop(0)[2]))
    assert results.count("success") == 3
    return vars(voyage.measures)


def test_the_reference_runs(shell, reference_run):
    real = shell.take(reference_run)
    if reference_run == "alpha-slow-updates":
        ours = replayed_updates()
    else:
        current = "--current={},{}".format(*real["current_east_north"])
        ours = shell.json("simulate", "mission.moos", current)
        assert ours["finished"]
        assert ours["not_modelled"] == []
    assert ours["mean_error_m"] == pytest.approx(real["mean_error_m"], rel=0.15, abs=0.1)
    assert ours["duration_s"] == pytest.approx(real["duration_s"], rel=0.03)


@pytest.mark.parametrize("supervisor", ["off", "default"])
@pytest.mark.parametrize("lines", ["", "lead_to_start = true\nrepeat = 1\norder = reverse"])
def test_its_log_scores_as_the_voyage_did(shell, supervisor, lines):
    shell.take("mow-slow-current")
    shell.edit("mission.bhv", ("pwt = 100", lines))
    options = ("--current=0.2,0", "--supervisor", supervisor)
    shell.run("simulate", "mission.moos", *options, "--alog", "new.alog")
    sailed, logged = (
        shell.json("simulate", "mission.moos", *options),
        shell.json("score", "new.alog"),
    )
    for key in ("mean_error_m", "duration_s", "itae_m_s2"):
        assert logged[key] == pytest.approx(sailed[key], rel=0.03)
    assert logged["closest_approach_m"] == pytest.approx(sailed["closest_approach_m"], abs=0.7)
    assert logged["updates"] == pytest.approx(sailed["updates"], abs=1)
    assert [turn["lap"] for turn in logged["turns"]] == [1] * 8 + [2] * 8 * bool(lines)
    if supervisor != "off":
        assert sailed["updates"] and sailed["mean_error_m"] < sailed["unsupervised"]["mean_error_m"]


def test_a_real_log_is_never_overwritten(shell):
    shell.take("alpha-kayak-calm")
    before = Path("run.alog").read_bytes()
    assert "not a simulated log" in shell.refusal("simulate", "mission.moos", "--alog", "run.alog")
    assert Path("run.alog").read_bytes() == before


@pytest.mark.skipif(not shutil.which("alogscan"), reason="MOOS-IvP is not on PATH")
def test_the_real_tools_read_its_log(shell):
    shell.take("alpha-kayak-calm")
    shell.run("simulate", "mission.moos", "--alog", "new.alog")
    scan = subprocess.run(["alogscan", "new.alog"], capture_output=True, text=True, check=False)
    assert all(name in scan.stdout for name in ("NAV_X", "DESIRED_HEADING", "WPT_STAT"))
    subprocess.run(["alogsort", "new.alog", "sorted.alog"], capture_output=True, check=False)
    before, after = (shell.json("score", name) for name in ("new.alog", "sorted.alog"))
    assert after["mean_error_m"] == before["mean_error_m"]


@pytest.mark.parametrize("repeat", ["forever", "99999"])
def test_an_endless_mission_is_sailed_for_one_cycle(shell, repeat):
    shell.take("alpha-kayak-calm")
    shell.edit("mission.bhv", ("pwt = 100", f"repeat = {repeat}"))
    sailed = shell.json("simulate", "mission.moos")
    assert [turn["waypoint"] for turn in sailed["turns"]] == [0, 1, 2, 3, 4, 0]
    assert "so it is sailed for one cycle" in sailed["notes"][0]


def test_a_boat_that_cannot_finish(shell):
    shell.take("alpha-slow-calm")
    assert "never reaches waypoint 0" in shell.refusal("simulate", "mission.moos", "--current=0,3")
    assert "never reaches waypoint 2" in shell.run("simulate", "mission.moos", "--current=0.5,-1.9")


def test_it_names_what_it_does_not_model(shell):
    shell.take("alpha-kayak-calm")
    script = "ProcessConfig = uTimerScript\n{\nevent = var=DRIFT_X, val=1\nevent = var=A, val=1\n}"
    shell.edit(
        "mission.moos",
        ("prefix = NAV", "turn_radius = 9\ndual_state = false"),
        ("depth_control = false", "SIM_INSTABILITY = 20"),
        ("course:0:359:360", "course:0:355:72"),
        ("LatOrigin = 43.8253", script),
    )
    shell.edit(
        "mission.bhv",
        ("pwt = 100", "end_spd = slow_dist=9, stop_dist=1\nwptflag = WPT_UPDATE = speed=1"),
        ("initialize DONE = false", "Behavior = BHV_AvoidCollision\n{\n}"),
    )
    named = shell.json("simulate", "mission.moos")["not_modelled"]
    assert named[0] == "mission.moos:17: turn_radius = 9"
    assert [line.split()[1] for line in named[1:]] == [
        *("SIM_INSTABILITY", "end_spd", "domain", "event", "wptflag", "Behavior")
    ]


def test_the_programs_own_ways(shell):
    shell.take("alpha-kayak-calm")
    shell.edit(
        "mission.moos",
        ("start_pos = x=0, y=-20, heading=180, speed=0", "START_X = 7\nstart_pos = 1,2,90"),
        ("0:0, 100:5", "-100:-1, 50:3, 80:2, 100:5\ndrift_vector = 90, 0.5"),
    )
    shell.edit("mission.bhv", ("speed = 4", "speed = 9"))
    new = mission_scenario(Path("mission.moos"), 4).scenario
    assert new.start == pytest.approx((7, 2, 0, 0))
    assert (new.sea.current_east, new.sea.current_north) == pytest.approx((0.5, 0))
    assert new.boat.hull.thrust_map == ((0, 0), (50, 3))
    assert (new.behaviour.speed, new.boat.steps_per_fix) == (4, 2)

    shell.edit("mission.moos", ("V22", ""))
    old = mission_scenario(Path("mission.moos"), 4).scenario.boat
    unlike = {"full_turn_speed": 0, "turn_speed_loss": 0.85, "max_reported_speed": math.inf}
    assert old == replace(new.boat, hull=replace(new.boat.hull, **unlike), steps_per_fix=1)


def test_a_vehicles_own_mission_needs_a_hull(shell):
    shell.take("alpha-slow-calm")
    shell.edit("mission.moos", ("uSimMarineV22", "iGPS"))
    assert "runs no uSimMarine" in shell.refusal("simulate", "mission.moos")
    assert shell.json("simulate", "mission.moos", "--hull", "otter")["finished"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("mission.moos", "= mission.bhv", "= targ.bhv", "mission.moos:23: targ.bhv is missing"),
        ("mission.moos", "x=0,", "$(START_POS),", "mission.moos:12: the macro $(START_POS)"),
        ("mission.moos", "AppTick = 20", "AppTick = 1e6", "not from 0.1 to 200 Hz"),
        ("mission.moos", "100:5", "100", "mission.moos:14: thrust_map:"),
        ("mission.bhv", "speed = 4", "", "has no speed above 0"),
        ("mission.bhv", "60,-40", "6e6,-40", "the limit is 200"),
        ("mission.bhv", "points = 60", "points = empty //", "only under way"),
    ],
)
def test_refusals(shell, file, old, new, message):
    shell.take("alpha-kayak-calm")
    shell.edit(file, (old, new))
    assert message in shell.refusal("simulate", "mission.moos")


def test_bad_usage(shell):
    assert "two numbers" in shell.run("simulate", "mission.moos", "--current=1", status=2)
