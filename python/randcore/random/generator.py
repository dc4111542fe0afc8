"""NumPy's Generator, with its busiest methods on the vector path."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from randcore import _checks, _core
from randcore.random import _arguments, _integers
from randcore.random._arguments import new_array
from randcore.random.engine import LARGEST_EXPONENTIAL, LARGEST_NORMAL, Engine
from randcore.random.mt19937 import MT19937

RngLike: TypeAlias = (
    int
    | np.integer[Any]
    | Sequence[int]
    | NDArray[np.integer[Any]]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | np.random.RandomState
    | None
)
_Method = TypeVar("_Method")
_kernels = _core.random
_numpy = np.random.Generator

# A call for one value is nearly all overhead. So each method first tries a short cut for plain
# numbers of moderate size, and leaves all else, errors included, to the general code after it.
_PLAIN = frozenset({float, int, np.float64})
_FLOAT64 = np.float64
_SLACK: dict[Any, float] = {np.dtype(np.float32): 2**-11.5, np.dtype(np.float16): 2**-5}


def _typed_as(_: _Method) -> Callable[[Callable[..., Any]], _Method]:
    """Give an override the overloaded type of NumPy's method, for users' type checkers."""
    return lambda method: cast(_Method, method)


class Generator(np.random.Generator):
    """A `numpy.random.Generator` whose commonest methods are several times faster.

    The methods documented here keep NumPy's signatures, but only `random` keeps its values. The
    others are inherited, and follow NumPy's algorithms. Threads may share a generator.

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

    @_typed_as(_numpy.random)
    def random(self, size: Any = None, dtype: DTypeLike = _FLOAT64, out: Any = None) -> Any:
        """Draw uniforms in [0, 1): the values of the system that the engine imitates."""
        if dtype is _FLOAT64 and out is None:
            return _kernels.unit_doubles(self._source, None if size is None else new_array(size))
        kernel = _kernels.unit_floats if np.dtype(dtype) == np.float32 else _kernels.unit_doubles
        return self._fill_floats(kernel, (), size, dtype, out)

    @_typed_as(_numpy.uniform)
    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        """Draw `low + (high - low) U`, which is below `high` unless the two are equal."""
        if type(low) in _PLAIN and type(high) in _PLAIN and -1e300 < low <= high < 1e300:
            return _kernels.uniform(
                self._source, low, high, None if size is None else new_array(size)
            )
        low, largest_low = _arguments.finite("low", low)
        high, largest_high = _arguments.finite("high", high)
        out = _arguments.broadcast_output(size, _FLOAT64, low=low, high=high)
        _checks.require("high", high, high >= low, "at least low")
        if largest_low + largest_high == np.inf:
            _arguments.within_range("low and high", 2 * float(np.max(high / 2 - low / 2)))
        kernel = partial(_kernels.uniform_each, self._source)
        _arguments.fill_by_parts(kernel, _FLOAT64, out, low, high)
        return _unwrapped(out, size)

    @_typed_as(_numpy.standard_normal)
    def standard_normal(
        self, size: Any = None, dtype: DTypeLike = _FLOAT64, out: Any = None
    ) -> Any:
        """Draw normals with mean 0 and standard deviation 1, by the Box-Muller method."""
        if dtype is _FLOAT64 and out is None:
            return _kernels.normal(
                self._source, 0.0, 1.0, None if size is None else new_array(size)
            )
        return self._fill_floats(_kernels.normal, (0.0, 1.0), size, dtype, out)

    @_typed_as(_numpy.normal)
    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `loc + scale * standard_normal()`. For R's `rnorm`, see `RStream`."""
        plain = type(loc) in _PLAIN and type(scale) in _PLAIN
        if plain and -1e300 < loc < 1e300 and 0.0 <= scale < 1e300:
            return _kernels.normal(
                self._source, loc, scale, None if size is None else new_array(size)
            )
        loc, largest_loc = _arguments.finite("loc", loc)
        scale, largest_scale = _arguments.finite("scale", scale, signed=False)
        _arguments.within_range("loc and scale", largest_loc + LARGEST_NORMAL * largest_scale)
        out = _arguments.broadcast_output(size, _FLOAT64, loc=loc, scale=scale)
        _kernels.normal(self._source, 0.0, 1.0, out)
        out *= scale
        out += loc
        return _unwrapped(out, size)

    @_typed_as(_numpy.standard_exponential)
    def standard_exponential(
        self, size: Any = None, dtype: DTypeLike = _FLOAT64, method: str = "zig", out: Any = None
    ) -> Any:
        """Draw `-ln U`. Both of NumPy's names for `method` are accepted, and give the same."""
        if dtype is _FLOAT64 and out is None and method == "zig":
            return _kernels.exponential(
                self._source, 1.0, None if size is None else new_array(size)
            )
        _checks.one_of("method", method, ("zig", "inv"))
        return self._fill_floats(_kernels.exponential, (1.0,), size, dtype, out)

    @_typed_as(_numpy.exponential)
    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        """Draw `-scale ln U`, whose mean is `scale`. For R's `rexp`, see `RStream`."""
        if type(scale) in _PLAIN and 0.0 <= scale < 1e300:
            return _kernels.exponential(
                self._source, scale, None if size is None else new_array(size)
            )
        scale, largest = _arguments.finite("scale", scale, signed=False)
        _arguments.within_range("scale", LARGEST_EXPONENTIAL * largest)
        out = _arguments.broadcast_output(size, _FLOAT64, scale=scale)
        _kernels.exponential(self._source, 1.0, out)
        out *= scale
        return _unwrapped(out, size)

    @_typed_as(_numpy.integers)
    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Any:
        """Draw unbiased integers from `low` up to `high`, which is included only if `endpoint`.

        With one bound, the range starts at 0. The values do not depend on `dtype`.
        """
        if high is None:
            low, high = 0, low
        return _integers.integers(self._source, low, high, size, dtype, bool(endpoint))

    @overload
    def roll(self, sides: int = 6, size: None = None) -> int: ...
    @overload
    def roll(self, sides: ArrayLike = 6, size: Any = None) -> NDArray[np.int64]: ...
    def roll(self, sides: ArrayLike = 6, size: Any = None) -> Any:
        """Roll a die the textbook way: `ceil(sides U)`, from 1 to `sides`.

        `sides` is below 2**31. Faces differ in probability by up to one step of the engine's
        uniforms; `integers` has no such bias.

        Examples
        --------
        >>> rc.Generator(rc.MT19937(1, like="r")).roll(6, size=5)
        array([2, 3, 4, 6, 2])
        """
        return _integers.roll(self._source, sides, size)

    @_typed_as(_numpy.choice)
    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Draw from the items of `a`, or from `range(a)`, with the probabilities `p` if given.

        With replacement, this picks by `integers`, or as an `InverseTable` of `p` does. Without,
        it follows NumPy's algorithm.
        """
        items, count = _population(a, axis)
        if p is not None:
            p = _probabilities(p, count)
        if not replace or count == 0:
            return super().choice(a, size, replace, p, axis, shuffle)
        if p is None:
            draw = partial(_kernels.integers, self._source, 0, count - 1)
        else:
            draws = 1 if size is None else new_array(size, np.dtype([])).size
            draw = partial(_kernels.InverseTable(p, draws).sample, self._source)
        chosen = _arguments.pick(items, size, draw)
        if items is None or items.ndim == 1 or size is None:
            return chosen
        drawn_axes = np.arange(chosen.ndim - items.ndim + 1)
        return np.moveaxis(chosen, drawn_axes.tolist(), (drawn_axes + axis % items.ndim).tolist())

    def _fill_floats(
        self,
        kernel: Callable[..., Any],
        parameters: tuple[float, ...],
        size: Any,
        dtype: DTypeLike,
        out: Any,
    ) -> Any:
        target = _arguments.float_output(size, dtype, out)
        values = kernel(self._source, *parameters, target)
        return float(values) if size is None and out is None else values


def _unwrapped(out: NDArray[np.float64], size: Any) -> Any:
    """Return a float where neither the parameters nor `size` asked for an array."""
    return out.item() if size is None and out.ndim == 0 else out


def _population(a: Any, axis: int) -> tuple[NDArray[Any] | None, int]:
    """Return the items of `choice` along their first axis (None for a range), and their number."""
    items = np.asarray(a)
    if items.ndim == 0:
        return None, _checks.integer("a", items.item(), 0, 2**63 - 1)
    if axis != 0:
        items = np.moveaxis(items, operator.index(axis), 0)
    return items, len(items)


def _probabilities(p: ArrayLike, count: int) -> NDArray[np.float64]:
    probabilities = _arguments.weights("p", p)
    if probabilities.size != count:
        raise ValueError(f"p has {probabilities.size} entries, but a has {count}")
    # NumPy's rule: the sum may be off by the square root of the precision.
    total = _kernels.extent(probabilities)[2]
    if abs(total - 1) > _SLACK.get(getattr(p, "dtype", None), 2**-26):
        raise ValueError(
            f"p sums to {total}, but must sum to 1: divide it by its sum, or give the weights "
            "as they are to AliasTable or InverseTable"
        )
    return probabilities


def default_rng(seed: RngLike = None) -> Generator:
    """Return a `Generator` on an `MT19937` engine.

    Its `random()` is that of `np.random.Generator(np.random.MT19937(seed))`. It is not the stream
    of `np.random.default_rng(seed)`, which has another engine.

    Parameters
    ----------
    seed : optional
        A non-negative integer, a list of them or a `SeedSequence`; by default, entropy from the
        operating system. One of randcore's generators or engines is used as it is. One of
        NumPy's gives 128 bits, which become the seed.

    Examples
    --------
    >>> rc.default_rng(1).random()
    0.24067553...
    """
    if isinstance(seed, Generator):
        return seed
    if isinstance(seed, Engine):
        return Generator(seed)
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
