"""Letters or labels, with their own frequencies in each segment."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.observations import Observations
from randcore.segments._models.base import TINY, Columns, Floats, Integers, Model, total_weights


class Categorical(Model):
    """A tally is each letter's weight, and then the number of letters."""

    name = "categorical"
    default_for = "labels"
    categorical = True

    def check(self, data: Observations) -> None:
        if not data.labels:
            raise ValueError("model is 'categorical', but data was read as numbers")

    def parameters(self, data: Observations) -> int:
        return len(data.labels) - 1

    def kernel(
        self, values: NDArray[Any], weights: Floats, letters: int, sigma: Any
    ) -> "_core.segmentation.Series":
        if not weights.size:
            return _core.segmentation.categorical(values, letters)
        # Counts of each letter have the same likelihood, up to a constant.
        counts = np.eye(letters)[values]
        return _core.segmentation.poisson(counts, np.repeat(weights, letters), 1.0)

    def tally(self, data: Observations, bounds: Integers) -> Floats:
        weights = total_weights(data)
        return _core.segmentation.letter_counts(data.values, weights, bounds, len(data.labels))

    def merge(self, left: Floats, right: Floats) -> Floats:
        return left + right

    def log_likelihoods(self, tallies: Floats, sigma: Any) -> Any:
        counts = tallies[:, :-1]
        totals = np.add.reduce(counts, 1)[:, None] + TINY
        return np.add.reduce(counts * np.log(counts / totals + TINY), 1)

    def estimates(self, data: Observations, tallies: Floats) -> Columns:
        counts, sizes = tallies.T[:-1], tallies[:, -1].astype(np.int64)
        totals = np.add.reduce(counts)
        if 0 in sizes:
            totals[sizes == 0] = np.nan
        shares = dict(zip([f"freq_{label}" for label in data.labels], counts / totals, strict=True))
        if data.alphabet is not None and data.alphabet.name == "dna":
            first = {"gc": shares["freq_G"] + shares["freq_C"]}
        elif sorted(data.labels) in (["0", "1"], ["H", "T"]):
            first = {"p": shares["freq_1" if "freq_1" in shares else "freq_H"]}
        else:
            first = {
                "commonest": np.array([*data.labels, ""])[np.where(sizes, counts.argmax(0), -1)]
            }
        return first | shares | {"n": sizes}
