"""R's `runif`, `rnorm`, `rexp` and `sample`."""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import NormalDist

from .engines import MT19937
from .tables import AliasTable

LN2 = math.log(2)


class RStream:
    """R after `set.seed(seed)`."""

    def __init__(self, seed: int) -> None:
        self.engine = MT19937(seed, like="r")

    def runif(self) -> float:
        """Draw a uniform."""
        return self.engine.uniform()

    def rnorm(self) -> float:
        """Invert the normal distribution function, at a level made from two uniforms."""
        return NormalDist().inv_cdf((int(2**27 * self.runif()) + self.runif()) / 2**27)

    def rexp(self) -> float:
        """Draw an exponential by Ahrens and Dieter's method, which takes no logarithm."""
        whole, u = 0.0, 2 * self.runif()
        while u <= 1:  # Each leading zero bit adds ln 2.
            whole, u = whole + LN2, 2 * u
        if u - 1 <= LN2:
            return whole + (u - 1)
        least, k, series = self.runif(), 1, LN2
        while u - 1 > series:
            least, k = min(least, self.runif()), k + 1
            series += LN2**k / math.factorial(k)
        return whole + least * LN2

    def sample(
        self, n: int, size: int, replace: bool = False, prob: Sequence[float] | None = None
    ) -> list[int]:
        """Draw from 1 to `n`."""
        if prob is not None:
            return [index + 1 for index in self._weighted(prob, size, replace)]
        if replace:
            return [self._index(n) + 1 for _ in range(size)]
        if n > 10**7 and size <= n / 2:
            distinct: dict[int, None] = {}
            while len(distinct) < size:
                distinct[self._index(n) + 1] = None
            return list(distinct)
        pool, drawn = list(range(1, n + 1)), []
        for _ in range(size):
            place = self._index(len(pool))
            pool[place], pool[-1] = pool[-1], pool[place]
            drawn.append(pool.pop())
        return drawn

    def _index(self, n: int) -> int:
        """Draw just enough bits, 16 from each uniform, until they are below `n`."""
        bits = math.ceil(math.log2(n))
        while True:
            value = 0
            for _ in range(bits // 16 + 1):
                value = 65536 * value + int(65536 * self.runif())
            if (index := value & ((1 << bits) - 1)) < n:
                return index

    def _weighted(self, weights: Sequence[float], size: int, replace: bool) -> list[int]:
        *_, total = accumulate(weights)  # sum() would round better than R does
        p = [weight / total for weight in weights]
        if replace and sum(len(p) * share > 0.1 for share in p) > 200:
            table = AliasTable(weights, total)
            cells = (self._index(len(p)) for _ in range(size))
            return [table.resolve(cell, cell + self.runif()) for cell in cells]
        order, remaining, drawn = _heapsort(p), 1.0, []
        for _ in range(size):
            target = remaining * self.runif()
            sums = accumulate(p[i] for i in order)
            place = next((k for k, partial in enumerate(sums) if target <= partial), -1)
            drawn.append(order[place])
            if not replace:
                remaining -= p[order.pop(place)]
        return drawn


def _heapsort(p: Sequence[float]) -> list[int]:
    """Return the indices from most to least probable, with ties where R's sort leaves them."""
    order = list(range(len(p)))

    def sift_down(parent: int, end: int) -> None:
        while children := order[2 * parent + 1 : min(2 * parent + 3, end)]:
            child = 2 * parent + (2 if p[children[0]] > p[children[-1]] else 1)
            if p[order[parent]] <= p[order[child]]:
                return
            order[parent], order[child] = order[child], order[parent]
            parent = child

    for parent in reversed(range(len(p) // 2)):
        sift_down(parent, len(p))
    for end in reversed(range(1, len(p))):
        order[0], order[end] = order[end], order[0]
        sift_down(0, end)
    return order
