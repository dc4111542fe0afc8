"""Statistics made ready for a bootstrap. Each gives arrays with a row for each gene."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.random import Generator, default_rng, engine_of
from randcore.resampling import _ties
from randcore.resampling._designs import resamples_a_stream
from randcore.resampling._function import BATCH_VALUES, MOST_IN_A_BATCH, UserStatistic, refuse_pairs
from randcore.resampling._samples import EPSILON, Floats, Samples, difference, middle_values

_ESTIMATES = ("mean", "variance", "t", "correlation")
_MOST_JACKKNIFE_CALLS = 10_000


class Estimator(Protocol):
    """What the bootstrap needs of a statistic."""

    observed: Floats
    per_stream: int  # How many resamples one random stream gives.
    seconds: float  # Roughly, for one resample; 0 keeps a user's function on one thread.

    def resample(self, generator: Generator, count: int) -> Floats:
        """Return the statistic of `count` resamples, with NaN where it is undefined."""

    def jackknife(self, streams: jobs.Streams, workers: jobs.Workers) -> list[Floats]:
        """Return the statistic without each value in turn, for each independent sample."""

    def tolerance(self, resampled: Floats) -> Floats:
        """Return how far from the observed statistic a value differs only by rounding."""


def estimator_of(statistic: str | UserStatistic, samples: Samples, paired: bool) -> Estimator:
    """Return the estimator for a name or a user's function."""
    if not isinstance(statistic, str):
        at, observed = partial(statistic.at, samples.arrays), statistic.of_data(samples.arrays)
        return FunctionEstimator(at, observed, samples.sizes, paired, _ties.coarseness(samples))
    arrays = samples.arrays
    if paired and statistic in ("mean", "median", "t"):
        arrays, paired = (difference(arrays),), False
    if statistic == "median":
        return _Median(arrays, _total_error(_ties.error_of_medians, samples))
    return _Moments(statistic, arrays, paired, samples)


def _total_error(error: Callable[[Floats, float], Floats], samples: Samples) -> Floats:
    return reduce(np.add, map(error, samples.arrays, samples.epsilons))


class _Moments:
    """Statistics that follow from sums of the values, of their squares and of their products."""

    def __init__(self, name: str, arrays: Sequence[Floats], paired: bool, samples: Samples) -> None:
        # About a middle value, a resample that misses the outliers keeps its precision.
        centres = [middle_values(array) for array in arrays]
        centred = [array - centre for array, centre in zip(arrays, centres, strict=True)]
        groups = [[values] if name == "mean" else [values, values**2] for values in centred]
        if paired:
            products = [centred[0] * centred[1]] if name == "correlation" else []
            groups = [[*groups[0], *groups[1], *products]]
        self.columns = [_stacked(group, samples.rows) for group in groups]
        self.estimate, self.shifts = _ESTIMATES.index(name), difference(centres)[:, 0]
        self.observed = self._statistics(None)[:, 0].copy()
        self.error = 1e-12 * np.abs(self.observed)
        if name == "mean":
            self.error = _total_error(_ties.error_of_means, samples)
        self.per_stream = resamples_a_stream(sum(group.shape[2] for group in self.columns))
        self.seconds = 1e-10 * sum(group.size for group in self.columns)

    def resample(self, generator: Generator, count: int) -> Floats:
        with engine_of(generator) as engine:
            return self._statistics(engine, count)

    def jackknife(self, streams: jobs.Streams, workers: jobs.Workers) -> list[Floats]:
        values, end = self._statistics(None), 1 + self.columns[0].shape[2]
        return [values[:, 1:end].copy(), values[:, end:].copy()][: len(self.columns)]

    def tolerance(self, resampled: Floats) -> Floats:
        return self.error

    def _statistics(self, engine: _core.random.Engine | None, count: int = 0) -> Floats:
        kernel = _core.resampling.moment_statistics
        return kernel(engine, self.estimate, self.columns, self.shifts, count)


def _stacked(columns: Sequence[Floats], rows: int) -> Floats:
    """Stack matrices along a new middle axis, and repeat the one row of a shared sample."""
    stack = np.empty((rows, len(columns), columns[0].shape[1]))
    for index, column in enumerate(columns):
        stack[:, index] = column
    return stack


class _Median:
    """A resample's median, without the resample.

    The k-th smallest of n uniform places among the sorted values is floor(n U), where U is the k-th
    smallest of n uniforms and so has a Beta(k, n + 1 - k) distribution. That takes O(1) time.
    """

    per_stream = 1 << 16

    def __init__(self, arrays: Sequence[Floats], error: Floats) -> None:
        self.ordered, self.error = [np.sort(array) for array in arrays], error
        self.medians = [
            _middle(row, (row.shape[1] - 1) // 2, row.shape[1] // 2)[:, None]
            for row in self.ordered
        ]
        self.observed = difference(self.medians)[:, 0]
        self.seconds = 1e-8 * len(self.observed)

    def resample(self, generator: Generator, count: int) -> Floats:
        medians = []
        for values in self.ordered:
            size = values.shape[1]
            rank = (size + 1) // 2
            lower = upper = size * generator.beta(rank, size + 1 - rank, count)
            if size % 2 == 0:  # The next is the least of the size - rank uniforms above it.
                upper = size - (size - lower) * np.exp(-generator.exponential(1 / rank, count))
            medians.append(_middle(values, lower.astype(np.intp), upper.astype(np.intp)))
        return difference(medians)

    def jackknife(self, streams: jobs.Streams, workers: jobs.Workers) -> list[Floats]:
        results = []
        for index, values in enumerate(self.ordered):
            left_out = np.arange(size := values.shape[1])
            lower, upper = (
                place + (left_out <= place) for place in ((size - 2) // 2, (size - 1) // 2)
            )
            medians = self.medians.copy()
            medians[index] = _middle(values, lower, upper)
            results.append(difference(medians))
        return results

    def tolerance(self, resampled: Floats) -> Floats:
        return self.error


def _middle(ordered: Floats, lower: int | NDArray[Any], upper: int | NDArray[Any]) -> Floats:
    return (ordered.take(lower, axis=1, mode="clip") + ordered.take(upper, axis=1, mode="clip")) / 2


class FunctionEstimator:
    """A user's function, which `at` applies to each row of places in samples of these `sizes`."""

    seconds = 0.0

    def __init__(
        self,
        at: Callable[[Sequence[NDArray[Any]]], Floats],
        observed: Floats,
        sizes: Sequence[int],
        paired: bool,
        coarseness: Floats | float = EPSILON,
    ) -> None:
        self.at, self.observed, self.sizes, self.coarseness = at, observed, sizes, coarseness
        self.per_stream = min(max(128, BATCH_VALUES // sum(sizes)), MOST_IN_A_BATCH)
        indices = range(len(sizes))
        self.groups = [tuple(indices)] if paired else [(index,) for index in indices]
        if len(self.groups) > 1 and len(set(sizes)) == 1:
            trials = self.resample(default_rng(0), 32)
            refuse_pairs(at, sizes, self.tolerance(trials), "paired=True")

    def resample(self, generator: Generator, count: int) -> Floats:
        sizes = [self.sizes[group[0]] for group in self.groups]
        values = []
        for batch in jobs.split(count, max(1, BATCH_VALUES // sum(sizes))):
            places = [generator.integers(size, size=(len(batch), size)) for size in sizes]
            pairs = zip(self.groups, places, strict=True)
            values.append(self.at([at for group, at in pairs for _ in group]))
        return np.concatenate(values, axis=1)

    def jackknife(self, streams: jobs.Streams, workers: jobs.Workers) -> list[Floats]:
        # A large sample is left out in random parts, which keeps the time linear in its size.
        results = []
        for group in self.groups:
            parts = min(self.sizes[group[0]], _MOST_JACKKNIFE_CALLS)
            pieces = jobs.split(parts, self.per_stream)
            task = partial(self._without, group, parts, streams)
            values = jobs.run(task, pieces, workers=workers, seconds=0, label="jackknife")
            results.append(np.concatenate(values, axis=1))
        return results

    def _without(
        self, group: Sequence[int], parts: int, streams: jobs.Streams, piece: range
    ) -> Floats:
        size = self.sizes[group[0]]
        if size == parts:  # The samples that are left all have one size, and share calls.
            places = np.arange(size - 1)
            batches: Iterable[NDArray[np.intp]] = [places + (places >= np.c_[piece])]
        else:
            part_of = streams[2**32].permutation(size) % parts
            batches = (np.flatnonzero(part_of != part)[None] for part in piece)
        values = []
        for kept in batches:
            whole = (np.broadcast_to(np.arange(n), (len(kept), n)) for n in self.sizes)
            values.append(self.at([kept if i in group else at for i, at in enumerate(whole)]))
        return np.concatenate(values, axis=1)

    def tolerance(self, resampled: Floats) -> Floats:
        return _ties.of_function(self.observed, resampled[:, :32], self.coarseness)
