"""Finishing a climb by Newton's method, and checking that it ended at a maximum."""

import math
from typing import NamedTuple

import numpy as np

from randcore.likelihood._search import Height, Surface, Vector, axis_scales, climb


class Summit(NamedTuple):
    """A point and its height, with its covariance if it is a maximum and otherwise `doubtful`."""

    point: Vector
    height: float
    covariance: Vector | None = None  # NaN for a parameter on a bound
    doubtful: tuple[int, ...] = ()  # the parameters along which it is no smooth peak


def examine(surface: Surface, point: Vector) -> Summit:
    """Settle which parameters are on their bounds, and find the peak in the others."""
    point, height = _onto_bounds(surface, point.copy())
    inward = surface.inward(point)
    inner = np.flatnonzero(inward == 0)
    peak = _peak(surface.section(point, inner), point[inner], height)
    point[inner] = peak.point
    doubtful = inner[list(peak.doubtful)].tolist()
    for i in np.flatnonzero(inward).tolist():
        if not _falls_from_bound(surface, point, peak.height, i):
            doubtful.append(i)
    if doubtful:
        return Summit(point, peak.height, None, tuple(sorted(doubtful)))
    covariance = np.full((len(point), len(point)), np.nan)
    covariance[np.ix_(inner, inner)] = peak.covariance
    return Summit(point, peak.height, covariance)


def _noise(height: float) -> float:
    return 1e-7 + 1e-13 * abs(height)


def _falls_from_bound(surface: Surface, point: Vector, height: float, position: int) -> bool:
    """Tell whether leaving a bound loses height that the other parameters cannot make up."""
    noise, lower, moved = _noise(height), None, point.copy()
    for step in surface.inward(point)[position] * 10.0 ** np.arange(-30, 31):
        moved[position] = point[position] + step
        fall = height - surface(moved)
        if fall < -noise and lower is None:
            return False
        if noise < fall < math.inf:
            lower = moved.copy()
            if fall > 1e4 * noise:
                break
    if lower is None:
        return False
    others = np.flatnonzero(np.arange(len(point)) != position)
    return climb(surface.section(lower, others), lower[others])[1] < height - noise


def _onto_bounds(surface: Surface, point: Vector) -> tuple[Vector, float]:
    """Move each parameter onto its nearer bound, if the surface is as high there."""
    height = surface(point)
    nearer = np.where(point - surface.low <= surface.high - point, surface.low, surface.high)
    for i in np.flatnonzero(np.isfinite(nearer)):
        moved = point.copy()
        moved[i] = nearer[i]
        if (there := surface(moved)) >= height - _noise(height):
            point, height = moved, there
    return point, height


def _peak(function: Height, point: Vector, height: float) -> Summit:
    """Try the differences at the spacing that suits rounding error, then at wider and closer."""
    if not len(point):
        return Summit(point, height, np.empty((0, 0)))
    spacing = min((1e-13 * max(abs(height), 1)) ** 0.25, 0.1)
    summit = first = _newton(function, point, height, spacing)
    for other in (spacing / 20, min(30 * spacing, 0.2)):
        if summit.doubtful:
            summit = _newton(function, summit.point, summit.height, other)
    return summit._replace(doubtful=first.doubtful) if summit.doubtful else summit


def _newton(function: Height, point: Vector, height: float, spacing: float) -> Summit:
    """Take Newton steps, in a basis that is refitted until its vectors are standard errors.

    At a true peak the steps vanish, and the curvature is the same at two spacings. Along a
    ridge, a plateau or an asymptote it is not.
    """
    scales = axis_scales(function, point, height, spacing**2) / spacing
    basis, size = np.diag(scales), len(point)
    for _ in range(12):
        wide_slope, wide = _differences(function, point, height, basis, spacing)
        slope, close = _differences(function, point, height, basis, spacing / 2)
        if not np.isfinite([wide, close]).all():
            return Summit(point, height, None, _involved(basis, scales, wide + close))
        slope, information = (4 * slope - wide_slope) / 3, (4 * close - wide) / 3
        curvatures, axes = np.linalg.eigh(information)
        whitening = axes / np.sqrt(np.maximum(abs(curvatures), 1e-6))
        step = whitening.T @ slope
        settled = 0.25 < curvatures[0] <= curvatures[-1] < 4 and abs(step).max() < spacing / 100
        basis = basis @ whitening
        for fraction in (1, 0.3, 0.1, 0.01, 1e-3):
            trial = point + basis @ step * fraction
            if (there := function(trial)) >= height - 1e-13 * (1 + abs(height)):
                point, height = trial, there
                break
        spans = np.linalg.svd(basis / scales[:, None], compute_uv=False)
        if spans[0] > 1e9 * min(spans[-1], 1):
            break
        if settled:
            if abs(wide - close).max() < 0.02:
                return Summit(point, height, basis @ basis.T)
            break
    return Summit(point, height, None, _involved(basis, scales, np.zeros((size, size))))


def _involved(basis: Vector, scales: Vector, curvature: Vector) -> tuple[int, ...]:
    """Name the parameters that move along the undefined directions, or else the longest."""
    undefined = ~np.isfinite(curvature.diagonal())
    reach = abs(basis[:, undefined] if undefined.any() else basis).max(axis=1) / scales
    return tuple(np.flatnonzero(~(reach < 0.05 * reach.max())).tolist())


def _differences(
    function: Height, point: Vector, height: float, basis: Vector, spacing: float
) -> tuple[Vector, Vector]:
    """Return the gradient and minus the Hessian along `basis`, by central differences."""
    steps = spacing * basis.T
    ahead = np.array([function(point + step) for step in steps]) - height
    behind = np.array([function(point - step) for step in steps]) - height
    bends = ahead + behind
    hessian = np.diag(bends)
    for i, j in zip(*np.triu_indices(len(point), 1), strict=True):
        both = steps[i] + steps[j]
        bend = (function(point + both) - height) + (function(point - both) - height)
        hessian[i, j] = hessian[j, i] = (bend - bends[i] - bends[j]) / 2
    return (ahead - behind) / (2 * spacing), -hessian / spacing**2
