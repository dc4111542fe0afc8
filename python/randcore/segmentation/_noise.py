"""Measuring the noise in numbers that also hold steps, outliers and correlation."""

import math
from typing import NamedTuple

import numpy as np

from randcore import _core, jobs
from randcore.segmentation._observations import Floats, Integers

NORMAL_MODELS = ("normal_mean", "normal")

# For normal noise of variance 1: the median size of a difference between neighbours, and the mean
# square of the distance to the running median of five and the 90th centile of those that are not 0.
_MEDIAN_DIFFERENCE = 0.954
_MEAN_SQUARE_DISTANCE = 0.887
_HIGH_DISTANCE = 1.74

_FEWEST_FOR_MEDIANS = 12
_SAMPLE = 1024
_NEIGHBOURS = np.arange(-12, 13)


class Screened(NamedTuple):
    """A series without its outliers, with each value's distance to the running median of five."""

    values: Floats
    distances: Floats
    outliers: Integers


def default_sigma(model: str, values: Floats) -> float:
    """Return the `sigma` of a normal model, for when the user gives none."""
    if model == "normal":
        return least_sigma(values)
    return math.sqrt(variance(screen(values, counts=False)))


def screen(values: Floats, counts: bool) -> Screened:
    """Take out runs of one or two values that are far from both their neighbours and the noise.

    Far means that a value would pay for a change by itself. A running median follows a step
    exactly, so the values beside a step are never far from it.
    """
    if len(values) < _FEWEST_FOR_MEDIANS:
        return Screened(values, values[:0], np.empty(0, np.int64))
    outliers = np.empty(0, np.int64)
    distances = _core.segmentation.median_distances(values)
    for _ in range(2):  # Outliers that crowd one window hide each other at first.
        far, evident = _far_values(values, distances, counts)
        if not (evident or outliers.size) or not 0 < far.size <= len(values) - _FEWEST_FOR_MEDIANS:
            break
        outliers = np.union1d(outliers, far + _values_before(outliers).searchsorted(far, "right"))
        values = np.delete(values, far)
        distances = _core.segmentation.median_distances(values)
    return Screened(values, distances, outliers)


def restore_outliers(changes: Integers, outliers: Integers) -> Integers:
    """Count `outliers` back into `changes`. One at a change goes to the later segment."""
    return changes + _values_before(outliers).searchsorted(changes)


def _values_before(outliers: Integers) -> Integers:
    return outliers - np.arange(outliers.size)


def _far_values(values: Floats, distances: Floats, counts: bool) -> tuple[Integers, bool]:
    """Return the far values, and whether they are more than clean noise gives now and then."""
    if counts:  # Noise grows with the level. A third of the distance allows for Poisson's skew.
        typical = max(_quantile(_sample(values), 0.5), 1)
        distances = distances / np.sqrt(np.maximum(values - distances, typical) + distances / 3)
    # Sparse data has most distances 0, and its noise lies in the others.
    sample = _sample(distances)
    if np.count_nonzero(sample) < len(sample) // 4:
        sample = _sample(distances[distances > 0])
    scale = _quantile(sample[sample > 0], 0.9) / _HIGH_DISTANCE
    reach = math.sqrt(3 * math.log(len(values)))
    limit = reach * max(scale, 1.0 if counts else _difference_sigma(values))
    far = np.flatnonzero(distances > limit)
    # In a noisy stretch, a large distance is ordinary.
    isolated = np.empty(far.size, bool)
    for start in range(0, far.size, 4096):
        part = far[start : start + 4096]
        nearby = np.sort(distances.take(part[:, None] + _NEIGHBOURS, mode="wrap"), axis=1)
        isolated[start : start + 4096] = distances[part] > 0.6 * reach * nearby[:, -7]
        jobs.checkpoint()
    far = far[isolated]
    return far, far.size >= 4 or bool(distances[far].max(initial=0) > 1.4 * limit)


def variance(series: Screened) -> float:
    """Estimate the variance of the noise from neighbouring values, which steps hardly affect."""
    values, distances, _ = series
    size = len(values)
    if size < 2:
        return 1.0
    from_differences = _difference_sigma(values) ** 2
    estimate = from_differences
    if distances.size:
        blocks = _blocks(distances)
        squares = np.einsum("ij,ij->i", blocks, blocks) / blocks.shape[1] / _MEAN_SQUARE_DISTANCE
        overall = max(float(squares.sum()) / len(squares), float(squares.max()) / 1.5)
        # Sparse or skewed noise has rare large values, which must not pay for their own segments.
        spike = _spike_floor(float(distances.max()) ** 2 / 2, series)
        estimate = max(overall, 0.6 * from_differences, spike)
    if from_differences == 0:
        estimate = max(estimate, _variance_of_runs(values, distances))
    rounding = 1e-14 * float(np.abs(_sample(values)).max())
    return max(estimate * _caution(size), rounding**2, 1e-306)


def _variance_of_runs(values: Floats, distances: Floats) -> float:
    """Return a least variance for values that mostly equal their neighbours."""
    jumps = np.diff(values)
    places = np.flatnonzero(jumps)
    if places.size == 0:
        return 1.0
    sizes = np.abs(jumps[places])
    # Low coverage wanders by a read at a time, in runs of every length. Sparse events jump back.
    wanders = (
        places.size > max(4 * int(np.count_nonzero(distances)), 8) and np.diff(places).min() <= 2
    )
    # Otherwise these may be steps without noise, each of which should count.
    return _quantile(sizes, 0.5) ** 2 if wanders else float(sizes.min() / 20) ** 2


def dispersion(series: Screened) -> float:
    """Estimate the ratio of variance to mean in counts, with most weight on the high ones."""
    values, distances, _ = series
    if not distances.any():
        return 0.0
    blocks, totals = _blocks(distances), _blocks(values).sum(axis=1)
    squares = np.einsum("ij,ij->i", blocks, blocks) / _MEAN_SQUARE_DISTANCE
    overall = squares.sum() / max(totals.sum(), 1)
    highest = (squares / (totals + 50)).max() / 1.5
    peak = int(distances.argmax())
    level = max(values[peak] - distances[peak], float(values.mean()))
    count = level + distances[peak]
    spike = _spike_floor(count * math.log(count / level) - distances[peak], series)
    return float(max(overall, highest, spike) * _caution(len(values)))


def least_sigma(values: Floats) -> float:
    """Return a floor for a segment's standard deviation, from the quietest stretch of the data.

    Where neighbours can be equal, the floor is high enough that a chance run of them is no segment.
    """
    jumps = np.abs(np.diff(values))
    moving = jumps[jumps > 0]
    if moving.size == 0:
        return 1.0
    width = min(moving.size, 25)
    quietest = np.median(moving[: moving.size // width * width].reshape(-1, width), axis=1).min()
    floor = quietest / (2 if moving.size < jumps.size else 50)
    # Below this, a variance would be lost in the rounding of sums of squares.
    return float(max(floor, 1e-7 * values.std() * math.sqrt(len(values)), 1e-153))


def _caution(size: float) -> float:
    """Return a margin for a variance from `size` values, which is too low half of the time."""
    return 1 + 12 / size


def _spike_floor(gain: float, series: Screened) -> float:
    """Return the divisor that brings one value's `gain` well below the two penalties it needs."""
    size, outliers = len(series.values), series.outliers.size
    # The heavier the tails, the likelier it is that several large values come together.
    allowed = 1.25 if outliers == 0 else 1.0 if outliers < 0.01 * size else 0.7
    return gain / (allowed * math.log(size))


def _difference_sigma(values: Floats) -> float:
    step = _stride(values)
    return _quantile(np.abs(values[1::step] - values[:-1:step]), 0.5) / _MEDIAN_DIFFERENCE


def _blocks(values: Floats) -> Floats:
    """Return up to 32 rows of at least 100 values, since the noise may differ along a series."""
    rows = min(max(len(values) // 100, 1), 32)
    return values[: len(values) // rows * rows].reshape(rows, -1)


def _stride(values: Floats) -> int:
    return len(values) // _SAMPLE | 1


def _sample(values: Floats) -> Floats:
    return values[:: _stride(values)]


def _quantile(values: Floats, share: float) -> float:
    rank = int(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank]) if len(values) else 0.0
