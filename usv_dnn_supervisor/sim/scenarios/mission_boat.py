"""The boat that a mission file describes: its `uSimMarine`, `pMarinePID` and `pHelmIvP` blocks.

Defaults are those of the real programs, which differ from one version to the next.
"""

import math
from dataclasses import replace

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.geometry import clamp
from usv_dnn_supervisor.moos.compass import yaw_of
from usv_dnn_supervisor.moos.files.lines import Line
from usv_dnn_supervisor.moos.files.mission import Config, Mission
from usv_dnn_supervisor.moos.text import excerpt, number
from usv_dnn_supervisor.sim.scenarios.boat import Autopilot, Boat, SimMarine, mail_delay
from usv_dnn_supervisor.sim.scenarios.scenario import Sea, Start

MIN_TICK, MAX_TICK = 0.1, 200.0  # Hz
_PID_KEYS = ("yaw_pid_kp", "yaw_pid_kd", "yaw_pid_ki", "yaw_pid_integral_limit", "yaw_pid_ki_limit")
_START = ("x", "y", "heading", "speed")
_START_SPELLINGS = {"deg": "heading", "hdg": "heading", "spd": "speed"}


def program(mission: Mission, family: str) -> tuple[str, Config]:
    """The program of this family, in lower case, with its block."""
    programs = mission.programs(family)
    if not programs:
        cure = "; to sail it on one of our hulls, give --hull" if family != "pHelmIvP" else ""
        raise InputError(f"{mission.path} runs no {family}{cure}")
    name, config = programs[0]
    return name.lower(), config


def tick_rate(config: Config) -> float:
    """How often the program runs, in Hz."""

    def parse(text: str) -> float:
        if not MIN_TICK <= (rate := number(text, unit=True)) <= MAX_TICK:
            raise InputError(f"{rate:g} is not from {MIN_TICK:g} to {MAX_TICK:g} Hz")
        return rate

    return config.read(parse, "apptick", default=5.0)


def mission_boat(mission: Mission, length: float) -> Boat:
    """The simulator's boat with its autopilot, and the rates of all three programs."""
    name, simulator = program(mission, "uSimMarine")
    old = name == "usimmarine"
    helm_rate = tick_rate(program(mission, "pHelmIvP")[1])
    warp = mission.globals.number("moostimewarp", default=1.0)
    return Boat(
        mission.community or Boat.name,
        length,
        _hull(simulator, old=old, v22=name == "usimmarinev22"),
        _autopilot(mission, simulator, old=old),
        helm_rate=helm_rate,
        step_rate=tick_rate(simulator),
        steps_per_fix=1 if old else 2,
        order_delay=min(mail_delay(warp), 0.9 / helm_rate),
    )


def _hull(config: Config, *, old: bool, v22: bool) -> SimMarine:
    def limit(key: str, default: float) -> float:
        return max(config.number(key, default=default), 0.0)

    usual = SimMarine()
    loss = config.number("turn_spd_loss", default=-1.0) if v22 else -1.0
    return SimMarine(
        turn_rate=clamp(config.number("turn_rate", default=usual.turn_rate), 0, 100),
        full_turn_speed=0.0 if old else usual.full_turn_speed,
        turn_speed_loss=loss if 0 <= loss <= 1 else usual.turn_speed_loss,
        max_acceleration=limit("max_acceleration", usual.max_acceleration),
        max_deceleration=limit("max_deceleration", usual.max_deceleration),
        max_rudder_rate=limit("max_rudder_degs_per_sec", usual.max_rudder_rate),
        rotate_speed=config.number("rotate_speed", *["force_theta"] * old, default=0.0),
        max_reported_speed=limit("max_speed", usual.max_reported_speed) if v22 else math.inf,
        thrust_map=_thrust_map(config),
    )


def _numbers(line: Line, texts: list[str], count: int, form: str) -> list[float]:
    try:
        if len(texts) != count:
            raise InputError(f"{excerpt(line.value)} is not of the form {form}")
        return [number(text) for text in texts]
    except InputError as error:
        raise line.error(f"{line.key}: {error}") from None


def _thrust_map(config: Config) -> tuple[tuple[float, float], ...]:
    """Ahead only. The program stops reading a line at a pair that would make the map fall."""
    speeds = {0.0: 0.0}
    for line in reversed(config.every("thrust_map")):
        for pair in filter(str.strip, line.value.split(",")):
            thrust, speed = _numbers(line, pair.split(":"), 2, "thrust:speed, thrust:speed")
            falls = any((thrust - at) * (speed - known) < 0 for at, known in speeds.items())
            if abs(thrust) > 100 or falls or len(speeds) > 100:
                break
            if thrust > 0:
                speeds[thrust] = speed
    if len(speeds) == 1:
        factor = config.number("thrust_factor", default=20.0)
        speeds[100.0] = 100 / factor if factor > 0 else 0.0
    return tuple(sorted(speeds.items()))


def _autopilot(mission: Mission, simulator: Config, *, old: bool) -> Autopilot:
    coupled = not old and bool(simulator.every(*_PID_KEYS))
    name, config = ("", simulator) if coupled else program(mission, "pMarinePID")
    rate = tick_rate(config)
    if not config.every("yaw_pid_kp"):
        raise config.head.error(f"{config.name} has no yaw_pid_kp, so nothing steers the boat")
    if name != "pmarinepid":  # the newer code takes the last of two lines with one key
        config = replace(config, lines=config.lines[::-1])

    def gain(*keys: str, default: float = 0.0) -> float:
        return config.read(lambda text: number(text, unit=True), *keys, default=default)

    return Autopilot(
        kp=gain("yaw_pid_kp"),
        kd=gain("yaw_pid_kd"),
        ki=max(gain("yaw_pid_ki"), 0.0),
        integral_limit=abs(gain("yaw_pid_integral_limit", "yaw_pid_ki_limit")),
        max_rudder=abs(gain("maxrudder", default=100)),
        speed_factor=max(gain("speed_factor"), 0.0),
        speed_kp=gain("speed_pid_kp"),
        speed_kd=gain("speed_pid_kd"),
        speed_ki=max(gain("speed_pid_ki"), 0.0),
        speed_integral_limit=abs(gain("speed_pid_integral_limit")),
        max_thrust=abs(gain("maxthrust", default=100)),
        rate=rate,
        coupled=coupled,
    )


def start_of(simulator: Config) -> Start:
    """Where the simulator puts the boat. It reads its block from the last line to the first."""
    values = dict.fromkeys(_START, 0.0)
    keys = {f"start_{name}": name for name in _START}
    keys |= {"startheading": "heading", "startspeed": "speed"}
    for line in reversed(simulator.every("start_pos", *keys)):
        parts = line.value.lower().split(",") if line.key == "start_pos" else [line.value]
        for usual, part in zip((*_START, "depth"), parts, strict=False):
            name, _, text = part.rpartition("=")
            name = keys.get(line.key) or name.strip() or usual
            [values[_START_SPELLINGS.get(name, name)]] = _numbers(line, [text], 1, "")
    return Start(values["x"], values["y"], yaw_of(values["heading"]), values["speed"])


def sea_of(simulator: Config) -> Sea:
    """The simulator's drift."""
    east = north = 0.0
    keys = [f"{kind}_{part}" for kind in ("drift", "force") for part in ("x", "y", "vector")]
    for line in reversed(simulator.every(*keys)):
        if line.key.endswith("vector"):
            heading, speed = _numbers(line, line.value.split(","), 2, "heading, speed")
            east, north = speed * math.cos(yaw_of(heading)), speed * math.sin(yaw_of(heading))
        else:
            [speed] = _numbers(line, [line.value], 1, "")
            east, north = (speed, north) if line.key.endswith("x") else (east, speed)
    return Sea(current_east=east, current_north=north)


def helm_speed(helm: Config, wanted: float) -> float:
    """The speed that the helm orders: the nearest in its domain."""
    for line in helm.every("domain"):
        name, *parts = line.value.lower().replace(",", ":").replace(" ", "").split(":")[:4]
        if name.strip() == "speed":
            texts = [part.strip().removeprefix("delta=") for part in parts]
            low, high, steps = _numbers(line, texts, 3, "speed:low:high:count")
            if "delta=" in parts[2] and steps > 0:
                steps = (high - low) / steps + 1
            step = (high - low) / max(int(steps) - 1, 1)
            if step > 0:
                return round(low + step * int((clamp(wanted, low, high) - low) / step + 0.5), 9)
    return wanted
