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
    def state(self, state: Mapping[str, Any]) -> None:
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


# No engine makes a positive uniform below 2^-64, which bounds what is made from one.
LARGEST_EXPONENTIAL = math.ceil(64 * math.log(2))
LARGEST_NORMAL = math.ceil(math.sqrt(2 * LARGEST_EXPONENTIAL))


def largest_gamma(shape: Any) -> Any:
    """Return a bound on standard gammas of this shape, which follows from `LARGEST_NORMAL`."""
    return 2 * shape + 500
