"""Which coefficients are infinite, or undetermined, when a fit's information is singular.

The likelihood rises for ever along a direction that moves only values at an end of their range,
each further towards it (Albert and Anderson 1984). The coefficients that the other values determine
keep their estimates. Of the rest, one is infinite if no such direction does without it.
"""

from typing import Any, NamedTuple

import numpy as np

from randcore.likelihood._regression._basis import Basis
from randcore.likelihood._sample import Floats

_ZERO = 1e-7


class Diagnosis(NamedTuple):
    """What becomes of each coefficient."""

    undetermined: Any
    signs: Any  # -1 or 1 for those of them that are infinite, and otherwise 0
    lost: int  # the directions that missing values alone leave undetermined


def diagnose(basis: Basis, counted: Any, sides: Any, predictor: Floats) -> Diagnosis:
    """Examine one row. `sides` is -1 or 1 for each separated value, and otherwise 0."""
    lengths = np.linalg.norm(basis.to_coefficients, axis=1, keepdims=True)
    coefficients = basis.to_coefficients / np.where(lengths > 0, lengths, 1)
    separated = counted & (sides != 0)
    free = _null_space(basis.directions[:, counted & ~separated].T)
    lost = _null_space(basis.directions[:, counted].T).shape[1] if not counted.all() else 0
    reach, moves = coefficients @ free, basis.directions[:, separated].T @ free
    undetermined = np.linalg.norm(reach, axis=1) > _ZERO
    signs = np.sign(reach @ (predictor[separated] @ moves)) * undetermined
    if free.shape[1] > 1 and separated.any():
        for j in np.flatnonzero(undetermined).tolist():
            signs[j] *= not _separates(moves @ _null_space(reach[j : j + 1]), sides[separated] > 0)
    return Diagnosis(undetermined, signs, lost)


def _null_space(matrix: Floats) -> Floats:
    """Return as columns the directions in which a matrix, of norm at most 1, is 0."""
    _, sizes, directions = np.linalg.svd(np.linalg.qr(matrix, mode="r"))
    null: Floats = directions[np.count_nonzero(sizes > _ZERO) :].T
    return null


def _separates(matrix: Floats, upper: Any) -> bool:
    """Tell whether a logistic regression on these columns predicts every side perfectly."""
    columns, sizes, _ = np.linalg.svd(matrix, full_matrices=False)
    return bool(Basis.of(columns[:, sizes > _ZERO]).fit("binomial", 1.0 * upper[None]).counted == 0)
