"""Writing the columns of a table as tab-separated text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from numbers import Real
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _core
from randcore.sequences._columns import table_columns
from randcore.sequences._files import File
from randcore.sequences._output import open_output
from randcore.sequences._records import distinct_names

Columns: TypeAlias = dict[str, NDArray[Any]]

_ROWS_AT_ONCE = 1 << 14
# These would break a cell, or turn its line into a comment.
_BREAKING = r"[\s\x00]|^#"
# A lone sign is a strand, and a number stays a number.
_FORMULA = re.compile(r"[=@]|[-+](?!((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|inf)?$)")
_INTEGER_TYPE = re.compile(r"u?int\d", re.IGNORECASE)


class Words(NamedTuple):
    """A column of text, ready to write: each row's index among the different `words`."""

    codes: NDArray[np.int64]
    words: list[str]


def write_tsv(table: Any, path: File, *, digits: int = 6, header: bool = True) -> None:
    """Write a structured array or a DataFrame as tab-separated values.

    White space within a name becomes "_", and different names stay different. A name with a quote
    is quoted, and one that a spreadsheet would take for a formula gets a leading apostrophe.

    Parameters
    ----------
    table, path
        As for `write_bed`.
    digits : int
        The significant figures of reals. Whole numbers are written in full.
    header : bool
        Whether the first line names the columns.

    Examples
    --------
    >>> write_tsv(np.array([("=A1", -1.5)], [("name", "U3"), ("score", float)]), "-")
    name    score
    '=A1    -1.5
    """
    columns, digits = as_columns(table), _checks.integer("digits", digits, 1, 17)
    if not columns:
        raise ValueError("table has no columns to write")
    cells = [
        at if is_numeric(at) else as_words(at, for_spreadsheet=True) for at in columns.values()
    ]
    with open_output(path) as file:
        if _checks.flag("header", header):
            file.write("\t".join(cell_names(columns, for_spreadsheet=True)) + "\n")
        write_rows(file, cells, digits)


def as_columns(table: Any) -> Columns:
    """Return the fields of a structured array or a DataFrame that hold one value a row."""
    if (given := table_columns(table)) is None:
        raise TypeError(
            f"table is of type {type(table).__name__}, but must be a structured array or a "
            "DataFrame, such as a result's .segments or .sites"
        )
    columns = {name: _as_array(column) for name, column in given.items()}
    _checks.fits_in_memory("table", max((column.size for column in columns.values()), default=0))
    return {name: column for name, column in columns.items() if column.ndim == 1}


def _as_array(column: Any) -> NDArray[Any]:
    array = np.atleast_1d(column)
    if isinstance(column, np.ndarray | np.generic) or array.dtype.kind not in "fO":
        return array
    dtype = getattr(column, "dtype", getattr(column, "type", ""))
    if not _INTEGER_TYPE.match(str(getattr(getattr(dtype, "categories", 0), "dtype", dtype))):
        return array
    # NumPy would round a nullable column of integers to floats.
    items = column.to_pylist() if hasattr(column, "to_pylist") else column.to_list()
    return np.array([item if isinstance(item, Real) else np.nan for item in items], object)


def is_numeric(column: NDArray[Any]) -> bool:
    """Tell whether a column holds numbers, in NumPy's types or as objects."""
    if column.dtype.kind == "O":
        return all(isinstance(item, Real) for item in column)
    return column.dtype.kind in "biuf"


def spelled(number: Any, digits: int) -> str:
    """Write a whole number in full, and any other to `digits` significant figures."""
    is_whole = not isinstance(number, float) or (number.is_integer() and abs(number) <= 2**53)
    return str(int(number)) if is_whole and number % 1 == 0 else f"{float(number):.{digits}g}"


def cell_names(
    names: Iterable[str], *, for_spreadsheet: bool = False, unwanted: str = ""
) -> list[str]:
    """Spell different names so that each stays in one cell, and no two become the same.

    White space, a leading "#" and whatever matches `unwanted` become "_". A name that needs no
    change keeps its spelling, and one that would then repeat another gets "#2".

    Examples
    --------
    >>> cell_names(["a b", "a_b", "c d"])
    ['a_b#2', 'a_b', 'c_d']
    """
    given = list(names)
    replace = re.compile(f"{_BREAKING}|{unwanted}" if unwanted else _BREAKING).sub
    words = [replace("_", name) or "." for name in given]
    if for_spreadsheet:
        words = [f"'{word}" if _FORMULA.match(word) else word for word in words]
    if words != given and len(set(words)) < len(words):
        order = sorted(range(len(words)), key=lambda index: words[index] != given[index])
        for index, word in zip(order, distinct_names([words[at] for at in order]), strict=True):
            words[index] = word
    if for_spreadsheet:
        return ['"' + word.replace('"', '""') + '"' if '"' in word else word for word in words]
    return words


def as_words(column: NDArray[Any], *, for_spreadsheet: bool = False, unwanted: str = "") -> Words:
    """Turn a column into text, with the names spelled by `cell_names`."""
    codes, items = _factorized(column)
    texts = [item if type(item) is str else _text(item) for item in items]
    if len(set(texts)) < len(texts):  # Each NaN differs from every other.
        merged, texts = _factorized(np.array(texts, object))
        codes = merged[codes]
    return Words(codes, cell_names(texts, for_spreadsheet=for_spreadsheet, unwanted=unwanted))


def is_missing(item: Any) -> bool:
    """Tell whether `item` is None, NaN or pandas' NA."""
    if isinstance(item, float | np.floating):
        return bool(item != item)
    return item is None or type(item).__name__ == "NAType"


def _text(item: Any) -> str:
    if isinstance(item, bytes):
        return item.decode()
    if is_missing(item):
        return "nan"
    return str(item).removesuffix(".0") if isinstance(item, float) else str(item)


def _factorized(column: NDArray[Any]) -> tuple[NDArray[np.int64], list[Any]]:
    if column.strides == (0,):
        return np.zeros(len(column), np.int64), column[:1].tolist()
    if column.dtype == "U1" and (points := column.view(np.uint32)).max(initial=0) < 128:
        used = np.bincount(points) > 0
        return (used.cumsum() - 1)[points], [chr(at).strip("\0") for at in np.flatnonzero(used)]
    numbers: dict[Any, int] = defaultdict(count().__next__)
    codes = np.empty(len(column), np.int64)
    for start in range(0, len(column), _ROWS_AT_ONCE):
        items = column[start : start + _ROWS_AT_ONCE].tolist()
        codes[start : start + len(items)] = np.fromiter(
            map(numbers.__getitem__, items), np.int64, len(items)
        )
    return codes, list(numbers)


def write_rows(file: IO[str], columns: Sequence[NDArray[Any] | Words], digits: int) -> None:
    """Write one line a row, a block at a time."""
    ready = [at if isinstance(at, Words) or is_numeric(at) else as_words(at) for at in columns]
    rows = len(ready[0].codes if isinstance(ready[0], Words) else ready[0])
    for start in range(0, rows, _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        file.write(_core.sequences.format_rows([_block(at, part, digits) for at in ready], digits))


def _block(column: NDArray[Any] | Words, rows: slice, digits: int) -> Any:
    """Return some rows of a column as the kernel takes them."""
    if isinstance(column, Words):
        codes = column.codes[rows]
        if len(column.words) <= len(codes):
            return codes, column.words
        words = list(map(column.words.__getitem__, codes.tolist()))
    elif column.dtype.kind == "O" or (column.dtype.kind == "u" and column[rows].max() >= 2**63):
        words = [spelled(number, digits) for number in column[rows].tolist()]
    else:
        return np.array(column[rows], np.float64 if column.dtype.kind == "f" else np.int64)
    return np.arange(len(words), dtype=np.int64), words
