"""The generator's distributions whose every draw is a vector."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator as NumPy

from randcore import _checks, _core
from randcore.random._base import Methods, typed_as

_kernels = _core.random
_AT_ONCE = 4096


class VectorMethods(Methods):
    """Multinomial, Dirichlet and multivariate normal draws."""

    @typed_as(NumPy.multinomial)
    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        """Share out `n` trials among categories, which lie along the last axis of `pvals`.

        As in NumPy, the last category gets whatever probability the others leave.
        """
        return _kernels.multinomial(self._source, n, pvals, size)

    @typed_as(NumPy.dirichlet)
    def dirichlet(self, alpha: Any, size: Any = None) -> Any:
        """Draw rows of gammas with the shapes `alpha`, each row divided by its sum."""
        return _kernels.dirichlet(self._source, alpha, size)

    @typed_as(NumPy.multivariate_normal)
    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Any = None,
        check_valid: Any = "warn",
        tol: float = 1e-8,
        *,
        method: Any = "svd",
    ) -> Any:
        """Draw `mean + standard_normal() @ factor`, where NumPy checks and factors `cov`."""
        shape = () if size is None else _checks.shape_of(size)
        width = 0 if size is None else np.size(mean)
        if not width or math.prod(shape) < max(_AT_ONCE // width, 8 * width):
            return super().multivariate_normal(mean, cov, shape, check_valid, tol, method=method)
        mean = _checks.floats("mean", mean)
        factor = _UnitVectors(self.bit_generator).multivariate_normal(
            np.zeros_like(mean), cov, width, check_valid, tol, method=method
        )
        # Batches stay in the cache, and are long enough for the sum to run at full speed.
        out = np.empty((*shape, width))
        rows = out.reshape(-1, width)
        means = np.tile(mean, (max(_AT_ONCE // width, 256), 1))
        for start in range(0, len(rows), len(means)):
            part = rows[start : start + len(means)]
            np.matmul(self.standard_normal(part.shape), factor, out=part)
            part += means[: len(part)]
        return out


class _UnitVectors(np.random.Generator):
    """Draws the identity for its normals, so NumPy's `multivariate_normal` returns its factor."""

    def standard_normal(self, size: Any) -> Any:  # type: ignore[override]
        return np.eye(*size)
