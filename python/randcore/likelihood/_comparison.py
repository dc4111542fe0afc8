"""The likelihood-ratio test between a fit and a special case of it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from randcore import _checks
from randcore.likelihood._columns import Column, plain
from randcore.likelihood._families import Family
from randcore.likelihood._model import Fixed

if TYPE_CHECKING:
    import pandas as pd

    from randcore.likelihood._result import Fit


@dataclass(frozen=True, eq=False)
class LikelihoodRatioTest:
    """The outcome of `Fit.likelihood_ratio_test`.

    Attributes
    ----------
    statistic : float or ndarray
        Twice the gain in log-likelihood.
    df : int
        The number of parameters gained.
    p_value : float or ndarray
        From the chi-squared distribution with `df` degrees of freedom or, where `boundary`,
        from an equal mixture of that and the one with a degree fewer.
    boundary : bool or ndarray
        Whether the nested model holds a parameter at the end of its range.
    index : optional
        The labels of a DataFrame's rows.
    """

    statistic: Column
    df: int
    p_value: Column
    boundary: Column
    index: Any = None

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas DataFrame with a row for each test."""
        import pandas as pd

        columns = {"statistic": self.statistic, "df": self.df, "p_value": np.ravel(self.p_value)}
        return pd.DataFrame(columns, index=self.index)

    def __repr__(self) -> str:
        if np.ndim(self.p_value):
            small = np.count_nonzero(self.p_value < 0.05)
            return (
                f"{len(self.p_value)} likelihood-ratio tests on {self.df} df: {small} have p < 0.05"
            )
        note = " (allowing for the boundary)" if self.boundary else ""
        return (
            f"Likelihood-ratio test: statistic {self.statistic:.4g} on {self.df} df, "
            f"p = {self.p_value:.3g}{note}"
        )


def compare(full: "Fit", nested: "Fit", boundary: bool | None) -> LikelihoodRatioTest:
    """Test `nested` against `full`, after checking what can be checked of the nesting."""
    from scipy.special import chdtrc

    df = full.n_params - nested.n_params
    if df < 1:
        raise ValueError(
            f"nested has {nested.n_params} free parameters, but must have fewer than this fit's "
            f"{full.n_params}: swap the two, or compare them by aic"
        )
    held = _held(full, nested)
    if np.any(abs(full.n_observations - nested.n_observations) > 1e-9 * full.n_observations):
        raise ValueError(
            f"both fits must be to the same data, but they have {full.n_observations} and "
            f"{nested.n_observations} observations"
        )
    at_end: Any = np.bool_(_checks.flag("boundary", boundary))
    if boundary is None:
        for position in held.keys() - full._fixed.keys():
            parameter = full._model.parameters[position]
            at_end = at_end | np.isin(held[position], (parameter.low, parameter.high))
    both = np.logical_and(full.converged, nested.converged)
    if both.ndim == 0 and not both:
        raise ValueError("both fits must have converged to be compared")
    gain = np.where(both, full.log_likelihood - nested.log_likelihood, np.nan)
    rounding = 1e-9 + 1e-12 * abs(full.log_likelihood)
    if gain.ndim == 0 and gain < -1e3 * rounding:
        raise ValueError("nested has the higher likelihood, so it is no special case of this fit")
    statistic = np.where(gain < rounding, 0, 2 * gain)
    fewer = chdtrc(df - 1, statistic) if df > 1 else statistic == 0
    p_value = np.where(at_end, (chdtrc(df, statistic) + fewer) / 2, chdtrc(df, statistic))
    return LikelihoodRatioTest(plain(statistic), df, plain(p_value), plain(at_end), full._row_names)


def _held(full: "Fit", nested: "Fit") -> Fixed:
    """Return the values at which `nested` holds the parameters of `full`, as far as is known."""
    outer, inner = full._model, nested._model
    if not (isinstance(outer, Family) and isinstance(inner, Family)):
        by_name = {inner.parameters[i].name: value for i, value in nested._fixed.items()}
        return {i: by_name[p.name] for i, p in enumerate(outer.parameters) if p.name in by_name}
    for part in ("values", "weights", "sizes"):
        first, second = getattr(outer.sample, part), getattr(inner.sample, part)
        given = first is not None and second is not None
        if not (np.array_equal(first, second, equal_nan=True) if given else first is second):
            raise ValueError("both fits must be to the same data, weights and exposure or trials")
    if outer.name == inner.name:
        held = nested._fixed
    elif inner.name in outer.special_cases:
        case = {outer.positions(name): v for name, v in outer.special_cases[inner.name].items()}
        rest = [i for i in range(len(outer.parameters)) if i not in case]
        held = case | {rest[i]: value for i, value in nested._fixed.items()}
    else:
        raise ValueError(f"{inner.name!r} is no special case of {outer.name!r}: compare their aic")
    for position, value in full._fixed.items():
        if position not in held or not np.allclose(held[position], value, 1e-12, 0, True):
            name = outer.parameters[position].name
            raise ValueError(f"this fit fixes {name}, so nested must fix it at the same value")
    return held
