"""R's distributions of counts, as methods of `RStream`."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core
from randcore.random import _arguments
from randcore.random._engine import Engine
from randcore.random._r_arguments import (
    COUNT,
    MEAN_COUNT,
    POSITIVE_OR_INFINITE,
    POSITIVE_PROBABILITY,
    PROBABILITY,
    TRIALS,
    aligned,
    draws,
    parameter,
    whole,
)

Counts: TypeAlias = NDArray[np.int64]

_kernels = _core.r_random
# `r2dtable` keeps a logarithm for each count up to the total.
_LARGEST_TABLE_TOTAL = 10**9
_QUANTILES_AT_ONCE = 4096


class CountDraws:
    """The part of `RStream` that draws whole numbers."""

    bit_generator: Engine

    def rbinom(self, n: Any, size: ArrayLike, prob: ArrayLike) -> Counts:
        """Draw `n` numbers of successes in `size` trials.

        Examples
        --------
        >>> rc.RStream(1).rbinom(5, size=10, prob=0.3)
        array([2, 2, 3, 5, 2])
        """
        count = draws(n)
        sizes = parameter("size", size, TRIALS, count)
        chances = parameter("prob", prob, PROBABILITY, count)
        if (sizes.max(initial=0) if type(sizes) is np.ndarray else sizes) > COUNT.high:
            return self._huge_binomials(np.resize(sizes, count), np.resize(chances, count))
        return _kernels.binomial(self.bit_generator._source, sizes, chances, _counts(count))

    def rpois(self, n: Any, lambda_: ArrayLike) -> Counts:
        """Draw `n` Poisson counts. R's `lambda` is a keyword in Python."""
        count = draws(n)
        means = parameter("lambda_", lambda_, MEAN_COUNT, count)
        return _kernels.poisson(self.bit_generator._source, means, _counts(count))

    def rgeom(self, n: Any, prob: ArrayLike) -> Counts:
        """Draw `n` numbers of failures before a success. They start at 0, unlike NumPy's."""
        count = draws(n)
        chances = parameter("prob", prob, POSITIVE_PROBABILITY, count)
        return _kernels.geometric(self.bit_generator._source, chances, _counts(count))

    def rnbinom(
        self, n: Any, size: ArrayLike, prob: ArrayLike | None = None, mu: ArrayLike | None = None
    ) -> Counts:
        """Draw `n` numbers of failures before `size` successes, from `prob` or the mean `mu`."""
        if (prob is None) == (mu is None):
            raise ValueError("give prob or mu, but not both")
        count = draws(n)
        sizes = parameter("size", size, POSITIVE_OR_INFINITE, count)
        if type(sizes) is np.ndarray or sizes == np.inf:  # R's stand-in for the Poisson limit
            sizes = np.minimum(sizes, np.finfo(float).max / 2)
        if mu is None:
            chances = parameter("prob", prob, POSITIVE_PROBABILITY, count)
            scales = (1 - chances) / chances
        else:
            means, sizes = aligned(parameter("mu", mu, MEAN_COUNT, count), sizes, count)
            scales = means / sizes
        return _kernels.negative_binomial(self.bit_generator._source, sizes, scales, _counts(count))

    def rhyper(self, nn: Any, m: ArrayLike, n: ArrayLike, k: ArrayLike) -> Counts:
        """Draw `nn` numbers of white balls among `k` from an urn of `m` white and `n` black."""
        count = draws(nn, "nn")
        white, black = parameter("m", m, COUNT, count), parameter("n", n, COUNT, count)
        taken = parameter("k", k, COUNT, count)
        if not (type(white) is type(black) is type(taken) is int and taken <= white + black):
            balls, wanted = aligned(np.add(*aligned(white, black, count)), taken, count)
            _checks.require("k", wanted, wanted <= balls, "at most m + n")
        source = self.bit_generator._source
        return _kernels.hypergeometric(source, white, black, taken, _counts(count))

    def rmultinom(self, n: Any, size: float, prob: ArrayLike) -> Counts:
        """Share `size` trials among categories `n` times. As in R, each draw is a column."""
        count, weights = whole("n", n), _arguments.weights("prob", prob)
        trials = parameter("size", whole("size", size), COUNT, count)
        _arguments.within_range("prob", _core.random.extent(weights)[2])
        _checks.fits_in_memory("n", count * len(weights))
        out = _counts((count, len(weights)))
        return _kernels.multinomials(self.bit_generator._source, trials, weights, out).T

    def r2dtable(self, n: Any, r: ArrayLike, c: ArrayLike) -> Counts:
        """Draw `n` tables with row sums `r` and column sums `c`, stacked on the first axis."""
        count, rows, columns = whole("n", n), _margin("r", r), _margin("c", c)
        if rows.sum() != columns.sum():
            raise ValueError(f"r sums to {rows.sum()}, but must sum to {columns.sum()} as c does")
        _checks.fits_in_memory("n", count * len(rows) * len(columns))
        out = _counts((count, len(rows), len(columns)))
        return _kernels.contingency_tables(self.bit_generator._source, rows, columns, out)

    def _huge_binomials(self, sizes: NDArray[Any], chances: NDArray[Any]) -> Counts:
        """Draw each run of huge sizes as R does, by the upper quantile of one uniform."""
        from scipy.stats import binom

        source, out = self.bit_generator._source, _counts(len(sizes))
        sizes, chances = sizes.astype(float), chances.astype(float)
        huge = (sizes > COUNT.high) & (chances > 0) & (chances < 1)
        cuts = np.diff(huge, prepend=-1, append=-1)
        cuts[::_QUANTILES_AT_ONCE] = 1  # SciPy does not hear Ctrl-C within a call.
        edges = np.flatnonzero(cuts)
        for run in (slice(*ends) for ends in pairwise(edges)):
            if huge[run.start]:
                levels = _kernels.uniform(source, 0, 1, np.empty(len(out[run])))
                out[run] = binom.isf(levels, sizes[run], chances[run])
            else:
                _kernels.binomial(source, sizes[run], chances[run], out[run])
        return out


def _counts(shape: int | tuple[int, ...]) -> Counts:
    return np.empty(shape, np.int64)


def _margin(name: str, sums: ArrayLike) -> Counts:
    margin = _checks.whole(name, sums)
    if margin.ndim != 1 or len(margin) < 2:
        raise ValueError(f"{name} has shape {margin.shape}, but must be a row of two or more sums")
    _checks.integer(f"the sum of {name}", sum(margin.tolist()), high=_LARGEST_TABLE_TOTAL)
    return margin
