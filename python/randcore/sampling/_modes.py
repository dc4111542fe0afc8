"""Finding the modes of a density, and a normal approximation at each, from its values alone.

Every difference is taken along axes that are first stretched to the density's own width, so
neither the parameters' scales nor their correlations matter.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from randcore._model import Floats
from randcore.random import Generator
from randcore.sampling._scouts import Scouts
from randcore.sampling._target import Target, improper

MOST_MODES = 24
_NEGLIGIBLE = 15.0  # a mode with less than e^-15 of another's mass
_NEWTON_STEPS = np.array([4, 2, 1, 1 / 2, 1 / 4, 1 / 16, 1 / 64, 1 / 1024])


@dataclass(frozen=True)
class Mode:
    """A peak, near which the density is that of ``point + z @ axes`` for standard normal z."""

    point: Floats
    value: float
    axes: Floats
    log_mass: float


def find_modes(
    target: Target, starts: Floats, values: Floats, chains: int, rng: Generator
) -> list[Mode]:
    """Climb from the starts, then from points scattered around each peak. Heaviest comes first."""
    target.measure_noise(starts[0])
    axes = np.diag(np.maximum(0.1, 1e-6 * np.abs(starts[0])))
    modes = [_climb(target, starts[0], values[0], axes, known=[])]
    _add_modes(target, modes, starts[1:], values[1:], attempts=MOST_MODES)
    for mode in modes:  # The list grows meanwhile.
        scouts = Scouts(target, mode.point, mode.value, mode.axes, inverse_of(mode.axes))
        _add_modes(target, modes, *scouts.search(starts[0], chains, rng), attempts=2)
    modes.sort(key=lambda mode: -mode.log_mass)
    return [mode for mode in modes if mode.log_mass >= modes[0].log_mass - _NEGLIGIBLE]


def normal_at(target: Target, point: Floats, value: float, axes: Floats) -> Mode:
    """Return the normal with the density's curvature at any point, from a guess at its axes."""
    level = _level(target, value)
    for _ in range(2):
        axes, sides = _stretch(target, point, value, axes, level)
        bends, turns = np.linalg.eigh(_derivatives(target, point, value, axes, sides, level)[1])
        axes = turns.T @ axes / np.sqrt(np.maximum(np.abs(bends), level / 20))[:, None]
    return Mode(point, value, axes, value + np.linalg.slogdet(axes)[1])


def _level(target: Target, value: float) -> float:
    """Return a change of log density to take differences over, well above the values' errors."""
    return max(0.25, 1e-9 * abs(value), 30 * target.noise)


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
        mode = _climb(target, points[index], values[index], modes[0].axes, modes)
        heavy = mode.log_mass > modes[0].log_mass - _NEGLIGIBLE
        if heavy and _is_apart(target, mode.point, mode.value, modes):
            modes.append(mode)
        else:
            attempts -= 1


def _is_apart(target: Target, point: Floats, value: float, modes: list[Mode]) -> bool:
    shares = np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])[:, None, None]
    lowest = target.explore(point + shares * ([mode.point for mode in modes] - point)).min(axis=0)
    ends = np.minimum(value, [mode.value for mode in modes])
    return bool((lowest < ends - 0.1 - 8 * target.noise).all())


def _climb(target: Target, point: Floats, value: float, axes: Floats, known: list[Mode]) -> Mode:
    """Run Newton's method, but give up on reaching the slope of a `known` mode.

    In a funnel the density rises for ever as it narrows. So the climb ends where it found clearly
    the most mass, if that is not the top.
    """
    path: list[Mode] = []
    stalls = 0
    while len(path) < 100:
        level = _level(target, value)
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
        stalled = gain < 0.05 + 3 * target.noise
        stalls += stalled
        settled = stalled and (bends.min() > level / 20 or stalls == 6)
        heaviest = max(path, key=lambda mode: mode.log_mass)
        if settled or path[-1].log_mass < heaviest.log_mass - 20:
            break
        if known and not _is_apart(target, point, value, known):
            return path[-1]
        if gain > 0:
            point, value = trials[heights.argmax()], heights.max()
        axes = turns.T @ axes * np.sqrt(level / bends)[:, None]
    if value > 1e18:  # No density is so high, and differences of such values mean nothing.
        raise improper(target.layout.labels[np.abs(point).argmax()])
    target.require_proper(point[None])
    _require_no_ridge(target, path[-1].axes)
    return heaviest if heaviest.log_mass > path[-1].log_mass + 3 else path[-1]


def _stretch(
    target: Target, point: Floats, value: float, axes: Floats, level: float
) -> tuple[Floats, Floats]:
    """Scale each axis until the log density bends by about `level` along it.

    Returns the axes, and the values one axis ahead and one behind. At a step or in a corner, no
    length is short enough: such an axis is left as it was, with -inf on both sides.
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
            break
        too_short = np.where(wrong & (bends < 1), lengths, too_short)
        too_long = np.where(wrong & (bends > 1), lengths, too_long)
        guess = lengths * np.minimum(np.maximum(bends**-0.5, 1e-3), 16)
        bracketed = (too_short > 0) & (too_long < np.inf)
        lengths[open_] = np.where(bracketed, np.sqrt(too_short * too_long), guess)[open_]
    if (too_long[open_] == np.inf).any():
        raise improper(target.layout.labels[np.abs(axes[lengths.argmax()]).argmax()])
    unresolved: Any = (np.abs(lengths[:, None] * axes) <= 1e-15 * np.abs(point) + 1e-150).all(
        axis=1
    )
    unresolved[open_] = True
    lengths[unresolved], sides[:, unresolved] = 1, -np.inf
    return lengths[:, None] * axes, sides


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
