import math
import random

import numpy as np
import pytest
from scipy import stats

import randcore as rc
from randcore.reference import sampling as reference

LOG_BOUND = math.log(2 * math.sqrt(2 * math.pi))  # of exp(-x^2 / 2) over the density of N(0, 2)


def bell(x):
    return -x * x / 2


def test_a_given_bound_accepts_at_the_rate_that_theory_gives(simd_target):
    sampler = rc.RejectionSampler(bell, stats.norm(0, 2), log_bound=LOG_BOUND)
    assert math.isnan(sampler.acceptance_rate)
    assert stats.kstest(sampler.sample(100_000, rng=1), "norm").pvalue > 0.01
    assert sampler.acceptance_rate == pytest.approx(0.5, abs=0.004)


def test_an_estimated_bound_is_valid_and_tight():
    sampler = rc.RejectionSampler(bell, stats.norm(0, 2))
    assert LOG_BOUND <= sampler.log_bound < LOG_BOUND + 0.02
    assert (sampler.sample((4, 5), rng=1) == sampler.sample(20, rng=1).reshape(4, 5)).all()
    assert isinstance(sampler.sample(rng=1), float)
    assert sampler.sample(0, rng=1).shape == (0,)


def test_draws_agree_with_the_reference():
    source = random.Random(1)
    expected = reference.rejection(
        lambda x: -(x**4), source.gauss, lambda x: -x * x / 2, 1 / 16, 20_000, source.random
    )
    draws = rc.RejectionSampler(lambda x: -(x**4), stats.norm()).sample(100_000, rng=1)
    assert stats.ks_2samp(draws, expected).pvalue > 0.01


@pytest.mark.parametrize(
    "log_density",
    [
        lambda x: np.where((x * x).sum(axis=1) < 1, 0, -np.inf),
        lambda x: 0 if x[0] ** 2 + x[1] ** 2 < 1 else -np.inf,
    ],
    ids=["batches", "one point"],
)
def test_a_disc_is_filled_evenly(log_density):
    draws = rc.RejectionSampler(log_density, stats.multivariate_normal([0, 0])).sample(
        20_000, rng=1
    )
    assert draws.shape == (20_000, 2)
    assert stats.kstest((draws**2).sum(axis=1), "uniform").pvalue > 0.01


def test_arrays_of_parameters_make_a_box():
    sampler = rc.RejectionSampler(
        lambda x: np.where((x * x).sum(axis=1) < 1, 0, -np.inf),
        stats.uniform([-1, -1], [2, 2]),
        log_bound=math.log(4),
    )
    assert sampler.sample(50_000, rng=1).shape == (50_000, 2)
    assert sampler.acceptance_rate == pytest.approx(math.pi / 4, abs=0.005)


def test_a_discrete_proposal_gives_integers():
    draws = rc.RejectionSampler(stats.poisson(3).logpmf, stats.geom(0.2, loc=-1)).sample(
        50_000, rng=1
    )
    assert draws.dtype.kind == "i"
    assert (draws.mean(), draws.var()) == pytest.approx((3, 3), abs=0.05)


@pytest.mark.skipif(not hasattr(stats, "Normal"), reason="needs SciPy 1.15")
def test_scipys_newer_distributions_propose():
    draws = rc.RejectionSampler(bell, stats.Normal(mu=0, sigma=2)).sample(20_000, rng=1)
    assert stats.kstest(draws, "norm").pvalue > 0.01


def test_a_wrong_bound_raises_for_even_one_draw_and_keeps_raising():
    sampler = rc.RejectionSampler(bell, stats.norm(0, 2), log_bound=LOG_BOUND - 0.001)
    for seed in range(2):
        with pytest.raises(ValueError, match=r"log_bound is 1\.61.* at x="):
            sampler.sample(1, rng=seed)


def test_a_late_discovery_raises_the_estimate_and_restarts_the_draw():
    def spiked(x):  # A box 2e-5 wide, which holds 1/501 of the mass.
        return np.where(abs(x - 0.5) < 1e-5, math.log(101), 0)

    sampler = rc.RejectionSampler(spiked, stats.uniform())
    assert sampler.log_bound < 0.1
    draws = sampler.sample(50_000, rng=1)
    assert sampler.log_bound >= math.log(101)
    in_spike = np.flatnonzero(abs(draws - 0.5) < 1e-5)
    assert len(in_spike) == pytest.approx(101, abs=30)
    assert in_spike[0] < 3000  # Without a restart, the early draws would have none.


@pytest.mark.parametrize(
    "log_density",
    [lambda x: -np.log1p(x * x), lambda x: 0 * x, lambda x: np.where(x > 9, -x * x, -np.inf)],
    ids=["heavier tails", "improper", "out of reach"],
)
def test_a_hopeless_proposal_ends_in_a_message(log_density):
    with pytest.raises(ValueError, match="proposals were accepted"):
        rc.RejectionSampler(log_density, stats.norm()).sample(10, rng=1)


@pytest.mark.parametrize(
    ("log_density", "message"),
    [
        (lambda x: np.where(x > 1, np.nan, 0), "returned nan at x="),
        (lambda x: np.where(x > 1, np.inf, 0), "returned inf at x="),
        (lambda x: np.zeros(3), r"shape \(3,\) at x="),
    ],
)
def test_a_bad_value_is_shown_with_its_point(log_density, message):
    with pytest.raises(ValueError, match=message):
        rc.RejectionSampler(log_density, stats.norm()).sample(10, rng=1)


def test_the_density_may_use_the_generator():
    rng = rc.default_rng(1)
    sampler = rc.RejectionSampler(lambda x: bell(x) + 0 * rng.random(len(x)), stats.norm(0, 2))
    assert stats.kstest(sampler.sample(20_000, rng), "norm").pvalue > 0.01


def test_bad_arguments_are_explained():
    with pytest.raises(TypeError, match="rvs and logpdf"):
        rc.RejectionSampler(bell, bell)
    with pytest.raises(ValueError, match="log_bound is nan"):
        rc.RejectionSampler(bell, stats.norm(), math.nan)


def test_a_mode_far_beyond_the_proposal_is_not_dropped():
    def mixture(x):
        return np.logaddexp(-(x**2) / 2, -((x - 100) ** 2) / 2)

    with pytest.raises(ValueError, match="must be near the density"):
        rc.RejectionSampler(mixture, stats.norm(0, 2)).sample(100, rng=1)


def test_a_bound_must_be_one_number():
    with pytest.raises(TypeError, match=r"log_bound is \[1, 2\]"):
        rc.RejectionSampler(lambda x: -x * x, stats.norm(), log_bound=[1, 2])


class Mismatched:
    def __init__(self, drawn, stated):
        self.rvs = drawn.rvs
        self.logpdf = getattr(stated, "logpdf", None) or stated.logpmf


@pytest.mark.parametrize(
    "proposal",
    [
        stats.vonmises(1, loc=3),
        stats.vonmises(20, loc=3),
        stats.vonmises(0.5, scale=3),
        Mismatched(stats.norm(3, 2), stats.norm(3, 1.6)),
        Mismatched(stats.norm(3.5, 2), stats.norm(3, 2)),
        Mismatched(stats.uniform(0, 5), stats.uniform(0, 6)),
        Mismatched(stats.poisson(3), stats.poisson(4)),
        Mismatched(stats.multivariate_normal([3, 3], 4), stats.multivariate_normal([3, 3], [4, 2])),
    ],
)
def test_a_proposal_whose_draws_and_density_disagree_is_refused(proposal):
    sampler = rc.RejectionSampler(lambda x: -np.sum((x - 3) ** 2) / 2, proposal, vectorized=False)
    with pytest.raises(ValueError, match="do not follow its own logpdf"):
        sampler.sample(10, rng=1)


@pytest.mark.parametrize("concentration", [2, 4])
def test_a_density_that_crosses_pi_where_wrapped_draws_are_rare_is_not_cut(concentration):
    sampler = rc.RejectionSampler(stats.norm(3, 0.2).logpdf, stats.vonmises(concentration))
    with pytest.raises(ValueError, match="do not follow its own logpdf"):
        sampler.sample(10, rng=1)


def test_a_uniform_direction_has_the_density_of_one_over_the_spheres_area():
    sampler = rc.RejectionSampler(lambda x: 0 * x[..., 0], stats.uniform_direction(3))
    assert sampler.log_bound == pytest.approx(np.log(4 * np.pi), abs=0.011)


def test_wrapped_draws_serve_a_density_of_angles_or_one_that_they_cover():
    angles = rc.RejectionSampler(lambda x: 2 * np.cos(x - 3), stats.vonmises(1, loc=3))
    assert stats.circmean(angles.sample(20_000, rng=1)) == pytest.approx(3, abs=0.02)
    narrow = rc.RejectionSampler(lambda x: -8 * x * x, stats.vonmises(1))
    assert narrow.sample(20_000, rng=1).std() == pytest.approx(0.25, rel=0.02)


@pytest.mark.parametrize(
    ("log_density", "proposal", "mean"),
    [
        (lambda p: np.log(p) @ [1, 2, 4], stats.dirichlet([1, 1, 1]), [0.2, 0.3, 0.5]),
        (
            lambda x: 2 * x[..., 2],
            stats.vonmises_fisher([0, 0, 1], 1),
            [0, 0, 1 / np.tanh(2) - 0.5],
        ),
        (lambda x: 2 * x[..., 2], stats.uniform_direction(3), [0, 0, 1 / np.tanh(2) - 0.5]),
        (stats.wishart(4, np.eye(2) / 4).logpdf, stats.wishart(3, np.eye(2) / 2), np.eye(2)),
        (
            lambda m: -((m - 0.5) ** 2).sum(axis=(-2, -1)),
            stats.matrix_normal(np.zeros((2, 2))),
            0.5,
        ),
        (
            stats.multinomial(4, [0.5, 0.25, 0.25]).logpmf,
            stats.multinomial(4, [0.4, 0.3, 0.3]),
            [2, 1, 1],
        ),
    ],
)
def test_proposals_on_a_simplex_a_sphere_or_matrices(log_density, proposal, mean):
    draws = rc.RejectionSampler(log_density, proposal).sample(1500, rng=1)
    assert (np.abs(draws.mean(axis=0) - mean) < 4 * draws.std(axis=0) / np.sqrt(1500)).all()
