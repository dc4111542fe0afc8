"""Permutation tests and the bootstrap against SciPy, each at its best `batch`."""

from functools import partial

import numpy as np
from scipy import stats

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race

RESAMPLES = 9999


def variance(x, axis):
    return x.var(axis, ddof=1)


def welch(x, y, axis):
    error = variance(x, axis) / x.shape[axis] + variance(y, axis) / y.shape[axis]
    return (x.mean(axis) - y.mean(axis)) / np.sqrt(error)


def pearson(x, y, axis):
    return stats.pearsonr(x, y, axis=axis).statistic


def difference(function):
    return lambda x, y, axis: function(x, axis) - function(y, axis)


def contests(x, y):
    """Yield a title, our call, and SciPy's call without its `n_resamples` and `batch`."""
    ours = partial(rc.permutation_test, x, y, rng=1, workers=1)
    theirs = partial(stats.permutation_test, rng=1)
    groups = {
        "mean": difference(np.mean),
        "median": difference(np.median),
        "variance": difference(variance),
        "t": welch,
    }
    for name, function in groups.items():
        yield f"permutation, {name}", partial(ours, name), partial(theirs, (x, y), function)
    yield (
        "permutation, paired mean",
        partial(ours, paired=True),
        partial(theirs, (x - y,), np.mean, permutation_type="samples"),
    )
    yield (
        "permutation, correlation",
        partial(ours, "correlation"),
        partial(theirs, (y,), partial(pearson, x), permutation_type="pairings"),
    )
    ours = partial(rc.bootstrap, rng=1, workers=1)
    theirs = partial(stats.bootstrap, rng=1)
    for name, function in {"mean": np.mean, "median": np.median, "variance": variance}.items():
        yield f"BCa, {name}", partial(ours, x, name), partial(theirs, (x,), function)
    yield "BCa, t", partial(ours, (x, y), "t"), partial(theirs, (x, y), welch)
    yield (
        "BCa, correlation",
        partial(ours, (x, y), "correlation"),
        partial(theirs, (x, y), pearson, paired=True),
    )


def best_batch(call, n):
    """Choose it on a small share of the resamples, and without the bootstrap's jackknife."""
    batches, count = ((300, 1000, 3000, RESAMPLES), RESAMPLES) if n < 1000 else ((4, 16, 64), 192)
    options = {"method": "percentile"} if call.func is stats.bootstrap else {}
    trials = {batch: partial(call, n_resamples=count, batch=batch, **options) for batch in batches}
    seconds = race(trials, rounds=1)
    return min(seconds, key=seconds.get)


def against_scipy():
    for n in (50, 5000):
        for title, ours, theirs in contests(*np.random.default_rng(1).normal(size=(2, n))):
            best = partial(theirs, n_resamples=RESAMPLES, batch=best_batch(theirs, n))
            seconds = race({"ours": ours, "theirs": best}, rounds=5 if n < 1000 else 2)
            ratio = seconds["theirs"] / seconds["ours"]
            yield title, n, 1e3 * seconds["ours"], 1e3 * seconds["theirs"], ratio


def threads():
    x, y = np.random.default_rng(1).normal(size=(2, 50_000))
    genes = np.random.default_rng(1).normal(size=(2, 20_000, 12))
    calls = {
        "permutation, t, 50,000 a group": partial(rc.permutation_test, x, y, "t"),
        "permutation, t, 20,000 genes, 12 a group": partial(
            rc.permutation_test, *genes, "t", axis=1
        ),
        "BCa, mean, 50,000 values": partial(rc.bootstrap, x, "mean"),
        "BCa, mean, 20,000 genes, 12 values": partial(rc.bootstrap, genes[0], "mean", axis=1),
    }
    for title, call in calls.items():
        seconds = race({count: partial(call, rng=1, workers=count) for count in (1, 2)}, rounds=3)
        yield title, 1e3 * seconds[1], 1e3 * seconds[2], seconds[1] / seconds[2]


def memory():
    setup = "import numpy as np, randcore as rc, scipy.stats as stats; x = np.arange(5000.0)\n"
    calls = {
        "the imports alone": "rc.bootstrap",
        "`rc.permutation_test`": "rc.permutation_test(x, x)",
        "`rc.bootstrap`": "rc.bootstrap(x, 'mean')",
        "SciPy's `permutation_test`": "stats.permutation_test((x, x), "
        "lambda x, y, axis: x.mean(axis) - y.mean(axis))",
        "SciPy's `bootstrap`": "stats.bootstrap((x,), np.mean)",
    }
    for title, call in calls.items():
        yield title, peak_megabytes(setup + call)


def main():
    print_table(
        "9,999 resamples on one core, with n values in each sample",
        ["job", "n", "randcore (ms)", "SciPy (ms)", "times faster"],
        against_scipy(),
    )
    print_table("Threads", ["job", "one (ms)", "two (ms)", "times faster"], threads())
    print_table(
        "Peak memory for the mean at n = 5,000, with default settings", ["call", "MB"], memory()
    )
