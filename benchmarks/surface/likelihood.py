"""Likelihood fits."""

from functools import partial

import numpy as np
from iminuit import Minuit
from scipy import stats

import randcore as rc
from benchmarks import likelihood
from benchmarks.surface.case import OURS, PLAIN, Cases
from randcore.reference import likelihood as plain_likelihood

cases = Cases()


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
