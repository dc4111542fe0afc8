"""A user's statistic of a table's rows, or one that returns several numbers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, jobs
from randcore.resampling._function import statistic_of
from randcore.resampling._samples import Floats, misaligned, require_aligned


def is_table(data: Any) -> bool:
    """Tell whether `data` has named columns, as a DataFrame or a structured array does."""
    return hasattr(data, "columns") or bool(getattr(getattr(data, "dtype", None), "names", None))


class RowStatistic:
    """Calls a function on chosen rows of its arguments, which keep their types.

    Attributes
    ----------
    observed : ndarray
        The numbers that it gives for the data.
    names : list or None
        Their labels, if it returns a dict, a Series, a named tuple or a table of one row.
    """

    def __init__(
        self, function: Callable[..., Any], tables: Mapping[str, Any], paired: bool
    ) -> None:
        self.function = function
        self.tables = [_as_rows(name, table) for name, table in tables.items()]
        self.sizes = [len(table) for table in self.tables]
        if paired:
            require_aligned(list(tables), self.sizes, misaligned(self.tables, 0))
        first = statistic_of(self._call([np.arange(size) for size in self.sizes]))
        self.observed, self.names = _numbers(first)
        self.vector = isinstance(first, Mapping) or np.ndim(first) > 0

    def at(self, places: Sequence[NDArray[Any]]) -> Floats:
        """Return a column of numbers for each row of `places`, an array for each table."""
        values = np.empty((len(self.observed), len(places[0])))
        for column, chosen in enumerate(zip(*places, strict=True)):
            jobs.checkpoint()
            numbers, names = _numbers(self._call(chosen))
            if names and self.names and names != self.names and _reordered(names, self.names):
                # Such as value_counts, which sorts by frequency
                numbers, names = numbers[list(map(names.index, self.names))], self.names
            if len(numbers) != len(values) or names != self.names:
                raise ValueError(
                    f"statistic returned {names or len(numbers)} for a resample and "
                    f"{self.names or len(values)} for the data, but must always return the same "
                    "values; a resample may lack a rare category"
                )
            values[:, column] = numbers
        return values

    def _call(self, places: Sequence[NDArray[Any]]) -> Any:
        return self.function(*map(_take, self.tables, places))


def _reordered(names: list[Any], others: list[Any]) -> bool:
    return len(names) == len(others) == len(set(names) & set(others))


def _as_rows(name: str, table: Any) -> Any:
    rows = table if is_table(table) or hasattr(table, "iloc") else np.asanyarray(table)
    if not rows.shape or len(rows) < 2:
        raise ValueError(f"{name} has shape {rows.shape}, but a bootstrap needs at least 2 rows")
    _checks.integer(f"the number of rows of {name}", len(rows), high=10**8)
    return rows


def _take(table: Any, places: NDArray[Any]) -> Any:
    if isinstance(table, np.ndarray) or hasattr(table, "iloc"):
        return table.take(places, axis=0)
    return table.take(places) if hasattr(table, "take") else table[places]  # Arrow, or polars


def _numbers(result: Any) -> tuple[Floats, list[Any] | None]:
    """Return a statistic's values in one row, with their names if it gave any."""
    value, names = statistic_of(result), None
    if isinstance(value, Mapping):
        parts = {key: _numbers(part)[0] for key, part in value.items()}
        names = [
            f"{key}[{index}]" if np.ndim(value[key]) else key
            for key, part in parts.items()
            for index in range(len(part))
        ]
        value = [number for part in parts.values() for number in part]
    elif hasattr(value, "iloc") and value.ndim == 1:
        names = value.index.tolist()
    elif hasattr(value, "_fields"):
        names = list(value._fields)
    elif hasattr(value, "columns") and hasattr(value, "dtypes") and len(value) == 1:
        names, value = list(value.columns), np.asarray(value)[0]
    try:
        array = np.asarray(value)
    except ValueError:  # Their shapes differ.
        array = np.empty(0)
    if array.ndim > 1 or not array.size or array.dtype.kind not in "biuf":
        raise TypeError(
            f"statistic returned {result!r:.60}, but must return a number or a row of them"
        )
    return array.astype(np.float64).ravel(), names
