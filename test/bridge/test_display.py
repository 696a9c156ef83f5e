from usv_dnn_supervisor.bridge.turn_plans import TurnDecision
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.moos.text import fields
from usv_dnn_supervisor.moos.voyage_record import STOPPING


def test_the_coming_turn_is_marked_until_it_is_made(rig):
    marker = fields(rig.retuned().posted("VIEW_MARKER")[-1])
    assert (marker["x"], marker["y"], marker["msg"]) == ("60.00", "-160.00", "level 4 to 2")
    rig.run_until(lambda: rig.voyage.step == 2)
    gone = fields(rig.posted("VIEW_MARKER")[-1])
    assert (gone["label"], gone["active"]) == (marker["label"], "false")


def test_an_appcast_goes_out_only_while_a_viewer_asks_for_it(rig):
    rig.retuned().programs.post("APPCAST_REQ", "node=bravo,app=all,duration=3,key=v,thresh=any")
    rig.run(2)
    assert rig.posted("APPCAST") == []
    rig.programs.post("APPCAST_REQ", "node=all,app=usv_supervisor,duration=3,key=v,thresh=any")
    rig.run(60)
    assert 25 <= len(rig.posted("APPCAST")) <= 31
    parts = dict(part.split("=", 1) for part in rig.posted("APPCAST")[0].split("!@#"))
    assert (parts["proc"], parts["node"]) == ("usv_supervisor", "alpha")
    assert "waypt_survey" in parts["messages"] and parts["events"].startswith("turn 2: retune")


def test_a_reason_stays_text(rig):
    reason = "a,action=x\n!@#proc=other"
    rig.retuned().bridge.decide(
        TurnDecision(rig.report.epoch, 1, Plan(7, 3, 3, 1), False, reason, 1, 1)
    )
    rig.programs.post("APPCAST_REQ", "node=all,app=all,key=v")
    rig.run(1)
    assert fields(rig.posted("USV_DECISION")[-1])["action"] == "leave"
    assert rig.posted("APPCAST")[0].count("!@#proc=") == 0


def test_an_exit_is_not_shown_as_a_change_of_mode(rig):
    rig.run(1)
    rig.bridge.active, rig.bridge.fault = False, STOPPING
    rig.run(1)
    assert rig.posted("USV_MODE")[-1] == "active" and rig.posted("USV_STATE")[-1] == STOPPING
    assert rig.posted("USV_READY")[-1] == "false"
