"""Generators and tables. n counts values."""

from functools import partial

import numpy as np
from scipy.stats import sampling

import randcore as rc
from benchmarks.random import OTHER_MKL_ENGINES, mkl_random, numpys, ours, plain, slow
from benchmarks.surface.case import OURS, PLAIN, Cases

cases = Cases()
SMALL, USUAL = 37, 250_007
ZIPF = 1 / np.arange(1, 5001) ** 1.3
ZIPF /= ZIPF.sum()
GENES = np.char.add("gene", np.arange(len(ZIPF)).astype(str))


def spread(n):
    """Return strided float32 parameters that span orders of magnitude."""
    return numpys.lognormal(1, 1.5, 2 * n).astype(np.float32)[::2]


def repeat(draw, n):
    return lambda: [draw() for _ in range(n)]


def method(title, name, arguments, mkl=None, reference=None):
    """Add a generator's method, which is called with `arguments(n)`. `mkl` is MKL's name for it."""

    @cases.add(f"`{name}`, {title}", SMALL, USUAL)
    def contenders(n):
        given = arguments(n)
        yield OURS, partial(getattr(ours, name), *given)
        yield "NumPy", partial(getattr(numpys, name), *given)
        options = {"method": "PTPE"} if name == "poisson" else {}
        for engine in ["MT19937", *OTHER_MKL_ENGINES] if mkl and mkl_random else []:
            draw = getattr(mkl_random.MKLRandomState(1, engine), mkl)
            yield f"MKL {engine}", partial(draw, *given, **options)
        if reference:
            yield PLAIN, repeat(reference, n)


method("float32", "random", lambda n: (n, np.float32), reference=slow.random)
method("a matrix", "random", lambda n: ((n, 3),), "random_sample")
method("bounds by column", "uniform", lambda n: ([0, 1, 2], [5, 6, 7], (n // 3, 3)))
method("float32", "standard_normal", lambda n: (n, np.float32), reference=slow.normal)
method("strided means", "normal", lambda n: (spread(n), 2.0))
method("strided scales", "exponential", lambda n: (spread(n),), reference=slow.exponential)
method("float32", "standard_exponential", lambda n: (n, np.float32))
method("int8", "integers", lambda n: (-3, 100, n, np.int8), "randint")
method("bool", "integers", lambda n: (0, 2, n, np.bool_), "randint")
method("below 3e9", "integers", lambda n: (0, 3 * 10**9, n, np.int64), "randint")
method("below 1e15", "integers", lambda n: (0, 10**15, n, np.int64), "randint")
method("5,000 names, Zipf weights", "choice", lambda n: (GENES, n, True, ZIPF))
method("n of 10^9, distinct", "choice", lambda n: (10**9, n, False))
method("shape 0.05", "gamma", lambda n: (0.05, 3, n), "gamma")
method("strided shapes", "standard_gamma", lambda n: (spread(n),))
method("a = 0.3, b = 40", "beta", lambda n: (0.3, 40, n), "beta")
method("df = 1", "chisquare", lambda n: (1, n), "chisquare")
method("sigma = 3", "lognormal", lambda n: (-2, 3, n), "lognormal")
method("mean 27.3", "poisson", lambda n: (27.3, n), "poisson")
method("strided means", "poisson", lambda n: (spread(n),))
method("n = 60, p = 0.97", "binomial", lambda n: (60, 0.97, n), "binomial")
method("strided sizes", "negative_binomial", lambda n: (spread(n), 0.3))
method("20 categories", "multinomial", lambda n: (300, ZIPF[:20] / ZIPF[:20].sum(), n // 20))
method("int16", "permutation", lambda n: (np.ones(n, np.int16),))
method("rows of 3", "shuffle", lambda n: (np.ones((n, 3)),))
method("df = 1.5", "standard_t", lambda n: (1.5, n), "standard_t")
method("df = 1 and 40", "f", lambda n: (1, 40, n), "f")
method("shape 0.7", "weibull", lambda n: (0.7, n), "weibull")
method("strided scales", "laplace", lambda n: (0, spread(n)))
method("scale 3", "logistic", lambda n: (1, 3, n), "logistic")
method("scale 3", "gumbel", lambda n: (1, 3, n), "gumbel")
method("p = 0.002", "geometric", lambda n: (0.002, n), "geometric")
method("a row", "standard_cauchy", lambda n: (n,), "standard_cauchy")
method("shape 1.16", "pareto", lambda n: (1.16, n), "pareto")
method("scale 3", "rayleigh", lambda n: (3, n), "rayleigh")
method("mode at one end", "triangular", lambda n: (0, 0, 5, n), "triangular")
method("mean 30", "wald", lambda n: (30, 2, n), "wald")
method("20 shapes of 0.05", "dirichlet", lambda n: (np.full(20, 0.05), n // 20))
method("12 variables", "multivariate_normal", lambda n: (np.ones(12), np.eye(12) + 1, n // 12))


def same_numbers(title, name, arguments, kind="default_rng"):
    """Add a method of `numpy_random`, whose only peer with the same numbers is NumPy."""

    @cases.add(f"`numpy_random.{kind}`, `{name}`, {title}", SMALL, USUAL)
    def contenders(n):
        given = arguments(n)
        for who, module in ((OURS, rc.numpy_random), ("NumPy", np.random)):
            yield who, partial(getattr(getattr(module, kind)(1), name), *given)


same_numbers("float32", "random", lambda n: (n, np.float32))
same_numbers("strided means", "normal", lambda n: (spread(n), 2.0))
same_numbers("int32", "integers", lambda n: (-5, 10**9, n, np.int32))
same_numbers("5,000 names", "choice", lambda n: (GENES, n, True, ZIPF))
same_numbers("strided shapes above 1", "gamma", lambda n: (spread(n) + 1.01,))
same_numbers("mean 27.3", "poisson", lambda n: (27.3, n))
same_numbers("rows of 3", "shuffle", lambda n: (np.ones((n, 3)),))
same_numbers("a matrix", "randn", lambda n: (n, 3), "RandomState")
same_numbers("n = 300, p = 0.8", "binomial", lambda n: (300, 0.8, n), "RandomState")
same_numbers("a range", "permutation", lambda n: (n,), "RandomState")


@cases.add("`MT19937.jumped`, n jumps", 1, 10)
def jumps(n):
    yield OURS, partial(rc.MT19937(1).jumped, n)
    yield "NumPy", partial(np.random.MT19937(1).jumped, n)


@cases.add("`roll`, 20 sides", SMALL, USUAL)
def roll(n):
    yield OURS, partial(ours.roll, 20, n)
    yield "NumPy", partial(numpys.integers, 1, 21, n)
    yield PLAIN, repeat(partial(slow.roll, 20), n)


@cases.add("`default_rng`, n seeds with a draw from each", 1, 1000)
def seeding(n):
    for name, make in ((OURS, rc.default_rng), ("NumPy", np.random.default_rng)):
        yield name, lambda make=make: [make(seed).random() for seed in range(n)]
    yield PLAIN, lambda: [plain.MT19937(seed).uniform() for seed in range(n)]


@cases.add("`MT19937.random_raw`", SMALL, USUAL)
def words(n):
    yield OURS, partial(rc.MT19937(1).random_raw, n)
    yield "NumPy", partial(np.random.MT19937(1).random_raw, n)
    yield PLAIN, repeat(plain.MT19937(1).word, n)


@cases.add("`LCG.random_raw`, m = 2^61 - 1", SMALL, USUAL)
def congruences(n):
    parameters = 3**30, 7, 2**61 - 1, 1
    yield OURS, partial(rc.LCG(*parameters).random_raw, n)
    yield PLAIN, repeat(plain.LCG(*parameters).raw, n)


def table(name, peer):
    @cases.add(f"`{name}.sample`, Zipf weights", SMALL, USUAL)
    def contenders(n):
        yield OURS, partial(getattr(rc, name)(ZIPF).sample, n, ours)
        yield "SciPy", partial(peer(ZIPF, random_state=numpys).rvs, n)
        yield PLAIN, repeat(partial(getattr(plain, name)(ZIPF).sample, slow), n)


table("AliasTable", sampling.DiscreteAliasUrn)
table("InverseTable", sampling.DiscreteGuideTable)


@cases.add("`check_randomness`", 2000, USUAL)
def randomness(n):
    uniforms = numpys.random(n)
    yield OURS, partial(rc.check_randomness, uniforms)
    yield PLAIN, partial(plain.randomness_statistics, uniforms.tolist())
