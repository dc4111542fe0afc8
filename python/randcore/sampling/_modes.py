"""Finding the modes of a density and a normal approximation at each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from randcore._model import Batched, Floats, NewtonStep, newton_step
from randcore.random import Generator
from randcore.sampling._scouts import Scouts
from randcore.sampling._target import Target, improper

MOST_MODES = 24
_NEGLIGIBLE = 15.0  # a mode with less than e^-15 of another's mass
_LEAST_CURVATURE = 0.05
_MOST_EVALUATIONS = 30_000  # of one climb, unless its Newton steps would be very few


@dataclass(frozen=True)
class Mode:
    """A peak, near which the density is that of ``point + z @ axes`` for standard normal z."""

    point: Floats
    value: float
    axes: Floats
    peak: bool = False  # whether the climb that found it came to rest

    @cached_property
    def log_mass(self) -> float:
        """The log of its integral, up to a constant."""
        return self.value + float(np.linalg.slogdet(self.axes)[1])


def first_mode(target: Target, start: Floats, value: float) -> Mode:
    """Climb from the user's own start. Only this climb can show the density to be improper."""
    mode = _climb(target, start, value, np.diag(np.maximum(0.1, 1e-6 * np.abs(start))), known=[])
    _require_proper(target, mode)
    return mode


def find_modes(
    target: Target, first: Mode, starts: Floats, values: Floats, chains: int, rng: Generator
) -> list[Mode]:
    """Climb from the other starts, then from around each mode. The heaviest comes first."""
    modes = [first]
    _add_modes(target, modes, starts[1:], values[1:], attempts=MOST_MODES)
    for mode in modes:  # The list grows meanwhile.
        scouts = Scouts(target, mode.point, mode.value, mode.axes, inverse_of(mode.axes))
        _add_modes(target, modes, *scouts.search(starts[0], chains, rng), attempts=2)
    modes.sort(key=lambda mode: -mode.log_mass)
    return [mode for mode in modes if mode.log_mass >= modes[0].log_mass - _NEGLIGIBLE]


def normal_at(target: Target, point: Floats, value: float, axes: Floats) -> Mode:
    """Return the normal with the density's curvature at any point, from a guess at its axes."""
    for _ in range(2):
        axes = _step(target, point, value, axes).axes
    return Mode(point, value, axes)


def newton(
    values: Batched,
    point: Floats,
    value: float,
    axes: Floats,
    noise: float,
    gradients: Batched | None = None,
) -> NewtonStep:
    """Take a Newton step, with differences over about half a standard deviation."""
    level = max(0.25, 1e-9 * abs(value), 30 * noise)  # well above the values' errors
    return newton_step(
        values, point, value, axes, level, gradients=gradients, least_curvature=_LEAST_CURVATURE
    )


def _step(target: Target, point: Floats, value: float, axes: Floats) -> NewtonStep:
    gradients = target.gradients if target.function.has_gradient else None
    return newton(target.explore, point, value, axes, target.noise, gradients)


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
        heavy = mode.peak and mode.log_mass > modes[0].log_mass - _NEGLIGIBLE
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
    while len(path) < min(100, max(6, _MOST_EVALUATIONS / len(point) ** 2)):
        step = _step(target, point, value, axes)
        if not (known or path):
            for j in np.flatnonzero(step.flat):  # A step in the density looks flat too.
                if target.explore(point + np.outer([1e30, -1e30], axes[j])).max() >= value:
                    raise improper(target.labels[j])
        stalled = step.next_value - value < 0.05 + 3 * target.noise
        stalls += stalled
        settled = stalled and (np.abs(step.curvatures).min() > _LEAST_CURVATURE or stalls == 6)
        # A spike without a top, as of a mixture's component on one value, ends in rounding error.
        resolved = (np.abs(step.axes).max(axis=0) > 1e-14 * np.abs(point)).all()
        path.append(Mode(point, value, step.axes, settled and resolved))
        heaviest = max(path, key=lambda mode: mode.log_mass)
        if settled or (known and not resolved) or path[-1].log_mass < heaviest.log_mass - 20:
            break
        if known and not _is_apart(target, point, value, known):
            return path[-1]
        point, value, axes = step.next_point, step.next_value, step.axes
    last = path[-1]
    return replace(heaviest, peak=last.peak) if heaviest.log_mass > last.log_mass + 3 else last


def _require_proper(target: Target, mode: Mode) -> None:
    """Raise if the climb from the user's own start found ever more mass, or a ridge without end."""
    if mode.value > 1e18:  # No density is so high, and differences of such values mean nothing.
        raise improper(target.labels[np.abs(mode.point).argmax()])
    target.require_proper(mode.point[None])
    _, widths, directions = np.linalg.svd(mode.axes / np.abs(mode.axes).max(axis=0))
    if widths[0] > 1e12 * widths[-1]:  # Only rounding error ends it, as when just a sum matters.
        involved = np.flatnonzero(np.abs(directions[0]) > np.abs(directions[0]).max() / 4)
        raise improper(f"a combination of {', '.join(target.labels[j] for j in involved)}")
