"""Reads where a vessel is from its `NODE_REPORT`, in both the forms that the helm takes."""

import math
from typing import NamedTuple

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.text import fields, number

MAX_LENGTH = 4096  # characters that are read; the place comes early, and a report has about 300

_JSON_AS_PAIRS = str.maketrans(":", "=", '{}"')


class NodeReport(NamedTuple):
    """A number that the report lacks is NaN."""

    name: str
    x: float
    y: float
    latitude: float
    longitude: float
    speed: float
    heading: float  # compass degrees


def parse_node_report(text: str) -> NodeReport | None:
    """None if it names no vessel."""
    text = text[:MAX_LENGTH].strip()
    values = fields(text.translate(_JSON_AS_PAIRS) if text.startswith("{") else text)
    keys = (["x"], ["y"], ["lat"], ["lon"], ["spd", "speed"], ["hdg", "heading"])
    numbers = (_first_number(values, spellings) for spellings in keys)
    return NodeReport(values["name"], *numbers) if values.get("name") else None


def parse_alert_range(text: str) -> float:
    """`BCM_ALERT_REQUEST`: from how many metres a behaviour heeds a vessel; NaN if unsaid."""
    return _first_number(fields(text[:MAX_LENGTH]), ["alert_range"])


def _first_number(values: dict[str, str], keys: list[str]) -> float:
    try:
        return number(next((values[key] for key in keys if key in values), ""))
    except InputError:
        return math.nan
