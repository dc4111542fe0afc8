"""The permutation test."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, jobs
from randcore._table import counted
from randcore.random import RngLike
from randcore.resampling import _p_values
from randcore.resampling._designs import TILE, Design, Groups, ManyGroups, Matchings, Pairs
from randcore.resampling._direction import only_tail
from randcore.resampling._function import UserStatistic, describe, undefined_for_data
from randcore.resampling._results import ResamplingTest
from randcore.resampling._samples import (
    MOST_RESAMPLES,
    NAMED_STATISTICS,
    Floats,
    Samples,
    as_samples,
)
from randcore.resampling._scorers import (
    FunctionScorer,
    Prepared,
    Scorer,
    prepare_function,
    prepare_named,
)

_MOST_PIECES = 64
_SCORES_A_SKIP = 64  # A piece does this much more work than it takes to skip to its start.
_SECONDS_A_VALUE = 1e-10


def permutation_test(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    statistic: str | Callable[..., Any] = "mean",
    n_resamples: int = 9999,
    alternative: str = "two-sided",
    rng: RngLike = None,
    *,
    groups: Iterable[ArrayLike] | Mapping[Any, ArrayLike] | None = None,
    paired: bool = False,
    association: bool = False,
    axis: int | None = None,
    vectorized: bool | None = None,
    workers: jobs.Workers = None,
) -> ResamplingTest:
    """Test whether samples differ, or are associated, by rearranging them.

    If there are at most `n_resamples` rearrangements, all are tried and the p-value is exact.
    Otherwise a tail's p-value is (b + 1) / (n + 1), where b of n random ones are at least as
    extreme as the data. A two-sided p-value is twice the smaller tail's, as in SciPy. A
    statistic that ignores direction, such as a distance or F, gets only its tail of evidence.

    Parameters
    ----------
    x, y : array_like
        Finite numbers. Without `y`, the test is whether `x` is symmetric about zero.
    statistic : str or callable
        "mean", "median" or "variance": that of x less that of y. "t": Welch's. "correlation":
        Pearson's. Or any function of the samples that returns a number.
    n_resamples : int
    alternative : {"two-sided", "greater", "less"}
        "greater" asks whether the statistic is larger than chance would make it.
    rng : seed or generator, optional
    groups : list or dict of array_like, optional
        Two or more samples, or a column of a pandas `groupby`, in place of `x` and `y`. With three
        or more, "mean" is the F of a one-way analysis of variance, and a function gets them all.
    paired : bool
        Swap x[i] with y[i], and never with another value. The mean, median and t are then those
        of the differences.
    association : bool
        Shuffle y against x, as "correlation" always does: for your own measure of association.
    axis : int, optional
        For matrices, the axis along which a gene's values lie. All genes are tested on the same
        rearrangements, and the result has adjusted p-values. In a test of association, `y` may be
        one vector, such as a trait.
    vectorized : bool, optional
        Whether `statistic` takes stacks of samples and ``axis=-1``. By default, whether it has an
        `axis` parameter.
    workers : int or concurrent.futures.Executor, optional

    Examples
    --------
    >>> test = rc.permutation_test([19, 22, 25, 26], [11, 12, 16, 17, 20], alternative="greater")
    >>> test.statistic, round(test.p_value * 126, 9), test.exact
    (7.8..., 2.0, True)
    """
    if not isinstance(statistic, str) and np.iterable(statistic):
        raise TypeError("statistic is an array; give three or more samples as groups=[a, b, c]")
    samples = as_samples(_named(x, y, groups), axis)
    n_resamples = _checks.integer("n_resamples", n_resamples, 1, MOST_RESAMPLES)
    _checks.one_of("alternative", alternative, _p_values.ALTERNATIVES)
    name = (
        _checks.one_of("statistic", statistic, NAMED_STATISTICS)
        if isinstance(statistic, str)
        else None
    )
    paired, association = _checks.flag("paired", paired), _checks.flag("association", association)
    design = _design(samples, name, paired, association)
    streams = jobs.Streams(rng)
    if name:
        prepared = prepare_named(name, design, samples)
    else:
        function = UserStatistic.checked(statistic, vectorized, samples)
        with design.open(0, streams) as source:
            prepared = prepare_function(function, design, samples, source)
    if samples.single and np.isnan(prepared.score[0]):
        raise undefined_for_data(statistic, np.nan)

    unsigned = None
    if alternative == "two-sided" and not name:
        unsigned = only_tail(function, design, samples)
    elif alternative == "two-sided" and isinstance(design, ManyGroups):
        unsigned = "greater"
    alternative = unsigned or alternative

    exact = design.count() <= n_resamples
    count = design.count() if exact else n_resamples
    run = partial(
        _run, prepared, design, None if exact else streams, count, samples.single, workers
    )
    rows = np.flatnonzero(~np.isnan(prepared.score))
    rows, counts, scores = run(rows[prepared.score[rows].argsort(kind="stable")])

    raw, adjusted = np.full((2, samples.rows), np.nan)
    raw[rows], adjusted[rows] = _p_values.with_max_t(counts, count, exact, alternative)
    known = scores if exact and samples.single else None
    smallest = _p_values.smallest(count, exact, alternative, known, prepared.tolerance[0])
    if exact and known is None and alternative != "two-sided":
        # Mirror images that tie in every gene leave fewer p-values to be had.
        tail = counts[:, int(alternative == "greater")]
        smallest *= math.gcd(design.symmetries(), *tail.tolist())
    return ResamplingTest(
        statistic=float(prepared.statistic[0]) if samples.single else prepared.statistic,
        p_value=float(raw[0]) if samples.single else raw,
        adjusted_p_value=float(raw[0]) if samples.single else adjusted,
        smallest_p_value=smallest,
        null_distribution=prepared.to_statistic(scores) if samples.single else None,
        n_resamples=count,
        exact=exact,
        alternative=alternative,
        test=_TITLES[type(design)] if len(samples.arrays) > 1 else "Sign-flip test",
        statistic_name=describe(statistic, len(samples.arrays), paired),
        index=samples.labels,
        unsigned=unsigned is not None,
    )


_TITLES: dict[type, str] = {
    Groups: "Two-sample permutation test",
    ManyGroups: "Permutation test of several groups",
    Pairs: "Paired permutation test",
    Matchings: "Permutation test of association",
}


def _named(x: Any, y: Any, groups: Any) -> dict[str, Any]:
    if groups is None:
        if x is None:
            raise TypeError("x is missing: give x and y, or groups=[a, b, c]")
        return {"x": x} if y is None else {"x": x, "y": y}
    if x is not None or y is not None:
        raise TypeError("give either x and y or groups, and name the statistic: statistic=...")
    if not np.iterable(groups) or isinstance(groups, str):
        raise TypeError(f"groups is {groups!r:.60}, but must be a list of samples")
    if hasattr(groups, "ngroups"):  # pandas' groupby
        groups = dict(iter(groups))
    pairs = groups.items() if hasattr(groups, "items") else enumerate(groups)
    named = {f"groups[{key!r}]": group for key, group in pairs}
    if len(named) < 2:
        raise ValueError(f"groups has {counted(len(named), 'sample')}, but must have at least 2")
    return named


def _design(samples: Samples, name: str | None, paired: bool, association: bool) -> Design:
    sizes = samples.sizes
    if len(sizes) > 2 and (paired or association):
        raise ValueError(f"groups has {len(sizes)} samples, but pairs and associations need 2")
    if len(sizes) > 2 and name not in (None, "mean"):
        raise ValueError(
            f"statistic is {name!r}, which compares two samples; for more, use 'mean' or a "
            "function such as scipy.stats.kruskal, levene or alexandergovern"
        )
    if name in ("variance", "t", "correlation"):
        samples.require_size(2, f"the statistic {name!r}")
    if len(sizes) == 1 and (association or name in ("variance", "correlation")):
        raise ValueError(f"y is missing, but a test of {name or 'association'} needs it")
    if association and name not in (None, "correlation"):
        raise ValueError(
            f"statistic is {name!r}, but association=True needs 'correlation' or a function"
        )
    if association and paired and name is None:
        raise ValueError(
            "paired=True swaps within pairs and association=True shuffles them; choose one"
        )
    shuffled = association or name == "correlation"
    for argument, array in zip(samples.names, samples.arrays, strict=True):
        if len(array) < samples.rows and not (shuffled and argument == "y"):
            raise ValueError(f"{argument} must be a matrix too, with the same {samples.rows} genes")
    if shuffled or paired or len(sizes) == 1:
        samples.require_pairs()
        return Matchings(sizes[0]) if shuffled else Pairs(sizes[0])
    if len(sizes) > 2:
        return ManyGroups(sum(sizes), tuple(sizes))
    return Groups(sum(sizes), sizes[0])


def _run(
    prepared: Prepared,
    design: Design,
    streams: jobs.Streams | None,
    count: int,
    single: bool,
    workers: jobs.Workers,
    rows: NDArray[np.intp],
) -> tuple[NDArray[np.intp], NDArray[np.int64], Floats]:
    """Return the `rows` that could be tested, their tail counts, and a single test's scores."""
    compiled = isinstance(prepared.scorer, Scorer)
    while len(rows):
        values = len(rows) * design.size * (8 if isinstance(design, Matchings | ManyGroups) else 1)
        scorer = prepared.scorer.select(rows)
        if isinstance(scorer, Scorer):
            least = min(count, design.per_stream) * _SCORES_A_SKIP // len(rows)
        else:
            least = scorer.batch if scorer.statistic.vectorized else 1
        pieces = _pieces(count, design.per_stream, least)
        ties = prepared.score[rows, None] + prepared.tolerance[rows, None] * (-1, 1)
        task = partial(_tally, scorer, design, streams, ties, single)
        counts, scores, undefined = zip(
            *jobs.run(
                task,
                pieces,
                workers=workers,
                seconds=count * values * _SECONDS_A_VALUE if compiled else 0,
                sizes=map(len, pieces),
                label="permuting",
                unit="resamples",
            ),
            strict=True,
        )
        if not any(undefined):
            return rows, sum(counts[1:], counts[0]), np.concatenate(scores)
        if single:
            raise ValueError(
                "statistic returned NaN for a rearrangement of the data, but must return a number"
            )
        # These rows have entered the others' maxima, so the test starts again without them.
        rows = np.delete(rows, list(set().union(*undefined)))
    return rows, np.zeros((0, 4), np.int64), np.zeros(0)


def _pieces(count: int, per_stream: int, least: int) -> list[range]:
    """Cut the resamples into whole tiles, at every change of stream and perhaps in between."""
    size = -(-max(least, count // _MOST_PIECES, 1) // TILE) * TILE
    return [
        stream[start : start + size]
        for stream in jobs.split(count, per_stream)
        for start in range(0, len(stream), size)
    ]


def _tally(
    scorer: Scorer | FunctionScorer,
    design: Design,
    streams: jobs.Streams | None,
    ties: Floats,
    keep: bool,
    piece: range,
) -> tuple[NDArray[np.int64], Floats, set[int]]:
    with design.open(piece.start, streams) as source:
        counts, scores = scorer.bind(source, len(piece)).tally(len(piece), ties, keep)
    return counts, scores, set(getattr(scorer, "undefined", ()))
