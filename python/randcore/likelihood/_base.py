"""What a result needs to know about the likelihood behind it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore.likelihood import _sample
from randcore.likelihood._columns import Column, Columns, plain, take

# Values by the position of their parameter.
Fixed: TypeAlias = dict[int, Column]
Cdf: TypeAlias = Callable[[Any], Any]


class Parameter(NamedTuple):
    """One number to estimate. It may equal `low` or `high` only if the range is `closed`."""

    name: str
    low: float = 0.0
    high: float = math.inf
    closed: bool = False
    reciprocal: bool = False  # The likelihood is smooth in 1 / parameter, as far as 0.


class Solution(NamedTuple):
    """The highest point found. Its standard errors are 0 if fixed, and NaN on a boundary."""

    values: Columns
    errors: Columns
    log_likelihood: Column
    converged: Column
    correlations: Columns = ()  # The upper triangle, row by row; empty if all are 0.

    def rows(self, rows: Any) -> "Solution":
        """Return some rows of a matrix's solution or, given a number, one row's."""
        parts: list[Any] = [
            tuple(take(c, rows) for c in part) if type(part) is tuple else take(part, rows)
            for part in self
        ]
        return Solution(*parts)


class Model(ABC):
    """A likelihood together with its data."""

    name: str
    parameters: Sequence[Parameter]

    @property
    @abstractmethod
    def observations(self) -> Column:
        """The sample size."""

    @abstractmethod
    def profile(self, solution: Solution, fixed: Fixed) -> Column:
        """Return the highest log-likelihood at `fixed`, skipping rows where that has a NaN."""

    @abstractmethod
    def log_likelihoods(self, points: NDArray[np.float64]) -> Any:
        """Return the log-likelihood of one sample at each row of parameters."""

    @abstractmethod
    def failure(self, row: int) -> str:
        """Say why a row did not converge."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return what a pickle keeps: built-in types and arrays."""

    @property
    def constant(self) -> Column:
        """The part of the log-likelihood that solutions leave out, as no parameter is in it."""
        return 0.0

    @property
    def row_names(self) -> Any:
        """The labels of a matrix's samples, if it had any."""
        return None

    def rows(self, rows: Any) -> "Model":
        """Return the model of some rows of a matrix or, given a number, of one row."""
        raise NotImplementedError

    def converged(self, solution: Solution) -> Column:
        """Tell where the likelihood has a maximum."""
        return solution.converged

    def message(self, converged: Column) -> Any:
        """Return "converged" or the reason why not, for each row."""
        messages = np.full(np.shape(converged), "converged", object)
        for row in np.flatnonzero(np.logical_not(converged)).tolist():
            messages.flat[row] = self.failure(row)
        return plain(messages)

    def prepare_profile(self, solution: Solution) -> None:  # noqa: B027
        """Raise if no interval can be found."""

    def profile_start(self, solution: Solution, position: int) -> Column:
        """Return a finite value of a parameter at which its profile is highest."""
        return solution.values[position]

    def profile_guess(self, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
        """Guess where the profile has fallen by root^2 / 2, or return NaN."""
        return math.nan

    def arguments(self, point: NDArray[np.float64]) -> dict[str, Any]:
        """Return by name the parameters that a row given to `log_likelihoods` stands for."""
        return self.by_name(point.tolist())

    def covariance(self, solution: Solution) -> NDArray[np.float64]:
        """Return the estimates' covariance matrix, along the last two axes."""
        errors = np.array(solution.errors).T
        size = errors.shape[-1]
        matrix = np.full((*errors.shape, size), np.eye(size))
        if correlations := self.correlations(solution):
            first, second = np.triu_indices(size, 1)
            matrix[..., first, second] = matrix[..., second, first] = np.array(correlations).T
        return np.asarray(matrix * errors[..., None] * errors[..., None, :])

    def by_name(self, columns: Sequence[Column]) -> dict[str, Any]:
        """Group one column for each parameter under the names that users see."""
        return {self.parameters[i].name: column for i, column in enumerate(columns)}

    def positions(self, name: str) -> Any:
        """Return the position of a parameter, or the positions of an array of them."""
        known = self.by_name(range(len(self.parameters)))
        if isinstance(name, str) and name in known:
            return known[name]
        for position, parameter in enumerate(self.parameters):
            if parameter.name == str(name):
                return position
        raise ValueError(f"{name!r} is not one of the parameters: {', '.join(map(repr, known))}")

    def free_count(self, fixed: Fixed) -> Column:
        """Count the parameters that are estimated."""
        return len(self.parameters) - len(fixed)

    def correlations(self, solution: Solution) -> Columns:
        """Return the upper triangle of the estimates' correlation matrix, or nothing for 0s."""
        return solution.correlations


class SampleModel(Model):
    """A likelihood that keeps its own copy of a sample, or of a matrix of them."""

    sample: _sample.Sample
    support: _sample.Support
    problems: Mapping[int, str] = {}  # what is wrong with each row that cannot be fitted

    @property
    def observations(self) -> Column:
        """The sum of the weights."""
        return self.sample.count

    @property
    def row_names(self) -> Any:
        """The labels of a DataFrame's samples."""
        return self.sample.row_names

    @abstractmethod
    def solve(self, fixed: Fixed) -> Solution:
        """Maximise the likelihood over the parameters that are not fixed."""

    @abstractmethod
    def new_values(self, design: Any, exposure: Any, trials: Any) -> Any:
        """Check what the user says about new values, and return it as the `size` of those below."""

    @abstractmethod
    def mean(self, values: Columns, size: Any) -> Column:
        """Return the expectation of a new value."""

    @abstractmethod
    def predictive(self, solution: Solution, fixed: Fixed, size: Any) -> Cdf:
        """Return the distribution function of a new value, the estimates' error included."""

    @abstractmethod
    def simulate(self, solution: Solution, size: Any, shape: tuple[int, ...], rng: Any) -> Any:
        """Draw new values at the estimates."""

    @abstractmethod
    def plot(self, solution: Solution, ax: Any, title: str) -> Any:
        """Draw the fit to one sample."""

    def log_likelihoods(self, points: NDArray[np.float64]) -> Any:
        """Hold every parameter."""
        lows = [-math.inf if each.closed else each.low for each in self.parameters]
        return [
            self.solve(dict(enumerate(row))).log_likelihood if all(np.less(lows, row)) else math.nan
            for row in points.tolist()
        ]

    def failure(self, row: int) -> str:
        """Say why a row did not converge."""
        return self.problems.get(row, "the likelihood has no maximum for these data")

    def read_fixed(self, given: Any) -> Fixed:
        """Check `fixed=`, whose values are numbers, or have one for each row of a matrix."""
        if not isinstance(given, Mapping):
            raise TypeError(f"fixed is {given!r}, but must be a dict of values by parameter name")
        fixed = {}
        for name, value in given.items():
            position, label = self.positions(name), f"fixed[{name!r}]"
            if np.ndim(position):
                raise ValueError(f"{label} is an array: fix its elements by name, as '{name}[0]'")
            _, low, high, closed, reciprocal = self.parameters[position]
            if hasattr(value, "loc") and self.sample.row_names is not None:
                value = _sample.aligned(label, value, [self.sample.row_names])
            column, rows = _checks.floats(label, value), self.sample.values.shape[:-1]
            if column.shape not in ((), rows):
                raise ValueError(f"{label} has shape {column.shape}, but must be one for each fit")
            valid = (column > low) & (column < high) | (reciprocal & (column == high))
            valid |= closed & np.isfinite(column) & ((column == low) | (column == high))
            # In a matrix, NaN comes from a row that an earlier fit has marked.
            valid |= np.isnan(column) & (column.ndim > 0)
            _checks.require(label, column, valid, f"between {low:g} and {high:g}")
            fixed[position] = plain(np.full(rows, column))
        return fixed
