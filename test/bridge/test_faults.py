"""Each fault ends on the mission's settings, is named, and is recovered from."""

import errno
import json
import shutil
from pathlib import Path

import pytest

from usv_dnn_supervisor.bridge.ledger.journal import Journal
from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos.protocol import wire

MISSION = Settings(8, 5, 7)
FILE = "alpha.9000.ledger.jsonl"


def restored(rig, seconds=4, mission=MISSION):
    rig.run_until(lambda: rig.voyage.settings == mission and not rig.bridge.owed, seconds)


def recovers(rig):
    rig.run_until(lambda: rig.voyage.settings.lead == 3, 120)


def test_the_missions_values_are_on_disk_before_the_first_update(rig, tmp_path):
    rig.programs.deploy()
    send, found = rig.send, []

    def watch(message):
        if message.key == "WPT_UPDATE" and message.kind == "N":
            found.append(json.loads((tmp_path / FILE).read_text()))
        send(message)

    rig.send = watch
    rig.run_until(lambda: found)
    assert found[0]["format_version"] == 2
    assert found[0]["owed"]["waypt_survey"]["mission"] == MISSION._asdict()


@pytest.mark.parametrize("lost", ["nothing", "the file", "the MOOSDB"])
def test_a_restart_after_a_kill_restores_even_in_shadow_mode(rig, tmp_path, lost):
    rig.retuned().kill()
    if lost == "the file":
        (tmp_path / FILE).unlink()
    if lost == "the MOOSDB":
        rig.restart_moosdb()
    rig.run(3)
    rig.start(active=False)
    restored(rig)
    assert list(tmp_path.iterdir()) == []


def test_what_an_operator_set_while_we_were_dead_is_kept(rig):
    rig.retuned().kill()
    rig.operator("lead=12")
    rig.run(3)
    rig.start()
    restored(rig, mission=Settings(12, 5, 7))


def test_a_dead_mans_post_settles_the_debt(rig):
    rig.retuned().kill()
    rig.operator("name=waypt_survey#lead=8#lead_damper=5#capture_radius=7")
    rig.run(3)
    count = len(rig.updates)
    rig.start(active=False)
    restored(rig)
    assert rig.updates[count:] == ["name=waypt_survey"]


def test_yesterdays_debt_does_not_touch_todays_mission(new_rig, tmp_path):
    new_rig().retuned().kill()
    today = new_rig(
        active=False, hour=24, settings=Settings(3, 0.5, 9)
    )  # by chance, what we had set
    today.programs.deploy()
    today.run(20)
    assert today.updates == [] and list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("text", ["", "{", "[]", '{"format_version":3}', "[" * 10**5, "\udcff"])
def test_a_damaged_file_is_set_aside_and_named(new_rig, tmp_path, text):
    (tmp_path / FILE).write_text(text, errors="surrogateescape")
    rig = new_rig().retuned()
    assert "unusable" in rig.bridge.warnings()["ledger"]
    assert (tmp_path / "alpha.9000.ledger.damaged").read_text(errors="surrogateescape") == text


def test_leaving_a_parked_helm_keeps_the_debt(rig, tmp_path):
    rig.retuned().programs.post("MOOS_MANUAL_OVERRIDE", "true")
    rig.run(2)
    assert not rig.bridge.can_restore(rig.now)
    assert rig.bridge.owed == ["waypt_survey"] and (tmp_path / FILE).exists()
    rig.kill()
    rig.restart_helm()
    rig.run(2)
    assert rig.voyage.settings == MISSION


def test_after_a_moosdb_restart_nothing_stale_is_sent(rig):
    rig.retuned().restart_moosdb()
    rig.run(3)
    count = len(rig.updates)
    rig.connect()
    restored(rig)
    assert rig.updates[count:] == [
        "name=waypt_survey",
        "name=waypt_survey # lead=8 # lead_damper=5 # capture_radius=7",
    ]
    recovers(rig)


@pytest.mark.parametrize("driving", [True, False])
def test_a_restarted_helm_does_not_find_our_last_update(rig, driving):
    rig.retuned().restart_helm(driving)
    rig.run(0.6)
    assert rig.voyage.settings == MISSION
    rig.programs.post("MOOS_MANUAL_OVERRIDE", "false")
    restored(rig)
    assert rig.report.status.leg.settings == MISSION
    recovers(rig)


def test_a_helm_that_restarts_while_we_are_dead_is_restored(rig):
    rig.retuned().kill()
    rig.restart_helm()
    rig.run(5)
    rig.start(active=False)
    restored(rig)


def test_a_refused_update_is_undone_and_named(rig):
    take = rig.programs.helm._updates.take
    rig.programs.helm._updates.take = lambda text: take(text + " # bad=1" * ("lead=3" in text))
    rig.programs.deploy()
    rig.run_until(lambda: "refused an update (param_error)" in rig.reason)
    restored(rig)
    rig.programs.helm._updates.take = take
    recovers(rig)


def test_an_unanswered_restore_is_tried_again_seldom_until_it_is_confirmed(rig):
    rig.retuned().database.take("pHelmIvP", wire.Message("WPT_UPDATE", kind=wire.UNREGISTER))
    rig.bridge.active, count = False, len(rig.updates)
    rig.run(45)
    assert "did not answer" in rig.reason and 2 <= len(rig.updates) - count <= 10
    rig.database._members["pHelmIvP"].intervals["WPT_UPDATE"] = 0
    restored(rig, seconds=25)
    rig.bridge.active = True
    recovers(rig)


def test_a_fault_of_another_node_restores_and_stops_learning(rig):
    rig.retuned().bridge.fault = "los_estimator has gone silent"
    restored(rig, seconds=1.1)
    assert rig.report.status.leg is None and rig.posted("USV_READY")[-1] == "false"
    rig.bridge.fault = ""
    recovers(rig)


def test_with_a_full_disk_nothing_new_goes_out_but_the_restore_does(rig, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "write", full)
        rig.programs.deploy()
        rig.run(60)
        assert rig.updates == [] and "No space left on device" in rig.reason
    recovers(rig)
    monkeypatch.setattr(Journal, "write", full)
    rig.operator("lead_damper=2")
    restored(rig, mission=Settings(8, 2, 7))


@pytest.mark.parametrize("jump", [3600, -3600])
def test_a_jump_of_the_clock_restores(rig, jump):
    rig.retuned().programs.start_time += jump
    rig.run(1.5)
    assert "unsteady" in rig.reason and rig.voyage.settings == MISSION
    assert abs(rig.sent[-1].time - rig.database.time) < 2
    recovers(rig)


def test_a_wrong_time_warp_is_named_and_nothing_goes_out(rig):
    rig.start(warp=10)
    rig.programs.deploy()
    rig.run(40)
    assert rig.updates == [] and "time warp of 1, but time_warp is 10" in rig.reason


def test_mail_in_bursts_restores(rig):
    rig.retuned().mail_held = True
    rig.run(6)
    rig.mail_held = False
    restored(rig)
    recovers(rig)


def test_a_number_that_is_posted_as_text_is_named(rig):
    rig.programs.post("NAV_SPEED", "1.5")
    rig.programs.post("NAV_SPEED", "1.5")
    rig.programs.deploy()
    rig.run(20)
    assert rig.updates == [] and "'operator' posts NAV_SPEED as text" in rig.reason


def test_an_update_variable_that_holds_a_number_is_noticed(rig):
    rig.programs.post("WPT_UPDATE", 0)
    rig.programs.deploy()
    rig.run_until(lambda: "did not answer" in rig.reason, 20)
    assert rig.voyage.settings == MISSION


def test_a_supervisor_that_takes_over_from_another_keeps_its_books(rig, tmp_path):
    first = rig.retuned().bridge
    rig.state_dir = tmp_path / "another computer"
    rig.start()
    restored(rig)
    rig.operator("lead=12")
    recovers(rig)
    rig.kill()
    rig.bridge, first.active = first, False
    rig.connect()
    restored(rig, mission=Settings(12, 5, 7))
    assert not rig.database.join(CLIENT_NAME)


def test_a_quiet_moosdb_is_asked_for_an_echo(rig):
    count = len(rig.posted("USV_ECHO"))
    rig.run(10)
    assert len(rig.posted("USV_ECHO")) == count
    rig.now += 2
    rig.exchange()
    assert len(rig.posted("USV_ECHO")) == count + 1


def test_a_ledger_of_version_1_is_paid(new_rig, tmp_path):
    rig = new_rig().retuned()
    rig.kill()
    rig.restart_moosdb()  # which had a copy
    shutil.copy(Path(__file__).parents[1] / "data" / "version-1" / FILE, tmp_path)
    rig.start(active=False)
    restored(rig)
