"""The bootstrap, with percentile and BCa intervals."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np

from randcore import _checks, _core, jobs
from randcore.random import RngLike
from randcore.resampling._estimators import Estimator, FunctionEstimator, estimator_of
from randcore.resampling._function import (
    NotOneNumberError,
    UserStatistic,
    describe,
    parameters_of,
    undefined_for_data,
)
from randcore.resampling._results import BootstrapResult, Interval
from randcore.resampling._rows import RowStatistic, is_table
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
    x: Any,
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
    x : array_like, DataFrame, or a tuple of them
        A sample of finite numbers, or several as ``(x, y)``. Without `axis`, the rows of a
        DataFrame or a structured array are resampled, and `statistic` gets a table like it.
    statistic : str or callable
        "mean", "median", "variance" or "t", which for two samples compare x with y as in
        `permutation_test`; "correlation". Or any function of the samples that returns a number
        or several: an array, a Series or a dict, such as a regression's coefficients.
    n_resamples : int
    level : float
        The interval's confidence level.
    rng : seed or generator, optional
    method : {"bca", "percentile"}
        BCa corrects the percentiles for bias and skew (Efron 1987).
    paired : bool
        Keep x[i] with y[i], as "correlation" always does. The mean, median and t are then those of
        the differences. With a function and no `axis`, the rows of matrices are resampled.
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
    method = _checks.one_of("method", str(method).lower(), ("bca", "percentile"))
    paired = _checks.flag("paired", paired) or (
        isinstance(statistic, str) and statistic == "correlation"
    )
    given = _named(x, paired and axis is None)
    plan = _Plan(
        _checks.integer("n_resamples", n_resamples, 2, MOST_RESAMPLES),
        _checks.probability("level", level),
        method == "bca",
        jobs.Streams(rng),
        workers,
    )
    distribution: Floats | None = None
    rows = None
    if axis is None and callable(statistic) and _needs_rows(statistic, given, paired, vectorized):
        rows = RowStatistic(statistic, given, paired)
    else:
        samples = as_samples(given, axis)
        single, index = samples.single, samples.labels
        checked = _checked(statistic, samples, paired, vectorized)
        try:
            estimator = estimator_of(checked, samples, paired) if single else None
        except NotOneNumberError:
            vectors = dict(zip(given, (array[0] for array in samples.arrays), strict=True))
            rows = RowStatistic(cast(UserStatistic, checked).of_vectors, vectors, paired)
    if rows:
        single, index = not rows.vector, rows.names
        estimator = FunctionEstimator(rows.at, rows.observed, rows.sizes, paired)
    if estimator:
        table, distribution = plan.run_one(estimator, statistic, index)
    else:
        table = _run_by_blocks(plan, checked, samples, paired)
    fields: Any = table[:, 0].tolist() if single else table
    observed, low, high, stderr, bias, undefined = fields
    if distribution is not None:
        distribution = distribution[0] if single else distribution.T
    return BootstrapResult(
        statistic=observed,
        interval=Interval(low, high),
        stderr=stderr,
        bias=bias,
        distribution=distribution,
        n_resamples=plan.count,
        n_undefined=int(undefined) if single else undefined.astype(np.int64),
        level=plan.level,
        method=method,
        statistic_name=describe(statistic, len(given), paired),
        index=index,
    )


def _named(x: Any, in_pairs: bool) -> dict[str, Any]:
    if in_pairs and isinstance(x, list) and x and hasattr(x[0], "shape"):
        x = tuple(x)  # As in SciPy, a list of arrays is the samples, and not a matrix's rows.
    if not (isinstance(x, tuple) and x and np.ndim(x[0])):
        return {"x": x}
    names = "xy" if len(x) <= 2 else [f"x[{index}]" for index in range(len(x))]
    return dict(zip(names, x, strict=False))


def _needs_rows(
    function: Callable[..., Any], given: dict[str, Any], paired: bool, vectorized: bool | None
) -> bool:
    """Tell whether the data is tables, matrices or labels, whose rows are to be resampled."""
    if any(map(is_table, given.values())):
        # A function with an axis more likely lacks axis= than means to pool the columns.
        return paired or not (vectorized or "axis" in parameters_of(function))
    for name, sample in given.items():
        if not paired and getattr(sample, "ndim", 1) == 2:
            raise ValueError(
                f"{name} is a matrix of shape {sample.shape}; give axis=1 to treat each row by "
                "itself, axis=0 for each column, or paired=True to resample whole rows"
            )
    return paired and any(
        a.ndim > 1 or a.dtype.kind in "OSTU" for a in map(np.asarray, given.values())
    )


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
    if isinstance(statistic, str) and len(samples.arrays) > 2:
        raise ValueError(
            f"x is a tuple of {len(samples.arrays)} samples, but a named statistic takes one or two"
        )
    if isinstance(statistic, str):
        return _checks.one_of("statistic", statistic, NAMED_STATISTICS)
    return UserStatistic.checked(statistic, vectorized, samples)


@dataclass(frozen=True)
class _Plan:
    """A bootstrap's settings. Every gene gets the same streams, and so the same resamples."""

    count: int
    level: float
    bca: bool
    streams: jobs.Streams
    workers: jobs.Workers

    def run_one(self, estimator: Estimator, statistic: Any, names: Any) -> tuple[Floats, Floats]:
        """Do as `run` does, but raise where there is no answer."""
        for value in estimator.observed[~np.isfinite(estimator.observed)]:
            raise undefined_for_data(statistic, value)
        table, resampled = self.run(estimator)
        for name, fields in zip(names or range(table.shape[1]), table.T, strict=True):
            subject = f"statistic's value {name!r}" if table.shape[1] > 1 else "statistic"
            _explain_failure(subject, fields, self.count)
        return table, resampled

    def run(self, estimator: Estimator) -> tuple[Floats, Floats]:
        """Return the result's fields, with a column for each gene; and the resampled values."""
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
        allowed = 0 if isinstance(estimator, FunctionEstimator) else _MOST_UNDEFINED * self.count
        table[:-1, (table[-1] > allowed) | ~np.isfinite(observed)] = np.nan
        return np.concatenate([observed[None], table]), resampled

    def table(self, statistic: str | UserStatistic, paired: bool, samples: Samples) -> Floats:
        return self.run(estimator_of(statistic, samples, paired))[0]


def _resample(estimator: Estimator, streams: jobs.Streams, piece: tuple[int, int]) -> Floats:
    return estimator.resample(streams[piece[0]], piece[1])


def _run_by_blocks(
    plan: _Plan, statistic: str | UserStatistic, samples: Samples, paired: bool
) -> Floats:
    """Take a few genes at a time, so that memory does not grow with genes times resamples."""
    blocks = jobs.split(samples.rows, max(1, _RESAMPLES_A_BLOCK // plan.count))
    tables = jobs.run(
        partial(replace(plan, workers=1).table, statistic, paired),
        (samples.select(slice(block.start, block.stop)) for block in blocks),
        workers=plan.workers,
        seconds=1e-8 * plan.count * samples.rows if isinstance(statistic, str) else 0,
        sizes=map(len, blocks),
        label="bootstrapping",
        unit="genes",
    )
    return np.concatenate(tables, axis=1)


def _explain_failure(subject: str, fields: Floats, count: int) -> None:
    _, low, _, stderr, _, undefined = fields
    if np.isnan(stderr):
        raise ValueError(
            f"the {subject} is NaN or infinite for {undefined:.0f} of the {count} resamples; "
            "the data may have too few distinct values for it"
        )
    if np.isnan(low):
        raise ValueError(
            f"the {subject} of every resample lies on one side of the data's, so there is no BCa "
            "interval; use more resamples or method='percentile'"
        )
