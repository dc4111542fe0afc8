"""The generator's choices and shuffles."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.random import Generator as NumPy
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core
from randcore.random import _arguments
from randcore.random._base import Methods, typed_as

_kernels = _core.random
# NumPy's rule: probabilities may miss a sum of 1 by the square root of their precision.
_SLACK: dict[Any, float] = {np.dtype(np.float32): 2**-11.5, np.dtype(np.float16): 2**-5}


class ChoiceMethods(Methods):
    """Draws from, and orderings of, the user's own items."""

    @typed_as(NumPy.choice)
    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Draw from the items of `a`, or from `range(a)`, with the probabilities `p` if given.

        With replacement, this picks by `integers`, or as an `InverseTable` of `p` does. Without,
        the items come in the order of drawing, which is random whatever `shuffle` says.
        """
        items, count = _population(a, axis)
        shape = None if size is None else _checks.shape_of(size)
        draws = 1 if shape is None else math.prod(shape)
        if p is not None:
            p = _probabilities(p, count)
        available = count if replace or p is None else np.count_nonzero(p)
        _arguments.enough_items(draws, available, replace)
        if not replace and shape is not None:
            indices = _kernels.choose_distinct(self._source, count, p, np.empty(shape, np.int64))
            chosen = indices if items is None else items[indices, ...]
        elif p is None:
            draw = partial(_kernels.integers, self._source, 0, max(count - 1, 0))
            chosen = _arguments.pick(items, shape, draw)
        else:
            table = _kernels.InverseTable(p, draws)
            chosen = _arguments.pick(items, shape, partial(table.sample, self._source))
        if items is None or shape is None or axis % items.ndim == 0:
            return chosen
        start = axis % items.ndim
        return np.moveaxis(chosen, range(len(shape)), range(start, start + len(shape)))

    @typed_as(NumPy.shuffle)
    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Put an array or list in random order along `axis`, in place, by Fisher and Yates' method.

        The order is that of `permutation(len(x))`. Other kinds of sequence go to NumPy's method.
        """
        if type(x) is list and axis == 0:
            x[:] = _kernels.shuffle_list(self._source, x[:])
        elif isinstance(x, np.ndarray):
            if x.ndim == 0:
                raise TypeError("x has no axes, but must be a sequence")
            if not x.flags.writeable:
                raise ValueError("x is read-only: use permutation, which returns a copy")
            shuffle_array(x, axis, partial(_kernels.shuffle_rows, self._source))
        else:
            super().shuffle(x, axis)

    @typed_as(NumPy.permutation)
    def permutation(self, x: Any, axis: int = 0) -> Any:
        """Return `range(x)`, or a copy of the array `x`, in random order along `axis`."""
        if isinstance(x, int | np.integer):
            values = np.arange(_checks.integer("x", x, low=0))
        else:
            values = np.asarray(x)
            axis = normalize_axis_index(axis, values.ndim)
            if values.ndim > 1 or values.dtype.hasobject:
                return values.take(self.permutation(values.shape[axis]), axis)
            values = values.copy()
        _kernels.shuffle_rows(self._source, values)
        return values


def shuffle_array(x: NDArray[Any], axis: int, shuffle_rows: Callable[[NDArray[Any]], None]) -> None:
    """Shuffle any array along `axis`, with a kernel that can only move contiguous, plain rows."""
    rows = x if axis == 0 else x.swapaxes(0, axis)
    in_one_piece = rows.ndim == 1 or rows[:1].flags.c_contiguous
    if type(x) is np.ndarray and in_one_piece and not x.dtype.hasobject:
        shuffle_rows(rows)
    else:
        order = np.arange(len(rows))
        shuffle_rows(order)
        rows[...] = rows[order]


def _population(a: Any, axis: int) -> tuple[NDArray[Any] | None, int]:
    """Return the items of `choice` along their first axis (None for a range), and their number."""
    items = np.asarray(a)
    if items.ndim == 0:
        if not isinstance(items.item(), int | np.integer):
            raise ValueError(f"a is {a!r}, but must be an integer, or a list or array of items")
        return None, _checks.integer("a", items.item(), 0, 2**63 - 1)
    if axis != 0:
        items = np.moveaxis(items, axis, 0)
    return items, len(items)


def _probabilities(p: ArrayLike, count: int) -> NDArray[np.float64]:
    probabilities = _arguments.weights("p", p)
    if probabilities.size != count:
        raise ValueError(f"p has {probabilities.size} entries, but a has {count}")
    total = _kernels.extent(probabilities)[2]
    if abs(total - 1) > _SLACK.get(getattr(p, "dtype", None), 2**-26):
        raise ValueError(
            f"p sums to {total}, but must sum to 1: divide it by its sum, or give the weights "
            "as they are to AliasTable or InverseTable"
        )
    return probabilities
