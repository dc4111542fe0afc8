"""Argument checks whose errors name the argument, its value and the remedy."""

import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def integer(name: str, value: Any, low: int | None = None, high: int | None = None) -> int:
    """Return `value` as an int, which must lie from `low` to `high`, both included."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must be an integer") from None
    if low is not None and number < low:
        raise ValueError(f"{name} is {number}, but must be at least {low}")
    if high is not None and number > high:
        raise ValueError(f"{name} is {number}, but must be at most {high}")
    return number


def one_of(name: str, value: object, options: Collection[str]) -> str:
    """Return `value`, which must be one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, options))}")
    return value


def floats(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Return `values` as a contiguous float64 array of the same shape, copying only if needed.

    Masked values become NaN.
    """
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biufO":
            if array is not values and isinstance(values, np.ndarray) and np.ma.is_masked(values):
                array = np.where(np.ma.getmaskarray(values), np.nan, array)
            array = np.asarray(array, dtype=np.float64, order="C")
            return array if array.flags.aligned else array.copy()
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must be real numbers: {error}") from None
    raise TypeError(f"{name} has dtype {array.dtype}, but must be real numbers")


def require(name: str, values: ArrayLike, valid: ArrayLike, rule: str) -> None:
    """Raise a ValueError at the first place where `valid` is false.

    The message reads "weights[2] is -0.1, but weights must be " followed by `rule`.
    """
    valid = np.asarray(valid)
    if not valid.all():
        index = np.unravel_index(np.argmin(valid), valid.shape)
        place = f"[{', '.join(map(str, index))}]" if index else ""
        value = np.broadcast_to(values, valid.shape)[index]
        raise ValueError(f"{name}{place} is {value}, but {name} must be {rule}")
