"""How a track's rows count: as single values, as runs of equal bins, or averaged into bins."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore.observations._observations import Integers, Intervals, Observations, check_length

# Rounding for output can make a few neighbouring runs equal.
_EQUAL_NEIGHBOURS = 0.01
_MOSTLY_DISTINCT = 0.9


def with_runs(data: Observations, intervals: Intervals) -> Observations:
    """Set `repeats` for each chromosome that merges equal neighbouring bins into one row."""
    widths = intervals.ends - intervals.starts
    repeats = np.ones(len(widths), np.int64)
    for index in np.flatnonzero(data.lengths > 1).tolist():
        rows = data.span(index)
        if step := _bin_width(intervals.starts[rows], widths[rows], data.values[rows]):
            repeats[rows] = -(-widths[rows] // step)
    return replace(data, repeats=repeats) if repeats.max() > 1 else data


def _bin_width(starts: Integers, widths: Integers, values: NDArray[Any]) -> int:
    """Return the width of a bin if one chromosome's rows are runs, or else 0.

    Coverage tools write runs: most rows touch, none overlap, and touching rows differ. Besides,
    either zeros cover most of the bases, or values recur and each width is a multiple of the
    narrowest. The chromosome's end may cut the last bin short.
    """
    gaps = np.diff(starts) - widths[:-1]
    if widths.min() == widths.max() or gaps.min() < 0 or 2 * np.count_nonzero(gaps) > len(gaps):
        return 0
    rows = values.reshape(len(values), -1)
    if ((gaps == 0) & (rows[1:] == rows[:-1]).all(axis=1)).sum() > _EQUAL_NEIGHBOURS * len(rows):
        return 0
    step = int(np.gcd.reduce(widths[:-1]))
    if 2 * widths[~rows.any(axis=1)].sum() > widths.sum():
        return step if len(widths) > 2 else int(np.gcd.reduce(widths))
    if step < widths[:-1].min():
        return 0
    is_whole = not (np.floor(rows) < rows).any()
    return step if is_whole or len(np.unique(rows[:, 0])) < _MOSTLY_DISTINCT * len(rows) else 0


def _pieces(counts: Integers) -> tuple[NDArray[np.intp], Integers, Integers]:
    """Cut row i into `counts[i]`. Return each piece's row and rank, and each row's first piece."""
    firsts = np.concatenate([[0], counts.cumsum()])
    check_length("the track, bin by bin,", int(firsts[-1]))
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - firsts[rows], firsts


def expanded(data: Observations, most: int | None = None) -> Observations:
    """Give each bin of a run its own value, or cut each run into at most `most` equal pieces.

    With `most`, memory still follows the rows, and `repeats` tells the bins in each piece.

    Examples
    --------
    >>> from randcore.observations import read
    >>> runs = read([("c", 0, 10, 4), ("c", 10, 60, 0), ("c", 60, 70, 4)])
    >>> runs.repeats.tolist(), expanded(runs).values.tolist()
    ([1, 5, 1], [4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0])
    >>> expanded(runs, 2).repeats.tolist()
    [1, 2, 3, 1]
    """
    if data.repeats is None or data.intervals is None:
        return data
    counts = data.repeats if most is None else np.minimum(data.repeats, most)
    rows, ranks, firsts = _pieces(counts)
    row_starts, row_ends = data.intervals
    steps = -((row_starts - row_ends) // data.repeats)
    # A chromosome's last run may end in a short bin, so it takes the width of the bins before it.
    last = data.offsets[1:][data.lengths > 1] - 1
    before = steps[last - 1]
    fits = -((row_starts - row_ends)[last] // before) == data.repeats[last]
    steps[last[fits]] = before[fits]
    repeats = None
    if (counts < data.repeats).any():
        bins, pieces = data.repeats[rows], counts[rows]
        repeats = (ranks + 1) * bins // pieces
        ranks = ranks * bins // pieces
        repeats -= ranks
    starts = row_starts[rows] + ranks * steps[rows]
    ends = np.roll(starts, -1)
    ends[firsts[1:] - 1] = row_ends
    return replace(
        data,
        values=data.values[rows],
        offsets=firsts[data.offsets],
        intervals=Intervals(starts, ends),
        weights=None if data.weights is None else data.weights[rows],
        repeats=repeats,
    )


def binned(data: Observations, bin_size: int) -> Observations:
    """Average numbers into bins that start at the multiples of `bin_size`.

    Each row counts by its weight and by the bases that it has in the bin. Bins that no row reaches
    are left out, and those inside one row stay together as a run. A bin's weight is the mean of
    its rows'. In a plain series each value is one base.

    Examples
    --------
    >>> from randcore.observations import read
    >>> bins = binned(read([("c", 0, 15, 2.0), ("c", 15, 20, 6.0)]), 10)
    >>> bins.values.tolist(), bins.intervals.ends.tolist()
    ([2.0, 4.0], [10, 20])
    """
    size = _checks.integer("bin_size", bin_size, low=1, high=2**53)
    if data.labels:
        raise ValueError(f"bin_size is {size}, but letters and labels have no average; drop it")
    parts = []
    for rows in map(data.span, np.flatnonzero(data.lengths).tolist()):
        values = data.values[rows]
        weights = np.broadcast_to(1.0, len(values)) if data.weights is None else data.weights[rows]
        if data.intervals is None:
            parts.append(_average_series(values, weights, size))
        else:
            starts, ends = data.intervals.starts[rows], data.intervals.ends[rows]
            parts.append(_average(starts, ends, values, weights, size))
    lengths = np.zeros(len(data) + 1, np.int64)
    lengths[1:][data.lengths > 0] = [len(part[0]) for part in parts]
    starts, ends, repeats, means, weights = map(np.concatenate, zip(*parts, strict=True))
    return replace(
        data,
        values=means,
        offsets=lengths.cumsum(),
        intervals=Intervals(starts, ends),
        weights=None if data.weights is None else weights,
        repeats=repeats if repeats.max() > 1 else None,
    )


def _average_series(
    values: NDArray[Any], weights: NDArray[Any], size: int
) -> tuple[NDArray[Any], ...]:
    """Do as `_average` does, for values of one base each."""
    starts = np.arange(0, len(values), size)
    ends = np.minimum(starts + size, len(values))
    shares = np.where(np.isnan(values.T), 0, weights)
    totals = np.add.reduceat(shares, starts, axis=-1)
    sums = np.add.reduceat(np.multiply(shares, values.T, out=shares, where=shares > 0), starts, -1)
    means = np.ascontiguousarray((sums / np.where(totals > 0, totals, np.nan)).T)
    return (
        starts,
        ends,
        np.ones_like(starts),
        means,
        np.add.reduceat(weights, starts) / (ends - starts),
    )


def _average(
    starts: Integers, ends: Integers, values: NDArray[Any], weights: NDArray[Any], size: int
) -> tuple[NDArray[Any], ...]:
    """Return the starts, ends, repeats, means and weights of one chromosome's bins."""
    lows, highs = starts // size, -(-ends // size)
    # Between two of these edges lies one bin, or a stretch in which no row starts or ends.
    bounds = [lows, lows + 1, highs - 1, highs]
    edges = np.unique(np.concatenate([at[np.diff(at, prepend=-1) != 0] for at in bounds]))
    first = edges.searchsorted(lows)
    rows, ranks, _ = _pieces(edges.searchsorted(highs) - first)
    cells, count = first[rows] + ranks, len(edges) - 1
    lefts, rights = edges[:-1] * size, edges[1:] * size
    bases = np.minimum(ends[rows], rights[cells]) - np.maximum(starts[rows], lefts[cells])
    shares = bases * weights[rows]
    covered = np.bincount(cells, bases, count)
    means = np.full((count, *values.shape[1:]), np.nan)
    for mean, column in zip(np.atleast_2d(means.T), np.atleast_2d(values[rows].T), strict=True):
        present = ~np.isnan(column)
        total = np.bincount(cells, np.where(present, shares, 0), count)
        sums = np.bincount(cells, np.where(present, shares * column, 0), count)
        np.divide(sums, total, out=mean, where=total > 0)
    kept = covered > 0
    return (
        lefts[kept],
        np.minimum(rights, ends.max())[kept],
        np.diff(edges)[kept],
        means[kept],
        np.bincount(cells, shares, count)[kept] / covered[kept],
    )
