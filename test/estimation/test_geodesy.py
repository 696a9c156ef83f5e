import math

import pyproj
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.estimation.geodesy import LocalFrame, MissionFrame

GLOBE = pyproj.Geod(ellps="WGS84")
origins = st.tuples(st.floats(-79, 83), st.floats(-180, 180))
quick = settings(derandomize=True, max_examples=40, deadline=None)


# What MOOS-IvP's own CMOOSGeodesy::LatLong2LocalUTM gives.
@pytest.mark.parametrize(
    ("origin", "place", "expected"),
    [
        ((43.8253, -70.3304), (43.83, -70.32), (844.5925, 508.6127)),
        ((42.358456, -71.087589), (42.35, -71.1), (-1045.3212, -913.7995)),
        ((-33.724223, 150.679736), (-33.72, 150.67), (-912.8606, 448.0263)),
        ((60.39, 5.3), (60.4, 5.32), (1163.4417, 1050.8215)),  # Norway's wide zone
        ((78.22, 15.63), (78.23, 15.6), (-695.1195, 1108.7829)),  # Svalbard's
    ],
)
def test_agrees_with_moos(origin, place, expected):
    assert MissionFrame(*origin).locate(*place) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("origin", "place"),
    [
        ((41.5, -72.001), (41.5, -71.999)),
        ((0.001, 10), (-0.001, 10)),
        ((-17, 179.999), (-17, -179.999)),
    ],
)
def test_nothing_jumps_at_a_zone_boundary(origin, place):
    *_, metres = GLOBE.inv(*origin[::-1], *place[::-1])
    assert math.hypot(*MissionFrame(*origin).locate(*place)) == pytest.approx(metres, rel=0.002)


@quick
@given(origins, st.floats(-3, 3))
def test_a_true_yaw_plus_the_rotation_is_the_direction_on_the_grid(origin, yaw):
    frame = MissionFrame(*origin)
    x, y = frame.locate(*LocalFrame(*origin).place(100 * math.cos(yaw), 100 * math.sin(yaw)))
    on_grid = yaw + frame.rotation
    assert (x, y) == pytest.approx((100 * math.cos(on_grid), 100 * math.sin(on_grid)), abs=0.3)
