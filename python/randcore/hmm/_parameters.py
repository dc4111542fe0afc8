"""Checking and re-estimating the arrays that a model is made of."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks

Floats = NDArray[np.float64]
_Model = TypeVar("_Model")

MOST_STATES = 1024
# Fitting takes nothing below this that was not there already. A fitted model therefore calls no
# new sequence impossible, and its chain stays on the kernels' fast path.
LEAST_FITTED = 1e-25
_SUM_TOLERANCE = 1e-6


def frozen(values: Floats) -> Floats:
    """Return a contiguous copy that cannot be written to."""
    copy = np.array(values, order="C")
    copy.flags.writeable = False
    return copy


def unchecked(original: _Model, arrays: dict[str, Floats], **others: Any) -> _Model:
    """Copy a model or its emissions with new fields, which EM has already kept within bounds."""
    copy = object.__new__(type(original))
    vars(copy).update(vars(original), **others)
    for name, array in arrays.items():
        vars(copy)[name] = frozen(array)
    return copy


def by_state(name: str, values: ArrayLike, dimensions: tuple[int, ...]) -> Floats:
    """Return finite `values`, which hold a number, a row or a matrix for each state."""
    array = _checks.floats(name, values)
    if array.ndim not in dimensions or array.size == 0:
        item = "number" if dimensions[0] == 1 else "row"
        raise ValueError(f"{name} has shape {array.shape}, but must hold one {item} for each state")
    if len(array) > MOST_STATES:
        raise ValueError(f"{name} has {len(array)} states, but at most {MOST_STATES} are allowed")
    _checks.require(name, array, np.isfinite(array), "finite")
    return array


def distributions(name: str, values: ArrayLike, dimensions: tuple[int, ...]) -> Floats:
    """Return probabilities whose rows sum to 1, after removing any rounding error."""
    array = by_state(name, values, dimensions)
    _checks.require(name, array, (array >= 0) & (array <= 1 + _SUM_TOLERANCE), "from 0 to 1")
    sums = array.sum(axis=-1, keepdims=True)
    errors = np.abs(sums - 1)
    if errors.max() > _SUM_TOLERANCE:
        row = int(np.argmax(errors > _SUM_TOLERANCE))
        index = ", ".join(map(str, np.unravel_index(row, sums.shape)[:-1]))
        place = f"{name}[{index}]" if index else name
        raise ValueError(
            f"{place} sums to {sums.flat[row]:.9g}, but must sum to 1; divide it by its sum"
        )
    return frozen(array / sums)


def ratios(sums: Floats, weights: Floats, fallback: Floats | float) -> Floats:
    """Return sums / weights, or `fallback` for a state that has next to no weight."""
    seen = weights > 1e-100
    return np.where(seen, sums / np.where(seen, weights, 1), fallback)


def floored(estimates: Floats, previous: Floats) -> Floats:
    """Keep `estimates` from falling to zero, unless they were zero before."""
    return np.maximum(estimates, np.minimum(previous, LEAST_FITTED))


def above_zero(means: Floats) -> Floats:
    """Raise mean counts a little, so that every count is possible."""
    return means + 0.01 * float(np.min(means[means > 0], initial=1))


def frequencies(counts: Floats, previous: Floats) -> Floats:
    """Return the probabilities that best explain each row of expected counts."""
    return floored(ratios(counts, counts.sum(axis=-1, keepdims=True), previous), previous)


def with_stays(transitions: Floats, min_mean_length: float) -> Floats:
    """Lengthen each shorter stay to `min_mean_length`, and keep the odds between its exits.

    Applied to the frequencies of the moves, this is the M step under that constraint.
    """
    if min_mean_length <= 1:
        return transitions
    exits = transitions.copy()
    np.fill_diagonal(exits, 0)
    excess = exits.sum(axis=1) * min_mean_length
    exits = floored(exits / np.maximum(excess, 1)[:, None], exits)
    np.fill_diagonal(exits, np.where(excess > 1, 1 - 1 / min_mean_length, transitions.diagonal()))
    return exits


def stationary(chains: Floats) -> Floats:
    """Return the long-run frequencies of each of several Markov chains, from a uniform start."""
    lazy = (chains + np.eye(chains.shape[-1])) / 2  # Staying put half the time removes any cycle.
    return np.asarray(np.linalg.matrix_power(lazy, 2**20).mean(axis=-2))


def root_offset(origin: Floats, other: Floats) -> Floats:
    """Return the step between two sets of probabilities or rates, in their square roots."""
    return np.asarray(np.sqrt(other) - np.sqrt(origin))


def root_moved(origin: Floats, offset: Floats) -> Floats:
    """Undo `root_offset`. However long the step, nothing turns negative and zeros stay zero."""
    return floored((np.sqrt(origin) + offset) ** 2, origin)


def distributions_moved(origin: Floats, offset: Floats) -> Floats:
    """Do as `root_moved` does, for rows that must sum to 1."""
    return frequencies(root_moved(origin, offset), origin)


def free_count(probabilities: Floats) -> int:
    """Return the number of free parameters in rows that sum to 1 and whose zeros are fixed."""
    return int(np.count_nonzero(probabilities) - probabilities.size // probabilities.shape[-1])
