"""Numbers with their own mean in each segment, and one standard deviation."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.segments._models.base import Floats, Integers, Numbers

# Sums of squares this many sigmas from the centre start to lose digits that matter.
_WIDE_RANGE = 1e3


class NormalMean(Numbers):
    name = "normal_mean"
    default_for = "measurements"
    sigma_name = "sigma"

    def default_sigma(self, values: Floats, weights: Floats, repeats: Integers) -> float:
        return _core.segmentation.typical_noise(values, weights, repeats)

    def _kernel(
        self, values: Floats, weights: Floats, centre: float, sigma: float
    ) -> "_core.segmentation.Series":
        return _core.segmentation.normal_mean(values, weights, centre, sigma)

    def certain_changes(
        self, values: NDArray[Any], weights: Floats, sigma: Any, penalty: float
    ) -> list[int]:
        # Cutting out two neighbours d sigmas apart, as segments of one, costs at most three
        # penalties and gains at least d^2 / 4. So beyond that no optimum keeps them together.
        least = sigma * max(_WIDE_RANGE, math.sqrt(13 * penalty))
        return list(_core.segmentation.jumps(values, weights, least).tolist())

    def log_likelihoods(self, tallies: Floats, sigma: Any) -> Any:
        variance = sigma * sigma
        return tallies[..., 0] * (-0.5 * np.log(2 * np.pi * variance)) - tallies[..., 2] / (
            2 * variance
        )
