import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import randcore as rc
from randcore.reference import random as plain

TABLES = [rc.AliasTable, rc.InverseTable]
weight_lists = st.lists(st.just(0.0) | st.floats(1e-9, 1e3), min_size=1, max_size=60).filter(any)


@pytest.mark.parametrize(
    ("weights", "boundaries"),
    [
        ([0.4, 0.5, 0.1], [0.4, 0.9, 1]),
        ([1, 3, 3, 1], [1 / 8, 1 / 2, 7 / 8, 1]),
        ([0.1] * 10, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]),
        ([1e308, 1e308], [0.5, 1]),
        ([5e-324, 5e-324], [0.5, 1]),
    ],
)
def test_a_boundary_belongs_to_the_value_below_it(weights, boundaries, simd_target):
    table, indices = rc.InverseTable(weights), list(range(len(weights)))
    assert table.quantile(boundaries).tolist() == indices
    assert table.quantile(np.nextafter(boundaries[:-1], 1)).tolist() == indices[1:]


def test_a_zero_weight_is_never_drawn(generator_giving, simd_target):
    weights, values = [0, 0, 1, 0, 1, 0], list("abcdef")
    assert rc.InverseTable(weights, values).quantile([0, 0.5, 0.6, 1]).tolist() == list("ccee")
    assert rc.InverseTable(weights, values).sample(rng=generator_giving([0])) == "e"
    edges = [k / 6 + step for k in range(7) for step in (-(2**-53), 0, 2**-53)][1:-2]
    for table in TABLES:
        assert set(table(weights).sample(len(edges), generator_giving(edges))) == {2, 4}


@pytest.mark.parametrize("name", ["AliasTable", "InverseTable"])
@given(weights=weight_lists)
def test_draws_follow_the_reference(name, weights):
    slow, rng = getattr(plain, name)(weights), plain.Generator(plain.LCG(48271, 0, 2**31 - 1, 1))
    drawn = getattr(rc, name)(weights).sample(300, rc.LCG(48271, 0, 2**31 - 1, 1))
    assert drawn.tolist() == [slow.sample(rng) for _ in range(300)]


@given(weight_lists)
def test_the_boundaries_are_the_exact_sums_rounded(weights):
    slow = plain.InverseTable(weights)
    levels = [*slow.cumulative, *np.nextafter(slow.cumulative, 1)]
    assert rc.InverseTable(weights).quantile(levels).tolist() == list(map(slow.quantile, levels))


@pytest.mark.parametrize("table", TABLES)
def test_frequencies_follow_skewed_weights(table, simd_target):
    weights = 1 / np.arange(1, 1001) ** 1.3
    counts = np.bincount(table(weights * 1e307).sample(2 * 10**6, rng=1))
    assert stats.chisquare(counts, weights / weights.sum() * counts.sum()).pvalue > 0.001


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "values", [[1, "1"], [(1, 2), (3, 4)], [None, {}], "HT", [2**64 - 1, -1], range(5, 7), [1, 2.5]]
)
def test_any_values_come_back_as_they_were(table, values):
    assert table([0, 1], values).sample(2, rng=1).tolist() == [values[1]] * 2
    assert table([1, 0], values).sample(rng=1) == values[0]


@pytest.mark.parametrize("table", TABLES)
def test_a_table_keeps_its_own_copy_and_pickles(table):
    weights, values = np.array([1.0, 3.0]), np.array([[1, 2], [3, 4]])
    built = table(weights, values)
    expected = built.sample((5, 3), rng=1)
    weights[:], values[:] = 1, 0
    assert expected.shape == (5, 3, 2)
    assert np.array_equal(pickle.loads(pickle.dumps(built)).sample((5, 3), rng=1), expected)
    assert built.probabilities.tolist() == [0.25, 0.75]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[1, 2, -0.1]], r"weights\[2\] is -0.1, but weights must be finite and not negative"),
        ([[1] * 3 + [np.nan] + [1] * 20], r"weights\[3\] is nan"),
        ([np.ma.masked_equal([1, 2], 2)], r"weights\[1\] is nan"),
        ([[np.inf]], r"weights\[0\] is inf"),
        ([[0, 0]], "all zero"),
        ([[]], "empty"),
        ([[[1, 2]]], "one-dimensional"),
        ([[1, 2], [1]], "1 values, but 2 weights"),
    ],
)
def test_bad_weights_are_named(table, arguments, message, simd_target):
    with pytest.raises(ValueError, match=message):
        table(*arguments)


@pytest.mark.parametrize("level", [-0.1, 1.1, np.nan])
def test_a_level_outside_the_unit_interval_is_refused(level):
    with pytest.raises(ValueError, match="u must be from 0 to 1"):
        rc.InverseTable([1, 2]).quantile(level)


def test_a_set_of_values_is_refused_since_its_order_changes_between_runs():
    with pytest.raises(TypeError, match="values is a set"):
        rc.AliasTable([1, 9], values={"rare", "common"})
