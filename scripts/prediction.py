"""How near `plan` comes to the error of a voyage, with the profile from another of the same boat.

    python scripts/prediction.py

First for every pair of reference runs of one boat, then for simulated boats of the family.
"""

import json
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from random import Random

import numpy as np

from usv_dnn_supervisor.moos.files.bhv import read_bhv
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.sim.scenarios.scenario import Sea
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.tools.calibrate import calibrate
from usv_dnn_supervisor.tools.logs.logbook import read_logbook
from usv_dnn_supervisor.tools.logs.replay import WANTED
from usv_dnn_supervisor.tools.plan import plan_behaviour, state_for

RUNS = Path(__file__).parents[1] / "test" / "data" / "reference-runs"
KAYAK = (
    "alpha-kayak-calm",
    "alpha-kayak-current",
    "mow-kayak-short-lead",
    "zig-kayak-capture-line",
)
PAIRS = [("alpha-slow-updates", "alpha-slow-calm"), *permutations(KAYAK, 2)]
LENGTH, BOATS, SEED = 4.0, 500, 2


def reference_pairs(supervisor: Supervisor) -> None:
    """Prints the rows of the table in docs/fidelity.md."""
    scores = json.loads((RUNS / "scores.json").read_text())
    for learned_on, run in PAIRS:
        log = read_logbook(RUNS / learned_on / "run.alog.gz", also=WANTED)
        profile = calibrate([(learned_on, log)], LENGTH, supervisor).profile
        state = state_for(LENGTH, profile, scores[run]["current_east_north"])
        [behaviour] = read_bhv(RUNS / run / "mission.bhv").behaviours
        ours = plan_behaviour(behaviour, (0, 0), state, supervisor).mean_error
        real = scores[run]["mean_error_m"]
        print(f"| `{learned_on}` | `{run}` | {ours:.2f} | {real:.2f} | {ours / real - 1:+.0%} |")


def family_boats(supervisor: Supervisor) -> None:
    """Prints how the predictions and the constant settings fare, from stock settings."""
    random, ratios, constants, wider = Random(SEED), [], [], []
    for _ in range(BOATS):
        boat, speed = family.draw_boat(random, "boat")
        first, second = (missions.draw_voyage(random, boat, speed) for _ in range(2))
        stock = random.choice((missions.TABLE_1, missions.COMMONEST))
        behaviour = missions.behaviour_on(second.behaviour.points, speed, stock)
        current = second.sea.current_east, second.sea.current_north
        second = replace(second, behaviour=behaviour, sea=Sea(*current))
        state = state_for(boat.length, sailing.sail([first], supervisor)[0].profile, current)
        planned = plan_behaviour(behaviour, second.start[:2], state, supervisor)
        own = sailing.sail([second])[0].measures
        if not (real := own.mean_error_m):  # the current keeps it from its first waypoint
            continue
        ratios.append(planned.mean_error / real)
        if planned.constant:
            tuned = replace(second, behaviour=replace(behaviour, settings=planned.constant[0]))
            pasted = sailing.sail([tuned])[0].measures
            constants.append(pasted.mean_error_m / real)
            passes = zip(own.closest_approach_m[:-1], pasted.closest_approach_m, strict=False)
            wider.append(max(new - max(old, stock[0].capture_radius) for old, new in passes))
    near = np.mean(np.abs(np.subtract(ratios, 1)) <= 0.25)
    print(f"{len(ratios)} boats: {near:.0%} within 25%, median ratio {np.median(ratios):.2f}")
    print(
        f"constant settings for {len(constants)}: {np.exp(np.log(constants).mean()):.2f} of the "
        f"stock error, worse on {np.sum(np.greater(constants, 1))}, at worst {max(constants):.2f}; "
        f"a waypoint is passed up to {max(wider):.1f} m further off than allowed"
    )


if __name__ == "__main__":
    reference_pairs(Supervisor())
    family_boats(Supervisor())
