"""Each part of warm-up alone, on draws whose distribution is known."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, special, stats

from randcore.sampling._modes import Mode
from randcore.sampling._tuning._covariance import Component
from randcore.sampling._tuning._metric import Metric
from randcore.sampling._tuning._mixture import Mixture
from randcore.sampling._tuning._mixture_fit import MixtureFit
from randcore.sampling._tuning._path_length import PathLength
from randcore.sampling._tuning._step_size import StepSize
from randcore.sampling._tuning._tuner import correlation_time, windows

COVARIANCE = np.array([[4, 1.8, 0], [1.8, 1, 0], [0, 0, 0.25]])


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def standard(dimension):
    return Mode(np.zeros(dimension), 0.0, np.eye(dimension))


def test_windows_double_and_use_every_step():
    assert list(windows(10, 200)) == [10, 20, 40, 130]


def test_the_correlation_time_of_an_autoregression(rng):
    series = signal.lfilter([1], [1, -0.8], rng.normal(size=(400, 1000, 2)), axis=1)
    assert correlation_time(series[..., :1], series[..., 1]) == pytest.approx(1.8 / 0.2, rel=0.2)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("size", [1e-3, 0.3, 2.0])
def test_a_step_size_reaches_the_wanted_rate(order, size):
    step = StepSize(size, 0.6, order)
    for _ in range(10):
        step.learn(2 * special.ndtr(-(step.size**order)))
    assert 2 * special.ndtr(-(step.size**order)) == pytest.approx(0.6)


@pytest.mark.parametrize("slowest", [1, 3])
def test_a_path_takes_about_a_quarter_turn_of_the_slowest_parameter(slowest):
    deviations, times = np.array([0.2, slowest]), 0.25 * np.arange(1, 61)[:, None]
    path = PathLength()
    path.learn(0.25, 2 * deviations**2 * (1 - np.cos(times / deviations)), deviations**2, cost=0.1)
    assert path.duration == pytest.approx(slowest * math.pi / 2, rel=0.1)
    assert np.mean(path.steps(0.1)) == pytest.approx(10 * path.duration, abs=0.5)


def test_the_metric_of_a_normal_is_found_from_a_few_unmixed_draws(rng):
    points = 5 + 0.01 * rng.normal(size=(24, 2))
    metric = Metric.diagonal(np.ones(2))
    covariance = np.array([[1, 0.99], [0.99, 1]])
    points = np.vstack([points, points[:, ::-1]])
    metric.learn(points, -points @ np.linalg.inv(covariance))
    variances = np.linalg.eigvalsh(metric.axes(2).T @ metric.axes(2))
    assert np.abs(np.log2(variances / [0.01, 1.99])).max() < 1


def test_the_metric_finds_one_long_direction_among_more_parameters_than_draws(rng):
    points = math.sqrt(0.9) * rng.normal(size=(256, 1)) + math.sqrt(0.1) * rng.normal(
        size=(256, 500)
    )
    gradients = -(points - 0.9 / (0.1 + 500 * 0.9) * points.sum(axis=1, keepdims=True)) / 0.1
    metric = Metric.diagonal(np.ones(500))
    metric.learn(points, gradients)
    assert len(metric.stretches) <= 2
    assert abs(metric.directions[-1].sum()) / math.sqrt(500) > 0.99
    assert metric.stretches[-1] > 10


def test_a_covariance_is_learnt_where_the_draws_show_it_and_kept_where_they_do_not(rng):
    points = rng.multivariate_normal([1, 2, 3], COVARIANCE, 8000)
    fitted = Component.at(standard(3)).refitted(points, np.ones(8000))
    np.testing.assert_allclose(fitted.centre, [1, 2, 3], atol=0.08)
    np.testing.assert_allclose(fitted.axes.T @ fitted.axes, COVARIANCE, atol=0.15)
    # These draws' own covariance has eigenvalues from 0.25 to 2.25.
    kept = Component.at(standard(50)).refitted(rng.normal(size=(200, 50)), np.ones(200))
    np.testing.assert_allclose(np.linalg.eigvalsh(kept.axes.T @ kept.axes), 1, atol=0.25)


def learnt(points, log_densities):
    fit = MixtureFit(Mixture.at([standard(points.shape[1])]))
    for _ in range(8):
        fit.learn(points, log_densities, len(points))
    return fit, np.mean(
        log_densities - replace(fit.mixture, inflation=1).proposal.log_density(points)
    )


def test_a_normal_keeps_one_component(rng):
    normal = stats.multivariate_normal(np.zeros(3), COVARIANCE)
    points = normal.rvs(4096, rng)
    fit, divergence = learnt(points, normal.logpdf(points))
    assert (fit.irregular, len(fit.mixture.weights)) == (False, 1)
    assert 0 < divergence < 0.05


def test_a_banana_gets_more_components(rng):
    z = rng.normal(size=(4096, 2))
    points = np.column_stack([z[:, 0], z[:, 1] + z[:, 0] ** 2])
    fit, divergence = learnt(points, stats.norm.logpdf(z).sum(axis=1))
    assert fit.irregular
    assert len(fit.mixture.weights) > 1
    assert 0 < divergence < 0.45  # The best normal is at ln(3) / 2, or 0.55.
