"""One way to call a user's function, whether it is plain, vectorised or compiled."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from randcore import _checks, _core
from randcore._model._compiled import compiled_function, raising
from randcore._model._parameters import Floats, Layout
from randcore._model._results import as_values, forgivingly, gather, write_gradient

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
        if not self._vectorized:
            return self._read_each(self._call_each(function, rows), rows, value, gradient)
        size, calls = self.batch or _POINTS_A_CALL, []
        for start in range(0, len(rows), size):
            calls += self._call_together(function, rows, start, start + size)
        if len(calls) == 1 and calls[0][1] == calls[0][0].stop - calls[0][0].start == len(rows):
            return self._read_together(calls[0][2], len(rows), rows[0], value, gradient)
        values, gradients = (
            np.full(len(rows), np.nan),
            np.full(rows.shape if gradient else 0, np.nan),
        )
        for part, count, result in calls:
            found, slopes = self._read_together(result, count, rows[part.start], value, gradient)
            values[part] = found[: part.stop - part.start]
            gradients[part] = slopes[: part.stop - part.start]
        return values, gradients

    def _read_each(
        self, results: list[Any], rows: Floats, value: bool, gradient: bool
    ) -> tuple[Floats, Floats]:
        slopes = results
        if value and self._joint:
            pairs = list(map(self._pair, results))
            results, slopes = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        if value:
            results = list(map(self._total, results)) if self._terms else results
            values = gather(self.name, results, lambda i: self.layout.describe(rows[i]))
        else:
            values = np.zeros(len(rows))
        gradients = np.full(rows.shape, np.nan) if gradient else _NOTHING
        for i in range(len(gradients)):
            # Where the function is not finite, what stands for its gradient is not read.
            if slopes[i] is not _FAILED and math.isfinite(values[i]):
                write_gradient(
                    self.name if value else "gradient", slopes[i], self.layout, gradients[i]
                )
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

    def _call_each(self, function: Any, rows: Floats) -> list[Any]:
        call: Callable[[Any], Any] = (lambda p: function(**p)) if self.layout.named else function
        if self._terms and self.layout.named:
            points: Iterator[Any] = map(self.layout.by_name, rows)
        else:
            points = self.layout.points(rows.copy())
        if self.forgiving:
            return [forgivingly(call, point, _FAILED) for point in points]
        return list(map(call, points))

    def _call_with_floats(self, row: Floats) -> Any:
        point = self.layout.by_name(row)
        return self._function(**point) if self.layout.named else self._function(point["x"])

    def _call_together(
        self, function: Any, rows: Floats, start: int, stop: int
    ) -> list[tuple[slice, int, Any]]:
        """Return the rows, the number of points and the result of each call that succeeds.

        A call that fails is halved until the points to blame are found. If there are none, the
        error is passed on.
        """
        stop = min(stop, len(rows))
        count = self.batch or stop - start
        points = rows[start:stop].copy()
        if count > len(points):
            points = np.resize(points, (count, rows.shape[1]))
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
            if stop - start == 1:
                return []
            middle = (start + stop) // 2
            calls = self._call_together(function, rows, start, middle)
            calls += self._call_together(function, rows, middle, stop)
            if sum(part.stop - part.start for part, _, _ in calls) == stop - start:
                raise
            return calls
        return [(slice(start, stop), count, result)]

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
