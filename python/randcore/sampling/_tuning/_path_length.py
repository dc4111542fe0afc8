"""How long Hamiltonian paths should be."""

import math
from dataclasses import dataclass

import numpy as np

from randcore._model import Floats

MOST_STEPS = 512


@dataclass
class PathLength:
    """The mean duration of a path, tuned for the slowest parameter's effective draws a gradient.

    A path's squared displacement after each leapfrog step gives each parameter's correlation with
    the start (Pasarica and Gelman 2010), and so the efficiency of every shorter length at once.
    """

    duration: float = math.pi / 2  # a quarter turn, on a normal density with a perfect metric

    def steps(self, step_size: float, reach: float = 1.0) -> tuple[int, int]:
        """Return the fewest and the most leapfrog steps, for `reach` times the duration."""
        fewest, most = _spread(np.array(min(reach * self.duration / step_size, MOST_STEPS)))
        return int(fewest), int(most)

    def learn(self, interval: float, squares: Floats, variances: Floats, cost: float) -> None:
        """Take in the mean squared displacements after 1, 2, ... times `interval`, as rows.

        `cost` is that of a draw besides its gradients, as a duration.
        """
        means = np.arange(1, max(1.25, len(squares) / 1.5), 0.25)
        fewest, most = _spread(means)
        most = np.minimum(most, len(squares))
        sums = np.vstack([0 * variances, np.cumsum(squares / (2 * variances), axis=0)])
        # This is 1 - correlation. Overshooting to below 0 would help means, but not quantiles.
        moved = np.minimum((sums[most] - sums[fewest - 1]).min(axis=1) / (most - fewest + 1), 1)
        efficiencies = moved / (2 - moved) / ((fewest + most) / 2 * interval + cost)
        self.duration = float(means[efficiencies.argmax()] * interval)


def _spread(means: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Vary lengths by half either way, so that no parameter keeps coming full circle."""
    fewest = np.maximum(1, np.ceil(means / 2)).astype(int)
    return fewest, np.maximum(2, np.round(2 * means - fewest)).astype(int)
