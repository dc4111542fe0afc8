"""What a fitted family says about a value that has not been seen yet."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from randcore import _checks
from randcore._stored import public
from randcore._table import Displayed, Parts
from randcore.likelihood._base import Cdf
from randcore.likelihood._columns import Column, plain
from randcore.likelihood._estimates import Estimates
from randcore.likelihood._families import Family


@public
@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Displayed):
    """The distribution of one new value, allowing for the error of the estimates.

    Attributes
    ----------
    mean : float or ndarray
        The expected value at the estimates, with one for each row of a matrix or of a design.

    Examples
    --------
    >>> heads = rc.fit("HTHHTHHHTH", "bernoulli").predict(trials=50)
    >>> heads.mean, heads.interval(0.95)
    (35.0, (18.0, 47.0))
    """

    mean: Column
    _fit: Estimates
    _size: Any

    def interval(self, level: float = 0.95) -> tuple[Column, Column]:
        """Return the range that holds a new value with probability `level`, both ends included."""
        tail = (1 - _checks.probability("level", level)) / 2
        return self.quantile(tail), self.quantile(1 - tail)

    @np.errstate(all="ignore")
    def quantile(self, q: float) -> Column:
        """Return the least value that a new one does not exceed with probability `q`."""
        q, support = _checks.probability("q", q), self._model.support
        start = np.full(np.shape(self.mean), support.low if support.low >= 0 else -np.inf)
        search = _least_whole if support.whole else _least_real
        found = search(lambda x: ~(self._cdf(x) < q), start)
        known = ~np.isnan(self._cdf(found) + self.mean) & np.transpose(
            np.full(found.T.shape, self._fit._solution.converged)
        )
        return plain(np.where(known, found + 0.0, np.nan))

    @property
    def _model(self) -> Any:
        return self._fit._model

    @cached_property
    def _cdf(self) -> Any:
        model, solution, fixed = self._model, self._fit._solution, self._fit._fixed
        if isinstance(model, Family) and not model.free_count(fixed):
            return model.distribution(solution.values, self._size).cdf
        return model.predictive(solution, fixed, self._size)

    def __reduce__(self) -> tuple[Any, ...]:
        return Prediction, (self.mean, self._fit, self._size)

    def _parts(self) -> Parts:
        if np.ndim(self.mean):
            yield f"Prediction(mean={np.array2string(self.mean, precision=4, threshold=20)})"
        else:
            low, high = self.interval()
            yield f"Prediction: mean {self.mean:.6g}, 95% interval {low:.6g} to {high:.6g}"


def _least_whole(reached: Cdf, start: Any) -> Any:
    """Find the least whole number that is `reached`, by doubling and then halving."""
    below, above = start - 1, start
    while (short := ~reached(above) & (above < 2**52)).any():
        below, above = np.where(short, above, below), np.where(short, 2 * above + 1, above)
    while (above - below > 1).any():
        middle = np.ceil((below + above) / 2)
        enough = reached(middle)
        below, above = np.where(enough, below, middle), np.where(enough, middle, above)
    return above


def _least_real(reached: Cdf, start: Any) -> Any:
    """Find the least float that is `reached`, by halving the list of all floats."""

    def ranked(rank: Any) -> Any:
        return np.copysign(np.asarray(abs(rank)).view(np.float64), rank)

    top = np.float64(np.inf).view(np.int64)
    below, above = np.where(start < 0, -top, 0), np.full(start.shape, top)
    for _ in range(64):
        middle = (below >> 1) + (above >> 1) + ((below | above) & 1)
        enough = reached(ranked(middle))
        below, above = np.where(enough, below, middle), np.where(enough, middle, above)
    return ranked(above)
