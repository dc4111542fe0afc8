"""The cells of one line of a table, as people save or type it."""

import csv
import math
import re
from functools import lru_cache

_MISSING = frozenset(("na", "n/a", "#n/a", "nan", "null", ".", ""))
# GATK starts its tables with the header of a SAM file.
SAM_HEADER = re.compile(r"@(HD|SQ|RG|PG|CO)\t")
# A spreadsheet's #N/A or #DIV/0! is a cell, and not a comment.
_COMMENT = re.compile(rf"#(?!N/A|[A-Z/0]+[!?])|(track|browser)\s|{SAM_HEADER.pattern}")
_POSITION = re.compile(r"-?\d[\d,.]*([eE]\+?\d+)?")
STARTS_LIKE_NUMBER = re.compile(r"[-+\N{MINUS SIGN}$(<~]?\.?\d")
_FAULTY_CELL = re.compile(r"[-+]?inf(inity)?|#.*|none|missing|n\.?[ad]\.?|[-?]", re.IGNORECASE)
# "about 2" and "roughly 1.5 mg" are remarks on a value, where "sample 2" is a heading.
_WORDY_VALUE = re.compile(
    r"(about|approx\w*|around|roughly|circa|ca|under|over|below|above|\W+)\.? ?-?\.?\d.*"
    r"|\S+ -?\d*\.\d+",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"((grand|sub)[ _-]?)?(totals?|sum|average|mean):?", re.IGNORECASE)
WIGGLE = ("fixedStep", "variableStep")
_LAST_POSITION = 2**53
_EXACT_DIGITS = 16


def is_blank(line: str) -> bool:
    """Tell whether a line is empty, or a spreadsheet's row of empty cells."""
    return not line.replace(",", "").replace(";", "").strip()


def is_skipped(line: str) -> bool:
    """Tell whether a line is blank, a comment or a browser's setting."""
    if line[:1].isalnum() and not line.startswith(("track", "browser")):
        return False
    line = line.lstrip("\ufeff")
    return bool(_COMMENT.match(line.lstrip())) or is_blank(line)


@lru_cache
def is_total(cell: str) -> bool:
    """Tell whether a cell labels the summary that a spreadsheet puts under its rows."""
    return bool(_TOTAL.fullmatch(cell))


def split(line: str, separator: str) -> list[str]:
    """Split a line with the csv module. A space as `separator` stands for any white space."""
    line = line.lstrip("\ufeff")
    if separator == " ":
        line = line.replace("\t", " ").strip()
    elif '"' not in line:
        return list(map(str.strip, line.split(separator)))
    try:
        reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
        return [cell.strip() for cell in next(reader)]
    except csv.Error as error:
        raise ValueError(f"cannot be split into cells: {error}") from None


def unpadded(cells: list[str]) -> list[str]:
    """Drop the empty cells at the end."""
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]


def separators(line: str) -> list[str]:
    """Return those that the line could have, likeliest first."""
    return [*(mark for mark in "\t;,|" if mark in line), " "]


def guess_split(line: str) -> tuple[str, list[str]]:
    """Return the separator and cells of a line that has no headings to go by."""
    splits = [(mark, split(line.lstrip(), mark)) for mark in separators(line)]
    placed = [found for found in splits if has_positions(found[1])]
    mark, cells = min(placed, key=lambda found: len(found[1][0]), default=splits[0])
    # Empty cells at the end are padding, except a bedGraph's missing value.
    kept = len(unpadded(cells))
    return mark, cells[: 4 if kept == 3 else max(kept, 1)]


def is_number(text: str) -> bool:
    """Tell whether a cell is a finite number, or marks a missing one."""
    try:
        number(text)
    except ValueError:
        return False
    return True


def is_missing(text: str) -> bool:
    """Tell whether a cell marks a missing value."""
    return text.lower() in _MISSING


def are_words(cells: list[str]) -> bool:
    """Tell whether some cell is filled, and none with a number."""
    filled = [cell for cell in cells if not is_missing(cell)]
    return bool(filled) and not any(map(is_number, filled))


def is_units(cells: list[str], width: int) -> bool:
    """Tell whether the row under the headings gives their units."""
    has_digits = any(re.match(r"\W*\d", cell) for cell in cells)
    return len(cells) == width and are_words(cells) and not has_digits


def has_positions(cells: list[str]) -> bool:
    """Tell whether the second and third cells look like a start and an end."""
    return len(cells) >= 3 and all(map(_POSITION.fullmatch, cells[1:3]))


def is_heading(cells: list[str]) -> bool:
    """Tell a title or a header from a row of data, even a faulty one."""
    if cells[0] in WIGGLE:
        raise ValueError("this is a wiggle file; convert it to bedGraph or bigWig")
    if has_positions(cells) or STARTS_LIKE_NUMBER.match(cells[0]):
        return False
    if len(cells) == 4 and is_number(cells[3]):
        return not any(map(_POSITION.fullmatch, cells[1:3]))
    return len(cells) > 1 or not (is_number(cells[0]) or _FAULTY_CELL.fullmatch(cells[0]))


def refuse_wordy_value(cells: list[str]) -> None:
    """Raise if what stands above a column of numbers is a value with a remark."""
    if _WORDY_VALUE.fullmatch(text := " ".join(cells)):
        raise ValueError(f"{text[:40]!r} is not a number; if it is a heading, start it with #")


def number(text: str) -> float:
    """Return the finite number in a cell, or NaN if it is missing."""
    if is_missing(text):
        return math.nan
    try:
        value = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        remedy = "use a decimal point and no commas" if "," in text else "write NA if it is missing"
        raise ValueError(f"{text[:40]!r} is not a number; {remedy}") from None
    if math.isinf(value):
        raise ValueError(f"{text[:40]!r} is infinite; write NA if it is missing")
    return value


def position(name: str, text: str) -> int:
    """Return the position in a cell. R writes 100000 as 1e+05."""
    if len(text) < _EXACT_DIGITS and text.isdecimal():
        return int(text)
    value = number(text)
    if value >= _LAST_POSITION:
        raise ValueError(f"{name} is {text[:40]}, but must be a whole number below 2**53")
    if not (value.is_integer() and value >= 0):
        remedy = "" if value.is_integer() else "; give it in bases or another smaller unit"
        raise ValueError(
            f"{name} is {text or 'empty'}, but must be a whole number, and not negative{remedy}"
        )
    return int(value)
