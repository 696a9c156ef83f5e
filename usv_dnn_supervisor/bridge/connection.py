"""One connection's mail: what we subscribe to, and who is told of each message.

A MOOSDB answers a subscription with the variable's last value, however old. So we post a token
after subscribing, and take all that comes before its echo as history.
"""

import math
import secrets

from usv_dnn_supervisor.bridge import navigation
from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.display import APPCAST_REQUEST, Display
from usv_dnn_supervisor.bridge.helm.state import SILENCE_S, HelmState
from usv_dnn_supervisor.bridge.ledger.store import LedgerStore
from usv_dnn_supervisor.bridge.outbox import Outbox
from usv_dnn_supervisor.bridge.retuner import LEDGER_VARIABLE, Retuner
from usv_dnn_supervisor.bridge.turn_plans import Allowance
from usv_dnn_supervisor.bridge.writers import OtherWriters
from usv_dnn_supervisor.moos.protocol import helm_strings, updates
from usv_dnn_supervisor.moos.protocol.helm_strings import PARAM_ERROR, SUCCESS
from usv_dnn_supervisor.moos.protocol.wire import Message

ECHO = "USV_ECHO"
QUIET_S = 1.5  # real seconds; an idle MOOSDB sends nothing, so we then ask for an echo
RECENT_S = 60.0  # an answer from before we joined can still tell of a writer that repeats itself

_TIME, _STATE, _TICK = "DB_TIME", "IVPHELM_STATE", "IVPHELM_ITER"
_RESULT, _SETTINGS, _STATUS = "IVPHELM_UPDATE_RESULT", "BHV_SETTINGS", "WPT_STAT"
_ACTIVE, _VARIABLES, _SUMMARY = "IVPHELM_BHV_ACTIVE", "IVPHELM_UPDATEVARS", "IVPHELM_SUMMARY"


class Connection:
    """What lasts only as long as the connection is made here; the rest is passed in."""

    def __init__(
        self,
        vehicle: str,
        helm: HelmState,
        writers: OtherWriters,
        clock: MoosClock,
        store: LedgerStore,
        allowance: Allowance,
    ) -> None:
        """Puts the subscriptions in the outbox."""
        self._helm, self._writers, self._clock = helm, writers, clock
        self._store, self._allowance = store, allowance
        self.outbox = Outbox()
        self.retuner = Retuner(store, allowance, self.outbox)
        self.navigation = navigation.Navigation()
        self.display = Display(self.outbox, vehicle)
        self.caught_up = False
        self._token = ""
        self._heard_at = math.inf
        self._tick, self._tick_time = 0.0, 0.0
        self.outbox.subscribe(ECHO, LEDGER_VARIABLE, _TIME, _STATE, _TICK, _RESULT, _SETTINGS)
        self.outbox.subscribe(_ACTIVE, _VARIABLES, f"{_STATUS}*", APPCAST_REQUEST)
        self.outbox.subscribe(*navigation.VARIABLES)
        self._mark_the_present()

    def hear(self, message: Message, now: float) -> None:
        """Takes one message."""
        self._heard_at = now
        if message.key in self.retuner.authorship.variables:
            self.retuner.authorship.hear(message)
        elif message.key == _TIME:
            # A MOOSDB holds its own posts back until a client posts, as a helm does all the time.
            fresh = self.caught_up and self._helm.present(now, self._clock.warp)
            self._clock.hear(message.time, now, fresh=fresh)
        elif message.key == _ACTIVE:
            self._helm.hear_active(helm_strings.parse_names(message.text))
        elif message.key == _VARIABLES:
            self._helm.hear_variables(helm_strings.parse_update_variables(message.text))
        elif message.key == _SETTINGS:
            self._hear_settings(message.text)
        elif self.caught_up:
            self._hear_news(message, now)
        else:
            self._hear_history(message, now)

    def break_silence(self, now: float) -> None:
        """Makes sure of some mail, since a connection that brings none is given up."""
        if now - self._heard_at >= QUIET_S:
            self._heard_at = now
            self.outbox.post(ECHO, self._token)

    def _hear_history(self, message: Message, now: float) -> None:
        if message.key == ECHO:
            self.caught_up = message.text == self._token
        elif message.key == LEDGER_VARIABLE:
            self._store.adopt(message.text)
            self._mark_the_present()
        elif message.key == _RESULT:
            answer = helm_strings.parse_result(message.text)
            if answer and self._clock.time(now) - message.time < RECENT_S:
                self._writers.hear(answer)

    def _hear_news(self, message: Message, now: float) -> None:
        key = message.key
        if key in navigation.VARIABLES:
            self.navigation.hear(message)
        elif key == _STATE:
            self._clock.hear(message.time, now)
            self._helm.hear_state(message.text, now)
            self.navigation.begin_tick()
        elif key == _TICK:
            self._hear_tick(message, now)
        elif key == _RESULT:
            self._hear_answer(message.text)
        elif key == _SUMMARY:
            active = helm_strings.parse_active_in_summary(message.text)
            if active is not None and self._helm.active is None:
                self._helm.hear_active(active)
        elif key == APPCAST_REQUEST:
            self.display.hear_request(message.text, now)
        elif status := helm_strings.parse_status(message.text):
            self._helm.hear_status(status, self.navigation.fix)

    def _hear_tick(self, message: Message, now: float) -> None:
        if message.number <= 1 or message.number < self._tick:
            self._helm.hear_start()
            self.retuner.hear_start()
            self._writers.begin_voyage()
            self._allowance.follow(None)
        elif self._helm.driving(now, self._clock.warp):
            self._writers.listen(min(max(message.time - self._tick_time, 0.0), SILENCE_S))
        self._tick, self._tick_time = message.number, message.time
        self._helm.hear_tick(now)
        self.retuner.hear_tick(now)
        if self._helm.active is None and self._helm.ticks % 8 == 2:
            # It names the active behaviours only on a change, which a new MOOSDB has not seen.
            self.outbox.subscribe(_SUMMARY)
            self.outbox.post("IVPHELM_REJOURNAL", "true")

    def _hear_answer(self, text: str) -> None:
        answer = helm_strings.parse_result(text)
        if answer is None or self.retuner.hear_answer(answer):
            return
        self._writers.hear(answer)
        if answer.result in (SUCCESS, PARAM_ERROR) and updates.moves_route(answer.update):
            self._helm.reroute(answer.behaviour)

    def _hear_settings(self, text: str) -> None:
        shown = helm_strings.parse_settings(text)
        if shown is None:
            return
        name = shown.behaviour.name
        self._helm.hear_settings(shown)
        self.outbox.subscribe(shown.status_variable)
        if self.caught_up:  # old settings may have been changed since, by a faulty update
            self.retuner.hear_settings(name, self._helm.described[name].behaviour.settings)

    def _mark_the_present(self) -> None:
        for account in self._store.ledger.owed.values():
            self.retuner.authorship.listen_on(account.variable)
        self.outbox.subscribe(*sorted(self._helm.status_variables()))
        self._token = secrets.token_hex(4)
        self.outbox.post(ECHO, self._token)
