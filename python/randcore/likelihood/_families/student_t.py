"""Student's t distribution, with a location and a scale."""

import math
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from randcore.likelihood._base import Fixed, Parameter, Solution
from randcore.likelihood._columns import Column, Columns, plain, positive, where
from randcore.likelihood._families._iterative import Iterative, better
from randcore.likelihood._families.normal import Normal
from randcore.likelihood._sample import REAL, Sample

_SHORT_SIZE, _PILOT_SIZE = 30, 8192


class StudentT(Iterative):
    """mu + sigma t. The search is in 1 / df, where the normal distribution is the point 0.

    The likelihood grows without limit as sigma and df go to 0 with mu on a value. A search that
    goes there never converges, so it loses to any true maximum.
    """

    name = "student_t"
    parameters = (Parameter("df", reciprocal=True), Parameter("mu", -math.inf), Parameter("sigma"))
    support = REAL
    special_cases = MappingProxyType({"normal": {"df": math.inf}})
    offsets = (0.5, math.nan, 0.0)

    pilot: "StudentT | None"

    def needs_spread(self, fixed: Fixed) -> bool:
        """Tell whether mu and sigma are both free, as fixing df does not help."""
        return 1 not in fixed and 2 not in fixed

    def prepare(self) -> None:
        """Find a robust centre and spread, and the ordinary ones."""
        normal = Normal(self.sample)
        normal.prepare()
        self.centre, self.spread = normal.centre, normal.variance**0.5
        values, self.pilot = self.sample.values, None
        if values.ndim == 1 and self.sample.weights is None and len(values) > 8 * _PILOT_SIZE:
            # The golden ratio spreads the picks evenly, out of step with any period in the data.
            picks = np.arange(_PILOT_SIZE) * (5**0.5 - 1) / 2 % 1 * len(values)
            self.pilot = StudentT(Sample.of(values[picks.astype(np.intp)], None, None))
        lower, self.median, upper = _quartiles((self.pilot or self).sample)
        self.half_range = where(upper > lower, (upper - lower) / 2, self.spread) + 0 * self.spread

    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Refine the rough starts on a small part of a long sample, where they mostly meet."""
        starts = self._rough_starts(fixed)
        if self.pilot is None:
            return (*starts, *self._location_starts(fixed))
        first, second = (self.pilot.search(start, fixed) for start in starts)
        if not (first.converged and second.converged):
            return starts
        if abs(first.log_likelihood - second.log_likelihood) < 1e-6:
            return (first.values,)
        return first.values, second.values

    def _rough_starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Start from the Cauchy and from the normal distribution, as each may be near a maximum."""
        if 2 in fixed:
            return (1.0, self.median, fixed[2]), (0.0, self.centre, fixed[2])
        shift = fixed.get(1, self.centre) - self.centre
        return (
            (1.0, self.median, self.half_range + abs(fixed.get(1, self.median) - self.median)),
            (0.0, self.centre, (self.spread * self.spread + shift * shift) ** 0.5),
        )

    def _location_starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Try mu on each value of a short sample, as a small fixed sigma makes a peak at many."""
        values = self.sample.values
        if 1 in fixed or 2 not in fixed or values.shape[-1] > _SHORT_SIZE:
            return ()
        return [(1.0, plain(column) + 0 * self.spread, fixed[2]) for column in values.T]

    def solve(self, fixed: Fixed) -> Solution:
        """Search in 1 / df, and report df."""
        found = super().solve(_inverted(fixed))
        inverse, (with_mu, with_sigma, others) = found.values[0], found.correlations
        df = fixed.get(0, where(inverse == 0, math.inf, 1 / positive(inverse)))
        error = found.errors[0] if 0 in fixed else found.errors[0] * df * df
        return Solution(
            (df, *found.values[1:]),
            (error, *found.errors[1:]),
            found.log_likelihood,
            found.converged,
            (-with_mu, -with_sigma, others),
        )

    def profile(self, solution: Solution, fixed: Fixed) -> Column:
        """Follow the estimate's own peak too. Return infinity where only the spike is left."""
        df, mu, sigma = solution.values
        held = _inverted(fixed)
        found = better(super().solve(held), self.search((1 / df, mu, sigma), held))
        return where(found.converged | (0 not in fixed), found.log_likelihood, math.inf)

    def profile_guess(self, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
        """Guess in 1 / df."""
        inverted = solution._replace(values=(1 / solution.values[0], *solution.values[1:]))
        if position > 0:
            return super().profile_guess(inverted, fixed, position, root)
        return plain(np.divide(1, super().profile_guess(inverted, fixed, position, -root)))

    def failure(self, row: int) -> str:
        """Name the spike."""
        spike = "the likelihood has no maximum, and only grows as sigma goes to 0: try fixing df"
        return self.problems.get(row, spike)

    def mean(self, values: Columns, size: Column) -> Column:
        """Return mu, or NaN where the tails are too heavy for a mean to exist."""
        return where(values[0] > 1, values[1], math.nan)

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return Student's t, with a df that is finite so that it can be sampled."""
        from scipy import stats

        return stats.t(np.minimum(values[0], 1e15), *values[1:])


def _inverted(fixed: Fixed) -> Fixed:
    return fixed | {0: 1 / fixed[0]} if 0 in fixed else fixed


def _quartiles(sample: Sample) -> list[Column]:
    if sample.weights is not None:
        weights = np.broadcast_to(sample.weights, sample.values.shape)
        weights = np.where(weights.any(axis=-1, keepdims=True), weights, 1)
        levels = [0.25, 0.5, 0.75]
        found = np.quantile(sample.values, levels, -1, weights=weights, method="inverted_cdf")
        return [plain(quartile) for quartile in found]
    ordered = np.sort(sample.values)
    count = ordered.shape[-1]
    return [plain(ordered[..., count * quarter // 4]) for quarter in (1, 2, 3)]
