"""Reading the regions of a BED, narrowPeak or broadPeak file."""

from typing import NamedTuple

from randcore.sequences import _cells
from randcore.sequences._columns import find_headings
from randcore.sequences._files import File, open_text, source_name

_BED = {"chromosome": 0, "start": 1, "end": 2, "name": 3, "strand": 5}
_STRANDS = {"+": "+", "-": "-", "-1": "-", "\N{MINUS SIGN}": "-"}
_SUMMIT = 9


class Region(NamedTuple):
    """A region to cut, and the line that gave it. `strand` is "+", "-" or empty."""

    chromosome: str
    start: int
    end: int
    strand: str
    name: str
    line: int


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
                        regions.append(_region(cells, columns, width, number))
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


def _headed_columns(line: str) -> tuple[str, dict[str, int]] | None:
    """Return the separator and the column of each part, if `line` is a header."""
    for separator in _cells.separators(line):
        headings = [cell.lower() for cell in _cells.split(line.lstrip("\ufeff#"), separator)]
        found = find_headings(headings)
        if found.chromosome and found.start and found.end:
            parts = {"chromosome": found.chromosome, "start": found.start, "end": found.end}
            summit = "peak" if "peak" in headings else "summit"
            parts |= {"name": "name", "strand": "strand", "summit": summit}
            if "abs_summit" in headings:
                raise ValueError("this table of MACS counts from 1; use its narrowPeak file")
            return separator, {
                part: headings.index(name) for part, name in parts.items() if name in headings
            }
    return None


def _region(cells: list[str], columns: dict[str, int], width: int | None, line: int) -> Region:
    cells = [*cells, *[""] * (1 + max(columns.values()) - len(cells))]
    chromosome, first, last = (
        cells[columns["chromosome"]],
        cells[columns["start"]],
        cells[columns["end"]],
    )
    if not (chromosome and first and last):
        raise ValueError("a region needs a chromosome, a start and an end")
    start, end = _cells.position("start", first), _cells.position("end", last)
    if end < start or (end == start and width is None):
        raise ValueError(f"start is {start} and end is {end}, but the end must be greater")
    if width is not None:
        summit = (
            _summit_cell(cells)
            if columns is _BED
            else cells[columns["summit"]]
            if "summit" in columns
            else ""
        )
        offset = int(summit) if summit.isdecimal() else (end - start) // 2
        if offset > end - start:
            raise ValueError(f"the summit is {offset} from the start, which is outside the region")
        start += offset - width // 2
        end = start + width
    strand = _STRANDS.get(cells[columns["strand"]], "") if "strand" in columns else ""
    name = cells[columns["name"]] if "name" in columns else ""
    return Region(chromosome, start, end, strand, "" if name == "." else name, line)


def _summit_cell(cells: list[str]) -> str:
    """Return narrowPeak's tenth column, in which BED12 has the number of its blocks instead."""
    cells = _cells.unpadded(cells)
    if len(cells) <= _SUMMIT:
        return ""
    block_starts = cells[_SUMMIT + 2].rstrip(",").split(",") if len(cells) > _SUMMIT + 2 else [""]
    is_bed12 = block_starts[0] == "0" and str(len(block_starts)) == cells[_SUMMIT]
    return "" if is_bed12 else cells[_SUMMIT]
