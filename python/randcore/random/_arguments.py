"""Checks and shapes the arguments of a draw, before the engine is touched."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from randcore import _checks, _core
from randcore._checks import shape_of

Doubles: TypeAlias = NDArray[np.float64]
Shape: TypeAlias = tuple[int, ...]

_PICKED_AT_ONCE = 8192
_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def output(size: Any, dtype: DTypeLike = np.float64) -> NDArray[Any] | None:
    """Return an unfilled array of shape `size`, or None where a single value is wanted."""
    if size is None:
        return None
    try:
        return np.empty(size, dtype)
    except (TypeError, ValueError, MemoryError):
        return np.empty(shape_of(size), dtype)  # The same mistake, in words that name `size`.


def float_output(size: Any, dtype: DTypeLike, out: Any) -> NDArray[Any]:
    """Return the array that `size`, `dtype` and `out` ask for."""
    dtype = np.dtype(dtype)
    if dtype not in _FLOATS:
        raise TypeError(f"dtype is {dtype}, but must be float64 or float32")
    if out is None:
        return np.empty(shape_of(size), dtype)
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        found = getattr(out, "dtype", type(out).__name__)
        raise TypeError(f"out is {found}, but must be an array of {dtype}, to match dtype")
    if not (out.flags.forc and out.flags.behaved):
        raise ValueError("out must be contiguous, aligned and writable")
    if size is not None and out.shape != shape_of(size):
        raise ValueError(f"size is {size}, but must match the shape of out, {out.shape}")
    return out


def common_shape(wanted: Shape | None, /, **parameters: NDArray[Any]) -> Shape:
    """Return the shape that the parameters broadcast to, which must fit in `wanted` if given."""
    try:
        shape = np.broadcast(*parameters.values()).shape
        if wanted in (None, shape):
            return shape
        if wanted is not None and np.broadcast_shapes(shape, wanted) == wanted:
            return wanted
    except ValueError:
        pass
    shapes = " and ".join(f"{name} has shape {a.shape}" for name, a in parameters.items() if a.ndim)
    goal = "one shape" if wanted is None else f"size {wanted}"
    raise ValueError(f"{shapes}, which cannot be broadcast to {goal}")


def broadcast_output(size: Any, dtype: DTypeLike, /, **parameters: NDArray[Any]) -> NDArray[Any]:
    """Return an unfilled array of shape `size`, or else of the parameters' common shape."""
    return np.empty(common_shape(None if size is None else shape_of(size), **parameters), dtype)


def finite(name: str, values: ArrayLike, signed: bool = True) -> tuple[Doubles, float]:
    """Return `values` as finite floats, not negative unless `signed`, and the largest in size."""
    array = _checks.floats(name, values)
    low, high, _ = _core.random.extent(array)
    if not (high < np.inf and (low > -np.inf if signed else low >= 0)):
        rule = "finite" if signed else "finite and not negative"
        _checks.require(name, array, np.isfinite(array) & (signed | (array >= 0)), rule)
    return array, max(high, -low, 0.0)


def interval(
    low_name: str, low: ArrayLike, high_name: str, high: ArrayLike
) -> tuple[Doubles, Doubles]:
    """Return the ends of intervals, which must be in order and of finite length."""
    (lows, largest_low), (highs, largest_high) = finite(low_name, low), finite(high_name, high)
    if lows.shape != highs.shape:
        common_shape(None, **{low_name: lows, high_name: highs})
    if np.count_nonzero(highs < lows):
        _checks.require(high_name, highs, highs >= lows, f"at least {low_name}")
    if largest_low + largest_high == np.inf:
        within_range(f"{low_name} and {high_name}", 2 * float(np.max(highs / 2 - lows / 2)))
    return lows, highs


def within_range(names: str, reach: float, limit: float = sys.float_info.max) -> None:
    """Refuse parameters with which a draw could be as large as `reach`, if that overflows."""
    if reach > limit:
        raise ValueError(f"with this {names} a draw could overflow: work in larger units")


def whole_numbers(name: str, values: Any) -> NDArray[Any]:
    """Return `values` as an array of integers, with Python's own where NumPy's are too small."""
    array = np.asarray(values)
    if array.dtype.kind in "iu":
        return array
    approximate = _checks.floats(name, array)
    whole = np.isfinite(approximate) & (np.floor(approximate) == approximate)
    _checks.require(name, array, whole, "a whole number")
    if np.abs(approximate).max(initial=0) < 2**53:
        return approximate.astype(np.int64)
    return np.asarray(np.frompyfunc(int, 1, 1)(np.asarray(values, dtype=object)), dtype=object)


def weights(name: str, values: ArrayLike) -> Doubles:
    """Return `values` as a row of weights: finite, not negative and not all zero."""
    length = len(values) if isinstance(values, Sequence) else getattr(values, "size", 0)
    _checks.integer(f"the length of {name}", length, high=2**31 - 1)
    array, largest = finite(name, values, signed=False)
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}, but must be one-dimensional")
    if largest == 0:
        fault = "all zero" if array.size else "empty"
        raise ValueError(f"{name} is {fault}, but must include a positive weight")
    return array


def enough_items(wanted: int, available: int | np.integer[Any], replace: bool) -> None:
    """Refuse to draw from nothing, or more distinct items than can be drawn."""
    if wanted and not available:
        raise ValueError("there are no items to draw from")
    if wanted > available and not replace:
        raise ValueError(
            f"size asks for {wanted} items, but only {available} can be drawn without replace=True"
        )


def pick(
    values: NDArray[Any] | None,
    shape: Shape | None,
    draw: Callable[[NDArray[np.int64] | None], Any],
) -> Any:
    """Return rows of `values` at the indices that `draw` fills in, or the indices themselves."""
    if shape is None:
        return draw(None) if values is None else values[draw(None)]
    if values is None:
        return draw(np.empty(shape, np.int64))
    count = math.prod(shape)
    out = np.empty(shape + values.shape[1:], values.dtype)
    rows = out.reshape(count, *values.shape[1:])
    indices = np.empty(min(count, _PICKED_AT_ONCE), np.int64)
    for start in range(0, count, _PICKED_AT_ONCE):
        part = draw(indices[: count - start])
        if values.flags.c_contiguous:  # take() is quicker, but would copy other arrays whole.
            values.take(part, axis=0, out=rows[start : start + len(part)], mode="clip")
        else:
            rows[start : start + len(part)] = values[part]
    return out
