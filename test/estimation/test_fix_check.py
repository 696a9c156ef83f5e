import math

import pytest

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.fix_check import NavigationCheck
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.scenarios import missions
from usv_dnn_supervisor.sim.scenarios.hull_files import load_boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

RATE = 5


def faults(spoil, seconds=60, course=0.0, warp=1.0):
    """The fault after each fix on a straight run, by time. `spoil` gives None to lose a fix."""
    check, found = NavigationCheck("the GNSS", 0.0), {}
    check.time_warp = warp
    for tick in range(seconds * RATE):
        t = tick / RATE
        if fix := spoil(Fix(t, 2 * t * math.cos(course), 2 * t * math.sin(course), course, 2.0)):
            check.hear(fix, t / warp)
        found[t] = check.fault(t / warp)
    return found


def during(start, end, spoil):
    return lambda fix: spoil(fix) if start <= fix.time < end else fix


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda fix: None, "no navigation is coming from the GNSS"),
        (lambda fix: fix._replace(x=math.nan), "not a number: x"),
        (lambda fix: fix._replace(yaw=math.inf), "not a number: yaw"),
        (lambda fix: fix._replace(y=30.0 * (round(fix.time * RATE) % 2)), "position has jumped"),
        (lambda fix: fix._replace(yaw=3.0 * (round(fix.time * RATE) % 2)), "heading has jumped"),
        (lambda fix: fix._replace(x=20.0), "position is frozen"),
        (lambda fix: fix._replace(speed=1e9), "speed is over"),
        (lambda fix: fix._replace(x=5e6), "check the origin"),
    ],
)
def test_a_fault_gives_one_message_and_ends_after_its_cause(spoil, message):
    found = faults(during(10, 20, spoil))
    [fault] = set(found.values()) - {""}
    assert message in fault
    assert not found[9] and found[16] and found[21] and not found[26]


@pytest.mark.parametrize("jump", [-3600, 3600])
def test_a_jump_of_the_clock_is_over_within_seconds(jump):
    found = faults(during(10, 60, lambda fix: fix._replace(time=fix.time + jump)))
    assert ("clock" in found[10]) == (jump < 0)
    assert not found[16]


def test_bursts_are_never_trusted():
    check = NavigationCheck("MOOS", 0.0)
    for tick in range(200):
        now = 4.0 * (1 + tick // (4 * RATE))
        check.hear(Fix(tick / RATE, 2 * tick / RATE, 0, 0, 2), now)
        assert "no navigation" in check.fault(now)


def test_under_a_time_warp_a_busy_moment_is_no_fault():
    assert not any(faults(during(10, 20, lambda fix: None), warp=20).values())
    assert any(faults(during(10, 40, lambda fix: None), warp=20).values())


@pytest.mark.parametrize(
    ("yaw", "cause"),
    [
        (lambda fix: math.pi / 2 - fix.yaw + 1e-3 * math.sin(fix.time), "east and north swapped"),
        (lambda fix: 2.5, "frozen compass"),
        (lambda fix: fix.yaw + math.pi / 2 + 1e-3 * math.sin(fix.time), "+90 degrees"),
    ],
)
def test_a_wrong_heading_is_named_and_forgiven(yaw, cause):
    found = faults(during(0, 30, lambda fix: fix._replace(yaw=yaw(fix))), 80, course=-1.0)
    assert cause in found[25]
    assert not found[79]


def test_a_drifting_boat_may_point_anywhere():
    check = NavigationCheck("MOOS", 0.0)
    for t in range(60):
        check.hear(Fix(t, 0.8 * t, 0, 3.0, 0.8), t)
    assert not check.fault(59)


@pytest.mark.parametrize("hull", ["heron", "otter", "wamv", "viknes830"])
def test_hard_sailing_in_rough_water_raises_no_alarm(hull):
    boat, speed = load_boat(hull)
    route = missions.route_of(missions.survey(6, 60, 12))
    sea = missions.with_current(missions.rough(boat.length, 8, 1.0, 0.5), 0.4 * speed, 2.0)
    scenario = Scenario(boat, missions.behaviour_on(route, speed), sea=sea)
    [result] = sailing.sail([scenario], record=True)
    check = NavigationCheck("MOOS", 0.0)
    assert len(result.track) > 100
    for row in result.track:
        check.heading.hear_order(row["time"], row["desired_yaw"], row["desired_speed"])
        check.hear(
            Fix(*(float(row[name]) for name in ("time", "x", "y", "yaw")), speed), row["time"]
        )
        assert not check.fault(row["time"])
