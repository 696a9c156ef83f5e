"""A model's figures on turns that it has not seen, and the card that goes with its files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from usv_dnn_supervisor.guidance.measures import BOUNDARIES, LEVELS
from usv_dnn_supervisor.learning.dataset import Dataset, Recipe
from usv_dnn_supervisor.learning.export import Network

_PURPOSES = {
    "paper": "The two networks of Sun and Gao (2021), for one 7 m `uSimMarine` boat. "
    "They know of no other boat, and nothing of the day's current.",
    "default": "For any boat from 1 to 12 m. The networks take an estimate of the boat and of the "
    "current, and were trained over a family of simulated hulls.",
}


@dataclass(frozen=True)
class Figures:
    """DNN-1 on held-out trials, of which no level has more than twice as many as another."""

    training_turns: int
    held_out_trials: int
    level_shares: tuple[float, ...]
    accuracy: float
    within_one_level: float
    export_error: float  # the most by which an ONNX output differs from the trained network's

    @classmethod
    def of(cls, dnn1: Network, held_out: Dataset, turns: int, export_error: float) -> "Figures":
        """Measures them."""
        inputs, levels = held_out.balanced(dnn1.inputs)
        off = np.abs(1 + dnn1(inputs)[:, :LEVELS].argmax(axis=1) - levels)
        shares = np.bincount(levels, minlength=LEVELS + 1)[1:] / len(levels)
        right, near = float(np.mean(off == 0)), float(np.mean(off <= 1))
        return cls(turns, len(levels), tuple(shares.tolist()), right, near, export_error)

    def rows(self) -> list[tuple[str, str]]:
        """As a table for people."""
        return [
            ("turns trained on", f"{self.training_turns:,}"),
            ("held-out trials", f"{self.held_out_trials:,}"),
            ("their shares of levels 1 to 5", ", ".join(f"{s:.1%}" for s in self.level_shares)),
            ("DNN-1 right", f"{self.accuracy:.1%}"),
            ("DNN-1 within one level", f"{self.within_one_level:.1%}"),
            ("largest difference, ONNX against trained", f"{self.export_error:.0e}"),
        ]


def _table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ("---",) * len(heads), *rows))


def card(
    recipe: Recipe, seed: int, effort: float, trained: Mapping[str, Network], figures: Figures
) -> str:
    """The model's README."""
    hulls, dnn1 = "".join(f" --hull {hull}" for hull in recipe.hulls), trained["dnn1"]

    def listed(names: tuple[str, ...]) -> str:
        checked = len(dnn1.ranges) if names[: len(dnn1.ranges)] == tuple(dnn1.ranges) else 0
        rest = (f"`{name}`" for name in names[checked:])
        return ", ".join([*["all in the next table"] * bool(checked), *rest])

    networks = [
        (f"`{name}.onnx`", listed(net.inputs), listed(net.outputs)) for name, net in trained.items()
    ]
    ranges = [(f"`{name}`", f"{low:g}", f"{high:g}") for name, (low, high) in dnn1.ranges.items()]
    return f"""\
# Model card: {recipe.model}

{_PURPOSES[recipe.model]}
Every label comes from simulation, and none from the water.

## How it was made

```text
usv-supervisor dataset --model {recipe.model} --seed {recipe.seed} --size {recipe.size}{hulls}
usv-supervisor train --model {recipe.model} --seed {seed} --effort {effort:g}
```

{_table(("figure", "value"), figures.rows())}

The held-out trials are thinned until no level has more than twice as many as another. The levels
end at a mean error of {", ".join(f"{b:g}" for b in BOUNDARIES)} boat lengths.

## Inputs and outputs

All are in SI, as `usv_msgs/Situation` describes them; scaling is inside the graph.

{_table(("file", "inputs", "outputs"), networks)}

## Where it acts

Outside these ranges the supervisor leaves the mission's settings alone.

{_table(("input", "from", "to"), ranges)}
"""
