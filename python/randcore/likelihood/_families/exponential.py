"""Waiting times between independent events."""

import math
from typing import Any

import numpy as np

from randcore.likelihood._columns import Column, Columns, log, positive
from randcore.likelihood._families._base import Cdf, Family, Support
from randcore.likelihood._model import Fixed, Parameter, Solution


class Exponential(Family):
    """The density rate exp(-rate x)."""

    name = "exponential"
    parameters = (Parameter("rate"),)
    support = Support("0 or more", 0.0)

    def solve(self, fixed: Fixed) -> Solution:
        """Return one over the mean."""
        count, total = self.sample.count, self.sample.total
        rate = fixed[0] if fixed else count / positive(total)
        error = 0.0 * rate if fixed else rate / count**0.5
        height = count * log(rate) - rate * total
        return Solution((rate,), (error,), height, height > -math.inf)

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the exponential distribution."""
        from scipy import stats

        return stats.expon(scale=1 / values[0])

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Return the Lomax distribution function, whose intervals are exact."""
        return lambda x: -np.expm1(-self.sample.count * np.log1p(x / self.sample.total))
