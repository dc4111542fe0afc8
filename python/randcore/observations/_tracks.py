"""Tables whose rows have positions."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, sequences
from randcore.observations._labels import as_word
from randcore.observations._observations import Integers, Intervals, Observations
from randcore.observations._series import as_series

_BEDGRAPH = ("chrom", "start", "end", "value")


class Table(NamedTuple):
    """A table's columns by their part. `values` is one column, or with `axis` a matrix."""

    values: Any
    columns: tuple[str, ...] = ()
    weights: Any = None
    chromosomes: Any = None
    starts: Any = None
    ends: Any = None


def table_columns(data: Any) -> dict[str, Any] | None:
    """Return the columns of a data frame, structured array, dict of columns or list of rows."""
    if isinstance(data, Mapping):
        if len(data) < 3 or not all(isinstance(key, str) for key in data):
            return None
        found = sequences.find_headings(data)
        return dict(data) if found.start and (found.chromosome or found.end) else None
    if not isinstance(data, list | tuple):
        return sequences.table_columns(data)
    are_rows = data and all(isinstance(row, list | tuple) and len(row) == 4 for row in data)
    if are_rows and isinstance(data[0][0], str) and isinstance(data[0][1], Real):
        return dict(zip(_BEDGRAPH, map(list, zip(*data, strict=True)), strict=True))
    return None


def pick(columns: dict[str, Any], weights: Any, axis: int | None, argument: str) -> Table:
    """Find the positions, values and weights among a table's columns."""
    rest = dict(columns)
    if isinstance(weights, str):
        weights = rest.pop(_checks.one_of("weights", weights, rest))
    elif "weight" in rest and (
        "value" in rest or (axis is not None and {"start", "position"} & {*rest})
    ):
        own = rest.pop("weight")
        weights = own if weights is None else weights
    found = sequences.find_headings(rest if len(rest) > 1 else ())
    in_order = found.start is None and len(rest) == 4 and axis is None
    if in_order and (found.chromosome or "0" in rest or _is_text(next(iter(rest.values())))):
        rest = dict(zip(_BEDGRAPH, rest.values(), strict=True))
        found = sequences.find_headings(rest)
    places = [None, None, None]
    if found.start is not None:
        chromosome = found.chromosome or found.sample
        # With `axis`, a column of numbers is data wherever it stands.
        chromosome = chromosome or sequences.unnamed_chromosome(
            list(rest),
            found,
            lambda at: _first_cells(rest[at]) if axis is None or _is_text(rest[at]) else [],
        )
        names = [chromosome, found.start, found.end]
        places = [None if name is None else rest.pop(name) for name in names]
        if found.sample in rest and len(set(samples := rest.pop(found.sample))) > 1:
            raise ValueError(
                f"{argument} has {len(set(samples))} samples in the column {found.sample!r}; pass "
                "the rows of one, or give each its own column and pass axis=0"
            )
        if len(rest) > 1:
            keep = found.value if axis is None else None
            rest = {name: at for name, at in rest.items() if name == keep or not _is_text(at)}
    if axis is not None and rest:
        parts = [as_series(f"{argument}[{name!r}]", column) for name, column in rest.items()]
        return Table(np.stack(parts, axis=1), tuple(rest), weights, *places)
    if len(rest) == 1 or (found.start and found.value):
        return Table(rest[found.value or next(iter(rest))], (), weights, *places)
    raise ValueError(
        f"{argument} has the columns {list(columns)}, but a track must have chrom, start, end and "
        "value; for one column, pass it alone or name it 'value', and for several pass axis=0"
    )


def _first_cells(column: Any) -> list[Any]:
    return list(np.asarray(column[:100]).tolist())


def _is_text(column: Any) -> bool:
    return any(isinstance(item, str | bytes) for item in _first_cells(column))


def arrange(rows: Observations, table: Table, argument: str) -> Observations:
    """Sort a table's `rows` by position, with chromosomes in the order in which they first occur.

    Rows at one position keep their order.
    """
    starts = _checks.whole("start", table.starts)
    ends = starts + 1 if table.ends is None else _checks.whole("end", table.ends)
    names: tuple[str, ...] = ("sequence",)
    series = np.zeros(len(starts), np.int64)
    if table.chromosomes is not None:
        names, series = _number_chromosomes(np.asarray(table.chromosomes))
    if not len(series) == len(starts) == len(ends) == len(rows.values):
        raise ValueError(f"{argument} has columns of different lengths")
    # Tables that count from 1 give a probe the same start and end.
    _checks.require("end", ends, ends >= starts, "greater than start")
    ends = np.maximum(ends, starts + 1, out=ends)
    order: Any = slice(None)
    steps = np.diff(series)
    if (steps < 0).any() or ((steps == 0) & (starts[1:] < starts[:-1])).any():
        order = np.lexsort((starts, series))
    return replace(
        rows,
        names=names,
        values=rows.values[order],
        offsets=series[order].searchsorted(np.arange(len(names) + 1)).astype(np.int64),
        single=table.chromosomes is None,
        intervals=Intervals(starts[order], ends[order]),
        weights=None if rows.weights is None else rows.weights[order],
    )


def _number_chromosomes(column: NDArray[Any]) -> tuple[tuple[str, ...], Integers]:
    try:
        runs = np.flatnonzero(np.concatenate([[True], column[1:] != column[:-1], [True]]))
        firsts = column[runs[:-1]].tolist() if len(column) else []
        complete = not any(name is None or name != name for name in firsts)
    except TypeError:  # pandas' NA has no truth value.
        complete = False
    if not complete:
        raise ValueError("a row has no chromosome; drop such rows first")
    numbers: dict[str, int] = {}
    words = (name.decode() if isinstance(name, bytes) else as_word(name) for name in firsts)
    codes = [numbers.setdefault(word, len(numbers)) for word in words]
    return tuple(numbers), np.repeat(codes, np.diff(runs))
