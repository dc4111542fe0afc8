"""What `segment` and `HMM.segment` return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _display
from randcore.segmentation._observations import Floats, Integers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_SHOWN = 20
_COLUMNS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """Segments, their estimates, and the objective that they maximise.

    `penalty`, `sigma` and `inflation` are None where they do not apply. With several sequences
    each is an array, in the order of `names`, unless all the sequences share one value.

    Attributes
    ----------
    model : str
    names : tuple of str
        The sequences or chromosomes.
    segments : structured array
        `sequence`, `start` and `end` (in base pairs for a track); `state`, from a hidden Markov
        model; the estimates; and `n`, the number of values behind them. The estimates are `gc`
        for DNA, `p` for 1s or heads, or else the `commonest` label, then `freq_A` and so on; or
        `mean` for numbers, with `sd` under the "normal" model.
    change_points : ndarray of int
        For each change, the number of values before it in its own sequence.
    gains : ndarray of float
        The log-likelihood that would be lost without each change, if the others stayed.
    log_likelihood : float
        Over all sequences, in natural logarithms, with no penalty taken off.
    penalty : float
        What each change cost, in log-likelihood.
    sigma : float
        The noise's standard deviation under "normal_mean", and the least allowed under "normal".
    inflation : float
        The factor by which overdispersion and correlation raised the default penalty.
    min_size : int
    alphabet : str or None
        The alphabet's name, if the data was text.
    outliers : structured array
        The `sequence`, `start`, `end` and `value` of each isolated value that was left out.
    overview : dict
        The data averaged over about a thousand windows, for `plot`.
    """

    model: str
    names: tuple[str, ...]
    segments: NDArray[np.void]
    change_points: Integers
    gains: Floats
    log_likelihood: float
    penalty: Any
    sigma: Any
    inflation: Any
    min_size: int
    alphabet: str | None
    outliers: NDArray[np.void]
    overview: dict[str, NDArray[Any]]

    @property
    def n_changes(self) -> int:
        """The number of changes, over all sequences."""
        return len(self.change_points)

    @property
    def changes(self) -> NDArray[np.void]:
        """A table of each change's `sequence`, `position` (the next segment's start) and `gain`."""
        names = self.segments["sequence"]
        after = self.segments[1:][names[1:] == names[:-1]]
        return as_table(
            {"sequence": after["sequence"], "position": after["start"], "gain": self.gains}
        )

    def plot(self, ax: "Axes | None" = None, *, sequence: str | None = None) -> "Axes":
        """Draw the segments over the data, with sequences end to end, or only `sequence`."""
        from randcore.segmentation._plot import draw

        return draw(self, ax, sequence)

    def describe(self) -> str:
        """Name the model, the noise level and the penalty, in two lines."""
        title = _count(len(self.segments), "segment")
        if len(self.names) > 1:
            title += f" in {len(self.names):,} sequences"
        title += f", {self.model} model" + (f" ({self.alphabet})" if self.alphabet else "")
        settings = {
            "penalty": self.penalty,
            "least sigma" if self.model == "normal" else "sigma": self.sigma,
            "noise inflation": self.inflation,
        }
        facts = [f"log-likelihood {self.log_likelihood:.3f}"]
        facts += [f"{name} {_span(value)}" for name, value in settings.items() if value is not None]
        if len(self.outliers):
            facts.append(f"{_count(len(self.outliers), 'outlier')} left out")
        return f"{title}\n{', '.join(facts)}"

    def __repr__(self) -> str:
        return f"{self.describe()}\n{self._table()}"

    def _table(self) -> str:
        fields = list(self.segments.dtype.names or ())
        if len(fields) > _COLUMNS_SHOWN or "p" in fields:
            fields = [field for field in fields if not field.startswith("freq_")]
        shown = self.segments[:_ROWS_SHOWN]
        gains, rows = iter(self.gains), []
        for index, row in enumerate(shown):
            follows = index > 0 and row["sequence"] == shown[index - 1]["sequence"]
            gain = f"{next(gains):.2f}" if follows else ""
            rows.append([*(_cell(row[field]) for field in fields), gain])
        table = _display.text_table([*fields, "gain"], rows)
        hidden = len(self.segments) - len(shown)
        return f"{table}\n... and {hidden:,} more in .segments" if hidden else table


def as_table(columns: dict[str, NDArray[Any]]) -> NDArray[np.void]:
    """Join columns of one length into a structured array."""
    fields = [(name, column.dtype) for name, column in columns.items()]
    table = np.empty(len(columns["sequence"]), fields)
    for name, column in columns.items():
        table[name] = column
    return table


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _span(values: Any) -> str:
    low, high = (f"{value:.4g}" for value in (np.nanmin(values), np.nanmax(values)))
    return low if low == high else f"{low} to {high}"


def _cell(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
