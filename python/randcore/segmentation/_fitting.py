"""Checking what `segment` is asked for, and finding the changes in each series."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _core, jobs
from randcore.observations import Observations, Present, check_length, expanded
from randcore.segmentation import _exact, _noise
from randcore.segments import Fit, Model, Numbers

_NO_WEIGHTS = np.empty(0)
_NO_REPEATS = np.empty(0, np.int64)


class Series(NamedTuple):
    """One sequence or chromosome. `weights` and `repeats` are empty if each is 1."""

    name: str
    values: NDArray[Any]
    weights: NDArray[np.float64]
    repeats: NDArray[np.int64]

    @staticmethod
    def of(data: Observations, index: int) -> "Series":
        rows = data.span(index) if len(data.names) > 1 else slice(None)
        weights = _NO_WEIGHTS if data.weights is None else data.weights[rows]
        repeats = _NO_REPEATS if data.repeats is None else data.repeats[rows]
        return Series(data.names[index], data.values[rows], weights, repeats)

    def without_missing(self, present: Present) -> "Series":
        if present.values is self.values:
            return self
        weights, repeats = (_noise.pick(at, present.kept) for at in (self.weights, self.repeats))
        return Series(self.name, present.values, weights, repeats)


class Settings(NamedTuple):
    model: Model
    letters: int
    parameters: int
    n_changes: int | None
    penalty: float | None
    min_size: int
    sigma: Any
    sensitivity: float
    by_noise: bool

    def problem(self, series: Series) -> _exact.Problem:
        _, values, weights, repeats = series
        sigma = self.model.sigmas(values, weights, repeats) if self.sigma is None else self.sigma
        weights = _noise.row_weights(weights, repeats)
        return _exact.Problem(self.model, values, weights, self.letters, sigma, self.min_size)


def prepare(
    data: Observations,
    model: Model,
    n_changes: Any,
    penalty: Any,
    min_size: Any,
    sigma: Any,
    sensitivity: Any,
) -> tuple[Observations, Settings]:
    """Check the arguments, and return the data as the search needs it."""
    if len(data.columns) > _core.segmentation.MOST_COLUMNS:
        raise ValueError(
            f"data has {len(data.columns):,} columns, but the limit is "
            f"{_core.segmentation.MOST_COLUMNS}; with axis=0 the positions run down the rows"
        )
    if n_changes is not None and penalty is not None:
        raise ValueError("n_changes and penalty are both given, but only one can decide; drop one")
    if n_changes is not None:
        n_changes = _checks.integer("n_changes", n_changes, low=0)
    if penalty is not None:
        penalty = _checks.number("penalty", penalty, low=0)
    if sigma is not None:
        sigma = _checked_sigma(data, model, sigma)
    sensitivity = _checks.number("sensitivity", sensitivity)
    if not 1e-6 <= sensitivity <= 1e6:
        raise ValueError(f"sensitivity is {sensitivity}, but must be positive, from 1e-6 to 1e6")
    automatic = n_changes is None and penalty is None
    if sensitivity != 1 and not automatic:
        raise ValueError(
            "sensitivity moves the default threshold; drop it, or penalty and n_changes"
        )
    if min_size is None:
        min_size = model.min_size
    else:
        sizes = (
            data.lengths
            if data.repeats is None
            else [data.repeats[data.span(i)].sum() for i in range(len(data))]
        )
        min_size = _checks.integer("min_size", min_size, low=1, high=int(max(sizes)))
    if min_size > 1:  # The searches count rows, so a run must have enough to hold a segment.
        data = expanded(data, 2 * min_size)
    if len(data.values) > 1 << 31:
        check_length("a sequence in data", int(data.lengths.max()))
    by_noise = automatic and sigma is None and not model.categorical
    counts = len(data.labels), model.parameters(data)
    return data, Settings(
        model, *counts, n_changes, penalty, min_size, sigma, sensitivity, by_noise
    )


def _checked_sigma(data: Observations, model: Model, sigma: Any) -> Any:
    if data.columns and np.ndim(sigma):
        if np.shape(sigma) != (len(data.columns),):
            raise ValueError(
                f"sigma has shape {np.shape(sigma)}, but data has {len(data.columns)} columns"
            )
        return np.array([_checked_sigma(data, model, one)[0] for one in sigma])
    sigma = _checks.number("sigma", sigma)
    if model.sigma_name is None:
        raise ValueError(
            f"sigma is {sigma}, but the {model.name!r} model has none; "
            "drop it, or choose the model 'normal_mean'"
        )
    if not 1e-150 < sigma < 1e150:
        raise ValueError(f"sigma is {sigma}, but must be positive, and from 1e-150 to 1e150")
    span = float(np.fmax.reduce(data.values, None) - np.fmin.reduce(data.values, None))
    if span > 1e100 * sigma:
        raise ValueError(f"sigma is {sigma}, which is too small for data that spans {span:.3g}")
    return np.full(len(data.columns), sigma) if data.columns else sigma


def fit_each(settings: Settings, samples: list[list[Series]]) -> list[Fit]:
    """Find the changes in every series. Those of one sample share their noise."""
    fits = []
    for sample in samples:
        presents = [Present(series.values, settings.letters) for series in sample]
        complete = list(map(Series.without_missing, sample, presents))
        if settings.by_noise and isinstance(settings.model, Numbers):
            found = _noise.fit_to_noise(
                _joined(complete), settings.model, settings.min_size, settings.sensitivity
            )
        else:
            found = [_fit_exactly(settings, series) for series in complete]
        for fit, present, series in zip(found, presents, sample, strict=True):
            if present.values is not series.values:
                # Missing values at a change go to the later segment, the earliest of the ties.
                changes = present.positions(fit.changes - 1) + 1
                fit = fit._replace(changes=changes, outliers=present.positions(fit.outliers))
            fits.append(fit)
        jobs.checkpoint()
    return fits


def _joined(sample: list[Series]) -> _noise.Sample:
    if len(sample) == 1:
        return _noise.Sample(*sample[0][1:], np.array((0, len(sample[0].values)), np.int64))
    values, weights, repeats = (
        np.concatenate(part) for part in list(zip(*sample, strict=True))[1:]
    )
    offsets = np.cumsum([0, *(len(series.values) for series in sample)], dtype=np.int64)
    return _noise.Sample(values, weights, repeats, offsets)


def _fit_exactly(settings: Settings, series: Series) -> Fit:
    count, penalty, size = settings.n_changes, settings.penalty, len(series.values)
    problem = settings.problem(series)
    if count is None:
        if penalty is None:
            size = int(series.repeats.sum()) if series.repeats.size else size
            penalty = (settings.parameters + 2) / 2 * math.log(max(size, 1)) / settings.sensitivity
        return Fit(_exact.with_penalty(problem, penalty), penalty, problem.sigma)
    if count > (most := max(size // settings.min_size - 1, 0)):
        raise ValueError(
            f"n_changes is {count}, but at most {most} fit in {series.name!r}, which has "
            f"{size} values that are not missing, with min_size {settings.min_size}"
        )
    return Fit(_exact.with_count(problem, count), sigma=problem.sigma)
