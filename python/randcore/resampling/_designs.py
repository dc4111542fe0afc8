"""What a permutation test rearranges, and how its rearrangements are counted and numbered."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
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

    def without_effect(self, arrays: Sequence[Floats]) -> tuple["Design", list[Floats]]:
        """Return samples of these values that show exactly no effect, and their design."""
        raise NotImplementedError

    def strongest_effect(self, arrays: Sequence[Floats]) -> list[Floats]:
        """Return the rearrangement that sorts the values, whose effect on the level is greatest."""
        ends = np.cumsum([array.shape[1] for array in arrays[:-1]])
        return np.split(np.sort(np.concatenate(arrays, axis=1)), ends, axis=1)

    def mirrored(self, stacks: Sequence[Floats]) -> list[Floats]:
        """Return the samples with their effect reversed."""
        return list(reversed(stacks)) if len(stacks) > 1 else [-stacks[0]]

    def symmetries(self) -> int:
        """Return how many rearrangements are alike to a statistic that ignores direction."""
        return 1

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

    def without_effect(self, arrays: Sequence[Floats]) -> tuple[Design, list[Floats]]:
        return Groups(2 * self.size, self.size), [np.concatenate(arrays, axis=1)] * 2

    def symmetries(self) -> int:
        return 2 if 2 * self.chosen == self.size else 1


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

    def without_effect(self, arrays: Sequence[Floats]) -> tuple[Design, list[Floats]]:
        both_ways = zip(arrays, self.mirrored(arrays), strict=True)
        return Pairs(2 * self.size), [np.concatenate(both, axis=1) for both in both_ways]

    def strongest_effect(self, arrays: Sequence[Floats]) -> list[Floats]:
        return [np.maximum(*arrays), np.minimum(*arrays)] if len(arrays) > 1 else [abs(arrays[0])]

    def symmetries(self) -> int:
        return 2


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

    def without_effect(self, arrays: Sequence[Floats]) -> tuple[Design, list[Floats]]:
        # Every one of some values of x meets every one of some values of y.
        side = max(math.isqrt(self.size), 4)
        x, y = (np.sort(a)[:, np.linspace(0, self.size - 1, side).astype(int)] for a in arrays)
        return Matchings(side * side), [x.repeat(side, axis=1), np.tile(y, side)]

    def strongest_effect(self, arrays: Sequence[Floats]) -> list[Floats]:
        return [np.sort(array) for array in arrays]

    def mirrored(self, stacks: Sequence[Floats]) -> list[Floats]:
        x, y = stacks
        return [x, y.min(axis=-1, keepdims=True) + (y.max(axis=-1, keepdims=True) - y)]


@dataclass(frozen=True)
class ManyGroups(Design):
    """Deals the pooled values into three or more groups of these `sizes`."""

    sizes: tuple[int, ...]
    calls_per_tile = TILE
    next_tile = Matchings.next_tile

    @cached_property
    def labels(self) -> NDArray[np.intp]:
        """The group of each value, as the data has it."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def count(self) -> int:
        return _dealings(self.sizes)

    def source(self, number: int = 0, engine: Any = None) -> Any:
        left, dealt = list(self.sizes), []
        while number:
            for group in np.flatnonzero(left):
                left[group] -= 1
                if number < (with_this := _dealings(left)):
                    dealt.append(group)
                    break
                number -= with_this
                left[group] += 1
        groups = np.r_[np.array(dealt, np.intp), np.arange(len(left)).repeat(left)]
        # The kernel orders places, and a group's first place stands for all of them.
        return _kernels.Orders(engine, np.array(self.labels.searchsorted(groups), np.uint32))

    def apply(self, arrays: Sequence[Floats], arrangements: NDArray[Any]) -> list[Floats]:
        pooled = np.concatenate(arrays, axis=1)
        places = self.labels[arrangements].argsort(axis=1, kind="stable")
        return [pooled.take(at, axis=1) for at in np.hsplit(places, np.cumsum(self.sizes[:-1]))]

    def without_effect(self, arrays: Sequence[Floats]) -> tuple[Design, list[Floats]]:
        count, size = len(self.sizes), max(*self.sizes, 4)
        spaced = np.linspace(0, self.size - 1, size).astype(int)
        values = np.sort(np.concatenate(arrays, axis=1))[:, spaced]
        return ManyGroups(count * size, (size,) * count), [values] * count

    def symmetries(self) -> int:
        return math.prod(map(math.factorial, Counter(self.sizes).values()))


def _dealings(sizes: Sequence[int]) -> int:
    """Return the multinomial coefficient, or some huge number if they could never be listed."""
    count, dealt = 1, 0
    for size in sizes:
        dealt += size
        count *= Groups(dealt, size).count()
        if count >= _TOO_MANY:
            break
    return count
