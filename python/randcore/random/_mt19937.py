"""The Mersenne Twister, seeded as NumPy, R or Python seed it."""

import copy
import random
from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.random import MT19937 as NumPyMT19937
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import NDArray

from randcore import _checks, _core
from randcore._stored import public
from randcore.random._engine import Engine
from randcore.random._lcg import LCG

Like: TypeAlias = Literal["numpy", "r", "python", "randomstate"]
_LIKES = get_args(Like)
_WORDS = 624
_SEEDS = {
    "numpy": "a non-negative integer, a list of them or a SeedSequence",
    "r": "a number between -2147483647 and 2147483647",
    "python": "an integer, a float, a string or bytes",
    "randomstate": "an integer from 0 to 2**32 - 1, or a list of them",
}


@public
class MT19937(Engine):
    """The Mersenne Twister, with the uniforms that NumPy, R or Python give for the same seed.

    It is not for cryptography: 624 outputs reveal all the later ones.

    Parameters
    ----------
    seed : optional
        Any seed that the imitated system takes, or a `SeedSequence`. By default, entropy from
        the operating system.
    like : {"numpy", "r", "python", "randomstate"}
        Whose seeding and whose `random()` to follow: `np.random.MT19937(seed)`, `set.seed(seed)`
        and `runif`, `random.Random(seed)`, or `np.random.seed(seed)`. No other method follows
        that system: R's `rnorm`, `rexp` and `sample` come from `RStream`.

    Examples
    --------
    >>> rc.Generator(rc.MT19937(1, like="python")).random()
    0.13436424411240122
    """

    _name = "MT19937"
    _engine: _core.random.Mt19937

    def __init__(self, seed: Any = None, like: Like = "numpy") -> None:
        _checks.one_of("like", like, _LIKES)
        try:
            key, position, seed_sequence = _seeded(seed, like)
        except (TypeError, ValueError, OverflowError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"the seed is {seed!r:.80}, but must be {_SEEDS[like]}") from None
        super().__init__(_core.random.Mt19937(), seed_sequence)
        if key is None:
            _core.random.seed_twister(self._source, seed_sequence.pool, like == "r")
            self._like = like
        else:
            self._adopt(key, position, like)

    @property
    def like(self) -> Like:
        """The system whose uniforms this engine makes."""
        return self._like

    def spawn(self, n_children: int) -> list[Self]:
        """Return independent engines of the same `like`, seeded by children of `seed_seq`."""
        count = _checks.integer("n_children", n_children, low=0)
        with self.lock:
            children = self.seed_seq.spawn(count)  # type: ignore[attr-defined]
        return [type(self)(child, self._like) for child in children]

    def jumped(self, jumps: int = 1) -> Self:
        """Return an engine of the same `like`, moved on as NumPy's `MT19937.jumped` moves it.

        Each jump stands for 2**128 draws. This engine stays where it is.

        Examples
        --------
        >>> rc.MT19937(1).jumped().random_raw() == np.random.MT19937(1).jumped().random_raw()
        True
        """
        numpys: Any = NumPyMT19937(0)
        numpys.state = self.state
        for left in range(_checks.integer("jumps", jumps, low=0), 0, -100):  # in parts, for Ctrl-C
            numpys = numpys.jumped(min(left, 100))
        state = numpys.state["state"]
        engine = type(self)(np.random.SeedSequence(state["key"][-4:].tolist()))
        engine._adopt(state["key"], state["pos"], self._like)
        return engine

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (copy.copy(self.seed_seq),), self.state

    def __repr__(self) -> str:
        return f"<randcore.MT19937 like={self._like!r}>"

    def _adopt(self, key: NDArray[np.uint32], position: int, like: Like) -> None:
        self._engine.set_state(key, position, like == "r")
        self._like = like

    def _fields(self) -> dict[str, Any]:
        words = {"key": self._engine.key(), "pos": self._engine.position()}
        return {"state": words, "like": self._like}

    def _restore(self, state: Mapping[str, Any]) -> None:
        like = state.get("like", self._like)  # NumPy's own states have none.
        _checks.one_of("state['like']", like, _LIKES)
        position = _checks.integer("the state's pos", state["state"].get("pos"), 0, _WORDS)
        key = np.asarray(state["state"].get("key"))
        if key.shape != (_WORDS,) or key.dtype.kind not in "iu":
            raise ValueError(f"the state's key is damaged: it must be {_WORDS} integers")
        _checks.require("key", key, (key >= 0) & (key < 2**32), "from 0 to 2**32 - 1")
        if key[0] < 2**31 and not key[1:].any():
            raise ValueError("the state's key is damaged: it would give nothing but zeros")
        self._adopt(key.astype(np.uint32), position, like)


def _seeded(seed: Any, like: Like) -> tuple[NDArray[np.uint32] | None, int, Any]:
    """Return the key, the number of its words that count as used, and the seed for spawning.

    There is no key where the core can work it out, which is far quicker than NumPy.
    """
    if type(seed) is not int and isinstance(seed, ISeedSequence):
        sequence = seed
    elif like == "numpy" or seed is None:
        sequence = np.random.SeedSequence(seed)
    else:
        key = np.array(_foreign_key(seed, like), dtype=np.uint32)
        return key, _WORDS, np.random.SeedSequence(key[-4:].tolist())
    if type(sequence) is np.random.SeedSequence:
        return None, _WORDS - 1, sequence
    key = np.array(sequence.generate_state(_WORDS), dtype=np.uint32)
    key[0] = 2**31
    return key, _WORDS - 1, sequence


def _foreign_key(seed: Any, like: Like) -> Any:
    if like == "randomstate":
        return np.random.RandomState(seed).get_state(legacy=False)["state"]["key"]
    if like == "python":
        plain = seed.item() if isinstance(seed, np.generic) else seed
        return random.Random(plain).getstate()[1][:_WORDS]
    # R drops a fraction, scrambles the seed 51 times with an LCG, and goes on to fill the key.
    whole = int(seed) if isinstance(seed, float | np.floating) else seed
    start = _checks.integer("seed", whole, 1 - 2**31, 2**31 - 1) % 2**32
    return LCG(69069, 1, 2**32, start).advance(51).random_raw(_WORDS)
