"""Each kind of emissions against SciPy's densities, the reference and a numerical maximum."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import randcore as rc
from randcore.hmm import Bernoulli, Categorical, NegativeBinomial, Normal, Poisson, StudentT
from randcore.reference import hmm as reference

FAMILIES = {
    "normal": lambda u: Normal(4 * u[0], 0.5 + u[1]),
    "student_t": lambda u: StudentT(4 * u[0], 0.5 + u[1], 1 + 9 * u[2]),
    "poisson": lambda u: Poisson(12 * u[0]),
    "negative_binomial": lambda u: NegativeBinomial(40 * u[0], u[1] ** 2),
    "bernoulli": lambda u: Bernoulli(u[0]),
}


def sticky(emissions, stay=0.97):
    states = len(emissions)
    moves = stay * np.eye(states) + (1 - stay) / states
    return rc.HMM(np.full(states, 1 / states), moves, emissions)


def random_model(kind, *shape):
    return sticky(FAMILIES[kind](np.random.default_rng(shape).uniform(0.05, 0.95, (3, *shape))))


def first_order_model(states, alphabet):
    size = len(alphabet)
    table = np.random.default_rng(states).dirichlet(np.full(size, 2), (states, size))
    return sticky(Categorical(table, alphabet))


def assert_matches(hmm, data, evidence):
    model = hmm.start.tolist(), hmm.transitions.tolist(), evidence
    assert hmm.log_likelihood(data) == pytest.approx(reference.log_likelihood(*model), rel=1e-12)
    assert_allclose(hmm.posterior(data), reference.posterior(*model), atol=1e-9)
    assert hmm.viterbi(data).tolist() == reference.viterbi(*model)


@pytest.mark.parametrize("kind", FAMILIES)
@pytest.mark.parametrize(("states", "columns", "length"), [(2, 1, 9), (3, 3, 530), (9, 2, 70)])
def test_columns_with_gaps_match_the_reference(kind, states, columns, length, simd_target):
    hmm = random_model(kind, states, columns)
    data = hmm.sample(length, rng=1).sequence.astype(float)
    data[np.random.default_rng(1).random(data.shape) < 0.1] = np.nan
    parameters = np.array([getattr(hmm.emissions, name) for name in hmm.emissions.parameters])
    each = [getattr(reference, kind)(data[:, c], *parameters[..., c]) for c in range(columns)]
    assert_matches(hmm, data, reference.independent(each))


@pytest.mark.parametrize("mu", [1e-3, 7, 1e5])
@pytest.mark.parametrize("dispersion", [1e-3, 0.2, 30])
def test_the_negative_binomial_density_is_scipys(mu, dispersion, simd_target):
    counts = np.array([0, 1, 2, 7, 8, 100, 5000, 10**6])
    found = sticky(NegativeBinomial([mu], dispersion)).log_likelihoods(
        dict(enumerate(counts[:, None]))
    )
    expected = stats.nbinom.logpmf(counts, 1 / dispersion, 1 / (1 + dispersion * mu))
    assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("dispersion", [0, 1e-14])
def test_without_dispersion_counts_are_poisson(dispersion):
    counts = [0, 3, 40, 0, 1]
    found = sticky(NegativeBinomial([0, 5], dispersion)).log_likelihood(counts)
    assert found == pytest.approx(sticky(Poisson([0, 5])).log_likelihood(counts), rel=1e-11)


@pytest.mark.parametrize("df", [0.5, 4, 300])
def test_the_t_density_is_scipys(df, simd_target):
    values = np.array([-1e100, -30, 0.1, 1, 4])
    found = sticky(StudentT([1], 0.3, df)).log_likelihoods(dict(enumerate(values[:, None])))
    assert_allclose(found, stats.t.logpdf(values, df, 1, 0.3), rtol=1e-11)


@pytest.mark.parametrize(
    ("emissions", "cdf"),
    [
        (StudentT([2], 3, 2.5), stats.t(2.5, 2, 3).cdf),
        (NegativeBinomial([6], 0.5), stats.nbinom(2, 0.25).cdf),
        (Bernoulli([0.3]), stats.bernoulli(0.3).cdf),
    ],
)
def test_samples_have_their_distribution(emissions, cdf):
    values, points = sticky(emissions).sample(100_000, rng=1).sequence, np.arange(-10, 25)
    assert_allclose((values[:, None] <= points).mean(axis=0), cdf(points), atol=0.005)


@pytest.mark.parametrize(
    ("truth", "make"),
    [
        (StudentT([0, 2], 0.7), lambda x: StudentT(x[:2], x[2])),
        (NegativeBinomial([2, 30], [0.6, 0.1]), lambda x: NegativeBinomial(x[:2], x[2:])),
        (Bernoulli([[0.1, 0.3], [0.8, 0.6]]), lambda x: Bernoulli(x.reshape(2, 2))),
    ],
)
def test_a_fit_is_a_maximum_of_the_likelihood(truth, make):
    data = sticky(truth).sample(3000, rng=1).sequence
    axis = 0 if truth.columns else None
    fitted = rc.fit_hmm(data, 2, truth.kind, rng=1, axis=axis, tolerance=1e-9)
    point = np.concatenate([getattr(truth, name) for name in truth.parameters], axis=None)
    best = optimize.minimize(
        lambda x: -rc.HMM(fitted.start, fitted.transitions, make(x)).log_likelihood(data),
        point[:3] if truth.kind == "student_t" else point,
        method="Nelder-Mead",
        options={"xatol": 1e-6, "fatol": 1e-9},
    )
    assert fitted.converged
    assert fitted.history[-1] == pytest.approx(-best.fun, abs=1e-5)
    assert fitted.n_params == 3 + len(best.x)


@pytest.mark.parametrize("kind", FAMILIES)
@pytest.mark.parametrize("states", [3, 6])
def test_em_on_columns_never_lowers_the_likelihood_and_passes_the_truth(kind, states):
    truth = random_model(kind, states, 4)
    data = truth.sample(1500, rng=1).sequence
    fitted = rc.fit_hmm(data, initial=truth, max_iterations=25, tolerance=0)
    assert np.diff(fitted.history).min() > -1e-8
    assert fitted.history[-1] > fitted.history[0] + 5
    copy = pickle.loads(pickle.dumps(fitted))
    assert copy.log_likelihood(data) == pytest.approx(fitted.history[-1], rel=1e-13)


@pytest.mark.parametrize("states", [3, 9])
def test_an_em_step_on_normal_columns_is_the_weighted_mean_and_spread(states, simd_target):
    hmm = random_model("normal", states, 3)
    data = hmm.sample(1500, rng=1).sequence
    stepped = rc.fit_hmm(data, initial=hmm, max_iterations=1).emissions
    for weights, mu, sigma in zip(hmm.posterior(data).T, stepped.mu, stepped.sigma, strict=True):
        assert_allclose(mu, np.average(data, 0, weights))
        assert_allclose(sigma**2, np.average((data - mu) ** 2, 0, weights))


def test_overdispersed_counts_keep_their_few_segments():
    means = np.repeat([100, 150, 100, 50, 100], [2000, 500, 3000, 250, 2000])
    counts = np.random.default_rng(1).negative_binomial(10, 10 / (10 + means))
    fitted = rc.fit_hmm(counts, 3, "negative_binomial", rng=1)
    assert_allclose(fitted.segment(counts).change_points, [2000, 2500, 5500, 5750], atol=8)
    assert_allclose(fitted.emissions.dispersion, 0.1, rtol=0.2)


def test_outliers_do_not_become_a_t_state():
    values = np.random.default_rng(1).normal(np.repeat([0, 0.5, 0], 300), 0.1)
    values[50::100] = 4
    fitted = rc.fit_hmm(values, 2, "student_t", rng=1)
    assert_allclose(fitted.emissions.mu, [0, 0.5], atol=0.02)
    assert fitted.segment(values).change_points.tolist() == [300, 600]


class TestColumns:
    TRUTH = sticky(Bernoulli([[0.05, 0.1, 0.02], [0.9, 0.2, 0.7]], columns=["a", "b", "c"]))
    TABLE = pd.DataFrame(TRUTH.sample(4000, rng=1).sequence, columns=["a", "b", "c"])

    def test_marks_are_bernoulli_by_default_and_keep_their_names(self):
        fitted = rc.fit_hmm(self.TABLE, axis=0, rng=1)
        assert_allclose(
            fitted.to_frame()[["a", "b", "c"]], self.TRUTH.emissions.probabilities, atol=0.03
        )
        across = rc.fit_hmm(self.TABLE.to_numpy().T, axis=1, rng=1)
        assert_array_equal(across.history, fitted.history)

    def test_they_are_found_by_name_or_else_by_order(self):
        expected = self.TRUTH.log_likelihood(self.TABLE.to_numpy())
        assert self.TRUTH.log_likelihood(self.TABLE[["c", "a", "b"]]) == expected
        for other in (self.TABLE.rename(columns={"a": "z"}), np.ones((5, 2)), [0, 1, 1]):
            with pytest.raises(ValueError, match=r"but the model has \['a', 'b', 'c'\]"):
                self.TRUTH.viterbi(other)

    def test_segments_follow_the_path(self):
        changes = np.flatnonzero(np.diff(self.TRUTH.viterbi(self.TABLE))) + 1
        assert_array_equal(self.TRUTH.segment(self.TABLE).change_points, changes)

    def test_their_units_do_not_matter(self):
        data = random_model("normal", 2, 3).sample(2000, rng=1).sequence
        plain, scaled = (rc.fit_hmm(x, axis=0, rng=1) for x in (data, data * [1e-9, 1, 1e9]))
        assert scaled.history[-1] == pytest.approx(plain.history[-1], abs=1e-3)


class TestFirstOrder:
    @pytest.mark.parametrize(
        ("states", "alphabet"), [(2, "ACGT"), (5, "ACGT"), (3, "ACDEFGHIKLMPQRSTVWY")]
    )
    def test_it_matches_the_reference(self, states, alphabet, simd_target):
        hmm = first_order_model(states, alphabet)
        letters = np.array(list(hmm.sample(600, rng=1).sequence))
        letters[[3, 4, 100, 511]] = "-"
        sequence = "".join(letters)
        evidence = reference.first_order(sequence, alphabet, hmm.emissions.probabilities)
        assert_matches(hmm, sequence, evidence)

    @pytest.mark.parametrize(("states", "copies"), [(2, 5), (2, 60), (3, 80), (6, 12)])
    def test_words_give_what_single_letters_do(self, states, copies, simd_target):
        hmm = first_order_model(states, "ACGT")
        short = hmm.sample(511, rng=1).sequence + "N" + hmm.sample(519, rng=2).sequence
        many = [short] * copies  # Only this is long enough to pay for a table of words.
        assert_allclose(hmm.log_likelihoods(many), hmm.log_likelihood(short), rtol=1e-13)
        assert_allclose(hmm.posterior(many)[-1], hmm.posterior(short), atol=1e-12)
        assert_array_equal(hmm.viterbi(many)[-1], hmm.viterbi(short))
        one, all_ = (rc.fit_hmm(x, initial=hmm, max_iterations=1) for x in (short, many))
        assert_allclose(all_.emissions.probabilities, one.emissions.probabilities, rtol=1e-9)

    def test_states_with_equal_letter_frequencies_are_told_apart(self):
        tables = [0.15 + 0.4 * np.roll(np.eye(4), shift, axis=1) for shift in (0, 1)]
        truth = sticky(Categorical(tables, "dna"), stay=0.995)
        sequence, states = truth.sample(40_000, rng=1)
        fitted = rc.fit_hmm(sequence, order=1, rng=1)
        order = np.argsort(-fitted.emissions.probabilities[:, 0, 0])
        assert_allclose(fitted.emissions.probabilities[order], tables, atol=0.025)
        assert np.mean(fitted.viterbi(sequence) == order[states]) > 0.98
        assert fitted.n_params == 3 + 24


@pytest.mark.parametrize("labels", [[False, True], [1.0, 2.0], np.array([0.1, 3], np.float32)])
def test_labels_match_data_of_their_own_type(labels):
    hmm = rc.HMM([1], [[1]], rc.hmm.Categorical([[0.25, 0.75]], labels=labels))
    data = np.array(labels)[[0, 1, 1]]
    assert hmm.log_likelihood(data) == pytest.approx(np.log(0.25 * 0.75**2))


def test_a_transposed_matrix_is_told_of_axis():
    hmm = rc.HMM([1], [[1]], rc.hmm.Normal([[0, 1]], 1))
    with pytest.raises(ValueError, match=r"5 columns, but the model has 2.*axis=1"):
        hmm.viterbi(np.ones((2, 5)))
