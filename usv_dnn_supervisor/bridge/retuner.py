"""The only writer of updates: it brings each behaviour to the settings that it should have."""

from collections.abc import Mapping, Sequence

from usv_dnn_supervisor.bridge.exchange import Authorship, Exchange
from usv_dnn_supervisor.bridge.ledger.store import LedgerStore
from usv_dnn_supervisor.bridge.outbox import Outbox
from usv_dnn_supervisor.bridge.turn_plans import Allowance
from usv_dnn_supervisor.bridge.writers import OtherWriters
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.helm_strings import PARAM_ERROR, SUCCESS, UpdateResult

LEDGER_VARIABLE = "USV_LEDGER"


class Retuner:
    """Posts updates on one connection, and books the answers in the ledger."""

    def __init__(
        self, store: LedgerStore, allowance: Allowance, writers: OtherWriters, outbox: Outbox
    ) -> None:
        """With nothing sent."""
        self._ledger, self._store = store.ledger, store
        self._allowance, self._writers, self._outbox = allowance, writers, outbox
        self.authorship = Authorship(outbox)
        self._exchanges: dict[str, Exchange] = {}
        self._taken_this_tick: list[str] = []

    def fault(self, name: str) -> str:
        """What has lately gone wrong with an update of this behaviour; empty if nothing has."""
        return self._exchanges[name].fault if name in self._exchanges else ""

    def expected(self, name: str, held: Settings) -> Settings:
        """What a behaviour that holds these will have, once it has taken our newest update."""
        exchange = self._exchanges.get(name)
        if exchange and exchange.waiting and exchange.in_flight:
            return held._replace(**updates.settings_in(exchange.in_flight))
        return held

    def hear_answer(self, answer: UpdateResult) -> bool:
        """Books the helm's answer to an update, and says whether that was ours."""
        ours = self.authorship.is_ours(answer.update)
        account = self._ledger.accounts.get(answer.behaviour)
        values = updates.settings_in(answer.update)
        if ours is None:  # it may have been on its way when the last run or connection ended
            ours = bool(account and account.owed and values and account.covers(values))
            ours &= not updates.moves_route(answer.update)
        if account or answer.behaviour in self._exchanges:
            self._exchange(answer.behaviour).hear(answer)
        if account and answer.result in (SUCCESS, PARAM_ERROR):
            if ours:
                account.take_ours(values)
                self._taken_this_tick.append(answer.update)
            else:
                account.take_theirs(values)
                account.forget(values, but=self._unanswered(answer.behaviour))
            account.variable = answer.variable
            # After a faulty update the helm does not show its settings, though some have changed.
            unnoted = ours and updates.UNNOTED in answer.update
            account.verified = unnoted or (account.verified and answer.result == SUCCESS)
        return ours

    def hear_settings(self, name: str, shown: Settings) -> None:
        """Books the settings that a behaviour has just shown."""
        self._ledger.take_shown(name, shown)
        self._exchange(name).hear_settings()

    def hear_tick(self, now: float) -> None:
        """The helm has made a decision."""
        self._taken_this_tick = []
        self.authorship.theirs_unread.clear()
        for exchange in self._exchanges.values():
            exchange.tick(now)

    def hear_stop(self) -> None:
        """The helm does not drive, and discards what it has not yet taken."""
        for exchange in self._exchanges.values():
            exchange.stop_waiting()

    def hear_start(self, started: float | None) -> None:
        """A new helm has its file's settings, and is owed only for what it has just taken."""
        self.hear_stop()
        self._ledger.doubt()
        self._ledger.helm_started = started
        for name, account in list(self._ledger.accounts.items()):
            taken = [
                updates.settings_in(t) for t in self._taken_this_tick if updates.is_for(t, name)
            ]
            account.held, account.ours = account.mission, {}
            for field, value in (item for values in taken for item in values.items()):
                account.ours.setdefault(field, []).append(value)
            if not account.owed:
                self.write_off(name)

    def ask(self, name: str, variable: str, now: float) -> None:
        """Has a behaviour show its settings, by an update that changes nothing."""
        restoring = name in self._ledger.owed  # which asks for itself
        if self._allowance.left > 0 and self._exchange(name).free and not restoring:
            self._allowance.left -= 1
            self._post(name, variable, {}, now)

    def retune(self, name: str, variable: str, schedule: Sequence[Settings], now: float) -> bool:
        """Gives a verified behaviour the first of these settings; False if it must be restored.

        All of them are saved beforehand, so that the next update need not wait for the disk.
        """
        account, exchange, wanted = self._ledger.accounts[name], self._exchange(name), schedule[0]
        if wanted == account.mission:
            return False
        expected = account.held._replace(**updates.settings_in(exchange.in_flight))
        if wanted == expected and (exchange.waiting or not exchange.in_flight):
            return True
        if self._allowance.left <= 0:
            return False
        values = [settings._asdict() for settings in schedule]
        if not all(map(account.covers, values)):
            account.promise(self._unanswered(name) + values)
        account.variable = variable
        if not self._store.save(now):
            return False
        self._allowance.left -= 1
        self.post_ledger()
        self._post(name, variable, {field: values[0][field] for field in account.touched}, now)
        return True

    def restore(self, name: str, now: float) -> None:
        """Takes the next step towards a behaviour's having the mission's settings, confirmed."""
        account, exchange = self._ledger.accounts[name], self._exchange(name)
        in_doubt = self._leads_away(name, exchange.in_flight)
        if exchange.waiting:
            if in_doubt:
                self._post_restore(name, now)
        elif account.is_back and not in_doubt:
            account.settle()
        elif exchange.free and (account.verified or exchange.fault or self._repeated(name)):
            self._post_restore(name, now)
        elif exchange.free:  # look first, so as not to undo what was set while we could not hear
            self._post(name, account.variable, {}, now)

    def put_back(self, name: str, variable: str, index: int, now: float) -> None:
        """Has a behaviour whose route was restarted through us make for this waypoint again."""
        self._post(name, variable, {}, now, [f"currix={index}"])

    def write_off(self, name: str) -> None:
        """Closes the account of a behaviour that the helm no longer has."""
        del self._ledger.accounts[name]
        self._exchanges.pop(name, None)

    def post_ledger(self) -> None:
        """Brings the MOOSDB's copy of the ledger up to date."""
        if copy := self._store.copy_due():
            self._outbox.post(LEDGER_VARIABLE, copy)

    def _exchange(self, name: str) -> Exchange:
        if name not in self._exchanges:
            self._exchanges[name] = Exchange(name)
        return self._exchanges[name]

    def _unanswered(self, name: str) -> list[dict[str, float]]:
        return [updates.settings_in(text) for text in self._exchange(name).unanswered]

    def _repeated(self, name: str) -> bool:
        return name in self._writers.repeating

    def _leads_away(self, name: str, text: str) -> bool:
        values = updates.settings_in(text)
        return updates.is_for(text, name) and not self._ledger.accounts[name].is_mission(values)

    def _post_restore(self, name: str, now: float) -> None:
        account = self._ledger.accounts[name]
        values = {field: getattr(account.mission, field) for field in account.touched}
        self._post(name, account.variable, values, now)

    def _post(
        self,
        name: str,
        variable: str,
        values: Mapping[str, float],
        now: float,
        extra: Sequence[str] = (),
    ) -> None:
        for theirs in self.authorship.theirs_unread:  # what they are about to set is theirs
            if theirs.key == variable and updates.is_for(theirs.text, name):
                taken = updates.settings_in(theirs.text)
                values = {field: value for field, value in values.items() if field not in taken}
        extra = [*extra, updates.UNNOTED] if self._repeated(name) else extra
        self.authorship.post(variable, self._exchange(name).write(values, extra, now))
