"""Numbers, switches and `key=value` lists, as MOOS writes them in files and in mail."""

import math
import re

from usv_dnn_supervisor.errors import InputError

MAX_NUMBER = 1e8  # no length, speed or gain comes near it, and its square is still exact enough

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_TRUTH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def excerpt(text: str) -> str:
    """The user's text as a message shows it: quoted, on one line and short."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def number(text: str, *, unit: bool = False) -> float:
    """The number in `text`. With `unit` any text may follow it, as MOOS allows in places."""
    match = (_NUMBER.match if unit else _NUMBER.fullmatch)(text.strip())
    if not match:
        raise InputError(f"{excerpt(text.strip())} is not a number")
    value = float(match[0])
    if math.fabs(value) > MAX_NUMBER:
        raise InputError(f"{excerpt(match[0])} is beyond the limit of {MAX_NUMBER:,.0f}")
    return value


def truth(text: str) -> bool:
    """A switch, in any of the spellings that MOOS-IvP takes."""
    if text.lower() not in _TRUTH:
        raise InputError(f"{excerpt(text)} is neither true nor false")
    return _TRUTH[text.lower()]


def fields(text: str) -> dict[str, str]:
    """The values in `a=1, b=2`, by their keys in lower case."""
    pairs = (field.partition("=") for field in text.split(","))
    return {key.strip().lower(): value.strip() for key, _, value in pairs if key.strip()}
