import itertools
import pickle
import random
import statistics
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import randcore as rc
from randcore.reference import resampling as reference

X, Y = np.random.default_rng(1).gamma(2, size=(2, 40))
Y += X / 2


def variance(x, axis):
    return np.var(x, axis, ddof=1)


def t(x, axis):
    return stats.ttest_1samp(x, 0, axis=axis).statistic


CASES = [
    ("mean", np.mean, (X,), False),
    ("median", np.median, (X,), False),
    ("median", np.median, (X[:-1],), False),
    ("variance", variance, (X,), False),
    ("t", t, (X,), False),
    ("mean", lambda x, y, axis: x.mean(axis) - y.mean(axis), (X, Y[:25]), False),
    ("median", lambda x, y, axis: np.median(x, axis) - np.median(y, axis), (X, Y[:25]), False),
    (
        "t",
        lambda x, y, axis: stats.ttest_ind(x, y, axis=axis, equal_var=False)[0],
        (X, Y[:25]),
        False,
    ),
    ("median", lambda x, y, axis: np.median(x - y, axis), (X, Y), True),
    ("variance", lambda x, y, axis: variance(x, axis) - variance(y, axis), (X, Y), True),
    ("correlation", lambda x, y, axis: stats.pearsonr(x, y, axis=axis)[0], (X, Y), True),
]


@pytest.mark.parametrize(("name", "function", "data", "paired"), CASES)
@pytest.mark.parametrize("method", ["BCa", "percentile"])
def test_scipy_makes_the_same_interval_from_our_resamples(name, function, data, paired, method):
    for statistic in (name, function):
        ours = rc.bootstrap(data, statistic, 2000, 0.9, 1, method=method, paired=paired)
        given = SimpleNamespace(bootstrap_distribution=ours.distribution)
        theirs = stats.bootstrap(
            data,
            function,
            n_resamples=0,
            confidence_level=0.9,
            method=method,
            paired=paired,
            bootstrap_result=given,
        )
        assert ours.statistic == pytest.approx(function(*data, axis=-1))
        assert ours.interval == pytest.approx(tuple(theirs.confidence_interval), rel=1e-9)
        assert ours.stderr == pytest.approx(theirs.standard_error)
        assert ours.bias == pytest.approx(ours.distribution.mean() - ours.statistic)


@pytest.mark.parametrize(("name", "function", "data", "paired"), CASES)
def test_resamples_and_intervals_agree_with_scipys_own(name, function, data, paired):
    # BCa's ends can lie too far out in the tails for two runs to agree closely.
    options = {"n_resamples": 20_000, "paired": paired, "method": "percentile"}
    theirs = stats.bootstrap(data, function, random_state=2, **options)
    for statistic in (name, function):
        ours = rc.bootstrap(data, statistic, rng=1, **options)
        assert stats.ks_2samp(ours.distribution, theirs.bootstrap_distribution).pvalue > 0.001
        assert ours.interval == pytest.approx(
            tuple(theirs.confidence_interval), abs=0.15 * ours.stderr
        )


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_counts_are_exactly_multinomial(size, simd_target):
    # The sum of a resample of powers of 8 spells out its counts.
    values = 8.0 ** np.arange(size)
    sums, ways = np.unique(
        [sum(draw) for draw in itertools.product(values, repeat=size)], return_counts=True
    )
    found, counts = np.unique(
        np.rint(size * rc.bootstrap(values, "mean", 10**6, rng=1).distribution), return_counts=True
    )
    assert found.tolist() == sums.tolist()
    assert stats.chisquare(counts, ways * 10**6 / size**size).pvalue > 0.001


@pytest.mark.parametrize(("size", "place"), [(50, 0), (63, 62), (65, 64), (300, 170)])
def test_one_values_count_is_binomial_far_into_the_tail(size, place, simd_target):
    result = rc.bootstrap(
        np.arange(size) == place, "mean", 2 * 10**6, rng=place, method="percentile"
    )
    counts = np.bincount(np.minimum(np.rint(result.distribution * size).astype(int), 8))
    binomial = stats.binom(size, 1 / size)
    assert (
        stats.chisquare(counts, 2e6 * np.append(binomial.pmf(range(8)), binomial.sf(7))).pvalue
        > 0.001
    )


def test_small_samples_of_pairs_are_exactly_multinomial_too(simd_target):
    x = 3.0 ** np.arange(4)
    variances = np.var(list(itertools.product(x, repeat=4)), axis=1, ddof=1)
    values, ways = np.unique(np.rint(12 * variances), return_counts=True)
    result = rc.bootstrap((x, np.zeros(4)), "variance", 256_000, rng=1, paired=True)
    found, counts = np.unique(np.rint(12 * result.distribution), return_counts=True)
    assert found.tolist() == values.tolist()
    assert stats.chisquare(counts, 1000 * ways).pvalue > 0.001


@pytest.mark.parametrize("count", [2, 3, 33, 70, 1000])
def test_percentiles_are_numpys_at_any_level_and_count(count, simd_target):
    for seed, level in enumerate([1e-9, 0.5, 0.95, 1 - 1e-9] * 10):
        result = rc.bootstrap(X.round(seed % 3), "mean", count, level, seed, method="percentile")
        expected = np.quantile(result.distribution, [(1 - level) / 2, (1 + level) / 2])
        assert result.interval == pytest.approx(expected, rel=1e-12)


def test_an_outlier_does_not_blur_the_ties_of_a_median():
    counts = np.random.default_rng(3).poisson(4, 40) / 10
    mild, wild = (rc.bootstrap(np.float32([*counts, top]), rng=1) for top in (9, 1e7))
    assert mild.interval == wild.interval


def test_large_samples_have_the_textbook_standard_error():
    x = np.arange(5000.0)
    result = rc.bootstrap(x, "mean", 100_000, rng=1)
    assert result.stderr == pytest.approx(x.std() / 5000**0.5, rel=0.007)
    assert abs(result.bias) < 0.01 * result.stderr


@pytest.mark.parametrize("size", [2, 4, 5])
def test_medians_have_their_exact_distribution(size):
    values = 3.0 ** np.arange(size)
    medians, ways = np.unique(
        np.median(list(itertools.product(values, repeat=size)), axis=1), return_counts=True
    )
    found, counts = np.unique(
        rc.bootstrap(values, "median", 300_000, rng=1).distribution, return_counts=True
    )
    assert found.tolist() == medians.tolist()
    assert stats.chisquare(counts, ways * 300_000 / size**size).pvalue > 0.001


@pytest.mark.parametrize("statistic", ["median", np.median])
def test_bca_works_for_the_median_of_counts(statistic):
    counts = np.random.default_rng(3).poisson(4, 41)
    with pytest.warns(Warning):  # noqa: PT030
        assert np.isnan(
            stats.bootstrap((counts,), np.median, random_state=1).confidence_interval.low
        )
    result = rc.bootstrap(counts, statistic, rng=1)
    resampled = reference.bootstrap(counts.tolist(), statistics.median, 4000, random.Random(1))
    assert result.interval == reference.bca_interval(counts.tolist(), statistics.median, resampled)
    assert result.interval.low < result.interval.high


@pytest.mark.parametrize("statistic", ["mean", np.mean])
def test_ties_that_differ_by_rounding_do_not_bias_bca(statistic):
    counts = [0, 1, 1, 2, 3, 3, 7]
    result = rc.bootstrap(np.array(counts) / 10 + 1000, statistic, rng=1)
    whole = np.rint((result.distribution - 1000) * 70) / 7
    expected = reference.bca_interval(counts, statistics.fmean, whole.tolist())
    np.testing.assert_allclose((np.array(result.interval) - 1000) * 10, expected)


def test_intervals_cover_the_truth():
    samples = np.random.default_rng(1).exponential(size=(2000, 60))
    for name, truth in ("mean", 1), ("median", np.log(2)):
        low, high = rc.bootstrap(samples, name, 1999, axis=1, rng=1).interval
        assert 0.925 < np.mean((low < truth) & (truth < high)) < 0.965


def test_a_large_sample_is_jackknifed_in_parts():
    x = np.random.default_rng(1).lognormal(0, 2, 12_000)
    calls = []

    def mean(values):
        calls.append(len(values))
        return values.mean()

    ours = rc.bootstrap(x, mean, 500, rng=1)
    assert len(calls) == 1 + 500 + 10_000
    influence = x - x.mean()
    skew = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    shift = stats.norm.ppf(np.mean(ours.distribution < x.mean()))
    z = shift + stats.norm.ppf([0.025, 0.975])
    expected = np.quantile(ours.distribution, stats.norm.cdf(shift + z / (1 - skew * z)))
    assert ours.interval == pytest.approx(expected, abs=0.02 * ours.stderr)


def test_constant_data_has_a_point_for_its_interval():
    for statistic in ("mean", "median", np.mean):
        result = rc.bootstrap([0.1] * 7, statistic, rng=1)
        assert result.interval == (result.statistic, result.statistic)
        assert result.stderr == 0


def test_an_outlier_does_not_cost_the_other_resamples_their_precision():
    variances = rc.bootstrap([1, 2, 3, 4, 1e12], "variance", rng=1).distribution
    small = variances[variances < 100]
    np.testing.assert_allclose(small * 10, np.rint(small * 10), atol=1e-9)
    assert small.max() == pytest.approx(2.7)


def test_constant_resamples_have_no_correlation_and_are_left_out():
    result = rc.bootstrap(
        ([0.1, 0.2, 0.7, 0.4], [0.3, 0.1, 0.9, 0.7]), "correlation", 64_000, rng=1
    )
    assert result.n_undefined == pytest.approx(64_000 * 4 / 4**4, abs=100)
    assert -1 <= result.interval.low < result.interval.high <= 1
    assert "constant resamples were left out" in repr(result)


@pytest.mark.parametrize("statistic", ["mean", "median", "variance", "t", np.std])
def test_each_gene_gets_the_interval_of_its_own_bootstrap(statistic, simd_target):
    genes = np.random.default_rng(1).gamma(2, size=(60, 13))
    result = rc.bootstrap(genes.T, statistic, axis=0, rng=1)
    for row in (0, 31, 59):
        single = rc.bootstrap(genes[row], statistic, rng=1)
        assert (result.interval.low[row], result.interval.high[row]) == pytest.approx(
            single.interval
        )


def test_results_keep_gene_names_print_pickle_and_plot():
    table = pd.DataFrame([X, np.zeros(40), Y], ["a", "silent", "c"])
    result = pickle.loads(pickle.dumps(rc.bootstrap((table, X + Y), "correlation", axis=1, rng=1)))
    assert result.to_frame()["low"].isna().to_dict() == {"a": False, "silent": True, "c": False}
    assert "undefined for 1" in repr(result)
    assert result.plot().get_ylabel() == "correlation"
    single = rc.bootstrap(X, rng=1)
    assert f"95% BCa interval: {single.interval.low:.6g} to" in repr(single)
    assert single.plot().get_xlabel() == "median"


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, np.nan],), {}, r"x\[1\] is nan"),
        (([],), {}, "x is empty"),
        (([1],), {}, "at least 2 values"),
        ((np.ones((2, 2)),), {}, "give axis=1"),
        ((X, Y), {}, "as a tuple"),
        ((X, "correlation"), {}, "need two samples"),
        (((X, Y[1:]), "correlation"), {}, "40 and 39 values"),
        (((X, Y), stats.pearsonr), {}, "give paired=True"),
        ((X * 1e-170,), {}, "rescale it"),
        (([1, 1], "t"), {}, "does not vary"),
        (([1, 2], "t"), {}, "too few distinct values"),
        ((X, lambda x: np.nan), {}, "NaN for the data"),
        ((X, lambda x: np.nan if x[0] == X[1] else 1.0), {}, "NaN or infinite for"),
        ((X, lambda x: len(set(x))), {}, "method='percentile'"),
        ((X,), {"level": 95}, "between 0 and 1"),
        ((X,), {"method": "basic"}, "'bca', 'percentile'"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.bootstrap(*arguments, **options, rng=1)
