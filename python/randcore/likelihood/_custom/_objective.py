"""Local maxima of a function within bounds, including those that rest on a bound."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from randcore import _model
from randcore._model import Floats, Optimum, Outcome


class Maximum(NamedTuple):
    """A point and its value, with its covariance if it is a peak and otherwise `doubtful`."""

    point: Floats
    value: float
    covariance: Floats | None  # NaN for a parameter on a bound, and 0 for one that is held
    doubtful: tuple[int, ...] = ()  # the parameters along which it is no smooth peak
    noise: float = 0.0


@dataclass(frozen=True)
class Objective:
    """A function of rows of parameters, within bounds. Equal bounds hold a parameter."""

    values: Callable[[Floats], Any]
    gradients: Callable[[Floats], Any] | None
    low: Floats
    high: Floats
    unit: float = 1.0  # a change of the value that matters
    noise: float = 0.0  # the value's rounding error, if it has been measured

    def value(self, point: Floats) -> float:
        """Return the value at one point, or -inf where it is undefined."""
        value = float(self.values(point[None])[0])
        return value if value < math.inf else -math.inf

    def tolerance(self, value: float) -> float:
        """Return the difference below which two values count as equal."""
        return 1e-7 * self.unit + 1e-13 * abs(value) + 10 * self.noise

    def holding(self, held: Mapping[int, float]) -> "Objective":
        """Return the objective with some parameters held, by their positions."""
        low, high = self.low.copy(), self.high.copy()
        low[list(held)] = high[list(held)] = list(held.values())
        return replace(self, low=low, high=high)

    def climb(self, point: Floats, **options: Any) -> Optimum:
        """Climb from `point`, with the options of `_model.maximize`."""
        options |= {"gradients": self.gradients, "unit": self.unit, "noise": self.noise}
        return _model.maximize(self.values, point, self.low, self.high, **options)

    def axes_from(self, covariance: Floats, point: Floats) -> Floats:
        """Return the axes for a climb from `point` that a covariance suggests, or else none."""
        free = self.low < self.high
        axes = np.zeros((free.sum(), len(free)))
        try:
            axes[:, free] = np.linalg.cholesky(covariance[np.ix_(free, free)]).T
        except np.linalg.LinAlgError:
            return axes[:0]
        return axes[:0] if (free & ((point == self.low) | (point == self.high))).any() else axes

    def on_bound(self, point: Floats, position: int, bound: float) -> tuple[Floats, float]:
        """Move a parameter onto a bound or, where the value is only a limit (0 ln 0), beside it."""
        moved = point.copy()
        moved[position] = bound
        if (value := self.value(moved)) > -math.inf:
            return moved, value
        gap = max(math.ulp(bound), 1e-60) * (1 if bound == self.low[position] else -1)
        moved[position] = bound + 16 * gap
        further = self.value(moved)
        moved[position] = bound + gap
        value = self.value(moved)
        return moved, value if abs(value - further) < self.tolerance(0) else -math.inf

    def maximum(self, start: Floats) -> Maximum:
        """Climb from `start`, settle which parameters rest on bounds, and check the peak."""
        found = self.climb(start)
        if found.outcome != Outcome.MAXIMUM:
            found = self._past_kinks(found)
        objective = replace(self, noise=found.noise) if found.noise else self
        point, value, resting = objective._onto_bounds(found)
        doubtful: list[int] = []
        if found.outcome != Outcome.MAXIMUM:
            inner = objective.holding({i: point[i] for i in resting})
            if resting:
                found = inner.climb(point)
                point, value = found.point, found.value
            doubtful = inner._involved(found)
            doubtful += [i for i in resting if not objective._falls(point, value, i)]
        covariance = found.axes.T @ found.axes
        for position, bound in resting.items():
            point[position] = bound
            covariance[position] = covariance[:, position] = math.nan
        kept = None if doubtful else covariance
        return Maximum(point, value, kept, tuple(sorted(doubtful)), found.noise)

    def _past_kinks(self, found: Optimum) -> Optimum:
        """Go on by the simplex method, which needs no gradient, from where a climb is stuck."""
        from scipy.optimize import minimize

        free, point = self.low < self.high, found.point.copy()

        def loss(values: Floats) -> float:
            point[free] = values
            return min((found.value - self.value(point)) / self.unit, 1e300)

        box = np.transpose([self.low[free], self.high[free]])
        limits = {"xatol": math.inf, "fatol": 1e-8, "adaptive": len(box) > 2}
        result = minimize(loss, point[free], method="Nelder-Mead", bounds=box, options=limits)  # type: ignore[call-overload]
        if not loss(result.x) < 0:
            return found
        again = self.climb(point)
        return again if again.value > found.value else found

    def _onto_bounds(self, found: Optimum) -> tuple[Floats, float, dict[int, float]]:
        """Move each parameter onto its nearer bound, if the value is as high there."""
        point, value, resting = found.point, found.value, {}
        peak = found.outcome == Outcome.MAXIMUM
        variances = (found.axes * found.axes).sum(axis=0).tolist()
        for i, (low, high) in enumerate(zip(self.low.tolist(), self.high.tolist(), strict=True)):
            distance, bound = min((point[i] - low, low), (high - point[i], high))
            if low == high or math.isinf(bound) or (peak and distance**2 > variances[i]):
                continue
            moved, there = self.on_bound(point, i, bound)
            if there >= value - self.tolerance(value):
                point, value, resting[i] = moved, there, bound
        return point, value, resting

    def _falls(self, point: Floats, value: float, position: int) -> bool:
        """Tell whether leaving a bound loses value that the other parameters cannot make up."""
        tolerance, lower, moved = self.tolerance(value), None, point.copy()
        low, high = self.low[position], self.high[position]
        inward = 1 if point[position] - low < high - point[position] else -1
        for step in 10.0 ** np.arange(-30, 31):
            moved[position] = point[position] + inward * min(step, (high - low) / 2)
            fall = value - self.value(moved)
            if fall < -tolerance and lower is None:
                return False
            if tolerance < fall < math.inf:
                lower = moved.copy()
                if fall > 1e4 * tolerance:
                    break
        if lower is None:
            return False
        others = self.holding({position: lower[position]})
        return others.climb(lower, check=False).value < value - tolerance

    def _involved(self, found: Optimum) -> list[int]:
        """Name the parameters that move along the directions that have no peak."""
        if found.outcome == Outcome.MAXIMUM:
            return []
        reach = abs(found.doubtful)
        slight = reach < 0.05 * reach.max(axis=1, keepdims=True, initial=0)
        free = np.flatnonzero(self.low < self.high)
        involved: list[int] = (free[~slight.all(axis=0)] if len(reach) else free).tolist()
        return involved
