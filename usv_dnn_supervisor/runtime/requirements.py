"""What to tell a user whose installation lacks a package."""

from importlib.util import find_spec

from usv_dnn_supervisor.errors import InputError


def _extra(name: str) -> str:
    return f"in the checkout, run: pip install '.[{name}]'"


# This release is sound on a Jetson. With its dependencies, pip would replace the system's numpy.
INSTALL_ONNXRUNTIME = "pip install --no-deps onnxruntime==1.18.1"
_ROS = f"source your ROS 2 workspace, or, {_extra('ros')} ./usv_msgs"
_ADVICE = {
    **dict.fromkeys(("rclpy", "usv_msgs", "diagnostic_msgs", "rcl_interfaces"), _ROS),
    **dict.fromkeys(("nav_msgs", "sensor_msgs", "visualization_msgs"), _ROS),
    **dict.fromkeys(("jinja2", "joblib", "tqdm"), _extra("sim")),
    **dict.fromkeys(("jax", "matplotlib", "onnx", "optax"), _extra("train")),
    "onnxruntime": f"run: {INSTALL_ONNXRUNTIME}",
    "pyproj": "run: pip install pyproj",
}


def how_to_install(error: ImportError) -> str:
    """One line that names the missing package and its cure; empty if it is none of ours."""
    package = (error.name or "").partition(".")[0]
    return f"{package} is not installed: {_ADVICE[package]}" if package in _ADVICE else ""


def require_ros() -> None:
    """Raises `InputError` unless nodes can be started; quick, since it loads no ROS library."""
    for package in ("rclpy", "usv_msgs"):
        spec = find_spec(package)
        # The source folder usv_msgs/ passes for a package, but one with no origin.
        if spec is None or spec.origin is None:
            raise InputError(how_to_install(ImportError(name=package)))
