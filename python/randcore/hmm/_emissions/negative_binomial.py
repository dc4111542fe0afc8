"""Negative binomial emissions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from randcore.hmm import _parameters
from randcore.hmm._emissions.base import Constraints, Path
from randcore.hmm._emissions.numeric import LARGEST_COUNT, Numeric, sums
from randcore.hmm._parameters import Floats
from randcore.random import Generator

_LEAST_FITTED, _LARGEST = 1e-10, 1e10
# A start that is all but Poisson would take many steps to leave.
_LEAST_EXCESS = 0.1


@dataclass(frozen=True, eq=False, init=False)
class NegativeBinomial(Numeric):
    """Each state emits counts that vary more than Poisson's: by ``mu + dispersion * mu**2``.

    Parameters
    ----------
    mu : array of shape (states,) or (states, columns)
        Each state's mean count. Columns are independent, given the state.
    dispersion : float or array
        One for all, or one for each mean. It is 1 / size in R's terms, and 0 gives Poisson counts.
    columns : list of str, optional
        The columns' names, by which they are found in a table.

    Examples
    --------
    >>> rc.hmm.NegativeBinomial([15, 30, 45], 0.05).dispersion
    array([0.05, 0.05, 0.05])
    """

    kind = "negative_binomial"
    parameters = ("mu", "dispersion")
    _segment_model = "poisson"
    _n_statistics = 3
    _most = LARGEST_COUNT
    mu: Floats
    dispersion: Floats

    def __init__(
        self, mu: ArrayLike, dispersion: ArrayLike, *, columns: Iterable[object] | None = None
    ) -> None:
        self._set(columns, mu=(mu, 0, LARGEST_COUNT), dispersion=(dispersion, 0, _LARGEST))

    @classmethod
    def _from_moments(cls, means: Floats, variances: Floats) -> Self:
        mu = _parameters.above_zero(means)
        excess = np.maximum(variances / mu - 1, _LEAST_EXCESS)
        return cls(mu, (excess / mu).clip(_LEAST_FITTED, _LARGEST))

    def _refit(self, statistics: Floats, constraints: Constraints) -> Self:
        """Set the means, and take a Newton step of at most 1 in each dispersion's logarithm."""
        weights, counts, digammas, trigammas = sums(statistics)
        mu = self.mu
        if "mu" not in constraints.fixed:
            mu = _parameters.floored(_parameters.ratios(counts, weights, mu), mu)
        size = 1 / np.maximum(self.dispersion, _LEAST_FITTED)
        surplus = (weights * mu - counts) / (size + mu)
        slope = size * (digammas - weights * np.log1p(mu / size) + surplus)
        curvature = slope + size**2 * (trigammas + (weights * mu / size - surplus) / (size + mu))
        step = _parameters.ratios(slope, np.maximum(-curvature, np.abs(slope)), 0)
        return self._bounded(mu, self.dispersion * np.exp(-step))

    def _offset(self, other: Self) -> Floats:
        deviation = np.sqrt(self.mu + self.dispersion * self.mu**2)
        shifts = _parameters.ratios(other.mu - self.mu, 2 * deviation, 0)
        return np.array([shifts, np.log(other._inflation() / self._inflation()) / 4])

    def _moved(self, offset: Floats, constraints: Constraints) -> Self:
        deviation = np.sqrt(self.mu + self.dispersion * self.mu**2)
        mu = (self.mu + 2 * deviation * offset[0]).clip(self.mu / 10, LARGEST_COUNT)
        excess = self._inflation() * np.exp(np.minimum(4 * offset[1], 10)) - 1
        dispersion = _parameters.ratios(excess, mu, self.dispersion)
        return self._bounded(mu, np.maximum(dispersion, self.dispersion / 10))

    def _inflation(self) -> Floats:
        return 1 + self.dispersion * self.mu

    def _bounded(self, mu: Floats, dispersion: Floats) -> Self:
        least = np.minimum(self.dispersion, _LEAST_FITTED)
        mu = _parameters.floored(mu, self.mu)
        return self._with(mu=mu, dispersion=dispersion.clip(least, _LARGEST))

    def _draw(self, states: Path, generator: Generator) -> Any:
        dispersion = np.maximum(self.dispersion[states], 1e-30)
        return generator.poisson(generator.gamma(1 / dispersion, dispersion * self.mu[states]))
