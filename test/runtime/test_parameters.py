import math
import runpy
from pathlib import Path

import pytest

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime.parameters import SPECS, Parameters
from usv_dnn_supervisor.runtime.params_file import read_params_file

ROOT = Path(__file__).parents[2]


def test_values_are_taken_as_people_type_them():
    typed = {"mode": " Active", "boat_length": 7, "moos_port": "9001", "post_navigation": "True"}
    config = Parameters.parse(typed)
    assert [getattr(config, name) for name in typed] == ["active", 7.0, 9001, True]


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("moos_port", 70000, "a whole number from 1 to 65535"),
        ("moos_port", 90.5, "a whole number"),
        ("boat_length", math.nan, "from 0.3 to 100"),
        ("boat_length", "7 m", "a number"),
        ("mode", "on", "shadow or active"),
        ("post_navigation", "maybe", "true or false"),
        ("model", ["a"], "a single value"),
    ],
)
def test_a_bad_value_is_named_with_what_would_be_right(name, value, advice):
    with pytest.raises(InputError, match=f"^{name} .*{advice}"):
        Parameters.parse({name: value})


def read(tmp_path, text, namespace="", encoding="utf-8"):
    (tmp_path / "boat.yaml").write_bytes(text.encode(encoding))
    return read_params_file(tmp_path / "boat.yaml", namespace)


FLEET = """
/boat_1/moos_bridge: {ros__parameters: {moos_port: 9001}}
boat_2:
  moos_bridge: {ros__parameters: {moos_port: 9002}}
/**/nav_ingest: {ros__parameters: {boat_length: 2}}
/**: {ros__parameters: {moos_port: 9000, frequency: 30}}  # frequency is another node's
/ekf: {ros__parameters: {mode: 2d}}
"""


@pytest.mark.parametrize(("namespace", "port"), [("", 9000), ("boat_1", 9001), ("/boat_2", 9002)])
def test_each_boat_gets_its_own_sections(tmp_path, namespace, port):
    assert read(tmp_path, FLEET, namespace) == {"moos_port": port, "boat_length": 2.0}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    assert read(tmp_path, FLEET.replace("\n", "\r\n"), "", encoding) == read(tmp_path, FLEET)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**: {ros__parameters: {boat_lenght: 2}}", "is it boat_length"),
        ("moos_bridge: {ros__parameters: {port: 2}}", "no parameter port"),
        ("/**: {ros__parameters: {mode: passive}}", "shadow or active"),
        ("/ekf: {ros__parameters: {mode: 2d}}", "no section for nodes"),
        ("/**:\n  ros__parameters:\n    moos_port: 1\n  mode: active", "mode is in no section"),
        ("a: &a {}\nb: *a", "alias"),
        ("/**:\n\tros__parameters:", "not YAML.*line 2"),
        ("{a: " * 600, "not YAML"),
        ("#" * 2_000_000, "over 1 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"boat.yaml.*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_the_examples_are_valid_with_their_comments_taken_up(tmp_path, path):
    assert read_params_file(path).get("mode", "shadow") == "shadow"
    lines = path.read_text().splitlines()
    offered = [
        line.replace("# ", "", 1) if line[6:].split(":")[0] in SPECS else line for line in lines
    ]
    assert read(tmp_path, "\n".join(offered)).items() >= read_params_file(path).items()


def test_the_reference_table_is_current(capsys):
    runpy.run_path(str(ROOT / "scripts" / "parameter_table.py"))
    assert capsys.readouterr().out in (ROOT / "docs" / "ros.md").read_text()
