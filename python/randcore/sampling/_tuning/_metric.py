"""The metric of Hamiltonian paths: the linear map under which the density is most nearly normal."""

from dataclasses import dataclass

import numpy as np

from randcore._model import Floats

_MOST_DIRECTIONS = 32  # from the draws, and as many from the gradients
_LEAST_RATIO = 2  # A variance within this factor of 1 is not worth a direction.
_RIDGE = 1e-10


@dataclass
class Metric:
    """A scale for each coordinate, and a further stretch along a few orthonormal directions.

    They minimise the Fisher divergence from a standard normal (Seyboldt, Carlson and Carpenter
    2026), which makes the draws and their gradients have the same covariance. On a normal density
    that finds the covariance as soon as the draws span the space, however badly they have mixed.
    """

    scales: Floats
    directions: Floats
    stretches: Floats  # the standard deviation along each direction, less 1

    @classmethod
    def diagonal(cls, scales: Floats) -> "Metric":
        """Return the metric that only rescales."""
        return cls(scales, np.empty((0, len(scales))), np.empty(0))

    def axes(self, most: int) -> Floats:
        """Return up to `most` rows of a square root of the covariance that this stands for."""
        rows = np.eye(min(most, len(self.scales)), len(self.scales))
        rows += rows @ self.directions.T * self.stretches @ self.directions
        return rows * self.scales

    def learn(self, points: Floats, gradients: Floats) -> None:
        """Take in draws and the gradients there, as rows."""
        points, gradients = points - points.mean(axis=0), gradients - gradients.mean(axis=0)
        spread, slope = (np.sqrt(np.einsum("ij,ij->j", a, a)) for a in (points, gradients))
        scales = np.sqrt(spread / slope)
        known = np.isfinite(scales) & (scales > 0)
        # Where the slope is constant, the draws alone give the scale.
        fallback = np.where(spread > 0, spread / np.sqrt(len(points)), self.scales)
        self.scales = np.where(known, scales, fallback)
        self.directions, self.stretches = self.directions[:0], self.stretches[:0]
        if known.all():
            self._learn_directions(points / self.scales, gradients * self.scales)

    def _learn_directions(self, points: Floats, gradients: Floats) -> None:
        count = min(_MOST_DIRECTIONS, len(points) // 8)
        if count == 0:
            return
        basis = np.eye(points.shape[1])
        if len(basis) > 2 * count:
            # Half of the chains suggest directions, and the others say whether those are real.
            half = len(points) // 2
            leading = [_leading(rows[:half], count) for rows in (points, gradients)]
            basis, points, gradients = (
                np.linalg.qr(np.hstack(leading)).Q,
                points[half:],
                gradients[half:],
            )
        spread, slope = (_scatter(rows @ basis) for rows in (points, gradients))
        # The solution of V slope V = spread.
        root, inverse = _powers(slope, 0.5, -0.5)
        (middle,) = _powers(root @ spread @ root, 0.5)
        variances, turns = np.linalg.eigh(inverse @ middle @ inverse)
        if basis.shape[1] < len(basis):  # The directions that are left share one variance.
            spread_left, slope_left = (
                np.vdot(points, points) - spread.trace(),
                np.vdot(gradients, gradients) - slope.trace(),
            )
            rest = np.sqrt(spread_left / slope_left) if min(spread_left, slope_left) > 0 else 1
            self.scales, variances = self.scales * np.sqrt(rest), variances / rest
        kept = np.abs(np.log(variances)) > np.log(_LEAST_RATIO)
        self.directions = np.ascontiguousarray((basis @ turns[:, kept]).T)
        self.stretches = np.sqrt(variances[kept]) - 1


def _leading(rows: Floats, count: int) -> Floats:
    """Return a basis for about the first principal components, by subspace iteration."""
    basis = rows[:: len(rows) // count][:count].T
    for _ in range(3):
        basis = np.linalg.qr(rows.T @ (rows @ basis)).Q
    return basis


def _scatter(rows: Floats) -> Floats:
    scatter: Floats = rows.T @ rows
    scatter += _RIDGE * scatter.diagonal().mean() * np.eye(len(scatter))
    return scatter


def _powers(matrix: Floats, *exponents: float) -> list[Floats]:
    values, vectors = np.linalg.eigh(matrix)
    values = np.maximum(values, 1e-15 * values[-1])
    return [vectors * values**exponent @ vectors.T for exponent in exponents]
