"""The user's own proposals, and the loop against its plain-Python version."""

import math

import numpy as np
import pytest
from scipy import stats

import randcore as rc
from randcore.jobs import Streams
from randcore.reference import sampling as reference


def bowl(x):
    return -(x[0] ** 2 + (x[1] - x[0]) ** 2 + x[2] ** 4) / 2


@pytest.mark.filterwarnings("ignore::randcore.sampling.ConvergenceWarning")
def test_a_fixed_walk_follows_the_reference_draw_for_draw(simd_target):
    post = rc.metropolis(bowl, [1, 2, 0], 500, chains=1, warmup=7, thin=3, proposal=0.8, rng=1)
    stream = Streams(1)[0]
    walk = reference.random_walk(0.8, stream.normal)
    expected = reference.metropolis(bowl, [1, 2, 0], walk, 500, stream.random, warmup=7, thin=3)
    assert post.draws[0].tolist() == expected


def test_a_walk_is_accepted_at_the_rate_that_theory_gives():
    post = rc.metropolis(lambda x: -x * x / 2, 0, 10_000, proposal=2.4, rng=1)
    assert post.acceptance_rate == pytest.approx(2 / math.pi * math.atan(2 / 2.4), abs=0.006)


@pytest.mark.parametrize(
    ("proposal", "covariance"),
    [([1, 3], [[1, 0], [0, 9]]), ({"b": 3, "a": 1}, [[1, 0], [0, 9]]), ([[4, 3], [3, 9]],) * 2],
)
def test_steps_have_the_covariance_asked_for(proposal, covariance):
    with pytest.warns(rc.sampling.ConvergenceWarning):
        post = rc.metropolis(lambda a, b: 0, {"a": 0, "b": 0}, 5000, proposal=proposal, rng=1)
    steps = np.diff(post.draws, axis=1).reshape(-1, 2)
    assert np.cov(steps.T) == pytest.approx(np.array(covariance), rel=0.03, abs=0.05)


def test_the_hastings_ratio_corrects_a_lopsided_proposal():
    def rescale(x, rng):
        y = x * math.exp(rng.normal())
        return y, math.log(y / x)

    post = rc.metropolis(lambda x: 2 * math.log(x) - x, 1, 4000, proposal=rescale, rng=1)
    assert stats.kstest(post.thinned("x"), stats.gamma(3).cdf).pvalue > 0.01


def test_discrete_states_stay_integers():
    weights = np.log([1, 2, 3, 4])
    post = rc.metropolis(
        lambda k: weights[k],
        0,
        4000,
        bounds=(0, 3),
        proposal=lambda k, rng: k + rng.integers(-2, 3),
        rng=1,
    )
    assert post.draws.dtype == np.int64
    assert np.bincount(post.draws.ravel()) / post.draws.size == pytest.approx(
        [0.1, 0.2, 0.3, 0.4], abs=0.02
    )


def test_a_proposal_may_index_with_its_state_and_change_it_in_place():
    def swap(order, rng):
        i, j = order[rng.integers(3, size=2)]
        order[[i, j]] = order[[j, i]]
        return order

    post = rc.metropolis(lambda order: math.log(1 + order[0]), [0, 1, 2], proposal=swap, rng=1)
    assert np.bincount(post["x[0]"].ravel()) / 16_000 == pytest.approx(
        [1 / 6, 1 / 3, 1 / 2], abs=0.04
    )


def test_integers_in_x0_do_not_round_a_real_proposal():
    def one_at_a_time(x, rng):
        x[rng.integers(2)] += rng.normal(0, 0.5)
        return x

    post = rc.metropolis(lambda x: -x @ x / 0.08, [0, 0], 3000, proposal=one_at_a_time, rng=1)
    assert post.draws.std() == pytest.approx(0.2, rel=0.04)


def test_named_parameters_may_be_of_both_kinds():
    def log_density(k, mu):
        return math.log([1, 3][k]) - (mu - k) ** 2 / 2

    def propose(point, rng):
        return {"k": rng.integers(2), "mu": point["mu"] + rng.normal(0, 2)}

    post = rc.metropolis(log_density, {"k": 0, "mu": 0}, 3000, proposal=propose, rng=1)
    assert (post["k"].dtype, post["mu"].dtype) == (np.int64, np.float64)
    assert post.draws.mean(axis=(0, 1)) == pytest.approx([0.75, 0.75], abs=0.06)


@pytest.mark.parametrize(
    ("proposal", "message"),
    [
        (lambda x, rng: x[:1], r"proposal returned .* at x=\[1.0, 2.0\]"),
        (lambda x, rng: None, "proposal returned None"),
        (lambda x, rng: x * np.nan, "finite numbers"),
        (lambda x, rng: (x, np.nan), "Hastings ratio of nan"),
        (-1, "must be positive"),
        ([1, 2, 3], r"shape \(3,\)"),
        ([[1, 2], [2, 1]], "positive definite"),
    ],
)
def test_a_bad_proposal_is_explained(proposal, message):
    with pytest.raises(ValueError, match=message):
        rc.metropolis(lambda x: -x @ x, [1.0, 2.0], proposal=proposal, rng=1)
