"""The default method for numbers: a weighted search, and a test of each change at its own scale.

`cpp/segmentation/noise.hpp` has the two steps that measure the noise.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.segmentation._exact import Problem, with_penalty
from randcore.segments import MODELS, Fit, Numbers

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_MEANS = MODELS["normal_mean"]
_LONGEST_READ = 500  # A pair of short reads, with the bases between them.


class Sample(NamedTuple):
    """Series that share their noise, end to end, with no row that is wholly missing.

    `weights` and `repeats` are empty if each is 1.
    """

    values: Floats
    weights: Floats
    repeats: Integers
    offsets: Integers


def pick(optional: NDArray[Any], rows: Any) -> NDArray[Any]:
    """Return some rows of weights or repeats, which stay empty if each is 1."""
    return optional[rows] if optional.size else optional


def row_weights(weights: Floats, repeats: Integers) -> Floats:
    """Return what multiplies the log-likelihood of each row."""
    if not repeats.size:
        return weights
    return repeats.astype(np.float64) * (weights if weights.size else 1)


class _Track(NamedTuple):
    """One column, with its spikes clipped, and the reciprocal of each row's local variance."""

    values: Floats
    precisions: Floats
    spikes: Floats
    sigma: float
    outliers: Integers


def fit_to_noise(sample: Sample, model: Numbers, min_size: int, sensitivity: float) -> list[Fit]:
    """Return the changes in each series that its noise does not explain."""
    values, _, repeats, offsets = sample
    bounds = offsets.tolist()
    stable, several = model.stabilised(values), values.ndim > 1
    tracks = (
        [_clean(sample, column) for column in stable.T] if several else [_clean(sample, stable)]
    )
    sigma: Any = np.array([track.sigma for track in tracks]) if several else tracks[0].sigma
    clipped, precisions = tracks[0][:2]
    if several:
        clipped, precisions = (np.column_stack([track[k] for track in tracks]) for k in (0, 1))
        precisions[np.isnan(values)] = 0

    penalties, candidates, sigmas = [], [], []
    for begin, end in pairwise(bounds):
        size = int(repeats[begin:end].sum()) if repeats.size else end - begin
        penalties.append(_penalty(size, model.each * len(tracks)) / sensitivity)
        if model.each == 1:
            problem = Problem(_MEANS, clipped[begin:end], precisions[begin:end], 0, 1.0, min_size)
        else:  # The model follows the local noise itself.
            given = sample.weights[begin:end], repeats[begin:end]
            weights = row_weights(*given)
            sigmas.append(model.sigmas(clipped[begin:end], *given))
            problem = Problem(model, clipped[begin:end], weights, 0, sigmas[-1], min_size)
        candidates.append(with_penalty(problem, penalties[-1]) + begin)

    proposed = changes = np.concatenate(candidates)
    inflation = 1.0
    if proposed.size:
        if (steps := _steps_without_noise(sample, model, tracks)).size:
            changes = np.intersect1d(proposed, steps)
        else:
            tests = tracks + _further_tracks(sample, model, clipped, sigma, proposed)
            changes, inflation = _core.segmentation.test_changes(
                tests, offsets, repeats, proposed, sensitivity, len(tests) == 1 and min_size == 1
            )
    sigma, inflation = model.noise(sigma, inflation)
    outliers = tracks[0].outliers[: 0 if several else None]
    return [
        Fit(
            kept,
            penalty,
            sigmas[index] if sigmas else sigma,
            inflation,
            spikes,
            len(found) - len(kept),
        )
        for index, (kept, spikes, found, penalty) in enumerate(
            zip(
                _split(changes, bounds),
                _split(outliers, bounds),
                candidates,
                penalties,
                strict=True,
            )
        )
    ]


def _penalty(size: int, parameters: int) -> float:
    """Return ln n, and what further parameters gain by chance (Laurent and Massart's bound)."""
    places = math.log(max(size, 1))
    return places + (parameters - 1) / 2 + math.sqrt((parameters - 1) * places)


def _steps_without_noise(sample: Sample, model: Numbers, tracks: list[_Track]) -> Integers:
    """Return the rows at which any column steps, or none if any column has noise to measure."""
    steps = [
        _core.segmentation.clean_steps(track.values, sample.offsets, sample.repeats)
        for track in tracks
    ]
    rows = np.concatenate(steps)
    if rows.size and (
        any(not at.size and np.ptp(track.values) for at, track in zip(steps, tracks, strict=True))
        or (model.whole and _could_be_reads(sample))
    ):
        return rows[:0]
    return rows


def _could_be_reads(sample: Sample) -> bool:
    """Say whether counts in long runs may be a thin pile of reads, and not steps without noise.

    Reads start and end one at a time, and at random places.
    """
    values = sample.values.reshape(len(sample.values), -1)
    sizes = sample.repeats if sample.repeats.size else np.ones(len(values), np.int64)
    starts = sample.offsets[sample.offsets < len(values)]
    steps = np.nan_to_num(np.abs(np.diff(values, axis=0, prepend=0)))
    steps[starts] = 0
    moved = np.flatnonzero(steps.any(axis=1))
    if not moved.size or np.median(steps[steps > 0]) >= 2:
        return False
    # Each read has two ends, and adds its length to the sum of the counts.
    if 2 * (np.nansum(values, axis=1) @ sizes) > _LONGEST_READ * steps.sum():
        return False
    # The chance that random places leave no run shorter than the shortest here. A read's start
    # fixes its end, so only half of the places are free.
    runs = np.add.reduceat(sizes, np.union1d(starts, moved))
    return bool((1 - runs.min() / runs.mean()) ** (len(moved) / 2) > 0.05)


def _clean(sample: Sample, column: Floats) -> _Track:
    if sample.values.ndim > 1 and (missing := np.isnan(column)).any():
        # The noise is measured on the cells that are there. The others get next to no weight.
        kept = np.flatnonzero(~missing)
        weights, repeats = pick(sample.weights, kept), pick(sample.repeats, kept)
        part = _clean(
            Sample(column[kept], weights, repeats, kept.searchsorted(sample.offsets)), column[kept]
        )
        if not kept.size:
            return part._replace(values=np.zeros(len(column)), precisions=np.ones(len(column)))
        nearest = np.maximum(np.cumsum(~missing) - 1, 0)
        precisions = part.precisions[nearest] * np.where(missing, 1e-6, 1)
        return part._replace(values=part.values[nearest], precisions=precisions)
    return _Track(*_core.segmentation.clean(column, sample.weights, sample.offsets, sample.repeats))


def _further_tracks(
    sample: Sample, model: Numbers, clipped: Floats, sigma: Any, changes: Integers
) -> list[_Track]:
    """Return what else may show a change: the sum of the columns, and the size of the residuals."""
    further = []
    if clipped.ndim > 1 and clipped.shape[1] > 1:
        further.append((clipped / sigma).sum(axis=1))
    if model.each > 1:
        bounds = np.union1d(sample.offsets, changes)
        sizes = np.diff(bounds)
        means = (np.add.reduceat(clipped, bounds[:-1]).T / sizes).T
        residuals = np.abs(clipped - means.repeat(sizes, axis=0)) / sigma
        # Equal residuals must stay equal, or rounding error would be measured as noise.
        further.extend(np.atleast_2d(np.sqrt(residuals.round(4)).T))
    return [_clean(sample, column) for column in further]


def _split(rows: Integers, bounds: list[int]) -> list[Integers]:
    """Share increasing rows out among the series, each counted from its own start."""
    if len(bounds) == 2:
        return [rows]
    places = pairwise(rows.searchsorted(bounds).tolist())
    return [rows[first:last] - begin for (first, last), begin in zip(places, bounds, strict=False)]
