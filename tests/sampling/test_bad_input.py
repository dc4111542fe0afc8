import _thread
import itertools
import math
import threading
import tracemalloc

import numpy as np
import pytest

import randcore as rc
from randcore.sampling import ConvergenceWarning


def bell(x):
    return -np.sum(x * x, axis=-1) / 2


@pytest.mark.parametrize(
    ("log_density", "message"),
    [
        (lambda x: -math.inf, r"-inf at the start, x=\[1.0, 2.0\]"),
        (lambda x: math.nan, r"returned nan at x=\[1.0, 2.0\]"),
        (lambda x: math.nan if x[0] < -2 else bell(x), r"returned nan at x=\[-\d"),
        (lambda x: math.inf if x[0] < -2 else bell(x), r"returned inf at x=\[-\d"),
        (lambda x: -x * x, r"returned shape \(2,\) at x=\[1.0, 2.0\]"),
        (lambda x: 0, "does not fall off .* improper"),
        (lambda x: -(x[0] ** 2), r"does not fall off along x\[1\]"),
        (lambda x: -bell(x), "check its sign"),
        (lambda x: -((x[0] + 0.3 * x[1]) ** 2), "improper"),
    ],
)
def test_a_bad_density_is_explained(log_density, message):
    with pytest.raises(ValueError, match=message):
        rc.metropolis(log_density, [1, 2], rng=1)


def test_the_point_is_shown_by_name_and_on_the_users_scale():
    with pytest.raises(ValueError, match=r"returned nan at rate=(5\.0|4\.99)"):
        rc.metropolis(lambda rate: math.nan, {"rate": 5}, bounds=(0, None), rng=1)


def test_a_masked_value_counts_as_nan():
    with pytest.raises(ValueError, match=r"returned nan at x=\[-"):
        rc.metropolis(lambda x: np.ma.log(x[:, 0]) - x[:, 0], [1], vectorized=True, rng=1)


def test_a_forgotten_return_or_axis_is_explained():
    with pytest.raises(TypeError, match=r"returned None at x=1\.0"):
        rc.metropolis(lambda x: None, 1, rng=1)
    with pytest.raises(ValueError, match=r"shape \(\) .* x=\[1.0, 2.0\].* axis=-1"):
        rc.metropolis(lambda x: -np.sum(x * x), [1, 2], vectorized=True, rng=1)


@pytest.mark.parametrize("call", [0, 20, 200, 5000])
@pytest.mark.parametrize("kind", [KeyError, ValueError, ZeroDivisionError])
def test_an_exception_comes_through_unchanged(kind, call):
    error, calls = kind("mine"), itertools.count()

    def log_density(x):
        if next(calls) == call:
            raise error
        return bell(x)

    with pytest.raises(kind) as caught:
        rc.metropolis(log_density, [0, 0], rng=1)
    assert caught.value is error


@pytest.mark.parametrize(
    ("log_density", "options", "message"),
    [
        (lambda x: -np.logaddexp(0, -x), {"draws": 100, "warmup": 2000}, "not converged"),
        (lambda x: np.logaddexp(-x * x / 2, -8), {}, "levels off"),
        (lambda x: -math.log(x), {"bounds": (0, 1)}, "piles up"),
        (lambda x: 0, {"proposal": 1}, "R-hat is"),
        (lambda x: -x * x, {"proposal": 1e9}, "0.00% of the proposals were accepted"),
        (lambda x: 0 if x == 0.5 else -math.inf, {"warmup": 500}, "never moved|were accepted"),
        (lambda x: -x * x, {"draws": 1}, "too short to judge"),
        (lambda x: -x * x, {"draws": 10, "chains": 500}, "too short to judge"),
        (lambda x: -x * x, {"draws": 200, "chains": 1}, "ESS is"),
    ],
)
def test_a_run_that_cannot_be_trusted_says_so(log_density, options, message):
    with pytest.warns(ConvergenceWarning, match=message):
        post = rc.metropolis(log_density, 0.5, rng=1, **options)
    assert not post.converged
    assert "have not converged" in repr(post)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x0": [0, np.nan]}, r"x0\[1\] is nan"),
        ({"x0": {}}, "x0 is empty"),
        ({"x0": np.zeros(501)}, "limit is 500"),
        ({"x0": np.zeros((3, 2)), "chains": 4}, "x0 has 3 rows"),
        ({"bounds": (2, 3)}, r"x\[0\]=1.0, but must lie inside"),
        ({"bounds": (3, 0)}, "with low below high"),
        ({"bounds": [(0, 3)] * 3}, "or 2 such pairs"),
        ({"x0": {"mu": 0}, "bounds": {"nu": (0, 1)}}, "'nu', but must be one of 'mu'"),
        ({"draws": 0}, "draws is 0"),
        ({"thin": 0}, "thin is 0"),
        ({"chains": 0}, "chains is 0"),
        ({"warmup": -1}, "warmup is -1"),
    ],
)
def test_a_bad_argument_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        rc.metropolis(bell, **{"x0": [1, 2], **options})


def test_ctrl_c_stops_a_compiled_run():
    numba = pytest.importorskip("numba")
    density = numba.cfunc("float64(intc, CPointer(float64))")(lambda n, x: -x[0] * x[0])
    timer = threading.Timer(0.2, _thread.interrupt_main)  # It can run only if the GIL is free.
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        rc.metropolis(density, 0, 10, thin=10**9, rng=1)


def test_memory_does_not_grow_with_warmup_or_thinning():
    def peak(**options):
        tracemalloc.start()
        rc.metropolis(bell, [0, 0], 200, vectorized=True, rng=1, **options)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(thin=2)
    assert peak(warmup=20_000, thin=100) < peak(warmup=200, thin=2) + 200_000
