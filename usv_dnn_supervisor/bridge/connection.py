"""One connection's mail: what we subscribe to, and who is told of each message.

A MOOSDB answers a subscription with the variable's last value, however old. So we post a token
after subscribing, and take all that comes before its echo as history.
"""

import math
import os

from usv_dnn_supervisor.bridge import navigation, traffic
from usv_dnn_supervisor.bridge.clock import MoosClock
from usv_dnn_supervisor.bridge.display import APPCAST_REQUEST, Display
from usv_dnn_supervisor.bridge.helm.state import SILENCE_S, HelmState
from usv_dnn_supervisor.bridge.ledger.store import LedgerStore
from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME, Outbox
from usv_dnn_supervisor.bridge.retuner import LEDGER_VARIABLE, Retuner
from usv_dnn_supervisor.bridge.thinning import Thinning
from usv_dnn_supervisor.bridge.trimmer import Trimmer
from usv_dnn_supervisor.bridge.turn_plans import Allowance
from usv_dnn_supervisor.bridge.writers import DISPLACED_VARIABLE, OtherWriters
from usv_dnn_supervisor.moos.can_act import OLD_HELM, PREFIXED_HELM
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.files import trim_block
from usv_dnn_supervisor.moos.protocol import helm_strings, updates
from usv_dnn_supervisor.moos.protocol.helm_strings import PARAM_ERROR, SUCCESS, SUMMARY
from usv_dnn_supervisor.moos.protocol.wire import Message

ECHO = "USV_ECHO"
QUIET_S = 1.5  # real seconds; an idle MOOSDB sends nothing, so we then ask for an echo
RECENT_S = 60.0  # an answer from before we joined can still tell of a writer that repeats itself

_TIME, _STATE, _TICK = "DB_TIME", "IVPHELM_STATE", "IVPHELM_ITER"
_RESULT, _SETTINGS, _STATUS = "IVPHELM_UPDATE_RESULT", "BHV_SETTINGS", "WPT_STAT"
_ACTIVE, _VARIABLES = "IVPHELM_BHV_ACTIVE", "IVPHELM_UPDATEVARS"
_LIFE = "IVPHELM_LIFE_EVENT"
_OLD = "IVPHELM_ALLSTOP_DEBUG"  # the commit that brought BHV_SETTINGS did away with it
_ANY_HEADING = f"*{navigation.DESIRED_HEADING}"  # `helm_prefix` comes before it
_START = "IVPHELM_DOMAIN"  # a helm posts it once, as it starts, so its stamp names that run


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
        self.retuner = Retuner(store, allowance, writers, self.outbox)
        self.trimmer = Trimmer(helm, clock, self.outbox)
        self.navigation = navigation.Navigation()
        self.traffic = traffic.Traffic(vehicle, helm)
        self._thinning = Thinning(self.outbox)
        self.display = Display(self.outbox, vehicle)
        self.caught_up = False
        self._token, self._asked_at = "", 0.0  # of the echo that is on its way, if one is
        self._heard_at = math.inf
        self._joined = self._copied = -math.inf  # MOOS time; the second is that of USV_LEDGER
        self._tick, self._tick_time = 0.0, 0.0
        self._driver = ""  # the program that drives; a boat may have a spare helm
        self._starts: dict[str, float] = {}  # by program
        self._restarted: dict[str, int] = {}  # through us: the waypoint that each was making for
        self._displaced = ""
        # History comes in this order: first, which run of the helm the rest is about.
        self.outbox.subscribe(ECHO, _TIME, _TICK, _START, LEDGER_VARIABLE, DISPLACED_VARIABLE)
        self.outbox.subscribe(_STATE, _RESULT, _SETTINGS, _ACTIVE, _VARIABLES, _LIFE, _OLD)
        self.outbox.subscribe(f"{_STATUS}*", APPCAST_REQUEST, _ANY_HEADING, *navigation.VARIABLES)
        self.outbox.subscribe_anew(traffic.OWN_REPORT, traffic.OWN_REPORT_S)
        self.outbox.subscribe(traffic.ALERT, *traffic.REPORTS)
        self._subscribe_to_what_is_known()

    def hear(self, message: Message, now: float) -> None:
        """Takes one message."""
        key, self._heard_at = message.key, now
        if key in navigation.VARIABLES:
            if self.caught_up:
                self._hear_navigation(message)
        elif key in self.retuner.authorship.variables:
            self._hear_update(message)
        elif key in traffic.VARIABLES:
            # Another vessel's stamp is by its own clock.
            self.traffic.hear(message, self._clock.time(now) if self.caught_up else message.time)
        elif key == ECHO:
            self._hear_echo(message.text, now)
        elif key == _TIME:
            # A MOOSDB holds its own posts back until a client posts, as a helm does all the time.
            if self.caught_up and self._helm.present(now, self._clock.warp):
                self._clock.compare(message.time, now)
            else:
                self._clock.hear(message.time, now, fresh=False)
        elif key in (_START, _ACTIVE, _VARIABLES, _SETTINGS, _LIFE):
            self._hear_standing(message, now)
        elif key == _OLD or key.endswith(navigation.DESIRED_HEADING):
            if message.source == self._driver and self._of_this_run(message):
                self._helm.flaw = OLD_HELM if key == _OLD else PREFIXED_HELM
        elif self.caught_up:
            self._hear_news(message, now)
        else:
            self._hear_history(message, now)

    def ask_for_echo(self, now: float) -> None:
        """To mark the present, to measure how late mail is, or to keep a quiet connection up."""
        due = not self.caught_up or self._clock.wants_echo or now - self._heard_at >= QUIET_S
        if due and not self._token:
            self._token, self._asked_at = os.urandom(4).hex(), now
            self.outbox.post(ECHO, self._token)

    def _hear_echo(self, token: str, now: float) -> None:
        if not token or token != self._token:
            return
        self._token = ""
        self._clock.hear_echo(self._asked_at, now)
        if not self.caught_up:
            self.caught_up, self._joined = True, self._clock.time(now)
            if self._driver in self._starts:
                self._store.ledger.meet(self._starts[self._driver], self._copied)

    def _hear_standing(self, message: Message, now: float) -> None:
        """Takes what the helm says only on a change, and so holds however old it is."""
        key, text, helm = message.key, message.text, self._helm
        if key == _START:
            self._hear_launch(message)
        elif key == _ACTIVE:
            helm.hear_active(helm_strings.parse_names(text))
        elif key == _VARIABLES:
            helm.hear_variables(helm_strings.parse_update_variables(text))
        elif key == _SETTINGS:
            self._hear_settings(text, now)
        elif birth := helm_strings.parse_birth(text):
            helm.hear_birth(birth)

    def _of_this_run(self, message: Message) -> bool:
        return message.time >= self._starts.get(self._driver, -math.inf)

    def _hear_history(self, message: Message, now: float) -> None:
        of_this_run = self._of_this_run(message)
        if message.key == _TICK:
            self._driver = message.source
        elif message.key == LEDGER_VARIABLE:
            self._store.adopt(message.text)
            self._copied, self._token = message.time, ""  # more history is to come
            self._subscribe_to_what_is_known()
        elif message.key == DISPLACED_VARIABLE:
            self._displaced = message.text
            self._writers.adopt(message.text if of_this_run else "")
        elif message.key == _RESULT and of_this_run:
            answer = helm_strings.parse_result(message.text)
            if answer is None or not answer.update or updates.NO_SPAWN in answer.update:
                return
            if self._clock.time(now) - message.time < RECENT_S:
                self._writers.hear_old(answer)
            else:
                self._writers.recall(answer.behaviour, answer.update)

    def _hear_news(self, message: Message, now: float) -> None:
        key = message.key
        if key == _STATE:
            self._clock.hear(message.time, now)
            self._helm.hear_state(message.text, now)
            self.navigation.begin_tick()
        elif key == _TICK:
            self._hear_tick(message, now)
        elif key == _RESULT:
            self._hear_answer(message)
        elif key == SUMMARY:
            self._helm.weights |= helm_strings.parse_weights(message.text)
            active = helm_strings.parse_active_in_summary(message.text)
            if active is not None and self._helm.active is None:
                self._helm.hear_active(active)
        elif key == APPCAST_REQUEST:
            self.display.hear_request(message.text, now)
        elif status := helm_strings.parse_status(message.text):
            self._helm.hear_status(status, self.navigation.fix)

    def _hear_navigation(self, message: Message) -> None:
        heard = self.navigation
        heard.hear(message)
        if message.key not in navigation.ORDERS:
            self._thinning.hear(message, together=heard.together, rivals=heard.has_rivals)
        if message.source != self._driver:
            return
        if message.key == navigation.DESIRED_HEADING:
            self._helm.hear_heading(yaw_of(message.number), self.navigation.fix)
        elif message.key == navigation.DESIRED_SPEED:
            self._helm.ordered_speed = message.number

    def _hear_launch(self, message: Message) -> None:
        self._driver = self._driver or message.source
        self._starts[message.source] = message.time
        if message.source == self._driver and message.time != self._helm.started:
            self._helm.forget()
            self._helm.shows_settings = False
            self._begin_run(message.time)

    def _begin_run(self, started: float | None) -> None:
        self._helm.started, self._tick = started, 0.0
        self._writers.begin_voyage()
        self._allowance.follow(None)

    def _hear_tick(self, message: Message, now: float) -> None:
        if message.number <= 1 or message.number < self._tick:
            self._driver, started = message.source, self._starts.get(message.source)
            if started is None or started != self._helm.started:
                self._begin_run(started)
            self._helm.hear_start()
            self.retuner.hear_start(started)
        elif self._helm.driving(now, self._clock.warp):
            self._writers.listen(min(max(message.time - self._tick_time, 0.0), SILENCE_S))
        self._tick, self._tick_time, self._driver = message.number, message.time, message.source
        self._helm.hear_tick(now)
        self.retuner.hear_tick(now - self._clock.lag)
        if self._helm.active is None and self._helm.ticks % 8 == 2:
            # It names the active behaviours only on a change, which a new MOOSDB has not seen.
            self.outbox.subscribe(SUMMARY)
            self.outbox.post("IVPHELM_REJOURNAL", "true")

    def _hear_update(self, message: Message) -> None:
        self.retuner.authorship.hear(message)
        if message.source != CLIENT_NAME and message.time < self._joined:
            for name in self._helm.progress:
                if self._helm.variable(name) == message.key and updates.is_for(message.text, name):
                    self._writers.recall(name, message.text)

    def _hear_answer(self, message: Message) -> None:
        answer, age = (
            helm_strings.parse_result(message.text),
            helm_strings.parse_helm_age(message.text),
        )
        if answer is None or not answer.update:
            return
        name = answer.behaviour
        if message.source not in self._starts and age is not None:
            self._store.ledger.meet_roughly(message.time - age)
        if name == trim_block.NAME:  # its orders show whether the helm takes our heading
            return
        if not self.retuner.hear_answer(answer):
            if self._writers.hear(answer) and name in self._helm.indices:
                self._restarted[name] = self._helm.indices[name]
            if answer.result in (SUCCESS, PARAM_ERROR) and updates.moves_route(answer.update):
                self._helm.reroute(name)
        elif answer.result == SUCCESS:
            self._writers.displace(name)
        if self._writers.displaced != self._displaced:
            self._displaced = self._writers.displaced
            self.outbox.post(DISPLACED_VARIABLE, self._displaced)

    def _hear_settings(self, text: str, now: float) -> None:
        helm, shown = self._helm, helm_strings.parse_settings(text)
        helm.shows_settings = True
        helm.kinds |= helm_strings.parse_kind(text)
        if shown is None:
            return
        name = shown.behaviour.name
        before, index = helm.behaviour(name), self._restarted.pop(name, shown.index)
        helm.hear_settings(shown)
        self.outbox.subscribe(shown.status_variable)
        if self.caught_up:  # old settings may have been changed since, by a faulty update
            self.retuner.hear_settings(name, helm.described[name].behaviour.settings)
        if index != shown.index and before and len(before.points) == len(shown.behaviour.points):
            self.retuner.put_back(name, helm.variable(name), index, now)

    def _subscribe_to_what_is_known(self) -> None:
        for account in self._store.ledger.owed.values():
            self.retuner.authorship.listen_on(account.variable)
        self.outbox.subscribe(*sorted(self._helm.status_variables()))
