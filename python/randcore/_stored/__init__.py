"""How results are pickled, so that what one release stores opens in every later one.

A pickle names a class by its public package, never by the file that defines it, and holds
`(FORMAT, fields)`. Release 0.1 did neither: `release_0_1` has all that maps its pickles.
"""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

State: TypeAlias = dict[str, Any]
_Class = TypeVar("_Class", bound=type)

# Release 0.1's bare fields count as format 1.
FORMAT = 2


def public(kind: _Class) -> _Class:
    """Name a class by its area's package, which must export it."""
    if kind.__module__.startswith("randcore."):
        kind.__module__ = ".".join(kind.__module__.split(".")[:2])
    return kind


class Stored:
    """A base for public classes that users may pickle.

    By default the state is a dataclass's fields, which leaves out cached properties. Other classes
    override `_state` and `_restore`. A state holds only built-in, NumPy and public objects.
    """

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        public(cls)

    def _state(self) -> State:
        from dataclasses import fields  # Not at the top, since it would slow `import randcore`.

        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def _restore(self, state: State) -> None:
        for name, value in state.items():
            object.__setattr__(self, name, value)

    def __getstate__(self) -> tuple[int, State]:
        return FORMAT, self._state()

    def __setstate__(self, stored: Any) -> None:
        # A class with slots was stored by 0.1 as (None, fields).
        version, state = stored if isinstance(stored, tuple) else (None, stored)
        if version is None:
            state = _release_0_1().upgrade(type(self), state)
        elif version > FORMAT:
            raise ValueError(
                f"this {type(self).__name__} was stored in format {version} by a newer randcore, "
                f"and this one reads up to format {FORMAT}: upgrade randcore"
            )
        self._restore(state)


def _release_0_1() -> Any:
    return importlib.import_module("randcore._stored.release_0_1")


class _FormerModules:
    """An import hook of last resort, for the modules that old pickles name."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name.startswith("randcore.") and name in _release_0_1().MODULES:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(_release_0_1().contents(module.__name__))


sys.meta_path.append(_FormerModules())
