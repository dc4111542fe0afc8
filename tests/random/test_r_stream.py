import copy
import hashlib
import json
import pickle
import platform
from pathlib import Path

import numpy as np
import pytest

import randcore as rc
from randcore.reference import random as plain

CASES = json.loads(Path(__file__).with_name("r_answers.json").read_text())["cases"]
# Most real draws take the system's logarithm, as they do in R. The answers come from glibc's,
# on a CPU with fused multiply-add.
SAME_LOGARITHM = platform.libc_ver()[0] == "glibc" and rc._core.simd.supported_targets() != [
    "baseline"
]


def ties(n):
    return np.arange(1, n + 1) * 7 % 5 + 1


def steep(n):
    return 2.0 ** -(np.arange(1, n + 1) * 7 % 100)


def wide(n):
    return 2.0 ** (np.arange(1, n + 1) * 7 % 13 - 4) * 1.125


def run_as_python(call, stream):
    names = {"c": lambda *items: list(items), "TRUE": True, "Inf": np.inf}
    vectors = {"ties": ties, "steep": steep, "wide": wide}
    return eval(f"r.{call.replace('^', '**')}", {"r": stream, **vectors, **names})


def check_against_r(case):
    stream = rc.RStream(case["seed"], kind=case["kind"], sample_kind=case["sample_kind"])
    for answer in case["calls"]:
        call, values = answer["call"], run_as_python(answer["call"], stream)
        if isinstance(values, rc.RStream):
            stream, values = values, values.random_seed()
        exact = SAME_LOGARITHM or values.dtype.kind == "i" or call.startswith(("runif", "rexp"))
        # R keeps a matrix column by column.
        values = (values.swapaxes(-1, -2) if values.ndim > 1 else values).ravel().astype("<f8")
        ends = np.r_[values[:2], values[-2:]] if len(values) > 4 else values
        np.testing.assert_allclose(ends, answer["ends"], rtol=1e-12, err_msg=call)
        if exact:
            assert hashlib.md5(values.tobytes()).hexdigest() == answer["md5"], call


def case_name(case):
    return f"{case['seed']}-{case['calls'][0]['call']}"


@pytest.mark.parametrize("case", CASES, ids=case_name)
def test_any_mix_of_calls_gives_rs_own_numbers(case):
    check_against_r(case)


@pytest.mark.parametrize("case", [c for c in CASES if c["seed"] in (1, 4, 9, 19)], ids=case_name)
def test_every_instruction_set_gives_rs_own_numbers(case, simd_target):
    check_against_r(case)


def test_the_first_values_for_seed_one():
    assert rc.RStream(1).rnorm(1) == pytest.approx([-0.626453810742332], abs=1e-15)
    assert rc.RStream(1).rexp(1) == pytest.approx([0.755181833128345], abs=1e-15)
    assert rc.RStream(1).sample(10).tolist() == [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]


def test_sample_takes_any_items():
    letters = np.array(list("abcdefghij"))
    assert "".join(rc.RStream(1).sample(list(letters))) == "idgabecjfh"


def test_the_reference_gives_the_same_numbers():
    fast, slow = rc.RStream(-5), plain.RStream(-5)
    assert fast.runif(700).tolist() == [slow.runif() for _ in range(700)]
    assert fast.rexp(5000).tolist() == [slow.rexp() for _ in range(5000)]
    np.testing.assert_allclose(fast.rnorm(5000), [slow.rnorm() for _ in range(5000)], rtol=1e-14)
    for n, size in [(1, 1), (50, 50), (70_000, 30), (2 * 10**7, 9000)]:
        for replace in (False, True):
            assert fast.sample(n, size, replace).tolist() == slow.sample(n, size, replace)
    for prob in (ties(9), ties(300), steep(300)):
        for replace in (False, True):
            arguments = len(prob), len(prob), replace, prob.tolist()
            assert fast.sample(*arguments).tolist() == slow.sample(*arguments)


def test_the_far_tail_of_rnorm_is_the_normal_quantile(engine_giving):
    from scipy.special import ndtri

    stream = rc.RStream(1)
    stream.bit_generator.state = engine_giving([0, 1000, 2**32 - 1, 2**32 - 1], like="r").state
    low, high = stream.rnorm(2)
    assert low == pytest.approx(ndtri(1000 * 2.0**-59), rel=1e-14)
    assert high == pytest.approx(ndtri(1 - 2**-53), rel=1e-14)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))])
def test_a_copy_goes_on_from_the_same_place(clone):
    stream = rc.RStream(1)
    stream.rnorm(3)
    assert clone(stream).rexp(4).tolist() == stream.rexp(4).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("runif(-1)", "n is -1"),
        ("runif(2, min=3, max=1)", "max must be at least min"),
        ("runif(2, min=-1e308, max=1e308)", "overflow"),
        ("rnorm(2, sd=c(1, -1))", r"sd\[1\] is -1.0"),
        ("rnorm(2, mean=Inf)", "mean must be finite"),
        ("rexp(2, rate=0)", "rate must be positive"),
        ("sample(3, 4)", "only 3 can be drawn without replace=True"),
        ("sample(3, 3, prob=c(1, 0, 1))", "only 2 can be drawn"),
        ("sample(3, prob=c(1, 1))", "prob has 2 entries, but x has 3"),
        ("sample(c(), 1, replace=TRUE)", "no items"),
        ("sample(2.5)", "whole number"),
        ("sample(5e15, 1)", "at most"),
    ],
)
def test_bad_input_is_named_and_draws_nothing(call, message):
    stream = rc.RStream(1)
    with pytest.raises(ValueError, match=message):
        run_as_python(call, stream)
    assert stream.runif(1) == rc.RStream(1).runif(1)


@pytest.mark.parametrize("x", [{1, 2}, {"a": 1}.keys(), iter([1, 2]), None])
def test_sample_refuses_what_would_pass_for_a_single_item(x):
    with pytest.raises(TypeError, match="must be a number, a list or an array"):
        rc.RStream(1).sample(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("rgamma(2, -1)", "shape is -1"),
        ("rgamma(2, 1, rate=2, scale=0.5)", "not both"),
        ("rbinom(2, 2.5, 0.5)", "size is 2.5, but size must be a whole number"),
        ("rbinom(2, 3, c(0.5, 1.5))", r"prob\[1\] is 1.5"),
        ("rpois(2, c(1, float('nan')))", r"lambda_\[1\] is nan"),
        ("rpois(2, c())", "must be a number or a row"),
        ("rgeom(2, 0)", "prob must be above 0"),
        ("rnbinom(2, 3)", "give prob or mu"),
        ("rhyper(6, c(3, 1), 2, c(1, 1, 5))", r"k\[5\] is 5.0, but k must be at most m \+ n"),
        ("rt(2, 0)", "df must be positive"),
        ("rt(2, 3, ncp=Inf)", "ncp must be finite"),
        ("rbeta(2, 1, 1, ncp=-1)", "ncp is -1"),
        ("rmultinom(1, 3, c(0, 0))", "all zero"),
        ("r2dtable(1, c(1, 2), c(2, 2))", "r sums to 3, but must sum to 4"),
        ("r2dtable(1, c(3), c(2, 1))", "two or more sums"),
        ("next_stream()", "L'Ecuyer-CMRG"),
    ],
)
def test_bad_parameters_are_named_and_draw_nothing(call, message):
    test_bad_input_is_named_and_draws_nothing(call, message)


def test_a_count_that_overflows_is_refused():
    with pytest.raises(ValueError, match="overflows 64 bits"):
        rc.RStream(1).rgeom(5, 1e-300)


@pytest.mark.parametrize(
    "call",
    [
        "rgamma(n, 0.4)",
        "rbeta(n, 0.5, 3)",
        "rbinom(n, 10, 0.3)",
        "rbinom(n, 900, 0.7)",
        "rpois(n, 3)",
        "rhyper(n, 50, 70, 40)",
        "rcauchy(n)",
        "rweibull(n, 2)",
        "rnorm(n, 3, 2)",
        "r2dtable(n, c(9, 8, 7), c(12, 12))",
    ],
)
def test_one_draw_at_a_time_equals_many_at_once(call):
    many = run_as_python(call.replace("(n", "(2100"), rc.RStream(3))
    stream, single = rc.RStream(3), call.replace("(n", "(1")
    assert np.array_equal(
        many, np.concatenate([run_as_python(single, stream) for _ in range(2100)])
    )


@pytest.mark.parametrize("kind", ["Mersenne-Twister", "L'Ecuyer-CMRG"])
@pytest.mark.parametrize("sample_kind", ["Rejection", "Rounding"])
def test_a_saved_stream_keeps_its_kinds_and_its_place(kind, sample_kind):
    stream = rc.RStream(9, kind=kind, sample_kind=sample_kind)
    stream.rgamma(5, 2)
    copies = rc.RStream.from_random_seed(stream.random_seed()), pickle.loads(pickle.dumps(stream))
    expected = stream.sample(50).tolist()
    assert [each.sample(50).tolist() for each in copies] == [expected, expected]


def test_na_in_a_random_seed_is_the_word_that_r_prints_so():
    stream = rc.RStream.from_random_seed([10407, np.nan, 2, 3, 4, 5, -300_000])
    assert stream.bit_generator.state["state"]["words"] == [2**31, 2, 3, 4, 5, 2**32 - 300_000]


@pytest.mark.parametrize(
    "integers",
    [[], [10403, 1, 2], [10207, 1, 2, 3, 4, 5, 6], [10407, 0, 0, 0, 1, 2, 3], [10407, *[-1] * 6]],
)
def test_a_random_seed_that_cannot_be_followed_is_refused(integers):
    with pytest.raises(ValueError, match=r"Random\.seed|words"):
        rc.RStream.from_random_seed(integers)


@pytest.mark.parametrize("kind", ["Mersenne-Twister", "L'Ecuyer-CMRG"])
def test_a_stream_serves_as_rng_and_moves_on(kind):
    def interval(stream):
        return rc.bootstrap(np.arange(20.0) ** 2, "mean", rng=stream).interval

    stream = rc.RStream(1, kind=kind)
    assert interval(stream) == interval(rc.RStream(1, kind=kind)) != interval(stream)
    assert rc.check_randomness(rc.default_rng(stream).integers(2**32, size=10**5) / 2**32).passed


def test_the_parallel_engine_names_its_own_way_to_more_streams():
    with pytest.raises(TypeError, match="next_stream"):
        rc.default_rng(rc.RStream(1, kind="L'Ecuyer-CMRG")).spawn(2)
