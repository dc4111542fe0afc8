"""Looking far from a known mode for points that lie on the slope of another.

A second mode that is s < 1 times as wide rises above the first only within asin(s) of its
direction. So the random directions needed grow exponentially with the dimension, and the
directions in which a model's modes often differ are tried on purpose.
"""

import numpy as np

from randcore._model import Floats
from randcore.random import Generator
from randcore.sampling._target import Target

_BANDS = 12  # of distance, from 2 to 200 standard deviations of each coordinate
_MOST_SWAPPED = 50
_STEPS = np.array([0, 1 / 16, 1 / 4, 1 / 2, 1, 2, 4])


class Scouts:
    """Searches around a mode, in offsets z that stand for ``centre + z @ axes``."""

    def __init__(
        self, target: Target, centre: Floats, height: float, axes: Floats, inverse: Floats
    ) -> None:
        self._target, self._centre, self._height = target, centre, height
        self._axes, self._inverse = axes, inverse

    def search(self, start: Floats, chains: int, rng: Generator) -> tuple[Floats, Floats]:
        """Return distant points that a few steps uphill do not bring back, and their values."""
        # A start is often between two modes, and a model often symmetric in sign.
        mirrored = 2 * np.array([start - self._centre, -self._centre]) @ self._inverse
        offsets = [self._best_of_each_band(chains, rng), mirrored, self._best_swaps()]
        return self._uphill(np.vstack(offsets))

    def _best_swaps(self) -> Floats:
        """Return offsets that exchange two parameters, as a mixture's components can.

        Exchanging just the means of two components lands on the slope of the mirror image.
        """
        dimension = len(self._centre)
        first, second = np.triu_indices(dimension if dimension <= _MOST_SWAPPED else 0, 1)
        gaps = self._centre[second] - self._centre[first]
        offsets = gaps[:, None] * (self._inverse[first] - self._inverse[second])
        # The fall is set against that of the normal approximation, which knows of no other mode.
        falls = (self._height - self._values(offsets)) / (offsets**2).sum(axis=1)
        return offsets[np.argsort(falls)[:_BANDS]]

    def _values(self, offsets: Floats) -> Floats:
        return self._target.explore(self._centre + offsets @ self._axes)

    def _best_of_each_band(self, chains: int, rng: Generator) -> Floats:
        """Return the offsets at which the density has fallen least for their distance."""
        dimension = len(self._centre)
        # At most about one point for each draw, which above 12 dimensions would be in vain.
        most = 64 * min(chains, 64) if dimension <= 12 else 0
        count = max(32, most >> max(0, 7 - dimension))
        # One parameter alone, or all by the same amount.
        lines = np.vstack([self._inverse, self._inverse.sum(axis=0)])
        lines = np.repeat(np.vstack([lines, -lines]), 2, axis=0)
        shares = np.append(np.arange(count) / count, np.resize([0, 0.5], len(lines)))
        distances = 2 * 100 ** ((np.arange(_BANDS)[:, None] + shares) / _BANDS)
        best = []
        for bands in np.array_split(distances, 1 if distances.size * dimension < 2**16 else _BANDS):
            offsets = np.empty((*bands.shape, dimension))
            offsets[:, :count] = rng.normal(size=(len(bands), count, dimension))
            offsets[:, count:] = lines
            lengths = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets) / dimension)
            offsets *= (bands / lengths)[..., None]
            falls = (self._height - self._values(offsets)) / bands**2
            best.append(offsets[np.arange(len(bands)), falls.argmin(axis=1)])
        return np.vstack(best)

    def _uphill(self, offsets: Floats) -> tuple[Floats, Floats]:
        values = self._values(offsets)
        for remaining in (3, 2, 1, 0):
            away = (values > -np.inf) & ((offsets**2).sum(axis=1) > 1)
            offsets, values = offsets[away], values[away]
            points = self._centre + offsets @ self._axes
            if remaining == 0 or not away.any():
                break
            beside = self._target.explore(points[:, None] + self._axes / 100)
            slopes = 100 * (beside - values[:, None])
            slopes[~np.isfinite(slopes)] = 0
            # No step goes much further than the way back, however steep the slope.
            longest = np.abs(offsets).max(axis=1) / np.abs(slopes).max(axis=1)
            slopes *= np.minimum(1, longest)[:, None]
            trials = offsets[:, None] + _STEPS[:, None] * slopes[:, None]
            heights = self._values(trials)
            # The first top along the line: a higher one may be the known mode, past a valley.
            rising = np.diff(heights, axis=1, append=-np.inf) > 0
            tops = np.arange(len(trials)), rising.argmin(axis=1)
            offsets, values = trials[tops], heights[tops]
        return points, values
