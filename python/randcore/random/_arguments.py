"""Checks and shapes the arguments of a draw, before the engine is touched."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from randcore import _checks, _core

# Array parameters and chosen values are handled this many at a time, which bounds the memory.
PART = 8192


def new_array(size: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Return an unfilled array of shape `size`."""
    try:
        return np.empty(size, dtype)
    except (TypeError, ValueError) as error:
        message = f"size is {size!r}, but must be a number of values or a tuple of them ({error})"
        raise type(error)(message) from None


def float_output(size: Any, dtype: DTypeLike, out: Any) -> NDArray[Any] | None:
    """Return the array that `size`, `dtype` and `out` ask for; None stands for one float64."""
    dtype = np.dtype(dtype)
    if dtype not in (np.float64, np.float32):
        raise TypeError(f"dtype is {dtype}, but must be float64 or float32")
    if out is None:
        if size is None and dtype == np.float64:
            return None
        return new_array(() if size is None else size, dtype)
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        found = getattr(out, "dtype", type(out).__name__)
        raise TypeError(f"out is {found}, but must be an array of {dtype}, to match dtype")
    if not (out.flags.forc and out.flags.behaved):
        raise ValueError("out must be contiguous, aligned and writable")
    if size is not None and out.shape != np.broadcast_shapes(size):
        raise ValueError(f"size is {size}, but must match the shape of out, {out.shape}")
    return out


def broadcast_output(size: Any, dtype: DTypeLike, **parameters: NDArray[Any]) -> NDArray[Any]:
    """Return an unfilled array of shape `size`, or else of the parameters' common shape."""
    out = None if size is None else new_array(size, dtype)
    try:
        shape = np.broadcast(*parameters.values(), 0 if out is None else out).shape
    except ValueError:
        shape = None
    if shape is None or (out is not None and out.shape != shape):
        shapes = " and ".join(f"{name} has shape {a.shape}" for name, a in parameters.items())
        goal = "to one shape" if out is None else f"to size {out.shape}"
        raise ValueError(f"{shapes}, which cannot be broadcast {goal}")
    return np.empty(shape, dtype) if out is None else out


def fill_by_parts(
    kernel: Callable[..., object], dtype: DTypeLike, out: NDArray[Any], *parameters: NDArray[Any]
) -> None:
    """Call `kernel(*parameters, out)` on matching contiguous parts, cast to `dtype`, in C order."""
    access: list[Any] = [["readonly"]] * len(parameters) + [["writeonly", "contig"]]
    with np.nditer(
        [*parameters, out],
        flags=["external_loop", "buffered", "zerosize_ok"],
        op_flags=access,
        op_dtypes=[dtype] * (len(parameters) + 1),
        casting="unsafe",
        order="C",
        buffersize=PART,
    ) as parts:
        for part in parts:
            kernel(*part)


def finite(name: str, values: ArrayLike, signed: bool = True) -> tuple[NDArray[np.float64], float]:
    """Return `values` as finite floats, not negative unless `signed`, and the largest in size."""
    array = _checks.floats(name, values)
    low, high, _ = _core.random.extent(array)
    if not (high < np.inf and (low > -np.inf if signed else low >= 0)):
        rule = "finite" if signed else "finite and not negative"
        _checks.require(name, array, np.isfinite(array) & (signed | (array >= 0)), rule)
    return array, max(high, -low, 0.0)


def within_range(names: str, reach: float) -> None:
    """Refuse parameters with which a draw could be as large as `reach`, if that overflows."""
    if reach > sys.float_info.max:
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


def weights(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Return `values` as a row of weights: finite, not negative and not all zero."""
    array, largest = finite(name, values, signed=False)
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}, but must be one-dimensional")
    if largest == 0:
        fault = "all zero" if array.size else "empty"
        raise ValueError(f"{name} is {fault}, but must include a positive weight")
    _checks.integer(f"the length of {name}", array.size, high=2**31 - 1)
    return array


def pick(
    values: NDArray[Any] | None, size: Any, draw: Callable[[NDArray[np.int64] | None], Any]
) -> Any:
    """Return rows of `values` at the indices that `draw` fills in, or the indices themselves."""
    if values is None:
        return draw(None if size is None else new_array(size, np.int64))
    if size is None:
        return values[draw(None)]
    out = new_array(
        size, np.dtype((values.dtype, values.shape[1:])) if values.ndim > 1 else values.dtype
    )
    count = int(np.prod(size)) if values.ndim > 1 else out.size
    rows = out.reshape(count, *values.shape[1:])
    indices = np.empty(min(count, PART), np.int64)
    for start in range(0, count, PART):
        part = draw(indices[: count - start])
        if values.flags.c_contiguous:  # take() is quicker, but would copy other arrays whole.
            values.take(part, axis=0, out=rows[start : start + PART], mode="clip")
        else:
            rows[start : start + PART] = values[part]
    return out
