"""The engine that R's `parallel` package uses, with its independent streams."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, Self

import numpy as np
from numpy.random.bit_generator import SeedlessSeedSequence

from randcore import _checks, _core
from randcore._stored import public
from randcore.random._engine import Engine

_MODULI = 4294967087, 4294944443
# Each recurrence's multipliers of its last three values, oldest first.
_MULTIPLIERS = (-810728, 1403580, 0), (-1370589, 0, 527612)


@public
class MRG32k3a(Engine):
    """L'Ecuyer's (1999) combined generator, which R calls "L'Ecuyer-CMRG".

    Parameters
    ----------
    seed : int, optional
        As given to R's `set.seed`. By default, entropy from the operating system.

    Examples
    --------
    >>> rc.Generator(rc.random.MRG32k3a(1)).random()
    0.677532828...
    """

    _name = "MRG32k3a"
    _engine: _core.r_random.Mrg32k3a

    def __init__(self, seed: float | None = None) -> None:
        if seed is None:
            words = [1 + secrets.randbelow(min(_MODULI) - 1) for _ in range(6)]
        else:
            words = _seeded(seed)
        super().__init__(_core.r_random.Mrg32k3a(), SeedlessSeedSequence())
        self._restore({"state": {"words": words}})

    def jumped(self, log2_steps: int = 127) -> Self:
        """Return a copy that is `2**log2_steps` draws further on."""
        doublings = _checks.integer("log2_steps", log2_steps, 0, 191)
        words = self.state["state"]["words"]
        halves = zip((words[:3], words[3:]), _MULTIPLIERS, _MODULI, strict=True)
        later = type(self)(1)
        later._engine.state = [word for half in halves for word in _jumped(*half, doublings)]
        return later

    def spawn(self, n_children: int) -> NoReturn:
        """Refuse: this engine's independent streams come one after another, from `jumped`."""
        raise TypeError(
            "an L'Ecuyer-CMRG engine does not spawn; use RStream.next_stream() or its jumped()"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (1,), self.state

    def __repr__(self) -> str:
        return "<randcore.MRG32k3a>"

    def _fields(self) -> dict[str, Any]:
        return {"state": {"words": self._engine.state}}

    def _restore(self, state: Mapping[str, Any]) -> None:
        given = state["state"].get("words")
        if np.shape(given) != (6,):
            raise ValueError("the state's words are damaged: they must be 6 integers")
        words = [
            _checks.integer(f"the state's words[{index}]", word, 0, _MODULI[index // 3] - 1)
            for index, word in enumerate(given)
        ]
        if not (any(words[:3]) and any(words[3:])):
            raise ValueError("the state's words are damaged: one recurrence would give only zeros")
        self._engine.state = words


def _seeded(seed: float) -> list[int]:
    """Scramble the seed 50 times with an LCG, and take its next six values that are in range."""
    whole = int(seed) if isinstance(seed, float | np.floating) and np.isfinite(seed) else seed
    x = _checks.integer("seed", whole, 1 - 2**31, 2**31 - 1)
    words: list[int] = []
    steps = 0
    while len(words) < 6:
        x, steps = (69069 * x + 1) % 2**32, steps + 1
        if steps > 50 and x < min(_MODULI):
            words.append(x)
    return words


def _jumped(
    words: Sequence[int], multipliers: Sequence[int], modulus: int, doublings: int
) -> list[int]:
    """Advance one recurrence, by squaring the matrix of a step again and again."""
    matrix = np.array([(0, 1, 0), (0, 0, 1), multipliers], dtype=object)
    for _ in range(doublings):
        matrix = matrix @ matrix % modulus
    return list(matrix @ np.array(words, dtype=object) % modulus)
