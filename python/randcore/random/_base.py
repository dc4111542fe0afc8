"""What the groups of `Generator` methods share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from randcore.random import _arguments

# A call for one value is nearly all overhead. So each method first tries a short cut for plain
# numbers of moderate size, and leaves all else, errors included, to the general code after it.
PLAIN_INTEGER = frozenset({int, np.int64, np.int32})
PLAIN = PLAIN_INTEGER | {float, np.float64}

_Method = TypeVar("_Method")


def typed_as(_: _Method) -> Callable[[Callable[..., Any]], _Method]:
    """Give an override the overloaded type of NumPy's method, for users' type checkers."""
    return lambda method: cast(_Method, method)


class Methods(np.random.Generator):
    """The base of each group of overrides."""

    _source: object

    def _draw(
        self, kernel: Callable[..., Any], size: Any, dtype: DTypeLike, **parameters: NDArray[Any]
    ) -> Any:
        """Draw with checked parameters, into an array unless all are scalars and `size` is None."""
        out = _arguments.broadcast_output(size, dtype, **parameters)
        kernel(self._source, *parameters.values(), out)
        return out.item() if size is None and out.ndim == 0 else out
