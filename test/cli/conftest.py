import gzip
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from usv_dnn_supervisor.cli import main

RUNS = Path(__file__).parents[1] / "data" / "reference-runs"
SCORES = json.loads((RUNS / "scores.json").read_text())


class Shell:
    """Runs commands in a folder of its own."""

    def invoke(self, *arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def run(self, *arguments, status=0):
        return self.invoke(*arguments, status=status).output

    def json(self, *arguments):
        return json.loads(self.invoke(*arguments, "--json").stdout)

    def refusal(self, *arguments):
        [line] = self.run(*arguments, status=1).splitlines()
        return line

    def take(self, run):
        """Puts mission.moos, mission.bhv and run.alog here, and gives the real score."""
        for name in ("mission.moos", "mission.bhv"):
            shutil.copyfile(RUNS / run / name, name)
        Path("run.alog").write_bytes(gzip.decompress((RUNS / run / "run.alog.gz").read_bytes()))
        return SCORES[run]

    def edit(self, name, *replacements):
        text = Path(name).read_text()
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        Path(name).write_text(text)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return Shell()


@pytest.fixture(params=SCORES)
def reference_run(request):
    return request.param
