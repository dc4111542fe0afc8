"""Tests, tables, plots, pickles and bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

import randcore as rc

COUNTS = [0, 3, 1, 9, 0, 2, 14, 1]
GENES = pd.DataFrame(
    [[12, 25, 9, 41], [3, 30, 22, 5], [0, 0, 0, 0]], ["pho4", "$x^$", "off"], list("abcd")
)


@pytest.mark.parametrize(
    ("data", "family", "options", "message"),
    [
        ([1, np.nan], "normal", {}, r"data\[1\] is nan"),
        ([1, np.inf], "poisson", {}, r"data\[1\] is inf"),
        ([], "gamma", {}, "empty"),
        ([], "categorical", {}, "empty"),
        ("HTth", "bernoulli", {"mask_lowercase": True}, "for the family 'categorical'"),
        ("", "bernoulli", {}, "empty"),
        ([1, 2], "gamma", {"weights": [0, 0]}, "weight of 0"),
        ([1, 0], "gamma", {}, r"data\[1\] is 0.0, but data must be positive"),
        ([0.5, 1], "beta", {}, "strictly between 0 and 1"),
        ([0, 2], "bernoulli", {}, "0 or 1"),
        ("HTX", "bernoulli", {}, r"data\[2\] is X"),
        ([0, 2], "geometric", {}, "at least 1"),
        ([1, -1], "poisson", {}, "not negative"),
        ([1, 2.5], "negative_binomial", {}, "whole numbers.*raw counts"),
        ([3, 11], "binomial", {"trials": 10}, "at most trials"),
        ([0], "binomial", {"trials": 0}, "no trials"),
        ([3], "binomial", {}, "needs trials"),
        *[
            ([0.1] * 3, family, {}, "constant")
            for family in ["normal", "lognormal", "gamma", "weibull", "beta", "student_t"]
        ],
        ([1, 1e200], "normal", {}, "rescale"),
        ([1, 2], "gama", {}, "family is 'gama'.*'gamma'"),
        ([[1, 2], [3, 4]], "normal", {}, "give axis=1"),
        ([1, 2], "normal", {"axis": 1}, "axis is 1"),
        ([1, 2], "normal", {"weights": [1, -1]}, r"weights\[1\] is -1"),
        ([1, 2], "normal", {"weights": [1, 1, 1]}, "weights has shape"),
        ([1, 2], "normal", {"exposure": [1, 2]}, "exposure is for"),
        ([1, 2], "poisson", {"exposure": [1, 0]}, r"exposure\[1\] is 0"),
        ([1, 2], "normal", {"fixed": {"sd": 1}}, "'sd' is not one of the parameters"),
        ([1, 2], "normal", {"fixed": {"sigma": 0}}, "between 0 and inf"),
        (["a", None], "categorical", {}, r"data\[1\] is None"),
        ("ACGT", "categorical", {"fixed": {"p": [0.5] * 4}}, "shares of 1"),
    ],
)
def test_bad_input_names_its_cause(data, family, options, message):
    with pytest.raises(ValueError, match=message):
        rc.fit(data, family, **options)


@pytest.mark.parametrize(
    ("data", "family", "fixed"),
    [
        ([0, 0], "exponential", None),
        ([0, 0], "negative_binomial", None),
        ([0, 0], "negative_binomial", {"mean": 1}),
        ([2, 2], "normal", {"mu": 2}),
        ([2, 2], "weibull", {"scale": 2}),
        ([2, 2], "student_t", {"mu": 2}),
    ],
)
def test_a_likelihood_without_a_maximum_is_not_converged(data, family, fixed):
    with pytest.warns(RuntimeWarning, match="did not converge"):
        fit = rc.fit(data, family, fixed=fixed)
    assert fit.converged is False
    assert "NOT CONVERGED" in repr(fit)


def test_each_kind_of_bad_row_is_marked():
    rows = [[1, 2, 4], [1, 1, 1], [1, -2, 4], [1, np.inf, 4], [1, 2, 4]]
    fit = rc.fit(rows, "gamma", axis=1, weights=[[1]] * 4 + [[0]])
    causes = ["converged", "constant", "positive", "finite", "empty"]
    assert all(cause in text for cause, text in zip(causes, fit.message, strict=True))
    assert fit.params["shape"][0] == approx(stats.gamma.fit(rows[0], floc=0)[0])


@pytest.mark.parametrize(
    "tosses", ["hTh", "101", list("HTH"), pd.Series(list("HTH")), [True, False, True]]
)
def test_tosses_come_in_many_forms(tosses):
    assert rc.fit(tosses, "bernoulli").params == {"p": 2 / 3}


def test_a_silent_gene_with_a_known_dispersion_still_predicts_counts():
    fit = rc.fit([0, 0], "negative_binomial", fixed={"dispersion": 0.1})
    assert fit.at_boundary["mean"]
    assert fit.interval("mean") == approx((0, 10 * np.expm1(stats.chi2.ppf(0.95, 1) / 40)))
    assert fit.predict().interval()[1] > 0


def test_an_interval_for_df_that_meets_the_spike_runs_to_zero():
    assert rc.fit([1, 2, 4, 9], "student_t").interval("df") == (0, np.inf)


def test_an_interval_for_df_stops_short_of_the_spike_if_the_profile_falls_first():
    fit = rc.fit([1, 2, 4, 9, 3], "student_t")
    at_end = rc.fit([1, 2, 4, 9, 3], "student_t", fixed={"df": fit.interval("df")[0]})
    assert fit.likelihood_ratio_test(at_end).p_value == approx(0.05, rel=1e-5)


def test_masked_values_are_left_out():
    assert rc.fit(np.ma.masked_equal([1, 3, -99], -99), "normal").params == {"mu": 2, "sigma": 1}


def test_a_result_keeps_its_own_copy_of_the_data():
    data = np.array(COUNTS, float)
    fit = rc.fit(data, "negative_binomial")
    before = fit.interval("mean")
    data[:] = 1
    assert fit.interval("mean") == before


def test_frames_keep_their_labels_and_exposures_are_matched_by_label():
    depth = pd.Series([4, 1, 2, 1], list("dcba"))
    frame = rc.fit(GENES, "negative_binomial", axis=1, exposure=depth).to_frame()
    assert frame.index.equals(GENES.index)
    assert frame.loc["pho4", "mean"] == approx(87 / 8)
    assert frame.loc["pho4", "dispersion"] == 0
    assert "all counts are 0" in frame.loc["off", "message"]
    with pytest.raises(ValueError, match="different labels"):
        rc.fit(GENES, "poisson", axis=1, exposure=depth.rename({"a": "z"}))


def test_ratio_tests_match_their_formulas():
    dispersed, poisson = rc.fit(COUNTS, "negative_binomial"), rc.fit(COUNTS, "poisson")
    test = dispersed.likelihood_ratio_test(poisson)
    assert test.p_value == approx(stats.chi2.sf(test.statistic, 1) / 2)
    counts = [315, 108, 101, 32]
    peas = {"data": list("abcd"), "family": "categorical", "weights": counts}
    ratios = np.array([9, 3, 3, 1]) / 16
    test = rc.fit(**peas).likelihood_ratio_test(rc.fit(**peas, fixed={"p": ratios}))
    expected = stats.power_divergence(counts, 556 * ratios, lambda_="log-likelihood")
    assert (test.statistic, test.p_value) == approx(tuple(expected))


@pytest.mark.parametrize(
    ("nested", "message"),
    [
        (([1, 2, 5], "weibull"), "must have fewer"),
        (([1, 2, 5], "poisson"), "no special case"),
        (([1, 2, 6], "exponential"), "same data"),
    ],
)
def test_fits_that_are_not_nested_are_refused(nested, message):
    with pytest.raises(ValueError, match=message):
        rc.fit([1, 2, 5], "gamma").likelihood_ratio_test(rc.fit(*nested))


def test_labels_in_a_matrix_share_their_categories():
    rows = [["sun", "rain", "sun"], ["fog", "fog", "sun"], ["sun", None, "sun"]]
    fit = rc.fit(rows, "categorical", axis=1)
    assert fit.categories == ["fog", "rain", "sun"]
    assert fit.params["p"][:2] * 3 == approx(np.array([[0, 1, 2], [2, 0, 1]]))
    assert "missing label" in fit.message[2]
    assert set(fit.sample(50, rng=1)[1]) == {"fog", "sun"}
    assert fit.interval("p")[1].shape == fit.predict(trials=9).interval()[1].shape == (3, 3)


def test_new_counts_need_an_exposure_if_the_data_had_several():
    fit = rc.fit([10, 20], "poisson", exposure=[1, 2])
    assert fit.predict(exposure=5).mean == 50
    assert fit.sample(10_000, rng=1, exposure=5).mean() == approx(50, abs=0.25)
    with pytest.raises(ValueError, match="give exposure="):
        fit.predict()


@pytest.mark.parametrize("family", ["negative_binomial", "poisson", "student_t", "categorical"])
def test_results_pickle_print_and_plot(family):
    for fit, row in [(rc.fit(COUNTS, family), None), (rc.fit(GENES, family, axis=1), "$x^$")]:
        copy = pickle.loads(pickle.dumps(fit))
        assert repr(copy) == repr(fit)
        np.testing.assert_equal(copy.interval(fit.names[0]), fit.interval(fit.names[0]))
        assert repr(pickle.loads(pickle.dumps(fit.predict()))) == repr(fit.predict())
        histogram = np.ravel(copy.plot(row=row))[0]
        histogram.figure.canvas.draw()
        assert sum(bar.get_height() * bar.get_width() for bar in histogram.patches) == approx(
            0.8 if family == "categorical" else 1
        )


def test_a_missing_value_in_a_nullable_column_marks_only_its_row():
    fit = rc.fit(GENES.astype("Int64").mask(GENES == 30), "poisson", axis=1)
    assert fit.params["rate"] == approx([21.75, np.nan, 0], nan_ok=True)


def test_exposures_that_do_not_suit_a_sample_are_named():
    with pytest.raises(ValueError, match=r"exposure has shape \(4,\)"):
        rc.fit(GENES, "poisson", axis=1).sample(exposure=[1, 2, 1, 4])


def test_a_result_cannot_be_changed_through_what_it_returns():
    with pytest.raises(ValueError, match="read-only"):
        rc.fit(GENES, "poisson", axis=1).n_observations[0] = 1
    fit = rc.fit(["a", "b", "b"], "categorical")
    fit.categories.reverse()
    assert fit.categories == ["a", "b"]


def test_a_cauchy_prediction_has_no_mean():
    assert np.isnan(rc.fit(COUNTS, "student_t", fixed={"df": 1}).predict().mean)


def test_shallow_samples_can_outvote_a_deep_one():
    counts, depth = np.repeat([[4, 1, 0], [84.227, 0.06, 0.284]], [2, 3, 2], axis=1)
    means, sizes = np.geomspace(0.01, 100, 50)[:, None, None], np.geomspace(0.1, 10, 50)[:, None]
    grid = stats.nbinom.logpmf(counts, sizes, sizes / (sizes + means * depth)).sum(axis=-1)
    fit = rc.fit(counts, "negative_binomial", exposure=depth)
    assert grid.max() <= fit.log_likelihood < grid.max() + 0.02


def test_a_t_interval_follows_the_peak_of_the_estimate():
    values = [68, 3.9, 7.8, 0.69, 0.013, 56, 0.037, -2.1, -0.82, -160_000]
    fit = rc.fit(values * 4, "student_t")
    sigma = fit.params["sigma"]
    assert fit.interval("sigma")[1] > sigma + fit.stderr["sigma"]


def test_a_t_fit_at_the_estimated_sigma_finds_the_same_peak():
    values = [68, 3.9, 7.8, 0.69, 0.013, 56, 0.037, -2.1, -0.82, -160_000]
    fit = rc.fit(values, "student_t")
    held = rc.fit(values, "student_t", fixed={"sigma": fit.params["sigma"]})
    assert held.params == approx(fit.params)


@pytest.mark.parametrize(
    ("data", "family", "name", "function"),
    [
        ([4, 5, 5, 6], "negative_binomial", "dispersion", np.reciprocal),
        ([1000, 1010, 990, 1020] * 9, "negative_binomial", "dispersion", lambda a: 1 / a),
        ([1000, 1010, 990, 1020] * 9, "negative_binomial", "dispersion", np.sqrt),
        ([1] * 20, "bernoulli", "p", lambda p: p / (1 - p)),
        ([0] * 2000, "bernoulli", "p", np.log),
        ([0], "poisson", "rate", np.log),
        (np.linspace(-1, 1, 30), "student_t", "df", np.reciprocal),
        (np.linspace(-1, 1, 30), "student_t", "df", np.log),
    ],
)
def test_a_function_of_an_estimate_on_a_boundary_maps_its_interval(data, family, name, function):
    found = rc.fit(data, family)
    with np.errstate(all="ignore"):
        expected = np.sort(function(np.array(found.interval(name))))
    assert found.interval(lambda params: function(params[name])) == approx(expected, 1e-4, 1e-7)
