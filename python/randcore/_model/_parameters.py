"""Between the flat rows that algorithms move and the numbers, arrays or names that users see."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _checks

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Parameter:
    """A number or an array, and where it lies in a row. If `whole`, it holds integers."""

    name: str
    shape: tuple[int, ...]
    start: int
    whole: bool = False

    @cached_property
    def columns(self) -> slice:
        """Its place in a row."""
        return slice(self.start, self.start + math.prod(self.shape))

    def of(self, rows: Any) -> Any:
        """Take its values from one row, or from rows along the last axis."""
        values = rows[..., self.columns if self.shape else self.start]
        if len(self.shape) > 1:
            values = values.reshape(rows.shape[:-1] + self.shape)
        return values.astype(np.int64, copy=False) if self.whole else values


@dataclass(frozen=True)
class Layout:
    """The parameters, end to end. Unless `named`, there is one, and it is called x."""

    parameters: tuple[Parameter, ...]
    named: bool = True

    @classmethod
    def of(cls, shapes: Mapping[str, tuple[int, ...]], named: bool = True) -> "Layout":
        """Return the layout of real parameters with these names and shapes."""
        parameters, start = [], 0
        for name, shape in shapes.items():
            parameters.append(Parameter(name, tuple(shape), start))
            start += math.prod(shape)
        return cls(tuple(parameters), named)

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Each parameter's shape, by name."""
        return {each.name: each.shape for each in self.parameters}

    @cached_property
    def dimension(self) -> int:
        """The length of a row."""
        return int(self.parameters[-1].columns.stop)

    @cached_property
    def labels(self) -> list[str]:
        """A name for each column: mu, z[0], z[1], ..."""
        return [
            f"{each.name}[{', '.join(map(str, index))}]" if index else each.name
            for each in self.parameters
            for index in np.ndindex(each.shape)
        ]

    def with_whole(self, names: Collection[str]) -> "Layout":
        """Return the layout in which just these parameters are integers."""
        marked = tuple(replace(each, whole=each.name in names) for each in self.parameters)
        return replace(self, parameters=marked)

    def by_name(self, row: Floats) -> dict[str, Any]:
        """Cut one row into Python floats and new arrays."""
        if not any(self.shapes.values()):
            return dict(zip(self.shapes, row.tolist(), strict=True))
        return {
            each.name: each.of(row).copy() if each.shape else float(row[each.start])
            for each in self.parameters
        }

    def points(self, rows: Floats) -> Iterator[Any]:
        """Yield each row in the form of the start, as views of it."""
        if not self.named:
            points: Iterator[Any] = iter(self.parameters[0].of(rows))
            return points
        values = zip(*(each.of(rows) for each in self.parameters), strict=True)
        return map(dict, map(zip, repeat(self.shapes), values))

    def describe(self, row: Floats) -> str:
        """Show a point in an error message."""
        return ", ".join(f"{each.name}={show(each.of(row))}" for each in self.parameters)


def show(value: Any) -> str:
    """Write a number or an array on one line, shortened if it is long."""
    plain = {"float_kind": lambda x: repr(float(x))}
    text = np.array2string(np.asarray(value), separator=", ", threshold=20, formatter=plain)  # type: ignore[arg-type]
    return " ".join(text.split())


def read_start(argument: str, start: Any) -> tuple[Layout, Floats]:
    """Return the layout of a dict, a number or a vector, and it as one row. A matrix is rows."""
    if isinstance(start, Mapping):
        if not all(isinstance(name, str) for name in start):
            raise TypeError(
                f"{argument} has the keys {list(start)}, but they must be parameter names"
            )
        parts = {name: _finite(f"{argument}[{name!r}]", value) for name, value in start.items()}
        if not parts:
            raise ValueError(f"{argument} is empty, but must hold a value for each parameter")
        rows = np.concatenate([part.ravel() for part in parts.values()])[None]
        return Layout.of({name: part.shape for name, part in parts.items()}), rows
    array = _finite(argument, start)
    if array.ndim > 2:
        raise ValueError(
            f"{argument} has shape {array.shape}, but must be a point, a row for each of several "
            "points, or a dict"
        )
    return Layout.of({"x": array.shape[-1:]}, named=False), np.array(array, ndmin=2)


def _finite(name: str, value: Any) -> Floats:
    array = _checks.floats(name, value)
    if array.size == 0:
        raise ValueError(f"{name} is empty, but must hold at least one value")
    _checks.require(name, array, np.isfinite(array), "finite")
    return array
