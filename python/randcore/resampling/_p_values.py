"""P-values from counts of resamples that are at least as extreme as the data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore.resampling._samples import Floats

ALTERNATIVES = ("two-sided", "greater", "less")


def from_counts(below: Any, above: Any, count: int, exact: bool, alternative: str) -> Any:
    """Return the p-value. The data counts as one more resample, unless it was among them."""
    if alternative == "two-sided":
        tail, sides = np.minimum(below, above), 2
    else:
        tail, sides = above if alternative == "greater" else below, 1
    own = 0 if exact else 1
    return np.minimum(sides * (tail + own) / (count + own), 1)


def with_max_t(
    counts: NDArray[np.int64], count: int, exact: bool, alternative: str
) -> tuple[Floats, Floats]:
    """Return the raw and adjusted p-values of rows that are in order of their observed scores."""
    below, above, minimum_below, maximum_above = counts.T
    # Stepping down, no row may have a smaller p-value than a more extreme one.
    minimum_below = np.maximum.accumulate(minimum_below)
    maximum_above = np.maximum.accumulate(maximum_above[::-1])[::-1]
    return (
        from_counts(below, above, count, exact, alternative),
        from_counts(minimum_below, maximum_above, count, exact, alternative),
    )


def smallest(
    count: int, exact: bool, alternative: str, scores: Floats | None = None, tolerance: float = 0
) -> float:
    """Return the least p-value that could have come out, given all the `scores` if known."""
    below = above = int(exact)
    if scores is not None:
        below = int(np.count_nonzero(scores <= scores.min() + tolerance))
        above = int(np.count_nonzero(scores >= scores.max() - tolerance))
    return float(from_counts(below, above, count, exact, alternative))
