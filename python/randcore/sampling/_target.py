"""A log density in any of its three forms, with its parameters and bounds."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from randcore import _core
from randcore._model import Bounds, Floats, UserFunction

_LARGEST = 1e100


class Target:
    """What the chains sample. With `unfold`, they move on a scale that has no bounds."""

    def __init__(self, function: UserFunction, bounds: Bounds, unfold: bool) -> None:
        self.layout, self._box, self._unfolded = function.layout, (bounds.low, bounds.high), unfold
        self._function, self._bounds, self.form = function, bounds, function.form
        self.noise = 0.0
        self.core = _core.sampling.Target(function.core(), *self._box, unfold)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Turn the density's failures into the user's errors. It is called only in this block."""
        try:
            with self._function.running():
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
        self._bounds.require_inside("x0", rows, closed=not self._unfolded)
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
        with self._function.forgiven():
            values = self.core.evaluate(points, True)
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


def improper(direction: str) -> ValueError:
    """Return the error for a density that does not fall off."""
    return ValueError(
        f"log_density does not fall off along {direction}, so it is improper and has no draws: "
        "check its sign, or add a prior or bounds="
    )
