"""Samplers."""

import random
from functools import partial
from types import SimpleNamespace

import emcee
import numpy as np
from scipy import special, stats
from scipy.stats.sampling import NumericalInversePolynomial

import randcore as rc
from benchmarks.surface.case import OURS, PLAIN, Cases
from randcore.reference import sampling as plain_sampling

cases = Cases()
ours, numpys, pythons = rc.default_rng(1), np.random.default_rng(1), random.Random(1)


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


@cases.add("`metropolis` with a gradient, 40 coefficients, n draws in all", 4000, 32_000)
def paths(n):
    rng = np.random.default_rng(2)
    design = rng.normal(size=(40, 150)) * rng.choice([-1, 1], 150) + 0.1

    def both(points):
        margins = points @ design
        value = special.log_expit(margins).sum(axis=-1) - (points**2).sum(axis=-1) / 2
        return value, special.expit(-margins) @ design.T - points

    options = {"gradient": True, "vectorized": True, "chains": 8 if n < 8000 else 32, "rng": 1}
    yield (
        OURS,
        partial(rc.metropolis, both, np.zeros(40), n // options["chains"], thin=1, **options),
    )

    def with_nutpie():
        from nutpie import sample
        from nutpie.compiled_pyfunc import from_pyfunc

        kept = lambda *_: lambda point: {"x": point}, [np.dtype(float)], [(40,)], ["x"]
        return sample(from_pyfunc(40, lambda: both, *kept), draws=n, chains=1, progress_bar=False)

    yield "nutpie", with_nutpie
