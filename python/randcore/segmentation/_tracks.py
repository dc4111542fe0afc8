"""Tables of chromosome, start, end and value."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore.segmentation._observations import Integers, Intervals

_COLUMN_NAMES = (
    ("sequence", "chrom", "#chrom", "chr", "chromosome", "seqnames"),
    ("start", "chromstart"),
    ("end", "chromend", "stop"),
)
# Rows longer than this on average are regions, not runs of equal measurements.
_MOST_BINS_A_ROW = 1000


class Track(NamedTuple):
    """A sorted track, whose i-th row is the table's `order[i]` and holds `bins[i]` values."""

    names: tuple[str, ...]
    order: NDArray[np.intp]
    bins: Integers
    offsets: Integers
    intervals: Intervals


def table_columns(data: Any) -> dict[str, Any] | None:
    """Return the columns of a DataFrame, structured array, dict of columns or list of rows."""
    if isinstance(data, Mapping):
        keys = {str(key).lower() for key in data}
        names = list(data) if all(keys & set(options) for options in _COLUMN_NAMES) else None
    elif isinstance(data, list | tuple):
        if data and all(isinstance(row, list | tuple) and len(row) == 4 for row in data):
            columns = dict(zip("0123", map(list, zip(*data, strict=True)), strict=True))
            return columns if isinstance(data[0][0], str) else None
        return None
    else:
        names = getattr(getattr(data, "dtype", None), "names", getattr(data, "columns", None))
    return None if names is None else {str(name): data[name] for name in names}


def track_columns(columns: dict[str, Any]) -> list[Any]:
    """Pick out the chromosome, start, end and value: by name, or else by their order."""
    rest = {name.lower(): column for name, column in columns.items()}
    found = [next((name for name in options if name in rest), "") for options in _COLUMN_NAMES]
    if all(found):
        places = [rest.pop(name) for name in found]
        if "value" in rest or len(rest) == 1:
            return [*places, rest.get("value", next(iter(rest.values())))]
    elif len(columns) == 4:
        return list(columns.values())
    raise ValueError(
        f"data has the columns {list(columns)}, but a table must have chrom, start, end and value; "
        "to segment one column, pass it alone"
    )


def arrange(chromosomes: Any, starts: Any, ends: Any, values: NDArray[Any]) -> Track:
    """Sort a track's rows by position, with chromosomes in the order in which they first occur."""
    if not len(chromosomes) == len(starts) == len(ends) == len(values):
        raise ValueError("data has columns of different lengths")
    starts, ends = _checks.whole("start", starts), _checks.whole("end", ends)
    _checks.require("end", ends, ends > starts, "greater than start")
    names, series = _number_chromosomes(np.asarray(chromosomes))
    order = np.lexsort((starts, series))
    series, starts, ends = series[order], starts[order], ends[order]
    same = series[1:] == series[:-1]
    if (overlaps := np.flatnonzero(same & (starts[1:] < ends[:-1]))).size:
        row = overlaps[0]
        raise ValueError(
            f"data has overlapping rows on {names[series[row]]}: {starts[row]}-{ends[row]} and "
            f"{starts[row + 1]}-{ends[row + 1]}; give each position one value"
        )
    step = _bin_width(starts, ends, values[order], same)
    bins = -((starts - ends) // step) if step else np.ones(len(starts), np.int64)
    firsts = np.concatenate([[0], bins.cumsum()])
    offsets = firsts[series.searchsorted(np.arange(len(names) + 1))]
    return Track(names, order, bins, offsets, Intervals(firsts, starts, ends, step))


def _number_chromosomes(column: NDArray[Any]) -> tuple[tuple[str, ...], Integers]:
    runs = np.flatnonzero(np.concatenate([[True], column[1:] != column[:-1], [True]]))
    numbers: dict[str, int] = {}
    codes = [numbers.setdefault(name, len(numbers)) for name in column[runs[:-1]].astype(str)]
    return tuple(map(str, numbers)), np.repeat(codes, np.diff(runs))


def _bin_width(starts: Integers, ends: Integers, values: NDArray[Any], same: NDArray[Any]) -> int:
    """Return the width of one bin if the track merges equal neighbours into a row, or else 0.

    Coverage tools write such tracks. Most of their rows touch, and every width is a multiple of
    the narrowest, except where a chromosome's end cuts a bin short. Values recur, but not in
    neighbouring rows, unless rounding for output has made them equal.
    """
    widths = (ends - starts)[:-1][same]
    touching = same & (starts[1:] == ends[:-1])
    if widths.size == 0 or 2 * touching.sum() < widths.size:
        return 0
    step = int(widths.min())
    if (widths % step).any() or (ends - starts).mean() > _MOST_BINS_A_ROW * step:
        return 0
    equal_neighbours = (touching & (values[1:] == values[:-1])).sum()
    recur = len(np.unique(values)) < 0.9 * len(values)
    return step if recur and equal_neighbours <= 0.01 * len(values) else 0
