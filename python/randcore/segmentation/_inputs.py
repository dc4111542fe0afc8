"""Turning what users pass as `data` into `Observations`, and choosing its model."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, sequences
from randcore.segmentation import _tracks
from randcore.segmentation._observations import Floats, Integers, Observations
from randcore.sequences import Alphabet, EncodedSequences

MODELS = ("categorical", "poisson", "normal_mean", "normal")
MOST_LABELS = 255
_LONGEST_LABEL = 32
_LONGEST = 2**32 - 2
# Beyond these, squares overflow or vanish.
_LARGEST, _SMALLEST = 1e140, 1e-140


class Joined(NamedTuple):
    """Series of numbers or labels, laid end to end, and not yet checked."""

    values: NDArray[Any]
    names: tuple[str, ...]
    offsets: Integers
    single: bool


def as_observations(
    data: Any,
    model: str | None = None,
    *,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
) -> Observations:
    """Check and encode anything that `segment` takes; the arguments are the same.

    Examples
    --------
    >>> observations = as_observations({"first": [3, 0, None], "second": [7]})
    >>> observations.model, observations.names, observations[0]
    ('poisson', ('first', 'second'), array([ 3.,  0., nan]))
    """
    if model is not None:
        _checks.one_of("model", model, MODELS)
    if isinstance(data, Observations):
        if model not in (None, data.model):
            raise ValueError(f"model is {model!r}, but data was prepared for {data.model!r}")
        return data
    if isinstance(data, Iterator):
        data = list(data)
    if isinstance(data, np.ndarray):
        check_length("data", data.size)
    columns = _tracks.table_columns(data)
    if columns is not None and len(columns) == 1:
        data, columns = next(iter(columns.values())), None
    if columns is None and (text := _as_text(data, alphabet is not None)) is not None:
        encoded = sequences.encode(text, alphabet, mask_lowercase=mask_lowercase, argument="data")
        if model not in (None, "categorical"):
            raise ValueError(f"model is {model!r}, but data is text, which needs 'categorical'")
        if encoded.codes.min() == encoded.alphabet.missing:
            raise ValueError("data has only missing letters, such as N or gaps")
        return from_text(encoded)
    if alphabet is not None or mask_lowercase:
        raise ValueError("alphabet and mask_lowercase are for text, but data is numbers or labels")
    return from_values(join(data), model) if columns is None else _from_table(columns, model)


def check_length(name: str, length: int) -> None:
    """Refuse a series that is too long for the kernels' 32-bit positions."""
    if length > _LONGEST:
        raise ValueError(f"{name} has {length:,} values, but the limit is {_LONGEST:,}; split it")


def _as_text(data: Any, has_alphabet: bool) -> Any:
    """Return `data` as sequences of letters, or None if it is numbers or labels."""
    if isinstance(data, EncodedSequences | PathLike):
        return data
    is_array = getattr(getattr(data, "dtype", None), "kind", "f") in "USOT"
    items = list(data) if is_array and np.ndim(data) == 1 else data
    if not sequences.is_sequences(items):
        return None
    if (
        not isinstance(items, list | tuple)
        or hasattr(items[0], "name")
        or len(items[0]) > _LONGEST_LABEL
    ):
        return items
    if not all(isinstance(item, str | bytes) for item in items):
        return None if any(map(_is_missing, items)) else items
    words = {_as_word(item) for item in set(items)}
    longest = max(map(len, words))
    is_dna = set("".join(words).upper()) <= set("ACGTUN-")
    if longest == 1 and "" not in words:
        return "".join(map(_as_word, items)) if is_dna or has_alphabet else None
    repeats = is_array or 2 * len(words) <= len(items)
    return None if repeats and longest <= _LONGEST_LABEL and not (is_dna or has_alphabet) else items


def from_text(encoded: EncodedSequences) -> Observations:
    """Take encoded letters as they are."""
    return Observations(
        "categorical",
        encoded.names,
        encoded.codes,
        encoded.offsets,
        encoded.single,
        tuple(encoded.alphabet.letters),
        encoded.alphabet,
    )


def join(data: Any) -> Joined:
    """Join one series, or a list or dict of them. NumPy's numbers keep their dtype."""
    if isinstance(data, Mapping):
        named = {str(name): series for name, series in data.items()}
    elif isinstance(data, list | tuple) and data and np.ndim(data[0]) > 0:
        named = {f"sequence_{index}": series for index, series in enumerate(data)}
    else:
        values = _as_array("data", data)
        return Joined(values, ("sequence",), np.array([0, values.size], np.int64), single=True)
    arrays = [
        series if is_plain(series) else _as_array(f"data[{name!r}]", series)
        for name, series in named.items()
    ]
    lengths = [0, *map(len, arrays)]
    check_length("a sequence in data", max(lengths))
    offsets = np.array(lengths, np.int64).cumsum()
    _checks.fits_in_memory("data", int(offsets[-1]))
    return Joined(np.concatenate(arrays or [np.empty(0)]), tuple(named), offsets, single=False)


def is_plain(series: Any) -> bool:
    """Tell whether `series` is a row of NumPy's own numbers, with no mask."""
    return type(series) is np.ndarray and series.ndim == 1 and series.dtype.kind in "iuf"


def _from_table(columns: dict[str, Any], model: str | None) -> Observations:
    *places, column = _tracks.track_columns(columns)
    rows = _as_array("value", column)
    unplaced = from_values(Joined(rows, ("",), np.array([0, rows.size]), single=True), model)
    chromosomes, starts, ends = places
    track = _tracks.arrange(chromosomes, starts, ends, unplaced.values)
    values = np.repeat(unplaced.values[track.order], track.bins)
    return replace(
        unplaced,
        names=track.names,
        values=values,
        offsets=track.offsets,
        single=False,
        intervals=track.intervals,
    )


def _as_array(name: str, series: Any) -> NDArray[Any]:
    """Return numbers, with NaN where a value is missing, or else an array of labels."""
    array = np.asarray(series)
    if array.ndim == 0:
        raise TypeError(f"{name} is {series!r:.60}, but must be a sequence, an array or a table")
    check_length(name, array.size)
    if is_plain(series):
        return array
    if array.size != len(array) and array.size:
        raise ValueError(
            f"{name} has shape {array.shape}, but must be one series; pass several as a dict or a "
            "list, and a track as a DataFrame"
        )
    if np.ma.isMaskedArray(series):
        plain = np.float64 if array.dtype.kind in "biuf" else object
        array = np.ma.filled(series.astype(plain), np.nan)
    array = array.ravel()
    if array.dtype.kind in "UST":
        # NumPy turns every item of a mixed list into text, NaN included.
        array = np.array(series, object).ravel()
    if array.dtype.kind == "O":
        items = [np.nan if _is_missing(item) else item for item in array.tolist()]
        if any(isinstance(item, str | bytes) for item in items):
            return np.array(items, object)
        array = np.array(items)
    return array if array.dtype.kind in "iuf" else _checks.floats(name, array)


def _is_missing(item: Any) -> bool:
    if isinstance(item, float | np.floating):
        return bool(np.isnan(item))
    return item is None or type(item).__name__ == "NAType"


def _as_word(item: Any) -> str:
    return item.decode("latin-1") if isinstance(item, bytes) else str(item)


def from_values(joined: Joined, model: str | None) -> Observations:
    """Check numbers or labels against `model`, or else choose a model for them."""
    values, names, offsets, single = joined
    if values.size == 0:
        raise ValueError("data is empty, but must hold at least one value")

    def require(valid: NDArray[np.bool_], rule: str) -> None:
        if not valid.all():
            index = int(offsets.searchsorted(valid.argmin(), side="right")) - 1
            part = slice(offsets[index], offsets[index + 1])
            name = "data" if single else f"data[{names[index]!r}]"
            _checks.require(name, values[part], valid[part], rule)

    if values.dtype.kind == "O":
        if model is None and not all(isinstance(x, str | bytes) or _is_missing(x) for x in values):
            require(
                np.array([not isinstance(x, str | bytes) for x in values]),
                "all numbers or all labels",
            )
        if model not in (None, "categorical"):
            raise ValueError(f"model is {model!r}, but data is labels, which need 'categorical'")
        codes, labels = _encode_words(values)
        return Observations("categorical", names, codes, offsets, single, labels)

    values = _checks.floats("data", values)
    lowest, highest = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    largest = max(-lowest, highest)
    if np.isnan(largest):
        raise ValueError("data has only missing values")
    if largest == np.inf:
        require(~np.isinf(values), "finite, or NaN where a value is missing")
    if largest > _LARGEST or 0 < largest < _SMALLEST:
        raise ValueError(f"data is of size {largest:.3g}, too extreme to square; rescale it")
    is_counts = model in (None, "poisson", "categorical") and lowest >= 0 and _is_whole(values)
    is_binary = is_counts and highest <= 1
    model = model or ("categorical" if is_binary else "poisson" if is_counts else "normal_mean")
    if model == "poisson" and not is_counts:
        rule = "counts (whole and not negative) for 'poisson'; a normal model takes any number"
        require(~((values < 0) | (np.floor(values) < values)), rule)
    if model != "categorical":
        return Observations(model, names, values, offsets, single)
    codes, labels = _encode_numbers(values, is_binary)
    return Observations(model, names, codes, offsets, single, labels)


def _is_whole(values: Floats) -> bool:
    return not any((np.floor(part) < part).any() for part in (values[:64], values))


def _encode_numbers(values: Floats, is_binary: bool) -> tuple[NDArray[np.uint8], tuple[str, ...]]:
    if is_binary:
        return np.fmin(values, 2).astype(np.uint8), ("0", "1")
    distinct = np.unique(values[~np.isnan(values)])
    _limit_labels(len(distinct))
    labels = tuple(str(number).removesuffix(".0") for number in distinct.tolist())
    return distinct.searchsorted(values).astype(np.uint8), labels  # NaN sorts last.


def _encode_words(items: NDArray[Any]) -> tuple[NDArray[np.uint8], tuple[str, ...]]:
    words = {item: _as_word(item) for item in set(items.tolist()) if not _is_missing(item)}
    labels = tuple(sorted(set(words.values())))
    _limit_labels(len(labels))
    codes = {item: labels.index(word) for item, word in words.items()}
    return np.array([codes.get(item, len(labels)) for item in items.tolist()], np.uint8), labels


def _limit_labels(count: int) -> None:
    if count > MOST_LABELS:
        raise ValueError(
            f"data has {count} different labels, but the 'categorical' model takes at most "
            f"{MOST_LABELS}; merge the rare ones"
        )
