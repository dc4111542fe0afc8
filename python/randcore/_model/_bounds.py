"""What values the parameters may take, and free coordinates in which they may take any."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _core
from randcore._model._parameters import Floats, Layout, Parameter, show

# What ties a column to the one before it, as in `cpp/model/transform.hpp`.
_NONE, _ABOVE_PREVIOUS, _SHARE, _REMAINDER = range(4)

# For each kind of vector: its entries' range, and the links of its first, middle and last entries.
_VECTORS = {
    "simplex": ((0, 1), (_SHARE, _SHARE, _REMAINDER)),
    "ordered": ((-np.inf, np.inf), (_NONE, _ABOVE_PREVIOUS, _ABOVE_PREVIOUS)),
    "positive_ordered": ((0, np.inf), (_NONE, _ABOVE_PREVIOUS, _ABOVE_PREVIOUS)),
}
_SUM_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Bounds:
    """A range for each column, and by name the vectors that are a simplex or ordered."""

    layout: Layout
    low: Floats
    high: Floats
    vectors: dict[str, str]

    @cached_property
    def transform(self) -> _core.model.Transform:
        """Maps free coordinates to points and back, along the last axis of an array."""
        return _core.model.Transform(self.low, self.high, self._links)

    @cached_property
    def free_columns(self) -> NDArray[np.intp]:
        """The column that each free coordinate sets: all but the last entry of each simplex."""
        return np.flatnonzero(self._links != _REMAINDER)

    @cached_property
    def free_labels(self) -> list[str]:
        """The label of that column."""
        return [self.layout.labels[column] for column in self.free_columns]

    def require_inside(self, argument: str, rows: Floats, closed: bool = False) -> None:
        """Raise unless each row obeys the bounds. If `closed`, it may lie on a pair's ends."""
        for each in self._vector_parameters:
            values, kind = each.of(rows), self.vectors[each.name]
            if kind == "simplex":
                valid = (values > 0).all() and (abs(values.sum(axis=-1) - 1) < _SUM_TOLERANCE).all()
            else:
                valid = (np.diff(values, prepend=self.low[each.start]) > 0).all()
            if not valid:
                rule = "be positive and sum to 1" if kind == "simplex" else "increase"
                raise ValueError(
                    f"{argument} has {each.name}={show(values[0] if len(rows) == 1 else values)}, "
                    f"but with the bounds {kind!r} its entries must {rule}"
                    + (" from above 0" if kind == "positive_ordered" else "")
                )
        below = np.less_equal if closed else np.less
        inside = below(self.low, rows) & below(rows, self.high)
        if not inside.all():
            row, column = np.argwhere(~inside)[0]
            raise ValueError(
                f"{argument} has {self.layout.labels[column]}={rows[row, column]}, but must lie "
                f"inside its bounds ({self.low[column]}, {self.high[column]})"
            )

    @property
    def _vector_parameters(self) -> list[Parameter]:
        return [each for each in self.layout.parameters if each.name in self.vectors]

    @cached_property
    def _links(self) -> NDArray[np.uint8]:
        links = np.full(self.layout.dimension, _NONE, np.uint8)
        for each in self._vector_parameters:
            first, middle, last = _VECTORS[self.vectors[each.name]][1]
            vectors = links[each.columns].reshape(-1, each.shape[-1])
            vectors[:, 0], vectors[:, 1:-1], vectors[:, -1] = first, middle, last
        return links


def read_bounds(bounds: Any, layout: Layout) -> Bounds:
    """Read a pair for all columns, one for each, or by name either of those or a kind of vector.

    The kinds are "simplex", "ordered" and "positive_ordered", along a parameter's last axis.
    """
    box, vectors = np.tile([-np.inf, np.inf], (layout.dimension, 1)), {}
    known = {each.name: each for each in layout.parameters}
    if isinstance(bounds, str):
        bounds = dict.fromkeys(known, bounds)
    if isinstance(bounds, Mapping):
        for name, given in bounds.items():
            each = known[_checks.one_of("a name in bounds", name, known)]
            argument = f"bounds[{name!r}]"
            if isinstance(given, str):
                vectors[name] = _checks.one_of(argument, given, _VECTORS)
                if each.shape[-1:] < (2,):
                    raise ValueError(
                        f"{argument} is {given!r}, but then {name} must have at least two entries"
                    )
                box[each.columns] = _VECTORS[given][0]
            else:
                box[each.columns] = _checks.ranges(argument, given, len(box[each.columns]))
    elif bounds is not None:
        box[:] = _checks.ranges("bounds", bounds, len(box))
    return Bounds(layout, box[:, 0].copy(), box[:, 1].copy(), vectors)
