"""Generalised linear models."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from randcore import _checks, jobs
from randcore.likelihood import _sample
from randcore.likelihood._families import FAMILIES, Family
from randcore.likelihood._regression import RESPONSES, Regression, read_design
from randcore.likelihood._result import Fit


def regress(
    y: Any,
    design: Any,
    family: str = "normal",
    axis: int | None = None,
    *,
    weights: ArrayLike | None = None,
    exposure: ArrayLike | None = None,
    trials: ArrayLike | None = None,
    reference: Mapping[str, Any] | None = None,
    fixed: Mapping[str, Any] | None = None,
    workers: jobs.Workers = None,
) -> Fit:
    """Fit a generalised linear model by maximum likelihood.

    A column that is a combination of earlier ones is aliased, and its coefficient is NaN. Under
    separation the coefficients concerned are infinite and `converged` is False, but the other
    estimates, profile intervals and likelihood-ratio tests still hold. A warning names both.

    Parameters
    ----------
    y : array_like
        The response or, with `axis`, a matrix or DataFrame of responses that share the design.
    design : table or matrix
        A DataFrame or a dict of columns gets an intercept, a coefficient for each numeric column,
        and one such as "sex[male]" for each further level of a text or categorical column. Levels
        follow a categorical's order, or else the alphabet. Rows are matched to `y` by label where
        both have labels. A matrix is used as it is, and gives `params["coefficients"]`.
    family : str
        "normal" (identity link; also estimates sigma), "bernoulli" or "binomial" (logit link),
        "poisson", "gamma" (shape) or "negative_binomial" (dispersion), all three with the log link.
    axis : int, optional
        The axis along which each response runs: 1 fits every row, such as a gene.
    weights : array_like, optional
        How many times each value was seen. A value of weight 0 is left out, and may be NaN.
    exposure : array_like, optional
        For "poisson" and "negative_binomial": what multiplies each count's mean. R calls its
        logarithm the offset.
    trials : array_like, optional
        For "binomial": the number of trials behind each count.
    reference : dict, optional
        By column, the level that the others are compared with. The default is the first.
    fixed : dict, optional
        Parameters to hold at given values, with one value for each row if need be.
    workers : int or concurrent.futures.Executor, optional
        For a large matrix of responses. The default is every usable core.

    Returns
    -------
    Fit
        Its standard errors come from the observed information, with sigma and the gamma's shape
        at their maximum-likelihood estimates.

    Examples
    --------
    >>> dishes = {"dose": [0, 1, 2, 3, 0, 1, 2, 3], "strain": ["wt"] * 4 + ["rad52"] * 4}
    >>> colonies = [98, 71, 55, 37, 103, 64, 49, 30]
    >>> fit = rc.regress(colonies, dishes, "poisson", reference={"strain": "wt"})
    >>> round(fit.params["dose"], 3), np.round(fit.interval("strain[rad52]"), 2)
    (-0.354, array([-0.23,  0.11]))
    """
    kind = FAMILIES[_checks.one_of("family", family, RESPONSES)]
    if not isinstance(reference, Mapping | None):
        raise TypeError(f"reference is {reference!r}, but must be a dict of levels by column")
    jobs.thread_count(workers)
    if np.ndim(y) == 2 and axis is None:
        raise ValueError(
            f"y has shape {np.shape(y)}: give axis=1 to fit each row, or axis=0 each column"
        )
    if isinstance(y, np.ndarray):
        _checks.fits_in_memory("y", y.size)
    if np.asarray(y).dtype.kind not in "fiub":
        if any(isinstance(value, str) for value in np.ravel(y)):
            raise TypeError("y has text, but must be numbers: for two outcomes give y == 'yes'")
        _sample.numbers(y, "y")
    if not np.size(y):
        raise ValueError("y is empty, but must hold at least one value")
    sample = kind.read(y, weights, kind.choose_sizes(exposure, trials), axis, None)
    sample.values = np.asarray(sample.values, np.float64)
    many = sample.values.ndim == 2
    labels = y.axes[0 if not many or axis in (0, -2) else 1] if hasattr(y, "axes") else None
    model = Regression(
        family, sample, read_design(design, sample.values.shape[-1], labels, reference or {})
    )
    if len({each.name for each in model.parameters}) < len(model.parameters):
        names = [each.name for each in model.parameters]
        twice = max(names, key=names.count)
        raise ValueError(
            f"design has a column {twice!r}, but the fit has its own: drop or rename it"
        )
    held = {} if fixed is None else model.read_fixed(fixed)
    with np.errstate(all="ignore"):
        model.problems = _unusable(
            model.family, family == "negative_binomial" and model.size not in held
        )
        solution = model.solve(held, workers)
    if many:
        for column in (*solution.values, *solution.errors, solution.converged, sample.count):
            column.flags.writeable = False
    fit = Fit(model, solution, held)
    if not many and not fit.converged:
        warnings.warn(f"the fit did not converge: {fit.message}", RuntimeWarning, 2)
    elif model.aliasing:
        warnings.warn(model.aliasing, RuntimeWarning, 2)
    return fit


def _unusable(family: Family, needs_counts: bool) -> dict[int, str]:
    """Refuse one bad sample, or mark the bad rows of a matrix and say what is wrong with each."""
    sample = family.sample
    usable = family.usable({0: 0.0})  # Without an intercept, even constant values have a spread.
    if sample.values.ndim == 2:
        family.mark(np.flatnonzero(~usable))
    elif not usable:
        family.refuse(sample, "y")
    silent = np.flatnonzero(needs_counts & (sample.total == 0))
    if len(silent):
        sample.count = sample.count + np.where(sample.total == 0, np.nan, 0)
    reason = "all counts are 0, which says nothing about the dispersion"
    return dict(family.problems) | dict.fromkeys(silent.tolist(), reason)
