import copy
import inspect
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import randcore as rc
from randcore.numpy_random import RandomState, _guard, _methods, accelerated, default_rng
from randcore.numpy_random._referee import state_giving

N = 5001
TESTED = tuple(map(int, np.__version__.split(".")[:2])) <= _guard.NEWEST_TESTED
# Only Linux's builds are known to share `exp` and `log` with NumPy.
SAME_MATHS = sys.platform == "linux" or "lognormal" in accelerated(RandomState(1))
all_kernels = pytest.mark.skipif(
    _guard._numpy_fuses() or not (TESTED and SAME_MATHS), reason="some are left out"
)


@all_kernels
@pytest.mark.parametrize("engine", [np.random.PCG64, np.random.MT19937])
def test_every_kernel_passes_its_trials(engine):
    assert accelerated(default_rng(engine(1))) == sorted(_methods.GENERATOR)
    assert accelerated(RandomState(engine(1))) == sorted(_methods.RANDOM_STATE)


@all_kernels
@pytest.mark.parametrize("engine", [np.random.PCG64, np.random.MT19937])
def test_the_trials_tell_apart_the_forms_of_numpys_binomial(engine):
    method = _methods.GENERATOR["binomial"]
    forms = [replace(method, variants=[bits]) for bits in method.variants]
    found = [_guard.dialect_of(np.random.Generator, "binomial", form, engine) for form in forms]
    assert found.count(None) == len(forms) - 1


@all_kernels
def test_a_kernel_that_differs_from_numpy_is_never_used():
    class Changed(np.random.Generator):
        def standard_normal(self, size=None):
            values = super().standard_normal(size)
            return np.where(abs(values) > 3.66, np.nextafter(values, 0), values)[()]

    for base, agrees in [(Changed, False), (np.random.Generator, True)]:
        method = _methods.GENERATOR["standard_normal"]
        ours = type("Ours", (base,), {"draw": _guard.override(base, "standard_normal", method)})
        for engine in (np.random.PCG64, np.random.MT19937):
            assert (
                _guard.dialect_of(base, "standard_normal", method, engine) is not None
            ) == agrees
            assert np.array_equal(
                ours(engine(1)).draw(10**5), base(engine(1)).standard_normal(10**5)
            )


@all_kernels
def test_a_newer_numpy_draws_the_delicate_distributions_itself(monkeypatch):
    monkeypatch.setattr(np, "__version__", "2.99.0")
    monkeypatch.setattr(_guard, "dialect_of", _guard.dialect_of.__wrapped__)
    monkeypatch.setattr("randcore.numpy_random._generators.dialect_of", _guard.dialect_of)
    left = set(_methods.GENERATOR) - set(accelerated(default_rng(1)))
    assert left == {"beta", "binomial", "chisquare", "gamma", "poisson", "standard_gamma"}
    assert accelerated(RandomState(1)) == sorted(_methods.RANDOM_STATE)


def test_with_another_maths_library_only_the_kernels_without_logarithms_are_used(monkeypatch):
    def agrees(base, name, *others, numpys=_guard._agrees):
        return name != "lognormal" and numpys(base, name, *others)

    monkeypatch.setattr(_guard, "_agrees", agrees)
    monkeypatch.setattr(_guard, "dialect_of", _guard.dialect_of.__wrapped__)
    monkeypatch.setattr("randcore.numpy_random._generators.dialect_of", _guard.dialect_of)
    assert accelerated(default_rng(1)) == ["choice", "integers", "random", "shuffle", "uniform"]


def test_counts_in_32_bits_leave_large_means_to_numpy(monkeypatch):
    monkeypatch.setattr("randcore.numpy_random._plans._LONG", np.dtype(np.int32))
    method = replace(_methods.RANDOM_STATE["poisson"], trials=[(1e7, 300)])
    ours = type("Ours", (np.random.RandomState,), {})
    ours.poisson = _guard.override(np.random.RandomState, "poisson", method)
    assert np.array_equal(ours(1).poisson(1e7, N), np.random.RandomState(1).poisson(1e7, N))


def first_false(holds, end):
    low = 0
    while low < end:
        middle = (low + end) // 2
        low, end = (middle + 1, end) if holds(middle) else (low, middle)
    return low


@pytest.mark.parametrize(
    ("name", "layer_shift", "point_shift", "bits"),
    [("standard_normal", 0, 9, 52), ("standard_exponential", 3, 11, 53)],
)
def test_each_layer_of_a_ziggurat_has_numpys_boundaries(name, layer_shift, point_shift, bits):
    ours, numpys = default_rng(), np.random.default_rng()

    def draw(rng, layer, point, height, size=None):
        rng.bit_generator.state = state_giving(
            layer << layer_shift | point << point_shift, height << 11
        )
        return getattr(rng, name)(size)

    for layer in range(256):

        def in_core(point, layer=layer):
            draw(numpys, layer, point, 0)
            return numpys.bit_generator.state["state"]["state"] < 2**64 and numpys.random() == 0

        core = first_false(in_core, 2**bits)
        wedge = (core + 2**bits) // 2
        value = draw(numpys, layer, wedge, 0)
        curve = first_false(
            lambda h, a=(layer, wedge), v=value: draw(numpys, *a, h) == v, 2**53 - 1
        )
        for case in [(max(core - 1, 0), 0), (core, 0), (wedge, curve - 1), (wedge, curve)]:
            assert np.array_equal(draw(ours, layer, *case, 600), draw(numpys, layer, *case, 600))


@pytest.mark.parametrize("mean", [10, 300, 1e7, 1e9])
@pytest.mark.parametrize("kind", [default_rng, RandomState])
def test_a_poisson_attempt_on_the_curve_goes_as_in_numpy(kind, mean):
    engine = np.random.PCG64()
    ours, numpys = kind(engine), getattr(np.random, kind.__name__)(engine)

    def draw(rng, u, v, size=None):
        engine.state = state_giving(int(u * 2**64), v << 11)
        return rng.poisson(mean, size)

    for u in np.linspace(0.05, 0.95, 10):
        count = draw(numpys, u, 1)
        curve = first_false(lambda v, u=u, count=count: draw(numpys, u, v) == count, 2**53 - 1)
        for v in (curve - 1, curve):
            assert np.array_equal(draw(ours, u, v, 300), draw(numpys, u, v, 300))


@pytest.mark.parametrize("count", [4, 64])
def test_a_uniform_on_a_boundary_chooses_as_numpy_does(count, simd_target):
    p = np.r_[0, np.full(count, 1 / count), 0]
    ours, numpys = default_rng(), np.random.default_rng()
    for bits in (0, 2**62 - 2**11, 2**62, 2**64 - 1):
        ours.bit_generator.state = numpys.bit_generator.state = state_giving(bits, 1)
        assert np.array_equal(ours.choice(len(p), 99, p=p), numpys.choice(len(p), 99, p=p))


@pytest.mark.parametrize(
    ("numpys", "ours"), [(np.random.default_rng, default_rng), (np.random.RandomState, RandomState)]
)
def test_a_callers_generator_is_carried_on(numpys, ours):
    caller = numpys(1)
    library = ours(caller)
    turns = [caller, library, caller, ours(library), library, caller]
    found = np.concatenate([rng.normal(size=N) for rng in turns])
    assert np.array_equal(found, numpys(1).normal(size=len(found)))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))])
@pytest.mark.parametrize("make", [default_rng, RandomState, lambda s: RandomState(RandomState(s))])
def test_a_copy_is_ours_and_goes_on_from_the_same_place(make, clone):
    rng = make(1)
    rng.normal(size=N)
    twin = clone(rng)
    assert type(twin) is type(rng)
    assert np.array_equal(clone(rng.normal)(size=N), clone(rng).normal(size=N))
    assert np.array_equal(twin.normal(size=N), rng.normal(size=N))


@pytest.mark.parametrize("make", [default_rng, RandomState])
def test_a_method_pickles_apart_from_its_generator_as_joblib_needs(make):
    function = make(1).normal.__func__
    assert pickle.loads(pickle.dumps(function)) is function


def test_masked_probabilities_choose_as_in_numpy():
    p = np.ma.masked_equal([0.2, 0.5, 0.3], 0.5)
    assert np.array_equal(
        default_rng(1).choice(3, N, p=p), np.random.default_rng(1).choice(3, N, p=p)
    )


def test_children_are_ours_and_numpys():
    for ours, numpys in zip(
        default_rng(1).spawn(2), np.random.default_rng(1).spawn(2), strict=True
    ):
        assert accelerated(ours)
        assert np.array_equal(ours.random(N), numpys.random(N))


def test_other_engines_and_subclasses_keep_their_own_numbers():
    for engine in (np.random.PCG64DXSM, np.random.Philox, np.random.SFC64, rc.MT19937):
        expected = np.random.default_rng(engine(1)).normal(size=N)
        assert np.array_equal(default_rng(engine(1)).normal(size=N), expected)
    fastest = rc.default_rng(1)
    assert default_rng(fastest) is fastest


def test_as_rng_it_counts_as_numpys():
    assert (
        rc.default_rng(default_rng(1)).random() == rc.default_rng(np.random.default_rng(1)).random()
    )


def test_threads_share_out_the_stream():
    rng = default_rng(1)
    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate([*pool.map(rng.standard_normal, [N, 3] * 40)])
    expected = np.random.default_rng(1).standard_normal(len(drawn))
    assert np.array_equal(np.sort(drawn), np.sort(expected))


def test_methods_show_numpys_help():
    assert default_rng().normal.__doc__ == np.random.Generator.normal.__doc__
    if hasattr(np.random.Generator.normal, "__code__"):
        assert inspect.signature(default_rng().normal) == inspect.signature(
            np.random.default_rng().normal
        )


@pytest.mark.slow
def test_numpys_own_tests_pass_with_ours_swapped_in(tmp_path):
    folder = Path(np.random.__file__).parent / "tests"
    files = [*folder.glob("test_generator*.py"), *folder.glob("test_randomstate*.py")]
    if not files:
        pytest.skip("this NumPy was installed without its tests")
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    options = [
        "-q",
        "-p",
        "swap_in",
        "-p",
        "no:cacheprovider",
        "--noconftest",
        "--disable-warnings",
    ]
    command = [sys.executable, "-m", "pytest", *options, *files, folder / "test_smoke.py"]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout[-3000:]
