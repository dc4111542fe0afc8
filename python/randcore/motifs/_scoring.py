"""Motifs as integer log odds, each with its threshold, ready for the kernel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.motifs._motif import Motif

STEPS_PER_BIT = 100
DEFAULT_P_VALUE = 1e-4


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
