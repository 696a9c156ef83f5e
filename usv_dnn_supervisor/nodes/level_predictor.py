"""DNN-1: judges each turn on the mission's own settings."""

from typing import Any

from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.messages import check_fields
from usv_dnn_supervisor.nodes.neighbours import Inbox, load_model, pass_on
from usv_dnn_supervisor.supervisor.decision import assess
from usv_dnn_supervisor.supervisor.ingest import Turn
from usv_dnn_supervisor.supervisor.networks import Forecast
from usv_dnn_supervisor.supervisor.situation import Situation


class LevelPredictorNode(SupervisorNode):
    """Turns each `Approach` into an `Assessment`."""

    NAME = "level_predictor"

    def __init__(self, **options: Any) -> None:
        """Loads the model."""
        super().__init__(**options)
        check_fields(Situation, Forecast)
        self._predictor = load_model(self.config.model).predictor
        self._assessments = self.publisher(topics.ASSESSMENT)
        Inbox(self, topics.APPROACH, self._on_approach)

    def _on_approach(self, turn: Turn, situation: Situation) -> None:
        pass_on(self._assessments, turn, assess(self._predictor, situation))
