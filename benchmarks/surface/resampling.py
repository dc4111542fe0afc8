"""Resampling and the simulators."""

import random
import statistics
from functools import partial

import numpy as np
from scipy import stats

import randcore as rc
from benchmarks import resampling, simulate
from benchmarks.surface.case import OURS, PLAIN, Cases
from benchmarks.surface.inputs import letters
from randcore.reference import resampling as plain_resampling
from randcore.reference import simulate as plain_simulate

cases = Cases()
ours, numpys, pythons = rc.default_rng(1), np.random.default_rng(1), random.Random(1)
RESAMPLES = 1999


def scipy_batches(call, n):
    for batch in {min(RESAMPLES, max(1, cells // n)) for cells in (30_000, 300_000)}:
        yield f"SciPy, batch {batch}", partial(call, n_resamples=RESAMPLES, batch=batch, rng=1)


def trimmed_mean(x, axis=-1):
    return stats.trim_mean(x, 0.2, axis)


def permuting(title, statistic, function):
    @cases.add(f"`permutation_test`, {title}, n against 3 n counts", 12, 700)
    def contenders(n):
        x, y = np.split(np.random.default_rng(6).poisson(6, 4 * n), [n])
        yield OURS, partial(rc.permutation_test, x, y, statistic, RESAMPLES, rng=1, workers=1)
        peer = partial(stats.permutation_test, (x, y), resampling.difference(function))
        yield from scipy_batches(peer, 4 * n)


permuting("median", "median", np.median)
permuting("a function", resampling.difference(trimmed_mean), trimmed_mean)


@cases.add("`permutation_test`, t, n genes of 9 against 16", 10, 1000)
def genes(n):
    x, y = np.split(np.random.default_rng(7).lognormal(size=(n, 25)), [9], axis=1)
    yield OURS, partial(rc.permutation_test, x, y, "t", RESAMPLES, rng=1, axis=1, workers=1)
    yield from scipy_batches(
        partial(stats.permutation_test, (x, y), resampling.welch, axis=1), 25 * n
    )


@cases.add("`permutation_test`, 4 groups of n", 5, 700)
def several(n):
    groups = list(np.random.default_rng(7).lognormal(size=(4, n)))
    yield OURS, partial(rc.permutation_test, groups=groups, n_resamples=RESAMPLES, rng=1, workers=1)
    peer = partial(
        stats.permutation_test, groups, lambda *g, axis: stats.f_oneway(*g, axis=axis)[0]
    )
    yield from scipy_batches(peer, 4 * n)


@cases.add("`bootstrap`, a regression on n rows", 23, 1300)
def regression(n):
    def line(x, y):
        return np.linalg.lstsq(np.c_[np.ones(len(x)), x], y)[0]

    pair = tuple(np.random.default_rng(8).normal(size=(2, n)))
    yield OURS, partial(rc.bootstrap, pair, line, 499, paired=True, rng=1, workers=1)
    yield "SciPy", partial(stats.bootstrap, pair, line, n_resamples=499, paired=True, rng=1)


def bootstrapping(title, statistic, function, twin=None):
    @cases.add(f"`bootstrap`, {title}", 23, 1300)
    def contenders(n):
        x = np.random.default_rng(8).lognormal(size=n).astype(np.float32)
        yield OURS, partial(rc.bootstrap, x, statistic, RESAMPLES, rng=1, workers=1)
        yield from scipy_batches(partial(stats.bootstrap, (x,), function), n)
        if twin:
            yield PLAIN, partial(plain_resampling.bootstrap, x.tolist(), twin, RESAMPLES, pythons)


bootstrapping("mean of float32", "mean", np.mean, statistics.fmean)
bootstrapping("a function", trimmed_mean, trimmed_mean)


def largest_gap(rng):
    return np.diff(np.sort(rng.random(200))).max()


@cases.add("`monte_carlo_test`, n simulations", 99, 9999)
def monte_carlo(n):
    yield OURS, partial(rc.monte_carlo_test, 0.04, largest_gap, n, rng=1)
    peer = partial(stats.monte_carlo_test, numpys.random(200), lambda size: numpys.random(size))
    yield "SciPy", partial(peer, lambda x: np.diff(np.sort(x)).max(), n_resamples=n)


@cases.add("`replicate`, n runs", 20, 5000)
def replicates(n):
    yield OURS, partial(rc.replicate, largest_gap, n, rng=1)
    yield "NumPy's `spawn`", lambda: [largest_gap(rng) for rng in numpys.spawn(n)]


@cases.add("`simulate.escape_times`, diffusion 3", 3, 500)
def escapes(n):
    yield OURS, partial(rc.simulate.escape_times, n, diffusion=3, rng=1, workers=1)
    yield "fixed steps in numba", lambda: simulate.fixed_steps(n, 1e-4, np.random.default_rng(1))
    yield PLAIN, lambda: [plain_simulate.escape_time(pythons) for _ in range(n)]


@cases.add("`simulate.reads`, 36 letters, 8% errors", 50, 200_000)
def reads(n):
    transcripts = [letters(300 + 40 * index, seed=index) for index in range(40)]
    yield OURS, partial(rc.simulate.reads, transcripts, n, 36, 0.08, rng=1, workers=1)
    read = partial(plain_simulate.read, pythons, transcripts, [1] * 40, 36, 0.08)
    yield PLAIN, lambda: [read() for _ in range(n)]
