"""Times `plan` and `simulate` on routes of many sizes, and `plan` on many behaviours.

    python timing/routes.py [WAYPOINTS...]

The boat is that of the reference run `alpha-slow-calm`. `simulate` is set beside the time that
the real MOOS-IvP takes at a time warp of 20, the highest at which it is faithful on two cores.
"""

import json
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from whole_command import OURS, best_of

RUN = Path(__file__).parents[1] / "test" / "data" / "reference-runs" / "alpha-slow-calm"
REAL_WARP = 20


def write_mission(folder: Path, waypoints: int) -> None:
    """The reference mission, on a wandering route with legs of 20 to 100 m."""
    random, x, y, course, points = Random(waypoints), 0.0, -20.0, 0.0, []
    for _ in range(waypoints):
        course, length = course + random.uniform(-2, 2), random.uniform(20, 100)
        x, y = x + length * math.cos(course), y + length * math.sin(course)
        points.append(f"{x:.1f},{y:.1f}")
    shutil.copyfile(RUN / "mission.moos", folder / "mission.moos")
    block = (RUN / "mission.bhv").read_text()
    (folder / "mission.bhv").write_text(block.replace("}", f"points = {':'.join(points)}\n}}"))


def time_behaviours(count: int) -> None:
    """Prints the cost of planning a file that has the reference behaviour so many times."""
    with tempfile.TemporaryDirectory() as scratch:
        file, block = Path(scratch) / "many.bhv", (RUN / "mission.bhv").read_text()
        file.write_text("".join(block.replace("waypt_survey", f"b{at}") for at in range(count)))
        cost = best_of(1, [*OURS, "plan", file, "--state-dir", scratch])
        print(f"{count:6} behaviours {'plan':21}  {cost}")


def main() -> None:
    """Prints one line for each size and command."""
    for waypoints in map(int, sys.argv[1:] or (3, 100, 1000, 10_000)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_mission(folder, waypoints)
            plan = [*OURS, "plan", folder / "mission.bhv", "--state-dir", folder]
            simulate = [*OURS, "simulate", str(folder / "mission.moos")]
            supervised = [*simulate, "--supervisor", "default"]
            commands = {
                "plan": plan,
                "plan --report": [*plan, "--report", folder / "page.html"],
                "simulate": simulate,
                "simulate --supervisor": supervised,
                "the same --report": [*supervised, "--report", folder / "page.html"],
            }
            costs = {name: best_of(2, command) for name, command in commands.items()}
            for name, cost in costs.items():
                print(f"{waypoints:6} waypoints  {name:21}  {cost}")
            real = (
                json.loads(subprocess.check_output([*simulate, "--json"]))["duration_s"] / REAL_WARP
            )
            print(
                f"{'':18}the real programs need {real / costs['simulate'].wall_s:.0f} times as long"
            )


if __name__ == "__main__":
    main()
    for behaviours in (10, 100, 1000):
        time_behaviours(behaviours)
