"""We stand back before the helm begins to avoid another vessel."""

import pytest

from usv_dnn_supervisor.bridge import traffic
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.files.trim_block import trim_lines
from usv_dnn_supervisor.moos.protocol import wire

ALERT = "id=avd, on_flag=CONTACT_INFO=name=$[VNAME] # contact=$[VNAME],alert_range=50, cpa_range=75"
WAY = 60  # m: twice 2.5 leads of 8 m and 5 s at 2 m/s, which takes 30 s
PLAN = Plan(capture_radius=7.0, turn_lead=2.0, straight_lead=3.0, damper=0.5, trim=1.0)


@pytest.fixture
def rig(new_rig):
    """Retuned and trimmed, on a long leg to the south along x = 0."""
    rig = new_rig(trim=True, points=((0, -40), (0, -4000), (100, -4000)))
    rig.attach_nodes(lambda *_: PLAN)
    rig.programs.deploy()
    rig.run_until(lambda: helped(rig) and rig.voyage.step == 1)
    return rig


def helped(rig):
    return rig.report.trimmed and rig.report.retuned


def left_alone(rig):
    state = rig.voyage.state
    return rig.voyage.settings == rig.behaviour.settings and state["advised_until"] < state["time"]


def abeam(rig, metres, rest="SPD=0,HDG=0", name="other"):
    return f"NAME={name},X={metres},Y={rig.voyage.state['y']:.1f},{rest}"


def stands_back_for(rig, report, variable="NODE_REPORT"):
    rig.programs.post(variable, report)
    rig.run(3)
    assert helped(rig) != left_alone(rig)
    return left_alone(rig)


def test_the_boat_is_on_its_own_well_before_avoidance_begins_and_is_helped_again_after(rig):
    rig.programs.post(traffic.ALERT, ALERT)
    began, ranges = rig.now, []
    while rig.now < began + 260:
        y = -600 + 2 * (rig.now - began)
        rig.programs.post("NODE_REPORT", f"NAME=ferry,X=5,Y={y:.1f},SPD=2,HDG=0")
        rig.run(1)
        ranges.append((rig.voyage.state["y"] - y, left_alone(rig), rig.reason))
    assert not any(alone for ahead, alone, _ in ranges if ahead > 50 + 2 * WAY + 5)
    near = [(alone, reason) for ahead, alone, reason in ranges if -100 < ahead < 50 + 2 * WAY - 15]
    assert all(alone and "'ferry' may come within 50 m" in reason for alone, reason in near)
    assert len(near) > 50 and helped(rig)


@pytest.mark.parametrize(
    ("metres", "rest", "near"),
    [
        (45 + WAY, "SPD=0,HDG=0", True),
        (55 + WAY, "SPD=0,HDG=0", False),
        (300, "SPD=8,HDG=270", True),
        (300, "speed=8, heading=270", True),
        (300, "SPD=8,HDG=90", False),
        (300, "TYPE=buoy", False),
        ("nan", "SPD=0,HDG=0", True),
    ],
)
def test_a_vessel_counts_by_where_it_is_going(rig, metres, rest, near):
    rig.programs.post(traffic.ALERT, ALERT)
    assert stands_back_for(rig, abeam(rig, metres, rest), "AIS_REPORT") == near


@pytest.mark.parametrize(("degrees", "near"), [(0.0015, True), (0.003, False)])
def test_a_latitude_and_a_longitude_are_placed_by_our_own_report(rig, degrees, near):
    rig.programs.post(traffic.ALERT, ALERT)
    rig.programs.post(traffic.OWN_REPORT, abeam(rig, 0, "LAT=60,LON=179.999", "heron"))
    other = f"NAME=other,LAT=60,LON={179.999 + degrees - 360:.4f}"
    assert stands_back_for(rig, other) == near  # 83 m and 167 m


def test_our_own_report_is_no_other_vessel(rig):
    rig.programs.post(traffic.ALERT, ALERT)
    assert not stands_back_for(rig, abeam(rig, 0, name="Alpha"))
    assert stands_back_for(rig, abeam(rig, 0, name="heron"))
    rig.programs.post(traffic.OWN_REPORT, abeam(rig, 0, name="HERON"))
    rig.run_until(lambda: helped(rig), 20)


def test_a_helm_that_avoids_nothing_is_helped_in_company(rig):
    assert not stands_back_for(rig, abeam(rig, 10))


def test_a_behaviour_whose_range_is_not_known_has_the_widest_default(rig):
    birth = "time=1, iter=1, bname=avoid, btype=BHV_AvdColregsV22, event=spawn, seed=helm_startup"
    rig.programs.post("IVPHELM_LIFE_EVENT", birth)
    assert not stands_back_for(rig, abeam(rig, 205 + WAY))
    assert stands_back_for(rig, abeam(rig, 195 + WAY))


@pytest.mark.parametrize(
    ("avoidance", "outer"),
    [(None, 200), ("", 0), ("pwt_outer_dist = 30", 30), ("pwt_outer_dist = far", 200)],
)
def test_a_late_joiner_takes_the_range_from_the_file_or_else_is_careful(
    rig, tmp_path, avoidance, outer
):
    lines = trim_lines([])
    if avoidance:
        lines += ["Behavior = BHV_AvoidCollision", "{", "name = avoid", avoidance, "}"]
    (path := tmp_path / "mission.bhv").write_text("\n".join(lines))
    rig.start(blocks=() if avoidance is None else read_bhv(path).blocks)
    rig.run(40)
    assert not stands_back_for(rig, abeam(rig, outer + WAY + 5))
    assert stands_back_for(rig, abeam(rig, outer + WAY - 5)) == (outer > 0)


def test_a_vessel_with_another_clock_counts_until_it_has_been_silent_for_long(rig):
    rig.programs.post(traffic.ALERT, ALERT)
    alongside = abeam(rig, 20, "SPD=2,HDG=180")
    rig.database.join("pShare")
    rig.database.take("pShare", wire.post("NODE_REPORT", alongside, 1000.0, "pShare"))
    rig.run(traffic.FORGET_S - 5)
    assert left_alone(rig)
    rig.run_until(lambda: helped(rig), 30)


def test_among_more_vessels_than_we_can_watch_we_stand_back(rig):
    rig.programs.post(traffic.ALERT, ALERT)
    for vessel in range(traffic.MOST_VESSELS + 1):
        rig.programs.post("NODE_REPORT", abeam(rig, 5000 + vessel, name=vessel))
    rig.run(3)
    assert left_alone(rig) and "over 500 vessels" in rig.reason
