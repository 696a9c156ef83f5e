"""The watch for trouble and the timing of decisions, on made-up navigation."""

import math

import pytest

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker
from usv_dnn_supervisor.supervisor.watch import TROUBLES

MISSION, OURS = Settings(8, 1, 5), Settings(2, 1, 5)
ROUTE = Behaviour("any", ((0, 0), (900, 0), (900, 10), (0, 10)), 2.0, MISSION, slip_radius=15)
# From the time to the heading, the speed and the helm's order.
MOTIONS = {
    "": lambda time: (0.1 * math.sin(time), 2.0, 0.0),
    "circles": lambda time: (0.2 * time, 2.0, 0.2 * time + 1),
    "stalls": lambda time: (1.5, 0.3, 0.0),
    "weaves": lambda time: (0.7 * math.sin(time / 2), 2.0, 0.0),
}


def troubles(motion, held, trimming=False):
    tracker, x, y, found = TurnTracker(4.0), 0.0, 0.0, []
    tracker.follow(ROUTE.leg(1, (0, 0)), 1)
    tracker.hear_helm(held, trimming=trimming)
    for tick in range(400):
        yaw, speed, order = motion(time := tick / 4)
        x, y = x + speed * math.cos(yaw) / 4, y + speed * math.sin(yaw) / 4
        tracker.hear_order(time, order)
        if (situation := tracker.hear_fix(Fix(time, x, y, yaw, speed))) and situation.trouble:
            found.append((TROUBLES[int(situation.trouble)], situation.caution))
    return found


@pytest.mark.parametrize("trouble", MOTIONS)
def test_trouble_is_named_once_and_only_if_it_may_be_our_doing(trouble):
    expected = [(trouble, 1)] * bool(trouble)
    assert troubles(MOTIONS[trouble], OURS) == expected
    assert troubles(MOTIONS[trouble], MISSION, trimming=True) == expected
    assert troubles(MOTIONS[trouble], MISSION) == []


def test_a_leg_that_the_helm_will_skip_is_part_of_the_turn_before():
    tracker, decided = TurnTracker(4.0), []
    for tick in range(240):
        x = 780 + tick / 2
        step = 1 if x < 895 else 2
        tracker.follow(ROUTE.leg(step, (0, 0)), step)
        tracker.hear_order(tick / 4, 0.0)
        if situation := tracker.hear_fix(Fix(tick / 4, x, 0.0, 0.0, 2.0)):
            decided.append((step, situation.leg_out, situation.next_angle))
    assert decided == [(1, 10, pytest.approx(math.pi / 2))]


@pytest.mark.parametrize(
    ("held", "trimming", "count"), [(MISSION, True, 2), (MISSION, False, 1), (OURS, True, 1)]
)
def test_a_straight_that_is_only_trimmed_is_decided_again_before_its_turn(held, trimming, count):
    tracker, to_go = TurnTracker(4.0), []
    tracker.follow(ROUTE.leg(1, (0, 0)), 1)
    tracker.hear_helm(held, trimming=trimming)
    for tick in range(220):
        tracker.hear_order(tick / 4, 0.0)
        if situation := tracker.hear_fix(Fix(tick / 4, 780 + tick / 2, 0.0, 0.0, 2.0)):
            to_go.append(situation.to_go)
    assert to_go == [100, 35][:count]
