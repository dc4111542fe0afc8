"""R's rules for the number of draws and for parameters, checked before the engine is touched."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from randcore import _checks, _core

_LARGEST = sys.float_info.max
# Half of a parameter that is at least this is still positive.
_LEAST = sys.float_info.min


class Domain(NamedTuple):
    """The values that a parameter may take, both ends included."""

    low: float
    high: float
    rule: str
    whole: bool = False


FINITE = Domain(-_LARGEST, _LARGEST, "finite")
NOT_NEGATIVE = Domain(0, _LARGEST, "finite and not negative")
POSITIVE = Domain(_LEAST, _LARGEST, "finite and positive")
POSITIVE_OR_INFINITE = Domain(_LEAST, math.inf, "positive")
PROBABILITY = Domain(0, 1, "from 0 to 1")
POSITIVE_PROBABILITY = Domain(_LEAST, 1, "above 0 and at most 1")
MEAN_COUNT = Domain(0, 1e18, "from 0 to 1e18")
SHAPE = Domain(0, 1e150, "from 0 to 1e150")
TRIALS = Domain(0, 2**53, "a whole number from 0 to 2**53", whole=True)
# Above this, R gives up its algorithms for a slow quantile function.
COUNT = Domain(0, 2**31 - 2, "a whole number from 0 to 2**31 - 2", whole=True)


def parameter(name: str, value: Any, domain: Domain, draws: int) -> Any:
    """Return one number, or a contiguous row of doubles for the kernel to recycle."""
    low, high, rule, whole = domain
    plain = type(value) is int or (type(value) is float and (not whole or value.is_integer()))
    if plain and low <= value <= high:
        return value
    array = _checks.floats(name, value)
    if array.ndim > 1 or (array.size == 0 and draws):
        raise ValueError(f"{name} has shape {array.shape}, but must be a number or a row of them")
    least, greatest, _ = _core.random.extent(array)
    if not (low <= least and greatest <= high):
        _checks.require(name, array, (low <= array) & (array <= high), rule)
    if whole:
        _checks.require(name, array, array == np.floor(array), rule)
    return array if array.ndim else float(array)


def aligned(first: Any, second: Any, draws: int) -> tuple[Any, Any]:
    """Recycle two parameters to one length, so that a formula can combine them."""
    if np.ndim(first) and np.ndim(second) and len(first) != len(second):
        return np.resize(first, draws), np.resize(second, draws)
    return first, second


def whole(name: str, value: Any) -> int:
    """Return a count, which in R is often a float such as 1e6, and loses any fraction."""
    if isinstance(value, float | np.floating) and math.isfinite(value):
        value = math.floor(value)
    return _checks.integer(name, value, 0, _checks.MOST_VALUES)


def draws(n: Any, name: str = "n") -> int:
    """Return the number of draws: `n`, or its length if it is a vector of several values."""
    if type(n) is int and 0 <= n <= _checks.MOST_VALUES:
        return n
    given = np.asarray(n)
    return whole(name, given.item()) if given.size == 1 else given.size
