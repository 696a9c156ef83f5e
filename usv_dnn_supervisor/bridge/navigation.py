"""Gathers MOOS's single numbers into fixes and orders, and takes a fix apart again."""

import math

from usv_dnn_supervisor.estimation.fix import Fix, Order
from usv_dnn_supervisor.moos.compass import heading_of, yaw_of
from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.moos.text import excerpt

X, Y, HEADING, SPEED = "NAV_X", "NAV_Y", "NAV_HEADING", "NAV_SPEED"
DESIRED_HEADING, DESIRED_SPEED = "DESIRED_HEADING", "DESIRED_SPEED"
ORDERS = (DESIRED_HEADING, DESIRED_SPEED)
VARIABLES = (X, Y, HEADING, SPEED, *ORDERS)

TOGETHER_S = 0.02  # numbers that are stamped so close are one report
RIVAL_S = 5.0  # a second writer counts for so long after its last post


class Navigation:
    """Collects `fixes` and `orders` until they are taken. NaN is passed on, to be judged later."""

    def __init__(self) -> None:
        """With nothing heard."""
        self.fix: Fix | None = None  # the newest
        self.fixes: list[Fix] = []
        self.orders: list[Order] = []
        self.together = True  # the newest fix's numbers were stamped together
        self._latest: dict[str, Message] = {}
        self._renewed: set[str] = set()
        self._writers: dict[str, float] = {}  # of NAV_X, with the time of their last post

    @property
    def has_rivals(self) -> bool:
        """Whether more than one program posts the position."""
        return len(self._writers) > 1

    def hear(self, message: Message) -> None:
        """Takes a new value of one of `VARIABLES`."""
        key = message.key
        if key == X:
            if self._renewed >= {X, Y, HEADING}:  # their stamps never agreed
                self._add_fix()
            self._note_writer(message)
        self._latest[key] = message
        self._renewed.add(key)
        if self._renewed >= {DESIRED_HEADING, DESIRED_SPEED}:
            self._renewed -= {DESIRED_HEADING, DESIRED_SPEED}
            yaw = yaw_of(self._value(DESIRED_HEADING))
            self.orders.append(Order(message.time, yaw, self._value(DESIRED_SPEED)))
        elif X in self._renewed and self._latest.keys() >= {Y, HEADING}:
            x_time, y_time, heading_time = (self._latest[name].time for name in (X, Y, HEADING))
            if abs(y_time - x_time) <= TOGETHER_S and heading_time >= x_time - TOGETHER_S:
                self._add_fix()

    def begin_tick(self) -> None:
        """The helm is deciding anew, so half of an earlier order is void."""
        self._renewed -= {DESIRED_HEADING, DESIRED_SPEED}

    def fault(self) -> str:
        """What is wrong with the way in which navigation is posted; empty if nothing is."""
        for message in self._latest.values():
            if message.data_type != wire.NUMBER:
                return (
                    f"{excerpt(message.source)} posts {message.key} as text, which the helm "
                    "cannot read; it must post a number"
                )
        if self.has_rivals:
            writers = " and ".join(map(excerpt, sorted(self._writers)[:2]))
            return f"both {writers} post {X}; stop one of them"
        return ""

    def _note_writer(self, message: Message) -> None:
        recent = {name: t for name, t in self._writers.items() if abs(message.time - t) < RIVAL_S}
        self._writers = recent | {message.source: message.time}

    def _value(self, key: str) -> float:
        message = self._latest[key]
        return message.number if message.data_type == wire.NUMBER else math.nan

    def _add_fix(self) -> None:
        self._renewed -= {X, Y, HEADING}
        stamps = [self._latest[key].time for key in (X, Y, HEADING)]
        self.together = max(stamps) - min(stamps) <= TOGETHER_S
        speed = self._value(SPEED) if SPEED in self._latest else 0.0
        yaw = yaw_of(self._value(HEADING))
        self.fix = Fix(self._latest[X].time, self._value(X), self._value(Y), yaw, speed)
        self.fixes.append(self.fix)


def posts_of(fix: Fix) -> dict[str, float]:
    """The variables that tell a helm where its boat is."""
    return {X: fix.x, Y: fix.y, SPEED: fix.speed, HEADING: heading_of(fix.yaw)}
