"""Sequences and their controls, made alike in length so that a site is as likely in either."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore._table import counted
from randcore.random import as_generator, engine_of
from randcore.sequences import EncodedSequences

# A small set is shuffled several times, until it has about this many controls.
_ENOUGH_SHUFFLED, _MOST_SHUFFLES = 1000, 20


class Sets(NamedTuple):
    """The sequences and then the controls, end to end, each followed by a missing letter."""

    codes: NDArray[np.uint8]
    bounds: NDArray[np.int64]
    n_sequences: int
    typical_length: float
    notes: tuple[str, ...]

    @property
    def n_controls(self) -> int:
        """The number of control sequences."""
        return len(self.bounds) - 1 - self.n_sequences


class _Spans:
    """Parts of sequences, measured in windows of `width` known letters: the chances of a site."""

    def __init__(self, encoded: EncodedSequences, width: int, argument: str) -> None:
        self.codes, self.missing, self.width = encoded.codes, encoded.alphabet.missing, width
        # A window cannot start at, or just before, a missing letter or the end of a sequence.
        lost = self.codes == self.missing
        if width > 1:
            lost[encoded.offsets[1:] - 1] = True
            lost[:-1] |= self.codes[1:] == self.missing
        for _ in range(width - 2):
            lost[:-1] |= lost[1:].copy()
        gaps = np.flatnonzero(lost)
        self.windows_before = gaps - np.arange(gaps.size)  # For each position that is lost.
        offsets = encoded.offsets - gaps.searchsorted(encoded.offsets)
        lengths = np.diff(offsets)
        self.starts, self.lengths = offsets[:-1][lengths > 0], lengths[lengths > 0]
        left_out = counted(int((lengths == 0).sum()), "sequence")
        lack = f"no {width} known letters in a row" if width > 1 else "no known letter"
        self.notes = [] if lengths.all() else [f"Left out {left_out} of {argument!r}, with {lack}."]

    def cut(self, length: int) -> None:
        """Divide each into as many equal pieces as can have at least `length`."""
        counts = np.maximum(self.lengths // length, 1)
        self.lengths = (self.lengths // counts).repeat(counts)
        places = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
        self.starts = self.starts.repeat(counts) + places * self.lengths

    def trim(self, others: NDArray[np.int64]) -> float:
        """Trim each, about its centre, to the same quantile of `others`; return the share lost."""
        count = self.lengths.size
        limits = np.empty(count, np.int64)
        quantiles = (2 * np.arange(count) + 1) * others.size // (2 * count)
        limits[self.lengths.argsort(kind="stable")] = np.sort(others)[quantiles]
        excess = (self.lengths - limits).clip(min=0)
        lost = excess.sum() / (self.lengths + self.width - 1).sum()
        self.starts, self.lengths = self.starts + excess // 2, self.lengths - excess
        return float(lost)

    def texts(self) -> list[NDArray[np.uint8]]:
        """Return the codes of each, from its first window to its last."""
        firsts, lasts = (
            (window + self.windows_before.searchsorted(window, side="right")).tolist()
            for window in (self.starts, self.starts + self.lengths - 1)
        )
        return [self.codes[a : b + self.width] for a, b in zip(firsts, lasts, strict=True)]


def with_control(sequences: EncodedSequences, control: EncodedSequences, width: int) -> Sets:
    """Cut long controls into pieces, and trim both sets to like numbers of windows."""
    ours, theirs = _Spans(sequences, width, "sequences"), _Spans(control, width, "control")
    theirs.cut(int(ours.lengths.max()))
    lengths = ours.lengths
    lost = ours.trim(theirs.lengths), theirs.trim(lengths)
    notes = [*ours.notes, *theirs.notes]
    if max(lost) >= 0.005:
        notes.append(
            f"To make their lengths alike, the sequences lost {lost[0]:.0%} of their letters "
            f"from their ends, and the controls {lost[1]:.0%}."
        )
    codes, bounds = _joined([*ours.texts(), *theirs.texts()], ours.missing)
    return Sets(
        codes, bounds, len(lengths), float(np.median(ours.lengths)) + width - 1, tuple(notes)
    )


def with_shuffles(sequences: EncodedSequences, rng: Any) -> Sets:
    """Make controls by shuffling each sequence, which keeps its counts of short words."""
    ours = _Spans(sequences, 1, "sequences")
    codes, bounds = _joined(ours.texts(), ours.missing)
    count = len(ours.lengths)
    copies = min(max(_ENOUGH_SHUFFLED // count, 1), _MOST_SHUFFLES)
    text = _core.motifs.discovery.Text(codes, ours.missing, False)
    with engine_of(as_generator(rng)) as engine:
        all_codes = np.concatenate([codes, *(text.shuffled(engine) for _ in range(copies))])
    ends = bounds[1:] + codes.size * np.arange(copies + 1)[:, None]
    typical = float(np.median(ours.lengths))
    return Sets(all_codes, np.append(0, ends), count, typical, tuple(ours.notes))


def _joined(
    texts: list[NDArray[np.uint8]], missing: int
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    parts = [np.array([missing], np.uint8)] * (2 * len(texts))
    parts[::2] = texts
    return np.concatenate(parts), np.cumsum([0, *(len(text) + 1 for text in texts)])
