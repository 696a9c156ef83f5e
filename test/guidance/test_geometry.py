import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from usv_dnn_supervisor.guidance import geometry

coordinates = st.floats(-2000, 2000)
points = st.tuples(coordinates, coordinates)


@given(st.floats(-100, 100))
def test_wrap_keeps_the_direction(angle):
    wrapped = geometry.wrap(angle)
    assert -math.pi - 1e-12 <= wrapped <= math.pi
    assert (math.cos(wrapped), math.sin(wrapped)) == pytest.approx(
        (math.cos(angle), math.sin(angle)), abs=1e-9
    )


@given(points, points, points)
def test_distance_to_a_leg_is_that_to_its_nearest_point(a, b, boat):
    samples = np.linspace(a, b, 2001)
    nearest = np.hypot(*(samples - boat).T).min()
    spacing = math.dist(a, b) / 2000
    assert nearest - spacing - 1e-6 <= geometry.distance_to_leg(*a, *b, *boat) <= nearest + 1e-6


@given(points, points, points)
def test_along_and_across_are_coordinates(a, b, boat):
    assume(math.dist(a, b) > 0.1)
    along, across = geometry.along_track(*a, *b, *boat), geometry.cross_track(*a, *b, *boat)
    assert math.hypot(along, across) == pytest.approx(math.dist(a, boat), abs=1e-3)


@given(points, st.floats(-3.1, 3.1), st.floats(-3.1, 3.1))
def test_turn_angle_is_the_change_of_course(b, course, turn):
    a = (b[0] - 30 * math.cos(course), b[1] - 30 * math.sin(course))
    c = (b[0] + 50 * math.cos(course + turn), b[1] + 50 * math.sin(course + turn))
    assert geometry.turn_angle(*a, *b, *c) == pytest.approx(turn, abs=1e-9)


@given(points, points)
def test_there_is_no_turn_at_the_last_waypoint(a, b):
    assert geometry.turn_angle(*a, *b, *b) == 0


def test_port_is_positive():
    assert geometry.cross_track(0, 0, 10, 0, 5, 2) == pytest.approx(2)
