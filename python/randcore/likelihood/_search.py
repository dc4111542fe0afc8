"""Climbing the user's log-likelihood with SciPy's optimisers, in coordinates that suit them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.float64]
Height: TypeAlias = Callable[[Vector], float]


@dataclass(frozen=True)
class Surface:
    """A function to maximise within a box. It is -inf outside, and wherever it is undefined."""

    height: Height
    low: Vector
    high: Vector

    def __call__(self, point: Vector) -> float:
        """Return the height or, on a bound where that is undefined (0 ln 0), its limit."""
        if np.count_nonzero((point >= self.low) & (point <= self.high)) < len(point):
            return -math.inf
        value = self.height(point)
        if value > -math.inf:
            return value
        inward = np.sign(self.inward(point))
        if not inward.any():
            return value
        gap = inward * np.maximum(abs(np.spacing(point)), 1e-60)
        value = self.height(point + gap)
        return value if abs(value - self.height(point + 16 * gap)) < 1e-7 else -math.inf

    def inward(self, point: Vector) -> Vector:
        """Return 1 for each parameter on its lower bound, -1 on its upper, and otherwise 0."""
        return np.select([point == self.low, point == self.high], [1.0, -1.0])

    def section(self, point: Vector, free: NDArray[np.intp]) -> "Surface":
        """Return the surface through `point` on which only the `free` parameters move."""
        moved = point.copy()

        def height(values: Vector) -> float:
            moved[free] = values
            return self(moved)

        return Surface(height, self.low[free], self.high[free])


class Chart:
    """Coordinates without bounds, in which a maximum on a bound is an ordinary, smooth one.

    A parameter lies sinh(u)^2 units from its nearer bound, which is like a logarithm far from
    the bound. With two bounds, that distance is folded back at the further one.
    """

    def __init__(self, surface: Surface, point: Vector) -> None:
        below, above = point - surface.low, surface.high - point
        distance = np.minimum(below, above)
        width = surface.high - surface.low
        sign = np.where(below <= above, 1.0, -1.0)
        nearer = np.where(below <= above, surface.low, surface.high)
        unit = np.where(distance > 0, distance, 1e-3 * np.minimum(width, 1))
        self.bounded = np.flatnonzero(np.isfinite(distance))
        self.one_sided = one = np.flatnonzero(np.isfinite(distance) & np.isinf(width))
        self.bound, self.unit = nearer[one], (sign * unit)[one]
        self.two_sided = two = np.flatnonzero(np.isfinite(width))
        self.near, self.width = nearer[two], (sign * width)[two]
        # This angle makes the fold the identity at one unit, and nearly so below it.
        self.angle = np.arcsin(np.sqrt(unit[two] / width[two])) / math.asinh(1)
        self.origin = np.where(np.isfinite(distance), math.asinh(1), point)
        self.surface = surface

    def point(self, coordinates: Vector) -> Vector:
        """Return the parameters at some coordinates."""
        point = coordinates.copy()
        if self.one_sided.size:
            point[self.one_sided] = self.bound + self.unit * np.sinh(point[self.one_sided]) ** 2
        if self.two_sided.size:
            turns = np.sin(self.angle * point[self.two_sided])
            point[self.two_sided] = self.near + self.width * turns**2
        return point

    def height(self, coordinates: Vector) -> float:
        """Return the surface's height at some coordinates."""
        return self.surface(self.point(coordinates))


def axis_scales(height: Height, point: Vector, centre: float, fall: float = 1.0) -> Vector:
    """Find, along each axis, about the step over which the surface bends by `fall`."""
    scales = np.empty_like(point)
    for i, direction in enumerate(np.eye(len(point))):
        step, longest = 1e-3 * (abs(point[i]) or 1), math.inf
        for _ in range(12):
            sides = height(point + step * direction), height(point - step * direction)
            bend = abs(sides[0] + sides[1] - 2 * centre) / fall
            if 0.1 < bend < 10:
                break
            longest = step if bend > 1 else longest
            factor = np.clip(
                bend**-0.5 if bend else math.inf, 0.1 if bend == math.inf else 1e-3, 30
            )
            if step * factor >= longest:
                break
            step *= factor
        scales[i] = step
    return scales


def climb(surface: Surface, point: Vector) -> tuple[Vector, float]:
    """Return a high point near `point`, and its height.

    Each round scales the axes afresh and runs BFGS, until a round gains nothing. The simplex
    method, which needs no gradient, takes over where BFGS is stuck at a cliff or a kink.
    """
    best = surface(point)
    if not len(point) or best == -math.inf:
        return point, best
    for _ in range(8):
        before = best
        found, height, smooth = _round(surface, point, "BFGS")
        if height > best:
            point, best = found, height
        if not smooth and best - before < 1e-3:
            found, height, _ = _round(surface, point, "Nelder-Mead")
            if height > best:
                point, best = found, height
        if best - before < (1e-2 if smooth else 1e-6) + 1e-12 * abs(best):
            break
    return point, best


def _round(surface: Surface, point: Vector, method: str) -> tuple[Vector, float, bool]:
    from scipy.optimize import minimize

    chart, size = Chart(surface, point), len(point)
    centre = chart.height(chart.origin)
    if centre == -math.inf:
        return point, centre, False
    fall = max(1, 1e-6 * abs(centre))
    scales = axis_scales(chart.height, chart.origin, centre, fall)
    scales = np.minimum(scales, 10 * np.maximum(abs(chart.origin), np.where(point, 0, math.inf)))
    scales[chart.bounded] = np.minimum(scales[chart.bounded], 0.3)

    def loss(steps: Vector) -> float:
        return min((centre - chart.height(chart.origin + scales * steps)) / fall, 1e100)

    def gradient(steps: Vector) -> Vector:
        return np.array([(loss(steps + h) - loss(steps - h)) / 2e-4 for h in 1e-4 * np.eye(size)])

    if method == "BFGS":
        options = {"gtol": 1e-5, "maxiter": 100 + 20 * size}
        result = minimize(loss, np.zeros(size), jac=gradient, method="BFGS", options=options)  # type: ignore[call-overload]
    else:
        simplex = np.vstack([np.zeros(size), np.eye(size)])
        limits = {"initial_simplex": simplex, "xatol": 1e-6, "fatol": 1e-8, "adaptive": size > 2}
        result = minimize(loss, np.zeros(size), method="Nelder-Mead", options=limits)  # type: ignore[call-overload]
    found = chart.point(chart.origin + scales * result.x)
    return found, surface(found), method == "BFGS" and bool(abs(result.jac).max() < 1e-2)
