"""Aliasing and separation: which coefficients are undetermined, or infinite.

Under separation the likelihood rises for ever along a direction that moves only values at an end of
their range, each further towards it (Albert and Anderson 1984). The coefficients that the other
values determine keep their estimates. Of the rest, one is infinite if no such direction does
without it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from randcore import jobs
from randcore._table import counted
from randcore.likelihood._regression._basis import Basis
from randcore.likelihood._sample import Floats

_ZERO = 1e-7
_MOST_NAMES = 12


class Diagnosis(NamedTuple):
    """What becomes of each coefficient."""

    undetermined: Any
    signs: Any  # -1 or 1 for those of them that are infinite, and otherwise 0
    lost: int  # the directions that missing values alone leave undetermined
    separated: bool

    def reason(self, names: Any) -> str:
        """Name the coefficients concerned."""
        if not self.separated:
            listed = _listed(names[self.undetermined])
            return f"the values that are not missing cannot determine {listed}"
        infinite = self.signs != 0 if self.signs.any() else self.undetermined
        rest = int(self.undetermined.sum() - infinite.sum())
        others = f", which leaves {counted(rest, 'other')} undetermined" if rest else ""
        return (
            "separation: some values are predicted perfectly, so there is no finite estimate of "
            f"{_listed(names[infinite])}{others}"
        )


def aliasing(basis: Basis, matrix: Floats, names: Any) -> str:
    """Say which earlier columns of the basis's matrix make each aliased one."""
    lengths, notes = np.linalg.norm(matrix, axis=0), []
    for i in np.flatnonzero(basis.aliased)[:_MOST_NAMES].tolist():
        shares = abs(basis.to_coefficients @ (basis.directions @ matrix[:, i])) * lengths
        parts = _listed(names[shares > 1e-6 * lengths[i]])
        notes.append(
            f"{names[i]} is {f'aliased with {parts}' if parts else 'all 0'}, and is left out"
        )
    rest = int(basis.aliased.sum()) - len(notes)
    return "; ".join(notes) + (f"; so are {rest:,} more" if rest else "")


def beyond(matrix: Floats, new: Floats) -> Any:
    """Mark the rows of `new` that are no combination of those of `matrix`."""
    basis, lengths = Basis.of(matrix), np.linalg.norm(matrix, axis=0)
    recipes = basis.to_coefficients @ (basis.directions @ matrix[:, basis.aliased])
    misses = abs(new[:, basis.aliased] - new @ recipes)
    sizes = (abs(new) / np.where(lengths > 0, lengths, np.inf)).sum(axis=1, keepdims=True)
    return (misses > _ZERO * sizes * lengths[basis.aliased]).any(axis=1)


def diagnoses(
    basis: Basis, seen: Any, sides: Any, predictors: Floats
) -> Iterator[tuple[list[int], Diagnosis]]:
    """Yield the rows that are alike, with what is wrong with them.

    `seen` marks the values that count, and `sides` is -1 or 1 for one that is separated.
    """
    patterns: dict[bytes, list[int]] = {}
    for row, key in enumerate(np.where(seen, sides, 2).astype(np.int8)):
        patterns.setdefault(key.tobytes(), []).append(row)
    for rows in patterns.values():
        jobs.checkpoint()
        found = _diagnose(basis, seen[rows[0]], sides[rows[0]], predictors[rows[0]])
        if found.undetermined.any():
            yield rows, found


def _listed(names: Any) -> str:
    rest = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {rest:,} more" if rest > 0 else "")


def _diagnose(basis: Basis, seen: Any, sides: Any, predictor: Floats) -> Diagnosis:
    lengths = np.linalg.norm(basis.to_coefficients, axis=1, keepdims=True)
    coefficients = basis.to_coefficients / np.where(lengths > 0, lengths, 1)
    separated = seen & (sides != 0)
    free = _null_space(basis.directions[:, seen & ~separated].T)
    lost = _null_space(basis.directions[:, seen].T).shape[1] if not seen.all() else 0
    reach, moves = coefficients @ free, basis.directions[:, separated].T @ free
    undetermined = np.linalg.norm(reach, axis=1) > _ZERO
    signs = np.sign(reach @ (predictor[separated] @ moves)) * undetermined
    if free.shape[1] > 1 and separated.any():
        for j in np.flatnonzero(undetermined).tolist():
            signs[j] *= not _separates(moves @ _null_space(reach[j : j + 1]), sides[separated] > 0)
    return Diagnosis(undetermined, signs, lost, bool(separated.any()))


def _null_space(matrix: Floats) -> Floats:
    """Return as columns the directions in which a matrix, of norm at most 1, is 0."""
    _, sizes, directions = np.linalg.svd(np.linalg.qr(matrix, mode="r"))
    null: Floats = directions[np.count_nonzero(sizes > _ZERO) :].T
    return null


def _separates(matrix: Floats, upper: Any) -> bool:
    """Tell whether a logistic regression on these columns predicts every side perfectly.

    Its log-likelihood then rises to 0. Otherwise some value's probability is at most a half.
    """
    columns, sizes, _ = np.linalg.svd(matrix, full_matrices=False)
    return bool(Basis.of(columns[:, sizes > _ZERO]).fit("binomial", 1.0 * upper[None]).value > -0.5)
