"""Starting points for Baum-Welch.

From random parameters it usually climbs to states that flip at every letter, because a short-range
pattern pays at once, and a long-lived state only when both its emissions and its transitions are
nearly right. So each start here cuts the data into windows of one width, clusters the windows, and
makes each cluster a state that lasts a few windows. The widths run from one position up to a
sizeable part of the data.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import jobs
from randcore.hmm._emissions.base import Emissions
from randcore.hmm._emissions.categorical import Categorical
from randcore.hmm._emissions.numeric import Numeric
from randcore.hmm._model import HMM
from randcore.hmm._parameters import Floats, ratios
from randcore.observations import Observations
from randcore.random import Generator

_WIDEST = 100_000
_FEWEST_WINDOWS_A_STATE = 8
_MOST_WINDOWS, _MOST_VALUES = 5000, 1 << 20
_WINDOWS_A_STAY = 4
_LLOYD_ROUNDS = 10
_SEEDING_POWERS = (0.1, 1, 4)
# Narrower windows of letters have too few kinds of content to cluster.
_NARROWEST_FOR_LETTERS = 3


class Starts(NamedTuple):
    """The data, and what a model of it looks like. `family` is None for letters and labels."""

    data: Observations
    family: type[Numeric] | None
    order: int
    min_sigma: Floats | float

    def propose(self, n_states: int, count: int, streams: jobs.Streams) -> list[HMM]:
        """Return `count` models, from widths that are evenly spaced in their logarithm."""
        values = _without_gaps(self.data)
        longest = int(self.data.lengths.max())
        widest = min(len(values) // (_FEWEST_WINDOWS_A_STATE * n_states), longest // 3, _WIDEST)
        exponents = np.linspace(1, 0, count) if count > 2 else np.array([0.6, 0])[:count]
        widths = [round(max(widest, 1) ** exponent) for exponent in exponents]
        return [
            self._from_windows(values, width, n_states, streams[index])
            for index, width in enumerate(widths)
        ]

    def _from_windows(
        self, values: NDArray[Any], width: int, n_states: int, generator: Generator
    ) -> HMM:
        windows = _windows(values, width, n_states, generator)
        uniform = np.full(n_states, 1 / n_states)
        redraw = 1 / (1 + (width - 1) * _WINDOWS_A_STAY)
        transitions = (1 - redraw) * np.eye(n_states) + redraw * uniform
        if self.family:
            return HMM(
                uniform, transitions, self._numbers(self.family, windows, n_states, generator)
            )
        letters = len(self.data.labels)
        if width < _NARROWEST_FOR_LETTERS:
            overall = np.bincount(windows.ravel(), minlength=letters + 1)[:-1]
            counts = overall * generator.exponential(size=(n_states, letters**self.order, letters))
            transitions = generator.dirichlet(np.ones(n_states), n_states)
        else:
            counts = _word_counts(windows, letters, self.order)
            weights = counts.sum(axis=1) + 1e-9
            shares = _groups(np.sqrt(counts / weights[:, None]), weights, n_states, generator)
            counts = (shares @ (counts / weights[:, None])).reshape(n_states, -1, letters)
        # Every letter stays possible in every state, because EM never revives a zero.
        table = ratios(counts, counts.sum(axis=2, keepdims=True), 0) + 0.01 / letters
        table /= table.sum(axis=2, keepdims=True)
        table = table if self.order else table[:, 0]
        emissions = Categorical(table, self.data.alphabet, labels=self.data.labels)
        return HMM(uniform, transitions, emissions)

    def _numbers(
        self, family: type[Numeric], windows: Floats, n_states: int, generator: Generator
    ) -> Emissions:
        weights, means, variances = _moments(windows.reshape(*windows.shape[:2], -1))
        width = windows.shape[1]
        features = np.sqrt(means) if family._most else _features(means, variances, width)
        shares = _groups(features, weights, n_states, generator)
        centres = shares @ means
        between = [share @ (means - mean) ** 2 for share, mean in zip(shares, centres, strict=True)]
        spreads = np.maximum(shares @ variances + between, np.square(self.min_sigma))
        shape = (n_states, *windows.shape[2:])
        emissions = family._from_moments(centres.reshape(shape), spreads.reshape(shape))
        vars(emissions).update(columns=self.data.columns)
        return emissions


def _without_gaps(data: Observations) -> NDArray[Any]:
    """Close up numbers, or letters that are mostly missing, so that windows hold something."""
    if data.labels:
        sample = data.values[:: -(-len(data.values) // _MOST_VALUES)]
        if 2 * np.count_nonzero(sample < len(data.labels)) >= len(sample):
            return data.values
    present = data.present().reshape(len(data.values), -1)
    return data.values if present.all() else data.values[present.any(axis=1)]


def _windows(values: NDArray[Any], width: int, n_states: int, generator: Generator) -> NDArray[Any]:
    """Return a row for each window: all of them, or a random choice if there are many."""
    count = len(values) // width
    windows = values[: count * width].reshape(count, width, *values.shape[1:])
    most = max(
        min(_MOST_WINDOWS, _MOST_VALUES // windows[0].size), _FEWEST_WINDOWS_A_STATE * n_states
    )
    return windows if count <= most else windows[np.unique(generator.integers(count, size=most))]


def _word_counts(windows: NDArray[np.uint8], letters: int, order: int) -> Floats:
    """Count each window's letters, or its pairs of neighbours, leaving out the missing."""
    base = letters + 1
    windows = windows[: max(_MOST_VALUES // base ** (order + 1), _FEWEST_WINDOWS_A_STATE)]
    cells: NDArray[Any] = np.arange(len(windows))[:, None] * base + windows
    if order:
        cells = cells[:, :-1] * base + windows[:, 1:]
    counts = np.bincount(cells.ravel(), minlength=len(windows) * base ** (order + 1))
    kept = counts.reshape(len(windows), -1, base)[:, :letters, :letters]
    return kept.reshape(len(windows), -1).astype(float)


def _moments(windows: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each window's weight, and each column's mean and variance in it."""
    missing = np.isnan(windows)
    if missing.any():  # Only some columns of a row, which take their column's mean.
        totals, counts = np.nansum(windows, axis=(0, 1)), (~missing).sum(axis=(0, 1))
        windows = np.where(missing, totals / np.maximum(counts, 1), windows)
    return np.ones(len(windows)), windows.mean(axis=1), windows.var(axis=1)


def _features(means: Floats, variances: Floats, width: int) -> Floats:
    """Return coordinates in which the noise is about the same everywhere."""
    typical, centred = np.median(variances, axis=0), means - np.median(means, axis=0)
    if width < 4 or not typical.all():
        return ratios(centred, np.abs(centred).mean(axis=0), 0)
    spreads = np.log(variances + typical / 100) / np.sqrt(2)
    return np.hstack([centred / np.sqrt(typical), spreads])


def _groups(points: Floats, weights: Floats, count: int, generator: Generator) -> Floats:
    """Return a row for each cluster, with each point's share in it. None is empty."""
    clusters = _cluster(points, weights, count, generator)
    shares = (clusters == np.arange(count)[:, None]) * weights
    for state in np.flatnonzero(shares.sum(axis=1) == 0):
        shares[state, generator.integers(len(points))] = 1
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def _cluster(points: Floats, weights: Floats, count: int, generator: Generator) -> NDArray[np.intp]:
    """Run weighted k-means. Seeds are drawn by a power of their squared distance from the others.

    A power of 1 is k-means++. A higher one finds rare kinds of window, such as one short deletion,
    and a lower one is not distracted by outliers.
    """
    points = points - np.median(points, axis=0)
    points /= np.abs(points).max() or 1
    power = _SEEDING_POWERS[generator.integers(len(_SEEDING_POWERS))]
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
