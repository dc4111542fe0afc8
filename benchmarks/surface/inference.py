"""Samplers, likelihood fits, resampling and the simulators."""

import random
import statistics
from functools import partial
from types import SimpleNamespace

import emcee
import numpy as np
from iminuit import Minuit
from scipy import special, stats
from scipy.stats.sampling import NumericalInversePolynomial

import randcore as rc
from benchmarks import likelihood, resampling, simulate
from benchmarks.surface.case import OURS, PLAIN, Cases
from benchmarks.surface.sequences import letters
from randcore.reference import likelihood as plain_likelihood
from randcore.reference import resampling as plain_resampling
from randcore.reference import sampling as plain_sampling
from randcore.reference import simulate as plain_simulate

cases = Cases()
ours, numpys, pythons = rc.default_rng(1), np.random.default_rng(1), random.Random(1)
RESAMPLES = 1999


@cases.add("`InverseSampler`, log-logistic, set-up and n draws", 37, 250_007)
def inversion(n):
    def pdf(x):
        return x * x / (1 + x**3) ** 2

    yield OURS, lambda: rc.InverseSampler(pdf, support=(0, np.inf)).sample(n, ours)
    table = partial(NumericalInversePolynomial, SimpleNamespace(pdf=pdf), domain=(0, np.inf))
    yield "SciPy", lambda: table(center=1).rvs(n, numpys)


@cases.add("`RejectionSampler.sample`, two wells", 37, 250_007)
def rejection(n):
    def log_density(x):
        return -((x * x - 1) ** 2)

    def with_numpy():
        x = proposal.rvs(int(2.6 * n) + 30, numpys)
        return x[np.log(numpys.random(len(x))) < log_density(x) - proposal.logpdf(x) - bound][:n]

    proposal, bound = stats.norm(0, 1.3), 1.5
    yield OURS, partial(rc.RejectionSampler(log_density, proposal, bound).sample, n, ours)
    yield "NumPy and SciPy", with_numpy
    propose, log_proposal = partial(pythons.gauss, 0, 1.3), lambda x: -x * x / 3.38 - 1.1813
    arguments = log_density, propose, log_proposal, bound, n, pythons.random
    yield PLAIN, partial(plain_sampling.rejection, *arguments)


@cases.add("`metropolis`, logistic regression, 32 chains of n draws", 300, 3000)
def chains(n):
    rng = np.random.default_rng(2)
    design = rng.normal(size=(5, 60)) * rng.choice([-1, 1], 60) + 0.3

    def log_density(points):
        return special.log_expit(points @ design).sum(axis=-1) - (points**2).sum(axis=-1) / 20

    def with_emcee():
        sampler = emcee.EnsembleSampler(32, 5, log_density, vectorize=True)
        return sampler.run_mcmc(rng.normal(size=(32, 5)), n + 200)

    options = {"vectorized": True, "chains": 32, "thin": 1, "rng": 1}
    yield OURS, partial(rc.metropolis, log_density, np.zeros(5), n, **options)
    yield "emcee", with_emcee
    walk = plain_sampling.random_walk(0.3, partial(pythons.gauss, 0, 1))
    arguments = lambda x: log_density(np.array(x)), [0.0] * 5, walk, 32 * n, pythons.random
    yield PLAIN, partial(plain_sampling.metropolis, *arguments)


def family(name, title, draw, **peers):
    @cases.add(f"`fit`, {name}, {title}", 15, 70_000)
    def contenders(n):
        data = draw(np.random.default_rng(3), n)
        yield OURS, partial(likelihood.ours, data, name)
        for peer, function in peers.items():
            yield peer, partial(function, data)
        if hasattr(plain_likelihood, name):
            yield PLAIN, partial(getattr(plain_likelihood, name), data.tolist())


family("normal", "strided", lambda rng, n: rng.normal(1e4, 2, (n, 3))[:, 1], SciPy=stats.norm.fit)
family(
    "poisson",
    "int16",
    lambda rng, n: rng.poisson(0.7, n).astype(np.int16),
    iminuit=likelihood.minuit_poisson,
)
family(
    "gamma",
    "float32, shape 0.4",
    lambda rng, n: rng.gamma(0.4, 9, n).astype(np.float32),
    SciPy=partial(stats.gamma.fit, floc=0),
)
family("weibull", "shape 8", lambda rng, n: rng.weibull(8, n), iminuit=likelihood.minuit_weibull)
family("student_t", "Cauchy", lambda rng, n: rng.standard_cauchy(n), iminuit=likelihood.minuit_t)
family(
    "negative_binomial",
    "mean 4,000",
    lambda rng, n: rng.negative_binomial(0.8, 2e-4, n),
    iminuit=likelihood.minuit_counts,
)


@cases.add("`fit`, gamma, n columns of 14", 10, 2000)
def columns(n):
    matrix = np.random.default_rng(4).gamma(3, 2, (14, n))
    yield OURS, partial(likelihood.ours, matrix, "gamma", axis=0)
    yield "SciPy", lambda: [stats.gamma.fit(column, floc=0) for column in matrix.T]


@cases.add("`maximize_likelihood`, a dose response of n points", 40, 20_000)
def custom(n):
    rng = np.random.default_rng(5)
    dose = rng.uniform(0, 10, n)
    counts = rng.poisson(2 + 30 * dose / (3 + dose))

    def log_likelihood(base, top, half):
        mean = base + top * dose / (half + dose)
        return counts @ np.log(mean) - mean.sum()

    def with_iminuit():
        search = Minuit(lambda base, top, half: -log_likelihood(base, top, half), **start)
        search.errordef, search.limits = Minuit.LIKELIHOOD, (0, None)
        return search.migrad().hesse().errors

    start = {"base": 1.0, "top": 10.0, "half": 1.0}
    bounds = dict.fromkeys(start, (0, None))
    yield OURS, lambda: rc.maximize_likelihood(log_likelihood, start, bounds).stderr
    yield "iminuit", with_iminuit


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
