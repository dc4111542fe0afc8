"""Reading a bedGraph or a column of numbers, and telling those from FASTA."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.sequences import _track_lines
from randcore.sequences._fasta import parse_fasta
from randcore.sequences._files import File, open_text, read_chunks, source_name

Format = Literal["fasta", "bedgraph", "numbers"]

_LONGEST_LINE = 100_000


class Input(NamedTuple):
    """What `read_input` found: its `format`, and the `data` that this format's reader returns."""

    format: Format
    data: Any


def read_input(path: File) -> Input:
    r"""Read FASTA, a bedGraph or a column of numbers, whichever the contents are.

    The file is read once, so it can be "-" or a pipe.

    Examples
    --------
    >>> import io
    >>> read_input(io.StringIO("depth\n3\nNA\n4.5\n"))
    Input(format='numbers', data=array([3. , nan, 4.5]))
    """
    source = source_name(path)
    with open_text(path) as file:
        chunks = read_chunks(file)
        head = next(chunks, "")
        found = _format(head, source)
        return Input(found, _PARSERS[found](itertools.chain([head], chunks), source))


def read_numbers(path: File) -> NDArray[np.float64]:
    """Read one number a line, with NA, NaN or "" for a missing one.

    "#" comments, and a title or header above the numbers, are skipped. A blank line between two
    numbers is an error, since it may stand for a missing one, unless the file is double spaced.
    """
    with open_text(path) as file:
        return _parse_numbers(read_chunks(file), source_name(path))


def read_bedgraph(path: File) -> NDArray[np.void]:
    r"""Read a bedGraph as a structured array of `sequence`, `start`, `end` and `value`.

    Columns are separated by tabs, spaces, commas or semicolons, and NA is a missing value. Blank
    lines, "#" comments, track lines and a header are skipped. Rows keep the file's order.

    Examples
    --------
    >>> import io
    >>> read_bedgraph(io.StringIO("track type=bedGraph\nchr1 0 50 2.5\n")).tolist()
    [('chr1', 0, 50, 2.5)]
    """
    with open_text(path) as file:
        return _parse_bedgraph(read_chunks(file), source_name(path))


def _parse_numbers(chunks: Iterable[str], source: str) -> NDArray[np.float64]:
    track = _Track(chunks, source, intervals=False)
    values = np.concatenate(track.blocks).ravel()
    gaps = [before for before in track.gaps if before < len(values)]
    double_spaced = len(gaps) == len(values) - 1 > 1
    if not double_spaced and (line := next(filter(None, map(track.gaps.get, gaps)), None)):
        raise ValueError(
            f"{source}, line {line}: a blank line among the numbers may be a missing value; "
            "write NA there, or remove it"
        )
    return values


def _parse_bedgraph(chunks: Iterable[str], source: str) -> NDArray[np.void]:
    track = _Track(chunks, source, intervals=True)
    names = np.array(list(track.names))
    fields = [("sequence", names.dtype), ("start", "i8"), ("end", "i8"), ("value", "f8")]
    table = np.empty(track.rows, fields)
    end = 0
    for block in track.blocks:
        start, end = end, end + len(block)
        rows = table[start:end]
        rows["sequence"] = names.take(block[:, 0].astype(np.intp))
        rows["start"], rows["end"], rows["value"] = block.T[1:]
    return table


class _Track:
    """A file's rows: the plain lines as the kernel reads them, and the rest read one by one.

    Attributes
    ----------
    blocks : list of ndarray
        Each row is a value, after the number of its name, its start and its end if `intervals`.
    names : dict
        The number of each name.
    gaps : dict
        By the number of rows above a run of skipped lines: its first line if all are blank, or 0.
    """

    def __init__(self, chunks: Iterable[str], source: str, intervals: bool) -> None:
        self.blocks: list[NDArray[np.float64]] = []
        self.names: dict[str, int] = {}
        self.gaps: dict[int, int] = {}
        self.rows = self._lines = 0
        self._source, self._intervals = source, intervals
        for text in _whole_lines(chunks, source):
            self._add(text)
        if not self.rows:
            raise ValueError(f"{source} is empty: it has no rows of numbers")

    def _add(self, text: str) -> None:
        cells, names, others = _core.sequences.parse_track(text.encode(), self._intervals)
        block = cells.reshape(-1, 4 if self._intervals else 1)
        if names:
            block[:, 0] = np.take(list(map(self._number_of, names)), block[:, 0].astype(np.intp))
        lines = text.split("\n") if others else []
        skipped: list[int] = []
        for index in others:
            number, rows_above = self._lines + index + 1, self.rows + index - len(skipped)
            try:
                row = self._row(lines[index], rows_above == 0)
            except ValueError as error:
                raise ValueError(f"{self._source}, line {number}: {error}") from None
            if row:
                block[index] = row
                continue
            skipped.append(index)
            if rows_above:
                blank = _track_lines.is_blank(lines[index])
                self.gaps[rows_above] = self.gaps.get(rows_above, number) if blank else 0
        self.blocks.append(np.delete(block, skipped, axis=0) if skipped else block)
        self._lines += len(block)
        self.rows += len(block) - len(skipped)

    def _row(self, line: str, first: bool) -> tuple[float, ...]:
        """Return a line's cells, or none if it is skipped."""
        fields = _track_lines.fields_of(line)
        if not fields or (first and _track_lines.is_heading(fields, self._intervals)):
            return ()
        if not self._intervals:
            return (_track_lines.lone_number(fields),)
        name, *numbers = _track_lines.interval(fields)
        return self._number_of(name), *numbers

    def _number_of(self, name: str) -> int:
        return self.names.setdefault(name, len(self.names))


def _whole_lines(chunks: Iterable[str], source: str) -> Iterator[str]:
    """Yield the text in pieces that end with a line."""
    unfinished = ""
    for chunk in chunks:
        whole, newline, unfinished = (unfinished + chunk).rpartition("\n")
        yield whole + newline
        if len(unfinished) > _LONGEST_LINE:
            raise ValueError(f"{source} has a very long line, but must have one value a line")
    yield unfinished + "\n"


def _format(head: str, source: str) -> Format:
    """Go by the first line that belongs to one of the formats."""
    has_numbers = False
    for line in head.splitlines():
        if line.lstrip("\ufeff \t").startswith((">", "@")):
            return "fasta"
        fields = _track_lines.fields_of(line)
        if _track_lines.has_positions(fields):
            return "bedgraph"
        if len(fields) == 1 and _track_lines.is_number(fields[0]):
            return "numbers"
        has_numbers |= bool(_track_lines.STARTS_LIKE_NUMBER.match(line))
    if has_numbers:
        return "numbers"  # Its reader will say what is wrong, and on which line.
    if not head.strip():
        raise ValueError(f"{source} is empty")
    raise ValueError(
        f"{source} has no FASTA record (which starts with a line like '>name'), "
        "bedGraph row or column of numbers"
    )


_PARSERS: dict[Format, Callable[[Iterable[str], str], Any]] = {
    "fasta": parse_fasta,
    "bedgraph": _parse_bedgraph,
    "numbers": _parse_numbers,
}
