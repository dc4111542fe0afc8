"""Generators, tables and R's streams. n counts values."""

from functools import partial
from operator import methodcaller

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
method("inherited from NumPy", "standard_t", lambda n: (4, n))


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


def r_method(name):
    """R itself is timed in `benchmarks.random`; nothing else in Python gives its numbers."""

    @cases.add(f"`RStream.{name}`", SMALL, USUAL)
    def contenders(n):
        yield OURS, partial(methodcaller(name, n), rc.RStream(7))
        twin = getattr(plain.RStream(7), name)
        yield PLAIN, partial(twin, n, n) if name == "sample" else repeat(twin, n)


for r_name in ("runif", "rnorm", "rexp", "sample"):
    r_method(r_name)


@cases.add("`check_randomness`", 2000, USUAL)
def randomness(n):
    uniforms = numpys.random(n)
    yield OURS, partial(rc.check_randomness, uniforms)
    yield PLAIN, partial(plain.randomness_statistics, uniforms.tolist())
