"""The beta distribution."""

import math
from collections.abc import Sequence
from typing import Any

from randcore import _core
from randcore.likelihood._base import Fixed, Parameter
from randcore.likelihood._columns import Column, Columns, log, log_ratio, where
from randcore.likelihood._families._iterative import Iterative
from randcore.likelihood._families.gamma import approximate_shape
from randcore.likelihood._sample import Support

_gamma_remainder, _log_gap = _core.likelihood.gamma_remainder, _core.likelihood.log_gap


class Beta(Iterative):
    """A density proportional to x^(a - 1) (1 - x)^(b - 1)."""

    name = "beta"
    parameters = (Parameter("a"), Parameter("b"))
    support = Support("strictly between 0 and 1", math.ulp(0), math.nextafter(1, 0))

    def prepare(self) -> None:
        """Find the mean, and for x and 1 - x the gap from the log mean to the mean logarithm."""
        sample = self.sample
        values, weights, n = sample.values, sample.weights, sample.count
        centre = sample.total / n
        self.centre = centre = where(centre > sample.high, sample.high, centre)
        self.left = _log_gap(values, weights, None, centre, 0.0)[0] / n
        self.right = _log_gap(values, weights, None, centre, 1.0)[0] / n
        self.mean_logs = log(centre * (1 - centre)) - self.left - self.right

    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Match the mean, with the a + b that the gaps suggest."""
        p, q = self.centre, 1 - self.centre
        if fixed:
            total = fixed[0] / p if 0 in fixed else fixed[1] / q
        else:
            total = approximate_shape(self.left * p + self.right * q)
        return ((p * total, q * total),)

    def derivatives(self, a: Column, b: Column) -> Columns:
        """Work with the ratios of the means, so that nothing cancels at a large a or b."""
        n, p, total = self.sample.count, self.centre, a + b
        lean = p * b - (1 - p) * a
        left = log_ratio(p * total, a, lean) - self.left
        right = log_ratio((1 - p) * total, b, -lean) - self.right
        a0, a1, a2 = _gamma_remainder(a)
        b0, b1, b2 = _gamma_remainder(b)
        t0, t1, t2 = _gamma_remainder(total)
        return (
            n * (a * left + b * right + t0 - a0 - b0 - self.mean_logs),
            n * (left + (t1 - a1)),
            n * (right + (t1 - b1)),
            n * (t2 - a2 - b / total / a),
            n * (t2 + 1 / total),
            n * (t2 - b2 - a / total / b),
        )

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the beta distribution."""
        from scipy import stats

        return stats.beta(*values)
