"""The table that a scan returns, with what chance alone would have put in it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from randcore._table import Parts, Table, columns_of, counted
from randcore.motifs._bars import draw_bars
from randcore.motifs._motif import SITE
from randcore.motifs._results import FORMATS, ResultArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HIT = np.dtype([("motif", "O"), *SITE.descr, ("p_value", "f8"), ("q_value", "f8")])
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
_MOST_BARS = 30


class Hits(ResultArray):
    """A structured array of matches, in order of sequence, start, motif and strand.

    The fields are `motif`, `sequence`, `start`, `end`, `strand`, `score`, `p_value` and `q_value`.
    Columns, slices and selections of it are plain arrays.
    """

    @property
    def summary(self) -> NDArray[np.void]:
        """By `motif`: `description`, `hits`, `expected`, `threshold` and `best_p_value`."""
        return np.asarray(self._fact("summary"))

    @property
    def expected(self) -> float:
        """The mean number of hits in independent letters, of the same lengths and background.

        Real DNA departs from that, so an excess is no sign of binding: see `motif_enrichment`.
        """
        return float(self.summary["expected"].sum())

    @property
    def background(self) -> dict[str, float]:
        """The letter frequencies behind the scores and p-values."""
        return dict(self._fact("background"))

    def describe(self) -> str:
        """Return the number of hits, the number that chance would give, and the notes."""
        found, expected = counted(int(self.summary["hits"].sum()), "hit"), self.expected
        amount = f"{expected:,.0f}" if expected >= 10 else f"{expected:.2g}"
        lines = [f"{found}, where chance alone would give {amount}", *self.notes]
        if len(self.summary) > 1:
            lines.append(
                "Real sequences exceed chance for many motifs; to see which are enriched, "
                "use rc.motif_enrichment or 'randcore enrich'."
            )
        return "\n".join(lines)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Compare hits with chance, for up to 30 motifs that exceed it most; return the axes."""
        summary = self.summary
        excess = (summary["hits"] - summary["expected"]) / np.sqrt(summary["expected"] + 1)
        shown = summary[np.argsort(-excess, kind="stable")[:_MOST_BARS]]
        labels = shown["motif"] + " " + shown["description"]
        marks = "expected in independent letters", shown["expected"]
        return draw_bars(labels, ("found", shown["hits"]), marks, "hits", ax)

    def _summary(self) -> Parts:
        yield from self.describe().split("\n")
        if len(self):
            yield Table(columns_of(self), FORMATS, noun="hit")
