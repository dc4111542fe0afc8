"""The table of a posterior's parameters."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from randcore._stored import public
from randcore._table import Displayed, Parts, Table, columns_of

if TYPE_CHECKING:
    import pandas

_FORMATS = {"sd": ".3g", "mcse": ".2g", "ess": ",.0f", "ess_tail": ",.0f", "rhat": ".3f"}


@public
class Summary(Displayed, np.ndarray[Any, Any]):
    """A structured array, which `pandas.DataFrame` takes, that prints as a table."""

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        whole_rows = isinstance(part, Summary) and part.dtype == self.dtype and part.ndim == 1
        return part.view(np.ndarray) if isinstance(part, Summary) and not whole_rows else part

    def to_frame(self) -> "pandas.DataFrame":
        """Return the table as a DataFrame, indexed by parameter."""
        return Table(columns_of(self)).to_frame("parameter")

    def __str__(self) -> str:
        return repr(self)

    def _parts(self) -> Parts:
        yield self._table(None)

    def _table(self, most_rows: int | None) -> Table:
        columns: dict[str, Any] = columns_of(self)
        digits = list(map(_digits, columns["mean"], columns["sd"]))
        for name in ("mean", "low", "median", "high"):
            columns[name] = [f"{x:.{n}g}" for x, n in zip(columns[name], digits, strict=True)]
        return Table(columns, _FORMATS, most_rows, "parameter")


def _digits(mean: float, sd: float) -> int:
    """Return enough digits to show where the centre lies to a hundredth of the spread."""
    return min(16, 3 + int(math.log10(max(1, abs(mean) / sd)))) if 0 < sd < math.inf else 3
