"""The paper's mission, and the parameters that tie a supervisor to its simulated vessel."""

from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from usv_dnn_supervisor.sim.scenarios.scenario import Scenario

BOAT_LENGTH = 7.0  # m, as in the paper
SPEED = 2.0  # m/s
CURRENT = (0.15, -0.1)  # m/s east and north


def paper_scenario(repeats: float = 0) -> "Scenario":
    """A `uSimMarine` boat on five waypoints with the paper's Table 1, in a light current."""
    from usv_dnn_supervisor.sim.scenarios import missions
    from usv_dnn_supervisor.sim.scenarios.boat import Boat
    from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea

    behaviour = replace(missions.behaviour_on(missions.PAPER_ROUTE, SPEED), repeats=repeats)
    return Scenario(Boat(length=BOAT_LENGTH), behaviour, missions.PAPER_START, Sea(*CURRENT))


def tied_to(port: int, state_dir: str) -> dict[str, object]:
    """What no user's parameter may override, so that a simulation cannot reach a real boat."""
    return {
        "moos_host": "127.0.0.1",
        "moos_port": port,
        "state_dir": state_dir,
        "navigation": "moos",
        "post_navigation": False,
    }
