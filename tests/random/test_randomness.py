import pickle

import numpy as np
import pytest
from scipy import stats

import randcore as rc
from randcore.reference import random as plain


@pytest.mark.parametrize(
    "parameters", [(2, 3, 10), (12345, 0, 54321), (65539, 0, 2**31), (1, 0, 5)], ids=str
)
@pytest.mark.parametrize("n", [None, 100_000])
def test_the_lectures_bad_generators_and_randu_fail(parameters, n):
    assert not rc.check_randomness(rc.LCG(*parameters, seed=1), n).passed


@pytest.mark.parametrize(
    "make",
    [rc.default_rng, rc.RStream, np.random.PCG64, lambda s: rc.default_rng(s).random(10**6, "f4")],
)
def test_good_generators_pass(make):
    assert rc.check_randomness(make(1)).passed


def test_p_values_are_uniform_for_good_numbers():
    rng = rc.default_rng(1)
    reports = [rc.check_randomness(rng, n=4000, alpha=0.1) for _ in range(500)]
    for p_values in np.transpose([report.tests["p_value"] for report in reports]):
        assert stats.kstest(p_values, "uniform").pvalue > 0.001
    assert 25 <= sum(not report.passed for report in reports) <= 70


def spoil(name, u):
    if name == "uniformity":
        return (np.random.default_rng(2).permutation(len(u)) + u) / len(u)  # too even
    if name == "serial correlation":
        u[5::40] = u[:-5:40]
    if name == "runs":
        u.reshape(-1, 100)[:, :4].sort(axis=1)
    if name == "repeats":
        u[-3000:] = u[:3000]
    if name == "gaps":
        u[1::50] = np.where(u[::50] < 0.25, u[1::50] / 4, u[1::50])
    return u


@pytest.mark.parametrize("name", ["uniformity", "serial correlation", "gaps", "runs", "repeats"])
def test_each_test_catches_its_own_fault(name):
    tests = rc.check_randomness(spoil(name, rc.default_rng(1).random(200_000))).tests
    assert name in tests["name"][~tests["passed"]]


def test_statistics_follow_the_reference():
    values = rc.default_rng(1).random(20_001)
    tests = rc.check_randomness(values).tests
    found = dict(zip(tests["name"], tests["statistic"], strict=True))
    assert found == pytest.approx(plain.randomness_statistics(values.tolist()))


def test_the_report_prints_pickles_and_plots():
    report = pickle.loads(pickle.dumps(rc.check_randomness(rc.LCG(2, 3, 10, 1), 1000)))
    assert repr(report).startswith("FAILED: 1,000 values, at a false-alarm rate of 0.001")
    histogram, scatter = report.plot()
    assert sum(bar.get_height() for bar in histogram.patches) == 1000
    assert scatter.collections[0].get_offsets().tolist() == [[0.5, 0.3], [0.9, 0.1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.full(999, 0.5)], "at least 1000"),
        ([np.r_[np.full(2000, 0.5), np.nan]], r"source\[2000\] is nan"),
        ([7], "must be a generator or a row of uniforms"),
        ([rc.default_rng(1), 10**9], "at most 100000000"),
        ([rc.default_rng(1), None, 0], "alpha must be between 0 and 1"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rc.check_randomness(*arguments)


def test_a_report_is_a_table_in_a_notebook_and_in_pandas():
    report = rc.check_randomness(rc.LCG(a=65539, c=0, m=2**31, seed=1), n=300_000)
    assert not report.to_frame().loc["triples", "passed"]
    assert report._repr_html_().count("<td>pass</td>") == report.tests["passed"].sum()
