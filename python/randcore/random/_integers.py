"""The bounds, dtypes and broadcasting of `Generator.integers` and `Generator.roll`."""

from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from randcore import _checks, _core
from randcore.random import _arguments
from randcore.random._arguments import new_array

_kernels = _core.random
_TWOS_COMPLEMENT = 2**64 - 1
_MOST_SIDES = 2**31 - 1


def integers(
    source: object, low: Any, high: Any, size: Any, dtype: DTypeLike, endpoint: bool
) -> Any:
    """Draw integers of `dtype` between bounds that may be arrays."""
    scalar_type, least, most = _limits(dtype)  # type: ignore[arg-type]
    if type(low) is not int or type(high) is not int:
        if not (isinstance(low, int | np.integer) and isinstance(high, int | np.integer)):
            low, high = _arguments.whole_numbers("low", low), _arguments.whole_numbers("high", high)
            if low.ndim or high.ndim:
                return _between_arrays(source, low, high, size, dtype, endpoint)
        low, high = int(low), int(high)
    last = high if endpoint else high - 1
    if not least <= low <= last <= most:  # Raises, unless no value is wanted.
        return _between_arrays(source, np.array(low), np.array(high), size, dtype, endpoint)
    if size is None:
        value = low + _kernels.integers(source, 0, last - low, None)
        return dtype(value) if dtype is int or dtype is bool else scalar_type(value)
    out = new_array(size, scalar_type)
    return _kernels.integers(source, low & _TWOS_COMPLEMENT, last & _TWOS_COMPLEMENT, out)


def roll(source: object, sides: Any, size: Any) -> Any:
    """Roll dice whose number of sides may be an array."""
    if type(sides) is not int or not 1 <= sides <= _MOST_SIDES:
        sides = _arguments.whole_numbers("sides", sides)
        _checks.require("sides", sides, (sides >= 1) & (sides <= _MOST_SIDES), "1 to 2**31 - 1")
        if sides.ndim:
            out = _arguments.broadcast_output(size, np.int64, sides=sides)
            _arguments.fill_by_parts(partial(_roll_each, source), np.float64, out, sides)
            return out
    return _kernels.roll(source, int(sides), None if size is None else new_array(size, np.int64))


def _roll_each(source: object, sides: NDArray[Any], out: NDArray[Any]) -> None:
    _kernels.unit_doubles(source, out)
    out[out == 0] = 1
    np.ceil(sides * out, out=out)


@cache
def _limits(dtype: Any) -> tuple[type[Any], int, int]:
    """Return an integer dtype's scalar type, and its least and greatest values."""
    dtype = np.dtype(dtype)
    if dtype.kind not in "biu" or not dtype.isnative:
        raise TypeError(f"dtype is {dtype}, but must be a native integer or bool type")
    if dtype.kind == "b":
        return dtype.type, 0, 1
    return dtype.type, np.iinfo(dtype).min, np.iinfo(dtype).max


def _between_arrays(
    source: object,
    low: NDArray[Any],
    high: NDArray[Any],
    size: Any,
    dtype: Any,
    endpoint: bool,
) -> NDArray[Any]:
    out = _arguments.broadcast_output(size, dtype, low=low, high=high)
    if out.size == 0:
        return out
    _, least, most = _limits(dtype)
    highest = most if endpoint else most + 1
    _checks.require("low", low, low >= least, f"at least {least} for {out.dtype}")
    _checks.require("high", high, high <= highest, f"at most {highest} for {out.dtype}")
    if endpoint:
        _checks.require("high", high, high >= low, "at least low")
    else:
        _checks.require("high", high, high > low, "above low")
    bounds = [
        np.asarray(bound & _TWOS_COMPLEMENT, np.uint64) if bound.dtype == object else bound
        for bound in (low, high)
    ]
    kernel = partial(_kernels.integers_each, source, endpoint)
    _arguments.fill_by_parts(kernel, np.uint64, out, *bounds)
    return out
