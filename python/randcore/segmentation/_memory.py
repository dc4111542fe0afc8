"""How long correlated noise remembers, and what that does to the penalty."""

import math

import numpy as np

from randcore.segmentation._observations import Floats, Integers

# Below this correlation, the first lag tells how long the noise remembers.
WEAK = 0.35
# A jump this many times the typical one is a step, whatever the noise.
_MANY_READS = 5.5
_LONGEST_SHORT_READ = 500


def penalty_factor(time: float, size: int) -> float:
    """Return the penalty's factor when `time` of `size` values carry the information of one.

    Chance gains grow by `time`, while ln n shrinks to the logarithm of the number of independent
    values. The last term is a margin for having estimated `time` from so few.
    """
    if time <= 1:
        return 1.0
    independent = max(size / time, 4)
    shrinkage = math.log(max(independent, 8)) / math.log(max(size, 8))
    return size / independent * shrinkage * (1 + 20 * (1 / independent - 1 / size))


def autoregressive_time(correlation: float) -> float:
    """Return how many values of a first-order autoregression carry the information of one."""
    return (1 + correlation) / max(1 - correlation, 1e-9)


def correlation_time(residuals: Floats, segments: int) -> float:
    """Apply `autoregressive_time` to sums of 1, 2, 4, ... values, while they are correlated.

    Fine sums misjudge other kinds of memory, and coarse ones are few and flattened by the fit, so
    the estimate is a running average.
    """
    squares, correlation = lag_one(residuals, segments)
    time = autoregressive_time(correlation)
    while correlation > WEAK and len(residuals) >= 16 and squares > 0:
        residuals = residuals[:-1:2] + residuals[1::2]
        coarse, correlation = lag_one(residuals, segments)
        time = (time + coarse / squares * autoregressive_time(correlation)) / 2
    return time


def read_length(counts: Floats) -> float:
    """Return the length of the reads if `counts` wander as per-base depth does, and otherwise 1.

    Each read adds its length to the sum of the counts, and 2 to the sum of squared differences.
    """
    return _implied_length(counts) if _wanders(counts, counts=True) else 1.0


def independent_moves(values: Floats, counts: bool) -> float:
    """Return how many independent terms depth can hold, as it moves only where a read does.

    There is no limit for other data, or if a jump is too large to be a few reads.
    """
    sizes = np.abs(np.diff(values))
    sizes = sizes[sizes > 0]
    if sizes.size > 0.9 * len(values) or not _wanders(values, counts):
        return math.inf
    return math.inf if sizes.max() > _MANY_READS * np.median(sizes) else sizes.size / 4


def is_noiseless(values: Floats, counts: bool) -> bool:
    """Say whether `values` are a few long runs of equal numbers, and not depth."""
    places = np.flatnonzero(np.diff(values))
    return places.size < 8 and bool((np.diff(places) > 2).all()) and not _wanders(values, counts)


def _implied_length(counts: Floats) -> float:
    return 2 * float(counts.sum() / np.square(np.diff(counts)).sum())


def _wanders(values: Floats, counts: bool) -> bool:
    """Say whether `values` look like reads that come and go, rather than noise or clean steps."""
    steps = np.diff(values)
    places = np.flatnonzero(steps)
    few = places.size < 8
    if few and not (counts and places.size >= 4 and _implied_length(values) < _LONGEST_SHORT_READ):
        return False
    sizes, runs = np.abs(steps[places]), np.diff(places)
    typical = np.median(sizes)
    by_one_read = typical == 1 if counts else typical < 1.1 * sizes.min()
    if not ((by_one_read and runs.max() >= 2 * runs.min()) or (not few and runs.min() <= 2)):
        return False
    return local_correlation(steps, places[sizes > _MANY_READS * typical]) >= 0.6


def lag_one(residuals: Floats, segments: int) -> tuple[float, float]:
    """Return the residuals' sum of squares and their correlation at lag one."""
    squares = float(np.einsum("i,i", residuals, residuals))
    products = float(np.einsum("i,i", residuals[1:], residuals[:-1]))
    return squares, unbiased(squares, products, segments / len(residuals))


def unbiased(squares: float, products: float, means_a_value: float) -> float:
    """Return the correlation products / squares, plus what fitting the means has taken off it."""
    correlation = products / squares if squares else 0.0
    return correlation + (1 - correlation) * min(means_a_value, 0.5)


def local_correlation(steps: Floats, skipped: Integers) -> float:
    """Estimate an autoregression's r from its differences, which drift and small steps hardly move.

    Differences at lag two have 1 + r times the mean square of those at lag one.
    """
    used = np.ones(len(steps), bool)
    used[skipped] = False
    pairs = used[1:] & used[:-1]
    first, second = steps[:-1][pairs], steps[1:][pairs]
    squares = float(np.square(first).sum() + np.square(second).sum())
    return 1 + 4 * float((first * second).sum()) / squares if squares else 0.0
