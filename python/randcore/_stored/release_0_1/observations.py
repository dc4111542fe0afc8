"""The observations of release 0.1, which held a value for each bin and coordinates for each row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import observations
from randcore._stored import State


class Intervals(NamedTuple):
    """Row i holds the values from `firsts[i]`, one every `step` bases."""

    firsts: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    step: int


def upgrade_observations(fields: State) -> State:
    """Give each value its own coordinates."""
    if fields["intervals"] is None:
        return fields
    firsts, row_starts, row_ends, step = fields["intervals"]
    starts = np.repeat(row_starts - firsts[:-1] * step, np.diff(firsts))
    starts += np.arange(len(starts)) * step
    ends = starts + step
    ends[firsts[1:] - 1] = row_ends
    return fields | {"intervals": observations.Intervals(starts, ends)}
