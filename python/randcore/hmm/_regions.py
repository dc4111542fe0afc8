"""From a path of states to the result that `segment` returns."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore.hmm._emissions.base import Emissions
from randcore.observations import Observations
from randcore.segments import Segmentation, from_change_points


def describe(
    data: Observations, path: NDArray[Any], emissions: Emissions, log_likelihood: float
) -> Segmentation:
    """Make a segment of each stay in one state that has a value to show for it."""
    present = data.present()
    present = np.asarray(present.any(axis=1)) if data.columns else present
    changes, states = [], []
    for begin, end in pairwise(data.offsets):
        starts, visited = _stays(path[begin:end], present[begin:end])
        changes.append(starts[1:])
        states.append(visited)
    return from_change_points(
        data,
        changes,
        model=emissions._segment_model,
        name=emissions.kind,
        states=states,
        log_likelihood=log_likelihood,
    )


def _stays(path: NDArray[Any], present: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Return the start and the state of each stay."""
    starts = _run_starts(path)
    if not present.any():
        starts = starts[:1]
    elif not present.all():
        # Across a long gap the best path may visit a state only because it is slow to leave.
        starts = starts[np.logical_or.reduceat(present, starts)]
        starts = starts[_run_starts(path[starts])]
    return starts, path[starts]


def _run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return np.flatnonzero(differs)
