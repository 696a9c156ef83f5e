import subprocess
import sys

import pytest
from click.testing import CliRunner

from usv_dnn_supervisor.cli import main


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *arguments],
        capture_output=True,
        text=True,
        check=False,
        timeout=60,
    )


def test_help_describes_every_command_and_loads_none():
    done = python(
        "import sys; from usv_dnn_supervisor.cli import main; main(standalone_mode=False);"
        "assert not {'numpy', 'rclpy', 'usv_dnn_supervisor.cli.run'} & set(sys.modules)",
        "--help",
    )
    assert done.returncode == 0, done.stderr
    listed = {words[0]: words[1:] for words in map(str.split, done.stdout.splitlines()) if words}
    assert all(listed[name] for name in main.list_commands(None))
    assert main.get_command(None, "_parameters") is None


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["sail"], 2, "No such command"),
        (["run", "--moos-port", "70000"], 2, "moos_port is '70000', but must be"),
        (["run", "--mode", "on"], 2, "shadow or active"),
        (["run", "--namespace", "boat-1"], 1, "namespace is 'boat-1'"),
        (["run", "--params-file", "absent.yaml"], 1, "cannot read absent.yaml"),
        (["demo", "--model", "absent"], 1, "model absent is not"),
    ],
)
def test_bad_input_gives_one_line(arguments, status, cause):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == status
    assert cause in result.output.splitlines()[-1]


@pytest.mark.parametrize(
    ("absent", "command", "advice"),
    [("jinja2", "demo", "pip install '.[sim]'"), ("rclpy", "run", "source your ROS 2 workspace")],
)
def test_a_missing_package_is_named_with_its_cure(absent, command, advice):
    done = python(
        f"import sys; sys.modules['{absent}'] = None\n"
        "from usv_dnn_supervisor.cli import main; main()",
        command,
    )
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and f"{absent} is not installed" in line and advice in line


def test_a_model_that_the_nodes_refuse_ends_the_run(tmp_path, closed_port):
    done = python(
        "from usv_dnn_supervisor.cli import main; main()",
        *("run", f"--model={tmp_path}", f"--moos-port={closed_port}"),
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.count(f"Error: the model file {tmp_path}/dnn1.onnx is missing") == 1
