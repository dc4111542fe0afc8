"""Fitting a named family to a sample, or to every row of a matrix."""

import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from randcore import _checks
from randcore.likelihood import _sample
from randcore.likelihood._base import Solution
from randcore.likelihood._columns import where
from randcore.likelihood._families import CENSORED, FAMILIES, Family
from randcore.likelihood._result import Fit


def fit(
    data: Any,
    family: str,
    *,
    weights: ArrayLike | None = None,
    exposure: ArrayLike | None = None,
    trials: ArrayLike | None = None,
    censored: ArrayLike | None = None,
    fixed: Mapping[str, Any] | None = None,
    axis: int | None = None,
    alphabet: Any = None,
    mask_lowercase: bool = False,
) -> Fit:
    """Fit a family of distributions by maximum likelihood.

    Parameters
    ----------
    data : array_like
        One sample, or with `axis` a matrix or DataFrame of samples. "bernoulli" also takes a
        string of H and T, and "categorical" takes labels, or sequences whose letters it counts.
    family : str
        "bernoulli", "binomial", "categorical" or "geometric" (p); "poisson" or "exponential"
        (rate); "normal" or "lognormal" (mu, sigma); "gamma" or "weibull" (shape, scale); "beta"
        (a, b); "student_t" (df, mu, sigma); or "negative_binomial" (mean, dispersion), whose
        variance is mean + dispersion * mean**2.
    weights : array_like, optional
        How many times each value was seen. A value of weight 0 is left out, and may be NaN.
    exposure : array_like, optional
        For "poisson" and "negative_binomial": what multiplies each count's mean, such as its
        library size. Without it, uneven depth looks like dispersion.
    trials : array_like, optional
        For "binomial": the number of trials behind each count.
    censored : array_like of bool, optional
        True where a lifetime is only known to be longer than its value, as for a patient who was
        alive at the last visit. This is the opposite of R's `event`. For "exponential", "weibull",
        "gamma", "lognormal" and "normal".
    fixed : dict, optional
        Parameters to hold at given values, with one value for each row if need be.
    axis : int, optional
        The axis along which each sample runs: 1 fits every row, and 0 every column. A row that
        cannot be fitted gets NaN, `converged` False and a `message`.
    alphabet : str or list, optional
        For "categorical": "dna", "protein", the letters, or a list of all the labels.
    mask_lowercase : bool
        For "categorical": leave lower-case letters out.

    Returns
    -------
    Fit

    Examples
    --------
    >>> coin = rc.fit("HTHHTHHHTH", "bernoulli")
    >>> coin.params
    {'p': 0.7}
    >>> counts = [[12, 25, 9, 41], [3, 30, 22, 5]]
    >>> genes = rc.fit(counts, "negative_binomial", exposure=[1, 2, 1, 4], axis=1)
    >>> genes.params["dispersion"].round(2)
    array([0.  , 0.92])
    """
    try:
        kind = FAMILIES[family]
    except (KeyError, TypeError):
        kind = FAMILIES[_checks.one_of("family", family, sorted(FAMILIES))]
    if isinstance(data, np.ndarray):
        _checks.fits_in_memory("data", data.size)
    if mask_lowercase is not False and _checks.flag("mask_lowercase", mask_lowercase):
        data = _masked(data, family, alphabet)
    sizes = None if exposure is None and trials is None else kind.choose_sizes(exposure, trials)
    sample = kind.read(data, weights, sizes, axis, alphabet)
    model = kind(sample) if censored is None else _censored(family, sample, censored, data, axis)
    held = {} if fixed is None else model.read_fixed(fixed)
    if axis is not None and model.sample.values.ndim == 2:
        with np.errstate(all="ignore"):
            model.mark(np.flatnonzero(~model.usable(held)))
            model.prepare()
            solution = _only_maxima(model.solve(held))
        for column in (*solution.values, *solution.errors, solution.converged, model.observations):
            column.flags.writeable = False
        return Fit(model, solution, held)
    if not model.usable(held):
        model.refuse(model.sample, "data")
    model.prepare()
    solution = model.solve(held)
    if not solution.converged:
        warnings.warn(f"the fit did not converge: {model.failure(0)}", RuntimeWarning, 2)
        solution = _only_maxima(solution)
    return Fit(model, solution, held)


def _masked(data: Any, family: str, alphabet: Any) -> Any:
    from randcore import sequences

    if family != "categorical":
        raise ValueError(f"mask_lowercase is for the family 'categorical', not {family!r}")
    return sequences.encode(data, alphabet, mask_lowercase=True, argument="data")


def _censored(family: str, sample: _sample.Sample, censored: Any, data: Any, axis: Any) -> Family:
    if family not in CENSORED:
        raise ValueError(
            f"censored is for {', '.join(map(repr, sorted(CENSORED)))}, not {family!r}"
        )
    down = sample.values.ndim == 2 and axis in (0, -2)
    flags = _sample.alongside("censored", censored, data, sample.values.shape, down)
    if sample.weights is not None:
        flags = np.where(sample.weights > 0, flags, 0.0)
    shown = flags.T if down else flags
    _checks.require("censored", shown, (shown == 0) | (shown == 1), "True or False")
    if not flags.any():
        return FAMILIES[family](sample)
    sample.censored = flags
    return CENSORED[family](sample)


def _only_maxima(solution: Solution) -> Solution:
    """Blank out the points where a search gave up, which are no estimates."""
    kept = solution.converged
    return solution._replace(
        values=tuple(where(kept, value, math.nan) for value in solution.values),
        errors=tuple(where(kept, error, math.nan) for error in solution.errors),
        log_likelihood=where(kept, solution.log_likelihood, math.nan),
    )
