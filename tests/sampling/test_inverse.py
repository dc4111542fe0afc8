import math
import pickle

import numpy as np
import pytest
from scipy import special, stats

import randcore as rc
from randcore.reference import sampling as reference

TAILS = np.geomspace(1e-13, 0.1, 300)
LEVELS = np.sort(np.concatenate([np.linspace(0, 1, 20_001)[1:-1], TAILS, 1 - TAILS]))

DISTRIBUTIONS = {
    "normal": stats.norm(),
    "far from zero": stats.norm(10_000, 1),
    "tiny": stats.norm(0, 1e-20),
    "vast": stats.norm(1e30, 1e29),
    "Cauchy": stats.cauchy(),
    "heavier than Cauchy": stats.t(0.3),
    "pole at zero": stats.gamma(0.5),
    "strong pole": stats.gamma(0.1),
    "lognormal": stats.lognorm(3),
    "kink": stats.laplace(0.3),
    "jumps": stats.uniform(2, 3),
    "Pareto": stats.pareto(0.5),
}


def u_error(sampler, cdf):
    values = sampler.quantile(LEVELS)
    assert (np.diff(values) >= 0).all()
    return np.abs(cdf(values) - LEVELS).max()


def bell(x):
    return np.exp(-x * x / 2)


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_the_u_error_is_under_1e_10(name):
    truth = DISTRIBUTIONS[name]
    for sampler in (
        rc.InverseSampler(pdf=lambda x: 7 * truth.pdf(x), support=truth.support()),
        rc.InverseSampler(pdf=truth.pdf),
        rc.InverseSampler(cdf=truth.cdf),
        rc.InverseSampler(ppf=truth.ppf),
    ):
        assert u_error(sampler, truth.cdf) < 1e-10


@pytest.mark.parametrize(
    "truth", [stats.beta(0.5, 0.5), stats.beta(2, 0.1), stats.dgamma(0.5, 0.3)]
)
def test_a_pole_away_from_zero_is_as_exact_as_doubles_allow(truth):
    values = rc.InverseSampler(pdf=truth.pdf).quantile(LEVELS)
    assert (truth.cdf(values - 4e-16) - 1e-10 < LEVELS).all()
    assert (truth.cdf(values + 4e-16) + 1e-10 > LEVELS).all()


@pytest.mark.parametrize("exp", [np.exp, math.exp])
@pytest.mark.parametrize("distance", [30, 1000])
def test_a_separated_mode_is_found(distance, exp):
    sampler = rc.InverseSampler(lambda x: exp(-x * x / 2) + exp(-((x - distance) ** 2) / 2))
    assert u_error(sampler, lambda x: (special.ndtr(x) + special.ndtr(x - distance)) / 2) < 1e-10


def test_a_spike_on_a_slope_is_found():
    sampler = rc.InverseSampler(lambda x: bell(x) + 1e3 * bell((x - 1.3) * 1e3))
    assert u_error(sampler, lambda x: (special.ndtr(x) + special.ndtr((x - 1.3) * 1e3)) / 2) < 1e-10


def test_points_lead_to_a_mode_too_narrow_to_be_seen():
    sampler = rc.InverseSampler(lambda x: bell(x) + 1e3 * bell((x - 777) * 1e3), points=[777])
    assert sampler.quantile([0.25, 0.75]) == pytest.approx([0, 777], abs=1e-8)


def test_arithmetic_that_fails_far_out_does_no_harm():
    for exp in (np.exp, math.exp, np.vectorize(math.exp)):
        sampler = rc.InverseSampler(lambda x, exp=exp: exp(x) / (1 + exp(x)) ** 2)
        assert u_error(sampler, special.expit) < 1e-10


def test_a_gap_in_the_density_gets_no_draws():
    sampler = rc.InverseSampler(lambda x: 1 if 0 < x < 1 else 3 if 2 < x < 3 else 0)
    assert np.histogram(sampler.sample(100_000, rng=1), [-9, 0, 1, 2, 3, 9])[0] == pytest.approx(
        [0, 25_000, 0, 75_000, 0], rel=0.02
    )


def test_support_truncates():
    assert u_error(rc.InverseSampler(bell, support=(10, None)), stats.truncnorm(10, 99).cdf) < 1e-10
    sampler = rc.InverseSampler(cdf=special.ndtr, support=(1, 2))
    assert u_error(sampler, stats.truncnorm(1, 2).cdf) < 1e-10
    assert sampler.quantile([0, 1]).tolist() == [1, 2]


def test_the_lectures_uniform_variable_is_four_times_u():
    draws = rc.InverseSampler(lambda x: 1 / 4, support=(0, 4)).sample(100, rng=1)
    assert draws == pytest.approx(4 * rc.default_rng(1).random(100), abs=1e-12)


def test_a_cdf_with_steps_gives_their_places():
    truth = stats.poisson(3)
    assert (
        rc.InverseSampler(cdf=truth.cdf).quantile(LEVELS[300:-300]) == truth.ppf(LEVELS[300:-300])
    ).all()


def test_draws_follow_the_reference(simd_target):
    expected = reference.inversion(special.ndtr, -9, 9, 203, rc.default_rng(1).random)
    assert rc.InverseSampler(bell).sample(203, rng=1) == pytest.approx(expected, abs=1e-7)


def test_draws_do_not_depend_on_how_they_are_cut(simd_target):
    sampler, rng = rc.InverseSampler(bell), rc.default_rng(1)
    parts = [
        [sampler.sample(rng=rng)],
        sampler.sample(0, rng),
        sampler.sample((3, 201), rng).ravel(),
    ]
    assert (np.concatenate(parts) == sampler.sample(604, rng=1)).all()


def test_a_table_neither_calls_nor_pickles_the_function():
    calls = []
    sampler = rc.InverseSampler(lambda x: calls.append(x) or bell(x))
    calls.clear()
    assert (pickle.loads(pickle.dumps(sampler)).sample(9, rng=1) == sampler.sample(9, rng=1)).all()
    assert not calls


def test_a_quantile_function_may_use_the_generator():
    rng = rc.default_rng(1)
    sampler = rc.InverseSampler(ppf=lambda u: 4 * u + 0 * rng.random())
    assert sampler.sample(100_000, rng).mean() == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pdf": lambda x: 1.0}, "improper"),
        ({"pdf": lambda x: 1 / x, "support": (1, None)}, "improper"),
        ({"pdf": lambda x: 1 / (1 - x), "support": (0, 1)}, "pole at 1 whose integral is infinite"),
        ({"pdf": lambda x: np.exp(-x)}, "returned inf at x=.* give support="),
        ({"pdf": np.sin, "support": (0, 6)}, "returned -0.* at x=3.14"),
        ({"pdf": lambda x: np.where(abs(x - 1) < 0.1, np.nan, bell(x))}, "returned nan at x=1"),
        ({"pdf": lambda x: 0 * x}, "zero or not finite at all"),
        ({"pdf": lambda x: np.ones(3)}, r"shape \(3,\) at x="),
        ({"pdf": bell, "support": (2, 1)}, "with low below high"),
        ({"pdf": bell, "support": (0, 1), "points": [3]}, "within the support"),
        ({"pdf": bell, "support": (1, 1 + 1e-13)}, "too few doubles"),
        ({"pdf": stats.norm.logpdf}, "not its logarithm"),
        ({"ppf": lambda u: -np.log(u)}, "ppf falls"),
        ({"cdf": bell}, "cdf falls"),
        ({"cdf": lambda x: special.ndtr(x) / 2}, "must go from 0 to 1"),
        ({"cdf": lambda x: 1 - np.exp(-x)}, "give support="),
        ({"ppf": lambda u: u * np.nan}, "returned nan at u="),
    ],
)
def test_a_bad_function_is_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        rc.InverseSampler(**arguments)


def test_bad_arguments_are_explained():
    with pytest.raises(TypeError, match="exactly one"):
        rc.InverseSampler(bell, cdf=special.ndtr)
    with pytest.raises(TypeError, match="must be a function"):
        rc.InverseSampler(stats.norm())
    with pytest.raises(ValueError, match=r"u\[1\] is nan"):
        rc.InverseSampler(bell).quantile([0.5, np.nan])


@pytest.mark.parametrize("form", ["pdf", "cdf", "ppf"])
def test_the_functions_own_error_comes_through(form):
    with pytest.raises(ZeroDivisionError):
        rc.InverseSampler(**{form: lambda x: 1 / 0})


def test_a_density_may_refuse_arrays_with_any_exception():
    def pdf(x):
        assert isinstance(x, float)
        return math.exp(-abs(x))

    assert rc.InverseSampler(pdf).quantile(0.75) == pytest.approx(math.log(2))


@pytest.mark.parametrize(
    ("loc", "scale"), [(-1, 1), (-1, 2), (-5, 5.1), (-3, 3.0000001), (-2, 3), (0.1, 0.7)]
)
def test_a_pole_at_the_end_of_a_shifted_or_scaled_support(loc, scale):
    arcsine, levels = stats.beta(0.5, 0.5, loc, scale), np.linspace(0.001, 0.999, 999)
    sampler = rc.InverseSampler(arcsine.pdf, support=arcsine.support())
    assert np.abs(arcsine.cdf(sampler.quantile(levels)) - levels).max() < 1e-10


def test_a_pole_that_rounding_hides_in_a_function_of_one_number_or_on_a_half_line():
    arcsine = rc.InverseSampler(lambda x: 1 / math.sqrt(1 - (x - 1) ** 2), support=(0, 2))
    assert arcsine.quantile(0.25) == pytest.approx(1 - math.sqrt(0.5), abs=1e-9)
    root = rc.InverseSampler(lambda x: np.exp(-x) / np.sqrt(1 - np.exp(-x)), support=(0, None))
    assert root.quantile(0.5) == pytest.approx(-math.log(0.75), abs=1e-9)


def test_a_pole_that_rounding_hides_over_a_wide_stretch():
    sampler = rc.InverseSampler(lambda x: (1 - np.cos(x)) ** -0.25, support=(0, math.tau))
    levels = np.array([1e-6, 1e-3, 0.2, 0.4])
    found = stats.beta(0.25, 0.5).cdf(np.sin(sampler.quantile(levels) / 2) ** 2) / 2
    assert found == pytest.approx(levels, abs=1e-10)
