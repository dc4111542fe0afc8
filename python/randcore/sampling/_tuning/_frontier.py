"""Extending a fitted mixture to the parts of a density that the chains have hardly reached.

At the end of a thin ridge or in the neck of a funnel, the density p is far above the proposal q.
Chains seldom get there, and all fail alike, so no comparison between them shows it. As in
incremental mixture importance sampling (Raftery and Bao 2010), a component is put where p / q is
largest. Short walks from there, shaped to the local curvature, show where the next one is needed.
"""

import math

import numpy as np

from randcore import _core
from randcore._model import Floats
from randcore.random import Generator
from randcore.sampling._chains import Chains, Metropolis, Record
from randcore.sampling._modes import Mode, normal_at
from randcore.sampling._target import Target
from randcore.sampling._tuning._covariance import Component
from randcore.sampling._tuning._mixture import Mixture

_MOST_ADDED = 40
_DRAWS = 32  # of each short walk
_LEAST_MASS = 1e-5  # A part with a smaller share of the mass is followed no further.


def extended(
    fit: Mixture, target: Target, points: Floats, values: Floats, rng: Generator
) -> tuple[Mixture, bool]:
    """Add components beyond these draws, and tell whether they have covered the density."""
    dimension = points.shape[1]
    log_total = float(np.median(values - fit.proposal.log_density(points)))
    allowed = log_total + 1 + dimension / 4 + 3 * target.noise
    # A typical draw lies d / 2 below the peak of its normal approximation.
    least = log_total + math.log(_LEAST_MASS) - dimension / 2 * (1 + math.log(2 * math.pi))

    def local(index: int) -> Mode:
        return normal_at(target, points[index], values[index], fit.nearest(points[index]).axes)

    starts = [local(index) for index in np.union1d(points.argmin(axis=0), points.argmax(axis=0))]
    for _ in range(_MOST_ADDED):
        if starts := [start for start in starts if start.log_mass > least]:
            walked, found = _walk(target, starts, rng)
            points, values = np.vstack([points, walked]), np.append(values, found)
        log_ratios = values - fit.proposal.log_density(points)
        if log_ratios.max() < allowed:
            return fit, True
        starts = [local(int(log_ratios.argmax()))]
        fit = fit.joined(Component.at(starts[0]))
        points, values = points[log_ratios >= allowed], values[log_ratios >= allowed]
    return fit, False


def _walk(target: Target, starts: list[Mode], rng: Generator) -> tuple[Floats, Floats]:
    """Return the points and log densities along short random walks from each start."""
    guide = Mixture(tuple(map(Component.at, starts)), np.full(len(starts), 1 / len(starts)), 4)
    walkers = min(8, max(2, 32 // len(starts)))
    points = np.repeat([start.point for start in starts], walkers, axis=0)
    values = np.repeat([start.value for start in starts], walkers)
    count, dimension = points.shape
    kernel = Metropolis(
        _core.sampling.RandomWalk(guide.factors, 2 / math.sqrt(dimension), guide.proposal)
    )
    kept, found = np.empty((count, _DRAWS, dimension)), np.empty((count, _DRAWS))
    kernel.run(Chains(target, points, values, rng), Record(2 + dimension // 2, kept, found))
    return kept.reshape(-1, dimension), found.ravel()
