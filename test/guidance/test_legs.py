import math
from dataclasses import replace

import numpy as np
import pytest

from usv_dnn_supervisor.guidance import measures
from usv_dnn_supervisor.guidance.behaviour import Behaviour, helm_course
from usv_dnn_supervisor.guidance.measures import Measures, level_of, tracking_error

SQUARE = Behaviour("square", ((0, 0), (100, 0), (100, 100), (0, 100)), speed=1.0)
ORIGIN = (0, -50)


def test_a_repeated_route_closes_on_its_first_waypoint():
    twice = replace(SQUARE, repeats=1)
    assert twice.leg(4, ORIGIN)[2:6] == (0, 100, 0, 0)
    assert [twice.leg(step, ORIGIN).last for step in (3, 6, 7)] == [False, False, True]
    assert not replace(SQUARE, repeats=math.inf).leg(10**6, ORIGIN).last


def test_error_is_to_the_nearest_of_three_legs():
    leg = SQUARE.leg(2, ORIGIN)
    errors = tracking_error(leg, np.array([50, 97, 50, -2]), np.array([1, 50, 104, 50]))
    assert errors == pytest.approx([1, 3, 4, math.hypot(2, 50)])


def test_the_way_from_the_start_is_a_leg_only_with_lead_to_start():
    assert tracking_error(SQUARE.leg(1, ORIGIN), 0, -6) == pytest.approx(6)
    assert tracking_error(replace(SQUARE, lead_to_start=True).leg(1, ORIGIN), 0, -6) == 0


@pytest.mark.parametrize(
    ("x", "y", "lead", "damper", "aim"),
    [
        (20, 6, 8, 5, 28),  # outside the damper
        (20, 2.5, 8, 5, 36),  # halfway in, the lead is doubled
        (20, 2.5, 8, -1, 28),
        (95, 6, 8, 5, 100),  # never past the waypoint
        (-10, 6, 8, 5, 8),  # the foot is not before the leg
        (20, 6, -1, 5, 100),
    ],
)
def test_the_helms_aim(x, y, lead, damper, aim):
    course = helm_course(SQUARE.leg(1, ORIGIN), x, y, lead, damper)
    assert course == pytest.approx(math.atan2(-y, aim - x))


def test_the_middle_of_a_long_leg_belongs_to_no_turn():
    leg = SQUARE.leg(1, ORIGIN)
    assert [measures.counts_for_level(leg, x, 0) for x in (29, 31, 69, 71)] == [1, 0, 0, 1]
    assert [measures.past_middle(leg, x, 9) for x in (49, 51)] == [False, True]


def test_levels_go_by_the_boats_length():
    assert [level_of(error, 10) for error in (0.39, 0.41, 3.4, 3.6, 10.1)] == [1, 2, 3, 4, 5]


def test_measures_of_a_ramp():
    # e = t for 6 s
    measures = Measures.from_integrals(
        duration=6,
        error=18,
        squared_error=72,
        timed_error=72,
        max_error=6,
        rudder_travel=None,
        closest_approach=(),
        updates=0,
    )
    assert (measures.mean_error_m, measures.variance_m2) == (3, 3)
