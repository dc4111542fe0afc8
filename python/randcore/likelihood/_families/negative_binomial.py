"""Counts that vary more than the Poisson distribution allows."""

import math
from collections.abc import Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from randcore import _core
from randcore.likelihood._base import Fixed, Parameter, Solution
from randcore.likelihood._columns import Column, Columns, positive, where
from randcore.likelihood._families._iterative import Iterative
from randcore.likelihood._sample import COUNTS

_kernels = _core.likelihood


class NegativeBinomial(Iterative):
    """Counts with mean m = mean * exposure, and variance m + dispersion * m^2."""

    name = "negative_binomial"
    parameters = (Parameter("mean"), Parameter("dispersion", closed=True))
    support = COUNTS
    size_name = "exposure"
    has_spread = False
    special_cases = MappingProxyType({"poisson": {"dispersion": 0.0}})
    shape_position = 1

    def prepare(self) -> None:
        """Find the Poisson estimate."""
        sample = self.sample
        self.arrays = sample.values, sample.weights, sample.sizes
        self.exposure = sample.total_size()
        self.rate = positive(sample.total) / self.exposure
        # The search is then about in the logarithm of the variance.
        self.offsets = 0.0, 1 / (1 + sample.total / sample.count)

    @cached_property
    def constant(self) -> Column:
        """The part of the log-likelihood that depends on the counts alone."""
        return _kernels.saturated_poisson(*self.arrays)[0]

    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Match the variance. Uneven exposures can give several maxima."""
        mean = fixed.get(0, self.rate)
        if 1 in fixed:
            return ((mean, fixed[1]),)
        excess, squares, level_excess, level_squares = _kernels.excess_variance(*self.arrays, mean)
        moment = where(excess > 0, excess / positive(squares), 0.0)
        if self.sample.sizes is None:
            return ((mean, moment),)
        level = level_excess / positive(level_squares)
        first = where(level > 0, level, where(excess > 0, moment, 1.0))
        starts = [(mean, first), (mean, where(excess > 0, math.nan, 0.0))]
        # A few deep samples can agree by chance, while the many shallow ones do not.
        few_dominate = mean * self.exposure * mean * self.exposure < 5 * squares
        if np.any(few_dominate):
            starts += [(mean, where(few_dominate, start, math.nan)) for start in (0.02, 0.15, 1.0)]
            # At a high dispersion, deep and shallow samples have an equal say in the mean.
            rates = self.sample.values / self.sample.sizes
            even = fixed.get(0, self.sample.sum(rates) / self.sample.count)
            starts.append((even, where(few_dominate, 3.0, math.nan)))
        return starts

    def solve(self, fixed: Fixed) -> Solution:
        """Search, except where all counts are 0, which a mean of 0 fits at any dispersion."""
        found = super().solve(fixed)
        silent = self.sample.total == 0
        if 0 in fixed or 1 not in fixed or not np.any(silent):
            return found
        return found._replace(
            values=(where(silent, 0.0, found.values[0]), fixed[1]),
            errors=(found.errors[0], 0.0 * fixed[1]),
            log_likelihood=where(silent, 0.0, found.log_likelihood),
            converged=found.converged | (silent & (fixed[1] >= 0)),
        )

    def failure(self, row: int) -> str:
        """Name the case of no counts."""
        if np.atleast_1d(self.sample.total)[row] == 0:
            return "all counts are 0, which says nothing about the dispersion"
        return super().failure(row)

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the negative binomial, with at least a trace of dispersion, as SciPy needs."""
        from scipy import stats

        mean = np.maximum(values[0] * size, 1e-300)
        extra = np.maximum(values[1] * mean, 1e-8)
        return stats.nbinom(mean / extra, 1 / (1 + extra))

    def mean(self, values: Columns, size: Column) -> Column:
        """Return the mean count at an exposure."""
        return values[0] * size
