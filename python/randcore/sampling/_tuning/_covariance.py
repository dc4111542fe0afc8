"""Covariance adaptation (Haario, Saksman and Tamminen 2001), shrunk towards the previous fit."""

from dataclasses import dataclass

import numpy as np

from randcore._model import Floats
from randcore.sampling._modes import Mode, inverse_of

GROUPS = 4  # The draws are fitted in this many parts, whose disagreement measures the noise.


@dataclass(frozen=True)
class Component:
    """The distribution of ``centre + t @ axes``, for a spherical Student-t vector t."""

    centre: Floats
    axes: Floats
    inverse: Floats
    log_volume: float

    @classmethod
    def at(cls, mode: Mode) -> "Component":
        """Return the component that matches a mode's normal approximation."""
        return cls(mode.point, mode.axes, inverse_of(mode.axes), mode.log_mass - mode.value)

    def refitted(self, rows: Floats, weights: Floats) -> "Component":
        """Return the component that fits weighted draws, listed chain by chain as values of t."""
        shift, scatter = _moments(rows, weights)
        variances, turns = np.linalg.eigh(scatter)
        widths = np.sqrt(
            np.maximum(variances, max(1e-4 * min(1, variances[-1]), 1e-12 * variances[-1]))
        )
        return Component(
            self.centre + shift @ self.axes,
            widths[:, None] * (turns.T @ self.axes),
            self.inverse @ turns / widths,
            self.log_volume + float(np.log(widths).sum()),
        )


def _moments(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return a weighted mean and covariance, shrunk towards 0 and a multiple of the identity.

    The rows are standardised by the previous fit, so that fit is kept unless the draws show that it
    is wrong. In many dimensions, it would take very many draws to do as well without it.
    """
    dimension = rows.shape[1]
    weights = (GROUPS * weights / weights.sum()).reshape(GROUPS, 1, -1)
    groups = rows.reshape(GROUPS, -1, dimension)
    mean = _shrunk((weights @ groups)[:, 0])
    groups = groups - mean
    scatters = (groups.transpose(0, 2, 1) * weights) @ groups
    variances = np.maximum(np.einsum("gii->gi", scatters), 1e-4)
    size = variances.mean()
    np.einsum("gii->gi", scatters)[:] = 0
    return mean, _shrunk(scatters) + np.diag(size + _shrunk(variances - size))


def _shrunk(estimates: Floats) -> Floats:
    """Average the groups' estimates, and shrink by James and Stein's rule."""
    mean: Floats = estimates.sum(axis=0) / GROUPS
    signal = np.vdot(mean, mean)
    noise = (np.vdot(estimates, estimates) / GROUPS - signal) / (GROUPS - 1)
    return mean * float(1 - noise / signal) if signal > max(noise, 0) else 0 * mean
