"""Sequences laid end to end, and the ways that a search cuts, hides and shuffles them."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore._core.motifs import discovery as core
from randcore.random import Generator, engine_of
from randcore.sequences import Alphabet, EncodedSequences

_SHORTEST_COPY = 40
# Whole sequences that agree in so many bits are duplicates; shorter ones may be bare sites.
_DUPLICATE_BITS = 40
_COMPLEMENT = bytes.maketrans(b"\0\1\2\3", b"\3\2\1\0")


def covered(positions: NDArray[Any], width: int) -> NDArray[np.int64]:
    """Return the positions in the window that starts at each of `positions`, one window a row."""
    return np.asarray(positions[:, None] + np.arange(width), np.int64)


@dataclass(frozen=True, eq=False)
class Letters:
    """Sequences end to end, each followed by a missing code; `ends` are the places after those."""

    codes: NDArray[np.uint8]
    ends: NDArray[np.int64]
    alphabet: Alphabet
    both_strands: bool

    @classmethod
    def join(cls, encoded: EncodedSequences, both_strands: bool) -> "Letters":
        """Lay out encoded sequences."""
        codes = np.insert(encoded.codes, encoded.offsets[1:], encoded.alphabet.missing)
        return cls(codes, np.cumsum(encoded.lengths + 1), encoded.alphabet, both_strands)

    @staticmethod
    def pool(parts: Iterable["Letters"]) -> "Letters":
        """Lay several sets end to end."""
        sets = list(parts)
        ends = np.concatenate([part.lengths + 1 for part in sets]).cumsum()
        return replace(sets[0], codes=np.concatenate([part.codes for part in sets]), ends=ends)

    def __len__(self) -> int:
        return self.ends.size

    @property
    def text(self) -> core.Text:
        """The kernels' view."""
        return core.Text(self.codes, self.alphabet.size, self.both_strands)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """Each sequence's length."""
        return np.diff(self.ends, prepend=0) - 1

    @cached_property
    def frequencies(self) -> list[float]:
        """Each letter's share, the same on both strands if both count."""
        return self.text.frequencies()

    @cached_property
    def runs(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The start and the length of each stretch between missing codes, even an empty one."""
        stops = np.flatnonzero(self.codes >= self.alphabet.size)
        lengths = np.diff(stops, prepend=-1) - 1
        return stops - lengths, lengths

    @cached_property
    def duplicates(self) -> NDArray[np.bool_]:
        """Whether each sequence equals an earlier one, on either strand."""
        shortest = _DUPLICATE_BITS / math.log2(self.alphabet.size)
        first: dict[bytes, int] = {}
        return np.array(
            [
                len(text) >= shortest and first.setdefault(text, index) != index
                for index, text in enumerate(self._texts())
            ],
            bool,
        )

    def sequence_of(self, positions: NDArray[Any]) -> NDArray[np.int64]:
        """Return the index of the sequence that holds each position."""
        return self.ends.searchsorted(positions, side="right")

    def has_room(self, width: int) -> NDArray[np.bool_]:
        """Tell for each sequence whether it has `width` letters in a row."""
        starts, lengths = self.runs
        return np.bincount(self.sequence_of(starts[lengths >= width]), minlength=len(self)) > 0

    def checksums(self) -> NDArray[np.int64]:
        """Return 32 bits for each sequence, as good as random but set by its letters."""
        sums = np.array([zlib.crc32(text) for text in self._texts()], np.uint32)
        return (sums * np.uint32(0x9E3779B1)).astype(np.int64)

    def random_windows(self, width: int, count: int, rng: Generator) -> NDArray[np.uint8]:
        """Draw `count` windows without a missing letter, one a row; none if there is no room."""
        starts, lengths = self.runs
        windows = np.maximum(lengths - width + 1, 0)
        totals = windows.cumsum()
        picks = (rng.random(count if totals[-1] else 0) * totals[-1]).astype(np.int64)
        run = totals.searchsorted(picks, side="right")
        positions = starts[run] + totals[run] - 1 - picks
        return self.codes[covered(positions, width)]

    def select(self, chosen: NDArray[np.bool_]) -> "Letters":
        """Keep the chosen sequences."""
        sizes = self.lengths + 1
        return replace(self, codes=self.codes[chosen.repeat(sizes)], ends=sizes[chosen].cumsum())

    def cut(self, length: int) -> "Letters":
        """Cut each sequence into equal pieces, as near to `length` as they can be."""
        pieces = np.maximum(1, (self.lengths + length // 2) // length)
        if pieces.max() == 1:
            return self
        owner = np.arange(len(self)).repeat(pieces)
        after = pieces.cumsum()[owner] - np.arange(1, owner.size + 1)
        stops = self.ends[owner] - 1 - after * self.lengths[owner] // pieces[owner]
        codes = np.insert(self.codes, stops[after > 0], self.alphabet.missing)
        return replace(self, codes=codes, ends=stops + (after > 0).cumsum() + (after == 0))

    def shuffled(self, rng: Generator, most_order: int = 6) -> "Letters":
        """Shuffle each stretch between missing letters, keeping its counts of short words."""
        with engine_of(rng) as engine:
            return replace(self, codes=self.text.shuffled(engine, most_order))

    def without(self, positions: NDArray[Any]) -> "Letters":
        """Mark as missing the letters at `positions`, which are indices or a mask."""
        codes = self.codes.copy()
        codes[positions] = self.alphabet.missing
        return replace(self, codes=codes)

    def without_copies(self, widest: int) -> "Letters":
        """Mark as missing each duplicate sequence, and each long copy of an earlier stretch.

        A copy is far longer than the `widest` motif. One that most sequences share is kept.
        """
        duplicates = self.duplicates
        codes = self.without(duplicates.repeat(self.lengths + 1)).text.without_copies(
            max(_SHORTEST_COPY, widest + _SHORTEST_COPY // 2), max(2, int((~duplicates).sum()) // 2)
        )
        return self if np.array_equal(codes, self.codes) else replace(self, codes=codes)

    def _texts(self) -> list[bytes]:
        """Return each sequence's codes, from whichever strand sorts first if both count."""
        codes = self.codes.tobytes()
        texts = [codes[start : end - 1] for start, end in pairwise([0, *self.ends.tolist()])]
        if self.both_strands:
            return [min(text, text[::-1].translate(_COMPLEMENT)) for text in texts]
        return texts
