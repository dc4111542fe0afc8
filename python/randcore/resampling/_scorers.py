"""Statistics made ready for a permutation test.

The test compares *scores*, which rise with the statistic. A named statistic's score is in units of
its row's spread, which no rearrangement changes, so that max-T weighs all genes alike.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.resampling._designs import TILE, Design, Groups, Matchings, Pairs
from randcore.resampling._function import BATCH_VALUES, UserStatistic, tie_tolerance
from randcore.resampling._samples import EPSILON, Floats, Samples, select_rows

_kernels = _core.resampling
_CONTRASTS = ("mean", "variance", "t")


@dataclass(frozen=True)
class Scorer:
    """A kernel's name and arrays. It pickles, and so can be sent to a worker."""

    kernel: str
    arrays: tuple[NDArray[Any], ...]

    def select(self, rows: NDArray[np.intp]) -> "Scorer":
        """Keep `rows`, in that order."""
        return Scorer(self.kernel, select_rows(self.arrays, rows))

    def bind(self, source: Any) -> _core.resampling.Scorer:
        """Return the kernel that scores the rearrangements of `source`."""
        if self.kernel == "median":
            return _kernels.medians(source, *self.arrays)
        if self.kernel == "correlation":
            return _kernels.products(source, *self.arrays)
        return _kernels.moments(source, _CONTRASTS.index(self.kernel), *self.arrays)


@dataclass(frozen=True)
class FunctionScorer:
    """The same for a user's function. It notes the rows for which that gave NaN."""

    statistic: UserStatistic
    design: Design
    arrays: tuple[Floats, ...]
    undefined: set[int] = field(default_factory=set)

    def select(self, rows: Any) -> "FunctionScorer":
        """Keep `rows`, in that order."""
        return FunctionScorer(self.statistic, self.design, select_rows(self.arrays, rows))

    def bind(self, source: Any) -> _core.resampling.Scorer:
        """Return the kernel that scores the rearrangements of `source`."""
        return _kernels.calling(partial(self._score_tile, source), max(map(len, self.arrays)))

    def _score_tile(self, source: Any) -> Floats:
        tile = self.design.next_tile(source)
        step = max(1, BATCH_VALUES // sum(array.size for array in self.arrays))
        batches = (self.design.apply(self.arrays, tile[i : i + step]) for i in range(0, TILE, step))
        scores = np.concatenate([self.statistic(batch) for batch in batches], axis=1)
        self.undefined.update(np.flatnonzero(np.isnan(scores).any(axis=1)).tolist())
        return scores


class Prepared(NamedTuple):
    """A scorer, and what it gives for the data as it is."""

    scorer: Scorer | FunctionScorer
    statistic: Floats
    score: Floats  # NaN where a row cannot be tested.
    tolerance: Floats  # Scores this close to the observed one differ only by rounding.
    to_statistic: Callable[[Floats], Floats]  # For the first row's scores.


class _Standard(NamedTuple):
    """Values divided by their root mean square, which is `spread`; and their rounding `error`."""

    values: Floats
    spread: Floats
    largest: Floats
    error: Floats

    @property
    def product_error(self) -> Floats:
        return 4 * self.error * self.largest


def _standardised(values: Floats, given: Floats, epsilon: float, centre: bool = True) -> _Standard:
    """Rescale `values`, which are made from `given`. A row without variation becomes zeros."""
    size = values.shape[1]
    if centre:
        values = values - values[:, :1]  # Exact, where the mean of equal values is not.
        values -= values.sum(axis=1, keepdims=True) / size
    largest = np.abs(values).max(axis=1)
    unit = np.where(largest > 0, largest, 1)
    values = values / unit[:, None]
    share = np.sqrt(np.maximum(np.vecdot(values, values), 1) / size)
    values /= share[:, None]
    error = 4 * (epsilon * np.abs(given).max(axis=1) / unit + EPSILON * size**0.5) / share
    return _Standard(values, largest * share, 1 / share, error)


def prepare_named(name: str, design: Design, samples: Samples) -> Prepared:
    """Make a named statistic ready."""
    if isinstance(design, Matchings):
        scorer, spread, tolerance = _correlation(samples)
    elif isinstance(design, Groups):
        scorer, spread, tolerance = _two_groups(name, samples)
    else:
        scorer, spread, tolerance = _pairs(name, samples)
    score = scorer.bind(design.source()).next()[:, 0]
    # A single test of a difference has an answer for constant data: p = 1.
    if name in ("t", "correlation") or not samples.single:
        score[spread == 0] = np.nan
    elif spread[0] == 0:
        score[:] = 0
    if name == "t":
        scale = (design.size - 1 if isinstance(design, Pairs) else design.size) ** 0.5
        to_statistic = partial(_t_from_bounded, scale, tolerance[0])
    else:
        unit = {"variance": spread[0] ** 2, "correlation": 1}.get(name, spread[0])
        to_statistic = partial(np.multiply, unit)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = score if name == "correlation" else _observed(name, design, samples.arrays)
    return Prepared(scorer, statistic, score, tolerance, to_statistic)


def _t_from_bounded(scale: float, tolerance: float, scores: Floats) -> Floats:
    """Return t from its score, t / sqrt(t^2 + scale^2)."""
    with np.errstate(divide="ignore"):
        return scale * scores / np.sqrt(np.where(abs(scores) < 1 - tolerance, 1 - scores**2, 0))


def _observed(name: str, design: Design, arrays: tuple[Floats, ...]) -> Floats:
    """Return the statistic itself, straight from the data and so to full precision."""
    if len(arrays) == 2 and isinstance(design, Pairs) and name != "variance":
        arrays = (arrays[0] - arrays[1],)
    if name == "median":
        ordered = (np.sort(array) for array in arrays)
        values = [
            (row[:, (row.shape[1] - 1) // 2] + row[:, row.shape[1] // 2]) / 2 for row in ordered
        ]
    else:
        values = [array.sum(axis=1) / array.shape[1] for array in arrays]
    if name in ("variance", "t"):
        variances = [_variance(array) for array in arrays]
        values = variances if name == "variance" else values
    difference = values[0] - values[1] if len(arrays) == 2 else values[0]
    if name != "t":
        return difference
    errors = (variance / array.shape[1] for variance, array in zip(variances, arrays, strict=True))
    return np.asarray(difference / np.sqrt(sum(errors)))


def _variance(values: Floats) -> Floats:
    deviations = values - values[:, :1]
    deviations -= deviations.sum(axis=1, keepdims=True) / values.shape[1]
    return np.asarray(np.vecdot(deviations, deviations) / (values.shape[1] - 1))


def _moments(name: str, columns: list[Floats], base: Any = 0, total: Any = None) -> Scorer:
    stack = np.stack(columns, axis=1)
    ends = np.empty((*stack.shape[:2], 2))
    ends[..., 0] = base
    ends[..., 1] = stack.sum(axis=2) if total is None else total
    return Scorer(name, (stack, ends))


def _medians(values: Floats, paired: bool) -> Scorer:
    # Value 2 i is pair i's difference and 2 i + 1 its negative, as the kernel numbers its places.
    if paired:
        values = np.stack([values, -values], axis=2).reshape(len(values), -1)
    order = values.argsort(axis=1).astype(np.uint32)
    return Scorer("median", (np.sort(values), order if paired else 2 * order))


def _two_groups(name: str, samples: Samples) -> tuple[Scorer, Floats, Floats]:
    pooled = np.concatenate(samples.arrays, axis=1)
    z = _standardised(pooled, pooled, samples.epsilon)
    if name == "median":
        return _medians(z.values, paired=False), z.spread, z.error
    if name == "mean":
        return _moments(name, [z.values]), z.spread, z.error
    return _moments(name, [z.values, z.values**2]), z.spread, z.product_error


def _pairs(name: str, samples: Samples) -> tuple[Scorer, Floats, Floats]:
    pooled = np.concatenate(samples.arrays, axis=1)
    if name == "variance":
        z = _standardised(pooled, pooled, samples.epsilon)
        x, y = np.split(z.values, 2, axis=1)
        base = np.stack([y.sum(axis=1), np.vecdot(y, y)], axis=1)
        total = base + np.stack([x.sum(axis=1), np.vecdot(x, x)], axis=1)
        return _moments(name, [x - y, x**2 - y**2], base, total), z.spread, z.product_error
    differences = np.subtract(*samples.arrays) if len(samples.arrays) == 2 else pooled
    z = _standardised(differences, pooled, samples.epsilon, centre=False)
    if name == "median":
        return _medians(z.values, paired=True), z.spread, z.error
    # Signs leave the sum of squares alone, so the paired t rises with the mean.
    return _moments("mean", [z.values]), z.spread, z.error


def _correlation(samples: Samples) -> tuple[Scorer, Floats, Floats]:
    x, y = (_standardised(array, array, samples.epsilon) for array in samples.arrays)
    scorer = Scorer("correlation", (x.values / x.values.shape[1], y.values))
    return scorer, np.minimum(x.spread, y.spread), x.error + y.error


def prepare_function(
    statistic: UserStatistic, design: Design, samples: Samples, trial_source: Any
) -> Prepared:
    """Make a user's function ready, by trying it on 32 random rearrangements."""
    scorer = FunctionScorer(statistic, design, samples.arrays)
    observed = statistic.of_data(samples.arrays)
    tolerance = tie_tolerance(observed, scorer.bind(trial_source).next(), samples.epsilon)
    return Prepared(scorer, observed, observed, tolerance, np.asarray)
