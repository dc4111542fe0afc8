"""Estimates, errors and intervals of the named families."""

import json
from pathlib import Path

import mpmath
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import optimize, stats

import randcore as rc
from randcore import _core
from randcore.likelihood import _sample
from randcore.likelihood._base import Parameter
from randcore.likelihood._families import FAMILIES, _iterative
from randcore.reference import likelihood as reference

R_ANSWERS = json.loads((Path(__file__).parent / "r_answers.json").read_text())
# The true parameters, and SciPy's version of the family.
CASES = {
    "bernoulli": ({"p": 0.3}, stats.bernoulli),
    "geometric": ({"p": 0.3}, stats.geom),
    "poisson": ({"rate": 3.0}, stats.poisson),
    "exponential": ({"rate": 2.0}, lambda rate: stats.expon(scale=1 / rate)),
    "normal": ({"mu": 7.0, "sigma": 5.0}, stats.norm),
    "lognormal": ({"mu": 1.0, "sigma": 0.5}, lambda m, s: stats.lognorm(s, scale=np.exp(m))),
    "gamma": ({"shape": 2.5, "scale": 3.0}, lambda k, s: stats.gamma(k, scale=s)),
    "weibull": ({"shape": 1.7, "scale": 3.0}, lambda k, s: stats.weibull_min(k, scale=s)),
    "beta": ({"a": 0.8, "b": 5.0}, stats.beta),
    "student_t": ({"df": 3.0, "mu": 3.0, "sigma": 2.0}, stats.t),
    "negative_binomial": (
        {"mean": 12.0, "dispersion": 0.5},
        lambda m, a: stats.nbinom(1 / a, 1 / (1 + a * m)),
    ),
}
every_family = pytest.mark.parametrize("family", CASES)


def draw(family, size, seed=1):
    truth, law = CASES[family]
    return law(*truth.values()).rvs(size, random_state=seed)


def scipy_height(family, data, values):
    law = CASES[family][1](*values)
    return (law.logpmf if hasattr(law.dist, "logpmf") else law.logpdf)(data).sum()


def estimates(fit):
    return np.array([*fit.params.values()])


def errors(fit):
    return np.array([*fit.stderr.values()])


def test_the_coin_of_the_lecture():
    fit = rc.fit([1] * 7 + [0] * 13, "bernoulli")
    assert fit.params == {"p": 7 / 20}
    assert fit.log_likelihood == approx(-20 * stats.entropy([7, 13]))
    assert fit.stderr["p"] == approx((0.35 * 0.65 / 20) ** 0.5)
    assert (fit.aic, fit.bic) == approx(np.array([2, np.log(20)]) - 2 * fit.log_likelihood)
    assert fit.predict(trials=50).mean == approx(17.5)


def test_no_heads_or_all_heads_leave_a_useful_interval():
    edge = np.exp(-stats.chi2.ppf(0.95, 1) / 2 / 20)  # from 20 ln(1 - p) = -chi^2 / 2
    none, every = rc.fit("T" * 20, "bernoulli"), rc.fit("h" * 20, "bernoulli")
    assert none.interval("p") == approx((0, 1 - edge))
    assert every.interval("p") == approx((edge, 1))
    assert none.at_boundary == every.at_boundary == {"p": True}
    assert none.predict(trials=50).interval() == stats.betabinom(50, 0.5, 20.5).interval(0.95)


def test_the_normal_variance_divides_by_n():
    assert rc.fit([1, 2, 6], "normal").params == approx({"mu": 3, "sigma": (14 / 3) ** 0.5})


@pytest.mark.parametrize("family", [name for name in CASES if hasattr(reference, name)])
def test_closed_forms_equal_the_reference(family, simd_target):
    data = draw(family, 37)
    fit, expected = rc.fit(data, family), getattr(reference, family)(data.tolist())
    assert fit.params == approx(expected.params, rel=1e-13)
    assert fit.stderr == approx(expected.stderr, rel=1e-13)
    assert fit.log_likelihood == approx(expected.log_likelihood, rel=1e-13)


@pytest.mark.parametrize("last", [1, 2**16 - 1, 2**16])
def test_long_arrays_of_counts_equal_the_reference(last, simd_target):
    counts = np.append(draw("geometric", 1002), last)
    for fit, expected in [
        (rc.fit(counts, "poisson"), reference.poisson(counts.tolist())),
        (rc.fit(counts, "geometric"), reference.geometric(counts.tolist())),
        (
            rc.fit(counts, "binomial", trials=2**16),
            reference.binomial(counts.tolist(), [2**16] * 1003),
        ),
    ]:
        assert (fit.params, fit.log_likelihood) == (
            expected.params,
            approx(expected.log_likelihood),
        )
    odd = counts % 2 == 1
    assert rc.fit(odd, "poisson").aic == approx(rc.fit(odd.tolist(), "poisson").aic)
    with pytest.raises(ValueError, match=r"data\[1003\] is -1"):
        rc.fit(np.append(counts, -1), "poisson")


def test_trials_exposures_and_letters_equal_the_reference():
    counts, sizes = [3, 0, 40, 0], [10, 4, 55, 0]
    for fit, expected in [
        (rc.fit(counts, "binomial", trials=sizes), reference.binomial(counts, sizes)),
        (rc.fit([3, 0], "poisson", exposure=[2, 0.5]), reference.poisson([3, 0], [2, 0.5])),
    ]:
        assert (fit.params, fit.stderr) == (approx(expected.params), approx(expected.stderr))
        assert fit.log_likelihood == approx(expected.log_likelihood)
    fit, expected = rc.fit("acgGTN-AUA", "categorical"), reference.categorical("ACGGTATA")
    assert dict(zip(fit.categories, fit.params["p"], strict=True)) == approx(expected.params)
    assert dict(zip(fit.categories, fit.stderr["p"], strict=True)) == approx(expected.stderr)
    assert (fit.log_likelihood, fit.n_params) == (approx(expected.log_likelihood), 3)
    assert fit.covariance == approx(stats.multinomial(8, fit.params["p"]).cov() / 64)
    assert fit.interval("p[A]") == approx(rc.fit(3, "binomial", trials=8).interval("p"))


@pytest.mark.parametrize("answer", R_ANSWERS, ids=lambda a: f"{a['family']}-{len(a['data'])}")
def test_agrees_with_r_or_has_the_higher_likelihood(answer):
    # R's geometric counts failures, and its rate and size are our reciprocals.
    fit = rc.fit(np.add(answer["data"], answer["family"] == "geometric"), answer["family"])
    ours = {"prob": "p", "lambda": "rate", "shape1": "a", "shape2": "b", "size": "dispersion"}
    ours |= dict.fromkeys(["m", "mean", "meanlog"], "mu") | {"mu": "mean"}
    ours |= dict.fromkeys(["s", "sd", "sdlog"], "sigma")
    ours |= {"rate": "scale"} if fit.family == "gamma" else {}
    assert fit.log_likelihood >= answer["log_likelihood"] - 1e-10
    for name, value, error in zip(*map(answer.get, ["names", "estimates", "errors"]), strict=True):
        name = ours.get(name, name)
        if name == "dispersion" or (fit.family, name) == ("gamma", "scale"):
            value, error = 1 / value, error / value**2
        assert fit.params[name] == approx(value, abs=0.01 * error)
        assert fit.stderr[name] == approx(error, rel=3e-3)


@every_family
def test_covariance_inverts_the_curvature_of_scipys_density(family, simd_target):
    data = draw(family, 203)
    fit = rc.fit(data, family)
    steps = np.diag(0.01 * errors(fit))

    def height(step):
        return scipy_height(family, data, estimates(fit) + step)

    assert fit.log_likelihood == approx(height(0), rel=1e-12)
    assert max(abs(height(step) - height(-step)) for step in steps) < 2e-6
    bends = [
        [height(a - b) + height(b - a) - height(a + b) - height(-a - b) for a in steps]
        for b in steps
    ]
    scaled = fit.covariance / np.outer(errors(fit), errors(fit))
    assert scaled == approx(np.linalg.inv(np.divide(bends, 4e-4)), abs=1e-3)


@pytest.mark.parametrize("family", ["gamma", "student_t", "negative_binomial"])
def test_an_interval_ends_where_the_profile_has_fallen_by_half_chi_squared(family):
    data = draw(family, 80)
    fit = rc.fit(data, family)
    for end in fit.interval(fit.names[0], 0.9):
        best = optimize.minimize(
            lambda rest, end=end: -scipy_height(family, data, [end, *rest]), estimates(fit)[1:]
        )
        assert 2 * (fit.log_likelihood + best.fun) == approx(stats.chi2.ppf(0.9, 1), abs=1e-4)


@every_family
def test_intervals_cover_95_percent(family):
    fit = rc.fit(draw(family, (2000, 100)), family, axis=1)
    assert fit.converged.all()
    for name, truth in CASES[family][0].items():
        low, high = fit.interval(name)
        assert np.mean((low <= truth) & (truth <= high)) == approx(0.95, abs=0.016)


@pytest.mark.parametrize("family", [name for name in CASES if name != "bernoulli"])
def test_predictions_from_small_samples_cover_95_percent(family):
    truth, law = CASES[family]
    law, rows = law(*truth.values()), 60 if family == "student_t" else 300
    low, high = rc.fit(draw(family, (rows, 15)), family, axis=1).predict().interval()
    whole = hasattr(law.dist, "pmf")
    coverage = np.nanmean(law.cdf(high) - law.cdf(low - whole))
    assert 0.93 < coverage < (0.99 if whole else 0.96)


def test_predictions_match_the_textbook():
    x = draw("normal", 8)
    expected = stats.t(7, x.mean(), x.std(ddof=1) * (9 / 8) ** 0.5).interval(0.9)
    assert rc.fit(x, "normal").predict().interval(0.9) == approx(expected)
    coin = rc.fit(30, "binomial", trials=100)
    for trials in (1, 10, 100, 3000):
        exact = stats.betabinom(trials, 30.5, 70.5).interval(0.95)
        assert coin.predict(trials=trials).interval() == exact
    shares = np.divide(coin.predict(trials=10**9).interval(), 1e9)
    assert shares == approx(stats.beta(30.5, 70.5).interval(0.95), rel=1e-5)


@every_family
def test_weights_are_frequencies(family, simd_target):
    data, weights = draw(family, 61).astype(float), np.arange(61) % 4
    repeated = rc.fit(np.repeat(data, weights), family)
    fit = rc.fit(np.where(weights, data, np.nan), family, weights=weights)
    assert (fit.params, fit.stderr) == (approx(repeated.params), approx(repeated.stderr, rel=1e-5))
    assert fit.bic == approx(repeated.bic)


@every_family
@pytest.mark.parametrize("axis", [0, 1])
def test_a_matrix_gives_the_fit_of_each_row_and_marks_a_bad_one(family, axis):
    data = draw(family, (4, 50)).astype(float)
    data[2, 7] = np.nan
    fit = rc.fit(data if axis else data.T, family, axis=axis)
    assert fit.converged.tolist() == [True, True, False, True]
    assert "sample[7] is nan" in fit.message[2]
    assert np.isnan([*estimates(fit)[:, 2], *errors(fit)[:, 2], fit.aic[2]]).all()
    alone, name = rc.fit(data[3], family), fit.names[-1]
    assert estimates(fit)[:, 3] == approx(estimates(alone))
    assert fit.covariance[3] == approx(alone.covariance, rel=1e-5, nan_ok=True)
    assert np.array(fit.interval(name))[:, 3] == approx(alone.interval(name))
    assert np.isnan(fit.sample(5, rng=1)).any(axis=1).tolist() == [False, False, True, False]
    assert np.isnan(fit.predict().quantile(0.5)).tolist() == [False, False, True, False]


@every_family
def test_fixed_parameters_stay_and_the_others_are_best(family):
    data, truth = draw(family, 60), CASES[family][0]
    for name, value in truth.items():
        fit = rc.fit(data, family, fixed={name: value})
        assert (fit.params[name], fit.stderr[name], fit.n_params) == (value, 0, len(truth) - 1)
        assert fit.log_likelihood == approx(scipy_height(family, data, estimates(fit)))
        for step in [*np.diag(errors(fit) / 100), *np.diag(-errors(fit) / 100)]:
            assert scipy_height(family, data, estimates(fit) + step) < fit.log_likelihood + 1e-9


@every_family
def test_samples_follow_the_fitted_distribution(family):
    fit = rc.fit(draw(family, 100), family)
    again = rc.fit(fit.sample(40_000, rng=1), family)
    assert (abs(estimates(again) - estimates(fit)) < 3.5 * errors(again)).all()


@pytest.mark.parametrize("family", ["normal", "student_t"])
def test_shifting_moves_only_mu(family):
    data = draw(family, 100)
    fit, shifted = rc.fit(data, family), rc.fit(data + 1e6, family)
    assert shifted.params | {"mu": shifted.params["mu"] - 1e6} == approx(fit.params, rel=1e-8)
    assert np.subtract(shifted.interval("mu"), 1e6) == approx(fit.interval("mu"))


@pytest.mark.parametrize("factor", [1e-9, 1e9, 1e-90])
@pytest.mark.parametrize("family", ["normal", "student_t", "gamma", "weibull", "exponential"])
def test_scaling_moves_only_the_scales(family, factor):
    data = draw(family, 100)
    fit, scaled = rc.fit(data, family), rc.fit(data * factor, family)
    units = [{"df": 1, "shape": 1, "rate": 1 / factor}.get(name, factor) for name in fit.names]
    assert estimates(scaled) / units == approx(estimates(fit), rel=1e-9)
    assert errors(scaled) / units == approx(errors(fit), rel=1e-5)
    last = fit.names[-1]
    assert np.divide(scaled.interval(last), units[-1]) == approx(fit.interval(last))


def test_extreme_shapes_reach_their_limits(simd_target):
    x = draw("gamma", 100)
    assert rc.fit(x + 1e6, "gamma").params["shape"] == approx(1e12 / x.var(), rel=1e-4)
    gumbel = stats.gumbel_l.fit(x)[1]
    assert rc.fit(x + 1e6, "weibull").params["shape"] == approx(1e6 / gumbel, rel=1e-4)
    shape, scale = estimates(rc.fit(x, "gamma"))
    assert estimates(rc.fit(x * 1e-9, "beta")) == approx([shape, 1e9 / scale])
    tiny = np.append(x, 5e-324)
    assert rc.fit(tiny, "gamma").params["shape"] == approx(stats.gamma.fit(tiny, floc=0)[0])


@pytest.mark.parametrize("dispersion", [1e-12, 1e-4, 0.1, 0.13, 30.0])
@pytest.mark.parametrize("mean", [0.01, 6.0, 1e9])
def test_negative_binomial_derivatives_match_exact_arithmetic(mean, dispersion, simd_target):
    counts = [0, 1, 7, 8, 300, round(mean)]

    def exact(m, a):
        gamma, log = mpmath.loggamma, mpmath.log
        return sum(
            gamma(y + 1 / a) - gamma(1 / a) + y * log(a * m) - (y + 1 / a) * log(1 + a * m)
            for y in counts
        )

    found = _core.likelihood.derivatives(
        ("negative_binomial", np.array(counts, float), None, None), (mean, dispersion)
    )
    with mpmath.workdps(50):
        orders = [(1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
        expected = [float(mpmath.diff(exact, (mean, dispersion), order)) for order in orders]
    assert found[1:] == approx(expected, rel=1e-9, abs=0)


def test_dispersion_is_zero_exactly_when_the_variance_is_at_most_the_mean():
    counts = np.random.default_rng(1).poisson(np.geomspace(1, 1e6, 3000)[:, None], (3000, 8))
    counts[0], counts[1] = [0, 2] * 4, 5  # a variance equal to the mean, and none
    fit = rc.fit(counts, "negative_binomial", axis=1)
    narrow = counts.var(axis=1) <= counts.mean(axis=1)
    assert fit.converged.all()
    assert np.array_equal(fit.params["dispersion"] == 0, narrow)
    assert np.array_equal(fit.at_boundary["dispersion"], narrow)
    assert fit.params["mean"] == approx(counts.mean(axis=1))
    low, high = fit.interval("dispersion")
    assert (low[narrow] == 0).all()
    assert ((high > 0) & (high < np.inf)).all()


def test_df_is_infinite_for_light_tails():
    data = np.linspace(0, 1, 50)
    fit = rc.fit(data, "student_t")
    assert fit.params == approx({"df": np.inf} | rc.fit(data, "normal").params)
    assert fit.at_boundary == {"df": True, "mu": False, "sigma": False}
    assert 2 < fit.interval("df")[0] < fit.interval("df")[1] == np.inf
    assert np.isfinite(fit.sample(5, rng=1)).all()


@pytest.mark.parametrize("second_mode", [0, 30])
def test_a_long_sample_reaches_the_maximum_of_the_full_search(second_mode):
    data = draw("student_t", 70_000) + second_mode * (np.arange(70_000) % 4 == 0)
    as_matrix = rc.fit(data[None], "student_t", axis=1)
    assert estimates(rc.fit(data, "student_t")) == approx(estimates(as_matrix)[:, 0])


def test_student_t_never_reports_the_spike():
    data = np.random.default_rng(1).standard_t(3, (500, 12)).round(1)
    fit = rc.fit(data, "student_t", axis=1)
    assert fit.converged.mean() > 0.99
    assert np.nanmin(fit.params["sigma"]) > 0.01
    assert not (fit.log_likelihood < rc.fit(data, "normal", axis=1).log_likelihood - 1e-9).any()
    with pytest.warns(RuntimeWarning, match="sigma goes to 0"):
        tied = rc.fit([0] * 20 + [1, -1, 5], "student_t")
    assert not tied.converged
    assert np.isnan(estimates(tied)).all()


def test_exposure_removes_the_dispersion_that_depth_adds():
    rng = np.random.default_rng(1)
    depth = rng.uniform(0.3, 3, 40)
    counts = rng.poisson(rng.uniform(20, 200, (2000, 1)) * depth)
    assert np.median(rc.fit(counts, "negative_binomial", axis=1).params["dispersion"]) > 0.1
    fit = rc.fit(counts, "negative_binomial", axis=1, exposure=depth)
    assert np.median(fit.params["dispersion"]) == 0
    test = fit.likelihood_ratio_test(rc.fit(counts, "poisson", axis=1, exposure=depth))
    assert 0.015 < np.mean(test.p_value < 0.05) < 0.06


def test_very_uneven_exposures_still_give_the_highest_maximum():
    rng = np.random.default_rng(1)
    depth = rng.lognormal(0, 2.5, (2000, 6))
    counts = rng.poisson(5 * depth * rng.gamma(2, 0.5, depth.shape))
    options = {"family": "negative_binomial", "axis": 1, "exposure": depth}
    fit = rc.fit(counts, **options)
    assert np.array_equal(fit.converged, counts.any(axis=1))
    for dispersion in [0, *np.geomspace(1e-4, 30, 25)]:
        held = rc.fit(counts, **options, fixed={"dispersion": dispersion})
        assert held.converged.all()
        assert not (held.log_likelihood > fit.log_likelihood + 1e-8).any()


def test_a_new_family_needs_only_derivatives_and_a_start():
    class Rayleigh(_iterative.Iterative):
        name, parameters, support = "rayleigh", (Parameter("sigma"),), _sample.POSITIVE
        distribution = None

        def starts(self, fixed):
            return [(1e-3,)]

        def derivatives(self, s):
            n, q = self.sample.count, self.sample.sum(self.sample.values**2) / s**2
            return -2 * n * np.log(s) - q / 2, (q - 2 * n) / s, (2 * n - 3 * q) / s**2

    try:
        assert rc.fit([30, 40], "rayleigh").params == approx({"sigma": 25})
    finally:
        del FAMILIES[Rayleigh.name]


def test_masked_letters_are_not_counted():
    fit = rc.fit(["AAcc", "gGTt"], "categorical", mask_lowercase=True)
    assert fit.params["p"].tolist() == [0.5, 0, 0.25, 0.25]
