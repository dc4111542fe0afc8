"""Counts of independent events."""

from functools import cached_property
from typing import Any

import numpy as np

from randcore import _core
from randcore.likelihood._base import Cdf, Fixed, Parameter, Solution
from randcore.likelihood._columns import Column, Columns, exp, log_ratio, positive, times, where
from randcore.likelihood._families._family import Family
from randcore.likelihood._profile import log_ratio_at
from randcore.likelihood._sample import COUNTS


class Poisson(Family):
    """Counts whose mean and variance are both rate * exposure."""

    name = "poisson"
    parameters = (Parameter("rate", closed=True),)
    support = COUNTS
    size_name = "exposure"
    needs_only_total = True

    def prepare(self) -> None:
        """Divide the total count by the total exposure."""
        self.exposure = self.sample.total_size()
        self.rate = self.sample.total / self.exposure

    @cached_property
    def constant(self) -> Column:
        """The log-likelihood at the best rate."""
        sample, kernels = self.sample, _core.likelihood
        arrays = sample.values, sample.weights, sample.sizes
        log_likelihood = kernels.derivatives(
            ("negative_binomial", *arrays), (positive(self.rate), 0.0)
        )[0]
        return where(self.rate == 0, 0.0, log_likelihood + kernels.saturated_poisson(*arrays)[0])

    def solve(self, fixed: Fixed) -> Solution:
        """Return the best rate, or the fall in log-likelihood from there to a fixed one."""
        if not fixed:
            error = positive(self.rate / self.exposure) ** 0.5
            return Solution((self.rate,), (error,), 0.0 * self.rate, self.rate >= 0)
        change = fixed[0] - self.rate
        gain = times(self.sample.total, log_ratio(fixed[0], positive(self.rate), change))
        log_likelihood = gain - change * self.exposure
        return Solution((fixed[0],), (0.0 * change,), log_likelihood, log_likelihood > -np.inf)

    def profile_guess(self, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
        """Solve for the interval's end directly."""
        ratio = exp(log_ratio_at(root / positive(self.sample.total) ** 0.5))
        return where(self.rate > 0, self.rate * ratio, root * root / 2 / self.exposure)

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the Poisson distribution."""
        from scipy import stats

        return stats.poisson(values[0] * size)

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Return the negative binomial distribution function that Jeffreys' prior gives."""
        from scipy.special import betainc

        share = self.exposure / (self.exposure + size)
        return lambda x: betainc(self.sample.total + 0.5, x + 1, share)
