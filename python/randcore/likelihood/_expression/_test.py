"""The quasi-likelihood F test of Lund, Nettleton, McCarthy and Smyth (2012)."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from randcore import _checks, jobs
from randcore._fdr import q_values
from randcore.likelihood import _sample
from randcore.likelihood._expression import _dispersion, _experiment
from randcore.likelihood._expression._result import DifferentialExpression
from randcore.likelihood._sample import Floats

_PRIOR_COUNT = 0.125  # added to the counts of a gene whose fold change would be infinite


def differential_expression(
    counts: Any,
    design: Any,
    test: str | int = "condition",
    reference: Any = None,
    *,
    level: Any = None,
    size_factors: ArrayLike | None = None,
    min_count: float = 10,
    workers: jobs.Workers = None,
) -> DifferentialExpression:
    """Find the genes whose expression differs with one term of an experiment's design.

    Each gene gets a negative-binomial regression, whose dispersion follows a trend in the mean.
    Its variation beyond that is shared with the other genes, and the term is tested by the
    quasi-likelihood F test (Lund et al. 2012).

    Parameters
    ----------
    counts : matrix or DataFrame
        Raw read counts, with a row for each gene and a column for each sample.
    design : table, list of labels, or matrix
        A row for each sample. Every column is a term, as in `regress`, so a column for the donor
        or the batch makes a paired or blocked design; write such labels as text, since numbers
        are slopes. Rows are matched to the samples by the index, or by a column of their names.
    test : str or int
        The column of `design` to test. A factor with several levels is tested as a whole.
    reference : optional
        The level that the others are compared with. The default is the first in a categorical's
        order, or else in the alphabet.
    level : optional
        Test only this level against the reference. The other samples still inform the dispersion.
    size_factors : array_like, optional
        Each sample's depth. The default is its median ratio to the genes' geometric means.
    min_count : float
        A gene with fewer reads than this in all is not tested, and gets NaN but for its mean.
    workers : int or concurrent.futures.Executor, optional
        The default is every usable core.

    Returns
    -------
    DifferentialExpression

    Examples
    --------
    >>> means = np.geomspace(10, 10_000, 1000)[:, None] * np.ones(6)
    >>> means[::20, 3:] *= 8  # 50 genes are induced
    >>> counts = np.random.default_rng(1).negative_binomial(20, 20 / (20 + means))
    >>> found = rc.differential_expression(counts, {"condition": ["control"] * 3 + ["heat"] * 3})
    >>> found.contrasts, int((found.q_value[::20] < 0.05).sum())
    (['condition: heat against control'], 50)
    """
    from scipy.special import fdtrc

    matrix, samples = _experiment.read_counts(counts), getattr(counts, "columns", None)
    comparison = _experiment.read_comparison(design, samples, matrix.shape, test, reference, level)
    min_count = _checks.number("min_count", min_count, 0)
    if size_factors is None:
        factors = _experiment.size_factors(matrix)
    else:
        factors = _sample.alongside("size_factors", size_factors, counts, matrix.shape[1:], False)
        _sample.check_sizes("size_factors", factors)
        factors /= np.exp(np.log(factors).mean())
    pieces = jobs.split(len(matrix), max(_experiment.VALUES_A_PIECE // len(factors), 1))
    scales = np.column_stack([np.ones(len(factors)), 1 / factors / len(factors)])
    totals, all_means = np.vstack([matrix[piece.start : piece.stop] @ scales for piece in pieces]).T
    tested = np.flatnonzero((totals >= min_count) & (totals > 0))
    if not len(tested):
        raise ValueError(f"no gene in counts has {min_count:g} reads, the min_count for a test")
    means = all_means[tested]

    dispersions = _trend(comparison, matrix, tested, means, factors)
    found: list[Floats] = []
    parts = [slice(p.start, p.stop) for p in pieces if p.start < len(tested)]
    jobs.stream(
        partial(_fit_genes, comparison, factors),
        ((matrix[tested[part]], dispersions[part]) for part in parts),
        found.append,
        workers=workers,
        seconds=3e-7 * len(tested) * len(factors) * (len(parts) > 1),
        total=len(parts),
        label="differential_expression",
    )
    table, size = np.hstack(found), len(comparison.names)
    (deviances, df, gains), changes, variances = table[:3], table[3:-size], table[-size:]

    own = deviances / np.where(df > 0, df, np.nan)
    prior = _dispersion.variance_prior(own, df, means)
    shrunk = prior.variances
    with np.errstate(all="ignore"):
        if prior.df < math.inf:
            shrunk = (prior.df * prior.variances + np.where(df > 0, deviances, 0)) / (prior.df + df)
        # No gene varies less than its counting error.
        shrunk = np.maximum(shrunk, 1 / (1 + dispersions * means))
    statistic = gains / size / shrunk
    # The prior cannot know more than all the genes together.
    p_value = fdtrc(size, np.minimum(prior.df + df, np.nansum(df)), statistic)

    def for_all(values: Floats) -> Floats:
        every = np.full((len(matrix), *values.shape[:-1]), np.nan)
        every[tested] = values.T
        return every[:, 0] if every.shape[1:] == (1,) else every

    return DifferentialExpression(
        mean=all_means.copy(),
        log2_fold_change=for_all(changes / math.log(2)),
        stderr=for_all(np.sqrt(variances * shrunk) / math.log(2)),
        statistic=for_all(statistic),
        p_value=for_all(p_value),
        q_value=for_all(q_values(p_value)),
        size_factors=factors,
        dispersion=for_all(dispersions),
        quasi_dispersion=for_all(shrunk),
        raw_quasi_dispersion=for_all(own),
        prior_quasi_dispersion=for_all(prior.variances),
        prior_df=prior.df,
        contrasts=comparison.contrasts,
        names=comparison.names,
        blocks=comparison.others,
        genes=counts.index if hasattr(counts, "loc") else None,
    )


def _trend(
    comparison: _experiment.Comparison, counts: Any, tested: Any, means: Floats, factors: Floats
) -> Floats:
    """Return each tested gene's dispersion, from genes at even steps through the order of means."""
    count = min(len(means), _dispersion.TREND_GENES)
    chosen = np.argsort(means, kind="stable")[
        (2 * np.arange(count) + 1) * len(means) // (2 * count)
    ]
    places, logs = _dispersion.dispersion_trend(
        comparison.full, counts[tested[chosen]].astype(float, "C"), np.log(factors)
    )
    knots = np.interp(places, np.arange(count), np.log(means[chosen]))
    dispersions: Floats = np.exp(np.interp(np.log(means), knots, logs))
    return dispersions


def _fit_genes(comparison: _experiment.Comparison, factors: Floats, piece: Any) -> Floats:
    """Return rows of deviances, their df, the term's gains, coefficients and variances."""
    full, reduced, size = comparison.full, comparison.reduced, len(comparison.names)
    counts, dispersions = piece[0].astype(float, "C"), piece[1]
    options: dict[str, Any] = {"offsets": np.log(factors), "deviance_only": True}
    fits = full.fit(
        "negative_binomial", counts, dispersions=dispersions, covariances=True, **options
    )
    null = reduced.fit("negative_binomial", counts, dispersions=dispersions, **options)
    # Counts of 0 that are fitted as 0 say nothing of the variance (Lun and Smyth 2017).
    summary = np.maximum(
        [-2 * fits.value, fits.counted - fits.rank, 2 * (fits.value - null.value)], 0
    )
    if len(rows := np.flatnonzero(fits.rank < len(full.padded))):
        raised = counts[rows] + _PRIOR_COUNT * factors
        again = full.fit(
            "negative_binomial", raised, dispersions=dispersions[rows], covariances=True, **options
        )
        fits.estimates[rows], fits.covariances[rows] = again.estimates, again.covariances
    transform = np.pad(full.to_coefficients[-size:], ((0, 0), (0, 1)))
    squares = (transform[:, :, None] * transform[:, None]).reshape(size, -1)
    return np.vstack(
        [
            summary,
            transform @ fits.estimates.T,
            squares @ fits.covariances.reshape(len(counts), -1).T,
        ]
    )
