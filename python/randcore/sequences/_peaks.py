"""Reading the regions of a BED, narrowPeak or broadPeak file."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from randcore.sequences import _cells
from randcore.sequences._columns import find_headings
from randcore.sequences._files import File, open_text, source_name

_STRANDS = {"+": "+", "-": "-", "-1": "-", "\N{MINUS SIGN}": "-"}
_COLOUR, _SUMMIT, _BLOCK_STARTS = 8, 9, 11


@dataclass(slots=True)
class Region:
    """A region to cut, and the line that gave it. `strand` is "+", "-" or empty."""

    chromosome: str
    start: int
    end: int
    strand: str
    name: str
    line: int


class _Columns(NamedTuple):
    """`pick` gives the chromosome, start, end, name, strand, summit and width of a padded row."""

    pick: Callable[[list[str]], tuple[str, ...]]
    padding: list[str]


_BED = _Columns(itemgetter(0, 1, 2, 3, 5, _SUMMIT, -1), [""] * _BLOCK_STARTS)


def read_bed(path: File, width: int | None) -> list[Region]:
    """Return each region, or the `width` bases around its summit or centre."""
    source, columns, separator = source_name(path), _BED, ""
    regions: list[Region] = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            try:
                if not regions and (header := _headed_columns(line)):
                    separator, columns = header
                elif not _cells.is_skipped(line):
                    separator = separator or _separator_of_row(line)
                    cells = _cells.split(line, separator) if separator else []
                    if cells and not _cells.is_total(cells[0]):
                        regions.append(_region(cells + columns.padding, columns, width, number))
            except ValueError as error:
                raise ValueError(f"{source}, line {number}: {error}") from None
    if not regions:
        raise ValueError(f"{source} has no regions, which are lines like 'chr1 100 200'")
    return regions


def _separator_of_row(line: str) -> str:
    """Return the separator of a first row, even a faulty one, or "" for a title."""
    if line.startswith(">"):
        raise ValueError("this is FASTA, not BED; read it with rc.read_fasta")
    separator, cells = _cells.guess_split(line)
    is_row = _cells.has_positions(cells) or (separator != " " and any(map(str.isdigit, cells[1:3])))
    return separator if is_row else ""


def _headed_columns(line: str) -> tuple[str, _Columns] | None:
    """Return the separator and the columns, if `line` is a header."""
    for separator in _cells.separators(line):
        headings = [cell.lower() for cell in _cells.split(line.lstrip("\ufeff#"), separator)]
        found = find_headings(headings)
        # A comment may mention the three words in a sentence.
        if all(found[:3]) and not (line.startswith("#") and headings[0] not in found):
            if "abs_summit" in headings:
                raise ValueError("this table of MACS counts from 1; use its narrowPeak file")
            summit = "peak" if "peak" in headings else "summit"
            parts = (*found[:3], "name", "strand", summit, "width")
            indices = [headings.index(part) if part in headings else -1 for part in parts]
            return separator, _Columns(itemgetter(*indices), [""] * len(headings))
    return None


def _region(cells: list[str], columns: _Columns, width: int | None, line: int) -> Region:
    chromosome, first, last, name, strand, summit, length = columns.pick(cells)
    if not (chromosome and first and last):
        raise ValueError("a region needs a chromosome, a start and an end")
    start, end = _cells.position("start", first), _cells.position("end", last)
    # Bioconductor's tables count from 1, which their width shows.
    if length and length == str(end - start + 1) and start:
        start -= 1
    if end < start or (end == start and width is None):
        raise ValueError(f"start is {start} and end is {end}, but the end must be greater")
    if width is not None:
        has_summit = summit.removesuffix(".0").isdecimal()
        has_summit = has_summit and not (columns is _BED and _is_long_bed(cells))
        offset = _cells.position("summit", summit) if has_summit else (end - start) // 2
        if offset > end - start:
            raise ValueError(f"the summit is {offset} from the start, which is outside the region")
        start += offset - width // 2
        end = start + width
    return Region(chromosome, start, end, _STRANDS.get(strand, ""), name.strip("."), line)


def _is_long_bed(cells: list[str]) -> bool:
    """Tell whether a colour or blocks show that the tenth column is not narrowPeak's summit."""
    if cells[_COLOUR].count(",") > 1:
        return True
    block_starts = cells[_BLOCK_STARTS].rstrip(",").split(",")
    return block_starts[0] == "0" and str(len(block_starts)) == cells[_SUMMIT]
