"""Reading what a user's Python function returns, or what it raises."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from randcore import _checks
from randcore._model._parameters import Floats, Layout, show


def as_values(result: Any, count: int) -> Floats | None:
    """Return `result` as `count` real numbers, or None if that is not what it holds."""
    if type(result) is np.ndarray and result.dtype == np.float64 and result.shape == (count,):
        return np.ascontiguousarray(result)
    try:
        array = np.asanyarray(result)
        if array.dtype == object and array.size == count:
            array = np.array(array.tolist())
    except ValueError:
        return None
    if array.dtype.kind not in "biuf" or array.shape not in {(count,), (count, 1)}:
        return None
    return _checks.floats("the result", array).reshape(count)


def gather(name: str, results: Sequence[Any], where: Callable[[int], str]) -> Floats:
    """Join the results of separate calls, each of which must be one number."""
    values = as_values(results, len(results))
    if values is not None:
        return values
    return np.array([as_value(name, each, where, index) for index, each in enumerate(results)])


def as_value(name: str, result: Any, where: Callable[[int], str], index: int) -> float:
    """Return the result of one call, which must be one number."""
    value = as_values(np.ravel(result), 1)
    if value is None:
        wrong = TypeError if np.ndim(result) == 0 else ValueError
        what = f"shape {np.shape(result)}" if np.ndim(result) else repr(result)
        raise wrong(f"{name} returned {what} at {where(index)}, but must return one number")
    return float(value[0])


def write_gradient(name: str, result: Any, layout: Layout, out: Floats) -> None:
    """Copy a gradient that is shaped like the point, or like the points, into one row or many.

    That of named parameters is a dict, a tuple in their order, or an array of them end to end.
    """
    parameters, parts = layout.parameters, [result]
    if isinstance(result, np.ndarray) and result.shape == out.shape and result.dtype.kind == "f":
        out[...] = result
        return
    if isinstance(result, Mapping) and result.keys() == layout.shapes.keys():
        parts = [result[each.name] for each in parameters]
    elif layout.named and isinstance(result, tuple | list) and len(result) == len(parameters):
        parts = list(result)
    elif isinstance(result, Mapping) or len(parameters) > 1:
        what = f"the keys {list(result)}" if isinstance(result, Mapping) else f"{result!r:.60}"
        raise ValueError(
            f"{name} gave {what} as the gradient, but must give a dict of {list(layout.shapes)}"
        )
    for each, part in zip(parameters, parts, strict=True):
        array, place = np.asarray(part), each.of(out)
        if not each.shape and array.shape == (*place.shape, 1):
            array = array[..., 0]
        elif array.size == place.size == 1:
            array = array.reshape(place.shape)
        if array.shape != place.shape or array.dtype.kind not in "biuf":
            what = f"shape {array.shape}" if array.dtype.kind in "biuf" else f"{part!r:.60}"
            raise ValueError(
                f"{name} gave {what} as the gradient of {each.name}, but must give numbers shaped "
                f"like {each.name}, which was {place.shape}"
            )
        place[...] = array


def forgivingly(function: Callable[[Any], Any], point: Any, failure: Any = np.nan) -> Any:
    """Call a function where it may raise, as `math` does where NumPy gives NaN.

    An error that does not repeat has nothing to do with the point, and is passed on.
    """
    try:
        return function(point)
    except Exception:
        if not _raises(function, point):
            raise
        return failure


def each_forgivingly(
    function: Callable[[Any], Any], points: Iterable[Any], failure: Any = np.nan
) -> Iterator[Any]:
    """Do that at each point in turn, without the cost of a further call for each."""
    for point in points:
        try:
            yield function(point)
        except Exception:
            if not _raises(function, point):
                raise
            yield failure


def _raises(function: Callable[[Any], Any], point: Any) -> bool:
    try:
        function(point)
    except Exception:
        return True
    return False


class AnyFunction:
    """A function of one point or of many, called on many.

    With ``vectorized=None``, the first call finds out which it is.
    """

    def __init__(self, name: str, function: Callable[[Any], Any], vectorized: bool | None) -> None:
        _checks.function(name, function)
        self.name, self.function, self.vectorized = name, function, vectorized

    def __call__(self, points: Floats, forgiving: bool = False) -> Floats:
        """Return a value for each of `points`, which are numbers or rows."""
        if self.takes_arrays(points):
            result = self.function(points.copy())
            values = as_values(result, len(points))
            if values is None:
                raise ValueError(
                    f"{self.name} returned shape {np.shape(result)} for the {len(points)} points "
                    f"from x={show(points[0])} on, but must return one number for each"
                )
            return values
        each = points.tolist() if points.ndim == 1 else points.copy()
        if forgiving:
            results = list(each_forgivingly(self.function, each))
        else:
            results = list(map(self.function, each))
        return gather(self.name, results, lambda index: f"x={show(points[index])}")

    def takes_arrays(self, points: Floats) -> bool:
        """Tell whether the function is vectorised, if need be by trying it on some of `points`."""
        if self.vectorized is None:
            # As many points as coordinates would let a function of one point pass.
            count = next(n for n in (7, 8, 9) if n not in points.shape[1:3])
            trial = points[np.linspace(0, len(points) - 1, count).astype(int)]
            try:
                self.vectorized = as_values(self.function(trial), count) is not None
            except Exception:  # Any that is not about arrays comes again, from a single point.
                self.vectorized = False
        return self.vectorized
