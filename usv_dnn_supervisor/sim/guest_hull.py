"""One of our hulls in place of `uSimMarine`, under a real helm and autopilot."""

import math
import time

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.moos import wire
from usv_dnn_supervisor.moos.client import Client
from usv_dnn_supervisor.sim.boat import Boat
from usv_dnn_supervisor.sim.programs import navigation_posts
from usv_dnn_supervisor.sim.scenario import Scenario, Sea, Start
from usv_dnn_supervisor.sim.voyage import Event, Voyage

NAME = "usv_hull"
RUDDER, THRUST = "DESIRED_RUDDER", "DESIRED_THRUST"
HELD_PERIOD_S = 0.25  # between posts of the start position


class GuestHull:
    """Takes rudder and thrust, and posts `NAV_*`. It lies at its start until it gets thrust."""

    def __init__(self, boat: Boat, start: Start, sea: Sea, time_warp: float) -> None:
        """Compiles what it needs, so make it before connecting."""
        self._warp = time_warp
        self.voyage = Voyage(Scenario(boat, Behaviour("none", (start[:2],), 0.0), start, sea))
        self.voyage.drive(driving=False)
        self.voyage.actuate(0.0, 0.0)
        self.voyage.advance(0.0)
        self._controls = {RUDDER: 0.0, THRUST: 0.0}

    def run(self, client: Client) -> None:
        """Sails until the connection is lost, and then raises `OSError`."""
        voyage = self.voyage
        client.send([wire.subscription(variable) for variable in (RUDDER, THRUST, "NAV_X")])
        while not self._controls[THRUST]:
            self._take_mail(client, self._now() + HELD_PERIOD_S)
            client.send(navigation_posts(voyage, self._now()))
        start_time = self._now()
        while True:
            self._take_mail(client, start_time + voyage.next_event_time)
            voyage.actuate(self._controls[RUDDER], self._controls[THRUST])
            if voyage.advance(voyage.next_event_time) == Event.FIX:
                client.send(navigation_posts(voyage, start_time + voyage.time))

    def _take_mail(self, client: Client, until: float) -> None:
        while True:
            left = (until - self._now()) / self._warp
            for message in client.receive(max(left, 0.0)):
                if message.key in self._controls and math.isfinite(message.number):
                    self._controls[message.key] = message.number
                fresh = message.time > until - wire.SILENCE_S
                if message.key == "NAV_X" and message.source != NAME and fresh:
                    raise ConnectionError(f"{message.source!r} posts NAV_X too; stop it first")
            if left <= 0:
                return

    def _now(self) -> float:
        return time.time() * self._warp
