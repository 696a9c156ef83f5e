"""What we report is what the helm confirmed."""

from usv_dnn_supervisor.bridge.turn_plans import TurnDecision
from usv_dnn_supervisor.guidance.settings import Plan, Settings
from usv_dnn_supervisor.moos.text import fields

MISSION = Settings(8, 5, 7)
OTHER = Plan(8.0, 4.5, 6.0, 1.0)


def actions(rig):
    return [fields(text)["action"] for text in rig.posted("USV_DECISION")]


def state(rig):
    return rig.posted("USV_STATE")[-1]


def decide(rig, plan, retune=True):
    rig.bridge.decide(
        TurnDecision(rig.report.epoch, rig.report.status.step, plan, retune, "", 4, 2)
    )
    rig.exchange()


def test_nothing_is_claimed_until_the_helm_has_answered(rig):
    rig.programs.deploy()
    rig.run(5)
    assert "listening" in state(rig) and not rig.report.acting
    rig.run_until(lambda: rig.updates)
    assert actions(rig) == [] and "acting" not in rig.posted("USV_STATE")
    assert rig.report.held == MISSION
    rig.run_until(lambda: rig.voyage.settings != MISSION)
    assert actions(rig) == ["retune"] and state(rig) == "acting"
    assert rig.report.held == rig.voyage.settings


def test_the_second_half_of_a_plan_that_was_never_sent_is_not_posted(new_rig):
    rig = new_rig(points=((0, -38), (60, -38), (60, -100)))
    rig.programs.deploy()
    rig.run_until(lambda: rig.voyage.step == 1)
    rig.planner = lambda _: None
    rig.run(20)
    assert rig.updates == [] and actions(rig) == ["would_retune"]


def test_a_plan_that_comes_after_the_legs_updates_are_spent_is_reported_as_unsent(rig):
    rig.retuned().planner = lambda _: None
    decide(rig, OTHER)
    rig.run(1)
    assert actions(rig)[-1] == "would_retune" and "all the updates" in state(rig)
    assert not rig.report.acting
    rig.run_until(lambda: rig.voyage.step == 3)
    assert "lead=4.5" not in str(rig.updates)


def test_a_later_decision_hands_the_missions_settings_back(rig):
    decide(rig.retuned(), Plan.holding(MISSION), retune=False)
    rig.run(1)
    assert rig.voyage.settings == MISSION and actions(rig)[-1] == "leave"
    assert state(rig) != "acting"


def test_a_change_of_speed_does_not_cost_the_leg_its_plan(rig):
    rig.retuned()
    for speed in (1.8, 1.6):
        count = len(actions(rig))
        rig.operator(f"speed={speed}")
        rig.run(3)
        assert rig.voyage.settings == (3, 0.5, 9) and actions(rig)[count:] == ["retune"]


def test_a_turn_holds_across_a_skipped_leg_and_the_next_lane_gets_its_plan(new_rig):
    rig = new_rig(points=((0, -90), (5, -90), (5, 0), (60, 0)))
    plan = rig.planner
    rig.planner = lambda report: (wish := plan(report)) and wish._replace(capture_radius=7.0)
    rig.programs.deploy()
    rig.run_until(lambda: rig.voyage.step == 2)
    rig.run(1)
    assert rig.voyage.settings.lead == 2
    rig.run(3)
    assert rig.voyage.settings.lead == 3 and actions(rig) == ["retune", "retune"]


def test_a_plans_first_half_stays_through_a_repeated_waypoint(new_rig):
    rig = new_rig(points=((0, -90), (0, -90), (0, -90), (60, -90), (60, 0)))
    rig.programs.deploy()
    rig.run_until(lambda: rig.voyage.step == 2)
    assert rig.voyage.settings == (3, 0.5, 9) and len(rig.updates) == 1
    rig.run_until(lambda: rig.voyage.step == 3)
    rig.run(1)
    assert rig.voyage.settings == (2, 0.5, 7)
