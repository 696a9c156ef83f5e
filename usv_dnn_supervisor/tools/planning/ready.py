"""A copy of a behaviour file that is ready for the supervisor, with all else as it was."""

import difflib
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.moos.can_act import obstacles
from usv_dnn_supervisor.moos.files.bhv import WaypointBlock, parse_bhv, with_setting
from usv_dnn_supervisor.moos.files.lines import HELM_LINE, is_continued, physical_lines
from usv_dnn_supervisor.moos.files.trim_block import find_trim, trim_lines

USUAL_LEAD = 8.0  # m
_PIECE = 1000  # characters, of a line that is too long for the helm


def has_legs(behaviour: Behaviour) -> bool:
    """Whether it has a line to follow, or may get one under way."""
    return len(behaviour.points) != 1 or behaviour.lead_to_start


def lacking_lines(behaviours: Sequence[Behaviour], texts: str) -> list[list[str]]:
    """For each behaviour, the lines without which it cannot be retuned.

    Each gets an update variable that is nowhere in `texts`: on another's it would take that one's
    updates.
    """
    taken = set(re.findall(r"WPT_UPDATE\w*", texts))
    names = itertools.chain(["WPT_UPDATE"], (f"WPT_UPDATE_{n}" for n in itertools.count(2)))
    free = (name for name in names if name not in taken)
    lacking = []
    for behaviour in behaviours:
        lines = []
        if has_legs(behaviour) and not behaviour.update_variable:
            lines.append(f"updates = {next(free)}")
        if has_legs(behaviour) and behaviour.settings.lead <= 0:
            lines.append(f"lead = {USUAL_LEAD:g}")
        lacking.append(lines)
    return lacking


def with_lines(block: WaypointBlock, lines: Sequence[str]) -> WaypointBlock:
    """The behaviour as it would be with these lines."""
    behaviour = block.behaviour
    for key, _, value in (line.partition(" = ") for line in lines):
        behaviour = with_setting(behaviour, key, value)
    return replace(block, behaviour=behaviour)


def made_ready(path: Path, text: str, chosen: str | None = None, mission_text: str = "") -> str:
    """The text with the lines that its behaviours lack, or the chosen one, and the trim block."""
    whole = parse_bhv(path, text)
    blocks = whole.named(chosen, path)
    lines = physical_lines(text.removeprefix("\ufeff"))
    ending = "\r\n" if lines[0].endswith("\r\n") else "\n"
    lacking = lacking_lines([block.behaviour for block in blocks], text + mission_text)
    for block, added in zip(blocks, lacking, strict=True):
        if obstacles(with_lines(block, added)).reason:  # the lines would not be enough
            continue
        last, at = block.lines[-1] if block.lines else block.head, block.end.number - 1
        if added and not lines[at].lstrip().startswith("}"):
            raise block.end.error("put the } on a line of its own, as the helm needs it")
        indent = re.sub(r"(?s)\S.*", "", lines[last.number - 1]) or "  "
        lines[at] = "".join(f"{indent}{line}{ending}" for line in added) + lines[at]

    served = [b for b in blocks if has_legs(b.behaviour) and not obstacles(b).to_follow]
    if served and not find_trim(whole):
        comment = "// Lets the supervisor trim the heading. Delete the rest to withdraw that."
        lines[-1] += "" if lines[-1].endswith(("\n", "\r")) else ending
        lines += [line + ending for line in ("", comment, *trim_lines(served))]
    return "".join(map(_for_the_helm, physical_lines("".join(lines))))


def _for_the_helm(line: str) -> str:
    """The helm continues only a line that ends in a backslash and LF, and takes no long one."""
    if is_continued(line):
        line = line.rstrip("\r\n") + "\n"
    if len(line.removesuffix("\n").encode(errors="replace")) < HELM_LINE:
        return line
    body = line.rstrip("\r\n\\ \t")
    pieces = re.findall(rf".{{1,{_PIECE}}}(?:(?<=:)|$)|.{{1,{_PIECE}}}", body)
    return "\\\n".join(pieces) + line[len(body) :]


def difference(before: str, after: str, source: Path, target: Path) -> Iterator[str]:
    """The change as a unified diff, with long lines cut short."""
    old, new = ([line.rstrip("\n") for line in physical_lines(text)] for text in (before, after))
    for line in difflib.unified_diff(old, new, str(source), str(target), n=2, lineterm=""):
        shown = line.rstrip().expandtabs(4)
        yield shown if len(shown) <= 200 else f"{shown[:197]}..."


def refuse_to_replace(target: Path, inputs: Sequence[Path]) -> None:
    """Raises if writing the copy would destroy one of the mission's files, under any name."""
    if target.exists() and any(target.samefile(path) for path in inputs):
        raise InputError(f"--write {target} would replace the mission's own file; name a copy")
    if target.suffix.lower() in (".moos", ".alog", ".gz"):
        raise InputError(f"--write {target} would replace a mission or a log; name a .bhv file")
