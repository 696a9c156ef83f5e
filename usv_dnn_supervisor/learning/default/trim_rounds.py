"""Sails a fleet with noise on the trim network's actions, and judges each step by a critic."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.trim import Trim
from usv_dnn_supervisor.learning.dataset import Floats
from usv_dnn_supervisor.learning.default import trim_costs
from usv_dnn_supervisor.learning.default.reader import INPUTS, inputs_of
from usv_dnn_supervisor.learning.default.trim_costs import RECORDED, Steps
from usv_dnn_supervisor.learning.default.trim_critic import USUAL_VALUE, secrets_of, value
from usv_dnn_supervisor.learning.default.trim_network import ACTIONS, TrimWeights, trims
from usv_dnn_supervisor.learning.default.voyages import Boats
from usv_dnn_supervisor.learning.export import NUMPY, Network, Operations, Tensor, runner, to_onnx
from usv_dnn_supervisor.learning.layers import Layers, silu, through
from usv_dnn_supervisor.learning.model_files import as_estimator
from usv_dnn_supervisor.sim.batch.fleet import Fleet, Indices
from usv_dnn_supervisor.sim.batch.stock import Stock
from usv_dnn_supervisor.sim.physics.records import STATE, record_type
from usv_dnn_supervisor.supervisor import gate
from usv_dnn_supervisor.supervisor.situation import Situation

# For a step of a second. A short trace leans on the critic, and so is less noisy.
DISCOUNT, TRACE = 0.96, 0.45
PATIENCE = 1.5  # times the stock voyage's time and a minute; a boat that takes longer is stuck
_NOISES, _SIDE = 1 << 16, Situation._fields.index("side")
_RECORD = record_type(*((name, STATE[name]) for name in RECORDED))


class Learner(NamedTuple):
    """The network and its critic."""

    trim: TrimWeights
    critic: Layers


class Experience(NamedTuple):
    """One row for each step."""

    features: Floats
    secrets: Floats
    raw: Floats  # what the network gave
    actions: Floats
    excess: Floats  # by how much it cost more than expected
    values: Floats  # what the critic should have said, as a share of `USUAL_VALUE`


class _Round(NamedTuple):
    """One row for each step, in the order of `steps`."""

    steps: Steps
    sides: Array
    actions: Floats
    raw: Floats
    features: Floats


def _explorer(trim: TrimWeights) -> tuple[Callable[[Floats], Floats], NDArray[np.intp]]:
    """From inputs and noise to a `Trim` and the fields of `_Round`; and where each part ends."""

    def forward(do: Operations, rows: Tensor) -> Tensor:
        features, noise = trim.situations(do, rows), do.pick(rows, range(-ACTIONS, 0))
        raw = through(do, trim.layers, features, silu)
        actions = raw + noise
        return do.join([trims(do, rows, actions), actions, raw, features])

    ends = np.cumsum([len(Trim._fields), ACTIONS, ACTIONS, trim.situations.scalings.width])
    network = Network(forward, (*INPUTS, *["noise"] * ACTIONS), ("",) * ends[-1], {})
    return runner(to_onnx(network)), ends


def _sail(
    fleet: Fleet,
    trim: TrimWeights,
    plans: Callable[[Array], Array],
    spread: float,
    random: np.random.Generator,
) -> _Round:
    # Each voyage has its own stretch of the noise, so the threads' order changes nothing.
    noises = spread * random.standard_normal((_NOISES, ACTIONS), np.float32)
    next_noise, kept = random.integers(_NOISES, size=len(fleet)), []
    explore, ends = _explorer(trim)

    def act(voyages: Indices, situations: Array) -> Array:
        next_noise[voyages] += 1
        noise = noises.take(next_noise[voyages], axis=0, mode="wrap")
        given = explore(np.concatenate([inputs_of(situations), noise], axis=1))
        states = fleet.states.take(voyages)[list(RECORDED)].astype(_RECORD)
        kept.append((voyages, situations[:, _SIDE].copy(), states.view(float), given))
        return np.asarray(given[:, : ends[0]], float)

    fleet.sail(lambda _, situations: plans(situations), act)
    voyages, sides, states, given = map(np.concatenate, zip(*kept, strict=True))
    order = np.argsort(voyages, kind="stable")
    steps = Steps(voyages[order], states.view(_RECORD).take(order))
    return _Round(steps, sides[order], *np.split(given[order], ends[:-1], axis=1)[1:])


def _excess_costs(costs: Array, values: Array, last: Tensor) -> Array:
    """By how much each step and those after it cost more than expected: generalised advantages."""
    excess = costs + DISCOUNT * ~last * np.roll(values, -1) - values
    carried, reach = DISCOUNT * TRACE * ~last, 1
    while reach < 8:  # doubling the reach each time sums the series in a few passes
        excess = excess + carried * np.roll(excess, -reach)
        carried, reach = carried * np.roll(carried, -reach), 2 * reach
    return np.asarray(excess)


def sail_round(
    boats: Boats, count: int, dnn2: bytes, learner: Learner, spread: float, seed: int
) -> tuple[Boats, Experience]:
    """Sails so many new boats on this DNN-2's plans, and hands `boats` back.

    `spread` is the standard deviation of the noise on each action.
    """
    (trim, critic), wishes, random = learner, as_estimator(dnn2).wishes, np.random.default_rng(seed)
    with boats.fleet(count) as fleet:
        stock = Stock(fleet)
        patience = PATIENCE * stock.states["time"] + 60
        fleet.first_voyages["deadline"] = np.where(stock.states["finished"], patience, 0)
        steps, sides, actions, raw, features = _sail(
            fleet, trim, lambda turns: gate.unchecked(turns, wishes(turns)), spread, random
        )
    secrets = secrets_of(fleet, stock, steps, sides)
    # In pieces that fit the processor's cache.
    pieces = (slice(at, at + 512) for at in range(0, len(secrets), 512))
    said = np.concatenate([value(NUMPY, critic, features[at], secrets[at]) for at in pieces])
    values = USUAL_VALUE * np.sinh(said.clip(-1, 5))
    excess = _excess_costs(trim_costs.costs(fleet, stock, steps), values, steps.last)
    targets = (values + excess) / USUAL_VALUE
    # Where much is at stake the costs scatter widely, and would drown the rest.
    excess /= np.sqrt(values.clip(5))
    arrays = (features, secrets, raw, actions, excess, targets)
    return boats, Experience(*(array.astype(np.float32, copy=False) for array in arrays))
