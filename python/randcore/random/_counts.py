"""The generator's distributions of counts. The core checks their parameters."""

from typing import Any

from numpy.random import Generator as NumPy

from randcore import _core
from randcore.random._base import Methods, typed_as

_kernels = _core.random


class CountMethods(Methods):
    """Poisson, binomial, negative binomial and geometric draws."""

    @typed_as(NumPy.poisson)
    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        """Draw exact Poisson counts with mean `lam`, which is at most 1e15."""
        return _kernels.poisson(self._source, lam, size)

    @typed_as(NumPy.binomial)
    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        """Draw the number of successes in `n` trials, which are at most 1e15."""
        return _kernels.binomial(self._source, n, p, size)

    @typed_as(NumPy.negative_binomial)
    def negative_binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        """Draw the number of failures before `n` successes; `n` need not be whole."""
        return _kernels.negative_binomial(self._source, n, p, size)

    @typed_as(NumPy.geometric)
    def geometric(self, p: Any, size: Any = None) -> Any:
        """Draw the number of trials up to and including the first success."""
        return _kernels.geometric(self._source, p, size)
