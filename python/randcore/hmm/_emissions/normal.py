"""Normal emissions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from randcore.hmm._emissions.base import Constraints, Path
from randcore.hmm._emissions.numeric import LARGEST, LEAST_SIGMA, Numeric, sums
from randcore.hmm._parameters import Floats, ratios
from randcore.random import Generator


@dataclass(frozen=True, eq=False, init=False)
class Normal(Numeric):
    """Each state emits normal values.

    Parameters
    ----------
    mu : array of shape (states,) or (states, columns)
        Each state's mean. Columns are independent, given the state.
    sigma : float or array
        The standard deviation: one for all, or one for each mean.
    columns : list of str, optional
        The columns' names, by which they are found in a table.

    Examples
    --------
    >>> rc.hmm.Normal([0, 3], 0.5).sigma
    array([0.5, 0.5])
    """

    kind = "normal"
    parameters = ("mu", "sigma")
    _segment_model = "normal"
    _n_statistics = 2
    mu: Floats
    sigma: Floats

    def __init__(
        self, mu: ArrayLike, sigma: ArrayLike, *, columns: Iterable[object] | None = None
    ) -> None:
        self._set(columns, mu=(mu, -LARGEST, LARGEST), sigma=(sigma, LEAST_SIGMA, LARGEST))

    @classmethod
    def _from_moments(cls, means: Floats, variances: Floats) -> Self:
        return cls(means, np.sqrt(variances))

    def _refit(self, statistics: Floats, constraints: Constraints) -> Self:
        weights, deviations, squares = sums(statistics)
        shifts = ratios(deviations, weights, 0) * ("mu" not in constraints.fixed)
        variances = ratios(squares, weights, self.sigma**2) - shifts**2
        return self._bounded(self.mu + shifts, np.sqrt(np.maximum(variances, 0)), constraints)

    def _offset(self, other: Self) -> Floats:
        return np.array([other.mu - self.mu, other.sigma - self.sigma]) / (2 * self.sigma)

    def _moved(self, offset: Floats, constraints: Constraints) -> Self:
        mu, sigma = [self.mu, self.sigma] + offset * (2 * self.sigma)
        return self._bounded(mu, sigma, constraints)

    def _bounded(self, mu: Floats, sigma: Floats, constraints: Constraints) -> Self:
        # Raising a sigma that starts below the floor could lower the likelihood.
        least = np.minimum(constraints.min_sigma, self.sigma)
        return self._with(mu=mu.clip(-LARGEST, LARGEST), sigma=sigma.clip(least, LARGEST))

    def _draw(self, states: Path, generator: Generator) -> Any:
        means = self.mu[states]
        return means + self.sigma[states] * generator.standard_normal(means.shape)
