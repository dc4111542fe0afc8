"""Where the chains start, and which tuner takes them from there."""

import numpy as np

from randcore._model import Floats, Layout, UserFunction, read_bounds
from randcore.random import Generator
from randcore.sampling._chains import Chains
from randcore.sampling._modes import Mode, find_modes, first_mode
from randcore.sampling._target import Target
from randcore.sampling._tuning import (
    FEW_PARAMETERS,
    MOST_WALKED,
    HamiltonianTuner,
    Tuner,
    WalkTuner,
)

_MOST_SEARCHED = 20  # parameters, for a search for modes to be worth its cost beside a gradient
_PILOT_CHAINS = 8
_PILOT_STEPS = 100


def tuner_from(target: Target, starts: Floats, values: Floats, count: int, rng: Generator) -> Tuner:
    """Return a tuner with `count` chains, given one start or several, and the values there."""
    gradient, dimension = target.function.has_gradient, starts.shape[1]
    if gradient and dimension > _MOST_SEARCHED:
        return _hamiltonian_near(target, starts, values, count, rng)
    target.measure_noise(starts[0])
    first = first_mode(target, starts[0], values[0])
    searched = first.peak or dimension <= _MOST_SEARCHED or len(starts) > 1
    if dimension <= MOST_WALKED and not target.noise and not _holds_the_mass(target, first, rng):
        first = _locate_mass(target, starts[:1], values[:1], rng)
    modes = [first]
    if searched:
        modes = find_modes(target, first, starts, values, count, rng)
    chains = _chains_around(target, modes, count, rng)
    if gradient and len(modes) == 1:  # No path would cross the valley between two.
        return HamiltonianTuner(chains, one_start=len(starts) == 1)
    return WalkTuner(chains, modes)


def chains_at(target: Target, starts: Floats, values: Floats, count: int, rng: Generator) -> Chains:
    """Deal the chains among the starts."""
    homes = np.arange(count) % len(starts)
    return Chains(target, starts[homes], values[homes], rng)


def _hamiltonian_near(
    target: Target, starts: Floats, values: Floats, count: int, rng: Generator
) -> HamiltonianTuner:
    chains = chains_at(target, starts, values, count, rng)
    _scatter(chains, rng.normal(size=chains.points.shape))
    return HamiltonianTuner(chains, one_start=len(starts) == 1)


def _holds_the_mass(target: Target, mode: Mode, rng: Generator) -> bool:
    """Tell whether the density is near normal about a peak, or else a mixture could follow it."""
    if not mode.peak or len(mode.point) <= FEW_PARAMETERS:
        return mode.peak
    offsets = rng.normal(size=(64, len(mode.point)))
    log_ratios = target.explore(mode.point + offsets @ mode.axes) + (offsets**2).sum(axis=1) / 2
    return bool(log_ratios.std() < 1)


def _locate_mass(target: Target, start: Floats, value: Floats, rng: Generator) -> Mode:
    """Return a normal approximation from a short Hamiltonian run, if need be on differences.

    A hierarchical model has no peak where its mass is: a climb shrinks each spread towards zero.
    """
    dimension = start.shape[1]

    def with_differences(rows: Floats) -> tuple[Floats, Floats]:
        steps = 1e-7 * np.maximum(np.abs(rows), 1)
        found = target.explore(rows[:, None] + steps[:, None] * np.eye(dimension + 1, dimension))
        return found[:, -1], (found[:, :-1] - found[:, -1:]) / steps

    pilot = target
    if not target.function.has_gradient:
        layout = Layout.of({"x": (dimension,)}, named=False)
        function = UserFunction(
            "log_density", with_differences, layout, gradient=True, vectorized=True
        )
        pilot = Target(function, read_bounds(None, layout), tuned=True)
        pilot.labels = target.labels
    tuner = _hamiltonian_near(pilot, start, value, _PILOT_CHAINS, rng)
    tuner.approach(_PILOT_STEPS)
    tuner.glance(_PILOT_STEPS // 3)
    centre = tuner.visited.mean(axis=0)
    if (height := float(target.explore(centre))) < tuner.visited_values.min():
        centre, height = tuner.chains.points[0], tuner.chains.log_densities[0]
    return Mode(centre, height, tuner.axes(dimension))


def _chains_around(target: Target, modes: list[Mode], count: int, rng: Generator) -> Chains:
    """Deal the chains among the modes, and draw each a start from its normal approximation."""
    points, values = np.array([m.point for m in modes]), np.array([m.value for m in modes])
    chains = chains_at(target, points, values, count, rng)
    offsets = rng.normal(size=chains.points.shape)
    for index, mode in enumerate(modes):
        offsets[index :: len(modes)] @= mode.axes
    _scatter(chains, offsets)
    return chains


def _scatter(chains: Chains, offsets: Floats) -> None:
    """Move each chain by as much of its offset as leaves the density not far lower."""
    points, values, waiting = chains.points, chains.log_densities, np.arange(len(offsets))
    for shrink in 0.5 ** np.arange(40):
        trials = points[waiting] + shrink * offsets[waiting]
        found = chains.target.explore(trials)
        good = found > values[waiting] - points.shape[1] - 10
        points[waiting[good]], values[waiting[good]] = trials[good], found[good]
        waiting = waiting[~good]
        if waiting.size == 0:
            break
