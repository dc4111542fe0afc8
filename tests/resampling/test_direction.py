"""A statistic that ignores direction gets one tail, and any other gets two."""

import numpy as np
import pytest
from scipy import stats

import randcore as rc

pytestmark = pytest.mark.filterwarnings("ignore")
X, Y = np.array([4.1, 6.3, 5.2, 9.9, 7.4]), np.array([3.3, 1.2, 4.4, 2.5, 5.0])
SHORT = Y[:4]


def gap(x, y):
    return x.mean() - y.mean()


def correlation(x, y):
    return np.corrcoef(x, y)[0, 1]


UNSIGNED = {
    "KS": (stats.ks_2samp, "greater", {}),
    "Kruskal": (stats.kruskal, "greater", {}),
    "Levene": (stats.levene, "greater", {}),
    "F": (stats.f_oneway, "greater", {}),
    "Wasserstein": (stats.wasserstein_distance, "greater", {}),
    "absolute gap": (lambda x, y: abs(gap(x, y)), "greater", {}),
    "absolute medians": (lambda x, y: abs(np.median(x) - np.median(y)), "greater", {}),
    "in units of x": (lambda x, y: abs(gap(x, y)) / x.std(), "greater", {}),
    "a p-value": (lambda x, y: stats.ttest_ind(x, y).pvalue, "less", {}),
    "Wilcoxon": (lambda x, y: stats.wilcoxon(x, y, method="approx"), "less", {"paired": True}),
    "paired gap": (lambda x, y: gap(x, y) ** 2, "greater", {"paired": True}),
    "r squared": (lambda x, y: correlation(x, y) ** 2, "greater", {"association": True}),
}
SIGNED = {
    "gap": (gap, {}),
    "ratio": (lambda x, y: x.mean() / y.mean(), {}),
    "variances": (lambda x, y: x.var() / y.var(), {}),
    "maxima": (lambda x, y: x.max() - y.max(), {}),
    "largest of x": (lambda x, y: x.max(), {}),
    "U": (lambda x, y: (x[:, None] > y).sum(), {}),
    "paired": (gap, {"paired": True}),
    "r": (correlation, {"association": True}),
}


@pytest.mark.parametrize(("statistic", "tail", "options"), UNSIGNED.values(), ids=UNSIGNED)
def test_an_unsigned_statistic_gets_its_tail_of_evidence(statistic, tail, options):
    y = Y if options else SHORT
    found = rc.permutation_test(X, y, statistic, **options)
    assert (found.alternative, found.unsigned) == (tail, True)
    assert (
        found.p_value == rc.permutation_test(X, y, statistic, alternative=tail, **options).p_value
    )
    assert "unsigned" in repr(found)


@pytest.mark.parametrize(("statistic", "options"), SIGNED.values(), ids=SIGNED)
def test_a_signed_statistic_keeps_both_tails(statistic, options):
    found = rc.permutation_test(X, Y if options else SHORT, statistic, **options)
    assert (found.alternative, found.unsigned) == ("two-sided", False)


@pytest.mark.parametrize("seed", range(20))
def test_medians_of_sparse_counts_keep_their_kind(seed):
    x, y = np.split(rc.default_rng(seed).poisson(1.2, 30), [11])

    def medians(x, y, axis):
        return np.median(x, axis) - np.median(y, axis)

    assert not rc.permutation_test(x, y, medians, 99, rng=1).unsigned
    assert rc.permutation_test(
        x, y, lambda x, y, axis: abs(medians(x, y, axis)), 99, rng=1
    ).unsigned


def test_ks_has_its_exact_p_value_and_a_sample_agrees_with_itself():
    exact = stats.ks_2samp(X, SHORT, method="exact").pvalue
    assert rc.permutation_test(X, SHORT, stats.ks_2samp).p_value == pytest.approx(exact)
    assert rc.permutation_test(X, X, stats.ks_2samp).p_value == 1


def test_one_sample_has_the_exact_signed_rank_p_value():
    found = rc.permutation_test(X - Y - 1, statistic=lambda x: stats.wilcoxon(x, method="approx"))
    assert found.p_value == pytest.approx(stats.wilcoxon(X - Y - 1, method="exact").pvalue)


def test_a_function_that_is_tied_to_the_sizes_is_asked_for_its_tail():
    weights = np.arange(1.0, 6)
    with pytest.raises(ValueError, match="alternative='greater'"):
        rc.permutation_test(X, Y, lambda x, y: abs(weights @ (x - y)), paired=True)
    assert rc.permutation_test(X, Y, lambda x, y: weights @ (x - y), paired=True).p_value == 2 / 32


def test_unsigned_genes_of_equal_groups_cannot_go_below_two_rearrangements():
    x, y = rc.default_rng(1).normal(size=(2, 300, 3))
    found = rc.permutation_test(x, y, stats.f_oneway, axis=1)
    np.testing.assert_allclose(found.p_value, rc.permutation_test(x, y, axis=1).p_value)
    assert found.smallest_p_value == pytest.approx(0.1)


def test_a_simulated_distance_needs_its_tail_named():
    def chi_square(rng):
        return rng.chisquare(3)

    with pytest.raises(ValueError, match="alternative='greater'"):
        rc.monte_carlo_test(0, chi_square, 999, rng=1)
    assert rc.monte_carlo_test(0, chi_square, 999, rng=1, alternative="two-sided").p_value == 0.002
    assert rc.monte_carlo_test(0, lambda rng: rng.poisson(20), 999, rng=1).p_value == 0.002


@pytest.mark.parametrize(("outer", "tail"), [(abs, "greater"), (float, "two-sided")])
def test_a_median_among_many_zeros_is_told_apart_too(outer, tail):
    x, y = np.zeros(12), np.array([0, 1.0, 2, 3])
    found = rc.permutation_test(x, y, lambda x, y: outer(np.median(x) - np.median(y)))
    # Only the 13 ways to put 1, 2 and 3 in the small group move its median as far.
    assert found.alternative == tail
    assert found.p_value == pytest.approx(13 / 1820 * (1 if outer is abs else 2))
