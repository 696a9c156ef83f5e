"""The node that speaks MOOS: it reports the helm, and posts the decisions and the restores."""

import math
import time
from pathlib import Path
from typing import Any

from usv_msgs import msg

from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.core import Bridge, BridgeReport
from usv_dnn_supervisor.bridge.helm.status import HelmStatus
from usv_dnn_supervisor.bridge.relay import Relay
from usv_dnn_supervisor.bridge.service import Service
from usv_dnn_supervisor.bridge.trimmer import Advice
from usv_dnn_supervisor.bridge.turn_plans import TurnDecision
from usv_dnn_supervisor.estimation.fix import Fix, Order
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.guidance.trim import Trim
from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.moos.protocol.client import client_type
from usv_dnn_supervisor.moos.protocol.socket_client import NameTakenError
from usv_dnn_supervisor.moos.voyage_record import OUTCOME, OutcomeRecord
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.health import Watchdog
from usv_dnn_supervisor.nodes.messages import from_message, to_message
from usv_dnn_supervisor.runtime.tally import Tally

TICK_S = 0.25  # between steps, while no mail comes to make them
DISCOVERY_S = 5.0  # once the other nodes are heard, the trim node is by then
QUIET_S = 0.7  # after so long, a report goes out at the next mail or tick whatever happens
# Of MOOS time, between two reports with fixes. Each wakes the other process, which is most of our
# cost. Until the turn is decided, any fix may make it due; after that, trim needs one a second.
GATHER_S, GATHER_DECIDED_S = 0.04, 0.45


def _standing(report: BridgeReport) -> object:
    """What the other nodes must hear of at once."""
    return report.status, report.epoch, report.held, report.sent, report.trimming


class MoosBridge(SupervisorNode):
    """A shell around `bridge.core.Bridge`."""

    NAME = "moos_bridge"

    def __init__(self, **options: Any) -> None:
        """Starts connecting."""
        super().__init__(**options)
        config = self.config
        blocks = read_bhv(Path(config.bhv).expanduser()).blocks if config.bhv else ()
        connect = client_type(config.moos_client)
        clock = MoosClock(config.time_warp, time.time() - time.monotonic())
        self._bridge = Bridge(clock, config.state_path, config.moos_port, blocks, time.time_ns())
        self._service = Service(self._bridge, self._tell)
        self._watchdog, self._tally = Watchdog(), Tally()
        self._reports, self._routes = self.publisher(topics.HELM), self.publisher(topics.ROUTE)
        self._orders, self._receipts = self.publisher(topics.ORDERS), self.publisher(topics.RECEIPT)
        self._message = msg.HelmReport()  # used again and again, as it is costly to make
        self._fixes: list[Fix] = []  # this and the next are gathered for the next report
        self._heard_orders: list[Order] = []
        self._leg: object = None  # what the message has of it
        self._last = BridgeReport(HelmStatus(), False, 0, 0.0)
        self._route: object = None
        self._told_at = self._news_at = self._deaf_at = 0.0
        self._unheard, self._found_trim = True, False
        self._acted = self._closing = False

        self.subscribe(topics.DECISION, self._on_decision)
        self._trims = self.subscribe(topics.TRIM, self._on_trim).topic_name
        self.subscribe(topics.HEALTH, self._on_health)
        self.subscribe(topics.TURN_RESULT, self._on_result)
        if config.post_navigation and config.navigation != "moos":
            self._read_sensors()
        self._ticks = self.every(TICK_S, self._on_tick)
        self.on_reconfigure()
        self._service.start(connect, config.moos_host, config.moos_port)

    def on_heartbeat(self) -> None:
        """Looks after the connections, and has the timer run unless mail keeps coming."""
        self._service.check()
        self.deaf, now = not self._watchdog.hears_all, time.monotonic()
        self._deaf_at = now if self.deaf else self._deaf_at
        self._found_trim = self._found_trim or self.count_publishers(self._trims) > 0
        self._bridge.has_trim_network = self._found_trim or now - self._deaf_at < DISCOVERY_S
        if now - self._service.mail_at < TICK_S:
            self._ticks.cancel()
        elif self._ticks.is_canceled():
            self._ticks.reset()
        self._on_tick()

    def on_reconfigure(self) -> None:
        """Switches the mode, retuning or trim."""
        with self._service.event() as bridge:
            bridge.may_retune, bridge.may_trim = self.config.retune, self.config.trim
            bridge.active, bridge.fault = self.config.mode == "active", self._fault()

    def close(self) -> None:
        """Puts the mission's settings back, or says that they are still owed."""
        with self._service.event() as bridge:
            retuned, self._closing = bridge.owed, True
            for order in bridge.gate.stop(self._time()) if bridge.relay else ():
                self._orders.publish(to_message(msg.Order, order))
        owed = self._service.close()
        for line in self._tally.lines():
            self.get_logger().info(line)
        if owed:
            self.get_logger().warning(
                f"the helm has not confirmed the mission's settings for {', '.join(owed)}; they "
                f"are kept in {self._bridge.store.path}, and the next start will put them back"
            )
        elif retuned:
            self.get_logger().info("the helm has confirmed that the mission's settings are back")

    def _read_sensors(self) -> None:
        """In this process, so that nothing that befalls the networks can leave the helm blind."""
        from usv_dnn_supervisor.nodes.sensor_feed import SensorFeed

        self._navigation = self.publisher(topics.NAVIGATION)
        feed = SensorFeed(self, self.config, self._time, self._on_fix, self._on_flaw)
        self._bridge.relay = Relay(feed.source, time.monotonic())

    def _time(self) -> float:
        return self._bridge.clock.time(time.monotonic())

    def _fault(self) -> str:
        return self._watchdog.fault() or "nav_ingest is not running" * self._unheard

    def _on_decision(self, decision: Any) -> None:
        turn, plan = decision.turn, from_message(Plan, decision.plan)
        own, ours = decision.mission_forecast, decision.forecast
        decision = TurnDecision(
            *(turn.epoch, turn.step, plan, decision.retune, decision.reason),
            *(own.level, ours.level, own.mean_error, ours.mean_error, turn.time),
        )
        with self._service.event() as bridge:
            bridge.decide(decision)

    def _on_trim(self, trim: Any) -> None:
        with self._service.event() as bridge:
            bridge.advise(Advice(trim.time, trim.epoch, trim.step, from_message(Trim, trim)))

    def _on_result(self, result: Any) -> None:
        outcome, expected = result.outcome, result.predicted
        record = OutcomeRecord(
            *(outcome.turn.behaviour, outcome.turn.step, result.retuned),
            *(outcome.level, outcome.mean_error, expected.level, expected.mean_error),
        )
        with self._service.event() as bridge:
            bridge.note(OUTCOME, record.text())
            self._tally.hear_outcome(record)

    def _on_fix(self, fix: Fix) -> None:
        with self._service.event() as bridge:
            bridge.navigate(fix, time.monotonic())
        if math.isfinite(sum(fix)):
            self._navigation.publish(to_message(msg.Fix, fix))

    def _on_flaw(self, why: str) -> None:
        with self._service.event() as bridge:
            if bridge.relay:
                bridge.relay.reject(why, time.monotonic())

    def _on_health(self, status: Any) -> None:
        self._watchdog.hear(status)
        if self._unheard or self._fault() != self._bridge.fault:
            self._on_tick()

    def _on_tick(self) -> None:
        # ROS finds each topic's other end separately, so a node can be alive and not hear us yet.
        self._unheard = not self._reports.get_subscription_count()
        with self._service.event() as bridge:
            bridge.fault = self._fault()

    def _tell(self, report: BridgeReport) -> None:
        if not self._closing:
            self._bridge.fault = self._fault()  # for the next step
            self._tally.hear(report)
            self._tell_connection()
            self._tell_health(report)
        self.mute = isinstance(self._service.loss, NameTakenError)
        if self.mute:
            return  # the first supervisor may share our namespace
        last = self._last
        self._fixes += report.fixes
        if report.status.leg and not last.status.leg:
            self._publish(last)  # nothing may be learned from what came before the leg
        self._heard_orders += report.orders
        stopped = self._closing and self._bridge.relay  # its last word was to stop
        if report.orders and not stopped and self._orders.get_subscription_count():
            for order in report.orders:
                self._orders.publish(to_message(msg.Order, order))
        for decision, _, retuned, reason in report.receipts:
            turn = {"time": decision.time, "epoch": decision.epoch, "step": decision.step}
            self._receipts.publish(msg.Receipt(**turn, retuned=retuned, reason=reason))

        now, self._last = time.monotonic(), report
        unchanged = _standing(report) == _standing(last)
        # An order is of use only with the next fix, so it waits for one if those come from MOOS.
        from_moos = self.config.navigation == "moos" or self._bridge.relay
        news = self._fixes if from_moos else self._heard_orders
        gather = GATHER_DECIDED_S if from_moos and report.decided else GATHER_S
        if news and abs(news[-1].time - self._news_at) >= gather:
            self._news_at = news[-1].time
        elif unchanged and now - self._told_at < QUIET_S:
            return
        self._publish(report)

    def _publish(self, report: BridgeReport) -> None:
        status, message = report.status, self._message
        message.fixes = [to_message(msg.Fix, fix) for fix in self._fixes]
        message.orders = [to_message(msg.Order, order) for order in self._heard_orders]
        self._fixes, self._heard_orders, self._told_at = [], [], time.monotonic()
        message.time, message.time_warp = report.time, self._bridge.clock.warp
        message.vehicle = self._bridge.vehicle if self._service.connected else ""
        message.behaviour, message.reason = status.name, status.reason
        message.following, message.acting = status.leg is not None, report.acting
        message.epoch, message.step = report.epoch, status.step
        message.may_retune, message.may_trim = status.may_retune, status.may_trim
        message.trimming = report.trimming
        if self._leg != (leg := (status.leg, report.held, report.sent)):
            self._leg = leg
            message.leg, message.held, message.sent = (
                to_message(kind, record) if status.leg else kind()
                for kind, record in zip((msg.Leg, msg.Settings, msg.Settings), leg, strict=True)
            )
        self._tell_route(report)
        self._reports.publish(message)

    def _tell_route(self, report: BridgeReport) -> None:
        behaviour = report.status.behaviour
        route = (behaviour.name, behaviour.points, behaviour.repeats > 0) if behaviour else ()
        if route != self._route:
            self._route = route
            name, points, closed = route or ("", (), False)
            x, y = [x for x, _ in points], [y for _, y in points]
            self._routes.publish(msg.Route(behaviour=name, x=x, y=y, closed=closed))

    def _tell_connection(self) -> None:
        place, loss = f"{self.config.moos_host}:{self.config.moos_port}", self._service.loss
        if isinstance(loss, NameTakenError):
            self.health.warn("moosdb", f"another supervisor is on {place}; waiting until it ends")
        elif loss:
            self.health.warn("moosdb", f"waiting for a MOOSDB on {place}: {loss.strerror or loss}")
        elif self._service.connected:
            self.health.ok("moosdb", f"connected to {self._bridge.vehicle!r} on {place}")

    def _tell_health(self, report: BridgeReport) -> None:
        status = report.status
        self._acted |= report.acting
        if self._bridge.owed and not self._acted:
            self.get_logger().info("an earlier run left the helm retuned; restoring it", once=True)
        if self._bridge.relay and (fault := self._bridge.relay.fault(time.monotonic())):
            self.health.error("navigation", f"{fault}; the helm gets none, and `orders` say stop")
        elif "navigation" in self.health.conditions:
            self.health.ok("navigation", "navigation is sound, and goes to the helm")
        if status.reason and not status.routine:
            self.health.warn("helm", status.reason)
        elif self._bridge.vehicle:
            prefix = f"following {status.name!r}: " if status.leg else "standing by: "
            self.health.ok("helm", prefix + (status.reason or "active mode"))
        for subject, warning in self._bridge.warnings().items():
            if warning:
                self.health.warn(subject, warning)
            elif subject in self.health.conditions:
                self.health.ok(subject, f"the {subject} is in order again")
