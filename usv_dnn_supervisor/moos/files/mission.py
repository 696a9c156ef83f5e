"""Reads a mission file (`.moos`): its global values and each program's block."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.files.lines import (
    Line,
    is_directive,
    lines_of,
    read_text,
    refuse_template,
)
from usv_dnn_supervisor.moos.text import number

Value = TypeVar("Value")

_VARIABLE = re.compile(r"\$\{([^{}$]{1,100})\}")
_MAX_DEFINED = 1000  # characters in the value of one `define:`


@dataclass(frozen=True)
class Config:
    """One `ProcessConfig` block, or the lines outside all of them."""

    name: str
    head: Line
    lines: tuple[Line, ...]

    def every(self, *keys: str) -> list[Line]:
        """The lines with any of these keys, in the file's order."""
        lines = [line for line in self.lines if line.key in keys]
        refuse_template(lines)
        return lines

    def read(self, parse: Callable[[str], Value], *keys: str, default: Value) -> Value:
        """The value on the first such line: that is the one that MOOS programs end up with."""
        lines = self.every(*keys)
        try:
            return parse(lines[0].value) if lines else default
        except InputError as error:
            raise lines[0].error(f"{lines[0].key}: {error}") from None

    def number(self, *keys: str, default: float) -> float:
        """The same, for a number."""
        return self.read(number, *keys, default=default)


@dataclass(frozen=True)
class Mission:
    """A mission file."""

    path: Path
    globals: Config
    configs: Mapping[str, Config]  # by name in lower case

    @property
    def community(self) -> str:
        """The vehicle's name; empty if the file gives none."""
        return self.globals.read(str, "community", default="")

    def programs(self, family: str) -> list[tuple[str, Config]]:
        """Each program whose name starts with `family`, with its block.

        Those that pAntler runs are meant, under whatever name it runs them. If it runs none, any
        that has a block is.
        """
        antler = self.configs.get("antler")
        launched = []
        for line in antler.lines if antler else ():
            program = line.value.partition("~")[0].partition("@")[0].strip()
            alias = line.value.partition("~")[2].strip() or program
            if line.key == "run" and program.lower().startswith(family.lower()):
                launched.append((program, self.configs.get(alias.lower(), Config(alias, line, ()))))
        return launched or [
            (config.name, config)
            for name, config in self.configs.items()
            if name.startswith(family.lower())
        ]


def read_mission(path: Path) -> Mission:
    """The file's blocks. A value is checked when it is asked for, so that only ours can fail."""
    lines = _expanded(lines_of(path, read_text(path)))
    # Other programs have macros of their own that look like nsplug's, such as a viewer's $(XPOS).
    if any(map(is_directive, lines)):
        refuse_template(lines)
    outside: list[Line] = []
    blocks: list[tuple[Line, list[Line]]] = []
    body = outside
    for line in lines:
        if line.key == "processconfig":
            body = []
            blocks.append((line, body))
        elif line.text.startswith("}"):
            body = outside
        elif line.value:
            body.append(line)
    if not blocks:
        raise InputError(f"{path} has no `ProcessConfig = ...` block; is it a mission file?")

    configs: dict[str, Config] = {}
    for head, body in blocks:
        name = head.value.removesuffix("{").strip()
        configs.setdefault(name.lower(), Config(name, head, tuple(body)))
    return Mission(path, Config(path.name, lines[0], tuple(outside)), configs)


def _expanded(lines: list[Line]) -> list[Line]:
    """With `${NAME}` replaced by the file's `define: NAME = ...`, or by the environment's."""
    defined = dict(os.environ)
    for line in lines:
        if line.key.startswith("define:"):
            if len(line.value) > _MAX_DEFINED:
                raise line.error(f"the value is longer than the limit of {_MAX_DEFINED} characters")
            defined[line.text[len("define:") :].partition("=")[0].strip()] = line.value

    def expand(text: str) -> str:
        return _VARIABLE.sub(lambda match: defined.get(match[1], match[0]), text, count=20)

    return [line._replace(text=expand(line.text).replace('"', "")) for line in lines]
