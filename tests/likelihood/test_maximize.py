"""The user's own log-likelihood."""

import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy import exp
from pytest import approx  # noqa: PT013
from scipy import special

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
