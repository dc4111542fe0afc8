"""Counts, with their own rate in each segment."""

import math
from typing import Any

import numpy as np

from randcore import _core
from randcore.observations import Observations
from randcore.segments._models.base import TINY, Floats, Numbers, total_weights


class Poisson(Numbers):
    name = "poisson"
    default_for = "counts"
    whole = True

    def check(self, data: Observations) -> None:
        super().check(data)
        rule = "counts (whole and not negative) for 'poisson'; a normal model takes any number"
        data.require(~((data.values < 0) | (np.floor(data.values) < data.values)), rule)

    def stabilised(self, values: Floats) -> Floats:
        return np.sqrt(4 * values + 1.5)  # Anscombe's transform, whose variance is 1.

    def noise(self, sigma: Any, inflation: float) -> tuple[Any, float]:
        return math.nan, inflation * float(np.square(sigma).mean())

    def _kernel(
        self, values: Floats, weights: Floats, centre: float, sigma: float
    ) -> "_core.segmentation.Series":
        return _core.segmentation.poisson(values, weights, centre or 1.0)

    def log_likelihoods(self, tallies: Floats, sigma: Any) -> Any:
        rate = tallies[..., 1]
        return tallies[..., 0] * rate * (np.log(np.maximum(rate, TINY)) - 1)

    def constant(self, data: Observations) -> float:
        weights = total_weights(data)
        if data.columns:
            weights = weights.repeat(len(data.columns))
        return -_core.segmentation.log_factorials(data.values, weights)
