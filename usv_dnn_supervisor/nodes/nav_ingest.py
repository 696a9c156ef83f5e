"""Takes navigation and the helm's orders, keeps the boat estimate, and says when a turn is due."""

import math
import time
from typing import Any

from usv_msgs import msg

from usv_dnn_supervisor.estimation.fix import Fix, Order
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.messages import from_message, to_message
from usv_dnn_supervisor.nodes.neighbours import pass_on
from usv_dnn_supervisor.nodes.pictures import Chart
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH
from usv_dnn_supervisor.supervisor.ingest import MOOS_NAVIGATION, HelmReport, Ingest

SAVE_S = 30.0


def _report(helm: Any) -> HelmReport:
    return HelmReport(
        *(helm.time, helm.time_warp, helm.vehicle, helm.behaviour, helm.acting),
        *(helm.epoch, helm.step),
        leg=from_message(Leg, helm.leg) if helm.following else None,
        sent=from_message(Settings, helm.sent) if helm.following else None,
        orders=[from_message(Order, order) for order in helm.orders],
        fixes=[from_message(Fix, fix) for fix in helm.fixes],
        may_retune=helm.may_retune,
        may_trim=helm.may_trim,
        trimming=helm.trimming,
    )


class NavIngest(SupervisorNode):
    """A shell around `supervisor.ingest.Ingest`."""

    NAME = "nav_ingest"

    def __init__(self, **options: Any) -> None:
        """Subscribes to the bridge, and to the sensors unless navigation comes through MOOS."""
        super().__init__(**options)
        config, source = self.config, MOOS_NAVIGATION
        self._approaches = self.publisher(topics.APPROACH)
        self._trim_situations = self.publisher(topics.TRIM_SITUATION)
        self._outcomes = self.publisher(topics.OUTCOME)
        self._boat = self.publisher(topics.BOAT)
        self._chart = Chart(self)
        if config.navigation != "moos" and not config.post_navigation:
            from usv_dnn_supervisor.nodes.sensor_feed import SensorFeed

            self._navigation = self.publisher(topics.NAVIGATION)
            source = SensorFeed(self, config, self._time, self._on_fix, self._on_flaw).source
        self._ingest = Ingest(
            config.boat_length,
            USUAL_LENGTH,
            config.state_path,
            self.health,
            time.monotonic(),
            source,
            permissions=Permissions(config.corridor, config.extra_passing),
        )
        self.subscribe(topics.HELM, self._on_helm)
        self.every(SAVE_S, self._ingest.save)

    def on_heartbeat(self) -> None:
        """Notices silence, and publishes the estimate and the pictures."""
        ingest, now = self._ingest, time.monotonic()
        ingest.tick(now)
        self.deaf = not ingest.hears_bridge(now)
        self._publish()
        self._chart.draw(ingest.fix, ingest.length)
        if ingest.vehicle and self._boat.get_subscription_count():
            self._boat.publish(to_message(msg.Boat, ingest.tracker.boat))

    def close(self) -> None:
        """Saves the profile."""
        self._ingest.close()

    def _time(self) -> float:
        return self._ingest.mission_time(time.monotonic())

    def _on_helm(self, helm: Any) -> None:
        self._ingest.hear_helm(_report(helm), time.monotonic())
        self._publish()

    def _on_fix(self, fix: Fix) -> None:
        if math.isfinite(sum(fix)):
            self._navigation.publish(to_message(msg.Fix, fix))
        self._ingest.hear_fix(fix, time.monotonic())
        self._publish()

    def _on_flaw(self, why: str) -> None:
        self._ingest.reject(why, time.monotonic())

    def _publish(self) -> None:
        while self._ingest.outcomes:
            turn, (_, error, level) = self._ingest.outcomes.popleft()
            outcome = msg.Outcome(turn=to_message(msg.Turn, turn), mean_error=error, level=level)
            self._outcomes.publish(outcome)
        while self._ingest.approaches:
            pass_on(self._approaches, *self._ingest.approaches.popleft())
        if asked := self._ingest.take_trim_situation():
            self._trim_situations.publish(to_message(msg.TrimSituation, asked))
