import cmath
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.estimation.geodesy import LocalFrame, MissionFrame
from usv_dnn_supervisor.estimation.sensors import Gnss, Mounting, Odometer, yaw_of

ORIGIN = (43.8253, -70.3304)
EAST = (0.0, 0.0, 0.0, 1.0)


def quaternion(roll, pitch, yaw):
    (cr, sr), (cp, sp), (cy, sy) = ((math.cos(a / 2), math.sin(a / 2)) for a in (roll, pitch, yaw))
    return (
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    )


@settings(derandomize=True)
@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(-3.1, 3.1))
def test_roll_and_pitch_do_not_change_the_yaw(roll, pitch, yaw):
    assert yaw_of(quaternion(roll, pitch, yaw)) == pytest.approx(yaw, abs=1e-9)


def test_an_empty_quaternion_is_no_heading():
    assert math.isnan(Odometer(Mounting()).fix(0, 1, 2, (0, 0, 0, 0), 1).yaw)


def test_north_east_down_is_turned_into_east_north_up():
    fix = Odometer(Mounting(north_east_down=True)).fix(0, 10, 3, quaternion(0, 0, 0), 1)
    assert (fix.x, fix.y, fix.yaw) == pytest.approx((3, 10, math.pi / 2))


def test_odometry_from_another_origin_lands_where_gnss_does():
    mission, local = MissionFrame(*ORIGIN), LocalFrame(43.83, -70.32)
    by_odometry = Odometer(Mounting(), (local, mission)).fix(0, 0, 0, EAST, 0)
    assert by_odometry == pytest.approx(Gnss(Mounting(), mission).fix(0, 43.83, -70.32, EAST))
    assert by_odometry.x == pytest.approx(844.59, abs=0.01)


@pytest.mark.parametrize("rate", [1, 10, 200])
def test_gnss_speed_comes_from_the_track_despite_noise(rate):
    gnss, local = Gnss(Mounting(), MissionFrame(*ORIGIN)), LocalFrame(*ORIGIN)
    for tick in range(3 * rate):
        fix = gnss.fix(tick / rate, *local.place(2 * tick / rate + 0.05 * (-1) ** tick, 0), EAST)
    assert fix.speed == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("latitude", [math.nan, 1e9])
def test_gnss_recovers_from_an_impossible_position(latitude):
    gnss = Gnss(Mounting(), MissionFrame(*ORIGIN))
    assert not math.isfinite(gnss.fix(0, latitude, 0, EAST).x)
    assert math.isfinite(sum(gnss.fix(1, *ORIGIN, EAST)))


def test_the_map_frame_of_robot_localization_lands_where_gnss_does():
    """It turns UTM about the datum by its yaw, declination, `yaw_offset` and the grid's angle."""
    datum, boat, turned = (43.83, -69.02), (43.84, -69.0), 0.3 + 0.0429351 + math.pi / 2
    grid, mission = MissionFrame(*datum), MissionFrame(43.8253, -70.3304)
    on_map = complex(*grid.locate(*boat)) * cmath.rect(1, -turned - grid.rotation)
    odometer = Odometer(Mounting(), (LocalFrame(*datum, utm=True), mission), turned)
    fix = odometer.fix(0, on_map.real, on_map.imag, EAST, 0)
    assert (fix.x, fix.y) == pytest.approx(mission.locate(*boat), abs=0.02)
    assert fix.yaw == pytest.approx(turned + mission.rotation)
