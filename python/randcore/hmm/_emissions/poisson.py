"""Poisson emissions."""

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


@dataclass(frozen=True, eq=False, init=False)
class Poisson(Numeric):
    """Each state emits Poisson counts.

    Parameters
    ----------
    rate : array of shape (states,) or (states, columns)
        Each state's mean count. A state of rate 0 emits only zeros.
    columns : list of str, optional
        The columns' names, by which they are found in a table.

    Examples
    --------
    >>> len(rc.hmm.Poisson([0.1, 4, 20]))
    3
    """

    kind = "poisson"
    parameters = ("rate",)
    _segment_model = "poisson"
    _n_statistics = 1
    _most = LARGEST_COUNT
    rate: Floats

    def __init__(self, rate: ArrayLike, *, columns: Iterable[object] | None = None) -> None:
        self._set(columns, rate=(rate, 0, LARGEST_COUNT))

    @classmethod
    def _from_moments(cls, means: Floats, variances: Floats) -> Self:
        return cls(_parameters.above_zero(means))

    def _refit(self, statistics: Floats, constraints: Constraints) -> Self:
        weights, counts = sums(statistics)
        means = _parameters.ratios(counts, weights, self.rate)
        return self._with(rate=_parameters.floored(means, self.rate))

    def _offset(self, other: Self) -> Floats:
        return _parameters.root_offset(self.rate, other.rate)

    def _moved(self, offset: Floats, constraints: Constraints) -> Self:
        return self._with(rate=np.minimum(_parameters.root_moved(self.rate, offset), LARGEST_COUNT))

    def _draw(self, states: Path, generator: Generator) -> Any:
        return generator.poisson(self.rate[states])
