"""The generator's continuous distributions. The core checks their parameters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import float32, float64
from numpy.random import Generator as NumPy
from numpy.typing import DTypeLike

from randcore import _checks, _core
from randcore.random import _arguments
from randcore.random._arguments import output
from randcore.random._base import Methods, typed_as

_kernels = _core.random


class ContinuousMethods(Methods):
    """Uniform, normal, exponential and gamma draws, and their relatives."""

    @typed_as(NumPy.random)
    def random(self, size: Any = None, dtype: DTypeLike = float64, out: Any = None) -> Any:
        """Draw uniforms in [0, 1): the values of the system that the engine imitates."""
        if dtype is float64 and out is None:
            return _kernels.random(self._source, size)
        if dtype is float32 and out is None:
            return _kernels.unit_floats(self._source, output(size, float32))
        target = _arguments.float_output(size, dtype, out)
        kernel = _kernels.unit_floats if target.dtype == float32 else _kernels.unit_doubles
        kernel(self._source, target)
        return target.item() if size is None and out is None else target

    @typed_as(NumPy.uniform)
    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        """Draw `low + (high - low) U`, which is below `high` unless the two are equal."""
        return _kernels.uniform(self._source, low, high, size)

    @typed_as(NumPy.standard_normal)
    def standard_normal(self, size: Any = None, dtype: DTypeLike = float64, out: Any = None) -> Any:
        """Draw normals with mean 0 and standard deviation 1, by the Box-Muller method."""
        if dtype is float64 and out is None:
            return _kernels.standard_normal(self._source, size, None)
        return self._fill(_kernels.standard_normal, (), size, dtype, out)

    @typed_as(NumPy.normal)
    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `loc + scale * standard_normal()`. For R's `rnorm`, see `RStream`."""
        return _kernels.normal(self._source, loc, scale, size)

    @typed_as(NumPy.lognormal)
    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        """Draw `exp(normal(mean, sigma))`."""
        return _kernels.lognormal(self._source, mean, sigma, size)

    @typed_as(NumPy.standard_exponential)
    def standard_exponential(
        self, size: Any = None, dtype: DTypeLike = float64, method: str = "zig", out: Any = None
    ) -> Any:
        """Draw `-ln U`. Both of NumPy's names for `method` are accepted, and give the same."""
        if method != "zig":
            _checks.one_of("method", method, ("zig", "inv"))
        if dtype is float64 and out is None:
            return _kernels.exponential(self._source, 1.0, size, None)
        return self._fill(_kernels.exponential, (1.0,), size, dtype, out)

    @typed_as(NumPy.exponential)
    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `-scale ln U`, whose mean is `scale`. For R's `rexp`, see `RStream`."""
        return _kernels.exponential(self._source, scale, size, None)

    @typed_as(NumPy.standard_gamma)
    def standard_gamma(
        self, shape: Any, size: Any = None, dtype: DTypeLike = float64, out: Any = None
    ) -> Any:
        """Draw gammas with scale 1, by Marsaglia and Tsang's method."""
        if dtype is float64 and out is None:
            return _kernels.gamma(self._source, shape, 1.0, size, None)
        shape = _checks.floats("shape", shape)
        if size is None and out is None and shape.ndim:
            size = shape.shape
        target = _arguments.float_output(size, dtype, out)
        if target.dtype == float32:
            _arguments.within_range("shape", _kernels.extent(shape)[1], limit=1e38)
        # The kernel broadcasts in C order, so an `out` in Fortran order is filled through a copy.
        ordered = target if target.flags.c_contiguous else np.empty_like(target, order="C")
        target[...] = _kernels.gamma(self._source, shape, 1.0, target.shape, ordered)
        return target.item() if size is None and out is None else target

    @typed_as(NumPy.gamma)
    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `scale * standard_gamma(shape)`."""
        return _kernels.gamma(self._source, shape, scale, size, None)

    @typed_as(NumPy.chisquare)
    def chisquare(self, df: Any, size: Any = None) -> Any:
        """Draw `gamma(df / 2, 2)`."""
        return _kernels.chisquare(self._source, df, size)

    @typed_as(NumPy.beta)
    def beta(self, a: Any, b: Any, size: Any = None) -> Any:
        """Draw `X / (X + Y)`, for gammas with shapes `a` and `b`."""
        return _kernels.beta(self._source, a, b, size)

    @typed_as(NumPy.standard_t)
    def standard_t(self, df: Any, size: Any = None) -> Any:
        """Draw `standard_normal() / sqrt(chisquare(df) / df)`."""
        return _kernels.standard_t(self._source, df, size)

    @typed_as(NumPy.f)
    def f(self, dfnum: Any, dfden: Any, size: Any = None) -> Any:
        """Draw the ratio of two chi-squares, each over its degrees of freedom."""
        return _kernels.f(self._source, dfnum, dfden, size)

    @typed_as(NumPy.laplace)
    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `loc` plus or minus an exponential with mean `scale`."""
        return _kernels.laplace(self._source, loc, scale, size)

    @typed_as(NumPy.logistic)
    def logistic(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `loc + scale ln(U / (1 - U))`."""
        return _kernels.logistic(self._source, loc, scale, size)

    @typed_as(NumPy.gumbel)
    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `loc - scale ln(-ln U)`, the extreme-value distribution of maxima."""
        return _kernels.gumbel(self._source, loc, scale, size)

    @typed_as(NumPy.standard_cauchy)
    def standard_cauchy(self, size: Any = None) -> Any:
        """Draw `tan(pi (U - 1/2))`."""
        return _kernels.standard_cauchy(self._source, size)

    @typed_as(NumPy.rayleigh)
    def rayleigh(self, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `scale sqrt(-2 ln U)`."""
        return _kernels.rayleigh(self._source, scale, size)

    @typed_as(NumPy.weibull)
    def weibull(self, a: Any, size: Any = None) -> Any:
        """Draw `(-ln U)^(1 / a)`."""
        return _kernels.weibull(self._source, a, size)

    @typed_as(NumPy.pareto)
    def pareto(self, a: Any, size: Any = None) -> Any:
        """Draw `U^(-1 / a) - 1`, which is Pareto's second type, as in NumPy."""
        return _kernels.pareto(self._source, a, size)

    @typed_as(NumPy.triangular)
    def triangular(self, left: Any, mode: Any, right: Any, size: Any = None) -> Any:
        """Draw from the triangle with these corners, by inversion."""
        return _kernels.triangular(self._source, left, mode, right, size)

    @typed_as(NumPy.wald)
    def wald(self, mean: Any, scale: Any, size: Any = None) -> Any:
        """Draw inverse Gaussians, by the method of Michael, Schucany and Haas."""
        return _kernels.wald(self._source, mean, scale, size)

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
            return kernel(self._source, *constants, None, output(size, float32))
        values = kernel(self._source, *constants, None, _arguments.float_output(size, dtype, out))
        return values.item() if size is None and out is None else values
