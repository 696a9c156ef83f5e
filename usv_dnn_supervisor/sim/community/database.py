"""The variables of a MOOSDB and who subscribes to them, with no sockets."""

import math
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from usv_dnn_supervisor.moos.protocol import wire
from usv_dnn_supervisor.moos.protocol.wire import Message
from usv_dnn_supervisor.moos.text import fields

REPORT_S = 2.0  # between the database's posts about itself
MAX_VARIABLES = 10_000  # and so many subscriptions for each client; a vehicle has a few hundred


@dataclass
class _Member:
    intervals: dict[str, float] = field(default_factory=dict)  # least, by variable
    patterns: dict[tuple[str, str], float] = field(default_factory=dict)  # variable and source
    served_at: dict[str, float] = field(default_factory=dict)
    mail: list[Message] = field(default_factory=list)

    def interval(self, message: Message) -> float | None:
        """The least interval at which it wants this variable; None if it does not."""
        if message.key not in self.intervals:
            for (key, source), interval in self.patterns.items():
                if fnmatchcase(message.key, key) and fnmatchcase(message.source, source):
                    self.intervals[message.key] = interval
        return self.intervals.get(message.key)


class Database:
    """Keeps each variable's last value, and a box of mail for each client."""

    def __init__(self, community: str, time: float) -> None:
        """An empty database that starts at this MOOS time."""
        self.community = community
        self.values: dict[str, Message] = {}
        self.time = self._started = time
        self._members: dict[str, _Member] = {}
        self._reported_at = -math.inf

    def join(self, name: str) -> bool:
        """Admits a client, unless its name is in use."""
        member = _Member()
        return self._members.setdefault(name, member) is member

    def leave(self, name: str) -> None:
        """Forgets a client, with its subscriptions and its mail."""
        del self._members[name]

    def keep_time(self, time: float) -> None:
        """Takes the MOOS time, and posts it when that is due."""
        self.time = time
        if abs(time - self._reported_at) >= REPORT_S:
            self._reported_at = time
            source, clients = f"MOOSDB_{self.community}", "".join(f"{n}," for n in self._members)
            self._notify(wire.post("DB_TIME", time, time, source))
            self._notify(wire.post("DB_UPTIME", time - self._started, time, source))
            self._notify(wire.post("DB_CLIENTS", clients, time, source))

    def take(self, name: str, message: Message) -> None:
        """Acts on a message from a client; raises `WireError` if it asks too much."""
        member = self._members[name]
        if message.kind == wire.NOTIFY:
            if len(self.values) >= MAX_VARIABLES and message.key not in self.values:
                raise wire.WireError(f"it posted more than {MAX_VARIABLES:,} variables")
            self._notify(message)
        elif message.kind == wire.UNREGISTER:
            member.intervals.pop(message.key, None)
        elif message.kind == wire.TIMING:
            member.mail.insert(0, message._replace(number=self.time))
        elif len(member.intervals) + len(member.patterns) >= MAX_VARIABLES:
            raise wire.WireError(f"it made more than {MAX_VARIABLES:,} subscriptions")
        elif message.kind == wire.REGISTER:
            member.intervals[message.key] = message.number
            member.served_at[message.key] = self.time if message.key in self.values else -math.inf
            member.mail += [self.values[message.key]] if message.key in self.values else []
        elif message.kind in (wire.REGISTER_PATTERN, wire.UNREGISTER_PATTERN):
            self._take_pattern(member, message)

    def collect(self, name: str) -> list[Message]:
        """Empties a client's box."""
        member = self._members[name]
        mail, member.mail = member.mail, []
        return mail

    def _notify(self, message: Message) -> None:
        if self.values.get(message.key, message).data_type != message.data_type:
            return  # a variable keeps the type of its first post
        if not message.community:
            message = message._replace(community=self.community)
        self.values[message.key] = message
        for member in self._members.values():
            interval = member.interval(message)
            if interval is None:
                continue
            if interval > 0:
                if self.time - member.served_at.get(message.key, -math.inf) < interval:
                    continue
                member.served_at[message.key] = self.time
            member.mail.append(message)

    def _take_pattern(self, member: _Member, message: Message) -> None:
        wish = fields(message.text)
        key, source = wish.get("varpattern", ""), wish.get("apppattern", "*")
        matching = [
            value
            for value in self.values.values()
            if fnmatchcase(value.key, key) and fnmatchcase(value.source, source)
        ]
        if message.kind == wire.UNREGISTER_PATTERN:
            member.patterns.pop((key, source), None)
            for value in matching:
                member.intervals.pop(value.key, None)
            return
        try:
            member.patterns[key, source] = float(wish.get("interval", 0))
        except ValueError:
            raise wire.WireError("it subscribed with an interval that is no number") from None
        member.mail += matching
