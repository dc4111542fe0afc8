"""`fit` against scipy.stats, iminuit and statsmodels."""

import io
import time
import warnings
from contextlib import redirect_stdout
from functools import partial

import numpy as np
from iminuit import Minuit
from scipy import stats
from scipy.special import betaln, gammaln
from statsmodels.discrete import discrete_model
from statsmodels.miscmodels.tmodel import TLinearModel

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race


def ours(data, family, trials=None, exposure=None, axis=None):
    fit = rc.fit(data, family, trials=trials, exposure=exposure, axis=axis)
    return fit.params, fit.stderr


def minuit(cost, start, limits):
    """Run MIGRAD, whose errors come with it, on minus a log-likelihood."""
    search = Minuit(cost, *start)
    search.errordef, search.limits, search.strategy = Minuit.LIKELIHOOD, limits, 0
    return search.migrad().errors


def minos(cost, start, limits):
    """Find the first parameter's 95% profile interval."""
    search = Minuit(cost, *start)
    search.errordef, search.limits = Minuit.LIKELIHOOD, limits
    return search.migrad().valid and search.minos(0, cl=0.95).merrors


# Each cost takes the sums that it can outside the search, and starts from the moments.
POSITIVE, UNIT, FREE = (1e-9, None), (1e-9, 1 - 1e-9), (None, None)


def minuit_proportion(successes, trials):
    return minuit(
        lambda p: -successes * np.log(p) - (trials - successes) * np.log1p(-p),
        [successes / trials],
        [UNIT],
    )


def minuit_poisson(x):
    total = x.sum()
    return minuit(lambda m: len(x) * m - total * np.log(m), [total / len(x)], [POSITIVE])


def minuit_gamma(x):
    mean, logs, scale = x.mean(), np.log(x).mean(), x.var() / x.mean()
    return minuit(
        lambda k, s: len(x) * (gammaln(k) + k * np.log(s) + mean / s - (k - 1) * logs),
        [mean / scale, scale],
        [POSITIVE] * 2,
    )


def minuit_beta(x):
    mean, left, right = x.mean(), np.log(x).mean(), np.log1p(-x).mean()
    total = mean * (1 - mean) / x.var() - 1
    return minuit(
        lambda a, b: len(x) * (betaln(a, b) - (a - 1) * left - (b - 1) * right),
        [mean * total, (1 - mean) * total],
        [POSITIVE] * 2,
    )


def minuit_weibull(x):
    logs = np.log(x)
    total = logs.sum()

    def cost(k, s):
        return np.exp(k * (logs - np.log(s))).sum() - len(x) * np.log(k / s**k) - (k - 1) * total

    return minuit(cost, [1.28 / logs.std(), x.mean()], [POSITIVE] * 2)


def minuit_t(x):
    def cost(df, mu, sigma):
        constant = betaln(df / 2, 0.5) + np.log(sigma * df**0.5)
        return len(x) * constant + (df + 1) / 2 * np.log1p((x - mu) ** 2 / (df * sigma**2)).sum()

    return minuit(cost, [5, np.median(x), x.std()], [POSITIVE, FREE, POSITIVE])


def minuit_counts(x, exposure=1.0, run=minuit):
    def cost(mean, dispersion):
        r, odds = 1 / dispersion, dispersion * mean * exposure
        return (
            len(x) * gammaln(r)
            - (gammaln(x + r) + x * np.log(odds) - (x + r) * np.log1p(odds)).sum()
        )

    scaled = x / exposure
    mean = scaled.mean() + 1e-3
    return run(cost, [mean, max(scaled.var() / mean**2 - 1 / mean, 0.01)], [POSITIVE] * 2)


def regression(model, x, **options):
    return model(x, np.ones((len(x), 1)), **options).fit(disp=0).bse


def cases(n):
    """Yield each family, its data, and the peers that can fit it."""
    rng = np.random.default_rng(n)
    counts = partial(regression, discrete_model.NegativeBinomial)
    yield (
        "bernoulli",
        rng.integers(0, 2, n),
        {
            "iminuit": lambda x: minuit_proportion(x.sum(), n),
            "statsmodels": partial(regression, discrete_model.Logit),
        },
    )
    yield (
        "binomial",
        rng.binomial(20, 0.3, n),
        {"iminuit": lambda x: minuit_proportion(x.sum(), 20 * n)},
    )
    yield "geometric", rng.geometric(0.3, n), {"iminuit": lambda x: minuit_proportion(n, x.sum())}
    yield (
        "categorical",
        rng.integers(0, 4, n),
        {"statsmodels": partial(regression, discrete_model.MNLogit)},
    )
    yield (
        "poisson",
        rng.poisson(4, n),
        {
            "iminuit": minuit_poisson,
            "statsmodels": partial(regression, discrete_model.Poisson),
        },
    )
    yield "exponential", rng.exponential(2, n), {"scipy": partial(stats.expon.fit, floc=0)}
    yield "normal", rng.normal(7, 5, n), {"scipy": stats.norm.fit}
    yield "lognormal", rng.lognormal(1, 0.5, n), {"scipy": partial(stats.lognorm.fit, floc=0)}
    yield (
        "gamma",
        rng.gamma(2.5, 3, n),
        {"scipy": partial(stats.gamma.fit, floc=0), "iminuit": minuit_gamma},
    )
    yield (
        "beta",
        rng.beta(2, 5, n),
        {"scipy": partial(stats.beta.fit, floc=0, fscale=1), "iminuit": minuit_beta},
    )
    yield (
        "weibull",
        3 * rng.weibull(1.7, n),
        {
            "scipy": partial(stats.weibull_min.fit, floc=0),
            "iminuit": minuit_weibull,
        },
    )
    yield (
        "student_t",
        3 + 2 * rng.standard_t(4, n),
        {
            "scipy": stats.t.fit,
            "iminuit": minuit_t,
            "statsmodels": partial(regression, TLinearModel),
        },
    )
    yield (
        "negative_binomial",
        rng.negative_binomial(2, 0.1, n),
        {"iminuit": minuit_counts, "statsmodels": counts},
    )


def compare(own, peers, clock, unit):
    for _ in range(3):  # The allocator's first large blocks are slow, and would shorten the turns.
        own()
    with redirect_stdout(io.StringIO()):  # statsmodels talks
        times = race({"randcore": own} | peers, clock=clock)
    best = min(peers, key=times.get)
    return times["randcore"] * unit, best, times[best] * unit, times[best] / times["randcore"]


def sample_rows(n, clock, unit):
    for family, data, peers in cases(n):
        own = partial(ours, data, family, trials=20 if family == "binomial" else None)
        calls = {name: partial(peer, data) for name, peer in peers.items()}
        yield family, *compare(own, calls, clock, unit)


def gene_rows(clock):
    rng = np.random.default_rng(1)
    for samples in (20, 100):
        depth = rng.uniform(0.5, 2, samples)
        means, sizes = rng.lognormal(3.5, 1.5, (10_000, 1)), rng.lognormal(1.5, 0.8, (10_000, 1))
        for exposure in (None, depth):
            scale = np.ones(samples) if exposure is None else exposure
            counts = rng.negative_binomial(
                sizes, sizes / (sizes + means * scale), (10_000, samples)
            )
            own = partial(ours, counts, "negative_binomial", axis=1, exposure=exposure)
            statsmodels = partial(regression, discrete_model.NegativeBinomial, exposure=scale)
            peers = {"iminuit": partial(minuit_counts, exposure=scale), "statsmodels": statsmodels}
            trial = race(
                {name: partial(loop, peer, counts[:30]) for name, peer in peers.items()}, 1, clock
            )
            best = min(trial, key=trial.get)
            row = compare(own, {best: partial(loop, peers[best], counts)}, clock, 1e3)
            yield samples, "no" if exposure is None else "yes", *row


def loop(peer, counts):
    return [peer(gene) for gene in counts]


def main(clock=time.perf_counter):
    with warnings.catch_warnings(action="ignore"):
        for n, name, unit in ((100, "µs", 1e6), (10**6, "ms", 1e3)):
            header = ["family", f"randcore, {name}", "fastest peer", f"peer, {name}", "ratio"]
            print_table(f"One sample of {n:,} values", header, sample_rows(n, clock, unit))
        header = ["samples", "exposure", "randcore, ms", "fastest peer", "loop, ms", "ratio"]
        print_table("10,000 negative-binomial genes", header, gene_rows(clock))
    data = (
        "import numpy as np, randcore as rc\nx = np.random.default_rng(1).poisson(9, (10**5, 100))"
    )
    fit = "rc.fit(x, 'negative_binomial', axis=1)"
    row = peak_megabytes(data), peak_megabytes(f"{data}\n{fit}")
    print_table(
        "Peak memory, 100,000 genes of 100 samples", ["data, MB", "with the fit, MB"], [row]
    )
