"""One boat, stepped event by event as plain Python: for the live vessel, and to replay updates."""

import math
from enum import IntEnum

import numpy as np

from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.measures import Measures
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.sim.batch.fleet import measures_of
from usv_dnn_supervisor.sim.physics import step
from usv_dnn_supervisor.sim.physics.records import LEG, Record, by_attribute, pack
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario


class Event(IntEnum):
    """Why `Voyage.advance` came back."""

    TIME_UP = step.TIME_UP
    FIX = step.FIX
    ORDER = step.ORDER  # a tick of the helm, driving or not
    MOVED_ON = step.MOVED_ON  # a tick at which it reached a waypoint, and steered for the next
    FINISHED = step.FINISHED  # a tick at which it reached the last


class SteppedVoyage:
    """A boat under its helm. `state` has the fields of `records.STATE`, by name."""

    def __init__(self, scenario: Scenario) -> None:
        """The boat at its start, at time 0, with the helm driving."""
        setups, states = pack([scenario])
        self.state: Record = states[0]
        [self._setup], [self._state] = by_attribute(setups), by_attribute(states)
        self._closest: list[float] = []
        self.behaviour = scenario.behaviour
        self.restart_route(scenario.behaviour)

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return float(self.state["time"])

    @property
    def next_event_time(self) -> float:
        """Nothing happens before this."""
        return float(min(self.state["next_step"], self.state["next_helm"]))

    @property
    def fix(self) -> Fix:
        """What navigation last said."""
        names = ("time", "fix_x", "fix_y", "fix_yaw", "fix_speed")
        return Fix(*(float(self.state[name]) for name in names))

    @property
    def settings(self) -> Settings:
        """The helm's settings as they are now."""
        return self.behaviour.settings

    @property
    def measures(self) -> Measures:
        """The score so far."""
        return measures_of(self.state, self._closest)

    def advance(self, until: float = math.inf) -> Event:
        """Sails on to the next fix or tick of the helm, but not past `until`."""
        event = Event(step.advance(self._setup, self._state, self._legs, float(until)))
        if event in (Event.MOVED_ON, Event.FINISHED):
            if self.step > self._first_step:
                self._closest[-1] = float(self.state["closest_left"])
            self._closest.append(float(self.state["closest_behind"]))
            self.step += 1
            self._lay_legs()
        return event

    def update(self, behaviour: Behaviour) -> None:
        """Takes new settings, radii or speed from the next tick on, and keeps its place."""
        self.state["updates"] += behaviour.settings != self.behaviour.settings
        self.behaviour = behaviour
        self._lay_legs()

    def restart_route(self, behaviour: Behaviour, at_step: int = 0) -> None:
        """Begins a behaviour from where the boat is, as a new route or a restarted helm does."""
        self.behaviour = behaviour
        self.step = self._first_step = at_step  # waypoints reached so far
        self._origin = (self.fix.x, self.fix.y)
        self.state["nearest"] = self.state["closest_ahead"] = math.inf
        self.state["finished"] = False
        self._lay_legs()
        self.drive(driving=True)

    def drive(self, *, driving: bool) -> None:
        """Starts or stops the helm; stopped, it orders no speed and nothing is scored."""
        self.state["driving"] = driving and not self.state["finished"]
        if not driving:
            self.state["desired_speed"], self.state["nearest"] = 0.0, math.inf

    def actuate(self, rudder: float, thrust: float) -> None:
        """Hands the hull to an autopilot outside; from now on ours does nothing."""
        self.state["next_autopilot"] = math.inf
        self.state["desired_rudder"], self.state["desired_thrust"] = rudder, thrust

    def _lay_legs(self) -> None:
        """The step needs only the active leg and the next, so a route may be endless."""
        legs = [self.behaviour.leg(self.step + ahead, self._origin) for ahead in (0, 1)]
        self._legs = by_attribute(np.array(legs, LEG))
        self.state["leg"], self.state["settings"] = 0, self.behaviour.settings
