"""The files of a mission that is to be planned, found from either of them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.files.bhv import BehaviourFile, parse_bhv
from usv_dnn_supervisor.moos.files.lines import read_text
from usv_dnn_supervisor.moos.files.mission import Config, Mission, read_mission
from usv_dnn_supervisor.sim.scenarios.mission_boat import program
from usv_dnn_supervisor.sim.scenarios.mission_scenario import behaviour_files


@dataclass(frozen=True)
class MissionFiles:
    """A helm's behaviours, and its mission file if one is known."""

    texts: dict[Path, str]  # of each behaviour file
    behaviours: BehaviourFile  # of them all
    mission: Mission | None
    note: str = ""  # on where the mission file came from

    @property
    def helm(self) -> Config | None:
        """The block of `pHelmIvP`."""
        return program(self.mission, "pHelmIvP")[1] if self.mission else None

    @property
    def mission_text(self) -> str:
        """The mission file as it is written; empty if there is none."""
        return read_text(self.mission.path) if self.mission else ""


def read_files(path: Path) -> MissionFiles:
    """From a mission file, or from a behaviour file with whichever mission lies beside it."""
    mission: Mission | None
    if path.suffix.lower() == ".moos":
        mission, note = read_mission(path), ""
        texts = {
            file: read_text(file) for file in behaviour_files(mission, "plan the .bhv file itself")
        }
    else:
        texts = {path: read_text(path)}
        mission, note = _beside(path)
    files = [parse_bhv(*item) for item in texts.items()]
    return MissionFiles(texts, BehaviourFile.joined(files), mission, note)


def _missions_in(folder: Path) -> Iterator[Mission]:
    """Those that run a helm. A template or a damaged file is none."""
    for path in sorted(folder.glob("*.[mM][oO][oO][sS]")):
        with suppress(InputError):
            if path.is_file() and (mission := read_mission(path)).programs("pHelmIvP"):
                program(mission, "pHelmIvP")[1].every("behaviors", "domain", "apptick")
                yield mission


def _beside(bhv: Path) -> tuple[Mission | None, str]:
    missions = sorted(_missions_in(bhv.parent), key=lambda mission: mission.path.stem != bhv.stem)
    for mission in missions:
        named = program(mission, "pHelmIvP")[1].every("behaviors")
        if any(Path(line.value).name == bhv.name for line in named):
            return mission, f"the helm is that of {mission.path}"
    if len(missions) == 1 or (missions and missions[0].path.stem == bhv.stem):
        return missions[0], f"the helm is that of {missions[0].path}, which names another file"
    return None, (
        f"no mission file beside it names {bhv.name}, so the helm's speed domain is not known; "
        "if that cuts the speed, plan the .moos file or give --speed"
    )
