"""Trains the trim network by proximal policy optimisation (Schulman and others, 2017).

Each round sails a fleet of new voyages with some noise on the network's actions. A critic, which
also knows the true boat, says which steps did better than expected, and the network moves towards
their actions.
"""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray
from tqdm import tqdm

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.trim import Trim
from usv_dnn_supervisor.learning.dataset import Floats, Recipe
from usv_dnn_supervisor.learning.default import trim_costs
from usv_dnn_supervisor.learning.default.reader import INPUTS, inputs_of
from usv_dnn_supervisor.learning.default.trim_costs import RECORDED, Steps
from usv_dnn_supervisor.learning.default.trim_network import ACTIONS, TrimWeights, trims
from usv_dnn_supervisor.learning.default.voyages import fleets
from usv_dnn_supervisor.learning.export import (
    JAX,
    NUMPY,
    Network,
    Operations,
    Tensor,
    runner,
    to_onnx,
)
from usv_dnn_supervisor.learning.layers import Layers, new_layers, silu, through
from usv_dnn_supervisor.sim.batch.fleet import Fleet, Indices
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.sim.batch.stock import Stock
from usv_dnn_supervisor.sim.physics.records import STATE, record_type
from usv_dnn_supervisor.supervisor import gate
from usv_dnn_supervisor.supervisor.situation import Situation

BOATS_A_ROUND = 200
BATCH, BATCHES_A_ROUND = 2048, 80  # each step is then used about once and a half
CRITIC = (128, 96, 64)
DISCOUNT, TRACE = 0.96, 0.85  # for a step of a second
CLIP = 0.25
USUAL_VALUE = 25.0  # the critic gives the `asinh` of a share of this
FIRST_SPREAD = np.log([0.3, 0.6], dtype=np.float32)
LEAST_SPREAD = np.array([0.1, 0.12], np.float32)
_NOISES, _SIDE = 1 << 16, Situation._fields.index("side")
_RECORD = record_type(*((name, STATE[name]) for name in RECORDED))


class Learner(NamedTuple):
    """The network, and its critic once it has one."""

    trim: TrimWeights
    critic: Layers | None = None

    @classmethod
    def new(cls, recipe: Recipe, random: np.random.Generator) -> "Learner":
        """Untrained, and scaled for what a fleet meets under the classical rule."""
        (fleet, _), met = next(_fleets(recipe, 5 * BOATS_A_ROUND, random)), []

        def by_rule(_: Indices, situations: Array) -> Array:
            met.append(situations)
            return Rule().trims(situations)

        fleet.sail(lambda _, turns: gate.unchecked(turns, Rule().plans(turns)), by_rule)
        rows = np.concatenate(met)
        order = np.argsort(rows.sum(axis=1))  # the threads' own order is left to chance
        return cls(TrimWeights.new(rows[order][::3], random))


def _fleets(recipe: Recipe, boats: int, random: np.random.Generator) -> Iterator[tuple[Fleet, Any]]:
    return fleets(Random(f"trim {random.integers(2**63)}"), recipe.hulls, boats, trim_share=1.0)


def _spreads(do: Any, raw: Tensor) -> Tensor:
    return (
        do.exp(do.minimum(do.pick(raw, range(ACTIONS, 2 * ACTIONS)) + FIRST_SPREAD, 0.3))
        + LEAST_SPREAD
    )


def _log_likelihood(raw: Tensor, actions: Tensor) -> Tensor:
    spreads = _spreads(JAX, raw)
    return -(jnp.square((actions - raw[..., :ACTIONS]) / spreads) / 2 + jnp.log(spreads)).sum(-1)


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
        actions = do.pick(raw, range(ACTIONS)) + _spreads(do, raw) * noise
        return do.join([trims(do, rows, actions), actions, raw, features])

    ends = np.cumsum([len(Trim._fields), ACTIONS, 2 * ACTIONS, trim.situations.scalings.width])
    network = Network(forward, (*INPUTS, *["noise"] * ACTIONS), ("",) * ends[-1], {})
    return runner(to_onnx(network)), ends


def _sail(
    fleet: Fleet, trim: TrimWeights, plans: Callable[[Array], Array], random: np.random.Generator
) -> _Round:
    # Each voyage has its own stretch of the noise, so the threads' order changes nothing.
    noises = random.standard_normal((_NOISES, ACTIONS), np.float32)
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


def _value(do: Any, critic: Layers, features: Tensor, secrets: Tensor) -> Tensor:
    return through(do, critic, do.join([features, secrets]), silu)[:, 0] + 1.0


def _excess_costs(costs: Array, values: Array, last: Tensor) -> Array:
    """By how much each step and those after it cost more than expected: generalised advantages."""
    excess = costs + DISCOUNT * ~last * np.roll(values, -1) - values
    carried, reach = DISCOUNT * TRACE * ~last, 1
    while reach < 32:  # doubling the reach each time sums the series in a few passes
        excess = excess + carried * np.roll(excess, -reach)
        carried, reach = carried * np.roll(carried, -reach), 2 * reach
    return np.asarray(excess)


def _loss(weights: tuple[Layers, Layers], *batch: Tensor) -> Tensor:
    (layers, critic), (features, secrets, old, actions, excess, value) = weights, batch
    raw = through(JAX, layers, features, silu)
    ratio = jnp.exp((_log_likelihood(raw, actions) - _log_likelihood(old, actions)).clip(-3, 3))
    cost = jnp.maximum(ratio * excess, ratio.clip(1 - CLIP, 1 + CLIP) * excess)
    # A lead or a correction beyond its bound changes nothing, and is drawn back.
    outside = jnp.square(jax.nn.relu(jnp.abs(raw[:, :ACTIONS]) - 3.5)).sum(-1)
    # This loss is least at the mean of the values, and not at the mean of their `asinh`.
    guess = _value(JAX, critic, features, secrets)
    misjudged = guess * jax.lax.stop_gradient((jnp.sinh(guess) - value) / jnp.cosh(guess))
    return (cost + 0.1 * outside + misjudged).mean()


def train_trim(
    learner: Learner,
    plans: Callable[[Array], Array],
    recipe: Recipe,
    rates: Sequence[float],
    random: np.random.Generator,
) -> Learner:
    """Trains it further, for a round at each of the learning rates, on turns with these plans."""
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))

    @jax.jit
    def step(weights: Any, moments: Any, rate: float, *batch: Tensor) -> Any:
        change, moments = optimiser.update(jax.grad(_loss)(weights, *batch), moments)
        return jax.tree.map(lambda weight, by: weight - rate * by, weights, change), moments

    drawn = _fleets(recipe, BOATS_A_ROUND, random)
    (trim, critic), moments = learner, None
    for rate in tqdm(rates, "trim", disable=None, leave=False):
        fleet, _ = next(drawn)
        stock = Stock(fleet)
        steps, sides, actions, raw, features = _sail(fleet, trim, plans, random)
        secrets = trim_costs.secrets(fleet, stock, steps, sides)
        critic = critic or new_layers(
            random, (features.shape[1] + secrets.shape[1], *CRITIC, 1), 0.1
        )
        critic = jax.device_get(critic)
        values = USUAL_VALUE * np.sinh(_value(NUMPY, critic, features, secrets).clip(-1, 5))
        excess = _excess_costs(trim_costs.costs(fleet, stock, steps), values, steps.last)
        targets = (values + excess) / USUAL_VALUE
        # Where much is at stake the costs scatter widely, and would drown the rest.
        excess /= np.sqrt(values.clip(5))
        rows = np.flatnonzero(stock.states["finished"][steps.voyages])
        scale = np.abs(excess[rows]).mean()
        excess = ((excess - excess[rows].mean()) / scale).clip(-40, 40)
        weights = (trim.layers, critic)
        moments = moments or optimiser.init(weights)
        order = np.resize(random.permutation(rows), (BATCHES_A_ROUND, BATCH))
        for batch in order:
            arrays = (array[batch] for array in (features, secrets, raw, actions, excess, targets))
            weights, moments = step(weights, moments, rate, *arrays)
        layers, critic = jax.device_get(weights)
        trim = trim._replace(layers=layers)
    return Learner(trim, critic)
