"""The user's own log-likelihood, as a model."""

import math
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from randcore._model import Floats, Layout, UserFunction
from randcore.likelihood._base import Fixed, Model, Parameter, Solution
from randcore.likelihood._columns import Column
from randcore.likelihood._custom._objective import Objective


@dataclass(eq=False)
class CustomModel(Model):
    """Lays the named parameters, which may be arrays, end to end."""

    function: Any  # Bytes or None after pickling, as is the gradient.
    shapes: dict[str, tuple[int, ...]]
    low: Floats
    high: Floats
    count: float = math.nan
    reason: str = ""
    gradient: Any = None
    unit: float = 1.0
    noise: float = 0.0

    name = "custom"

    @cached_property
    def layout(self) -> Layout:
        """Where each parameter lies in a row."""
        return Layout.of(self.shapes)

    @cached_property
    def parameters(self) -> Sequence[Parameter]:  # type: ignore[override]
        """Each single number, with its bounds."""
        ends = zip(self.layout.labels, self.low.tolist(), self.high.tolist(), strict=True)
        return [Parameter(*each, closed=True) for each in ends]

    @cached_property
    def user_function(self) -> UserFunction:
        """What calls the function."""
        function, gradient = _loaded(self.function), _loaded(self.gradient)
        if function is None:
            raise ValueError(
                "intervals need the log-likelihood function, which this pickled result could not "
                "keep or find: define it at the top level of a module, or fit again"
            )
        return UserFunction("log_likelihood", function, self.layout, gradient=gradient, terms=True)

    @property
    def observations(self) -> Column:
        """The sample size, or NaN."""
        return self.count

    def by_name(self, columns: Sequence[Column]) -> dict[str, Any]:
        """Cut a vector into numbers and arrays."""
        return {
            each.name: each.of(np.array(columns)) if each.shape else columns[each.start]
            for each in self.layout.parameters
        }

    def objective(self) -> Objective:
        """Return the log-likelihood, whose errors from now on only mark a point as impossible."""
        function = self.user_function
        function.forgiving = True
        gradients = (
            (lambda rows: function.differentiate(rows)[1]) if function.has_gradient else None
        )
        values = function.values
        if function.form == "plain":
            values = _plain_values(_loaded(self.function), function)
        return Objective(values, gradients, self.low, self.high, self.unit, self.noise)

    def log_likelihoods(self, points: Floats) -> Any:
        """Return the log-likelihood at each row of parameters."""
        return self.objective().values(points)

    def prepare_profile(self, solution: Solution) -> None:
        """Raise if the function has changed since the fit, as its data cannot be copied."""
        objective, point = self.objective(), np.array(solution.values)
        then, now = solution.log_likelihood, self._beside_bounds(objective, point)[1]
        if solution.converged and not abs(then - now) <= 1e3 * objective.tolerance(then):
            raise ValueError(
                f"log_likelihood was {then:.10g} at the estimates, but is now {now:.10g}: ask for "
                "intervals before its data change, or bind a copy with functools.partial"
            )

    def profile(self, solution: Solution, fixed: Fixed) -> Column:
        """Climb from where the covariance says that the other parameters should be."""
        objective, covariance = self.objective(), np.nan_to_num(self.covariance(solution))
        plain, guess = np.array(solution.values), np.array(solution.values)
        for position, value in fixed.items():
            if (variance := covariance[position, position]) > 0:
                slopes = covariance[position] / variance
                guess += slopes * (value - guess[position])
                covariance -= variance * np.outer(slopes, slopes)
            plain[position] = guess[position] = value
        inside = ((guess >= self.low) & (guess <= self.high)).all()
        starts = [self._beside_bounds(objective, point) for point in [plain, guess][: 1 + inside]]
        start = max(starts, key=lambda pair: pair[1])[0]
        held = objective.holding({position: start[position] for position in fixed})
        return held.climb(start, check=False, axes=held.axes_from(covariance, start)).value

    def failure(self, row: int) -> str:
        """Say why the search did not converge."""
        return self.reason

    def state(self) -> dict[str, Any]:
        """Keep the functions as bytes, so that the pickle opens even where they are not defined."""
        kept = {field.name: getattr(self, field.name) for field in fields(self)}
        return kept | {"function": _dumped(self.function), "gradient": _dumped(self.gradient)}

    @staticmethod
    def restore(state: dict[str, Any]) -> "CustomModel":
        """Rebuild a model from its `state`."""
        return CustomModel(**state)

    def _beside_bounds(self, objective: Objective, point: Floats) -> tuple[Floats, float]:
        """Return the point and its value, which on a bound may be a limit."""
        value = objective.value(point)
        for position in np.flatnonzero((point == self.low) | (point == self.high)).tolist():
            if value == -math.inf:
                point, value = objective.on_bound(point, position, point[position])
        return point, value


def _plain_values(function: Any, general: UserFunction) -> Any:
    """Return a tight loop for a function whose results are floats, or arrays of them.

    On a small sample, a `general` call costs as much as the function itself. It is left with the
    points that raise, and with all points once a result has been of another type.
    """
    add, floats, usual = np.add.reduce, np.dtype(float), True

    def values(rows: Floats) -> list[float]:
        nonlocal usual
        found: list[float] = []
        for arguments in _arguments(general.layout, rows):
            try:
                result = function(**arguments) if usual else None
            except Exception:
                result = None
            if type(result) is np.ndarray and result.dtype is floats and result.size:
                result = add(result, None)
            elif not isinstance(result, float):
                usual = usual and result is None
                result = general.value(rows[len(found)])
            found.append(result)
        return found

    return values


def _arguments(layout: Layout, rows: Floats) -> list[dict[str, Any]]:
    """Cut each row into Python floats, and arrays that the function is free to change."""
    names, parts = layout.shapes, None
    if any(names.values()):
        columns = [p.of(rows).copy() if p.shape else p.of(rows).tolist() for p in layout.parameters]
        parts = zip(*columns)  # noqa: B905 (a keyword would double the cost of zip)
    return [dict(zip(names, part)) for part in parts or rows.tolist()]  # noqa: B905


def _dumped(function: Any) -> Any:
    if isinstance(function, bytes | bool | None):
        return function
    try:
        return pickle.dumps(function)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError):
        return None


def _loaded(function: Any) -> Any:
    try:
        return pickle.loads(function) if isinstance(function, bytes) else function
    except (AttributeError, ImportError):
        return None
