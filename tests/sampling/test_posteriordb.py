"""Default settings reach the reference moments of five models from Stan's posteriordb."""

import json

import numpy as np
import pytest
from scipy import signal

import randcore as rc
from randcore.sampling._diagnostics import diagnose

pytestmark = pytest.mark.slow

POSITIVE = (0, None)


def normal(x, mean, sd):
    return np.sum(-(((x - mean) / sd) ** 2) / 2 - np.log(sd))


def cauchy(x, scale):
    return -np.log1p((x / scale) ** 2)


def eight_schools(data):
    def log_density(z, mu, tau):
        return (
            normal(data["y"], mu + tau * z, data["sigma"]) - z @ z / 2 - mu**2 / 50 + cauchy(tau, 5)
        )

    return log_density, {"z": np.zeros(8), "mu": 0, "tau": 1}, {"tau": POSITIVE}


def kidiq(data):
    def log_density(beta, sigma):
        return normal(data["kid_score"], beta[0] + beta[1] * data["mom_iq"], sigma) + cauchy(
            sigma, 2.5
        )

    return log_density, {"beta": [0, 0], "sigma": 1}, {"sigma": POSITIVE}


def autoregression(data):
    past = np.column_stack([data["y"][5 - lag : -lag] for lag in range(1, 6)])

    def log_density(alpha, beta, sigma):
        prior = cauchy(sigma, 2.5) - (alpha**2 + beta @ beta) / 200
        return normal(data["y"][5:], alpha + past @ beta, sigma) + prior

    return log_density, {"alpha": 0, "beta": np.zeros(5), "sigma": 1}, {"sigma": POSITIVE}


def garch(data):
    def log_density(mu, alpha0, alpha1, beta1):
        if beta1 >= 1 - alpha1:
            return -np.inf
        shocks = np.append(data["sigma1"] ** 2, alpha0 + alpha1 * (data["y"][:-1] - mu) ** 2)
        return normal(data["y"], mu, np.sqrt(signal.lfilter([1], [1, -beta1], shocks)))

    x0 = {"mu": 0, "alpha0": 1, "alpha1": 0.3, "beta1": 0.3}
    return log_density, x0, {"alpha0": POSITIVE, "alpha1": (0, 1), "beta1": (0, 1)}


def mixture(data):
    def log_density(mu, sigma, theta):
        if mu[0] >= mu[1]:
            return -np.inf
        terms = np.log([theta, 1 - theta] / sigma) - ((data["y"][:, None] - mu) / sigma) ** 2 / 2
        prior = 4 * np.log(theta * (1 - theta)) - (mu @ mu + sigma @ sigma) / 8
        return np.logaddexp(*terms.T).sum() + prior

    x0 = {"mu": [-1, 1], "sigma": [1, 1], "theta": 0.5}
    return log_density, x0, {"sigma": POSITIVE, "theta": (0, 1)}


MODELS = {
    "eight_schools": eight_schools,
    "kidiq": kidiq,
    "arK": autoregression,
    "garch": garch,
    "low_dim_gauss_mix": mixture,
}


@pytest.mark.parametrize("name", MODELS)
def test_means_and_deviations_are_within_monte_carlo_error(name, public_data):
    def read(part):
        text = (public_data / "inference" / "posteriordb" / f"{name}.{part}.json").read_text()
        return {key: np.array(value) for key, value in json.loads(text).items()}

    log_density, x0, bounds = MODELS[name](read("data"))
    post = rc.metropolis(log_density, x0, bounds=bounds, rng=1)
    assert post.converged
    draws, truth = post.draws.copy(), read("reference")
    if name == "eight_schools":  # The reference gives theta = mu + tau z.
        draws[..., :8] = draws[..., 8:9] + draws[..., 9:] * draws[..., :8]

    squares = (draws - truth["mean"]) ** 2
    for values, expected in ((draws, truth["mean"]), (squares, truth["sd"] ** 2)):
        ours = [each.mcse for each in diagnose(values)]
        theirs = values.std(axis=(0, 1)) / np.sqrt(truth["draws"])
        assert (np.abs(values.mean(axis=(0, 1)) - expected) < 3.5 * np.hypot(ours, theirs)).all()
