import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from usv_dnn_supervisor.guidance.behaviour import Behaviour, helm_course
from usv_dnn_supervisor.guidance.geometry import wrap
from usv_dnn_supervisor.guidance.measures import inside_cut, tracking_error
from usv_dnn_supervisor.guidance.trim import MAX_TRIM, Trim, advised_course

metres, angles = st.floats(-100, 100), st.floats(-math.pi, math.pi)
SQUARE = ((0, 0), (100, 0), (100, 100), (0, 100))


@pytest.mark.parametrize(
    ("point", "cut"), [((97, 2), 2), ((99, 5), 1), ((103, 2), 0), ((97, -2), 0), ((90, 0), 0)]
)
@pytest.mark.parametrize("side", [1, -1])
def test_the_inside_cut_is_the_smaller_distance_from_the_two_legs(point, cut, side):
    assert inside_cut(0, 0, 100, 0, 100, side * 100, point[0], side * point[1]) == pytest.approx(
        cut
    )


@given(st.lists(st.integers(1, 4), min_size=4, max_size=4))
def test_repeating_waypoints_changes_no_corner(counts):
    points = tuple(point for point, count in zip(SQUARE, counts, strict=True) for _ in range(count))
    plain, repeated = (Behaviour("any", route, 2.0) for route in (SQUARE, points))
    legs = [repeated.leg(step, (-50, 0)) for step in range(len(points))]
    corner = slice(legs[0]._fields.index("from_x"), None)
    assert [leg[corner] for leg in legs if not leg.repeated] == [
        plain.leg(step, (-50, 0))[corner] for step in range(4)
    ]


@given(metres, metres, st.floats(0.01, 100), angles, st.floats(-3, 3), st.just(math.nan) | angles)
def test_advice_is_within_30_degrees_of_the_helms_own_course(x, y, lead, crab, correction, last):
    leg = Behaviour("any", SQUARE, 2.0).leg(1, (0, 0))
    own = helm_course(leg, x, y, 8.0, 1.0)
    advice = advised_course(leg, x, y, own, Trim(lead, crab, correction), last)
    assert abs(wrap(advice - own)) < MAX_TRIM


@pytest.mark.parametrize("step", [2, 3, 4])
def test_a_boat_on_the_leg_in_has_no_error_however_often_the_waypoint_is_repeated(step):
    route = Behaviour("any", ((0, 0), *[(100, 0)] * 3, (100, 100)), 2.0)
    assert tracking_error(route.leg(step, (-50, 0)), 88.0, 0.0) == pytest.approx(0, abs=1e-6)
