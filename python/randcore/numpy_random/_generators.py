"""NumPy's two generators, with the faster methods put in."""

from types import MethodType
from typing import Any, Self, cast

from numpy import random

# Imported by name, since a program may put ours in their places in `numpy.random`.
from numpy.random import PCG64
from numpy.random import Generator as NumPyGenerator
from numpy.random import RandomState as NumPyRandomState
from numpy.random import default_rng as numpy_default_rng

from randcore._stored import public
from randcore.numpy_random._guard import dialect_of, override
from randcore.numpy_random._methods import GENERATOR, RANDOM_STATE

# NumPy's methods that draw only through other methods, and so gain from those.
_INDIRECT = frozenset({"rand", "randn", "random", "permutation", "multivariate_normal"})


class _Unpickled:
    __slots__ = ()

    @classmethod
    def unpickle(cls, engine: Any) -> Self:
        """Rebuild a generator from its engine or, as NumPy's own hook does, the engine's name."""
        make: Any = cls
        return cast(Self, make(getattr(random, engine)() if isinstance(engine, str) else engine))


@public
class Generator(NumPyGenerator, _Unpickled):
    """A `numpy.random.Generator` with NumPy's values, errors and states, and faster large draws.

    Parameters
    ----------
    bit_generator : numpy.random.BitGenerator
        `PCG64` and `MT19937` are accelerated. Any other runs at NumPy's speed.

    Examples
    --------
    >>> from randcore.numpy_random import Generator
    >>> Generator(np.random.MT19937(1)).random(10_000)[0]
    np.float64(0.24067553804036945)
    """

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).unpickle, (self.bit_generator,), None


@public
class RandomState(NumPyRandomState, _Unpickled):
    """A `numpy.random.RandomState` with NumPy's values, errors and states, and faster large draws.

    Parameters
    ----------
    seed : optional
        Whatever NumPy's takes. Given another `RandomState`, the two share one stream.

    Examples
    --------
    >>> from randcore.numpy_random import RandomState
    >>> RandomState(0).randn(10_000)[:3]
    array([1.76405235, 0.40015721, 0.97873798])
    """

    def __init__(self, seed: Any = None) -> None:
        if not isinstance(seed, NumPyRandomState):
            super().__init__(seed)
            return
        # A waiting normal belongs to the object and not to its engine, so the other does the draws.
        super().__init__(seed._bit_generator)
        for name in dir(NumPyRandomState):
            if not name.startswith("_") and name not in _INDIRECT:
                ours = MethodType(getattr(RandomState, name), seed)
                setattr(self, name, ours if type(seed) is NumPyRandomState else getattr(seed, name))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).unpickle, (self._bit_generator,), self.get_state(legacy=False)


for _ours, _methods in ((Generator, GENERATOR), (RandomState, RANDOM_STATE)):
    for _name, _method in _methods.items():
        _function = override(_ours.__mro__[1], _name, _method)
        # To send a bound method to a worker, joblib and Dask pickle its function.
        _function.__reduce_ex__ = lambda _, where=(_ours, _name): (getattr, where)
        setattr(_ours, _name, _function)


def default_rng(seed: Any = None) -> NumPyGenerator:
    """Return a generator that draws what `np.random.default_rng(seed)` draws, sooner.

    Parameters
    ----------
    seed : optional
        Whatever NumPy's takes. Given one of NumPy's generators, the two share one stream, so a
        draw from either moves both on. A subclass, whose methods may differ, is returned as it is.

    Examples
    --------
    >>> from randcore.numpy_random import default_rng
    >>> ours, numpys = default_rng(42), np.random.default_rng(42)
    >>> np.array_equal(ours.normal(7, 5, 100_000), numpys.normal(7, 5, 100_000))
    True
    """
    if type(seed) is int:
        return Generator(PCG64(seed))
    numpys = numpy_default_rng(seed)
    return Generator(numpys.bit_generator) if type(numpys) is NumPyGenerator else numpys


def accelerated(generator: NumPyGenerator | NumPyRandomState) -> list[str]:
    """Name the methods of a generator whose kernels give the installed NumPy's numbers.

    All its other methods are NumPy's own, so they lose speed and nothing else.

    Examples
    --------
    >>> from randcore.numpy_random import accelerated, default_rng
    >>> "integers" in accelerated(default_rng(1))
    True
    >>> accelerated(default_rng(np.random.Philox(1)))
    []
    """
    if not isinstance(generator, Generator | RandomState):
        return []
    legacy = isinstance(generator, RandomState)
    base, methods = (NumPyRandomState, RANDOM_STATE) if legacy else (NumPyGenerator, GENERATOR)
    engine: Any = type(generator._bit_generator)  # type: ignore[union-attr]
    return sorted(n for n, m in methods.items() if dialect_of(base, n, m, engine) is not None)
