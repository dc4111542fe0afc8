"""Generalised linear models."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy import optimize, special, stats

import randcore as rc

R = json.loads((Path(__file__).parent / "r_regressions.json").read_text())
DATA = pd.DataFrame(R["data"])
DESIGN = DATA[["year", "site"]]
MATRIX = np.c_[np.ones(45), DATA.year - 2010, DATA.site == "fen", DATA.site == "moor"]
SIZE = DATA["size"].to_numpy()
# Each family's sizes, and its log-density at a predictor and its own parameter.
FAMILIES = {
    "normal": ({}, stats.norm.logpdf),
    "bernoulli": ({}, lambda y, eta: stats.bernoulli.logpmf(y, special.expit(eta))),
    "binomial": ({"trials": SIZE}, lambda y, eta: stats.binom.logpmf(y, SIZE, special.expit(eta))),
    "poisson": ({"exposure": SIZE}, lambda y, eta: stats.poisson.logpmf(y, SIZE * np.exp(eta))),
    "gamma": ({}, lambda y, eta, k: stats.gamma.logpdf(y, k, scale=np.exp(eta) / k)),
    "negative_binomial": (
        {"exposure": SIZE},
        lambda y, eta, a: stats.nbinom.logpmf(y, 1 / a, 1 / (1 + a * SIZE * np.exp(eta))),
    ),
}
GROUPS = {"group": list("aaabbbccc")}


def fitted(family, design=DESIGN, **options):
    return rc.regress(DATA[family], design, family, **FAMILIES[family][0], **options)


@pytest.mark.parametrize("family", FAMILIES)
def test_estimates_equal_those_of_glm_and_glm_nb(family, simd_target):
    fit, r = fitted(family, weights=DATA.w), R[family]
    assert fit.names[:4] == ["intercept", "year", "site[fen]", "site[moor]"]
    values, errors = list(fit.params.values()), np.array(list(fit.stderr.values()))
    assert values == approx(r["coefficients"] + [r["extra"]] * (r["extra"] > 0), rel=1e-7)
    if family in ("normal", "bernoulli", "binomial", "poisson"):  # Elsewhere R's is the expected.
        assert errors[:4] / (r["extra"] or 1) == approx(r["errors"], rel=1e-6)
    if family not in ("normal", "gamma"):  # Elsewhere R's weights are precisions.
        assert fit.log_likelihood == approx(r["log_likelihood"], rel=1e-10)


@pytest.mark.parametrize("family", FAMILIES)
def test_covariance_and_intervals_equal_those_of_scipys_density(family):
    fit, y = fitted(family, MATRIX), DATA[family].to_numpy()
    own = rc.maximize_likelihood(
        lambda coefficients, **rest: FAMILIES[family][1](y, MATRIX @ coefficients, *rest.values()),
        fit.params,
        n_restarts=0,
    )
    assert fit.bic == approx(own.bic, rel=1e-10)
    assert fit.covariance == approx(own.covariance, rel=1e-4, abs=1e-6)
    for name in ("coefficients[2]", fit.names[-1]):
        assert fit.interval(name) == approx(own.interval(name), rel=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_row_of_a_matrix_equals_its_own_fit(family):
    one, sizes = fitted(family), FAMILIES[family][0]
    rows = one.sample(7, rng=1).astype(float)
    rows[3, 5] = np.nan
    many = rc.regress(rows.T, DESIGN, family, axis=0, **sizes)
    assert many.converged.tolist() == [row != 3 for row in range(7)]
    alone = rc.regress(rows[6], DESIGN, family, **sizes)
    assert many.covariance[6] == approx(alone.covariance, rel=1e-6, abs=1e-12)
    assert many.log_likelihood[6] == approx(alone.log_likelihood)
    assert np.array(many.interval("year"))[:, 6] == approx(alone.interval("year"), rel=1e-6)
    assert many.predict().interval()[1][6] == approx(alone.predict().interval()[1])
    assert many.sample(2, rng=1).shape == (7, 2, 45)
    copy = pickle.loads(pickle.dumps(many))
    assert repr(copy) == repr(many)
    np.testing.assert_equal(copy.interval("site[fen]"), many.interval("site[fen]"))
    assert len(copy.plot(row=6)[0].lines[1].get_xdata()) == 45


def test_a_normal_test_and_prediction_match_least_squares():
    y = DATA.normal.to_numpy()
    full, small = (np.linalg.lstsq(x, y)[1][0] for x in (MATRIX, MATRIX[:, :2]))
    test = fitted("normal").likelihood_ratio_test(fitted("normal", DATA[["year"]]))
    assert (test.statistic, test.df) == approx((45 * np.log(small / full), 2))
    new = np.array([1, 30, 1, 0])
    spread = (full / 41 * (1 + new @ np.linalg.solve(MATRIX.T @ MATRIX, new))) ** 0.5
    expected = stats.t.interval(0.95, 41, new @ np.linalg.lstsq(MATRIX, y)[0], spread)
    found = fitted("normal").predict({"year": [2040], "site": ["fen"]}).interval()
    assert np.ravel(found) == approx(expected)


def test_fixing_a_coefficient_is_dropping_its_column_or_reaching_the_intervals_end():
    full = fitted("negative_binomial")
    held = fitted("negative_binomial", fixed={"year": 0})
    assert held.aic == approx(fitted("negative_binomial", DATA[["site"]]).aic)
    at_end = fitted("negative_binomial", fixed={"year": full.interval("year")[1]})
    assert full.likelihood_ratio_test(at_end).p_value == approx(0.05, rel=1e-5)
    ratio = full.interval(lambda params: np.exp(10 * params["year"]))
    assert ratio == approx(np.exp(10 * np.array(full.interval("year"))), rel=1e-5)


def test_poisson_is_on_the_boundary_of_the_negative_binomial():
    spread = rc.regress(DATA.poisson, DESIGN, "negative_binomial", exposure=SIZE)
    assert spread.likelihood_ratio_test(fitted("poisson")).boundary


def test_designs_that_are_not_nested_are_refused():
    with pytest.raises(ValueError, match="no special case"):
        fitted("poisson", DATA[["site"]]).likelihood_ratio_test(fitted("poisson", DATA[["year"]]))


def test_null_genes_have_uniform_p_values_and_scipys_q_values():
    counts = np.random.default_rng(1).poisson(50, (4000, 9)).astype(float)
    counts[0, 0] = np.nan
    full, null = (rc.regress(counts, design, "poisson", axis=1) for design in (GROUPS, {}))
    test = full.likelihood_ratio_test(null)
    assert stats.kstest(test.p_value[1:], "uniform").pvalue > 0.01
    assert test.to_frame().q_value[1:].tolist() == approx(
        stats.false_discovery_control(test.p_value[1:])
    )
    assert np.isnan(test.q_value[0])


def test_the_dispersion_is_never_below_a_grid_search():
    rng = np.random.default_rng(2)
    depth = np.geomspace(0.1, 10, 9)
    means = depth * rng.lognormal(2, 3, (1500, 1))
    counts = rng.poisson(means * rng.gamma(1, 1, means.shape) ** rng.uniform(0, 1.5, (1500, 1)))
    counts = counts[counts.any(axis=1)]

    def heights(**options):
        fit = rc.regress(counts, GROUPS, "negative_binomial", axis=1, exposure=depth, **options)
        return fit.log_likelihood

    grid = [heights(fixed={"dispersion": a}) for a in [0, *np.geomspace(1e-3, 30, 20)]]
    assert (heights() >= np.max(grid, axis=0) - 1e-6).all()


def test_a_cubic_in_calendar_years_keeps_its_digits():
    powers = np.vander(DATA.year, 4, increasing=True)
    centred = np.vander(DATA.year - 2010, 4, increasing=True)
    raw, easy = (fitted("poisson", x).params["coefficients"][3] for x in (powers, centred))
    assert raw == approx(easy, rel=1e-6)


def test_an_aliased_column_is_named_and_left_out():
    with pytest.warns(RuntimeWarning, match="^age is aliased with intercept, year, and") as caught:
        fit = fitted("poisson", DESIGN.assign(age=2030 - DATA.year))
    assert "site" not in str(caught[0].message) + fit.message
    plain = fitted("poisson")
    assert fit.params == approx(plain.params | {"age": np.nan}, nan_ok=True)
    assert (fit.aic, *fit.interval("year")) == approx((plain.aic, *plain.interval("year")))
    assert "undetermined" in repr(fit)


@pytest.mark.parametrize("scale", [1, 10**7])
def test_a_group_without_counts_has_one_infinite_coefficient(scale):
    y = np.array([3, 5, 4, 0, 0, 0, 9, 7, 8]) * scale
    with pytest.warns(RuntimeWarning, match=r"no finite estimate of group\[b\]$"):
        fit = rc.regress(y, GROUPS, "poisson")
    assert list(fit.params.values()) == approx([np.log(4 * scale), -np.inf, np.log(2)])
    assert list(fit.at_boundary.values()) == [False, True, False]
    assert fit.stderr["group[c]"] == approx((1 / 12 / scale + 1 / 24 / scale) ** 0.5, rel=1e-5)
    upper = np.log(np.expm1(stats.chi2.ppf(0.95, 1) / 24 / scale))
    assert fit.interval("group[b]") == approx((-np.inf, upper), rel=1e-4)
    statistic = fit.likelihood_ratio_test(rc.regress(y, {}, "poisson")).statistic
    assert statistic == approx(48 * scale * np.log(2))


def test_complete_separation_names_the_covariate_that_causes_it():
    rng = np.random.default_rng(3)
    design = {"marker": rng.normal(size=500), "noise": rng.normal(size=500)}
    with pytest.warns(RuntimeWarning, match="no finite estimate of .*marker") as caught:
        fit = rc.regress(design["marker"] > 0.5, design, "bernoulli")
    assert "noise" not in str(caught[0].message)
    assert (fit.converged, fit.params["marker"]) == (False, np.inf)
    assert np.isnan(fit.params["noise"])


def test_separation_is_flagged_exactly_where_a_linear_programme_finds_it():
    rng = np.random.default_rng(5)
    x = np.c_[np.ones(12), rng.standard_t(2, (12, 3))]
    rows = rng.random((300, 12)) < special.expit(rng.normal(0, 1, (300, 4)) @ x.T)
    for y, message in zip(rows, rc.regress(rows, x, "bernoulli", axis=1).message, strict=True):
        signed = (2 * y[:, None] - 1) * x
        best = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(12), bounds=(-1, 1))
        assert message.startswith("separation" if best.fun < -1e-7 else "converged")


def test_one_overlapping_pair_is_not_separation():
    x = np.arange(1000.0)
    y = (x >= 500) ^ np.isin(x, [499, 500])
    fit = rc.regress(y, {"x": x}, "bernoulli")
    residuals = y - special.expit(fit.params["intercept"] + fit.params["x"] * x)
    assert fit.converged
    assert residuals @ (x - 499.5) == approx(0, abs=1e-6)


def test_a_group_that_is_missing_from_one_row_costs_it_a_degree_of_freedom():
    rows = np.ma.masked_less([[3, 5, 4, 1, 2, 1, 9, 7, 8], [3, 5, 4, -1, -1, -1, 9, 7, 8]], 0)
    fit = rc.regress(rows, GROUPS, "poisson", axis=1)
    assert fit.message[1].endswith("cannot determine group[b]")
    assert fit.params["group[c]"] == approx([np.log(2)] * 2)
    assert fit.likelihood_ratio_test(rc.regress(rows, {}, "poisson", axis=1)).df.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("column", "reference", "name"),
    [
        (["WT", "snf2"], None, "x[WT]"),
        (["WT", "snf2"], {"x": "WT"}, "x[snf2]"),
        (pd.Categorical(["high", "low"], ["none", "low", "high"]), None, "x[high]"),
        ([10, 9], {"x": 10}, "x[9]"),
    ],
)
def test_the_first_level_is_the_reference(column, reference, name):
    fit = rc.regress([3, 5], pd.DataFrame({"x": column}), "poisson", reference=reference)
    assert fit.names == ["intercept", name]


def test_rows_are_matched_by_label():
    assert fitted("gamma", DESIGN[::-1]).params == approx(fitted("gamma").params)


def test_workers_do_not_change_the_result():
    counts = np.random.default_rng(4).poisson(9, (20_000, 9))
    one, two = (rc.regress(counts, GROUPS, "poisson", axis=1, workers=n) for n in (1, 2))
    np.testing.assert_equal(one.params, two.params)


@pytest.mark.parametrize(
    ("y", "family", "message"),
    [
        ([1, 3, 5, 7], "normal", "fits the values exactly"),
        ([1, 2, 4, 8], "gamma", "fits the values exactly"),
        ([0, 0, 0, 0], "negative_binomial", "all counts are 0"),
    ],
)
def test_data_without_a_spread_are_not_converged(y, family, message):
    with pytest.warns(RuntimeWarning, match=message):
        assert "NOT CONVERGED" in repr(rc.regress(y, {"x": [0, 1, 2, 3]}, family))


@pytest.mark.parametrize(
    ("y", "design", "options", "message"),
    [
        ([1, 2.5, 3], {}, {}, r"y\[1\] is 2.5"),
        ([[1, 2, 3]], {}, {}, "give axis=1"),
        ([1, 2, 3], [1, 2, 3], {}, "must be a matrix"),
        ([1, 2, 3], {"x": [1, 2]}, {}, "design has 2 rows"),
        ([1, 2, 3], {"x": [1, np.nan, 2]}, {}, r"design\['x'\]\[1\] is nan"),
        ([1, 2, 3], {"x": ["a", None, "b"]}, {}, r"design\['x'\]\[1\] is None"),
        ([1, 2, 3], {"x": list("aba")}, {"reference": {"x": "c"}}, "a level of 'x'"),
        ([1, 2, 3], {"intercept": [1, 1, 1]}, {}, "drop or rename"),
        ([1, 2, 3], {}, {"trials": 5}, "trials is for"),
        ([1, 2, 3], np.eye(3), {"fixed": {"coefficients": 0}}, "fix its elements"),
    ],
)
def test_bad_input_names_its_cause(y, design, options, message):
    with pytest.raises(ValueError, match=message):
        rc.regress(y, design, "poisson", **options)


@pytest.mark.parametrize("seed", [1, 28, 35, 65, 103, 134, 379, 392])
def test_complete_separation_makes_infinite_only_the_coefficients_that_it_needs(seed, simd_target):
    rng = np.random.default_rng(seed)
    n = rng.choice([15, 40, 200, 1000])
    matrix = np.c_[np.ones(n), rng.normal(size=n), rng.random((n, 3)) < 0.4]
    y = matrix[:, 1] + seed % 3 * matrix[:, 2] > 0
    matrix = np.c_[matrix, rng.normal(size=(n, seed % 2 * 3))]
    with pytest.warns(RuntimeWarning, match="separation"):
        found = rc.regress(y, matrix, "bernoulli")
    margins = (2 * y - 1)[:, None] * matrix
    for j, estimate in enumerate(found.params["coefficients"]):
        rest = np.delete(margins, j, axis=1)
        without = optimize.linprog(0 * rest[0], -rest, -np.ones(n), bounds=(None, None))
        assert np.isinf(estimate) != without.success
    assert ((found.predict().mean > 0.5) == y).all()


def test_series_in_a_dict_are_matched_by_label():
    named = DATA.rename(lambda n: f"plot{n}")
    design = {"year": named.year, "site": named.site[::-1]}
    expected = rc.regress(DATA.normal, DESIGN)
    assert rc.regress(named.normal.sample(frac=1, random_state=1), design).params == approx(
        expected.params
    )
    for y in (DATA.normal, DATA.normal.to_numpy()):
        assert rc.regress(y, design).params == approx(expected.params)
    assert expected.predict(design).mean == approx(expected.predict().mean)


def test_an_arrow_table_is_a_design():
    table = pytest.importorskip("pyarrow").Table.from_pandas(DESIGN)
    assert fitted("poisson", table).params == approx(fitted("poisson").params)


def test_one_value_in_a_new_design_stands_for_every_row():
    found = fitted("normal")
    expected = found.predict({"year": [2005, 2015], "site": ["fen", "fen"]}).mean
    assert found.predict({"year": [2005, 2015], "site": "fen"}).mean == approx(expected)
    assert found.predict({"year": 2005, "site": "fen"}).mean == approx(expected[:1])


def test_what_the_data_cannot_determine_is_not_predicted():
    y, x = np.array([1.0, 2, 6, 4, 5, 9, 7, 8, 3]), np.arange(9.0)
    with pytest.warns(RuntimeWarning, match="aliased"):
        twice = rc.regress(y, {"x": x, "double": 2 * x})
    new = twice.predict({"x": [0, 20, 1], "double": [0, 40, 5]})
    line = np.polyval(np.polyfit(x, y, 1), [0, 20, np.nan])
    assert new.mean == approx(line, nan_ok=True)
    assert np.isnan(new.interval()[0]).tolist() == [False, False, True]
    rows = rc.regress([y, y, y], GROUPS, axis=1, weights=[x >= 0, x >= 3, x < 6])
    expected = np.array([[3, 6, 6], [np.nan, 6, 6], [3, 6, np.nan]])
    assert rows.predict({"group": list("abc")}).mean == approx(expected, nan_ok=True)


def test_each_row_has_the_errors_of_its_own_weights():
    y, weights = DATA.normal.to_numpy(), np.array([SIZE, SIZE[::-1]])
    rows = rc.regress([y, y], DESIGN, axis=1, weights=weights)
    for row, counts in enumerate(weights):
        repeated = DATA.loc[DATA.index.repeat(counts)]
        alone = rc.regress(repeated.normal, repeated[["year", "site"]])
        assert rows.covariance[row] == approx(alone.covariance)


def test_new_exposures_are_matched_by_label():
    found = fitted("poisson")
    assert found.predict(DESIGN, exposure=DATA["size"][::-1]).mean == approx(found.predict().mean)


def test_an_interval_follows_the_poisson_fit_where_that_is_the_higher_of_two_maxima():
    x = [-1.031, 0.04, -1.361, 0.028, -0.055, 0.899, -0.915, -0.626, 0.333]
    exposure = [0.086, 22.199, 0.497, 0.482, 2.366, 0.961, 0.169, 1.872, 2.352]
    y, design = [0, 7, 8, 2, 36, 4, 2, 2, 51], {"odd": np.arange(9) % 2, "x": x}
    found = rc.regress(y, design, "negative_binomial", exposure=exposure)
    poisson = rc.regress(
        y, design, "poisson", exposure=exposure, fixed={"odd": found.interval("odd")[0]}
    )
    assert found.params["dispersion"] > 0.2
    assert 2 * (found.log_likelihood - poisson.log_likelihood) == approx(stats.chi2.ppf(0.95, 1))
