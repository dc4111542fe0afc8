"""From an engine's uniforms and words to the common distributions."""

import math
from collections.abc import Sequence
from typing import TypeVar

from .engines import LCG, MT19937

Item = TypeVar("Item")


class Generator:
    """Draws one value a call."""

    def __init__(self, engine: LCG | MT19937) -> None:
        self.engine = engine
        self.spare_normal: float | None = None

    def random(self) -> float:
        """Return U in [0, 1)."""
        return self.engine.uniform()

    def positive_random(self) -> float:
        """Return U in (0, 1], by reading 0 as 1."""
        return self.random() or 1.0

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """Stretch U, but stay below `high`."""
        return min(low + (high - low) * self.random(), math.nextafter(high, low))

    def exponential(self, scale: float = 1.0) -> float:
        """Invert the distribution function."""
        return -scale * math.log(self.positive_random())

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        """Make two normals by the Box-Muller method, and keep the second for the next call."""
        if self.spare_normal is None:
            radius = math.sqrt(-2 * math.log(self.positive_random()))
            angle = 2 * math.pi * self.random()
            z, self.spare_normal = radius * math.cos(angle), radius * math.sin(angle)
        else:
            z, self.spare_normal = self.spare_normal, None
        return loc + scale * z

    def roll(self, sides: int = 6) -> int:
        """Return a face from 1 to `sides`."""
        return math.ceil(sides * self.positive_random())

    def integers(self, low: int, high: int) -> int:
        """Scale a word to the range, by Lemire's method: words that would bias it are redrawn."""
        count = high - low
        limit = 2**32 if count <= 2**32 else 2**64
        while True:
            word = self.engine.word()
            if limit == 2**64:
                word = (word << 32) + self.engine.word()
            value, remainder = divmod(word * count, limit)
            if remainder >= limit % count:
                return low + value

    def choice(self, items: Sequence[Item]) -> Item:
        """Pick any item with the same chance; for weights, see `InverseTable`."""
        return items[self.integers(0, len(items))]
