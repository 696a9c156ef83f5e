"""How fast the simulator sails with no supervisor, and the memory that a dataset takes.

python timing/simulator.py
"""

import tempfile
import time
from pathlib import Path
from random import Random

import numba
from whole_command import OURS, best_of

from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.scenarios import family, missions

VOYAGES, REAL_WARP = 4000, 20  # the real MOOS-IvP is faithful up to that warp on two cores


def times_real_time(fleet: Fleet, cores: int) -> float:
    """The best of three."""
    numba.config.NUMBA_NUM_THREADS, rates = cores, []
    for _ in range(3):
        fleet.restart()
        start = time.perf_counter()
        fleet.sail_alone()
        rates.append(fleet.states["time"].sum() / (time.perf_counter() - start))
    return max(rates)


if __name__ == "__main__":
    # A child's peak memory counts its parent's at the fork, so these come before the fleet.
    for boats in (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "turns.npz")
            cost = best_of(1, [*OURS, "dataset", "--size", boats, "--out", path])
            print(f"{boats:6} boats: {cost}, for {path.stat().st_size / 2**20:.0f} MB of rows")
    random = Random("speed")
    boats_drawn = (family.draw_boat(random, "boat") for _ in range(VOYAGES))
    everything = Fleet([missions.draw_voyage(random, *boat) for boat in boats_drawn])
    one, two = (times_real_time(everything, cores) for cores in (1, 2))
    print(f"one core: {one:,.0f} times real time, {one / REAL_WARP:,.0f} times the real programs")
    print(f"two cores: {two:,.0f} times real time, {two / one:.2f} times one")
