"""Labelled turns, and the file that holds them."""

import json
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.measures import BOUNDARIES, LEVELS
from usv_dnn_supervisor.storage import writing_in
from usv_dnn_supervisor.supervisor.networks import PLAN_INPUTS, Forecast
from usv_dnn_supervisor.supervisor.situation import (
    Situation,
    columns,
    keeps_settings,
    mission_plans,
)

Floats = NDArray[np.float32]

FORMAT_VERSION = 2
RISKS = tuple(name for name in Forecast._fields if name.endswith("_risk"))
# What is known of each trial, or else NaN.
LABELS = (
    "mean_error",  # m, over the turn's stretch
    "passing",  # m
    "overreach",  # m further off than the capture radius, and than on the mission's settings
    # These three compare only with other trials of the same turn.
    "error_cost",  # the integral of the error, as a share of that of an average turn of the voyage
    "rudder_cost",  # rudder travel, as a share of an average turn's on the mission's settings
    "time_cost",  # likewise for time
    "passing_cost",  # m by which waypoints are passed further off than on a stock voyage
    "overcut",  # m deeper inside a corner than allowed; may be negative
    "peak_cost",  # the logarithm of the largest error, over that on the mission's settings
    *RISKS,  # from 0 to 1: how far it came to what `Forecast` describes
)
# Each array, the key under which a file names its columns, and the columns that it has here.
_COLUMNS = (
    ("situations", "fields", Situation._fields),
    ("plans", "plan_fields", PLAN_INPUTS),
    ("labels", "label_names", LABELS),
)
# Version 1 named only the fields of a situation. It knew nothing of trim.
_VERSION_1 = {
    "plan_fields": (*PLAN_INPUTS[:4], "plan_is_own"),
    "label_names": LABELS[: LABELS.index("passing_cost") + 1],
}
_IMPLIED = {"may_retune": 1.0, "may_trim": 0.0, "plan_trim": 0.0}


@dataclass(frozen=True)
class Recipe:
    """How a dataset was made."""

    model: str  # `paper` or `default`
    seed: int
    size: int  # boats for `default`, and turns for `paper`
    hulls: tuple[str, ...] = ()  # hull files whose boats are mixed into the family


@dataclass(frozen=True)
class Dataset:
    """Turns, each sailed on the same number of plans."""

    situations: Floats  # turn, field of `Situation`
    plans: Floats  # turn, trial, one of `PLAN_INPUTS`
    labels: Floats  # turn, trial, one of LABELS
    groups: NDArray[np.int64]  # turns of one boat share a number, and are never split

    @classmethod
    def of(
        cls, situations: Array, plans: Array, labels: Mapping[str, Array], groups: NDArray[np.int64]
    ) -> "Dataset":
        """From rows of `Plan` and any of the labels, for each trial."""
        is_own = keeps_settings(plans, mission_plans(situations)[:, None])
        known = _by_name(np.stack([*labels.values()], axis=-1), [*labels], LABELS)
        inputs = np.dstack([plans, is_own]).astype(np.float32)
        return cls(situations.astype(np.float32), inputs, known, groups)

    def __len__(self) -> int:
        """The number of turns."""
        return len(self.groups)

    def __getitem__(self, turns: NDArray[np.generic] | slice) -> "Dataset":
        """Some of the turns."""
        return Dataset(*(array[turns] for array in vars(self).values()))

    def label(self, name: str) -> Floats:
        """One label of every trial."""
        return self.labels[..., LABELS.index(name)]

    @property
    def levels(self) -> NDArray[np.int8]:
        """The level of every trial, from 1; 0 where there is none."""
        error = self.label("mean_error") / columns(self.situations[:, None]).boat_length
        levels = np.zeros(error.shape, np.int8)
        for boundary in np.array((0, *BOUNDARIES)):
            levels += error >= boundary
        return levels

    @property
    def trials_by_level(self) -> list[int]:
        """How many trials are at each level, from 1."""
        levels = self.levels
        return [int(np.count_nonzero(levels == level)) for level in range(1, LEVELS + 1)]

    def inputs(self, names: Sequence[str]) -> Floats:
        """A network's inputs by their names, for each turn and each of its trials."""
        offered = np.broadcast_arrays(*self.situations.T[..., None], *np.moveaxis(self.plans, 2, 0))
        fields = Situation._fields + PLAN_INPUTS
        return np.stack([offered[fields.index(name)] for name in names], axis=-1)

    def balanced(self, names: Sequence[str]) -> tuple[Floats, NDArray[np.intp]]:
        """Trials' inputs and levels, with no level more than twice as common as the rarest."""
        levels = self.levels.ravel()
        order = np.random.default_rng(0).permutation(len(levels))
        by_level = [order[levels[order] == level] for level in range(1, LEVELS + 1)]
        most = 2 * max(min(map(len, by_level)), 1)
        kept = np.concatenate([trials[:most] for trials in by_level])
        return self.inputs(names).reshape(len(levels), -1)[kept], levels[kept].astype(np.intp)

    def holding_out(self, one_in: int) -> tuple["Dataset", "Dataset"]:
        """The rest, and one group in so many."""
        held = self.groups % one_in == 0
        return self[~held], self[held]

    @classmethod
    def joined(cls, parts: Iterable["Dataset"]) -> "Dataset":
        """All the parts' turns. It grows in place, so parts made on demand are not held twice."""
        remaining = iter(parts)
        whole = [array.copy() for array in vars(next(remaining)).values()]
        for part in remaining:
            for array, rows in zip(whole, vars(part).values(), strict=True):
                start = len(array)
                array.resize((start + len(rows), *array.shape[1:]), refcheck=False)
                array[start:] = rows
        return cls(*whole)


def _by_name(values: Array, names: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The wanted columns of the last axis; NaN where one is absent and nothing implies it."""
    if unknown := [name for name in names if name not in wanted]:
        raise InputError(f"the dataset has a column {unknown[0]}, which this release does not know")
    ordered = np.empty((*values.shape[:-1], len(wanted)), np.float32)
    ordered[:] = [_IMPLIED.get(name, np.nan) for name in wanted]
    ordered[..., [wanted.index(name) for name in names]] = values
    return ordered


def save_dataset(dataset: Dataset, recipe: Recipe, path: Path) -> None:
    """Writes a numpy archive, which takes the place of an older one only when it is whole."""
    names = {key: wanted for _, key, wanted in _COLUMNS}
    about = {"format_version": FORMAT_VERSION, **names, **asdict(recipe)}
    draft = path.with_name(f"{path.name}.part")
    with writing_in(path.parent):
        with draft.open("wb") as file:
            np.savez(file, about=json.dumps(about), **vars(dataset))
        draft.replace(path)


def load_dataset(path: Path) -> tuple[Dataset, Recipe]:
    """Reads what `save_dataset` wrote, in any release. Columns are found by their names."""
    try:
        with np.load(path) as archive:
            about = json.loads(archive["about"].item())
            if (version := about["format_version"]) not in (1, FORMAT_VERSION):
                raise InputError(f"{path} has format version {version}, not 1 or {FORMAT_VERSION}")
            situations, plans, labels = (
                _by_name(archive[array], (_VERSION_1 | about)[key], wanted)
                for array, key, wanted in _COLUMNS
            )
            dataset = Dataset(situations, plans, labels, archive["groups"])
        return dataset, Recipe(about["model"], about["seed"], about["size"], tuple(about["hulls"]))
    except OSError as error:
        advice = "`usv-supervisor dataset` makes one"
        raise InputError(f"cannot read the dataset {path}: {error.strerror}; {advice}") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a dataset from `usv-supervisor dataset`") from error
