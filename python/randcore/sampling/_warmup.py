"""Tuning: windows of steps, each twice as long as the last, with a new fit after each."""

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from randcore import _core
from randcore._model import Floats
from randcore.random import Generator
from randcore.sampling._approximation import FEW_PARAMETERS, GROUPS, Approximation, chance_gain
from randcore.sampling._chains import Chains, Kernel, Tally
from randcore.sampling._frontier import extended
from randcore.sampling._modes import MOST_MODES, Mode, find_modes
from randcore.sampling._target import Target

MOST_PARAMETERS = 500

# A few of the walk's steps are short or long, for densities whose width varies.
_WALK_SIZES = (1, 1, 1, 1, 1, 1 / 3, 1 / 12, 3)


class _Regime(NamedTuple):
    """How cautious to be, given how well one Student-t for each mode fits.

    The worse the fit, the likelier are tails that the chains have not seen yet, where a jump seldom
    lands and from which it seldom leads away.
    """

    degrees: tuple[int, float]  # at most this many degrees of freedom, and this many a parameter
    jumps_per_move: int  # at most
    draws_per_independent: float
    warmup: int  # times the usual length


_NORMAL = _Regime((8, 2), 15, 3, 1)
_SKEWED = _Regime((3, 1 / 2), 7, 2, 1)
_IRREGULAR = _Regime((2, 1 / 3), 4, 1.5, 2)  # This one may also split its components.


class Warmup:
    """Starts chains around the density's modes, and learns a kernel for them."""

    def __init__(
        self, target: Target, starts: Floats, values: Floats, count: int, rng: Generator
    ) -> None:
        with np.errstate(all="ignore"):
            modes = find_modes(target, starts, values, count, rng)
            self.chains = Chains(target, *_scatter(target, modes, count, rng), rng)
        self.steps = 0
        self._dimension = starts.shape[1]
        self._modes = len(modes)
        self._fit = Approximation.at(modes)
        self._walk_size = 2.4 / math.sqrt(self._dimension)
        self._jump_rate = 0.15
        self._correlation_time = 1.0
        self._regime = _NORMAL
        self._settled = False
        self._covered = True
        self._visited, self._visited_values = self.chains.points, self.chains.log_densities

    def run(self, steps: int | None) -> None:
        """Take `steps` steps in each chain, or else as many as the fit needs, up to a limit."""
        first = max(32, max(512, 16 * self._dimension) // len(self.chains.points))
        total = 16_000 + 500 * self._dimension if steps is None else steps
        for length in _windows(first, total):
            self._window(length)
            if steps is None and self._settled and self.steps > first:
                break
        if steps is None and self._regime is _IRREGULAR and len(self._fit.weights) > 4:
            self._follow_ridge(max(first, 30_000 // len(self.chains.points)))
        if self._regime is _IRREGULAR and self._dimension <= FEW_PARAMETERS:
            visited = self._visited, self._visited_values
            with np.errstate(all="ignore"):
                self._fit, self._covered = extended(
                    self._fit, self.chains.target, *visited, self.chains.rng
                )

    def _follow_ridge(self, length: int) -> None:
        """Go on until three windows in a row add no component.

        On a thin, curved ridge, each window reaches only a little beyond the last component.
        """
        quiet, settled = 0, self._settled
        for _ in range(12):
            before = len(self._fit.weights)
            self._window(length)
            quiet = quiet + 1 if len(self._fit.weights) == before else 0
            if quiet == 3:
                break
        self._settled = (settled or self._settled) and quiet == 3

    def kernel(self) -> Kernel:
        """Freeze what has been learnt so far."""
        sizes = [self._walk_size * size for size in _WALK_SIZES]
        walk = _core.sampling.RandomWalk(self._fit.factors, sizes, self._fit.proposal)
        # A jump that is accepted goes about as far as d steps of the walk.
        per_move = min(self._jump_rate * (20 + 2 * self._dimension), 1 + 30 * self._jump_rate)
        per_move = min(max(per_move, 1 / 8), self._regime.jumps_per_move)
        return Kernel(walk, _core.sampling.Jumps(self._fit.proposal, per_move, *self._reach()))

    def thin(self) -> int:
        """Return the thinning that leaves two or three draws to each independent one."""
        wanted = round(self._correlation_time / self._regime.draws_per_independent)
        return max(1, min(wanted, 30 + 2 * self._dimension))

    def problems(self, steps: int) -> list[str]:
        """Say what the warm-up saw that the diagnostics of `steps` more steps could miss."""
        problems = []
        if (label := self.chains.target.crowded_bound(self._visited)) is not None:
            problems.append(f"{label} piles up within rounding error of a bound")
        curved = len(self._fit.weights) > self._modes
        if curved and not self._settled and steps < 2000 * self._correlation_time:
            problems.append("the warm-up did not settle, so the tails may be unexplored")
        if not self._covered:
            problems.append("the density has a neck or ridge that the chains can hardly enter")
        if self._modes == MOST_MODES:
            problems.append(f"the search stopped at {MOST_MODES} modes, and there may be more")
        if self._has_plateau():
            problems.append("the density levels off far from its mode, so it seems improper")
        return problems

    def _has_plateau(self) -> bool:
        """Tell whether the density is still within e^-20 of its height 10^12 widths away."""
        main = max(self._fit.components, key=lambda each: each.log_volume)
        directions = np.vstack([main.axes, -main.axes])
        with np.errstate(all="ignore"):
            values = self.chains.target.explore(main.centre + 1e12 * directions)
        return bool(values.max() > self.chains.log_densities.max() - 20)

    def _reach(self) -> tuple[float, list[float], list[float]]:
        """Return the floor and the box that keep jumps within a few times the range visited."""
        log_least = float(self._fit.proposal.log_density(self._visited).min())
        doubling = (self._fit.degrees + self._dimension) * math.log(2)
        if self._regime is _NORMAL:
            return log_least - doubling, [], []
        columns = self._visited.T.copy()
        low, high = columns.min(axis=1), columns.max(axis=1)
        return log_least - 2 * doubling, (2 * low - high).tolist(), (2 * high - low).tolist()

    def _window(self, length: int) -> None:
        """Run one window, and learn from a bounded number of its draws."""
        count, dimension = self.chains.points.shape
        thin = max(1, math.ceil(length / max(32, max(4096, 64 * dimension) // count)))
        draws = length // thin // GROUPS * GROUPS if length >= 4 * GROUPS else 0
        kernel = self.kernel()
        self.chains.skip(kernel, length - draws * thin)
        self.steps += length
        if draws == 0:
            return
        kept, log_densities = np.empty((count, draws, dimension)), np.empty((count, draws))
        self._tune_steps(self.chains.run(kernel, thin, kept, log_densities))
        self.chains.target.require_proper(self.chains.points)
        self._visited, self._visited_values = kept.reshape(-1, dimension), log_densities.ravel()
        self._correlation_time = thin * _correlation_time(kept, log_densities)
        independent = count * length / self._correlation_time
        gain = self._refit(self._visited, self._visited_values, independent)
        gain -= (len(self._fit.weights) - self._modes) * chance_gain(self._visited, independent)
        needed = (300 + 10 * dimension) * self._regime.warmup
        self._settled = independent > needed and gain < 0.05 + dimension / 200

    def _refit(self, points: Floats, log_densities: Floats, independent: float) -> float:
        """Improve the fit, and return the gain in its mean log density at the draws."""

        def with_tails(fit: Approximation, regime: _Regime) -> Approximation:
            base, each = regime.degrees
            return fit.with_best_tails(points, log_densities, int(base + each * self._dimension))

        fit = self._fit.refitted(points)
        gain = fit.score(points) - self._fit.score(points)
        if len(fit.weights) == self._modes:
            fit = with_tails(fit, _NORMAL)
            mismatch = fit.mismatch(points, log_densities)
            skewed = mismatch > 0.05 + self._dimension / 400
            self._regime = _IRREGULAR if mismatch > 0.2 else _SKEWED if skewed else _NORMAL
        if self._regime is _IRREGULAR:
            coarse, fit = fit, fit.refined(points, log_densities, independent)
            gain += fit.score(points) - coarse.score(points)
        self._fit = fit if self._regime is _NORMAL else with_tails(fit, self._regime)
        return gain

    def _tune_steps(self, tally: Tally) -> None:
        # On a normal density, a walk of size s is accepted at the rate 2 Phi(-c s).
        wanted = 0.32 + 0.15 / self._dimension
        rate = (tally.accepted_moves + 0.5) / (tally.moves + 1)
        change = NormalDist().inv_cdf(wanted / 2) / NormalDist().inv_cdf(rate / 2)
        self._walk_size *= min(4, change if rate > 0.05 else change**2)
        self._jump_rate = (tally.accepted_jumps + 0.5) / (tally.jumps + 1)


def _windows(first: int, total: int) -> Iterator[int]:
    """Cut `total` steps into lengths that double, the last taking what is left."""
    length = first
    while total >= 3 * length:
        yield length
        total -= length
        length *= 2
    yield total


def _scatter(
    target: Target, modes: list[Mode], count: int, rng: Generator
) -> tuple[Floats, Floats]:
    """Deal the chains among the modes, and draw each a start where the density is not far lower."""
    homes = np.arange(count) % len(modes)
    points = np.array([mode.point for mode in modes])[homes]
    values = np.array([mode.value for mode in modes])[homes]
    offsets = rng.normal(size=points.shape)
    for index, mode in enumerate(modes):
        offsets[index :: len(modes)] @= mode.axes
    waiting = np.arange(count)
    for shrink in 0.5 ** np.arange(12):
        trials = points[waiting] + shrink * offsets[waiting]
        found = target.explore(trials)
        good = found > values[waiting] - points.shape[1] - 10
        points[waiting[good]], values[waiting[good]] = trials[good], found[good]
        waiting = waiting[~good]
        if waiting.size == 0:
            break
    return points, values


def _correlation_time(kept: Floats, log_densities: Floats) -> float:
    """Estimate the slowest coordinate's draws to an independent one, from means of long batches."""
    series = np.concatenate([kept, log_densities[..., None]], axis=2)
    series -= series[0, 0].copy()
    batches = len(series) * (GROUPS if len(series) < 32 else 1)
    series = series.reshape(batches, -1, series.shape[2])
    length = series.shape[1]
    means = np.ones(length) @ series / length
    variances = (
        np.einsum("bij,bij->j", series, series) / (batches * length) - means.mean(axis=0) ** 2
    )
    moving = variances > 0
    if not moving[:-1].all():
        return float(length)
    return max(1.0, length * float((means.var(axis=0, ddof=1)[moving] / variances[moving]).max()))
