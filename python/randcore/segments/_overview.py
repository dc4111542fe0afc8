"""The data in few enough windows to keep with a result, for its plot."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore.observations import Observations
from randcore.segments._models import MODELS
from randcore.segments._models.base import Integers

Windows = dict[str, NDArray[Any]]

_MOST_NUMBERS = 80_000


def with_bounds(data: Observations, cuts: Integers) -> Integers:
    """Add the ends of every series to increasing `cuts`, which lie inside `data.values`."""
    if len(data.names) == 1:
        return np.concatenate((data.offsets[:1], cuts, data.offsets[1:]))
    return np.union1d(data.offsets, cuts)


def to_keep(data: Observations) -> Observations | Windows:
    """Return a copy of small data, or else its windows."""
    if data.values.size > _MOST_NUMBERS:
        return windows(data)
    kept = object.__new__(Observations)
    vars(kept).update(vars(data), values=data.values.copy())
    return kept if data.weights is None else replace(kept, weights=data.weights.copy())


def windows(data: Observations) -> Windows:
    """Return the `series`, `start`, `end` and estimates of windows of `width` values."""
    size = len(data.values)
    width = -(-size * (len(data.labels) or len(data.columns) or 1) // _MOST_NUMBERS)
    if data.labels and size > 200:  # A frequency needs many letters, unless each can be shown.
        width = max(width, min(size // 50, 200))
    elif width > 1:  # Windows take several times the memory of the values in them.
        width *= 4
    bounds = with_bounds(data, np.arange(width, size, width))
    series, starts, ends = data.locate(bounds[:-1], bounds[1:])
    model = MODELS["categorical" if data.labels else "normal_mean"]
    places = {"series": series, "start": starts, "end": ends, "width": np.array(width)}
    return places | model.estimates(data, model.tally(data, bounds))
