"""NumPy's Generator with its busiest methods on the vector path, and how `rng=` becomes one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore._stored import public
from randcore.random._choices import ChoiceMethods
from randcore.random._continuous import ContinuousMethods
from randcore.random._counts import CountMethods
from randcore.random._engine import Engine
from randcore.random._integers import IntegerMethods
from randcore.random._mt19937 import MT19937
from randcore.random._r_stream import RStream
from randcore.random._vectors import VectorMethods

RngLike: TypeAlias = (
    int
    | np.integer[Any]
    | Sequence[int]
    | NDArray[np.integer[Any]]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | np.random.RandomState
    | RStream
    | None
)


@public
class Generator(ContinuousMethods, VectorMethods, IntegerMethods, CountMethods, ChoiceMethods):
    """A `numpy.random.Generator` whose commonest methods are several times faster.

    The faster methods keep NumPy's signatures, but only `random` keeps its values. The others are
    inherited, and follow NumPy's algorithms. Threads may share a generator.

    Parameters
    ----------
    bit_generator : MT19937 or LCG
        One of randcore's engines.

    Examples
    --------
    >>> rng = rc.Generator(rc.MT19937(1, like="r"))
    >>> rng.normal(7, 5, size=2)
    array([ 1.34714704, 12.86094223])
    """

    def __init__(self, bit_generator: Engine) -> None:
        if not isinstance(bit_generator, Engine):
            raise TypeError(
                f"bit_generator is {bit_generator!r}, but must be randcore's MT19937 or LCG; "
                "default_rng() takes seeds and NumPy's generators"
            )
        super().__init__(bit_generator)
        self._source = bit_generator._source

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bit_generator,)


def default_rng(seed: RngLike = None) -> Generator:
    """Return a `Generator` on an `MT19937` engine.

    Its `random()` is that of `np.random.Generator(np.random.MT19937(seed))`. It is not the stream
    of `np.random.default_rng(seed)`: `randcore.numpy_random` has that.

    Parameters
    ----------
    seed : optional
        A non-negative integer, a list of them or a `SeedSequence`; by default, entropy from the
        operating system. One of randcore's generators or engines, or the engine of an `RStream`,
        is used as it is. One of NumPy's gives 128 bits, which become the seed.

    Examples
    --------
    >>> rc.default_rng(1).random()
    0.24067553...
    """
    if type(seed) is int:
        return Generator(MT19937(seed))
    if isinstance(seed, Generator):
        return seed
    if isinstance(seed, Engine):
        return Generator(seed)
    if isinstance(seed, RStream):
        return Generator(seed.bit_generator)
    if isinstance(seed, np.random.BitGenerator):
        seed = np.random.Generator(seed)
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        seed = int.from_bytes(seed.bytes(16), "little")
    return Generator(MT19937(seed))


def as_generator(rng: RngLike) -> Generator:
    """Turn a function's `rng=` argument into a generator, as `default_rng` does."""
    try:
        return default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rng must be a generator or a seed: {error}") from None


@contextmanager
def engine_of(generator: Generator) -> Iterator[_core.random.Engine]:
    """Lend a generator's C++ engine to a kernel, while other threads wait for it."""
    bit_generator = cast(Engine, generator.bit_generator)
    with bit_generator.lock:
        yield bit_generator._engine
