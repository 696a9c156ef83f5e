"""The trim network: says once a second how the helm's heading is to be trimmed."""

from typing import Any

from usv_msgs import msg

from usv_dnn_supervisor.nodes import topics
from usv_dnn_supervisor.nodes.base import SupervisorNode
from usv_dnn_supervisor.nodes.messages import from_message
from usv_dnn_supervisor.nodes.neighbours import load_model
from usv_dnn_supervisor.supervisor.situation import Situation
from usv_dnn_supervisor.supervisor.trimming import trim_for


class HeadingTrim(SupervisorNode):
    """Turns each `TrimSituation` into a `Trim`."""

    NAME = "heading_trim"

    def __init__(self, **options: Any) -> None:
        """Loads the model. With no trim network it offers no topic, by which the bridge knows."""
        super().__init__(**options)
        if network := load_model(self.config.model).trim:
            self._network = network
            self._trims = self.publisher(topics.TRIM)
            self.subscribe(topics.TRIM_SITUATION, self._on_situation)

    def _on_situation(self, heard: Any) -> None:
        trim = trim_for(self._network.trims, from_message(Situation, heard.situation))
        self._trims.publish(
            msg.Trim(time=heard.time, epoch=heard.epoch, step=heard.step, **trim._asdict())
        )
