"""Each model's estimates and full log-likelihood, for segments that are already chosen.

A tally has a row for each segment: the letter counts, or else the number of values, their mean,
their sum of squared residuals, and the sum of products of neighbouring residuals.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.segmentation._observations import Floats, Integers, Observations

_TINY = 1e-300


def tally(data: Observations, bounds: Integers) -> Floats:
    """Tally the values between each bound and the next."""
    if data.labels:
        return _core.segmentation.letter_counts(data.values, bounds, len(data.labels))
    return _core.segmentation.moments(data.values, bounds)


def gains(model: str, tallies: Floats, sigma: Floats) -> Any:
    """Return the log-likelihood that would be lost by joining each segment to the next."""
    apart = log_likelihoods(model, tallies, sigma)
    pairs = _merge(model, tallies[:-1], tallies[1:])
    return apart[:-1] + apart[1:] - log_likelihoods(model, pairs, sigma[1:])


def _merge(model: str, left: Floats, right: Floats) -> Floats:
    """Return the tallies of each left segment joined to its right one."""
    merged = left + right
    if model != "categorical":
        share = right[:, 0] / np.maximum(merged[:, 0], 1)
        left_mean = np.where(left[:, 0] > 0, left[:, 1], 0)
        step = np.where(right[:, 0] > 0, right[:, 1], 0) - left_mean
        merged[:, 1] = left_mean + share * step
        merged[:, 2] += left[:, 0] * share * step**2
    return merged


def log_likelihoods(model: str, tallies: Floats, sigma: Floats) -> Any:
    """Return each segment's maximised log-likelihood, less its part of `shared_term`."""
    if model == "categorical":
        shares = tallies / np.maximum(tallies.sum(axis=1, keepdims=True), 1)
        return (tallies * np.log(np.maximum(shares, _TINY))).sum(axis=1)
    count, mean, squares = tallies.T[:3]
    if model == "poisson":
        rate = np.fmax(mean, 0)
        return count * rate * (np.log(np.maximum(rate, _TINY)) - 1)
    variance = sigma**2
    if model == "normal":
        variance = np.maximum(squares / np.maximum(count, 1), variance)
    return -0.5 * (count * np.log(2 * np.pi * variance) + squares / variance)


def shared_term(model: str, values: NDArray[Any]) -> float:
    """Return the part of the log-likelihood that no segmentation changes."""
    if model != "poisson":
        return 0.0
    from scipy.special import gammaln

    starts = range(0, len(values), 1 << 16)
    return -sum(float(np.nansum(gammaln(values[at : at + (1 << 16)] + 1))) for at in starts)


def estimates(data: Observations, tallies: Floats) -> dict[str, NDArray[Any]]:
    """Return the columns that describe each segment. The first is the one to draw."""
    if not data.labels:
        count, mean, squares = tallies.T[:3]
        columns = {"mean": mean}
        if data.model == "normal":
            columns["sd"] = np.sqrt(squares / np.where(count > 0, count, np.nan))
        return columns | {"n": count.astype(np.int64)}
    count = tallies.sum(axis=1)
    shares = dict(zip(data.labels, tallies.T / np.where(count > 0, count, np.nan), strict=True))
    if data.alphabet is not None and data.alphabet.name == "dna":
        columns = {"gc": shares["G"] + shares["C"]}
    elif set(shares) in ({"0", "1"}, {"H", "T"}):
        columns = {"p": shares["1" if "1" in shares else "H"]}
    else:
        columns = {"commonest": np.where(count > 0, np.array(data.labels)[tallies.argmax(1)], "")}
    frequencies = {f"freq_{label}": share for label, share in shares.items()}
    return columns | frequencies | {"n": count.astype(np.int64)}
