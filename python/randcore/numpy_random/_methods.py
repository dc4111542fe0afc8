"""Which of NumPy's methods have a kernel, and the trials that each must pass."""

from dataclasses import replace
from functools import partial

import numpy as np

from randcore.numpy_random import _plans
from randcore.numpy_random._guard import LOG1P, STIRLING, Method

_SHAPES = [(1.01, 3001), (40, 300)]
_MEANS = [(0.1, 300), (9.9, 300), (10, 1000), (1e7, 300)]
_TRIALS_AND_CHANCES = [(20, 0.9, 300), (60, 0.5, 300), (10**6, 3e-5, 100), (1000, 0.3, 3000)]
_BOUNDS = [(-3, 1000, 99), (-(2**31), 2**30, 99), (0, 2**32, 9, "u4"), (-(2**63), 2**62, 99, "i8")]

_LOGNORMAL = Method(_plans.lognormal, 200, [(0.1, 0.7, 8001)])
_with_logarithms = partial(Method, witness=_LOGNORMAL)

_BOTH = {
    "uniform": Method(_plans.uniform, 600, [(0.1, 0.7, 301)]),
    "normal": _with_logarithms(_plans.normal, 250, [(0.1, 0.7, 8001)]),
    "lognormal": replace(_LOGNORMAL, witness=_LOGNORMAL),
    "exponential": _with_logarithms(_plans.exponential, 500, [(0.7, 8001)]),
    "gamma": _with_logarithms(
        _plans.gamma, 200, [(1, 0.7, 99), *((a, 0.7, n) for a, n in _SHAPES)], delicate=True
    ),
    "chisquare": _with_logarithms(
        _plans.chisquare, 200, [(2 * a, n) for a, n in _SHAPES], delicate=True
    ),
    "beta": _with_logarithms(_plans.beta, 100, [(a, 1.5, n) for a, n in _SHAPES], delicate=True),
    "poisson": _with_logarithms(_plans.poisson, 300, _MEANS, by_size=True, delicate=True),
}
_BINOMIAL = _with_logarithms(_plans.binomial, 400, _TRIALS_AND_CHANCES, by_size=True, delicate=True)

GENERATOR = _BOTH | {
    "random": Method(_plans.random, 1000, [(301,), (301, np.float32)]),
    "standard_normal": _with_logarithms(_plans.standard_normal, 250, [(8001,)]),
    "standard_exponential": _with_logarithms(_plans.standard_exponential, 500, [(8001,)]),
    "standard_gamma": _with_logarithms(_plans.standard_gamma, 200, _SHAPES, delicate=True),
    "binomial": replace(
        _BINOMIAL,
        trials=[(10**15, 2e-16, 300), *_TRIALS_AND_CHANCES],
        variants=(LOG1P | STIRLING, LOG1P, 0),
    ),
    "integers": Method(_plans.integers, 64, _BOUNDS, by_size=True),
    "choice": Method(_plans.choice, 2, [(3, 99, True, [0.7, 0, 0.3])], by_size=True),
    "shuffle": Method(_plans.shuffle, 500, [(np.arange(700),), (np.eye(9),), ([*range(99)],)]),
}

# These take fewer arguments than Generator's, and must refuse the others as NumPy does.
RANDOM_STATE = _BOTH | {
    "random_sample": Method(lambda loan, /, size=None: _plans.random(loan, size), 600, [(301,)]),
    "standard_normal": replace(
        GENERATOR["standard_normal"],
        plan=lambda loan, /, size=None: _plans.standard_normal(loan, size),
    ),
    "standard_exponential": replace(
        GENERATOR["standard_exponential"],
        plan=lambda loan, /, size=None: _plans.standard_exponential(loan, size),
    ),
    "standard_gamma": replace(
        GENERATOR["standard_gamma"],
        plan=lambda loan, /, shape, size=None: _plans.gamma(loan, shape, 1.0, size),
    ),
    "binomial": _BINOMIAL,
    "randint": Method(_plans.randint, 64, _BOUNDS, by_size=True),
    "choice": replace(
        GENERATOR["choice"],
        plan=lambda loan, /, a, size=None, replace=True, p=None: _plans.choice(
            loan, a, size, replace, p
        ),
    ),
    "shuffle": replace(GENERATOR["shuffle"], plan=lambda loan, /, x: _plans.shuffle(loan, x)),
}
