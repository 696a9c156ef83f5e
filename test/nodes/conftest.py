import itertools
import time

import pytest
import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter

_numbers = itertools.count()


class Graph:
    """Real nodes in a namespace of their own, spun on the test's thread."""

    def __init__(self):
        self.context = Context()
        self.context.init(args=[])
        self.namespace = f"test_{next(_numbers)}"
        self.executor = SingleThreadedExecutor(context=self.context)
        self.node = rclpy.create_node("test", namespace=self.namespace, context=self.context)
        self.executor.add_node(self.node)
        self.started = []

    def start(self, node_type, **parameters):
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        node = node_type(
            namespace=self.namespace, context=self.context, parameter_overrides=overrides
        )
        self.executor.add_node(node)
        self.started.append(node)
        return node

    def record(self, topic):
        heard = []
        self.node.create_subscription(topic.message, topic.name, heard.append, topic.qos)
        return heard

    def publisher(self, topic):
        publisher = self.node.create_publisher(topic.message, topic.name, topic.qos)
        self.until(publisher.get_subscription_count)
        return publisher

    def until(self, condition, meanwhile=None, timeout=15):
        """Spins until the condition holds, and calls `meanwhile` every 20 ms."""
        deadline, due = time.monotonic() + timeout, 0
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            if meanwhile and time.monotonic() >= due:
                due = time.monotonic() + 0.02
                meanwhile()
            self.executor.spin_once(timeout_sec=0.005)
        return value


@pytest.fixture
def graph():
    graph = Graph()
    yield graph
    for node in graph.started:
        node.close()
        node.destroy_node()
    graph.node.destroy_node()
    graph.context.shutdown()
