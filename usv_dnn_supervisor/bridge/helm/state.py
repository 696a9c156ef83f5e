"""What we know of the helm from its mail: whether it drives, and with which behaviours."""

import math
from collections.abc import Sequence
from dataclasses import replace

from usv_dnn_supervisor.bridge.helm.route_progress import RouteProgress
from usv_dnn_supervisor.bridge.ledger.accounts import shows_as
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos import can_act
from usv_dnn_supervisor.moos.files import trim_block
from usv_dnn_supervisor.moos.files.bhv import BehaviourFile, Block, WaypointBlock
from usv_dnn_supervisor.moos.protocol.helm_strings import BehaviourSettings, Birth, WaypointStatus

SILENCE_S = 3.0  # of MOOS time; the slowest helms tick once a second
SILENCE_REAL_S = 1.0


class HelmState:
    """The behaviours' file, if there is one, stands in for what the helm has not said."""

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        """With nothing heard. `blocks` are all those of the file."""
        self.file = blocks
        self.blocks = {b.behaviour.name: b for b in blocks if isinstance(b, WaypointBlock)}
        self.trim_block = trim_block.find_trim(BehaviourFile((), tuple(blocks)))
        self.state = ""  # as `IVPHELM_STATE` has it
        self.started: float | None = None  # MOOS time, if a MOOSDB saw it
        self.reroutes = 0
        self.forget()

    def forget(self) -> None:
        """What was heard so far was of another run of the helm."""
        self.ticks = 0  # on which it has decided, since it started or we connected
        self.active: tuple[str, ...] | None = None  # None while unknown, here and in the next
        self.variables: dict[str, str] | None = None
        self.described: dict[str, BehaviourSettings] = {}
        self.progress: dict[str, RouteProgress] = {}
        self.indices: dict[str, int] = {}  # of the waypoint that each behaviour last made for
        self.kinds = {block.value("name"): block.kind for block in self.file}
        self.shows_settings: bool | None = None  # false if it would have by now, had it been able
        self.flaw = ""  # of the helm itself, as something that it posts has shown
        self.ordered_speed, self.ordered_yaw = 0.0, math.nan
        self.trimmed = False  # our trim behaviour is active, which `active` leaves out
        self.weights: dict[str, float] = {}  # of the behaviours that were active while we trimmed
        self.ending: set[str] = set()  # those that stopped in this tick, and may be gone by its end
        self._spawned: set[str] = set()
        self.heard_start = False  # we have heard all its mail since its first tick
        self._stated_at = self.ticked_at = -math.inf

    @property
    def steering(self) -> list[str]:
        """The active behaviours that have a say in the course."""
        kinds = self.kinds
        return [n for n in self.active or () if not can_act.leaves_course_alone(kinds.get(n, ""))]

    @property
    def static_kinds(self) -> list[str]:
        """The known types of the behaviours that were not spawned from a template."""
        return [kind for name, kind in self.kinds.items() if name not in self._spawned]

    def obstacle(self) -> str:
        """What about the helm itself keeps us from helping any behaviour; empty if nothing."""
        hides_settings = self.shows_settings is False and self.progress
        return self.flaw or (can_act.OLD_HELM if hides_settings else "")

    def obstacles(self, name: str) -> can_act.Obstacles:
        """What keeps us from following or retuning this behaviour."""
        return can_act.obstacles(self.blocks.get(name), self._observed(name))

    def trim_obstacle(self, name: str) -> str:
        """What keeps us from trimming this behaviour's heading; empty if nothing."""
        return can_act.trim_obstacle(self.blocks.get(name), self.trim_block, self._observed(name))

    def present(self, now: float, warp: float) -> bool:
        """Whether a helm is running."""
        return _recent(self._stated_at, now, warp)

    def driving(self, now: float, warp: float) -> bool:
        """Whether it steers, and so hears updates."""
        return _recent(self.ticked_at, now, warp)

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
            self.ticked_at = -math.inf

    def hear_tick(self, now: float) -> None:
        """The helm has made a decision."""
        self.ticks += 1
        self.ticked_at, self.ending = now, set()
        if self.heard_start and self.ticks > 1 and self.variables is None:
            self.variables = {}  # it posts them at its first tick, if there are any

    def hear_start(self) -> None:
        """The helm is at its first tick, with its behaviours as their file has them."""
        stated_at = self._stated_at
        self.forget()
        self.active, self.shows_settings = (), False
        self.heard_start, self._stated_at = True, stated_at

    def hear_birth(self, birth: Birth) -> None:
        """Takes word of a new behaviour."""
        self.kinds[birth.behaviour] = birth.kind
        self._spawned = self._spawned - {birth.behaviour} | (
            {birth.behaviour} if birth.spawned else set()
        )

    def hear_heading(self, yaw: float, fix: Fix | None) -> None:
        """Takes the helm's own `DESIRED_HEADING`, with the newest fix."""
        self.ordered_yaw = yaw
        name, *others = self.steering or [""]
        own_course = not (others or self.trimmed)
        if fix and own_course and name in self.progress and name in self.described:
            self.progress[name].hear_order(yaw, self.described[name].behaviour, fix)

    def hear_active(self, names: tuple[str, ...]) -> None:
        """Takes the list of the behaviours that steer."""
        self.trimmed = trim_block.NAME in names
        names = tuple(name for name in names if name != trim_block.NAME)
        for name in set(self.active or ()) - set(names):
            self.ending.add(name)
            if name in self.progress:
                self.progress[name].interrupt()
            if name in self.blocks and self.blocks[name].value("reset_on_idle").lower() == "true":
                self.indices[name] = 0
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
        self.described[name], self.indices[name] = shown._replace(behaviour=behaviour), shown.index

    def hear_status(self, status: WaypointStatus, fix: Fix | None) -> None:
        """Takes a waypoint behaviour's report of where it is."""
        name = status.behaviour
        self.indices[name] = status.index
        if status.event == "completed":
            self.ending.add(name)
        if name not in self.progress:
            self.progress[name] = RouteProgress(from_the_start=self.heard_start)
        self.progress[name].hear(status, self.behaviour(name), fix)

    def reroute(self, name: str) -> None:
        """A behaviour's route, or its place on it, has been changed."""
        self.progress[name] = RouteProgress(from_the_start=False)
        self.reroutes += 1

    def lose_touch(self) -> None:
        """Mail has been missed. A new MOOSDB will not know the update variables, so those stay."""
        self.ticks, self.active, self.heard_start = 0, None, False
        self._stated_at = self.ticked_at = -math.inf
        for progress in self.progress.values():
            progress.interrupt()

    def _observed(self, name: str) -> can_act.Observed:
        variables, weight = self.variables, self.weights.get(name)
        return can_act.Observed(
            self.described.get(name),
            None if variables is None else self.variable(name),
            name in self._spawned,
            name in self.progress and self.progress[name].ignores_lead,
            None if variables is None else variables.get(trim_block.NAME) == trim_block.VARIABLE,
            self.weights.get(trim_block.NAME, 0.0) / weight if weight else 0.0,
        )


def _recent(then: float, now: float, warp: float) -> bool:
    return now - then < max(SILENCE_S / warp, SILENCE_REAL_S)
