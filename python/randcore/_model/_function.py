"""One way to call a user's function, whether it is plain, vectorised or compiled."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from randcore import _checks, _core
from randcore._model._compiled import compiled_function, raising
from randcore._model._parameters import Floats, Layout
from randcore._model._results import (
    as_value,
    as_values,
    each_forgivingly,
    forgivingly,
    gather,
    write_gradient,
)

# A vectorised function's temporary arrays grow with the points in a call, times its data.
_POINTS_A_CALL = 256
_NOTHING = np.empty(0)
_FAILED = float("nan")  # Told by its identity from a NaN that the function returns.


class UserFunction:
    """A real function of a layout's parameters, and perhaps its gradient.

    Its exceptions are passed on, unless `forgiving` is set. Then a point at which the function
    always raises gets NaN.

    Parameters
    ----------
    name : str
        What error messages call it.
    function : callable
        Takes a point or its parameters by name, or is compiled.
    layout : Layout
    gradient : callable or bool, optional
        A second such function, or True if the first returns (value, gradient).
    vectorized : bool
        Whether Python functions take points along a first axis.
    terms : bool
        Whether the value may be an array of terms to add up. Such a function gets Python floats,
        and a complex value, as of a negative number's power, counts as NaN.
    """

    def __init__(
        self,
        name: str,
        function: Any,
        layout: Layout,
        *,
        gradient: Any = None,
        vectorized: bool = False,
        terms: bool = False,
    ) -> None:
        self.name, self.layout = name, layout
        self.forgiving = False
        # If set, a vectorised call always has this many points, as JAX compiles for each number.
        self.batch: int | None = None
        self.term_count = 1  # in the latest plain call
        self._function, self._terms = function, terms
        self._vectorized = _checks.flag("vectorized", vectorized)
        if isinstance(gradient, bool | np.bool_ | None):
            self._joint, self._gradient = bool(gradient), None
        else:
            self._joint, self._gradient = False, gradient
        self.has_gradient = self._joint or self._gradient is not None
        self._compiled = compiled_function(name, function, True, self._joint)
        self._compiled_gradient = compiled_function("gradient", self._gradient, False, True)
        if self._compiled is None:
            _checks.function(name, function)
        if not (self._gradient is None or self._compiled_gradient or callable(gradient)):
            raise TypeError(
                f"gradient is {gradient!r:.60}, but must be a function, or True if {name} returns "
                "(value, gradient)"
            )
        self.form = "compiled" if self._compiled else "vectorized" if vectorized else "plain"

    def value(self, row: Floats) -> float:
        """Return the value at one point."""
        if not (self._terms and self.form == "plain"):
            return float(self.values(row[None])[0])
        call = self._call_with_floats
        result = forgivingly(call, row, _FAILED) if self.forgiving else call(row)
        return self._total(self._pair(result)[0] if self._joint else result)

    def values(self, rows: Floats) -> Floats:
        """Return the value at each row."""
        if self._compiled is None:
            return self._values(rows)
        with self.running():
            return self._compiled.evaluate(rows, False)[0]

    def differentiate(self, rows: Floats) -> tuple[Floats, Floats]:
        """Return the value at each row, and the gradient as a row."""
        with self.running():
            return self.core().evaluate(rows, True)

    def core(self) -> _core.model.Function:
        """Return the function for C++ to call, which it may do only while `running`."""
        value = self._compiled or _core.model.PythonFunction(self._values, self._both)
        if self._gradient is None:
            return value
        gradient = self._compiled_gradient or _core.model.PythonFunction(None, self._gradients)
        return _core.model.WithGradient(value, gradient)

    def running(self) -> Any:
        """Return a context in which a compiled function's exceptions are noticed."""
        compiled = self._compiled or self._compiled_gradient
        return raising(lambda: self.forgiving) if compiled else nullcontext()

    @contextmanager
    def forgiven(self, forgiving: bool = True) -> Iterator[None]:
        """Set `forgiving` for a while."""
        before, self.forgiving = self.forgiving, forgiving
        try:
            yield
        finally:
            self.forgiving = before

    def _values(self, rows: Floats) -> Floats:
        return self._evaluate(self._function, rows, True, False)[0]

    def _both(self, rows: Floats) -> tuple[Floats, Floats]:
        return self._evaluate(self._function, rows, True, True)

    def _gradients(self, rows: Floats) -> tuple[Floats, Floats]:
        return self._evaluate(self._gradient, rows, False, True)

    def _evaluate(
        self, function: Any, rows: Floats, value: bool, gradient: bool
    ) -> tuple[Floats, Floats]:
        """Call the function or its gradient, and read the wanted parts of what comes back."""
        # Each result is read before the next call, which may write into the same array.
        if not self._vectorized:
            return self._read_each(self._call_each(function, rows), rows, value, gradient)
        size = self.batch or _POINTS_A_CALL
        if 0 < len(rows) <= size:
            return self._call_together(function, rows, value, gradient)[:2]
        return self._call_in_parts(function, rows, size, value, gradient)[:2]

    def _read_each(
        self, results: Iterator[Any], rows: Floats, value: bool, gradient: bool
    ) -> tuple[Floats, Floats]:
        def where(index: int) -> str:
            return self.layout.describe(rows[index])

        if not gradient:
            results = (self._pair(each)[0] for each in results) if self._joint else results
            results = map(self._total, results) if self._terms else results
            array = np.ndarray
            kept = [each.copy() if type(each) is array else each for each in results]
            return gather(self.name, kept, where), _NOTHING
        values, gradients = np.zeros(len(rows)), np.full(rows.shape, np.nan)
        for i, result in zip(range(len(rows)), results, strict=True):
            found, slopes = self._pair(result) if value else (0.0, result)
            if self._terms:
                found = self._total(found)
            values[i] = found if isinstance(found, float) else as_value(self.name, found, where, i)
            # Where the function is not finite, what stands for its gradient is not read.
            if slopes is not _FAILED and math.isfinite(values[i]):
                name = self.name if value else "gradient"
                write_gradient(name, slopes, self.layout, gradients[i])
        return values, gradients

    def _read_together(
        self, result: Any, count: int, first: Floats, value: bool, gradient: bool
    ) -> tuple[Floats, Floats]:
        found, slopes = self._pair(result) if value and self._joint else (result, result)
        values = self._one_each(found, count, first) if value else np.zeros(count)
        gradients = np.empty((count, len(first))) if gradient else _NOTHING
        if gradient:
            write_gradient(self.name if value else "gradient", slopes, self.layout, gradients)
        return values, gradients

    def _call_each(self, function: Any, rows: Floats) -> Iterator[Any]:
        call: Callable[[Any], Any] = (lambda p: function(**p)) if self.layout.named else function
        if self._terms and self.layout.named:
            points: Iterator[Any] = map(self.layout.by_name, rows)
        else:
            points = self.layout.points(rows.copy())
        return each_forgivingly(call, points, _FAILED) if self.forgiving else map(call, points)

    def _call_with_floats(self, row: Floats) -> Any:
        point = self.layout.by_name(row)
        return self._function(**point) if self.layout.named else self._function(point["x"])

    def _call_in_parts(
        self, function: Any, rows: Floats, size: int, value: bool, gradient: bool
    ) -> tuple[Floats, Floats, bool]:
        values, gradients = np.empty(len(rows)), np.empty(rows.shape if gradient else 0)
        failures = False
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            values[part], gradients[part], failed = self._call_together(
                function, rows[part], value, gradient
            )
            failures |= failed
        return values, gradients, failures

    def _call_together(
        self, function: Any, rows: Floats, value: bool, gradient: bool
    ) -> tuple[Floats, Floats, bool]:
        """Return the values, the gradients, and whether any row failed.

        A call that fails is halved until the points to blame are found. If there are none, the
        error is passed on.
        """
        size = len(rows)
        count = self.batch or size
        points = rows.copy() if count == size else np.resize(rows, (count, rows.shape[1]))
        try:
            if self.layout.named:
                result = function(**{each.name: each.of(points) for each in self.layout.parameters})
            else:
                result = function(
                    points.astype(np.int64) if self.layout.parameters[0].whole else points
                )
        except Exception:
            if not self.forgiving:
                raise
            if size == 1:
                return np.full(1, np.nan), np.full(rows.shape if gradient else 0, np.nan), True
            halves = self._call_in_parts(function, rows, (size + 1) // 2, value, gradient)
            if not halves[2]:
                raise
            return halves
        values, gradients = self._read_together(result, count, rows[0], value, gradient)
        return values[:size].copy(), gradients[:size], False

    def _one_each(self, result: Any, count: int, first: Floats) -> Floats:
        if self._terms and np.ndim(result) > 1:
            result = _checks.floats(f"the result of {self.name}", result)
            result = result.reshape(len(result), -1).sum(axis=1)
        values = as_values(np.atleast_1d(result) if count == 1 else result, count)
        if values is None:
            raise ValueError(
                f"{self.name} returned shape {np.shape(result)} for {count} points, the first "
                f"{self.layout.describe(first)}. With vectorized=True it must return one number "
                "for each point: sum over axis=-1"
            )
        return values

    def _pair(self, result: Any) -> tuple[Any, Any]:
        if isinstance(result, tuple | list) and len(result) == 2:
            return result[0], result[1]
        if isinstance(result, float) and not math.isfinite(result):
            return result, _FAILED
        raise TypeError(
            f"{self.name} returned {result!r:.60}, but with gradient=True it must return "
            "(value, gradient)"
        )

    def _total(self, result: Any) -> float:
        if isinstance(result, float):
            return float(result)
        if np.iscomplexobj(result):
            return math.nan
        # A Series or a masked array would leave undefined terms out of its own sum.
        terms = _checks.floats(f"the result of {self.name}", result)
        self.term_count = terms.size
        return float(terms.sum()) if terms.size else math.nan
