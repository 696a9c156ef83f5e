"""Times `score` and `calibrate` on large logs, beside MOOS-IvP's `aloggrep` if it is on PATH.

    python timing/logs.py LOG.alog [MEGABYTES...]

Each large log is the given voyage sailed again and again. It is written to the temporary directory
and deleted afterwards.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from whole_command import OURS, best_of

FILTERED = ["NAV_X", "NAV_Y", "WPT_STAT", "BHV_SETTINGS", "DESIRED_RUDDER"]


def repeat_log(source: Path, target: Path, megabytes: float) -> None:
    """Writes the source's lines over and over, each time later."""
    lines = source.read_bytes().splitlines(keepends=True)
    posts = [line.split(maxsplit=1) for line in lines if line[:1].isdigit()]
    times, rests = [float(time) for time, _ in posts], [rest for _, rest in posts]
    lap, shift = max(times) + 1, 0.0
    with target.open("wb") as file:
        file.writelines(line for line in lines[:5] if line.startswith(b"%"))
        while file.tell() < megabytes * 1e6:
            pairs = zip(times, rests, strict=True)
            file.write(b"".join([b"%-15.5f %b" % (time + shift, rest) for time, rest in pairs]))
            shift += lap


def main() -> None:
    """Prints one line for each size and command."""
    for megabytes in map(float, sys.argv[2:] or (1, 20, 200, 2000)):
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch) / "large.alog"
            repeat_log(Path(sys.argv[1]), log, megabytes)
            commands = {
                "score": [*OURS, "score", log],
                "calibrate": [*OURS, "calibrate", log, "--state-dir", scratch],
            }
            if shutil.which("aloggrep"):
                commands["aloggrep"] = ["aloggrep", log, *FILTERED]
            for name, command in commands.items():
                print(f"{log.stat().st_size / 1e6:6.0f} MB  {name:9}  {best_of(3, command)}")


if __name__ == "__main__":
    main()
