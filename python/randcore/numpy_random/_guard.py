"""Puts a kernel in the place of one of NumPy's methods, once it is seen to give NumPy's numbers.

The first large call of each method tries its kernel against the installed NumPy. A kernel that
differs in one bit is never used, and NumPy's own method draws instead.
"""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, update_wrapper
from typing import Any, TypeAlias

import numpy as np
from numpy.random import MT19937, PCG64, RandomState, default_rng

from randcore import _core

# The bits of a dialect, as `cpp/numpy_random/stream.hpp` reads them.
TWISTER, HIGH_FIRST, FUSED, LEGACY, LOG1P, STIRLING = (1 << bit for bit in range(6))

NEWEST_TESTED = (2, 6)
# With either engine, the trials from this seed reach the ziggurats' tails, and a binomial attempt
# that the correction of Stirling's series decides.
SEED = 12

Loan: TypeAlias = tuple[Any, ...]
Draw: TypeAlias = Callable[[], Any]


class Unsuited(Exception):
    """A call is not of the plain, valid kind that a kernel takes."""


@dataclass(frozen=True, eq=False)
class Method:
    """A faster form of one of NumPy's methods.

    Attributes
    ----------
    plan : callable
        Takes a loan and NumPy's arguments, and returns the draw without making it. If it raises,
        the call goes to NumPy, so every error and oddity is NumPy's own.
    least : int
        The number of values from which the kernel pays.
    trials : sequence of tuples
        Arguments that between them reach each branch of the kernel.
    variants : sequence of int
        The dialect bits of each form that NumPy has given the method.
    by_size : bool
        Whether only `size` can make a call large, and never an array among the arguments.
    delicate : bool
        Whether NumPy's result can turn on details that no trial is sure to reach. Such a kernel is
        not used with a newer `Generator` than was tested, or a NumPy that fuses a * b + c.
    witness : Method or None
        For a kernel that calls `exp` or `log`, `RandomState.lognormal`, every value of which shows
        whether ours are the same functions as NumPy's. A compiler may have linked its own.
    """

    plan: Callable[..., Draw]
    least: int
    trials: Sequence[tuple[Any, ...]]
    variants: Sequence[int] = (0,)
    by_size: bool = False
    delicate: bool = False
    witness: "Method | None" = None


def loan(generator: Any, dialect: int) -> Loan:
    """Return all that a kernel needs to carry on a generator's stream."""
    engine = generator._bit_generator
    lock = engine.lock
    return dialect, generator, engine, engine.capsule, lock.acquire, lock.release


def override(base: type, name: str, method: Method) -> Any:
    """Return a method that draws as `base`'s does, through the kernel where that pays."""
    numpys = getattr(base, name)
    plan = method.plan

    def large(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        engine: Any = type(self._bit_generator)
        dialect = dialect_of(base, name, method, engine)
        try:
            draw = None if dialect is None else plan(loan(self, dialect), *args, **kwargs)
        except (Unsuited, TypeError, ValueError, OverflowError, MemoryError):
            draw = None
        return numpys(self, *args, **kwargs) if draw is None else draw()

    names = list(inspect.signature(plan).parameters)
    position = names.index("size") if "size" in names else -1
    gate = _core.numpy_random.gate(numpys, large, position, method.least, not method.by_size)
    return update_wrapper(gate, numpys)


@cache
def dialect_of(base: type, name: str, method: Method, engine: Any) -> int | None:
    """Return the dialect in which the kernel gives this NumPy's numbers, if there is one."""
    for dialect in _candidates(base, method, engine):
        if all(_agrees(base, name, method, engine, dialect, trial) for trial in method.trials):
            return dialect
    return None


def _candidates(base: type, method: Method, engine: type) -> Iterator[int]:
    legacy = base is RandomState  # NumPy promises never to change its streams.
    newer = tuple(map(int, np.__version__.split(".")[:2])) > NEWEST_TESTED
    if method.delicate and (_numpy_fuses() or (newer and not legacy)):
        return
    if method.witness and dialect_of(RandomState, "lognormal", method.witness, engine) is None:
        return
    layouts: dict[type, list[int]] = {
        MT19937: [TWISTER],
        PCG64: [0, HIGH_FIRST],
    }
    for layout in layouts.get(engine, []):
        for variant in method.variants:
            yield layout | variant | legacy * LEGACY | _numpy_fuses() * FUSED


@cache
def _numpy_fuses() -> bool:
    """Say whether NumPy's compiler rounds a * b + c once, as is usual on Arm."""
    drawn = default_rng(SEED).uniform(0.1, 0.7, 100)
    return not np.array_equal(drawn, 0.1 + (0.7 - 0.1) * default_rng(SEED).random(100))


def _agrees(
    base: Any, name: str, method: Method, engine: Any, dialect: int, trial: tuple[Any, ...]
) -> bool:
    def outcome(draw: Callable[..., Any]) -> tuple[Any, ...]:
        generator, arguments = base(engine(SEED)), [*map(copy.copy, trial)]
        generator.bytes(4), generator.standard_normal()  # These can each leave a value waiting.
        drawn = draw(generator, *arguments)
        values = np.asarray(arguments[0] if drawn is None else drawn)
        after = generator.bytes(12), generator.standard_normal(), generator.random()
        return values.dtype, values.shape, values.tobytes(), after

    try:
        ours = outcome(lambda rng, *arguments: method.plan(loan(rng, dialect), *arguments)())
    except Unsuited:  # Such a call goes to NumPy here, as a large count does on Windows.
        return True
    except (RuntimeError, ValueError, AttributeError):  # NumPy has changed its inner layout.
        return False
    return ours == outcome(getattr(base, name))
