"""Checking that the chains have been as far into a funnel's neck as its mass calls for.

Where a group's spread is small, its members must all be close together, so chains seldom get there.
They all fail alike, and no comparison between them shows it. But Laplace's method gives the
spread's marginal density without any chain (Tierney and Kadane 1986), since the members are nearly
normal once it is fixed. Such a spread is known by its correlation with the log density.
"""

import numpy as np

from randcore._model import Floats
from randcore.sampling._modes import newton
from randcore.sampling._target import Target

_LEAST_CORRELATION = 0.25
_MOST_SUSPECTS = 3
# A tail is missed if its mass is this many times its share of the draws, and this much more.
_MISSED_TIMES, _MISSED_MASS = 2.5, 0.002
_SPACING = 0.8  # of the places at which the marginal density is found, in standard deviations
_NEGLIGIBLE = 12  # a fall in the log of the marginal density
_MOST_PLACES = 40


def missed_neck(target: Target, points: Floats, values: Floats, draws: Floats) -> str | None:
    """Name a parameter with mass beyond its `draws`, given some `points` and the `values` there."""
    suspects = _suspects(points, values)
    for j, way in suspects.items():
        sample = np.sort(way * draws[:, :: 1 + draws[..., 0].size // 2**17, j], axis=None)
        places = sample[len(sample) // 2] + _SPACING * sample.std() * np.arange(_MOST_PLACES)
        heights = _log_marginal(target, points, list(suspects), j, way * places)
        places, densities = places[: len(heights)], np.exp(heights - heights.max())
        # The first place is the median, so half of the mass lies beyond it.
        tails = np.cumsum(np.sqrt(densities[1:] * densities[:-1])[::-1])[::-1]
        tails /= 2 * tails[:1]
        seen = 1 - sample.searchsorted(places[:-1]) / len(sample)
        if (tails > _MISSED_TIMES * seen + _MISSED_MASS).any():
            return target.labels[j]
    return None


def _suspects(points: Floats, values: Floats) -> dict[int, float]:
    """Pick coordinates that explain the values by forward selection, with their slopes' signs."""
    offsets, rises = points - points.mean(axis=0), values - values.mean()
    suspects: dict[int, float] = {}
    lengths = np.linalg.norm(offsets, axis=0) * np.linalg.norm(rises)
    while len(suspects) < min(_MOST_SUSPECTS, points.shape[1] - 1):
        correlations = np.nan_to_num(rises @ offsets / lengths)
        j = int(np.abs(correlations).argmax())
        if abs(correlations[j]) < _LEAST_CORRELATION or j in suspects:
            break
        suspects[j] = float(np.sign(correlations[j]))
        rises -= offsets[:, j] * (rises @ offsets[:, j]) / (offsets[:, j] @ offsets[:, j])
    return suspects


def _log_marginal(
    target: Target, points: Floats, held: list[int], j: int, places: Floats
) -> Floats:
    """Integrate out the coordinates that are not `held`, at each place of coordinate j in turn."""
    full = points.mean(axis=0)
    rest = np.delete(np.arange(len(full)), held)

    def completed(rows: Floats) -> Floats:
        whole = np.tile(full, (len(rows), 1))
        whole[:, rest] = rows
        return whole

    def section(rows: Floats) -> Floats:
        return target.explore(completed(rows))

    def slopes(rows: Floats) -> Floats:
        return target.gradients(completed(rows)).take(rest, axis=1)

    gradients = slopes if target.function.has_gradient else None
    point, axes, heights = full[rest], np.diag(points.std(axis=0)[rest]), []
    for full[j] in places:
        value = float(section(point[None])[0])
        if value == -np.inf:
            break
        for _ in range(6):
            step = newton(section, point, value, axes, target.noise, gradients)
            gain = step.next_value - value
            point, value, axes = step.next_point, step.next_value, step.axes
            if gain < 0.5:
                break
        heights.append(value + np.linalg.slogdet(axes)[1])
        if heights[-1] < max(heights) - _NEGLIGIBLE:
            break
    return np.array(heights or [0.0])
