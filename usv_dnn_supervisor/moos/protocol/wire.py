"""The MOOS wire protocol: messages, and the packets that carry them over TCP."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

GREETING = b"ELKS CAN'T DANCE 2/8/10".ljust(32, b"\0")
ASYNCHRONOUS = "asynchronous"
MAX_PACKET_BYTES = 16 << 20  # the settings of a route of 100,000 waypoints take 2 MB
SILENCE_S = 5.0  # a peer that says nothing for so long is gone

# Kinds of message, and types of data.
NOTIFY, REGISTER, UNREGISTER, REGISTER_PATTERN, UNREGISTER_PATTERN = "NRU*/"
HELLO, WELCOME, REFUSAL, TIMING, REQUEST, NOTHING = "iWKTQ."
NUMBER, TEXT = "DS"

# MOOS strings are bytes in no stated encoding, and this one carries any of them unchanged.
ENCODING = "latin-1"

_PACKET = struct.Struct("<iiB")  # size with this header, number of messages, compressed
_MESSAGE = struct.Struct("<iiBB")  # size with this header, id, kind, type of data
_NUMBERS = struct.Struct("<ddd")  # time, value, second value
_LENGTH = struct.Struct("<i")


class WireError(ConnectionError):
    """The peer sent something that is not MOOS; nothing after it can be trusted."""


class Message(NamedTuple):
    """One MOOS message; most are a variable's new value."""

    key: str
    number: float = 0.0
    text: str = ""
    data_type: str = NUMBER
    time: float = -1.0  # s of MOOS time
    source: str = ""  # the program that posted it
    aux: str = ""
    community: str = ""
    kind: str = NOTIFY
    id: int = -1


def post(key: str, value: float | str, time: float = -1.0, source: str = "") -> Message:
    """The message that gives a variable this value."""
    if isinstance(value, str):
        return Message(key, 0.0, value, TEXT, time, source)
    return Message(key, float(value), "", NUMBER, time, source)


def subscription(pattern: str) -> Message:
    """The message that asks for every value of a variable; `*` in its name matches any text."""
    if "*" not in pattern:
        return Message(pattern, kind=REGISTER)
    wish = f"AppPattern=*,VarPattern={pattern},Interval=0"
    return Message(pattern, text=wish, data_type=TEXT, kind=REGISTER_PATTERN)


def encode(messages: Iterable[Message]) -> bytes:
    """One packet."""
    parts = [_encode(message) for message in messages]
    return _PACKET.pack(_PACKET.size + sum(map(len, parts)), len(parts), 0) + b"".join(parts)


def _encode(message: Message) -> bytes:
    names = (message.source, message.aux, message.community, message.key)
    numbers = _NUMBERS.pack(message.time, message.number, -1.0)
    body = b"".join((*map(_counted, names), numbers, _counted(message.text)))
    kind, data_type = ord(message.kind), ord(message.data_type)
    return _MESSAGE.pack(_MESSAGE.size + len(body), message.id, kind, data_type) + body


def _counted(text: str) -> bytes:
    return _LENGTH.pack(len(text)) + text.encode(ENCODING, "replace")


class Decoder:
    """Turns a stream of bytes, cut anywhere, back into packets."""

    def __init__(self, greeting: bytes = b"") -> None:
        """The stream must begin with `greeting`."""
        self._greeting = greeting
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[list[Message]]:
        """The packets that these bytes complete; raises `WireError` at a broken one."""
        greeting, self._greeting = self._greeting[: len(data)], self._greeting[len(data) :]
        if not data.startswith(greeting):
            raise WireError("it did not greet as a MOOS client does")
        self._buffer += data[len(greeting) :]
        packets = []
        while len(self._buffer) >= _PACKET.size:
            size, count, _ = _PACKET.unpack_from(self._buffer)
            if not _PACKET.size <= size <= MAX_PACKET_BYTES:
                raise WireError(
                    f"a packet claims {size:,} bytes; the limit is {MAX_PACKET_BYTES:,}"
                )
            if len(self._buffer) < size:
                break
            packets.append(_decode(bytes(self._buffer[:size]), count))
            del self._buffer[:size]
        return packets


def _decode(packet: bytes, count: int) -> list[Message]:
    messages, start = [], _PACKET.size
    try:
        for _ in range(count):
            size, identity, kind, data_type = _MESSAGE.unpack_from(packet, start)
            source, at = _text_at(packet, start + _MESSAGE.size)
            aux, at = _text_at(packet, at)
            community, at = _text_at(packet, at)
            key, at = _text_at(packet, at)
            time, number, _ = _NUMBERS.unpack_from(packet, at)
            text, at = _text_at(packet, at + _NUMBERS.size)
            if at != start + size:
                raise WireError("a message is not as long as it claims")
            values = (key, number, text, chr(data_type), time)
            messages.append(Message(*values, source, aux, community, chr(kind), identity))
            start = at
    except struct.error:
        raise WireError("a packet ends inside a message") from None
    if start != len(packet):
        raise WireError("a packet is longer than its messages")
    return messages


def _text_at(packet: bytes, at: int) -> tuple[str, int]:
    start = at + _LENGTH.size
    end = start + _LENGTH.unpack_from(packet, at)[0]
    if not start <= end <= len(packet):
        raise WireError("a string runs past the end of its packet")
    return packet[start:end].decode(ENCODING), end
