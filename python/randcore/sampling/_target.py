"""A log density in any of its three forms, with its parameters and bounds."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from randcore import _checks, _core
from randcore.sampling._calls import as_values, forgivingly, gather
from randcore.sampling._compiled import compiled_function, raising
from randcore.sampling._parameters import Layout
from randcore.sampling._types import Floats

# A vectorised density's temporary arrays grow with the points in a call, times its data.
_POINTS_A_CALL = 256
_LARGEST = 1e100


class Target:
    """What the chains sample. With `unfold`, they move on a scale that has no bounds."""

    def __init__(
        self,
        log_density: Any,
        vectorized: bool,
        layout: Layout,
        box: tuple[Floats, Floats],
        unfold: bool,
    ) -> None:
        self.layout, self._box, self._unfolded = layout, box, unfold
        self._function = log_density
        self._forgiving = False
        self.noise = 0.0
        self._compiled = compiled_function(log_density)
        self.form = "compiled" if self._compiled else "vectorized" if vectorized else "plain"
        if self._compiled is None:
            _checks.function("log_density", log_density)
        call = self._call_together if vectorized else self._call_each
        function = self._compiled or _core.sampling.PythonFunction(call)
        self.core = _core.sampling.Target(function, *box, unfold)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Turn the density's failures into the user's errors. It is called only in this block."""
        try:
            compiled = self._compiled
            with raising(compiled, lambda: self._forgiving) if compiled else nullcontext():
                yield
        except _core.sampling.BadValue as error:
            point, value = error.args
            raise ValueError(
                f"log_density returned {value} at {self.layout.describe(point)}, but must return "
                "a finite number, or -inf where the density is zero. If that point is impossible, "
                "give bounds="
            ) from None
        finally:
            del self.core  # It refers back to this object, in a way that the collector cannot see.

    def start(self, rows: Floats) -> tuple[Floats, Floats]:
        """Check starting points, and return them on the chains' scale with their log densities."""
        low, high = self._box
        inside = (low < rows) & (rows < high) if self._unfolded else (low <= rows) & (rows <= high)
        if not inside.all():
            row, column = np.argwhere(~inside)[0]
            raise ValueError(
                f"x0 has {self.layout.labels[column]}={rows[row, column]}, but must lie inside "
                f"its bounds ({low[column]}, {high[column]})"
            )
        points = rows.copy()
        self.core.unfold(points)
        values = self.core.evaluate(points, False)
        if values.min() == -np.inf:
            raise ValueError(
                f"log_density is -inf at the start, {self.layout.describe(rows[values.argmin()])}: "
                "give an x0 where the density is positive"
            )
        return points, values

    def measure_noise(self, point: Floats) -> None:
        """Set `noise` to the spread of the values at one point, for a density that is simulated."""
        values = self.core.evaluate(np.tile(point, (8, 1)), False)
        values = values[values > -np.inf]
        self.noise = float(values.std()) if values.size else 0.0

    def explore(self, points: Floats) -> Floats:
        """Evaluate points that may be far out, where a failure of arithmetic counts as -inf."""
        self._forgiving = True
        try:
            values = self.core.evaluate(points, True)
        finally:
            self._forgiving = False
        return values.reshape(points.shape[:-1])

    def folded(self, points: Floats) -> Floats:
        """Return a copy of points on the user's scale."""
        copy = np.array(points, order="C")
        self.core.fold(copy)
        return copy

    def require_proper(self, points: Floats) -> None:
        """Raise if any of these rows has run off towards infinity."""
        sizes = np.abs(self.folded(points)).max(axis=0)
        if not sizes.max() < _LARGEST:
            raise improper(self.layout.labels[sizes.argmax()])

    def crowded_bound(self, points: Floats) -> str | None:
        """Name a parameter with over 1% of these rows as near a bound as doubles can come."""
        rows = self.folded(points)
        shares = sum(
            (np.abs(rows - end) < np.maximum(1e-15 * np.abs(end), 1e-250)).mean(axis=0)
            for end in self._box
        )
        return self.layout.labels[np.argmax(shares)] if np.max(shares) > 0.01 else None

    def _call_each(self, rows: Floats) -> Floats:
        call = self._call_by_name if self.layout.named else self._function
        points = self.layout.points(rows.copy())
        if self._forgiving:
            results = [forgivingly(call, point) for point in points]
        else:
            results = [call(point) for point in points]
        return gather("log_density", results, lambda index: self.layout.describe(rows[index]))

    def _call_by_name(self, point: dict[str, Any]) -> Any:
        return self._function(**point)

    def _call_together(self, rows: Floats) -> Floats:
        if len(rows) > _POINTS_A_CALL:
            parts = np.array_split(rows, -(-len(rows) // _POINTS_A_CALL))
            return np.concatenate([self._call_together(part) for part in parts])
        parameters = self.layout.parameters
        if self.layout.named:
            result = self._function(**{each.name: each.of(rows) for each in parameters})
        else:
            result = self._function(rows.astype(np.int64) if parameters[0].whole else rows)
        values = as_values(np.atleast_1d(result) if len(rows) == 1 else result, len(rows))
        if values is None:
            raise ValueError(
                f"log_density returned shape {np.shape(result)} for {len(rows)} points, the first "
                f"{self.layout.describe(rows[0])}. With vectorized=True it must return one number "
                "for each point: sum over axis=-1"
            )
        return values


def improper(direction: str) -> ValueError:
    """Return the error for a density that does not fall off."""
    return ValueError(
        f"log_density does not fall off along {direction}, so it is improper and has no draws: "
        "check its sign, or add a prior or bounds="
    )
