"""Starting points for Baum-Welch.

From random parameters it usually climbs to states that flip at every letter, because a short-range
pattern pays at once, and a long-lived state only when both its emissions and its transitions are
nearly right. So each start here cuts the data into windows of one width, clusters the windows, and
makes each cluster a state that lasts a few windows. The widths run from one position up to a
sizeable part of the data.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore.hmm import _inputs
from randcore.hmm._emissions import Categorical, Emissions, Normal, Poisson
from randcore.hmm._model import HMM
from randcore.hmm._parameters import Floats
from randcore.random import Generator
from randcore.segmentation import Observations
from randcore.segmentation import _likelihoods as likelihoods

_WIDEST = 100_000
_FEWEST_WINDOWS_A_STATE = 8
_MOST_WINDOWS = 5000
_WINDOWS_A_STAY = 4
_LLOYD_ROUNDS = 10
# Narrower windows of letters have too few kinds of content to cluster.
_NARROWEST_FOR_LETTERS = 3


class Windows(NamedTuple):
    """Each window's number of values, and the letter frequencies or the mean and variance."""

    weights: Floats
    summaries: Floats

    def pooled(self, shares: Floats, letters: bool) -> Floats:
        """Summarise groups of windows, given each group's row of weights."""
        shares = shares / shares.sum(axis=1, keepdims=True)
        pooled: Floats = shares @ self.summaries
        if not letters:
            pooled[:, 1] += (shares * (self.summaries[:, 0] - pooled[:, :1]) ** 2).sum(axis=1)
        return pooled


def without_gaps(data: Observations, observed: int) -> Observations:
    """Close up data that is mostly missing, so that windows have something in them."""
    if 2 * observed >= data.values.size:
        return data
    kept = np.flatnonzero(_inputs.present(data))
    return replace(data, values=data.values[kept], offsets=kept.searchsorted(data.offsets))


def widths(data: Observations, observed: int, n_states: int, count: int) -> list[int]:
    """Return `count` window widths, evenly spaced in their logarithm, widest first."""
    longest = int(np.diff(data.offsets).max())
    widest = min(observed // (_FEWEST_WINDOWS_A_STATE * n_states), longest // 3, _WIDEST)
    exponents = np.linspace(1, 0, count) if count > 2 else np.array([0.6, 0])[:count]
    return [round(max(widest, 1) ** exponent) for exponent in exponents]


def propose(
    data: Observations, n_states: int, width: int, min_sigma: float, generator: Generator
) -> HMM:
    """Return a model whose states are clusters of windows."""
    uniform = np.full(n_states, 1 / n_states)
    windows = _windows(data, width, generator)
    if data.labels and width < _NARROWEST_FOR_LETTERS:
        overall = windows.pooled(windows.weights[None], letters=True)
        summaries = overall * generator.exponential(size=(n_states, len(data.labels)))
        transitions = generator.dirichlet(np.ones(n_states), n_states)
    else:
        clusters = _cluster(_features(data, windows, width), windows.weights, n_states, generator)
        shares = (clusters == np.arange(n_states)[:, None]) * windows.weights
        for state in np.flatnonzero(shares.sum(axis=1) == 0):
            shares[state, generator.integers(shares.shape[1])] = 1
        summaries = windows.pooled(shares, letters=bool(data.labels))
        redraw = 1 / (1 + (width - 1) * _WINDOWS_A_STAY)
        transitions = (1 - redraw) * np.eye(n_states) + redraw * uniform
    return HMM(uniform, transitions, _emissions(data, summaries, min_sigma))


def _windows(data: Observations, width: int, generator: Generator) -> Windows:
    """Summarise windows that hold a value: all of them, or a random choice if there are many."""
    size = data.values.size
    if size <= width * _MOST_WINDOWS:
        starts = np.arange(0, size, width)
    else:
        starts = width * np.unique(generator.integers(size // width, size=_MOST_WINDOWS))
    bounds = np.column_stack([starts, np.minimum(starts + width, size)]).ravel()
    tallies = likelihoods.tally(data, bounds)[::2]
    weights = tallies.sum(axis=1) if data.labels else tallies[:, 0]
    tallies, weights = tallies[weights > 0], weights[weights > 0]
    if data.labels:
        return Windows(weights, tallies / weights[:, None])
    return Windows(weights, np.column_stack([tallies[:, 1], tallies[:, 2] / weights]))


def _features(data: Observations, windows: Windows, width: int) -> Floats:
    """Return coordinates in which the noise is about the same everywhere."""
    if data.labels:
        return np.sqrt(windows.summaries)
    means, variances = windows.summaries.T
    if data.model == "poisson":
        return np.asarray(np.sqrt(means)[:, None])
    typical = np.median(variances)
    if width < 4 or typical == 0:
        return windows.summaries[:, :1]
    spreads = np.log(variances + typical / 100) / np.sqrt(2)
    return np.column_stack([(means - np.median(means)) / np.sqrt(typical), spreads])


def _cluster(points: Floats, weights: Floats, count: int, generator: Generator) -> NDArray[np.intp]:
    """Run weighted k-means. Seeds are spread out as in k-means++, or else drawn plainly.

    The first way finds rare kinds of window, and the second is not distracted by outliers.
    """
    points = points - np.median(points, axis=0)
    points /= np.abs(points).max() or 1
    power = 1 if generator.random() < 0.5 else 0.1
    nearest, centres = np.full(len(points), np.inf), np.empty((count, points.shape[1]))
    for index in range(count):
        odds = weights * nearest**power if index and nearest.any() else weights
        centres[index] = points[generator.choice(len(points), p=odds / odds.sum())]
        nearest = np.minimum(nearest, ((points - centres[index]) ** 2).sum(axis=1))
    for _ in range(_LLOYD_ROUNDS):
        clusters = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        totals = np.bincount(clusters, weights, count)
        for centre, coordinate in zip(centres.T, points.T, strict=True):
            sums = np.bincount(clusters, weights * coordinate, count)
            np.divide(sums, totals, out=centre, where=totals > 0)
    return np.asarray(clusters)


def _emissions(data: Observations, summaries: Floats, min_sigma: float) -> Emissions:
    """Keep every observation possible in every state, because EM never revives a zero."""
    if data.labels:
        table = summaries + 0.01 / len(data.labels)
        table /= table.sum(axis=1, keepdims=True)
        return Categorical(table, data.alphabet, labels=data.labels)
    means, variances = summaries.T
    if data.model == "poisson":
        return Poisson(means + 0.01 * (np.min(means[means > 0], initial=1)))
    return Normal(means, np.sqrt(np.maximum(variances, min_sigma**2)))
