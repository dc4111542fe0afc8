"""Arrays, lists and dicts of numbers or labels, laid end to end."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, sequences
from randcore.observations._observations import Observations, check_length
from randcore.sequences import is_missing


def join(
    data: Any, argument: str, axis: int | None = None, *, are_labels: bool = False
) -> Observations:
    """Join one series, or a list or dict of them. The values are not yet checked or encoded."""
    named = _several(data, argument, axis, are_labels)
    if named is None:
        values = as_series(argument, data, axis)
        offsets = np.array([0, len(values)], np.int64)
        return Observations(("sequence",), values, offsets, True, columns=_columns(data, values))
    arrays = [
        series
        if axis is None and _is_plain(series)
        else as_series(f"{argument}[{name!r}]", series, axis)
        for name, series in named.items()
    ]
    lengths = [0, *map(len, arrays)]
    check_length(f"a sequence in {argument}", max(lengths))
    offsets = np.array(lengths, np.int64).cumsum()
    _checks.fits_in_memory(argument, int(offsets[-1]))
    columns = set() if axis is None else set(map(_columns, named.values(), arrays))
    if len(columns) > 1:
        raise ValueError(f"the series in {argument} must all have the same columns, in one order")
    values = np.concatenate(arrays or [np.empty(0)])
    return Observations(tuple(named), values, offsets, columns=next(iter(columns), ()))


def _several(data: Any, argument: str, axis: int | None, are_labels: bool) -> dict[str, Any] | None:
    """Return each series by name, or None if `data` is one series."""
    if isinstance(data, Mapping):
        names = sequences.distinct_names([str(name) for name in data])
        return dict(zip(names, data.values(), strict=True))
    if not isinstance(data, list | tuple) or not data or isinstance(data[0], int | float):
        return None
    try:
        if np.ndim(data[0]) <= (0 if axis is None else 1):
            return None
    except ValueError:
        raise ValueError(
            f"{argument}[0] is not a series; pass named series, such as groups, as a dict"
        ) from None
    width = len(data[0])
    if axis is None and 0 < width < len(data):
        rows = (list, tuple, np.ndarray) if width == 1 else (list, tuple)
        if all(isinstance(row, rows) and len(row) == width for row in data):
            if width == 1:
                return None
            # Only numbers come in several columns.
            first = next((item for row in data for item in row if not is_missing(item)), None)
            if not (are_labels or isinstance(first, str | bytes)):
                raise ValueError(
                    f"{argument} is {len(data)} lists of {width}, which may be the rows of a "
                    "matrix or short series; pass axis=0 for a matrix, or make each series an array"
                )
    return {f"sequence_{index}": series for index, series in enumerate(data)}


def _columns(given: Any, values: NDArray[Any]) -> tuple[str, ...]:
    if values.ndim == 1:
        return ()
    return tuple(sequences.table_columns(given) or map(str, range(values.shape[1])))


def _is_plain(series: Any) -> bool:
    """Tell whether `series` is a row of NumPy's own numbers, with no mask."""
    return type(series) is np.ndarray and series.ndim == 1 and series.dtype.kind in "iuf"


def as_series(name: str, series: Any, axis: int | None = None) -> NDArray[Any]:
    """Return numbers, with NaN where a value is missing, or else an array of objects.

    With `axis` it is a matrix, with a row for each position.
    """
    if axis is not None and (columns := sequences.table_columns(series)) is not None:
        parts = [as_series(f"{name}[{key!r}]", column) for key, column in columns.items()]
        return np.stack(parts, axis=1 - axis)
    try:
        array = np.asarray(series)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths, but must be regular") from None
    if array.ndim == 0:
        raise TypeError(f"{name} is {series!r:.60}, but must be a sequence, an array or a table")
    check_length(name, array.size)
    if axis is None and _is_plain(series):
        return array
    if array.size and (array.size != len(array) if axis is None else array.ndim > 2):
        raise ValueError(
            f"{name} has shape {array.shape}, but must be one series; pass several as a dict or a "
            "list, a track as a DataFrame, and a matrix with a row for each position with axis=0"
        )
    values = _flat(name, series, array)
    if axis is None or not values.size:
        return values
    if array.ndim == 1:
        return values[:, None]
    return values.reshape(array.shape).T if axis else values.reshape(array.shape)


def _flat(name: str, series: Any, array: NDArray[Any]) -> NDArray[Any]:
    if type(series) is not np.ndarray and np.ma.isMaskedArray(series):
        plain = np.float64 if array.dtype.kind in "biuf" else object
        array = series = np.ma.filled(series.astype(plain), np.nan)
    if array.dtype.kind in "UST":
        # NumPy turns every item of a mixed list into text, NaN included.
        array = np.array(series, object)
    array = array.ravel()
    if array.dtype.kind == "O":
        items = [np.nan if is_missing(item) else item for item in array.tolist()]
        if any(isinstance(item, str | bytes) for item in items):
            return np.fromiter(items, object, len(items))
        if any(map(np.iterable, items)):
            raise ValueError(f"{name} holds series of its own; pass them as a list or a dict")
        array = np.array(items)
    return array if array.dtype.kind in "iuf" else _checks.floats(name, array)


def is_categorical(series: Any) -> bool:
    """Tell whether a pandas or polars column has a categorical dtype."""
    return type(getattr(series, "dtype", None)).__name__.startswith(("Categorical", "Enum"))
