"""What the tables of hits, of enriched motifs and of similar motifs have in common."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from randcore._stored import State, Stored
from randcore._table import Displayed, Parts, Table, columns_of

if TYPE_CHECKING:
    import pandas

FORMATS = {
    **dict.fromkeys(("start", "end", "offset"), "d"),
    **dict.fromkeys(("p_value", "q_value", "central_p_value"), ".3g"),
    **dict.fromkeys(("share", "control_share"), ".1%"),
    "score": ".2f",
}


class ResultArray(Displayed, Stored, np.ndarray[tuple[int], np.dtype[np.void]]):
    """A structured array that also knows some facts about the whole, and prints as a summary."""

    _facts: State | None = None

    def __new__(cls, rows: NDArray[np.void], **facts: Any) -> Self:
        array = rows.view(cls)
        array._facts = facts or None
        return array

    @property
    def notes(self) -> tuple[str, ...]:
        """What else to know, such as the sequences that were left out."""
        return tuple(self._fact("notes"))

    def to_frame(self) -> "pandas.DataFrame":
        """Return the rows as a pandas DataFrame."""
        return Table(columns_of(self)).to_frame()

    def _summary(self) -> Parts:
        raise NotImplementedError

    def _parts(self) -> Parts:
        return [repr(np.asarray(self))] if self._facts is None else self._summary()

    def _fact(self, name: str) -> Any:
        if self._facts is None:
            raise AttributeError(f"only the whole result, and no part of it, has {name}")
        return self._facts[name]

    def __array_finalize__(self, source: Any) -> None:
        # A sorted copy has the same rows, so the facts still hold.
        if type(source) is type(self) and (source.shape, source.dtype) == (self.shape, self.dtype):
            self._facts = source._facts

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __str__(self) -> str:
        return repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (np.asarray(self),), self.__getstate__()

    def _state(self) -> State:
        return self._facts or {}

    def _restore(self, state: State) -> None:
        self._facts = state or None
