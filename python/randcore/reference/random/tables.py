"""Two ways to draw an index with given weights."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from .generator import Generator


class InverseTable:
    """Gives index i when cumulative(i - 1) < U <= cumulative(i)."""

    def __init__(self, weights: Sequence[float]) -> None:
        sums = list(accumulate(map(Fraction, weights)))  # exact, until the division
        self.cumulative = [float(partial / sums[-1]) for partial in sums]

    def quantile(self, u: float) -> int:
        """Return the index for `u`; for 0, the first with any weight."""
        return bisect_left(self.cumulative, u or math.ulp(0))

    def sample(self, rng: Generator) -> int:
        """Draw one index."""
        return self.quantile(rng.positive_random())


class AliasTable:
    """Walker's method: n equal cells, each shared by its own index and at most one other."""

    def __init__(self, weights: Sequence[float], total: float | None = None) -> None:
        n = len(weights)
        total = total or math.fsum(weights)
        self.share = share = [weight / total * n for weight in weights]
        self.alias = list(range(n))
        underfull = deque(i for i in range(n) if share[i] < 1)
        donors = [i for i in range(n) if share[i] >= 1]
        while underfull and donors:
            taker, donor = underfull.popleft(), donors[-1]
            self.alias[taker] = donor
            share[donor] += share[taker] - 1
            if share[donor] < 1:
                underfull.append(donors.pop())

    def sample(self, rng: Generator) -> int:
        """Draw one index: n U picks the cell with its whole part, and a side with the rest."""
        point = len(self.share) * rng.random()
        return self.resolve(int(point), point)

    def resolve(self, cell: int, point: float) -> int:
        """Return what a cell gives at a point between `cell` and `cell + 1`."""
        return cell if point < cell + self.share[cell] else self.alias[cell]
