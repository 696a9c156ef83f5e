"""The commands in the operator's pages run as they are written."""

import re
import shlex
from pathlib import Path

import click
import pytest

from usv_dnn_supervisor.cli import main

ROOT = Path(__file__).parents[2]
TOOLS = ("score", "calibrate", "plan", "simulate")


def commands_in(page):
    blocks = re.findall(r"(?ms)^ *```\w*\n(.*?)^ *```", page.read_text(encoding="utf-8"))
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    typed = (re.match(r"\s*(?:\$ )?usv-supervisor (\w.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in typed if match]


@pytest.mark.parametrize("page", ["tools.md", "own-boat.md", "fidelity.md"])
def test_the_tools_run(shell, page):
    shell.take("alpha-slow-calm")
    commands = [words for words in commands_in(ROOT / "docs" / page) if words[0] in TOOLS]
    assert commands
    for words in commands:
        assert shell.run(*words)


@pytest.mark.parametrize(
    "page", [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_every_command_and_option_exists(page):
    for name, *words in commands_in(page):
        command = main.get_command(click.Context(main), name)
        assert command, name
        known = {
            "--help",
            *(option for entry in command.params for option in entry.opts + entry.secondary_opts),
        }
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known
