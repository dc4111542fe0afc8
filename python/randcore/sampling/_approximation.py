"""The mixture of Student-t distributions that stands in for the density, and how it is fitted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from randcore import _core
from randcore._model import Floats
from randcore.sampling._modes import Mode, inverse_of

GROUPS = 4  # The draws are fitted in this many parts, whose disagreement measures the noise.
FEW_PARAMETERS = 12  # With more, a few more components do next to nothing for the shape.
_LEAST_WEIGHT = 0.02
_ADDED_WEIGHT = 0.01
_MOST_COMPONENTS = 24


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

    def moved(self, shift: Floats, scatter: Floats) -> "Component":
        """Return the component that has this centre and scatter in the coordinates of t."""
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


@dataclass(frozen=True)
class Approximation:
    """One or more components for each mode. The proposal widens them all by `inflation`."""

    components: tuple[Component, ...]
    weights: Floats
    degrees: int
    inflation: float = 1.0

    @classmethod
    def at(cls, modes: list[Mode]) -> "Approximation":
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

    def joined(self, component: Component) -> "Approximation":
        """Return the mixture with one more component, of a small weight."""
        weights = np.append((1 - _ADDED_WEIGHT) * self.weights, _ADDED_WEIGHT)
        return replace(self, components=(*self.components, component), weights=weights)

    def refitted(self, points: Floats) -> "Approximation":
        """Take one step of expectation-maximisation, on draws listed chain by chain."""
        return self._maximised(*self._expectations(points))

    def refined(self, points: Floats, log_densities: Floats, independent: float) -> "Approximation":
        """Add components while they help, given draws that are worth `independent` ones."""
        dimension = points.shape[1]
        chance = chance_gain(points, independent)
        fit = self
        while dimension <= FEW_PARAMETERS and chance < 0.15 and len(fit.weights) < _MOST_COMPONENTS:
            finer = fit._split(points, log_densities)
            gain = finer.score(points) - fit.score(points)
            closer = fit.mismatch(points, log_densities) - finer.mismatch(points, log_densities)
            # The end of a thin ridge holds few draws, and shows only in how they stick there.
            if not (gain > 2 * chance + 0.02 or (dimension <= 5 and gain > 0 and closer > 0.1)):
                break
            fit = finer
        return fit

    def _split(self, points: Floats, log_densities: Floats) -> "Approximation":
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

    def _maximised(
        self, standard: list[Floats], shares: Floats, spreads: Floats
    ) -> "Approximation":
        totals = shares.sum(axis=1)
        # A component must not collapse onto the copies of a point where a chain has stuck.
        distinct = shares[:, 1:] @ (spreads[0, 1:] != spreads[0, :-1])
        components = list(self.components)
        for k, rows in enumerate(standard):
            if distinct[k] > 2 * rows.shape[1] + 10:
                components[k] = components[k].moved(*_moments(rows, shares[k] / spreads[k]))
        return replace(self, components=tuple(components), weights=_floored(totals))

    def score(self, points: Floats) -> float:
        """Return the proposal's mean log density at the draws."""
        return float(self.proposal.log_density(points).sum()) / len(points)

    def mismatch(self, points: Floats, log_densities: Floats) -> float:
        """Return ln(mean p/q) + ln(mean q/p) over draws, which is 0 for a perfect proposal."""
        log_ratios = log_densities - self.proposal.log_density(points)
        return _log_mean_exp(log_ratios) + _log_mean_exp(-log_ratios)

    def with_best_tails(
        self, points: Floats, log_densities: Floats, most_degrees: int
    ) -> "Approximation":
        """Choose the degrees of freedom and the inflation that minimise the mean of p/q on draws.

        That mean is large where the proposal is too thin, which is where a chain would stick.
        """

        def cost(candidate: Approximation) -> float:
            return _log_mean_exp(log_densities - candidate.proposal.log_density(points))

        widen = 1 + 0.2 / np.sqrt(points.shape[1])
        best = self if self.degrees <= most_degrees else replace(self, degrees=most_degrees)
        least = cost(best)
        for opposites in ([(2, 1), (0.5, 1)], [(1, widen), (1, 1 / widen)]):
            before = best
            for times_degrees, times_inflation in opposites:
                for _ in range(3):
                    degrees = min(max(1, int(best.degrees * times_degrees)), most_degrees)
                    if degrees == best.degrees and times_inflation == 1:
                        break
                    trial = replace(
                        best, degrees=degrees, inflation=best.inflation * times_inflation
                    )
                    if not (found := cost(trial)) < least:
                        break
                    best, least = trial, found
                if best is not before:
                    break
        return best


def chance_gain(points: Floats, independent: float) -> float:
    """Return how far fitting one more component raises the score by chance alone."""
    dimension: int = points.shape[1]
    return (dimension + 1) * (dimension + 2) / 4 / min(independent, len(points))


def _log_mean_exp(values: Floats) -> float:
    largest = values.max()
    return float(largest + np.log(np.exp(values - largest).sum() / len(values)))


def _floored(masses: Floats) -> Floats:
    weights = np.maximum(masses / masses.sum(), _LEAST_WEIGHT)
    floored: Floats = weights / weights.sum()
    return floored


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
