"""Orthonormal columns that span a design, and the kernel's fits on them.

In such a basis the normal equations lose no digits to correlated or badly scaled covariates.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.likelihood._sample import Floats

_ALIASED = 1e-11  # the share of a column's length that must be new, as in R's glm
_VALUES_A_PIECE = 2**16


class Fits(NamedTuple):
    """What the kernel finds for each row, or NaN; see `cpp/likelihood/glm.hpp`."""

    estimates: Floats  # the coordinates in the basis, then the dispersion
    covariances: Floats
    summaries: Floats

    @property
    def value(self) -> Floats:
        """The log-likelihood, less that of the saturated model or another constant."""
        return self.summaries[:, 0]

    @property
    def counted(self) -> Floats:
        """The weight of the observations that are not separated."""
        return self.summaries[:, 1]

    @property
    def rank(self) -> Floats:
        """The number of directions that those observations determine."""
        return self.summaries[:, 2]

    @property
    def log_determinant(self) -> Floats:
        """That of the information in those directions."""
        return self.summaries[:, 3]


class Basis(NamedTuple):
    """A row for each direction, and the matrix that turns coordinates into coefficients."""

    padded: Floats
    length: int
    to_coefficients: Floats  # 0 for an aliased column
    aliased: NDArray[np.bool_]

    @property
    def directions(self) -> Floats:
        """The orthonormal rows, without the padding that the kernel needs."""
        return self.padded[:, : self.length]

    @classmethod
    def of(cls, matrix: Floats) -> "Basis":
        """Span the columns of a matrix. One that adds nothing to those before it is aliased."""
        count, size = matrix.shape
        padded = _padded_rows(size, count)
        gram = matrix.T @ matrix
        try:  # Cholesky's method is ten times as fast, but squares the condition number.
            factor = np.linalg.cholesky(gram)
        except np.linalg.LinAlgError:
            factor = np.zeros_like(gram)
        if (factor.diagonal() ** 2 > 1e-8 * gram.diagonal() + 1e-250).all():
            inverse = np.linalg.inv(factor.T)
            np.matmul(inverse.T, matrix.T, out=padded[:, :count])
            return cls(padded, count, inverse, np.zeros(size, bool))
        aliased = _gram_schmidt(matrix, padded[:, :count])
        padded = padded[: size - aliased.sum()]
        inverse = np.zeros((size, len(padded)))
        inverse[~aliased] = np.linalg.inv(np.triu(padded[:, :count] @ matrix[:, ~aliased]))
        return cls(padded, count, inverse, aliased)

    def fit(
        self,
        response: str,
        y: Floats,
        *,
        weights: Any = None,
        offsets: Any = None,
        trials: Any = None,
        starts: Any = None,
        dispersions: Any = 0.0,
        deviance_only: bool = False,
        covariances: bool = False,
        workers: jobs.Workers = 1,
    ) -> Fits:
        """Fit each row of `y` that does not start with NaN. A NaN dispersion is estimated."""
        task = partial(_fit_piece, response, self.padded, deviance_only, covariances)
        tables = (
            y,
            weights,
            offsets,
            trials,
            starts,
            np.full((len(y), 1), np.reshape(dispersions, (-1, 1))),
        )
        step = max(_VALUES_A_PIECE // self.length, 1)
        seconds = 1e-8 * y.size * (len(self.padded) + 4)
        if len(y) <= step or (
            isinstance(workers, int | None) and jobs.thread_count(workers, seconds) == 1
        ):
            return task(tables)
        pieces = [
            tuple(table[start : start + step] if np.ndim(table) == 2 else table for table in tables)
            for start in range(0, len(y), step)
        ]
        found = jobs.run(task, pieces, workers=workers, seconds=seconds, label="regress")
        return Fits(*map(np.concatenate, zip(*found, strict=True)))


def _fit_piece(
    response: str, padded: Floats, deviance_only: bool, covariances: bool, tables: Any
) -> Fits:
    return Fits(*_core.likelihood.glm(response, padded, *tables, deviance_only, covariances))  # type: ignore[call-arg]


def _padded_rows(rows: int, length: int) -> Floats:
    """Return empty rows, padded with zeros, that start on cache lines so that no load spans two."""
    step = _core.likelihood.GLM_PADDING
    width = length + -length % step
    memory = np.empty(rows * width + step)
    start = -memory.ctypes.data // memory.itemsize % step
    padded = memory[start : start + rows * width].reshape(rows, width)
    padded[:, length:] = 0
    return padded


def _gram_schmidt(matrix: Floats, out: Floats) -> NDArray[np.bool_]:
    """Fill the first rows of `out`, and return which columns gave none."""
    aliased, rank = np.ones(matrix.shape[1], bool), 0
    for j, column in enumerate(matrix.T):
        jobs.checkpoint()
        rest = column / (abs(column).max() or 1)
        length = np.linalg.norm(rest)
        for _ in range(2):  # The second pass removes the rounding error of the first.
            rest -= (out[:rank] @ rest) @ out[:rank]
        if (left := np.linalg.norm(rest)) > _ALIASED * length:
            out[rank], aliased[j], rank = rest / left, False, rank + 1
    return aliased
