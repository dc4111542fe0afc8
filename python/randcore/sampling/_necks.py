"""Checking that the chains have been as far into a funnel's neck as its mass calls for.

Where a group's spread is small, its members must all be close together, so chains seldom get there.
They all fail alike, and no comparison between them shows it. But Laplace's method gives the
spread's marginal density without any chain (Tierney and Kadane 1986), since the members are nearly
normal once it is fixed. Every spread must be held meanwhile, or it would shrink to nothing.
"""

import numpy as np

from randcore._model import Batched, Floats
from randcore.sampling._modes import newton
from randcore.sampling._target import Target

_LEAST_PULL = 0.35
_MOST_SUSPECTS = 12
# A tail is missed if its mass is this many times its share of the draws, and this much more.
_MISSED_TIMES, _MISSED_MASS = 2.5, 0.002
_SPACING = 0.8  # of the places at which the marginal density is found, in standard deviations
_NEGLIGIBLE = 12  # a fall in the log of the marginal density
_MOST_PLACES = 40
_MANY = 100  # parameters


def missed_neck(target: Target, points: Floats, values: Floats, draws: Floats) -> str | None:
    """Name a parameter with mass beyond its `draws`, given some `points` and the `values` there."""
    if target.explore(points.mean(axis=0)) < np.quantile(values, 0.01):
        return None  # The mean lies between modes, and the method follows only one.
    pulls = _pulls(target, points)
    strongest = np.argsort(-abs(pulls))[: min(_MOST_SUSPECTS, len(pulls) - 1)]
    suspects: list[int] = [j for j in strongest.tolist() if abs(pulls[j]) > _LEAST_PULL]
    for j in suspects:
        way = np.sign(pulls[j])
        sample = np.sort(way * draws[:, :: 1 + draws[..., 0].size // 2**17, j], axis=None)
        low, median, high = sample[len(sample) * np.array([1, 3, 5]) // 6]
        places = median + _SPACING * (high - low) / 2 * np.arange(_MOST_PLACES)
        heights = _log_marginal(target, points, suspects, j, way * places)
        # The method's errors add up over many members, and shift the peak. They make no shoulder.
        if points.shape[1] > _MANY and not (np.diff(heights, 2) > 0).any():
            continue
        places, densities = places[: len(heights)], np.exp(heights - heights.max())
        # The first place is the median, so half of the mass lies beyond it.
        tails = np.cumsum(np.sqrt(densities[1:] * densities[:-1])[::-1])[::-1]
        tails /= 2 * tails[:1]
        seen = 1 - sample.searchsorted(places[:-1]) / len(sample)
        if (tails > _MISSED_TIMES * seen + _MISSED_MASS).any():
            return target.labels[j]
    return None


def _pulls(target: Target, points: Floats) -> Floats:
    """Return how much steeper each coordinate is at the mean than on both sides of it.

    That is zero for a normal density. But the members' means lie closer together than their draws,
    so there they pull their spread towards its neck. The unit is the log density a deviation.
    """
    centre, scales = points.mean(axis=0), points.std(axis=0)
    offsets = points[:: 1 + len(points) // 64] - centre
    rows = centre + np.vstack([np.zeros_like(centre), offsets, -offsets])
    if target.function.has_gradient:
        slopes = target.gradients(rows) * scales
    else:
        steps = np.diag(scales / 100)
        slopes = 50 * (
            target.explore(rows[:, None] + steps) - target.explore(rows[:, None] - steps)
        )
    pulls = slopes[0] - slopes[1:].reshape(2, len(offsets), -1).mean(axis=0)
    # A member's pull changes sign from draw to draw, so only what two thirds agree on counts.
    low, high = np.quantile(np.nan_to_num(pulls, posinf=0, neginf=0), [1 / 3, 2 / 3], axis=0)
    agreed: Floats = np.clip(0, low, high)
    return agreed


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
    point, scales, heights = full[rest], points.std(axis=0)[rest], []
    many = gradients is not None and len(full) > _MANY
    axes = scales if many else np.diag(scales)
    for full[j] in places:
        value = float(section(point[None])[0])
        if value == -np.inf:
            break
        for _ in range(6):
            before = value
            if many:
                point, value, axes, log_volume = _cholesky_step(section, slopes, point, axes)
            else:
                step = newton(section, point, value, axes, target.noise, gradients)
                point, value, axes = step.next_point, step.next_value, step.axes
                log_volume = np.linalg.slogdet(axes)[1]
            if value - before < 0.5:
                break
        if not np.isfinite(log_volume):
            break
        heights.append(value + log_volume)
        if heights[-1] < max(heights) - _NEGLIGIBLE:
            break
    return np.array(heights or [0.0])


def _cholesky_step(
    values: Batched, gradients: Batched, point: Floats, scales: Floats
) -> tuple[Floats, float, Floats, float]:
    """Take a Newton step through LAPACK, given each coordinate's scale with the others held.

    Return the new point, value and scales, and the log volume of the normal approximation. That
    is NaN where the density is not concave, and the point then stays.
    """
    from scipy import linalg

    size = len(point)
    slope, curvature = gradients(point[None])[0], np.empty((size, size))
    for start in range(0, size, 256):
        shifts = np.eye(min(256, size - start), size, start) * scales / 20
        curvature[start : start + 256] = 20 * scales * (slope - gradients(point + shifts))
    diagonal = curvature.diagonal().copy()
    try:
        factor = linalg.cho_factor(curvature.T, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:
        return point, float(values(point[None])[0]), scales, np.nan
    step = scales * linalg.cho_solve(factor, scales * slope, check_finite=False)
    trials = point + np.outer([1, 1 / 2, 1 / 4, 1 / 16, 0], step)
    found = values(trials)
    log_volume = np.log(scales / factor[0].diagonal()).sum()
    return trials[found.argmax()], found.max(), scales / np.sqrt(diagonal), log_volume
