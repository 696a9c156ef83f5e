"""The leg that the helm is on, with its neighbours and the mission's settings for it."""

from typing import NamedTuple

from usv_dnn_supervisor.guidance.settings import Settings


class Leg(NamedTuple):
    """The active leg runs from `start` to `end`. Flat, so that compiled code can take it.

    Where the route has no such point, `before` repeats `start`, and `next` and `after` repeat the
    point before them.
    """

    before_x: float
    before_y: float
    start_x: float
    start_y: float
    end_x: float
    end_y: float
    next_x: float
    next_y: float
    after_x: float
    after_y: float
    speed: float  # m/s, as the mission orders it
    lead: float  # this and the radii are the mission's own, never ours
    damper: float
    capture_radius: float
    slip_radius: float
    capture_line: bool
    follows_line: bool  # false on the way to the first waypoint without `lead_to_start`
    last: bool  # the behaviour completes at `end`

    @property
    def settings(self) -> Settings:
        """The mission's own values of the settings that we may change."""
        return Settings(self.lead, self.damper, self.capture_radius)
