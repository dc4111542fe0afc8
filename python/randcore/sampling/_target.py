"""The density that the chains sample: the user's, in free coordinates and with the Jacobian."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from randcore import _core
from randcore._model import Bounds, Floats, UserFunction, read_bounds, require_finite_gradient

_LARGEST = 1e100
_NO_GRADIENTS = np.empty(0)


class Target:
    """A log density and its bounds.

    Unless `tuned`, the chains keep the user's coordinates, the bounds only reject proposals, and
    every failure of the density is an error.
    """

    def __init__(self, function: UserFunction, bounds: Bounds, tuned: bool) -> None:
        self.function, self._bounds, self._tuned = function, bounds, tuned
        scale = bounds if tuned else read_bounds(None, function.layout)
        self.labels, self.transform = scale.free_labels, scale.transform
        self.noise = 0.0
        low, high = ([], []) if tuned else (bounds.low.tolist(), bounds.high.tolist())
        self.core = _core.sampling.Target(function.core(), self.transform, low, high, not tuned)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Turn the density's failures into the user's errors. It is called only in this block."""
        function, failed = self.function, None
        try:
            # Overflow far from the mass is expected, and NaN anywhere else becomes an error.
            with function.running(), function.forgiven(self._tuned), np.errstate(all="ignore"):
                yield
        except _core.sampling.BadValue as error:
            failed = error.args[0]
        if failed is not None:
            with np.errstate(all="ignore"):
                value = function.value(failed)  # If the density raised an error, it does again.
                if function.has_gradient and np.isfinite(value):
                    require_finite_gradient(function, failed)
            raise self._bad_value(failed, np.inf if value == np.inf else np.nan)

    def start(self, rows: Floats) -> tuple[Floats, Floats]:
        """Check starting points, and return them in free coordinates with their log densities."""
        self._bounds.require_inside("x0", rows, closed=not self._tuned)
        points = self.transform.unconstrain(rows)
        with self.function.forgiven(False):
            values = self.core.evaluate(points, _NO_GRADIENTS)
            if np.isnan(values).any():
                row = rows[np.isnan(values).argmax()]
                raise self._bad_value(row, self.function.value(row))
        if values.min() == -np.inf:
            where = self.function.layout.describe(rows[values.argmin()])
            raise ValueError(
                f"log_density is -inf at the start, {where}: give an x0 where the density is "
                "positive"
            )
        return points, values

    def measure_noise(self, point: Floats) -> None:
        """Set `noise` to the spread of the values at one point, for a density that is simulated."""
        values = self.explore(np.tile(point, (8, 1)))
        values = values[values > -np.inf]
        self.noise = float(values.std()) if values.size else 0.0

    def explore(self, points: Floats) -> Floats:
        """Evaluate points along the last axis that may be far out, where a failure is -inf."""
        values = self.core.evaluate(np.ascontiguousarray(points), _NO_GRADIENTS)
        return np.fmax(values, -np.inf).reshape(points.shape[:-1])

    def gradients(self, points: Floats) -> Floats:
        """Return the gradient at each row, or 0 where there is none."""
        gradients = np.zeros(points.shape)
        self.core.evaluate(points, gradients)
        return np.where(np.isfinite(gradients), gradients, 0)

    def require_proper(self, points: Floats) -> None:
        """Raise if any of these rows has run off towards infinity."""
        sizes = np.abs(self.transform.constrain(points)).max(axis=0)
        if not sizes.max() < _LARGEST:
            raise improper(self.function.layout.labels[sizes.argmax()])

    def crowded_bound(self, points: Floats) -> str | None:
        """Name a parameter with over 1% of these rows as near a bound as doubles can come."""
        rows = self.transform.constrain(points)
        shares = sum(
            (np.abs(rows - end) < np.maximum(1e-15 * np.abs(end), 1e-250)).mean(axis=0)
            for end in (self._bounds.low, self._bounds.high)
        )
        return self.function.layout.labels[np.argmax(shares)] if np.max(shares) > 0.01 else None

    def _bad_value(self, row: Floats, value: float) -> ValueError:
        return ValueError(
            f"log_density returned {value} at {self.function.layout.describe(row)}, but must "
            "return a finite number, or -inf where the density is zero. If that point is "
            "impossible, give bounds="
        )


def improper(direction: str) -> ValueError:
    """Return the error for a density that does not fall off."""
    return ValueError(
        f"log_density does not fall off along {direction}, so it is improper and has no draws: "
        "check its sign, or add a prior or bounds="
    )
