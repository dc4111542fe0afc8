"""R's `runif`, `rnorm`, `rexp` and `sample`, number for number."""

import math
from collections.abc import Callable
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core
from randcore.random import _arguments
from randcore.random._base import PLAIN
from randcore.random._engine import LARGEST_EXPONENTIAL, LARGEST_NORMAL
from randcore.random._mt19937 import MT19937

_kernels = _core.r_random
_LARGEST_POPULATION = 4_500_000_000_000_000  # R's own limit


class RStream:
    """The numbers that R (3.6.0 or later, with its default `RNGkind`) gives after `set.seed`.

    The methods take R's argument names, recycle vector parameters as R does, and may be mixed in
    any order. Where R would return NaN with a warning, they raise an error.

    Parameters
    ----------
    seed : int, optional
        As given to `set.seed`. By default, entropy from the operating system.

    Attributes
    ----------
    bit_generator : MT19937
        The engine, whose `state` can be saved and restored.

    Examples
    --------
    >>> r = rc.RStream(1)
    >>> r.sample(10)
    array([ 9,  4,  7,  1,  2,  5,  3, 10,  6,  8])
    """

    def __init__(self, seed: float | None = None) -> None:
        self.bit_generator = MT19937(seed, like="r")

    def runif(self, n: Any, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> NDArray[np.float64]:
        """Draw `n` uniforms between `min` and `max`."""
        count = _count(n)
        if _moderate(min) and _moderate(max) and min < max:
            return self._draw(_core.random.unit_doubles, count, float(min), float(max) - float(min))
        low, high = _recycled("min", min, count)[0], _recycled("max", max, count)[0]
        _arguments.interval("min", low, "max", high)
        return self._draw(_core.random.unit_doubles, count, low, high - low)

    def rnorm(self, n: Any, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> NDArray[np.float64]:
        """Draw `n` normals."""
        count = _count(n)
        if _moderate(mean) and _moderate(sd) and sd > 0:
            return self._draw(_kernels.r_normal, count, float(mean), float(sd))
        means, largest_mean = _recycled("mean", mean, count)
        sds, largest_sd = _recycled("sd", sd, count, signed=False)
        _arguments.within_range("mean and sd", largest_mean + LARGEST_NORMAL * largest_sd)
        return self._draw(_kernels.r_normal, count, means, sds)

    def rexp(self, n: Any, rate: ArrayLike = 1.0) -> NDArray[np.float64]:
        """Draw `n` exponentials with mean `1 / rate`."""
        count = _count(n)
        if _moderate(rate) and rate > 1e-300:
            return self._draw(_kernels.r_exponential, count, 0.0, 1 / float(rate))
        rates = _checks.floats("rate", rate)
        _checks.require("rate", rates, rates > 0, "positive")
        _arguments.within_range("rate", LARGEST_EXPONENTIAL / float(rates.min(initial=1)))
        scales, _ = _recycled("rate", 1 / rates, count)
        return self._draw(_kernels.r_exponential, count, 0.0, scales)

    def sample(
        self,
        x: Any,
        size: float | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Draw `size` of the items of `x`, by default all of them, with weights `prob` if given.

        As in R, a single number `x` of at least 1 stands for 1, 2, ..., `x`, even inside a list.
        """
        items, n = _population(x)
        count = n if size is None else _whole("size", size)
        weights = None if prob is None else _arguments.weights("prob", prob)
        if weights is not None and len(weights) != n:
            raise ValueError(f"prob has {len(weights)} entries, but x has {n}")
        available = n if weights is None else np.count_nonzero(weights)
        _arguments.enough_items(count, available, replace)
        indices = np.empty(count, np.int64)
        _kernels.r_sample(self.bit_generator._source, n, bool(replace), weights, indices)
        if items is not None:
            return items[indices]
        indices += 1
        return indices

    def __repr__(self) -> str:
        return "<randcore.RStream>"

    def _draw(
        self, kernel: Callable[..., Any], count: int, offset: Any, scale: Any
    ) -> NDArray[np.float64]:
        """Return `offset + scale * draw`. Where the scale is 0, R draws nothing."""
        source = self.bit_generator._source
        if type(scale) is float or scale.all():
            kernel(source, values := np.empty(count))
        else:
            varies, values = np.broadcast_to(scale != 0, count), np.zeros(count)
            values[varies] = kernel(source, np.empty(np.count_nonzero(varies)))
        if type(scale) is not float or scale != 1:
            values *= scale
        if type(offset) is not float or offset != 0:
            values += offset
        return values


def _moderate(value: Any) -> TypeGuard[float]:
    """Tell whether a parameter is one plain number, too small to overflow a draw."""
    return type(value) in PLAIN and -1e300 < value < 1e300


def _whole(name: str, value: Any) -> int:
    """Return a count, which in R is often a float such as 1e6, and loses any fraction."""
    if isinstance(value, float | np.floating) and math.isfinite(value):
        value = math.floor(value)
    return _checks.integer(name, value, 0, _checks.MOST_VALUES)


def _count(n: Any) -> int:
    """Return the number of draws: `n`, or its length if it is a vector of several values."""
    if type(n) is int and 0 <= n <= _checks.MOST_VALUES:
        return n
    given = np.asarray(n)
    return _whole("n", given.item()) if given.size == 1 else given.size


def _recycled(
    name: str, values: ArrayLike, count: int, signed: bool = True
) -> tuple[NDArray[np.float64], float]:
    """Return a parameter as one number, or repeated to length `count`, and its largest size."""
    array, largest = _arguments.finite(name, values, signed)
    if array.ndim > 1 or (array.size == 0 and count):
        raise ValueError(f"{name} has shape {array.shape}, but must be a number or a row of them")
    return (np.resize(array, count) if array.ndim else array), largest


def _population(x: Any) -> tuple[NDArray[Any] | None, int]:
    """Return the items to sample (None for 1 to n), and their number."""
    if type(x) is int and 1 <= x <= _LARGEST_POPULATION:
        return None, x
    items = np.atleast_1d(x)
    if items.dtype == object and np.ndim(x) == 0 and not isinstance(x, int):
        raise TypeError(f"x is a {type(x).__name__}, but must be a number, a list or an array")
    if items.ndim > 1:
        raise ValueError(f"x has shape {items.shape}: flatten it with order='F', as R does")
    if len(items) == 1 and (isinstance(x, int) or items.dtype.kind in "iuf") and items[0] >= 1:
        n = int(_arguments.whole_numbers("x", items[0]))
        return None, _checks.integer("x", n, high=_LARGEST_POPULATION)
    return items, len(items)
