"""Reading the data of a fit that has no model to go by, and choosing its emissions."""

from typing import Any

import numpy as np

from randcore import observations
from randcore.hmm._emissions.base import EMISSIONS, bin_by_bin
from randcore.hmm._emissions.numeric import LEAST_SIGMA, Numeric
from randcore.hmm._parameters import Floats
from randcore.observations import Observations

_VALUES_FOR_SCALE = 20_000
_FEW_LABELS = 20
_STRETCH = 1 << 20


def read(
    sequences: Any, emission: str | None, bin_size: int | None, **options: Any
) -> tuple[Observations, type[Numeric] | None]:
    """Return the data, and the family of its emissions, which is None for letters and labels."""
    categorical = None if emission is None else emission == "categorical"
    if categorical is None and bin_size is not None:
        categorical = False
    data = observations.read(sequences, categorical=categorical, argument="sequences", **options)
    family = EMISSIONS[emission or _default_kind(data)]
    if issubclass(family, Numeric):
        return family._prepare(data, bin_size, "sequences"), family
    data = bin_by_bin(
        data if bin_size is None else observations.binned(data, bin_size), "sequences"
    )
    if data.alphabet is None and len(data.labels) > max(_FEW_LABELS, count_observed(data) / 2):
        raise ValueError(
            f"sequences has {len(data.labels)} different values in {count_observed(data)}, too "
            "many to be labels; for measurements pass emission='normal', and for counts 'poisson'"
        )
    return data, None


def _default_kind(data: Observations) -> str:
    """Choose the emissions where the data leaves no doubt."""
    if data.labels:
        return "categorical"
    values = data.values
    # Past 2^53 every float is whole.
    if ((np.floor(values) < values) | (np.abs(values) > 2**53)).any():
        return "normal"
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if data.columns and lowest >= 0 and highest <= 1:
        return "bernoulli"
    raise ValueError(
        f"sequences holds whole numbers from {lowest:g} to {highest:g}; say what they are, with "
        "emission='poisson' or 'negative_binomial' for counts, 'normal' or 'student_t' for "
        "measurements, or 'categorical' for labels"
    )


def count_observed(data: Observations) -> int:
    """Count the positions at which something is not missing."""
    if not (data.labels or np.isnan(data.values.max())):
        return len(data.values)
    if data.columns:
        return int(np.count_nonzero(data.present().any(axis=1)))
    parts = (data.values[at : at + _STRETCH] for at in range(0, len(data.values), _STRETCH))
    letters = len(data.labels)
    return sum(int(np.count_nonzero(x < letters if letters else x == x)) for x in parts)


def default_min_sigma(data: Observations, n_states: int) -> Floats | float:
    """Return a floor that scales with each column, and ignores outliers and far-apart states."""
    if not data.columns:
        return _least_sigma(data.values, n_states)
    return np.array([_least_sigma(column, n_states) for column in data.values.T])


def _least_sigma(values: Floats, n_states: int) -> float:
    sample = values[:: -(-values.size // _VALUES_FOR_SCALE)]
    if np.isnan(sample).any():
        return _least_sigma(values[~np.isnan(values)], n_states) if np.isfinite(values).any() else 1
    values = sample
    steps = np.abs(np.diff(values))
    if not steps.any():
        return max(1e-3 * float(np.abs(values).max(initial=0)) or 1e-3, LEAST_SIGMA)
    steps = steps[steps > 0]
    floor = 1e-3 * np.partition(steps, len(steps) // 4)[len(steps) // 4]
    gaps = np.diff(np.unique(values))
    if len(gaps) >= 2 * n_states:  # With fewer, the values are levels and not a grid.
        # Any narrower, and a state on one grid point would have far more than probability 1.
        floor = max(floor, gaps.min() / 2)
    return max(float(floor), LEAST_SIGMA)
