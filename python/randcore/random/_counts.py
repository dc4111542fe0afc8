"""The generator's distributions of counts."""

from typing import Any

import numpy as np
from numpy import int64
from numpy.random import Generator as NumPy
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core
from randcore.random import _arguments
from randcore.random._arguments import output
from randcore.random._base import PLAIN, PLAIN_INTEGER, Methods, typed_as
from randcore.random._engine import largest_gamma

_kernels = _core.random
_LARGEST = 1e15  # The kernels count in doubles, which are whole numbers only up to 9e15.


class CountMethods(Methods):
    """Poisson, binomial, negative binomial and multinomial draws."""

    @typed_as(NumPy.poisson)
    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        """Draw exact Poisson counts with mean `lam`, which is at most 1e15."""
        if type(lam) in PLAIN and 0.0 <= lam <= _LARGEST:
            return _kernels.poisson(self._source, lam, output(size, int64))
        return self._draw(_kernels.poisson, size, int64, lam=_up_to("lam", lam, _LARGEST))

    @typed_as(NumPy.binomial)
    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        """Draw the number of successes in `n` trials, which are at most 1e15."""
        if type(n) in PLAIN_INTEGER and type(p) in PLAIN and 0 <= n <= 10**15 and 0.0 <= p <= 1.0:
            return _kernels.binomial(self._source, n, p, output(size, int64))
        return self._draw(_kernels.binomial, size, int64, n=_trials(n), p=_up_to("p", p, 1))

    @typed_as(NumPy.negative_binomial)
    def negative_binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        """Draw the number of failures before `n` successes; `n` need not be whole."""
        if type(n) in PLAIN and type(p) in PLAIN and 0.0 < n < 1e7 and 1e-7 < p <= 1.0:
            return _kernels.negative_binomial(self._source, n, p, output(size, int64))
        n, largest = _arguments.positive("n", n)
        p, _ = _arguments.positive("p", _up_to("p", p, 1))
        # The Poisson mean is a gamma times (1 - p) / p.
        if largest_gamma(largest) > _LARGEST * _kernels.extent(p)[0]:
            _arguments.common_shape(None, n=n, p=p)
            fits = largest_gamma(n * (1 - p)) <= _LARGEST * p
            _checks.require("p", p, fits, "large enough for n to keep the counts below 1e15")
        return self._draw(_kernels.negative_binomial, size, int64, n=n, p=p)

    @typed_as(NumPy.multinomial)
    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        """Share out `n` trials among categories, which lie along the last axis of `pvals`.

        As in NumPy, the last category gets whatever probability the others leave.
        """
        chances = _checks.floats("pvals", pvals)
        if type(n) in PLAIN_INTEGER and 0 <= n <= 10**15 and chances.ndim == 1 and size is None:
            least, greatest, total = _kernels.extent(chances)
            if least >= 0 and greatest <= 1 and 0 < total <= 1 + 1e-12:
                return _kernels.multinomial(self._source, n, chances, np.empty(len(chances), int64))
        chances = _up_to("pvals", chances, 1)
        if chances.ndim == 0 or chances.shape[-1] == 0:
            raise ValueError(f"pvals has shape {chances.shape}, but needs at least one category")
        if chances.ndim == 1:
            others = _kernels.extent(chances[:-1])[2]
        else:
            others = chances[..., :-1].sum(axis=-1).max(initial=0)
        if others > 1 + 1e-12:
            raise ValueError(
                f"pvals sums to {others} without its last entry, but must sum to 1: divide it by "
                "its sum, as float64"
            )
        rows = _checks.shape_of(size)
        if type(n) not in PLAIN_INTEGER or not 0 <= n <= 10**15 or chances.ndim > 1:
            n = _trials(n)
            rows = _arguments.common_shape(
                None if size is None else rows, n=n, pvals=chances[..., 0]
            )
        out = np.empty((*rows, chances.shape[-1]), int64)
        return _kernels.multinomial(self._source, n, chances, out)


def _up_to(name: str, values: ArrayLike, limit: float) -> NDArray[np.float64]:
    array = _checks.floats(name, values)
    least, greatest, _ = _kernels.extent(array)
    if not (least >= 0 and greatest <= limit):
        _checks.require(name, array, (array >= 0) & (array <= limit), f"from 0 to {limit:g}")
    return array


def _trials(n: Any) -> NDArray[np.float64]:
    return _up_to("n", _arguments.whole_numbers("n", n), _LARGEST)
