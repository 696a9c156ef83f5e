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

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime.node_table import NODES
from usv_dnn_supervisor.runtime.parameters import SPECS

MAX_BYTES = 1 << 20
_SHAPE = "values go under `/**:` and then `ros__parameters:`"


def read_params_file(path: Path, namespace: str = "") -> dict[str, Any]:
    """The values for our nodes in this namespace. A node's own section overrides `/**`."""
    try:
        with path.open("rb") as file:
            return _values(_load(file.read(MAX_BYTES + 1)), namespace)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _load(text: bytes) -> Any:
    if len(text) > MAX_BYTES:
        raise InputError("it is over 1 MB, so it is no parameter file")
    if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
        raise InputError("it has a YAML alias, which ROS does not take; write the values out")
    # Every value stays text, so that it is parsed just as one on the command line is.
    return yaml.load(text, yaml.BaseLoader)


def _values(tree: Any, namespace: str) -> dict[str, Any]:
    ours = ["/".join(["", *filter(None, namespace.split("/")), node]) for node in NODES]
    sections = [
        (pattern, values)
        for pattern, values in _sections(tree, "")
        if any(re.fullmatch(_expression(pattern), name) for name in ours)
    ]
    if not sections:
        raise InputError(f"it has no section for nodes such as {ours[0]}; {_SHAPE}")
    return {
        name: SPECS[name].parse(value)
        for pattern, values in sorted(sections, key=lambda section: section[0] != "/**")
        for key, value in values.items()
        if (name := _name(key, shared=pattern.endswith("*")))
    }


def _sections(tree: Any, above: str) -> Iterator[tuple[str, dict[Any, Any]]]:
    for key, below in tree.items() if isinstance(tree, dict) else ():
        if below and not isinstance(below, dict):
            raise InputError(f"{key} is in no section; {_SHAPE}")
        if key == "ros__parameters":
            yield above, below or {}
        else:
            yield from _sections(below, f"{above}/{key.strip('/')}")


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
