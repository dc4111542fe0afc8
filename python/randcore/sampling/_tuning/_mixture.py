"""The mixture of Student-t distributions that stands in for the density."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from randcore import _core
from randcore._model import Floats
from randcore.sampling._modes import Mode
from randcore.sampling._tuning._covariance import Component

_LEAST_WEIGHT = 0.02
_ADDED_WEIGHT = 0.01


@dataclass(frozen=True)
class Mixture:
    """One or more components for each mode. The proposal widens them all by `inflation`."""

    components: tuple[Component, ...]
    weights: Floats
    degrees: int
    inflation: float = 1.0

    @classmethod
    def at(cls, modes: list[Mode]) -> "Mixture":
        """Return the first approximation, from the modes alone."""
        masses = np.exp([mode.log_mass - modes[0].log_mass for mode in modes])
        degrees = 2 * (4 + len(modes[0].point) // 2)
        return cls(tuple(map(Component.at, modes)), _floored(masses), degrees)

    @cached_property
    def factors(self) -> Floats:
        """The square root of each component's scatter matrix, as the C++ proposals take it."""
        return np.array([each.axes.T for each in self.components], order="C")

    @cached_property
    def proposal(self) -> _core.sampling.StudentMixture:
        """The proposal of the jumps."""
        return _core.sampling.StudentMixture(
            self.weights,
            np.array([each.log_volume for each in self.components]),
            np.array([each.centre for each in self.components]),
            self.factors,
            np.array([each.inverse.T for each in self.components], order="C"),
            self.degrees,
            self.inflation,
        )

    def nearest(self, point: Floats) -> Component:
        """Return the component that is likeliest to propose `point`."""
        _, shares, _ = self._expectations(point[None])
        return self.components[int(shares.argmax())]

    def joined(self, component: Component) -> "Mixture":
        """Return the mixture with one more component, of a small weight."""
        weights = np.append((1 - _ADDED_WEIGHT) * self.weights, _ADDED_WEIGHT)
        return replace(self, components=(*self.components, component), weights=weights)

    def refitted(self, points: Floats) -> "Mixture":
        """Take one step of expectation-maximisation, on draws listed chain by chain."""
        return self._maximised(*self._expectations(points))

    def split(self, points: Floats, log_densities: Floats) -> "Mixture":
        """Add a component, on the side of another where the proposal is thinnest."""
        standard, shares, spreads = self._expectations(points)
        log_ratios = log_densities - self.proposal.log_density(points)
        shortfalls = shares * np.exp(log_ratios - log_ratios.max())
        parent = int((shortfalls**2).sum(axis=1).argmax())
        direction = shortfalls[parent] @ standard[parent]
        positions = standard[parent] @ direction / np.linalg.norm(direction)
        taken = shares[parent] * (1 + np.tanh(2 * (positions - 0.5))) / 2
        shares[parent] -= taken
        grown = replace(self, components=(*self.components, self.components[parent]))
        grown = grown._maximised(
            [*standard, standard[parent]],
            np.vstack([shares, taken]),
            np.vstack([spreads, spreads[parent]]),
        )
        return grown.refitted(points).refitted(points)

    def _expectations(self, points: Floats) -> tuple[list[Floats], Floats, Floats]:
        """Return for each component the standardised draws, its shares, and 1 + r^2 / degrees."""
        degrees, dimension = max(self.degrees, 4), points.shape[1]
        standard = [(points - each.centre) @ each.inverse for each in self.components]
        spreads = 1 + np.array([np.einsum("ij,ij->i", rows, rows) for rows in standard]) / degrees
        if len(self.components) == 1:
            return standard, np.ones_like(spreads), spreads
        heights = np.log(self.weights) - [each.log_volume for each in self.components]
        terms = heights[:, None] - (degrees + dimension) / 2 * np.log(spreads)
        shares = np.exp(np.maximum(terms - terms.max(axis=0), -50))
        return standard, shares / shares.sum(axis=0), spreads

    def _maximised(self, standard: list[Floats], shares: Floats, spreads: Floats) -> "Mixture":
        totals = shares.sum(axis=1)
        # A component must not collapse onto the copies of a point where a chain has stuck.
        distinct = shares[:, 1:] @ (spreads[0, 1:] != spreads[0, :-1])
        components = list(self.components)
        for k, rows in enumerate(standard):
            if distinct[k] > 2 * rows.shape[1] + 10:
                components[k] = components[k].refitted(rows, shares[k] / spreads[k])
        return replace(self, components=tuple(components), weights=_floored(totals))


def _floored(masses: Floats) -> Floats:
    weights = np.maximum(masses / masses.sum(), _LEAST_WEIGHT)
    floored: Floats = weights / weights.sum()
    return floored
