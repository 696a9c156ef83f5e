"""The simulated vessel: a scenario sailed in warped real time, behind the embedded MOOSDB."""

import math
import time
from collections.abc import Callable

import numpy as np

from usv_dnn_supervisor.sim.batch.fleet import TRACK, Fleet, legs_of
from usv_dnn_supervisor.sim.batch.sailing import Result
from usv_dnn_supervisor.sim.community.database import Database
from usv_dnn_supervisor.sim.community.moosdb import MoosDb
from usv_dnn_supervisor.sim.community.programs import Programs
from usv_dnn_supervisor.sim.community.voyage import Event
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

LATE_S = 0.05  # of MOOS time; we make up no more than this, since a rush would starve the clients
WAKE_S = 0.1
_COLUMNS = TRACK.names or ()
FAREWELL_S = 3.0  # of MOOS time after the last waypoint, in which clients hear of it


class Vessel:
    """Serves its clients on the caller's thread, and only while one of its methods runs."""

    def __init__(
        self,
        scenario: Scenario,
        time_warp: float = 1.0,
        name: str = "alpha",
        port: int = 0,
        *,
        trim: bool = False,
    ) -> None:
        """Listens at once, on loopback, with the helm parked; port 0 is any free one.

        With `trim`, its mission has the trim block.
        """
        self._scenario, self._warp = scenario, time_warp
        self.programs = Programs(scenario, Database(name, time.time() * time_warp), trim=trim)
        self._server = MoosDb(self.programs.database, port)
        self.port = self._server.port
        self._offset = self.programs.database.time - time.monotonic() * time_warp

    def __enter__(self) -> "Vessel":
        """The vessel itself."""
        return self

    def __exit__(self, *_: object) -> None:
        """Drops its clients and stops listening."""
        self._server.close()

    def wait_for_supervisor(self, timeout: float) -> bool:
        """Serves until a supervisor says that all its nodes are ready; False if none does."""
        values = self.programs.database.values
        return self.serve(
            lambda: "USV_READY" in values and values["USV_READY"].text == "true", timeout
        )

    def restart_moosdb(self) -> None:
        """Drops every client and forgets every variable, while the boat sails on."""
        self._server.close()
        self.programs.restart_moosdb()
        self._server = MoosDb(self.programs.database, self.port)

    def idle(self, seconds: float) -> None:
        """Serves for so many real seconds."""
        self.serve(lambda: False, seconds)

    def serve(self, until: Callable[[], bool], timeout: float = math.inf) -> bool:
        """Serves until the condition holds, or `timeout` real seconds pass; says which."""
        deadline = time.monotonic() + timeout
        while not until():
            if time.monotonic() >= deadline:
                return False
            self._next()
        return True

    def sail(self) -> Result:
        """Deploys, and sails as a batch would: to the end, or once round an endless route."""
        voyage, rows = self.programs.voyage, []
        steps = len(legs_of(self._scenario))
        deadline = float(Fleet([self._scenario]).voyages["deadline"][0])
        self.programs.deploy()
        while voyage.step < steps and not voyage.state["finished"] and voyage.time < deadline:
            if self._next() == Event.FIX:
                known = {"step": voyage.step, **voyage.settings._asdict()}
                known["trimmed"] = voyage.time < voyage.state["advised_until"]
                rows.append(tuple(known[n] if n in known else voyage.state[n] for n in _COLUMNS))
        finished = voyage.step >= steps or bool(voyage.state["finished"])
        result = Result(voyage.measures, finished, np.array(rows, TRACK))
        self.idle(FAREWELL_S / self._warp)
        return result

    def _next(self) -> Event | None:
        """Serves until the next event is due, or for a while if it is far off."""
        due = self.programs.next_time
        self._server.serve(min(max(due - self._now(), 0.0) / self._warp, WAKE_S))
        late = self._now() - due
        if late < 0:
            return None
        self._offset -= max(late - LATE_S, 0.0)
        return self.programs.step()

    def _now(self) -> float:
        return self._offset + time.monotonic() * self._warp
