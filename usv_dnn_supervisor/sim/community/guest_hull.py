"""One of our hulls in place of `uSimMarine`, under a real helm and autopilot."""

import math
import time

from usv_dnn_supervisor.bridge.clock import warp_of
from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.client import Client
from usv_dnn_supervisor.moos.text import excerpt
from usv_dnn_supervisor.sim.community.programs import navigation_posts
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage
from usv_dnn_supervisor.sim.scenarios.boat import Boat
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea, Start

NAME = "usv_hull"
RUDDER, THRUST = "DESIRED_RUDDER", "DESIRED_THRUST"
HELD_PERIOD_S = 0.25  # between posts of the start position


class GuestHull:
    """Takes rudder and thrust, and posts `NAV_*`. It lies at its start until it gets thrust."""

    def __init__(self, boat: Boat, start: Start, sea: Sea) -> None:
        """The hull at its start, with no helm."""
        self.voyage = SteppedVoyage(
            Scenario(boat, Behaviour("none", (start[:2],), 0.0), start, sea)
        )
        self.voyage.drive(driving=False)
        self.voyage.actuate(0.0, 0.0)
        self.voyage.advance(0.0)
        self._controls = {RUDDER: 0.0, THRUST: 0.0}
        self._warp = math.nan

    def run(self, client: Client) -> None:
        """Sails until the connection is lost, and then raises `OSError`."""
        voyage = self.voyage
        # NAV_X comes first, so that we know of a real boat's navigation before we post ours.
        client.send([wire.subscription(key) for key in ("NAV_X", RUDDER, THRUST, "DB_TIME")])
        while math.isnan(self._warp):
            self._hear(client.receive(HELD_PERIOD_S))
        while not self._controls[THRUST]:
            client.send(navigation_posts(voyage, self._now()))
            self._listen(client, self._now() + HELD_PERIOD_S)
        start_time = self._now()
        while True:
            self._listen(client, start_time + voyage.next_event_time)
            voyage.actuate(self._controls[RUDDER], self._controls[THRUST])
            if voyage.advance(voyage.next_event_time) == Event.FIX:
                client.send(navigation_posts(voyage, start_time + voyage.time))

    def _listen(self, client: Client, until: float) -> None:
        left = math.inf
        while left > 0:
            left = max(until - self._now(), 0.0) / self._warp
            self._hear(client.receive(left))

    def _hear(self, mail: list[wire.Message]) -> None:
        for message in mail:
            if message.key in self._controls and math.isfinite(message.number):
                self._controls[message.key] = message.number
            elif message.key == "DB_TIME" and math.isnan(self._warp):
                self._warp = warp_of(message.time, time.time()) or 1.0
            elif message.key == "NAV_X" and message.source != NAME:
                source = excerpt(message.source)
                raise InputError(f"{source} has posted NAV_X; start the mission without it")

    def _now(self) -> float:
        return time.time() * self._warp
