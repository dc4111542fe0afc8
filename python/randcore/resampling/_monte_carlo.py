"""Repeating a user's simulation, and testing against it."""

import math
from collections.abc import Callable
from functools import partial
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, jobs
from randcore.random import Generator, RngLike
from randcore.resampling import _p_values, _ties
from randcore.resampling._function import numbers, snapshot
from randcore.resampling._results import ResamplingTest
from randcore.resampling._samples import MOST_RESAMPLES, epsilon_of

_MOST_PIECES = 256
_LOWER_TAIL = 0.05


def replicate(
    function: Callable[[Generator], Any],
    n: int,
    rng: RngLike = None,
    *,
    workers: jobs.Workers = None,
) -> Any:
    """Call ``function(rng)`` n times, with independent random numbers each time.

    Parameters
    ----------
    function : callable
        It must draw only from the `Generator` that it is given. For a process pool, it must be
        defined at the top level of a module.
    n : int
    rng : seed or generator, optional
    workers : int or concurrent.futures.Executor, optional
        By default, one thread. The results are the same with any workers.

    Returns
    -------
    ndarray or list
        An array with a row for each call, if they all return numbers, or arrays or tuples of
        numbers of one shape. Otherwise a list.

    Examples
    --------
    >>> def highest_of_three_dice(rng):
    ...     return rng.roll(6, size=3).max()
    >>> highest = rc.replicate(highest_of_three_dice, 10_000, rng=1)
    >>> round(float(np.mean(highest == 6)), 1)  # 1 - (5/6)^3
    0.4
    """
    n = _checks.integer("n", n, 0, MOST_RESAMPLES)
    results = _repeat("function", function, n, rng, workers)
    kinds = set(map(type, results))
    if all(
        kind in (tuple, list, np.ndarray) or issubclass(kind, Number | np.bool_) for kind in kinds
    ):
        try:
            array = np.array(results)
        except ValueError:  # Their shapes differ.
            return results
        if array.dtype.kind in "biufc" and _keeps_integers(array, results):
            return array
    return results


def _keeps_integers(array: NDArray[Any], results: list[Any]) -> bool:
    """Tell whether stacking has left large integers, such as seeds, unrounded."""
    if array.dtype.kind != "f" or not (large := np.abs(array) >= np.float64(2**53)).any():
        return True
    given = np.array(results, dtype=object)[large]
    return all(int(value) == float(value) for value in given if isinstance(value, Integral))


def monte_carlo_test(
    observed: float,
    simulate: Callable[[Generator], float],
    n_resamples: int = 9999,
    rng: RngLike = None,
    *,
    alternative: str | None = None,
    workers: jobs.Workers = None,
) -> ResamplingTest:
    """Test an observed statistic against simulations of the null hypothesis.

    A tail's p-value is (b + 1) / (n + 1), where b of the n simulated values are at least as
    extreme as `observed`. A two-sided p-value is twice the smaller tail's.

    Parameters
    ----------
    observed : float
    simulate : callable
        ``simulate(rng)`` makes one data set under the null hypothesis, and returns its statistic.
    n_resamples : int
    rng : seed or generator, optional
    alternative : {"two-sided", "greater", "less"}, optional
        Use "greater" for a statistic that only grows with the evidence, such as chi-square. The
        default is "two-sided", but it never calls a small distance significant: that is an error.
    workers : int or concurrent.futures.Executor, optional
        As for `replicate`.

    Examples
    --------
    >>> def heads(rng):
    ...     return (rng.random(100) < 0.5).sum()
    >>> rc.monte_carlo_test(75, heads, rng=1, alternative="greater").p_value
    0.0001
    """
    value = _checks.floats("observed", observed)
    if value.ndim:
        raise ValueError(f"observed has shape {value.shape}, but must be the data's one statistic")
    if observed is None or math.isnan(value):
        raise ValueError(f"observed is {observed}, but must be a number")
    count = _checks.integer("n_resamples", n_resamples, 1, MOST_RESAMPLES)
    if alternative is not None:
        _checks.one_of("alternative", alternative, _p_values.ALTERNATIVES)
    results = _repeat("simulate", simulate, count, rng, workers)
    null = numbers("simulate", results, count)
    if (missing := np.count_nonzero(np.isnan(null))) > 0:
        raise ValueError(
            f"simulate returned NaN {missing} times in {count}, but must return a number"
        )
    epsilon = max(epsilon_of(observed), epsilon_of(results[0]))
    (tolerance,) = _ties.of_function(value[None], null[None], epsilon, epsilon)
    below = np.count_nonzero(null <= value + tolerance)
    above = np.count_nonzero(null >= value - tolerance)
    if alternative is None and below <= _LOWER_TAIL * count and _like_a_distance(null):
        raise ValueError(
            "observed is unusually small, but the statistic is never negative and has a long upper "
            "tail, as a distance or a chi-square does; give alternative='greater' if only large "
            "values are evidence, or alternative='two-sided' if small ones are too"
        )
    alternative = alternative or "two-sided"
    p_value = float(_p_values.from_counts(below, above, count, False, alternative))
    return ResamplingTest(
        statistic=float(value),
        p_value=p_value,
        adjusted_p_value=p_value,
        smallest_p_value=_p_values.smallest(count, False, alternative),
        null_distribution=null,
        n_resamples=count,
        exact=False,
        alternative=alternative,
        test="Monte Carlo test",
        statistic_name="statistic",
    )


def _like_a_distance(null: NDArray[np.float64]) -> bool:
    """Tell whether values are not counts, and are bounded by a zero that is within their reach."""
    return bool(
        null.min() >= 0 and null.max() > 2 * np.median(null) and (null != np.floor(null)).any()
    )


def _repeat(argument: str, function: Any, n: int, rng: RngLike, workers: jobs.Workers) -> list[Any]:
    _checks.function(argument, function)
    runs = jobs.split(n, max(1, math.ceil(n / _MOST_PIECES)))
    streams = list(enumerate(map(len, runs)))
    # One thread takes all the streams as one piece, which spares a short job its bookkeeping.
    alone = workers is None or (type(workers) is int and workers == 1)
    parts = jobs.run(
        partial(_repeat_piece, function, jobs.Streams(rng)),
        [streams] if alone else [[stream] for stream in streams],
        workers=workers,
        seconds=0,
        sizes=[n] if alone else map(len, runs),
        label="simulating",
        unit="runs",
    )
    return [result for part in parts for result in part]


def _repeat_piece(function: Any, streams: jobs.Streams, piece: list[tuple[int, int]]) -> list[Any]:
    results = []
    for index, count in piece:
        generator = streams[index]
        for _ in range(count):
            results.append(snapshot(function(generator)))
            jobs.checkpoint(1)
    return results
