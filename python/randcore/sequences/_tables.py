"""Writing the columns of a table as tab-separated text."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _core
from randcore.sequences._files import File, open_output

Columns: TypeAlias = dict[str, NDArray[Any]]

_ROWS_AT_ONCE = 1 << 14


def write_tsv(table: Any, path: File, *, digits: int = 6) -> None:
    """Write a structured array or a DataFrame as tab-separated values under a header line.

    Reals have `digits` significant figures, and white space within text becomes "_".
    """
    columns, digits = as_columns(table), _checks.integer("digits", digits, 1, 17)
    if not columns:
        raise ValueError("table has no columns to write")
    with open_output(path) as file:
        file.write("\t".join(columns) + "\n")
        write_rows(file, list(columns.values()), digits)


def as_columns(table: Any) -> Columns:
    """Return the fields of a structured array or a DataFrame that hold one value a row."""
    names = getattr(getattr(table, "dtype", None), "names", None)
    if names is None and not hasattr(table, "columns"):
        raise TypeError(
            f"table is of type {type(table).__name__}, but must be a structured array or a "
            "DataFrame, such as a result's .segments or .sites"
        )
    columns = {str(name): np.atleast_1d(table[name]) for name in names or table.columns}
    _checks.fits_in_memory("table", max((column.size for column in columns.values()), default=0))
    return {name: column for name, column in columns.items() if column.ndim == 1}


def write_rows(file: IO[str], columns: Sequence[NDArray[Any]], digits: int) -> None:
    """Write one line a row, a block at a time."""
    converters = [_converter(column) for column in columns]
    for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
        cells = [
            convert(column[start : start + _ROWS_AT_ONCE])
            for convert, column in zip(converters, columns, strict=True)
        ]
        file.write(_core.sequences.format_rows(cells, digits))


def as_word(value: object) -> str:
    """Return text that stays within one cell, and cannot turn its line into a comment."""
    text = value.decode() if isinstance(value, bytes) else str(value)
    return re.sub(r"\s|^#", "_", text) or "."


def _converter(column: NDArray[Any]) -> Callable[[NDArray[Any]], Any]:
    if column.dtype.kind in "biuf":
        dtype = np.float64 if column.dtype.kind == "f" else np.int64
        return partial(np.array, dtype=dtype)
    word = cache(as_word)
    return lambda cells: list(map(word, cells.tolist()))
