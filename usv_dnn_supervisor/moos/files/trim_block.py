"""The behaviour through which the helm takes our heading. Adding it is the user's consent to trim.

It is a stock `BHV_ConstantHeading`. Its small weight lets the helm refuse a heading far from its
own course, and its short duration makes our advice lapse if we fall silent.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance import trim
from usv_dnn_supervisor.moos.files.bhv import BehaviourFile, Block, key_of
from usv_dnn_supervisor.moos.text import excerpt, number

NAME, KIND = "usv_trim", "BHV_ConstantHeading"
VARIABLE, SWITCH = "USV_TRIM", "USV_TRIM_ON"
WEIGHT, DURATION_S = trim.WEIGHT, trim.LAPSE_S
USUAL_PWT = 100.0

_ON, _OFF = f"{SWITCH} = true", f"{SWITCH} = false"
_LINES = {
    "condition": _ON,
    "updates": VARIABLE,
    "duration": f"{DURATION_S:g}",
    "duration_reset": VARIABLE,
    "perpetual": "true",
    "endflag": _OFF,
    "peakwidth": "0",
    "basewidth": "2",
    "summitdelta": "0",
}
_RANGES = {"duration": (1.5, 5.0), "peakwidth": (0, 0), "basewidth": (1, 2), "summitdelta": (0, 0)}


def trim_lines(served: Sequence[Block]) -> list[str]:
    """The lines to add to a behaviour file, so that these waypoint behaviours can be trimmed.

    The block takes the conditions that they all have, so that it goes idle when they do.
    """
    first, *others = [*map(_conditions, served)] or [{}]
    shared = [text for key, text in first.items() if all(key in other for other in others)]
    pairs = [
        ("name", NAME),
        ("pwt", f"{WEIGHT * min(map(_weight, served), default=USUAL_PWT):g}"),
        *(("condition", text) for text in shared),
        *_LINES.items(),
    ]
    body = [f"  {key:<14} = {value}" for key, value in pairs]
    return [f"initialize {_OFF}", "", f"Behavior = {KIND}", "{", *body, "}"]


class TrimBlock(NamedTuple):
    """The block as a file has it."""

    block: Block
    flaws: tuple[str, ...]  # each says what to change; with any, no behaviour may be trimmed

    def obstacle(self, waypoint: Block) -> str:
        """Why this waypoint behaviour must not be trimmed through it; empty if it may be."""
        if self.flaws:
            return self.flaws[0]
        name, most = excerpt(waypoint.value("name")), WEIGHT * _weight(waypoint)
        if not 0 < _weight(self.block) <= most * 1.001:
            return (
                f"{self.block.head.place}: {NAME} needs `pwt = {most:g}`, a tenth of that of "
                f"{name}, or the helm would not bound our heading"
            )
        return ""

    def runs_with(self, waypoint: Block) -> bool:
        """Whether its conditions are sure to hold while that behaviour runs and we trim."""
        return _conditions(self.block).keys() <= {_plain(_ON), *_conditions(waypoint)}


def find_trim(file: BehaviourFile) -> TrimBlock | None:
    """The file's trim block, known by its name or its variable; None if it has none."""
    for block in file.others:
        if block.value("name") == NAME or block.value("updates") == VARIABLE:
            flaws = (f"{block.head.place}: {NAME} needs `{line}`" for line in _lacking(block))
            return TrimBlock(block, tuple(flaws))
    return None


def _lacking(block: Block) -> Iterator[str]:
    if block.kind.lower() != KIND.lower():
        yield f"Behavior = {KIND}"
    for key, wanted in {"name": NAME, **_LINES}.items():
        values = [line.value for line in block.lines if key_of(line) == key]
        if key in _RANGES:
            low, high = _RANGES[key]
            sound = low <= _number(block.value(key), -1.0) <= high
        elif key == "perpetual":
            sound = block.value(key).lower() == wanted
        else:
            counted = values if key in ("condition", "endflag") else values[-1:]
            sound = _plain(wanted) in map(_plain, counted)
        if not sound:
            yield f"{key} = {wanted}"


def _plain(condition: str) -> str:
    text = re.sub(r"\s+", "", condition).replace("==", "=")
    return re.sub(r"^\(([^()]*)\)$", r"\1", text)


def _conditions(block: Block) -> dict[str, str]:
    return {_plain(line.value): line.value for line in block.lines if line.key == "condition"}


def _weight(block: Block) -> float:
    return _number(block.value("pwt"), USUAL_PWT)


def _number(text: str, otherwise: float) -> float:
    try:
        return number(text)
    except InputError:
        return otherwise
