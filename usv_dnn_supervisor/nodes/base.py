"""What all our nodes share: parameters, topics, steady timers and health."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.subscription import SubscriptionEventCallbacks

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.health import HEARTBEAT_S, Health
from usv_dnn_supervisor.nodes.throttle import Throttle
from usv_dnn_supervisor.runtime import live_values
from usv_dnn_supervisor.runtime.parameters import SPECS, Parameters, ParameterSpec

_LIVE = {name for name, spec in SPECS.items() if spec.live}


class SupervisorNode(Node):  # type: ignore[misc]
    """A node of ours. A bad parameter raises `InputError`."""

    NAME: ClassVar[str]
    deaf = False  # it does not hear the other process
    mute = False  # it says nothing to the other process, on purpose

    def __init__(self, **options: Any) -> None:
        """Takes the options of rclpy's `Node`, such as `namespace` and `parameter_overrides`."""
        super().__init__(self.NAME, **options)
        specs = [spec for spec in SPECS.values() if self.NAME in spec.nodes]
        values = {spec.name: self._declare(spec) for spec in specs}
        self.config = Parameters.parse(
            {name: value for name, value in values.items() if value is not SPECS[name].default}
        )
        self.add_on_set_parameters_callback(self._on_set_parameters)

        # Not the node's clock, which stands still under `use_sim_time` with no /clock.
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._throttle_clock()
        self._heartbeat = self.publisher(topics.HEARTBEAT)
        self._diagnostics = self.publisher(topics.DIAGNOSTICS)
        self.health = Health(self.get_logger(), self._report_health)
        self.every(HEARTBEAT_S, self.beat)

    def publisher(self, topic: topics.Topic) -> Any:
        """A publisher on one of our topics."""
        # rclpy's watch for mismatched QoS costs every wake of the executor, and both ends are ours.
        events = PublisherEventCallbacks(use_default_callbacks=False)
        return self.create_publisher(topic.message, topic.name, topic.qos, event_callbacks=events)

    def subscribe(self, topic: topics.Topic, callback: Callable[[Any], None]) -> Any:
        """Has `callback` called with each message on a topic, and gives the subscription."""
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self.create_subscription(
            topic.message, topic.name, callback, topic.qos, event_callbacks=events
        )

    def every(self, seconds: float, callback: Callable[[], None]) -> Any:
        """A timer in real seconds, whatever the ROS clock does."""
        return self.create_timer(seconds, callback, clock=self._steady_clock)

    def beat(self) -> None:
        """Says that the node is alive, and how it is."""
        self.on_heartbeat()
        self._report_health()

    def on_heartbeat(self) -> None:
        """Called once a second."""

    def on_reconfigure(self) -> None:
        """Called when a live parameter has changed, and `config` holds its new value."""

    def close(self) -> None:
        """Called once before the process ends, for whatever reason."""

    def _throttle_clock(self) -> None:
        """With `use_sim_time`, rclpy wakes for every /clock. We stamp only once a second."""
        for each in list(self.subscriptions):  # there is no other yet
            Throttle(self, each.msg_type, each.topic_name, each.callback, HEARTBEAT_S)
            self.destroy_subscription(each)

    def _declare(self, spec: ParameterSpec) -> Any:
        descriptor = ParameterDescriptor(
            description=spec.description,
            additional_constraints=spec.allowed,
            read_only=not spec.live,
            dynamic_typing=True,  # or else `boat_length: 7` would be refused for not being 7.0
        )
        changed = live_values.recall().get(spec.name) if spec.live else None
        value = spec.default if changed is None else changed
        return self.declare_parameter(spec.name, value, descriptor, changed is not None).value

    def _on_set_parameters(self, changes: list[Any]) -> Any:
        try:
            values = {
                new.name: SPECS[new.name].parse(new.value) for new in changes if new.name in _LIVE
            }
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if values:
            self.config = replace(self.config, **values)
            self.on_reconfigure()
            with suppress(OSError):  # the change itself matters more
                live_values.remember(values)
        return SetParametersResult(successful=True)

    def _report_health(self) -> None:
        level, text = self.health.worst
        self._heartbeat.publish(DiagnosticStatus(name=self.NAME, level=level, message=text))
        if not self._diagnostics.get_subscription_count():
            return
        name, boat = self.get_fully_qualified_name(), self.get_namespace()
        conditions = self.health.conditions or {"node": (level, text)}
        report = DiagnosticArray(
            status=[
                DiagnosticStatus(
                    name=f"{name}: {subject}", level=level, message=text, hardware_id=boat
                )
                for subject, (level, text) in conditions.items()
            ]
        )
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
