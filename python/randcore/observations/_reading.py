"""`read`: from whatever users pass as data to `Observations`."""

from collections.abc import Iterator, Mapping, Sequence, ValuesView
from dataclasses import replace
from io import IOBase
from typing import Any

import numpy as np

from randcore import _checks, sequences
from randcore.observations import _bins, _labels, _series, _text, _tracks
from randcore.observations._observations import Observations, check_length
from randcore.sequences import Alphabet

# Beyond these, squares overflow or vanish.
_LARGEST, _SMALLEST = 1e140, 1e-140


def read(
    data: Any,
    *,
    categorical: bool | None = None,
    labels: Sequence[str] | None = None,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    weights: Any = None,
    bin_size: int | None = None,
    axis: int | None = None,
    allow_all_missing: bool = False,
    argument: str = "data",
) -> Observations:
    """Check and encode sequences, labels, numbers or a track.

    Parameters
    ----------
    data
        Text or records; an array, Series or list of numbers or labels; a list or dict of those; a
        table with positions; or `Observations`.
    categorical : bool, optional
        Whether numbers are labels. By default they are if their dtype is categorical, or if they
        are all 0 or 1. Text is always letters or labels, so check the result's `labels`.
    labels : sequence of str, optional
        A model's own labels, which become the result's. With `alphabet`, they are its letters, and
        whole numbers in `data` are their codes unless a letter is a digit.
    alphabet : str, optional
        "dna", "protein" or the letters. By default it is inferred.
    mask_lowercase : bool
        Treat lower-case letters as missing.
    weights : array_like or str, optional
        A weight for each value, shaped like `data`, or the name of a table's column. A value whose
        weight is 0 or missing is missing. A track's columns `value` and `weight` go together.
    bin_size : int, optional
        Average numbers into bins of this many bases; see `binned`.
    axis : {0, 1}, optional
        Read several columns of numbers, with the positions along this axis.
    allow_all_missing : bool
        Accept data of which every value is missing.
    argument : str
        What error messages call `data`.

    Examples
    --------
    >>> data = read({"first": [3, 0, None], "second": [7]})
    >>> data.kind, data.names, data[0]
    ('counts', ('first', 'second'), array([ 3.,  0., nan]))
    >>> read(["walk", "shop"], labels=["clean", "shop", "walk"]).values
    array([2, 1], dtype=uint8)
    """
    if axis is not None:
        axis = _checks.integer("axis", axis, -2, 1) % 2
    if labels is not None:
        categorical = True
    elif categorical is None and (axis is not None or bin_size is not None):
        categorical = False
    data = _unwrapped(data, argument)

    if isinstance(data, Observations):
        found = _weighted(data, weights, argument)
        if categorical and not (found.labels or found.columns):
            found = _labels.encode(found, argument)
    elif (columns := _tracks.table_columns(data)) is not None and (len(columns) > 1 or axis == 0):
        if axis == 1:
            raise ValueError("axis is 1, but a table has a row for each position; pass axis=0")
        table = _tracks.pick(columns, weights, axis, argument)
        found = _from_table(table, categorical, allow_all_missing, argument)
    else:
        data = data if columns is None else next(iter(columns.values()), [])
        text = _text.as_sequences(data, alphabet is not None, labels, argument)
        if text is None:
            rows = _series.join(data, argument, axis, are_labels=bool(categorical))
            rows = _weighted(rows, weights, argument)
            categorical = _is_categorical(data) or None if categorical is None else categorical
            found = _checked(rows, categorical, allow_all_missing, argument, labels is not None)
        else:
            letters = _letters(labels) if alphabet is None else alphabet
            found = _from_text(text, letters, mask_lowercase, allow_all_missing, argument)
            found = _weighted(found, weights, argument)

    if axis is not None and found.labels:
        raise ValueError(f"axis is for columns of numbers, but {argument} is letters or labels")
    if found.alphabet is None and (mask_lowercase or (alphabet is not None and labels is None)):
        raise ValueError(
            f"alphabet and mask_lowercase are for text, but {argument} is numbers or labels"
        )
    if labels is not None:
        found = _in_labels(found, labels, alphabet, argument)
    if bin_size is not None:
        return _bins.binned(found, bin_size)
    if found.intervals is not None and not isinstance(data, Observations):
        return _bins.with_runs(found, found.intervals)
    return found


def _unwrapped(data: Any, argument: str) -> Any:
    """Turn iterators into a list, and pandas' groups into a dict of series by name."""
    if isinstance(data, np.ndarray):
        check_length(argument, data.size)
        return data
    if isinstance(data, IOBase):
        raise TypeError(
            f"{argument} is an open file; read it first with rc.read_fasta or "
            "rc.sequences.read_track"
        )
    if hasattr(data, "ngroups"):
        return _by_key(list(data))
    # As from groupby(...).apply(list).
    if hasattr(data, "iloc") and data.ndim == 1 and len(data) and isinstance(data.iloc[0], list):
        return _by_key(list(data.items()))
    return list(data) if isinstance(data, Iterator | ValuesView) else data


def _by_key(groups: list[tuple[Any, Any]]) -> dict[str, Any]:
    names = ["_".join(map(str, key)) if isinstance(key, tuple) else str(key) for key, _ in groups]
    return dict(zip(sequences.distinct_names(names), (at for _, at in groups), strict=True))


def _is_categorical(data: Any) -> bool:
    if isinstance(data, Mapping | list | tuple):
        data = next(iter(data.values() if isinstance(data, Mapping) else data), None)
    return _series.is_categorical(data)


def _letters(labels: Sequence[str] | None) -> Alphabet | None:
    """Return the alphabet that a model's labels make, if each is one ASCII character."""
    if labels is None or not all(len(label) == 1 and label.isascii() for label in labels):
        return None
    letters = "".join(labels)
    named = sequences.as_alphabet(letters) if sorted(letters) == list("ACGT") else None
    return named or Alphabet(letters, letters)


def _from_text(
    text: Any, alphabet: Any, mask_lowercase: bool, allow_all_missing: bool, argument: str
) -> Observations:
    encoded = sequences.encode(text, alphabet, mask_lowercase=mask_lowercase, argument=argument)
    letters = encoded.alphabet
    if not allow_all_missing and encoded.codes[0] == letters.missing == encoded.codes.min():
        raise ValueError(f"{argument} has only missing letters, such as N or gaps")
    return Observations(
        encoded.names,
        encoded.codes,
        encoded.offsets,
        encoded.single,
        tuple(letters.letters),
        letters,
    )


def _from_table(
    table: _tracks.Table, categorical: bool | None, allow_all_missing: bool, argument: str
) -> Observations:
    values = table.values if table.columns else _series.as_series(argument, table.values)
    offsets = np.array([0, len(values)], np.int64)
    rows = Observations(("sequence",), values, offsets, True, columns=table.columns)
    if categorical is None and _series.is_categorical(table.values):
        categorical = True
    rows = _weighted(rows, table.weights, argument)
    rows = _checked(rows, categorical, allow_all_missing, argument)
    return rows if table.starts is None else _tracks.arrange(rows, table, argument)


def _weighted(data: Observations, weights: Any, argument: str) -> Observations:
    if weights is None:
        return data
    if isinstance(weights, str):
        raise ValueError(f"weights is {weights!r}, but {argument} is no table with such a column")
    if isinstance(weights, Mapping):
        by_name = {str(name): series for name, series in weights.items()}
        if set(by_name) != set(data.names):
            raise ValueError(f"weights must have the same keys as {argument}")
        weights = {name: by_name[name] for name in data.names}
    given = _series.join(weights, "weights")
    shares = _checks.floats("weights", given.values)
    if len(shares) != len(data.values) or not (
        given.single or np.array_equal(given.offsets, data.offsets)
    ):
        raise ValueError(
            f"weights has {len(shares):,} values in {len(given)} series, but must have one for "
            f"each of the {len(data.values):,} in {argument}, series by series"
        )
    given.require(~((shares < 0) | (shares > _LARGEST)), "finite and not negative", "weights")
    values, unused = data.values, ~(shares > 0)
    if unused.any():
        values = values.astype(
            float if values.dtype.kind in "iu" and not data.labels else values.dtype
        )
        values[unused] = len(data.labels) or np.nan
        shares = np.where(unused, 0, shares)
    return replace(data, values=values, weights=shares)


def _checked(
    data: Observations,
    categorical: bool | None,
    allow_all_missing: bool,
    argument: str,
    every_code: bool = False,
) -> Observations:
    """Turn raw values into codes of labels, or into finite floats."""
    if data.values.size == 0:
        raise ValueError(f"{argument} is empty, but must hold at least one value")
    kind = data.values.dtype.kind
    if kind == "O" and not categorical:
        _labels.refuse_numbers_as_text(data, argument)
    if data.columns and (kind == "O" or categorical):
        raise ValueError(f"axis is for columns of numbers, but {argument} is read as labels")
    if kind == "O" or (categorical and kind in "iu"):
        return _labels.encode(data, argument, every_code)

    values = _checks.floats(argument, data.values)
    data = data if values is data.values else replace(data, values=values)
    lowest, highest = float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))
    largest = max(-lowest, highest)
    if largest != largest and not allow_all_missing:
        raise ValueError(f"{argument} has only missing values")
    if largest == np.inf:
        data.require(~np.isinf(values), "finite, or NaN where a value is missing", argument)
    if largest > _LARGEST or 0 < largest < _SMALLEST:
        raise ValueError(f"{argument} is of size {largest:.3g}, too extreme to square; rescale it")
    if categorical is not False and lowest >= 0 and highest <= 1 and data.kind == "counts":
        return replace(data, values=np.fmin(values, 2).astype(np.uint8), labels=("0", "1"))
    return _labels.encode(data, argument) if categorical else data


def _in_labels(
    data: Observations, labels: Sequence[str], alphabet: Any, argument: str
) -> Observations:
    letters = None if alphabet is None else sequences.as_alphabet(alphabet)
    names = labels
    numbered = data.alphabet is None and all(at.lstrip("-").isdigit() for at in data.labels)
    if letters and numbered and not any(map(str.isdigit, labels)):
        names = [str(code) for code in range(len(labels))]
    data = _labels.relabel(data, labels, names, argument)
    return data if data.alphabet == letters else replace(data, alphabet=letters)
