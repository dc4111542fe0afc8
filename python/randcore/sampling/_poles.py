"""Poles that a density's own rounding hides.

Next to the pole of ``1 / sqrt(1 - (x - 1)**2)`` at 0, doubles are far denser than x - 1 can show,
so the function is a staircase that ends in infinity. There it is replaced by the power of the
distance that it follows further out.
"""

from typing import NamedTuple

import numpy as np

from randcore._model import AnyFunction, Floats

_NEAREST = 2.0**-496
# The power is measured at whichever of these multiples of the distance at which the function fails
# it is steadiest. Nearer, rounding disturbs it, and further, the rest of the function.
_CLEAR = 2.0 ** np.array([22, 18, 14, 10])
_SAME_POWER = 1e-4


class _Pole(NamedTuple):
    place: float
    reach: float  # negative on the pole's left
    height: float  # at that distance
    power: float


def with_poles_mended(pdf: AnyFunction, low: float, high: float, anchors: Floats) -> AnyFunction:
    """Return `pdf`, continued as a power wherever rounding makes it fail beside an anchor."""
    places, sides = np.repeat(anchors, 2), np.resize([-1.0, 1.0], 2 * len(anchors))
    gaps = sides * np.maximum(np.abs(np.nextafter(places, sides * np.inf) - places), _NEAREST)
    inside = (low < places + gaps) & (places + gaps < high)
    places, gaps = places[inside], gaps[inside]
    failing = ~_is_usable(pdf(places + gaps, forgiving=True)) if inside.any() else inside[:0]
    found = (
        _pole(pdf, low, high, *each) for each in zip(places[failing], gaps[failing], strict=True)
    )
    poles = [pole for pole in found if pole is not None]
    return _Mended(pdf, poles) if poles else pdf


def _is_usable(values: Floats) -> np.typing.NDArray[np.bool_]:
    return (values > 0) & (values < np.inf)


def _pole(pdf: AnyFunction, low: float, high: float, place: float, gap: float) -> _Pole | None:
    points = place + gap * 4.0 ** np.arange(256)
    points = points[(low < points) & (points < high)]
    first = points[_is_usable(pdf(points, forgiving=True)).argmax()]
    points = place + (first - place) * np.outer(_CLEAR, [1, np.sqrt(3), np.pi])
    points = points[(low < points[:, -1]) & (points[:, -1] < high)]
    if points.size == 0:
        return None
    heights = pdf(points.ravel(), forgiving=True).reshape(points.shape)
    near, far = (np.diff(np.log(heights)) / np.diff(np.log(np.abs(points - place)))).T
    k = np.fmin(abs(near - far), np.inf).argmin()
    if -1 < near[k] < 0 and abs(near[k] - far[k]) < _SAME_POWER:
        return _Pole(place, points[k, 0] - place, heights[k, 0], near[k])
    return None


class _Mended(AnyFunction):
    def __init__(self, pdf: AnyFunction, poles: list[_Pole]) -> None:
        super().__init__(pdf.name, pdf.function, pdf.vectorized)
        self._poles = poles

    def __call__(self, points: Floats, forgiving: bool = False) -> Floats:
        values, rest = np.empty(len(points)), np.ones(len(points), bool)
        for pole in self._poles:
            shares = (points - pole.place) / pole.reach
            near = (shares > 0) & (shares < 1)
            values[near], rest[near] = pole.height * shares[near] ** pole.power, False
        if rest.any():
            values[rest] = super().__call__(points[rest], forgiving)
        return values
