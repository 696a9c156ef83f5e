"""DNN-2: proposes better settings for a turn, and has DNN-1 score them."""

from typing import Any

from usv_msgs import msg

from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.messages import from_message, to_message
from usv_dnn_supervisor.nodes.neighbours import Inbox, load_model, pass_on
from usv_dnn_supervisor.supervisor.decision import Assessment


class LosEstimatorNode(SupervisorNode):
    """Turns each `Assessment` into a `Proposal`."""

    NAME = "los_estimator"

    def __init__(self, **options: Any) -> None:
        """Loads the model."""
        super().__init__(**options)
        self._supervisor = load_model(self.config.model)
        self._proposals = self.publisher(topics.PROPOSAL)
        Inbox(self, topics.ASSESSMENT, self._on_assessment)

    def _on_assessment(self, heard: Any) -> None:
        proposal = self._supervisor.propose(from_message(Assessment, heard))
        pass_on(self._proposals, to_message(msg.Proposal, proposal, assessment=heard))
