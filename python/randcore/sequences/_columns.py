"""The usual names of a table's columns, for every reader and writer of tracks."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

# Each is matched in lower case, without its unit or the marks between its words. Earlier names win.
_CHROMOSOME = (
    *("chrom", "chr", "chromosome", "seqnames", "seqname", "seqid", "contig", "scaffold"),
    *("chromosomename", "chromname", "chrname", "chrid", "sequence", "seq"),
)
_INTERVAL = r"(chrom|chr|loc|bin|window|region)?({})(pos|position)?"
_START = re.compile(_INTERVAL.format("start|begin"))
_END = re.compile(_INTERVAL.format("end|stop"))
_POSITION = ("position", "pos", "maploc", "physicalposition", "year")
# Without a chromosome beside them, these may be measurements.
_POSITION_ON_CHROMOSOME = ("bp", "location", "coordinate", "mapinfo")
_VALUE = (
    *("value", "log2", "log2ratio", "log2copyratio", "logratio", "logrratio", "logr", "lrr"),
    "segmean",
)
_UNIT = re.compile(r"^bp(?=.)|(?<=.)(bp|kb|mb|hg\d+|grch\d+)$")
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
    return _find_headings(tuple(headings))


@lru_cache(maxsize=16)
def _find_headings(headings: tuple[str, ...]) -> Headings:
    plain = {_UNIT.sub("", re.sub(r"[\W_]", "", at.lower())): at for at in reversed(headings)}

    def find(names: Iterable[str]) -> str | None:
        return next((plain[name] for name in names if name in plain), None)

    chromosome = find(_CHROMOSOME)
    start, end = (find(sorted(filter(at.fullmatch, plain), key=len)) for at in (_START, _END))
    if chromosome and start is None and plain.keys() >= {"from", "to"}:
        start, end = plain["from"], plain["to"]
    if start is None or end is None:
        names = _POSITION + _POSITION_ON_CHROMOSOME if chromosome else _POSITION
        start, end = find(names) or start, None
    # In SEG, "ID" is the sample. Elsewhere it is a probe.
    sample = find((*_SAMPLE, "id") if "locstart" in plain else _SAMPLE)
    return Headings(chromosome, start, end, find(_VALUE), sample)


def unnamed_chromosome(
    headings: list[str], found: Headings, first_cells: Callable[[str], list[Any]]
) -> str | None:
    """Return the column just before the positions, if it is the chromosome by an unusual name.

    It is if it is the text that a bedGraph starts with, or if most of its first cells repeat the
    one above. Numbers that repeat count only before a start and an end.
    """
    if found.chromosome or found.sample or not found.start or headings[0] == found.start:
        return None
    heading = headings[headings.index(found.start) - 1]
    if heading in ("", "strand", *found) or not (cells := first_cells(heading)):
        return None
    is_text = isinstance(cells[0], str | bytes)
    is_bedgraph = is_text and len(headings) == 4 and headings[1:3] == [found.start, found.end]
    is_grouped = (is_text or found.end) and mostly_repeat(cells)
    return heading if is_bedgraph or is_grouped else None


def mostly_repeat(cells: list[Any]) -> bool:
    """Tell whether at least half of the cells equal the one above."""
    return 2 * sum(str(above) == str(cell) for above, cell in pairwise(cells)) >= len(cells)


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
