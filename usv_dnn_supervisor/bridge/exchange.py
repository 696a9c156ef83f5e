"""Our updates and the helm's answers, which do not say whose update they answer."""

from collections import deque
from collections.abc import Mapping, Sequence

from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME, Outbox
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.helm_strings import (
    DUPLICATE,
    PARAM_ERROR,
    SUCCESS,
    UpdateResult,
)
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.moos.text import excerpt

MEMORY = 64  # texts; the helm answers each within one tick


class Authorship:
    """Listens on the update variables; an earlier supervisor's posts count as ours."""

    def __init__(self, outbox: Outbox) -> None:
        """With nothing heard."""
        self._outbox = outbox
        self.variables: set[str] = set()
        self._texts: dict[str, bool] = {}  # whether each was ours, oldest first
        self.theirs_unread: deque[Message] = deque(maxlen=MEMORY)  # since the helm's last tick

    def listen_on(self, variable: str) -> None:
        """Subscribes to an update variable."""
        self.variables.add(variable)
        self._outbox.subscribe(variable)

    def post(self, variable: str, text: str) -> None:
        """Posts an update, and then nothing.

        A helm that starts is sent the variable's last value, which must not be an update of ours.
        """
        self.listen_on(variable)
        self._outbox.post(variable, text)
        self._outbox.post(variable, "")

    def hear(self, message: Message) -> None:
        """Takes a post on an update variable."""
        ours = message.source == CLIENT_NAME
        self._texts.pop(message.text, None)
        self._texts[message.text] = ours
        if len(self._texts) > MEMORY:
            del self._texts[next(iter(self._texts))]
        if not ours:
            self.theirs_unread.append(message)

    def is_ours(self, text: str) -> bool | None:
        """Whether we were the last to post this text; None if it was posted before we listened."""
        return self._texts.get(text)


# An update is given up on when both have passed. The helm answers within one tick.
PATIENCE_TICKS, PATIENCE_REAL_S = 4, 0.5
RETRY_TICKS = 8  # between tries, once two in a row have failed
PAUSE_TICKS = 40  # after a failure the behaviour is left alone for so long


class Exchange:
    """Matches answers to our updates, and notices a refusal or a silence.

    It counts the ticks of the helm, which takes no update while it does not tick.
    """

    def __init__(self, behaviour: str) -> None:
        """With nothing sent."""
        self._behaviour = behaviour
        self.unanswered: deque[str] = deque(maxlen=16)
        self.fault = ""  # what went wrong with the last update that did
        self._last_taken = ""  # the text, ours or not, that the helm would call a duplicate
        self._failures = self._duplicates = 0  # in a row
        self._ticks = 0  # since the last update or failure
        self._sent_at = 0.0
        self.waiting = False  # for an answer, or for the settings that follow a success

    @property
    def free(self) -> bool:
        """Whether another try may be made: at once after one failure, and then seldom."""
        return not self.waiting and (self._failures < 2 or self._ticks >= RETRY_TICKS)

    @property
    def in_flight(self) -> str:
        """Our newest update, unless it has been answered."""
        return self.unanswered[-1] if self.unanswered else ""

    def write(self, values: Mapping[str, float], extra: Sequence[str], now: float) -> str:
        """The text of our next update."""
        before = (self.waiting and self.in_flight) or self._last_taken
        text = updates.format_update(self._behaviour, values, before, extra)
        self.unanswered.append(text)
        self._ticks, self._sent_at, self.waiting = 0, now, True
        return text

    def hear(self, answer: UpdateResult) -> None:
        """Takes this behaviour's answer to anyone's update."""
        if answer.result in (SUCCESS, DUPLICATE):
            self._last_taken = answer.update
        if answer.update not in self.unanswered:
            return
        while self.unanswered.popleft() != answer.update:  # earlier ones were lost
            pass
        self._duplicates = self._duplicates + 1 if answer.result == DUPLICATE else 0
        if self._duplicates == 1:  # it is written again, spaced differently
            self.waiting = bool(self.unanswered)
        elif answer.result == PARAM_ERROR and updates.UNNOTED in answer.update:
            self.hear_settings()  # that was meant, and no settings will follow
        elif answer.result != SUCCESS:
            self._fail(f"refused an update ({answer.result[:20]})")

    def hear_settings(self) -> None:
        """The behaviour has shown its settings, which completes its answer."""
        if self.waiting and not self.unanswered:
            self.stop_waiting()

    def tick(self, now: float) -> None:
        """The helm made another decision at this time, which late mail puts in the past."""
        if now < self._sent_at:
            return
        self._ticks += 1
        if self.waiting:
            if self._ticks >= PATIENCE_TICKS and now - self._sent_at >= PATIENCE_REAL_S:
                self._fail("did not answer an update")
        elif self._ticks >= PAUSE_TICKS:
            self.fault = ""

    def stop_waiting(self) -> None:
        """No more is to come, and that is no fault: a helm that parks drops its updates."""
        self.waiting, self._failures = False, 0

    def _fail(self, what: str) -> None:
        self.fault = f"{excerpt(self._behaviour)} {what}; it is left on the mission's settings"
        self._failures, self._ticks, self.waiting = self._failures + 1, 0, False
