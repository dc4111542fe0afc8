"""What a segment model provides, and what the models of numbers share."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.observations import Observations

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Columns = dict[str, NDArray[Any]]

UNWEIGHTED = np.empty(0)
UNREPEATED = np.empty(0, np.int64)
TINY = 1e-300


def total_weights(data: Observations) -> Floats:
    """Return what multiplies each row's log-likelihood, or an empty array if that is always 1."""
    if data.repeats is None:
        return UNWEIGHTED if data.weights is None else data.weights
    return data.repeats.astype(np.float64) * (1 if data.weights is None else data.weights)


class Model(ABC):
    """A likelihood for one segment. A tally is the row of sums that it depends on.

    `sigma` is NaN for a model without one. With several columns it has an entry for each.
    """

    name: str
    default_for: str | None = None  # A kind of `Observations`.
    categorical = False
    min_size = 1
    sigma_name: str | None = None

    @abstractmethod
    def check(self, data: Observations) -> None:
        """Raise a ValueError unless the model suits `data`."""

    @abstractmethod
    def parameters(self, data: Observations) -> int:
        """Return the number of free parameters in a segment."""

    def default_sigma(self, values: Floats, weights: Floats, repeats: Integers) -> float:
        """Estimate `sigma` from one column with no missing values."""
        return math.nan

    def sigmas(
        self, values: NDArray[Any], weights: Floats = UNWEIGHTED, repeats: Integers = UNREPEATED
    ) -> Any:
        """Estimate `sigma` for each column of one series, which may have missing values."""
        if self.sigma_name is None:
            return math.nan
        if values.ndim > 1:
            return np.array([self.sigmas(column, weights, repeats) for column in values.T])
        kept = ~np.isnan(values)
        if not kept.all():
            values = values[kept]
            weights = weights[kept] if weights.size else weights
            repeats = repeats[kept] if repeats.size else repeats
        return self.default_sigma(values, weights, repeats)

    @abstractmethod
    def kernel(
        self, values: NDArray[Any], weights: Floats, letters: int, sigma: Any
    ) -> "_core.segmentation.Series":
        """Hand one series, in which no row is wholly missing, to the compiled searches.

        `weights` has one for each row or for each value, or is empty.
        """

    def certain_changes(
        self, values: NDArray[Any], weights: Floats, sigma: Any, penalty: float
    ) -> list[int]:
        """Return changes that every optimum has, if searching between them limits rounding."""
        return []

    @abstractmethod
    def tally(self, data: Observations, bounds: Integers) -> Floats:
        """Tally the values between each bound and the next."""

    @abstractmethod
    def merge(self, left: Floats, right: Floats) -> Floats:
        """Return the tallies of each left segment joined to its right one."""

    @abstractmethod
    def log_likelihoods(self, tallies: Floats, sigma: Any) -> Any:
        """Return each segment's maximised log-likelihood, less its part of `constant`."""

    def constant(self, data: Observations) -> float:
        """Return the part of the log-likelihood that no segmentation changes."""
        return 0.0

    @abstractmethod
    def estimates(self, data: Observations, tallies: Floats) -> Columns:
        """Return the columns that describe each segment, ending with its number of values `n`."""


class Numbers(Model):
    """A model of numbers. A tally is the weight, mean, sum of squared residuals and count."""

    each = 1  # The free parameters in a segment of one column.
    whole = False  # Whether the values are counts.

    def check(self, data: Observations) -> None:
        if data.labels:
            kind = "labels" if data.alphabet is None else "text"
            raise ValueError(f"model is {self.name!r}, but data is {kind}; choose 'categorical'")

    def parameters(self, data: Observations) -> int:
        return self.each * (len(data.columns) or 1)

    def stabilised(self, values: Floats) -> Floats:
        """Return values whose noise does not depend on their level, for the default method."""
        return values

    def noise(self, sigma: Any, inflation: float) -> tuple[Any, float]:
        """Return the `sigma` and inflation to report, from those of the stabilised values."""
        return sigma, inflation

    @abstractmethod
    def _kernel(
        self, values: Floats, weights: Floats, centre: float, sigma: float
    ) -> "_core.segmentation.Series":
        """Call the model's binding. `centre` is near the mean, and only limits rounding."""

    def kernel(
        self, values: NDArray[Any], weights: Floats, letters: int, sigma: Any
    ) -> "_core.segmentation.Series":
        if values.ndim == 1:
            return self._kernel(values, weights, float(values.sum()) / len(values), sigma)
        cells = np.empty(values.shape)
        cells[:] = weights.reshape(len(values), -1) if weights.size else 1
        means = np.add.reduce(values) / len(values)
        if math.isnan(means.sum()):
            missing = np.isnan(values)
            cells[missing] = 0
            values = np.where(missing, 0, values)
            means = values.sum(axis=0) / np.maximum(len(values) - missing.sum(axis=0), 1)
        if self.sigma_name is None:
            return self._kernel(values, cells, float(means.mean()), math.nan)
        return self._kernel((values - means) / sigma, cells, 0.0, 1.0)

    def tally(self, data: Observations, bounds: Integers) -> Floats:
        moments, weights = _core.segmentation.moments, total_weights(data)
        if not data.columns:
            return moments(data.values, weights, bounds)
        columns = np.ascontiguousarray(data.values.T)
        return np.array([moments(column, weights, bounds) for column in columns]).swapaxes(0, 1)

    def merge(self, left: Floats, right: Floats) -> Floats:
        merged = left + right
        share = right[..., 0] / (merged[..., 0] + TINY)
        step = right[..., 1] - left[..., 1]
        merged[..., 1] = left[..., 1] + share * step
        merged[..., 2] += left[..., 0] * share * step * step
        return merged

    def _estimates(self, tallies: Floats) -> Columns:
        return {"mean": tallies[..., 1].copy()}

    def estimates(self, data: Observations, tallies: Floats) -> Columns:
        columns, counts = self._estimates(tallies), tallies[..., 3].astype(np.int64)
        if not counts.all():
            columns = {name: np.where(counts > 0, cells, np.nan) for name, cells in columns.items()}
        if data.columns:
            counts = counts.max(axis=1)
            columns = {
                f"{name}_{column}": cells[:, index]
                for name, cells in columns.items()
                for index, column in enumerate(data.columns)
            }
        return columns | {"n": counts}
