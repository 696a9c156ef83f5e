"""How fast the simulator sails, alone and supervised, and the memory that a dataset takes.

python timing/simulator.py [MODEL]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import numba
from whole_command import OURS, best_of

from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.sailing import supervise
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.supervisor.decision import Supervisor

VOYAGES, REAL_WARP = 2000, 20  # the real MOOS-IvP is faithful up to that warp on two cores


def times_real_time(fleet: Fleet, sail: Callable[[], None], cores: int) -> float:
    """The best of three. On one core it is by CPU time, which other programs disturb less."""
    numba.config.NUMBA_NUM_THREADS, rates = cores, []
    clock = time.process_time if cores == 1 else time.perf_counter
    for _ in range(3):
        start = clock()
        sail()
        rates.append(fleet.states["time"].sum() / (clock() - start))
    return max(rates)


def report(name: str, fleet: Fleet, sail: Callable[[], None]) -> None:
    """Prints the speed on one core and on two."""
    one, two = (times_real_time(fleet, sail, cores) for cores in (1, 2))
    print(
        f"{name:8} {one:9,.0f} times real time on one core, {one / REAL_WARP:,.0f} times the real "
        f"programs; two cores give {two / one:.2f} times that"
    )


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
    report("alone", everything, everything.sail_alone)
    model = Supervisor(*sys.argv[1:2])
    for name, trim in (("retuned", False), ("trimmed", True)):
        supervisor = model.permitted(trim=trim)
        if supervisor.permissions.trim == trim:
            everything.equip(supervisor.permissions)
            report(name, everything, partial(supervise, everything, supervisor))
