"""The helm's settings that we may change, and a plan for them through one turn."""

from typing import NamedTuple

UNSET = -1.0  # how the helm shows a lead or a damper that the mission does not give


class Settings(NamedTuple):
    """The three values of a waypoint behaviour that we may change, in metres."""

    lead: float
    damper: float
    capture_radius: float


class Plan(NamedTuple):
    """The settings for one turn, in metres: up to its waypoint, and out of it."""

    capture_radius: float  # wheel-over: how far from the waypoint the turn starts
    turn_lead: float  # from wheel-over until the next turn is decided
    straight_lead: float  # on the leg that leads to the waypoint
    damper: float
    trim: float = 0.0  # 1 if the heading is trimmed as well

    @classmethod
    def holding(cls, settings: Settings) -> "Plan":
        """The plan that keeps these settings throughout, with no trim."""
        return cls(settings.capture_radius, settings.lead, settings.lead, settings.damper)


def scheduled(plan: Plan, mission_capture: float, moved_on: bool) -> Settings:
    """Which settings of a plan hold: from its decision, or once the helm has moved on.

    Our wheel-over is for one waypoint, so the mission's capture radius comes back after it.
    """
    if moved_on:
        return Settings(plan.turn_lead, plan.damper, mission_capture)
    return Settings(plan.straight_lead, plan.damper, plan.capture_radius)
