"""`pHelmIvP` as its MOOSDB sees it: the mail that it takes, and its posts in their real order."""

import math
from collections.abc import Callable

from usv_dnn_supervisor.guidance.behaviour import Behaviour
from usv_dnn_supervisor.guidance.geometry import Point
from usv_dnn_supervisor.moos.compass import heading_of
from usv_dnn_supervisor.moos.files import trim_block
from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.helm_strings import SUCCESS
from usv_dnn_supervisor.sim.community import helm_posts
from usv_dnn_supervisor.sim.community.database import Database
from usv_dnn_supervisor.sim.community.helm_trim import SimulatedTrim
from usv_dnn_supervisor.sim.community.helm_updates import Updates, spawn_name
from usv_dnn_supervisor.sim.community.voyage import Event, SteppedVoyage

NAME = "pHelmIvP"
_OVERRIDES = ("MOOS_MANUAL_OVERRIDE", "MOOS_MANUAL_OVERIDE")
_TRIM = (trim_block.VARIABLE, trim_block.SWITCH)


class SimulatedHelm:
    """One run of the helm, with one waypoint behaviour whose condition is `DEPLOY = true`.

    A `template` listens on the same variable. It spawns only once that behaviour has completed.
    """

    def __init__(
        self,
        voyage: SteppedVoyage,
        database: Database,
        template: Behaviour | None = None,
        *,
        trim: bool = False,
    ) -> None:
        """Starts parked. With `trim`, its mission has the trim block."""
        self.trim = SimulatedTrim() if trim else None
        self._template, self._started = template, database.time
        self._voyage, self._updates = voyage, Updates(voyage)
        self.driving = self.deployed = False
        self._ticks = 0
        self._unread: list[str] = []
        self._said: dict[str, float | str] = {"IVPHELM_BHV_ACTIVE": "", "IVPHELM_UPDATEVARS": ""}
        self._drawn: tuple[Point, ...] = ()
        self._journal_whole = False
        self.connect(database)
        self._post("IVPHELM_DOMAIN", "course,0,359,360:speed,0,5,51")
        if trim:
            self._post(trim_block.SWITCH, "false")

    def connect(self, database: Database) -> None:
        """Joins a database, and so is sent the last update on it."""
        self._database = database
        database.join(NAME)
        variable = self._voyage.behaviour.update_variable
        keys = (*_OVERRIDES, "DEPLOY", "IVPHELM_REJOURNAL", variable, *(_TRIM if self.trim else ()))
        for key in filter(None, keys):
            database.take(NAME, wire.subscription(key))

    def steering(self) -> list[str]:
        """The behaviours that are active."""
        waypoints = [self._voyage.behaviour.name] if self._voyage.state["driving"] else []
        return waypoints + [trim_block.NAME] * bool(self.trim and self.trim.active)

    def tick(self, decide: Callable[[], Event | None]) -> Event | None:
        """One iteration; `decide` has the voyage make its decision, once the updates are taken."""
        voyage = self._voyage
        updates, self._unread = self._unread, []
        self._post("IVPHELM_STATE", "DRIVE" if self.driving else "PARK")
        births = ["helm_startup"] * (self._ticks == 0) + self._spawn(updates)
        listening = self.driving and not voyage.state["finished"]
        results = [(self._updates.take(text), text) for text in updates if listening]
        voyage.drive(driving=self.driving and self.deployed)
        index = voyage.step % len(voyage.behaviour.points)
        answers = [(voyage.behaviour.name, voyage.behaviour.update_variable, *r) for r in results]
        answers += [(trim_block.NAME, trim_block.VARIABLE, *r) for r in self._run_trim()]
        event = decide()
        if not self.driving:
            self._post_orders("ManualOverride")
            return event

        self._ticks += 1
        for name, variable, result, text in answers:
            age = self._database.time - self._started
            answer = helm_posts.format_result(name, variable, age, result, text)
            self._post("IVPHELM_UPDATE_RESULT", answer)
        self._post("IVPHELM_ITER", self._ticks)
        if self._ticks == 1 or any(result == SUCCESS for result, _ in results):
            shown = helm_posts.format_settings(
                voyage.behaviour, index, reverse=self._updates.reverse
            )
            self._post("BHV_SETTINGS", shown)
        self._post_progress(event)
        for seed in births:
            self._post("IVPHELM_LIFE_EVENT", helm_posts.format_birth(voyage.behaviour, seed))
        self._post_summary()
        self._post_orders("clear" if voyage.state["driving"] else "NothingToDo")
        name, variable = voyage.behaviour.name, voyage.behaviour.update_variable
        listed = [f"{name}={variable}"] * bool(variable and not voyage.state["finished"])
        listed += [f"{trim_block.NAME}={trim_block.VARIABLE}"] * bool(self.trim)
        self._post_change("IVPHELM_UPDATEVARS", ",".join(listed))
        return event

    def read_mail(self) -> None:
        """Takes its mail in the order of its stamps, to 1 ms; updates wait for the next tick."""
        for message in sorted(self._database.collect(NAME), key=lambda m: round(m.time, 3)):
            switch = {"true": True, "false": False}.get(message.text.lower())
            if message.key in _OVERRIDES:
                self.driving = self.driving if switch is None else not switch
            elif message.key == "DEPLOY":
                self.deployed = bool(switch)
            elif message.key == "IVPHELM_REJOURNAL":
                self._journal_whole = True
            elif self.trim and message.key in _TRIM:
                self.trim.hear(message)
            elif message.data_type == wire.TEXT:
                self._unread.append(message.text)

    def _run_trim(self) -> list[tuple[str, str]]:
        """Gives the voyage the trim behaviour's vote for this tick; gives its updates' results."""
        trim, state = self.trim, self._voyage.state
        state["advised_until"] = 0.0
        if trim is None:
            return []
        if not self.driving:
            trim.unread = []
            return []
        results = trim.tick(self._database.time, deployed=self.deployed)
        if trim.active:
            state["advice"], state["advice_weight"] = trim.yaw, trim.weight
            state["advised_until"] = math.inf
        if trim.active and not trim.on:
            self._post(trim_block.SWITCH, "false")
        return results

    def _spawn(self, updates: list[str]) -> list[str]:
        """Has the template take these updates, and gives the one that it spawned from, if any."""
        if self._template and self.driving and self._voyage.state["finished"]:
            for text in updates:
                if spawn_name(text) is not None:
                    self._voyage.restart_route(self._template)
                    return [text]
        return []

    def _post_progress(self, event: Event | None) -> None:
        voyage, vehicle = self._voyage, self._database.community
        behaviour, index = voyage.behaviour, voyage.step % len(voyage.behaviour.points)
        if event == Event.FINISHED or (event == Event.MOVED_ON and index == 0):
            word = "completed" if event == Event.FINISHED else "cycled"
            self._post_change("WPT_STAT", f"behavior-name={behaviour.name},{word}")
        if not voyage.state["driving"]:
            return
        fix, captures = voyage.fix, int(voyage.state["captures"])
        away = math.dist((fix.x, fix.y), behaviour.points[index])
        status = helm_posts.format_status(
            vehicle, behaviour, voyage.step, captures, away, fix.speed
        )
        self._post_change("WPT_STAT", status)
        self._post_change("WPT_INDEX", index)
        if behaviour.points is not self._drawn:
            self._drawn = behaviour.points
            label = f"label={vehicle}_{behaviour.name}"
            self._post_change("VIEW_SEGLIST", f"{helm_posts.format_points(behaviour)},{label}")

    def _post_summary(self) -> None:
        names = self.steering()
        summary = f"iter={self._ticks},utc_time={self._database.time:.2f}"
        if self._journal_whole or self._said["IVPHELM_BHV_ACTIVE"] != ",".join(names):
            weights = {trim_block.NAME: 100 * self.trim.weight} if self.trim else {}
            active = ":".join(f"{name}$0${weights.get(name, 100):g}" for name in names)
            summary += f",active_bhvs={active or 'none'}"
        self._journal_whole = False
        self._post("IVPHELM_SUMMARY", summary)
        self._post_change("IVPHELM_BHV_ACTIVE", ",".join(names))

    def _post_orders(self, all_stop: str) -> None:
        state, steering = self._voyage.state, all_stop == "clear"
        if self._post_change("IVPHELM_ALLSTOP", all_stop) or steering:
            heading = round(heading_of(state["desired_yaw"])) % 360 if steering else 0
            self._post("DESIRED_HEADING", heading)
            self._post("DESIRED_SPEED", state["desired_speed"] if steering else 0)

    def _post_change(self, variable: str, value: float | str) -> bool:
        changed = self._said.get(variable) != value
        if changed:
            self._said[variable] = value
            self._post(variable, value)
        return changed

    def _post(self, variable: str, value: float | str) -> None:
        self._database.take(NAME, wire.post(variable, value, self._database.time, NAME))
