"""Reading a bedGraph or a column of numbers, and telling those from FASTA."""

import csv
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore.sequences.fasta import parse_fasta
from randcore.sequences.files import File, open_text, read_chunks, source_name

Format = Literal["fasta", "bedgraph", "numbers"]

_MISSING = frozenset(("na", "n/a", "#n/a", "nan", "null", ".", ""))
# A spreadsheet's #N/A or #DIV/0! is a cell, and not a comment.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|(track|browser)\s")
_POSITION = re.compile(r"-?\d[\d,.]*([eE]\+?\d+)?")
_STARTS_LIKE_NUMBER = re.compile(r"[-+\N{MINUS SIGN}$(<~]?\.?\d")
_FAULTY_CELL = re.compile(r"[-+]?inf(inity)?|#.*", re.IGNORECASE)
_LAST_POSITION = 2**53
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

    Blank lines, "#" comments, and a title or header above the numbers are skipped.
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
    def tidy_block(lines: list[str]) -> NDArray[np.float64] | None:
        values = np.array(lines, np.float64)
        return None if np.isinf(values).any() else values

    def row(fields: list[str]) -> float:
        if len(fields) > 1:
            raise ValueError(
                f"found {len(fields)} columns, but expected one number, with a decimal point "
                "and no commas or spaces"
            )
        return _number(fields[0])

    return np.concatenate(list(_blocks(chunks, source, tidy_block, row, np.float64)))


def _parse_bedgraph(chunks: Iterable[str], source: str) -> NDArray[np.void]:
    def fields(name_type: Any) -> np.dtype[np.void]:
        return np.dtype([("sequence", name_type), ("start", "i8"), ("end", "i8"), ("value", "f8")])

    def tidy_block(lines: list[str]) -> NDArray[np.void] | None:
        rows = np.loadtxt(lines, fields(object), comments=None, ndmin=1)
        valid = (rows["start"] >= 0) & (rows["start"] < rows["end"]) & ~np.isinf(rows["value"])
        plain = all(re.fullmatch(r"\w[\w.:|-]*", name) for name in set(rows["sequence"].tolist()))
        return rows if plain and valid.all() else None

    blocks = [
        block.astype(fields(f"U{max(map(len, block['sequence'].tolist()))}"))
        for block in _blocks(chunks, source, tidy_block, _interval, fields(object))
    ]
    return np.concatenate(blocks)


def _blocks(
    chunks: Iterable[str],
    source: str,
    tidy_block: Callable[[list[str]], NDArray[Any] | None],
    row: Callable[[list[str]], Any],
    dtype: Any,
) -> Iterator[NDArray[Any]]:
    """Yield each chunk's rows: all at once if it is tidy, and otherwise line by line."""
    lines_before, started = 0, False
    for lines in _line_lists(chunks, source):
        try:
            block = tidy_block(lines) if any(map(str.strip, lines)) else None
        except (ValueError, OverflowError):
            block = None
        if block is None:
            rows: list[Any] = []
            for number, line in enumerate(lines, lines_before + 1):
                try:
                    fields = _fields(line)
                    if fields and (started or rows or not _is_heading(fields)):
                        rows.append(row(fields))
                except (ValueError, csv.Error) as error:
                    raise ValueError(f"{source}, line {number}: {error}") from None
            block = np.array(rows, dtype)
        if block.size:
            started = True
            yield block
        lines_before += len(lines)
    if not started:
        raise ValueError(f"{source} is empty: it has no rows of numbers")


def _line_lists(chunks: Iterable[str], source: str) -> Iterator[list[str]]:
    """Yield the lines that end in each chunk."""
    unfinished = ""
    for chunk in chunks:
        *lines, unfinished = (unfinished + chunk).split("\n")
        yield lines
        if len(unfinished) > _LONGEST_LINE:
            raise ValueError(f"{source} has a very long line, but must have one value a line")
    yield [unfinished]


def _fields(line: str) -> list[str]:
    """Split a line into cells, of which a comment or an empty row has none."""
    line = line.lstrip("\ufeff")
    if _COMMENT.match(line.lstrip()) or not line.strip(" \t\r,;"):
        return []
    splits = [_cells(line, mark) for mark in "\t;," if mark in line]
    splits.append([cell.strip('"') for cell in line.split()])
    return next(filter(_has_positions, splits), splits[0])


def _cells(line: str, separator: str) -> list[str]:
    cells = [cell.strip() for cell in next(csv.reader([line.lstrip()], delimiter=separator))]
    # Empty cells at the end are padding, except a bedGraph's missing value.
    while cells and not cells[-1] and not (len(cells) == 4 and cells[2]):
        cells.pop()
    return cells


def _is_number(text: str) -> bool:
    try:
        _number(text)
    except ValueError:
        return False
    return True


def _has_positions(fields: list[str]) -> bool:
    return len(fields) >= 3 and all(map(_POSITION.fullmatch, fields[1:3]))


def _is_heading(fields: list[str]) -> bool:
    """Tell a title or a header from a row of data, even a faulty one."""
    if fields[0] in ("fixedStep", "variableStep"):
        raise ValueError("this is a wiggle file; convert it to bedGraph")
    if _has_positions(fields) or _STARTS_LIKE_NUMBER.match(fields[0]):
        return False
    return len(fields) > 1 or not (_is_number(fields[0]) or _FAULTY_CELL.fullmatch(fields[0]))


def _format(head: str, source: str) -> Format:
    """Go by the first line that belongs to one of the formats."""
    has_numbers = False
    for line in head.splitlines():
        if line.lstrip("\ufeff \t").startswith((">", "@")):
            return "fasta"
        fields = _fields(line)
        if _has_positions(fields):
            return "bedgraph"
        if len(fields) == 1 and _is_number(fields[0]):
            return "numbers"
        has_numbers |= bool(_STARTS_LIKE_NUMBER.match(line))
    if has_numbers:
        return "numbers"  # Its reader will say what is wrong, and on which line.
    if not head.strip():
        raise ValueError(f"{source} is empty")
    raise ValueError(
        f"{source} has no FASTA record (which starts with a line like '>name'), "
        "bedGraph row or column of numbers"
    )


def _number(text: str) -> float:
    if text.lower() in _MISSING:
        return math.nan
    try:
        value = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        remedy = "use a decimal point and no commas" if "," in text else "write NA if it is missing"
        raise ValueError(f"{text[:40]!r} is not a number; {remedy}") from None
    if math.isinf(value):
        raise ValueError(f"{text[:40]!r} is infinite; write NA if it is missing")
    return value


def _interval(fields: list[str]) -> tuple[str, int, int, float]:
    if len(fields) != 4 or not fields[0]:
        raise ValueError(
            f"found {sum(map(bool, fields))} columns, but a bedGraph has 4: "
            "chromosome, start, end and value"
        )
    start, end = _number(fields[1]), _number(fields[2])  # R writes 100000 as 1e+05.
    if not (start.is_integer() and end.is_integer() and 0 <= start < end <= _LAST_POSITION):
        raise ValueError(
            f"start is {fields[1]} and end is {fields[2]}, but they must be whole numbers "
            "with 0 <= start < end"
        )
    return fields[0], int(start), int(end), _number(fields[3])


_PARSERS: dict[Format, Callable[[Iterable[str], str], Any]] = {
    "fasta": parse_fasta,
    "bedgraph": _parse_bedgraph,
    "numbers": _parse_numbers,
}
