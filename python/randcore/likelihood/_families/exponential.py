"""Waiting times between independent events."""

import math
from typing import Any

import numpy as np

from randcore.likelihood._base import Cdf, Fixed, Parameter, Solution
from randcore.likelihood._columns import Column, Columns, exp, log, positive
from randcore.likelihood._families._family import Family
from randcore.likelihood._profile import log_ratio_at
from randcore.likelihood._sample import Support


class Exponential(Family):
    """The density rate exp(-rate x)."""

    name = "exponential"
    parameters = (Parameter("rate"),)
    support = Support("0 or more", 0.0)

    def prepare(self) -> None:
        """Count the events."""
        self.event_count = self.sample.count

    def solve(self, fixed: Fixed) -> Solution:
        """Return one over the mean."""
        count, total = self.event_count, self.sample.total
        rate = fixed[0] if fixed else count / positive(total)
        error = 0.0 * rate if fixed else rate / count**0.5
        log_likelihood = count * log(rate) - rate * total
        return Solution((rate,), (error,), log_likelihood, log_likelihood > -math.inf)

    def profile_guess(self, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
        """Solve for the interval's end directly."""
        return solution.values[0] * exp(log_ratio_at(root / self.event_count**0.5))

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the exponential distribution."""
        from scipy import stats

        return stats.expon(scale=1 / values[0])

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Return the Lomax distribution function, whose intervals are exact."""
        return lambda x: -np.expm1(-self.event_count * np.log1p(x / self.sample.total))
