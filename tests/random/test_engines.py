import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import randcore as rc
from randcore.reference import random as plain

LIKES = ["numpy", "r", "python", "randomstate"]
MILLION = 10**6
GOOD_LCGS = [
    (48271, 0, 2**31 - 1),
    (1664525, 1013904223, 2**32),
    (6364136223846793005, 1442695040888963407, 2**64),
]


def uniforms(seed, like, n):
    return rc.Generator(rc.MT19937(seed, like)).random(n)


def test_the_ten_thousandth_word_is_the_one_in_the_cpp_standard(simd_target):
    assert rc.MT19937(5489, like="randomstate").random_raw(10_000)[-1] == 4123659995


@pytest.mark.parametrize(
    "seed", [0, 1, 2**200 + 5, [1, 2, 3], np.random.SeedSequence(7, spawn_key=(2,), pool_size=6)]
)
def test_a_million_uniforms_are_numpys(seed, simd_target):
    expected = np.random.Generator(np.random.MT19937(seed)).random(MILLION)
    assert np.array_equal(uniforms(seed, "numpy", MILLION), expected)


@pytest.mark.parametrize("seed", [0, 1, 2**32 - 1, [5], np.array([5]), list(range(700))])
def test_a_million_uniforms_are_randomstates(seed):
    expected = np.random.RandomState(seed).random(MILLION)
    assert np.array_equal(uniforms(seed, "randomstate", MILLION), expected)


@pytest.mark.parametrize("seed", [1, -17, 3**20000, 2.5, "gene", b"\x00\x01"], ids=range(6))
def test_a_million_uniforms_are_pythons(seed):
    python = random.Random(seed)
    assert uniforms(seed, "python", MILLION).tolist() == [python.random() for _ in range(MILLION)]


@pytest.mark.parametrize(
    ("seed", "like"),
    [*[(12, like) for like in LIKES], (-9, "r"), (7**90, "numpy"), (-(2**21000), "python")],
    ids=range(7),
)
def test_the_reference_twister_gives_the_same_uniforms(seed, like):
    slow = plain.MT19937(seed, like)
    assert uniforms(seed, like, 1500).tolist() == [slow.uniform() for _ in range(1500)]


def test_inherited_methods_give_numpys_values_on_the_same_engine():
    ours, numpys = rc.default_rng(3), np.random.Generator(np.random.MT19937(3))
    assert np.array_equal(ours.vonmises(0, 3, 1000), numpys.vonmises(0, 3, 1000))
    assert np.array_equal(ours.random(999, np.float32), numpys.random(999, np.float32))
    assert ours.bytes(50) == numpys.bytes(50)


def test_states_pass_to_and_from_numpy():
    ours, numpys = rc.MT19937(1), np.random.MT19937(2)
    ours.state = numpys.state
    assert np.array_equal(ours.random_raw(700), numpys.random_raw(700))
    fresh = np.random.MT19937()
    fresh.state = ours.state
    assert fresh.random_raw() == ours.random_raw()


@pytest.mark.parametrize("like", LIKES)
def test_no_seed_gives_a_new_stream(like):
    assert uniforms(None, like, 4).tolist() != uniforms(None, like, 4).tolist()


@pytest.mark.parametrize("like", LIKES)
def test_children_keep_like_and_are_distinct_and_repeatable(like):
    parent = rc.MT19937(1, like)
    children = parent.spawn(2) + copy.copy(parent).spawn(1)
    firsts = [child.random_raw() for child in children]
    assert [child.like for child in children] == [like] * 3
    assert firsts == [child.random_raw() for child in rc.MT19937(1, like).spawn(3)]
    assert len({*firsts, parent.random_raw(), rc.MT19937(2, like).spawn(1)[0].random_raw()}) == 5


def test_spawned_generators_follow_numpys():
    ours, numpys = rc.default_rng(1).spawn(2)[1], np.random.Generator(np.random.MT19937(1))
    assert type(ours) is rc.Generator
    assert ours.random() == numpys.spawn(2)[1].random()


@pytest.mark.parametrize("make", [lambda: rc.MT19937(1, "r"), lambda: rc.LCG(*GOOD_LCGS[2], 1)])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))])
def test_a_copy_keeps_the_place_and_the_spare_normal(make, clone):
    rng = rc.Generator(make())
    rng.normal(size=3)
    state, twin = rng.bit_generator.state, clone(rng)
    expected = rng.normal(size=4).tolist()
    assert twin.normal(size=4).tolist() == expected
    rng.bit_generator.state = state
    assert rng.normal(size=4).tolist() == expected


@pytest.mark.parametrize(
    ("seed", "like"),
    [
        (-1, "numpy"),
        (1.5, "numpy"),
        ("1", "numpy"),
        (2**31, "r"),
        (-(2**31), "r"),
        (np.nan, "r"),
        (2**32, "randomstate"),
        ([], "randomstate"),
        ([1], "python"),
    ],
)
def test_a_bad_seed_is_named(seed, like):
    with pytest.raises((TypeError, ValueError), match=r"the seed is .*, but must be"):
        rc.MT19937(seed, like)


@pytest.mark.parametrize(
    "damage",
    [
        {"bit_generator": "PCG64"},
        {"like": "julia"},
        {"spare_normal": np.nan},
        {"state": None},
        {"state": {"key": [1] * 624}},
        {"state": {"key": [1] * 624, "pos": 625}},
        {"state": {"key": [1] * 623, "pos": 0}},
        {"state": {"key": [2**32] * 624, "pos": 0}},
        {"state": {"key": [0.5] * 624, "pos": 0}},
        {"state": {"key": [5] + [0] * 623, "pos": 0}},
    ],
)
def test_a_damaged_state_is_refused_and_changes_nothing(damage):
    engine = rc.MT19937(1)
    with pytest.raises((TypeError, ValueError), match=r"state|key"):
        engine.state = rc.MT19937(2, "r").state | damage
    assert rc.Generator(engine).normal() == rc.default_rng(1).normal()


def test_threads_that_share_a_generator_use_each_value_once():
    rng = rc.default_rng(1)
    numpys = np.random.Generator(rng.bit_generator)
    calls = [lambda: rng.random(20_001), lambda: [rng.random()], lambda: numpys.random(5001)] * 50
    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate(list(pool.map(lambda call: call(), calls)))
    assert np.array_equal(np.sort(drawn), np.sort(rc.default_rng(1).random(len(drawn))))


def test_the_lectures_lcgs():
    small = rc.LCG(2, 3, 10, seed=1)
    assert (small.random_raw(4).tolist(), small.period()) == ([5, 3, 9, 1], 4)
    large = rc.LCG(1234567, 1, 7654321, seed=1)
    assert large.random_raw(5).tolist() == [1234568, 5551574, 3874565, 2920147, 819239]


numbers = st.integers(0, 2**64)


@given(numbers, numbers, st.integers(2, 2**64) | st.sampled_from([2**32, 2**64]), numbers, numbers)
def test_an_lcg_follows_the_reference(a, c, m, seed, steps):
    fast, slow = rc.LCG(a, c, m, seed), plain.LCG(a, c, m, seed)
    rng = rc.Generator(fast)
    assert fast.random_raw(3).tolist() == [slow.raw() for _ in range(3)]
    assert rng.random(3).tolist() == [slow.uniform() for _ in range(3)]
    assert rng.integers(2**32, size=3).tolist() == [slow.word() for _ in range(3)]
    for jump in (steps, steps**3):
        slow.advance(jump)
        assert fast.advance(jump).random_raw() == slow.raw()


def test_a_jump_equals_single_steps_and_can_be_undone():
    lcg = rc.LCG(*GOOD_LCGS[0], seed=1)
    assert lcg.advance(9999).random_raw() == 399268537  # minstd_rand in the C++ standard
    assert lcg.advance(-10_000).random_raw() == 48271
    with pytest.raises(ValueError, match="cannot go back"):
        rc.LCG(2, 3, 10, 1).advance(-1)


def test_the_period_is_that_of_a_walk():
    for m in [*range(2, 37), 64, 81, 360, 1024, 41 * 43, 41**2]:
        for a in range(min(m, 50)):
            for c, seed in [(0, 1), (1, 0), (6, 5), (0, 0)]:
                assert rc.LCG(a, c, m, seed).period() == plain.LCG(a, c, m, seed).period()


@pytest.mark.parametrize(
    ("a", "c", "m", "period"),
    [
        (*GOOD_LCGS[0], 2**31 - 2),
        (*GOOD_LCGS[2], 2**64),
        (65539, 0, 2**31, 2**29),
        (2, 1, 2**64, 1),
        (2, 0, 2**61 - 1, 61),
        (2, 0, 2**64 - 1, 64),
        (1, 1, 4294967291 * 4294967279, 4294967291 * 4294967279),
        (1 + 4294967291, 0, 4294967291**2, 4294967291),
        (13891176665706064842, 0, 2**64 - 59, 2**64 - 60),  # a primitive root (L'Ecuyer 1999)
    ],
)
def test_periods_of_large_moduli(a, c, m, period):
    assert rc.LCG(a, c, m, seed=1).period() == period


@pytest.mark.parametrize("parameters", GOOD_LCGS)
def test_numpys_methods_are_right_on_an_lcg(parameters):
    engine = rc.LCG(*parameters, seed=1)
    assert stats.kstest(rc.Generator(engine).standard_t(5, 200_000), "t", (5,)).pvalue > 0.001
    for rng in (rc.Generator(engine), np.random.Generator(engine)):
        orders = [rng.permutation(4) @ [64, 16, 4, 1] for _ in range(12_000)]
        counts = np.unique(orders, return_counts=True)[1]
        assert len(counts) == 24
        assert stats.chisquare(counts).pvalue > 0.001


def test_an_lcg_refuses_to_spawn_and_bad_parameters():
    lcg = rc.LCG(2, 3, 10, 1)
    with pytest.raises(TypeError, match="cannot spawn"):
        rc.Generator(lcg).spawn(2)
    with pytest.raises(ValueError, match="m is 1, but must be at least 2"):
        rc.LCG(2, 3, 1, 1)
    with pytest.raises(ValueError, match="x is 10, but must be at most 9"):
        lcg.state = lcg.state | {"state": {"a": 1, "c": 1, "m": 10, "x": 10}}
    assert lcg.random_raw() == 5


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.integers(3),
        lambda rng: rng.integers(2**40 + 1, size=5000),
        lambda rng: rng.integers([3, 7]),
        lambda rng: rng.permutation(7),
        lambda rng: rng.poisson(100, 3),
    ],
)
def test_a_stuck_lcg_ends_a_rejection_loop_with_an_error(call):
    with pytest.raises(ValueError, match="stuck in a short cycle"):
        call(rc.Generator(rc.LCG(5, 0, 16, seed=0)))


@pytest.mark.parametrize(("used", "jumps"), [(0, 0), (0, 1), (1, 1), (700, 2)])
def test_jumped_is_numpys_and_leaves_the_engine_alone(used, jumps):
    ours, numpys = rc.MT19937(5), np.random.MT19937(5)
    ours.random_raw(used), numpys.random_raw(used)
    assert np.array_equal(ours.jumped(jumps).random_raw(999), numpys.jumped(jumps).random_raw(999))
    assert ours.random_raw() == numpys.random_raw()


def test_a_jumped_engine_keeps_its_kind_and_has_children_of_its_own():
    engine = rc.MT19937(5, like="r")
    assert engine.jumped().like == "r"
    first, second, parents = (e.spawn(1)[0] for e in (engine.jumped(), engine.jumped(), engine))
    assert first.random_raw() == second.random_raw() != parents.random_raw()


@pytest.mark.parametrize("length", [3, 5])
def test_the_legacy_tuple_is_a_state(length):
    legacy, engine = np.random.RandomState(3), rc.MT19937(1)
    engine.state = legacy.get_state()[:length]
    assert rc.Generator(engine).random() == legacy.random()
    with pytest.raises(ValueError, match="has 3 or 5"):
        engine.state = legacy.get_state()[:4]
    with pytest.raises(ValueError, match="must be 'MT19937'"):
        engine.state = ("PCG64", *legacy.get_state()[1:])
