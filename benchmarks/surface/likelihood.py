"""Likelihood fits."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import randcore as rc
from benchmarks import expression, likelihood
from benchmarks import likelihood_models as models
from benchmarks.surface.case import OURS, PLAIN, Cases, SelfTimed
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


@cases.add("`fit`, weibull, a third censored", 15, 70_000)
def censored(n):
    times = np.minimum(np.random.default_rng(4).weibull(1.5, n), 1.06)
    alive = times == 1.06
    data = stats.CensoredData.right_censored(times, alive)
    yield OURS, lambda: rc.fit(times, "weibull", censored=alive).stderr
    yield "SciPy", partial(stats.weibull_min.fit, data, floc=0)


@cases.add("`Fit.interval`, a negative binomial's mean, n genes", 10, 300)
def intervals(n):
    counts = models.regression_data("negative_binomial", n, 12, 2)[0]
    yield OURS, lambda: rc.fit(counts, "negative_binomial", axis=1).interval("mean")
    yield (
        "iminuit",
        lambda: [likelihood.minuit_counts(gene, run=likelihood.minos) for gene in counts],
    )


def own_model(title, **options):
    @cases.add(f"`maximize_likelihood`, a dose response of n points{title}", 40, 20_000)
    def contenders(n):
        model = models.dose_response(n)
        yield OURS, partial(models.maximize, model, **options)
        yield "iminuit", partial(models.with_iminuit, model)


own_model(", with restarts")
own_model("", n_restarts=0)


@cases.add("`regress`, Poisson, n values and 5 coefficients", 40, 50_000)
def regression(n):
    y, design = models.regression_data("poisson", 1, n, 5)
    yield OURS, partial(models.regress, y[0], design, "poisson")
    yield "statsmodels", partial(models.with_special_class, y, design, "poisson")


@cases.add("`regress`, negative binomial, n genes of 24", 5, 200)
def regressions(n):
    y, design = models.regression_data("negative_binomial", n, 24, 3)
    yield OURS, partial(models.regress, y, design, "negative_binomial", 1)
    yield "statsmodels", partial(models.with_glm, y, design, "negative_binomial")


@cases.add("`differential_expression`, n genes, 3 against 3", 200, 10_000)
def genes(n):
    rng = np.random.default_rng(6)
    counts = rng.negative_binomial(10, 10 / (10 + rng.lognormal(5, 1.5, (n, 1))), (n, 6))
    table = expression.experiment(
        pd.DataFrame(counts, columns=list("uvwxyz")), condition=list("aaabbb")
    )
    yield OURS, partial(rc.differential_expression, *table, workers=1)
    if shutil.which("Rscript"):
        with tempfile.TemporaryDirectory() as folder:
            seconds = expression.peers({"split": table}, Path(folder))["split"].seconds.iloc[0]
        yield "edgeR", SelfTimed(lambda: seconds)
