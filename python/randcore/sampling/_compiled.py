"""Densities compiled by numba or reached through ctypes, and the errors that they swallow."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from randcore import _core

_C_FUNCTION: Any = ctypes._CFuncPtr  # type: ignore[attr-defined]
_TAKES_DATA = {"double (int, double *)": False, "double (int, double *, void *)": True}


def compiled_function(function: Any) -> _core.sampling.CompiledFunction | None:
    """Return `function` as the C++ loop calls it, or None if it is a Python function.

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
                "log_density has no argtypes: set them to (c_int, POINTER(c_double)), and its "
                "restype to c_double"
            )
        pointer = LowLevelCallable(pointer)
    if not isinstance(pointer, LowLevelCallable):
        return None
    if pointer.signature not in _TAKES_DATA:
        raise TypeError(
            f"log_density has the signature {pointer.signature}, but must be double (int, double *)"
            ": in numba, @cfunc('float64(intc, CPointer(float64))')"
        )
    capsule = tuple.__getitem__(pointer, 0)
    return _core.sampling.CompiledFunction(capsule, _TAKES_DATA[pointer.signature])


class _Hook:
    """Stands in for `sys.unraisablehook` while any thread runs a compiled density."""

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
def raising(
    function: _core.sampling.CompiledFunction, forgiving: Callable[[], bool]
) -> Iterator[None]:
    """Raise any exception in `function`, except that while `forgiving`, bad arithmetic is NaN.

    numba and ctypes only report one to `sys.unraisablehook`, and then return a meaningless value.
    """
    thread = threading.get_ident()
    errors: list[BaseException] = []

    def report(error: BaseException) -> None:
        if forgiving() and isinstance(error, ArithmeticError):
            function.discard()
        else:
            errors.append(error)
            function.fail()

    with _Hook.lock:
        if sys.unraisablehook is not _Hook.hear:
            _Hook.previous[:] = [sys.unraisablehook]
            sys.unraisablehook = _Hook.hear
        _Hook.watched.setdefault(thread, []).append(report)
    try:
        yield
    except _core.sampling.Failed:
        raise errors[0] from None
    finally:
        with _Hook.lock:
            _Hook.watched[thread].pop()
            if not _Hook.watched[thread]:
                del _Hook.watched[thread]
            if not _Hook.watched and sys.unraisablehook is _Hook.hear:
                sys.unraisablehook = _Hook.previous[0]
