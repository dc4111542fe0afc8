"""Building a `Segmentation` from changes that are already chosen."""

import math
from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks
from randcore.segmentation import _likelihoods as likelihoods
from randcore.segmentation import _noise
from randcore.segmentation._observations import Integers, Observations, Present
from randcore.segmentation._result import Segmentation, as_table

NOWHERE = np.empty(0, np.int64)
_WINDOWS = 1000


class Fit(NamedTuple):
    """The changes in one series, and how they were found. NaN marks what does not apply."""

    changes: Integers
    penalty: float = math.nan
    sigma: float = math.nan
    inflation: float = math.nan
    outliers: Integers = NOWHERE


def from_change_points(
    data: Observations,
    change_points: Sequence[ArrayLike],
    *,
    states: Sequence[ArrayLike] | None = None,
    log_likelihood: float | None = None,
) -> Segmentation:
    """Describe the segments between given changes, as `segment` describes its own.

    Parameters
    ----------
    data : Observations
        From `as_observations`.
    change_points : list of arrays
        For each series, the increasing number of values, missing ones included, before each change.
    states : list of arrays, optional
        For each series, a whole number for each segment, which becomes the field `state`.
    log_likelihood : float, optional
        What to report in place of the segments' own maximised log-likelihood.

    Examples
    --------
    >>> data = rc.segmentation.as_observations("AATTGCGCATAT")
    >>> result = from_change_points(data, [[4, 8]], states=[[0, 1, 0]])
    >>> result.segments[["start", "end", "state", "gc"]].tolist()
    [(0, 4, 0, 0.0), (4, 8, 1, 1.0), (8, 12, 0, 0.0)]
    """
    if not isinstance(data, Observations):
        raise TypeError(
            f"data is of type {type(data).__name__}, but must come from as_observations"
        )
    for name, lists in (("change_points", change_points), ("states", states)):
        if lists is None and name == "states":
            continue
        if not isinstance(lists, Sized):
            raise TypeError(f"{name} is {lists!r:.60}, but must hold a list for each series")
        if len(lists) != len(data):
            raise ValueError(f"{name} has {len(lists)} lists, but data has {len(data)} series")
    fits, labels = [], []
    for index, series in enumerate(data):
        changes = _checks.whole(f"change_points[{index}]", change_points[index])
        if changes.ndim != 1:
            raise ValueError(f"change_points[{index}] must be a list: give one for each series")
        if changes.size and (np.diff(changes, prepend=0, append=len(series)) <= 0).any():
            raise ValueError(
                f"change_points[{index}] must increase, and lie from 1 to {len(series) - 1}"
            )
        sigma = math.nan
        if data.model in _noise.NORMAL_MODELS:
            sigma = _noise.default_sigma(data.model, Present(series, 0).values)
        fits.append(Fit(changes, sigma=sigma))
        if states is not None and len(series):
            labels.append(_checks.whole(f"states[{index}]", states[index]))
            if labels[-1].shape != (changes.size + 1,):
                raise ValueError(f"states[{index}] must hold {changes.size + 1}, one a segment")
    result = build(data, fits, 1, np.concatenate(labels) if labels else None)
    return result if log_likelihood is None else replace(result, log_likelihood=log_likelihood)


def build(
    data: Observations, fits: Sequence[Fit], min_size: int, states: Integers | None = None
) -> Segmentation:
    """Describe the segments of every series at once."""
    names = np.array(data.names)
    data, outliers = _remove_outliers(data, _joined(data, [fit.outliers for fit in fits]), names)
    bounds = _bounds(data, _joined(data, [fit.changes for fit in fits]))
    series, starts, ends = data.locate(bounds[:-1], bounds[1:])
    tallies = likelihoods.tally(data, bounds)
    columns = {"sequence": names[series], "start": starts, "end": ends}
    if states is not None:
        columns["state"] = states

    sigma = np.array([fit.sigma for fit in fits])[series]
    apart = likelihoods.log_likelihoods(data.model, tallies, sigma)
    gains = likelihoods.gains(data.model, tallies, sigma)
    return Segmentation(
        model=data.model,
        names=data.names,
        segments=as_table(columns | likelihoods.estimates(data, tallies)),
        change_points=np.concatenate([fit.changes for fit in fits]),
        gains=np.maximum(gains[series[1:] == series[:-1]], 0),
        log_likelihood=float(apart.sum()) + likelihoods.shared_term(data.model, data.values),
        penalty=_shared([fit.penalty for fit in fits]),
        sigma=_shared([fit.sigma for fit in fits]),
        inflation=_shared([fit.inflation for fit in fits]),
        min_size=min_size,
        alphabet=None if data.alphabet is None else data.alphabet.name,
        outliers=outliers,
        overview=_overview(data),
    )


def _joined(data: Observations, positions: list[Integers]) -> Integers:
    """Turn each series' own positions into indices of `data.values`."""
    if len(positions) == 1:
        return positions[0]
    return np.concatenate(positions) + np.repeat(data.offsets[:-1], list(map(len, positions)))


def _bounds(data: Observations, cuts: Integers) -> Integers:
    """Add the ends of every series to increasing `cuts`, which lie inside `data.values`."""
    if len(data) == 1:
        return np.concatenate([data.offsets[:1], cuts, data.offsets[1:]])
    return np.union1d(data.offsets, cuts)


def _remove_outliers(
    data: Observations, indices: Integers, names: NDArray[np.str_]
) -> tuple[Observations, NDArray[np.void]]:
    series, starts, ends = data.locate(indices, indices + 1)
    columns = {"sequence": names[series], "start": starts, "end": ends}
    table = as_table(columns | {"value": data.values[indices].astype(np.float64)})
    if indices.size:
        data = replace(data, values=data.values.copy())
        data.values[indices] = np.nan
    return data, table


def _shared(values: list[float]) -> Any:
    distinct = {value for value in values if not math.isnan(value)}
    return np.array(values) if len(distinct) > 1 else next(iter(distinct), None)


def _overview(data: Observations) -> dict[str, NDArray[Any]]:
    size = data.values.size
    if data.labels:  # A frequency needs many letters, unless there are few enough to show each.
        width = 1 if size <= 200 else max(size // _WINDOWS, min(size // 50, 200))
    else:
        width = 1 if size <= 5 * _WINDOWS else max(size // _WINDOWS, 25)
    bounds = _bounds(data, np.arange(width, size, width))
    series, starts, ends = data.locate(bounds[:-1], bounds[1:])
    columns = likelihoods.estimates(data, likelihoods.tally(data, bounds))
    return {"series": series, "start": starts, "end": ends, "width": np.array(width)} | columns
