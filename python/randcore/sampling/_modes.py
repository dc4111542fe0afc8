"""Finding the modes of a density, and a normal approximation at each, from its values alone.

Every difference is taken along axes that are first stretched to the density's own width, so
neither the parameters' scales nor their correlations matter.
"""

from dataclasses import dataclass

import numpy as np

from randcore.random import Generator
from randcore.sampling._target import Target, improper
from randcore.sampling._types import Floats

MOST_MODES = 8
_NEGLIGIBLE = 15.0  # a mode with less than e^-15 of another's mass
_NEWTON_STEPS = np.array([4, 2, 1, 1 / 2, 1 / 4, 1 / 16, 1 / 64, 1 / 1024])
_SCOUT_DISTANCES = np.array([4.0, 8, 16, 32, 64, 128])  # in standard deviations


@dataclass(frozen=True)
class Mode:
    """A peak, near which the density is that of ``point + z @ axes`` for standard normal z."""

    point: Floats
    value: float
    axes: Floats
    log_mass: float


def find_modes(target: Target, starts: Floats, values: Floats, rng: Generator) -> list[Mode]:
    """Climb from the starts, then from points scattered around each peak. Heaviest comes first."""
    axes = np.diag(np.maximum(0.1, 1e-6 * np.abs(starts[0])))
    modes = [_climb(target, starts[0], values[0], axes)]
    _add_modes(target, modes, starts[1:], values[1:], attempts=MOST_MODES)
    for mode in modes:  # The list grows meanwhile.
        _add_modes(target, modes, *_scout(target, mode, starts[0], rng), attempts=2)
    modes.sort(key=lambda mode: -mode.log_mass)
    return [mode for mode in modes if mode.log_mass > modes[0].log_mass - _NEGLIGIBLE]


def inverse_of(axes: Floats) -> Floats:
    """Invert a matrix whose columns may differ vastly in scale."""
    scales = np.abs(axes).max(axis=0)
    inverse: Floats = np.linalg.inv(axes / scales) / scales[:, None]
    return inverse


def _add_modes(
    target: Target, modes: list[Mode], points: Floats, values: Floats, attempts: int
) -> None:
    """Climb from the highest of the points that a valley parts from every known mode."""
    for index in np.argsort(-values):
        if attempts == 0 or len(modes) == MOST_MODES:
            return
        if not _is_apart(target, points[index], values[index], modes):
            continue
        mode = _climb(target, points[index], values[index], modes[0].axes)
        heavy = mode.log_mass > modes[0].log_mass - _NEGLIGIBLE
        if heavy and _is_apart(target, mode.point, mode.value, modes):
            modes.append(mode)
        else:
            attempts -= 1


def _is_apart(target: Target, point: Floats, value: float, modes: list[Mode]) -> bool:
    shares = np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])[:, None]
    return all(
        target.explore(point + shares * (mode.point - point)).min() < min(value, mode.value) - 0.1
        for mode in modes
    )


def _scout(target: Target, mode: Mode, start: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """Take a few steps uphill from distant points, and return those that have not come back."""
    dimension = len(mode.point)
    offsets = rng.normal(size=(len(_SCOUT_DISTANCES), dimension))
    offsets *= _SCOUT_DISTANCES[:, None] / np.sqrt((offsets**2).mean(axis=1, keepdims=True))
    beyond_start = 2 * (start - mode.point) @ inverse_of(mode.axes)
    offsets = np.vstack([offsets, -offsets, beyond_start])
    values = target.explore(mode.point + offsets @ mode.axes)
    for remaining in (3, 2, 1, 0):
        away = (values > -np.inf) & ((offsets**2).sum(axis=1) > 1)
        offsets, values = offsets[away], values[away]
        points = mode.point + offsets @ mode.axes
        if remaining == 0 or not away.any():
            break
        slopes = 100 * (target.explore(points[:, None] + mode.axes / 100) - values[:, None])
        slopes[~np.isfinite(slopes)] = 0
        # No step goes much further than the way back, however steep the slope.
        longest = np.abs(offsets).max(axis=1) / np.abs(slopes).max(axis=1)
        slopes *= np.minimum(1, longest)[:, None]
        trials = offsets[:, None] + np.append(_NEWTON_STEPS[:-2], 0)[:, None] * slopes[:, None]
        heights = target.explore(mode.point + trials @ mode.axes)
        offsets, values = (
            trials[np.arange(len(trials)), heights.argmax(axis=1)],
            heights.max(axis=1),
        )
    return points, values


def _climb(target: Target, point: Floats, value: float, axes: Floats) -> Mode:
    """Run Newton's method.

    In a funnel the density rises for ever as it narrows. So the climb ends where it found clearly
    the most mass, if that is not the top.
    """
    path: list[Mode] = []
    stalls = 0
    while len(path) < 100:
        level = max(0.25, 1e-9 * abs(value))  # well above the rounding error of the values
        axes, sides = _stretch(target, point, value, axes, level)
        slope, curvature = _derivatives(target, point, value, axes, sides, level)
        bends, turns = np.linalg.eigh(curvature)
        bends = np.maximum(np.abs(bends), 1e-8 * level)
        cautious = turns.T @ axes / np.sqrt(np.maximum(bends, level / 20))[:, None]
        path.append(Mode(point, value, cautious, value + np.linalg.slogdet(cautious)[1]))

        step = (slope @ turns / bends) @ turns.T @ axes
        trials = point + np.vstack([_NEWTON_STEPS[:, None] * step, axes, -axes])
        heights = np.append(target.explore(trials[: len(_NEWTON_STEPS)]), sides)
        gain = heights.max() - value
        stalls += gain < 0.05
        settled = gain < 0.05 and (bends.min() > level / 20 or stalls == 6)
        heaviest = max(path, key=lambda mode: mode.log_mass)
        if settled or path[-1].log_mass < heaviest.log_mass - 20:
            break
        if gain > 0:
            point, value = trials[heights.argmax()], heights.max()
        axes = turns.T @ axes * np.sqrt(level / bends)[:, None]
    target.require_proper(point[None])
    _require_no_ridge(target, path[-1].axes)
    return heaviest if heaviest.log_mass > path[-1].log_mass + 3 else path[-1]


def _stretch(
    target: Target, point: Floats, value: float, axes: Floats, level: float
) -> tuple[Floats, Floats]:
    """Scale each axis until the log density bends by about `level` along it.

    Returns the axes, and the values one axis ahead and one behind.
    """
    lengths = np.ones(len(axes))
    too_short, too_long = np.zeros(len(axes)), np.full(len(axes), np.inf)
    sides = np.empty((2, len(axes)))
    open_ = np.arange(len(axes))
    for _ in range(90):
        steps = lengths[open_, None] * axes[open_]
        sides[:, open_] = target.explore(point + np.array([steps, -steps]))
        changes = sides - value
        # Where the density ends on one side, the change on the other stands in for the bend.
        walled = changes.min(axis=0) == -np.inf
        bends = np.abs(np.where(walled, changes.max(axis=0), changes.sum(axis=0))) / level
        wrong = ((bends < 1 / 3) | (bends > 3)) & (too_long > 2 * too_short)
        open_ = np.flatnonzero(wrong)
        if open_.size == 0:
            return lengths[:, None] * axes, sides
        too_short = np.where(wrong & (bends < 1), lengths, too_short)
        too_long = np.where(wrong & (bends > 1), lengths, too_long)
        guess = lengths * np.minimum(np.maximum(bends**-0.5, 1e-3), 16)
        bracketed = (too_short > 0) & (too_long < np.inf)
        lengths[open_] = np.where(bracketed, np.sqrt(too_short * too_long), guess)[open_]
    raise improper(target.layout.labels[np.abs(axes[open_[0]]).argmax()])


def _derivatives(
    target: Target, point: Floats, value: float, axes: Floats, sides: Floats, level: float
) -> tuple[Floats, Floats]:
    """Return the gradient and minus the Hessian along the axes, by central differences."""
    bends = 2 * value - sides.sum(axis=0)
    curvature = np.zeros((len(axes), len(axes)))
    rows, columns = np.nonzero(np.tri(len(axes), k=-1))
    for start in range(0, len(rows), 2048):
        i, j = rows[start : start + 2048], columns[start : start + 2048]
        steps = axes[i] + axes[j]
        joint = 2 * value - target.explore(point + np.array([steps, -steps])).sum(axis=0)
        curvature[i, j] = (joint - bends[i] - bends[j]) / 2  # eigh reads the lower triangle
    curvature[~np.isfinite(curvature)] = 0
    usable = np.isfinite(bends) & (np.abs(bends) > level / 10)
    np.fill_diagonal(curvature, np.where(usable, bends, level))
    return np.where(np.isfinite(bends), (sides[0] - sides[1]) / 2, 0), curvature


def _require_no_ridge(target: Target, axes: Floats) -> None:
    """Raise if only rounding error ends a ridge, as when just a sum of parameters matters."""
    _, widths, directions = np.linalg.svd(axes / np.abs(axes).max(axis=0))
    if widths[0] > 1e12 * widths[-1]:
        involved = np.flatnonzero(np.abs(directions[0]) > np.abs(directions[0]).max() / 4)
        raise improper(f"a combination of {', '.join(target.layout.labels[j] for j in involved)}")
