"""Cutting a job into pieces that depend on its input, and never on who runs them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import randcore  # It loads the generators only when a job draws.


def split(count: int, size: int) -> list[range]:
    """Cut ``range(count)`` into ranges of `size`, and what is left.

    Examples
    --------
    >>> split(10, 4)
    [range(0, 4), range(4, 8), range(8, 10)]
    """
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def batches(lengths: ArrayLike, size: int) -> list[range]:
    """Group neighbouring items into ranges whose `lengths` add up to at most `size`.

    An item longer than `size` is a range by itself.

    Examples
    --------
    >>> batches([30, 30, 30, 500, 20, 20], 100)
    [range(0, 3), range(3, 4), range(4, 6)]
    """
    ends = np.cumsum(lengths)
    groups, start = [], 0
    while start < len(ends):
        limit = size + (ends[start - 1] if start else 0)
        stop = max(start + 1, int(ends.searchsorted(limit, side="right")))
        groups.append(range(start, stop))
        start = stop
    return groups


class Streams:
    """An independent random stream for each piece of a job.

    It draws 128 bits from `rng`, once. ``streams[i]`` is then a new generator seeded with
    ``SeedSequence(bits, spawn_key=(i,))``. It is small and pickles, so hand it to the task, and
    let each piece make its own generator.
    """

    __iter__ = None  # There is no last stream.

    def __init__(self, rng: Any) -> None:
        # As words, into which SeedSequence would otherwise split the integer for every piece.
        drawn = randcore.random.as_generator(rng).bytes(16)
        self._words = np.frombuffer(drawn, "<u4").astype(np.uint32)

    def __getitem__(self, piece: int) -> "randcore.Generator":
        seed = np.random.SeedSequence(self._words, spawn_key=(piece,))
        return randcore.Generator(randcore.MT19937(seed))
