"""Has the MOOSDB hold back navigation that comes faster than we can use it."""

import math
from collections import Counter

from usv_dnn_supervisor.bridge.outbox import Outbox
from usv_dnn_supervisor.moos.protocol.wire import Message

WINDOW_S = 5.0  # of MOOS time, over which a variable's rate is taken
FAST_HZ = 15.0
# A MOOSDB times each variable by itself. This lies between two posts at the usual rates, so that
# it lets through the numbers of one fix together.
INTERVAL_S = 0.0925


class Thinning:
    """Asks for each fast variable about ten times a second."""

    def __init__(self, outbox: Outbox) -> None:
        """With every value asked for."""
        self._outbox = outbox
        self._thinned: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._since = -math.inf

    def hear(self, message: Message, *, together: bool, rivals: bool) -> None:
        """Takes a new value, and what is known of the fixes.

        `together` says that the last one's numbers were of one moment; if not, subscribing anew
        brings them back in step. While there are `rivals` to write them, we must hear every post.
        """
        self._counts[message.key] += 1
        elapsed = abs(message.time - self._since)
        if elapsed < WINDOW_S and not (rivals and self._thinned):
            return
        fast = {key for key, count in self._counts.items() if count > FAST_HZ * elapsed}
        wanted = set() if rivals else self._thinned | fast
        if wanted != self._thinned or not together:
            for key in sorted(wanted | self._thinned):
                self._outbox.subscribe_anew(key, INTERVAL_S if key in wanted else 0.0)
        self._thinned, self._counts, self._since = wanted, Counter(), message.time
