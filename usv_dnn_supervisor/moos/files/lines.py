"""What behaviour files and mission files have in common: lines, comments and templates."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.text import excerpt

MAX_BYTES = 8 << 20  # a route of 100,000 waypoints takes about 2 MB
HELM_LINE = 5000  # bytes; `pHelmIvP` breaks a line of a behaviour file that is so long
_MACRO = re.compile(r"[$%]\([^()]{1,100}\)")
_DIRECTIVE = re.compile(r"#(?:include|define|ifdef|ifndef|elseifdef|else|endif)\b.*")


class Line(NamedTuple):
    """One line of a file, without its comment."""

    path: Path
    number: int
    text: str

    @property
    def key(self) -> str:
        """What stands before the first `=`, in lower case."""
        return self.text.partition("=")[0].strip().lower()

    @property
    def value(self) -> str:
        """What stands after it."""
        return self.text.partition("=")[2].strip()

    @property
    def place(self) -> str:
        """The file and line, as editors take them."""
        return f"{self.path}:{self.number}"

    def error(self, cause: object) -> InputError:
        """An error that names this line."""
        return InputError(f"{self.place}: {cause}")


def read_text(path: Path) -> str:
    """The file as it is. Bytes that are not UTF-8 come back if it is saved in the same way."""
    try:
        with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB")
    if "\0" in text:
        raise InputError(f"{path} is binary or UTF-16; save it as UTF-8 text, as MOOS needs it")
    return text


def physical_lines(text: str) -> list[str]:
    """The lines with their own line ends."""
    return io.StringIO(text, newline="").readlines()


def is_continued(line: str) -> bool:
    """Whether a backslash joins this line of a behaviour file to the next."""
    return line.rstrip().endswith("\\")


def lines_of(path: Path, text: str, *, continued: bool = False) -> list[Line]:
    """The lines that say something. With `continued`, a backslash joins a line to the next."""
    readable = text.encode(errors="surrogateescape").decode("utf-8-sig", "replace")
    lines: list[Line] = []
    parts: list[str] = []
    for count, part in enumerate([*physical_lines(readable), ""], start=1):
        if continued and is_continued(part):
            parts.append(part.rstrip()[:-1])
            continue
        if whole := "".join([*parts, part]).partition("//")[0].strip():
            lines.append(Line(path, count - len(parts), whole))
        parts = []
    return lines


def is_directive(line: Line) -> bool:
    """Whether the line is an order to `nsplug`."""
    return bool(_DIRECTIVE.match(line.text))


def refuse_template(lines: Iterable[Line]) -> None:
    """Raises at the first macro that `nsplug` would have expanded, or else at its first directive.

    Flags are passed over: `wptflag = NEXT=$(NX)` is for the helm to fill in.
    """
    directive = None
    for line in lines:
        if is_directive(line):
            directive = directive or line
        elif (macro := _MACRO.search(line.text)) and not _is_free_text(line):
            raise _template(line, f"the macro {macro[0]}")
    if directive:
        raise _template(directive, f"the directive {excerpt(directive.text)}")


def _is_free_text(line: Line) -> bool:
    return line.key.endswith("flag") or line.text.startswith("#")


def _template(line: Line, found: str) -> InputError:
    return line.error(
        f"{found} is not expanded, so this is a template for nsplug; use the file that nsplug "
        f"generates from it, usually targ_*{line.path.suffix}"
    )
