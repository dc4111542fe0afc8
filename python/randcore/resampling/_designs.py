"""What a permutation test rearranges, and how its rearrangements are counted and numbered."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.random import engine_of
from randcore.resampling._samples import Floats

_kernels = _core.resampling
TILE = _kernels.TILE
_TOO_MANY = 2**64


def resamples_a_stream(size: int) -> int:
    """Return about a millisecond's worth of resamples of `size` values, in whole tiles."""
    return TILE * min(max(2**18 // size, 1), 2**11)


@dataclass(frozen=True)
class Design:
    """The rearrangements of `size` values. Number 0 leaves the data as it is."""

    size: int
    calls_per_tile: ClassVar[int] = 1

    def count(self) -> int:
        """Return how many there are, or some huge number if they could never be listed."""
        raise NotImplementedError

    def source(self, number: int = 0, engine: Any = None) -> Any:
        """Return a kernel that lists them from `number` on, or that draws them from `engine`."""
        raise NotImplementedError

    def next_tile(self, source: Any) -> NDArray[Any]:
        """Return 32 of them from `source`, one in each row."""
        return np.ascontiguousarray(source.next().reshape(self.size, TILE).T, dtype=bool)

    def apply(self, arrays: Sequence[Floats], arrangements: NDArray[Any]) -> list[Floats]:
        """Return the rearranged samples, each with shape (rows, arrangements, values)."""
        raise NotImplementedError

    @property
    def per_stream(self) -> int:
        """How many random ones come from one stream."""
        return resamples_a_stream(self.size)

    @contextmanager
    def open(self, number: int, streams: jobs.Streams | None) -> Iterator[Any]:
        """Yield a source that starts at `number`, and is random if there are `streams`.

        Drawing is cheap, so a piece may start in the middle of a stream. A seed therefore gives
        the same rearrangements for every statistic and for any number of rows.
        """
        if streams is None:
            yield self.source(number)
            return
        stream, skipped = divmod(number, self.per_stream)
        with engine_of(streams[stream]) as engine:
            source = self.source(engine=engine)
            source.skip(skipped // TILE * self.calls_per_tile)
            yield source


@dataclass(frozen=True)
class Groups(Design):
    """Deals the pooled values into a group of `chosen` and the rest."""

    chosen: int

    def count(self) -> int:
        smaller = min(self.chosen, self.size - self.chosen)
        return _TOO_MANY if smaller > 64 else math.comb(self.size, smaller)

    def source(self, number: int = 0, engine: Any = None) -> Any:
        labels = np.zeros(self.size, np.uint8)
        place, left = 0, self.chosen
        while number:
            with_this = math.comb(self.size - place - 1, left - 1)
            if number < with_this:
                labels[place] = 1
                left -= 1
            else:
                number -= with_this
            place += 1
        labels[place : place + left] = 1
        return _kernels.Labels(engine, labels, False)

    def apply(self, arrays: Sequence[Floats], arrangements: NDArray[Any]) -> list[Floats]:
        pooled = np.concatenate(arrays, axis=1)
        starts = self.size * np.arange(len(arrangements))[:, None]
        return [
            pooled.take(np.flatnonzero(members).reshape(len(starts), -1) - starts, axis=1)
            for members in (arrangements, ~arrangements)
        ]


@dataclass(frozen=True)
class Pairs(Design):
    """Swaps the members of some pairs, or changes the signs of some values of one sample."""

    def count(self) -> int:
        return 1 << min(self.size, 64)

    def source(self, number: int = 0, engine: Any = None) -> Any:
        labels = np.ones(self.size, np.uint8)
        for bit in range(number.bit_length()):
            labels[-1 - bit] -= number >> bit & 1
        return _kernels.Labels(engine, labels, True)

    def apply(self, arrays: Sequence[Floats], arrangements: NDArray[Any]) -> list[Floats]:
        x = arrays[0][:, None]
        if len(arrays) == 1:
            return [np.where(arrangements, x, -x)]
        y = arrays[1][:, None]
        return [np.where(arrangements, x, y), np.where(arrangements, y, x)]


@dataclass(frozen=True)
class Matchings(Design):
    """Shuffles y against x."""

    calls_per_tile = TILE

    def count(self) -> int:
        return _TOO_MANY if self.size > 20 else math.factorial(self.size)

    def source(self, number: int = 0, engine: Any = None) -> Any:
        order = np.arange(self.size, dtype=np.uint32)
        place = 0
        while number:
            offset, number = divmod(number, math.factorial(self.size - place - 1))
            order[place : place + offset + 1] = np.roll(order[place : place + offset + 1], 1)
            place += 1
        return _kernels.Orders(engine, order)

    def next_tile(self, source: Any) -> NDArray[Any]:
        return np.array([source.next() for _ in range(TILE)])

    def apply(self, arrays: Sequence[Floats], arrangements: NDArray[Any]) -> list[Floats]:
        x, y = arrays
        unmoved = np.broadcast_to(x[:, None], (len(x), *arrangements.shape))
        return [unmoved, y.take(arrangements, axis=1)]
