"""Families without a closed form, which share one Newton routine."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from randcore import _core
from randcore.likelihood import _profile
from randcore.likelihood._base import Cdf, Fixed, Solution
from randcore.likelihood._columns import Column, Columns, plain, where
from randcore.likelihood._families._family import Family

_newton = _core.likelihood.newton


class Iterative(Family):
    """A family that gives its derivatives, and the points to search from."""

    # The search moves in ln(parameter + offset), and can reach 0 if the offset is positive.
    # NaN is for a parameter of either sign.
    offsets: Columns = (0.0, 0.0)
    # The parameter whose likelihood is furthest from a normal curve.
    shape_position: ClassVar[int] = 0
    has_spread = True

    @abstractmethod
    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Return the points to search from. A row skips those where it has a NaN."""

    def derivatives(self, *values: Any, **_: Any) -> Columns:
        """Return the log-likelihood, its gradient, and its Hessian's upper triangle, end to end.

        Unless this is overridden, they come from the C++ type that has the family's name.
        """
        return _core.likelihood.derivatives(self._kernel(), values)

    def solve(self, fixed: Fixed) -> Solution:
        """Search from each start, and keep the highest of the maxima."""
        best = None
        for start in self.starts(fixed):
            found = self.search(start, fixed)
            best = found if best is None else better(best, found)
        assert best is not None
        return best

    def search(self, start: Columns, fixed: Fixed) -> Solution:
        """Run Newton's method from one start."""
        if fixed:
            start = tuple(fixed.get(i, value) + 0 * value for i, value in enumerate(start))
        return Solution(
            *_newton(self._source(), start, self.offsets, _bits(fixed), self.sample.count)
        )

    def profile_guess(self, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
        """Follow the estimate's own peak, by Venzon and Moolgavkar's method."""
        problem = solution.values, self.offsets, _bits(fixed), self.sample.count
        return _core.likelihood.profile_end(self._source(), *problem, position, root)

    def _kernel(self) -> Any:
        return self.name, self.sample.values, self.sample.weights, self.sample.sizes

    def _source(self) -> Any:
        """Return what the searches call, which is a kernel wherever Python adds nothing to it."""
        in_python = type(self).derivatives is not Iterative.derivatives
        return self.derivatives if in_python else self._kernel()

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Average the family's distribution function over the plausible parameters."""
        weights, nodes = zip(*self._nodes(solution, fixed), strict=True)
        # A node at which the likelihood has no maximum is moved to the estimate.
        table = np.array(nodes)
        lost = np.isnan(table).any(axis=1, keepdims=True)
        table = np.where(lost, np.array(solution.values), table)
        mixture = self.distribution(tuple(np.moveaxis(table, 0, -1)), np.expand_dims(size, -1))
        return lambda x: mixture.cdf(np.expand_dims(x, -1)) @ np.array(weights)

    def _nodes(self, solution: Solution, fixed: Fixed) -> Iterator[tuple[float, list[Column]]]:
        """Yield Gauss-Hermite nodes: along the shape's profile, then about the best of the rest."""
        others = [i for i in range(len(self.parameters)) if i not in fixed]
        shape = self.shape_position if self.shape_position in others else others[0]
        others.remove(shape)
        rule = _gauss_hermite(7 if len(others) == 1 else 3)
        for root, weight in _gauss_hermite(7):
            given = solution
            if abs(root) > 1e-9:
                value = _profile.limit(self, solution, fixed, shape, root)
                value = where((value > 0) | self.parameters[shape].closed, value, math.nan)
                given = self.solve(fixed | {shape: value})
            for choice in itertools.product(rule, repeat=len(others)):
                node = list(given.values)
                for i, (z, _) in zip(others, choice, strict=True):
                    step = z * given.errors[i]
                    signed = self.parameters[i].low < 0
                    node[i] = (
                        node[i] + step if signed else node[i] * np.exp(np.divide(step, node[i]))
                    )
                yield weight * math.prod(w for _, w in choice), [plain(value) for value in node]


def _bits(fixed: Fixed) -> int:
    return sum(1 << position for position in fixed) if fixed else 0


def _gauss_hermite(count: int) -> list[tuple[float, float]]:
    points, weights = np.polynomial.hermite_e.hermegauss(count)
    return list(zip(points.tolist(), (weights / weights.sum()).tolist(), strict=True))


def better(first: Solution, second: Solution) -> Solution:
    """Prefer a maximum to any other point, and otherwise the higher of the two."""
    higher = second.log_likelihood > first.log_likelihood
    higher |= first.log_likelihood != first.log_likelihood
    take = where(first.converged == second.converged, higher, second.converged)
    if type(take) is bool:
        return second if take else first
    fields: list[Any] = [
        tuple(np.where(take, b, a)) if type(a) is tuple else np.where(take, b, a)
        for a, b in zip(first, second, strict=True)
    ]
    return Solution(*fields)
