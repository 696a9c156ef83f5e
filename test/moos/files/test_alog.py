import gzip
import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.moos.files import alog
from usv_dnn_supervisor.moos.files.alog import Wanted, read_alog
from usv_dnn_supervisor.moos.files.scanning import Chunk

X = Wanted("NAV_X", 0, one_writer=True)
quick = settings(
    derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck)
)


@pytest.fixture
def read(tmp_path):
    def read(data, wanted=X):
        (tmp_path / "a.alog").write_bytes(data)
        return read_alog(tmp_path / "a.alog", [wanted])[wanted.name]

    return read


def pairs(posts):
    return list(zip(posts.time.tolist(), posts.value.tolist(), strict=True))


def test_a_log_as_they_come(read):
    posts = read(
        b"\xef\xbb\xbf%% LOG FILE: NAV_X a 9\n"
        b"2.0             NAV_X                sim             20.5 \n"
        b"-1.5            NAV_X                sim:aux         D:-3 \n"
        b"2.0             NAV_X                sim             20.5 \n"
        b"2.5             NAV_XY               sim             99 \n"
        b"2.6             REPORT               app             caf\xe9 and a second line:\n"
        b"NAV_X sim 99\n"
        b"2.7             NAV_X                sim              \n"
        b"2.8             NAV_X                sim             nan \n"
        b"  3.0\tNAV_X\tsim\t1e-3\r\n"
        b"4.0             NAV_X                sim             15"
    )
    assert pairs(posts) == [(-1.5, -3), (2, 20.5), (3, 0.001)]


def test_a_second_writer_counts_only_where_the_first_is_silent(read):
    lines = [f"{t} NAV_X gps 1\n" for t in range(10)] + [f"{t}.5 NAV_X sim 2\n" for t in (3, 20)]
    posts = read("".join(lines).encode())
    assert pairs(posts) == [(t, 1) for t in range(10)] + [(20.5, 2)]
    assert posts.texts == ["gps", "sim"]


def test_fast_variables_are_thinned(read):
    data = "".join(f"{at / 200} R pid {at}\n" for at in range(600)).encode()
    assert pairs(read(data, Wanted("R", 1.0))) == [(0, 0), (1, 200), (2, 400)]


def test_text_is_cut_and_only_its_changes_are_given(read):
    long = "x" * 400
    values = ["i=0,dist=9", "i=0,dist=8", "i=1,dist=7", "", long + "a", long + "b", "\xe9 b"]
    data = "".join(f"{at} STAT helm {value} \n" for at, value in enumerate(values))
    assert read(data.encode("cp1252"), Wanted("STAT", until="d")).changes() == [
        *[(0, "i=0"), (2, "i=1"), (3, "")],
        *[(4, long + "a"), (5, long + "b"), (6, "\ufffd b")],
    ]


def test_refusals(read, tmp_path):
    with pytest.raises(InputError, match="a line is over 4 MB"):
        read(b"x" * (5 << 20))
    with pytest.raises(InputError, match="No such file"):
        read_alog(tmp_path / "none.alog", [X])


def test_an_archive_that_is_cut_short_is_read_as_far_as_it_goes(tmp_path):
    whole = gzip.compress("".join(f"{t} NAV_X a {t * t} \n" for t in range(9000)).encode())
    (tmp_path / "cut.alog.gz").write_bytes(whole[: len(whole) // 2])
    posts = pairs(read_alog(tmp_path / "cut.alog.gz", [X])["NAV_X"])
    assert len(posts) > 4000
    assert posts == [(t, t * t) for t in range(len(posts))]


def test_a_value_that_spans_lines_is_no_writer(read):
    table = "2 DB_VARSUMMARY db A 1\n   NAV_X  10:00:02.5  iNav  2 Hz\n3 NAV_X is stale\n"
    assert read(f"1 NAV_X gps 1\n{table}4 NAV_X gps 2\n".encode()).texts == ["gps"]


@quick
@given(
    st.dictionaries(st.integers(-999, 10**9), st.floats(-1e7, 1e7), max_size=30),
    st.sampled_from([" ", "\t", " " * 40]),
    st.sampled_from(["\n", " \r\n", "\r", "\n\n"]),
    st.integers(200, 400),
)
def test_spacing_order_and_blocks_change_nothing(read, monkeypatch, posts, gap, end, block):
    monkeypatch.setattr(alog, "BLOCK_BYTES", block)
    rows = [(f"{time / 8:.3f}", "NAV_X", "sim", f"{value:.5f}") for time, value in posts.items()]
    data = "".join(gap.join(row) + end for row in rows).encode()
    assert pairs(read(data)) == sorted((float(row[0]), float(row[3])) for row in rows)


@quick
@given(st.lists(st.text("0123456789.-+e", min_size=1, max_size=22), min_size=1))
def test_numbers_are_those_of_float(words):
    def expected(word):
        try:
            return float(word)
        except ValueError:
            return math.nan

    block = Chunk("".join(f"{word}\n" for word in words).encode())
    np.testing.assert_allclose(block.numbers(block.lines(1)[0]), [*map(expected, words)], 1e-14)


@quick
@given(st.lists(st.sampled_from([b"1", b" ", b"\n", b"NAV_X", b"\0", b"\xff", b"-", b"D:"])))
def test_any_bytes_give_finite_posts_in_order(read, pieces):
    for wanted in (X, Wanted("NAV_X", until="d")):
        posts = read(b"".join(pieces), wanted)
        assert np.isfinite(posts.value).all()
        assert (np.diff(posts.time) >= 0).all()
