"""With `post_navigation`: the helm gets only trusted fixes, and without them the boat stops."""

import math

import pytest

from usv_dnn_supervisor.bridge.relay import Relay
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.sim.community import programs


class Sensor:
    """Gives the bridge the boat's fixes, in place of `uSimMarine`'s posts."""

    def __init__(self, rig):
        self.rig, self.orders = rig, []
        rig.bridge.relay, rig.planner = Relay("odometry", rig.now), self.watch
        rig.programs.deploy()

    def watch(self, report):
        self.orders += [(self.rig.now, order.speed) for order in report.orders]

    def run(self, seconds, spoil=lambda fix: fix):
        """Gives the largest error of a posted position; None if none was posted."""
        rig, errors = self.rig, []
        for _ in range(2 * seconds):
            rig.run(0.5)
            count = len(rig.posted("NAV_X"))
            if fix := spoil(rig.voyage.fix):
                rig.bridge.navigate(fix, rig.now)
            rig.exchange()
            errors += [abs(x - rig.voyage.fix.x) for x in rig.posted("NAV_X")[count:]]
        return max(errors, default=None)


@pytest.fixture
def sensor(new_rig, monkeypatch):
    monkeypatch.setattr(programs, "navigation_posts", lambda *_: [])
    sensor = Sensor(new_rig())
    assert sensor.run(10) == 0 and sensor.orders[-1][1] == 2
    return sensor


def moved(fix):
    return fix._replace(x=fix.x + 72)


def test_without_a_relay_no_navigation_is_posted(rig):
    rig.bridge.navigate(Fix(0, 1, 2, 0, 1), rig.now)
    assert rig.retuned().posted("NAV_X") == []


def test_a_jump_is_not_posted(sensor):
    assert sensor.run(1, moved) is None and "jumped" in sensor.rig.reason
    assert sensor.run(8) == 0 and sensor.orders[-1][1] == 2


def test_a_position_that_has_really_moved_is_posted_once_it_is_steady(sensor):
    assert sensor.run(4, moved) is None
    assert sensor.run(3, moved) == pytest.approx(72)


@pytest.mark.parametrize("spoil", [lambda _: None, lambda fix: fix._replace(yaw=math.nan), moved])
def test_the_boat_is_stopped_within_3_s_of_the_last_trusted_fix(sensor, spoil):
    last = sensor.rig.now
    sensor.run(4, spoil)
    stop = next(time for time, speed in sensor.orders if time > last and speed == 0)
    assert stop - last <= 3 and not any(speed for time, speed in sensor.orders if time >= stop)


def test_navigation_goes_on_while_the_networks_are_down(sensor):
    sensor.rig.bridge.fault = "los_estimator has gone silent"
    assert sensor.run(10) == 0 and sensor.orders[-1][1] == 2


@pytest.mark.parametrize(
    ("rate", "slew_s", "from_track"), [(30, 1.0, False), (10, 2.0, False), (1, 0.1, True)]
)
def test_a_jump_that_a_filter_spreads_or_that_passes_for_speed_is_caught(rate, slew_s, from_track):
    relay, furthest, before = Relay("odometry", 0.0), 0.0, 0.0
    for now in (tick / rate for tick in range(9 * rate)):
        off = 40 * min(max(now - 5, 0) / slew_s, 1)
        speed, before = 2 + from_track * (off - before) * rate, off
        if relay.trusts(Fix(now, 2 * now + off, 0, 0, speed), now, 1.0):
            furthest = max(furthest, off)
    assert furthest < 20


@pytest.mark.parametrize("fault", ["navigation stops", "mail is late", "no MOOSDB"])
def test_orders_say_stop_with_navigation_in_moos_too(rig, monkeypatch, fault):
    speeds = []
    rig.retuned().planner = lambda report: speeds.extend(order.speed for order in report.orders)
    if fault == "navigation stops":
        monkeypatch.setattr(programs, "navigation_posts", lambda *_: [])
    elif fault == "mail is late":
        rig.delay = 4
    else:
        rig.disconnect()
    rig.run(3)
    speeds.clear()
    rig.run(10)
    assert set(speeds) == {0}
