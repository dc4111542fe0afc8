"""The data of a test or a bootstrap, checked and laid out with a row for each gene."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _checks

Floats: TypeAlias = NDArray[np.float64]

NAMED_STATISTICS = ("mean", "median", "variance", "t", "correlation")
MOST_RESAMPLES = 10**8
EPSILON = float(np.finfo(np.float64).eps)
_EPSILONS = {char: float(np.finfo(char).eps) for char in "ef"}
_MOST_VALUES = 10**8
_LARGEST = 1e75  # The variance of a variance must not overflow.


class Samples(NamedTuple):
    """Samples as (rows, values) matrices. One that all the rows share has a single row."""

    arrays: tuple[Floats, ...]
    names: tuple[str, ...]
    rows: int
    single: bool
    labels: Any  # A DataFrame's names for the rows.
    misaligned: bool  # Whether pandas names both samples' values, and the names meet out of step.
    epsilons: tuple[float, ...]  # Each sample's relative rounding error, as it was given.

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
        require_aligned(self.names, self.sizes, self.misaligned)


def require_aligned(names: Sequence[str], sizes: Sequence[int], out_of_step: bool) -> None:
    """Raise unless samples of these sizes can be paired by position."""
    if len(set(sizes)) > 1:
        raise ValueError(
            f"{' and '.join(names)} have {' and '.join(map(str, sizes))} values, "
            "but must be equally long to be paired or correlated"
        )
    if out_of_step:
        raise ValueError(
            "the names of x's and y's values do not match; align them first, as with "
            "x.align(y, 'inner'), or pair them by position with y.to_numpy()"
        )


def select_rows(arrays: tuple[NDArray[Any], ...], rows: Any) -> tuple[NDArray[Any], ...]:
    """Index each array by `rows`, except those whose one row is shared."""
    return tuple(array if len(array) == 1 else array[rows] for array in arrays)


def difference(values: Sequence[Floats]) -> Floats:
    """Return the first of two arrays less the second, or else the only one."""
    return values[0] - values[1] if len(values) == 2 else values[0]


def middle_values(array: Floats) -> Floats:
    """Return a column with a value from the middle of each row, which no outlier can be."""
    half = array.shape[1] // 2
    return np.partition(array, half)[:, half, None]


def as_samples(given: Mapping[str, Any], axis: int | None) -> Samples:
    """Check the samples, which come by their argument names."""
    if axis is not None:
        axis = _checks.integer("axis", axis, -2, 1)
    arrays, labels, epsilons, row_counts = [], None, [], {}
    for name, sample in given.items():
        if isinstance(sample, np.ma.MaskedArray) and np.ma.is_masked(sample):
            raise ValueError(f"{name} has masked values; remove them, as with {name}.compressed()")
        array = _checked(name, sample, axis)
        epsilons.append(epsilon_of(sample))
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
        misaligned=misaligned(given.values(), axis or 0),
        epsilons=tuple(epsilons),
    )


def epsilon_of(values: Any) -> float:
    """Return the relative rounding error of the coarsest type among the values."""
    if hasattr(values, "column_names"):  # Arrow
        return max(map(epsilon_of, values.columns), default=EPSILON)
    if hasattr(values, "columns"):  # As one array, a table's columns would take the widest type.
        firsts = {str(dtype): index for index, dtype in enumerate(values.dtypes)}.values()
        columns = getattr(values, "iloc", values)
        return max((epsilon_of(columns[:1, index]) for index in firsts), default=EPSILON)
    dtype = np.asarray(values).dtype
    if dtype.kind == "O" or (dtype.kind == "f" and isinstance(values, list | tuple)):
        kinds = set(map(type, np.asarray(values, dtype=object).flat))
        chars = [np.dtype(kind).char for kind in kinds if issubclass(kind, np.floating)]
        nested = isinstance(values, list | tuple) and values and np.ndim(values[0])
        rows = values if nested else ()
        return max([EPSILON, *(_EPSILONS.get(char, 0) for char in chars), *map(epsilon_of, rows)])
    return _EPSILONS.get(dtype.char, EPSILON)


def misaligned(samples: Iterable[Any], axis: int) -> bool:
    names = [sample.axes[axis % sample.ndim] for sample in samples if hasattr(sample, "axes")]
    return any(not own.equals(names[0]) and own.isin(names[0]).any() for own in names[1:])


def _checked(name: str, sample: Any, axis: int | None) -> Floats:
    if shape := getattr(sample, "shape", ()):  # Checked before the values are copied.
        _require_few(name, shape[(axis or 0) % len(shape)])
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
    _require_few(name, array.shape[(axis or 0) % array.ndim])
    if not np.abs(array).max() <= _LARGEST:
        _checks.require(name, array, np.isfinite(array), "finite: remove missing values first")
        _checks.require(name, array, abs(array) <= _LARGEST, f"within ±{_LARGEST:g}: rescale it")
    return array


def _require_few(name: str, size: int) -> None:
    if size > _MOST_VALUES:
        raise ValueError(f"{name} has {size:,} values, but may have at most {_MOST_VALUES:,}")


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
