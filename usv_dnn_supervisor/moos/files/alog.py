"""Reads chosen variables from a log (`.alog`), whose lines are `time variable source value`."""

import gzip
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

import numpy as np

from usv_dnn_supervisor.errors import InputError
from usv_dnn_supervisor.guidance.geometry import Array
from usv_dnn_supervisor.moos.files.scanning import WIDEST, Chunk, Places, is_ink
from usv_dnn_supervisor.moos.text import MAX_NUMBER

BLOCK_BYTES = 4 << 20  # and so the longest line
MAX_TIME = 1e13  # s; Unix time at a warp of 1,000 is less
HANDOVER_S = 2.5  # where a variable's main writer is silent for longer, another's posts count
_THREADS = 2
_SEARCH_STRIDE = 4096  # bytes that a search for names leaps after each find; about one helm tick


class Wanted(NamedTuple):
    """A variable to be read."""

    name: str
    every: float | None = None  # s: numbers, thinned to one in each such interval. None is text
    one_writer: bool = False  # of numbers: where two programs write them at once, take one's
    until: str = ""  # of text: it is cut at a comma that this letter follows
    holding: str = ""  # gives as its texts, in place of posts, the variables whose values hold this


class Posts(NamedTuple):
    """One variable's posts in order of time."""

    time: Array
    value: Array  # the number, or for text its index in `texts`
    texts: list[str]  # with numbers, their writers if `one_writer`, the one that counts first

    def changes(self) -> list[tuple[float, str]]:
        """Each text that differs from the one before, with its time."""
        at = np.flatnonzero(np.diff(self.value, prepend=-1))
        indices = self.value[at].astype(int).tolist()
        return [
            (time, self.texts[i]) for time, i in zip(self.time[at].tolist(), indices, strict=True)
        ]


class _Part(NamedTuple):
    time: Array
    number: Array
    text: Places  # the value or the writer, as an index into `texts`
    texts: list[str]


def read_alog(path: Path, wanted: Sequence[Wanted]) -> dict[str, Posts]:
    """The posts of each variable by its name. Lines that are damaged are passed over."""
    parts: list[list[_Part]] = []
    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[Future[list[_Part]]] = deque()
        for block in _blocks(path):
            pending.append(pool.submit(_scan, block, wanted))
            if len(pending) > _THREADS:
                parts.append(pending.popleft().result())
        parts += [future.result() for future in pending]
    columns = zip(*parts, strict=True)
    return {want.name: _joined(want, column) for want, column in zip(wanted, columns, strict=True)}


def _blocks(path: Path) -> Iterator[Chunk]:
    rest = b""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while data := _next_block(file):
                cut = 1 + data.rfind(b"\n") or 1 + data.rfind(b"\r")
                if cut:
                    yield Chunk(rest, memoryview(data)[:cut])
                elif len(data) == BLOCK_BYTES:
                    raise InputError(
                        f"{path} is no log: a line is over {BLOCK_BYTES >> 20} MB long"
                    )
                rest = data[cut:] if cut else rest + data
    except (OSError, zlib.error) as error:
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', '') or error}"
        ) from error
    # pLogger ends each line with a blank, so a last line without one may end in half of a number.
    yield Chunk(rest if rest.endswith(b" ") or rest[-1:].isalpha() else b"", b"\n")


def _next_block(file: BufferedIOBase) -> bytes:
    """An archive that was cut short is read as far as it goes."""
    parts, size = [], 0
    with suppress(EOFError):
        while size < BLOCK_BYTES and (part := file.read1(BLOCK_BYTES - size)):
            parts.append(part)
            size += len(part)
    return b"".join(parts)


def _names_holding(block: Chunk, text: str, keys: Places) -> _Part:
    names, at = {}, block.data.find(text.encode())
    while at >= 0 and len(keys):
        key = keys[max(int(keys.searchsorted(at)) - 1, 0)]
        names.update(dict.fromkeys(block.data[key : key + WIDEST].split()[:1]))
        at = block.data.find(text.encode(), at + _SEARCH_STRIDE)
    texts = [name.decode(errors="replace") for name in names]
    return _Part(np.empty(0), np.empty(0), np.empty(0, np.intp), texts)


def _scan(block: Chunk, wanted: Sequence[Wanted]) -> list[_Part]:
    starts, ends = block.lines(shortest=len("0 A a 0"))
    keys = block.seek(starts, ends, lambda text: text > ord("9"))
    heads = block.windows(keys, 8).view("<u8")[:, 0]
    parts = []
    for want in wanted:
        if want.holding:
            parts.append(_names_holding(block, want.holding, keys))
            continue
        name = want.name.encode()[:WIDEST]
        mask, head = (
            np.frombuffer(b[:8].ljust(8, b"\0"), "<u8") for b in (b"\xff" * len(name), name)
        )
        lines = np.flatnonzero(heads & mask == head)
        lines = lines[block.is_word(keys[lines], name)]
        parts.append(_read(block, want, starts[lines], keys[lines] + len(name), ends[lines]))
    return parts


def _read(block: Chunk, want: Wanted, starts: Places, after_keys: Places, ends: Places) -> _Part:
    if not len(starts):
        return _Part(np.empty(0), np.empty(0), starts, [])
    if not is_ink(block.bytes[starts]).all():
        starts = block.seek(starts, ends, is_ink)
    time = block.numbers(starts)
    kept = np.abs(time) < MAX_TIME
    text: Places = np.zeros(len(time), np.intp)
    texts: list[str] = []
    if want.one_writer:
        sources = block.seek(after_keys, ends, is_ink)
        after_sources = block.seek(sources, ends, lambda text: ~is_ink(text) | (text == ord(":")))
        text, texts = block.texts(sources, after_sources)
    if want.every:
        interval = np.floor(np.where(kept, time, 0) / want.every)
        kept[1:] &= (interval[1:] != interval[:-1]) | (text[1:] != text[:-1])

    time, text, ends = time[kept], text[kept], ends[kept]
    values = block.next_word(block.seek(after_keys[kept], ends, is_ink), ends)
    # With `MarkDataType`, pLogger puts D: or S: before each value.
    marked = np.isin(block.windows(values, 2).view("S2")[:, 0], (b"D:", b"S:"))
    values += 2 * marked
    if want.every is None:
        if want.until:
            rows = block.windows(values, 128)
            cuts = ((rows[:, :-1] == ord(",")) & (rows[:, 1:] == ord(want.until))).argmax(axis=1)
            ends = np.where(cuts, np.minimum(values + cuts, ends), ends)
        return _Part(time, np.zeros(len(time)), *block.texts(np.minimum(values, ends), ends))
    number = block.numbers(values)
    sound = (values < ends) & (np.abs(number) <= MAX_NUMBER)
    return _Part(time[sound], number[sound], text[sound], texts)


def _joined(want: Wanted, parts: Sequence[_Part]) -> Posts:
    """The parts as one, in order of time: pLogger writes lines late, and some more than once."""
    indices: dict[str, int] = {}
    columns = []
    for part in parts:
        known = [indices.setdefault(text, len(indices)) for text in part.texts]
        columns.append(np.take(known, part.text) if known else part.text)
    time = np.concatenate([part.time for part in parts])
    order = np.argsort(time, kind="stable")
    time, text, texts = time[order], np.concatenate(columns)[order], list(indices)
    if want.every is None:
        return Posts(time, text.astype(float), texts)

    number = np.concatenate([part.number for part in parts])[order]
    # A line of a value that spans lines can look like a post, but has no time or no number.
    posted = np.bincount(text, minlength=len(texts))[: len(texts)]
    writers = [texts[at] for at in np.argsort(-posted, kind="stable") if posted[at]]
    if len(writers) > 1:
        main = int(posted.argmax())
        own = np.r_[-np.inf, time[text == main], np.inf]
        after = np.searchsorted(own, time)
        alone = np.minimum(own[after] - time, time - own[after - 1]) > HANDOVER_S
        time, number = time[alone | (text == main)], number[alone | (text == main)]
    fresh = np.diff(time, prepend=-np.inf) > 0
    return Posts(time[fresh], number[fresh], writers)
