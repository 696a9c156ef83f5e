"""How near `plan` comes to the error of a voyage, with the profile from another of the same boat.

    python benchmarks/prediction.py

First for every pair of reference runs of one boat, then for simulated boats of the family.
"""

import json
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from random import Random

import numpy as np

from usv_dnn_supervisor.moos.bhv import read_bhv
from usv_dnn_supervisor.shore.calibration import calibrate
from usv_dnn_supervisor.shore.logbook import read_logbook
from usv_dnn_supervisor.shore.planning import outlook, state_for
from usv_dnn_supervisor.shore.replay import WANTED
from usv_dnn_supervisor.sim import batch, family, missions
from usv_dnn_supervisor.sim.scenario import Sea
from usv_dnn_supervisor.supervisor.decision import Supervisor

RUNS = Path(__file__).parents[1] / "test" / "data" / "reference-runs"
KAYAK = (
    "alpha-kayak-calm",
    "alpha-kayak-current",
    "mow-kayak-short-lead",
    "zig-kayak-capture-line",
)
PAIRS = [("alpha-slow-updates", "alpha-slow-calm"), *permutations(KAYAK, 2)]
LENGTH, BOATS, SEED = 4.0, 200, 2


def reference_pairs(supervisor: Supervisor) -> None:
    """Prints the predicted and the real error of each pair."""
    scores = json.loads((RUNS / "scores.json").read_text())
    for learned_on, run in PAIRS:
        log = read_logbook(RUNS / learned_on / "run.alog.gz", also=WANTED)
        profile = calibrate([(learned_on, log)], LENGTH, supervisor).profile
        state = state_for(LENGTH, profile, scores[run]["current_east_north"])
        [behaviour] = read_bhv(RUNS / run / "mission.bhv").behaviours
        ours = outlook(behaviour, (0, 0), state, supervisor).mean_error
        real = scores[run]["mean_error_m"]
        print(f"{learned_on:23} {run:23} {ours:.2f} m for {real:.2f} m  {ours / real - 1:+.0%}")


def family_boats(supervisor: Supervisor) -> None:
    """Prints how the predictions and the constant settings fare, from stock settings."""
    random, ratios, constants = Random(SEED), [], []
    for _ in range(BOATS):
        boat, speed = family.draw_boat(random, "boat")
        first, second = (missions.draw_voyage(random, boat, speed) for _ in range(2))
        stock = random.choice((missions.TABLE_1, missions.COMMONEST))
        behaviour = missions.behaviour_on(second.behaviour.points, speed, stock)
        current = second.sea.current_east, second.sea.current_north
        second = replace(second, behaviour=behaviour, sea=Sea(*current))
        state = state_for(boat.length, batch.sail([first], supervisor)[0].profile, current)
        planned = outlook(behaviour, second.start[:2], state, supervisor)
        real = batch.sail([second])[0].measures.mean_error_m
        ratios.append(planned.mean_error / real)
        if planned.constant:
            tuned = replace(second, behaviour=replace(behaviour, settings=planned.constant[0]))
            constants.append(batch.sail([tuned])[0].measures.mean_error_m / real)
    near = np.mean(np.abs(np.subtract(ratios, 1)) <= 0.25)
    print(f"{BOATS} boats: {near:.0%} within 25%, median ratio {np.median(ratios):.2f}")
    print(
        f"constant settings for {len(constants)}: {np.exp(np.log(constants).mean()):.2f} of the "
        f"stock error, worse on {np.sum(np.greater(constants, 1))}, at worst {max(constants):.2f}"
    )


if __name__ == "__main__":
    reference_pairs(Supervisor())
    family_boats(Supervisor())
