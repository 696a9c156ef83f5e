"""How the helm runs the trim block: a `BHV_ConstantHeading` that ends unless it is kept going."""

import math

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.files.trim_block import DURATION_S, SWITCH, WEIGHT
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.helm_strings import DUPLICATE, PARAM_ERROR, SUCCESS
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.moos.text import number


class SimulatedTrim:
    """The block as `trim_block` writes it. Of its updates, only `heading` is modelled."""

    def __init__(self) -> None:
        """Switched off."""
        self.weight = WEIGHT
        self.on = self.active = False
        self.yaw = yaw_of(0.0)
        self.unread: list[str] = []
        self._last = ""
        self._ends_at = math.inf

    def hear(self, message: Message) -> None:
        """Takes a post on one of its two variables."""
        if message.key == SWITCH:
            self.on = message.text == "true"
        else:
            self.unread.append(message.text)

    def tick(self, time: float, *, deployed: bool) -> list[tuple[str, str]]:
        """Runs for one tick, and gives each update with its result.

        When its time is up it switches itself off, but still has a say in that tick.
        """
        texts, self.unread = self.unread, []
        self.active = self.on and deployed
        if texts or (self.active and math.isinf(self._ends_at)):
            self._ends_at = time + DURATION_S
        if self.active and time >= self._ends_at:
            self.on, self._ends_at = False, math.inf
        return [(self._take(text), text) for text in texts]

    def _take(self, text: str) -> str:
        if text in ("", self._last):
            return DUPLICATE
        try:
            for key, value in updates.parse_update(text):
                if key != "heading":
                    return PARAM_ERROR
                self.yaw = yaw_of(round(number(value)))
        except InputError:
            return PARAM_ERROR
        self._last = text
        return SUCCESS
