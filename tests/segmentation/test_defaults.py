"""The default noise level and penalty, on the kinds of noise that real tracks have."""

import math
from pathlib import Path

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
    assert np.mean(found) <= (0.02 if kind in ("normal", "poisson") else 0.1)


@pytest.mark.parametrize(
    ("kind", "size", "most"),
    [
        ("depth", 500, 0.1),
        ("scaled depth", 500, 0.1),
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
    assert sum(found == pytest.approx([2000, 3500], abs=200) for found in results) >= (
        12 if kind == "sparse and clumped" else 17
    )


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
    assert (numbers.penalty, numbers.inflation) == pytest.approx((math.log(20_000), 1), rel=0.2)
    for result, free in [
        (rc.segment(rng.normal(level), sigma=1), 1),
        (rc.segment(rng.normal(level), "normal", sigma=0.1), 2),
        (rc.segment("ACGT" * 5000), 3),
    ]:
        assert result.penalty == pytest.approx((free + 2) / 2 * math.log(20_000))


def test_overdispersion_is_measured():
    result = rc.segment(overdispersed(np.random.default_rng(6), np.zeros(20_000)))
    assert result.inflation == pytest.approx(1 + 40 / 4, rel=0.1)
    assert "noise inflation" in repr(result)


def test_the_inflation_of_an_autoregression_is_its_long_run_variance():
    # Half the mean square of the differences is 1 - r, and the long-run variance (1 + r) / (1 - r).
    result = rc.segment(autoregression(np.random.default_rng(7), np.zeros(200_000)))
    assert result.sigma**2 == pytest.approx(0.4, rel=0.06)
    assert result.sigma**2 * result.inflation == pytest.approx(4, rel=0.4)
    assert f"{result.dropped:,} changes put down to noise" in result.describe()


def test_outliers_keep_their_places_among_missing_values():
    values = outliers(np.random.default_rng(7), np.repeat([0.0, 2.0], 2000))
    values[100:140] = np.nan
    result = rc.segment(values)
    assert result.outliers["start"].tolist() == np.flatnonzero(abs(values - 1) > 7).tolist()
    assert result.segments["n"].sum() == 3960 - len(result.outliers)


def test_outliers_are_left_out_only_by_default():
    values = np.random.default_rng(8).normal(np.repeat([0, 6], 200))
    spikes = [0, 50, 60, 100, 102, 104, 200, 399]
    values[spikes] += [30, 40, 40, 50, 50, 50, 60, -70]
    result = rc.segment(values)
    assert result.outliers["start"].tolist() == spikes
    assert result.change_points.tolist() == [200]
    assert "8 outliers left out" in repr(result)
    assert {50, 51} <= set(rc.segment(values, penalty=9, sigma=1).change_points)


@pytest.mark.parametrize(("kind", "size"), [("normal", 60), ("normal", 3000), ("sparse", 3000)])
def test_clean_data_keeps_all_its_values(kind, size):
    rng = np.random.default_rng(13)
    results = [rc.segment(NOISES[kind](rng, np.zeros(size))) for _ in range(200)]
    assert sum(len(result.outliers) > 0 for result in results) <= 4


@pytest.mark.parametrize(("length", "height"), [(2, 30), (2, -10), (3, 6)])
def test_a_short_run_far_out_is_a_segment(length, height):
    values = np.random.default_rng(9).normal(size=400)
    values[100 : 100 + length] += height
    assert rc.segment(values).change_points.tolist() == [100, 100 + length]


def test_the_coal_mining_disasters_fall_in_1892():
    # British disasters in each year from 1851 (Jarrett, 1979).
    years = (
        "45401434063340263354531441553425223421322111130010110031032201110101000210001102331121"
        "1112420014000100000100101"
    )
    assert rc.segment(list(map(int, years))).change_points.tolist() == [41]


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
    assert rc.segment(np.repeat([2, 9, 2], [40, 3, 40])).change_points.tolist() == [40, 43]
    assert rc.segment([0.3] * 40 + [0.1 + 0.2] * 40).n_changes == 0


def test_a_single_spike_does_not_hide_steps_without_noise():
    for levels, height in [([0.5, 3.5, 1.5], 9), ([36, 35, 36], -1), ([36, 35, 36], -30)]:
        for place in (0, 50, 599):
            values = np.repeat(levels, 200)
            values[place] += height
            assert rc.segment(values).change_points.tolist() == [200, 400]


@pytest.mark.parametrize("sizes", [(15, 15), (30, 70), (7, 400)])
def test_steady_quality_scores_are_not_taken_for_reads(sizes):
    assert rc.segment(np.repeat([36, 35], sizes)).change_points.tolist() == [sizes[0]]


@pytest.mark.parametrize(
    ("mean", "size"), [(0.2, 5000), (1, 100), (1, 500), (2, 500), (5, 30), (5, 100), (5, 500)]
)
def test_a_thin_pile_of_reads_is_flat(mean, size):
    rng = np.random.default_rng(27)
    piles = (
        np.convolve(rng.poisson(mean / 100, size + 99), np.ones(100), "valid") for _ in range(300)
    )
    assert sum(rc.segment(pile, "poisson").n_changes > 0 for pile in piles) <= 30


def test_large_steps_close_together_are_all_found():
    rng = np.random.default_rng(28)
    found = [rc.segment(rng.normal(np.repeat([0, 10, 0, 10], 5))).n_changes for _ in range(50)]
    assert found.count(3) >= 47


def test_only_sequences_named_as_chromosomes_share_their_noise():
    rng = np.random.default_rng(29)
    parts = [rng.normal(0, sd, 500) for sd in (1, 1.2, 1.4)]
    alone = [rc.segment(part).sigma for part in parts]
    for names in (["chr1", "chr2", "chrX"], [1, 22, "X"]):
        shared = rc.segment(dict(zip(names, parts, strict=True))).sigma
        assert shared == pytest.approx(1.2, rel=0.1)
    for data in (parts, dict(zip(["chr1", "flow", "price"], parts, strict=True))):
        assert rc.segment(data).sigma.tolist() == alone


def found(changes, edges, error):
    return all((abs(changes - edge) <= error).any() for edge in edges)


def test_a_pile_up_does_not_hide_deletions_far_away():
    rng = np.random.default_rng(18)
    means = np.full(50_000, 200.0)
    means[5000:5010] = means[9000:10_000] = 100
    means[30_000:30_300] = 1000 * rng.lognormal(0, 1, 300)
    counts = rng.negative_binomial(100, 100 / (100 + means))
    for track in (counts, counts / 200):
        changes = rc.segment(track).change_points
        assert changes[changes < 29_000] == pytest.approx([5000, 5010, 9000, 10_000], abs=1)


def test_a_tenth_of_empty_bins_does_not_hide_a_gain():
    rng = np.random.default_rng(19)
    tracks = rng.normal(np.repeat([0, 0.58, 0], [300, 50, 1650]), 0.15, (30, 2000))
    tracks[rng.random(tracks.shape) < 0.1] = -20
    assert sum(found(rc.segment(x).change_points, [300, 350], 5) for x in tracks) >= 28


def test_slow_waves_are_not_cut_and_do_not_hide_a_short_deletion():
    rng = np.random.default_rng(20)
    waves = np.convolve(rng.normal(size=50_299), np.ones(300) / 300**0.5, "valid")
    track = rng.normal(0.1 * waves, 0.12)
    track[600:603] -= 1
    assert rc.segment(track).change_points.tolist() == [600, 603]


@pytest.mark.parametrize("size", [100, 1000, 10_000])
def test_trends_and_random_walks_are_no_staircases(size):
    rng = np.random.default_rng(21)
    for draw in (
        lambda: rng.normal(np.linspace(0, 10, size)),
        lambda: rng.normal(np.arange(size)),
        lambda: rng.normal(size=size).cumsum(),
    ):
        assert np.mean([rc.segment(draw()).n_changes > 0 for _ in range(40)]) <= 0.1


@pytest.mark.parametrize(("size", "rise"), [(500, 3), (1000, 3)])
def test_a_gentle_trend_is_no_staircase(size, rise):
    rng = np.random.default_rng(30)
    trends = rng.normal(np.linspace(0, rise, size), size=(100, size))
    assert sum(rc.segment(trend).n_changes > 0 for trend in trends) <= 10


@pytest.mark.parametrize("sd", [0, 0.15, 0.25, 1])
def test_whole_numbers_that_are_not_counts_get_their_step(sd):
    scores = np.random.default_rng(22).normal(np.repeat([36, 35], 500), sd).round()
    assert rc.segment(scores).change_points == pytest.approx([500], abs=15)


def test_sensitivity_finds_weaker_steps_and_keeps_the_noise_handling():
    rng = np.random.default_rng(23)
    tracks = [autoregression(rng, np.repeat([0, 0.4], 300)) for _ in range(100)]
    usual, keen = ([rc.segment(x, sensitivity=s).n_changes for x in tracks] for s in (1, 1.5))
    assert np.count_nonzero(keen) > np.count_nonzero(usual) + 15
    assert np.mean(keen) < 3
    assert rc.segment("ACGT" * 25, sensitivity=2).penalty == pytest.approx(1.25 * math.log(100))


def test_weights_discount_noisy_values():
    rng = np.random.default_rng(24)
    weights = rng.choice([1, 0.01], 2000)
    values = rng.normal(np.repeat([0, 0.5], 1000), weights**-0.5)
    result = rc.segment(values, weights=weights)
    assert result.change_points == pytest.approx([1000], abs=60)
    assert result.sigma == pytest.approx(1, rel=0.1)
    assert rc.segment(values, weights=1e6 * weights).change_points == result.change_points


def test_columns_pool_their_evidence_but_not_their_shared_noise():
    rng = np.random.default_rng(25)
    values = rng.normal(np.repeat([0, 0.2], 200)[:, None], size=(400, 30)) * rng.lognormal(size=30)
    values[rng.random(values.shape) < 0.02] = np.nan
    assert rc.segment(values, axis=0).change_points == pytest.approx([200], abs=12)
    assert rc.segment(values[:, 0]).n_changes == 0
    flat = (
        rng.normal(size=(500, 8)) + autoregression(rng, np.zeros(500))[:, None] for _ in range(40)
    )
    assert sum(rc.segment(matrix, axis=0).n_changes > 0 for matrix in flat) <= 4


def test_an_empty_chromosome_does_not_hide_a_deletion_in_runs_of_depth():
    bases = depth(np.random.default_rng(26), np.repeat([0, -1, 0], [20_000, 5000, 20_000]))
    starts = np.flatnonzero(np.diff(bases, prepend=-1))
    rows = [
        ("chr1", *row) for row in zip(starts, [*starts[1:], len(bases)], bases[starts], strict=True)
    ]
    for track in (rows, [*rows, ("chr2", 0, 242_193_529, 0)]):
        result = rc.segment(track)
        assert found(result.change_points, [20_000, 25_000], 150)
        assert result.n_changes <= 3
        assert result.changes["position"].tolist() == result.change_points.tolist()


def test_real_tumours_meet_their_scores(public_data, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from benchmarks import copy_number as scores

    folder = public_data / "tracks"
    breakpoints, extra = scores.coriell(folder, scores.together)
    assert breakpoints >= 17
    assert extra <= 45
    *events, changes, _ = scores.added_events(folder, scores.together)
    assert (np.array(events) >= [30, 32, 39, 42]).all()
    assert changes <= 48
    assert scores.coriell(folder, scores.apart)[1] <= 45


@pytest.mark.parametrize("sigmas", [[1, 10, 1], [10, 1, 10]])
def test_a_jump_in_the_noise_is_not_a_change(sigmas):
    rng = np.random.default_rng(31)
    found = [rc.segment(rng.normal(0, np.repeat(sigmas, 500))).n_changes > 0 for _ in range(300)]
    assert np.mean(found) <= 0.05


@pytest.mark.parametrize("scale", [1, 1e-100])
@pytest.mark.parametrize(("size", "rise"), [(100, 3), (200, 2), (1000, 1)])
def test_a_gentle_trend_is_seldom_cut(size, rise, scale):
    rng = np.random.default_rng(32)
    trend = np.linspace(0, rise, size)
    found = [rc.segment(scale * rng.normal(trend)).n_changes for _ in range(200)]
    assert np.count_nonzero(found) <= 40
    assert sum(count > 2 for count in found) <= 2


def test_a_short_gain_on_a_trend_is_kept():
    values = np.random.default_rng(33).normal(np.linspace(0, 3, 2000))
    values[900:904] += 8
    assert {900, 904} <= set(rc.segment(values).change_points.tolist())
