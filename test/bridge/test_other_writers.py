"""An operator, or a program, on the same update variable."""

import pytest

from usv_dnn_supervisor.guidance.settings import Settings

ROUTE = "points=60,-40:60,-160:150,-160:180,-100:150,-40"


def given_back(rig):
    rig.bridge.active = False
    rig.run(4)
    assert rig.bridge.owed == []
    return rig.voyage.settings


def repeat(rig, text, seconds):
    for _ in range(seconds):
        rig.operator(text)
        rig.run(1)


def test_only_the_keys_that_they_name_become_the_baseline_and_exactly(rig):
    rig.retuned().operator("lead=12.34")
    rig.run(1)
    assert given_back(rig) == Settings(12.34, 5, 7)


def test_a_new_speed_does_not_make_our_values_the_missions(rig):
    rig.retuned().operator("speed=1.5")
    rig.run(1)
    assert rig.report.status.leg.speed == 1.5
    assert given_back(rig) == Settings(8, 5, 7)


def test_the_good_keys_of_a_faulty_update_count(rig):
    rig.retuned().operator("radius=4 # lead_damper=0 # Lead=20 # speed=1")
    rig.run(3)
    assert rig.report.status.leg.speed == 1
    assert given_back(rig) == Settings(8, 5, 4)


def test_an_update_for_another_behaviour_changes_nothing(rig):
    rig.retuned().operator("name=other # lead=20")
    assert given_back(rig) == Settings(8, 5, 7)


def test_an_update_that_crosses_our_restore_wins(rig):
    rig.retuned().operator("lead=12")
    assert given_back(rig) == Settings(12, 5, 7)


def test_a_restore_leaves_out_what_another_writer_is_about_to_set(rig):
    rig.retuned().operator("lead=12")
    rig.bridge.active = False
    rig.exchange()
    assert rig.updates[-1] == "name=waypt_survey # lead_damper=5 # capture_radius=7"


def test_our_own_words_from_an_operator_are_the_operators(rig):
    rig.retuned().operator(rig.updates[-1].replace("lead=3", "lead=4"))
    rig.run(1)
    rig.operator("name=waypt_survey # lead=2 # lead_damper=0.5 # capture_radius=7")
    rig.run(1)
    assert given_back(rig) == Settings(2, 0.5, 7)


def test_a_restore_is_not_lost_as_a_duplicate(rig):
    given_back(rig.retuned())
    restore = rig.updates[-1]
    rig.bridge.store.ledger.accounts["waypt_survey"].take_ours({"lead": 3, "damper": 1})
    rig.bridge.store.ledger.accounts["waypt_survey"].take_ours({"capture_radius": 9})
    rig.run(2)
    assert rig.updates[-1] == restore.replace("name=", "name = ") and rig.bridge.owed == []


def test_a_new_route_is_restored_for_then_listened_to_then_followed(rig):
    rig.retuned().operator("points=100,-60:100,-140:160,-140")
    rig.run(2)
    assert rig.voyage.settings == Settings(8, 5, 7)
    assert rig.report.status.leg[4:8] == (100, -60, 100, -140)
    count = len(rig.updates)
    rig.run(7)
    assert len(rig.updates) == count
    rig.run_until(lambda: rig.voyage.settings.lead == 3)


def test_a_reversed_route_is_followed(rig):
    rig.retuned().operator("order=reverse")
    rig.run(2)
    assert rig.report.status.leg[4:8] == (150, -40, 180, -100)


def test_nothing_is_sent_beside_a_writer_that_repeats_its_route(rig):
    rig.programs.deploy()
    while rig.voyage.step < 3:
        rig.operator(ROUTE)
        rig.run(9)
    assert rig.updates == [] and "standing down for this voyage" in rig.reason


def test_a_late_joiner_hears_of_a_slow_repeater_from_the_last_answer(rig):
    rig.kill()
    rig.programs.deploy()
    repeat(rig, ROUTE, 2)
    rig.run(15)
    rig.start()
    rig.run(40)
    assert rig.updates == []


@pytest.mark.parametrize("since", ["the start", "before we joined", "an earlier supervisor"])
def test_a_route_that_restarts_through_us_is_put_back_at_once_and_for_good(rig, since):
    if since == "before we joined":
        rig.kill()
    rig.operator(ROUTE)
    rig.programs.deploy()
    if since == "before we joined":
        rig.run(70)
        rig.start()
    rig.run_until(lambda: rig.voyage.step == 2 and rig.voyage.settings.lead == 3)
    if since == "an earlier supervisor":
        rig.start()
        rig.run(5)
    rig.operator(ROUTE)
    rig.run(1.5)
    assert rig.voyage.step == 2 and "standing down" in rig.reason
    count = len(rig.updates)
    for _ in range(3):
        rig.run(12)
        step = rig.voyage.step
        rig.operator(ROUTE)
        rig.run_until(lambda: ROUTE in rig.database.values["IVPHELM_UPDATE_RESULT"].text)
        assert rig.voyage.step >= step
    assert len(rig.updates) == count and given_back(rig) == Settings(8, 5, 7)


def test_a_route_that_the_helm_would_have_taken_anyway_starts_again(rig):
    rig.retuned().operator(ROUTE)
    rig.run_until(lambda: rig.voyage.step == 2 and rig.voyage.settings.lead == 3)
    rig.operator("speed=1.9")
    rig.operator(ROUTE)
    rig.run(3)
    assert rig.voyage.step == 0


def test_a_repeater_that_starts_later_gets_one_restore_is_put_back_and_then_gets_silence(rig):
    count = len(rig.retuned().updates)
    repeat(rig, ROUTE, 60)
    assert rig.updates[count:] == [
        "name=waypt_survey # lead=8 # lead_damper=5 # capture_radius=7",
        "name=waypt_survey # currix=1 # usv_route_is_repeated=true",
    ]
    assert rig.voyage.step >= 1 and "standing down" in rig.reason
    rig.operator("speed=2")
    rig.restart_helm()
    rig.run_until(lambda: rig.voyage.settings.lead == 3)


def test_a_writer_that_repeats_a_lead_is_not_fought(rig):
    count = len(rig.retuned().updates)
    repeat(rig, "lead=10", 30)
    assert len(rig.updates) <= count + 2 and rig.voyage.settings == Settings(10, 5, 7)


def test_an_answer_that_is_heard_again_after_a_reconnection_is_no_repeat(rig):
    rig.programs.deploy()
    repeat(rig, ROUTE, 1)
    rig.disconnect()
    rig.connect()
    rig.run_until(lambda: rig.voyage.settings.lead == 3, 30)
