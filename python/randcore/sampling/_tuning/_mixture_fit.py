"""Adapting the mixture to the draws: its components, their number, and their tails."""

import math
from dataclasses import dataclass, replace

import numpy as np

from randcore._model import Floats
from randcore.sampling._tuning._mixture import Mixture

FEW_PARAMETERS = 12  # With more, a few more components do next to nothing for the shape.
_MOST_COMPONENTS = 24
_MOST_MISMATCH = 0.2  # of a density that counts as nearly normal
_LEAST_GAIN = 0.02  # in mean log density, for a new component
_MOST_CHANCE_GAIN = 0.15  # Draws that are worth less cannot judge a component.


@dataclass
class MixtureFit:
    """A mixture, fitted by expectation-maximisation (Giordani and Kohn 2010).

    The density is `irregular` if one Student-t for each mode does not fit it. It may then have
    tails that the chains have not seen, so the mixture gets heavier tails, and more components.
    """

    mixture: Mixture
    irregular: bool = False
    _split: bool = False

    def learn(self, points: Floats, log_densities: Floats, independent: float) -> None:
        """Take in draws, listed chain by chain, that are worth `independent` independent ones."""
        dimension = points.shape[1]
        mixture = self.mixture.refitted(points)
        if not self._split:
            mixture = _with_best_tails(mixture, points, log_densities, 8 + 2 * dimension)
            self.irregular = _mismatch(mixture, points, log_densities) > _MOST_MISMATCH
        if self.irregular:
            if dimension <= FEW_PARAMETERS:
                mixture = self._refined(mixture, points, log_densities, independent)
            mixture = _with_best_tails(mixture, points, log_densities, 2 + dimension // 3)
        self.mixture = mixture

    def floor(self, points: Floats) -> float:
        """Return the mixture's log density two times as far out as any draw; if irregular, four."""
        doubling: float = (self.mixture.degrees + points.shape[1]) * math.log(2)
        return float(self.mixture.proposal.log_density(points).min()) - doubling * (
            1 + self.irregular
        )

    def _refined(
        self, mixture: Mixture, points: Floats, log_densities: Floats, independent: float
    ) -> Mixture:
        """Add components while each raises the mean log density by twice what chance would."""
        dimension = points.shape[1]
        chance = (dimension + 1) * (dimension + 2) / 4 / min(independent, len(points))
        while chance < _MOST_CHANCE_GAIN and len(mixture.weights) < _MOST_COMPONENTS:
            finer = mixture.split(points, log_densities)
            gains = finer.proposal.log_density(points) - mixture.proposal.log_density(points)
            if not gains.mean() > 2 * chance + _LEAST_GAIN:
                break
            mixture, self._split = finer, True
        return mixture


def _mismatch(mixture: Mixture, points: Floats, log_densities: Floats) -> float:
    """Return ln(mean p/q) + ln(mean q/p) over draws, which is 0 for a perfect proposal."""
    log_ratios = log_densities - mixture.proposal.log_density(points)
    return _log_mean_exp(log_ratios) + _log_mean_exp(-log_ratios)


def _with_best_tails(
    mixture: Mixture, points: Floats, log_densities: Floats, most_degrees: int
) -> Mixture:
    """Choose the degrees of freedom and the inflation that minimise the mean of p/q on draws.

    That mean is large where the proposal is too thin, which is where a chain would stick.
    """

    def cost(candidate: Mixture) -> float:
        return _log_mean_exp(log_densities - candidate.proposal.log_density(points))

    widen = 1 + 0.2 / np.sqrt(points.shape[1])
    best = mixture if mixture.degrees <= most_degrees else replace(mixture, degrees=most_degrees)
    least = cost(best)
    for opposites in ([(2, 1), (0.5, 1)], [(1, widen), (1, 1 / widen)]):
        before = best
        for times_degrees, times_inflation in opposites:
            for _ in range(3):
                degrees = min(max(1, int(best.degrees * times_degrees)), most_degrees)
                if degrees == best.degrees and times_inflation == 1:
                    break
                trial = replace(best, degrees=degrees, inflation=best.inflation * times_inflation)
                if not (found := cost(trial)) < least:
                    break
                best, least = trial, found
            if best is not before:
                break
    return best


def _log_mean_exp(values: Floats) -> float:
    largest = values.max()
    return float(largest + np.log(np.exp(values - largest).sum() / len(values)))
