"""One voyage to be sailed: a boat, a behaviour, a start and the day's conditions."""

from dataclasses import dataclass
from typing import NamedTuple

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.sim.scenarios.boat import Boat


class Start(NamedTuple):
    """Where and how the boat is when the behaviour begins."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    speed: float = 0.0


@dataclass(frozen=True)
class Sea:
    """The water, the weather and the quality of navigation, in SI; noise is given as its RMS."""

    current_east: float = 0.0
    current_north: float = 0.0
    wind_east: float = 0.0  # where it blows to
    wind_north: float = 0.0
    gusts: float = 0.0  # as a share of the wind
    wave_yaw: float = 0.0
    wave_period: float = 4.0
    position_noise: float = 0.0  # on each axis; most of it wanders over seconds, as a GNSS does
    heading_noise: float = 0.0


@dataclass(frozen=True)
class Scenario:
    """The same scenario always gives the same voyage."""

    boat: Boat
    behaviour: Behaviour
    start: Start = Start()  # noqa: RUF009
    sea: Sea = Sea()
    seed: int = 0
