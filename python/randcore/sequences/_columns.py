"""The usual names of a table's columns, for every reader and writer of tracks."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

# Each is matched in lower case, without the marks between its words. Earlier names win.
_CHROMOSOME = (
    *("chrom", "chr", "chromosome", "seqnames", "sequence", "seqname", "seqid", "contig"),
    *("scaffold", "chromosomename", "chrname", "seq"),
)
_START = ("start", "chromstart", "locstart", "startpos", "startposition", "binstart", "begin")
_END = ("end", "chromend", "locend", "endpos", "endposition", "binend", "stop")
_POSITION = ("position", "pos", "maploc", "physicalposition", "posbp", "poskb", "year")
# Without a chromosome beside them, these may be measurements.
_POSITION_ON_CHROMOSOME = ("bp", "location", "coordinate")
_VALUE = ("value", "log2", "log2ratio", "logratio", "logrratio", "logr", "lrr", "segmean")
_SAMPLE = ("sample", "sampleid", "samplename")


class Headings(NamedTuple):
    """The heading that plays each part in a track, or None. A lone position is the `start`."""

    chromosome: str | None
    start: str | None
    end: str | None
    value: str | None
    sample: str | None


def find_headings(headings: Iterable[str]) -> Headings:
    """Find a track's columns by their usual names, whatever their case and order.

    Examples
    --------
    >>> find_headings(["Name", "Chr", "Position", "Log R Ratio"])[:4]
    ('Chr', 'Position', None, 'Log R Ratio')
    """
    plain = {re.sub(r"[\W_]", "", heading.lower()): heading for heading in list(headings)[::-1]}

    def find(names: Iterable[str]) -> str | None:
        return next((plain[name] for name in names if name in plain), None)

    chromosome, start, end = find(_CHROMOSOME), find(_START), find(_END)
    if start is None or end is None:
        names = _POSITION + _POSITION_ON_CHROMOSOME if chromosome else _POSITION
        start, end = find(names) or start, None
    return Headings(chromosome, start, end, find(_VALUE), find(_SAMPLE))


def table_columns(table: Any) -> dict[str, Any] | None:
    """Return the columns of a structured array or a data frame, or None for anything else."""
    names = getattr(getattr(table, "dtype", None), "names", None)
    if names is None:
        names = getattr(table, "column_names", getattr(table, "columns", None))
    if names is None:
        return None
    columns = {str(name): table[name] for name in names}
    if len(columns) < len(names):
        raise ValueError(f"the table has the columns {list(names)}, but their names must differ")
    return columns
