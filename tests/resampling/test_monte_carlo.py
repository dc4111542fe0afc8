import numpy as np
import pytest
from scipy import stats

import randcore as rc


def uniform(rng):
    return rng.random()


def test_replicates_are_independent_and_follow_the_documented_streams():
    values = rc.replicate(uniform, 2560, rng=7)
    assert len(set(values)) == 2560
    assert stats.kstest(values, "uniform").pvalue > 0.01
    bits = int.from_bytes(rc.default_rng(7).bytes(16), "little")
    third = rc.default_rng(np.random.SeedSequence(bits, spawn_key=(3,)))
    assert values[30:40].tolist() == third.random(10).tolist()


def test_a_generator_gives_new_replicates_each_time():
    rng = rc.default_rng(1)
    assert rc.replicate(uniform, 1, rng) != rc.replicate(uniform, 1, rng)


def test_results_are_stacked_only_if_nothing_is_lost():
    assert rc.replicate(lambda rng: rng.random((2, 3)), 5).shape == (5, 2, 3)
    assert rc.replicate(lambda rng: (1, 2.5), 2).tolist() == [[1, 2.5]] * 2
    assert rc.replicate(lambda rng: (1, "a"), 2) == [(1, "a")] * 2
    assert rc.replicate(lambda rng: {"a": 1}, 1) == [{"a": 1}]
    assert isinstance(rc.replicate(lambda rng: rng.random(rng.roll(9)), 20, rng=1), list)
    assert rc.replicate(lambda rng: (2**60 + 1, 0.5), 2) == [(2**60 + 1, 0.5)] * 2
    assert len(rc.replicate(uniform, 0)) == 0


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_a_simulated_binomial_test_is_near_the_exact_one(alternative):
    test = rc.monte_carlo_test(
        14, lambda rng: rng.binomial(20, 0.5), 40_000, 1, alternative=alternative
    )
    assert test.p_value == pytest.approx(
        stats.binomtest(14, 20, alternative=alternative).pvalue, abs=0.006
    )


def test_the_p_value_counts_the_data():
    test = rc.monte_carlo_test(2, uniform, 99, rng=1, alternative="greater")
    assert test.p_value == test.smallest_p_value == 0.01
    assert "Monte Carlo test (greater, 99 resamples)" in repr(test)


def test_p_values_are_uniform_under_the_null():
    rng = rc.default_rng(1)
    p_values = [
        rc.monte_carlo_test(rng.random(), uniform, 9, rng, alternative="less").p_value
        for _ in range(3000)
    ]
    values, counts = np.unique(p_values, return_counts=True)
    np.testing.assert_allclose(values, np.arange(1, 11) / 10)
    assert stats.chisquare(counts).pvalue > 0.01


def test_ties_that_differ_by_rounding_are_ties():
    assert rc.monte_carlo_test(0.1 + 0.2, lambda rng: 0.3, 9, alternative="greater").p_value == 1


@pytest.mark.parametrize(
    ("observed", "simulate", "message"),
    [
        (np.nan, uniform, "observed is nan"),
        ([1, 2], uniform, "one statistic"),
        (1, lambda rng: np.nan, "returned NaN 9 times"),
        (1, lambda rng: None, "returned None"),
        (1, lambda rng: rng.random(2), "one real number"),
        (1, lambda rng: [0] * rng.roll(99), "one real number"),
        (1, [0.1, 0.2], "must be a function"),
    ],
)
def test_bad_input_is_named(observed, simulate, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.monte_carlo_test(observed, simulate, 9)
