"""The generator's uniform integers."""

from functools import cache
from typing import Any, overload

import numpy as np
from numpy import int64
from numpy.random import Generator as NumPy
from numpy.typing import ArrayLike, DTypeLike, NDArray

from randcore import _checks, _core
from randcore.random import _arguments
from randcore.random._arguments import output, whole_numbers
from randcore.random._base import Methods, typed_as

_kernels = _core.random
_TWOS_COMPLEMENT = 2**64 - 1


class IntegerMethods(Methods):
    """Unbiased integers of any dtype, and dice."""

    @typed_as(NumPy.integers)
    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = int64,
        endpoint: bool = False,
    ) -> Any:
        """Draw unbiased integers from `low` up to `high`, which is included only if `endpoint`.

        With one bound, the range starts at 0. The values do not depend on `dtype`.
        """
        if high is None:
            low, high = 0, low
        scalar_type, least, most = _limits(dtype)
        if type(low) is not int or type(high) is not int:
            if not (isinstance(low, int | np.integer) and isinstance(high, int | np.integer)):
                low, high = whole_numbers("low", low), whole_numbers("high", high)
                if low.ndim or high.ndim:
                    return self._integers_each(low, high, size, dtype, endpoint)
            low, high = int(low), int(high)
        last = high if endpoint else high - 1
        if not least <= low <= last <= most:  # This raises, unless no value is wanted.
            return self._integers_each(np.array(low), np.array(high), size, dtype, endpoint)
        if size is None:
            value = low + _kernels.integers(self._source, 0, last - low, None)
            return dtype(value) if dtype is int or dtype is bool else scalar_type(value)
        out = output(size, scalar_type)
        return _kernels.integers(self._source, low & _TWOS_COMPLEMENT, last & _TWOS_COMPLEMENT, out)

    @overload
    def roll(self, sides: int = 6, size: None = None) -> int: ...
    @overload
    def roll(self, sides: ArrayLike = 6, size: Any = None) -> NDArray[int64] | Any: ...
    def roll(self, sides: Any = 6, size: Any = None) -> Any:
        """Roll a die the textbook way: `ceil(sides U)`, from 1 to `sides`.

        `sides` is below 2**31. Faces differ in probability by up to one step of the engine's
        uniforms; `integers` has no such bias.

        Examples
        --------
        >>> rc.Generator(rc.MT19937(1, like="r")).roll(6, size=5)
        array([2, 3, 4, 6, 2])
        """
        return _kernels.roll(self._source, sides, size)

    def _integers_each(
        self, low: NDArray[Any], high: NDArray[Any], size: Any, dtype: DTypeLike, endpoint: bool
    ) -> Any:
        out = _arguments.broadcast_output(size, dtype, low=low, high=high)
        if out.size == 0:
            return out
        _, least, most = _limits(out.dtype)
        highest = most if endpoint else most + 1
        if _limits_of(low)[0] < least:
            _checks.require("low", low, low >= least, f"at least {least} for this dtype")
        if _limits_of(high)[1] > highest:
            _checks.require("high", high, high <= highest, f"at most {highest} for this dtype")
        if endpoint:
            _checks.require("high", high, high >= low, "at least low")
        else:
            _checks.require("high", high, high > low, "above low")
        return _kernels.integers_each(self._source, _bits(low), _bits(high), bool(endpoint), out)


@cache
def _limits(dtype: Any) -> tuple[type[Any], int, int]:
    """Return an integer dtype's scalar type, and its least and greatest values."""
    dtype = np.dtype(dtype)
    if dtype.kind not in "biu" or not dtype.isnative:
        error = TypeError if dtype.isnative else ValueError  # As in NumPy.
        raise error(f"dtype is {dtype}, but must be a native integer or bool type")
    if dtype.kind == "b":
        return dtype.type, 0, 1
    return dtype.type, np.iinfo(dtype).min, np.iinfo(dtype).max


def _limits_of(bounds: NDArray[Any]) -> tuple[float, float]:
    """Return the least and greatest values that an array's dtype allows."""
    dtype = bounds.dtype
    return _limits(dtype)[1:] if dtype.kind in "iu" and dtype.isnative else (-np.inf, np.inf)


def _bits(bounds: NDArray[Any]) -> NDArray[np.uint64]:
    """Return the two's complement of each bound."""
    if bounds.dtype == object:
        return np.asarray(bounds & _TWOS_COMPLEMENT, np.uint64, order="C")
    return np.require(bounds, int64, ["C", "A"]).view(np.uint64)
