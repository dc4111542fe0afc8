"""The pruned searches against the lecture, phage lambda and the unpruned programme."""

import itertools
import math
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import randcore as rc
from randcore import _core
from randcore.reference import segmentation as reference
from randcore.segmentation._exact import Problem

TOSSES = "001010000000010111101111100010"
LAMBDA = Path("/usr/share/doc/bowtie2/examples/reference/lambda_virus.fa.gz")
MODELS = ["categorical", "poisson", "normal_mean", "normal"]


@pytest.mark.parametrize(
    ("changes", "log_likelihood"),
    [([], -20.526953), ([13], -16.618421), ([15, 25], -13.258878), ([5, 13, 25], -11.273805)],
)
def test_the_lectures_tosses(simd_target, changes, log_likelihood):
    for data in (TOSSES, [int(toss) for toss in TOSSES], TOSSES.translate({48: "T", 49: "H"})):
        result = rc.segment(data, n_changes=len(changes))
        assert result.change_points.tolist() == changes
        assert result.log_likelihood == pytest.approx(log_likelihood, abs=1e-6)


@pytest.mark.skipif(not LAMBDA.exists(), reason="needs Debian's bowtie2-examples")
@pytest.mark.parametrize(
    ("n_changes", "changes", "log_likelihood"),
    [
        (1, [21842], -66755.216966),
        (None, [22501, 27829, 38029, 46528], -66524.192871),
        (8, [20091, 20919, 22544, 24117, 27829, 33082, 38029, 46528], -66449.763125),
    ],
)
def test_phage_lambda(simd_target, n_changes, changes, log_likelihood):
    result = rc.segment(rc.read_fasta(LAMBDA), n_changes=n_changes)
    assert result.change_points.tolist() == changes
    assert result.log_likelihood == pytest.approx(log_likelihood, abs=1e-6)


@pytest.mark.parametrize("model", MODELS)
def test_the_reference_agrees_with_trying_every_segmentation(model):
    values = [3, 0, 0, 1, 4, 4, 2, 0, 3]
    scored = {
        cuts: sum(
            reference.log_likelihood(values[start:end], model, 0.5)
            for start, end in itertools.pairwise([0, *cuts, 9])
        )
        for count in range(4)
        for cuts in itertools.combinations(range(1, 9), count)
        if min(np.diff([0, *cuts, 9])) >= 2
    }
    best = max(score for cuts, score in scored.items() if len(cuts) == 2)
    assert reference.segment(values, model, 2, 0, 2, 0.5)[1] == pytest.approx(best)
    changes, score = reference.segment(values, model, None, 0.7, 2, 0.5)
    best = max(score - 0.7 * len(cuts) for cuts, score in scored.items())
    assert score - 0.7 * len(changes) == pytest.approx(best)


@pytest.fixture
def on_every_target():
    """Calls a function on each instruction set, so that a slow expected value is found once."""
    before = _core.simd.active_target()

    def call(function):
        for target in _core.simd.supported_targets():
            _core.simd.use_target(target)
            yield function()

    yield call
    _core.simd.use_target(before)


# Runs of a few small values make ties at every turn.
runs = st.lists(
    st.tuples(st.sampled_from([0, 0, 1, 2, 5, math.nan]), st.integers(1, 5)), max_size=24
)


@pytest.mark.parametrize("model", MODELS)
def test_ties_and_missing_values_follow_the_reference(model, on_every_target):
    @settings(max_examples=100)
    @given(runs, st.integers(1, 6), st.sampled_from([0, 0.3, math.log(2), 2, 6]), st.data())
    def check(runs, min_size, penalty, data):
        values = [value for value, length in runs for _ in range(length)] + [1] * min_size
        most = int(np.isfinite(values).sum()) // min_size - 1
        count = data.draw(st.none() | st.integers(0, min(most, 12)))
        options = {"penalty": penalty} if count is None else {"n_changes": count}
        options |= {"min_size": min_size} | ({"sigma": 0.5} if "normal" in model else {})
        changes, score = reference.segment(values, model, **options)
        for result in on_every_target(partial(rc.segment, values, model, **options)):
            assert result.change_points.tolist() == changes
            assert result.log_likelihood == pytest.approx(score, abs=1e-8)

    check()


def every_segment(values, model):
    """The matrix of log-likelihoods by end and start, up to a constant, for sigma 0.5."""

    def totals(terms):
        sums = np.concatenate([[0], np.cumsum(terms)])
        return np.maximum(sums[:, None] - sums, 0)

    size = np.maximum(totals(np.ones(len(values))), 1)
    if model in ("categorical", "poisson"):
        counts = (
            [totals(values == x) for x in set(values)] if model != "poisson" else [totals(values)]
        )
        return sum(count * np.log(np.maximum(count, 1e-9) / size) for count in counts)
    values = values - values.min()
    squares = totals(values**2) - totals(values) ** 2 / size
    variance = np.maximum(squares / size, 0.25) if model == "normal" else 0.25
    return -(size * np.log(variance) + squares / variance) / 2


def first_best(scores):
    return np.argmax(scores >= scores.max(axis=-1, keepdims=True) - 1e-9, axis=-1)


def unpruned(matrix, min_size, penalty=None, n_changes=None):
    """The reference's programme in NumPy, for series that are long enough to be pruned."""
    size = len(matrix) - 1
    matrix = np.where(np.tri(size + 1, k=-min_size, dtype=bool), matrix, -np.inf)
    best, changes = matrix[:, 0].copy(), [size]
    if n_changes is None:
        best[0], winners = penalty, np.zeros(size + 1, int)
        for end in range(min_size, size + 1):
            scores = best[:end] + matrix[end, :end] - penalty
            best[end], winners[end] = scores.max(), first_best(scores)
        while winners[changes[-1]]:
            changes.append(winners[changes[-1]])
    else:
        layers = []
        for _ in range(n_changes):
            scores = best + matrix
            best = scores.max(axis=1)
            layers.append(first_best(scores))
        for winners in reversed(layers):
            changes.append(winners[changes[-1]])
    return changes[:0:-1]


def long_series(model, shape, rng):
    size = int(rng.integers(600, 1100))
    if shape == "periodic":
        return np.resize(np.repeat(rng.integers(0, 3, 4), rng.integers(1, 40, 4)), size) * 1.0
    level = {
        "flat": np.full(size, 0.5),
        "drift": np.linspace(0.1, 0.9, size),
        "steps": rng.random(size)[np.cumsum(rng.random(size) < 0.01)],
        "bursts": np.where(np.repeat(rng.random(size) < 0.05, 4)[:size], 0.95, 0.02),
    }[shape]
    if model == "categorical":
        return rng.binomial(3, level) * 1.0
    return (
        rng.poisson(4 * level) * 1.0
        if model == "poisson"
        else rng.normal(3 * level, 0.3 + level / 2)
    )


@pytest.mark.parametrize("shape", ["flat", "drift", "steps", "bursts", "periodic"])
@pytest.mark.parametrize("model", MODELS)
def test_pruning_keeps_the_optimum_of_long_series(model, shape, on_every_target):
    rng = np.random.default_rng([MODELS.index(model), len(shape)])
    values = long_series(model, shape, rng)
    matrix = every_segment(values, model)
    sigma = 0.5 if "normal" in model else None
    for min_size in (1, 2, int(rng.integers(3, 20)), int(rng.integers(20, 300))):
        most = len(values) // min_size - 1
        modes = [{"penalty": penalty} for penalty in (0.0, 1.5, 4.0, 12.0)]
        modes += [{"n_changes": min(count, most)} for count in (1, 2, 4, int(rng.integers(5, 16)))]
        for mode in modes:
            expected = unpruned(matrix, min_size, **mode)
            options = mode | {"min_size": min_size, "sigma": sigma}
            for result in on_every_target(partial(rc.segment, values, model, **options)):
                assert result.change_points.tolist() == expected, options


@pytest.mark.parametrize("shape", ["flat", "drift", "steps", "bursts", "periodic"])
@pytest.mark.parametrize("model", MODELS)
def test_archived_starts_still_win(model, shape, on_every_target):
    """Blocks of 32 starts stand in for those of thousands, which need far longer series."""
    values = long_series(model, shape, np.random.default_rng([1, MODELS.index(model), len(shape)]))
    matrix = every_segment(values, model)
    codes = values.astype(np.uint8) if model == "categorical" else values
    kernel = Problem(rc.segmentation.MODELS[model], codes, np.empty(0), 4, 0.5, 1).kernel()
    for penalty, min_size in itertools.product([0, 2, 5, 12, 40], [1, 7, 70]):
        expected = unpruned(matrix, min_size, penalty)
        for changes, _ in on_every_target(partial(kernel.penalised, penalty, min_size, block=32)):
            assert changes.tolist() == expected


def test_a_huge_jump_does_not_hide_a_small_step():
    values = np.random.default_rng(1).normal(size=3000) + np.repeat([0, 2, 1e11, 1e11 + 2], 750)
    assert rc.segment(values).change_points == pytest.approx([750, 1500, 2250], abs=4)


@pytest.mark.parametrize("model", MODELS)
def test_the_profile_is_the_likelihood_of_each_single_change(simd_target, model):
    values = np.random.default_rng(2).poisson(2, 9000) * 1.0
    values[[0, 40, 41, 4100]] = np.nan
    sigma = 0.5 if "normal" in model else None
    profile = rc.change_profile(values, model, min_size=3, sigma=sigma)
    assert profile.shape == (9001,)
    for place in (0, 1, 4, 40, 41, 42, 4099, 4100, 4101, 8997, 9000):
        sides = [side[~np.isnan(side)].tolist() for side in np.split(values, [place])]
        expected = sum(reference.log_likelihood(side, model, 0.5) for side in sides if side)
        assert profile[place] == pytest.approx(expected, abs=1e-7)
    assert np.flatnonzero(np.isinf(profile)).tolist() == [2, 3, 8998, 8999]


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("model", MODELS[1:])
def test_weighted_columns_follow_the_reference(model, width, on_every_target):
    rng = np.random.default_rng([MODELS.index(model), width])
    values = rng.poisson(np.repeat(rng.uniform(1, 9, (5, width)), 14, axis=0)) * 1.0
    values[rng.random(values.shape) < 0.1] = np.nan
    weights = rng.lognormal(size=70)
    for mode in ({"penalty": 1.0}, {"penalty": 6.0}, {"n_changes": 1}, {"n_changes": 7}):
        options = (
            mode
            | {"min_size": 2, "weights": weights}
            | ({"sigma": 0.5} if "normal" in model else {})
        )
        changes, score = reference.segment(values.tolist(), model, **options)
        data, axis = (values[:, 0], None) if width == 1 else (values, 0)
        for result in on_every_target(partial(rc.segment, data, model, axis=axis, **options)):
            assert result.change_points.tolist() == changes
            assert result.log_likelihood == pytest.approx(score)


@pytest.mark.parametrize("model", MODELS)
def test_a_whole_weight_is_so_many_copies(model):
    rng = np.random.default_rng(3)
    values, weights = long_series(model, "steps", rng), rng.integers(1, 4, 1100)
    weights = weights[: len(values)]
    options = {"penalty": 8, "min_size": 1} | ({"sigma": 0.5} if "normal" in model else {})
    weighted = rc.segment(values, model, weights=weights, **options)
    copied = rc.segment(values.repeat(weights), model, **options)
    assert weights.cumsum()[weighted.change_points - 1].tolist() == copied.change_points.tolist()
    assert weighted.log_likelihood == pytest.approx(copied.log_likelihood)


@pytest.mark.parametrize("shape", ["flat", "drift", "steps", "bursts"])
@pytest.mark.parametrize("model", MODELS[1:])
def test_pruning_keeps_the_optimum_of_several_columns(model, shape, on_every_target):
    rng = np.random.default_rng([2, MODELS.index(model), len(shape)])
    values = np.column_stack([long_series(model, shape, rng)[:600] for _ in range(3)])
    matrix = sum(every_segment(column, model) for column in values.T)
    kernel = Problem(rc.segmentation.MODELS[model], values, np.empty(0), 0, 0.5, 1).kernel()
    for penalty, min_size in itertools.product([2, 6, 25], [1, 9]):
        expected = unpruned(matrix, min_size, penalty)
        for changes, _ in on_every_target(partial(kernel.penalised, penalty, min_size, block=32)):
            assert changes.tolist() == expected
