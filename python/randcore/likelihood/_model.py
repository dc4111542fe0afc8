"""What a result needs to know about the likelihood behind it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from randcore.likelihood._columns import Column, Columns

# Values by the position of their parameter.
Fixed: TypeAlias = dict[int, Column]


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
    def failure(self, row: int) -> str:
        """Say why a row did not converge."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return what a pickle keeps: built-in types and arrays."""

    @property
    def constant(self) -> Column:
        """The part of the log-likelihood that solutions leave out, as no parameter is in it."""
        return 0.0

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

    def free_count(self, fixed: Fixed) -> int:
        """Count the parameters that are estimated."""
        return len(self.parameters) - len(fixed)

    def correlations(self, solution: Solution) -> Columns:
        """Return the upper triangle of the estimates' correlation matrix, or nothing for 0s."""
        return solution.correlations
