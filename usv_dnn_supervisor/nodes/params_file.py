"""Reads our parameters from a ROS parameter file.

ROS could be handed the file itself, but it ignores a misspelt name, and lets a node's own section
override the command line: `--mode shadow` would lose to the file.
"""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from usv_dnn_supervisor.guidance.errors import InputError
from usv_dnn_supervisor.nodes.parameters import SPECS
from usv_dnn_supervisor.nodes.table import NODES

MAX_BYTES = 1 << 20
MAX_DEPTH = 4  # of keys above `ros__parameters`


def read_params_file(path: Path, namespace: str = "") -> dict[str, Any]:
    """The values for our nodes in this namespace. A later section overrides an earlier one."""
    ours = ["/".join(["", *filter(None, namespace.split("/")), node]) for node in NODES]
    sections = [
        (pattern, values)
        for pattern, values in _sections(_load(path), "")
        if any(re.fullmatch(_expression(pattern), name) for name in ours)
    ]
    if not sections:
        raise InputError(
            f"{path} has no section for nodes such as {ours[0]}: "
            "put the values under `/**:` and then `ros__parameters:`"
        )
    found = {}
    try:
        for pattern, values in sorted(sections, key=lambda section: section[0] != "/**"):
            for key, value in values.items():
                if name := _name(str(key), shared=pattern.endswith("*")):
                    found[name] = SPECS[name].parse(value)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return found


def _load(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise InputError(f"{path} is over 1 MB, so it is no parameter file")
        # Every value stays text, so that it is parsed just as one on the command line is.
        return yaml.load(text, yaml.BaseLoader)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error


def _sections(tree: Any, above: str, depth: int = 0) -> Iterator[tuple[str, dict[Any, Any]]]:
    if not isinstance(tree, dict) or depth > MAX_DEPTH:
        return
    for key, below in tree.items():
        if key != "ros__parameters":
            yield from _sections(below, f"{above}/{key.strip('/')}", depth + 1)
        elif isinstance(below, dict):
            yield above, below


def _expression(pattern: str) -> str:
    wildcards = {"**": "(/\\w+)*", "*": "/\\w+"}
    return "".join(wildcards.get(part, f"/{re.escape(part)}") for part in pattern.split("/")[1:])


def _name(key: str, shared: bool) -> str:
    """Our parameter of that name; empty for one of ROS's own, or of a node that shares the file."""
    if key in SPECS:
        return key
    if close := difflib.get_close_matches(key.lower(), SPECS, 1, 0.85):
        raise InputError(f"there is no parameter {key}; is it {close[0]}?")
    if not shared and key not in ("qos_overrides", "start_type_description_service"):
        raise InputError(f"there is no parameter {key}")
    return ""
