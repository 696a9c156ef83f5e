import math

import pytest

from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.navigation import Navigation
from usv_dnn_supervisor.moos.protocol import wire

UNIX_TIME = 1.8e9


def heard(*posts):
    navigation = Navigation()
    for key, value, time in posts:
        navigation.hear(wire.post(key, value, time, "gps"))
    return navigation


@pytest.mark.parametrize("order", ["X Y HEADING", "HEADING Y X", "Y HEADING X"])
@pytest.mark.parametrize("missed", [0, 1, 2])
def test_a_fix_is_one_reports_numbers_wherever_we_come_in(order, missed):
    posts = [(f"NAV_{name}", time, time) for time in range(4) for name in order.split()]
    fixes = heard(*posts[missed:]).fixes
    assert [(fix.x, fix.y, round(90 - math.degrees(fix.yaw))) for fix in fixes[-2:]] == [
        (2, 2, 2),
        (3, 3, 3),
    ]


def test_a_compass_whose_stamps_lag_still_gives_fixes():
    posts = [
        (f"NAV_{n}", t, t - 0.5 * (n == "HEADING")) for t in range(4) for n in ("X", "Y", "HEADING")
    ]
    assert [fix.x for fix in heard(*posts).fixes] == [0, 1, 2]


def test_a_compass_that_stops_stops_the_fixes():
    posts = [(f"NAV_{name}", time, time) for time in range(4) for name in "XY"]
    assert len(heard(("NAV_HEADING", 0, 0), *posts).fixes) == 1


def test_the_helms_orders_are_in_radians_from_east():
    assert heard(("DESIRED_HEADING", 0, 5), ("DESIRED_SPEED", 2, 5)).orders == [(5, math.pi / 2, 2)]


@pytest.mark.parametrize("warp", [0.5, 1, 10, 25])
def test_the_time_warp_is_learned(warp):
    clock = MoosClock(math.nan, UNIX_TIME)
    clock.hear((UNIX_TIME + 3600) * warp, 0)  # the two calendars are an hour apart
    assert (clock.warp, clock.fault(0)) == (warp, "")
    assert clock.time(2) == (UNIX_TIME + 3602) * warp


@pytest.mark.parametrize(("given", "faulty"), [(math.nan, True), (10, False)])
def test_with_a_calendar_in_1970_the_warp_must_be_given(given, faulty):
    clock = MoosClock(given, UNIX_TIME)
    for now in range(5):
        clock.hear(500 + 10 * now, now)
    assert bool(clock.fault(4)) == faulty


def test_the_old_time_of_an_idle_moosdb_is_no_jump():
    clock = MoosClock(math.nan, UNIX_TIME)
    clock.hear(UNIX_TIME - 300, 0, fresh=False)
    clock.hear(UNIX_TIME, 0)
    assert clock.fault(0) == ""
