"""Statistics made ready for a permutation test.

The test compares *scores*, which rise with the statistic. A named statistic's score is in units of
its row's spread, which no rearrangement changes, so that max-T weighs all genes alike.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.resampling import _ties
from randcore.resampling._designs import TILE, Design, Groups, ManyGroups, Matchings, Pairs
from randcore.resampling._function import BATCH_VALUES, MOST_IN_A_BATCH, UserStatistic, refuse_pairs
from randcore.resampling._samples import (
    EPSILON,
    Floats,
    Samples,
    difference,
    middle_values,
    select_rows,
)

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

    def bind(self, source: Any, count: int = TILE) -> _core.resampling.Scorer:
        """Return a kernel that scores at least `count` rearrangements of `source`."""
        if self.kernel == "median":
            return _kernels.medians(source, *self.arrays)
        if self.kernel == "correlation":
            return _kernels.products(source, *self.arrays)
        if self.kernel == "groups":
            return _kernels.between_groups(source, *self.arrays)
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

    @property
    def batch(self) -> int:
        """How many rearrangements the function is best given at once."""
        values = sum(array.size for array in self.arrays)
        return min(max(1, BATCH_VALUES // values), MOST_IN_A_BATCH)

    def bind(self, source: Any, count: int = TILE) -> _core.resampling.Scorer:
        """Return a kernel that scores at least `count` rearrangements of `source`."""
        tiles = self._score_tiles(source, -(-count // TILE))
        return _kernels.calling(partial(next, tiles), max(map(len, self.arrays)))

    def _score_tiles(self, source: Any, count: int) -> Iterator[Floats]:
        for tiles in jobs.split(count, max(1, self.batch // TILE)):
            rows = np.concatenate([self.design.next_tile(source) for _ in tiles])
            batches = (
                self.design.apply(self.arrays, rows[i : i + self.batch])
                for i in range(0, len(rows), self.batch)
            )
            scores = np.concatenate([self.statistic(batch) for batch in batches], axis=1)
            self.undefined.update(np.flatnonzero(np.isnan(scores).any(axis=1)).tolist())
            yield from np.hsplit(scores, len(tiles))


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
    error: Floats


class _Named(NamedTuple):
    """A scorer whose scores are in units of `spread`, and tie within fixed + relative |score|."""

    scorer: Scorer
    spread: Floats
    fixed: Floats
    relative: Floats | float


def _standardised(values: Floats, error: Floats, centre: bool = True) -> _Standard:
    """Rescale `values` and their `error`. A row without variation becomes zeros."""
    values = _centred(values) if centre else values
    spread = _ties.root_mean_square(values)
    unit = np.where(spread > 0, spread, 1)
    return _Standard(values / unit[:, None], spread, error / unit)


def _centred(values: Floats) -> Floats:
    deviations = values - values[:, :1]  # Exact, where the mean of equal values is not.
    deviations -= deviations.sum(axis=1, keepdims=True) / values.shape[1]
    return deviations


def prepare_named(name: str, design: Design, samples: Samples) -> Prepared:
    """Make a named statistic ready."""
    if isinstance(design, ManyGroups):
        return _analysis_of_variance(design, samples)
    if isinstance(design, Matchings):
        scorer, spread, fixed, relative = _correlation(samples)
    elif name == "median":
        scorer, spread, fixed, relative = _medians(samples, isinstance(design, Pairs))
    elif isinstance(design, Groups):
        scorer, spread, fixed, relative = _two_groups(name, samples)
    else:
        scorer, spread, fixed, relative = _pairs(name, samples)
    score = scorer.bind(design.source()).next()[:, 0]
    tolerance = fixed + relative * np.abs(score)
    # A single test of a difference has an answer for constant data: p = 1.
    if name in ("t", "correlation") or not samples.single:
        score[spread == 0] = np.nan
    elif spread[0] == 0:
        score[:] = tolerance[:] = 0
    if name == "t":
        scale = (design.size - 1 if isinstance(design, Pairs) else design.size) ** 0.5
        to_statistic = partial(_t_from_bounded, scale, tolerance[0])
    else:
        unit = {"variance": spread[0] ** 2, "correlation": 1}.get(name, spread[0])
        to_statistic = partial(np.multiply, unit)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = score if name == "correlation" else _observed(name, design, samples.arrays)
    return Prepared(scorer, statistic, score, tolerance, to_statistic)


def _analysis_of_variance(design: ManyGroups, samples: Samples) -> Prepared:
    """Score by the share of the variance that lies between groups, which rises with F."""
    z = _standardised(*_pooled(samples))
    scorer = Scorer("groups", (z.values, design.labels[None].astype(float)))
    score = scorer.bind(design.source()).next()[:, 0]
    between, within = len(design.sizes) - 1, design.size - len(design.sizes)
    if not within:
        raise ValueError("each of groups has one value, but F needs a group of at least 2")
    # The score is the squared length of the groups' means, in which the values' errors cancel.
    error = z.error * (between / design.size) ** 0.5 + 4 * EPSILON * design.size
    tolerance = error * (2 * np.sqrt(score) + error)
    groups = np.split(z.values, np.cumsum(design.sizes[:-1]), axis=1)
    residual = sum(np.square(_centred(group)).sum(axis=1) for group in groups) / design.size
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = within / between * score / residual
    if not samples.single:
        score[z.spread == 0] = np.nan
    return Prepared(scorer, statistic, score, tolerance, partial(_f_from_share, within / between))


def _f_from_share(ratio: float, shares: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(ratio * shares / np.maximum(1 - shares, 0))


def _t_from_bounded(scale: float, tolerance: float, scores: Floats) -> Floats:
    """Return t from its score, t / sqrt(t^2 + scale^2)."""
    with np.errstate(divide="ignore"):
        return scale * scores / np.sqrt(np.where(abs(scores) < 1 - tolerance, 1 - scores**2, 0))


def _observed(name: str, design: Design, arrays: tuple[Floats, ...]) -> Floats:
    """Return the statistic itself, straight from the data and so to full precision."""
    if isinstance(design, Pairs) and name != "variance":
        arrays = (difference(arrays),)
    if len(arrays) == 2:  # A large offset would cost the means the digits in which they differ.
        middle = middle_values(arrays[0])
        arrays = (arrays[0] - middle, arrays[1] - middle)
    if name == "median":
        ordered = (np.sort(array) for array in arrays)
        values = [
            (row[:, (row.shape[1] - 1) // 2] + row[:, row.shape[1] // 2]) / 2 for row in ordered
        ]
    else:
        values = [array.sum(axis=1) / array.shape[1] for array in arrays]
    if name not in ("variance", "t"):
        return difference(values)
    centred = [_centred(array) for array in arrays]
    if name == "variance":
        return difference([np.vecdot(row, row) / (row.shape[1] - 1) for row in centred])
    errors = [_ties.root_mean_square(row) / (row.shape[1] - 1) ** 0.5 for row in centred]
    return np.asarray(difference(values) / np.hypot.reduce(errors, initial=0))


def _moments(name: str, columns: list[Floats], base: Any = 0, total: Any = None) -> Scorer:
    stack = np.stack(columns, axis=1)
    ends = np.empty((*stack.shape[:2], 2))
    ends[..., 0] = base
    ends[..., 1] = stack.sum(axis=2) if total is None else total
    return Scorer(name, (stack, ends))


def _of_sums(scorer: Scorer, z: _Standard, width: Floats | float, gain: float = 1) -> _Named:
    """Errors in the values add up as the values do: to a share of the null's `width`."""
    arithmetic = 4 * EPSILON * (z.values.shape[1] + 4)
    return _Named(scorer, z.spread, z.error * width + arithmetic, z.error * gain)


def _of_variances(scorer: Scorer, z: _Standard, width: float) -> _Named:
    return _of_sums(scorer, z, 2 * width * _ties.root_mean_square(z.values**2), 2)


def _medians(samples: Samples, paired: bool) -> _Named:
    pooled = np.concatenate(samples.arrays, axis=1)
    values = pooled
    if paired:
        # Value 2 i is pair i's difference and 2 i + 1 its negative, as the kernel numbers places.
        differences = difference(samples.arrays)
        values = np.stack([differences, -differences], axis=2).reshape(len(values), -1)
    order = values.argsort(axis=1).astype(np.uint32)
    values = np.sort(values)
    if not paired:  # Not about the mean, which an outlier would move far from the others.
        values = values - values[:, values.shape[1] // 2, None]
    epsilon = max(samples.epsilons)
    error = _ties.error_of_medians(pooled, epsilon)
    spread = _ties.root_mean_square(values if paired else _centred(values))
    unit = np.where(spread > 0, spread, 1)
    values /= unit[:, None]
    fixed = error / unit + 8 * _ties.error_of_medians(values, EPSILON)
    scorer = Scorer("median", (values, order if paired else 2 * order))
    return _Named(scorer, spread, fixed, max(2 * epsilon, 16 * EPSILON))


def _pooled(samples: Samples) -> tuple[Floats, Floats]:
    """Return the samples side by side, and their rounding error."""
    pooled = np.concatenate(samples.arrays, axis=1)
    return pooled, _ties.error_of_terms(pooled, max(samples.epsilons))


def _two_groups(name: str, samples: Samples) -> _Named:
    z = _standardised(*_pooled(samples))
    width = sum(1 / size for size in samples.sizes) ** 0.5
    if name == "mean":
        return _of_sums(_moments(name, [z.values]), z, width)
    scorer = _moments(name, [z.values, z.values**2])
    if name == "variance":
        return _of_variances(scorer, z, width)
    return _of_sums(scorer, z, width, width * sum(samples.sizes) ** 0.5)


def _pairs(name: str, samples: Samples) -> _Named:
    pooled, error = _pooled(samples)
    width = (2 / samples.sizes[0]) ** 0.5
    if name == "variance":
        z = _standardised(pooled, error)
        x, y = np.split(z.values, 2, axis=1)
        base = np.stack([y.sum(axis=1), np.vecdot(y, y)], axis=1)
        total = base + np.stack([x.sum(axis=1), np.vecdot(x, x)], axis=1)
        return _of_variances(_moments(name, [x - y, x**2 - y**2], base, total), z, width)
    z = _standardised(difference(samples.arrays), error, centre=False)
    # Signs leave the sum of squares alone, so the paired t rises with the mean.
    return _of_sums(_moments("mean", [z.values]), z, width)


def _correlation(samples: Samples) -> _Named:
    x, y = (
        _standardised(array, _ties.error_of_terms(array, epsilon))
        for array, epsilon in zip(samples.arrays, samples.epsilons, strict=True)
    )
    size = samples.sizes[0]
    both = _Standard(x.values, np.minimum(x.spread, y.spread), x.error + y.error)
    return _of_sums(Scorer("correlation", (x.values / size, y.values)), both, size**-0.5)


def prepare_function(
    statistic: UserStatistic, design: Design, samples: Samples, trial_source: Any
) -> Prepared:
    """Make a user's function ready, by trying it on 32 random rearrangements."""
    scorer = FunctionScorer(statistic, design, samples.arrays)
    observed = statistic.of_data(samples.arrays)
    trials = scorer.bind(trial_source).next()
    tolerance = _ties.of_function(observed, trials, _ties.coarseness(samples))
    if isinstance(design, Groups | ManyGroups):
        remedy = "association=True to test a correlation, or paired=True to test differences"
        refuse_pairs(partial(statistic.at, samples.arrays), samples.sizes, tolerance, remedy)
    return Prepared(scorer, observed, observed, tolerance, np.asarray)
