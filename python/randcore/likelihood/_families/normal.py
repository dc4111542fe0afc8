"""The normal distribution, of the values or of their logarithms."""

import math
from typing import Any

import numpy as np

from randcore import _core
from randcore.likelihood._base import Cdf, Fixed, Parameter, Solution
from randcore.likelihood._columns import Column, Columns, exp, log, plain, positive
from randcore.likelihood._families._family import Family
from randcore.likelihood._profile import log_ratio_at
from randcore.likelihood._sample import POSITIVE, REAL

_HALF_LOG_TWO_PI = math.log(2 * math.pi) / 2
_deviations = _core.likelihood.deviations


class Normal(Family):
    """Mean mu and standard deviation sigma."""

    name = "normal"
    parameters = (Parameter("mu", -math.inf), Parameter("sigma"))
    support = REAL
    has_spread = True
    level = -_HALF_LOG_TWO_PI  # in each value's log-density

    def prepare(self) -> None:
        """Find the mean and the variance, which divides by the count."""
        sample = self.sample
        centre = sample.total / sample.count
        first, second = _deviations(sample.values, sample.weights, None, centre)
        shift = first / sample.count
        self.centre, self.variance = centre + shift, abs(second / sample.count - shift * shift)

    def solve(self, fixed: Fixed) -> Solution:
        """Return the mean, and the root of the mean square about mu."""
        count = self.sample.count
        mu = fixed.get(0, self.centre)
        square = self.variance + (mu - self.centre) * (mu - self.centre)
        sigma = fixed[1] if 1 in fixed else positive(square) ** 0.5
        error = sigma / count**0.5
        errors = (0 not in fixed) * error, (1 not in fixed) * error * 0.5**0.5
        log_likelihood = count * (self.level - log(sigma) - square / sigma / sigma / 2)
        return Solution((mu, sigma), errors, log_likelihood, log_likelihood > -math.inf)

    def profile_guess(self, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
        """Solve for the interval's end directly."""
        (mu, sigma), unit = solution.values, root / self.sample.count**0.5
        if position == 1:
            return sigma * exp(-log_ratio_at(-(2**0.5) * unit) / 2)
        return mu + sigma * (
            unit if 1 in fixed else plain(np.copysign(np.expm1(unit**2) ** 0.5, root))
        )

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the normal distribution."""
        from scipy import stats

        return stats.norm(*values)

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Return the distribution function of Student's t, whose intervals are exact."""
        from scipy.special import ndtr, stdtr

        (mu, sigma), count = solution.values, self.sample.count
        spread = sigma if 0 in fixed else sigma * (1 + 1 / count) ** 0.5
        if 1 in fixed:
            return lambda x: ndtr((x - mu) / spread)
        df = positive(count - (0 not in fixed))
        return lambda x: stdtr(df, (x - mu) / spread * (df / count) ** 0.5)


class Lognormal(Normal):
    """Values whose natural logarithms have mean mu and standard deviation sigma."""

    name = "lognormal"
    support = POSITIVE

    def prepare(self) -> None:
        """Find the mean and the variance of the logarithms."""
        sample = self.sample
        centre = sample.total / sample.count
        first, second = _core.likelihood.log_deviations(sample.values, sample.weights, None, centre)
        shift = first / sample.count
        self.centre, self.variance = log(centre) + shift, abs(second / sample.count - shift * shift)
        self.level = -_HALF_LOG_TWO_PI - self.centre

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the lognormal distribution."""
        from scipy import stats

        return stats.lognorm(values[1], scale=np.exp(values[0]))

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Predict the logarithm."""
        cdf = super().predictive(solution, fixed, size)
        return lambda x: cdf(np.log(x))
