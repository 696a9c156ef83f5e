import math

import pytest

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.heading_check import HeadingCheck
from usv_dnn_supervisor.guidance.geometry import clamp, wrap

SPEED, DT = 1.5, 0.5


def box(time):
    """The helm's order: a quarter turn to starboard every 40 s."""
    return -math.pi / 2 * (time // 40)


def voyage(order=box, gain=0.5, current=(0, 0), pace=1.0, shown=lambda yaw, course: yaw, yaw=0.3):
    """The check after 200 s, and every fault that it gave on the way."""
    check, faults, x, y = HeadingCheck(), set(), 0.0, 0.0
    for tick in range(400):
        time = tick * DT
        east = pace * SPEED * math.cos(yaw) + current[0]
        north = pace * SPEED * math.sin(yaw) + current[1]
        heading = shown(yaw, math.atan2(north, east))
        check.hear_order(time, order(time), SPEED)
        check.hear(Fix(time, x, y, heading, math.hypot(east, north)))
        faults.add(check.fault)
        x, y = x + east * DT, y + north * DT
        yaw += clamp(gain * wrap(order(time) - heading), -0.3, 0.3) * DT
    return check, " ".join(faults).strip()


@pytest.mark.parametrize("current", [(0, 0), (0.5, 0), (-0.3, 0.6)])
@pytest.mark.parametrize("gain", [0.05, 0.5])
def test_a_sound_boat_raises_nothing(current, gain):
    check, faults = voyage(gain=gain, current=current)
    assert (faults, check.course.warning) == ("", "")


def test_a_river_is_not_blamed_on_the_compass():
    # Stemming 92% of its speed, the boat moves 80 degrees off its heading.
    _, faults = voyage(order=lambda time: 0.5, current=(-1.38, 0))
    assert faults == ""


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        ({"gain": 0, "pace": 0.15}, "is the compass frozen"),
        ({"gain": -0.5}, "turns away from its orders"),
        ({"gain": 1e-4}, "is the steering stuck"),
    ],
)
def test_a_boat_that_does_not_follow_its_orders(spoil, cause):
    assert cause in voyage(**spoil)[1]


def test_the_fault_ends_when_the_boat_answers_again():
    check, _ = voyage(order=lambda time: 2.0, gain=0)
    assert check.fault
    for tick in range(20):
        check.hear_order(200 + tick * DT, 2.0, SPEED)
        check.hear(Fix(200 + tick * DT, 0, 0, min(0.3 + 0.1 * tick, 2.0), 0.0))
    assert not check.fault


@pytest.mark.parametrize("current", [(0.5, 0), (-0.2, 0.25)])
def test_the_course_over_ground_is_told_from_a_heading(current):
    check, faults = voyage(current=current, shown=lambda yaw, course: course)
    assert "course over ground" in check.course.warning
    assert faults == ""
