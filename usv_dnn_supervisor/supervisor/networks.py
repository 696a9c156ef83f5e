"""The ONNX networks. Each file names what it takes and gives, so it cannot be fed wrongly."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.envelope import allowed_cut
from usv_dnn_supervisor.guidance.geometry import TINY, Array, Reals
from usv_dnn_supervisor.guidance.measures import BOUNDARIES, LEVELS
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.guidance.trim import Trim
from usv_dnn_supervisor.supervisor.situation import (
    Situation,
    columns,
    keeps_settings,
    mission_plans,
)

FORMAT_VERSION = 1
METADATA_KEY = "usv_dnn_supervisor"
MODELS = Path(__file__).parent.parent / "models"

# The last is 1 for the mission's own settings, which then also serve the turns that follow.
PLAN_INPUTS = (*(f"plan_{name}" for name in Plan._fields), "plan_is_own")
LEVEL_OUTPUTS = tuple(f"level_{level}" for level in range(1, LEVELS + 1))


class Forecast(NamedTuple):
    """What DNN-1 expects of one turn under one plan. For many, each field is an array."""

    level: int  # the likeliest
    probabilities: tuple[float, ...]  # of each level
    mean_error: float  # m: the median of the forecast
    passing: float  # m: the closest approach to the waypoint
    overreach: float  # m by which, at worst, it passes further off than allowed; may be negative
    error_low: float = 0.0  # m: nine outcomes in ten lie between this and the next
    error_high: float = 0.0
    # The chances that the boat, against a voyage on the mission's settings:
    cut_risk: float = 0.0  # cuts a corner deeper than allowed
    pass_risk: float = 0.0  # passes a waypoint further off than allowed
    stray_risk: float = 0.0  # strays metres further from its route, or does not get there
    worse_risk: float = 0.0  # tracks this turn over a tenth worse
    frozen_risk: float = 0.0  # would be lost if we died now and these settings stayed
    # Against this turn on the mission's settings:
    more_rudder: float = 0.0  # added rudder travel, as a share of that in an average turn
    more_peak: float = 0.0  # by which the largest error grows, as a share; negative if it falls

    @classmethod
    def column(cls, forecasts: Sequence["Forecast"]) -> "Forecast":
        """As for many situations with one plan each."""
        levels, shares = (np.array([[one[at]] for one in forecasts]) for at in (0, 1))
        return cls._make((levels, shares, *np.array([one[2:] for one in forecasts]).T[..., None]))

    def each(self, plans: int | NDArray[np.intp]) -> list["Forecast"]:
        """Out of many, for each situation the forecast of its plan of this index."""
        levels = np.asarray(self.level)
        at = np.arange(len(levels)), plans
        shares, rest = np.asarray(self.probabilities)[at], np.array(self[2:])[:, at[0], at[1]].T
        fields = zip(levels[at].tolist(), shares.tolist(), rest.tolist(), strict=True)
        return [Forecast(level, tuple(shares), *rest) for level, shares, rest in fields]


def model_directory(model: str | Path) -> Path:
    """The folder of a shipped model by its name, or else the user's own folder."""
    shipped = sorted(path.parent.name for path in MODELS.glob("*/dnn1.onnx"))
    if str(model) in shipped:
        return MODELS / model
    if not Path(model).expanduser().is_dir():
        raise InputError(f"model {model} is not {' or '.join(shipped)}, and is no directory")
    return Path(model).expanduser()


class _Network:
    """One ONNX file, fed from rows whose columns are `offered`."""

    def __init__(self, path: Path, offered: Sequence[str], needed: Sequence[str]) -> None:
        options = onnxruntime.SessionOptions()
        # The defaults spin on idle cores, and fail to set thread affinity on a Jetson.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        if not path.is_file():
            raise InputError(f"the model file {path} is missing")
        try:
            self._session = onnxruntime.InferenceSession(
                str(path), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's exceptions have no base of their own
            raise InputError(f"{path} is not an ONNX model that onnxruntime can load") from error
        try:
            card = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            if card["format_version"] != FORMAT_VERSION:
                raise ValueError(f"its format version is not {FORMAT_VERSION}")
            if tuple(card["level_boundaries"]) != BOUNDARIES:
                raise ValueError("it was trained on other level boundaries")
            if missing := [name for name in needed if name not in card["outputs"]]:
                raise ValueError(f"it does not give {missing[0]}")
            if unknown := [n for n in [*card["inputs"], *card["ranges"]] if n not in offered]:
                raise ValueError(f"it takes {unknown[0]}, which we do not have")
            ends = (*self._session.get_inputs(), *self._session.get_outputs())
            sizes = [(end.name, end.shape[1:]) for end in ends]
            if sizes != [(name, [len(card[name])]) for name in ("inputs", "outputs")]:
                raise ValueError("its metadata does not fit its graph")
            self._columns = np.array([offered.index(name) for name in card["inputs"]])
            self._outputs: list[str] = card["outputs"]
            self._checked = np.array(
                [Situation._fields.index(name) for name in card["ranges"]], int
            )
            self._low, self._high = np.array([*card["ranges"].values()], float).reshape(-1, 2).T
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            cause = f"its metadata lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path} is not a {path.stem} of ours: {cause}") from error

    def outside(self, situations: Array) -> NDArray[np.bool_]:
        """For each situation, whether each of its checked fields is outside the trained range."""
        values = situations.take(self._checked, axis=-1)
        return np.asarray(~((self._low <= values) & (values <= self._high)))

    def out_of_range(self, situation: Situation) -> str:
        """What in the situation the network was not trained for; empty if nothing."""
        for at in np.flatnonzero(self.outside(np.array(situation))):
            name, value = Situation._fields[self._checked[at]], situation[self._checked[at]]
            trained = f"{self._low[at]:.3g} to {self._high[at]:.3g}"
            return f"{name} {value:.3g} is outside the trained range of {trained}"
        return ""

    def _run(self, rows: Array) -> dict[str, Array]:
        """Each output by its name, in the shape of `rows` without its last axis."""
        inputs = rows.take(self._columns, axis=-1).astype(np.float32)
        [outputs] = self._session.run(None, {"inputs": inputs.reshape(-1, len(self._columns))})
        columns = outputs.T.astype(float).reshape(len(self._outputs), *rows.shape[:-1])
        return dict(zip(self._outputs, columns, strict=True))


class LevelPredictor(_Network):
    """DNN-1: how well a turn will be tracked, and what may go wrong in it."""

    def __init__(self, directory: Path) -> None:
        """Loads `dnn1.onnx`; raises `InputError` if it is missing or is something else."""
        offered = Situation._fields + PLAN_INPUTS
        super().__init__(directory / "dnn1.onnx", offered, (*LEVEL_OUTPUTS, "mean_error"))
        self.knows_trim = offered.index("plan_trim") in self._columns

    def forecasts(self, situations: Array, plans: Array) -> Forecast:
        """For rows of situations, each with a row of plans."""
        rows = np.empty((*plans.shape[:2], len(Situation._fields) + len(PLAN_INPUTS)))
        rows[..., : -len(PLAN_INPUTS)], rows[..., -len(PLAN_INPUTS) : -1] = (
            situations[:, None],
            plans,
        )
        rows[..., -1] = keeps_settings(plans, mission_plans(situations)[:, None])
        given = self._run(rows)
        if "cut_risk" not in given:
            given = _without_risks(
                given, columns(situations[:, None]), Plan(*np.moveaxis(plans, -1, 0))
            )
        shares = np.array([given[name] for name in LEVEL_OUTPUTS]).transpose(1, 2, 0)
        fields = (
            1 + shares.argmax(axis=-1),
            shares,
            *(given[name] for name in Forecast._fields[2:]),
        )
        return Forecast._make(fields)

    def forecast(self, situation: Situation, plan: Plan) -> Forecast:
        """The forecast for one plan."""
        return self.forecasts(np.array([situation]), np.array([[plan]])).each(0)[0]


def _without_risks(given: dict[str, Array], known: Situation, plan: Plan) -> dict[str, Array]:
    """Fills in for a DNN-1 that predicts no risks, such as the paper's or one of release 0.1.

    An earlier wheel-over is taken to cut the corner as a boat that turns at once would.
    """
    error, earlier = given["mean_error"], plan.capture_radius - known.capture_radius
    given = {"passing": plan.capture_radius + 0 * error, "overreach": earlier + 0 * error} | given

    def chord(capture: float, lead: float) -> Reals:
        return capture * lead / (capture + lead + TINY) * np.sin(known.angle)

    allowed = allowed_cut(known.corridor, chord(known.capture_radius, known.lead))
    too_deep = (earlier > 0) & (chord(plan.capture_radius, plan.turn_lead) > allowed)
    risks = {
        "cut_risk": too_deep * 1.0,
        "pass_risk": (given["overreach"] > known.extra_passing) * 1.0,
    }
    unknown = dict.fromkeys(Forecast._fields, np.zeros_like(error))
    return unknown | {"error_low": error, "error_high": error} | given | risks


class LosEstimator(_Network):
    """DNN-2: better settings for a turn."""

    def __init__(self, directory: Path) -> None:
        """Loads `dnn2.onnx`; raises `InputError` if it is missing or is something else."""
        needed = ("turn_lead", "straight_lead", "damper")
        super().__init__(directory / "dnn2.onnx", Situation._fields, needed)

    def wishes(self, situations: Array) -> Array:
        """The network's own plan for each row, not yet confined to the envelope."""
        known = columns(situations)
        given = {"capture_radius": known.capture_radius, "trim": known.may_trim} | self._run(
            situations
        )
        return np.array([given[name] for name in Plan._fields]).T


class TrimNetwork(_Network):
    """How to trim the helm's heading for the next second."""

    def __init__(self, directory: Path) -> None:
        """Loads `trim.onnx`; raises `InputError` if it is missing or is something else."""
        super().__init__(directory / "trim.onnx", Situation._fields, Trim._fields)

    def trims(self, situations: Array) -> Array:
        """A row with the fields of `Trim` for each situation, mirrored as that is."""
        given = self._run(situations)
        return np.array([given[name] for name in Trim._fields]).T
