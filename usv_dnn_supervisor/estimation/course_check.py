"""Whether the heading is really the GNSS's course over ground, which hides the current.

A current makes a boat faster on some headings than on others, and sets it sideways on the headings
between those. A boat that shows the first and not the second is reporting its course.
"""

import math

import numpy as np

STRAIGHT = math.radians(10)  # the most that a straight stretch turns
LEAST_CURRENT = 0.08  # as a share of the ordered speed; less may be the wind, or chance
LEAST_SET = 0.05  # the sum of the squares of the set that such a current must have caused
SEEN = 0.3  # of that set; a boat that shows less is reporting its course


class CourseCheck:
    """Fits a current to the speed over ground, and looks for the set that it would cause."""

    def __init__(self) -> None:
        """Starts with no evidence."""
        self._straight = False  # the stretch before was, so the boat is up to speed again
        # Two linear regressions, as their sums of x*x and x*y. The first finds the boat's own
        # speed and the current from the speed on straights, the second the current from the set.
        self._speed_xx, self._speed_xy = np.zeros((3, 3)), np.zeros(3)
        self._set_xx, self._set_xy = np.zeros((2, 2)), np.zeros(2)

    def hear(self, yaw: float, turned: float, crab: float, speed: float, ordered: float) -> None:
        """Takes a few seconds of sailing: the mean heading, its change, and the track."""
        east, north = math.cos(yaw), math.sin(yaw)
        pace = speed / ordered
        port = np.array([-north, east])
        self._set_xx += port[:, None] * port
        self._set_xy += port * (pace * math.sin(crab))
        settled, self._straight = self._straight, abs(turned) < STRAIGHT
        if settled and self._straight:
            ahead = np.array([1.0, east, north])
            self._speed_xx += ahead[:, None] * ahead
            self._speed_xy += ahead * (pace * math.cos(crab))

    @property
    def warning(self) -> str:
        """What the operator should know if the heading is the course; otherwise empty."""
        # The ridge leaves no current along an axis on which the boat has not sailed.
        current = np.linalg.solve(self._speed_xx + np.diag([1e-9, 0.5, 0.5]), self._speed_xy)[1:]
        expected = current @ self._set_xx @ current
        strong = math.hypot(*current) >= LEAST_CURRENT and expected >= LEAST_SET
        if not strong or abs(current @ self._set_xy) >= SEEN * expected:
            return ""
        return (
            "the heading seems to be the GNSS's course over ground, so the current cannot be "
            "seen: the speed differs from one heading to another, but the boat is never set "
            "sideways"
        )
