"""How `BHV_Waypoint` takes an update, refusals included."""

import re
from dataclasses import replace

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.moos.files.bhv import with_setting
from usv_dnn_supervisor.moos.protocol import updates
from usv_dnn_supervisor.moos.protocol.helm_strings import (
    DUPLICATE,
    NAME_MISMATCH,
    PARAM_ERROR,
    SUCCESS,
)
from usv_dnn_supervisor.moos.text import number
from usv_dnn_supervisor.sim.community.voyage import SteppedVoyage

_SPELLINGS = {"radius": "capture_radius", "nm_radius": "slip_radius", "polygon": "points"}
_SETTINGS = (
    *("lead", "lead_damper", "capture_radius", "slip_radius", "capture_line"),
    *("lead_to_start", "speed", "repeat"),
)
_WITHOUT_EFFECT = ("name", "pwt", "priority", "visual_hints")


def spawn_name(text: str) -> str | None:
    """The name that a template would give a behaviour on this update; None if it would make none.

    Unlike a living behaviour, the spawner does not split at a `#` inside braces or quotes.
    """
    parts = re.findall(r'(?:\{[^}]*\}?|"[^"]*"?|[^#{"])+', text)
    pairs = [
        (key.strip().lower(), value.strip()) for key, _, value in (p.partition("=") for p in parts)
    ]
    known = {*_SPELLINGS, *_SETTINGS, *_WITHOUT_EFFECT, *updates.ROUTE_KEYS}
    sound = all(key in known or _is_mapping(key, value) for key, value in pairs)
    return dict(pairs).get("name") if sound else None


def _is_mapping(key: str, value: str) -> bool:
    return key == "post_mapping" and all(len(name.split()) < 2 for name in value.split(",", 1))


class Updates:
    """Applies updates to a voyage. Keys that the simulator does not model are refused."""

    def __init__(self, voyage: SteppedVoyage) -> None:
        """For a helm that has just started."""
        self._voyage = voyage
        self._last = ""
        self.reverse = False

    def take(self, text: str) -> str:
        """The result. The good keys of a faulty update still apply."""
        if text in ("", self._last) and not updates.never_duplicate(text):
            return DUPLICATE
        if not updates.is_for(text, self._voyage.behaviour.name):
            return NAME_MISMATCH
        result, before = SUCCESS, self._voyage.state["updates"]
        settings = self._voyage.settings
        for key, value in updates.parse_update(text):
            try:
                self._apply(_SPELLINGS.get(key, key), value)
            except InputError:
                result = PARAM_ERROR
        self._voyage.state["updates"] = before + (self._voyage.settings != settings)
        if result == SUCCESS:
            self._last = text
        return result

    def _apply(self, key: str, value: str) -> None:
        voyage = self._voyage
        behaviour, count = voyage.behaviour, len(voyage.behaviour.points)
        if key in _SETTINGS:
            voyage.update(with_setting(behaviour, key, value))
        elif key in ("points", "point"):
            if (changed := with_setting(behaviour, key, value)).points:
                voyage.restart_route(_reversed(changed) if self.reverse else changed)
        elif key == "order" and value in ("normal", "reverse", "reversed", "toggle"):
            if value == "toggle" or self.reverse == (value == "normal"):
                self.reverse = not self.reverse
                voyage.restart_route(_reversed(behaviour), voyage.step // count * count)
        elif key == "currix" and (index := int(number(value))) >= 0:
            if index < count:
                voyage.restart_route(behaviour, voyage.step // count * count + index)
        elif key not in _WITHOUT_EFFECT and not _is_mapping(key, value):
            raise InputError(key)


def _reversed(behaviour: Behaviour) -> Behaviour:
    return replace(behaviour, points=behaviour.points[::-1])
