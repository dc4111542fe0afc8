"""Functions compiled by numba or reached through ctypes, and the errors that they swallow."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from randcore import _core

_C_FUNCTION: Any = ctypes._CFuncPtr  # type: ignore[attr-defined]


def compiled_function(
    name: str, function: Any, returns_value: bool, fills_gradient: bool
) -> _core.model.CompiledFunction | None:
    """Return `function` as C++ calls it, or None if it is a Python function.

    The caller must keep `function` alive.
    """
    pointer = getattr(function, "ctypes", function)
    # A LowLevelCallable is a tuple, and asking so spares other users the import of SciPy.
    if not isinstance(pointer, _C_FUNCTION | tuple):
        return None
    from scipy import LowLevelCallable

    if isinstance(pointer, _C_FUNCTION):
        if pointer.argtypes is None:
            raise TypeError(
                f"{name} has no argtypes: set them, as to (c_int, POINTER(c_double)), and its "
                "restype to c_double"
            )
        pointer = LowLevelCallable(pointer)
    if not isinstance(pointer, LowLevelCallable):
        return None
    result, _, arguments = pointer.signature.partition(" ")
    if ctypes.c_int.__name__ == "c_long":  # On Windows, ctypes calls every int a long.
        arguments = arguments.replace("(long,", "(int,")
    wanted = "(int, double *" + ", double *" * fills_gradient
    takes_data = arguments == f"{wanted}, void *)"
    if not (takes_data or arguments == f"{wanted})") or (
        result != "double" and (returns_value or result != "void")
    ):
        in_c, in_numba = ("double", "float64") if returns_value else ("void", "void")
        raise TypeError(
            f"{name} has the signature {pointer.signature}, but must be {in_c} {wanted}): in "
            f"numba, @cfunc('{in_numba}(intc{', CPointer(float64)' * (1 + fills_gradient)})')"
        )
    capsule = tuple.__getitem__(pointer, 0)
    return _core.model.CompiledFunction(capsule, result == "double", fills_gradient, takes_data)


class _Hook:
    """Stands in for `sys.unraisablehook` while any thread runs a compiled function."""

    lock = threading.Lock()
    previous: ClassVar[list[Any]] = []
    watched: ClassVar[dict[int, list[Callable[[BaseException], None]]]] = {}

    @staticmethod
    def hear(event: Any) -> None:
        runs = _Hook.watched.get(threading.get_ident())
        source = event.object if isinstance(event.object, str) else event.err_msg or ""
        if not runs or not any(word in source for word in ("numba", "callback")):
            _Hook.previous[0](event)
            return
        runs[-1](event.exc_value)


@contextmanager
def raising(forgiving: Callable[[], bool]) -> Iterator[None]:
    """Raise any exception in a compiled function, except that while `forgiving` the result is NaN.

    numba and ctypes only report one to `sys.unraisablehook`. Then numba returns 0 and ctypes
    anything, and neither can be told from a true value.
    """
    thread = threading.get_ident()
    errors: list[BaseException] = []

    def report(error: BaseException) -> None:
        if forgiving() and isinstance(error, Exception):
            _core.model.CompiledFunction.discard()
        else:
            errors[:] = [error]
            _core.model.CompiledFunction.fail()

    with _Hook.lock:
        if sys.unraisablehook is not _Hook.hear:
            _Hook.previous[:] = [sys.unraisablehook]
            sys.unraisablehook = _Hook.hear
        _Hook.watched.setdefault(thread, []).append(report)
    try:
        yield
    except _core.model.Failed:
        raise errors[0] from None
    finally:
        with _Hook.lock:
            _Hook.watched[thread].pop()
            if not _Hook.watched[thread]:
                del _Hook.watched[thread]
            if not _Hook.watched and sys.unraisablehook is _Hook.hear:
                sys.unraisablehook = _Hook.previous[0]
