"""A simulated vessel, and the supervisor in active mode beside it.

It cannot reach a real boat: the MOOSDB is the one that it starts, on a free port, and the state
directory is a temporary one. The namespace is under /sim. The mission has the trim block, so
`trim:=false` or `retune:=false` shows one level of help alone.
"""

import atexit
import re
import shutil
import tempfile

from launch import LaunchContext, LaunchDescription
from launch.actions import ExecuteProcess, LogInfo, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnProcessIO

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.runtime import launch_actions
from usv_dnn_supervisor.tools.demo.mission import BOAT_LENGTH, tied_to
from usv_dnn_supervisor.tools.demo.vessel import ANNOUNCEMENT

DEFAULTS = {"mode": "active", "boat_length": BOAT_LENGTH, "time_warp": 5.0}


def _end_with_vessel(_: object, context: LaunchContext) -> None:
    if not context.is_shutdown:
        raise InputError("the simulated vessel has ended")


def _start(context: LaunchContext) -> list:
    name = context.launch_configurations["namespace"].strip("/")
    parameters = DEFAULTS | launch_actions.chosen(context, f"sim/{name or 'boat'}")
    state_dir = tempfile.mkdtemp(prefix="usv_sim_")
    atexit.register(shutil.rmtree, state_dir, ignore_errors=True)

    def join(output: object) -> list | None:
        announced = re.search(re.escape(ANNOUNCEMENT.encode()) + rb"(\d+)", output.text)
        if not announced or context.is_shutdown:
            return None
        port = int(announced[1])
        namespace = f"sim/{name or f'boat_{port}'}"
        nodes = launch_actions.supervisor(context, parameters | tied_to(port, state_dir), namespace)
        return [LogInfo(msg=f"The supervisor's namespace is /{namespace}"), *nodes]

    vessel = ExecuteProcess(
        cmd=[
            launch_actions.executable("simulated_vessel"),
            f"--time-warp={parameters['time_warp']}",
        ],
        output="screen",
        on_exit=_end_with_vessel,
    )
    return [RegisterEventHandler(OnProcessIO(target_action=vessel, on_stdout=join)), vessel]


def generate_launch_description() -> LaunchDescription:
    """Every parameter is a launch argument, but for those that tie it to the simulated vessel."""
    arguments = launch_actions.launch_arguments(fixed=tuple(tied_to(0, "")))
    return LaunchDescription([*arguments, OpaqueFunction(function=_start)])
