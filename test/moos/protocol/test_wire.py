import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.moos.protocol import wire

QUICK = settings(derandomize=True, max_examples=100, deadline=None)
texts = st.text(st.characters(max_codepoint=255), max_size=20)
numbers = st.floats(allow_nan=False)
messages = st.builds(
    wire.Message,
    texts,
    numbers,
    texts,
    st.sampled_from("DSB"),
    numbers,
    texts,
    texts,
    texts,
    st.sampled_from("NRU*T"),
    st.integers(-2, 2**31 - 1),
)


def test_a_packet_is_laid_out_as_moos_has_it():
    body = b"\1\0\0\0p" + b"\0" * 8 + b"\1\0\0\0X" + struct.pack("<ddd", 5, 2.5, -1) + b"\0" * 4
    expected = b"\x41\0\0\0\1\0\0\0\0" + b"\x38\0\0\0\xff\xff\xff\xffND" + body
    assert wire.encode([wire.post("X", 2.5, 5, "p")]) == expected


@QUICK
@given(st.lists(st.lists(messages, max_size=3), max_size=3), st.integers(1, 200))
def test_packets_come_back_however_the_stream_is_cut(packets, size):
    stream = wire.GREETING + b"".join(map(wire.encode, packets))
    decoder = wire.Decoder(wire.GREETING)
    parts = [stream[at : at + size] for at in range(0, len(stream), size)]
    assert [packet for part in parts for packet in decoder.feed(part)] == packets


@QUICK
@given(st.lists(messages, min_size=1, max_size=3), st.integers(0, 999), st.binary(max_size=4))
def test_a_damaged_packet_gives_a_wire_error_or_whole_messages(sent, at, damage):
    packet = bytearray(wire.encode(sent))
    at %= len(packet)
    packet[at : at + len(damage)] = damage
    try:
        packets = wire.Decoder().feed(bytes(packet))
    except wire.WireError:
        return
    assert [len(messages) for messages in packets] in ([], [len(sent)])


@pytest.mark.parametrize(("size", "count"), [(2**31 - 1, 1), (-1, 1), (0, 0), (9, 2**31 - 1)])
def test_an_impossible_header_is_refused_at_once(size, count):
    with pytest.raises(wire.WireError):
        wire.Decoder().feed(struct.pack("<iiB", size, count, 0))


def test_a_wrong_greeting_is_refused_at_its_first_byte():
    with pytest.raises(wire.WireError, match="greet"):
        wire.Decoder(wire.GREETING).feed(b"G")
