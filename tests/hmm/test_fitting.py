"""What `fit_hmm` finds, from its own starting points and from a given model."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

import randcore as rc
from randcore.hmm import Categorical, Normal, Poisson

STICKY = [[0.99, 0.007, 0.003], [0.01, 0.98, 0.01], [0.002, 0.003, 0.995]]
LETTERS = [[0.45, 0.05, 0.1, 0.4], [0.1, 0.4, 0.1, 0.4], [0.1, 0.3, 0.5, 0.1]]
TRUTHS = {
    "categorical": rc.HMM([0.6, 0.3, 0.1], STICKY, Categorical(LETTERS, "dna")),
    "normal": rc.HMM([0.6, 0.3, 0.1], STICKY, Normal([-1, 0.5, 3], [0.5, 1, 2])),
    "poisson": rc.HMM([0.6, 0.3, 0.1], STICKY, Poisson([0.5, 3, 8])),
}
TWO_LEVELS = rc.HMM([0.5, 0.5], [[0.99, 0.01], [0.01, 0.99]], Normal([0, 4], 1))


def genome(path):
    path = Path("/usr/share/doc") / path
    if not path.exists():
        pytest.skip(f"needs {path}, from Debian's example packages for Bowtie")
    return rc.read_fasta(path)[0].sequence


def emitted(hmm):
    fields = {"categorical": ["probabilities"], "normal": ["mu", "sigma"], "poisson": ["rate"]}
    return [getattr(hmm.emissions, field) for field in fields[hmm.emissions.kind]]


@pytest.mark.parametrize("kind", TRUTHS)
def test_the_parameters_of_simulated_data_are_recovered_in_order(kind):
    truth = TRUTHS[kind]
    sequence = truth.sample(200_000, rng=1).sequence
    fitted = rc.fit_hmm(sequence, 3, kind, rng=2, long_lived=False)
    assert fitted.converged
    assert fitted.history[-1] == pytest.approx(fitted.log_likelihood(sequence), rel=1e-13)
    assert fitted.history[-1] > truth.log_likelihood(sequence)
    assert_allclose(fitted.transitions, truth.transitions, atol=0.002)
    assert_allclose(emitted(fitted), emitted(truth), atol=0.01, rtol=0.02)


def test_many_short_sequences_give_the_start_probabilities():
    truth, rng = TRUTHS["poisson"], rc.default_rng(1)
    fitted = rc.fit_hmm([truth.sample(20, rng).sequence for _ in range(2000)], 3, "poisson", rng=1)
    assert_allclose(fitted.start, truth.start, atol=0.03)
    assert_allclose(fitted.emissions.rate, truth.emissions.rate, rtol=0.03)


@pytest.mark.parametrize("stay", [0.1, 0.75, 0.95])
def test_short_lived_states_are_found_where_they_are_the_truth(stay):
    emissions = Categorical([LETTERS[0], LETTERS[2]], "dna")
    truth = rc.HMM([0.5, 0.5], [[stay, 1 - stay], [1 - stay, stay]], emissions)
    fitted = rc.fit_hmm(truth.sample(100_000, rng=1).sequence, rng=1, long_lived=False)
    assert_allclose(fitted.transitions, truth.transitions, atol=0.02)


def test_states_that_differ_only_in_spread_are_found():
    truth = rc.HMM([0.5, 0.5], TWO_LEVELS.transitions, Normal([0, 0], [1, 2]))
    fitted = rc.fit_hmm(truth.sample(20_000, rng=1).sequence, rng=1)
    assert_allclose(np.sort(fitted.emissions.sigma), [1, 2], rtol=0.03)


@pytest.mark.parametrize("kind", TRUTHS)
@pytest.mark.parametrize("seed", range(3))
def test_em_never_lowers_the_likelihood(kind, seed):
    sequence = TRUTHS[kind].sample(400, rng=seed).sequence
    options = {"tolerance": 0, "max_iterations": 60}
    leaping = rc.fit_hmm(sequence, 5, kind, rng=seed, n_starts=2, **options)
    rough = rc.fit_hmm(sequence, 5, kind, rng=seed, max_iterations=0)
    plain = rc.fit_hmm(sequence, initial=rough, **options)
    for fitted in (leaping, plain):
        assert len(fitted.history) > 10
        assert np.diff(fitted.history).min() > -1e-10


@pytest.mark.parametrize("seed", range(10))
def test_lambda_has_a_handful_of_long_regions_for_any_seed(seed):
    sequence = genome("bowtie2/examples/reference/lambda_virus.fa.gz")
    result = rc.fit_hmm(sequence, rng=seed).segment(sequence)
    assert 4 <= len(result.segments) <= 8
    assert np.abs(result.change_points - 22_000).min() < 600


def test_a_real_genome_keeps_its_regions_where_flipping_states_are_likelier():
    sequence = genome("bowtie/examples/genomes/NC_008253.fna.gz")[:200_000]
    regions = rc.fit_hmm(sequence, 3, rng=1)
    likeliest = rc.fit_hmm(sequence, 3, rng=1, long_lived=False, max_iterations=40)
    assert regions.converged
    assert regions.mean_lengths.min() > 99.999
    assert likeliest.mean_lengths.min() < 10
    assert likeliest.history[-1] > regions.history[-1]


def test_stays_longer_than_the_bound_are_not_biased_by_it():
    truth = rc.HMM([0.5, 0.5], [[0.995, 0.005], [0.002, 0.998]], Categorical(LETTERS[::2], "dna"))
    sequence = truth.sample(100_000, rng=1).sequence
    bounded, plain = (rc.fit_hmm(sequence, rng=1, long_lived=flag) for flag in (None, False))
    assert (bounded.min_mean_length, plain.min_mean_length) == (100, 1)
    assert_allclose(bounded.transitions, plain.transitions, rtol=1e-3)
    assert "held" not in repr(bounded)


def test_a_bounded_fit_is_the_maximum_among_models_with_long_stays():
    counts = TRUTHS["poisson"].sample(5000, rng=1).sequence
    fitted = rc.fit_hmm(counts, 3, "poisson", rng=1, min_mean_length=150, tolerance=1e-9)
    assert_allclose(fitted.mean_lengths[:2], 150)
    assert "held at min_mean_length=150 in states 0, 1" in repr(fitted)
    assert np.diff(fitted.history).min() > -1e-9

    def loss(point):
        exits = np.zeros((3, 3))
        exits[~np.eye(3, dtype=bool)] = np.c_[point[:3], 1 - point[:3]].ravel()
        exits /= 150 * point[3:6, None]
        moves = exits + np.diag(1 - exits.sum(axis=1))
        return -rc.HMM(fitted.start, moves, Poisson(point[6:])).log_likelihood(counts)

    bounds = [(1e-6, 1 - 1e-6)] * 3 + [(1, 10)] * 3 + [(0.1, 20)] * 3
    best = optimize.minimize(loss, [0.5] * 3 + [2] * 3 + [0.5, 3, 8], bounds=bounds)
    assert fitted.history[-1] == pytest.approx(-best.fun, abs=1e-3)


@pytest.mark.parametrize("stays", [(200, 20, 10), (20, 20, 20)])
def test_stays_of_middling_length_are_found_where_they_are_the_truth(stays):
    leaving = 1 / np.array(stays)[:, None]
    transitions = np.where(np.eye(3, dtype=bool), 1 - leaving, leaving / 2)
    truth = rc.HMM([0.6, 0.3, 0.1], transitions, Categorical(LETTERS, "dna"))
    fitted = rc.fit_hmm(truth.sample(100_000, rng=1).sequence, [2, 3], rng=1, long_lived=False)
    assert_allclose(fitted.mean_lengths, stays, rtol=0.2)


def test_bic_does_not_set_flipping_states_against_regions():
    # Half of the letters lie in a pair of states that flip, which two states see as one region.
    transitions = [[0.1, 0.898, 0.002], [0.898, 0.1, 0.002], [0.001, 0.001, 0.998]]
    letters = [[0.7, 0.1, 0.1, 0.1], [0.1, 0.1, 0.1, 0.7], [0.1, 0.4, 0.4, 0.1]]
    truth = rc.HMM([0.3, 0.3, 0.4], transitions, Categorical(letters, "dna"))
    sequence = truth.sample(20_000, rng=1).sequence
    assert rc.fit_hmm(sequence, range(1, 4), rng=1).n_states == 2
    assert rc.fit_hmm(sequence, range(1, 4), rng=1, long_lived=False).n_states == 3


@pytest.mark.parametrize("kind", TRUTHS)
def test_bic_chooses_the_true_number_of_states(kind):
    fitted = rc.fit_hmm(TRUTHS[kind].sample(5000, rng=1).sequence, range(1, 5), kind, rng=1)
    free = 2 + 6 + 3 * {"categorical": 3, "normal": 2, "poisson": 1}[kind]
    assert (fitted.n_states, list(fitted.bic_by_states)) == (3, [1, 2, 3, 4])
    assert fitted.bic == pytest.approx(free * math.log(5000) - 2 * fitted.history[-1])


def test_data_that_is_already_read_takes_any_emissions():
    counts = rc.observations.read([3, 4, 20, 22])
    for kind in ("poisson", "normal", "categorical"):
        assert rc.fit_hmm(counts, 2, kind, rng=1).emissions.kind == kind


def test_a_column_as_a_nested_list_is_one_sequence():
    column = TWO_LEVELS.sample(500, rng=1).sequence[:, None]
    assert_array_equal(
        rc.fit_hmm(column.tolist(), rng=1).history, rc.fit_hmm(column, rng=1).history
    )


def test_one_state_has_the_textbook_estimates():
    values = np.array([1.5, 2, np.nan, 7, -3])
    fitted = rc.fit_hmm(values, 1, rng=1)
    assert_allclose(emitted(fitted), [[np.nanmean(values)], [np.nanstd(values)]])
    assert fitted.bic == pytest.approx(2 * math.log(4) - 2 * fitted.history[-1])


def test_a_given_model_keeps_its_zeros_and_its_order():
    emissions = Categorical([[0.1, 0.4, 0.5, 0], [0.3, 0.2, 0.2, 0.3]], "dna")
    initial = rc.HMM([1, 0], [[0.99, 0.01], [0, 1]], emissions)
    fitted = rc.fit_hmm("GCGGCA" * 50 + "TTATAGCA" * 50, initial=initial)
    assert fitted.start[1] == fitted.transitions[1, 0] == fitted.emissions.probabilities[0, 3] == 0
    assert fitted.mean_lengths[0] == pytest.approx(300, rel=0.02)
    assert fitted.n_params == 0 + 1 + 5
    assert initial.history is None


def test_a_state_that_is_never_visited_keeps_its_parameters():
    initial = rc.HMM([1, 0], np.eye(2), Normal([0, 50], [1, 3]))
    fitted = rc.fit_hmm([0.5, 1.5, 2.5], initial=initial)
    assert_allclose(fitted.emissions.mu, [1.5, 50])
    assert fitted.emissions.sigma[1] == 3


def test_a_fit_that_is_cut_short_says_so():
    values = TRUTHS["normal"].sample(2000, rng=1).sequence
    fitted = rc.fit_hmm(values, 3, rng=1, max_iterations=2)
    assert (fitted.converged, len(fitted.history)) == (False, 3)
    assert "NOT converged" in repr(fitted)


def test_a_fitted_model_calls_nothing_impossible():
    assert rc.fit_hmm("AAAAAAAACCCCCCCC", rng=1).log_likelihood("CATG") > -math.inf


@pytest.mark.parametrize(
    "values",
    [
        np.zeros(50),
        np.full(50, 0.1),
        np.repeat([0.0, 10.0], 25),
        np.array([1.0, 2.0]),
        np.r_[np.zeros(100), np.random.default_rng(1).normal(5, 1, 100)],
        np.r_[np.random.default_rng(1).normal(0, 1, 200), 1000],
    ],
)
def test_a_variance_cannot_collapse(values):
    fitted = rc.fit_hmm(values, 2, "normal", rng=1)
    assert fitted.emissions.sigma.min() > 1e-5
    assert np.isfinite(fitted.history).all()


def test_the_floor_can_be_set():
    fitted = rc.fit_hmm(np.repeat([0.0, 10.0], 25), 2, "normal", rng=1, min_sigma=0.25)
    assert_allclose(emitted(fitted), [[0, 10], [0.25, 0.25]], atol=1e-12)


def test_rounded_values_do_not_become_states_of_their_own():
    values = TWO_LEVELS.sample(3000, rng=1).sequence.round()
    assert rc.fit_hmm(values, range(1, 5), "normal", rng=1).n_states == 2


def test_far_apart_states_keep_their_small_spreads():
    truth = rc.HMM([0.5, 0.5], TWO_LEVELS.transitions, Normal([0, 1e7], [0.02, 1]))
    fitted = rc.fit_hmm(truth.sample(5000, rng=1).sequence, rng=1)
    assert_allclose(fitted.emissions.sigma, [0.02, 1], rtol=0.05)


@pytest.mark.parametrize(("scale", "shift"), [(1e-90, 0), (1e90, 0), (1, 1e9)])
def test_units_do_not_matter(scale, shift):
    values = TWO_LEVELS.sample(2000, rng=1).sequence
    plain, moved = rc.fit_hmm(values, rng=1), rc.fit_hmm(values * scale + shift, rng=1)
    assert_allclose(moved.emissions.sigma / scale, plain.emissions.sigma, rtol=1e-4)
    assert_allclose(moved.transitions, plain.transitions, rtol=1e-3)


def test_data_that_is_nearly_all_missing_still_fits():
    values = np.full(300_000, np.nan)
    values[1000:1020] = np.repeat([1, 50], 10)
    fitted = rc.fit_hmm(values, 2, "poisson", rng=1, max_iterations=10)
    assert_allclose(fitted.emissions.rate, [1, 50], rtol=1e-6)


def test_the_result_does_not_depend_on_the_workers():
    sequence = TRUTHS["categorical"].sample(20_000, rng=1).sequence
    with ThreadPoolExecutor(2) as executor:
        one, *others = (rc.fit_hmm(sequence, 3, rng=5, workers=w) for w in (1, 3, executor))
    for other in others:
        assert_array_equal(other.history, one.history)
        assert_array_equal(other.transitions, one.transitions)


@pytest.mark.parametrize(
    ("data", "kind", "labels"),
    [
        ("HHTHTTTH", "categorical", ("H", "T")),
        ([0, 1, None, 1], "categorical", ("0", "1")),
        (pd.Series([6, 1, 3, 6], dtype="category"), "categorical", ("1", "3", "6")),
        (pd.Series(["AA", "AG", "AA", "N"]), "categorical", ("AA", "AG", "N")),
        (["sun", "rain", "sun", "sun"], "categorical", ("rain", "sun")),
        ([0.5, 1, 2, 3], "normal", None),
    ],
)
def test_the_default_emissions_suit_the_data(data, kind, labels):
    fitted = rc.fit_hmm(data, rng=1)
    assert (fitted.emissions.kind, getattr(fitted.emissions, "labels", None)) == (kind, labels)
    assert fitted.log_likelihood(data) == pytest.approx(fitted.history[-1])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("ACG", {"n_states": 4}, "n_states is 4, but sequences has only 3 observations"),
        ("ANNN", {}, "only 1 observations"),
        ("ACGT", {"n_states": 0}, "n_states is 0"),
        ("ACGT", {"n_states": []}, "at least one number"),
        ("ACGT", {"n_states": 5000}, "at most 1024"),
        ("", {}, "empty"),
        ("ACGT", {"emission": "gamma"}, "emission is 'gamma'"),
        ("ACGT", {"emission": "normal"}, "text"),
        ([1, -2, 3], {"emission": "poisson"}, r"sequences\[1\] is -2"),
        ([1.0, np.inf, 3], {"emission": "normal"}, "finite"),
        ([1, 2, 3], {"alphabet": "dna"}, "are for text"),
        ([3, 4, 20, 22], {}, "whole numbers from 3 to 22; .*emission='poisson'"),
        ([0, 3, 2, 5], {}, "whole numbers from 0 to 5"),
        (pd.Series(["1.5", ".", "2.5"]), {}, "all numbers or all labels"),
        (np.ones((9, 2)), {"emission": "normal"}, "axis=0"),
        ([0.5, 1.5], {"order": 1}, "order is 1, which is for letters"),
        ("ACGT", {"order": 2}, "order is 2"),
        ("ACGT", {"bin_size": 2}, "no average"),
        ("ACGT", {"min_mean_length": 0.5}, "min_mean_length is 0.5"),
        ("ACGT", {"min_mean_length": 5, "long_lived": False}, "drop one"),
        ([0, 2], {"emission": "bernoulli"}, "0 or 1"),
        ([0.5, 1.5], {"fixed": ["start"]}, "give initial"),
        ([0.5, 1.5], {"initial": TWO_LEVELS, "fixed": ["rate"]}, "fixed is 'rate'.*'sigma'"),
        ("ACGT", {"known_states": [0, 1]}, "known_states has 2 states"),
        ("ACGT", {"known_states": [0, 2, 2, 0]}, "never has state 1"),
        ("ACGT", {"known_states": [0, 1, 0.5, 0]}, r"known_states\[2\] is 0.5"),
        ("ACGT", {"known_states": [0, 1, 2, 0], "n_states": 2}, "above 2"),
        ("ACGT", {"known_states": [-1] * 4}, "no known state"),
        ({"a": "AC"}, {"known_states": {"b": [0, 1]}}, "names of the sequences"),
        (np.arange(1000), {}, "whole numbers from 0 to 999"),
        ([-1.0, np.nan, 2.0], {}, "whole numbers from -1 to 2"),
        (np.linspace(0, 1, 100), {"emission": "categorical"}, "too many to be labels"),
        ([0.5, 1.5], {"min_sigma": 0}, "min_sigma is 0"),
        ([0.5, 1.5], {"tolerance": np.nan}, "tolerance is nan"),
        ([0.5, 1.5], {"n_starts": 0}, "n_starts is 0"),
        ([0.5, 1.5], {"initial": TWO_LEVELS, "n_states": 3}, "initial has 2 states"),
        ([0.5, 1.5], {"initial": TWO_LEVELS, "emission": "poisson"}, "initial's is 'normal'"),
    ],
)
def test_a_mistake_is_named(data, options, message):
    with pytest.raises(ValueError, match=message):
        rc.fit_hmm(data, **options)
