"""What the groups of `Generator` methods share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

_Method = TypeVar("_Method")


def typed_as(_: _Method) -> Callable[[Callable[..., Any]], _Method]:
    """Give an override the overloaded type of NumPy's method, for users' type checkers."""
    return lambda method: cast(_Method, method)


class Methods(np.random.Generator):
    """The base of each group of overrides."""

    _source: object
