"""Whatever `segment` takes as data, made ready for a model's emissions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import sequences
from randcore.segmentation import Observations, as_observations
from randcore.segmentation._inputs import (
    MOST_LABELS,
    Joined,
    from_text,
    from_values,
    is_plain,
    join,
)
from randcore.sequences import Alphabet

_STRETCH = 1 << 20


def read(
    data: Any,
    model: str | None,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
) -> Observations:
    """Do as `as_observations` does, but allow all values to be missing."""
    if isinstance(data, Observations):
        if model == "normal" and data.model != "categorical":
            return replace(data, model=model)
        return as_observations(data, model)
    if isinstance(data, Iterator):
        data = list(data)
    if alphabet is not None and _is_text(data):
        return from_text(
            sequences.encode(data, alphabet, mask_lowercase=mask_lowercase, argument="data")
        )
    if model is not None and not mask_lowercase and _is_numbers(data):
        return _from_numbers(join(data), model)
    return as_observations(data, model, mask_lowercase=mask_lowercase)


def _is_text(data: Any) -> bool:
    """Tell sequences from a list of single letters, which is one sequence."""
    if isinstance(data, list | tuple) and all(isinstance(x, str) and len(x) == 1 for x in data):
        return False
    return sequences.is_sequences(data)


def _is_numbers(data: Any) -> bool:
    if isinstance(data, list | tuple) and data:
        return isinstance(data[0], int | float) or all(map(is_plain, data))
    return is_plain(data)


def _from_numbers(joined: Joined, model: str) -> Observations:
    values, names, offsets, single = joined
    if values.size and values.dtype.kind in "iu" and model == "categorical":
        # Small integers are their own codes. Read as unsigned, a negative number is large.
        highest = int(values.view(values.dtype.str.replace("i", "u")).max())
        if highest < min(MOST_LABELS, np.iinfo(values.dtype).max):
            labels = tuple(map(str, range(highest + 1)))
            codes = np.ascontiguousarray(values, np.uint8)
            return Observations(model, names, codes, offsets, single, labels)
    if values.size and values.dtype.kind == "f" and np.isnan(values[0]) and np.isnan(values).all():
        blank = np.zeros(values.size, np.uint8) if model == "categorical" else values.astype(float)
        return Observations(model, names, blank, offsets, single)
    return from_values(joined, model)


def relabel(data: Observations, labels: Sequence[str], names: Sequence[str]) -> Observations:
    """Recode `data`, so that what it calls ``names[i]`` has code i and is called ``labels[i]``."""
    known = {name: code for code, name in enumerate(names)}
    stray = len(labels) + 1
    table = np.array([*(known.get(label, stray) for label in data.labels), len(labels)])
    if (table[:-1] == np.arange(len(data.labels))).all() and (
        table[-1] == len(data.labels) or data.values.max() < len(data.labels)
    ):
        return replace(data, labels=tuple(labels))
    codes = np.empty_like(data.values)
    for begin in range(0, codes.size, _STRETCH):
        stretch = table[data.values[begin : begin + _STRETCH]]
        if stretch.max() == stray:
            index = begin + int(stretch.argmax())
            raise ValueError(
                f"data has {data.labels[data.values[index]]!r} at {place(data, index)}, which is "
                f"not in the model's alphabet: {', '.join(names)}"
            )
        codes[begin : begin + _STRETCH] = stretch
    return replace(data, values=codes, labels=tuple(labels))


def present(data: Observations) -> NDArray[np.bool_]:
    """Tell which values are not missing."""
    return np.asarray(data.values < len(data.labels) if data.labels else ~np.isnan(data.values))


def place(data: Observations, index: int) -> str:
    """Describe where ``data.values[index]`` lies."""
    series, start, _ = data.locate(np.array([index]), np.array([index + 1]))
    return f"position {start[0]}" + ("" if data.single else f" of {data.names[series[0]]!r}")


def split(data: Observations, given: Any, rows: NDArray[Any]) -> Any:
    """Cut `rows` into sequences, in the form in which they were `given`: one, a dict or a list."""
    if data.single:
        return rows
    offsets = data.offsets.tolist()
    parts = [rows[begin:end] for begin, end in pairwise(offsets)]
    if data.intervals is not None:
        return dict(zip(data.names, parts, strict=True))
    return dict(zip(given.keys(), parts, strict=True)) if hasattr(given, "keys") else parts
