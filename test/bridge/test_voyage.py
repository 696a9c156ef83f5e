"""Ordinary voyages: what goes out when, and what is left as it was."""

import math

import pytest

from usv_dnn_supervisor.bridge.turn_plans import TurnDecision
from usv_dnn_supervisor.guidance.settings import UNSET, Plan, Settings
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
from usv_dnn_supervisor.sim.scenarios.scenario import Sea
from usv_dnn_supervisor.supervisor.decision import Supervisor

MISSION = Settings(8, 5, 7)
LEAD_ONLY = Plan(7.0, 3.0, 3.0, 5.0)
APPROACH = "name=waypt_survey # lead=3 # lead_damper=0.5 # capture_radius=9"
IN_TURN = "name=waypt_survey # lead=2 # lead_damper=0.5 # capture_radius=7"
RESTORE = "name=waypt_survey # lead=8 # lead_damper=5 # capture_radius=7"


def test_a_voyage_has_two_updates_a_leg_and_ends_with_nothing_owed(rig, tmp_path):
    rig.programs.deploy()
    rig.run_until(lambda: rig.voyage.state["finished"])
    rig.run(3)
    last_leg = "name=waypt_survey # lead=3 # lead_damper=0.5 # capture_radius=7"
    assert rig.updates == [APPROACH, IN_TURN] * 4 + [last_leg]
    assert rig.bridge.owed == [] and list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("boat", [Boat(), load_boat("wamv")[0]], ids=["uSimMarine", "wamv"])
def test_with_no_delay_the_bridge_sails_the_voyage_that_a_batch_does(new_rig, boat):
    rig = new_rig(boat=boat, sea=Sea(0.15, -0.1))
    supervisor = Supervisor()
    rig.attach_nodes(lambda _, situation: supervisor(situation).plan)
    rig.run(1)
    rig.programs.deploy()
    rig.run_until(lambda: rig.voyage.state["finished"])
    [expected] = sailing.sail([rig.scenario], supervisor)
    assert rig.voyage.measures.updates == expected.measures.updates > 4
    assert rig.voyage.measures.mean_error_m == pytest.approx(expected.measures.mean_error_m, 0.01)


def test_the_helm_has_the_turns_lead_at_its_next_tick(rig):
    rig.retuned().run_until(lambda: rig.voyage.step == 2)
    assert rig.updates[-1] == IN_TURN


def test_nothing_goes_out_in_the_first_ten_seconds_of_driving(rig):
    rig.run(30)
    rig.programs.deploy()
    rig.run_until(lambda: rig.updates)
    assert 10 <= rig.voyage.time <= 11.5


def test_shadow_mode_shows_decisions_and_posts_no_update(new_rig):
    rig = new_rig(active=False)
    rig.programs.deploy()
    rig.run_until(lambda: rig.voyage.state["finished"])
    assert len(rig.posted("USV_DECISION")) == 5
    assert "action=would_retune,mission_level=4,level=2" in rig.posted("USV_DECISION")[0]
    assert {m.key for m in rig.sent if m.kind == "N"} == {
        *("USV_ECHO", "USV_READY", "USV_MODE", "USV_STATE", "USV_DECISION", "VIEW_MARKER")
    }


def test_the_mode_can_be_switched_both_ways(rig):
    rig.retuned().bridge.active = False
    rig.run(2)
    assert rig.voyage.settings == MISSION and rig.updates[-1] == RESTORE
    rig.bridge.active = True
    rig.run_until(lambda: rig.voyage.settings != MISSION)


def test_a_third_update_on_one_leg_is_not_sent(rig):
    rig.retuned()
    for _ in range(3):
        rig.bridge.fault = "stale navigation"
        rig.run(2)
        rig.bridge.fault = ""
        rig.run(2)
    assert rig.voyage.step == 1 and rig.updates[-3:] == [IN_TURN, APPROACH, RESTORE]


def test_only_what_we_changed_is_named(rig):
    rig.planner = lambda r: r.status.leg and not rig.updates and rig.voyage.time > 11 and LEAD_ONLY
    rig.programs.deploy()
    rig.run(14)
    rig.bridge.active = False
    rig.run(2)
    assert rig.updates == ["name=waypt_survey # lead=3", "name=waypt_survey # lead=8"]


def test_an_unset_damper_comes_back_as_one_that_never_acts(new_rig):
    rig = new_rig(settings=Settings(8, UNSET, 7)).retuned()
    rig.bridge.active = False
    rig.run(3)
    assert rig.voyage.settings == (8, 1e-6, 7) and rig.bridge.owed == []
    assert rig.report.status.leg.damper == UNSET


@pytest.mark.parametrize(
    "plan", [Plan(15, 2, 3, 1), Plan(9, 0, 3, 1), Plan(9, 2, 41, 1), Plan(9, 2, 3, math.nan)]
)
def test_a_decision_outside_the_envelope_is_ignored_and_named(rig, plan):
    rig.retuned().bridge.decide(TurnDecision(rig.report.epoch, 1, plan, True, "", 4, 2))
    rig.run(2)
    assert rig.voyage.settings == MISSION
    assert "outside the envelope" in rig.bridge.warnings()["decision"]


@pytest.mark.parametrize(("epochs_ago", "step"), [(1, 1), (0, 0), (0, 2)])
def test_a_decision_for_another_turn_is_dropped(rig, epochs_ago, step):
    rig.planner = lambda _: None
    rig.programs.deploy()
    rig.run_until(lambda: rig.voyage.step == 1)
    rig.bridge.decide(TurnDecision(rig.report.epoch - epochs_ago, step, LEAD_ONLY, True, "", 4, 2))
    rig.run_until(lambda: rig.voyage.step == 3)
    assert rig.updates == []


def test_a_plan_lasts_one_turn_if_no_other_follows(rig):
    rig.retuned().planner = lambda _: None
    rig.run_until(lambda: rig.voyage.step == 3)
    assert rig.updates[-2:] == [IN_TURN, RESTORE]


def test_an_idle_behaviour_gets_its_settings_back(rig):
    rig.retuned().programs.post("DEPLOY", "false")
    rig.run(2)
    assert rig.voyage.settings == MISSION and rig.reason == "no behaviour is steering"


def test_we_neither_act_nor_learn_while_another_behaviour_steers(rig):
    rig.retuned().programs.helm.steering = lambda: ["waypt_survey", "avoid_ben"]
    rig.run(2)
    assert rig.voyage.settings == MISSION and rig.report.status.leg is None
    assert "avoid_ben" in rig.reason
    del rig.programs.helm.steering
    rig.run_until(lambda: rig.voyage.settings != MISSION)


def test_a_restore_waits_for_a_parked_helm(rig):
    rig.retuned().programs.post("MOOS_MANUAL_OVERRIDE", "true")
    count = len(rig.updates)
    rig.run(20)
    assert len(rig.updates) == count and rig.bridge.owed == ["waypt_survey"]
    rig.programs.post("MOOS_MANUAL_OVERRIDE", "false")
    rig.run(1.5)
    assert rig.voyage.settings == MISSION


def test_repeats_close_the_route_and_only_the_last_cycle_has_a_last_waypoint(new_rig):
    rig, legs = new_rig(repeats=1), {}
    rig.programs.deploy()
    while not rig.voyage.state["finished"]:
        rig.step()
        legs[rig.report.status.step] = rig.report.status.leg or legs.get(rig.report.status.step)
    assert [step for step, leg in legs.items() if leg.last] == [9]
    assert legs[5][2:6] == (150, -40, 60, -40)


def test_a_late_joiner_takes_each_cycles_end_for_the_last(new_rig):
    rig = new_rig(repeats=3)
    rig.kill()
    rig.programs.deploy()
    rig.run(30)
    rig.start()
    rig.run_until(lambda: rig.report.status.step == 4)
    assert rig.report.status.leg.last


def test_legs_shorter_than_the_slip_radius_lose_no_waypoint(new_rig):
    points = ((0, -60), (0, -70), (10, -70), (10, -60), (10, -20))
    rig = new_rig(points=points, settings=Settings(8, 1, 2))
    rig.programs.deploy()
    rig.run_until(lambda: rig.voyage.state["finished"])
    assert "capture_radius=9" not in "".join(rig.updates)
    assert len(rig.voyage.measures.closest_approach_m) == 5
    assert max(rig.voyage.measures.closest_approach_m) < 14


def test_the_heartbeat_begins_with_active_mode_and_outlasts_it(new_rig):
    rig = new_rig(active=False)
    rig.run(5)
    assert rig.posted("USV_HEARTBEAT") == []
    rig.bridge.active = True
    rig.run(1)
    rig.bridge.active = False
    rig.run(10)
    assert 10 <= len(rig.posted("USV_HEARTBEAT")) <= 12
