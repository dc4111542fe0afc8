"""Bernoulli emissions, as in ChromHMM (Ernst and Kellis 2012)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from randcore.hmm import _parameters
from randcore.hmm._emissions.base import Constraints, Path
from randcore.hmm._emissions.numeric import Numeric, sums
from randcore.hmm._parameters import Floats
from randcore.random import Generator

_BELOW_ONE = np.nextafter(1, 0)


@dataclass(frozen=True, eq=False, init=False)
class Bernoulli(Numeric):
    """Each state emits marks that are present (1) or absent (0), independently of each other.

    Parameters
    ----------
    probabilities : array of shape (states, columns) or (states,)
        The probability that each mark is present in each state.
    columns : list of str, optional
        The marks' names, by which they are found in a table.

    Examples
    --------
    >>> rc.hmm.Bernoulli([[0.01, 0.02], [0.9, 0.7]], columns=["H3K4me3", "H3K27ac"]).columns
    ('H3K4me3', 'H3K27ac')
    """

    kind = "bernoulli"
    parameters = ("probabilities",)
    _segment_model = "poisson"
    _n_statistics = 1
    _most = 1
    probabilities: Floats

    def __init__(
        self, probabilities: ArrayLike, *, columns: Iterable[object] | None = None
    ) -> None:
        self._set(columns, probabilities=(probabilities, 0, 1))

    @classmethod
    def _from_moments(cls, means: Floats, variances: Floats) -> Self:
        return cls(0.005 + 0.99 * means)

    def _refit(self, statistics: Floats, constraints: Constraints) -> Self:
        weights, present = sums(statistics)
        return self._bounded(_parameters.ratios(present, weights, self.probabilities))

    def _offset(self, other: Self) -> Floats:
        return other._angles() - self._angles()

    def _moved(self, offset: Floats, constraints: Constraints) -> Self:
        return self._bounded(np.sin(self._angles() + offset) ** 2)

    def _angles(self) -> Floats:
        return np.asarray(np.arcsin(np.sqrt(self.probabilities)))

    def _bounded(self, estimates: Floats) -> Self:
        """Keep a probability from reaching 0 or 1, unless it was there already."""
        before = self.probabilities
        inside = np.minimum(_parameters.floored(estimates, before), _BELOW_ONE)
        return self._with(probabilities=np.where(before == 1, 1, inside))

    def _draw(self, states: Path, generator: Generator) -> Any:
        probabilities = self.probabilities[states]
        return generator.random(probabilities.shape) < probabilities
