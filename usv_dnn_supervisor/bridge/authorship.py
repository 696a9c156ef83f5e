"""Which updates are ours. The helm's answers do not say, but the posts that it answers do."""

from collections import deque

from usv_dnn_supervisor.bridge.outbox import CLIENT_NAME, Outbox
from usv_dnn_supervisor.moos.protocol.wire import Message

MEMORY = 64  # texts; the helm answers each within one tick


class Authorship:
    """Listens on the update variables; an earlier supervisor's posts count as ours."""

    def __init__(self, outbox: Outbox) -> None:
        """With nothing heard."""
        self._outbox = outbox
        self.variables: set[str] = set()
        self._texts: dict[str, bool] = {}  # whether each was ours, oldest first
        self.theirs_unread: deque[Message] = deque(maxlen=MEMORY)  # since the helm's last tick
        self._last_word: dict[str, str] = {}
        self._on_the_way: dict[str, str] = {}  # by variable, our newest post until it comes back

    def listen_on(self, variable: str) -> None:
        """Subscribes to an update variable."""
        self.variables.add(variable)
        self._outbox.subscribe(variable)

    def post(self, variable: str, text: str) -> None:
        """Posts an update."""
        self.listen_on(variable)
        self._outbox.post(variable, text)
        self._on_the_way[variable] = text

    def hear(self, message: Message) -> None:
        """Takes a post on an update variable."""
        ours = message.source == CLIENT_NAME
        self._last_word[message.key] = message.text if ours else ""
        self._texts.pop(message.text, None)
        self._texts[message.text] = ours
        if len(self._texts) > MEMORY:
            del self._texts[next(iter(self._texts))]
        if not ours:
            self.theirs_unread.append(message)
        elif self._on_the_way.get(message.key) == message.text:
            del self._on_the_way[message.key]

    def is_ours(self, text: str) -> bool | None:
        """Whether we were the last to post this text; None if it was posted before we listened."""
        return self._texts.get(text)

    def all_arrived(self, variable: str) -> bool:
        """Whether the MOOSDB has all that we posted on a variable."""
        return variable not in self._on_the_way

    def last_word(self, variable: str) -> str:
        """What a helm would find on the variable if it restarted, if that is ours."""
        return self._on_the_way.get(variable) or self._last_word.get(variable, "")
