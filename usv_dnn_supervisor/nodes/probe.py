"""Looks on at one boat's nodes from outside, for `doctor` and the demo."""

import os
import threading
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor

from usv_dnn_supervisor.nodes.topics import Topic


def middleware() -> str:
    """The name of the RMW implementation in use."""
    return str(rclpy.get_rmw_implementation_identifier())


class Probe:
    """A node that listens on a thread of its own, inside a `with` block."""

    def __init__(self, namespace: str = "") -> None:
        """Joins the ROS graph."""
        self._context = Context()
        self._context.init(args=["--ros-args", "--disable-external-lib-logs"])
        self.node = rclpy.create_node(
            f"_probe_{os.getpid()}",  # tools hide a node whose name starts with an underscore
            namespace=namespace.strip("/"),
            context=self._context,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._news = threading.Condition()
        self._open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def record(self, topic: Topic) -> list[Any]:
        """A list that grows with each message on the topic."""
        heard: list[Any] = []
        self.node.create_subscription(topic.message, topic.name, heard.append, topic.qos)
        return heard

    def wait_until(self, condition: Callable[[], Any], timeout: float) -> Any:
        """The condition's value once it is true, or else when the time is up."""
        with self._news:
            return self._news.wait_for(condition, timeout)

    def __enter__(self) -> "Probe":
        """It is listening already."""
        return self

    def __exit__(self, *_: object) -> None:
        """Leaves the graph."""
        self._open = False
        self._thread.join()
        self.node.destroy_node()
        self._context.shutdown()

    def _spin(self) -> None:
        while self._open:
            self._executor.spin_once(timeout_sec=0.1)
            with self._news:
                self._news.notify_all()
