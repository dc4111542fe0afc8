"""Random programs of calls give what the installed NumPy gives, and leave the same state."""

import copy
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from randcore import numpy_random

ODD = st.sampled_from([0, -0.0, -1, 1, True, np.nan, np.inf, 1e308, 5e-324, 10**400, "1", None, 1j])
LENGTHS = st.integers(1200, 2700)
SIZES = st.one_of(
    LENGTHS,
    LENGTHS.map(np.int64),
    st.tuples(st.integers(400, 700), st.just(3)),
    st.sampled_from([None, 0, 1, 7, (), (2, 0), [1300], -2000, 2000.0, (-50, -50), 2**70]),
)


def rarely(odd, usual):
    return st.integers(0, 9).flatmap(lambda roll: odd if roll == 9 else usual)


def reals(low, high):
    plain = st.floats(low, high)
    kinds = st.sampled_from([np.float64, np.float32, np.int16, object, np.longdouble])
    shapes = st.sampled_from([(3,), (1,), (), (500, 3), (1500,), (2, 1, 1)])

    def array(shape, kind, order):
        return np.linspace(high, low, np.prod(shape, dtype=int)).reshape(shape).astype(kind, order)

    arrays = st.builds(array, shapes, kinds, st.sampled_from("CF"))
    usual = st.one_of(
        plain, plain, plain.map(round), arrays, st.lists(plain, min_size=3, max_size=3)
    )
    return rarely(ODD, usual)


def magnitudes(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


def call(name, *arguments, **keywords):
    by_keyword = st.fixed_dictionaries({"size": SIZES}, optional=keywords)
    return st.one_of(
        st.tuples(st.just(name), st.tuples(*arguments), by_keyword),
        st.tuples(st.just(name), st.tuples(*arguments, LENGTHS), st.just({})),
    )


@st.composite
def weighted_choices(draw):
    count = draw(st.sampled_from([1, 2, 4, 16, 17, 300]))
    weights = np.random.default_rng(count).dirichlet(np.full(count, draw(magnitudes(-2, 1))))
    p = draw(st.sampled_from([weights, weights.tolist(), weights.astype("f4"), weights * 1.001]))
    items = [count, np.arange(count).astype(str), [*range(count)], np.ones((count, 2)), count + 1]
    keywords = {"size": draw(SIZES), "p": p, "replace": draw(rarely(st.just(False), st.just(True)))}
    return "choice", (draw(st.sampled_from(items)),), keywords


@st.composite
def orderings(draw):
    values = np.arange(draw(st.integers(1, 400)) * 6)
    cube = values.reshape(-1, 2, 3)
    kinds = [values, values.astype("i2"), values.astype("U3"), values.astype(object), cube, cube.T]
    kinds += [values.tolist(), np.ma.masked_less(values, 9), len(values), tuple(values)]
    keywords = draw(rarely(st.fixed_dictionaries({"axis": st.integers(-4, 3)}), st.just({})))
    name = draw(st.sampled_from(["shuffle", "permutation"]))
    return name, (draw(st.sampled_from(kinds)),), keywords


FLOATS = st.sampled_from([np.float64, np.float32, "f4", float, int])
OUTS = st.builds(np.zeros, st.just((500, 3)), st.sampled_from("dfi"), st.sampled_from("CF"))
SHAPES = st.one_of(reals(1, 6), reals(0, 2), magnitudes(0, 16))
EDGES = st.builds(lambda bits, step: 2**bits + step, st.integers(0, 64), st.integers(-1, 1))
WIDTHS = st.sampled_from([np.int64, np.uint64, np.int32, np.uint32, np.int16, bool, int, ">i8"])
CALLS = st.one_of(
    call("random", dtype=FLOATS),
    call("uniform", reals(-9, 2), reals(1, 9)),
    call("normal", reals(-9, 9), reals(0, 9)),
    call("lognormal", reals(-9, 9), reals(0, 300)),
    call("exponential", reals(0, 9)),
    call("standard_normal", dtype=FLOATS),
    call("standard_exponential", dtype=FLOATS, method=st.sampled_from(["zig", "inv"])),
    call("standard_gamma", SHAPES, dtype=FLOATS),
    call("gamma", SHAPES, reals(0, 9)),
    call("chisquare", SHAPES),
    call("beta", SHAPES, SHAPES),
    call("poisson", st.one_of(reals(0, 30), magnitudes(-3, 17))),
    call("binomial", magnitudes(0, 16).map(int), st.one_of(reals(0, 1), magnitudes(-16, 0))),
    call("binomial", st.integers(0, 400), st.floats(0, 1)),
    *(
        call(name, st.sampled_from([0, 0, -7, 1, -(2**31), -(2**63), [0, 1, 2]]), EDGES, **options)
        for name, options in [
            ("integers", {"dtype": WIDTHS, "endpoint": st.booleans()}),
            ("randint", {"dtype": WIDTHS}),
        ]
    ),
    call("choice", st.integers(0, 5000), replace=st.booleans()),
    call("standard_t", st.just(3)),
    st.tuples(st.sampled_from(["bytes", "rand", "randn"]), st.tuples(LENGTHS), st.just({})),
    st.tuples(
        st.sampled_from(["random", "standard_normal", "standard_exponential"]),
        st.just(()),
        st.fixed_dictionaries({"out": OUTS}, optional={"dtype": FLOATS, "size": SIZES}),
    ),
    weighted_choices(),
    orderings(),
)


def described(value):
    if isinstance(value, np.ndarray):
        contents = value.tolist() if value.dtype in (object, np.longdouble) else value.tobytes()
        return type(value), value.dtype, value.shape, value.strides, contents
    if isinstance(value, dict):
        return {key: described(item) for key, item in value.items()}
    return repr(value)


def outcome(rng, name, arguments, keywords):
    arguments, keywords = copy.deepcopy((arguments, keywords))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = getattr(rng, name)(*arguments, **keywords)
        except Exception as error:
            result = error
    state = rng.get_state(legacy=False) if hasattr(rng, "get_state") else rng.bit_generator.state
    things = result, state, keywords, *arguments
    return [*map(described, things)], [str(warning.message) for warning in caught]


def compare(kind, engine, seed, program):
    ours, numpys = (getattr(module, kind)(engine(seed)) for module in (numpy_random, np.random))
    for name, arguments, keywords in program:
        if hasattr(numpys, name):
            found, expected = (outcome(rng, name, arguments, keywords) for rng in (ours, numpys))
            assert found == expected


PROGRAMS = given(
    kind=st.sampled_from(["Generator", "RandomState"]),
    engine=st.sampled_from([np.random.PCG64, np.random.MT19937]),
    seed=st.integers(0, 2**64),
    program=st.lists(CALLS, min_size=4, max_size=12),
)


@settings(max_examples=80, suppress_health_check=list(HealthCheck))
@PROGRAMS
def test_any_program_gives_numpys_values_errors_and_states(
    simd_target, kind, engine, seed, program
):
    compare(kind, engine, seed, program)


@pytest.mark.slow
@settings(max_examples=2500, suppress_health_check=list(HealthCheck))
@PROGRAMS
def test_many_more_programs(kind, engine, seed, program):
    compare(kind, engine, seed, program)


LONG_DRAWS = [
    ("uniform", (2, 5)),
    ("normal", (7, 5)),
    ("exponential", (2,)),
    ("lognormal", (0, 1)),
    *[("gamma", (shape, 2)) for shape in (1.001, 2.5, 1e9)],
    ("beta", (1.1, 30)),
    *[("poisson", (mean,)) for mean in (3, 10, 77.7, 1e7, 1e9, 1e15)],
    *[("binomial", n_p) for n_p in [(59, 0.5), (61, 0.5), (200, 0.6), (1000, 0.3), (10**14, 0.1)]],
    ("binomial", (10**9, 3.1e-8)),
    ("choice", (2**31 + 1,)),
]


@pytest.mark.parametrize("size", [140_001, pytest.param(2_000_001, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["default_rng", "RandomState"])
def test_long_draws_reach_the_rare_branches(kind, size):
    ours, numpys = getattr(numpy_random, kind)(7), getattr(np.random, kind)(7)
    for name, arguments in [*LONG_DRAWS, ("permutation", ())]:
        found, expected = (outcome(rng, name, (*arguments, size), {}) for rng in (ours, numpys))
        assert found == expected, (name, arguments)
