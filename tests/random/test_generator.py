import hashlib
import inspect
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import randcore as rc
from randcore.random import as_generator
from randcore.reference import random as plain

P = np.array([0.4, 0, 0.5, 0.1])
DRAWS = {
    "random": lambda rng, n: rng.random(n),
    "uniform": lambda rng, n: rng.uniform(-1, 3, n),
    "integers": lambda rng, n: rng.integers(-5, 1000, n),
    "often rejected": lambda rng, n: rng.integers(2**31 + 1, size=n),
    "wide integers": lambda rng, n: rng.integers(2**63 + 1, size=n, dtype=np.uint64),
    "roll": lambda rng, n: rng.roll(6, n),
    "choice": lambda rng, n: rng.choice(4, n, p=P),
    "alias": lambda rng, n: rc.AliasTable(P).sample(n, rng),
    "inverse": lambda rng, n: rc.InverseTable(P).sample(n, rng),
    "normal": lambda rng, n: rng.normal(7, 5, n),
    "exponential": lambda rng, n: rng.exponential(2, n),
}
INTEGER_TYPES = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]


def test_the_lectures_box_muller_and_exponential_runs(simd_target):
    normals = rc.Generator(rc.MT19937(1, like="r")).normal(7, 5, 20_000)
    found = [*normals[:2], normals.mean()]
    assert found == pytest.approx(
        [1.34714703697479, 12.86094223168817, 7.01139157575986], abs=1e-13
    )
    waits = rc.Generator(rc.MT19937(1, like="r")).exponential(size=10_000)
    found = [*waits[:2], waits.mean()]
    assert found == pytest.approx([1.32610780929538, 0.98852841662258, 1.00684659927517], abs=1e-13)


@pytest.mark.parametrize(
    ("engine", "arguments"),
    [("MT19937", (5, "numpy")), ("MT19937", (5, "r")), ("LCG", (1234567, 1, 7654321, 1))],
)
def test_a_mix_of_calls_follows_the_reference(engine, arguments, simd_target):
    fast = rc.Generator(getattr(rc, engine)(*arguments))
    slow = plain.Generator(getattr(plain, engine)(*arguments))
    ranges = [(0, 1), (-3, 9), (0, 2**31 + 1), (0, 2**32), (5, 2**32 + 6), (-(2**63), 2**62)]
    exact = [("random", ()), ("uniform", (2, 7.5)), ("roll", (20,))]
    for n in (1, 37, 1100):
        for name, parameters in exact + [("integers", bounds) for bounds in ranges]:
            expected = [getattr(slow, name)(*parameters) for _ in range(n)]
            assert getattr(fast, name)(*parameters, size=n).tolist() == expected
        for name, parameters in [("normal", (7, 5)), ("exponential", (3,))]:
            expected = [getattr(slow, name)(*parameters) for _ in range(n)]
            assert getattr(fast, name)(*parameters, size=n) == pytest.approx(expected, abs=5e-14)
        assert fast.choice(list("ACGT"), n).tolist() == [slow.choice("ACGT") for _ in range(n)]


@pytest.mark.parametrize("name", DRAWS)
def test_values_do_not_depend_on_how_calls_are_cut(name, simd_target):
    draw, rng = DRAWS[name], rc.default_rng(1)
    parts = [np.atleast_1d(draw(rng, n)) for n in (None, 3, 0, 310, None, 1, 513, 70_001, 8)]
    whole = np.concatenate(parts)
    assert np.array_equal(whole, draw(rc.default_rng(1), len(whole)))


def test_a_seed_keeps_its_stream_on_every_target(simd_target):
    # Recorded with AVX2. SSE2 has no fused multiply-add, and may round these two otherwise.
    rounded = {"normal", "exponential"} if simd_target == "baseline" else set()
    recorded = {
        "random": "9fe6b31c",
        "uniform": "3ca80a12",
        "integers": "c6193a3d",
        "often rejected": "7588d9ce",
        "wide integers": "f0bfb284",
        "roll": "5177843d",
        "choice": "152965f7",
        "alias": "a604d7b5",
        "inverse": "152965f7",
        "normal": "8dba7063",
        "exponential": "79394685",
    }
    for name in DRAWS.keys() - rounded:
        values = DRAWS[name](rc.default_rng(1), 100_000)
        assert hashlib.md5(values.tobytes()).hexdigest()[:8] == recorded[name], name


@pytest.mark.parametrize("dtype", INTEGER_TYPES)
def test_integers_cover_each_dtype_with_the_same_values(dtype, simd_target):
    info = np.iinfo(dtype)
    values = rc.default_rng(1).integers(info.min, info.max, 3000, dtype, endpoint=True)
    slow = plain.Generator(plain.MT19937(1))
    assert values.dtype == dtype
    assert values.tolist() == [slow.integers(info.min, info.max + 1) for _ in range(3000)]
    each = rc.default_rng(1).integers([info.min] * 3000, [info.max + 1], dtype=dtype)
    assert np.array_equal(each, values)
    assert type(rc.default_rng(1).integers(5, dtype=dtype)) is dtype


@pytest.mark.parametrize("bits", [30, 62])
def test_integers_have_no_bias_where_scaling_alone_would_double_a_chance(bits):
    values = rc.default_rng(1).integers(3 * 2**bits, size=300_000, dtype=np.uint64)
    assert stats.chisquare(np.bincount((values % 3).astype(int))).pvalue > 0.001


def test_single_values_have_numpys_types():
    ours, numpys = rc.default_rng(1), np.random.default_rng(1)
    for call in [
        *["random()", "random(dtype='f4')", "random(())", "normal()", "normal(np.float32(1))"],
        *["uniform(np.array(0))", "standard_exponential()", "integers(3)", "integers(1e3)"],
        *["integers(2,dtype=bool)", "integers(2,dtype=int)", "integers(2,dtype='?')", "choice(5)"],
        *["choice(['a'])", "choice(5,replace=False)", "choice(2,p=[.5,.5])", "choice([1.5],())"],
        *["poisson(2)", "binomial(np.int8(3),.5)", "gamma(2)", "standard_gamma(np.int8(2))"],
    ]:
        found, expected = (eval(f"rng.{call}", {"rng": rng, "np": np}) for rng in (ours, numpys))
        assert type(found) is type(expected), call


def test_overrides_have_numpys_signatures():
    if not getattr(np.random.Generator.random, "__code__", None):
        pytest.skip("this NumPy does not expose its signatures")
    for name, theirs in vars(np.random.Generator).items():
        if callable(theirs) and not name.startswith("_"):
            ours = inspect.signature(getattr(rc.Generator, name)).parameters.values()
            expected = inspect.signature(theirs).parameters.values()
            assert [(p.name, p.default) for p in ours] == [(p.name, p.default) for p in expected]


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans(), st.booleans()), max_size=4), st.data())
def test_array_parameters_are_broadcast_in_c_order(axes, data):
    shape = tuple(length for length, _, _ in axes)
    shapes = [[axis[0] if axis[k] else 1 for axis in axes] for k in (1, 2)]
    first = np.asfortranarray(np.random.default_rng(1).random(shapes[0])).reshape(shapes[0])
    second = 1 + np.random.default_rng(2).random(shapes[1][data.draw(st.integers(0, len(axes))) :])
    z, u = rc.default_rng(1).standard_normal(shape), rc.default_rng(1).random(shape)
    assert np.array_equal(rc.default_rng(1).normal(first, second, shape), first + second * z)
    assert np.array_equal(
        rc.default_rng(1).uniform(first, second, shape), first + (second - first) * u
    )
    sides = (second * 10).astype(np.int16)
    assert np.array_equal(rc.default_rng(1).roll(sides, shape), np.ceil(sides * u))
    waits = rc.default_rng(1).standard_exponential(shape)
    assert np.array_equal(rc.default_rng(1).exponential(second, shape), second * waits)


@pytest.mark.parametrize("name", ["standard_normal", "standard_exponential"])
def test_out_and_float32_hold_the_same_values(name):
    expected = getattr(rc.default_rng(1), name)((30, 40))
    out = np.empty((30, 40), np.float32)
    assert getattr(rc.default_rng(1), name)(dtype=np.float32, out=out) is out
    assert np.array_equal(out, expected.astype(np.float32))


def test_extreme_uniforms_give_finite_values_inside_their_bounds(
    generator_giving, engine_giving, simd_target
):
    top = 1 - 2**-53
    assert generator_giving([top] * 20).uniform(1, 2, 20).max() < 2
    assert generator_giving([top] * 2).uniform([1, 3], [2, 3]).tolist() == [2 - 2**-52, 3]
    assert rc.Generator(engine_giving([2**32 - 1])).random(dtype=np.float32) == 1 - 2**-24
    assert rc.Generator(rc.LCG(1, 0, 2**64, 2**64 - 1)).random() == top
    assert rc.Generator(engine_giving([0] * 3, "r")).random(3).min() == 0.5 * 2.328306437080797e-10
    assert str(generator_giving([0]).exponential()) == "0.0"
    assert generator_giving([0, 0.3]).normal(size=2).tolist() == [0, 0]
    assert generator_giving([0, 2**-53, 0.5, top]).roll(6, 4).tolist() == [6, 1, 3, 6]


def test_scipy_pandas_and_numpy_take_our_generator():
    drawn = stats.norm(7, 5).rvs(5, random_state=rc.default_rng(1))
    assert np.array_equal(drawn, rc.default_rng(1).normal(7, 5, 5))
    rows = pd.Series(range(100)).sample(5, replace=True, random_state=rc.default_rng(1))
    assert rows.tolist() == rc.default_rng(1).integers(100, size=5).tolist()
    rng = rc.default_rng(1)
    assert np.random.default_rng(rng) is rng


def test_rng_takes_seeds_and_generators():
    rng = rc.default_rng(1)
    assert as_generator(rng) is rng
    assert as_generator(rng.bit_generator).bit_generator is rng.bit_generator
    for make in (np.random.default_rng, np.random.RandomState, np.random.PCG64):
        numpys = make(1)
        first = as_generator(numpys).random()
        assert as_generator(make(1)).random() == first != as_generator(numpys).random()
    with pytest.raises(TypeError, match="rng must be a generator or a seed"):
        as_generator("one")
    with pytest.raises(TypeError, match="must be randcore's MT19937 or LCG"):
        rc.Generator(np.random.PCG64(1))


@pytest.mark.parametrize(
    "call",
    [
        "normal(np.zeros(4), 1, (250_000, 4))",
        "standard_normal(10**6, np.float32)",
        "integers(0, [5, 9], (500_000, 2), np.int8)",
        "choice(np.arange(4.0), 10**6, p=P)",
        "poisson([1, 50], (500_000, 2))",
    ],
)
def test_memory_is_the_output_and_a_constant(call):
    rng = rc.default_rng(1)
    tracemalloc.start()
    values = eval(f"rng.{call}", {"rng": rng, "np": np, "P": P})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes + 200_000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("random(-1)", "size is -1"),
        ("random(2.5)", "size is 2.5, but must be an integer"),
        ("random(dtype=int)", "must be float64 or float32"),
        ("random(out=np.empty(4)[::2])", "contiguous"),
        ("random(3, out=np.empty(4))", "must match the shape of out"),
        ("random(out=np.empty(4, 'f4'))", "out is float32"),
        ("normal(0, -1)", "scale is -1.0, but scale must be finite and not negative"),
        ("normal([0, np.nan])", r"loc\[1\] is nan"),
        ("normal(0, 1e308)", "overflow"),
        ("normal(np.zeros(3), size=2)", r"loc has shape \(3,\), which cannot be broadcast"),
        ("normal('a')", "real numbers"),
        ("exponential(np.inf)", "scale is inf"),
        ("uniform(2, 1)", "high must be at least low"),
        ("uniform(-1e308, 1e308)", "overflow"),
        ("integers(0)", "high must be above low"),
        ("integers(257, dtype=np.uint8)", "at most 256"),
        ("integers([-1], 5, dtype=np.uint64)", "at least 0"),
        ("integers(2**70)", "at most 9223372036854775808"),
        ("integers(2.5)", "whole number"),
        ("integers(5, dtype=float)", "integer or bool type"),
        ("roll(0)", "sides is 0"),
        ("choice([])", "no items"),
        ("choice(3, p=[0.5, 0.5])", "p has 2 entries, but a has 3"),
        ("choice(2, p=[1.5, -0.5])", r"p\[1\] is -0.5"),
        ("choice(2, p=[1, 1])", "p sums to 2.0"),
        ("choice(2, 3, replace=False)", "only 2 can be drawn"),
        ("choice(2, 2, replace=False, p=[1, 0])", "only 1 can be drawn"),
        ("lognormal(800)", "overflow"),
        ("gamma(-1)", "shape is -1.0"),
        ("standard_gamma(1e39, dtype=np.float32)", "overflow"),
        ("beta(0, 1)", "a must be finite and positive"),
        ("chisquare([1, 0])", r"df\[1\] is 0.0"),
        ("poisson(np.nan)", "lam is nan"),
        ("poisson(1e16)", r"from 0 to 1e\+15"),
        ("binomial(2.5, 0.5)", "n must be a whole number"),
        ("binomial(5, 1.1)", "p must be from 0 to 1"),
        ("negative_binomial(5, 0)", "p must be above 0"),
        ("negative_binomial(5, 1e-18)", "below 1e15"),
        ("multinomial(5, [0.7, 0.7, 0])", "pvals sums to 1.4"),
        ("multinomial(-1, [1])", "n is -1"),
        ("multinomial([1, 2], [[1]] * 3)", r"n has shape \(2,\) and pvals has shape \(3,\)"),
        ("uniform([0, 5], [1, 4])", r"high\[1\] is 4.0"),
        ("normal(np.ma.masked_less([1.0, 2.0], 2))", r"loc\[0\] is nan"),
        ("normal(10**400)", "real numbers"),
        ("normal(size=(10**6, 10**6))", "the limit is"),
        ("standard_t(0)", "df is 0.0"),
        ("f(1, np.inf)", "dfden is inf"),
        ("laplace(0, -1)", "scale is -1.0"),
        ("gumbel(0, 1e307)", "overflow"),
        ("pareto(0)", "a is 0.0"),
        ("weibull(np.nan)", "a is nan"),
        ("geometric([0.5, 0])", r"p\[1\] is 0.0"),
        ("triangular(0, [1, 3], 2)", "mode is 3.0 and right is 2.0, but mode must lie"),
        ("triangular(1, 1, 1)", "right must be above left"),
        ("wald(0, 1)", "mean is 0.0"),
        ("dirichlet([1, -1])", r"alpha\[1\] is -1.0"),
        ("dirichlet([[1, 1]])", "one-dimensional"),
        ("multivariate_normal([0, 0], [[1, 2], [2, 1]], 9999, 'raise')", "positive-semidefinite"),
        ("shuffle(np.broadcast_to(1, 3))", "read-only"),
    ],
)
def test_bad_input_is_named_and_draws_nothing(call, message):
    rng = rc.default_rng(1)
    with pytest.raises((TypeError, ValueError), match=message):
        eval(f"rng.{call}")
    assert rng.random() == rc.default_rng(1).random()


@pytest.mark.parametrize("make", [rc.default_rng, np.random.default_rng])
def test_errors_have_numpys_types(make):
    for population in 3.0, "ACGT", {1, 2}:
        with pytest.raises(ValueError, match="integer"):
            make(1).choice(population)
    with pytest.raises(ValueError, match="native"):
        make(1).integers(5, dtype=np.dtype(int).newbyteorder())


@pytest.mark.parametrize("kind", [np.int64, np.int32, np.uint8])
def test_numpy_scalars_give_the_values_that_python_numbers_give(kind):
    def draws(number):
        rng = rc.default_rng(1)
        return [
            rng.normal(number(100), number(2), number(3)).tolist(),
            rng.uniform(number(1), number(9)),
            rng.chisquare(number(3)),
            rng.binomial(number(200), 0.3),
            rng.negative_binomial(number(4), 0.3),
            rng.multinomial(number(200), [0.2, 0.8]).tolist(),
        ]

    assert draws(kind) == draws(int)


def test_parameters_need_not_be_aligned():
    def shifted(values):
        return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1)

    for method, values in [("integers", np.arange(1, 40)), ("poisson", np.arange(40.0))]:
        found = getattr(rc.default_rng(1), method)(shifted(values))
        assert np.array_equal(found, getattr(rc.default_rng(1), method)(values))


def test_no_parameters_give_no_values():
    rng, none = rc.default_rng(1), np.empty((2, 0))
    for values in [
        rng.uniform(none, 1),
        rng.triangular(0, none, [[1], [2]]),
        rng.negative_binomial(none, 0.5),
        rng.dirichlet([], 2),
        rng.multinomial(none, [1])[..., 0],
    ]:
        assert values.shape == (2, 0)
    assert rng.random() == rc.default_rng(1).random()
