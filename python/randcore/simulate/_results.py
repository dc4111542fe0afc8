"""What the simulators return."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import jobs
from randcore._display import new_axes
from randcore._stored import Stored
from randcore._table import Displayed, Parts, Table, counted
from randcore.sequences import File, open_output
from randcore.simulate._fastq import Fastq, write

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_ROWS_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class EscapeTimes(Stored, Displayed):
    """The molecules' escapes. NumPy treats it as its `times`.

    Attributes
    ----------
    times : ndarray
    exits : ndarray of shape (n, 3)
        Where each molecule met a pore.
    path, path_times : ndarray
        The first molecule's place (x, y, z) at a few thousand moments, from start to exit.
    pores : ndarray of shape (n_pores, 3)
        Their centres. There are none if the whole wall absorbs.
    radius, pore_radius, diffusion : float
    """

    times: NDArray[np.float64]
    exits: NDArray[np.float64]
    path: NDArray[np.float64]
    path_times: NDArray[np.float64]
    pores: NDArray[np.float64]
    radius: float
    pore_radius: float | None
    diffusion: float

    def mean(self, *args: Any, **options: Any) -> Any:
        """Return the mean time."""
        return self.times.mean(*args, **options)

    @property
    def stderr(self) -> float:
        """The standard error of the mean time; NaN for one molecule."""
        return float(self.times.std(ddof=1)) / math.sqrt(len(self)) if len(self) > 1 else math.nan

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the times and the sample path, or on a given `ax` only the times."""
        if ax is None:
            ax, beside = new_axes(1, 2, figsize=(9, 4))
            self.plot_path(beside)
        ax.hist(self.times, min(50, 1 + math.isqrt(len(self))), color="0.7")
        ax.axvline(self.mean(), color="C3", label=f"mean {self.mean():.3g}")
        ax.set(xlabel="escape time", ylabel="molecules")
        ax.legend(frameon=False)
        return ax

    def plot_path(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the first molecule's path, as seen along the y axis and coloured by time."""
        ax = ax or new_axes()[0]
        from matplotlib.collections import LineCollection
        from matplotlib.patches import Circle

        seen = self.path[:, ::2]
        segments = list(np.stack([seen[:-1], seen[1:]], axis=1))
        lines = LineCollection(segments, array=self.path_times[1:], linewidth=0.5, alpha=0.7)
        ax.add_collection(lines)
        ax.figure.colorbar(lines, ax=ax, label="time", shrink=0.8)
        ax.add_patch(
            Circle(
                (0, 0), self.radius, fill=False, color="C3" if self.pore_radius is None else "0.3"
            )
        )
        if self.pore_radius is not None:
            rims = list(
                _rims(self.pores / self.radius, self.pore_radius / self.radius)[..., ::2]
                * self.radius
            )
            width = max(0.2, 3 / len(rims) ** 0.3)
            ax.add_collection(LineCollection(rims, color="C3", linewidth=width, label="pore"))
        ax.plot(*seen[0], "o", color="white", markeredgecolor="black", label="start")
        ax.plot(*seen[-1], "*", color="black", markersize=9, label="exit")
        ax.set(xlabel="x", ylabel="z", aspect="equal")
        ax.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
        return ax

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.times, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, index: Any) -> Any:
        return self.times[index]

    def _parts(self) -> Parts:
        way_out = (
            "the whole wall"
            if self.pore_radius is None
            else f"{counted(len(self.pores), 'pore')} of radius {self.pore_radius:g}"
        )
        low, median, high = np.quantile(self.times, [0.05, 0.5, 0.95])
        yield (
            f"Escape of {counted(len(self), 'molecule')} through {way_out} "
            f"(nucleus of radius {self.radius:g}, D = {self.diffusion:g})"
        )
        yield f"mean time: {self.mean():.4g} (standard error {self.stderr:.2g})"
        yield f"median: {median:.4g}; 90% lie between {low:.3g} and {high:.3g}"


def _rims(centres: NDArray[np.float64], radius: float) -> NDArray[np.float64]:
    """Return points around each pore of the unit ball."""
    east = np.cross(centres, np.eye(3)[np.abs(centres).argmin(axis=1)])
    east /= np.linalg.norm(east, axis=1, keepdims=True)
    turn = np.linspace(0, 2 * np.pi, 25)[:, None]
    around = np.cos(turn) * east[:, None] + np.sin(turn) * np.cross(centres, east)[:, None]
    return np.asarray(math.sqrt(1 - radius**2) * centres[:, None] + radius * around)


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedReads(Stored, Displayed):
    """Reads, with the truth behind them. If they were streamed to a file, only the totals are here.

    Attributes
    ----------
    names, lengths
        Those of the transcripts.
    expression : ndarray
        Each transcript's true share of the molecules: its TPM, divided by a million.
    counts : ndarray
        The reads that came from each transcript.
    n_errors : int
    error_rates : ndarray
        For each position of a read.
    letters : ndarray of uint8, or None
        A row of ASCII for each read; `sequences` gives them as text.
    origins : structured array, or None
        `truth` in compact form: transcript (its index), start, errors and minus.
    """

    names: tuple[str, ...]
    lengths: NDArray[np.int64]
    expression: NDArray[np.float64]
    counts: NDArray[np.int64]
    n_errors: int
    error_rates: NDArray[np.float64]
    letters: NDArray[np.uint8] | None
    origins: NDArray[np.void] | None

    @property
    def read_length(self) -> int:
        """The letters in each read."""
        return len(self.error_rates)

    @property
    def effective_lengths(self) -> NDArray[np.int64]:
        """The places in each transcript where a read can start."""
        return np.maximum(self.lengths - self.read_length + 1, 0)

    @cached_property
    def sequences(self) -> list[str]:
        """The reads."""
        letters, _ = self._kept()
        return list(map(bytes.decode, letters.view(f"S{self.read_length}").ravel().tolist()))

    @cached_property
    def truth(self) -> NDArray[np.void]:
        """Each read's transcript, start, end, strand and errors, in forward coordinates."""
        _, origins = self._kept()
        columns = {
            "transcript": np.array(self.names, dtype=object)[origins["transcript"]],
            "start": origins["start"],
            "end": origins["start"] + self.read_length,
            "strand": np.where(origins["minus"], "-", "+"),
            "errors": origins["errors"],
        }
        table = np.empty(len(origins), [(name, column.dtype) for name, column in columns.items()])
        for name, column in columns.items():
            table[name] = column
        return table

    def write_fastq(self, output: File) -> None:
        """Write the file that ``output=`` would have written."""
        letters, origins = self._kept()
        fastq = Fastq.of(self.names, self.error_rates)
        with open_output(output, binary=True) as file:
            for piece in jobs.split(len(letters), 1 + 2**20 // self.read_length):
                rows = slice(piece.start, piece.stop)
                write(file, fastq.text(origins[rows], letters[rows], piece.start))

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with a row for each transcript."""
        import pandas as pd

        columns = {
            "length": self.lengths,
            "effective_length": self.effective_lengths,
            "expression": self.expression,
            "count": self.counts,
        }
        return pd.DataFrame(columns, pd.Index(self.names, name="transcript"))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each transcript's reads against the number expected."""
        ax = ax or new_axes()[0]
        weights = self.expression * self.effective_lengths
        expected = len(self) * weights / weights.sum()
        ends = [0, max(1, expected.max())]
        ax.plot(ends, ends, color="0.7")
        ax.plot(expected, self.counts, ".")
        ax.set(xscale="symlog", yscale="symlog", xlabel="reads expected", ylabel="reads drawn")
        return ax

    def __len__(self) -> int:
        return int(self.counts.sum())

    def _parts(self) -> Parts:
        rate = self.n_errors / max(1, len(self) * self.read_length)
        yield (
            f"{counted(len(self), 'read')} of {self.read_length} letters from "
            f"{counted(len(self.names), 'transcript')}, with "
            f"{counted(self.n_errors, 'error')} ({rate:.3%})"
        )
        if short := np.count_nonzero(self.effective_lengths == 0):
            yield f"transcripts shorter than a read, which get none: {short:,}"
        order = np.argsort(-self.counts, kind="stable")
        columns = {
            "transcript": np.array(self.names, dtype=object)[order],
            "length": self.lengths[order],
            "expression": self.expression[order],
            "reads": self.counts[order],
        }
        yield Table(columns, {"expression": ".3g"}, _ROWS_SHOWN, "transcript")

    def _kept(self) -> tuple[NDArray[np.uint8], NDArray[np.void]]:
        if self.letters is None or self.origins is None:
            raise AttributeError(
                "the reads went to output=, where each header gives a read's truth"
            )
        return self.letters, self.origins
