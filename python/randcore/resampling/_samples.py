"""The data of a test or a bootstrap, checked and laid out with a row for each gene."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _checks

Floats: TypeAlias = NDArray[np.float64]

NAMED_STATISTICS = ("mean", "median", "variance", "t", "correlation")
MOST_RESAMPLES = 10**8
EPSILON = float(np.finfo(np.float64).eps)
_MOST_VALUES = 10**8
_LARGEST = 1e75  # The variance of a variance must not overflow.


class Samples(NamedTuple):
    """Samples as (rows, values) matrices. One that all the rows share has a single row."""

    arrays: tuple[Floats, ...]
    names: tuple[str, ...]
    rows: int
    single: bool
    labels: Any  # A DataFrame's names for the rows.
    misaligned: bool  # Whether pandas gives the samples' values the same names in another order.
    epsilon: float  # The relative rounding error of the values as they were given.

    @property
    def sizes(self) -> list[int]:
        """The number of values in each sample."""
        return [array.shape[1] for array in self.arrays]

    def select(self, rows: Any) -> "Samples":
        """Keep some of the rows."""
        arrays = select_rows(self.arrays, rows)
        return self._replace(arrays=arrays, rows=max(map(len, arrays)), labels=None)

    def require_size(self, least: int, purpose: str) -> None:
        """Raise unless each sample has `least` values."""
        for name, size in zip(self.names, self.sizes, strict=True):
            if size < least:
                raise ValueError(f"{purpose} needs at least {least} values, but {name} has {size}")

    def require_pairs(self) -> None:
        """Raise unless the samples are equally long, and in the same order."""
        if len(set(self.sizes)) > 1:
            raise ValueError(
                f"{' and '.join(self.names)} have {' and '.join(map(str, self.sizes))} values, "
                "but must be equally long to be paired or correlated"
            )
        if self.misaligned:
            raise ValueError(
                "x and y name their values in different orders; align them first, as with "
                "y.loc[x.index], or pair them by position with y.to_numpy()"
            )


def select_rows(arrays: tuple[NDArray[Any], ...], rows: Any) -> tuple[NDArray[Any], ...]:
    """Index each array by `rows`, except those whose one row is shared."""
    return tuple(array if len(array) == 1 else array[rows] for array in arrays)


def as_samples(given: Mapping[str, Any], axis: int | None) -> Samples:
    """Check the samples, which come by their argument names."""
    if axis is not None:
        axis = _checks.integer("axis", axis, -2, 1)
    arrays, labels, epsilon, row_counts = [], None, EPSILON, {}
    for name, sample in given.items():
        if isinstance(sample, np.ma.MaskedArray) and np.ma.is_masked(sample):
            raise ValueError(f"{name} has masked values; remove them, as with {name}.compressed()")
        array = _checked(name, sample, axis)
        if np.asarray(sample).dtype in (np.float32, np.float16):
            epsilon = float(np.finfo(np.float32).eps)
        if array.ndim == 2:
            assert axis is not None
            array = np.ascontiguousarray(array if axis % 2 else array.T)
            row_counts[name] = len(array)
            labels = _shared_labels(labels, sample, axis)
        arrays.append(array.reshape(-1, array.shape[-1]))
    if len(set(row_counts.values())) > 1:
        raise ValueError(
            f"with axis={axis}, {' and '.join(row_counts)} hold "
            f"{' and '.join(map(str, row_counts.values()))} genes, but must hold the same ones; "
            "axis is the one along which a gene's values lie"
        )
    return Samples(
        arrays=tuple(arrays),
        names=tuple(given),
        rows=max(map(len, arrays)),
        single=not row_counts,
        labels=labels,
        misaligned=_misaligned(given.values(), axis or 0),
        epsilon=epsilon,
    )


def _misaligned(samples: Iterable[Any], axis: int) -> bool:
    names = [sample.axes[axis % sample.ndim] for sample in samples if hasattr(sample, "axes")]
    return len(names) == 2 and not names[0].equals(names[1]) and set(names[0]) == set(names[1])


def _checked(name: str, sample: Any, axis: int | None) -> Floats:
    array = _checks.floats(name, sample)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} has shape {array.shape}, but must be a vector or a matrix")
    if array.size == 0:
        raise ValueError(f"{name} is empty, but must hold at least one value")
    if array.ndim == 2 and axis is None:
        raise ValueError(
            f"{name} is a matrix of shape {array.shape}; give axis=1 to treat each row by itself, "
            "or axis=0 for each column"
        )
    if (size := array.shape[(axis or 0) % array.ndim]) > _MOST_VALUES:
        raise ValueError(f"{name} has {size:,} values, but may have at most {_MOST_VALUES:,}")
    if not np.abs(array).max() <= _LARGEST:
        _checks.require(name, array, np.isfinite(array), "finite: remove missing values first")
        _checks.require(name, array, abs(array) <= _LARGEST, f"within ±{_LARGEST:g}: rescale it")
    return array


def _shared_labels(labels: Any, matrix: Any, axis: int) -> Any:
    if not hasattr(matrix, "axes"):
        return labels
    own = matrix.axes[1 - axis % 2]
    if labels is not None and not own.equals(labels):
        raise ValueError(
            "the DataFrames must name the same genes in the same order; align them first, "
            "as with y.loc[x.index]"
        )
    return own
