"""Confidence intervals from resampled statistics, for a row of them for each gene."""

from collections.abc import Sequence

import numpy as np

from randcore.resampling._samples import Floats


def acceleration(jackknives: Sequence[Floats]) -> Floats:
    """Return BCa's acceleration: a sixth of the skewness of the values' influence.

    It is 0 if no one value has any influence, as with the median of counts.
    """
    influences = []
    for values in jackknives:
        defined = np.isfinite(values)
        if not defined.all():
            least = values.min(axis=1, keepdims=True, where=defined, initial=1e300)
            values = np.where(defined, values, least)
        size = values.shape[1]
        values = values - values[:, :1]  # Exact, where the mean of equal values is not.
        influences.append((values.sum(axis=1, keepdims=True) / size - values) * (1 - 1 / size))
    influence = np.concatenate(influences, axis=1)
    influence /= np.maximum(np.abs(influence).max(axis=1, keepdims=True), 1e-300)
    squares = influence * influence
    skew: Floats = np.vecdot(squares, influence) / np.maximum(squares.sum(axis=1), 1) ** 1.5
    return skew / 6


def summarise(
    resampled: Floats, observed: Floats, tolerance: Floats, skew: Floats | None, level: float
) -> Floats:
    """Return the interval's two ends, the standard error, the bias and the undefined resamples.

    With an acceleration `skew` the interval is BCa, and NaN if all resamples lie on one side.
    """
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        deviations = resampled - observed[:, None]
        total = deviations.sum(axis=1)
        count = np.full(len(total), resampled.shape[1])
        if np.isfinite(total).all():
            ordered = np.sort(resampled)
        else:
            defined = np.isfinite(deviations)
            ordered = np.sort(np.where(defined, resampled, np.nan))
            deviations[~defined] = 0
            total, count = deviations.sum(axis=1), defined.sum(axis=1)
        bias = total / count
        squares = np.einsum("ij,ij->i", deviations, deviations) - total * bias
        stderr = np.sqrt(np.maximum(squares, 0) / (count - 1))
        tails = np.array([(1 - level) / 2, (1 + level) / 2])
        if skew is not None:
            # A tie with the observed statistic counts as half below it.
            ends = observed[:, None] + tolerance[:, None] * (-1, 1)
            below = [
                row.searchsorted(low) + row.searchsorted(high, "right")
                for row, (low, high) in zip(ordered, ends, strict=True)
            ]
            tails = _corrected(tails, np.divide(below, 2 * count), skew)
        low, high = _quantiles(ordered, tails * (count[:, None] - 1), count).T
    return np.array([low, high, stderr, bias, resampled.shape[1] - count])


def _corrected(tails: Floats, share_below: Floats, skew: Floats) -> Floats:
    from scipy.special import ndtr, ndtri

    shift = ndtri(share_below)[:, None]
    z = shift + ndtri(tails)
    stretched = z / np.maximum(1 - skew[:, None] * z, 0)
    return np.where(np.isfinite(shift), ndtr(shift + stretched), np.nan)


def _quantiles(ordered: Floats, places: Floats, count: Floats) -> Floats:
    """Interpolate each row at `places`; a NaN place gives NaN."""
    rows = np.arange(len(ordered))[:, None]
    whole = np.fmax(places, 0).astype(np.intp)
    lower = ordered[rows, whole]
    upper = ordered[rows, np.minimum(whole + 1, count[:, None] - 1)]
    return lower + (places - whole) * (upper - lower)
