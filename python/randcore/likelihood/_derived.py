"""Profile-likelihood intervals for a function of the parameters.

Whatever the target and the weight, the maximum of the log-likelihood less weight * (function -
target)^2 / 2 is a point on the function's profile. So the target is moved until the log-likelihood
there has fallen far enough, and no constraint has to be solved.
"""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from randcore import _checks
from randcore._model import Floats
from randcore.likelihood._base import Fixed, Model, Solution
from randcore.likelihood._columns import take
from randcore.likelihood._custom import Objective
from randcore.likelihood._profile import crossing, limit

_STIFFNESS = 30.0  # the penalty's curvature, over the profile's own


@np.errstate(all="ignore")
def interval(
    model: Model, solution: Solution, fixed: Fixed, function: Callable[..., Any], root: float
) -> tuple[Any, Any]:
    """Return the two ends, for one sample or for each row."""
    if np.ndim(solution.converged):
        ends = np.full((2, len(solution.converged)), np.nan)
        for row in np.flatnonzero(solution.converged).tolist():
            held = {i: take(value, row) for i, value in fixed.items()}
            ends[:, row] = interval(model.rows(row), solution.rows(row), held, function, root)
        return ends[0], ends[1]
    if not model.converged(solution):
        return math.nan, math.nan
    call = _caller(function, model.by_name(solution.values))

    def at(point: Floats) -> Any:
        # NumPy's numbers give infinity where Python's would raise, as in 1 / dispersion.
        return call({name: np.asarray(x)[()] for name, x in model.arguments(point).items()})

    derived = _Derived(model, solution, fixed, at)
    if not math.isinf(derived.estimate):
        return derived.limit(-root), derived.limit(root)
    # The angle whose cotangent is the function has the same profile, and a finite estimate of 0.
    sign = math.copysign(1, derived.estimate)
    angle = _Derived(model, solution, fixed, lambda point: np.arctan2(1, sign * at(point)))
    end = float(sign / np.tan(angle.limit(root)))
    return (end, math.inf) if sign > 0 else (-math.inf, end)


def _caller(function: Callable[..., Any], params: Mapping[str, Any]) -> Callable[[Any], Any]:
    """Pass the parameters that a function names, or all of them as a dict if it takes just that."""
    taken = inspect.signature(function).parameters.values()
    if any(each.kind is each.VAR_KEYWORD for each in taken):
        return lambda named: function(**named)
    unknown = [
        each.name for each in taken if each.name not in params and each.default is each.empty
    ]
    names = [each.name for each in taken if each.name in params]
    if not unknown:
        return lambda named: function(**{name: named[name] for name in names})
    if len(unknown) == 1 and not names:
        return function
    raise ValueError(
        f"the function takes {unknown[0]!r}, but must take parameters by name "
        f"({', '.join(map(repr, params))}), or one dict of them"
    )


class _Derived:
    """The profile of one function, for one sample."""

    def __init__(
        self, model: Model, solution: Solution, fixed: Fixed, function: Callable[[Floats], Any]
    ) -> None:
        self.model, self.function, self.top = model, function, solution.log_likelihood
        self.point = np.array(solution.values)
        estimate = _checks.floats("the function's result", function(self.point))
        if estimate.size != 1:
            raise ValueError(
                f"the function returns shape {estimate.shape}, but must return a number"
            )
        self.estimate = estimate.item()
        low, high = np.transpose([(each.low, each.high) for each in model.parameters])
        held = [*fixed, *np.flatnonzero(np.isnan(self.point))]  # NaN marks an aliased coefficient.
        self.point = np.nan_to_num(self.point, posinf=1e8)
        low[held] = high[held] = self.point[held]
        self.bounds, self.noise = (low, high), getattr(model, "noise", 0.0)
        # A parameter on a boundary has no standard error, but its own profile gives the like.
        self.inward = self.point.copy()
        for i in np.flatnonzero(np.isnan(solution.errors) & (low < high)).tolist():
            end = limit(model, solution, fixed, i, -1.0 if solution.values[i] == high[i] else 1.0)
            self.inward[i] = end if math.isfinite(end) else self.point[i]
        self.error = self._rough_error(np.nan_to_num(model.covariance(solution)))

    def limit(self, root: float) -> float:
        """Return the function's value where the log-likelihood has fallen by root^2 / 2."""
        if not (self.error > 0 and math.isfinite(self.estimate)):
            return self.estimate
        path = [(0.0, self.estimate, self.inward)]  # roots, values of the function, and points

        def shortfall(_: Any, trial: float) -> float:
            start = min(path, key=lambda step: (step[0] > 2 * abs(root), abs(step[1] - trial)))
            width = self._width(path, root)
            path.append(self._profile(trial, start[2], width))
            # Either the function can go no further, or the likelihood sets it no limit.
            lags = abs(trial - path[-1][1]) > 100 * width
            ended = path[-1][0] < abs(root) and (lags or width > 1e6 * self.error)
            return -math.inf if ended else path[-1][0] - abs(root)

        start, guess = self.estimate, self.estimate + root * self.error
        end = math.copysign(math.inf, root)
        if math.isinf(crossing(shortfall, start, -abs(root), guess, end, False, 1e-6)):
            furthest = (max if root > 0 else min)(value for _, value, _ in path)
            return end if abs(furthest - self.estimate) > 1e6 * self.error else furthest
        (near_root, near, _), (far_root, far, _) = sorted(
            path, key=lambda s: abs(s[0] - abs(root))
        )[:2]
        if near_root == far_root:
            return near
        return near + (far - near) * (abs(root) - near_root) / (far_root - near_root)

    def _width(self, path: list[tuple[float, float, Floats]], root: float) -> float:
        """Return the profile's width so far, which grows as it flattens."""
        reached = max(abs(value - self.estimate) for fall, value, _ in path if fall < abs(root))
        return max(self.error, reached / abs(root))

    def _profile(self, target: float, start: Floats, width: float) -> tuple[float, float, Floats]:
        def penalised(points: Floats) -> Any:
            misses = (np.array([self._value(point) for point in points]) - target) / width
            return np.asarray(self.model.log_likelihoods(points)) - _STIFFNESS * misses**2 / 2

        objective = Objective(penalised, None, *self.bounds, noise=self.noise)
        point = objective.climb(start, check=False).point
        fall = self.top - self.model.log_likelihoods(point[None])[0]
        return math.sqrt(2 * max(fall, 0)), self._value(point), point

    def _value(self, point: Floats) -> float:
        try:
            return float(np.asarray(self.function(point)).item())
        except (ArithmeticError, ValueError, TypeError):
            return math.nan

    def _rough_error(self, covariance: Floats) -> float:
        """Return the delta method's standard error or, where that is 0, the largest change seen."""
        steps = np.sqrt(covariance.diagonal()) / 100 + abs(self.inward - self.point)
        changes = np.zeros((2, len(steps)))
        for side, i in np.ndindex(changes.shape):
            moved = self.point.copy()
            moved[i] += steps[i] * (1 - 2 * side)
            changes[side, i] = self._value(np.clip(moved, *self.bounds)) - self.estimate
        changes = np.nan_to_num(changes, posinf=0, neginf=0)
        slopes = (changes[0] - changes[1]) / np.where(steps > 0, 2 * steps, 1)
        return max(math.sqrt(abs(slopes @ covariance @ slopes)), float(abs(changes).max()))
