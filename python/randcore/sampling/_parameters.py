"""Between the flat rows that chains move and the numbers, arrays or names that users see."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from randcore import _checks
from randcore.sampling._types import Floats


@dataclass(frozen=True)
class Parameter:
    """A number or an array, and where it lies in a row."""

    name: str
    shape: tuple[int, ...]
    start: int
    whole: bool

    @cached_property
    def columns(self) -> slice:
        """Its place in a row."""
        return slice(self.start, self.start + math.prod(self.shape))

    def of(self, rows: Any) -> Any:
        """Take its values from one row, or from rows along the last axis."""
        values = rows[..., self.columns].reshape(rows.shape[:-1] + self.shape)
        return values.astype(np.int64, copy=False) if self.whole else values


@dataclass(frozen=True)
class Layout:
    """The parameters in order. Unless `named`, there is one, and it is called x."""

    parameters: tuple[Parameter, ...]
    named: bool

    @property
    def dimension(self) -> int:
        """The length of a row."""
        return int(self.parameters[-1].columns.stop)

    @property
    def labels(self) -> list[str]:
        """A name for each column: mu, z[0], z[1], ..."""
        return [
            f"{each.name}[{', '.join(map(str, index))}]" if index else each.name
            for each in self.parameters
            for index in np.ndindex(each.shape)
        ]

    def with_whole(self, names: set[str]) -> "Layout":
        """Return the layout in which just these parameters are integers."""
        marked = tuple(replace(each, whole=each.name in names) for each in self.parameters)
        return replace(self, parameters=marked)

    def points(self, rows: Floats) -> Iterator[Any]:
        """Yield each row in the form of x0."""
        if not self.named:
            return (point for point in self.parameters[0].of(rows))
        names = [each.name for each in self.parameters]
        values = zip(*(each.of(rows) for each in self.parameters), strict=True)
        return (dict(zip(names, row, strict=True)) for row in values)

    def describe(self, row: Floats) -> str:
        """Show a point in an error message."""
        return ", ".join(f"{each.name}={show(each.of(row))}" for each in self.parameters)


def show(value: Any) -> str:
    """Write a number or an array on one line, shortened if it is long."""
    plain = {"float_kind": lambda x: repr(float(x))}
    text = np.array2string(np.asarray(value), separator=", ", threshold=20, formatter=plain)  # type: ignore[arg-type]
    return " ".join(text.split())


def read_start(x0: Any) -> tuple[Layout, Floats]:
    """Return the layout of `x0`, and its one or more starting points as rows."""
    if isinstance(x0, Mapping):
        if not all(isinstance(name, str) for name in x0):
            raise TypeError(f"x0 has the keys {list(x0)}, but they must be parameter names")
        parts = {name: _finite(f"x0[{name!r}]", value) for name, value in x0.items()}
        parameters, start = [], 0
        for name, part in parts.items():
            parameters.append(Parameter(name, part.shape, start, _is_whole(x0[name])))
            start += part.size
        rows = np.concatenate([np.empty(0), *(part.ravel() for part in parts.values())])[None]
    else:
        array = _finite("x0", x0)
        if array.ndim > 2:
            raise ValueError(
                f"x0 has shape {array.shape}, but must be a point, a row for each chain, or a dict"
            )
        parameters = [Parameter("x", array.shape[-1:], 0, _is_whole(x0))]
        rows = np.array(array, ndmin=2)
    if rows.size == 0:
        raise ValueError("x0 is empty, but must hold a value for each parameter")
    return Layout(tuple(parameters), isinstance(x0, Mapping)), rows


def _finite(name: str, value: Any) -> Floats:
    array = _checks.floats(name, value)
    _checks.require(name, array, np.isfinite(array), "finite")
    return array


def _is_whole(value: Any) -> bool:
    return np.asarray(value).dtype.kind in "biu"


def read_bounds(bounds: Any, layout: Layout) -> tuple[Floats, Floats]:
    """Return the lower and the upper bound of each column."""
    box = np.tile([-np.inf, np.inf], (layout.dimension, 1))
    if isinstance(bounds, Mapping):
        known = {each.name: each for each in layout.parameters}
        for name, pairs in bounds.items():
            columns = known[_checks.one_of("a key of bounds", name, known)].columns
            box[columns] = _checks.ranges(f"bounds[{name!r}]", pairs, len(box[columns]))
    elif bounds is not None:
        box[:] = _checks.ranges("bounds", bounds, len(box))
    return box[:, 0].copy(), box[:, 1].copy()
