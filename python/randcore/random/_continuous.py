"""The generator's continuous distributions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import float32, float64
from numpy.random import Generator as NumPy
from numpy.typing import DTypeLike

from randcore import _checks, _core
from randcore.random import _arguments
from randcore.random._arguments import finite, output, positive, within_range
from randcore.random._base import PLAIN, Methods, typed_as
from randcore.random._engine import LARGEST_EXPONENTIAL, LARGEST_NORMAL, largest_gamma

_kernels = _core.random


class ContinuousMethods(Methods):
    """Uniform, normal and exponential draws, and their relatives."""

    @typed_as(NumPy.random)
    def random(self, size: Any = None, dtype: DTypeLike = float64, out: Any = None) -> Any:
        """Draw uniforms in [0, 1): the values of the system that the engine imitates."""
        if dtype is float64 and out is None:
            return _kernels.unit_doubles(self._source, output(size))
        if dtype is float32 and out is None:
            return _kernels.unit_floats(self._source, output(size, float32))
        kernel = _kernels.unit_floats if np.dtype(dtype) == float32 else _kernels.unit_doubles
        return self._fill(kernel, (), size, dtype, out)

    @typed_as(NumPy.uniform)
    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        """Draw `low + (high - low) U`, which is below `high` unless the two are equal."""
        if type(low) in PLAIN and type(high) in PLAIN and -1e300 < low <= high < 1e300:
            return _kernels.uniform(self._source, low, high, output(size))
        low, high = _arguments.interval("low", low, "high", high)
        return self._draw(_kernels.uniform, size, float64, low=low, high=high)

    @typed_as(NumPy.standard_normal)
    def standard_normal(self, size: Any = None, dtype: DTypeLike = float64, out: Any = None) -> Any:
        """Draw normals with mean 0 and standard deviation 1, by the Box-Muller method."""
        if dtype is float64 and out is None:
            return _kernels.standard_normal(self._source, output(size))
        return self._fill(_kernels.standard_normal, (), size, dtype, out)

    @typed_as(NumPy.normal)
    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `loc + scale * standard_normal()`. For R's `rnorm`, see `RStream`."""
        plain = type(loc) in PLAIN and type(scale) in PLAIN
        if plain and -1e300 < loc < 1e300 and 0.0 <= scale < 1e300:
            return _kernels.normal(self._source, loc, scale, output(size))
        loc, largest_loc = finite("loc", loc)
        scale, largest_scale = finite("scale", scale, signed=False)
        within_range("loc and scale", largest_loc + LARGEST_NORMAL * largest_scale)
        return self._draw(_kernels.normal, size, float64, loc=loc, scale=scale)

    @typed_as(NumPy.lognormal)
    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        """Draw `exp(normal(mean, sigma))`."""
        plain = type(mean) in PLAIN and type(sigma) in PLAIN
        if plain and -1e300 < mean < 200.0 and 0.0 <= sigma < 50.0:
            return _kernels.lognormal(self._source, mean, sigma, output(size))
        mean, _ = finite("mean", mean)
        sigma, largest_sigma = finite("sigma", sigma, signed=False)
        reach = _kernels.extent(mean)[1] + LARGEST_NORMAL * largest_sigma
        within_range("mean and sigma", reach, limit=709.78)  # the log of the largest double
        return self._draw(_kernels.lognormal, size, float64, mean=mean, sigma=sigma)

    @typed_as(NumPy.standard_exponential)
    def standard_exponential(
        self, size: Any = None, dtype: DTypeLike = float64, method: str = "zig", out: Any = None
    ) -> Any:
        """Draw `-ln U`. Both of NumPy's names for `method` are accepted, and give the same."""
        if dtype is float64 and out is None and method == "zig":
            return _kernels.exponential(self._source, 1.0, output(size))
        if method != "zig":
            _checks.one_of("method", method, ("zig", "inv"))
        return self._fill(_kernels.exponential, (1.0,), size, dtype, out)

    @typed_as(NumPy.exponential)
    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `-scale ln U`, whose mean is `scale`. For R's `rexp`, see `RStream`."""
        if type(scale) in PLAIN and 0.0 <= scale < 1e300:
            return _kernels.exponential(self._source, scale, output(size))
        scale, largest = finite("scale", scale, signed=False)
        within_range("scale", LARGEST_EXPONENTIAL * largest)
        return self._draw(_kernels.exponential, size, float64, scale=scale)

    @typed_as(NumPy.standard_gamma)
    def standard_gamma(
        self, shape: Any, size: Any = None, dtype: DTypeLike = float64, out: Any = None
    ) -> Any:
        """Draw gammas with scale 1, by Marsaglia and Tsang's method."""
        if dtype is float64 and out is None and type(shape) in PLAIN and 0.0 <= shape < 1e100:
            return _kernels.gamma(self._source, shape, 1.0, output(size))
        shape, largest = finite("shape", shape, signed=False)
        if size is None and out is None and shape.ndim:
            size = shape.shape
        target = _arguments.float_output(size, dtype, out)
        within_range("shape", largest_gamma(largest), float(np.finfo(target.dtype).max))
        _arguments.common_shape(target.shape, shape=shape)
        # The kernel broadcasts in C order, so an `out` in Fortran order is filled through a copy.
        ordered = target if target.flags.c_contiguous else np.empty_like(target, order="C")
        _kernels.gamma(self._source, shape, 1.0, ordered)
        target[...] = ordered
        return target.item() if size is None and out is None else target

    @typed_as(NumPy.gamma)
    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `scale * standard_gamma(shape)`."""
        plain = type(shape) in PLAIN and type(scale) in PLAIN
        if plain and 0.0 <= shape < 1e100 and 0.0 <= scale < 1e100:
            return _kernels.gamma(self._source, shape, scale, output(size))
        shape, largest_shape = finite("shape", shape, signed=False)
        scale, largest_scale = finite("scale", scale, signed=False)
        within_range("shape and scale", largest_gamma(largest_shape) * max(largest_scale, 1e-300))
        return self._draw(_kernels.gamma, size, float64, shape=shape, scale=scale)

    @typed_as(NumPy.chisquare)
    def chisquare(self, df: Any, size: Any = None) -> Any:
        """Draw `gamma(df / 2, 2)`."""
        if type(df) in PLAIN and 0.0 < df < 1e100:
            return _kernels.gamma(self._source, df / 2, 2.0, output(size))
        df, largest = positive("df", df)
        within_range("df", 2 * largest_gamma(largest / 2))
        halves = np.asarray(df / 2)
        return self._draw(_kernels.gamma, size, float64, df=halves, scale=np.array(2.0))

    @typed_as(NumPy.beta)
    def beta(self, a: Any, b: Any, size: Any = None) -> Any:
        """Draw `X / (X + Y)`, for gammas with shapes `a` and `b`."""
        if type(a) in PLAIN and type(b) in PLAIN and 0.0 < a < 1e100 and 0.0 < b < 1e100:
            return _kernels.beta(self._source, a, b, output(size))
        (a, largest_a), (b, largest_b) = positive("a", a), positive("b", b)
        within_range("a and b", largest_gamma(largest_a) + largest_gamma(largest_b))
        return self._draw(_kernels.beta, size, float64, a=a, b=b)

    def _fill(
        self,
        kernel: Callable[..., Any],
        constants: tuple[float, ...],
        size: Any,
        dtype: DTypeLike,
        out: Any,
    ) -> Any:
        """Draw for a method that takes `dtype` and `out`, and no parameters."""
        if dtype is float32 and out is None and size is not None:
            return kernel(self._source, *constants, output(size, float32))
        values = kernel(self._source, *constants, _arguments.float_output(size, dtype, out))
        return values.item() if size is None and out is None else values
