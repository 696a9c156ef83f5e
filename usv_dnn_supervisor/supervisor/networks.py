"""The two ONNX networks. Each file says what it takes and gives, so it cannot be fed wrongly."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.measures import BOUNDARIES, LEVELS
from usv_dnn_supervisor.guidance.settings import Plan
from usv_dnn_supervisor.supervisor.situation import Situation

FORMAT_VERSION = 1
METADATA_KEY = "usv_dnn_supervisor"
MODELS = Path(__file__).parent.parent / "models"

# The last is 1 for the mission's own settings, which then also serve the turns that follow.
PLAN_INPUTS = (*(f"plan_{name}" for name in Plan._fields), "plan_is_own")
LEVEL_OUTPUTS = tuple(f"level_{level}" for level in range(1, LEVELS + 1))


class Forecast(NamedTuple):
    """What DNN-1 expects of one turn under one plan."""

    level: int  # the likeliest
    probabilities: tuple[float, ...]  # of each level
    mean_error: float  # m
    passing: float  # m: the closest approach to the waypoint
    overreach: float  # m by which, at worst, it passes further off than allowed; may be negative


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
            self._columns = [offered.index(name) for name in card["inputs"]]
            self._outputs: list[str] = card["outputs"]
            self._ranges = {name: (low, high) for name, (low, high) in card["ranges"].items()}
        except (ValueError, TypeError, KeyError) as error:
            cause = f"its metadata lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path} is not a {path.stem} of ours: {cause}") from error

    def out_of_range(self, situation: Situation) -> str:
        """What in the situation the network was not trained for; empty if nothing."""
        for name, (low, high) in self._ranges.items():
            value = getattr(situation, name)
            if not low <= value <= high:
                return f"{name} {value:.3g} is outside the trained range of {low:g} to {high:g}"
        return ""

    def _run(self, rows: Sequence[Sequence[float]]) -> list[dict[str, float]]:
        inputs = np.array([[row[i] for i in self._columns] for row in rows], dtype=np.float32)
        outputs = self._session.run(None, {"inputs": inputs})[0].tolist()
        return [dict(zip(self._outputs, row, strict=True)) for row in outputs]


class LevelPredictor(_Network):
    """DNN-1: how well a turn will be tracked."""

    def __init__(self, directory: Path) -> None:
        """Loads `dnn1.onnx`; raises `InputError` if it is missing or is something else."""
        offered = Situation._fields + PLAN_INPUTS
        super().__init__(directory / "dnn1.onnx", offered, (*LEVEL_OUTPUTS, "mean_error"))

    def forecast(self, situation: Situation, plan: Plan) -> Forecast:
        """The forecast for one plan."""
        [output] = self._run([(*situation, *plan, plan == Plan.holding(situation.settings))])
        probabilities = tuple(output[name] for name in LEVEL_OUTPUTS)
        # A model that never moves the wheel-over need not predict the passing distance.
        return Forecast(
            1 + max(range(LEVELS), key=probabilities.__getitem__),
            probabilities,
            output["mean_error"],
            output.get("passing", plan.capture_radius),
            output.get("overreach", plan.capture_radius - situation.capture_radius),
        )


class LosEstimator(_Network):
    """DNN-2: better settings for a turn."""

    def __init__(self, directory: Path) -> None:
        """Loads `dnn2.onnx`; raises `InputError` if it is missing or is something else."""
        needed = ("turn_lead", "straight_lead", "damper")
        super().__init__(directory / "dnn2.onnx", Situation._fields, needed)

    def propose(self, situation: Situation) -> Plan:
        """The network's own answer, not yet confined to the envelope."""
        [output] = self._run([situation])
        return Plan(
            output.get("capture_radius", situation.capture_radius),
            output["turn_lead"],
            output["straight_lead"],
            output["damper"],
        )
