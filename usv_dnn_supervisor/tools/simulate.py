"""`simulate`: a user's mission in our simulator, alone and under the supervisor."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.estimation.profile import Profile
from usv_dnn_supervisor.report.content import Paste, Report
from usv_dnn_supervisor.report.tables import change
from usv_dnn_supervisor.sim.batch import sailing
from usv_dnn_supervisor.sim.scenarios.mission_scenario import MissionScenario
from usv_dnn_supervisor.sim.scenarios.scenario import Scenario
from usv_dnn_supervisor.tools.planning.ready import lacking_lines
from usv_dnn_supervisor.tools.reporting import reported_voyage, summary

if TYPE_CHECKING:
    from usv_dnn_supervisor.supervisor.decision import Supervisor


@dataclass(frozen=True)
class Simulation:
    """A mission, sailed."""

    scenario: Scenario
    result: sailing.Result  # under the supervisor if there is one
    report: Report
    data: dict[str, Any]


def simulate(
    mission: MissionScenario,
    supervisor: "Supervisor | None",
    profile: Profile | None,
) -> Simulation:
    """Sails the mission alone, and again in the same way under the supervisor if there is one."""
    errors = sailing.errors_by_seed(mission.scenario)
    scenario = sailing.typical(mission.scenario, errors)
    results = {"alone": sailing.sail([scenario], record=True)[0]}
    if supervisor:
        for name, trim in (("supervised", False), ("trimmed", True)):
            if supervisor.permissions.trim or not trim:
                permitted = supervisor.permitted(trim=trim)
                [results[name]] = sailing.sail([scenario], permitted, [profile], record=True)
    voyages = tuple(reported_voyage(name, scenario, result) for name, result in results.items())
    alone, last = results["alone"], [*results.values()][-1]

    notes = [*mission.notes, *(f"not modelled: {line}" for line in mission.not_modelled)]
    if max(errors) - min(errors) >= 0.01:
        notes.append(
            f"alone, the mean error is {min(errors):.2f} to {max(errors):.2f} m, by how the "
            "programs' ticks happen to fall"
        )
    own, error = alone.measures.mean_error_m, last.measures.mean_error_m
    answer = summary(voyages[0], "In the simulator the boat keeps")
    if supervisor:
        answer = (
            f"In the simulator the supervised boat's mean error is {change(error, own)}: "
            f"{error:.2f} m against {own:.2f} m."
        )
    if "trimmed" in results:
        retuned = results["supervised"].measures.mean_error_m
        answer += f" That is with trim; without, it is {retuned:.2f} m."
    if stuck := [(name, result) for name, result in results.items() if not result.finished]:
        name, result = stuck[0]
        waypoint = len(result.measures.closest_approach_m) % len(scenario.behaviour.points)
        answer = f"In the simulator the boat, {name}, never reaches waypoint {waypoint}."
    if not last.measures.duration_s:
        raise InputError(answer if stuck else "the route ends where it begins: no leg is sailed")

    data = {
        **voyages[-1].as_json(),
        "behaviour": scenario.behaviour.name,
        "finished": last.finished,
        "not_modelled": mission.not_modelled,
        "mean_error_range_m": (min(errors), max(errors)),
    }
    if supervisor:
        data["unsupervised"] = {**voyages[0].as_json(), "finished": alone.finished}
    if "trimmed" in results:
        data["untrimmed"] = {**voyages[1].as_json(), "finished": results["supervised"].finished}
    lacks = lacking_lines([scenario.behaviour], "")[0] if supervisor else []
    purpose = f"The supervisor can act on {scenario.behaviour.name} only if you add"
    pastes = (Paste(purpose, tuple(lacks)),) if lacks else ()
    title = f"{scenario.behaviour.name}, simulated"
    return Simulation(scenario, last, Report(title, answer, voyages, tuple(notes), pastes), data)
