"""The user's own log-likelihood."""

import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy import exp
from pytest import approx  # noqa: PT013
from scipy import special, stats

import randcore as rc

NIST = {
    "Misra1a": lambda x, b: b[0] * (1 - exp(-b[1] * x)),
    "Chwirut2": lambda x, b: exp(-b[0] * x) / (b[1] + b[2] * x),
    "DanWood": lambda x, b: b[0] * x ** b[1],
    "Gauss1": lambda x, b: (
        b[0] * exp(-b[1] * x)
        + b[2] * exp(-(((x - b[3]) / b[4]) ** 2))
        + b[5] * exp(-(((x - b[6]) / b[7]) ** 2))
    ),
    "Thurber": lambda x, b: np.polyval(b[3::-1], x) / (1 + x * np.polyval(b[:3:-1], x)),
    "Rat43": lambda x, b: b[0] / (1 + exp(b[1] - b[2] * x)) ** (1 / b[3]),
    "MGH09": lambda x, b: b[0] * (x * x + b[1] * x) / (x * x + b[2] * x + b[3]),
    "Eckerle4": lambda x, b: b[0] / b[1] * exp(-(((x - b[2]) / b[1]) ** 2) / 2),
    "Bennett5": lambda x, b: b[0] * (b[1] + x) ** (-1 / b[2]),
    "Lanczos1": lambda x, b: b[::2] @ exp(-b[1::2, None] * x),
}
X = np.random.default_rng(1).gamma(2.5, 3, 60)


def normal_terms(residuals, sigma):
    return -((residuals / sigma) ** 2) / 2 - np.log(sigma) - math.log(2 * math.pi) / 2


def gamma_terms(shape, scale):
    return (shape - 1) * np.log(X / scale) - X / scale - math.lgamma(shape) - math.log(scale)


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("name", NIST)
def test_nist_problems_reach_the_certified_values(name, start, public_data):
    path = public_data / "inference" / "nist" / f"{name}.dat"
    table = np.loadtxt(re.findall(r"^ +b\d+ += (.*)", path.read_text(), re.MULTILINE))
    y, x = np.loadtxt(path, skiprows=60).T
    fit = rc.maximize_likelihood(
        lambda b, sigma: normal_terms(y - NIST[name](x, b), sigma),
        {"b": table[:, start], "sigma": 1.0},
        {"sigma": (0, None)},
    )
    assert fit.converged
    assert fit.params["b"] == approx(table[:, 2], rel=1e-6, abs=0)


@pytest.mark.parametrize("bounds", [None, {"shape": (0, None), "scale": (0, 1e6)}])
def test_equals_the_fit_of_the_same_family(bounds):
    own = rc.maximize_likelihood(gamma_terms, {"shape": 100, "scale": 1e-3}, bounds)
    family = rc.fit(X, "gamma")
    assert own.params == approx(family.params, rel=1e-7)
    assert own.covariance == approx(family.covariance, rel=1e-5)
    assert own.bic == approx(family.bic)
    assert own.interval("shape") == approx(family.interval("shape"), rel=1e-5)
    assert pickle.loads(pickle.dumps(own)).interval("scale") == own.interval("scale")


@pytest.mark.parametrize(("shift", "factor"), [(1e6, 1), (0, 1e-9), (0, 1e9)])
def test_scaling_is_automatic(shift, factor):
    data = X * factor + shift
    fit = rc.maximize_likelihood(
        lambda mu, sigma: normal_terms(data - mu, sigma),
        {"mu": 0, "sigma": 1},
        {"sigma": (0, None)},
    )
    assert (fit.params["mu"] - shift) / factor == approx(X.mean())
    assert fit.params["sigma"] / factor == approx(X.std())
    assert fit.stderr["mu"] / factor == approx(X.std() / 60**0.5, rel=1e-3)


@pytest.mark.parametrize("heads", [0, 20])
def test_a_maximum_on_a_bound_is_reported_as_such(heads):
    def log_likelihood(p):
        assert 0 <= p <= 1
        return heads * math.log(p) + (20 - heads) * math.log(1 - p)

    fit = rc.maximize_likelihood(log_likelihood, {"p": 0.5}, {"p": (0, 1)})
    assert (fit.params, fit.at_boundary, fit.converged) == ({"p": heads / 20}, {"p": True}, True)
    assert fit.interval("p") == approx(rc.fit(heads, "binomial", trials=20).interval("p"))


def test_a_start_on_a_bound_leaves_it():
    fit = rc.maximize_likelihood(
        lambda a: -((a - 3) ** 2), {"a": 0}, {"a": (0, None)}, n_restarts=0
    )
    assert (fit.params["a"], fit.stderr["a"]) == approx((3, 0.5**0.5))


def test_restarts_find_the_higher_peak():
    def log_likelihood(a):
        return np.logaddexp(-20 * (a - 1) ** 2, 3 - (a - 4) ** 2)

    assert rc.maximize_likelihood(log_likelihood, {"a": 1}, n_restarts=0).params["a"] < 1.1
    assert rc.maximize_likelihood(log_likelihood, {"a": 1}).params["a"] == approx(4)


@pytest.mark.parametrize(
    ("log_likelihood", "names"),
    [
        (lambda a, b: a - b * b, "a"),
        (lambda a, b: -exp(-a) - b * b, "a"),
        (lambda a, b: normal_terms(X - a - b, 4), "a, b"),
        (lambda a, b: normal_terms(X - a * b, 4), "a, b"),
        (lambda a, b: normal_terms(X - a, 4), "b"),
        (lambda a, b: special.log_expit(np.sign(X - 6) * (a + b * X)), "a|b"),
        (lambda a, b: normal_terms(np.ones(3) - a, b), "a|b"),
    ],
    ids=["rising", "asymptote", "sum", "product", "unused", "separated", "spike"],
)
def test_no_maximum_or_no_single_one_is_not_converged(log_likelihood, names):
    with pytest.warns(RuntimeWarning, match=f"no smooth peak in ({names})"):
        fit = rc.maximize_likelihood(log_likelihood, {"a": 0.5, "b": 2.0})
    assert fit.converged is False
    assert np.isnan([*fit.stderr.values(), *fit.interval("a")]).all()


def test_fixed_gives_the_nested_fit():
    full = rc.maximize_likelihood(gamma_terms, {"shape": 1, "scale": 1})
    nested = rc.maximize_likelihood(gamma_terms, {"scale": 1}, fixed={"shape": 1})
    expected = rc.fit(X, "gamma").likelihood_ratio_test(rc.fit(X, "exponential"))
    assert full.likelihood_ratio_test(nested).p_value == approx(expected.p_value, rel=1e-6, abs=0)


def test_a_result_pickles_even_if_its_function_cannot():
    fit = rc.maximize_likelihood(lambda a: -(a**2), {"a": 1})
    copy = pickle.loads(pickle.dumps(fit))
    assert repr(copy) == repr(fit)
    with pytest.raises(ValueError, match="need the log-likelihood function"):
        copy.interval("a")


def test_an_array_takes_a_pair_of_bounds_for_each_element_as_in_metropolis():
    bounds = {"a": [(0, 1), (3, None)]}
    fit = rc.maximize_likelihood(lambda a: -np.sum((a - 2) ** 2), {"a": [0.5, 4]}, bounds)
    np.testing.assert_allclose(fit.params["a"], [1, 3])


@pytest.mark.parametrize(
    ("function", "start", "bounds", "message"),
    [
        (lambda a: np.nan, {"a": 1}, None, "is nan at start"),
        (lambda a: None, {"a": 1}, None, "is None at start"),
        (lambda a: math.log(-a), {"a": 1}, None, "domain|positive"),
        (lambda a: 0, {"a": -1}, {"a": (0, 1)}, "within its bounds"),
        (lambda a: 0, {"a": 1}, {"a": (2, 1)}, "low below high"),
        (lambda a: 0, {"a": 1}, {"b": (0, 1)}, "a name in bounds is 'b'"),
        (lambda: 0, {}, None, "start is empty"),
    ],
)
def test_bad_input_names_its_cause(function, start, bounds, message):
    with pytest.raises(ValueError, match=message):
        rc.maximize_likelihood(function, start, bounds)


@pytest.mark.parametrize("wrap", [pd.Series, np.ma.masked_invalid])
def test_undefined_terms_are_never_left_out_of_the_sum(wrap):
    def log_likelihood(p):  # Above p = 1, all terms but the first three are undefined.
        return wrap(np.log([p] * 3 + [1 - p] * 7))

    fit = rc.maximize_likelihood(log_likelihood, {"p": 0.9})
    assert fit.params["p"] == approx(0.3)
    assert fit.interval("p") == approx(rc.fit(3, "binomial", trials=10).interval("p"), rel=1e-5)


def test_a_ridge_that_ends_on_a_bound_is_not_converged():
    with pytest.warns(RuntimeWarning, match="no smooth peak"):
        fit = rc.maximize_likelihood(
            lambda a, b: -((a + b - 3) ** 2), {"a": 0, "b": 3}, {"a": (0, None)}
        )
    assert not fit.converged


@pytest.mark.parametrize("unit", [1e-15, 1, 1e15])
def test_a_maximum_on_a_bound_is_found_in_any_unit(unit):
    fit = rc.maximize_likelihood(
        lambda a, b: -((a / unit + b - 3) ** 2) - a / unit, {"a": unit, "b": 1}, {"a": (0, None)}
    )
    assert fit.converged
    assert fit.params == approx({"a": 0, "b": 3}, rel=1e-6, abs=0)


def test_an_interval_is_refused_once_the_data_have_changed():
    data = X.copy()
    fit = rc.maximize_likelihood(lambda mu: normal_terms(data - mu, 4), {"mu": 0})
    data += 1
    with pytest.raises(ValueError, match="before its data change"):
        fit.interval("mu")


def test_fits_to_different_numbers_of_observations_are_not_compared():
    full = rc.maximize_likelihood(lambda mu: normal_terms(X[:50] - mu, 4), {"mu": 0})
    nested = rc.maximize_likelihood(lambda mu: normal_terms(X - mu, 4), {}, fixed={"mu": 7})
    with pytest.raises(ValueError, match="same data"):
        full.likelihood_ratio_test(nested)


def test_a_peak_below_an_unbounded_rise_is_pointed_out():
    def log_likelihood(a):
        return np.logaddexp(-20 * (a - 1) ** 2, 3 * a - 9)

    with pytest.warns(RuntimeWarning, match="n_restarts=0"):
        rc.maximize_likelihood(log_likelihood, {"a": 1})
    assert rc.maximize_likelihood(log_likelihood, {"a": 1}, n_restarts=0).converged


@pytest.mark.parametrize("phase", np.arange(16) * np.pi / 8 + 0.1)
def test_a_bounded_phase_is_searched_as_a_whole(phase):
    time = np.linspace(0, 20, 200)
    signal = np.sin(1.3 * time + phase) + np.random.default_rng(1).normal(0, 0.05, time.size)
    fit = rc.maximize_likelihood(
        lambda size, speed, phase: normal_terms(signal - size * np.sin(speed * time + phase), 0.05),
        {"size": 1.0, "speed": 1.3, "phase": 0.5},
        {"size": (0, None), "speed": (0, None), "phase": (0, 2 * np.pi)},
    )
    assert list(fit.params.values()) == approx([1, 1.3, phase], abs=0.03)


@pytest.mark.parametrize(("days", "period"), [(4, 24), (4, 7), (30, 24), (30, 5.3)])
def test_a_bounded_period_is_searched_as_a_whole(days, period):
    rng, hours = np.random.default_rng(1), np.arange(0, 24 * days, 2.0)
    for _ in range(32 // days):
        level = rng.normal(np.sin(2 * np.pi * hours / period + rng.uniform(0, 6)), 0.4)

        def log_likelihood(period, a, b, level=level):
            angle = 2 * np.pi * hours / period
            return normal_terms(level - a * np.sin(angle) - b * np.cos(angle), 0.4)

        start = {"period": rng.uniform(6, 55), "a": 0.1, "b": 0.1}
        fit = rc.maximize_likelihood(log_likelihood, start, {"period": (4.5, 60)})
        assert fit.params["period"] == approx(period, rel=0.05)


@pytest.mark.parametrize("flux", [1e-30, 1e-15, 1, 1e15])
def test_least_squares_finds_its_peak_at_any_scale(flux):
    def line(height, centre, width):
        return height * exp(-(((np.linspace(1, 2, 100) - centre) / width) ** 2) / 2)

    fit = rc.maximize_likelihood(
        lambda **shape: -((line(1.2 * flux, 1.4, 0.11) - line(**shape)) ** 2) / 2,
        {"height": flux, "centre": 1.5, "width": 0.2},
    )
    assert fit.converged
    assert list(fit.params.values()) == approx([1.2 * flux, 1.4, 0.11], rel=1e-6, abs=0)


@pytest.mark.parametrize(("count", "mean"), [(30, 5), (1000, 5), (1000, 500), (20_000, 0)])
@pytest.mark.parametrize("total", [np.sum, np.asarray])
def test_single_precision_only_costs_digits(count, mean, total):
    data = np.random.default_rng(2).normal(mean, 2, count).astype(np.float32)
    fit = rc.maximize_likelihood(
        lambda mu, sigma: total(-(((data - mu) / sigma) ** 2) / 2 - math.log(sigma)),
        {"mu": 1, "sigma": 1},
        {"sigma": (0, None)},
    )
    exact = rc.fit(data, "normal")
    error = exact.stderr["mu"]
    assert fit.params == approx(exact.params, abs=0.02 * error)
    assert fit.stderr == approx(exact.stderr, rel=0.02)
    assert fit.interval("mu") == approx(exact.interval("mu"), abs=0.03 * error)


def test_a_kink_is_reached_but_not_called_a_peak():
    with pytest.warns(RuntimeWarning, match="no smooth peak in mu"):
        fit = rc.maximize_likelihood(
            lambda mu, b: stats.laplace.logpdf(X[:15], mu, b), {"mu": 1, "b": 1}, n_restarts=0
        )
    assert fit.params["mu"] == approx(np.median(X[:15]), rel=1e-5)


class Logistic:
    """A logistic regression that counts its calls."""

    def __init__(self, size):
        rng = np.random.default_rng(3)
        self.x, self.y, self.calls = rng.normal(0.3, 1, (400, size)), rng.random(400) < 0.4, 0
        self.start = {"b": np.zeros(size)}

    def value(self, b):
        self.calls += 1
        return special.log_expit((2 * self.y - 1) * (self.x @ b))

    def gradient(self, b):
        self.calls += 1
        return {"b": (self.y - special.expit(self.x @ b)) @ self.x}


@pytest.mark.parametrize("joint", [False, True])
def test_a_gradient_gives_the_same_fit_from_far_fewer_calls(joint):
    model = Logistic(40)
    function = (lambda b: (model.value(b), model.gradient(b))) if joint else model.value
    fit = rc.maximize_likelihood(function, model.start, gradient=joint or model.gradient)
    exact = rc.regress(model.y, model.x, "bernoulli")
    assert model.calls < 40 * 41  # what one Hessian would take without it
    assert fit.params["b"] == approx(exact.params["coefficients"], abs=1e-8)
    assert fit.covariance == approx(exact.covariance, abs=1e-6)
    assert fit.interval("b[3]") == approx(exact.interval("coefficients[3]"), abs=1e-6)


def test_a_gradient_works_within_bounds_and_a_wrong_one_is_refused():
    def gradient(shape, scale, factor=1):
        by_shape = np.log(X / scale).sum() - len(X) * special.digamma(shape)
        return {"shape": by_shape, "scale": factor * (X / scale - shape).sum() / scale}

    problem = gamma_terms, {"shape": 1, "scale": 1}, {"shape": (0, 9), "scale": (0, None)}
    fit = rc.maximize_likelihood(*problem, gradient=gradient)
    assert fit.covariance == approx(rc.fit(X, "gamma").covariance, rel=1e-4)
    with pytest.raises(ValueError, match=r"gradient is .* for scale"):
        rc.maximize_likelihood(*problem, gradient=lambda **p: gradient(**p, factor=2))


def test_one_element_of_an_array_can_be_fixed():
    model = Logistic(3)
    fit = rc.maximize_likelihood(model.value, model.start, fixed={"b[1]": 0})
    dropped = rc.regress(model.y, model.x[:, ::2], "bernoulli")
    assert fit.params["b"] == approx(np.insert(dropped.params["coefficients"], 1, 0))
    assert (fit.stderr["b"][1], fit.aic) == approx((0, dropped.aic))
    assert rc.maximize_likelihood(model.value, model.start).likelihood_ratio_test(fit).df == 1
    with pytest.raises(ValueError, match=r"'b\[3\]' is not one of the parameters"):
        rc.maximize_likelihood(model.value, model.start, fixed={"b[3]": 0})


def test_a_functions_interval_is_that_of_the_model_written_in_it():
    start = {"shape": 1, "mean": 1}
    direct = rc.maximize_likelihood(lambda shape, mean: gamma_terms(shape, mean / shape), start)
    own = rc.maximize_likelihood(gamma_terms, {"shape": 1, "scale": 1})
    for fit in (own, rc.fit(X, "gamma"), rc.fit([X, X], "gamma", axis=1)):
        found = fit.interval(lambda shape, scale: shape * scale, 0.9)
        assert np.transpose(found).ravel()[:2] == approx(direct.interval("mean", 0.9), rel=1e-6)


@pytest.mark.parametrize("tosses", [[0] * 20, [1] + [0] * 9, [1] * 7])
@pytest.mark.parametrize("function", [lambda p: p, lambda p: -(p**2), lambda p: np.sqrt(p)])
def test_a_monotone_functions_interval_is_the_function_of_the_interval(tosses, function):
    fit = rc.fit(tosses, "bernoulli")
    expected = sorted(map(function, fit.interval("p")))
    assert fit.interval(function) == approx(expected, rel=1e-5, abs=1e-6)


def test_a_sum_of_shares_has_the_binomial_interval():
    fit = rc.fit("A" * 9 + "C" * 4 + "G" * 3 + "T" * 14, "categorical")
    expected = rc.fit(7, "binomial", trials=30).interval("p")
    assert fit.interval(lambda p: p[1] + p[2]) == approx(expected, rel=1e-5)


def test_a_ratios_interval_is_fiellers_and_may_have_no_end():
    def interval(bottom):
        start = {"a": 1, "b": 1}
        fit = rc.maximize_likelihood(lambda a, b: -((a - 6) ** 2 + (b - bottom) ** 2) / 2, start)
        return fit.interval(lambda a, b: a / b)

    limit = stats.chi2.ppf(0.95, 1)
    assert interval(3) == approx(sorted(np.roots([9 - limit, -36, 36 - limit])), rel=1e-5)
    assert interval(1) == approx((np.roots([1 - limit, -12, 36 - limit]).max(), np.inf), rel=1e-5)


def test_a_mixtures_spike_never_displaces_its_peak():
    def log_likelihood(mu, sigma):
        return np.logaddexp(normal_terms(data - mu, sigma), normal_terms(data - 3, 1))

    data = np.array([-1.0, -0.4, 0.3, 0.5, 0.5, 0.5, 1.2, 2.5, 3.1, 4.0])
    problem = log_likelihood, {"mu": 0.5, "sigma": 1}, {"sigma": (0, None)}
    peak = rc.maximize_likelihood(*problem, n_restarts=0)
    assert log_likelihood(0.5, 1e-30).sum() > peak.log_likelihood
    for seed in range(5):
        assert rc.maximize_likelihood(*problem, rng=seed).params == approx(peak.params)
