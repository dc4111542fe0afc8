"""One line of a track as people save or type it: a row, a heading, a comment or a mistake."""

import csv
import math
import re

_MISSING = frozenset(("na", "n/a", "#n/a", "nan", "null", ".", ""))
# A spreadsheet's #N/A or #DIV/0! is a cell, and not a comment.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|(track|browser)\s")
_POSITION = re.compile(r"-?\d[\d,.]*([eE]\+?\d+)?")
STARTS_LIKE_NUMBER = re.compile(r"[-+\N{MINUS SIGN}$(<~]?\.?\d")
_FAULTY_CELL = re.compile(r"[-+]?inf(inity)?|#.*|none|missing|n\.?[ad]\.?|[-?]", re.IGNORECASE)
# "about 2" and "roughly 1.5 mg" are remarks on a value, where "sample 2" is a heading.
_WORDY_VALUE = re.compile(
    r"(about|approx\w*|around|roughly|circa|ca|under|over|below|above|\W+)\.? ?-?\.?\d.*"
    r"|\S+ -?\d*\.\d+",
    re.IGNORECASE,
)
_LAST_POSITION = 2**53


def is_blank(line: str) -> bool:
    """Tell whether a line is empty, or a spreadsheet's row of empty cells."""
    return not line.replace(",", "").replace(";", "").strip()


def fields_of(line: str) -> list[str]:
    """Split a line into cells, of which a comment or an empty row has none."""
    line = line.lstrip("\ufeff")
    if _COMMENT.match(line.lstrip()) or is_blank(line):
        return []
    splits = [_cells(line, mark) for mark in "\t;," if mark in line]
    splits.append([cell.strip('"') for cell in line.split()])
    return next(filter(has_positions, splits), splits[0])


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = [cell.strip() for cell in next(csv.reader([line.lstrip()], delimiter=separator))]
    except csv.Error as error:
        raise ValueError(f"cannot be split into cells: {error}") from None
    # Empty cells at the end are padding, except a bedGraph's missing value.
    while cells and not cells[-1] and not (len(cells) == 4 and cells[2]):
        cells.pop()
    return cells


def is_number(text: str) -> bool:
    """Tell whether a cell is a finite number, or marks a missing one."""
    try:
        _number(text)
    except ValueError:
        return False
    return True


def has_positions(fields: list[str]) -> bool:
    """Tell whether the second and third cells look like a start and an end."""
    return len(fields) >= 3 and all(map(_POSITION.fullmatch, fields[1:3]))


def is_heading(fields: list[str], intervals: bool) -> bool:
    """Tell a title or a header from a row of data, even a faulty one."""
    if fields[0] in ("fixedStep", "variableStep"):
        raise ValueError("this is a wiggle file; convert it to bedGraph")
    if has_positions(fields) or STARTS_LIKE_NUMBER.match(fields[0]):
        return False
    if intervals and len(fields) == 4 and is_number(fields[3]):
        return not any(map(_POSITION.fullmatch, fields[1:3]))
    if not intervals and _WORDY_VALUE.fullmatch(text := " ".join(fields)):
        raise ValueError(f"{text[:40]!r} is not a number; if it is a heading, start it with #")
    return len(fields) > 1 or not (is_number(fields[0]) or _FAULTY_CELL.fullmatch(fields[0]))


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


def lone_number(fields: list[str]) -> float:
    """Return the value in a row of one cell."""
    if len(fields) > 1:
        raise ValueError(
            f"found {len(fields)} columns, but expected one number, with a decimal point "
            "and no commas or spaces"
        )
    return _number(fields[0])


def interval(fields: list[str]) -> tuple[str, int, int, float]:
    """Return the name, start, end and value in a row of a bedGraph."""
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
