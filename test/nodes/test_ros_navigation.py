"""From a ROS sensor, through nav_ingest and the bridge, to a MOOSDB."""

import math
import time

import pytest
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data

from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.moos_bridge import MoosBridge
from usv_dnn_supervisor.nodes.nav_ingest import NavIngest
from usv_dnn_supervisor.sim.community.database import Database
from usv_dnn_supervisor.sim.community.moosdb import MoosDb


@pytest.mark.parametrize("asked", [False, True])
def test_navigation_is_posted_only_when_asked(graph, tmp_path, asked):
    database = Database("alpha", time.time())
    server = MoosDb(database)
    shared = {"navigation": "odometry", "state_dir": str(tmp_path)}
    graph.start(NavIngest, **shared)
    graph.start(
        MoosBridge, moos_port=server.port, moos_client="builtin", post_navigation=asked, **shared
    )
    sensor = graph.publisher(topics.Topic("odometry/filtered", Odometry, qos_profile_sensor_data))
    fixes, odometry = graph.record(topics.NAVIGATION), Odometry()
    pose = odometry.pose.pose
    pose.position.x, pose.orientation.z, pose.orientation.w = 12.0, math.sin(1), math.cos(1)

    def serve():
        sensor.publish(odometry)
        database.keep_time(time.time())
        server.serve(0)

    graph.until(lambda: "USV_MODE" in database.values, serve)
    fixes.clear()
    graph.until(lambda: len(fixes) > 5 and ("NAV_HEADING" in database.values or not asked), serve)
    server.close()
    posted = {key: post.number for key, post in database.values.items() if key.startswith("NAV_")}
    expected = {"NAV_X": 12, "NAV_Y": 0, "NAV_SPEED": 0, "NAV_HEADING": 450 - math.degrees(2)}
    assert posted == (pytest.approx(expected) if asked else {})
