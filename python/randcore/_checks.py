"""Argument checks whose errors name the argument, its value and the remedy."""

import math
import operator
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Size: TypeAlias = int | tuple[int, ...] | None

# As doubles, 800 GB. A system that grants memory lazily would not refuse more until it ran out.
MOST_VALUES = 10**11
_FLAGS = (int, np.bool_, np.integer, type(None))


def integer(name: str, value: Any, low: int | None = None, high: int | None = None) -> int:
    """Return `value` as an int, which must lie from `low` to `high`, both included."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r:.60}, but must be an integer") from None
    if low is not None and number < low:
        raise ValueError(f"{name} is {number}, but must be at least {low}")
    if high is not None and number > high:
        raise ValueError(f"{name} is {number}, but must be at most {high}")
    return number


def number(name: str, value: Any, low: float = -math.inf) -> float:
    """Return `value` as a float, which must be finite and at least `low`."""
    if type(value) is not float:
        if isinstance(value, bool | None) or np.iterable(value):
            raise TypeError(f"{name} is {value!r:.60}, but must be a number")
        value = float(floats(name, value))
    if not (math.isfinite(value) and value >= low):
        rule = {-math.inf: "finite", 0: "finite and not negative"}.get(low, f"finite, from {low:g}")
        raise ValueError(f"{name} is {value}, but must be {rule}")
    return float(value)


def probability(name: str, value: Any) -> float:
    """Return `value` as a float, which must lie strictly between 0 and 1."""
    share = number(name, value)
    if not 0 < share < 1:
        raise ValueError(f"{name} is {value}, but must be a number between 0 and 1")
    return share


def flag(name: str, value: Any) -> bool:
    """Return `value` as a bool. Text such as "no" is refused, since it would count as true."""
    if not isinstance(value, _FLAGS):
        raise TypeError(f"{name} is {value!r:.60}, but must be True or False")
    return bool(value)


def function(name: str, value: object) -> None:
    """Raise a TypeError unless `value` can be called."""
    if not callable(value):
        raise TypeError(f"{name} is {value!r:.60}, but must be a function")


def fits_in_memory(name: str, count: int) -> None:
    """Refuse an argument that holds, or asks for, more than `MOST_VALUES` values."""
    if count > MOST_VALUES:
        raise ValueError(
            f"{name} comes to {count:,} values, but the limit is {MOST_VALUES:,}; work in parts"
        )


def shape_of(size: Any) -> tuple[int, ...]:
    """Return the shape that a `size` argument asks for, which is () for None."""
    if size is None:
        return ()
    if type(size) is int and 0 <= size <= MOST_VALUES:
        return (size,)
    lengths = size if np.iterable(size) else (size,)
    shape = tuple([integer("size", length, low=0) for length in lengths])
    fits_in_memory("size", math.prod(shape))
    return shape


def one_of(name: str, value: object, options: Collection[str]) -> str:
    """Return `value`, which must be one of `options`."""
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} is {value!r:.60}, but must be one of {listed}")
    return value


def floats(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Return `values` as a contiguous float64 array of the same shape, copying only if needed.

    Masked values become NaN.
    """
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biufO" and array.size <= MOST_VALUES:
            if array is not values and isinstance(values, np.ndarray) and np.ma.is_masked(values):
                array = np.where(np.ma.getmaskarray(values), np.nan, array)
            array = np.asarray(array, dtype=np.float64, order="C")
            return array if array.flags.aligned else array.copy()
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must be real numbers: {error}") from None
    fits_in_memory(name, array.size)
    raise TypeError(f"{name} has dtype {array.dtype}, but must be real numbers")


def whole(name: str, values: ArrayLike) -> NDArray[np.int64]:
    """Return positions or other whole numbers, which must not be negative, as int64."""
    if type(values) is np.ndarray and values.dtype.kind == "i":
        fits_in_memory(name, values.size)
        array, valid = values, values >= 0
    else:
        array = floats(name, values)
        valid = (array >= 0) & (array <= 2**53) & (array == np.floor(array))
    require(name, array, valid, "a whole number, and not negative")
    return array.astype(np.int64)


def ranges(name: str, pairs: Any, count: int) -> NDArray[np.float64]:
    """Return `count` rows of (low, high), from one pair or from one for each row.

    None is an open end, or a pair of open ends.
    """
    given = (None, None) if pairs is None else pairs
    if isinstance(given, np.ndarray) and given.dtype != object:
        given = floats(name, given)
    elif isinstance(given, list | tuple) and any(map(np.iterable, given)):
        given = [(None, None) if pair is None else pair for pair in given]
    ends = np.array(given, dtype=object)
    if ends.shape not in {(2,), (count, 2)} or any(map(np.iterable, ends.flat)):
        several = f", or {count} such pairs" if count > 1 else ""
        raise ValueError(f"{name} is {pairs!r:.60}, but must be a pair (low, high){several}")
    box = floats(name, np.where(np.equal(ends, None), [-np.inf, np.inf], ends))  # type: ignore[call-overload]
    if not (box[..., 0] < box[..., 1]).all():
        raise ValueError(f"{name} is {pairs!r:.60}, but must be (low, high) with low below high")
    return np.broadcast_to(box, (count, 2))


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
