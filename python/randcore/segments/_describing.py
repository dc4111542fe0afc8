"""Building a `Segmentation` from changes that are already chosen."""

import math
from collections.abc import Sequence, Sized
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks
from randcore._table import structured
from randcore.observations import Observations
from randcore.segments import _calls, _overview
from randcore.segments._models import choose_model
from randcore.segments._models.base import UNWEIGHTED, Integers, Model
from randcore.segments._result import Segmentation, one_or_each

# In bases. It is longer than the gap at any human centromere.
MAX_GAP = 30e6
_NOWHERE = np.empty(0, np.int64)


class Fit(NamedTuple):
    """The changes in one series, and how they were found. NaN marks what does not apply."""

    changes: Integers
    penalty: float = math.nan
    sigma: Any = math.nan
    inflation: float = math.nan
    outliers: Integers = _NOWHERE
    dropped: int = 0


def from_change_points(
    data: Observations,
    change_points: Sequence[ArrayLike],
    *,
    model: str | None = None,
    name: str | None = None,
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
    model : str, optional
        The segment model, as in `segment`.
    name : str, optional
        What to report in place of the model's name.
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
    for argument, lists in (("change_points", change_points), ("states", states)):
        if lists is None and argument == "states":
            continue
        if not isinstance(lists, Sized):
            raise TypeError(f"{argument} is {lists!r:.60}, but must hold a list for each series")
        if len(lists) != len(data):
            raise ValueError(f"{argument} has {len(lists)} lists, but data has {len(data)} series")
    chosen = choose_model(data, model or getattr(data, "model", None))
    fits, labels = [], []
    for index, series in enumerate(data):
        changes = _checks.whole(f"change_points[{index}]", change_points[index])
        if changes.ndim != 1:
            raise ValueError(f"change_points[{index}] must be a list: give one for each series")
        if changes.size and not (
            changes[0] > 0 and changes[-1] < len(series) and (changes[1:] > changes[:-1]).all()
        ):
            raise ValueError(
                f"change_points[{index}] must increase, and lie from 1 to {len(series) - 1}"
            )
        weights = UNWEIGHTED if data.weights is None else data.weights[data.span(index)]
        fits.append(Fit(changes, sigma=chosen.sigmas(series, weights)))
        if states is not None and len(series):
            labels.append(_checks.whole(f"states[{index}]", states[index]))
            if labels[-1].shape != (changes.size + 1,):
                raise ValueError(f"states[{index}] must hold {changes.size + 1}, one a segment")
    result = describe(data, chosen, fits, states=np.concatenate(labels) if labels else None)
    if log_likelihood is None:
        log_likelihood = result.log_likelihood
    return replace(result, model=name or chosen.name, log_likelihood=log_likelihood)


def describe(
    data: Observations,
    model: Model,
    fits: Sequence[Fit],
    *,
    min_size: int = 1,
    sensitivity: float | None = None,
    max_gap: float = MAX_GAP,
    states: Integers | None = None,
) -> Segmentation:
    """Describe the segments of every series at once."""
    names = np.array(data.names)
    changes, penalties, sigmas, inflations, spikes, dropped = zip(*fits, strict=True)
    data, outliers = _remove_outliers(data, _joined(data, spikes), names)
    cuts = _joined(data, changes)
    bounds = _overview.with_bounds(data, cuts)
    tallies = model.tally(data, bounds)
    series, starts, ends = data.locate(bounds[:-1], bounds[1:])

    count, sigma = len(tallies), sigmas[0]
    if len(fits) > 1:
        sigma = np.array(sigmas)[np.concatenate((series, series[1:]))]
    both = np.concatenate((tallies, model.merge(tallies[:-1], tallies[1:])))
    scores = model.log_likelihoods(both, sigma)
    if data.columns:
        scores = scores.sum(axis=1)
    gains = np.maximum(scores[: count - 1] + scores[1:count] - scores[count:], 0)
    if len(fits) > 1:
        gains = gains[series[1:] == series[:-1]]

    if (gaps := _gaps(data, max_gap)).size:
        whole, bounds = bounds, np.union1d(bounds, gaps)
        states = None if states is None else states[whole.searchsorted(bounds[:-1], "right") - 1]
        tallies = model.tally(data, bounds)
        series, starts, ends = data.locate(bounds[:-1], bounds[1:])
    columns = {"sequence": names[series], "start": starts, "end": ends}
    if states is not None:
        columns["state"] = states
    columns |= model.estimates(data, tallies)
    change_points = np.concatenate(changes)
    if data.repeats is not None:  # Positions and sizes count bins, not rows.
        present = data.present().reshape(len(data.values), -1).any(axis=1)
        columns["n"] = np.add.reduceat(data.repeats * present, bounds[:-1])
        before = np.concatenate(([0], data.repeats.cumsum()))
        change_points = before[cuts] - before[cuts - change_points]
    baseline = None
    if data.intervals is not None and "mean" in columns:
        baseline = _calls.usual_level(data.values, columns["mean"], columns["n"])
        columns["call"] = _calls.calls(columns["mean"], baseline, _calls.THRESHOLD)
    return Segmentation(
        model=model.name,
        names=data.names,
        segments=structured(columns),
        change_points=change_points,
        gains=gains,
        log_likelihood=float(np.add.reduce(scores[:count])) + model.constant(data),
        penalty=one_or_each(penalties),
        sigma=one_or_each(sigmas),
        inflation=one_or_each(inflations),
        min_size=min_size,
        alphabet=None if data.alphabet is None else data.alphabet.name,
        outliers=outliers,
        change_rows=bounds.searchsorted(cuts),
        plotted=_overview.to_keep(data),
        sensitivity=sensitivity,
        dropped=sum(dropped),
        baseline=baseline,
    )


def _joined(data: Observations, positions: Sequence[Integers]) -> Integers:
    """Turn each series' own positions into indices of `data.values`."""
    if len(positions) == 1:
        return positions[0]
    return np.concatenate(positions) + np.repeat(data.offsets[:-1], list(map(len, positions)))


def _gaps(data: Observations, max_gap: float) -> Integers:
    """Return the rows that start more than `max_gap` after the end of the one before."""
    if data.intervals is None:
        return _NOWHERE
    return np.flatnonzero(data.intervals.starts[1:] - data.intervals.ends[:-1] > max_gap) + 1


def _remove_outliers(
    data: Observations, indices: Integers, names: NDArray[np.str_]
) -> tuple[Observations, NDArray[np.void]]:
    if not indices.size:
        return data, np.empty(0, _outlier_dtype(names.dtype))
    series, starts, ends = data.locate(indices, indices + 1)
    places = {"sequence": names[series], "start": starts, "end": ends}
    table = structured(places | {"value": data.values[indices]})
    data = replace(data, values=data.values.copy())
    data.values[indices] = np.nan
    return data, table


@lru_cache(maxsize=32)
def _outlier_dtype(names: np.dtype[Any]) -> np.dtype[np.void]:
    return np.dtype([("sequence", names), ("start", "i8"), ("end", "i8"), ("value", "f8")])
