"""Turns the user's data into one checked shape: a sample, or a matrix with one in each row."""

import math
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _core
from randcore.likelihood._columns import Column, plain

Floats: TypeAlias = NDArray[np.float64]
_survey = _core.likelihood.survey


# Squares of the data, and their reciprocals, stay far from overflow.
LARGEST, LEAST_SPREAD = 1e100, 1e-100


class Support(NamedTuple):
    """The values that a family can produce, both ends included."""

    rule: str
    low: float
    high: float = LARGEST
    whole: bool = False


REAL = Support("finite", -LARGEST)
POSITIVE = Support("positive", math.ulp(0))
COUNTS = Support("counts, which are not negative", 0.0, whole=True)


@dataclass(slots=True)
class Sample:
    """A private copy of the data, with the sums that every family needs.

    `weights` and `sizes` (exposures or trials) are None, or broadcast against `values`. A value
    of no weight has been replaced by one that counts, so no formula has to step around it.
    """

    values: Floats
    weights: Floats | None
    sizes: Floats | None
    count: Column
    total: Column
    fractions: Column  # 0 if all values are whole
    low: Column
    high: Column
    row_names: Any = None
    categories: list[Any] | None = None
    censored: Floats | None = None  # 1 where the true value is only known to be larger

    @classmethod
    def of(cls, values: Floats, weights: Floats | None, sizes: Floats | None) -> "Sample":
        """Survey checked arrays."""
        return cls(values, weights, sizes, *_survey(values, weights, None))

    def sum(self, terms: Floats) -> Column:
        """Add up one term for each value, with the weights."""
        return plain((terms if self.weights is None else terms * self.weights).sum(axis=-1))

    def total_size(self) -> Column:
        """Add up the exposures or trials, which are 1 unless given."""
        if self.sizes is None:
            return self.count
        if self.sizes.size == 1:
            return self.sizes.item() * self.count
        return self.sum(self.sizes) + 0 * self.count

    def rows(self, rows: Any) -> "Sample":
        """Return some rows of a matrix or, given a number, one row."""
        weights, sizes, censored = (
            part if part is None or part.ndim == 1 else part[rows]
            for part in (self.weights, self.sizes, self.censored)
        )
        sample = Sample.of(self.values[rows], weights, sizes)
        sample.categories, sample.censored = self.categories, censored
        return sample

    def state(self) -> dict[str, Any]:
        """Return the fields, as built-in types and arrays."""
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {"row_names": None if self.row_names is None else list(self.row_names)}


def read(
    data: Any, weights: Any, sizes: Any, size_name: str, axis: int | None, compact: bool
) -> Sample:
    """Copy and survey the data. The values themselves are for the family to judge.

    If `compact`, a long array of small integers is kept at one or two bytes a value.
    """
    if compact and weights is None and axis is None and (sample := _small_counts(data)):
        if sizes is not None:
            sample.sizes = alongside(size_name, sizes, data, data.shape, False)
            check_sizes(size_name, sample.sizes)
        return sample
    values = np.asarray(data) if type(data) is np.ndarray else numbers(data)
    if values.dtype.kind not in "fiub":
        values = _checks.floats("data", values)
    if values.ndim != 1 or axis is not None or not len(values):
        values = np.atleast_1d(values)
        values = values.T if runs_down(values, axis) else values
    values = values.astype(np.float64, "C")
    if weights is None and sizes is None and type(data) is np.ndarray:
        return Sample(values, None, None, *_survey(values, None, None))
    return weighted(values, data, weights, sizes, size_name, axis)


def numbers(data: Any, name: str = "data") -> Floats:
    """Convert to floats, with NaN for the missing values in a DataFrame's nullable columns."""
    if hasattr(data, "columns") and hasattr(data, "isna"):
        cells = np.asarray(data)
        data = np.where(data.isna(), np.nan, cells) if cells.dtype == object else cells
    return _checks.floats(name, data)


def _small_counts(data: Any) -> Sample | None:
    if type(data) is not np.ndarray or data.ndim != 1 or len(data) < 1000:
        return None
    if data.dtype == np.bool_:
        count, total = float(len(data)), float(np.count_nonzero(data))
        ends = float(total == count), float(total > 0)
        return Sample(data.astype(np.uint8), None, None, count, total, 0.0, *ends)
    if data.dtype != np.int64:
        return None
    values, total, low, high = _core.likelihood.pack_counts(data)
    if total < 0:
        return None
    return Sample(values, None, None, float(len(data)), total, 0.0, low, high)


def runs_down(values: NDArray[Any], axis: int | None) -> bool:
    """Check the shape of the data, and tell whether its samples are the columns of a matrix."""
    if values.size == 0:
        raise ValueError("data is empty, but must hold at least one value")
    if values.ndim > 2:
        raise ValueError(f"data has shape {values.shape}, but must be a sample or a matrix")
    if axis is not None:
        return _checks.integer("axis", axis, -values.ndim, values.ndim - 1) in (0, -2)
    if values.ndim == 2:
        raise ValueError(
            f"data has shape {values.shape}: give axis=1 to fit each row, or axis=0 each column, "
            "or flatten it to pool the values"
        )
    return False


def weighted(
    values: Floats, data: Any, weights: Any, sizes: Any, size_name: str, axis: int | None
) -> Sample:
    """Join `values`, which came from `data`, with the arguments that go with each of them."""
    down = values.ndim == 2 and axis in (0, -2)
    if weights is not None:
        weights = alongside("weights", weights, data, values.shape, down)
        valid = (weights >= 0) & (weights < 1e100)
        _require("weights", weights, valid, "finite and not negative", down)
    if np.ma.is_masked(data):
        kept = ~np.ma.getmaskarray(data.T if down else data).reshape(values.shape)
        weights = np.ascontiguousarray(kept * (1.0 if weights is None else weights))
    if sizes is not None:
        sizes = alongside(size_name, sizes, data, values.shape, down)
        check_sizes(size_name, sizes if weights is None else np.where(weights > 0, sizes, 1), down)
    if weights is not None and not weights.all():
        counted = np.broadcast_to(weights > 0, values.shape)
        values = _fill_gaps(values, counted)
        sizes = sizes if sizes is None else _fill_gaps(sizes, counted)
    sample = Sample.of(values, weights, sizes)
    if hasattr(data, "columns") and hasattr(data, "loc"):
        sample.row_names = data.columns if down else data.index
    return sample


def check_sizes(name: str, sizes: Floats, down: bool = False) -> None:
    """Raise unless `sizes` can be numbers of trials, or exposures, as `name` says."""
    if name == "trials":
        valid = (sizes >= 0) & (sizes <= 2**53) & (sizes == np.rint(sizes))
        _require(name, sizes, valid, "whole numbers, and not negative", down)
    else:
        _require(name, sizes, (sizes > 1e-50) & (sizes < 1e50), "positive and finite", down)


def _require(name: str, values: Floats, valid: NDArray[np.bool_], rule: str, down: bool) -> None:
    _checks.require(name, values.T if down else values, valid.T if down else valid, rule)


def _fill_gaps(array: Floats, counted: NDArray[np.bool_]) -> Floats:
    first = counted.argmax(axis=-1, keepdims=True)
    filler = np.take_along_axis(np.broadcast_to(array, counted.shape), first, axis=-1)
    return np.ascontiguousarray(np.where(counted, array, filler))


def alongside(name: str, given: Any, data: Any, shape: tuple[int, ...], down: bool) -> Floats:
    """Copy an argument with one number, one for each place in a sample, or one for each value."""
    if hasattr(given, "loc") and hasattr(data, "loc"):
        labels = data.axes if given.ndim == data.ndim else [data.axes[0 if down else -1]]
        given = aligned(name, given, labels)
    array = _checks.floats(name, given)
    turned = array.T if down else array
    if name == "trials" and turned.ndim == 0:  # No kernel needs them one by one.
        return np.full(1, turned)
    if turned.shape in ((), shape[-1:], (1, shape[-1])):
        return np.full(shape[-1], turned.ravel())
    if len(shape) == 2 and turned.shape in (shape, (shape[0], 1)):
        return np.full(shape, turned)
    raise ValueError(
        f"{name} has shape {array.shape}, but must be one number, one for each of the "
        f"{shape[-1]} values of a sample, or shaped like the data"
    )


def aligned(name: str, given: Any, labels: Any) -> Any:
    """Put a pandas object in the order of the data's labels, unless one of them has no labels."""
    for axis, (own, wanted) in enumerate(zip(given.axes, labels, strict=False)):
        if own.equals(wanted):
            continue
        if own.is_unique and wanted.isin(own).all():
            given = given.reindex(wanted, axis=axis)
        elif not (unlabelled(own) or unlabelled(wanted)):
            # A file's header is read as text, though the same labels in a column are numbers.
            places = {str(label): i for i, label in enumerate(own)}
            missing = [label for label in wanted if str(label) not in places]
            if missing or len(places) < len(own):
                fault = f"has no {missing[0]!r}" if missing else "repeats one"
                raise ValueError(
                    f"{name} and data have different labels: {name} {fault}. Correct them, or "
                    "pair the two by position with reset_index(drop=True)"
                )
            given = given.take([places[str(label)] for label in wanted], axis=axis)
    return given


def unlabelled(labels: Any) -> bool:
    """Tell whether labels are only the positions, which pandas gives by default."""
    return np.array_equal(labels, np.arange(len(labels)))
