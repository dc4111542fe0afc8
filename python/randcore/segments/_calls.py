"""Calling a segment a gain or a loss."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# In log2. One copy more than two, in a third of the cells, passes it.
THRESHOLD = 0.2
_NEARLY_EMPTY = 1000
_CALLS = np.array(["loss", "neutral", "gain", ""])


def usual_level(values: NDArray[Any], means: NDArray[Any], sizes: NDArray[Any]) -> float:
    """Return 0 for log ratios, which are told by a negative value, or else the median level.

    Segments with next to no coverage, as between the targets of an exome, do not count.
    """
    if np.fmin.reduce(values) < 0:
        return 0.0
    order = np.argsort(means)[: np.count_nonzero(sizes)]
    means, sizes = means[order], sizes[order]

    def median(weights: NDArray[Any]) -> float:
        totals = weights.cumsum()
        return float(means[totals.searchsorted(totals[-1] / 2)]) if len(means) else 0.0

    return median(sizes * (means >= median(sizes * means) / _NEARLY_EMPTY))


def calls(means: NDArray[Any], baseline: float, threshold: float) -> NDArray[np.str_]:
    """Compare log ratios with a `baseline` of 0 by their difference, and others by their ratio."""
    low, high = baseline * np.exp2([-threshold, threshold]) if baseline else (-threshold, threshold)
    return _CALLS[np.where(np.isnan(means), 3, 1 + (means > high) - (means < low))]
