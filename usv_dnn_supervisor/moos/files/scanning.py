"""Looks at every line of a block of text at once, with numpy, which makes logs quick to read."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from usv_dnn_supervisor.guidance.geometry import Array

Places = NDArray[np.intp]
Bytes = NDArray[np.uint8]
Truths = NDArray[np.bool_]

WIDEST = 256  # the most bytes that are looked at from one place
_STRIDE = 24
_DIGITS = 18  # a longer number goes to `float`
_SPACE, _TAB = ord(" "), ord("\t")


def is_blank(text: Bytes) -> Truths:
    """Spaces, tabs and line ends."""
    return text <= _SPACE


def is_ink(text: Bytes) -> Truths:
    """All else."""
    return text > _SPACE


class Chunk:
    """Whole lines of text. A place is an offset into them."""

    def __init__(self, *parts: bytes | memoryview) -> None:
        """The text is these parts, joined."""
        self.data = b"".join([*parts, bytes(2 * WIDEST)])
        self.bytes: Bytes = np.frombuffer(self.data, np.uint8)

    def lines(self, shortest: int) -> tuple[Places, Places]:
        """The starts and ends of the lines that have so many bytes, whatever their line ends."""
        ends = np.flatnonzero(self.bytes[: -2 * WIDEST] <= ord("\r"))
        ends = ends[self.bytes[ends] != _TAB]
        starts = np.r_[0, ends[:-1] + 1][: len(ends)]
        long_enough = ends - starts >= shortest
        return starts[long_enough], ends[long_enough]

    def windows(self, places: Places, width: int) -> Bytes:
        """A row for each place, with the bytes from there on."""
        view: NDArray[np.void] = np.ndarray(
            len(self.data) - width + 1, f"V{width}", self.data, strides=(1,)
        )
        return view[places].view(np.uint8).reshape(-1, width)

    def seek(self, places: Places, ends: Places, test: Callable[[Bytes], Truths]) -> Places:
        """The first place from each on whose byte passes the test; its end if none near does."""
        found: Places = places + test(self.windows(places, _STRIDE)).argmax(axis=1)
        missed = np.flatnonzero(~test(self.bytes[found]))
        if len(missed):
            passes = test(self.windows(places[missed], WIDEST))
            further = places[missed] + passes.argmax(axis=1)
            found[missed] = np.where(passes.any(axis=1), further, ends[missed])
        return np.minimum(found, ends, out=found)

    def next_word(self, places: Places, ends: Places) -> Places:
        """The start of the word after the one at each place."""
        return self.seek(self.seek(places, ends, is_blank), ends, is_ink)

    def is_word(self, places: Places, word: bytes) -> Truths:
        """Whether just this word stands at each place."""
        same: Truths = self.windows(places, len(word)).view(f"S{len(word)}")[:, 0] == word
        return same & is_blank(self.bytes[places + len(word)])

    def numbers(self, places: Places) -> Array:
        """The number that the word at each place spells, or NaN."""
        negative = self.bytes[places] == ord("-")
        digits = np.zeros(len(places))
        length, point = np.zeros((2, len(places)), np.uint8)
        reading = np.ones(len(places), bool)
        for at, column in enumerate(self.windows(places + negative, _DIGITS).T.copy()):
            digit = column - np.uint8(ord("0"))
            is_digit = reading & (digit < 10)
            is_point = reading & (column == ord(".")) & (point == 0)
            reading = is_digit | is_point
            if not reading.any():
                break
            digits *= is_digit * np.uint8(9) + np.uint8(1)
            digits += digit * is_digit
            point += is_point * np.uint8(at + 1)
            length += reading
        values = digits / (10.0 ** np.arange(_DIGITS)).take((length - point) * (point > 0))
        values[negative] *= -1
        plain = (length > (point > 0)) & is_blank(self.bytes[places + negative + length])
        for at in np.flatnonzero(~plain).tolist():
            values[at] = self._number(int(places[at]))
        return values

    def _number(self, place: int) -> float:
        with suppress(ValueError):
            return float(self.data[place : place + 64].split(maxsplit=1)[0])
        return np.nan

    def texts(self, starts: Places, ends: Places) -> tuple[Places, list[str]]:
        """For each span, the index of its text in a list; a run of equal spans is decoded once."""
        lengths = ends - starts
        width = int(min(lengths.max(initial=0), WIDEST)) // 8 * 8 + 8
        rows = self.windows(starts, width)
        rows *= (
            np.arange(width, dtype=np.int16) < np.minimum(lengths, width).astype(np.int16)[:, None]
        )
        words = rows.view(np.uint64)
        differs = lengths > width
        differs[1:] |= (words[1:] != words[:-1]).any(axis=1) | differs[:-1]
        differs[:1] = True
        spans = zip(starts[differs].tolist(), ends[differs].tolist(), strict=True)
        texts = [self.data[start:end].decode(errors="replace").strip() for start, end in spans]
        return np.cumsum(differs) - 1, texts
