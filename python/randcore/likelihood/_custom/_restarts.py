"""The search for the highest of several maxima: scans of bounded ranges, then random restarts."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from randcore._model import Floats, Outcome
from randcore.likelihood._custom._objective import Maximum, Objective

_AGREEING_CLIMBS = 3
_FIRST_GRID, _FINEST_GRID = 12, 4096
_PEAKS_A_SCAN = 4


def highest_maximum(
    objective: Objective, start: Floats, first: Maximum, n_restarts: int, rng: Any
) -> Maximum:
    """Climb from other points, until at least three climbs, and most of them, agree on the best.

    `first` is where `start` leads. The peaks of scans come first, and random points after them.
    """
    best: Maximum | None = first  # None until a higher point has been checked
    point, value, agreeing = first.point, first.value, 1
    objective = replace(objective, noise=first.noise) if first.noise else objective
    peaks = _peaks(objective, [start, point], thorough=bool(first.doubtful))
    scattered = _scattered(objective, start, rng)
    for climbs in range(1, n_restarts + 1):
        if not peaks and agreeing >= _AGREEING_CLIMBS and 2 * agreeing > climbs:
            best = best or objective.maximum(point)
            if not best.doubtful:
                break
        origin = peaks.pop(0) if peaks else next(scattered)
        found = objective.climb(origin, check=False, known=value)
        margin = 1e-4 * objective.unit + 3 * objective.tolerance(value)
        if found.outcome != Outcome.KNOWN and found.value > value + margin:
            if not first.doubtful and _is_spike(objective, found.point, first.point):
                continue
            best, point, value, agreeing = None, found.point, found.value, 1
            peaks = _peaks(objective, [point], thorough=False) + peaks
        elif found.outcome == Outcome.KNOWN or found.value > value - margin:
            agreeing += 1
            if best and best.doubtful and agreeing <= _AGREEING_CLIMBS:
                best = min(best, objective.maximum(found.point), key=lambda m: bool(m.doubtful))
    return best or objective.maximum(point)


def _is_spike(objective: Objective, point: Floats, peak: Floats) -> bool:
    """Tell whether a climb has run into a pole on a bound, which is no estimate.

    Every mixture has them, where a component's scale shrinks onto one value.
    """
    for bounds in (objective.low, objective.high):
        for i in np.flatnonzero(abs(point - bounds) < 1e-6 * abs(peak - bounds)).tolist():
            if objective.on_bound(point, i, bounds[i])[1] == -np.inf:
                return bool(objective.maximum(point).doubtful)
    return False


def _peaks(objective: Objective, points: list[Floats], thorough: bool) -> list[Floats]:
    """Scan each bounded range through each point, and return the peaks, each scan's best first."""
    ranges = np.flatnonzero(np.isfinite(width := objective.high - objective.low) & (width > 0))
    scans = [_scan(objective, point, i, thorough) for point in points for i in ranges.tolist()]
    return [peak for rank in itertools.zip_longest(*scans) for peak in rank if peak is not None]


def _scan(objective: Objective, point: Floats, position: int, thorough: bool) -> list[Floats]:
    """Return the highest peaks along one range, if it has more than one.

    The grid is then refined until it resolves them. A positive range is also scanned evenly in
    its logarithm, as suits a period or a scale.
    """
    low, high = objective.low[position], objective.high[position]
    count = _FIRST_GRID
    while True:
        shares = (np.arange(count) + 0.5) / count
        grids = [low + (high - low) * shares, point[position : position + 1]]
        if count > _FIRST_GRID and low > 0:
            grids.append(low * (high / low) ** shares)
        grid = np.sort(np.concatenate(grids))
        rows = np.repeat(point[None], len(grid), axis=0)
        rows[:, position] = grid
        values = np.full(len(grid) + 2, -np.inf)
        values[1:-1] = objective.values(rows)
        values[~np.isfinite(values)] = -np.inf
        tops = np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:]))
        if count == _FIRST_GRID and len(tops) < 2 and not thorough:
            return []
        if count > _FIRST_GRID and (8 * len(tops) < len(grid) or count >= _FINEST_GRID):
            tops = tops[grid[tops] != point[position]]
            return list(rows[tops[np.argsort(-values[tops + 1])[:_PEAKS_A_SCAN]]])
        count = max(4 * count, 64)


def _scattered(objective: Objective, start: Floats, rng: Any) -> Iterator[Floats]:
    """Yield the best of a few points around the start, at spreads that go round in a cycle.

    Every other time the free parameters also shrink or grow together, as when the units were
    misjudged. A parameter with two bounds lies anywhere between them half of the time.
    """
    low, high = objective.low, objective.high
    width = high - low
    free, ranged = np.isinf(low) & np.isinf(high), np.isfinite(width)
    anchor = np.where(free, 0, np.where(start - low <= high - start, low, high))
    offset, shape = start - anchor, (5, len(start))
    for attempt, spread in enumerate(itertools.cycle((1.0, 0.3, 0.3, 1.0, 3.0, 0.1))):
        noise, chance = rng.normal(0, spread, shape), rng.random(shape)
        together = free * rng.uniform(-7, 3, (5, 1)) if attempt % 2 else 0
        signs = np.where(free & (chance < spread / 8), -1, 1)
        points = anchor + np.where(offset == 0, noise, signs * offset * np.exp(noise + together))
        outside = (points < low) | (points > high)
        points = np.where(outside, 2 * anchor - points, points)
        if ranged.any():
            anywhere = ranged & (outside | (chance < 0.5))
            points = np.where(anywhere, low + width * rng.random(shape), points)
        values = np.asarray(objective.values(points))
        yield points[np.where(values < np.inf, values, -np.inf).argmax()]
