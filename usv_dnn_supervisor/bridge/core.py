"""The bridge as a whole: events go in, and `step` says what follows from them.

Nothing here reacts to one event. Each step works out afresh which settings the helm should have,
and whether to trim its heading. It gets the mission's own, and no trim, unless every condition for
acting holds.
"""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from usv_dnn_supervisor.bridge import navigation
from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.connection import Connection
from usv_dnn_supervisor.bridge.helm.state import SILENCE_S, HelmState
from usv_dnn_supervisor.bridge.helm.status import HelmStatus, status_of, why_not
from usv_dnn_supervisor.bridge.ledger.store import LedgerStore
from usv_dnn_supervisor.bridge.relay import OrderGate, Relay
from usv_dnn_supervisor.bridge.trimmer import Advice
from usv_dnn_supervisor.bridge.turn_plans import Allowance, Receipt, TurnDecision, TurnPlans
from usv_dnn_supervisor.bridge.writers import OtherWriters
from usv_dnn_supervisor.estimation.fix import Fix, Order
from usv_dnn_supervisor.guidance.envelope import violation
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos.can_act import NO_TRIM_BLOCK
from usv_dnn_supervisor.moos.files.bhv import Block
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.moos.text import excerpt

HEARTBEAT_S = 1.0  # of MOOS time, as `pDeadManPost` counts it
_LISTENING = "listening for other programs that update the helm, before the first update"
_SPENT = "this leg has had all the updates that it may have"
_NO_RETUNE, _NO_TRIM = "the parameter retune is false", "the parameter trim is false"
_NO_NETWORK = "the model has no trim.onnx, or heading_trim is not running"


class BridgeReport(NamedTuple):
    """What a step has to tell."""

    status: HelmStatus  # its reason is why we do not act, if we do not
    acting: bool  # a decision would be posted now
    epoch: int
    time: float  # MOOS time
    fixes: Sequence[Fix] = ()
    orders: Sequence[Order] = ()
    posts: Sequence[Message] = ()  # to be sent at once, in this order
    held: Settings | None = None  # by the steering behaviour, as the helm has confirmed
    receipts: Sequence[Receipt] = ()
    sent: Settings | None = None  # `held`, with an update of ours that the helm is about to take
    trimming: bool = False  # the standing decision trims
    trimmed: bool = False  # the helm steers by a heading of ours
    under_way: bool = False
    decided: bool = False  # the coming turn has had its decision

    @property
    def retuned(self) -> bool:
        """Whether the helm has confirmed settings of ours."""
        return self.status.leg is not None and self.held != self.status.leg.settings


class Bridge:
    """`now` is always a steady clock, in real seconds. Call `step` after each event, and often."""

    def __init__(
        self,
        clock: MoosClock,
        state_dir: Path,
        port: int,
        blocks: Sequence[Block] = (),
        first_epoch: int = 0,
    ) -> None:
        """In shadow mode, with no connection."""
        self.active = False  # else in shadow mode
        self.may_retune = self.may_trim = True  # by the user's parameters
        self.has_trim_network = False
        self.fault = ""  # of the other nodes; while there is one we neither follow nor act
        self.vehicle = ""
        self.relay: Relay | None = None  # with `post_navigation`
        self.gate = OrderGate()
        self.clock, self.store = clock, LedgerStore(state_dir, port)
        self._ledger = self.store.ledger
        self.helm, self._writers = HelmState(blocks), OtherWriters()
        self._turns, self._allowance = TurnPlans(first_epoch), Allowance()
        self._connection: Connection | None = None
        self._status, self._acting = HelmStatus(), False
        self._lacks = {"retuning": "", "trim": ""}  # why we do without one, while we do the other
        self._heartbeat_at = math.inf  # in MOOS time; there is none until we are first active

    @property
    def owed(self) -> list[str]:
        """The behaviours that are owed a restore."""
        return list(self._ledger.owed)

    @property
    def caught_up(self) -> bool:
        """Whether we are connected, and have heard all that the MOOSDB had before."""
        return self._connection is not None and self._connection.caught_up

    def connect(self, vehicle: str) -> None:
        """There is a new connection, to this vehicle's MOOSDB."""
        if self.vehicle not in ("", vehicle):
            self.helm, self._writers = HelmState(self.helm.file), OtherWriters()
        self.disconnect()
        self.vehicle = vehicle
        self.store.open(vehicle)
        self._connection = Connection(
            vehicle, self.helm, self._writers, self.clock, self.store, self._allowance
        )

    def disconnect(self) -> None:
        """The connection is lost, and with it all that was waiting to be sent."""
        self._connection = None
        self.clock.forget()
        self.helm.lose_touch()
        self._writers.listen_again()
        self._ledger.doubt()

    def hear(self, mail: Iterable[Message], now: float) -> None:
        """Takes mail from the connection."""
        if self._connection:
            for message in mail:
                self._connection.hear(message, now)

    def decide(self, decision: TurnDecision) -> None:
        """Takes a decision; one that is not for the coming turn is dropped."""
        self._turns.decide(decision)

    def advise(self, advice: Advice) -> None:
        """Takes an answer of the trim network."""
        if self._connection:
            self._connection.trimmer.hear(advice)

    def navigate(self, fix: Fix, now: float) -> None:
        """Takes a fix from outside MOOS, and posts it as `NAV_*` if the relay trusts it."""
        trusted = self.relay and self.relay.trusts(fix, now, self.clock.warp)
        if trusted and self._connection and self._connection.caught_up:
            for variable, value in navigation.posts_of(fix).items():
                self._connection.outbox.post(variable, value)

    def note(self, variable: str, text: str) -> None:
        """Posts a variable of our own, for the log."""
        if self._connection:
            self._connection.outbox.post(variable, text)

    def can_restore(self, now: float) -> bool:
        """Whether a restore is owed that the helm can be expected to confirm."""
        return bool(self.owed) and self.helm.driving(now, self.clock.warp)

    def step(self, now: float) -> BridgeReport:
        """Does what is due."""
        connection, time = self._connection, self.clock.time(now)
        live = connection if connection and connection.caught_up else None
        self._follow(live, time, now)
        if live:
            self._steer(live, now)
            self._confirm()
            self.store.save(now)
            live.retuner.post_ledger()
        report = self._report(time)
        if live:
            report = self._trim(live, report, now)
            self._show(live, report, now)
            report = report._replace(fixes=live.navigation.fixes, orders=live.navigation.orders)
            live.navigation.fixes, live.navigation.orders = [], []
        report = report._replace(orders=self._gated(report, now))
        if connection:
            connection.ask_for_echo(now)
            report = report._replace(posts=connection.outbox.take(time))
        return report

    def warnings(self) -> dict[str, str]:
        """What the operator should know besides the status, by subject; empty where nothing."""
        ledger = self.store.fault or self.store.damage
        return {"ledger": ledger, "decision": self._turns.fault, **self._lacks}

    def _gated(self, report: BridgeReport, now: float) -> list[Order]:
        """Our own fixes count once they are back from the MOOSDB."""
        sound = report.fixes and math.isfinite(sum(report.fixes[-1]))
        if sound and not (self.relay and self.relay.fault(now)):
            self.gate.navigated_at = now
        return self.gate.orders(report.orders, self.clock, now)

    def _follow(self, live: Connection | None, time: float, now: float) -> None:
        self._confirm()  # before the leg changes: one tick can take an update and move on
        waiting = HelmStatus("waiting for the helm", routine=True)
        self._status = self._stand(live, now) if live else waiting
        self._acting = self._status.leg is not None and not self._status.reason
        self._turns.follow(self._status, time, acting=self._acting)

    def _confirm(self) -> None:
        if self._verified(self._status.name):
            self._turns.confirm(self._ledger.accounts[self._status.name].held)

    def _report(self, time: float) -> BridgeReport:
        """Adds the reasons that only put off a decision, and so do not begin an epoch."""
        status, account = self._status, self._ledger.accounts.get(self._status.name)
        held = account.held if account else status.leg.settings if status.leg else None
        waits = self._acting and status.may_retune and not self._turns.trimming
        if waits and not self._writers.known:
            status = status._replace(reason=_LISTENING, routine=True)
        elif waits and self._allowance.left <= 0 and not self._turns.schedule():
            status = status._replace(reason=_SPENT, routine=True)
        receipts, self._turns.receipts = self._turns.receipts, []
        acting = self._acting and not status.reason
        epoch, decided = self._turns.epoch, self._turns.decided
        return BridgeReport(
            status, acting, epoch, time, held=held, receipts=receipts, decided=decided
        )

    def _trim(self, live: Connection, report: BridgeReport, now: float) -> BridgeReport:
        status, fix, trimming = report.status, live.navigation.fix, self._turns.trimming
        sent = report.held and live.retuner.expected(status.name, report.held)
        leg = status.leg
        if trimming and fix and sent and leg and leg.follows_line and not leg.repeated:
            live.trimmer.steer(leg, sent, fix, (report.epoch, status.step), now)
        else:
            live.trimmer.stop()
        under_way = bool(self.helm.active) and self.helm.driving(now, self.clock.warp)
        return report._replace(
            sent=sent, trimming=trimming, trimmed=live.trimmer.taken, under_way=under_way
        )

    def _stand(self, live: Connection, now: float) -> HelmStatus:
        helm, warp = self.helm, self.clock.warp
        if fault := self.clock.fault(now) or live.navigation.fault():
            return HelmStatus(fault)
        if self.relay and (fault := self.relay.fault(now)):
            return HelmStatus(f"{fault}; the boat is stopped until it is sound", routine=True)
        if not helm.present(now, warp):
            return HelmStatus("waiting for the helm", routine=True)
        if obstacle := helm.obstacle():
            return HelmStatus(obstacle)
        if not helm.driving(now, warp):
            return HelmStatus(f"the helm is not driving ({excerpt(helm.state)})", routine=True)
        if self.fault:
            return HelmStatus(self.fault, routine=True)  # the node that has it raises the alarm
        status = status_of(helm, self._ledger)
        if not status.reason:
            status = self._permit(live, status, now)
        return status if status.reason else self._held_back(live, status, now)

    def _held_back(self, live: Connection, status: HelmStatus, now: float) -> HelmStatus:
        """Adds why we do not act now on a behaviour that we could help, if we do not."""
        if hindrance := self._hindrance(live, status.name):
            return status._replace(reason=hindrance)
        if not self.active:
            return status._replace(reason="shadow mode", routine=True)
        fix, time = live.navigation.fix, self.clock.time(now)
        if status.leg and (vessel := live.traffic.reason(status.leg, fix, time)):
            return status._replace(reason=vessel, routine=True)
        if status.may_retune and not self._verified(status.name):
            reason = f"waiting for {excerpt(status.name)} to show its settings"
            return status._replace(reason=reason, routine=True)
        return status

    def _permit(self, live: Connection, status: HelmStatus, now: float) -> HelmStatus:
        """Adds which of retuning and trim we may do; or, if neither, why not."""
        name = status.name
        if self.helm.ticks < 2 and self.helm.variables is None:  # they come last in its first tick
            return status._replace(reason=f"waiting for {excerpt(name)} to report", routine=True)
        no_retune = why_not(self.helm, name) or self._repeater(name)
        no_retune = no_retune if self.may_retune else _NO_RETUNE
        no_trim = self.helm.trim_obstacle(name) or live.trimmer.fault(now)
        no_trim = (
            (no_trim or _NO_NETWORK * (not self.has_trim_network)) if self.may_trim else _NO_TRIM
        )
        unwanted = no_trim in (_NO_TRIM, NO_TRIM_BLOCK)
        self._lacks["trim"] = "" if unwanted else no_trim
        self._lacks["retuning"] = no_retune if self.may_retune and not no_trim else ""
        if no_retune and no_trim:
            reason = no_retune if self.may_retune else f"{no_retune}, and {no_trim}"
            return status._replace(reason=reason)
        # Interruptions can use up a leg's updates. When we resume, the rest of it is only trimmed.
        resumed_spent = not (self._acting and self._status.may_retune) and self._allowance.left <= 0
        may_retune = not (no_retune or (resumed_spent and not no_trim))
        return status._replace(may_retune=may_retune, may_trim=not no_trim)

    def _repeater(self, name: str) -> str:
        if name not in self._writers.repeating:
            return ""
        return (
            f"another program keeps sending {excerpt(name)} the same route, which any update "
            "of ours would restart; retuning is standing down for this voyage"
        )

    def _hindrance(self, live: Connection, name: str) -> str:
        return self.store.fault or live.retuner.fault(name)

    def _verified(self, name: str) -> bool:
        return name in self._ledger.accounts and self._ledger.accounts[name].verified

    def _steer(self, live: Connection, now: float) -> None:
        helm, retuner = self.helm, live.retuner
        if not helm.driving(now, self.clock.warp):
            retuner.hear_stop()
            return
        if helm.ticks < 2:  # it is still telling us how things stand
            return
        retuned = self._retune(live, now)
        for name, account in self._ledger.owed.items():
            account.variable = helm.variable(name) or account.variable
            if helm.variables is not None and name not in helm.variables:
                retuner.write_off(name)
            elif not (name in helm.ending or (retuned and name == self._status.name)):
                retuner.restore(name, now)

    def _retune(self, live: Connection, now: float) -> bool:
        """Sends the steering behaviour what is due; says whether it is to keep settings of ours."""
        name, leg, helm = self._status.name, self._status.leg, self.helm
        variable, progress = helm.variable(name), helm.progress.get(name)
        if progress and progress.status and self._status.behaviour:
            place = (name, progress.status.cycles, progress.status.index)
            self._allowance.follow(place, self._status.behaviour.speed)
        if not (self.active and self.may_retune and variable and self._writers.known):
            return False
        schedule = self._turns.schedule()
        if self._acting and leg and schedule and not violation(leg, schedule[0]):
            age, warp = now - helm.ticked_at + self.clock.lag, self.clock.warp
            if age > max(SILENCE_S / warp, self.clock.lag_limit):
                return True  # the helm may have moved on, so we wait for its mail
            if live.retuner.retune(name, variable, schedule, now):
                return True
            if schedule[0] != leg.settings:
                self._turns.give_up(self.store.fault or _SPENT)
            return False
        unsure = not self._verified(name) or (progress and progress.astray)
        if unsure and not self._futile_to_ask(live, name):
            live.retuner.ask(name, variable, now)
        return False

    def _futile_to_ask(self, live: Connection, name: str) -> bool:
        obstacle = self.helm.obstacles(name).reason or not updates.can_name(name)
        return bool(obstacle or self._repeater(name) or self._hindrance(live, name))

    def _show(self, live: Connection, report: BridgeReport, now: float) -> None:
        status, time = report.status, report.time
        if self.active and math.isinf(self._heartbeat_at):
            self._heartbeat_at = time - HEARTBEAT_S
        if HEARTBEAT_S <= abs(time - self._heartbeat_at) < math.inf:
            self._heartbeat_at = time
            live.outbox.post("USV_HEARTBEAT", time)
        for receipt in report.receipts:
            if receipt.status.leg:
                live.display.show_decision(receipt)
        acting = report.retuned or report.trimmed
        live.display.show(status, active=self.active, fault=self.fault, acting=acting, now=now)
