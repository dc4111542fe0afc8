"""A table's chromosomes, coordinates and strands, checked for writing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore.sequences._columns import find_headings
from randcore.sequences._placing import place_on_genome
from randcore.sequences._records import SequencesLike
from randcore.sequences._tables import Columns, as_columns, is_missing, is_numeric

# GRanges writes "*", and the rest are a data frame's missing values.
_NO_STRAND = ("*", "", "nan", "None", "<NA>")


def as_intervals(table: Any, to_genome: bool | SequencesLike) -> Columns:
    """Return the table's columns, with checked coordinates and strands."""
    columns = as_columns(table)
    found = find_headings(columns)
    if found.start is None or found.end is None:
        raise ValueError(f"table has the fields {list(columns)}, but needs 'start' and 'end'")
    chromosome = found.chromosome or found.sample or _text_before(columns, found.start)
    if found.value:
        columns.setdefault("value", columns[found.value])
    for field, heading in (("start", found.start), ("end", found.end)):
        columns[field] = _positions(field, columns[heading])
    _checks.require("end", columns["end"], columns["end"] >= columns["start"], "at least start")
    columns.setdefault("sequence", columns.get(chromosome, repeated("sequence", columns)))
    if columns["sequence"].dtype.kind in "fO" and any(
        map(is_missing, set(columns["sequence"].tolist()))
    ):
        raise ValueError("a row of table has no chromosome; drop such rows first")
    if strand := first_of(columns, ("strand", "Strand", "STRAND")):
        columns["strand"] = _strands(columns[strand])
    if to_genome is False or to_genome is None:
        return columns
    return place_on_genome(columns, None if to_genome is True else to_genome)


def _positions(field: str, column: NDArray[Any]) -> NDArray[np.int64]:
    """Check a column of positions. Integers do not pass through floats, which would round them."""
    if column.dtype.kind == "O" and all(type(item) is int for item in column):
        column = np.array(column.tolist())
    if column.dtype.kind == "u" and column.max(initial=0) < 2**63:
        column = column.astype(np.int64)
    return _checks.whole(field, column)


def _text_before(columns: Columns, start: str) -> str:
    """Return the first field if it stands where BED has the chromosome, whatever its name."""
    first, second = list(columns)[:2]
    is_name = (
        second == start and first not in ("motif", "strand") and not is_numeric(columns[first])
    )
    return first if is_name else ""


def _strands(column: NDArray[Any]) -> NDArray[np.str_]:
    if column.dtype.kind in "if":
        return np.select([column > 0, column < 0], ["+", "-"], ".")
    strands = np.asarray(column, str)
    if not ((strands == "+") | (strands == "-")).all():
        strands = np.where(np.isin(strands, _NO_STRAND), ".", strands)
        _checks.require("strand", strands, np.isin(strands, ["+", "-", "."]), "'+', '-' or '.'")
    return strands


def repeated(word: str, columns: Columns) -> NDArray[np.str_]:
    """Return a column that has `word` in every row."""
    return np.broadcast_to(word, len(columns["start"]))


def first_of(columns: Columns, fields: Sequence[str]) -> str | None:
    """Return the first of `fields` that the table has."""
    return next((field for field in fields if field in columns), None)
