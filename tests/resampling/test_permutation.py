import pickle
import statistics
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import randcore as rc
from randcore.reference import resampling as reference

ALTERNATIVES = ["two-sided", "greater", "less"]
TWO_GROUPS = {
    "mean": lambda x, y, axis=-1: np.mean(x, axis) - np.mean(y, axis),
    "median": lambda x, y, axis=-1: np.median(x, axis) - np.median(y, axis),
    "variance": lambda x, y, axis=-1: np.var(x, axis, ddof=1) - np.var(y, axis, ddof=1),
    "t": lambda x, y, axis=-1: stats.ttest_ind(x, y, axis=axis, equal_var=False).statistic,
    "correlation": lambda x, y, axis=-1: stats.pearsonr(x, y, axis=axis).statistic,
}
PAIRS = {
    **TWO_GROUPS,
    "median": lambda x, y, axis=-1: np.median(x - y, axis),
    "t": lambda x, y, axis=-1: stats.ttest_rel(x, y, axis=axis).statistic,
}
CASES = [(name, False) for name in TWO_GROUPS] + [(name, True) for name in list(PAIRS)[:4]]


def normals(*shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize(("name", "paired"), CASES)
def test_small_samples_give_scipys_exact_p_values(name, paired, simd_target):
    x, y = normals(2, 6) + np.array([[1], [0]])
    kind = "pairings" if name == "correlation" else "samples" if paired else "independent"
    x = x[:5] if kind == "independent" else x
    function = (PAIRS if paired else TWO_GROUPS)[name]
    data = (y,) if kind == "pairings" else (x, y)
    theirs = (lambda y, axis: function(x, y, axis)) if kind == "pairings" else function
    for alternative in ALTERNATIVES:
        expected = stats.permutation_test(
            data, theirs, permutation_type=kind, alternative=alternative
        )
        test = rc.permutation_test(x, y, name, alternative=alternative, paired=paired)
        assert test.exact
        assert test.p_value == pytest.approx(expected.pvalue, rel=1e-12)
    assert test.statistic == pytest.approx(expected.statistic, rel=1e-12)
    np.testing.assert_allclose(
        np.sort(test.null_distribution), np.sort(expected.null_distribution), atol=1e-11
    )


@pytest.mark.parametrize(("name", "paired"), CASES)
@pytest.mark.parametrize("size", [7, 150])
def test_a_function_sees_the_same_rearrangements_as_a_name(name, paired, size, simd_target):
    x, y = normals(2, size) * [[2], [1]]
    x = x if paired or name == "correlation" else x[:-2]
    options = {"n_resamples": 999, "rng": 3, "paired": paired, "association": name == "correlation"}
    named = rc.permutation_test(x, y, name, **options)
    own = rc.permutation_test(x, y, (PAIRS if paired else TWO_GROUPS)[name], **options)
    assert own.p_value == named.p_value
    np.testing.assert_allclose(named.null_distribution, own.null_distribution, atol=1e-11)


@pytest.mark.parametrize(
    ("arrangements", "options"),
    [
        (reference.regroupings, {}),
        (reference.swaps, {"paired": True}),
        (reference.matchings, {"association": True}),
    ],
)
def test_pieces_of_an_enumeration_join_up_in_the_references_order(arrangements, options):
    x, y = normals(2, 6).tolist()

    def statistic(a, b):
        return sum(k * u * v**2 for k, (u, v) in enumerate(zip(a, b, strict=True), 1))

    test = rc.permutation_test(x, y, statistic, **options)
    null = [statistic(a, b) for a, b in arrangements(x, y)]
    np.testing.assert_allclose(test.null_distribution, null)
    assert test.p_value == reference.p_value(null[0], null)


@pytest.mark.parametrize("chosen", [1, 3, 5, 8])
def test_every_subset_is_equally_likely(chosen, simd_target):
    # Each subset of the powers of two has its own sum. Zeros make too many to enumerate.
    values = np.concatenate([2.0 ** np.arange(10), np.zeros(30)])
    first = 4 * chosen + 1
    null = rc.permutation_test(
        values[:first], values[first:], n_resamples=400_000, rng=1
    ).null_distribution
    sums = np.rint((null + 1023 / (40 - first)) / (1 / first + 1 / (40 - first))).astype(int)
    members = np.bitwise_count(np.arange(1024))
    expected = (
        stats.hypergeom(40, 10, first).pmf(members) / stats.binom.pmf(members, 10, 0.5) / 1024
    )
    assert chi_square_p(np.bincount(sums, minlength=1024), expected) > 0.001


def chi_square_p(counts, probabilities):
    rare = probabilities * counts.sum() < 10
    observed = np.append(counts[~rare], counts[rare].sum())
    expected = np.append(probabilities[~rare], probabilities[rare].sum()) * counts.sum()
    return stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue


@pytest.mark.parametrize("sizes", [(3, 3000), (3000, 3), (2500, 2500)])
def test_the_null_variance_is_that_of_sampling_without_replacement(sizes):
    pooled = np.arange(sum(sizes), dtype=float)
    null = rc.permutation_test(
        *np.split(pooled, sizes[:1]), n_resamples=40_000, rng=1
    ).null_distribution
    variance = pooled.var(ddof=1) * (1 / sizes[0] + 1 / sizes[1])
    assert null.var() == pytest.approx(variance, rel=0.025)
    assert abs(null.mean()) < 4 * (variance / len(null)) ** 0.5


@pytest.mark.parametrize(("name", "paired"), CASES)
def test_p_values_are_uniform_under_the_null(name, paired):
    rng = rc.default_rng(5)
    p_values = [
        rc.permutation_test(
            *rng.exponential(size=(2, 21)), name, 199, rng=rng, paired=paired
        ).p_value
        for _ in range(1000)
    ]
    counts = np.bincount(np.ceil(np.round(p_values, 9) * 10 - 1e-9).astype(int) - 1)
    # A median of 21 values has few possible values, and ties make a test conservative.
    if name == "median":
        assert (counts.cumsum() < np.arange(100, 1001, 100) + 40).all()
        assert counts[0] > 50
    else:
        assert stats.chisquare(counts).pvalue > 0.005


def test_a_random_p_value_counts_the_data_and_is_never_zero():
    x, y = normals(2, 30)
    test = rc.permutation_test(x + 100, y, n_resamples=999, alternative="greater", rng=1)
    assert (test.p_value, test.smallest_p_value, test.exact) == (0.001, 0.001, False)
    test = rc.permutation_test(x, y, n_resamples=999, rng=1)
    assert test.p_value == reference.monte_carlo_p_value(test.statistic, test.null_distribution)
    assert test.smallest_p_value == 0.002


def test_the_smallest_p_value_allows_for_ties():
    assert rc.permutation_test([1, 5, 3], [4, 2, 6]).smallest_p_value == 0.1
    # Any two of the three zeros can join the 1s.
    assert rc.permutation_test([0, 0, 1, 1], [0], alternative="greater").smallest_p_value == 0.6


@pytest.mark.parametrize(("name", "paired"), CASES)
@pytest.mark.parametrize(
    ("offset", "dtype"), [(0, float), (1e9, float), (0, np.float32), (50, np.float32)]
)
def test_ties_that_differ_by_rounding_are_ties(name, paired, offset, dtype):
    x, y = np.array([[1, 2, 3, 7, 6, 9], [3, 0, 4, 4, 5, 2]])
    tenths = [(values / 10 + offset).astype(dtype) for values in (x, y)]
    options = {"paired": paired, "association": name == "correlation"}
    function = (PAIRS if paired else TWO_GROUPS)[name]
    null = rc.permutation_test(x, y, function, **options).null_distribution
    for alternative in ("greater", "less"):
        expected = reference.p_value(function(x, y), null, alternative)
        for statistic in (name, function):
            assert (
                rc.permutation_test(*tenths, statistic, 9999, alternative, **options).p_value
                == expected
            )


def coarse_samples():
    """Yield samples as they might be stored, and then as they really are."""
    x, y = normals(2, 3000)
    x += 0.05
    yield (x + 1e11, y + 1e11), (x, y)
    yield (np.float32(x + 100), np.float32(y + 100)), (x, y)
    yield (np.float32(np.exp(2.5 * x)), np.float32(np.exp(2.5 * y))), np.exp([2.5 * x, 2.5 * y])
    x, y = np.rint([3 * x[:30] + 1, 3 * y[:30]])
    yield (x + 1e15, y + 1e15), (x, y)


@pytest.mark.parametrize(("name", "paired"), CASES)
def test_offsets_and_single_precision_do_not_turn_distinct_values_into_ties(name, paired):
    test = partial(rc.permutation_test, statistic=name, n_resamples=999, rng=1, paired=paired)
    for stored, real in coarse_samples():
        assert test(*stored).p_value == pytest.approx(test(*real).p_value, abs=0.007)
        assert test(*stored).statistic == pytest.approx(test(*real).statistic, rel=0.002)


def test_one_samples_precision_is_not_taken_for_the_others():
    x, y = normals(2, 100)
    test = partial(rc.permutation_test, statistic="correlation", rng=1)
    assert test(x + 1e9, np.float32(y)).p_value == test(x, y).p_value


def test_a_functions_large_value_does_not_turn_distinct_values_into_ties():
    x, y = normals(2, 2000)
    test = partial(rc.permutation_test, statistic=lambda x, y, axis: x.mean(axis), n_resamples=499)
    expected = pytest.approx(test(x, y, rng=1).p_value, abs=0.005)
    assert test(np.float32(x + 1000), np.float32(y + 1000), rng=1).p_value == expected


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(("outlier", "dtype"), [(1e20, float), (1e7, np.float32)])
def test_a_median_ignores_the_size_of_an_outlier(outlier, dtype, paired):
    x, y = normals(2, 20).astype(dtype)
    test = partial(rc.permutation_test, statistic="median", rng=1, paired=paired)
    assert (
        test(np.r_[dtype(outlier), x[1:] + 1], y).p_value == test(np.r_[100, x[1:] + 1], y).p_value
    )


@pytest.mark.parametrize("name", ["mean", "variance", "t"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_tiny_group_beside_a_huge_one_keeps_its_ties(name, order):
    # The statistic follows from how many of the four small group's values are 1.
    samples = (np.arange(50_000) < 15_000, [1, 0, 0, 0])[::order]
    chance = stats.hypergeom(50_004, 15_001, 4).pmf(1)
    greater, less = (
        rc.permutation_test(*samples, name, 1999, side, 1).p_value for side in ("greater", "less")
    )
    assert greater + less - 1 == pytest.approx(chance, abs=0.035)


@pytest.mark.parametrize("size", [8, 40, 256, 523])
def test_every_value_is_as_likely_to_meet_every_other(size, simd_target):
    x = np.arange(size)
    for place in (0, size // 2, size - 1):
        marked = x == place
        test = rc.permutation_test(x, marked, "correlation", 20_000, rng=place)
        met = np.rint(x.mean() + test.null_distribution * x.std() * marked.std() * size)
        assert stats.chisquare(np.bincount(met.astype(int), minlength=size)).pvalue > 0.001


def test_short_orders_are_all_equally_likely(simd_target):
    # Each order of the first three values among nine places has its own product with x.
    x, y = 4.0 ** np.arange(9), np.r_[1, 2, 3, np.zeros(6)]
    null = rc.permutation_test(x, y, "correlation", 100_000, rng=1).null_distribution
    _, counts = np.unique(
        np.rint(9 * (null * x.std() * y.std() + x.mean() * y.mean())), return_counts=True
    )
    assert len(counts) == 9 * 8 * 7
    assert stats.chisquare(counts).pvalue > 0.001


def test_long_orders_are_the_same_for_one_gene_several_and_a_function(simd_target):
    x, y = normals(2, 531)
    test = partial(rc.permutation_test, n_resamples=99, rng=1, association=True)
    single = test(x, y, "correlation")
    own = test(x, y, TWO_GROUPS["correlation"])
    np.testing.assert_allclose(single.null_distribution, own.null_distribution, atol=1e-12)
    assert test([x, y], y, "correlation", axis=1).p_value[0] == single.p_value


@pytest.mark.parametrize("scale", [1e-200, 1e-12, 1e70])
def test_the_unit_of_the_data_does_not_matter(scale):
    x, y = normals(2, 12)
    for name in TWO_GROUPS:
        scaled = rc.permutation_test(x * scale, y * scale, name, rng=1)
        assert scaled.p_value == rc.permutation_test(x, y, name, rng=1).p_value
    t = rc.permutation_test(x * scale, y * scale, "t", 9).statistic
    assert t == pytest.approx(TWO_GROUPS["t"](x, y))


def test_groups_without_overlap_or_spread_have_an_infinite_t():
    test = rc.permutation_test([0.1] * 4, [0.3] * 4, "t")
    assert (test.statistic, test.p_value) == (-np.inf, 2 / 70)
    assert np.isinf(test.null_distribution).sum() == 2


def test_constant_data_has_no_difference():
    assert rc.permutation_test([0.1] * 7, [0.1] * 30, rng=1).p_value == 1


def test_one_sample_is_tested_against_zero():
    test = rc.permutation_test([1, 2, 3, 4, 5], statistic="t")
    assert test.p_value == 2 / 32
    assert test.statistic == pytest.approx(stats.ttest_1samp([1, 2, 3, 4, 5], 0).statistic)
    assert rc.permutation_test([1, 2, 3, 4, 5], statistic=statistics.median).p_value == 8 / 32


def test_a_function_may_overwrite_its_arguments_or_be_one_of_scipys_tests():
    x, y = normals(2, 20)
    before = x.copy()

    def gap(a, b):
        a -= b
        return np.abs(a).sum()

    assert rc.permutation_test(x, y, gap, 99, rng=1, association=True).statistic == abs(x - y).sum()
    assert (x == before).all()
    own = rc.permutation_test(x, y, stats.ttest_ind, 999, rng=1)
    assert own.p_value == rc.permutation_test(x, y, "mean", 999, rng=1).p_value


def test_spearmanr_is_not_mistaken_for_a_vectorised_function():
    x, y = normals(2, 20)
    own = rc.permutation_test(x, y, stats.spearmanr, 199, rng=1, association=True)
    ranks = rc.permutation_test(stats.rankdata(x), stats.rankdata(y), "correlation", 199, rng=1)
    assert own.p_value == ranks.p_value


@pytest.mark.parametrize(("name", "paired"), CASES)
def test_each_gene_gets_the_p_value_of_its_own_test(name, paired, simd_target):
    x, y = normals(2, 37, 14)
    options = {"n_resamples": 500, "rng": 2, "paired": paired}
    genes = rc.permutation_test(x, y, name, axis=1, **options)
    singles = [rc.permutation_test(a, b, name, **options) for a, b in zip(x, y, strict=True)]
    assert genes.p_value.tolist() == [test.p_value for test in singles]
    np.testing.assert_allclose(genes.statistic, [test.statistic for test in singles])
    assert (genes.adjusted_p_value >= genes.p_value).all()
    columns = rc.permutation_test(x.T, y.T, name, axis=0, **options)
    assert (columns.adjusted_p_value == genes.adjusted_p_value).all()


def test_genes_can_be_correlated_with_one_trait(simd_target):
    x, trait = normals(300, 12), normals(12, seed=2)
    shared = rc.permutation_test(x, trait, "correlation", axis=1, rng=1)
    assert shared.p_value[7] == rc.permutation_test(x[7], trait, "correlation", rng=1).p_value
    np.testing.assert_allclose(shared.statistic, np.corrcoef(trait, x)[0, 1:])


def test_adjusted_p_values_are_the_references_step_down_max_t(simd_target):
    x, y = normals(2, 9, 5)
    x += np.linspace(-3, 3, 9)[:, None]
    nulls = np.array(
        [
            TWO_GROUPS["t"](*np.moveaxis(list(reference.regroupings(a, b)), 1, 0))
            for a, b in zip(x, y, strict=True)
        ]
    )
    greater, less = reference.max_t(nulls.tolist()), reference.max_t((-nulls).tolist())
    both = np.minimum(1, 2 * np.minimum(greater, less))
    for alternative, expected in zip(ALTERNATIVES, (both, greater, less), strict=True):
        for statistic in ("t", TWO_GROUPS["t"]):
            test = rc.permutation_test(x, y, statistic, alternative=alternative, axis=1)
            np.testing.assert_allclose(test.adjusted_p_value, expected)


def test_max_t_holds_the_family_wise_error_rate_for_correlated_genes():
    rng = rc.default_rng(1)
    errors = 0
    for _ in range(1000):
        genes = rng.normal(size=(30, 16)) + rng.normal(size=16)
        test = rc.permutation_test(genes[:, :8], genes[:, 8:], n_resamples=199, axis=1, rng=rng)
        errors += (test.adjusted_p_value <= 0.1).any()
    assert 70 < errors < 125


def test_a_gene_on_a_larger_scale_does_not_drown_the_others():
    x, y = normals(2, 20, 10)
    scales = np.geomspace(1, 1e9, 20)[:, None]
    plain = rc.permutation_test(x + 1, y, axis=1, rng=1)
    scaled = rc.permutation_test((x + 1) * scales, y * scales, axis=1, rng=1)
    assert (plain.adjusted_p_value == scaled.adjusted_p_value).all()


def undefined_if_first_is_large(x, y, axis):
    return np.where(x[:, 0] > 50, np.nan, x.mean(axis) - y.mean(axis))


@pytest.mark.parametrize("statistic", [*TWO_GROUPS, undefined_if_first_is_large])
def test_a_gene_that_cannot_be_tested_is_marked_and_spoils_no_other(statistic):
    x, y = normals(2, 6, 10)
    if callable(statistic):
        x[2, 1] = 99
    else:
        x[2], y[2] = 0.1, 0.1
    test = rc.permutation_test(x, y, statistic, 999, axis=1, rng=1)
    rest = rc.permutation_test(
        np.delete(x, 2, 0), np.delete(y, 2, 0), statistic, 999, axis=1, rng=1
    )
    assert test.tested.tolist() == [True, True, False, True, True, True]
    assert np.isnan(test.adjusted_p_value[2])
    assert (test.adjusted_p_value[test.tested] == rest.adjusted_p_value).all()
    assert "1 could not be tested" in repr(test)


def test_a_matrix_of_constant_genes_has_nothing_to_test():
    assert not rc.permutation_test(np.ones((3, 4)), np.ones((3, 4)), axis=1).tested.any()


def test_results_keep_gene_names_print_pickle_and_plot():
    table = pd.DataFrame(normals(12, 10), [f"gene${i}" for i in range(12)])
    table.iloc[4, :5] += 9
    test = pickle.loads(
        pickle.dumps(rc.permutation_test(table.iloc[:, :5], table.iloc[:, 5:], axis=1))
    )
    assert test.to_frame()["adjusted_p_value"].idxmin() == "gene$4"
    assert repr(test).splitlines()[3].startswith("gene$4")
    assert sum(bar.get_height() for bar in test.plot().patches) == 12
    single = rc.permutation_test([4, 5, 6], [1, 2, 3])
    assert "p-value: 0.1 (the smallest attainable is 0.1)" in repr(single)
    assert single.plot().lines[0].get_xdata()[0] == 3


MATRIX = normals(3, 4)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, np.nan], [2, 3]), {}, r"x\[1\] is nan"),
        (([1, 2], [np.inf, 3]), {}, r"y\[0\] is inf"),
        (([1, None], [2, 3]), {}, r"x\[1\] is nan"),
        ((MATRIX, np.where(np.eye(3, 4), np.nan, 1)), {"axis": 1}, r"y\[0, 0\] is nan"),
        ((np.ma.masked_less([1, 2], 2), [2, 3]), {}, "masked values"),
        (([], [2, 3]), {}, "x is empty"),
        (([1, 2], []), {}, "y is empty"),
        (([1e200, 2], [1, 2]), {}, "rescale"),
        ((MATRIX, MATRIX), {}, "give axis=1"),
        ((MATRIX, MATRIX[:2]), {"axis": 1}, "3 and 2 genes"),
        ((MATRIX, MATRIX[0]), {"axis": 1}, "y must be a matrix too"),
        ((pd.DataFrame(MATRIX), pd.DataFrame(MATRIX)[::-1]), {"axis": 1}, "same order"),
        (([1, 2], [1, 2, 3]), {"paired": True}, "2 and 3 values"),
        (
            (pd.DataFrame(MATRIX), pd.Series(MATRIX[0])[::-1], "correlation"),
            {"axis": 1},
            "align them",
        ),
        ((pd.Series([1, 2, 3]), pd.Series([4, 6, 5], [0, 2, 3])), {"paired": True}, "align them"),
        ((*normals(2, 9), stats.spearmanr), {}, "give association=True"),
        ((*normals(2, 9), stats.ttest_rel), {}, "or paired=True"),
        (([1, 2], [3, 4]), {"paired": "no"}, "True or False"),
        ((np.broadcast_to(1.0, 10**10), [1, 2]), {}, "at most 100,000,000"),
        (([1], [1, 2], "t"), {}, "at least 2 values, but x has 1"),
        (([1, 1], [1, 1], "t"), {}, "does not vary"),
        (([1, 2], [1, 1], "correlation"), {}, "does not vary"),
        (([1, 2], None, "correlation"), {}, "y is missing"),
        (([1, 2], [3, 4], "average"), {}, "must be one of 'mean'"),
        (([1, 2], [3, 4], lambda x, y: np.nan), {}, "NaN for the data"),
        (([1, 2], [3, 4], lambda x, y: np.nan if 4 in x else 0), {}, "NaN for a rearrangement"),
        (([1, 2], [3, 4], lambda x, y: x - y), {}, "one real number"),
        (([1, 2], [3, 4], np.mean), {}, "takes one sample"),
        (([1, 2], [3, 4]), {"n_resamples": 0}, "at least 1"),
        (([1, 2], [3, 4]), {"alternative": "both"}, "two-sided"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.permutation_test(*arguments, **options)


def test_arrow_tables_of_32_bit_floats_keep_their_ties():
    x, y = ({"gene": np.float32(v)} for v in ([0.2, 0.8, 0.6, 0.9], [0.5, 0.6, 0.9, 0.7]))
    found = rc.permutation_test(pa.table(x), pa.table(y), axis=0)
    assert found.p_value == pytest.approx([62 / 70])


@pytest.mark.parametrize(
    ("statistic", "sizes"),
    [("median", (3, 3)), ("median", (2, 3)), ("mean", (3, 4)), ("mean", (5, 5))],
)
def test_noise_stands_at_the_plotted_line(statistic, sizes):
    x, y = (np.random.default_rng(i).normal(size=(20_000, n)) for i, n in enumerate(sizes))
    ax = rc.permutation_test(x, y, statistic, axis=1).plot()
    bars = [bar.get_height() for bar in ax.patches]
    assert sum(bars) == 20_000
    assert bars == pytest.approx(ax.lines[0].get_ydata()[1:], rel=0.2)
