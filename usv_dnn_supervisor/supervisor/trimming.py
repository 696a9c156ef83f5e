"""One step of trim, for one boat."""

from collections.abc import Callable

import numpy as np

from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.guidance.trim import Trim
from usv_dnn_supervisor.supervisor.situation import Situation


def trim_for(trims: Callable[[Array], Array], situation: Situation) -> Trim:
    """The answer of a trim network, mirrored back to the real turn."""
    [[lead, crab, correction]] = trims(np.array([situation])).tolist()
    return Trim(lead, situation.side * crab, situation.side * correction)
