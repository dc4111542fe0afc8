"""Fits with fixed parameters, known states or bins, and the calls that they make on real data."""

import importlib

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import randcore as rc
from randcore.hmm import NegativeBinomial, Normal, StudentT

CHAIN = [0.5, 0.5], [[0.98, 0.02], [0.05, 0.95]]
LEVELS = rc.HMM(*CHAIN, Normal([0, 2], [1, 0.5]))
VALUES, STATES = LEVELS.sample(3000, rng=1)


class TestFixed:
    @pytest.mark.parametrize(
        ("fixed", "free"),
        [(["transitions"], 5), ("emissions", 3), (["start", "mu"], 4), (("sigma",), 5)],
    )
    def test_what_is_named_stays_and_the_rest_moves(self, fixed, free):
        fitted = rc.fit_hmm(VALUES, initial=LEVELS, fixed=fixed)
        for name in ("start", "transitions", "mu", "sigma"):
            emitted = name in ("mu", "sigma")
            new, old = (getattr(m.emissions if emitted else m, name) for m in (fitted, LEVELS))
            assert np.array_equal(new, old) == (emitted if fixed == "emissions" else name in fixed)
        assert fitted.n_params == free
        assert rc.fit_hmm(VALUES, initial=fitted).n_params == 7

    @pytest.mark.parametrize(
        ("family", "log_density"),
        [
            (Normal, lambda x, spread: stats.norm.logpdf(x, 5, spread)),
            (StudentT, lambda x, spread: stats.t.logpdf(x, 4, 5, spread)),
            (NegativeBinomial, lambda x, d: stats.nbinom.logpmf(x, 1 / d, 1 / (1 + 5 * d))),
        ],
    )
    def test_the_spread_is_about_a_fixed_mean(self, family, log_density):
        counts = np.random.default_rng(1).poisson(9, 300)
        initial = rc.HMM([1], [[1]], family([5], 1))
        emissions = rc.fit_hmm(counts, initial=initial, fixed="mu", tolerance=1e-12).emissions
        best = optimize.minimize_scalar(lambda s: -log_density(counts, s).sum(), bounds=(0.01, 20))
        assert getattr(emissions, family.parameters[1])[0] == pytest.approx(best.x, rel=1e-4)

    def test_values_in_a_dict_are_not_silently_dropped(self):
        with pytest.raises(TypeError, match=r"list of names, such as \['mu'\]"):
            rc.fit_hmm(VALUES, initial=LEVELS, fixed={"mu": [0, 3]})


class TestKnownStates:
    def test_the_estimates_are_counts_and_means(self, simd_target):
        flipped = 1 - STATES
        fitted = rc.fit_hmm(VALUES, known_states=flipped)
        moves = pd.crosstab(flipped[:-1], flipped[1:], normalize="index").to_numpy()
        assert_allclose(fitted.transitions, moves)
        mu, sigma = (np.array([f(VALUES[flipped == s]) for s in (0, 1)]) for f in (np.mean, np.std))
        assert_allclose([fitted.emissions.mu, fitted.emissions.sigma], [mu, sigma])
        joint = stats.norm.logpdf(VALUES, mu[flipped], sigma[flipped]).sum()
        joint += np.log(moves[flipped[:-1], flipped[1:]]).sum()
        start = (1 + np.mean(flipped == flipped[0])) / 2
        assert fitted.history[-1] == pytest.approx(joint + np.log(start))
        assert (fitted.fixed, fitted.n_params) == ((), 7)

    def test_a_new_sequence_may_begin_in_any_state(self):
        fitted = rc.fit_hmm(
            [0.1, -0.2, 0.3, 5.2, 4.5, 0.0, 0.4], known_states=[0, 0, 0, 1, 1, 0, 0]
        )
        assert_allclose(fitted.start, [6 / 7, 1 / 7])
        wide = rc.fit_hmm(VALUES, known_states=STATES)
        assert wide.viterbi([2.0] * 20).tolist() == [1] * 20
        assert wide.viterbi([0.0] * 20).tolist() == [0] * 20

    def test_pairs_of_letters_are_counted_within_each_sequence(self):
        sequences = {"a": "CGCGAAT", "b": "ATNCCG"}
        known = {"b": [0, 0, 0, 1, 1, 1], "a": [True] * 4 + [False] * 3}
        fitted = rc.fit_hmm(sequences, order=1, known_states=known)
        assert_allclose(fitted.emissions.probabilities[0, 0], [1 / 3, 0, 0, 2 / 3], atol=1e-12)
        assert_allclose(fitted.emissions.probabilities[1, 1], [0, 1 / 4, 3 / 4, 0], atol=1e-12)
        assert_allclose(fitted.transitions, [[4 / 5, 1 / 5], [1 / 6, 5 / 6]])

    @pytest.mark.parametrize("unknown", [-1, np.nan])
    def test_a_few_known_positions_name_the_states(self, unknown):
        few = np.where(np.arange(len(STATES)) % 100 == 0, 1 - STATES, unknown)
        fitted = rc.fit_hmm(VALUES, known_states=few)
        assert_allclose(fitted.emissions.mu, [2, 0], atol=0.06)
        assert_allclose(fitted.mean_lengths, [20, 50], rtol=0.25)

    def test_a_wrong_label_on_a_far_value_is_taken_at_its_word(self, simd_target):
        far = rc.HMM(*CHAIN, Normal([0, 1000], 1))
        fitted = rc.fit_hmm([0.0, 1000, 2, 1001], initial=far, known_states=[0, 0, 0, 1])
        assert_allclose(fitted.emissions.mu, [334, 1001])

    @pytest.mark.parametrize("bin_size", [None, 10])
    def test_a_column_follows_the_rows_of_an_unsorted_table(self, bin_size):
        starts = 10 * np.arange(len(VALUES))
        track = pd.DataFrame({"chrom": "c", "start": starts, "end": starts + 10, "value": VALUES})
        rows = np.random.default_rng(1).permutation(len(track))
        fitted = rc.fit_hmm(track.iloc[rows], known_states=STATES[rows], bin_size=bin_size)
        assert_allclose(fitted.history, rc.fit_hmm(VALUES, known_states=STATES).history)


class TestBins:
    def test_counts_are_rounded_means_and_the_model_keeps_its_bins(self):
        depth = np.random.default_rng(1).poisson(np.repeat([3, 20, 3], 2000))
        fitted = rc.fit_hmm(depth, 2, "poisson", rng=1, bin_size=100)
        by_hand = rc.fit_hmm(depth.reshape(-1, 100).mean(axis=1).round(), 2, "poisson", rng=1)
        assert_array_equal(fitted.history, by_hand.history)
        assert fitted.segment(depth).segments["end"].tolist() == [2000, 4000, 6000]
        assert len(fitted.viterbi(depth)) == 60
        assert len(by_hand.posterior(depth, bin_size=200)) == 30

    def test_runs_too_long_to_take_base_by_base_ask_for_bins(self):
        track = [("c", 0, 1, 3), ("c", 1, 3, 4), ("c", 3, 10**9, 0), ("c", 10**9, 10**9 + 1, 2)]
        with pytest.raises(ValueError, match="bin_size"):
            rc.fit_hmm(track, 2, "poisson")


@pytest.fixture
def hmm_calls(monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    return importlib.import_module("benchmarks.hmm_calls")


class TestRealData:
    def test_three_t_states_call_the_coriell_karyotypes(self, hmm_calls, public_data):
        altered, called, false = hmm_calls.coriell(public_data / "tracks", "student_t")
        assert (altered, called >= 690, false <= 5) == (715, True, True)

    @pytest.mark.parametrize(("emission", "most"), [("negative_binomial", 5), ("poisson", 3)])
    def test_two_states_call_chip_seq_peaks(self, hmm_calls, public_data, emission, most):
        assert hmm_calls.chip_seq(public_data / "tracks", emission) <= most

    def test_first_order_states_find_cpg_islands_that_they_were_not_shown(
        self, hmm_calls, public_data
    ):
        (hla,) = rc.read_fasta(public_data / "tracks/hla_BA000025.fa.gz")
        precision, recall = hmm_calls.cpg_islands(hla.sequence, order=1, held_out=True)
        assert precision >= 0.35
        assert recall >= 0.8
