"""The default noise level and penalty, on the kinds of noise that real tracks have."""

import math

import numpy as np
import pytest
from scipy.signal import lfilter

import randcore as rc


def normal(rng, step):
    return rng.normal(step)


def outliers(rng, step):
    return rng.normal(step) + (rng.random(step.size) < 0.005) * rng.choice([-12, 40], step.size)


def overdispersed(rng, step):
    return rng.poisson(rng.gamma(4, 10 + 5 * step))


def depth(rng, step):
    starts = rng.poisson(np.pad(0.3 + 0.3 * step, (99, 0), "edge"))
    return np.convolve(starts, np.ones(100), "valid")


def autoregression(rng, step):
    return step + lfilter([0.8], [1, -0.6], rng.normal(size=step.size + 50))[50:]


INDEPENDENT = {
    "normal": normal,
    "rounded": lambda rng, step: rng.normal(step).round() - 0.5,
    "heavy tails": lambda rng, step: step + rng.standard_t(3, step.size),
    "outliers": outliers,
    "tosses": lambda rng, step: rng.random(step.size) < 0.4 + 0.25 * step,
    "poisson": lambda rng, step: rng.poisson(5 + 2 * step),
    "overdispersed": overdispersed,
    "sparse": lambda rng, step: rng.poisson(0.1 + 0.4 * step),
    "sparse and scaled": lambda rng, step: 0.37 * rng.poisson(0.1 + 0.4 * step),
    "sparse and clumped": lambda rng, step: rng.poisson(rng.gamma(0.1, 2 + 15 * step)),
}
CORRELATED = {
    "depth": depth,
    "scaled depth": lambda rng, step: 0.37 * depth(rng, step),
    "autoregression": autoregression,
}
NOISES = INDEPENDENT | CORRELATED


@pytest.mark.parametrize(
    ("kind", "size", "runs"),
    [(kind, 30, 400) for kind in INDEPENDENT] + [(kind, 5000, 80) for kind in NOISES],
)
def test_flat_data_seldom_gets_a_change(kind, size, runs):
    rng = np.random.default_rng(1)
    found = [rc.segment(NOISES[kind](rng, np.zeros(size))).n_changes > 0 for _ in range(runs)]
    assert np.mean(found) < 0.05


@pytest.mark.parametrize(
    ("kind", "size", "most"),
    [
        ("scaled depth", 30, 0.08),
        ("scaled depth", 500, 0.05),
        ("autoregression", 30, 0.1),
        ("autoregression", 100, 0.05),
    ],
)
def test_short_correlated_series_seldom_get_a_change(kind, size, most):
    rng = np.random.default_rng(14)
    found = [rc.segment(NOISES[kind](rng, np.zeros(size))).n_changes > 0 for _ in range(400)]
    assert np.mean(found) < most


def test_waves_under_independent_noise_are_not_cut_into_steps():
    rng = np.random.default_rng(15)
    step = np.repeat([0.0, 1.0, 0.0], [9000, 3000, 8000])
    found = [rc.segment(rng.poisson(depth(rng, step))).change_points for _ in range(20)]
    assert sum(at == pytest.approx([9000, 12_000], abs=300) for at in found) >= 18


def test_low_depth_with_a_few_reads_is_flat():
    assert rc.segment(np.repeat([1, 2, 3, 4, 5, 4], [40, 3, 12, 7, 30, 8])).n_changes == 0


def test_short_segments_of_a_long_correlated_series_are_kept():
    values = lfilter([1], [1, -0.15], np.random.default_rng(16).normal(size=2_000_000))
    values[1000:1005] += 7
    assert rc.segment(values).change_points.tolist() == [1000, 1005]


def test_a_clear_step_in_thirty_values_is_found():
    rng = np.random.default_rng(17)
    found = [rc.segment(rng.normal(np.repeat([0, 3], 15))).n_changes for _ in range(200)]
    assert found.count(1) >= 185


@pytest.mark.parametrize("kind", NOISES)
def test_real_steps_are_still_found(kind):
    rng = np.random.default_rng(2)
    step = np.repeat([0.0, 1.0, 0.0], [2000, 1500, 1500])
    results = [rc.segment(NOISES[kind](rng, step)).change_points for _ in range(20)]
    assert sum(found == pytest.approx([2000, 3500], abs=200) for found in results) >= 18


@pytest.mark.parametrize(("length", "height"), [(10, 5), (20, 3), (50, 2)])
def test_many_steps_are_not_mistaken_for_correlated_noise(length, height):
    level = np.resize(np.repeat([0, height], length), 2000)
    found = rc.segment(np.random.default_rng(3).normal(level)).n_changes
    assert found == pytest.approx(2000 // length - 1, abs=2)


@pytest.mark.parametrize("model", ["normal_mean", "normal"])
@pytest.mark.parametrize(
    "kind", ["normal", "rounded", "outliers", "scaled depth", "sparse and scaled"]
)
def test_rescaling_and_shifting_do_not_move_the_changes(kind, model):
    values = NOISES[kind](np.random.default_rng(4), np.repeat([0.0, 3.0, 1.0], 1500))
    expected = rc.segment(values, model).change_points.tolist()
    assert expected
    for scale, shift in [(1e-100, 0), (1e100, 0), (-3, 7), (1, 1e8)]:
        assert rc.segment(scale * values + shift, model).change_points.tolist() == expected


def test_clean_data_gets_the_stated_penalty_and_its_own_sigma():
    rng = np.random.default_rng(5)
    level = np.repeat([10.0, 30.0], 10_000)
    numbers = rc.segment(rng.normal(level, 2.5))
    assert numbers.sigma == pytest.approx(2.5, rel=0.025)
    for result, free in [
        (numbers, 1),
        (rc.segment(rng.poisson(level)), 1),
        (rc.segment(rng.normal(level), "normal"), 2),
        (rc.segment("ACGT" * 5000), 3),
    ]:
        assert result.penalty == pytest.approx((free + 2) / 2 * math.log(20_000))


def test_overdispersion_is_measured():
    result = rc.segment(overdispersed(np.random.default_rng(6), np.zeros(20_000)))
    assert result.inflation == pytest.approx(1 + 40 / 4, rel=0.1)
    assert "noise inflation" in repr(result)


@pytest.mark.parametrize("kind", ["outliers", "overdispersed", "scaled depth"])
def test_the_result_names_an_objective_that_it_maximises(kind):
    values = NOISES[kind](np.random.default_rng(7), np.repeat([0.0, 2.0], 2000)) * 1.0
    values[100:140] = np.nan
    result = rc.segment(values)
    assert values[result.outliers["start"]].tolist() == result.outliers["value"].tolist()
    values[result.outliers["start"]] = np.nan
    again = rc.segment(values, result.model, penalty=result.penalty, sigma=result.sigma)
    assert again.change_points.tolist() == result.change_points.tolist() != []
    assert again.log_likelihood == pytest.approx(result.log_likelihood)


def test_outliers_are_left_out_only_by_default():
    values = np.random.default_rng(8).normal(np.repeat([0, 6], 200))
    spikes = [0, 50, 51, 100, 102, 104, 200, 399]
    values[spikes] += [30, 40, 40, 50, 50, 50, 60, -70]
    result = rc.segment(values)
    assert result.outliers["start"].tolist() == spikes
    assert result.change_points.tolist() == [200]
    assert "8 outliers left out" in repr(result)
    assert {50, 52} <= set(rc.segment(values, penalty=9, sigma=1).change_points)


@pytest.mark.parametrize(("kind", "size"), [("normal", 60), ("normal", 3000), ("sparse", 3000)])
def test_clean_data_keeps_all_its_values(kind, size):
    rng = np.random.default_rng(13)
    results = [rc.segment(NOISES[kind](rng, np.zeros(size))) for _ in range(200)]
    assert sum(len(result.outliers) > 0 for result in results) <= 4


def test_a_run_of_three_is_a_segment():
    values = np.random.default_rng(9).normal(size=400)
    values[100:103] += 15
    assert rc.segment(values).change_points.tolist() == [100, 103]


def test_runs_of_equal_values_are_not_segments_of_no_variance():
    values = np.random.default_rng(10).normal(size=1000)
    values[300:308] = 0.25
    assert rc.segment(values, "normal").n_changes == 0
    assert rc.segment(values.round(), "normal").n_changes == 0
    assert math.isfinite(rc.segment(np.full(50, 0.1), "normal").log_likelihood)


def test_a_change_of_variance_is_found():
    result = rc.segment(np.random.default_rng(11).normal(0, np.repeat([0.01, 1, 3], 400)), "normal")
    assert result.change_points == pytest.approx([400, 800], abs=8)
    assert result.segments["sd"] == pytest.approx([0.01, 1, 3], rel=0.1)


def test_steps_without_noise_are_all_found():
    assert rc.segment(np.repeat([0.5, 9.5, 9.6], [50, 50, 10])).change_points.tolist() == [50, 100]
    assert rc.segment(np.repeat([1, 2, 3], 20)).n_changes > 0
    copies = np.repeat([2, 3, 2, 1, 2], [300, 200, 200, 80, 400])
    assert rc.segment(copies).change_points.tolist() == [300, 500, 700, 780]
    assert rc.segment([0.3] * 40 + [0.1 + 0.2] * 40).n_changes == 0
