"""What makes a C++ engine a NumPy bit generator."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from randcore import _core


class Engine(np.random.BitGenerator):
    """A bit generator whose state lives in a C++ engine; subclasses say how it is stored."""

    _name: ClassVar[str]
    _engine: _core.random.Engine

    def __init__(self, engine: _core.random.Engine, seed_sequence: ISeedSequence) -> None:
        if hasattr(self, "_engine"):  # NumPy's generators still point at the first engine.
            raise TypeError(f"this {self._name} is already seeded: set its state or make a new one")
        super().__init__(seed_sequence)  # type: ignore[arg-type]
        self._engine = engine
        self._source = engine.attach(self.capsule, self.lock)

    @property
    def state(self) -> dict[str, Any]:
        """Everything that decides the next draws. Setting a damaged state changes nothing."""
        with self.lock:
            spare = self._engine.spare_normal
            return {"bit_generator": self._name, **self._fields(), "spare_normal": spare}

    @state.setter
    def state(self, state: Mapping[str, Any] | tuple[Any, ...]) -> None:
        if isinstance(state, tuple) and self._name == "MT19937":
            state = _from_legacy(state)
        if not isinstance(state, Mapping):
            raise TypeError(f"state is a {type(state).__name__}, but must be a dict")
        if (name := state.get("bit_generator")) != self._name:
            raise ValueError(f"state['bit_generator'] is {name!r}, but must be {self._name!r}")
        spare = state.get("spare_normal")
        if spare is not None and not (isinstance(spare, float) and abs(spare) <= LARGEST_NORMAL):
            raise ValueError(f"state['spare_normal'] is {spare!r}, but must be None or a normal")
        if not isinstance(state.get("state"), Mapping):
            raise ValueError("state['state'] is missing or damaged: it must be a dict")
        with self.lock:
            self._restore(state)
            self._engine.spare_normal = spare

    def _fields(self) -> dict[str, Any]:
        """Return the subclass's own entries of `state`."""
        raise NotImplementedError

    def _restore(self, state: Mapping[str, Any]) -> None:
        """Check the subclass's own entries of `state`, and only then adopt them."""
        raise NotImplementedError


def _from_legacy(state: tuple[Any, ...]) -> dict[str, Any]:
    """Read the tuple of `np.random.get_state()`. As in NumPy, its waiting normal is left out."""
    if len(state) not in (3, 5):
        raise ValueError(f"state has {len(state)} items, but a legacy state has 3 or 5")
    return {"bit_generator": state[0], "state": {"key": state[1], "pos": state[2]}}


# No engine makes a positive uniform below 2^-64, which bounds what is made from one.
LARGEST_EXPONENTIAL = math.ceil(64 * math.log(2))
LARGEST_NORMAL = math.ceil(math.sqrt(2 * LARGEST_EXPONENTIAL))
