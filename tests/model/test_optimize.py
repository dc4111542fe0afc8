"""The step-size search, the numerical Hessian and the climb."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from randcore._model._optimize import Outcome, maximize, measure_noise, newton_step

SCALES = np.array([1e-6, 1.0, 1e5])
COVARIANCE = np.array([[1, 0.99, 0.3], [0.99, 1, 0.3], [0.3, 0.3, 1]]) * np.outer(SCALES, SCALES)
PRECISION, CENTRE = np.linalg.inv(COVARIANCE), 7 * SCALES
OPEN = np.full(3, -np.inf), np.full(3, np.inf)


def gradients(points):
    return (CENTRE - points) @ PRECISION


def values(points):
    return ((points - CENTRE) * gradients(points)).sum(axis=1) / 2


@pytest.mark.parametrize("given", [None, gradients])
def test_a_climb_finds_the_mean_and_covariance_of_a_normal(given):
    top = maximize(values, np.ones(3), *OPEN, gradients=given)
    assert top.outcome == Outcome.MAXIMUM
    assert top.point == approx(CENTRE, rel=1e-7, abs=0)
    assert top.axes.T @ top.axes == approx(COVARIANCE, rel=1e-5, abs=0)


@pytest.mark.parametrize("given", [None, gradients])
def test_one_newton_step_solves_a_normal(given):
    start = CENTRE + SCALES
    step = newton_step(values, start, values(start[None])[0], np.eye(3), 0.25, gradients=given)
    assert step.next_point == approx(CENTRE, rel=1e-9, abs=0)
    assert step.axes.T @ step.axes == approx(COVARIANCE, rel=1e-9, abs=0)


def test_a_newton_step_names_an_axis_along_which_nothing_changes():
    step = newton_step(lambda points: -(points[:, 0] ** 2), np.zeros(2), 0.0, np.eye(2), 0.25)
    assert step.flat == [False, True]


def test_the_noise_of_rounding_to_a_grid_is_its_step_over_root_12():
    def rounded(points):
        return np.round(-(points**2).sum(axis=1) * np.pi, 6)

    point = np.array([0.1, 0.2, 0.3])
    noise = measure_noise(rounded, point, rounded(point[None])[0], np.eye(3), 0.3)
    assert 0.5 < noise / (1e-6 / 12**0.5) < 2
