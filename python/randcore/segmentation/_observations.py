"""The one form that sequences, numbers, labels and tracks all take before they are segmented."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore.sequences import Alphabet

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Intervals(NamedTuple):
    """Where a track's rows lie. Row i holds the values from `firsts[i]`, one every `step` bases."""

    firsts: Integers
    starts: Integers
    ends: Integers
    step: int


@dataclass(frozen=True, eq=False, repr=False)
class Observations:
    """Named series of letters or of numbers, laid end to end in one array.

    ``observations[i]`` is a view of series i, which is ``values[offsets[i]:offsets[i + 1]]``.

    Attributes
    ----------
    model : str
        "categorical", "poisson", "normal_mean" or "normal".
    names : tuple of str
    values : ndarray
        For "categorical", uint8 codes of `labels`, where ``len(labels)`` means missing. Otherwise
        float64, where NaN means missing.
    offsets : ndarray of int64
    single : bool
        Whether one bare series was given.
    labels : tuple of str
        What each code stands for; empty for numbers.
    alphabet : Alphabet or None
        The alphabet, if the data was text.
    intervals : Intervals or None
        The base-pair coordinates, if the data was a track.
    """

    model: str
    names: tuple[str, ...]
    values: NDArray[Any]
    offsets: Integers
    single: bool = False
    labels: tuple[str, ...] = ()
    alphabet: Alphabet | None = None
    intervals: Intervals | None = None

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> NDArray[Any]:
        index = range(len(self))[index]
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"Observations(model={self.model!r}, series={len(self)}, values={self.values.size})"

    def locate(self, begins: Integers, ends: Integers) -> tuple[NDArray[np.intp], Any, Any]:
        """Return the series, start and end coordinate of each non-empty range of `values`."""
        series = self.offsets.searchsorted(begins, side="right") - 1
        if self.intervals is None:
            origins = self.offsets[series]
            return series, begins - origins, ends - origins
        firsts, row_starts, row_ends, step = self.intervals
        first = firsts.searchsorted(begins, side="right") - 1
        last = firsts.searchsorted(ends, side="left") - 1
        inside = row_starts[last] + (ends - firsts[last]) * step
        return (
            series,
            row_starts[first] + (begins - firsts[first]) * step,
            np.where(ends == firsts[last + 1], row_ends[last], inside),
        )


class Present:
    """One series without its missing values, and the way back to their positions."""

    def __init__(self, series: NDArray[Any], letters: int) -> None:
        self.values = series
        # The number of present values before each gap, and of missing ones up to its end.
        self._gaps = self._skipped = None
        highest = series.max(initial=0)
        if highest == letters if letters else np.isnan(highest):
            missing = series == letters if letters else np.isnan(series)
            edges = np.flatnonzero(np.diff(missing, prepend=False, append=False))
            self._skipped = np.concatenate([[0], np.cumsum(edges[1::2] - edges[::2])])
            self._gaps = edges[::2] - self._skipped[:-1]
            self.values = series[~missing]

    def positions(self, indices: Integers) -> Integers:
        """Return where the values at `indices` stood in the whole series."""
        if self._gaps is None or self._skipped is None:
            return indices
        return np.asarray(indices + self._skipped[self._gaps.searchsorted(indices, side="right")])
