"""A boat's MOOS programs around one `Database`: the helm, the autopilot and the navigation."""

from usv_dnn_supervisor.bridge.navigation import posts_of
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.sim.community.database import Database
from usv_dnn_supervisor.sim.community.helm import NAME as HELM
from usv_dnn_supervisor.sim.community.helm import SimulatedHelm
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

NAME = "uSimMarine"


def navigation_posts(voyage: SteppedVoyage, time: float) -> list[Message]:
    """`NAV_*`, as the boat's navigation last had it."""
    return [wire.post(key, value, time, NAME) for key, value in posts_of(voyage.fix).items()]


class Programs:
    """They go from event to event, with no sockets and no real clock.

    Until the helm first drives, the boat is held at its start and the voyage's time stands still,
    so that the voyage is the one that a batch would sail.
    """

    def __init__(
        self,
        scenario: Scenario,
        database: Database,
        template: Behaviour | None = None,
        *,
        trim: bool = False,
    ) -> None:
        """The helm is parked. With `trim`, its mission has the trim block."""
        self._scenario, self._template, self._trim = scenario, template, trim
        self.voyage = SteppedVoyage(scenario)
        self.helm = SimulatedHelm(self.voyage, database, template, trim=trim)
        self.database = database
        database.join(NAME)
        self.start_time = database.time  # MOOS time when the voyage's was 0
        self._held = True

    @property
    def next_time(self) -> float:
        """The MOOS time of the next event."""
        if self._held:
            return self.start_time + 1 / self._scenario.boat.helm_rate
        return self.start_time + self.voyage.next_event_time

    def post(self, variable: str, value: float | str) -> None:
        """Posts as an operator would."""
        self.database.take(NAME, wire.post(variable, value, self.database.time, "operator"))

    def deploy(self) -> None:
        """Starts the mission."""
        self.post("DEPLOY", "true")
        self.post("MOOS_MANUAL_OVERRIDE", "false")

    def restart_moosdb(self) -> None:
        """Moves the programs to an empty database."""
        self.database = Database(self.database.community, self.database.time)
        self.database.join(NAME)
        self.helm.connect(self.database)

    def restart_helm(self, behaviour: Behaviour | None = None) -> None:
        """Starts the helm anew from its file or another. It hears the last posts again."""
        self.database.leave(HELM)
        self.voyage.restart_route(behaviour or self._scenario.behaviour)
        self.helm = SimulatedHelm(self.voyage, self.database, self._template, trim=self._trim)

    def step(self) -> Event | None:
        """The next event, with all that the programs post at it; None while the boat is held."""
        voyage, state = self.voyage, self.voyage.state
        self.database.keep_time(self.next_time)
        self.helm.read_mail()
        if self._held and self.helm.driving:
            self._held, self.start_time = False, self.database.time
            return None
        if self._held:
            self.start_time = self.database.time
            self.helm.tick(lambda: None)
            event = None
        elif state["next_helm"] < state["next_step"]:
            return self.helm.tick(voyage.advance)
        else:
            event = voyage.advance(voyage.next_event_time)
            self._post_controls()
        if event != Event.TIME_UP:
            for message in navigation_posts(voyage, self.database.time):
                self.database.take(NAME, message)
        return event

    def _post_controls(self) -> None:
        for name in ("desired_rudder", "desired_thrust"):
            value, time = self.voyage.state[name], self.database.time
            self.database.take(NAME, wire.post(name.upper(), value, time, "pMarinePID"))
