"""`maximize_likelihood` against MIGRAD with HESSE, and `regress` against statsmodels."""

import time
import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from iminuit import Minuit
from scipy import special

import randcore as rc
from benchmarks.harness import print_table, race

POSITIVE = (0, None)


def dose_response(n):
    rng = np.random.default_rng(5)
    dose = rng.uniform(0, 10, n)
    counts = rng.poisson(2 + 30 * dose / (3 + dose))

    def log_likelihood(base, top, half):
        mean = base + top * dose / (half + dose)
        return counts @ np.log(mean) - mean.sum()

    start = {"base": 1.0, "top": 10.0, "half": 1.0}
    return log_likelihood, start, dict.fromkeys(start, POSITIVE)


def gamma(n):
    x = np.random.default_rng(6).gamma(2.5, 3, n)

    def log_likelihood(shape, scale):
        return (shape - 1) * np.log(x) - x / scale - special.gammaln(shape) - shape * np.log(scale)

    return log_likelihood, {"shape": 1.0, "scale": 1.0}, {"shape": POSITIVE, "scale": POSITIVE}


def logistic(n, size=8):
    rng = np.random.default_rng(7)
    x = np.c_[np.ones(n), rng.normal(0.5, 1, (n, size - 1))]
    signs = np.where(rng.random(n) < special.expit(x @ rng.normal(0, 0.5, size)), 1, -1)
    return lambda b: special.log_expit(signs * (x @ b)), {"b": np.zeros(size)}, {}


def mixture(n):
    rng = np.random.default_rng(8)
    x = rng.normal(np.where(rng.random(n) < 0.3, 0, 4), 1)

    def log_likelihood(share, low, high, sigma):
        first, second = (np.exp(-(((x - mu) / sigma) ** 2) / 2) for mu in (low, high))
        return np.log((share * first + (1 - share) * second) / sigma)

    start = {"share": 0.5, "low": 1.0, "high": 3.0, "sigma": 2.0}
    return log_likelihood, start, {"share": (0, 1), "sigma": POSITIVE}


def maximize(model, **options):
    return rc.maximize_likelihood(*model, **options).stderr


def with_iminuit(model):
    function, start, bounds = model
    values = list(start.values())
    total = np.ndarray.sum if np.ndim(function(*values)) else float
    search = Minuit(lambda *point: -total(function(*point)), *values)
    search.errordef = Minuit.LIKELIHOOD
    for i, name in enumerate(start):
        if name in bounds:
            search.limits[i] = bounds[name]
    return search.migrad().hesse().errors


def regression_data(family, rows, n, size):
    rng = np.random.default_rng(9)
    design = np.c_[np.ones(n), rng.normal(size=(n, size - 1))]
    predictor = rng.normal(0, 0.5 / size**0.5, (rows, size)) @ design.T
    mean = np.exp(predictor + rng.normal(4, 1, (rows, 1)))
    y = {
        "normal": lambda: rng.normal(predictor),
        "bernoulli": lambda: 1.0 * (rng.random(mean.shape) < special.expit(predictor)),
        "poisson": lambda: rng.poisson(mean),
        "gamma": lambda: rng.gamma(4, mean / 4),
        "negative_binomial": lambda: rng.negative_binomial(8, 8 / (8 + mean)),
    }[family]()
    return y, design


def regress(y, design, family, axis=None):
    fit = rc.regress(y, design, family, axis=axis, workers=1)
    return fit.params, fit.stderr


def with_glm(rows, design, family):
    """Give the GLM the true dispersion, which it cannot estimate."""
    families = sm.families
    chosen = {
        "normal": families.Gaussian(),
        "bernoulli": families.Binomial(),
        "poisson": families.Poisson(),
        "gamma": families.Gamma(families.links.Log()),
        "negative_binomial": families.NegativeBinomial(alpha=1 / 8),
    }[family]
    return [sm.GLM(y, design, chosen).fit().bse for y in rows]


def with_special_class(rows, design, family):
    if family == "gamma":
        return with_glm(rows, design, family)
    if family == "normal":
        return [sm.OLS(y, design).fit().bse for y in rows]
    model = {"bernoulli": sm.Logit, "poisson": sm.Poisson}.get(family, sm.NegativeBinomial)
    with warnings.catch_warnings(action="ignore"):
        return [model(y, design).fit(disp=0).bse for y in rows]


def own_model_rows(clock):
    for make in (dose_response, gamma, logistic, mixture):
        for n in (100, 20_000):
            model = make(n)
            calls = {
                "once": partial(maximize, model, n_restarts=0),
                "default": partial(maximize, model),
                "iminuit": partial(with_iminuit, model),
            }
            once, default, peer = race(calls, clock=clock).values()
            yield (
                make.__name__,
                n,
                once * 1e3,
                default * 1e3,
                peer * 1e3,
                peer / once,
                peer / default,
            )


def regression_rows(clock, rows, n, size):
    for family in ("normal", "bernoulli", "poisson", "gamma", "negative_binomial"):
        y, design = regression_data(family, rows, n, size)
        own = partial(regress, *((y, design, family, 1) if rows > 1 else (y[0], design, family)))
        peers = {
            peer: partial(peer, y[:40], design, family) for peer in (with_glm, with_special_class)
        }
        ours, *theirs = race({"randcore": own} | peers, 2, clock).values()
        yield family, ours * 1e3, *(seconds * rows / len(y[:40]) / ours for seconds in theirs)


def interval_rows(clock):
    y, design = regression_data("negative_binomial", 20_000, 12, 2)
    depth = np.exp(design[:, 1] / 3)
    for title, fit in {
        "`fit`, negative binomial": partial(rc.fit, y, "negative_binomial", axis=1),
        "the same, with exposures": partial(rc.fit, y, "negative_binomial", axis=1, exposure=depth),
        "`fit`, gamma": partial(rc.fit, y + 0.5, "gamma", axis=1),
        "`regress`, Poisson": partial(rc.regress, y, design, "poisson", 1, workers=1),
        "`regress`, negative binomial": partial(
            rc.regress, y, design, "negative_binomial", 1, workers=1
        ),
    }.items():
        found = fit()
        for name in found.names[-2:]:
            one, ends = race({"fit": fit, "ends": partial(found.interval, name)}, 2, clock).values()
            yield title, f"`{name}`", one * 1e3, ends * 1e3, ends / one


def main(clock=time.perf_counter):
    header = [
        "model",
        "n",
        "`n_restarts=0`, ms",
        "default, ms",
        "iminuit, ms",
        "ratio",
        "default's",
    ]
    print_table("Your own model", header, own_model_rows(clock))
    header = ["family", "randcore, ms", "ratio to `GLM`", "to the family's own class"]
    print_table("100,000 values, 10 coefficients", header, regression_rows(clock, 1, 10**5, 10))
    print_table(
        "20,000 genes, 24 samples, 3 coefficients", header, regression_rows(clock, 20_000, 24, 3)
    )
    header = ["model", "parameter", "fit, ms", "interval, ms", "in fits"]
    print_table("Profile intervals for 20,000 genes of 12 samples", header, interval_rows(clock))
