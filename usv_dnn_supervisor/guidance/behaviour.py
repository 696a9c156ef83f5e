"""A waypoint behaviour: its route and its settings, from a file, a log or the helm itself."""

import math
from dataclasses import dataclass

from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.guidance.leg import Leg
from usv_dnn_supervisor.guidance.settings import UNSET, Settings


@dataclass(frozen=True)
class Behaviour:
    """One `BHV_Waypoint`, with the helm's defaults.

    A *step* counts the waypoints reached so far, through all cycles: cycles * len(points) + index.
    """

    name: str
    points: tuple[Point, ...]  # in the order in which they are sailed
    speed: float  # m/s
    settings: Settings = Settings(lead=UNSET, damper=UNSET, capture_radius=3.0)  # noqa: RUF009
    slip_radius: float = 15.0  # this and the capture radius are 0 with `capture_line = absolute`
    capture_line: bool = False
    lead_to_start: bool = False
    repeats: float = 0  # cycles after the first; infinite for `forever`
    update_variable: str = ""  # empty where the behaviour has none

    @property
    def steps(self) -> float:
        """How many waypoints are reached before the behaviour completes; may be infinite."""
        return len(self.points) * (1 + self.repeats) if self.points else 0

    @property
    def endless(self) -> bool:
        """Whether the route repeats for ever."""
        return math.isinf(self.repeats)

    def leg(self, step: int, origin: Point) -> Leg:
        """The leg sailed at `step`, by a boat that was at `origin` when the behaviour began."""

        def waypoint(at: int) -> Point:
            if at < 0:
                return origin
            return self.points[int(min(at, self.steps - 1)) % len(self.points)]

        # Without `lead_to_start` the way to the first waypoint is no leg to be near to.
        before = step - 2 if self.lead_to_start or step != 1 else 0
        return Leg(
            *waypoint(before),
            *waypoint(step - 1),
            *waypoint(step),
            *waypoint(step + 1),
            *waypoint(step + 2),
            self.speed,
            *self.settings,
            self.slip_radius,
            capture_line=self.capture_line,
            follows_line=step > 0 or self.lead_to_start,
            last=step + 1 >= self.steps,
        )
