"""The likelihood-ratio test between a fit and a special case of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from randcore import _checks
from randcore._fdr import q_values
from randcore._stored import State, Stored
from randcore._table import Displayed, Parts, Table, counted
from randcore.likelihood._base import Fixed, SampleModel
from randcore.likelihood._columns import Column, plain
from randcore.likelihood._estimates import Estimates
from randcore.likelihood._families import FAMILIES, Family
from randcore.likelihood._regression import Regression, require_nested

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class LikelihoodRatioTest(Displayed, Stored):
    """The outcome of `Fit.likelihood_ratio_test`.

    Attributes
    ----------
    statistic : float or ndarray
        Twice the gain in log-likelihood.
    df : int or ndarray
        The number of parameters gained, which differs between rows only if missing values leave
        some unable to estimate a coefficient.
    p_value : float or ndarray
        From the chi-squared distribution with `df` degrees of freedom or, where `boundary`,
        from an equal mixture of that and the one with a degree fewer.
    q_value : float or ndarray
        Benjamini and Hochberg's adjustment of the p-values, over the rows that were tested.
    boundary : bool or ndarray
        Whether the nested model holds a parameter at the end of its range.
    index : optional
        The labels of a DataFrame's rows.
    """

    statistic: Column
    df: Column
    p_value: Column
    boundary: Column
    index: Any = None

    @cached_property
    def q_value(self) -> Column:
        """The false discovery rate at which each row would be called."""
        return q_values(self.p_value) if np.ndim(self.p_value) else self.p_value

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas DataFrame with a row for each test."""
        names, count = ("statistic", "df", "p_value", "q_value"), np.size(self.p_value)
        table = Table({name: np.full(count, getattr(self, name)) for name in names})
        return table.to_frame(self.index)

    def _parts(self) -> Parts:
        if np.ndim(self.p_value):
            tests = counted(len(self.p_value), "likelihood-ratio test")
            small, called = (np.count_nonzero(x < 0.05) for x in (self.p_value, self.q_value))
            calls = f"{small:,} with p < 0.05, {called:,} with q < 0.05"
            yield f"{tests} on {np.max(self.df)} df: {calls}"
        else:
            yield (
                f"Likelihood-ratio test: statistic {self.statistic:.4g} on {self.df} df, "
                f"p = {self.p_value:.3g}{' (allowing for the boundary)' * self.boundary}"
            )

    def _state(self) -> State:
        return super()._state() | {"index": None if self.index is None else list(self.index)}


def compare(full: Estimates, nested: Estimates, boundary: bool | None) -> LikelihoodRatioTest:
    """Test `nested` against `full`, after checking what can be checked of the nesting."""
    from scipy.special import chdtrc

    df = full.n_params - nested.n_params
    if np.max(df) < 1:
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
    both = np.logical_and(full._solution.converged, nested._solution.converged) & (df > 0)
    if both.ndim == 0 and not both:
        raise ValueError("both fits must have converged to be compared")
    gain = np.where(both, full.log_likelihood - nested.log_likelihood, np.nan)
    rounding = 1e-9 + 1e-12 * abs(full.log_likelihood)
    if gain.ndim == 0 and gain < -1e3 * rounding:
        raise ValueError("nested has the higher likelihood, so it is no special case of this fit")
    statistic = np.where(gain < rounding, 0, 2 * gain)
    fewer = np.where(df > 1, chdtrc(df - 1, statistic), statistic == 0)
    p_value = np.where(at_end, (chdtrc(df, statistic) + fewer) / 2, chdtrc(df, statistic))
    return LikelihoodRatioTest(
        plain(statistic), df, plain(p_value), plain(at_end), full._model.row_names
    )


def _held(full: Estimates, nested: Estimates) -> Fixed:
    """Return the values at which `nested` holds the parameters of `full`, as far as is known."""
    outer, inner = full._model, nested._model
    by_name = {inner.parameters[i].name: value for i, value in nested._fixed.items()}
    if isinstance(outer, SampleModel) and isinstance(inner, SampleModel):
        _require_same_data(outer, inner)
        case = FAMILIES[outer.name].special_cases.get(inner.name, {})
        if outer.name != inner.name and not case:
            raise ValueError(
                f"{inner.name!r} is no special case of {outer.name!r}: compare their aic"
            )
        if isinstance(outer, Family) and isinstance(inner, Family):
            rest = [each.name for each in outer.parameters if each.name not in case]
            by_name = {rest[i]: value for i, value in nested._fixed.items()}
        else:
            require_nested(outer, full._fixed, inner, nested._fixed)
        by_name |= case
    held = {i: by_name[p.name] for i, p in enumerate(outer.parameters) if p.name in by_name}
    if isinstance(outer, SampleModel):
        coefficients = len(outer.design.names) if isinstance(outer, Regression) else 0
        for position, value in full._fixed.items():
            same = position in held and np.allclose(held[position], value, 1e-12, 0, True)
            if position >= coefficients and not same:
                name = outer.parameters[position].name
                raise ValueError(f"this fit fixes {name}, so nested must fix it at the same value")
    return held


def _require_same_data(outer: SampleModel, inner: SampleModel) -> None:
    for part in ("values", "weights", "sizes", "censored"):
        first, second = getattr(outer.sample, part), getattr(inner.sample, part)
        given = first is not None and second is not None
        if not (np.array_equal(first, second, equal_nan=True) if given else first is second):
            raise ValueError("both fits must be to the same data, weights and exposure or trials")
