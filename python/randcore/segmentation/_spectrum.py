"""Telling steps from noise that wanders, by the likelihood of what each fit leaves unexplained.

The noise is a first-order autoregression plus independent noise. Its cosine transform has nearly
independent terms, with variance c (1 / (decay + 4 sin^2(w/2)) + floor) at frequency w, which gives
Whittle's likelihood. That is maximised over c exactly, and over a grid of the other two.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from randcore import _core, jobs
from randcore.segmentation._observations import Floats, Integers

_LONGEST_TRANSFORM = 1 << 16
_FEWEST_TERMS = 24
_TERMS_A_CHANGE = 16
# Prices in log-likelihood, set by simulation. The first is for each unit of ln(terms).
_FIRST_CHANGE = 2.7
_FURTHER_CHANGE = 5.4
_CORRELATION = 5.5
# At these lengths several real steps are close enough to pass for a wave, so sharp ones cost half.
_CROWDED = range(50, 1000)


class _Evidence(NamedTuple):
    """The log-likelihood of the slowest `terms`, for increasing numbers of them."""

    terms: Integers
    log_likelihoods: Floats


@dataclass(frozen=True)
class Residuals:
    """What is left of `values` after taking out the mean between each change and the next."""

    values: Floats
    changes: Integers

    def beat(self, simpler: "Residuals", most_terms: float) -> bool:
        """Say whether the changes beyond those of `simpler` explain more than correlation would.

        A step in depth is a ramp as long as a read, and looks sharp only from a distance. So it is
        enough to win on the slowest terms alone, of which at most `most_terms` may be used.
        """
        further = self.changes.size - simpler.changes.size - 1

        def wins(mine: _Evidence, theirs: _Evidence) -> bool:
            terms = mine.terms
            fewest = min(max(_FEWEST_TERMS, _TERMS_A_CHANGE * self.changes.size), terms[-1])
            price = _FIRST_CHANGE * np.log(terms) + _FURTHER_CHANGE * further
            if len(self.values) in _CROWDED:
                price[-1] -= _FURTHER_CHANGE * further / 2
            pays = mine.log_likelihoods - theirs.log_likelihoods > price
            return bool((pays & (fewest <= terms) & (terms <= most_terms)).any())

        return wins(self._in_blocks, simpler._in_blocks) or (
            len(self.values) > _LONGEST_TRANSFORM and wins(self._in_pieces, simpler._in_pieces)
        )

    @cached_property
    def _in_blocks(self) -> _Evidence:
        """The slow terms, from sums of neighbours that are few enough for one transform."""
        width = -(-len(self.values) // _LONGEST_TRANSFORM)
        blocks = self._left()[: len(self.values) // width * width].reshape(-1, width)
        return _evidence([blocks.sum(axis=1)])

    @cached_property
    def _in_pieces(self) -> _Evidence:
        """The fast terms of a long series, where short segments show. The pieces may overlap."""
        left, size = self._left(), _LONGEST_TRANSFORM
        starts = np.linspace(0, len(left) - size, -(-len(left) // size)).astype(int)
        return _evidence([left[start : start + size] for start in starts])

    def _left(self) -> Floats:
        bounds = np.concatenate([[0], self.changes, [len(self.values)]])
        means = _core.segmentation.moments(self.values, bounds)[:, 1]
        return self.values - np.repeat(means, np.diff(bounds))


def _evidence(pieces: list[Floats]) -> _Evidence:
    edges, weights, log_variances = _bands(len(pieces[0]))
    power = np.zeros(len(edges) - 1)
    for piece in pieces:
        cosines = np.abs(np.fft.rfft(np.concatenate([piece, piece[::-1]]))[1:-1])
        power += np.add.reduceat(np.square(cosines), edges[:-1])
        jobs.checkpoint()
    squares = np.maximum(np.cumsum(weights * power, axis=1), 1e-200)
    fits = -len(pieces) / 2 * (edges[1:] * np.log(squares) + log_variances)
    fits[:-1] -= _CORRELATION  # The last noise is independent.
    return _Evidence(len(pieces) * edges[1:], fits.max(axis=0))


@lru_cache(maxsize=8)
def _bands(size: int) -> tuple[Integers, Floats, Floats]:
    """Group the terms into bands, and tabulate each noise on the grid.

    Returns the bands' edges, and for each noise 1 / variance in each band, and the sum of the
    logarithms of the variances up to each band's end.
    """
    edges = np.unique(np.geomspace(1, size, int(6 * math.log(size)) + 2).round().astype(int)) - 1
    rates = np.square(2 * np.sin(np.pi / (4 * size) * (edges[:-1] + edges[1:] + 1)))
    decays = 16.0 / 2.0 ** np.arange(2 * math.log2(size) + 3)
    # Averaging a random walk in bins gives a floor of -1/6.
    floors = np.concatenate([[-1 / 6, 0], 2.0 ** np.arange(-2, 2 * math.log2(size) - 4)])
    variances = (1 / (decays[:, None, None] + rates) + floors[:, None]).reshape(-1, len(rates))
    variances = np.vstack([variances[variances[:, -1] > 0.05], np.ones(len(rates))])
    return edges, 1 / variances, np.cumsum(np.diff(edges) * np.log(variances), axis=1)
