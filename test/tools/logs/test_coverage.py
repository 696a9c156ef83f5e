import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import distance_to_leg
from usv_dnn_supervisor.report.content import Series
from usv_dnn_supervisor.tools.logs.coverage import line_error, sailed_legs
from usv_dnn_supervisor.tools.logs.scoring import Fixes, passages_of

NONE = Series(np.empty(0), np.empty(0))


def voyage(points, x, y, passage=None):
    behaviour = Behaviour("survey", points, 1.0, lead_to_start=True)
    passages = passages_of(behaviour, [behaviour.leg(i, (0, 0)) for i in range(len(points))], 9)
    time = np.arange(len(x), dtype=float)
    on = np.zeros(len(x), int) if passage is None else passage
    return Fixes(time, np.array(x, float), np.array(y, float), np.ones(len(x)), on), passages


def test_a_lane_that_is_joined_late_and_left_once():
    x = np.arange(101.0)
    y = np.where((x < 20) | ((x > 60) & (x < 70)), 3.0, 0.6)
    rudder, yaw = Series(x, 5.0 * (x % 2)), Series(x, (2 * x + 300) % 360)
    [leg] = sailed_legs(*voyage(((100, 0),), x, y), 1.0, rudder, yaw)
    assert [gap[:2] for gap in leg.gaps] == [
        pytest.approx((0, 19.2), abs=0.06),
        pytest.approx((60.8, 69.2), abs=0.06),
    ]
    assert (leg.lost_at_start_m, leg.lost_at_end_m) == pytest.approx((19.2, 0), abs=0.06)
    assert (leg.p95_error_m, leg.max_error_m, leg.rudder_travel) == (3, 3, 500)
    assert leg.line_error_m == pytest.approx((9 * 3 + 41 * 0.6) / 50, abs=0.01)
    assert (leg.line_rudder_travel, leg.yaw_rate_deg_s) == pytest.approx((250, 2), rel=0.02)


def test_short_legs_have_no_line_error_and_a_leg_never_sailed_is_all_gap():
    fixes, passages = voyage(((30, 0), (30, 50)), np.arange(20), np.zeros(20))
    assert line_error(fixes, passages) is None
    _, second = sailed_legs(fixes, passages, 1.0, NONE, NONE)
    assert (second.within_tolerance, second.mean_error_m, second.rudder_travel) == (0, None, None)


coordinate = st.integers(-200, 200).map(lambda tenths: tenths / 10)


@settings(max_examples=60)
@given(st.lists(st.tuples(coordinate, coordinate), min_size=2, max_size=12), st.floats(0.31, 9))
def test_the_share_is_that_of_stations_on_the_legs_near_the_track(track, tolerance):
    x, y = np.array(track).T
    on = (np.arange(len(x)) >= len(x) / 2).astype(int)
    for leg in sailed_legs(*voyage(((15, 5), (0, -9)), x, y, on), tolerance, NONE, NONE):
        east, north = np.linspace((leg.start_x, leg.start_y), (leg.end_x, leg.end_y), 2000).T
        off = distance_to_leg(x[:-1], y[:-1], x[1:], y[1:], east[:, None], north[:, None])
        near = (off.min(axis=1) <= tolerance).mean()
        assert leg.within_tolerance == pytest.approx(near, abs=0.005)
