"""The one form that sequences, numbers, labels and tracks all take."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore._stored import Stored, public
from randcore.sequences import Alphabet

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_LONGEST = 2**32 - 2


def check_length(name: str, length: int) -> None:
    """Refuse a series that is too long for the kernels' 32-bit positions."""
    if length > _LONGEST:
        raise ValueError(f"{name} has {length:,} values, but the limit is {_LONGEST:,}; split it")


@public
class Intervals(NamedTuple):
    """The start and end of each value of a track. Starts never fall, but rows may overlap."""

    starts: Integers
    ends: Integers


@dataclass(frozen=True, eq=False, repr=False)
class Observations(Stored):
    """Named series of letters, labels or numbers, laid end to end in one array.

    ``observations[i]`` is a view of series i, which is ``values[offsets[i]:offsets[i + 1]]``.

    Attributes
    ----------
    names : tuple of str
    values : ndarray
        With `labels`, their uint8 codes, where ``len(labels)`` means missing. Otherwise float64,
        where NaN means missing; a matrix with a row for each position if there are `columns`.
    offsets : ndarray of int64
    single : bool
        Whether one bare series was given.
    labels : tuple of str
        What each code stands for; empty for numbers.
    alphabet : Alphabet or None
        The alphabet, if the data was text.
    intervals : Intervals or None
        The coordinates of each value, if the data was a track.
    weights : ndarray of float64 or None
        The user's weight for each value. It is positive wherever the value is not missing.
    repeats : ndarray of int64 or None
        For a track that merges equal neighbours, the number of bins that each value stands for.
    columns : tuple of str
        The names of the columns, if the data was read with `axis`.
    """

    names: tuple[str, ...]
    values: NDArray[Any]
    offsets: Integers
    single: bool = False
    labels: tuple[str, ...] = ()
    alphabet: Alphabet | None = None
    intervals: Intervals | None = None
    weights: Floats | None = None
    repeats: Integers | None = None
    columns: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> NDArray[Any]:
        return self.values[self.span(index)]

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"Observations(kind={self.kind!r}, series={len(self)}, values={len(self.values)})"

    @property
    def kind(self) -> Literal["labels", "counts", "measurements"]:
        """What the values are. Counts are whole numbers from 0 to 2^53; letters are labels."""
        if self.labels:
            return "labels"
        for part in (self.values[:64], self.values):
            if (np.floor(part) < part).any() or (part < 0).any():
                return "measurements"
        return "measurements" if (self.values > 2**53).any() else "counts"

    @property
    def lengths(self) -> Integers:
        """The number of values in each series, missing ones included."""
        return self.offsets[1:] - self.offsets[:-1]

    def span(self, index: int) -> slice:
        """Return the part of `values`, `weights` and `repeats` that is series `index`."""
        index = range(len(self))[index]
        return slice(self.offsets[index], self.offsets[index + 1])

    def present(self) -> NDArray[np.bool_]:
        """Tell which of `values` are not missing."""
        return np.asarray(self.values < len(self.labels) if self.labels else ~np.isnan(self.values))

    def locate(self, begins: Integers, ends: Integers) -> tuple[NDArray[np.intp], Any, Any]:
        """Return the series, start and end coordinate of each non-empty range of `values`.

        Where rows overlap, a range ends at the start of the next row.
        """
        series = self.offsets.searchsorted(begins, side="right") - 1
        if self.intervals is None:
            origins = self.offsets[series]
            return series, begins - origins, ends - origins
        starts, stops = self.intervals.starts[begins], self.intervals.ends[ends - 1]
        following = self.intervals.starts.take(ends, mode="clip")
        stops = np.where(ends < self.offsets[series + 1], np.minimum(stops, following), stops)
        return series, starts, np.maximum(stops, starts + 1)

    def place(self, index: int) -> str:
        """Say where ``values[index]`` lies, for an error message."""
        series, start, _ = self.locate(np.array([index]), np.array([index + 1]))
        return f"position {start[0]}" + ("" if self.single else f" of {self.names[series[0]]!r}")

    def require(self, valid: NDArray[np.bool_], rule: str, argument: str = "data") -> None:
        """Raise a ValueError that names the first of `values` that is not `valid`."""
        if not valid.all():
            row = np.unravel_index(valid.argmin(), valid.shape)[0]
            index = int(self.offsets.searchsorted(row, side="right")) - 1
            name = argument if self.single else f"{argument}[{self.names[index]!r}]"
            _checks.require(name, self[index], valid[self.span(index)], rule)

    def split(self, rows: NDArray[Any], given: Any) -> Any:
        """Cut one row for each value into series, as they were `given`: one, a dict or a list."""
        if self.single:
            return rows
        parts = [rows[begin:end] for begin, end in pairwise(self.offsets.tolist())]
        if self.intervals is not None or hasattr(given, "ngroups"):
            return dict(zip(self.names, parts, strict=True))
        return dict(zip(given.keys(), parts, strict=True)) if hasattr(given, "keys") else parts


class Present:
    """One series without its missing values, and the way back to their positions.

    `letters` is the number of labels, or 0 for numbers. A row of several columns is missing if
    all of them are.
    """

    def __init__(self, series: NDArray[Any], letters: int) -> None:
        self.values, self._series, self._letters = series, series, letters
        # The number of present values before each gap, and of missing ones up to its end.
        self._gaps = self._skipped = None
        highest = series.max(initial=0)
        if highest == letters if letters else np.isnan(highest):
            kept = self.kept
            edges = np.flatnonzero(np.diff(kept, prepend=True, append=True))
            self._skipped = np.concatenate([[0], np.cumsum(edges[1::2] - edges[::2])])
            self._gaps = edges[::2] - self._skipped[:-1]
            self.values = series[kept]

    @property
    def kept(self) -> NDArray[np.bool_]:
        """Which rows are in `values`. It is not stored, since a chromosome's would be large."""
        series = self._series
        kept = series < self._letters if self._letters else ~np.isnan(series)
        return np.asarray(kept.any(axis=1) if kept.ndim > 1 else kept)

    def positions(self, indices: Integers) -> Integers:
        """Return where the values at `indices` stood in the whole series."""
        if self._gaps is None or self._skipped is None:
            return indices
        return np.asarray(indices + self._skipped[self._gaps.searchsorted(indices, side="right")])
