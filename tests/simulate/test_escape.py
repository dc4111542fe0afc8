import pickle
import random

import numpy as np
import pytest
from scipy import spatial, stats

import randcore as rc
from randcore.reference import simulate as reference

escape_times = rc.simulate.escape_times


def exact_mean(pore_radius):
    """The mean from the centre for R = D = 1, by a series in Legendre polynomials.

    It is 1/6 plus the least energy, the sum of (2l + 1) q_l^2 / (3l), of a flux through the pore
    with q_0 = 1. By Mehler's formula, such a flux has q_l = the integral of h(t) cos((l + 1/2) t)
    over the pore's angle, and a few cosines serve for h.
    """
    degree = np.arange(50_000)[:, None]
    turns = (degree + 0.5) * np.arcsin(pore_radius) / np.pi
    q = np.sinc(turns - np.arange(8)) + np.sinc(turns + np.arange(8))
    energy = (q[1:] * (2 * degree[1:] + 1) / (3 * degree[1:])).T @ q[1:]
    return 1 / 6 + 1 / (q[0] @ np.linalg.solve(energy, q[0]))


def test_one_small_pore_gives_the_mean_of_narrow_escape_theory():
    assert exact_mean(0.1) == pytest.approx(11.0, abs=0.02)
    assert escape_times(60_000, rng=1).mean() == pytest.approx(11.0, rel=0.015)


@pytest.mark.parametrize(("pore_radius", "n"), [(1, 600_000), (0.5, 400_000)])
def test_large_pores_give_the_exact_mean(pore_radius, n):
    escape = escape_times(n, pore_radius=pore_radius, rng=1)
    assert escape.mean() == pytest.approx(exact_mean(pore_radius), rel=0.004)


@pytest.mark.parametrize(("start", "r"), [(0, 0), (1.5, 1.5), ((0, -2.4, 1), 2.6)])
def test_an_absorbing_wall_gives_the_textbook_mean(start, r, simd_target):
    escape = escape_times(100_000, 3, None, 0.5, start=start, rng=1)
    assert abs(escape.mean() - (9 - r**2) / (6 * 0.5)) < 3.5 * escape.stderr < 0.02 * escape.mean()


def test_a_uniform_start_gives_the_textbook_mean():
    escape = escape_times(200_000, pore_radius=None, start="uniform", rng=1)
    assert escape.mean() == pytest.approx(1 / 15, rel=0.01)


@pytest.mark.parametrize("r", [1e-9, 0.6])
def test_the_whole_distribution_of_times_is_right(r, simd_target):
    times = escape_times(50_000, pore_radius=None, start=r, rng=1).times
    k = np.arange(1, 41)[:, None]

    def cdf(t):
        return 1 + 2 * ((-1) ** k * np.sinc(k * r) * np.exp(-((k * np.pi) ** 2) * t)).sum(axis=0)

    assert stats.kstest(times, cdf).pvalue > 0.001


def test_exits_follow_the_harmonic_measure():
    exits = escape_times(100_000, pore_radius=None, start=(0.3, -0.5, 0.1), rng=1).exits
    np.testing.assert_allclose(exits.mean(axis=0), (0.3, -0.5, 0.1), atol=0.006)


@pytest.mark.parametrize(("n_pores", "a"), [(100, 0.02), (3000, 0.002)])
def test_many_pores_give_berg_and_purcells_rate(n_pores, a):
    # A lattice of pores has 1 - 1.1061 sqrt(N) (2a / pi) times the resistance of lone ones.
    escape = escape_times(12_000, pore_radius=a, n_pores=n_pores, rng=1)
    resistance = 1 - 1.1061 * n_pores**0.5 * 2 * a / np.pi + a / np.pi * np.log(1 / a)
    assert escape.mean() == pytest.approx(1 / 6 + np.pi / (3 * a * n_pores) * resistance, rel=0.03)
    distances, _ = spatial.KDTree(escape.pores).query(escape.exits)
    assert distances.max() < 1.001 * a


@pytest.mark.parametrize("n_pores", [2, 3, 4, 7, 12, 50, 1000])
def test_pores_are_refused_exactly_when_they_would_overlap(n_pores):
    pores = escape_times(1, pore_radius=0.01, n_pores=n_pores, rng=1).pores
    largest = spatial.distance.pdist(pores).min() / 2
    assert len(escape_times(5, pore_radius=0.999 * largest, n_pores=n_pores, rng=1)) == 5
    with pytest.raises(ValueError, match=r"overlap|larger than"):
        escape_times(1, pore_radius=1.001 * largest, n_pores=n_pores)


def test_fixed_time_steps_escape_late():
    rng = random.Random(1)
    late = np.mean([reference.escape_time(rng, 1, 1, time_step=0.005) for _ in range(2000)])
    assert 1.1 < late / escape_times(20_000, pore_radius=1, rng=1).mean() < 1.4


@pytest.mark.parametrize("pore_radius", [1, 0.002, None])
def test_the_path_runs_inside_the_nucleus_from_the_start_to_the_first_exit(pore_radius):
    escape = escape_times(2, 2, pore_radius, start=(0, 1, 0), rng=2)
    assert escape.path[0].tolist() == [0, 1, 0]
    assert (escape.path[-1] == escape.exits[0]).all()
    assert (escape.path_times[0], escape.path_times[-1]) == (0, escape.times[0])
    assert (np.diff(escape.path_times) >= 0).all()
    assert np.linalg.norm(escape.path, axis=1).max() <= 2 + 1e-12
    assert 100 < len(escape.path) <= 16_001


def test_a_start_on_the_wall_is_reflected_unless_it_is_in_the_pore():
    assert escape_times(3, start=(0, 0, 1), rng=1).times.tolist() == [0, 0, 0]
    assert escape_times(300, pore_radius=0.5, start=(0, 0, -1), rng=1).mean() > exact_mean(0.5)


def test_results_act_as_arrays_print_pickle_and_plot():
    escape = pickle.loads(pickle.dumps(escape_times(100, n_pores=3, rng=1)))
    assert np.mean(escape) == escape.times.mean()
    assert rc.bootstrap(escape, "median", rng=1).statistic == pytest.approx(np.median(escape))
    assert "100 molecules through 3 pores of radius 0.1" in repr(escape)
    assert sum(bar.get_height() for bar in escape.plot().patches) == 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pore_radius": 1.5}, "cannot be larger than the nucleus"),
        ({"pore_radius": 0}, "pore_radius is 0"),
        ({"pore_radius": 1e-9}, "same unit"),
        ({"start": 1.1}, "outside the nucleus"),
        ({"start": (0.8, 0.8, 0)}, "outside the nucleus"),
        ({"start": (0, 0)}, "a point"),
        ({"start": np.nan}, "start is nan"),
        ({"diffusion": -1}, "diffusion is -1"),
        ({"radius": np.inf}, "radius is inf"),
        ({"n_pores": 0}, "at least 1"),
        ({"n_pores": 2, "pore_radius": None}, "whole wall"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        escape_times(10, **options)
