"""Turns a table of covariates into a design matrix, with treatment contrasts as in R."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from randcore import _checks
from randcore.likelihood._sample import LARGEST, Floats, aligned, unlabelled

INTERCEPT = "intercept"
MOST_COEFFICIENTS = 2000


class Term(NamedTuple):
    """A column of the table: a number, or a factor whose first level is the reference."""

    name: str
    levels: tuple[Any, ...] = ()

    @property
    def names(self) -> list[str]:
        """Its coefficients' names."""
        return (
            [f"{self.name}[{level}]" for level in self.levels[1:]] if self.levels else [self.name]
        )


@dataclass(frozen=True, eq=False)
class Design:
    """A matrix with a row for each observation. If it came from a table, it has an intercept."""

    matrix: Floats
    terms: tuple[Term, ...]
    from_table: bool

    @property
    def names(self) -> list[str]:
        """The name of each column's coefficient."""
        if not self.from_table:
            return [f"coefficients[{i}]" for i in range(self.matrix.shape[1])]
        return [INTERCEPT, *(name for term in self.terms for name in term.names)]

    def like(self, given: Any) -> Floats:
        """Return the matrix of other observations, in this design's columns."""
        if not self.from_table:
            matrix = _matrix(given)
            if matrix.shape[1] != self.matrix.shape[1]:
                raise ValueError(
                    f"design has shape {matrix.shape}, but needs {self.matrix.shape[1]} columns"
                )
            return matrix
        columns = as_columns(given) or {}
        if missing := [term.name for term in self.terms if term.name not in columns]:
            raise ValueError(f"design lacks {missing[0]!r}, but must be a table like the fit's")
        columns = _in_one_order({term.name: columns[term.name] for term in self.terms}, None)
        count = max((np.size(column) for column in columns.values()), default=1)
        columns = {name: c if np.ndim(c) else [c] * count for name, c in columns.items()}
        return _encode(self.terms, columns, _length(given, columns))

    def state(self) -> dict[str, Any]:
        """Return the fields, as built-in types and arrays."""
        terms = [(term.name, term.levels) for term in self.terms]
        return {"matrix": self.matrix, "terms": terms, "from_table": self.from_table}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Design":
        """Rebuild a design from its `state`."""
        return cls(state["matrix"], tuple(Term(*t) for t in state["terms"]), state["from_table"])


def read_design(given: Any, count: int, labels: Any, reference: Mapping[str, Any]) -> Design:
    """Read the design of `count` observations, in the order of their `labels` if both have any."""
    if labels is not None and hasattr(given, "loc"):
        given = aligned("design", given, [labels])
    columns = as_columns(given)
    if columns and isinstance(given, Mapping):
        columns = _in_one_order(columns, labels)
    for name in reference:
        _checks.one_of("a name in reference", name, columns or {})
    rows = len(matrix := _matrix(given)) if columns is None else _length(given, columns, count)
    if rows != count:
        raise ValueError(f"design has {rows} rows, but must have one for each of {count} samples")
    if columns is None:
        design = Design(matrix, (), False)
        _require_few(matrix.shape[1], "")
        return design
    terms = tuple(_term(name, column, reference) for name, column in columns.items())
    widest = max(terms, key=lambda term: len(term.levels), default=Term(""))
    _require_few(sum(len(term.names) for term in terms), f": {widest.name!r} has the most levels")
    return Design(_encode(terms, columns, count), terms, True)


def as_columns(given: Any) -> dict[str, Any] | None:
    """Return the columns of a DataFrame, a Series, a dict or a structured array, or else None."""
    if isinstance(given, Mapping):
        names: Any = list(given)
    elif hasattr(given, "columns"):  # Arrow's columns are the data themselves.
        names = getattr(given, "column_names", given.columns)
    else:
        names = getattr(getattr(given, "dtype", None), "names", None)
    if names is None:
        named = hasattr(given, "name") and hasattr(given, "to_numpy")
        return {str(given.name or "x"): given} if named else None
    if len(set(map(str, names))) < len(names):
        raise ValueError(f"design has the columns {list(names)}, but their names must differ")
    return {str(name): given[name] for name in names}


def _in_one_order(columns: dict[str, Any], labels: Any) -> dict[str, Any]:
    """Put the columns that are Series in the order of `labels`, or else in that of the first."""
    series = {name: column for name, column in columns.items() if hasattr(column, "loc")}
    first = next((column.index for column in series.values()), None)
    if first is not None and (
        labels is None or (unlabelled(labels) and not labels.isin(first).all())
    ):
        labels = first
    return columns | {n: aligned(f"design[{n!r}]", c, [labels]) for n, c in series.items()}


def _length(given: Any, columns: Mapping[str, Any], otherwise: int = 1) -> int:
    shapes = {np.shape(column) for column in columns.values()}
    if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
        raise ValueError(f"design has columns of shapes {shapes}, but they must be of one length")
    return int(shapes.pop()[0]) if shapes else len(given) or otherwise


def _require_few(count: int, hint: str) -> None:
    if count > MOST_COEFFICIENTS:
        raise ValueError(
            f"design needs {count:,} coefficients, but the limit is {MOST_COEFFICIENTS:,}{hint}"
        )


def _matrix(given: Any) -> Floats:
    matrix = _checks.floats("design", given)
    if matrix.ndim != 2 or not matrix.size:
        raise ValueError(
            f"design has shape {matrix.shape}, but must be a matrix with a column for each "
            "coefficient, or a table such as {'x': x}, which gets an intercept"
        )
    _require_finite("design", matrix)
    return matrix.copy()


def _require_finite(name: str, values: Floats) -> None:
    flat = values.ravel()
    with np.errstate(all="ignore"):
        small = flat @ flat <= LARGEST**2
    if not small:
        _checks.require(name, values, abs(values) <= LARGEST, "finite: drop the incomplete rows")


def _term(name: str, column: Any, reference: Mapping[str, Any]) -> Term:
    order = getattr(getattr(column, "dtype", None), "categories", None)
    if order is None or not hasattr(order, "to_list"):
        order = None
        if np.asarray(column).dtype.kind not in "OUS" and name not in reference:
            return Term(name)
    present = dict.fromkeys(cells := np.asarray(column, object).tolist())
    for label in present:
        if label is None or (label == label) is not True or label == "":
            raise ValueError(
                f"design[{name!r}][{[cell is label for cell in cells].index(True)}] is {label!r}, "
                "but must be a level or a number: drop the incomplete rows"
            )
    numeric = all(isinstance(label, Real) for label in present)
    if order is not None:
        levels = [level for level in order.to_list() if level in present]
    elif numeric and name not in reference:
        return Term(name)
    else:
        # R's usual collation ignores case, except that lower case wins a tie.
        levels = sorted(
            present, key=lambda x: x if numeric else (str(x).casefold(), str(x).swapcase())
        )
    if name in reference:
        if reference[name] not in levels:
            raise ValueError(
                f"reference is {reference[name]!r}, but must be a level of {name!r}: "
                f"{levels!r:.200}"
            )
        levels.insert(0, levels.pop(levels.index(reference[name])))
    return Term(name, tuple(levels))


def _encode(terms: tuple[Term, ...], columns: Mapping[str, Any], count: int) -> Floats:
    lines = np.zeros((1 + sum(len(term.names) for term in terms), count))
    lines[0], start = 1, 1
    for term in terms:
        label = f"design[{term.name!r}]"
        if term.levels:
            number = {level: i for i, level in enumerate(term.levels)}
            cells = np.asarray(columns[term.name], object)
            codes = np.array([number.get(cell, -1) for cell in cells.tolist()])
            _checks.require(label, cells, codes >= 0, f"one of {list(term.levels)!r:.200}")
            lines[start + codes[codes > 0] - 1, np.flatnonzero(codes)] = 1
        else:
            lines[start] = _checks.floats(label, columns[term.name])
            _require_finite(label, lines[start])
        start += len(term.names)
    return lines.T
