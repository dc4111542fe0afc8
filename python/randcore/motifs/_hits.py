"""The table that a scan returns, with what chance alone would have put in it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore._display import literal, new_axes, text_table
from randcore.motifs._motif import SITE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HIT = np.dtype(
    [("motif", "O"), *((name, SITE[name]) for name in SITE.names or ()), ("p_value", "f8")]
)
SUMMARY = np.dtype(
    [
        ("motif", "O"),
        ("description", "O"),
        ("hits", "i8"),
        ("expected", "f8"),
        ("threshold", "f8"),
        ("best_p_value", "f8"),
    ]
)
_SHOWN = 10
_MOST_BARS = 30
_LONGEST_LABEL = 32


@dataclass(frozen=True, eq=False)
class Report:
    """What a scan knows beyond its rows; see `Hits`."""

    summary: NDArray[np.void]
    background: dict[str, float]
    notes: tuple[str, ...]


class Hits(np.ndarray[tuple[int], np.dtype[np.void]]):
    """A structured array of matches, in order of sequence, start, motif and strand.

    The fields are `motif`, `sequence`, `start`, `end`, `strand`, `score` and `p_value`. Columns,
    slices and selections of it are plain arrays, and `pandas.DataFrame` takes it as it is.
    """

    _report: Report | None = None

    @property
    def summary(self) -> NDArray[np.void]:
        """By `motif`: `description`, `hits`, `expected`, `threshold` and `best_p_value`."""
        return self._whole_report().summary

    @property
    def expected(self) -> float:
        """The mean number of hits in random sequences of the same lengths and background."""
        return float(self.summary["expected"].sum())

    @property
    def background(self) -> dict[str, float]:
        """The letter frequencies behind the scores and p-values."""
        return self._whole_report().background

    @property
    def notes(self) -> tuple[str, ...]:
        """Thresholds that were out of reach, and sequences that were left out."""
        return self._whole_report().notes

    def describe(self) -> str:
        """Return the number of hits, the number that chance would give, and the notes."""
        count = f"{len(self):,} hit{'s' * (len(self) != 1)}"
        return "\n".join(
            [f"{count}, where chance alone would give {_amount(self.expected)}", *self.notes]
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Compare hits with chance, for up to 30 motifs that exceed it most; return the axes."""
        summary = self.summary
        excess = (summary["hits"] - summary["expected"]) / np.sqrt(summary["expected"] + 1)
        shown = summary[np.argsort(-excess, kind="stable")[:_MOST_BARS]]
        if ax is None:
            (ax,) = new_axes(figsize=(6.4, 1.4 + 0.24 * len(shown)))
        labels = shown["motif"] + " " + shown["description"]
        rows = np.arange(len(shown))
        ax.barh(rows, shown["hits"], height=0.7, label="found")
        ax.plot(shown["expected"], rows, "k|", ms=12, mew=2, label="expected by chance")
        ax.set_yticks(rows, [literal(label.strip()[:_LONGEST_LABEL]) for label in labels])
        ax.set(xlabel="hits", xlim=(0, None), ylim=(len(shown) - 0.4, -0.6))
        ax.locator_params(axis="x", integer=True)
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
        return ax

    def _whole_report(self) -> Report:
        if self._report is None:
            raise AttributeError("only the whole result of a scan has a summary")
        return self._report

    def __array_finalize__(self, source: Any) -> None:
        # A sorted copy has the same rows, so the report still holds.
        if isinstance(source, Hits) and (source.shape, source.dtype) == (self.shape, self.dtype):
            self._report = source._report

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return with_report, (np.asarray(self), self._report)

    def __repr__(self) -> str:
        if self._report is None:
            return repr(np.asarray(self))
        lines = [self.describe()]
        if len(self):
            lines.append(text_table(HIT.names or (), map(format_hit, self[:_SHOWN].tolist())))
        if len(self) > _SHOWN:
            lines.append(f"... and {len(self) - _SHOWN:,} more")
        return "\n".join(lines)

    __str__ = __repr__


def with_report(table: NDArray[np.void], report: Report | None) -> Hits:
    """Return `table` as `Hits`. Pickles name this function."""
    hits = table.view(Hits)
    hits._report = report
    return hits


def format_hit(hit: tuple[Any, ...]) -> list[str]:
    """Return a row's cells as text."""
    motif, sequence, start, end, strand, score, p_value = hit
    return [motif, sequence, str(start), str(end), strand, f"{score:.2f}", f"{p_value:.3g}"]


def _amount(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"
