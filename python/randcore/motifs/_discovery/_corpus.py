"""The sequences of one search, with its options and its background."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore._core.motifs import discovery as core
from randcore.motifs._discovery._priors import column_families
from randcore.random import Generator, engine_of
from randcore.sequences import DNA, Alphabet, EncodedSequences

# The most contexts of a Markov chain, and how fast its higher orders are shrunk. A chain fitted to
# the motif's own sequences would otherwise learn the motif.
_OWN_CHAIN = 64, 10.0
_CONTROL_CHAIN = 1024, 2.0
_SHORTEST_COPY = 40
# Whole sequences that agree in so many bits are duplicates; shorter ones may be bare sites.
_DUPLICATE_BITS = 40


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

    @property
    def text(self) -> core.Text:
        """The kernels' view."""
        return core.Text(self.codes, self.alphabet.size, self.both_strands)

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

    def sequence_of(self, positions: NDArray[Any]) -> NDArray[np.int64]:
        """Return the index of the sequence that holds each position."""
        return self.ends.searchsorted(positions, side="right")

    def has_room(self, width: int) -> NDArray[np.bool_]:
        """Tell for each sequence whether it has `width` letters in a row."""
        starts, lengths = self.runs
        return np.bincount(self.sequence_of(starts[lengths >= width]), minlength=self.ends.size) > 0

    def duplicates(self) -> NDArray[np.bool_]:
        """Tell for each sequence whether it equals an earlier one, on either strand."""
        shortest = _DUPLICATE_BITS / math.log2(self.alphabet.size)
        codes, complement = self.codes.tobytes(), bytes.maketrans(b"\0\1\2\3", b"\3\2\1\0")
        first: dict[bytes, int] = {}
        repeated = []
        for start, end in pairwise([0, *self.ends.tolist()]):
            text = codes[start : end - 1]
            key = min(text, text[::-1].translate(complement)) if self.both_strands else text
            repeated.append(len(key) >= shortest and first.setdefault(key, start) != start)
        return np.array(repeated)

    def random_windows(self, width: int, count: int, rng: Generator) -> NDArray[np.uint8]:
        """Draw `count` windows without a missing letter, one a row; none if there is no room."""
        starts, lengths = self.runs
        windows = np.maximum(lengths - width + 1, 0)
        totals = windows.cumsum()
        picks = (rng.random(count if totals[-1] else 0) * totals[-1]).astype(np.int64)
        run = totals.searchsorted(picks, side="right")
        positions = starts[run] + totals[run] - 1 - picks
        return self.codes[covered(positions, width)]

    def shuffled(self, rng: Generator) -> "Letters":
        """Shuffle each stretch between missing letters, keeping its counts of short words."""
        with engine_of(rng) as engine:
            return replace(self, codes=self.text.shuffled(engine))

    def markov_chain(self, contexts: int, shrinkage: float) -> core.MarkovChain:
        """Fit the chain of the highest order that has at most so many contexts."""
        order = sum(self.alphabet.size**order <= contexts for order in range(1, 6))
        return core.MarkovChain(self.text, order, shrinkage)


@dataclass(frozen=True, eq=False)
class Corpus:
    """All that a search depends on. It pickles, and a `Setting` does not."""

    letters: Letters
    control: Letters | None
    model: str
    widths: tuple[int, int]
    discount_repeats: bool

    def without_copies(self) -> "Corpus":
        """Mark as missing each duplicate sequence, and each long copy of an earlier stretch.

        A stretch that most of the distinct sequences share is kept.
        """
        letters = self.letters
        duplicates = letters.duplicates()
        distinct = self.without(duplicates.repeat(np.diff(letters.ends, prepend=0))).letters
        shortest = max(_SHORTEST_COPY, self.widths[1] + _SHORTEST_COPY // 2)
        codes = distinct.text.without_copies(shortest, max(2, int((~duplicates).sum()) // 2))
        if np.array_equal(codes, letters.codes):
            return self
        return replace(self, letters=replace(letters, codes=codes))

    def without(self, positions: NDArray[Any]) -> "Corpus":
        """Mark as missing the letters at `positions`, which are indices or a mask."""
        codes = self.letters.codes.copy()
        codes[positions] = self.letters.alphabet.missing
        return replace(self, letters=replace(self.letters, codes=codes))


class Setting:
    """A corpus made ready for the kernels: `background` has a probability for each letter."""

    def __init__(self, corpus: Corpus) -> None:
        self.letters, self.widths, self.model = corpus.letters, corpus.widths, corpus.model
        if corpus.control is None:
            chain = self.letters.markov_chain(*_OWN_CHAIN)
        else:
            chain = corpus.control.markov_chain(*_CONTROL_CHAIN)
        is_dna = self.letters.alphabet == DNA
        self.background = self.letters.text.background(chain, corpus.discount_repeats, is_dna)
        self.problem = self.problem_for(self.widths)

    def problem_for(self, widths: tuple[int, int]) -> core.Problem:
        """Return the kernels' view, for motifs of these widths."""
        letters, model = self.letters, getattr(core.Model, self.model)
        families = column_families(letters.alphabet)
        return core.Problem(letters.text, letters.ends, self.background, model, *widths, families)
