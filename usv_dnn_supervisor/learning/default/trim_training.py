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
from usv_dnn_supervisor.learning.default.trim_critic import new_critic, value
from usv_dnn_supervisor.learning.default.trim_network import TrimWeights
from usv_dnn_supervisor.learning.default.trim_rounds import Experience, Learner, sail_round
from usv_dnn_supervisor.learning.default.voyages import Boats
from usv_dnn_supervisor.learning.export import JAX, Tensor
from usv_dnn_supervisor.learning.layers import Layers, silu, through
from usv_dnn_supervisor.learning.workers import across_processes
from usv_dnn_supervisor.sim.batch.fleet import Indices
from usv_dnn_supervisor.sim.batch.rule import Rule
from usv_dnn_supervisor.supervisor import gate

FLEETS, BOATS_A_FLEET = 2, 160  # in each round; the fleets sail side by side
BATCH, BATCHES_A_ROUND = 2048, 80  # each step is then used about once
CLIP = 0.25
ORDINARY_SHARE = 0.65  # of the boats; in hard conditions the gate often leaves trim off


class Stage(NamedTuple):
    """Some rounds. Each pair has the value in the first and in the last."""

    rounds: int
    rate: tuple[float, float]  # of learning
    # Of the noise on each action. A spread that is learned shrinks early, and the learning stalls.
    spread: tuple[float, float]

    def scaled(self, effort: float) -> "Stage":
        """The same with so many times the rounds."""
        return self._replace(rounds=max(round(effort * self.rounds), 1))


def new_learner(recipe: Recipe, random: np.random.Generator) -> Learner:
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
    return Learner(trim, new_critic(trim.situations.scalings.width, random))


def _boats(recipe: Recipe, random: np.random.Generator) -> Boats:
    return Boats(f"trim {random.integers(2**63)}", recipe.hulls, 1.0, ORDINARY_SHARE)


def _loss(weights: tuple[Layers, Layers], batch: Experience, spread: float) -> Tensor:
    (layers, critic), (features, secrets, old, actions, excess, target) = weights, batch
    raw = through(JAX, layers, features, silu)
    likelier = (jnp.square(actions - old) - jnp.square(actions - raw)).sum(-1) / (2 * spread**2)
    ratio = jnp.exp(likelier.clip(-3, 3))
    cost = jnp.maximum(ratio * excess, ratio.clip(1 - CLIP, 1 + CLIP) * excess)
    # A lead or a correction beyond its bound changes nothing, and is drawn back.
    outside = jnp.square(jax.nn.relu(jnp.abs(raw) - 3.5)).sum(-1)
    # This loss is least at the mean of the values, and not at the mean of their `asinh`.
    guess = value(JAX, critic, features, secrets)
    misjudged = guess * jax.lax.stop_gradient((jnp.sinh(guess) - target) / jnp.cosh(guess))
    return (cost + 0.1 * outside + misjudged).mean()


def train_trim(
    learner: Learner, dnn2: bytes, recipe: Recipe, stage: Stage, random: np.random.Generator
) -> Learner:
    """Trains it further, on this DNN-2's plans."""
    muon = optax.contrib.muon(1.0, beta=0.9, adam_learning_rate=0.1)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), muon)

    @jax.jit
    def step(weights: Any, moments: Any, rate: float, spread: float, batch: Experience) -> Any:
        change, moments = optimiser.update(
            jax.grad(_loss)(weights, batch, spread), moments, weights
        )
        return jax.tree.map(lambda weight, by: weight + rate * by, weights, change), moments

    fleets: Sequence[Boats] = [_boats(recipe, random) for _ in range(FLEETS)]
    moments = optimiser.init((learner.trim.layers, learner.critic))
    ends = np.transpose([stage.rate, stage.spread])
    for rate, spread in tqdm(
        np.linspace(ends[0], ends[1], stage.rounds).tolist(), "trim", disable=None, leave=False
    ):
        jobs = [
            (each, BOATS_A_FLEET, dnn2, learner, spread, random.integers(2**63)) for each in fleets
        ]
        fleets, parts = zip(*across_processes(sail_round, jobs), strict=True)
        steps = Experience(*map(np.concatenate, zip(*parts, strict=True)))
        excess = (steps.excess - steps.excess.mean()) / np.abs(steps.excess).mean()
        steps = steps._replace(excess=excess.clip(-40, 40))
        weights = learner.trim.layers, learner.critic
        for rows in np.resize(random.permutation(len(excess)), (BATCHES_A_ROUND, BATCH)):
            batch = Experience(*(array.take(rows, axis=0) for array in steps))
            weights, moments = step(weights, moments, rate, spread, batch)
        layers, critic = jax.device_get(weights)
        learner = Learner(learner.trim._replace(layers=layers), critic)
    return learner
