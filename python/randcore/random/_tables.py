"""Tables that draw values with given weights, built once and used many times."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core
from randcore._stored import public
from randcore.random import _arguments
from randcore.random._generator import RngLike, as_generator


class _Table:
    _kernel: _core.random.AliasTable | _core.random.InverseTable

    def __init__(self, weights: ArrayLike, values: Any) -> None:
        self._weights = _arguments.weights("weights", weights).copy()
        self._values = None if values is None else _value_array(values)
        if self._values is not None and len(self._values) != len(self):
            raise ValueError(f"there are {len(self._values)} values, but {len(self)} weights")

    @property
    def values(self) -> NDArray[Any]:
        """What is drawn: the given values, or else 0, 1, 2, ..."""
        return np.arange(len(self)) if self._values is None else self._values.copy()

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """The weights, divided by their sum."""
        return _core.random.probabilities(self._weights)

    def sample(self, size: int | tuple[int, ...] | None = None, rng: RngLike = None) -> Any:
        """Draw an array of shape `size`, or a single value, using one uniform for each."""
        generator = as_generator(rng)
        draw = partial(self._kernel.sample, generator._source)
        return _arguments.pick(self._values, None if size is None else _checks.shape_of(size), draw)

    def __len__(self) -> int:
        return len(self._weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._weights, self._values)

    def __repr__(self) -> str:
        show = partial(np.array2string, separator=", ", threshold=10)
        values = "" if self._values is None else f", values={show(self._values)}"
        return f"{type(self).__name__}({show(self.probabilities)}{values})"


@public
class AliasTable(_Table):
    """Draws values in proportion to their weights, in constant time, by Walker's alias method.

    Parameters
    ----------
    weights : array_like
        Finite, not negative and not all zero. They need not sum to 1.
    values : sequence, optional
        Anything, one for each weight. By default 0, 1, 2, ...

    Examples
    --------
    >>> rc.AliasTable([2, 3, 3, 2], values=list("ACGT")).sample(5, rng=1)
    array([...], dtype='<U1')
    """

    def __init__(self, weights: ArrayLike, values: Any = None) -> None:
        super().__init__(weights, values)
        self._kernel = _core.random.AliasTable(self._weights)


@public
class InverseTable(_Table):
    """Draws value i when cumulative(i - 1) < U <= cumulative(i), with a guide table for speed.

    It takes the same arguments as `AliasTable`. Unlike there, a larger uniform never gives an
    earlier value, so runs with similar weights and the same seed stay similar.

    Examples
    --------
    >>> rc.InverseTable([0.4, 0.5, 0.1], values=[1, 3, 6]).quantile([0.4, 0.41])
    array([1, 3])
    """

    _kernel: _core.random.InverseTable

    def __init__(self, weights: ArrayLike, values: Any = None) -> None:
        super().__init__(weights, values)
        self._kernel = _core.random.InverseTable(self._weights)

    def quantile(self, u: ArrayLike) -> Any:
        """Return the value for each `u` from 0 to 1; 0 gives the first value with weight."""
        levels = _checks.floats("u", u)
        _checks.require("u", levels, (levels >= 0) & (levels <= 1), "from 0 to 1")
        indices = self._kernel.quantiles(levels).reshape(levels.shape)[()]
        return indices if self._values is None else self._values[indices]


def _value_array(values: Any) -> NDArray[Any]:
    """Copy values into an array, as objects wherever NumPy would change or split them."""
    if hasattr(values, "__array__") and np.ndim(values) > 0:
        return np.array(values)
    if isinstance(values, set | frozenset):
        raise TypeError("values is a set, which has no order to match the weights: give a list")
    try:
        items = list(values)
    except TypeError:
        raise TypeError(f"values is {values!r}, but must be a sequence") from None
    if all(np.isscalar(item) for item in items):
        array = np.array(items)
        if array.tolist() == items:
            return array
    return np.fromiter(items, dtype=object, count=len(items))
