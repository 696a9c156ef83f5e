"""Whether the boat turns towards the heading that the helm orders."""

import math

from usv_dnn_supervisor.guidance.geometry import wrap

OFF_ORDER = math.radians(30)  # an autopilot may hold a smaller error against the wind
OFF_ORDER_FROZEN = math.radians(10)  # the same, where the heading has not changed by one digit
ANSWER = math.radians(3)  # a boat that is off its order turns so far towards it,
ANSWER_S = 20.0  # within this time; the slowest boats that we know turn three times as fast
AWAY = math.radians(20)


class SteeringCheck:
    """Finds a frozen compass at any speed, a boat that does not steer, and reversed steering."""

    def __init__(self) -> None:
        """Starts with no suspicion."""
        self.fault = ""
        self._yaw: float | None = None
        self._since = 0.0  # when the boat last answered the helm, or had no need to
        self._closed = 0.0  # rad that it has turned towards the order since then
        self._frozen = True  # since then
        self._yaw_at_fault = 0.0

    def interrupt(self) -> None:
        """Joins no later heading to an earlier one. A fault stands until the boat disproves it."""
        self._yaw = None

    def hear(self, time: float, yaw: float, order: float) -> None:
        """Takes the heading of a boat that is ordered to sail, and the heading that is ordered."""
        last, self._yaw = self._yaw, yaw
        error = abs(wrap(order - yaw))
        if self.fault:
            if error < OFF_ORDER and abs(wrap(yaw - self._yaw_at_fault)) > ANSWER:
                self.fault, self._yaw = "", None
            return
        if last is not None:
            self._frozen &= yaw == last
            self._closed += abs(wrap(order - last)) - error
        on_order = error < (OFF_ORDER_FROZEN if self._frozen else OFF_ORDER)
        if last is None or on_order or self._closed > ANSWER:
            self._since, self._closed, self._frozen = time, 0.0, True
        elif time - self._since > ANSWER_S:
            self.fault, self._yaw_at_fault = self._cause(), yaw

    def _cause(self) -> str:
        if self._frozen:
            return (
                "the heading does not change at all, though the helm orders a turn: "
                "is the compass frozen?"
            )
        if self._closed < -AWAY:
            return "the boat turns away from its orders: is the steering or the compass reversed?"
        return (
            "the boat does not turn to the heading that the helm orders: "
            "is the steering stuck, or under manual control?"
        )
