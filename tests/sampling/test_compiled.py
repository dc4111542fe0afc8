import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import LowLevelCallable

import randcore as rc

ARGUMENTS = ctypes.c_int, ctypes.POINTER(ctypes.c_double)
from_ctypes = ctypes.CFUNCTYPE(ctypes.c_double, *ARGUMENTS)


def bell(n, x):
    total = 0.0
    for i in range(n):
        total -= (x[i] - i) * (x[i] - i) / 2
    return total


def fails_above_two(n, x):
    if x[0] > 2:
        raise KeyError("too far")
    return -x[0] * x[0] / 2


def from_numba(function):
    return pytest.importorskip("numba").cfunc("float64(intc, CPointer(float64))")(function)


def test_every_form_gives_the_same_draws():
    compiled = from_numba(bell)
    expected = rc.metropolis(lambda x: bell(2, x), [0, 0], chains=4, rng=1).draws
    for form in (compiled, compiled.ctypes, LowLevelCallable(compiled.ctypes), from_ctypes(bell)):
        assert (rc.metropolis(form, [0, 0], chains=4, rng=1).draws == expected).all()


def test_user_data_is_passed_on():
    @ctypes.CFUNCTYPE(ctypes.c_double, *ARGUMENTS, ctypes.c_void_p)
    def shifted(n, x, data):
        return -((x[0] - ctypes.c_double.from_address(data).value) ** 2) / 2

    mean = ctypes.c_double(7)
    density = LowLevelCallable(shifted, ctypes.c_void_p(ctypes.addressof(mean)))
    post = rc.metropolis(density, {"mu": 0}, chains=8, rng=1)
    assert post["mu"].mean() == pytest.approx(7, abs=0.05)


@pytest.mark.parametrize("compile_", [from_numba, from_ctypes])
def test_an_exception_stops_the_run(compile_):
    hook = sys.unraisablehook
    with pytest.raises(KeyError, match="too far"):
        rc.metropolis(compile_(fails_above_two), 0, proposal=1, rng=1)
    assert sys.unraisablehook is hook


def test_a_division_by_zero_matters_only_where_the_chains_go():
    def fails_beyond(limit):
        return from_numba(lambda n, x: -x[0] * x[0] / 2 / (abs(x[0]) < limit))

    post = rc.metropolis(fails_beyond(150), 0, rng=1)
    assert post.draws.std() == pytest.approx(1, abs=0.02)
    with pytest.raises(ZeroDivisionError):
        rc.metropolis(fails_beyond(3), 0, rng=1)


def test_an_exception_stays_in_its_own_thread():
    hook = sys.unraisablehook
    good, bad = from_ctypes(bell), from_ctypes(fails_above_two)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(rc.metropolis, f, 0, chains=8, rng=1) for f in (good, bad, bad, good)]
    assert [type(run.exception()) for run in runs] == [type(None), KeyError, KeyError, type(None)]
    assert sys.unraisablehook is hook


def test_a_callback_may_use_the_same_generator():
    rng = rc.default_rng(1)
    density = from_ctypes(lambda n, x: bell(n, x) + 0 * rng.random())
    assert rc.metropolis(density, 0, chains=4, rng=rng).draws.std() == pytest.approx(1, abs=0.05)


def test_nan_is_shown_with_its_point():
    with pytest.raises(ValueError, match=r"returned nan at x=\[3.0\]"):
        rc.metropolis(from_ctypes(lambda n, x: np.nan), [3], rng=1)


def test_another_signature_is_refused():
    with pytest.raises(TypeError, match=r"signature double \(double\)"):
        rc.metropolis(ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(abs), 0)
