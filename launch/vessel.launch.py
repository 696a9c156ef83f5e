"""The supervisor beside a boat's own MOOSDB, in shadow mode unless told otherwise."""

from launch import LaunchDescription
from launch.actions import OpaqueFunction

from usv_dnn_supervisor.runtime import launch_actions


def generate_launch_description() -> LaunchDescription:
    """Every parameter is a launch argument."""
    start = OpaqueFunction(function=launch_actions.on_a_vessel)
    return LaunchDescription([*launch_actions.launch_arguments(), start])
