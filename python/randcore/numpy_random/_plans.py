"""Turns the plain, valid calls of NumPy's methods into calls of a kernel.

Each function has NumPy's signature, after the loan. It draws nothing, and declines any call about
which there is doubt.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy import float32, float64, int64
from numpy.typing import NDArray

from randcore import _core
from randcore.numpy_random._guard import LEGACY, Draw, Loan, Unsuited
from randcore.numpy_random._referee import poisson_accepts
from randcore.random import shuffle_array

_kernels = _core.numpy_random
_NUMBERS = frozenset({int, float, np.float64, np.float32, np.int64, np.int32})
_INTEGERS = frozenset({int, np.int64, np.int32})
_POSITIVE = 1e-300
_ABOVE_ONE = 1 + 2**-52
_LONG = np.dtype("long")  # RandomState's integers, which have 32 bits on Windows
_RANGES = {
    np.dtype(kind): (kind, np.iinfo(kind).min, np.iinfo(kind).max)
    for kind in (np.int32, np.uint32, np.int64, np.uint64)
}


def random(loan: Loan, /, size: Any = None, dtype: Any = float64, out: Any = None) -> Draw:
    """Plan `random`."""
    if dtype is not float64 and np.dtype(dtype) == float32:
        return partial(_kernels.unit_floats, loan, _filled(size, dtype, out, float32))
    return partial(_kernels.unit_doubles, loan, _filled(size, dtype, out))


def uniform(loan: Loan, /, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Draw:
    """Plan `uniform`."""
    low = _reals(low)
    return _two(_kernels.uniform, loan, low, _reals(_reals(high) - low, _POSITIVE), size)


def standard_normal(loan: Loan, /, size: Any = None, dtype: Any = float64, out: Any = None) -> Draw:
    """Plan `standard_normal`."""
    return partial(_kernels.standard_normal, loan, _filled(size, dtype, out))


def normal(loan: Loan, /, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Draw:
    """Plan `normal`."""
    return _two(_kernels.normal, loan, _reals(loc), _reals(scale, _POSITIVE), size)


def lognormal(loan: Loan, /, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Draw:
    """Plan `lognormal`."""
    return _two(_kernels.lognormal, loan, _reals(mean), _reals(sigma, _POSITIVE), size)


def standard_exponential(
    loan: Loan, /, size: Any = None, dtype: Any = float64, method: Any = "zig", out: Any = None
) -> Draw:
    """Plan `standard_exponential`."""
    _require(type(method) is str and method == "zig")
    return partial(_kernels.exponential, loan, 1.0, _filled(size, dtype, out))


def exponential(loan: Loan, /, scale: Any = 1.0, size: Any = None) -> Draw:
    """Plan `exponential`."""
    scale = _reals(scale, _POSITIVE)
    return partial(_kernels.exponential, loan, scale, _output(size, scale, 1.0))


def standard_gamma(
    loan: Loan, /, shape: Any, size: Any = None, dtype: Any = float64, out: Any = None
) -> Draw:
    """Plan `standard_gamma`."""
    if out is None and dtype is float64:
        return gamma(loan, shape, 1.0, size)
    _require(type(shape) in _NUMBERS)
    return partial(_kernels.gamma, loan, _reals(shape, _ABOVE_ONE), 1.0, _filled(size, dtype, out))


def gamma(loan: Loan, /, shape: Any, scale: Any = 1.0, size: Any = None) -> Draw:
    """Plan `gamma`. Below a shape of 1 the time goes on `pow`, so there is nothing to gain."""
    if type(shape) in _NUMBERS and shape == 1:
        return exponential(loan, scale, size)
    return _two(_kernels.gamma, loan, _reals(shape, _ABOVE_ONE), _reals(scale, _POSITIVE), size)


def chisquare(loan: Loan, /, df: Any, size: Any = None) -> Draw:
    """Plan `chisquare`."""
    return gamma(loan, _reals(df, _POSITIVE) / 2, 2.0, size)


def beta(loan: Loan, /, a: Any, b: Any, size: Any = None) -> Draw:
    """Plan `beta`."""
    return _two(_kernels.beta, loan, _reals(a, _ABOVE_ONE), _reals(b, _ABOVE_ONE), size)


def poisson(loan: Loan, /, lam: Any = 1.0, size: Any = None) -> Draw:
    """Plan `poisson`. Above a mean of 1e9, rounding decides too many attempts to ask about each."""
    _require(type(lam) in _NUMBERS and lam <= 1e9)
    mean = _reals(lam, _POSITIVE)
    accepts = partial(poisson_accepts, bool(loan[0] & LEGACY), mean)
    return partial(_kernels.poisson, loan, mean, accepts, _counts(loan, size, lam))


def binomial(loan: Loan, /, n: Any, p: Any, size: Any = None) -> Draw:
    """Plan `binomial`."""
    _require(type(n) in _INTEGERS and type(p) in _NUMBERS and n > 0 and p < 1)
    return partial(_kernels.binomial, loan, int(n), _reals(p, _POSITIVE), _counts(loan, size, n))


def integers(
    loan: Loan,
    /,
    low: Any,
    high: Any = None,
    size: Any = None,
    dtype: Any = int64,
    endpoint: Any = False,
) -> Draw:
    """Plan `integers`, for the types of 32 and 64 bits."""
    if high is None:
        low, high = 0, low
    limits = _RANGES.get(np.dtype(dtype))
    if not (limits and type(low) in _INTEGERS and type(high) in _INTEGERS):
        raise Unsuited
    kind, least, most = limits
    first, last = int(low), int(high) - (not endpoint)
    _require(type(endpoint) is bool and least <= first < last <= most)
    return partial(_kernels.integers, loan, first % 2**64, last - first, np.empty(size, kind))


def randint(loan: Loan, /, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Draw:
    """Plan `RandomState.randint`."""
    return integers(loan, low, high, size, _LONG if dtype is int else dtype)


def choice(
    loan: Loan,
    /,
    a: Any,
    size: Any = None,
    replace: Any = True,
    p: Any = None,
    axis: Any = 0,
    shuffle: Any = True,
) -> Draw:
    """Plan `choice` with replacement and `p`. Without `p`, NumPy calls the faster integers."""
    _require(replace is True and p is not None and type(shuffle) is bool)
    _require(type(axis) is int and axis == 0 and (type(a) in _INTEGERS or np.ndim(a) == 1))
    _require(type(p) is np.ndarray or not isinstance(p, np.ndarray))  # NumPy heeds a mask.
    items = None if type(a) in _INTEGERS else np.asarray(a)
    chances = _reals(p if type(p) is list else np.asarray(p), 0.0)
    _require(chances.shape == (a if items is None else len(items),) and 0 < len(chances) < 2**31)
    # Well within NumPy's tolerance, which is the square root of the precision.
    slack = 1e-4 if type(p) is np.ndarray and p.dtype == float32 else 1e-8
    _require(abs(_core.random.extent(chances)[2] - 1) < slack)
    indices = partial(_kernels.choice, loan, chances, np.empty(size, int64))
    if items is not None:
        return lambda: items.take(indices())
    return (lambda: indices().astype(_LONG, copy=False)) if loan[0] & LEGACY else indices


def shuffle(loan: Loan, /, x: Any, axis: Any = 0) -> Draw:
    """Plan `shuffle`, which NumPy's `permutation` calls."""
    _require(type(axis) is int and len(x) <= 2**32)
    if type(x) is list and axis == 0:
        return lambda: x.__setitem__(slice(None), _kernels.shuffle_list(loan, x[:]))
    _require(type(x) is np.ndarray and x.flags.writeable and x.size and -x.ndim <= axis < x.ndim)
    _require(x.shape[axis] <= 2**32)
    return partial(shuffle_array, x, axis, partial(_kernels.shuffle_rows, loan))


def _require(condition: object) -> None:
    if not condition:
        raise Unsuited


def _reals(values: Any, least: float = -1e300) -> Any:
    """Return a float, or a contiguous array of them, from `least` to 1e300."""
    if type(values) in _NUMBERS:
        number = float(values)
        if least <= number <= 1e300:
            return number
    elif type(values) is np.ndarray or type(values) is list:
        array = np.asarray(values)
        if array.ndim and array.dtype.kind in "fiu" and array.itemsize <= 8:
            array = np.require(array, float64, ["C", "A"])
            smallest, largest, _ = _core.random.extent(array)
            if smallest >= least and largest <= 1e300:
                return array
    raise Unsuited


def _output(size: Any, first: Any, second: Any) -> NDArray[float64]:
    """Return an array of shape `size`, or else of the shape of the parameters together."""
    if size is not None and type(first) is float and type(second) is float:
        return np.empty(size)
    out = np.empty(np.broadcast(first, second).shape if size is None else size)
    _require(out.ndim and np.broadcast(out, first, second).shape == out.shape)
    return out


def _two(kernel: Any, loan: Loan, first: Any, second: Any, size: Any) -> Draw:
    return partial(kernel, loan, first, second, _output(size, first, second))


def _filled(size: Any, dtype: Any, out: Any, kind: type = float64) -> NDArray[Any]:
    """Return the array that `size` and `out` ask for, where `dtype` must be `kind`."""
    _require((dtype is kind or np.dtype(dtype) == kind) and (size is not None or out is not None))
    if out is None:
        return np.empty(size, kind)
    _require(type(out) is np.ndarray and out.dtype == kind and out.flags.carray)
    _require(size is None or out.shape == ((size,) if type(size) is int else size))
    return out  # type: ignore[no-any-return]


def _counts(loan: Loan, size: Any, largest: Any) -> NDArray[Any]:
    """Return an array for counts, if they are too small for NumPy's own integers to overflow."""
    dtype = _LONG if loan[0] & LEGACY else np.dtype(int64)
    _require(largest <= (1e15 if dtype.itemsize == 8 else 1e6))
    return np.empty(size, dtype)
