"""What all emissions of numbers share: several columns, checks of the data, and the kernel."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core, jobs, observations
from randcore._stored import State
from randcore._table import counted
from randcore.hmm import _parameters
from randcore.hmm._emissions.base import Emissions, Path, bin_by_bin
from randcore.hmm._parameters import Floats
from randcore.observations import Observations
from randcore.random import Generator

_DRAWS_AT_ONCE, _CHECKED_AT_ONCE = 1 << 20, 1 << 15
# Within these, no square overflows.
LARGEST, LEAST_SIGMA = 1e150, 1e-150
LARGEST_COUNT = 1e18


@dataclass(frozen=True, eq=False, init=False)
class Numeric(Emissions):
    """Every parameter has the shape (states,), or (states, columns) for independent columns.

    The type of the same name in cpp/hmm/families.hpp takes the `parameters` in their order, and
    sums `_n_statistics` statistics. The first parameter is the mean, or the centre.
    """

    _n_statistics: ClassVar[int]
    # The highest count that can be emitted, or None for measurements.
    _most: ClassVar[float | None] = None
    columns: tuple[str, ...] = field(repr=False)

    @classmethod
    @abstractmethod
    def _from_moments(cls, means: Floats, variances: Floats) -> Self:
        """Return a starting point, in which every value is possible: EM never revives a zero."""

    @abstractmethod
    def _draw(self, states: Path, generator: Generator) -> Any: ...

    def _set(
        self, columns: Iterable[object] | None, **given: tuple[ArrayLike, float, float]
    ) -> None:
        """Check and keep each parameter's (values, lowest, highest)."""
        first, (centres, *_) = next(iter(given.items()))
        shape = _parameters.by_state(first, centres, (1, 2)).shape
        for name, (values, low, high) in given.items():
            array = _checks.floats(name, values)
            if array.shape not in ((), shape) and (
                array.shape != shape[1:] or shape[0] == shape[1]
            ):
                raise ValueError(
                    f"{name} has shape {array.shape}, but must be one number or have the shape "
                    f"{shape}, as {first} does"
                )
            _checks.require(name, array, (array >= low) & (array <= high), f"from {low} to {high}")
            vars(self)[name] = _parameters.frozen(np.broadcast_to(array, shape))
        width = shape[1] if len(shape) > 1 else 0
        names = tuple(map(str, range(width) if columns is None else columns))
        if len(names) != width or len(set(names)) < width:
            raise ValueError(f"columns must be {width} different names, as {first} has that many")
        vars(self).update(columns=names)

    def _state(self) -> State:
        return {name: getattr(self, name) for name in (*self.parameters, "columns")}

    @property
    def _centres(self) -> Floats:
        return getattr(self, self.parameters[0])  # type: ignore[no-any-return]

    @classmethod
    def _prepare(cls, data: Observations, bin_size: int | None, argument: str) -> Observations:
        """Bin and check numbers, and give each bin of a run its own value."""
        if data.labels:
            what = "text" if data.alphabet else "labels"
            raise ValueError(
                f"{argument} is {what}, but {cls.kind!r} emissions need numbers; use 'categorical'"
            )
        if bin_size is not None:
            data = observations.binned(data, bin_size)
        if cls._most is not None:
            data = data if bin_size is None else replace(data, values=np.rint(data.values))
            flat, most = data.values.ravel(), cls._most
            parts = (
                flat[at : at + _CHECKED_AT_ONCE] for at in range(0, flat.size, _CHECKED_AT_ONCE)
            )
            if any(_not_counts(part, most).any() for part in parts):
                rule = "0 or 1" if most == 1 else "counts (whole and not negative)"
                rule += f" for {cls.kind!r}; 'normal' takes any number"
                data.require(~_not_counts(data.values, most), rule, argument)
        return bin_by_bin(data, argument)

    def _read(
        self, data: Any, mask_lowercase: bool, bin_size: int | None, axis: int | None
    ) -> Observations:
        given = observations.read(
            data,
            categorical=False,
            mask_lowercase=mask_lowercase,
            axis=0 if axis is None and self.columns else axis,
            allow_all_missing=True,
        )
        return self._in_own_columns(self._prepare(given, bin_size, "data"))

    def _in_own_columns(self, data: Observations) -> Observations:
        """Match columns by name if both sides have names, or else by their order."""
        own, given = self.columns, data.columns
        if own == given:
            return data
        if set(own) <= set(given) and own and not _is_numbered(own):
            order = [given.index(name) for name in own]
            return replace(data, values=np.ascontiguousarray(data.values[:, order]), columns=own)
        if max(len(own), 1) == max(len(given), 1) and (_is_numbered(own) or _is_numbered(given)):
            return data
        if own and _is_numbered(own) and _is_numbered(given):
            raise ValueError(
                f"data has {counted(len(given), 'column')}, but the model has {len(own)}; if the "
                "positions run along its rows, give axis=1"
            )
        raise ValueError(
            f"data has the columns {list(given)!s:.200}, but the model has "
            + (f"{list(own)!s:.200}" if own else "only one")
        )

    def _bind(self, values: NDArray[Any]) -> _core.hmm.Emissions:
        table = np.empty((len(self), len(self.columns) or 1, len(self.parameters)))
        for index, name in enumerate(self.parameters):
            table[..., index] = getattr(self, name).reshape(len(self), -1)
        return _core.hmm.numbers(self.kind, values, table)

    def _blank_statistics(self) -> Floats:
        return np.zeros((*self._centres.shape, 1 + self._n_statistics))

    def _sample(self, path: Path, generator: Generator) -> Any:
        values = np.empty((len(path), *self._centres.shape[1:]), np.int64 if self._most else float)
        # Parts need little memory, and Ctrl-C is heard between them.
        for part in jobs.split(len(path), -(-_DRAWS_AT_ONCE // self._centres[0].size)):
            values[part.start : part.stop] = self._draw(path[part.start : part.stop], generator)
        return values

    def _summary(self) -> dict[str, Floats]:
        arrays = {name: getattr(self, name) for name in self.parameters}
        if not self.columns:
            return arrays
        return {
            f"{name} {column}" if len(arrays) > 1 or _is_numbered(self.columns) else column: cells
            for name, array in arrays.items()
            for column, cells in zip(self.columns, array.T, strict=True)
        }

    def _sort_keys(self) -> list[Floats]:
        return [getattr(self, name).reshape(len(self), -1).mean(1) for name in self.parameters]


def sums(statistics: Floats) -> list[Floats]:
    """Return the weights, and then each weighted statistic, in the shape of the parameters."""
    return [statistics[..., index] for index in range(statistics.shape[-1])]


def _not_counts(values: Floats, most: float) -> NDArray[np.bool_]:
    return (values < 0) | (values > most) | (np.floor(values) < values)


def _is_numbered(columns: tuple[str, ...]) -> bool:
    return columns == tuple(map(str, range(len(columns))))
