"""DNN-2: proposes better settings for a turn, and has DNN-1 score them."""

from typing import Any

from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.neighbours import Inbox, load_model, pass_on
from usv_dnn_supervisor.supervisor.decision import Assessment
from usv_dnn_supervisor.supervisor.ingest import Turn


class LosEstimatorNode(SupervisorNode):
    """Turns each `Assessment` into a `Proposal`."""

    NAME = "los_estimator"

    def __init__(self, **options: Any) -> None:
        """Loads the model."""
        super().__init__(**options)
        self._supervisor = load_model(self.config.model)
        self._proposals = self.publisher(topics.PROPOSAL)
        Inbox(self, topics.ASSESSMENT, self._on_assessment)

    def _on_assessment(self, turn: Turn, assessment: Assessment) -> None:
        pass_on(self._proposals, turn, self._supervisor.propose(assessment))
