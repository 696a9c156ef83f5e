"""How true the tools' figures are: the tables of docs/prediction.md.

    python scripts/prediction.py [--boats 500] [--seed N] [--model DIR] [--jobs N]

Each boat of the family sails a first voyage, in any weather and on any settings. The tools get only
its log and the files of a second mission. The truth is what the boat itself then does.
"""

import argparse
import json
import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import permutations
from pathlib import Path
from random import Random

import numpy as np
from click.testing import CliRunner

from usv_dnn_supervisor.cli import main
from usv_dnn_supervisor.estimation.profile import read_profile
from usv_dnn_supervisor.guidance.settings import Settings
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.community.log_writer import write_alog
from usv_dnn_supervisor.sim.scenarios import family, missions
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario, Sea
from usv_dnn_supervisor.supervisor.decision import Supervisor
from usv_dnn_supervisor.tools.planning.files import read_files
from usv_dnn_supervisor.tools.planning.outlook import foresee
from usv_dnn_supervisor.tools.planning.planner import SAILING_S
from usv_dnn_supervisor.tools.planning.voyages import Setting, Wishes

RUNS = Path(__file__).parents[1] / "test" / "data" / "reference-runs"
KAYAK = (
    "alpha-kayak-calm",
    "alpha-kayak-current",
    "mow-kayak-short-lead",
    "zig-kayak-capture-line",
)
PAIRS = [("alpha-slow-updates", "alpha-slow-calm"), *permutations(KAYAK, 2)]
SEED = 14_000  # choose models and constants on another

supervisor_of = cache(Supervisor)


def tool(*arguments: object) -> dict:
    """A command's JSON; empty if it refuses."""
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    return {} if result.exit_code else json.loads(result.stdout)


def near(predicted: float | None, real: float) -> bool:
    """Within 25% or 0.1 m."""
    return predicted is not None and abs(predicted - real) <= max(0.25 * real, 0.1)


def reference_pairs(model: str) -> None:
    """Prints a row for each pair of runs of one boat under the real MOOS-IvP."""
    scores = json.loads((RUNS / "scores.json").read_text())
    for learned_on, run in PAIRS:
        with tempfile.TemporaryDirectory() as state:
            options = "--state-dir", state, "--model", model
            tool("calibrate", RUNS / learned_on / "run.alog.gz", *options)
            current = "--current={},{}".format(*scores[run]["current_east_north"])
            ours = tool("plan", RUNS / run / "mission.bhv", current, *options)["mean_error_m"]
        real = scores[run]["mean_error_m"]
        off = f"{ours / real - 1:+.0%}" + " (missed)" * (not near(ours, real))
        print(f"| `{learned_on}` | `{run}` | {ours:.2f} | {real:.2f} | {off} |")


def error_of(voyage: Scenario) -> float:
    """Alone; NaN if the boat does not finish."""
    [result] = sailing.sail([voyage])
    return result.measures.mean_error_m if result.finished else math.nan


def write_bhv(path: Path, voyage: Scenario) -> None:
    """For a behaviour with a damper, and no capture line."""
    behaviour = voyage.behaviour
    lead, damper, capture = behaviour.settings
    points = ":".join(f"{x},{y}" for x, y in behaviour.points)
    path.write_text(
        f"Behavior = BHV_Waypoint\n{{\nname = route\nupdates = WPT_UPDATE\npoints = {points}\n"
        f"speed = {behaviour.speed}\nlead = {lead}\nlead_damper = {damper}\n"
        f"capture_radius = {capture}\nslip_radius = {behaviour.slip_radius}\n}}\n"
    )


def planned_alone(bhv: Path, wishes: Wishes) -> dict:
    """`plan`'s figures for the mission's own settings, without the rest of its work."""
    setting = Setting.of(read_files(bhv), wishes)
    [voyage] = setting.voyages(setting.files.behaviours.waypoints)
    usual, known = setting.usual(voyage.behaviour.speed), bool(wishes.profile)
    outlook = foresee(voyage, usual, wishes.profile, {}, SAILING_S, boat_known=known)
    figures = {"mean_error_m": outlook.error, "mean_error_range_m": outlook.error_range}
    return figures if outlook.error >= 0 else {}


def one_boat(seed: int, model: str, number: int) -> dict:
    """What the tools said of one boat, beside the truth."""
    random = Random(f"prediction {seed} {number}")
    boat, speed = family.draw_boat(random, "boat")
    first, second = (missions.draw_voyage(random, boat, speed) for _ in range(2))
    stock = random.choice((missions.TABLE_1, missions.COMMONEST))
    windy = replace(second, behaviour=missions.behaviour_on(second.behaviour.points, speed, stock))
    current = second.sea.current_east, second.sea.current_north
    second = replace(windy, sea=Sea(*current))  # `plan` is told of the current, and of no wind

    with tempfile.TemporaryDirectory() as scratch:
        log, bhv = Path(scratch, "run.alog"), Path(scratch, "a.bhv")
        length = f"--boat-length={boat.length}"
        options = length, "--state-dir", scratch, "--model", model

        def sail(voyage: Scenario, *supervision: object) -> None:
            write_alog(log, voyage, sailing.sail([voyage], *supervision, record=True)[0])

        write_bhv(bhv, second)
        row = {"real": error_of(second), "windy": error_of(windy)}
        row["unknown"] = planned_alone(bhv, Wishes(boat.length, current=current))
        sail(first)
        if not (learned := tool("calibrate", log, *options)):
            return row
        profile, [row["calibrate"]] = read_profile(Path(learned["profile"])), learned["logs"]
        row["plan"] = tool("plan", bhv, "--current={},{}".format(*current), *options)
        on_board = Wishes(boat.length, replace(profile, hull={}), current=current)
        row["rough"] = planned_alone(bhv, on_board)

        # The same mission on the same day, with other noise and timings; on odd boats with trim.
        supervisor = supervisor_of(model).permitted(trim=number % 2 == 1)
        sail(replace(first, seed=first.seed + 1), supervisor, [profile])
        row["score"], row["trimmed"] = tool("score", log, length), supervisor.permissions.trim

    if constant := row["plan"]["behaviours"][0]["best_constant"]:
        settings = Settings(*(constant[name] for name in Settings._fields))
        row["constant"] = error_of(
            replace(second, behaviour=replace(second.behaviour, settings=settings))
        )
    return row


def print_interval(name: str, pairs: list[tuple], *, relative: bool = True) -> None:
    """A row from each boat's interval and truth. A boat that got no interval counts as a miss."""
    given = [(*span, truth) for span, truth in pairs if span and truth is not None]
    held = sum(low <= truth <= high for low, high, truth in given) / len(pairs)
    width = np.nanmedian(
        [(high - low) / ((truth or math.nan) if relative else 1) for low, high, truth in given]
    )
    unit = "% of the truth" if relative else " percentage points"
    print(f"| {name} | {len(given)} | {held:.1%} | {100 * width:.0f}{unit} |")


def family_boats(rows: list[dict]) -> None:
    """Prints the tables for the simulated boats."""
    print(f"\n{len(rows)} boats; calibrate refused {sum('plan' not in row for row in rows)}")
    print(f"{sum(math.isnan(row['real']) for row in rows)} never finish their second voyage")
    for name, key, truth in (
        ("after `calibrate`", "plan", "real"),
        ("with a profile learned on board", "rough", "real"),
        ("after `calibrate`, in wind, waves and noise that it is not told of", "plan", "windy"),
    ):
        pairs = [(row.get(key, {}).get("mean_error_m"), row[truth]) for row in rows]
        hits = sum(near(*pair) for pair in pairs)
        ratio = np.median([ours / real for ours, real in pairs if ours and real > 0])
        print(f"| {name} | {hits / len(rows):.1%} | {ratio:.2f} |")

    print("\n| interval | given | holds the truth | median width |")
    for name, key in (("with no profile", "unknown"), ("after `calibrate`", "plan")):
        pairs = [(row.get(key, {}).get("mean_error_range_m"), row["real"]) for row in rows]
        print_interval(f"`plan`'s range, {name}", pairs)
    gains, stocks = [], []
    for row in rows:
        said, scored = row.get("calibrate", {}), row.get("score", {})
        stock, ours = said.get("mean_error_m"), scored.get("mean_error_m")
        span = said.get("trimmed_gain_range" if row.get("trimmed") else "gain_range")
        gains.append((span, 1 - ours / stock if stock and ours else None))
        stocks.append((scored.get("stock_error_range_m"), stock))
    print_interval("`calibrate`'s gain", gains, relative=False)
    print_interval("`score`'s error on the mission's settings", stocks)

    shares = np.array([row["constant"] / row["real"] for row in rows if "constant" in row])
    print(
        f"\nconstant settings for {len(shares)}: {np.exp(np.nanmean(np.log(shares))):.2f} of the "
        f"stock error; worse on {np.sum(shares > 1)}, at worst {np.nanmax(shares):.2f}; "
        f"unfinished {np.isnan(shares).sum()}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boats", type=int, default=500)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--model", default="default")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a file for each boat's figures, as JSON")
    given = parser.parse_args()
    reference_pairs(given.model)
    if given.boats:
        with ProcessPoolExecutor(given.jobs) as pool:
            figures = list(pool.map(partial(one_boat, given.seed, given.model), range(given.boats)))
        if given.keep:
            given.keep.write_text(json.dumps(figures))
        family_boats(figures)
