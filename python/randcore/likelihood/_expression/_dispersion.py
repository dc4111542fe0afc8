"""What the genes tell each other about their variation."""

from typing import NamedTuple

import numpy as np

from randcore.likelihood._regression import Basis
from randcore.likelihood._sample import Floats

TREND_GENES = 2000
_GENES_A_BIN = 100
_GRID = np.linspace(np.log(2e-4), np.log(12), 10)  # of ln dispersion


def dispersion_trend(basis: Basis, counts: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    """Return places along genes in order of their mean, and the best ln dispersion at each.

    It maximises Cox and Reid's adjusted profile likelihood, added up over neighbouring genes
    (McCarthy, Chen and Smyth 2012). The adjustment allows for the fitted coefficients.
    """
    from scipy.interpolate import CubicSpline

    adjusted, starts = np.empty((len(counts), len(_GRID))), None
    for n, dispersion in enumerate(np.exp(_GRID)):
        fits = basis.fit(
            "negative_binomial", counts, offsets=offsets, starts=starts, dispersions=dispersion
        )
        adjusted[:, n], starts = fits.value - fits.log_determinant / 2, fits.estimates
    adjusted[np.isnan(adjusted).any(axis=1)] = 0
    bins = max(len(counts) // _GENES_A_BIN, 1)
    places, ranks = (np.arange(bins) + 0.5) * len(counts) / bins - 0.5, np.arange(len(counts))
    weights = np.maximum(1 - abs(ranks - places[:, None]) / (2 * _GENES_A_BIN), 0)
    fine = np.linspace(_GRID[0], _GRID[-1], 500)
    curves = CubicSpline(_GRID, weights @ adjusted, axis=1)(fine)
    return weights @ ranks / weights.sum(axis=1), fine[curves.argmax(axis=1)]


class Prior(NamedTuple):
    """A scaled inverse chi-squared distribution of the genes' variances."""

    variances: Floats
    df: float


def variance_prior(variances: Floats, df: Floats, means: Floats) -> Prior:
    """Match the moments of the log variances (Smyth 2004), about a smooth trend in the mean."""
    from scipy.optimize import brentq
    from scipy.special import digamma, polygamma

    known = np.flatnonzero(df > 0)
    if len(known) < 2:
        return Prior(np.ones(len(df)), 0.0)
    halves, places = np.unique(df[known] / 2, return_inverse=True)
    # A variance that is 0 by a tie of small counts would have no logarithm.
    least = 1e-5 * (np.median(variances[known]) or 1)
    logs = np.log(np.maximum(variances[known], least)) + (np.log(halves) - digamma(halves))[places]
    ranks = np.searchsorted(np.sort(means), means) * (2 / len(means)) - 1
    powers = np.polynomial.legendre.legvander(ranks, min(len(known) // _GENES_A_BIN, 4))
    used = powers[known]
    trend = powers @ np.linalg.lstsq(used.T @ used, logs @ used)[0]
    spread = np.square(logs - trend[known]).sum() / (len(known) - powers.shape[1])
    excess = spread - polygamma(1, halves)[places].mean()
    if excess < 1e-6:
        return Prior(np.exp(trend), np.inf)
    half = brentq(lambda x: polygamma(1, x) - excess, 1 / excess, 2 / excess + 1, rtol=1e-8)
    return Prior(np.exp(trend + digamma(half) - np.log(half)), 2 * half)
