"""The bridge as a whole: events go in, and `step` says what follows from them.

Nothing here reacts to one event. Each step works out afresh which settings the helm should have,
and those are the mission's own unless every condition for acting holds.
"""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from usv_dnn_supervisor.bridge import navigation
from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.connection import Connection
from usv_dnn_supervisor.bridge.display import TurnDecision
from usv_dnn_supervisor.bridge.helm.state import HelmState
from usv_dnn_supervisor.bridge.helm.status import HelmStatus, lack, status_of, unaddressable
from usv_dnn_supervisor.bridge.ledger.store import LedgerStore
from usv_dnn_supervisor.bridge.turn_plans import Allowance, TurnPlans
from usv_dnn_supervisor.bridge.writers import OtherWriters
from usv_dnn_supervisor.estimation.fix import Fix
from usv_dnn_supervisor.guidance.envelope import violation
from usv_dnn_supervisor.moos.files.bhv import WaypointBlock
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.moos.text import excerpt

HEARTBEAT_S = 1.0  # of MOOS time, as `pDeadManPost` counts it


class BridgeReport(NamedTuple):
    """What a step has to tell."""

    status: HelmStatus  # its reason is why we do not act, if we do not
    acting: bool
    epoch: int
    time: float  # MOOS time
    fixes: Sequence[Fix] = ()
    orders: Sequence[navigation.Order] = ()
    posts: Sequence[Message] = ()  # to be sent at once, in this order


class Bridge:
    """`now` is always a steady clock, in real seconds. Call `step` after each event, and often."""

    def __init__(
        self,
        clock: MoosClock,
        state_dir: Path,
        port: int,
        blocks: Sequence[WaypointBlock] = (),
        first_epoch: int = 0,
    ) -> None:
        """In shadow mode, with no connection."""
        self.active = False  # else in shadow mode
        self.fault = ""  # of the other nodes; while there is one we neither follow nor act
        self.vehicle = ""
        self.clock, self.store = clock, LedgerStore(state_dir, port)
        self._ledger = self.store.ledger
        self._helm, self._writers = HelmState(blocks), OtherWriters()
        self._turns, self._allowance = TurnPlans(first_epoch), Allowance()
        self._connection: Connection | None = None
        self._status, self._acting = HelmStatus(), False
        self._heartbeat_at = math.inf  # in MOOS time; there is none until we are first active

    @property
    def owed(self) -> list[str]:
        """The behaviours that are owed a restore."""
        return list(self._ledger.owed)

    def connect(self, vehicle: str) -> None:
        """There is a new connection, to this vehicle's MOOSDB."""
        if self.vehicle not in ("", vehicle):
            self._helm, self._writers = HelmState(list(self._helm.blocks.values())), OtherWriters()
        self.disconnect()
        self.vehicle = vehicle
        self.store.open(vehicle)
        self._connection = Connection(
            vehicle, self._helm, self._writers, self.clock, self.store, self._allowance
        )

    def disconnect(self) -> None:
        """The connection is lost, and with it all that was waiting to be sent."""
        self._connection = None
        self.clock.forget()
        self._helm.lose_touch()
        self._writers.listen_again()
        self._ledger.doubt()

    def hear(self, mail: Iterable[Message], now: float) -> None:
        """Takes mail from the connection."""
        if self._connection:
            for message in mail:
                self._connection.hear(message, now)

    def decide(self, decision: TurnDecision) -> None:
        """Takes a decision; one that is not for the coming turn is dropped."""
        if self._connection and self._turns.decide(decision.epoch, decision.step, decision.plan):
            self._connection.display.show_decision(decision, self._status, acting=self._acting)

    def navigate(self, fix: Fix) -> None:
        """Posts a fix from outside MOOS as `NAV_*`."""
        if self._connection and self._connection.caught_up and math.isfinite(sum(fix[1:])):
            for variable, value in navigation.posts_of(fix).items():
                self._connection.outbox.post(variable, value)

    def can_restore(self, now: float) -> bool:
        """Whether a restore is owed that the helm can be expected to confirm."""
        return bool(self.owed) and self._helm.driving(now, self.clock.warp)

    def leave(self, now: float) -> None:
        """We are about to exit, whatever is still owed."""
        if self._connection and self._connection.caught_up:
            for name in self.owed:
                self._connection.retuner.take_back(name, now)

    def step(self, now: float) -> BridgeReport:
        """Does what is due."""
        connection, time = self._connection, self.clock.time(now)
        live = connection if connection and connection.caught_up else None
        self._status = (
            self._stand(live, now) if live else HelmStatus("waiting for the helm", routine=True)
        )
        self._acting = self._status.leg is not None and not self._status.reason
        self._turns.follow(self._status, acting=self._acting)
        report = BridgeReport(self._status, self._acting, self._turns.epoch, time)
        if live:
            self._steer(live, now)
            self.store.save(now)
            live.retuner.post_ledger()
            live.break_silence(now)
            self._show(live, time, now)
            report = report._replace(fixes=live.navigation.fixes, orders=live.navigation.orders)
            live.navigation.fixes, live.navigation.orders = [], []
        return report._replace(posts=connection.outbox.take(time)) if connection else report

    def warnings(self) -> dict[str, str]:
        """What the operator should know besides the status, by subject; empty where nothing."""
        return {"ledger": self.store.fault or self.store.damage, "decision": self._turns.fault}

    def _stand(self, live: Connection, now: float) -> HelmStatus:
        helm, warp = self._helm, self.clock.warp
        if fault := self.clock.fault(now) or live.navigation.fault():
            return HelmStatus(fault)
        if not helm.present(now, warp):
            return HelmStatus("waiting for the helm", routine=True)
        if not helm.driving(now, warp):
            return HelmStatus(f"the helm is not driving ({excerpt(helm.state)})", routine=True)
        if self.fault:
            return HelmStatus(self.fault, routine=True)  # the node that has it raises the alarm
        status = status_of(helm, self._ledger)
        if status.reason:
            return status
        if hindrance := self._hindrance(live, status.name):
            return status._replace(reason=hindrance)
        if not self.active:
            return status._replace(reason="shadow mode", routine=True)
        if not self._verified(status.name):
            reason = f"waiting for {excerpt(status.name)} to show its settings"
            return status._replace(reason=reason, routine=True)
        return status

    def _hindrance(self, live: Connection, name: str) -> str:
        if name in self._writers.repeating:
            return (
                f"another program keeps sending {excerpt(name)} the same route, which any update "
                "of ours would restart; standing down for this voyage"
            )
        return self.store.fault or live.retuner.fault(name)

    def _verified(self, name: str) -> bool:
        return name in self._ledger.accounts and self._ledger.accounts[name].verified

    def _steer(self, live: Connection, now: float) -> None:
        helm, retuner = self._helm, live.retuner
        if not helm.driving(now, self.clock.warp):
            retuner.hear_stop()
            return
        if helm.ticks < 2:  # it is still telling us how things stand
            return
        retuned = self._retune(live, now)
        for name, account in self._ledger.owed.items():
            account.variable = helm.variable(name) or account.variable
            if helm.variables is not None and name not in helm.variables:
                retuner.write_off(name, now)
            elif not (retuned and name == self._status.name):
                retuner.restore(name, now)

    def _retune(self, live: Connection, now: float) -> bool:
        """Sends the steering behaviour what is due; says whether it is to keep settings of ours."""
        name, leg, helm = self._status.name, self._status.leg, self._helm
        variable, progress = helm.variable(name), helm.progress.get(name)
        if progress and progress.status:
            self._allowance.follow((name, progress.status.cycles, progress.status.index))
        if not (self.active and variable and self._writers.known):
            return False
        if self._acting and leg:
            schedule = self._turns.schedule()
            if schedule and not violation(leg, schedule[0]):
                return live.retuner.retune(name, variable, schedule, now)
        unsure = not self._verified(name) or (progress and progress.astray)
        behaviour = self._status.behaviour
        futile = lack(helm, behaviour) if behaviour else unaddressable(helm, name)
        if unsure and not (futile or self._hindrance(live, name)):
            live.retuner.ask(name, variable, now)
        return False

    def _show(self, live: Connection, time: float, now: float) -> None:
        if self.active and math.isinf(self._heartbeat_at):
            self._heartbeat_at = time - HEARTBEAT_S
        if HEARTBEAT_S <= abs(time - self._heartbeat_at) < math.inf:
            self._heartbeat_at = time
            live.outbox.post("USV_HEARTBEAT", time)
        live.display.show(self._status, active=self.active, ready=not self.fault, now=now)
