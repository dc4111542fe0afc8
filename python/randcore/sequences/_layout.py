"""Which column of a delimited file holds what, judged from its first lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from randcore.sequences import _cells
from randcore.sequences._columns import Headings, find_headings, mostly_repeat, unnamed_chromosome

_ROWS_JUDGED = 20


@dataclass(frozen=True)
class Layout:
    """How to read a file's rows.

    Attributes
    ----------
    separator : str
    width : int
        The number of cells in a row.
    places, values : dict
        The column of each field: `sequence`, `sample`, `start`, `end` or `position`; and `value`,
        `weight` or several that are named by their headings.
    headings : list of str
        Empty if the file has none.
    skipped : int
        The number of lines down to the headings.
    must_rise : bool
        Whether the positions were taken as such only because they rise.
    """

    separator: str
    width: int
    places: dict[str, int]
    values: dict[str, int]
    headings: list[str] = field(default_factory=list)
    skipped: int = 0
    must_rise: bool = False


NUMBERS = Layout("\t", 1, {}, {"value": 0})
_BED = {"sequence": 0, "start": 1, "end": 2}


def find_layout(head: str, columns: Sequence[str] = (), weight: str | None = None) -> Layout | None:
    """Return the layout of a file that starts with `head`, or None if it has no rows of numbers."""
    lines, title = head.split("\n"), ""
    for index, line in enumerate(lines):
        if not _cells.is_skipped(line):
            separator, cells = _cells.guess_split(line)
            is_row = _cells.has_positions(cells) or all(map(_cells.is_number, cells))
            if is_row and len(cells) == 1 and weight is None:
                _chosen([title or "1"], columns, None)
                return NUMBERS
            if is_row or cells[0] in _cells.WIGGLE:
                return _without_headings(
                    separator, cells, _rows_from(lines, index), columns, weight
                )
            title = " ".join(cells)
        if not _cells.is_blank(line) and (found := _as_header(line, lines, index + 1)):
            return _with_headings(*found, index + 1, columns, weight)
    return NUMBERS if any(map(_cells.STARTS_LIKE_NUMBER.match, lines)) else None


def _rows_from(lines: list[str], first: int) -> Iterator[str]:
    return (line for line in islice(lines, first, None) if not _cells.is_skipped(line))


def _as_header(
    line: str, lines: list[str], following: int
) -> tuple[str, list[str], list[list[str]]] | None:
    """Return the separator, headings and first rows, if `line` names the columns below it."""
    if line.lstrip().startswith(("track ", "browser ")):
        return None
    is_comment = _cells.is_skipped(line)
    for own in _cells.separators(line):
        headings = _cells.unpadded(_cells.split(line.lstrip("\ufeff#"), own))
        found = find_headings(headings)
        is_evident = found.start is not None and (found.chromosome or found.end) is not None
        if len(headings) < 2 or not (is_evident or (not is_comment and _cells.are_words(headings))):
            continue
        below = list(islice(_rows_from(lines, following), _ROWS_JUDGED))
        for separator in (own, *_cells.separators(below[0])) if below and is_evident else (own,):
            rows = [_cells.split(row, separator) for row in below]
            if found.start and rows and _cells.is_units(rows[0], len(headings)):
                rows = rows[1:]
            # The words of a title may match one row by chance.
            judged = rows[: 2 if separator == " " and not is_evident else 1]
            if _fits(headings, judged):
                return separator, headings, rows
            # R's write.table gives the row names no heading. A decimal comma also adds a cell.
            are_named = len({row[0] for row in rows}) == len(rows) > 0
            are_named = are_named and (separator != "," or line[0] == '"')
            if are_named and (is_evident or line[0] == '"') and _fits(["", *headings], judged):
                return separator, ["", *headings], rows
        if is_evident and not is_comment and own != " ":
            return own, headings, []  # The first row is faulty, and its reader will say how.
    return None


def _fits(headings: list[str], rows: list[list[str]]) -> bool:
    return bool(rows) and all(
        len(_cells.unpadded(row)) <= len(headings) <= len(row)
        and any(cell and _cells.is_number(cell) for cell in row)
        and (find_headings(headings).start or sum(map(bool, row)) > 1)
        for row in rows
    )


def _with_headings(
    separator: str,
    headings: list[str],
    rows: list[list[str]],
    skipped: int,
    columns: Sequence[str],
    weight: str | None,
) -> Layout:
    found = find_headings(headings)
    values = _chosen(headings, columns, weight)
    rows = [row for row in rows if len(row) >= len(headings) and not _cells.is_total(row[0])]
    places = _places(headings, found, rows, values)
    rest = [at for at, name in enumerate(headings) if name and at not in places.values()]
    if not places and rest == [0, 1] and 0 not in values.values() and _rises(rows):
        places, rest = {"position": 0}, rest[1:]
    rest = [at for at in rest if at not in values.values()]
    if not columns:
        if len(rest) > 1:
            rest = [
                at for at in rest if 2 * sum(_cells.is_number(row[at]) for row in rows) >= len(rows)
            ]
        if len(rest) != 1 and found.value is None:
            listed = ", ".join(headings[at] for at in rest) or "none"
            raise ValueError(
                f"cannot tell which column holds the values (of numbers there are: {listed:.300}); "
                "name it with --column, or column= in Python"
            )
        values = {"value": _index(found.value, headings) if found.value else rest[0]} | values
    must_rise = "position" in places and found.start is None
    return Layout(separator, len(headings), places, values, headings, skipped, must_rise)


def _places(
    headings: list[str], found: Headings, rows: list[list[str]], values: dict[str, int]
) -> dict[str, int]:
    """Return the columns that say where each row lies."""

    def first_cells(heading: str) -> list[Any]:
        at = headings.index(heading)
        cells = [] if at in values.values() else [row[at] for row in rows]
        return [_cells.number(cell) if _cells.is_number(cell) else cell for cell in cells]

    if found.start:
        chromosome = found.chromosome or unnamed_chromosome(headings, found, first_cells)
        named = {"sample": found.sample, "sequence": chromosome}
        named |= {"start": found.start, "end": found.end}
        if found.end is None:
            named["position"] = named.pop("start")
        return {part: _index(name, headings) for part, name in named.items() if name}
    if len(headings) == 4 and rows and not {0, 1, 2} & {*values.values()} and _are_intervals(rows):
        return dict(_BED)
    # Read as one series, the chromosomes would run together and rows would pass for bases.
    if found.chromosome and not found.chromosome.lower().startswith("seq"):
        raise ValueError(
            f"there is a column {found.chromosome!r}, but none of {', '.join(headings):.300} is "
            "known as a position; call them 'start' and 'end', or 'position'"
        )
    return {}


def _are_intervals(rows: list[list[str]]) -> bool:
    """Tell whether rows start as a bedGraph's do."""
    name, start, end = rows[0][:3]
    if not (start.isdecimal() and end.isdecimal()):
        return False
    return not _cells.is_number(name) or (
        mostly_repeat([row[0] for row in rows]) and _rises(rows, 1) and int(start) < int(end)
    )


def _rises(rows: list[list[str]], column: int = 0) -> bool:
    """Tell whether a column has whole numbers that rise, as years and positions do."""
    numbers = [int(row[column]) for row in rows if row[column].isdecimal()]
    return len(numbers) == len(rows) > 1 and numbers == sorted(set(numbers))


def _without_headings(
    separator: str,
    cells: list[str],
    lines: Iterator[str],
    columns: Sequence[str],
    weight: str | None,
) -> Layout:
    values = _chosen([str(number + 1) for number in range(len(cells))], columns, weight)
    if not _cells.has_positions(cells):
        # With a comma, "1,5" may be one number.
        is_pair = separator != "," and not values
        if values == {"value": 1}:
            is_pair = _rises([_cells.split(at, separator) for at in islice(lines, _ROWS_JUDGED)])
        if len(cells) == 2 and cells[0].isdecimal() and is_pair:
            return Layout(separator, 2, {"position": 0}, {"value": 1}, must_rise=True)
        return Layout(separator, len(cells), {}, values) if columns and len(cells) > 1 else NUMBERS
    if not columns:
        return Layout(separator, max(4, len(cells)) if weight else 4, _BED, {"value": 3} | values)
    if min(values.values()) < 2:
        return Layout(separator, len(cells), {}, values)
    places = {"sequence": 0, "position": 1} if 2 in values.values() else _BED
    return Layout(separator, len(cells), places, values)


def _chosen(headings: list[str], columns: Sequence[str], weight: str | None) -> dict[str, int]:
    """Return the columns that the user has named."""
    indices = [_index(name, headings) for name in columns]
    names = [headings[at].strip("'") or str(at + 1) for at in indices]
    if len(set(names)) < len(names):
        raise ValueError(f"the columns {', '.join(names)} are chosen, but they must differ")
    # In a track, "weight" is the weights.
    names = ["Weight" if name == "weight" else name for name in names]
    chosen = dict(zip(["value"] if len(names) == 1 else names, indices, strict=True))
    return chosen if weight is None else chosen | {"weight": _index(weight, headings)}


def _index(name: str, headings: list[str]) -> int:
    matches = [at for at, heading in enumerate(headings) if heading == name] or [
        at for at, heading in enumerate(headings) if heading.strip("'").lower() == name.lower()
    ]
    if not matches and name.isdecimal() and 1 <= int(name) <= len(headings):
        return int(name) - 1
    if len(matches) != 1:
        listed = ", ".join(filter(None, headings))
        amount = "several columns are" if matches else "no column is"
        raise ValueError(f"{amount} called {name!r}; the columns are {listed:.300}")
    return matches[0]
