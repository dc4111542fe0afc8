"""Right-censored lifetimes."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

import randcore as rc

R = json.loads((Path(__file__).parent / "r_regressions.json").read_text())
TIME, CENSORED, WEIGHTS = (np.array(R["data"][name]) for name in ("time", "censored", "w"))
SCIPY = {
    "exponential": lambda rate: stats.expon(scale=1 / rate),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
    "lognormal": lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)),
    "normal": lambda mu, sigma: stats.norm(mu, sigma),
}


@pytest.mark.parametrize("family", R["lifetimes"])
def test_estimates_equal_those_of_survreg(family):
    fit, r = rc.fit(TIME, family, censored=CENSORED, weights=WEIGHTS), R["lifetimes"][family]
    values, errors = (np.array(list(part.values())) for part in (fit.params, fit.stderr))
    if family == "exponential":
        expected = [np.exp(-r["location"])], values * r["errors"]
    elif family == "weibull":
        expected = [1 / r["scale"], np.exp(r["location"])], values * r["errors"][::-1]
    else:
        expected = [r["location"], r["scale"]], np.multiply(r["errors"], [1, r["scale"]])
    assert values == approx(expected[0], rel=1e-8)
    assert errors == approx(expected[1], rel=1e-5)
    assert fit.log_likelihood == approx(r["log_likelihood"], rel=1e-11)


@pytest.mark.parametrize("family", SCIPY)
def test_rows_equal_the_maximum_of_scipys_likelihood(family):
    def log_likelihood(**params):
        law = SCIPY[family](**params)
        return np.where(CENSORED, law.logsf(TIME), law.logpdf(TIME))

    flags = [CENSORED, np.zeros(45), np.ones(45)]
    fit = pickle.loads(pickle.dumps(rc.fit([TIME] * 3, family, axis=1, censored=flags)))
    first = {name: values[0] for name, values in fit.params.items()}
    own = rc.maximize_likelihood(log_likelihood, first, n_restarts=0)
    assert first == approx(own.params, rel=1e-6)
    assert fit.covariance[0] == approx(own.covariance, rel=1e-4)
    assert np.array(fit.interval(fit.names[0]))[:, 0] == approx(own.interval(fit.names[0]), 1e-5)
    assert fit.log_likelihood[1] == approx(rc.fit(TIME, family).log_likelihood)
    assert "every value is censored" in fit.message[2]
    low, high = rc.fit(TIME, family, censored=CENSORED).predict().interval(0.5)
    assert (low, high) == approx(SCIPY[family](**first).interval(0.5), rel=0.03)


@pytest.mark.parametrize("family", SCIPY)
def test_a_few_events_among_many_survivors_converge(family):
    times = np.random.default_rng(1).weibull(3, (50, 400)) * 1e4
    fit = rc.fit(np.minimum(times, 3500), family, axis=1, censored=times > 3500)
    assert fit.converged.all()


def test_the_plot_draws_kaplan_and_meiers_curve():
    axes = rc.fit([1, 2, 3, 4], "weibull", censored=[0, 1, 0, 1]).plot()
    assert axes.lines[0].get_ydata() == approx([1, 0.75, 0.75, 0.375, 0.375])


def test_the_exponential_is_nested_only_with_the_same_censoring():
    weibull = rc.fit(TIME, "weibull", censored=CENSORED)
    assert weibull.likelihood_ratio_test(rc.fit(TIME, "exponential", censored=CENSORED)).df == 1
    with pytest.raises(ValueError, match="same data"):
        weibull.likelihood_ratio_test(rc.fit(TIME, "exponential"))


@pytest.mark.parametrize(
    ("family", "censored", "message"),
    [
        ("weibull", [1, 2, 1], r"censored\[1\] is 2.0, but censored must be True or False"),
        ("weibull", [1, 0], "censored has shape"),
        ("poisson", [1, 0, 0], "censored is for"),
    ],
)
def test_bad_input_names_its_cause(family, censored, message):
    with pytest.raises(ValueError, match=message):
        rc.fit([1, 2, 4], family, censored=censored)


@pytest.mark.parametrize("family", ["weibull", "gamma", "lognormal", "normal"])
def test_there_is_no_maximum_if_every_event_is_at_the_latest_time(family):
    times = np.outer(np.geomspace(0.01, 100, 20), [1, 2, 3, 3])
    for censored in ([1, 1, 0, 0], [1, 1, 0, 1]):
        assert not rc.fit(times, family, axis=1, censored=censored).converged.any()
    with pytest.warns(RuntimeWarning, match="no maximum"):
        rc.fit([1, 2, 3], family, censored=[1, 1, 0])
