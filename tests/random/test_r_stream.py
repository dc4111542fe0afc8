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
