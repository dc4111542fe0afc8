"""The rows of a delimited file: plain lines as the kernel reads them, and the rest one by one."""

import warnings
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.sequences import _cells
from randcore.sequences._layout import Layout

_LONGEST_LINE = 100_000
_NAMES = ("sequence", "sample")


class Rows:
    """Reads `chunks` of text in a given layout; errors call them `source`.

    Attributes
    ----------
    count : int
    gaps : dict
        By the number of rows above a run of skipped lines: its first line if all are blank, or 0.
    """

    def __init__(self, chunks: Iterable[str], source: str, layout: Layout) -> None:
        self.gaps: dict[int, int] = {}
        self.count = self._lines = self._unplaced = 0
        self._source, self._layout = source, layout
        self._blocks: list[NDArray[np.float64]] = []
        self._names: dict[str, int] = {}
        self._named = [at for part, at in layout.places.items() if part in _NAMES]
        if set(self._named) & set(layout.values.values()):
            raise ValueError(f"{source}: the column that was chosen holds names, not values")
        roles = dict.fromkeys(layout.values.values(), "v")
        roles |= {at: "n" if at in self._named else "p" for at in layout.places.values()}
        if not layout.places and layout.headings:
            roles.setdefault(0, "n")  # Only its label gives a row of totals away.
        self._roles = dict(sorted(roles.items()))
        self._letters = "".join(roles.get(at, "-") for at in range(layout.width))
        # A block has only the columns that are wanted, in the file's order.
        self._slots = {at: slot for slot, at in enumerate(self._roles)}
        for text in _whole_lines(chunks, source):
            self._add(text)
        if self._unplaced and not self.count:
            raise ValueError(f"{source}: every row lacks its chromosome or its position")
        if not self.count:
            raise ValueError(f"{source} is empty: it has no rows of numbers")
        if self._unplaced:
            message = f"{source}: left out {self._unplaced:,} of the rows, which have no position"
            warnings.warn(message, stacklevel=4)

    def values(self) -> NDArray[np.float64]:
        """Return the numbers of a file that has one column."""
        return np.concatenate(self._blocks).ravel()

    def table(self) -> NDArray[np.void]:
        """Return a field for each part of the layout, and give up the rows to make room for it."""
        layout, words, end = self._layout, np.array(list(self._names), str), 0
        fields = [(part, words.dtype if part in _NAMES else "i8") for part in layout.places]
        table = np.empty(self.count, [*fields, *((part, "f8") for part in layout.values)])
        self._blocks.reverse()
        while self._blocks:
            block = self._blocks.pop()
            start, end = end, end + len(block)
            for part, at in (layout.places | layout.values).items():
                cells = block[:, self._slots[at]]
                if at in self._named:
                    same = cells.min() == cells.max()
                    cells = words[int(cells[0])] if same else words[cells.astype(np.intp)]
                table[part][start:end] = cells
        return table

    def _add(self, text: str) -> None:
        cells, names, others = _core.sequences.parse_track(
            text, self._layout.separator, self._letters
        )
        block = cells.reshape(-1, len(self._roles))
        if doubtful := self._doubtful(block, names):
            others = sorted({*others, *doubtful})
        if names and self._named:
            numbers = np.array([0 if self._is_odd(at) else self._number_of(at) for at in names])
            for column in (block[:, self._slots[at]] for at in self._named):
                column[:] = numbers if len(names) == 1 else numbers[column.astype(np.intp)]
        lines = text.split("\n", others[-1] + 1) if others else []
        skipped: list[int] = []
        for index in others:
            number, rows_above = self._lines + index + 1, self.count + index - len(skipped)
            try:
                is_below = number > self._layout.skipped
                row = self._row(lines[index], rows_above == 0) if is_below else None
            except ValueError as error:
                raise ValueError(f"{self._source}, line {number}: {error}") from None
            if row:
                block[index] = row
                continue
            skipped.append(index)
            if rows_above:
                blank = _cells.is_blank(lines[index])
                self.gaps[rows_above] = self.gaps.get(rows_above, number) if blank else 0
        self._lines += len(block)
        self.count += len(block) - len(skipped)
        if len(block) > len(skipped):
            self._blocks.append(np.delete(block, skipped, axis=0) if skipped else block)

    def _is_odd(self, name: str) -> bool:
        return name not in self._names and (_cells.is_total(name) or _cells.is_missing(name))

    def _doubtful(self, block: NDArray[np.float64], names: list[str]) -> list[int]:
        """Return the lines that are plain to the kernel, but may not be rows of data."""
        layout = self._layout
        found = list(range(min(layout.skipped - self._lines, len(block))))
        if "end" in layout.places:
            starts, ends = (block[:, self._slots[layout.places[at]]] for at in ("start", "end"))
            found += np.flatnonzero(ends < starts if layout.headings else ends <= starts).tolist()
        if odd := [number for number, name in enumerate(names) if self._is_odd(name)]:
            slots = [slot for at, slot in self._slots.items() if self._roles[at] == "n"]
            found += np.flatnonzero(np.isin(block[:, slots], odd).any(axis=1)).tolist()
        return found

    def _row(self, line: str, is_first: bool) -> list[float] | None:
        """Return a line's cells, or None if it is skipped."""
        layout = self._layout
        if _cells.is_skipped(line):
            return None
        if layout.headings:
            cells = _cells.split(line, layout.separator)
            is_units = is_first and layout.places and _cells.is_units(cells, layout.width)
            if is_units or _cells.unpadded(cells) == layout.headings:
                return None
        else:
            cells = _cells.guess_split(line)[1]
            if is_first and _cells.is_heading(cells):
                if not layout.places:
                    _cells.refuse_wordy_value(cells)
                return None
        labels = [
            next(filter(None, cells), ""),
            *(cells[at] for at in self._named if at < len(cells)),
        ]
        if layout.width > 1 and any(map(_cells.is_total, labels)):
            return None
        if not len(_cells.unpadded(cells)) <= layout.width <= len(cells):
            raise ValueError(
                f"found {len(_cells.unpadded(cells))} columns, but {_expected(layout)}"
            )
        return self._converted(cells)

    def _converted(self, cells: list[str]) -> list[float] | None:
        layout = self._layout
        places = [at for part, at in layout.places.items() if part != "sample"]
        if any(_cells.is_missing(cells[at]) for at in places):
            if not layout.headings:
                raise ValueError("this row has no chromosome or no position")
            self._unplaced += 1
            return None
        row = {at: _cells.number(cells[at]) for at in layout.values.values()}
        for part, at in layout.places.items():
            cell = cells[at]
            row[at] = self._number_of(cell) if part in _NAMES else _cells.position(part, cell)
        if "end" in layout.places:
            start, end = row[layout.places["start"]], row[layout.places["end"]]
            # Tables that count from 1 give a probe the same start and end.
            if end < start or (end == start and not layout.headings):
                raise ValueError(f"start is {start} and end is {end}, but the end must be greater")
        return [row.get(at, 0) for at in self._roles]

    def _number_of(self, name: str) -> int:
        return self._names.setdefault(name, len(self._names))


def _expected(layout: Layout) -> str:
    if layout.width == 1:
        return "expected one number, with a decimal point and no commas or spaces"
    if layout.headings:
        return f"there are {layout.width} headings"
    if layout.width == 4 and "end" in layout.places:
        return (
            "a bedGraph has 4: chromosome, start, end and value; for another table, give the "
            "number of the values' column with --column, and for peaks name their --genome"
        )
    return f"the first row has {layout.width}"


def _whole_lines(chunks: Iterable[str], source: str) -> Iterator[str]:
    """Yield the text in pieces that end with a line."""
    unfinished = ""
    for chunk in chunks:
        text = unfinished + chunk
        cut = text.rfind("\n") + 1
        yield text[:cut]
        if len(unfinished := text[cut:]) > _LONGEST_LINE:
            raise ValueError(f"{source} has a very long line, but must have one value a line")
    if unfinished:
        yield unfinished + "\n"
