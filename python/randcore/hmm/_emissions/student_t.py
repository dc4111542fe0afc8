"""Student's t emissions, fitted as a scale mixture of normals (Lange, Little and Taylor 1989)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from randcore.hmm._emissions.base import Constraints, Path
from randcore.hmm._emissions.numeric import LARGEST, LEAST_SIGMA, Numeric, sums
from randcore.hmm._parameters import Floats, ratios
from randcore.random import Generator

_DEFAULT_DF = 4.0


@dataclass(frozen=True, eq=False, init=False)
class StudentT(Numeric):
    """Each state emits values with heavy tails, so that an outlier needs no state of its own.

    A fit estimates one scale for all states, and keeps `df` as it is. If the states begin with
    different scales, these keep their ratios.

    Parameters
    ----------
    mu : array of shape (states,) or (states, columns)
        Each state's centre. Columns are independent, given the state.
    sigma : float or array
        The scale: one for all, or one for each centre.
    df : float or array
        The degrees of freedom. Fewer give heavier tails.
    columns : list of str, optional
        The columns' names, by which they are found in a table.

    Examples
    --------
    >>> rc.hmm.StudentT([-1, 0, 0.58], 0.1).df
    array([4., 4., 4.])
    """

    kind = "student_t"
    parameters = ("mu", "sigma", "df")
    _segment_model = "normal_mean"
    _n_statistics = 3
    mu: Floats
    sigma: Floats
    df: Floats

    def __init__(
        self,
        mu: ArrayLike,
        sigma: ArrayLike,
        df: ArrayLike = _DEFAULT_DF,
        *,
        columns: Iterable[object] | None = None,
    ) -> None:
        self._set(
            columns,
            mu=(mu, -LARGEST, LARGEST),
            sigma=(sigma, LEAST_SIGMA, LARGEST),
            df=(df, 0.1, 1e6),
        )

    @classmethod
    def _from_moments(cls, means: Floats, variances: Floats) -> Self:
        return cls(means, np.broadcast_to(np.sqrt(np.median(variances, axis=0)), means.shape))

    def _refit(self, statistics: Floats, constraints: Constraints) -> Self:
        weights, precisions, deviations, squares = sums(statistics)
        shifts = ratios(deviations, precisions, 0) * ("mu" not in constraints.fixed)
        spreads = np.maximum(squares - shifts * deviations, 0) / self.sigma**2 * (1 + 1 / self.df)
        growth = np.sqrt(ratios(spreads.sum(axis=0), weights.sum(axis=0), 1))
        return self._bounded(self.mu + shifts, growth, constraints)

    def _offset(self, other: Self) -> Floats:
        return np.array([other.mu - self.mu, other.sigma - self.sigma]) / (2 * self.sigma)

    def _moved(self, offset: Floats, constraints: Constraints) -> Self:
        mu = self.mu + 2 * self.sigma * offset[0]
        return self._bounded(mu, 1 + 2 * offset[1, 0], constraints)

    def _bounded(self, mu: Floats, growth: Floats, constraints: Constraints) -> Self:
        least = np.minimum(constraints.min_sigma / self.sigma.min(axis=0), 1)
        sigma = np.minimum(self.sigma * np.maximum(growth, least), LARGEST)
        return self._with(mu=mu.clip(-LARGEST, LARGEST), sigma=sigma)

    def _count_free(self, parameter: str) -> int:
        return {"mu": self.mu.size, "sigma": self.sigma.size // len(self), "df": 0}[parameter]

    def _draw(self, states: Path, generator: Generator) -> Any:
        df = self.df[states]
        noise = generator.standard_normal(df.shape) / np.sqrt(generator.chisquare(df) / df)
        return self.mu[states] + self.sigma[states] * noise
