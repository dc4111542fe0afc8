"""A rejection sampler's proposal, and the check that its draws follow its own density."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore._model import Floats, show
from randcore.random import Generator

_MOST_ERRORS = 6  # standard errors, by which draws and density may disagree
_MOST_CHECKED = 8  # coordinates
_SPHERE = "uniform_direction"  # SciPy gives it no density.


class Envelope:
    """One face for SciPy's older and newer distributions, continuous or discrete."""

    def __init__(self, distribution: Any) -> None:
        self.distribution = distribution
        # SciPy's newer classes have both methods, and draw discrete values as floats.
        discrete = any("Discrete" in kind.__name__ for kind in type(distribution).__mro__)
        self._method = "logpdf" if hasattr(distribution, "logpdf") and not discrete else "logpmf"
        draws = hasattr(distribution, "rvs") or hasattr(distribution, "sample")
        self._family = type(distribution).__name__.removesuffix("_frozen")
        if not draws or not (hasattr(distribution, self._method) or self._family == _SPHERE):
            raise TypeError(
                f"proposal is {distribution!r:.60}, but must be a distribution with rvs and "
                "logpdf, such as scipy.stats.norm(0, 2)"
            )
        # A distribution of one variable with arrays for parameters stands for independent ones.
        self._shape = (
            np.shape(distribution.support()[0]) if hasattr(distribution, "support") else ()
        )

    def draw(self, count: int, generator: Generator) -> NDArray[Any]:
        """Return `count` points along the first axis."""
        if not hasattr(self.distribution, "rvs"):
            return np.asarray(self.distribution.sample(count, rng=generator))
        size = (count, *self._shape) if self._shape else count
        points = self.distribution.rvs(size=size, random_state=generator)
        if self._family == "normal_inverse_gamma":
            return np.column_stack(points)
        if self._family == "dirichlet":  # Its density refuses the zeros that its draws round to.
            points = np.maximum(points, np.finfo(float).tiny)
        return np.asarray(points)

    def log_density(self, points: NDArray[Any]) -> Floats:
        """Return the log density at points that it has drawn."""
        if self._family == _SPHERE:
            half = points.shape[1] / 2
            log_area = math.log(2) + half * math.log(math.pi) - math.lgamma(half)
            return np.where(abs(np.linalg.norm(points, axis=1) - 1) < 1e-9, -log_area, -np.inf)
        method = getattr(self.distribution, self._method)
        if self._family in {"dirichlet", "wishart", "invwishart"}:  # These want the points last.
            values = method(np.moveaxis(points, 0, -1))
        else:
            values = method(*points.T) if self._family == "normal_inverse_gamma" else method(points)
        if self._shape:
            values = np.reshape(values, (len(points), -1)).sum(axis=1)
        if np.size(values) != len(points):
            raise ValueError(
                f"proposal.{self._method} returned shape {np.shape(values)} for {len(points)} "
                "points, but must return one number for each"
            )
        return np.asarray(values, dtype=np.float64).reshape(len(points))

    def explore(self, points: NDArray[Any]) -> Floats:
        """Return it at any points, or NaN if some are refused, as those off a sphere are."""
        try:
            return self.log_density(points)
        except ValueError:
            return np.full(len(points), np.nan)

    def require_consistent(self, points: NDArray[Any], target: Callable[[Any], Floats]) -> None:
        """Raise if these draws do not follow the density, where the `target` density has mass.

        A Metropolis step leaves draws from the right density as they are, on average. So steps
        must not carry these outwards, inwards, to one side, or past the ends of their range.
        """
        if points.dtype.kind not in "iuf":
            return
        steps = np.roll(points, 1, axis=0) - np.roll(points, 2, axis=0)
        steps = steps / 2 if self._method == "logpdf" and points.dtype.kind == "f" else steps
        moved = np.concatenate([points + steps, points - steps])
        here = self.log_density(points)
        chances = np.nan_to_num(np.exp(np.minimum(self.explore(moved) - np.tile(here, 2), 0)))
        turned = np.concatenate([points + math.tau, points - math.tau])
        wraps = points.dtype.kind == "f" and np.allclose(self.explore(turned), np.tile(here, 2))
        if not (wraps or _drifts(points, moved, chances)):
            return
        heights = np.tile(target(points), 2)
        least, unreached = heights.max() - 20, False
        if wraps:
            beyond = target(turned)
            if np.allclose(beyond, heights):
                return  # Both are densities of an angle, so it does not matter where it wraps.
            unreached = bool((beyond > least).any())
        matter = np.minimum(target(moved), heights) > least
        if unreached or _drifts(points, moved, chances * matter):
            raise ValueError(
                f"proposal's draws, which lie from {show(points.min(axis=0))} to "
                f"{show(points.max(axis=0))}, do not follow its own {self._method}, as when angles "
                "are wrapped: give one whose two methods agree, such as scipy.stats.vonmises_line"
            )


def _drifts(points: NDArray[Any], moved: NDArray[Any], chances: Floats) -> bool:
    """Tell whether a coordinate changes on average, when each point has two moves to accept."""
    count = len(points)
    for j in range(min(points[0].size, _MOST_CHECKED)):
        before, after = points.reshape(count, -1)[:, j], moved.reshape(2, count, -1)[..., j]
        ordered = np.sort(before)
        ranks = ordered.searchsorted([before, *after]) + 0.5
        logits = np.log(ranks / (count + 1 - ranks))
        beyond = np.array([np.zeros(count), *((after < ordered[0]) | (after > ordered[-1]))])
        for scores in (logits, np.abs(logits), beyond):
            changes = (chances.reshape(2, count) * (scores[1:] - scores[0])).sum(axis=0)
            if abs(changes.sum()) > _MOST_ERRORS * math.sqrt(changes @ changes + 1):
                return True
    return False
