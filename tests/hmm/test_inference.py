"""Likelihoods, paths, posteriors and EM steps against three independent sources."""

import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import randcore as rc
from randcore.hmm import Categorical, Normal, Poisson
from randcore.reference import hmm as reference

KINDS = ["categorical", "normal", "poisson"]


def random_model(kind, states, seed=0, alphabet="ACGT", sparse=False):
    rng = np.random.default_rng(seed)
    transitions = rng.dirichlet(np.ones(states), states) + 2 * np.eye(states)
    if sparse:
        transitions = rng.uniform(1, 2, (states, states))
        transitions *= 3 * np.eye(states) + np.roll(np.eye(states), 1, axis=1)
    transitions /= transitions.sum(axis=1, keepdims=True)
    emissions = {
        "categorical": Categorical(rng.dirichlet(np.full(len(alphabet), 2), states), alphabet),
        "normal": Normal(rng.normal(0, 2, states), rng.uniform(0.5, 2, states)),
        "poisson": Poisson(rng.uniform(0.2, 12, states)),
    }[kind]
    return rc.HMM(rng.dirichlet(np.ones(states)), transitions, emissions)


def evidence_of(hmm, sequence):
    emissions = hmm.emissions
    if emissions.kind == "categorical":
        return reference.categorical(sequence, emissions.alphabet.letters, emissions.probabilities)
    if emissions.kind == "normal":
        return reference.normal(sequence, emissions.mu, emissions.sigma)
    return reference.poisson(sequence, emissions.rate)


def score_of(hmm, evidence, path):
    path = np.asarray(path)
    with np.errstate(divide="ignore"):
        moves = np.log(hmm.start[path[0]]) + np.log(hmm.transitions[path[:-1], path[1:]]).sum()
    return moves + np.asarray(evidence)[np.arange(len(path)), path].sum()


def with_gaps(sequence):
    missing = np.random.default_rng(0).random(len(sequence)) < 0.1
    missing[[0, -1]] = True
    if isinstance(sequence, str):
        return "".join(np.where(missing, "N", list(sequence)))
    return np.where(missing, np.nan, sequence)


def assert_matches_reference(hmm, sequence, tolerance=1e-9):
    evidence = evidence_of(hmm, sequence)
    model = hmm.start.tolist(), hmm.transitions.tolist(), evidence
    assert hmm.log_likelihood(sequence) == pytest.approx(
        reference.log_likelihood(*model), rel=1e-12
    )
    assert_allclose(hmm.posterior(sequence), reference.posterior(*model), rtol=0, atol=tolerance)
    best = score_of(hmm, evidence, reference.viterbi(*model))
    assert score_of(hmm, evidence, hmm.viterbi(sequence)) == pytest.approx(best, rel=1e-13)


def peer_of(hmm):
    hmmlearn = pytest.importorskip("hmmlearn.hmm")
    options = {"init_params": "", "n_iter": 1, "implementation": "scaling"}
    emissions = hmm.emissions
    if emissions.kind == "categorical":
        peer = hmmlearn.CategoricalHMM(hmm.n_states, n_features=len(emissions.labels), **options)
        peer.emissionprob_ = emissions.probabilities.copy()
    elif emissions.kind == "normal":
        peer = hmmlearn.GaussianHMM(hmm.n_states, covars_prior=0, **options)
        peer.means_, peer.covars_ = emissions.mu[:, None], emissions.sigma[:, None] ** 2
    else:
        peer = hmmlearn.PoissonHMM(hmm.n_states, **options)
        peer.lambdas_ = emissions.rate[:, None]
    peer.startprob_, peer.transmat_ = hmm.start.copy(), hmm.transitions.copy()
    return peer


def assert_matches_hmmlearn(hmm, lengths):
    sequences = [hmm.sample(n, rng=seed).sequence for seed, n in enumerate(lengths)]
    if hmm.emissions.kind == "categorical":
        column = rc.sequences.encode(sequences, hmm.emissions.alphabet).codes.astype(int)[:, None]
    else:
        column = np.concatenate(sequences)[:, None]
    peer = peer_of(hmm)
    log_likelihood, posterior = peer.score_samples(column, lengths)
    assert hmm.log_likelihood(sequences) == pytest.approx(log_likelihood, rel=1e-11)
    assert_allclose(np.concatenate(hmm.posterior(sequences)), posterior, rtol=1e-8, atol=1e-15)

    # Paths that make the same moves in another order tie, so equal scores are the test.
    best, expected = peer.decode(column, lengths)
    paths = hmm.viterbi(sequences)
    evidence = np.split(peer._compute_log_likelihood(column), np.cumsum(lengths)[:-1])
    scores = [score_of(hmm, *pair) for pair in zip(evidence, paths, strict=True)]
    assert sum(scores) == pytest.approx(best, rel=1e-11)
    ties = 0.02 if hmm.emissions.kind != "normal" else 0
    assert np.mean(np.concatenate(paths) != expected) <= ties

    stepped = rc.fit_hmm(sequences, initial=hmm, max_iterations=1)
    peer.fit(column, lengths)
    assert stepped.history[0] == pytest.approx(log_likelihood, rel=1e-11)
    pairs = [(stepped.start, peer.startprob_), (stepped.transitions, peer.transmat_)]
    if hmm.emissions.kind == "categorical":
        pairs += [(stepped.emissions.probabilities, peer.emissionprob_)]
    elif hmm.emissions.kind == "normal":
        pairs += [(stepped.emissions.mu, peer.means_.ravel())]
        pairs += [(stepped.emissions.sigma**2, peer.covars_.ravel())]
    else:
        pairs += [(stepped.emissions.rate, peer.lambdas_.ravel())]
    for ours, theirs in pairs:
        assert_allclose(ours, theirs, rtol=1e-8, atol=1e-15)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("states", "length"), [(1, 3), (2, 1), (2, 8), (3, 6), (4, 5), (5, 4)])
def test_results_equal_a_sum_over_all_paths(kind, states, length, simd_target):
    hmm = random_model(kind, states)
    sequence = hmm.sample(length, rng=1).sequence
    evidence = evidence_of(hmm, sequence)
    paths = np.array(list(itertools.product(range(states), repeat=length)))
    weights = np.exp([score_of(hmm, evidence, path) for path in paths])
    visits = paths[:, :, None] == np.arange(states)
    assert hmm.log_likelihood(sequence) == pytest.approx(math.log(weights.sum()), rel=1e-13)
    assert_allclose(hmm.posterior(sequence), np.average(visits, 0, weights), rtol=1e-12)
    assert hmm.viterbi(sequence).tolist() == paths[weights.argmax()].tolist()
    assert_matches_reference(hmm, sequence)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("states", [2, 3, 4, 5, 13, 57])
def test_results_and_one_em_step_equal_hmmlearns(kind, states, sparse, simd_target):
    assert_matches_hmmlearn(random_model(kind, states, sparse=sparse), [1, 2, 511, 512, 513, 1100])


@pytest.mark.parametrize(
    ("states", "alphabet"),
    [(1, "ACGT"), (2, "HT"), (2, "ACGT"), (3, "ACGT"), (4, "ACGT"), (7, "ACGT"), (19, "ACGT")]
    + [(states, "ACDEFGHIKLMNPQRSTVWY") for states in (2, 6)],
)
@pytest.mark.parametrize("sparse", [False, True])
def test_inputs_long_enough_for_words_equal_hmmlearns(states, alphabet, sparse, simd_target):
    hmm = random_model("categorical", states, alphabet=alphabet, sparse=sparse)
    assert_matches_hmmlearn(
        hmm, [*range(1, 10), 511, 512, 513, 1024, 2000 if states > 8 else 40_001]
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("states", "length"), [(2, 11_000), (3, 1030), (6, 600)])
def test_missing_values_carry_no_evidence(kind, states, length, simd_target):
    hmm = random_model(kind, states)
    length = length if kind == "categorical" else min(length, 1030)
    assert_matches_reference(hmm, with_gaps(hmm.sample(length, rng=1).sequence))


@pytest.mark.parametrize("kind", KINDS)
def test_with_nothing_observed_the_posterior_is_the_prior(kind):
    hmm = random_model(kind, 3)
    nothing = "NNN" if kind == "categorical" else [np.nan] * 3
    prior = [hmm.start @ np.linalg.matrix_power(hmm.transitions, steps) for steps in range(3)]
    assert hmm.log_likelihood(nothing) == pytest.approx(0, abs=1e-14)
    assert_allclose(hmm.posterior(nothing), prior)


@pytest.mark.parametrize("length", [300, 12_000])
def test_em_counts_only_the_letters_that_are_there(length, simd_target):
    hmm = random_model("categorical", 2)
    sequence = with_gaps(hmm.sample(length, rng=1).sequence)
    counts = hmm.posterior(sequence).T @ (np.array(list(sequence))[:, None] == list("ACGT"))
    stepped = rc.fit_hmm(sequence, initial=hmm, max_iterations=1)
    assert_allclose(stepped.emissions.probabilities, counts / counts.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("length", [16, 17, 23, 519])
def test_em_counts_only_the_numbers_that_are_there(length, simd_target):
    hmm = random_model("poisson", 3)
    counts = with_gaps(hmm.sample(length, rng=1).sequence)
    weights = hmm.posterior(counts)[~np.isnan(counts)]
    stepped = rc.fit_hmm(counts, initial=hmm, max_iterations=1)
    assert_allclose(stepped.emissions.rate, counts[~np.isnan(counts)] @ weights / weights.sum(0))


def test_more_states_than_a_byte_holds(simd_target):
    hmm = rc.HMM(np.full(300, 1 / 300), np.full((300, 300), 1 / 300), Normal(np.arange(300), 0.1))
    assert hmm.viterbi([299.0, 0, 128, 257]).tolist() == [299, 0, 128, 257]


def test_large_counts_have_the_poisson_density():
    counts = [0, 1, 1023, 1024, 5000, 10**7]
    for count in counts:
        hmm = rc.HMM([1], [[1]], Poisson([count + 0.5]))
        expected = reference.poisson([count], [count + 0.5])[0][0]
        assert hmm.log_likelihood([count]) == pytest.approx(expected, abs=1e-13 * (count + 10))


class TestNothingUnderflows:
    def test_on_a_hundred_million_letters(self):
        # With equal emissions in both states, the likelihood has a closed form.
        letters = [0.1, 0.2, 0.3, 0.4]
        hmm = rc.HMM([0.5, 0.5], [[0.99, 0.01], [0.02, 0.98]], Categorical([letters] * 2, "dna"))
        sequence = "ACGT" * 25_000_000
        expected = 25_000_000 * np.log(letters).sum()
        assert hmm.log_likelihood(sequence) == pytest.approx(expected, rel=1e-13)
        assert not hmm.viterbi(sequence).any()

    @pytest.mark.parametrize("tiny", [1e-29, 1e-45, 1e-300, 5e-324])
    def test_with_tiny_transitions(self, tiny, simd_target):
        emissions = Categorical([[0.99, 0.01], [0.01, 0.99]], "HT")
        hmm = rc.HMM([1, 0], [[1, tiny], [tiny, 1]], emissions)
        sequence = "H" * 700 + "T" * 700 + "H" * 100 + "T" * 400 + "H" * 400
        assert_matches_reference(hmm, sequence)

    @pytest.mark.parametrize("transitions", [[[0.9, 0.1], [0.1, 0.9]], [[0.9, 0.1], [0, 1]]])
    @pytest.mark.parametrize("place", [0, 20, 59])
    @pytest.mark.parametrize("outlier", [1000, -1000])
    def test_at_an_outlier(self, transitions, place, outlier, simd_target):
        values = np.random.default_rng(1).normal(np.repeat([0, 3], 30))
        values[place] = outlier
        hmm = rc.HMM([1, 0], transitions, Normal([0, 3], 1))
        assert_matches_reference(hmm, values, tolerance=1e-8)

    @pytest.mark.parametrize("states", [2, 3, 4])
    def test_when_every_step_takes_the_rarest_move_that_still_mixes(self, states, simd_target):
        transitions = np.maximum(np.eye(states), 2e-30)
        hmm = rc.HMM(transitions[0], transitions, Normal(1000 * np.arange(states), 1))
        assert_matches_reference(hmm, 1000.0 * (np.arange(1, 700) % states))

    @pytest.mark.parametrize("states", [2, 5])
    def test_when_a_state_comes_back_from_far_behind(self, states, simd_target):
        rows = [[0.9, 0.1]] + [[0.1, 0.9]] * (states - 1)
        hmm = rc.HMM(np.full(states, 1 / states), np.eye(states), Categorical(rows, "HT"))
        sequence = "T" * 1000 + "H" * 1010
        assert_matches_reference(hmm, sequence)
        assert hmm.posterior(sequence)[0, 0] > 0.999

    @pytest.mark.parametrize("states", [6, 9, 21])
    def test_with_scattered_moves_among_many_states(self, states, simd_target):
        rng = np.random.default_rng(states)
        moves = rng.choice([0, 0, 1e-300, 0.3, 1], (states, states)) + np.eye(states)
        emissions = Normal(rng.normal(0, 3, states), 1)
        hmm = rc.HMM(np.eye(states)[-1], moves / moves.sum(axis=1, keepdims=True), emissions)
        assert_matches_reference(hmm, rng.normal(0, 4, 520))

    @pytest.mark.parametrize("states", [2, 4, 7, 11])
    def test_along_a_left_to_right_chain(self, states, simd_target):
        moves = 0.99 * np.eye(states) + 0.01 * np.eye(states, k=1)
        moves[-1, -1] = 1
        hmm = rc.HMM(np.eye(states)[0], moves, Normal(3 * (np.arange(states) % 3), 1))
        assert_matches_reference(hmm, hmm.sample(1100, rng=1).sequence)

    def test_after_a_value_that_only_an_unreachable_state_explains(self, simd_target):
        moves = [[0.9, 0.1, 0], [0, 1, 0], [0, 0, 1]]
        hmm = rc.HMM([1, 0, 0], moves, Normal([0, 2, 1e10], 1))
        values = np.random.default_rng(1).normal(np.repeat([0, 2], 20))
        expected = hmm.posterior(np.r_[np.nan, values])
        assert_allclose(hmm.posterior(np.r_[1e10, values]), expected, atol=1e-12)

    def test_when_an_unreachable_state_would_fit_far_better(self, simd_target):
        hmm = rc.HMM([1, 0], np.eye(2), Categorical([[0.01, 0.99], [0.99, 0.01]], "HT"))
        assert_matches_reference(hmm, "H" * 1500)

    def test_with_a_letter_that_is_nearly_impossible(self, simd_target):
        emissions = Categorical([[1, 1e-300], [1, 3e-300]], "HT")
        hmm = rc.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], emissions)
        assert_matches_reference(hmm, "H" * 900 + "TTTT" + "H" * 900)

    def test_the_slow_path_takes_the_same_em_step(self, simd_target):
        # A start probability of 1e-200 changes nothing visible, but forces the extended range.
        hmm = random_model("normal", 3, sparse=True)
        values = [hmm.sample(n, rng=n).sequence for n in (1, 512, 700)]
        fast, slow = (
            rc.fit_hmm(
                values, initial=rc.HMM(start, hmm.transitions, hmm.emissions), max_iterations=1
            )
            for start in ([0.5, 0.5, 0], [0.5, 0.5, 1e-200])
        )
        assert_allclose(slow.history, fast.history, rtol=1e-12)
        assert_allclose(slow.transitions, fast.transitions, rtol=1e-10)
        assert_allclose(slow.emissions.sigma, fast.emissions.sigma, rtol=1e-10)


class TestImpossibleSequences:
    ONE_WAY = rc.HMM([1, 0], [[0.9, 0.1], [0, 1]], Categorical([[1, 0], [0, 1]], "HT"))
    NO_T = rc.HMM([0.5, 0.5], [[0.5, 0.5]] * 2, Categorical([[1, 0], [1, 0]], "HT"))
    SILENT = rc.HMM([1], [[1]], Poisson([0]))
    BOTH_SILENT = rc.HMM(NO_T.start, NO_T.transitions, Poisson([0, 0]))

    @pytest.mark.parametrize(
        ("hmm", "data", "place"),
        [
            (ONE_WAY, "TT", "'T' at position 0:"),
            (ONE_WAY, "HHTTH", "'H' at position 4:"),
            (ONE_WAY, "H" * 3000 + "TH" + "T" * 3000, "position 3001:"),
            (ONE_WAY, {"a": "HT", "b": "", "c": "HTHT"}, "position 2 of 'c'"),
            (NO_T, "H" * 3002 + "T" + "H" * 3000, "position 3002:"),
            (SILENT, [0, 0, 3], "3 at position 2:"),
            (BOTH_SILENT, [0] * 700 + [3] + [0] * 700, "3 at position 700:"),
            (BOTH_SILENT, [0] * 1023 + [3], "3 at position 1023:"),
        ],
    )
    def test_have_no_likelihood_and_name_the_position(self, hmm, data, place, simd_target):
        assert hmm.log_likelihood(data) == -math.inf
        for call in (hmm.viterbi, hmm.posterior, hmm.segment, lambda x: rc.fit_hmm(x, initial=hmm)):
            with pytest.raises(ValueError, match=place):
                call(data)

    def test_leave_the_others_alone(self):
        assert_allclose(
            self.ONE_WAY.log_likelihoods(["HT", "TH", "", "HH"]),
            [math.log(0.1), -math.inf, 0, math.log(0.9)],
        )


@pytest.mark.parametrize("seed", range(60))
def test_extreme_models_match_the_reference_on_data_that_they_did_not_make(seed):
    rng = np.random.default_rng(seed)
    states, length = rng.integers(2, 7), rng.choice([30, 700, 2000 if seed % 3 == 0 else 100])

    def rows(*shape):
        sizes = rng.choice([0, 1e-300, 1e-120, 1e-45, 1e-28, 1e-5, 1], 3)
        table = rng.choice([*sizes, 1], shape) * rng.uniform(0.5, 1, shape)
        table[np.arange(shape[0]), rng.integers(shape[1], size=shape[0])] = 1
        return table / table.sum(axis=1, keepdims=True)

    levels = np.repeat(rng.integers(2, size=length // 10), 10)
    emissions, sequence = [
        (Categorical(rows(states, 2), "HT"), "".join(np.array(["H", "T"])[levels])),
        (Normal(rng.normal(0, 10, states), rng.uniform(0.3, 3, states)), 9.0 * levels),
        (Poisson(100 * rows(1, states)[0]), 3 * levels),
    ][seed % 3]
    hmm = rc.HMM(rows(1, states)[0], rows(states, states), emissions)
    evidence = evidence_of(hmm, sequence)
    if reference.log_likelihood(hmm.start, hmm.transitions, evidence) == -math.inf:
        assert hmm.log_likelihood(sequence) == -math.inf
    else:
        assert_matches_reference(hmm, sequence, tolerance=1e-8)
