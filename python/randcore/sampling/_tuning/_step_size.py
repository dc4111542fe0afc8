"""A step size, tuned to a rate of acceptance."""

from dataclasses import dataclass
from statistics import NormalDist

_MOST_GROWTH = 4


@dataclass
class StepSize:
    """On a normal density, steps of size s are accepted at the rate 2 Phi(-c s^order).

    The order is 1 for a random walk (Roberts, Gelman and Gilks 1997), and 2 for the leapfrog
    (Beskos et al. 2013). So one measured rate gives c, and with it the size for the `wanted` rate.
    """

    size: float
    wanted: float
    order: int

    def learn(self, rate: float) -> None:
        """Take in the rate at which steps of the present size were accepted."""
        change = NormalDist().inv_cdf(self.wanted / 2) / NormalDist().inv_cdf(rate / 2)
        # A rate near 0 shows only that the step is far too long.
        self.size *= min(_MOST_GROWTH, change if rate > 0.05 else change**2) ** (1 / self.order)
