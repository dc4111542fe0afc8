"""How far apart two values of a statistic may be, and still differ only by rounding.

Too little tolerance splits ties, which makes p-values too small. Too much swallows the null
distribution, so it must shrink with that distribution's width, and must not follow an outlier.
"""

import numpy as np

from randcore.resampling._samples import EPSILON, Floats, Samples


def root_mean_square(values: Floats) -> Floats:
    """Return that of each row, even where the squares would underflow."""
    return np.asarray(np.hypot.reduce(values, axis=1, initial=0) / values.shape[1] ** 0.5)


def error_of_terms(values: Floats, epsilon: float) -> Floats:
    """Bound the rounding error that each value of a row brings to a sum, where errors cancel."""
    return _unless_exact(values, 3 * epsilon * root_mean_square(values))


def error_of_means(values: Floats, epsilon: float) -> Floats:
    """Bound the rounding error in a mean of a row."""
    return np.asarray(np.abs(values).sum(axis=1) * (4 * epsilon / values.shape[1]))


def error_of_medians(values: Floats, epsilon: float) -> Floats:
    """Bound the rounding error in a median of a row, which its largest values do not touch."""
    place = (values.shape[1] - 1) * 9 // 10
    return _unless_exact(values, 2 * epsilon * np.partition(np.abs(values), place)[:, place])


def _unless_exact(values: Floats, error: Floats) -> Floats:
    """Whole numbers were never rounded, unless they are too large to be anything else."""
    return np.asarray(error * ((np.rint(values) != values).any(axis=1) | (error > 2)))


def coarseness(samples: Samples) -> Floats:
    """Return the rounding error of each row's values, as a share of their range."""
    shares = np.zeros(samples.rows)
    for array, epsilon in zip(samples.arrays, samples.epsilons, strict=True):
        ranges = np.ptp(array, axis=1)
        errors = epsilon * np.abs(array).max(axis=1)
        shares = np.maximum(shares, errors / np.where(ranges > 0, ranges, np.inf))
    return shares


def of_function(
    observed: Floats, resampled: Floats, coarseness: Floats | float, epsilon: float = EPSILON
) -> Floats:
    """Return the tolerance for an unknown statistic, whose values have the precision `epsilon`.

    Rounding error follows the size of the statistic or, where that is a small difference, of terms
    that cannot be seen from here. So the tolerance also covers a sliver of the resampled spread,
    which grows with the data's `coarseness` but never holds any noticeable probability.
    """
    with np.errstate(invalid="ignore"):
        distances = np.abs(resampled - observed[:, None])
    distances = np.sort(np.where(np.isfinite(distances), distances, 0), axis=1)
    spread = distances[:, distances.shape[1] * 9 // 10]
    size = np.where(np.isfinite(observed), np.abs(observed), 0)
    sliver = np.clip(100 * coarseness, 1e-8, 1e-3)
    return np.asarray(np.maximum(max(4 * epsilon, 64 * EPSILON) * size, sliver * spread))
