"""The self-tuning sampler on densities whose moments are known."""

import math
import warnings

import numpy as np
import pytest
from scipy import special

import randcore as rc
from randcore.sampling import ConvergenceWarning


def gaussian(mean, scales, correlation=0.9):
    index = np.arange(len(mean))
    precision = np.linalg.inv(correlation ** np.abs(index - index[:, None]))

    def log_density(x):
        z = (x - mean) / scales
        return -((z @ precision) * z).sum(axis=-1) / 2

    return log_density


def assert_moments(post, mean, sd, kurtosis=3):
    """Both must be within 4.5 standard errors."""
    assert post.converged
    assert (np.abs(post.draws.mean(axis=(0, 1)) - mean) < 4.5 * post.mcse).all()
    error = np.sqrt((kurtosis - 1) / 4 / np.minimum(post.ess, post.ess_tail))
    assert (np.abs(post.draws.std(axis=(0, 1)) / sd - 1) < 4.5 * error).all()


def quietly(*arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return rc.metropolis(*arguments, **options)


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("dimension", [2, 10, 50])
def test_correlated_gaussians(dimension, vectorized):
    mean = np.arange(dimension)
    post = rc.metropolis(gaussian(mean, 2), np.zeros(dimension), vectorized=vectorized, rng=1)
    assert_moments(post, mean, 2)
    assert np.corrcoef(post.thinned()[:, :2].T)[0, 1] == pytest.approx(0.9, abs=0.015)
    assert post.ess.min() > 0.4 * post.draws[..., 0].size * post.thin


@pytest.mark.parametrize("start", [0, 1000])
def test_scales_from_1e_minus_6_to_1e6(start, simd_target):
    scales = np.geomspace(1e-6, 1e6, 7)
    post = rc.metropolis(gaussian(5 * scales, scales), np.full(7, start), vectorized=True, rng=1)
    assert_moments(post, 5 * scales, scales)


def test_bounds_need_no_jacobian_and_are_never_crossed():
    def log_density(x):  # gamma(3), beta(2, 5) on (1, 3), and a mirrored exponential below 4
        return 2 * math.log(x[0]) - x[0] + math.log(x[1] - 1) + 4 * math.log(3 - x[1]) + x[2]

    post = rc.metropolis(log_density, [1, 2, 0], bounds=[(0, None), (1, 3), (None, 4)], rng=1)
    assert_moments(post, [3, 1 + 4 / 7, 3], np.sqrt([3, 4 * 10 / 392, 1]), kurtosis=9)


def test_minus_infinity_serves_as_a_bound_even_from_a_corner():
    post = rc.metropolis(lambda x: -x[1] if 0 <= x[0] <= x[1] else -math.inf, [0, 0], rng=1)
    assert_moments(post, [1, 2], np.sqrt([1, 2]), kurtosis=9)


def test_a_step_in_the_density():
    post = rc.metropolis(lambda x: -x * x / 2 + math.log(3) * (x > 0), 0, rng=1)
    mean = 1 / math.sqrt(2 * math.pi)
    assert_moments(post, mean, math.sqrt(1 - mean**2), kurtosis=4)


def test_a_banana(simd_target):
    def banana(x):
        return -(x[:, 0] ** 2) / 200 - (x[:, 1] + 0.03 * x[:, 0] ** 2 - 3) ** 2 / 2

    post = rc.metropolis(banana, [0, 0], vectorized=True, rng=1)
    assert_moments(post, 0, np.sqrt([100, 19]), kurtosis=np.array([3, 14]))


def test_rosenbrocks_thin_ridge_is_followed_to_its_ends():
    def ridge(x):
        return -((x[:, 0] - 1) ** 2) / 20 - 5 * (x[:, 1] - x[:, 0] ** 2) ** 2

    runs = [quietly(ridge, [0, 0], vectorized=True, chains=16, rng=seed) for seed in range(8)]
    runs = [post for post in runs if post.converged]
    assert len(runs) >= 5
    for post in runs:
        assert_moments(post, [1, 11], np.sqrt([10, 240.1]), kurtosis=np.array([3, 15]))
    # x[0] is normal, and about 100 of these draws are over 3.3 standard deviations out.
    far = np.mean([np.abs(post["x[0]"] - 1) > 3.3 * math.sqrt(10) for post in runs])
    assert far == pytest.approx(2 * special.ndtr(-3.3), rel=0.4)


def funnel(x):
    v = x[:, 0]
    return -v * v / 18 - ((x.shape[1] - 1) * v + (x[:, 1:] ** 2).sum(axis=1) * np.exp(-v)) / 2


@pytest.mark.slow
def test_the_neck_of_a_funnel_gets_its_share_of_the_draws():
    post = quietly(funnel, np.ones(10), vectorized=True, rng=0)
    assert (post["x[0]"] < -7.5).mean() == pytest.approx(special.ndtr(-2.5), rel=0.3)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("dimension", [2, 4, pytest.param(10, marks=pytest.mark.slow)])
def test_a_funnel_is_right_or_flagged(dimension, seed):
    post = quietly(funnel, np.ones(dimension), vectorized=True, chains=16, rng=seed)
    assert post.converged or dimension > 2
    if post.converged:
        assert abs(post["x[0]"].mean()) < 4.5 * post.mcse[0]
        assert post["x[0]"].std() == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("start", [0, 15])
@pytest.mark.parametrize("dimension", [1, 5])
def test_separated_modes_get_their_weights(dimension, start):
    def mixture(x):
        return np.logaddexp(-(x**2).sum(axis=1) / 2, math.log(3) - ((x - 30) ** 2).sum(axis=1) / 2)

    post = rc.metropolis(mixture, np.full(dimension, start), vectorized=True, rng=1)
    assert_moments(post, 22.5, math.sqrt(1 + 900 * 3 / 16))


def two_modes(centre, width):
    def mixture(x):
        narrow = -len(centre) * math.log(width) - (((x - centre) / width) ** 2).sum(axis=1) / 2
        return np.logaddexp(-(x**2).sum(axis=1) / 2, narrow)

    return mixture


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("centre", "width"),
    [
        ([17, -31, 8, 25, -12], 0.5),
        ([17, -31, 8, 25, -12, 40, -3], 0.5),
        ([30] * 10, 0.5),
        ([32.4] * 5, 0.2),  # A long step uphill from here lands on the first mode.
        ([0] * 19 + [-40], 0.2),
    ],
)
def test_a_distant_narrower_mode_is_found(centre, width, seed):
    centre = np.array(centre)
    post = quietly(two_modes(centre, width), 0 * centre, 200, vectorized=True, rng=seed)
    assert (post.draws @ centre > centre @ centre / 2).mean() == pytest.approx(0.5, abs=0.05)


def test_a_start_in_each_mode_reveals_one_too_narrow_to_find():
    centre = np.arange(9, 19)
    post = rc.metropolis(two_modes(centre, 0.1), [0 * centre, centre], 5000, vectorized=True, rng=1)
    assert post.draws.shape == (2, 5000, 10)
    assert (post.draws > 8).mean() == pytest.approx(0.5, abs=0.03)


def test_arithmetic_that_fails_far_from_the_mass_does_no_harm():
    post = rc.metropolis(
        lambda x: math.log(math.exp(-x * x / 2) + math.exp(-((x - 30) ** 2) / 2)), 0, rng=1
    )
    assert_moments(post, 15, math.sqrt(226))


def test_a_simulated_density_may_use_the_same_generator():
    def run():
        rng = rc.default_rng(1)
        return rc.metropolis(lambda x: -x * x / 2 + rng.normal(0, 0.5), 0, rng=rng)

    post = run()
    assert_moments(post, 0, 1)
    assert (post.draws == run().draws).all()


@pytest.mark.slow
@pytest.mark.parametrize("proposal", [None, 1.3], ids=["tuned", "fixed walk"])
def test_the_claimed_error_matches_the_spread_over_runs(proposal):
    def log_gamma(x):
        return (2 * x - np.exp(x)).sum(axis=1)

    options = {"vectorized": True, "chains": 4, "warmup": 100, "proposal": proposal}
    runs = [quietly(log_gamma, [0, 0], 1000, rng=seed, **options) for seed in range(200)]
    errors = np.array([post.draws.mean(axis=(0, 1)) for post in runs]) - special.digamma(2)
    # Over 400 values, a root mean square has a standard error of 3.5%.
    for claimed in (
        [post.mcse for post in runs],
        [np.sqrt(special.polygamma(1, 2) / post.ess) for post in runs],
    ):
        assert np.sqrt(np.mean((errors / claimed) ** 2)) == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize("vectorized", [False, True])
def test_parameters_go_by_name(vectorized):
    def log_density(rate, z):
        assert np.shape(z) == (*np.shape(rate), 2, 3)
        return np.log(rate) - rate - ((z - 5) ** 2).sum(axis=(-2, -1)) / 2

    x0 = {"z": np.zeros((2, 3)), "rate": 1}
    post = rc.metropolis(log_density, x0, bounds={"rate": (0, None)}, vectorized=vectorized, rng=1)
    assert post.names[-2:] == ["z[1, 2]", "rate"]
    assert post["z"].shape == (*post["rate"].shape, 2, 3)
    assert_moments(post, [5] * 6 + [2], np.sqrt([1] * 6 + [2]), kurtosis=6)


def test_counts_are_as_asked_and_a_seed_repeats():
    def run(seed):
        return rc.metropolis(lambda x: -x @ x, [1, 2], 700, chains=3, warmup=333, thin=2, rng=seed)

    post = run(1)
    assert (post.draws.shape, post.warmup, post.thin) == ((3, 700, 2), 333, 2)
    assert (post.draws == run(1).draws).all()
    assert (post.draws != run(2).draws).all()


def test_a_density_may_overwrite_its_argument():
    def log_density(x):
        x -= 3
        return -(x * x).sum(axis=-1) / 2

    for vectorized in (False, True):
        assert_moments(rc.metropolis(log_density, [0, 0], vectorized=vectorized, rng=1), 3, 1)
