"""The number of trials up to and including the first success."""

from typing import Any

import numpy as np

from randcore.likelihood._base import Cdf, Fixed, Solution
from randcore.likelihood._columns import Column, Columns
from randcore.likelihood._families._family import Family
from randcore.likelihood._families._proportion import PROBABILITY, solve_proportion
from randcore.likelihood._sample import Support


class Geometric(Family):
    """P(x) = p (1 - p)^(x - 1), for x from 1."""

    name = "geometric"
    parameters = (PROBABILITY,)
    support = Support("at least 1 (the success counts as a trial)", 1.0, whole=True)
    needs_only_total = True

    def solve(self, fixed: Fixed) -> Solution:
        """Return one over the mean."""
        return solve_proportion(self.sample.count, self.sample.total, fixed)

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the geometric distribution."""
        from scipy import stats

        return stats.geom(*values)

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Return the beta-geometric distribution function, from Jeffreys' prior."""
        from scipy.special import betaln

        a, b = self.sample.count, self.sample.total - self.sample.count + 0.5
        return lambda x: -np.expm1(betaln(a, b + x) - betaln(a, b))
