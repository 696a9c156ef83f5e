import errno
import math
import os
import time

import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, NavSatFix, NavSatStatus
from usv_msgs import msg

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.profile import load_profile, profile_path, save_profile
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.nodes import nav_ingest, pictures, topics
from usv_dnn_supervisor.nodes.messages import to_message
from usv_dnn_supervisor.nodes.nav_ingest import NavIngest
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker

ROUTE = Behaviour("survey", ((0.0, 0.0), (5000.0, 0.0), (5000.0, 90.0)), 2.0)
ORIGIN = {"lat_origin": 43.8253, "lon_origin": -70.3304}


class Helm:
    """Reports a boat on a long leg to the east; each report is half a second later."""

    def __init__(self, graph):
        self.publisher = graph.publisher(topics.HELM)
        self.time, self.epoch, self.y, self.with_fixes = 0.0, 1, 0.5, True

    def __call__(self):
        self.time += 0.5
        fix = msg.Fix(time=self.time, x=2 * self.time, y=self.y, speed=2.0)
        report = msg.HelmReport(
            time=self.time,
            time_warp=25.0,
            vehicle="Alpha",
            following=True,
            epoch=self.epoch,
            step=1,
            leg=to_message(msg.Leg, ROUTE.leg(1, (0, 0))),
            orders=[msg.Order(time=self.time, speed=2.0)],
            fixes=[fix] * self.with_fixes,
        )
        self.publisher.publish(report)


def errors(health):
    return [status.message for status in health if status.level == DiagnosticStatus.ERROR]


def test_a_turn_is_decided_once_and_anew_in_another_epoch(graph, tmp_path):
    graph.start(NavIngest, boat_length=7, state_dir=str(tmp_path))
    approaches, outcomes = graph.record(topics.APPROACH), graph.record(topics.OUTCOME)
    helm = Helm(graph)
    graph.until(lambda: helm.time > 15 and approaches, helm)
    [first] = approaches
    assert (first.situation.angle, first.situation.boat_length) == (pytest.approx(math.pi / 2), 7)
    helm.epoch = 2
    graph.until(lambda: len(approaches) == 2, helm)
    assert approaches[1].turn.epoch == 2
    assert outcomes == []  # the waypoint was still far off


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [({"y": math.nan}, "not a number"), ({"with_fixes": False}, "no navigation")],
)
def test_bad_navigation_is_an_error_until_it_is_sound_again(graph, tmp_path, spoil, fault):
    # With no /clock, this would freeze every timer that used the node's clock.
    graph.start(NavIngest, state_dir=str(tmp_path), use_sim_time=True)
    approaches, health = graph.record(topics.APPROACH), graph.record(topics.HEALTH)
    diagnostics, helm = graph.record(topics.DIAGNOSTICS), Helm(graph)
    graph.until(lambda: approaches, helm)
    vars(helm).update(spoil)
    graph.until(lambda: errors(health) and any(errors(each.status) for each in diagnostics), helm)
    helm.y, helm.with_fixes = 0.5, True
    graph.until(lambda: len(approaches) == 2, helm)
    [message] = set(errors(health))
    assert fault in message and not errors(health[-1:])


def test_the_profile_is_loaded_by_vehicle_name_and_saved_at_the_end(graph, tmp_path):
    path, before = profile_path(tmp_path, "alpha"), TurnTracker(9.0).profile
    save_profile(before, path)
    node = graph.start(NavIngest, state_dir=str(tmp_path))
    boats, approaches = graph.record(topics.BOAT), graph.record(topics.APPROACH)
    graph.until(lambda: boats and approaches, Helm(graph))
    assert (boats[0].length, boats[0].confidence) == (9, pytest.approx(0, abs=0.01))
    graph.started.remove(node)
    node.close()
    assert load_profile(path)[0].boat["fix_period"] > before.boat["fix_period"]


def test_a_full_disk_is_a_warning_and_the_save_is_tried_again(graph, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(nav_ingest, "SAVE_S", 0.1)
    graph.start(NavIngest, boat_length=2, state_dir=str(tmp_path))
    health, helm = graph.record(topics.HEALTH), Helm(graph)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        graph.until(lambda: health and "No space left" in health[-1].message, helm)
        assert list(tmp_path.glob("*.json")) == [] and not errors(health)
    graph.until(lambda: health[-1].level == DiagnosticStatus.OK, helm)
    assert load_profile(profile_path(tmp_path, "alpha"))[0].length == 2


def test_a_damaged_profile_is_set_aside(graph, tmp_path):
    profile_path(tmp_path, "alpha").write_text("{")
    graph.start(NavIngest, boat_length=2, state_dir=str(tmp_path))
    health = graph.record(topics.HEALTH)
    graph.until(lambda: any("is kept as" in status.message for status in health), Helm(graph))
    assert [path.read_text() for path in tmp_path.glob("*.damaged")] == ["{"]


def test_route_track_and_boat_are_drawn_for_a_late_watcher(graph, tmp_path):
    graph.start(NavIngest, state_dir=str(tmp_path))
    graph.publisher(topics.ROUTE).publish(msg.Route(x=[0.0, 9.0], y=[1.0, 2.0], closed=True))
    helm, approaches = Helm(graph), graph.record(topics.APPROACH)
    graph.until(lambda: approaches, helm)
    arrays, routes, tracks = map(
        graph.record, (pictures.MARKERS, pictures.ROUTE_PATH, pictures.TRACK)
    )
    graph.until(lambda: routes and tracks and len(arrays) > 1, helm)
    assert [each.pose.position.x for each in routes[-1].poses] == [0, 9, 0]
    assert tracks[-1].poses[-1].pose.position.y == 0.5
    drawn = {(marker.ns, marker.header.frame_id) for array in arrays for marker in array.markers}
    assert drawn == {("route", "map"), ("track", "map"), ("boat", "map")}


@pytest.mark.parametrize("qos", [QoSProfile(depth=10), qos_profile_sensor_data])
def test_odometry_is_heard_from_either_kind_of_publisher(graph, tmp_path, qos):
    graph.start(NavIngest, navigation="odometry", state_dir=str(tmp_path))
    sensor = graph.publisher(topics.Topic("odometry/filtered", Odometry, qos))
    fixes, approaches = graph.record(topics.NAVIGATION), graph.record(topics.APPROACH)
    helm, odometry = Helm(graph), Odometry()
    odometry.pose.pose.position.y, odometry.twist.twist.linear.x = -3.0, 2.0

    def sail():
        helm()
        odometry.pose.pose.position.x = 2 * helm.time
        odometry.header.stamp.sec = 1000 - round(2 * helm.time)  # a ROS clock that runs backwards
        sensor.publish(odometry)

    graph.until(lambda: approaches and fixes, sail)
    assert (fixes[-1].y, fixes[-1].yaw, fixes[-1].speed) == (-3, 0, 2)
    assert approaches[0].situation.offset == pytest.approx(-3)  # not the 0.5 m that MOOS reports


def test_odometry_in_a_frame_that_drifts_is_refused(graph):
    graph.start(NavIngest, navigation="odometry")
    sensor = graph.publisher(topics.Topic("odometry/filtered", Odometry, qos_profile_sensor_data))
    fixes, health, odometry = (
        graph.record(topics.NAVIGATION),
        graph.record(topics.HEALTH),
        Odometry(),
    )
    odometry.header.frame_id = "boat_1/odom"
    graph.until(lambda: "not 'map'" in str(errors(health)), lambda: sensor.publish(odometry))
    assert fixes == []
    odometry.header.frame_id = "boat_1/map"
    graph.until(lambda: fixes, lambda: sensor.publish(odometry))


def test_a_fast_simulation_clock_is_followed_but_seldom_heard(graph):
    node = graph.start(NavIngest, use_sim_time=True)
    clock, sent, seen = (
        graph.publisher(topics.Topic("/clock", Clock, qos_profile_sensor_data)),
        [],
        set(),
    )
    started = time.monotonic()

    def tick():
        sent.append(Clock(clock=Time(sec=len(sent) + 1)))
        clock.publish(sent[-1])
        seen.add(node.get_clock().now().nanoseconds)

    graph.until(lambda: len(seen) == 5, tick)
    assert time.monotonic() - started > 1.9  # two at once, and then one a second


def test_gnss_with_imu_gives_fixes_in_the_mission_frame_and_says_when_it_cannot(graph):
    graph.start(NavIngest, navigation="gnss", heading_offset=10, **ORIGIN)
    gnss = graph.publisher(topics.Topic("gps/fix", NavSatFix, qos_profile_sensor_data))
    imu = graph.publisher(topics.Topic("imu/data", Imu, qos_profile_sensor_data))
    fixes, health = graph.record(topics.NAVIGATION), graph.record(topics.HEALTH)
    position = NavSatFix(latitude=43.83, longitude=-70.32, status=NavSatStatus(status=0))

    def sense():
        imu.publish(Imu())
        gnss.publish(position)

    graph.until(lambda: fixes, sense)
    assert (fixes[0].x, fixes[0].y) == pytest.approx((844.59, 508.61), abs=0.01)
    assert math.degrees(fixes[0].yaw) == pytest.approx(-10.92, abs=0.01)  # 0.92 is the grid's
    position.status.status = NavSatStatus.STATUS_NO_FIX
    assert "gps/fix (NavSatFix) has no fix" in graph.until(lambda: errors(health), sense)[0]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"navigation": "gnss"}, "set lat_origin"),
        ({"navigation": "odometry", "odometry_lat": 1.0}, "set both"),
        ({"navigation": "odometry", "odometry_topic": "a b"}, "not a ROS topic"),
        ({"boat_length": -1.0}, "boat_length is '-1.0'"),
    ],
)
def test_bad_parameters_are_refused(graph, parameters, cause):
    with pytest.raises(InputError, match=cause):
        graph.start(NavIngest, **parameters)
