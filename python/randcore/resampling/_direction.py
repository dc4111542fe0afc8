"""Whether a user's statistic ignores the direction of an effect, as a distance does.

Each design can make data with exactly no effect, such as a sample beside a copy of itself. A signed
statistic moves both up and down from there when the data is rearranged. An unsigned one moves one
way only, and that is the tail in which the evidence lies.
"""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from randcore.random import default_rng, engine_of
from randcore.resampling import _ties
from randcore.resampling._designs import Design
from randcore.resampling._function import UserStatistic
from randcore.resampling._samples import Floats, Samples, select_rows

_MOST_ROWS = 64
_TRIALS = 16


def only_tail(statistic: UserStatistic, design: Design, samples: Samples) -> str | None:
    """Return "greater" or "less" for an unsigned statistic, and None for a signed one."""
    # The rows that vary most often say the most.
    distinct = np.count_nonzero(np.diff(np.sort(samples.arrays[0])), axis=1)
    rows = np.argsort(-distinct, kind="stable")[:_MOST_ROWS]
    arrays, coarseness = select_rows(samples.arrays, rows), _ties.coarseness(samples)[rows]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            up, down = _moves(statistic, design, arrays, coarseness)
            if not (up.any() or down.any()):  # Ties hold it still, as zeros can hold a median.
                up, down = _moves(statistic, design, _untied(arrays), coarseness)
        except Exception:  # The function may be tied to the sizes of the user's samples.
            _refuse_if_symmetric(statistic, design, arrays, coarseness)
            return None
    if up.all(axis=0).any() and not down.any():
        return "greater"
    return "less" if down.all(axis=0).any() and not up.any() else None


def _moves(
    statistic: UserStatistic, design: Design, arrays: Sequence[Floats], coarseness: Floats
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Tell which rearrangements of data without any effect raise the statistic, and lower it."""
    probe, level = design.without_effect(arrays)
    origin = statistic.of_data(level)
    moved, mirrored = _trials(statistic, probe, level)
    margin = _ties.of_function(origin, moved, coarseness)[:, None]
    shifts = np.stack([moved, mirrored]) - origin[:, None]
    return shifts > margin, shifts < -margin


def _untied(arrays: Sequence[Floats]) -> list[Floats]:
    generator, span = default_rng(0), max(np.ptp(array) for array in arrays)
    return [array + span * generator.random(array.shape) for array in arrays]


def _trials(
    statistic: UserStatistic, design: Design, arrays: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """Return the statistic of some rearrangements, and of the same with the effect reversed."""
    with engine_of(default_rng(0)) as engine:
        shuffled = design.apply(arrays, design.next_tile(design.source(engine=engine))[:_TRIALS])
    stacks = [
        np.concatenate([stack, extreme[:, None]], axis=1)
        for stack, extreme in zip(shuffled, design.strongest_effect(arrays), strict=True)
    ]
    mirrored = [stack.copy() for stack in design.mirrored(stacks)]
    return statistic(stacks), statistic(mirrored)


def _refuse_if_symmetric(
    statistic: UserStatistic, design: Design, arrays: Sequence[Floats], coarseness: Floats
) -> None:
    try:
        moved, mirrored = _trials(statistic, design, arrays)
    except Exception:  # It takes no samples but these, and so tells x from y.
        return
    margin = _ties.of_function(moved[:, 0], moved, coarseness)[:, None]
    if (abs(moved - mirrored) <= margin).all() and (abs(moved - moved[:, :1]) > margin).any():
        raise ValueError(
            "statistic ignores the direction of an effect, so only one tail is evidence; give "
            "alternative='greater' if it grows with the effect, or 'less' if it shrinks"
        )
