"""The user's own log-likelihood, seen as a function of one vector."""

import math
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from randcore import _checks
from randcore.likelihood._columns import Column
from randcore.likelihood._model import Fixed, Model, Parameter, Solution
from randcore.likelihood._search import Surface, Vector, climb


@dataclass(eq=False)
class CustomModel(Model):
    """Lays the named parameters, which may be arrays, end to end."""

    function: Callable[..., Any] | bytes | None  # Bytes or None after pickling.
    shapes: dict[str, tuple[int, ...]]
    low: Vector
    high: Vector
    count: float = math.nan
    reason: str = ""

    def __post_init__(self) -> None:
        self.name = "custom"
        labels = [
            f"{name}[{', '.join(map(str, index))}]" if index else name
            for name, shape in self.shapes.items()
            for index in np.ndindex(shape)
        ]
        ends = zip(labels, self.low.tolist(), self.high.tolist(), strict=True)
        self.parameters = [Parameter(*fields, closed=True) for fields in ends]

    @property
    def observations(self) -> Column:
        """The sample size, or NaN."""
        return self.count

    def by_name(self, columns: Sequence[Column]) -> dict[str, Any]:
        """Cut a vector into numbers and arrays."""
        if not any(self.shapes.values()):
            return dict(zip(self.shapes, columns, strict=True))
        named, start = {}, 0
        for name, shape in self.shapes.items():
            stop = start + math.prod(shape)
            named[name] = np.reshape(columns[start:stop], shape) if shape else columns[start]
            start = stop
        return named

    def surface(self, point: Vector, fixed: Fixed) -> tuple[Surface, Vector]:
        """Return the log-likelihood as a function of the free parameters, and their values."""
        function, full = self._loaded, np.array(point, float)
        full[list(fixed)] = list(fixed.values())
        free = np.array([i for i in range(len(full)) if i not in fixed], np.intp)

        def height(values: Vector) -> float:
            full[free] = values
            try:
                result = function(**self.by_name(full.tolist()))
            except (ArithmeticError, ValueError):
                return -math.inf
            if not isinstance(result, float):
                if np.iscomplexobj(result):  # from a negative float to a fractional power
                    return -math.inf
                # A Series or a masked array would leave undefined terms out of its own sum.
                result = _checks.floats("the result of log_likelihood", result).sum()
            return float(result) if result < math.inf else -math.inf

        return Surface(height, self.low[free], self.high[free]), full[free]

    def profile(self, solution: Solution, fixed: Fixed) -> Column:
        """Climb from where the covariance says that the other parameters should be."""
        self._require_same_data(solution)
        surface, start = self.surface(np.array(solution.values), fixed)
        size = len(solution.values)
        correlations = np.zeros((size, size))
        correlations[np.triu_indices(size, 1)] = solution.correlations
        errors, guess = np.nan_to_num(solution.errors), np.array(solution.values)
        for position, value in fixed.items():
            if errors[position] > 0:
                distance = (value - solution.values[position]) / errors[position]
                guess += (correlations[position] + correlations[:, position]) * errors * distance
        start = max(start, np.delete(guess, list(fixed)), key=surface)
        return climb(surface, start)[1]

    def failure(self, row: int) -> str:
        """Say why the search did not converge."""
        return self.reason

    def state(self) -> dict[str, Any]:
        """Keep the function as bytes, so that the pickle opens even where it is not defined."""
        function = self.function
        if callable(function):
            try:
                function = pickle.dumps(function)
            except (pickle.PicklingError, AttributeError, TypeError):
                function = None
        kept = {name: getattr(self, name) for name in ("shapes", "low", "high", "count", "reason")}
        return kept | {"function": function}

    @staticmethod
    def restore(state: dict[str, Any]) -> "CustomModel":
        """Rebuild a model from its `state`."""
        return CustomModel(**state)

    def _require_same_data(self, solution: Solution) -> None:
        """Raise if the function has changed since the fit, as its data cannot be copied."""
        surface, estimates = self.surface(np.array(solution.values), {})
        then, now = solution.log_likelihood, surface(estimates)
        if not math.isclose(then, now, rel_tol=1e-10, abs_tol=1e-6):
            raise ValueError(
                f"log_likelihood was {then:.10g} at the estimates, but is now {now:.10g}: ask for "
                "intervals before its data change, or bind a copy with functools.partial"
            )

    @cached_property
    def _loaded(self) -> Any:
        if callable(self.function):
            return self.function
        try:
            return pickle.loads(self.function or b"")
        except (EOFError, AttributeError, ImportError):
            raise ValueError(
                "intervals need the log-likelihood function, which this pickled result could not "
                "keep or find: define it at the top level of a module, or fit again"
            ) from None
