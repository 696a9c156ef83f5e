import math
from dataclasses import replace

from hypothesis import assume, given
from hypothesis import strategies as st

from usv_dnn_supervisor.guidance import envelope
from usv_dnn_supervisor.guidance.behaviour import SAME_POINT, Behaviour
from usv_dnn_supervisor.guidance.settings import Plan, Settings, scheduled

points = st.tuples(st.floats(-200, 200), st.floats(-200, 200))
behaviours = st.builds(
    Behaviour,
    name=st.just("any"),
    points=st.tuples(points, points, points),
    speed=st.floats(0.3, 6),
    settings=st.builds(Settings, st.floats(0.1, 60), st.floats(-1, 30), st.floats(0, 30)),
    slip_radius=st.floats(0, 40),
    capture_line=st.booleans(),
)
wild = st.floats(-1e6, 1e6)
CORNER = Behaviour("corner", ((0, 0), (100, 0), (100, 100)), 2.0, Settings(8, 1, 5), 15)


def bounds(behaviour, step=1):
    leg = behaviour.leg(step, (0, 0))
    return envelope.least_capture(leg), envelope.most_capture(leg)


@given(behaviours, st.integers(0, 2), st.builds(Plan, wild, wild, wild, wild))
def test_whatever_is_confined_passes_the_bridges_check(behaviour, step, wish):
    leg = behaviour.leg(step, (0, 0))
    plan = Plan(*envelope.confine(wish, *bounds(behaviour, step)))
    assert envelope.violation(leg, scheduled(plan, leg.capture_radius, False)) == ""
    assert (
        envelope.violation(
            behaviour.leg(step + 1, (0, 0)), scheduled(plan, leg.capture_radius, True)
        )
        == ""
    )
    assert min(plan[1:4]) > 0


@given(behaviours)
def test_a_wider_radius_cannot_end_two_legs(behaviour):
    a, b, c = behaviour.points
    assume(min(math.dist(a, b), math.dist(b, c)) > SAME_POINT)  # repeats are one waypoint
    most = bounds(behaviour)[1]
    if most > behaviour.settings.capture_radius:
        assert most <= min(behaviour.slip_radius, math.dist(a, b) / 2) + 1e-9
        assert math.dist(b, c) - most - 2 * behaviour.speed >= most - 1e-9


def test_bounds_of_the_capture_radius():
    assert bounds(CORNER) == (0.5, 15)
    assert bounds(CORNER, step=2) == (5, 5), "the last waypoint keeps its own"
    assert bounds(replace(CORNER, slip_radius=0)) == (5, 5), "nothing else would end the leg"
    assert bounds(replace(CORNER, slip_radius=0, capture_line=True)) == (0.5, 5)
    absolute = replace(CORNER, settings=Settings(8, 1, 0), slip_radius=0, capture_line=True)
    assert bounds(absolute) == (0, 0)


def test_a_violation_is_named():
    leg = CORNER.leg(1, (0, 0))
    assert "lead 41 m" in envelope.violation(leg, Settings(41, 1, 5))
    assert "capture_radius 15.1 m" in envelope.violation(leg, Settings(8, 1, 15.1))
    assert "damper nan" in envelope.violation(leg, Settings(8, math.nan, 5))


def test_the_usual_corridor():
    assert [envelope.usual_corridor(length) for length in (1, 4, 10)] == [1, 1, 2.5]
