"""Numbers with their own mean and standard deviation, of at least `sigma`, in each segment."""

import math
from typing import Any

import numpy as np

from randcore import _core
from randcore.segments._models.base import TINY, Columns, Floats, Integers, Numbers

_STRETCH = 25


class Normal(Numbers):
    name = "normal"
    min_size = 5
    sigma_name = "least sigma"
    each = 2

    def default_sigma(self, values: Floats, weights: Floats, repeats: Integers) -> float:
        """Return a floor from the quietest stretch, so high that a run of ties is no segment."""
        jumps = np.abs(np.diff(values))
        moving = jumps[jumps > 0]
        if moving.size == 0:
            return 1.0
        width = min(moving.size, _STRETCH)
        stretches = np.sort(moving[: moving.size // width * width].reshape(-1, width))
        floor = stretches[:, width // 2].min() / (
            2 if moving.size < jumps.size or repeats.size else 50
        )
        # Below this, a variance would be lost in the rounding of sums of squares.
        return float(max(floor, 1e-7 * values.std() * math.sqrt(len(values)), 1e-153))

    def _kernel(
        self, values: Floats, weights: Floats, centre: float, sigma: float
    ) -> "_core.segmentation.Series":
        return _core.segmentation.normal(values, weights, centre, sigma)

    def log_likelihoods(self, tallies: Floats, sigma: Any) -> Any:
        weight, squares = tallies[..., 0], tallies[..., 2]
        variance = np.maximum(squares / (weight + TINY), sigma * sigma)
        return -0.5 * (weight * np.log(2 * np.pi * variance) + squares / variance)

    def _estimates(self, tallies: Floats) -> Columns:
        sd = np.sqrt(tallies[..., 2] / (tallies[..., 0] + TINY))
        return super()._estimates(tallies) | {"sd": sd}
