"""A user's own statistic, applied to batches of resamples."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from randcore import _checks, jobs
from randcore.resampling._samples import Floats, Samples

# The values in one batch of resamples: few enough to stay in the cache.
BATCH_VALUES = 1 << 17
MOST_IN_A_BATCH = 1024  # A job of 9,999 resamples still has pieces for ten workers.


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
        try:
            parameters = dict(inspect.signature(function).parameters)
        except (TypeError, ValueError):  # Some built-in functions have no signature.
            parameters = {}
        if "axis" in list(parameters)[: len(samples.arrays)]:
            name = describe(function)
            raise TypeError(
                f"statistic is {name}, which takes one sample, but there are two; write "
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
            values = _statistic_of(self.function(*flat, axis=-1))
        else:
            values = []
            for vectors in zip(*flat, strict=True):
                jobs.checkpoint()
                values.append(_statistic_of(self.function(*vectors)))
        return numbers("statistic", values, len(flat[0])).reshape(shape)

    def of_data(self, arrays: Sequence[Floats]) -> Floats:
        """Return the statistic of each row of the user's data, which it leaves as it was."""
        return self([array.copy() for array in arrays])

    def refuse_pairs(self, arrays: Sequence[Floats], tolerance: Floats, remedy: str) -> None:
        """Raise if it is a statistic of pairs, such as a correlation, which groups would break up.

        Such a one changes when y is rotated by itself, but never when x is rotated with it.
        """
        x, y = arrays
        observed, size = self.of_data(arrays), y.shape[1]
        shifts = {1, size // 3, size // 2} - {0}

        def changed(rotate_x: bool, shift: int) -> bool:
            rotated = [np.roll(x, shift * rotate_x, axis=1), np.roll(y, shift, axis=1)]
            with np.errstate(invalid="ignore"):
                return bool((np.abs(self(rotated) - observed) > 10 * tolerance).any())

        if any(changed(False, k) for k in shifts) and not any(changed(True, k) for k in shifts):
            raise ValueError(
                f"statistic depends on which y goes with which x, but the samples are being "
                f"treated as independent groups; give {remedy}"
            )


def _works_along_axis(function: Any, samples: Samples) -> bool:
    """Try an optional `axis`, which means something else to some functions, such as spearmanr."""
    try:
        result = function(*(array[[0, 0]] for array in samples.arrays), axis=-1)
    except (IndexError, ValueError):
        return False
    return bool(np.shape(_statistic_of(result)) == (2,))


def _statistic_of(result: Any) -> Any:
    """Accept the results of SciPy's tests, such as `ttest_ind`."""
    return getattr(result, "statistic", result)


def numbers(source: str, values: Any, count: int) -> Floats:
    """Return what the function `source` gave, which must be `count` real numbers."""
    try:
        array = np.asarray(values)
    except ValueError:  # Their shapes differ.
        array = np.empty(0)
    if array.shape != (count,) or array.dtype.kind not in "biuf":
        shown = next(filter(np.iterable, values), values[0]) if isinstance(values, list) else values
        raise TypeError(
            f"{source} returned {shown!r:.60}, but must return one real number for each resample"
        )
    return array.astype(np.float64)


def describe(statistic: Any, samples: int = 1, paired: bool = False) -> str:
    """Say in a summary what a named statistic or a function is."""
    if not isinstance(statistic, str):
        name = getattr(statistic, "__name__", "<lambda>")
        return "statistic" if name == "<lambda>" else str(name)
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
