"""Writes what `pHelmIvP` posts, in the forms that `moos.helm_strings` reads."""

import math

from usv_dnn_supervisor.guidance.behaviour import Behaviour


def _short(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def format_points(behaviour: Behaviour) -> str:
    """The route, as `BHV_SETTINGS` and `VIEW_SEGLIST` begin it."""
    return "pts={" + ":".join(f"{_short(x)},{_short(y)}" for x, y in behaviour.points) + "}"


def format_settings(behaviour: Behaviour, index: int, *, reverse: bool = False) -> str:
    """`BHV_SETTINGS`, rounded as the helm rounds it."""
    lead, damper, capture_radius = map(_short, behaviour.settings)
    absolute = not (behaviour.settings.capture_radius or behaviour.slip_radius)
    line = f",capture_line={'absolute' if absolute else 'true'}" if behaviour.capture_line else ""
    return (
        f"type=BHV_Waypoint,name={behaviour.name},points={format_points(behaviour)},"
        f"speed={_short(behaviour.speed)},speed_alt=-1,currix={index},greedy_tour=false,"
        "use_alt_speed=false,wpt_status=WPT_STAT,wpt_index=WPT_INDEX,post_suffix=,"
        f"lead={lead},lead_damper={damper},lead_to_start={str(behaviour.lead_to_start).lower()},"
        f"order={'reverse' if reverse else 'normal'},"
        f"repeats={'forever' if behaviour.endless else int(behaviour.repeats)},"
        f"capture_radius={capture_radius},slip_radius={_short(behaviour.slip_radius)}{line}"
    )


def format_status(
    vehicle: str, behaviour: Behaviour, step: int, captures: int, distance: float, speed: float
) -> str:
    """`WPT_STAT`, under way."""
    cycles, index = divmod(step, len(behaviour.points))
    return (
        f"vname={vehicle},behavior-name={behaviour.name},index={index},hits={captures}/{step},"
        f"cycles={cycles},dist={distance:.0f},eta={distance / speed if speed else math.inf:.0f}"
    )


def format_result(name: str, variable: str, time: float, result: str, update: str) -> str:
    """`IVPHELM_UPDATE_RESULT`, from the behaviour of this name."""
    return f"bhv={name},var={variable},time={time:.2f},result={result},val={update}"


def format_birth(behaviour: Behaviour, seed: str) -> str:
    """`IVPHELM_LIFE_EVENT`, for a behaviour that was made from this update or `helm_startup`."""
    return f"iter=0, bname={behaviour.name}, btype=BHV_Waypoint, event=spawn, seed={seed}"
