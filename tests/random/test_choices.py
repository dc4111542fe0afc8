from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

import randcore as rc


def test_every_order_is_equally_likely(simd_target):
    rng = rc.default_rng(1)
    counts = Counter(rng.permutation(5).tobytes() for _ in range(30_000))
    assert len(counts) == 120
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_a_long_permutation_sends_each_part_everywhere():
    order = rc.default_rng(1).permutation(10**6)
    assert np.array_equal(np.sort(order), np.arange(10**6))
    table = np.bincount(order // 50_000 * 20 + np.arange(10**6) // 50_000).reshape(20, 20)
    assert stats.chi2_contingency(table).pvalue > 0.001


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.arange(1200)[::-2],
        lambda: np.arange(600).astype(np.uint8),
        lambda: np.arange(600).astype("S3"),
        lambda: np.arange(600).astype(object),
        lambda: np.arange(600).astype(np.dtypes.StringDType()),
        lambda: np.arange(1800, dtype=np.float32).reshape(600, 3),
        lambda: np.arange(1800).reshape(3, 600).T,
        lambda: np.ma.masked_less(np.arange(600), 100),
    ],
)
def test_any_array_is_shuffled_into_the_same_order(make):
    order, values = rc.default_rng(1).permutation(600), make()
    assert np.array_equal(rc.default_rng(1).permutation(values), np.asarray(make())[order])
    rc.default_rng(1).shuffle(values)
    assert values.tolist() == make()[order].tolist()


def test_lists_and_other_axes_are_shuffled_into_that_order_too():
    order = rc.default_rng(1).permutation(9)
    items, grid = list(range(9)), np.tile(np.arange(9), (2, 1))
    assert np.array_equal(rc.default_rng(1).permutation(grid, axis=-1), [order, order])
    rc.default_rng(1).shuffle(items)
    rc.default_rng(1).shuffle(grid, axis=1)
    assert grid.tolist() == [items, items] == [order.tolist()] * 2


@pytest.mark.parametrize("size", [5, 2000])
def test_choice_without_replacement_is_the_start_of_a_permutation(size):
    chosen = rc.default_rng(1).choice(3000, size, replace=False)
    assert np.array_equal(chosen, rc.default_rng(1).permutation(3000)[:size])


def test_a_few_of_a_huge_population_need_no_array_of_it():
    chosen = rc.default_rng(1).choice(2**62, 999, replace=False)
    assert stats.kstest(chosen / 2**62, "uniform").pvalue > 0.001


def test_weighted_choice_without_replacement_follows_the_weights_that_are_left():
    p, rng = [0.6, 0.25, 0, 0.1, 0.05], rc.default_rng(1)
    counts = Counter(tuple(rng.choice(5, 3, False, p).tolist()) for _ in range(30_000))
    orders = list(permutations([0, 1, 3, 4], 3))
    chances = [p[i] * p[j] / (1 - p[i]) * p[k] / (1 - p[i] - p[j]) for i, j, k in orders]
    observed = [counts[order] for order in orders]
    assert stats.chisquare(observed, np.multiply(chances, 30_000)).pvalue > 0.001


def test_weights_of_every_magnitude_are_all_drawn():
    p = 0.5 ** np.arange(1, 1001)
    assert sorted(rc.default_rng(1).choice(1000, 1000, False, p)) == list(range(1000))


@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("size", [None, 0, 3, (2, 2)])
def test_choice_takes_along_an_axis(size, axis, replace):
    grid = np.arange(4 * 5 * 6).reshape(4, 5, 6)
    indices = rc.default_rng(1).choice(grid.shape[axis], size, replace)
    chosen = rc.default_rng(1).choice(grid, size, replace, axis=axis)
    assert np.array_equal(chosen, grid.take(indices, axis))


def test_choice_with_probabilities_is_the_inverse_table():
    p = np.random.default_rng(1).dirichlet(np.full(1000, 0.1))
    expected = rc.InverseTable(p).sample(20_000, rng=1)
    for size in (1, 50, 20_000):
        assert np.array_equal(rc.default_rng(1).choice(1000, size, p=p), expected[:size])
