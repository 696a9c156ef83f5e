"""Every parameter, once. ROS descriptors, launch arguments, options and the docs come from here."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from usv_dnn_supervisor.errors import InputError

USUAL_LENGTH = 4.0  # m

_BRIDGE, _INGEST = ("moos_bridge",), ("nav_ingest",)
_SENSING = _BRIDGE + _INGEST  # the bridge reads the sensors itself with `post_navigation`
_TRUTH = {"true": True, "false": False}


@dataclass(frozen=True)
class ParameterSpec:
    """What one parameter means, which values it takes, and which nodes use it."""

    name: str
    kind: type
    default: Any
    description: str
    nodes: tuple[str, ...]
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False  # it can be changed while the node runs

    @property
    def allowed(self) -> str:
        """The values that it takes, in words; empty for any text."""
        if self.limits:
            number = "a whole number" if self.kind is int else "a number"
            return f"{number} from {self.limits[0]:g} to {self.limits[1]:g}"
        return " or ".join(_TRUTH if self.kind is bool else self.choices)

    @property
    def shown(self) -> str:
        """The default as a user would type it; empty if it is unset."""
        text = f"{self.default:g}" if self.kind is float else str(self.default)
        return "" if text == "nan" else text.lower()

    def parse(self, given: object) -> Any:
        """The value, from YAML or from text as it was typed; `InputError` if it is not allowed."""
        if isinstance(given, list | dict):
            raise InputError(f"{self.name} must be a single value")
        text = str(given).strip()
        try:
            value = _TRUTH[text.lower()] if self.kind is bool else self.kind(text)
            if self.choices:
                value = self.choices[self.choices.index(text.lower())]
            if self.limits and not self.limits[0] <= value <= self.limits[1]:
                raise ValueError
        except (KeyError, ValueError):
            raise InputError(f"{self.name} is {text!r}, but must be {self.allowed}") from None
        return value


def _parameter(default: Any, description: str, nodes: tuple[str, ...], **rules: Any) -> Any:
    return field(default=default, metadata={"description": description, "nodes": nodes, **rules})


def default_state_dir() -> Path:
    """Where profiles and the mission's saved settings go, by the XDG convention."""
    home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(home) / "usv_dnn_supervisor"


@dataclass(frozen=True)
class Parameters:
    """The values with which a node runs."""

    moos_host: str = _parameter("localhost", "The host of the boat's MOOSDB.", _BRIDGE)
    moos_port: int = _parameter(9000, "Its port.", _BRIDGE, limits=(1, 65535))
    time_warp: float = _parameter(
        math.nan,
        "The mission's MOOSTimeWarp. If unset, it is learned from the MOOSDB's clock.",
        _BRIDGE,
        limits=(0.1, 1000),
    )
    mode: str = _parameter(
        "shadow",
        "Whether to act on the helm (active) or only to show what would be done (shadow).",
        _BRIDGE,
        choices=("shadow", "active"),
        live=True,
    )
    retune: bool = _parameter(
        True,
        "Retune the waypoint behaviour. If false, the heading is only trimmed.",
        _BRIDGE,
        live=True,
    )
    trim: bool = _parameter(
        True, "Trim the heading, if the mission has the usv_trim behaviour.", _BRIDGE, live=True
    )
    boat_length: float = _parameter(
        math.nan,
        "The boat's length in metres: the scale of the levels, and the first guess of its turning. "
        f"If unset, that of the saved profile, or else {USUAL_LENGTH:g}.",
        _INGEST,
        limits=(0.3, 100),
    )
    state_dir: str = _parameter(
        "",
        "Where the boat's profile and the mission's settings are saved. "
        "If empty, ~/.local/state/usv_dnn_supervisor.",
        _BRIDGE + _INGEST,
    )
    model: str = _parameter(
        "default",
        "default, paper, or a directory with dnn1.onnx, dnn2.onnx and perhaps trim.onnx.",
        ("level_predictor", "los_estimator", "heading_trim"),
    )
    bhv: str = _parameter(
        "", "The mission's behaviour file, for what a late joiner cannot hear.", _BRIDGE
    )
    extra_passing: float = _parameter(
        0.0,
        "How many metres further off a waypoint may be passed than the mission would pass it.",
        _INGEST,
        limits=(0, 50),
    )
    corridor: float = _parameter(
        math.nan,
        "How many metres inside a corner the boat may be taken, where the mission's own settings "
        "would not go so deep. If unset, a quarter of the boat's length, and at least 1.",
        _INGEST,
        limits=(0, 1000),
    )
    moos_client: str = _parameter(
        "auto",
        "The MOOS client; auto takes pymoos where it is installed.",
        _BRIDGE,
        choices=("auto", "pymoos", "builtin"),
    )
    navigation: str = _parameter(
        "moos",
        "Where navigation comes from: NAV_* in MOOS, Odometry, or NavSatFix with Imu (gnss).",
        _BRIDGE + _INGEST,
        choices=("moos", "odometry", "gnss"),
    )
    post_navigation: bool = _parameter(
        False, "Post navigation from ROS to MOOS as NAV_*, so that the helm sails by it.", _SENSING
    )
    odometry_topic: str = _parameter("odometry/filtered", "The Odometry topic.", _SENSING)
    gnss_topic: str = _parameter("gps/fix", "The NavSatFix topic.", _SENSING)
    imu_topic: str = _parameter("imu/data", "The Imu topic.", _SENSING)
    lat_origin: float = _parameter(
        math.nan, "The mission's LatOrigin; needed for gnss.", _SENSING, limits=(-80, 84)
    )
    lon_origin: float = _parameter(
        math.nan, "The mission's LongOrigin; needed for gnss.", _SENSING, limits=(-180, 180)
    )
    odometry_lat: float = _parameter(
        math.nan,
        "The latitude of the Odometry frame's origin. If unset, that frame is the mission's.",
        _SENSING,
        limits=(-80, 84),
    )
    odometry_lon: float = _parameter(math.nan, "Its longitude.", _SENSING, limits=(-180, 180))
    odometry_yaw: float = _parameter(
        0.0,
        "Radians counter-clockwise from east to the Odometry frame's x axis.",
        _SENSING,
        limits=(-7, 7),
    )
    odometry_grid: str = _parameter(
        "ground",
        "Whether the Odometry frame's metres are those on the ground or those of the UTM grid.",
        _SENSING,
        choices=("ground", "utm"),
    )
    odometry_frame: str = _parameter(
        "map", "The frame_id that Odometry must have. A frame such as odom drifts.", _SENSING
    )
    orientation: str = _parameter(
        "enu",
        "The sensor's world frame: east-north-up, as REP 103 has it, or north-east-down.",
        _SENSING,
        choices=("enu", "ned"),
    )
    heading_offset: float = _parameter(
        0.0,
        "Degrees clockwise to add to the sensor's heading: magnetic declination, or its mounting.",
        _SENSING,
        limits=(-180, 180),
    )
    use_sim_time: bool = _parameter(
        False, "Stamp diagnostics by /clock. No timer or watchdog of ours depends on it.", ()
    )

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> "Parameters":
        """The defaults, but for these; `InputError` names the first that is not allowed."""
        return cls(**{name: SPECS[name].parse(value) for name, value in given.items()})

    @property
    def state_path(self) -> Path:
        """The state directory."""
        return Path(self.state_dir).expanduser() if self.state_dir else default_state_dir()


SPECS = {
    entry.name: ParameterSpec(entry.name, type(entry.default), entry.default, **entry.metadata)
    for entry in fields(Parameters)
}
