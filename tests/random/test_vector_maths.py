"""The vector functions against 100-bit arithmetic, on every instruction set."""

from functools import cache

import mpmath
import numpy as np
import pytest

from randcore import _core

rng = np.random.default_rng(1)


def around(*points):
    return np.concatenate([point + np.spacing(point) * np.arange(-20, 21) for point in points])


TURNS = np.r_[0, 1, 2.0**-64, 1 - 2**-53, around(*np.arange(1, 8) / 8), rng.random(10_000)]
CASES = {
    "log": (
        mpmath.log,
        np.r_[
            2.0 ** np.arange(-1022, 1024, 3),
            around(1.0, 0.5, 0.5**0.5, 2**0.5),
            rng.random(10_000),
            1 - 10 ** rng.uniform(-15, -1, 1000),
        ],
    ),
    "log1p": (
        mpmath.log1p,
        np.r_[0, 1e-300, rng.uniform(-1, 3, 3000), 10 ** rng.uniform(-20, 0, 999)],
    ),
    "exp": (
        mpmath.exp,
        np.r_[0, 709.78, -745, rng.uniform(-745, 709, 3000), rng.normal(size=3000)],
    ),
    "cos": (lambda turns: mpmath.cospi(2 * turns), TURNS),
    "sin": (lambda turns: mpmath.sinpi(2 * turns), TURNS),
}


@cache
def exact(name):
    function, points = CASES[name]
    with mpmath.workprec(100):
        values = [function(mpmath.mpf(x)) for x in points.tolist()]
        return np.array([(float(value), float(value - float(value))) for value in values]).T


@pytest.mark.parametrize("name", CASES)
def test_within_two_ulp(name, simd_target):
    high, low = exact(name)
    error = (_core.simd.evaluate(name, CASES[name][1]) - high) - low
    assert np.max(np.abs(error) / np.spacing(np.abs(high))) < 2


def test_exp_ends_in_zero_and_infinity(simd_target):
    ends = _core.simd.evaluate("exp", np.array([-np.inf, -746, 710, np.inf]))
    assert ends.tolist() == [0, 0, np.inf, np.inf]
