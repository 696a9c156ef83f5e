"""What we know of the helm from its mail: whether it drives, and with which behaviours."""

import math
from collections.abc import Sequence
from dataclasses import replace

from usv_dnn_supervisor.bridge.helm.route_progress import RouteProgress
from usv_dnn_supervisor.bridge.ledger.accounts import shows_as
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos.files.bhv import WaypointBlock
from usv_dnn_supervisor.moos.protocol.helm_strings import BehaviourSettings, WaypointStatus

SILENCE_S = 3.0  # of MOOS time; the slowest helms tick once a second
SILENCE_REAL_S = 1.0


class HelmState:
    """The behaviours' file, if there is one, stands in for what the helm has not said."""

    def __init__(self, blocks: Sequence[WaypointBlock] = ()) -> None:
        """With nothing heard."""
        self.blocks = {block.behaviour.name: block for block in blocks}
        self.state = ""  # as `IVPHELM_STATE` has it
        self.ticks = 0  # on which it has decided, since it started or we connected
        self.active: tuple[str, ...] | None = None  # None while unknown, here and in the next
        self.variables: dict[str, str] | None = None
        self.described: dict[str, BehaviourSettings] = {}
        self.progress: dict[str, RouteProgress] = {}
        self._heard_start = False
        self._stated_at = self._ticked_at = -math.inf

    def present(self, now: float, warp: float) -> bool:
        """Whether a helm is running."""
        return _recent(self._stated_at, now, warp)

    def driving(self, now: float, warp: float) -> bool:
        """Whether it steers, and so hears updates."""
        return _recent(self._ticked_at, now, warp)

    def behaviour(self, name: str) -> Behaviour | None:
        """A waypoint behaviour as the helm last showed it, with our values, or as in its file."""
        known = self.described.get(name) or self.blocks.get(name)
        return known.behaviour if known else None

    def variable(self, name: str) -> str:
        """The variable that a behaviour takes updates on; empty if none is known."""
        if self.variables is not None:
            return self.variables.get(name, "")
        return self.blocks[name].behaviour.update_variable if name in self.blocks else ""

    def status_variables(self) -> set[str]:
        """Where waypoint behaviours are known to report."""
        known = [block.status_variable for block in self.blocks.values()]
        return {*known, *(shown.status_variable for shown in self.described.values())} - {""}

    def exact(self, behaviour: Behaviour) -> Settings:
        """The settings that the helm shows, with the digits that it rounds off from the file."""
        if behaviour.name not in self.blocks:
            return behaviour.settings
        pairs = zip(self.blocks[behaviour.name].behaviour.settings, behaviour.settings, strict=True)
        return Settings(*(typed if shows_as(typed, shown) else shown for typed, shown in pairs))

    def hear_state(self, state: str, now: float) -> None:
        """Takes `IVPHELM_STATE`, which every tick begins with."""
        if state in ("STANDBY", "DISABLED"):  # said by the spare one of a pair of helms
            return
        self.state, self._stated_at = state, now
        if not state.startswith("DRIVE"):
            self._ticked_at = -math.inf

    def hear_tick(self, now: float) -> None:
        """The helm has made a decision."""
        self.ticks += 1
        self._ticked_at = now
        if self._heard_start and self.ticks > 1 and self.variables is None:
            self.variables = {}  # it posts them at its first tick, if there are any

    def hear_start(self) -> None:
        """The helm is at its first tick, with its behaviours as their file has them."""
        self.ticks, self.active, self.variables = 0, (), None
        self.described, self.progress, self._heard_start = {}, {}, True

    def hear_active(self, names: tuple[str, ...]) -> None:
        """Takes the list of the behaviours that steer."""
        for name in set(self.active or ()) - set(names):
            if name in self.progress:
                self.progress[name].interrupt()
        self.active = names

    def hear_variables(self, variables: dict[str, str]) -> None:
        """Takes the update variables; a behaviour that has lost its own is gone."""
        for name in (self.variables or {}).keys() - variables.keys():
            self.described.pop(name, None)
            self.progress.pop(name, None)
        self.variables = variables

    def hear_settings(self, shown: BehaviourSettings) -> None:
        """Takes a waypoint behaviour's description of itself."""
        name = shown.behaviour.name
        before = self.behaviour(name) if name in self.progress else None
        if before and before.points != shown.behaviour.points:
            self.reroute(name)
        behaviour = replace(shown.behaviour, settings=self.exact(shown.behaviour))
        self.described[name] = shown._replace(behaviour=behaviour)

    def hear_status(self, status: WaypointStatus, fix: Fix | None) -> None:
        """Takes a waypoint behaviour's report of where it is."""
        name = status.behaviour
        if name not in self.progress:
            self.progress[name] = RouteProgress(from_the_start=self._heard_start)
        self.progress[name].hear(status, self.behaviour(name), fix)

    def reroute(self, name: str) -> None:
        """A behaviour's route, or its place on it, has been changed."""
        self.progress[name] = RouteProgress(from_the_start=False)

    def lose_touch(self) -> None:
        """Mail has been missed. A new MOOSDB will not know the update variables, so those stay."""
        self.ticks, self.active, self._heard_start = 0, None, False
        self._stated_at = self._ticked_at = -math.inf
        for progress in self.progress.values():
            progress.interrupt()


def _recent(then: float, now: float, warp: float) -> bool:
    return now - then < max(SILENCE_S / warp, SILENCE_REAL_S)
