"""The linear congruential generator."""

import math
import random
from collections.abc import Mapping
from typing import Any, NoReturn, Self

from numpy.random.bit_generator import SeedlessSeedSequence

from randcore import _checks, _core
from randcore._stored import public
from randcore.random._engine import Engine

_LARGEST_MODULUS = 2**64  # The C++ engine writes it as 0.
_LONGEST_TAIL = 64  # Any sequence is on its cycle after this many steps.


@public
class LCG(Engine):
    """The generator x -> (a x + c) mod m, for teaching and for reproducing old programs.

    `random_raw` gives the values of x after the seed, and a uniform is x / m. For real work use
    `MT19937`; neither is for cryptography.

    Parameters
    ----------
    a, c : int
        The multiplier and the increment, taken modulo `m`.
    m : int
        The modulus, from 2 to 2**64.
    seed : int, optional
        The first x, taken modulo `m`. By default the operating system picks one other than 0.

    Examples
    --------
    >>> lcg = rc.LCG(a=2, c=3, m=10, seed=1)
    >>> lcg.random_raw(4).tolist(), lcg.period()
    ([5, 3, 9, 1], 4)
    """

    _name = "LCG"
    _engine: _core.random.Lcg

    def __init__(self, a: int, c: int, m: int, seed: int | None = None) -> None:
        m = _checks.integer("m", m, 2, _LARGEST_MODULUS)
        if seed is None:
            seed = random.SystemRandom().randrange(1, m)
        a, c, x = (
            _checks.integer(name, value, low=0) % m
            for name, value in (("a", a), ("c", c), ("seed", seed))
        )
        super().__init__(_core.random.Lcg(), SeedlessSeedSequence())
        self._restore({"state": {"a": a, "c": c, "m": m, "x": x}})

    def period(self) -> int:
        """Return the exact length of the cycle that the sequence is in, or will enter."""
        with self.lock:
            return self._engine.period() or _LARGEST_MODULUS

    def advance(self, delta: int) -> Self:
        """Skip `delta` steps in O(log delta) time, drop any spare normal, and return this engine.

        A negative `delta` goes back, which needs `a` and `m` to share no factor.
        """
        steps = _checks.integer("delta", delta)
        with self.lock:
            now = self._fields()["state"]
            if steps < 0 and math.gcd(now["a"], now["m"]) > 1:
                raise ValueError(
                    f"delta is {steps}, but this LCG cannot go back: a and m share a factor"
                )
            if not 0 <= steps < 2**64:
                self._engine.advance(_LONGEST_TAIL)
                steps = (steps - _LONGEST_TAIL) % (self._engine.period() or _LARGEST_MODULUS)
            self._engine.advance(steps)
            self._engine.spare_normal = None
        return self

    def spawn(self, n_children: int) -> NoReturn:
        """Refuse: all streams of an LCG are stretches of the same few cycles."""
        raise TypeError("an LCG cannot spawn independent streams: use MT19937")

    def __reduce__(self) -> tuple[Any, ...]:
        state = self.state
        return type(self), tuple(state["state"][name] for name in "acmx"), state

    def __repr__(self) -> str:
        return "randcore.LCG(a={a}, c={c}, m={m}, seed={x})".format(**self.state["state"])

    def _fields(self) -> dict[str, Any]:
        a, c, m, x = self._engine.state
        return {"state": {"a": a, "c": c, "m": m or _LARGEST_MODULUS, "x": x}}

    def _restore(self, state: Mapping[str, Any]) -> None:
        stored = state["state"]
        m = _checks.integer("the state's m", stored.get("m"), 2, _LARGEST_MODULUS)
        a, c, x = (_checks.integer(f"the state's {n}", stored.get(n), 0, m - 1) for n in "acx")
        self._engine.state = [a, c, m % _LARGEST_MODULUS, x]
