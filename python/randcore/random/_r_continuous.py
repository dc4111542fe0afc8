"""R's continuous distributions, as methods of `RStream`."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _core
from randcore.random import _arguments
from randcore.random._engine import LARGEST_EXPONENTIAL, LARGEST_NORMAL, Engine
from randcore.random._r_arguments import (
    FINITE,
    MEAN_COUNT,
    NOT_NEGATIVE,
    POSITIVE,
    POSITIVE_OR_INFINITE,
    SHAPE,
    aligned,
    draws,
    parameter,
)

Doubles: TypeAlias = NDArray[np.float64]

_kernels = _core.r_random
# From here on, vector kernels and two passes of NumPy beat the general loop.
_MANY = 2000


class ContinuousDraws:
    """The part of `RStream` that draws real numbers."""

    bit_generator: Engine

    def runif(self, n: Any, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Doubles:
        """Draw `n` uniforms between `min` and `max`."""
        count = draws(n)
        low, high = parameter("min", min, FINITE, count), parameter("max", max, FINITE, count)
        if not (_single(low, high) and 0 <= high - low < 1e300):
            low, high = aligned(low, high, count)
            _arguments.interval("min", low, "max", high)
        width = high - 1.0 * low  # in doubles, as in R, even for two large integers
        return self._shifted(_kernels.uniform, _core.random.unit_doubles, count, low, width)

    def rnorm(self, n: Any, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Doubles:
        """Draw `n` normals."""
        count = draws(n)
        means, sds = (
            parameter("mean", mean, FINITE, count),
            parameter("sd", sd, NOT_NEGATIVE, count),
        )
        _arguments.within_range("mean and sd", _largest(means) + LARGEST_NORMAL * _largest(sds))
        return self._shifted(_kernels.normal, _kernels.standard_normal, count, means, sds)

    def rexp(self, n: Any, rate: ArrayLike = 1.0) -> Doubles:
        """Draw `n` exponentials with mean `1 / rate`."""
        count = draws(n)
        scale = 1 / parameter("rate", rate, POSITIVE_OR_INFINITE, count)
        _arguments.within_range("rate", LARGEST_EXPONENTIAL * _largest(scale))
        return _kernels.exponential(self.bit_generator._source, 0, scale, np.empty(count))

    def rlnorm(self, n: Any, meanlog: ArrayLike = 0.0, sdlog: ArrayLike = 1.0) -> Doubles:
        """Draw `n` values whose logarithms are normal."""
        return self._located(_kernels.lognormal, n, "meanlog", meanlog, "sdlog", sdlog)

    def rlogis(self, n: Any, location: ArrayLike = 0.0, scale: ArrayLike = 1.0) -> Doubles:
        """Draw `n` logistic values."""
        return self._located(_kernels.logistic, n, "location", location, "scale", scale)

    def rcauchy(self, n: Any, location: ArrayLike = 0.0, scale: ArrayLike = 1.0) -> Doubles:
        """Draw `n` Cauchy values."""
        return self._located(_kernels.cauchy, n, "location", location, "scale", scale)

    def rweibull(self, n: Any, shape: ArrayLike, scale: ArrayLike = 1.0) -> Doubles:
        """Draw `n` Weibull values."""
        count = draws(n)
        shapes = parameter("shape", shape, POSITIVE, count)
        scales = parameter("scale", scale, NOT_NEGATIVE, count)
        return _kernels.weibull(self.bit_generator._source, shapes, scales, np.empty(count))

    def rgamma(
        self,
        n: Any,
        shape: ArrayLike,
        rate: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> Doubles:
        """Draw `n` gammas. As in R, the third argument is the `rate`, which is `1 / scale`.

        Examples
        --------
        >>> rc.RStream(1).rgamma(3, shape=2, rate=3)
        array([0.276955  , 1.19025212, 1.15439013])
        """
        count = draws(n)
        shapes = parameter("shape", shape, NOT_NEGATIVE, count)
        if scale is None:
            scales = 1 if rate is None else 1 / parameter("rate", rate, POSITIVE_OR_INFINITE, count)
        elif rate is None:
            scales = parameter("scale", scale, NOT_NEGATIVE, count)
        else:
            raise ValueError("give rate or scale, but not both")
        return _kernels.gamma(self.bit_generator._source, shapes, scales, np.empty(count))

    def rchisq(self, n: Any, df: ArrayLike, ncp: ArrayLike = 0.0) -> Doubles:
        """Draw `n` chi-squares, with non-centrality `ncp`."""
        count = draws(n)
        dfs, ncps = (
            parameter("df", df, NOT_NEGATIVE, count),
            parameter("ncp", ncp, MEAN_COUNT, count),
        )
        if _single(ncps) and ncps == 0:
            return _kernels.gamma(self.bit_generator._source, dfs / 2, 2, np.empty(count))
        return _kernels.chi_square(self.bit_generator._source, dfs, ncps, np.empty(count))

    def rbeta(
        self, n: Any, shape1: ArrayLike, shape2: ArrayLike, ncp: ArrayLike | None = None
    ) -> Doubles:
        """Draw `n` betas. As in R, giving `ncp`, even 0, changes the stream."""
        count = draws(n)
        a, b = parameter("shape1", shape1, SHAPE, count), parameter("shape2", shape2, SHAPE, count)
        if ncp is None:
            return _kernels.beta(self.bit_generator._source, a, b, np.empty(count))
        a = parameter("shape1", a, POSITIVE, count)
        x = self.rchisq(count, 2 * a, ncp)
        return x / (x + self.rchisq(count, 2 * b))

    def rt(self, n: Any, df: ArrayLike, ncp: ArrayLike | None = None) -> Doubles:
        """Draw `n` values of Student's t. As in R, giving `ncp`, even 0, changes the stream."""
        count = draws(n)
        dfs = parameter("df", df, POSITIVE_OR_INFINITE if ncp is None else POSITIVE, count)
        if ncp is None:
            return _kernels.student_t(self.bit_generator._source, dfs, np.empty(count))
        normals = self.rnorm(count, parameter("ncp", ncp, FINITE, count))
        return normals / np.sqrt(self._mean_squares(count, dfs))

    def rf(self, n: Any, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike | None = None) -> Doubles:
        """Draw `n` values of Fisher's F. As in R, giving `ncp`, even 0, changes the stream."""
        count, domain = draws(n), POSITIVE_OR_INFINITE if ncp is None else POSITIVE
        above, below = parameter("df1", df1, domain, count), parameter("df2", df2, domain, count)
        if ncp is None:
            return _kernels.fisher_f(self.bit_generator._source, above, below, np.empty(count))
        return self._mean_squares(count, above, ncp) / self._mean_squares(count, below)

    def _mean_squares(self, count: int, df: Any, ncp: ArrayLike = 0.0) -> Doubles:
        return self.rchisq(count, df, ncp) / (df if _single(df) else np.resize(df, count))

    def _located(
        self, kernel: Callable[..., Doubles], n: Any, name: str, centre: Any, other: str, scale: Any
    ) -> Doubles:
        count = draws(n)
        centres = parameter(name, centre, FINITE, count)
        scales = parameter(other, scale, NOT_NEGATIVE, count)
        return kernel(self.bit_generator._source, centres, scales, np.empty(count))

    def _shifted(
        self,
        general: Callable[..., Doubles],
        standard: Callable[..., Doubles],
        count: int,
        offset: Any,
        scale: Any,
    ) -> Doubles:
        """Return `offset + scale * draw`, through the `standard` kernel where that is quicker."""
        source, values = self.bit_generator._source, np.empty(count)
        if count < _MANY or not _single(offset, scale) or scale == 0:
            return general(source, offset, scale, values)
        standard(source, values)
        if scale != 1:
            values *= scale
        if offset != 0:
            values += offset
        return values


def _single(first: Any, second: Any = 0) -> bool:
    return type(first) is not np.ndarray and type(second) is not np.ndarray


def _largest(values: Any) -> float:
    return float(np.abs(values).max(initial=0) if type(values) is np.ndarray else abs(values))
