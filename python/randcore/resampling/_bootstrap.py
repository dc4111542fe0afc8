"""The bootstrap, with percentile and BCa intervals."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from randcore import _checks, _core, jobs
from randcore.random import RngLike
from randcore.resampling._estimators import Estimator, estimator_of
from randcore.resampling._function import UserStatistic, describe, undefined_for_data
from randcore.resampling._results import BootstrapResult, Interval
from randcore.resampling._samples import (
    MOST_RESAMPLES,
    NAMED_STATISTICS,
    Floats,
    Samples,
    as_samples,
)

_RESAMPLES_A_BLOCK = 1 << 19
_MOST_UNDEFINED = 0.1
_SMALLEST = 1e-75  # The variance of a variance must not underflow.


def bootstrap(
    x: ArrayLike | tuple[ArrayLike, ArrayLike],
    statistic: str | Callable[..., Any] = "median",
    n_resamples: int = 9999,
    level: float = 0.95,
    rng: RngLike = None,
    *,
    method: str = "bca",
    paired: bool = False,
    axis: int | None = None,
    vectorized: bool | None = None,
    workers: jobs.Workers = None,
) -> BootstrapResult:
    """Estimate a statistic's confidence interval and standard error by resampling.

    Parameters
    ----------
    x : array_like, or a tuple of two
        A sample of finite numbers, or two samples ``(x, y)``.
    statistic : str or callable
        "mean", "median", "variance" or "t", which for two samples compare x with y as in
        `permutation_test`; "correlation"; or any function of the samples that returns a number.
    n_resamples : int
    level : float
        The interval's confidence level.
    rng : seed or generator, optional
    method : {"bca", "percentile"}
        BCa corrects the percentiles for bias and skew (Efron 1987).
    paired : bool
        Keep x[i] with y[i], as "correlation" always does. The mean, median and t are then those of
        the differences.
    axis : int, optional
        For matrices, the axis along which a gene's values lie. Each gene gets its own interval,
        or NaN if its statistic is undefined.
    vectorized : bool, optional
        Whether `statistic` takes stacks of samples and ``axis=-1``. By default, whether it has an
        `axis` parameter.
    workers : int or concurrent.futures.Executor, optional

    Examples
    --------
    >>> counts = [0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 7, 12]
    >>> result = rc.bootstrap(counts, "median", rng=1)
    >>> result.statistic, result.interval
    (3.0, Interval(low=2.0, high=4.0))
    """
    samples = as_samples(_named(x), axis)
    method = _checks.one_of("method", str(method).lower(), ("bca", "percentile"))
    paired = _checks.flag("paired", paired) or (
        isinstance(statistic, str) and statistic == "correlation"
    )
    plan = _Plan(
        _checked(statistic, samples, paired, vectorized),
        paired,
        _checks.integer("n_resamples", n_resamples, 2, MOST_RESAMPLES),
        _checks.probability("level", level),
        method == "bca",
        jobs.Streams(rng),
        workers,
    )
    if samples.single:
        table, distribution = plan.run(samples)
        _explain_failure(table[:, 0], plan.count)
        fields: Any = table[:, 0].tolist()
    else:
        fields, distribution = _run_by_blocks(plan, samples), None
    observed, low, high, stderr, bias, undefined = fields
    return BootstrapResult(
        statistic=observed,
        interval=Interval(low, high),
        stderr=stderr,
        bias=bias,
        distribution=None if distribution is None else distribution[0],
        n_resamples=plan.count,
        n_undefined=int(undefined) if samples.single else undefined.astype(np.int64),
        level=plan.level,
        method=method,
        statistic_name=describe(statistic, len(samples.arrays), paired),
        index=samples.labels,
    )


def _named(x: Any) -> dict[str, Any]:
    if not (isinstance(x, tuple) and x and np.ndim(x[0])):
        return {"x": x}
    if len(x) > 2:
        raise ValueError(f"x is a tuple of {len(x)} samples, but must hold one or two")
    return dict(zip("xy", x, strict=False))


def _checked(
    statistic: Any, samples: Samples, paired: bool, vectorized: bool | None
) -> str | UserStatistic:
    if not isinstance(statistic, str) and np.ndim(statistic):
        raise TypeError(
            "statistic is an array; give two samples as a tuple: bootstrap((x, y), ...)"
        )
    if paired and len(samples.arrays) == 1:
        raise ValueError("pairs and correlations need two samples: bootstrap((x, y), ...)")
    if paired:
        samples.require_pairs()
    samples.require_size(2, "a bootstrap")
    for name, array in zip(samples.names, samples.arrays, strict=True):
        if 0 < (largest := np.abs(array).max()) < _SMALLEST:
            raise ValueError(
                f"{name} is within ±{largest:g}, but must reach {_SMALLEST:g}: rescale it"
            )
    if isinstance(statistic, str):
        return _checks.one_of("statistic", statistic, NAMED_STATISTICS)
    return UserStatistic.checked(statistic, vectorized, samples)


@dataclass(frozen=True)
class _Plan:
    """A bootstrap's settings. Every gene gets the same streams, and so the same resamples."""

    statistic: str | UserStatistic
    paired: bool
    count: int
    level: float
    bca: bool
    streams: jobs.Streams
    workers: jobs.Workers

    def run(self, samples: Samples) -> tuple[Floats, Floats]:
        """Return the result's fields, with a column for each gene; and the resampled values."""
        estimator = estimator_of(self.statistic, samples, self.paired)
        if samples.single and not np.isfinite(estimator.observed[0]):
            raise undefined_for_data(self.statistic, estimator.observed[0])
        sizes = [len(piece) for piece in jobs.split(self.count, estimator.per_stream)]
        parts = jobs.run(
            partial(_resample, estimator, self.streams),
            enumerate(sizes),
            workers=self.workers,
            seconds=self.count * estimator.seconds,
            sizes=sizes,
            label="bootstrapping",
            unit="resamples",
        )
        resampled = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        jackknives = estimator.jackknife(self.streams, self.workers) if self.bca else []
        observed, tolerance = estimator.observed, estimator.tolerance(resampled)
        table = _core.resampling.summaries(resampled, observed, tolerance, self.level, jackknives).T
        # A named statistic is undefined only for a constant resample, and a few may be left out.
        allowed = _MOST_UNDEFINED * self.count if isinstance(self.statistic, str) else 0
        table[:-1, (table[-1] > allowed) | ~np.isfinite(observed)] = np.nan
        return np.concatenate([observed[None], table]), resampled

    def table(self, samples: Samples) -> Floats:
        return self.run(samples)[0]


def _resample(estimator: Estimator, streams: jobs.Streams, piece: tuple[int, int]) -> Floats:
    return estimator.resample(streams[piece[0]], piece[1])


def _run_by_blocks(plan: _Plan, samples: Samples) -> Floats:
    """Take a few genes at a time, so that memory does not grow with genes times resamples."""
    blocks = jobs.split(samples.rows, max(1, _RESAMPLES_A_BLOCK // plan.count))
    tables = jobs.run(
        replace(plan, workers=1).table,
        (samples.select(slice(block.start, block.stop)) for block in blocks),
        workers=plan.workers,
        seconds=1e-8 * plan.count * samples.rows if isinstance(plan.statistic, str) else 0,
        sizes=map(len, blocks),
        label="bootstrapping",
        unit="genes",
    )
    return np.concatenate(tables, axis=1)


def _explain_failure(fields: Floats, count: int) -> None:
    _, low, _, stderr, _, undefined = fields
    if np.isnan(stderr):
        raise ValueError(
            f"the statistic is NaN or infinite for {undefined:.0f} of the {count} resamples; "
            "the data may have too few distinct values for it"
        )
    if np.isnan(low):
        raise ValueError(
            "the statistic of every resample lies on one side of the data's, so there is no BCa "
            "interval; use more resamples or method='percentile'"
        )
