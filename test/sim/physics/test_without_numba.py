import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from usv_dnn_supervisor.guidance.envelope import Permissions
from usv_dnn_supervisor.sim.batch.fleet import Fleet
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.sim.scenarios import family, missions

NO_NUMBA = f"""
import pickle, runpy, sys
sys.modules["numba"] = None
pickle.dump(runpy.run_path({__file__!r})["voyages"](), sys.stdout.buffer)
"""
LIVE_VESSEL = """
import sys
from usv_dnn_supervisor.sim.community.vessel import Vessel
from usv_dnn_supervisor.tools.demo import experiment, mission
with Vessel(mission.paper_scenario(), 1e6) as vessel:
    print(vessel.sail().finished, "numba" in sys.modules)
"""


def python(program):
    return subprocess.run(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, check=True
    ).stdout


def voyages():
    """The tracks and the results of drawn boats: alone, and then retuned and trimmed."""
    random = Random("no numba")
    drawn = [missions.draw_voyage(random, *family.draw_boat(random, "drawn")) for _ in range(6)]
    fleet = Fleet(drawn, record=True)
    assert len(set(fleet.setups["kinematic"])) == 2 and fleet.setups["sea"]["wave_yaw"].any()

    def figures():
        tracks = np.concatenate([fleet.track(i) for i in range(len(fleet))])
        return tracks.view(float), fleet.results.view(float)

    fleet.sail_alone()
    alone = figures()
    fleet.equip(Permissions(trim=True))
    fleet.sail(lambda _, turns: Rule().plans(turns), lambda _, rows: Rule().trims(rows))
    assert fleet.track(0)["trimmed"].any() and fleet.states["updates"].all()
    return *alone, *figures()


def test_python_sails_the_same_voyages_as_the_compiled_code():
    pytest.importorskip("numba")
    for plain, compiled in zip(pickle.loads(python(NO_NUMBA)), voyages(), strict=True):
        # Not to the last bit: the estimator sums in another order when it is compiled.
        np.testing.assert_allclose(plain, compiled, rtol=0, atol=1e-6)


def test_the_live_vessel_does_not_load_numba():
    assert python(LIVE_VESSEL).split() == [b"True", b"False"]
