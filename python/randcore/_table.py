"""The one table that results show, as text, as HTML in a notebook, or as a DataFrame."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas

Column: TypeAlias = Sequence[Any] | NDArray[Any]
# A format specification, such as ".2f", or a function from a value to its text.
Format: TypeAlias = str | Callable[[Any], str]

_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of one length. Only the rows that are shown are ever formatted.

    Without an entry in `formats`, integers get separators and reals four significant figures.
    None is an empty cell. Past `most_rows`, a last line counts the rest, each a `noun`.
    """

    columns: Mapping[str, Column]
    formats: Mapping[str, Format] = field(default_factory=dict)
    most_rows: int | None = 10
    noun: str = "row"

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __str__(self) -> str:
        lines = [[name.translate(_CONTROLS) for name in self.columns], *self._cells()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = [[a.ljust(widths[0]), *map(str.rjust, rest, widths[1:])] for a, *rest in lines]
        return "\n".join([*("  ".join(line).rstrip() for line in padded), *self._rest()])

    def html(self) -> str:
        """Return the same rows as an HTML table, with every cell escaped."""

        def row(tag: str, cells: Iterable[str]) -> str:
            return f"<tr>{''.join(_element(tag, cell) for cell in cells)}</tr>"

        body = "".join(row("td", cells) for cells in self._cells())
        table = f"<table><thead>{row('th', self.columns)}</thead><tbody>{body}</tbody></table>"
        return table + "".join(_element("div", line) for line in self._rest())

    def to_frame(self, index: Any = None) -> "pandas.DataFrame":
        """Return every row, unformatted. `index` is a column's name, or the rows' labels."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_frame() needs pandas: pip install pandas") from error
        frame = pandas.DataFrame({name: np.asarray(cells) for name, cells in self.columns.items()})
        if isinstance(index, str):
            return frame.set_index(index)
        return frame if index is None else frame.set_axis(index)

    def _cells(self) -> list[tuple[str, ...]]:
        columns = (
            [_cell(value, self.formats.get(name)) for value in column[: self.most_rows]]
            for name, column in self.columns.items()
        )
        return list(zip(*columns, strict=True))

    def _rest(self) -> list[str]:
        hidden = 0 if self.most_rows is None else len(self) - self.most_rows
        return [f"... and {counted(hidden, f'more {self.noun}')}"] if hidden > 0 else []


Parts: TypeAlias = Iterable[str | Table]


class Displayed:
    """A base for results: `_parts` gives lines and tables, for a terminal and a notebook alike."""

    __slots__ = ()

    def _parts(self) -> Parts:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(map(str, self._parts()))

    def _repr_html_(self) -> str:
        parts = (p.html() if isinstance(p, Table) else _element("div", p) for p in self._parts())
        # The classes keep a notebook from reading names between dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return "1 site" or "2,000 sites"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def columns_of(array: NDArray[np.void]) -> dict[str, NDArray[Any]]:
    """Return the fields of a structured array, as plain arrays."""
    return {name: np.asarray(array)[name] for name in array.dtype.names or ()}


def structured(columns: Mapping[str, NDArray[Any]]) -> NDArray[np.void]:
    """Join columns of one length into a structured array."""
    fields = [(name, column.dtype, column.shape[1:]) for name, column in columns.items()]
    array = np.empty(len(next(iter(columns.values()))), fields)
    for name, column in columns.items():
        array[name] = column
    return array


def _cell(value: Any, form: Format | None) -> str:
    if value is None:
        return ""
    if form is None:
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        form = "," if whole else ".4g" if isinstance(value, float | np.floating) else str
    return (format(value, form) if isinstance(form, str) else form(value)).translate(_CONTROLS)


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>"
