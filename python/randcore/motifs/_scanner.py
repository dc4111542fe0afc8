"""Driving the kernel: motifs as integer log odds with thresholds, and sequences in pieces."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.motifs._motif import Motif
from randcore.sequences import EncodedSequences

STEPS_PER_BIT = 100
DEFAULT_P_VALUE = 1e-4
_SECONDS_PER_PIECE = 0.003
_SMALLEST_PIECE = 1 << 16


class Scanner:
    """The kernel's tables for some motifs. Another process rebuilds them from the scores.

    Attributes
    ----------
    widths, best_p_values, thresholds : ndarray
        One value a motif.
    hit_rates : ndarray
        The chance of a hit in a random window, on one strand: at most the threshold.
    """

    def __init__(
        self,
        scores: NDArray[np.int32],
        widths: NDArray[np.int64],
        background: NDArray[np.float64],
        p_value: float | None,
        both_strands: bool,
    ) -> None:
        self._arguments = scores, widths, background, p_value, both_strands
        self.widths = widths
        starts = widths.cumsum() - widths
        is_best = scores == scores.max(axis=1, keepdims=True)
        self.best_p_values = np.multiply.reduceat((is_best * background).sum(axis=1), starts)
        if p_value is None:
            self.thresholds = np.maximum(self.best_p_values, DEFAULT_P_VALUE)
        else:
            self.thresholds = np.full(len(widths), p_value)
        self.kernel = _core.motifs.Scanner(background, both_strands)
        self.hit_rates = np.array(
            [
                self.kernel.add(scores[start : start + width], threshold)
                for start, width, threshold in zip(starts, widths, self.thresholds, strict=True)
            ]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Scanner, self._arguments


def log_odds(
    motifs: list[Motif], background: NDArray[np.float64], pseudocount: float
) -> NDArray[np.int32]:
    """Return the motifs' scores in hundredths of a bit, one motif's rows after another's."""
    counts = np.concatenate([motif.counts for motif in motifs])
    odds = (counts / background + pseudocount) / (counts.sum(axis=1, keepdims=True) + pseudocount)
    scores: NDArray[np.int32] = np.rint(STEPS_PER_BIT * np.log2(odds)).astype(np.int32)
    return scores


class _Piece(NamedTuple):
    """Some windows' letters, and the bounds of their sequences counted from the first letter."""

    codes: NDArray[np.uint8]
    bounds: NDArray[np.int64]
    windows: int
    first_sequence: int


def find_matches(
    scanner: Scanner, encoded: EncodedSequences, seconds: float, workers: jobs.Workers
) -> list[tuple[NDArray[np.void], NDArray[np.intp]]]:
    """Scan in pieces, given a guess at the `seconds` in all; return what each piece found."""
    total, offsets, overlap = encoded.codes.size, encoded.offsets, scanner.widths.max() - 1
    size = max(_SMALLEST_PIECE, math.ceil(total / math.ceil(seconds / _SECONDS_PER_PIECE)))
    pieces = []
    for span in jobs.split(total, size):
        first = int(offsets.searchsorted(span.start, side="right")) - 1
        bounds = offsets[first : offsets.searchsorted(span.stop) + 1] - span.start
        codes = encoded.codes[span.start : span.stop + overlap]
        pieces.append(_Piece(codes, bounds, len(span), first))
    return jobs.run(
        partial(_scan_piece, scanner),
        pieces,
        workers=workers,
        seconds=seconds,
        sizes=[piece.windows for piece in pieces],
        label="scanning",
        unit="letters",
    )


def _scan_piece(scanner: Scanner, piece: _Piece) -> tuple[NDArray[np.void], NDArray[np.intp]]:
    """Return the piece's matches, and their number for each motif."""
    matches = scanner.kernel.scan(piece.codes, piece.bounds, piece.windows)
    matches["sequence"] += piece.first_sequence
    return matches, np.bincount(matches["motif"], minlength=len(scanner.widths))
