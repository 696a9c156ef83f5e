"""Trains the trim network by proximal policy optimisation (Schulman and others, 2017).

Each round sails new voyages, and moves the network towards the actions that did better than
expected.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import tqdm

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.learning.dataset import Recipe
from usv_dnn_supervisor.learning.default.trim_network import ACTIONS, TrimWeights, spreads
from usv_dnn_supervisor.learning.default.trim_rounds import (
    Experience,
    new_critic,
    sail_round,
    value,
)
from usv_dnn_supervisor.learning.default.voyages import Boats
from usv_dnn_supervisor.learning.export import JAX, Tensor
from usv_dnn_supervisor.learning.layers import Layers, silu, through
from usv_dnn_supervisor.learning.model_files import Files
from usv_dnn_supervisor.learning.workers import across_processes
from usv_dnn_supervisor.sim.batch.fleet import Indices
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.supervisor import gate

FLEETS, BOATS_A_FLEET = 2, 160  # in each round; the fleets sail side by side
BATCH, BATCHES_A_ROUND = 2048, 80  # each step is then used about once
CLIP = 0.25


class Learner(NamedTuple):
    """The network and its critic."""

    trim: TrimWeights
    critic: Layers

    @classmethod
    def new(cls, recipe: Recipe, random: np.random.Generator) -> "Learner":
        """Untrained, and scaled for what a fleet meets under the classical rule."""
        met = []

        def by_rule(_: Indices, situations: Array) -> Array:
            met.append(situations)
            return Rule().trims(situations)

        with _boats(recipe, random).fleet(6 * BOATS_A_FLEET) as fleet:
            fleet.sail(lambda _, turns: gate.unchecked(turns, Rule().plans(turns)), by_rule)
        rows = np.concatenate(met)
        order = np.argsort(rows.sum(axis=1))  # the threads' own order is left to chance
        trim = TrimWeights.new(rows[order][::3], random)
        return cls(trim, new_critic(trim, random))


def _boats(recipe: Recipe, random: np.random.Generator) -> Boats:
    return Boats(f"trim {random.integers(2**63)}", recipe.hulls, trim_share=1.0)


def _log_likelihood(raw: Tensor, actions: Tensor) -> Tensor:
    spread = spreads(JAX, raw)
    return -(jnp.square((actions - raw[..., :ACTIONS]) / spread) / 2 + jnp.log(spread)).sum(-1)


def _loss(weights: tuple[Layers, Layers], batch: Experience) -> Tensor:
    (layers, critic), (features, secrets, old, actions, excess, target) = weights, batch
    raw = through(JAX, layers, features, silu)
    ratio = jnp.exp((_log_likelihood(raw, actions) - _log_likelihood(old, actions)).clip(-3, 3))
    cost = jnp.maximum(ratio * excess, ratio.clip(1 - CLIP, 1 + CLIP) * excess)
    # A lead or a correction beyond its bound changes nothing, and is drawn back.
    outside = jnp.square(jax.nn.relu(jnp.abs(raw[:, :ACTIONS]) - 3.5)).sum(-1)
    # This loss is least at the mean of the values, and not at the mean of their `asinh`.
    guess = value(JAX, critic, features, secrets)
    misjudged = guess * jax.lax.stop_gradient((jnp.sinh(guess) - target) / jnp.cosh(guess))
    return (cost + 0.1 * outside + misjudged).mean()


def train_trim(
    learner: Learner,
    files: Files,
    recipe: Recipe,
    rates: Sequence[float],
    random: np.random.Generator,
) -> Learner:
    """Trains it further, for a round at each of the learning rates, on this model's plans."""
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))

    @jax.jit
    def step(weights: Any, moments: Any, rate: float, batch: Experience) -> Any:
        change, moments = optimiser.update(jax.grad(_loss)(weights, batch), moments)
        return jax.tree.map(lambda weight, by: weight - rate * by, weights, change), moments

    fleets: Sequence[Boats] = [_boats(recipe, random) for _ in range(FLEETS)]
    moments = optimiser.init((learner.trim.layers, learner.critic))
    for rate in tqdm(rates, "trim", disable=None, leave=False):
        jobs = [(each, BOATS_A_FLEET, files, *learner, random.integers(2**63)) for each in fleets]
        fleets, parts = zip(*across_processes(sail_round, jobs), strict=True)
        steps = Experience(*map(np.concatenate, zip(*parts, strict=True)))
        excess = (steps.excess - steps.excess.mean()) / np.abs(steps.excess).mean()
        steps = steps._replace(excess=excess.clip(-40, 40))
        weights = learner.trim.layers, learner.critic
        for rows in np.resize(random.permutation(len(excess)), (BATCHES_A_ROUND, BATCH)):
            batch = Experience(*(array.take(rows, axis=0) for array in steps))
            weights, moments = step(weights, moments, rate, batch)
        layers, critic = jax.device_get(weights)
        learner = Learner(learner.trim._replace(layers=layers), critic)
    return learner
