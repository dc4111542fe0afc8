"""A user's own statistic, applied to batches of resamples."""

import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, jobs
from randcore.resampling._samples import Floats, Samples

# The values in one batch of resamples: few enough to stay in the cache.
BATCH_VALUES = 1 << 17
MOST_IN_A_BATCH = 1024  # A job of 9,999 resamples still has pieces for ten workers.
_IMMUTABLE = (float, int, str, np.number, np.bool_)


class NotOneNumberError(TypeError):
    """A function returned something else than one number for each resample."""


@dataclass(frozen=True)
class UserStatistic:
    """A function of samples, which is `vectorized` if it takes stacks of them and ``axis=-1``."""

    function: Callable[..., Any]
    vectorized: bool

    @classmethod
    def checked(cls, function: Any, vectorized: bool | None, samples: Samples) -> "UserStatistic":
        """Wrap `function`, which by default is vectorised if it works along an `axis`."""
        if not callable(function):
            raise TypeError(f"statistic is {function!r:.60}, but must be a name or a function")
        parameters = parameters_of(function)
        positional = takewhile(lambda p: p.kind <= p.POSITIONAL_OR_KEYWORD, parameters.values())
        if "axis" in [parameter.name for parameter in positional][: len(samples.arrays)]:
            name = describe(function)
            raise TypeError(
                f"statistic is {name}, which takes one sample, but there are more; for two, write "
                f"lambda x, y, axis: {name}(x, axis=axis) - {name}(y, axis=axis)"
            )
        _checks.flag("vectorized", vectorized)
        if vectorized is None and (axis := parameters.get("axis")):
            vectorized = axis.default is axis.empty or _works_along_axis(function, samples)
        return cls(function, bool(vectorized))

    def __call__(self, stacks: Sequence[Floats]) -> Floats:
        """Return the statistic of each vector along the last axis of `stacks`."""
        shape = np.broadcast_shapes(*(stack.shape[:-1] for stack in stacks))
        # The function may sort or overwrite what it gets, so that is never shared.
        flat = [
            np.require(
                stack
                if stack.shape[:-1] == shape
                else np.broadcast_to(stack, (*shape, stack.shape[-1])),
                requirements=("C", "W"),
            ).reshape(-1, stack.shape[-1])
            for stack in stacks
        ]
        if self.vectorized:
            jobs.checkpoint()
            values = statistic_of(self.function(*flat, axis=-1))
        else:
            values = []
            for vectors in zip(*flat, strict=True):
                jobs.checkpoint()
                values.append(snapshot(statistic_of(self.function(*vectors))))
        return numbers("statistic", values, len(flat[0])).reshape(shape)

    def of_data(self, arrays: Sequence[Floats]) -> Floats:
        """Return the statistic of each row of the user's data, which it leaves as it was."""
        return self([array.copy() for array in arrays])

    def of_vectors(self, *vectors: Floats) -> Any:
        """Return whatever the function gives for one resample."""
        return self.function(*vectors, axis=-1) if self.vectorized else self.function(*vectors)

    def at(self, arrays: Sequence[Floats], places: Sequence[NDArray[Any]]) -> Floats:
        """Return the statistic at each row of `places`, taking as many of those as fit at once."""
        step = max(1, BATCH_VALUES // sum(array.size for array in arrays))
        batches = (
            [array.take(at[i : i + step], axis=1) for array, at in zip(arrays, places, strict=True)]
            for i in range(0, len(places[0]), step)
        )
        return np.concatenate([self(batch) for batch in batches], axis=1)


def refuse_pairs(
    at: Callable[[Sequence[NDArray[np.intp]]], Floats],
    sizes: Sequence[int],
    tolerance: Floats,
    remedy: str,
) -> None:
    """Raise for a statistic of pairs, such as a correlation, which groups would break up.

    Such a one changes when the last sample is rotated by itself, but never when all are rotated.
    `at` gives the statistic of each row of places, as a column.
    """
    if len(sizes) < 2 or len(set(sizes)) > 1:
        return
    size = sizes[0]
    rotated = (np.arange(size) + np.c_[sorted({0, 1, size // 3, size // 2})]) % size

    def changes(others: NDArray[np.intp]) -> bool:
        values = at([*[others] * (len(sizes) - 1), rotated])
        with np.errstate(invalid="ignore"):
            return bool((np.abs(values - values[:, :1]) > 10 * tolerance[:, None]).any())

    if changes(np.broadcast_to(rotated[0], rotated.shape)) and not changes(rotated):
        raise ValueError(
            f"statistic depends on which y goes with which x, but the samples are being "
            f"treated as independent groups; give {remedy}"
        )


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return a function's parameters by name, or none for a built-in one that does not say."""
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return {}


def _works_along_axis(function: Any, samples: Samples) -> bool:
    """Try an optional `axis`, which means something else to some functions, such as spearmanr."""
    try:
        result = function(*(array[[0, 0]] for array in samples.arrays), axis=-1)
    except (IndexError, ValueError):
        return False
    return bool(np.shape(statistic_of(result)) == (2,))


def statistic_of(result: Any) -> Any:
    """Accept the results of SciPy's tests, such as `ttest_ind`."""
    return result if hasattr(result, "iloc") else getattr(result, "statistic", result)


def snapshot(result: Any) -> Any:
    """Return a result as it is now, since a function may fill the same buffer on its next call."""
    if isinstance(result, _IMMUTABLE):
        return result
    if type(result) is np.ndarray and result.dtype.kind != "O":
        return result.copy()
    try:
        return copy.deepcopy(result)
    except (TypeError, copy.Error):  # Such as an open file
        return result


def numbers(source: str, values: Any, count: int) -> Floats:
    """Return what the function `source` gave, which must be `count` real numbers."""
    try:
        array = np.asarray(values)
    except ValueError:  # Their shapes differ.
        array = np.empty(0)
    if array.shape != (count,) or array.dtype.kind not in "biuf":
        shown = next(filter(np.iterable, values), values[0]) if isinstance(values, list) else values
        raise NotOneNumberError(
            f"{source} returned {shown!r:.60}, but must return one real number for each resample"
        )
    return array.astype(np.float64)


def describe(statistic: Any, samples: int = 1, paired: bool = False) -> str:
    """Say in a summary what a named statistic or a function is."""
    if not isinstance(statistic, str):
        name = getattr(statistic, "__name__", "<lambda>")
        return "statistic" if name == "<lambda>" else str(name)
    if samples > 2:
        return "F"
    if samples == 1 or statistic in ("t", "correlation"):
        return statistic
    if paired and statistic != "variance":
        return f"{statistic} of x - y"
    return f"{statistic} of x - {statistic} of y"


def undefined_for_data(statistic: Any, value: float) -> ValueError:
    """Return the error for a statistic that gave `value`, which is not finite."""
    if isinstance(statistic, str):
        return ValueError(f"statistic is {statistic!r}, which is undefined: the data does not vary")
    shown = "NaN" if np.isnan(value) else value
    return ValueError(f"statistic returned {shown} for the data, but must return a finite number")
