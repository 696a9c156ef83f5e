"""Takes navigation and the helm's orders, keeps the boat estimate, and says when a turn is due."""

import heapq
import math
import time
from collections import deque
from typing import Any

from usv_msgs import msg

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.estimation.fix_check import NavigationCheck
from usv_dnn_supervisor.estimation.profile import profile_path
from usv_dnn_supervisor.guidance.behaviour import Leg
from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.health import SILENCE_S
from usv_dnn_supervisor.nodes.messages import from_message, to_message
from usv_dnn_supervisor.nodes.pictures import Chart
from usv_dnn_supervisor.nodes.profile_keeper import ProfileKeeper
from usv_dnn_supervisor.nodes.sensor_feed import SensorFeed
from usv_dnn_supervisor.runtime.parameters import USUAL_LENGTH
from usv_dnn_supervisor.supervisor.turn_tracker import TurnTracker

SAVE_S = 30.0


class NavIngest(SupervisorNode):
    """Turns `HelmReport`s and fixes into an `Approach` and an `Outcome` for each turn."""

    NAME = "nav_ingest"

    def __init__(self, **options: Any) -> None:
        """Subscribes to the bridge, and to the sensors if navigation comes from ROS."""
        super().__init__(**options)
        self._helm, self._helm_arrived = msg.HelmReport(time_warp=1.0), time.monotonic()
        self._vehicle, self._length = "", USUAL_LENGTH
        self._tracker = TurnTracker(self._length)
        self._keeper: ProfileKeeper | None = None
        self._turns: deque[Any] = deque(maxlen=2)  # a turn ends after the next one is decided
        self._learned = False

        self._approaches = self.publisher(topics.APPROACH)
        self._outcomes = self.publisher(topics.OUTCOME)
        self._boat = self.publisher(topics.BOAT)
        self._chart = Chart(self)
        self._source = "MOOS (NAV_X, NAV_Y, NAV_HEADING and NAV_SPEED)"
        self._from_moos = self.config.navigation == "moos"
        if not self._from_moos:
            self._navigation = self.publisher(topics.NAVIGATION)
            feed = SensorFeed(
                self, self.config, self._mission_time, self._on_sensor_fix, self._on_sensor_flaw
            )
            self._source = feed.source
        self._check = NavigationCheck(self._source, time.monotonic())
        self.subscribe(topics.HELM, self._on_helm)
        self.every(SAVE_S, self._save)

    def on_heartbeat(self) -> None:
        """Notices silence, and publishes the estimate and the pictures."""
        self._follow()
        if warning := self._check.heading.course.warning:
            self.health.warn("heading", warning)
        self._chart.draw(self._check.latest, self._length)
        if self._keeper:
            self._keeper.report()
            if self._boat.get_subscription_count():
                self._boat.publish(to_message(msg.Boat, self._tracker.boat))

    def close(self) -> None:
        """Saves the profile."""
        if self._keeper:
            self._keeper.close(self._tracker.profile if self._learned else None)

    def _save(self) -> None:
        if self._keeper and self._learned:
            self._keeper.keep(self._tracker.profile)

    def _meet(self, vehicle: str) -> None:
        self.close()
        self._keeper = ProfileKeeper(profile_path(self.config.state_path, vehicle), self.health)
        profile, self._length = self._keeper.saved, self.config.boat_length
        if math.isnan(self._length):
            self._length = profile.length if profile else USUAL_LENGTH
            if not profile:
                self.health.warn("length", f"boat_length is not set: taking {USUAL_LENGTH:g} m")
        self._vehicle, self._learned = vehicle, False
        self._tracker = TurnTracker(self._length, profile)

    def _on_helm(self, helm: Any) -> None:
        before, self._helm, self._helm_arrived = self._helm, helm, time.monotonic()
        if helm.vehicle and helm.vehicle != self._vehicle:
            self._meet(helm.vehicle)
        if self._from_moos and not (helm.vehicle and before.vehicle):
            # With no MOOSDB there can be no navigation, and the bridge has said so.
            self._check = NavigationCheck(self._source, self._helm_arrived)
        self._check.time_warp = helm.time_warp or 1.0
        if helm.epoch != before.epoch:
            self._break_off()
        self._follow()
        fixes = helm.fixes if self._from_moos else ()
        for heard in heapq.merge(helm.orders, fixes, key=lambda heard: heard.time):
            if isinstance(heard, msg.Order):
                self._check.heading.hear_order(heard.time, heard.yaw, heard.speed)
                self._tracker.hear_order(heard.time, heard.yaw)
            else:
                self._on_fix(from_message(Fix, heard))

    def _mission_time(self) -> float:
        since = time.monotonic() - self._helm_arrived
        return float(self._helm.time + since * self._check.time_warp)

    def _on_sensor_fix(self, fix: Fix) -> None:
        if math.isfinite(sum(fix)):
            self._navigation.publish(to_message(msg.Fix, fix))
        self._on_fix(fix)

    def _on_sensor_flaw(self, why: str) -> None:
        self._check.reject(why, time.monotonic())
        self._follow()

    def _on_fix(self, fix: Fix) -> None:
        self._check.hear(fix, time.monotonic())
        self._follow()
        situation = self._tracker.hear_fix(fix)
        self._publish_outcomes()
        if situation is None:
            return
        helm, self._learned = self._helm, True
        turn = msg.Turn(
            time=fix.time,
            behaviour=helm.behaviour,
            acting=helm.acting,
            epoch=helm.epoch,
            step=helm.step,
            leg=helm.leg,
        )
        self._turns.append(turn)
        self._approaches.publish(
            msg.Approach(turn=turn, situation=to_message(msg.Situation, situation))
        )

    def _follow(self) -> None:
        """Gives the tracker the helm's leg, or none while we must neither act nor learn."""
        now = time.monotonic()
        if fault := self._check.fault(now):
            self.health.error("navigation", fault)
        elif self._check.latest:
            self.health.ok("navigation", f"navigation is coming from {self._source}")
        if self._helm.following and now - self._helm_arrived < SILENCE_S and not fault:
            self._tracker.follow(from_message(Leg, self._helm.leg), self._helm.step)
        else:
            self._break_off()

    def _break_off(self) -> None:
        """A turn that is cut short has no outcome, unless it is the route's end that does so."""
        self._publish_outcomes()
        self._tracker.follow(None)
        self._turns = deque((turn for turn in self._turns if turn.leg.last), 2)
        self._publish_outcomes()
        self._turns.clear()

    def _publish_outcomes(self) -> None:
        for step, error, level in self._tracker.take_outcomes():
            if turn := {turn.step: turn for turn in self._turns}.get(step):
                self._outcomes.publish(msg.Outcome(turn=turn, mean_error=error, level=level))
