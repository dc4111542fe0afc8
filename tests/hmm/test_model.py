"""The model as users meet it: inputs, segments, samples, plots and errors."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import randcore as rc
from randcore.hmm import Categorical, Normal, Poisson
from randcore.jobs._tracking import Stopped

CHAIN = [0.25, 0.75], [[0.9, 0.1], [0.2, 0.8]]
TABLE = [[0.4, 0.1, 0.1, 0.4], [0.05, 0.4, 0.5, 0.05]]
DNA = rc.HMM(*CHAIN, Categorical(TABLE, "ACGT"))
COUNTS = rc.HMM(*CHAIN, Poisson([1, 12]))
LEVELS = rc.HMM(*CHAIN, Normal([0, 5], [1, 2]))
REGIONS = "ATTATATA" + "GCGGCCGC" + "TATATAAT"


class TestInputs:
    @pytest.mark.parametrize(
        "data",
        [
            "acgunt",
            b"ACGT-T",
            list("ACGTNT"),
            rc.sequences.Record("name", "name", "ACGTRT"),
            iter(["ACGTNT"]),
            [0, 1, 2, 3, None, 3],
            np.array([0, 1, 2, 3, np.nan, 3]),
        ],
    )
    def test_every_form_of_a_sequence_gives_one_answer(self, data):
        assert DNA.log_likelihood(data) == DNA.log_likelihood("ACGTNT")

    @pytest.mark.parametrize("dtype", [np.uint8, np.int8, ">i4", np.int64])
    def test_column_numbers_stand_for_letters(self, dtype):
        codes = np.array([2, 9, 0, 9, 1], dtype)[::2]
        assert DNA.log_likelihood(codes) == DNA.log_likelihood("GAC")

    def test_digits_in_an_alphabet_are_not_column_numbers(self):
        die = rc.HMM([1], [[1]], Categorical([[0.1, 0.1, 0.1, 0.1, 0.1, 0.5]], "123456"))
        assert die.log_likelihood([6, 6]) == die.log_likelihood("66") == pytest.approx(np.log(0.25))

    def test_the_alphabet_gives_the_order_of_the_columns(self):
        backwards = rc.HMM(*CHAIN, Categorical(np.fliplr(TABLE), "TGCA"))
        assert backwards.log_likelihood(REGIONS) == pytest.approx(DNA.log_likelihood(REGIONS))

    def test_a_models_own_labels_decide_how_words_are_read(self):
        table = [[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]]
        expected = rc.HMM(*CHAIN, Categorical(table)).posterior([0, 1, 2])
        for labels in (["walk", "shop", "clean"], ["AA", "AG", "N"], ["Y", "N", "?"]):
            assert_array_equal(
                rc.HMM(*CHAIN, Categorical(table, labels=labels)).posterior(labels), expected
            )

    def test_lower_case_can_be_masked(self):
        assert DNA.log_likelihood("ACgtA", mask_lowercase=True) == DNA.log_likelihood("ACNNA")

    def test_several_sequences_come_back_as_they_went_in(self):
        listed, named = DNA.viterbi(["AT", "", "GCC"]), DNA.posterior({7: "AT", "b": "GCC"})
        assert [path.tolist() for path in listed] == [[0, 0], [], [1, 1, 1]]
        assert list(named) == [7, "b"]
        assert_allclose(named["b"], DNA.posterior("GCC"))
        arrays = [np.array([0, 1]), np.array([11.0, np.nan, 14])]
        assert_allclose(COUNTS.log_likelihoods(arrays), list(map(COUNTS.log_likelihood, arrays)))

    @pytest.mark.parametrize(
        ("hmm", "data", "message"),
        [
            (DNA, "ACGJT", "'J' at position 3"),
            (DNA, np.array([0, 1, 4]), "'4' at position 2"),
            (DNA, [np.array([0]), np.array([1, -1])], "'-1' at position 1 of 'sequence_1'"),
            (DNA, [0.5, 1], "'0.5' at position 0"),
            (DNA, "", "empty"),
            (rc.HMM(*CHAIN, Categorical(TABLE)), "ACGT", "'A' at position 0, which is not in"),
            (COUNTS, [np.array([1]), np.array([1, 0.5])], r"data\['sequence_1'\]\[1\] is 0.5"),
            (LEVELS, "ACGT", "text"),
            (LEVELS, [0, np.inf], "finite"),
            (LEVELS, np.zeros((3, 2)), "shape"),
        ],
    )
    def test_bad_data_is_named(self, hmm, data, message):
        with pytest.raises(ValueError, match=message):
            hmm.log_likelihood(data)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rc.HMM([0.5, 0.4], CHAIN[1], DNA.emissions), "start sums to 0.9,"),
        (
            lambda: rc.HMM([1, 0], [[1, 0], [0.3, 0.8]], DNA.emissions),
            r"transitions\[1\] sums to 1.1",
        ),
        (lambda: rc.HMM([1.5, -0.5], CHAIN[1], DNA.emissions), r"start\[0\] is 1.5"),
        (lambda: rc.HMM([1, np.nan], CHAIN[1], DNA.emissions), r"start\[1\] is nan"),
        (lambda: rc.HMM([1, 0], np.eye(3), DNA.emissions), r"transitions has shape \(3, 3\)"),
        (lambda: rc.HMM(*CHAIN, Poisson([1, 2, 3])), "emissions has 3 states, but start has 2"),
        (lambda: rc.HMM(*CHAIN, TABLE), "must be an rc.hmm.Categorical"),
        (lambda: Categorical([[0.5, 0.6]], "HT"), r"probabilities\[0\] sums to 1.1"),
        (lambda: Categorical([0.5, 0.5], "HT"), "one row for each state"),
        (lambda: Categorical(TABLE, "HT"), "4 columns"),
        (lambda: Categorical(TABLE, labels="aabc"), "must all differ"),
        (lambda: Normal([0, 1], [1, 0]), r"sigma\[1\] is 0.0"),
        (lambda: Normal([0, 1], [1, 1, 1]), "sigma has shape"),
        (lambda: Poisson([1, -1]), r"rate\[1\] is -1"),
        (lambda: Poisson(np.ones(2000)), "at most 1024"),
        (lambda: DNA.sample(-1), "n is -1"),
    ],
)
def test_a_bad_model_is_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_a_model_keeps_its_own_copy_of_its_arrays():
    start = np.array([0.5, 0.5])
    hmm = rc.HMM(start, CHAIN[1], DNA.emissions)
    start[0] = 9
    assert hmm.start[0] == 0.5
    with pytest.raises(ValueError, match="read-only"):
        hmm.start[0] = 9


@pytest.mark.parametrize("truth", [DNA, COUNTS, LEVELS])
def test_a_fitted_model_pickles(truth):
    data = truth.sample(300, rng=1).sequence
    fitted = rc.fit_hmm(data, 2, truth.emissions.kind, rng=1)
    copy = pickle.loads(pickle.dumps(fitted))
    assert repr(copy) == repr(fitted)
    assert copy.log_likelihood(data) == fitted.log_likelihood(data)


def test_the_summary_is_a_table_of_the_states():
    frame = LEVELS.to_frame()
    assert list(frame) == ["start", "mean length", "mu", "sigma", "to 0", "to 1"]
    assert_allclose(frame.loc[1], [0.75, 5, 5, 2, 0.2, 0.8])
    marked = rc.HMM(*CHAIN, Categorical([[1, 0], [0, 1]], labels=["<b>", "start"]))
    assert "<th>&lt;b&gt;</th><th>P(start)</th>" in marked._repr_html_()


class TestSegment:
    def test_it_is_the_result_of_segment_with_states(self, tmp_path):
        result = DNA.segment({"one": REGIONS, "none": "", "two": "GGGG"})
        assert type(result) is type(rc.segment(REGIONS))
        assert result.segments[["sequence", "start", "end", "state", "gc"]].tolist() == [
            ("one", 0, 8, 0, 0),
            ("one", 8, 16, 1, 1),
            ("one", 16, 24, 0, 0),
            ("two", 0, 4, 1, 1),
        ]
        assert result.log_likelihood == pytest.approx(DNA.log_likelihood([REGIONS, "GGGG"]))
        rc.write_bed(result.segments, tmp_path / "regions.bed")
        assert "one\t8\t16" in (tmp_path / "regions.bed").read_text()

    @pytest.mark.parametrize("sequence", ["GCGC" + "N" * 99 + "GCGC", "N" * 99 + "GCGC" * 2])
    def test_a_long_gap_is_not_a_region(self, sequence):
        assert 0 in DNA.viterbi(sequence)
        assert DNA.segment(sequence).segments[["start", "end", "state"]].tolist() == [(0, 107, 1)]

    def test_a_record_of_nothing_but_n_is_one_segment(self):
        with pytest.raises(ValueError, match="only missing"):
            DNA.segment("NNNN")
        record = rc.observations.read("N" * 99, alphabet="ACGT", allow_all_missing=True)
        assert DNA.segment(record).segments[["start", "end", "n"]].tolist() == [(0, 99, 0)]

    def test_a_track_keeps_its_coordinates(self):
        starts = np.arange(1000, 1600, 100)
        values = [0, 1, 13, 15, 12, 1]
        track = pd.DataFrame(
            {"chrom": "chr2", "start": starts, "end": starts + 100, "value": values}
        )
        rows = COUNTS.segment(track).segments[["start", "end", "state"]].tolist()
        assert rows == [(1000, 1200, 0), (1200, 1500, 1), (1500, 1600, 0)]
        assert COUNTS.viterbi(track)["chr2"].tolist() == [0, 0, 1, 1, 1, 0]


class TestSample:
    def test_moves_and_letters_have_their_probabilities(self):
        sequence, states = DNA.sample(200_000, rng=1)
        codes = rc.sequences.encode(sequence).codes
        for state in range(2):
            for drawn, expected in [
                (states[1:][states[:-1] == state], CHAIN[1][state]),
                (codes[states == state], TABLE[state]),
            ]:
                test = stats.chisquare(np.bincount(drawn), np.multiply(expected, len(drawn)))
                assert test.pvalue > 0.001

    def test_the_first_state_follows_start(self):
        rng = rc.default_rng(1)
        ones = sum(int(DNA.sample(1, rng).states[0]) for _ in range(2000))
        assert stats.binomtest(ones, 2000, 0.75).pvalue > 0.001

    def test_numbers_follow_their_states(self):
        values, states = LEVELS.sample(50_000, rng=1)
        assert stats.kstest(values[states == 1], stats.norm(5, 2).cdf).pvalue > 0.001
        counts, states = COUNTS.sample(50_000, rng=1)
        assert_allclose([counts[states == state].mean() for state in (0, 1)], [1, 12], rtol=0.02)

    def test_what_has_no_probability_is_never_drawn(self):
        cycle = np.roll(np.eye(3), 1, axis=1)
        hmm = rc.HMM([0, 1, 0], cycle, Categorical(np.eye(3), labels=["sun", "fog", "rain"]))
        assert hmm.sample(3000, rng=1).sequence.tolist() == ["fog", "rain", "sun"] * 1000

    def test_a_seed_repeats_on_every_instruction_set(self, simd_target):
        uniforms = rc.default_rng(3).random(2)
        first = int(uniforms[0] > 0.25)
        letter = "ACGT"[np.searchsorted(np.cumsum(TABLE[first]), uniforms[1])]
        assert DNA.sample(1, rng=3).sequence == letter
        assert DNA.sample(0, rng=3).sequence == ""


class TestPlot:
    @pytest.mark.parametrize("window", [1, 3])
    def test_the_bands_are_the_posterior(self, window):
        sequence = DNA.sample(2000 * window, rng=1).sequence
        ax = DNA.plot_posterior({"other": "AC", "a$b": sequence}, sequence="a$b")
        expected = DNA.posterior(sequence)[:, 0].reshape(-1, window).mean(axis=1)
        corners = ax.collections[0].get_paths()[0].vertices
        tops = corners[corners[:, 1] > 0]
        assert_allclose(np.unique(tops[:, 1].round(9)), np.unique(expected.round(9)), atol=2e-9)
        assert_array_equal(ax.get_xlim(), [0, len(sequence)])
        assert ax.get_xlabel() == r"position in a\$b"

    def test_one_of_several_sequences_must_be_named(self):
        with pytest.raises(ValueError, match="must be one of 'a', 'b'"):
            DNA.plot_posterior({"a": "AC", "b": "GT"})


@pytest.mark.parametrize("method", ["log_likelihood", "viterbi", "posterior"])
@pytest.mark.parametrize("least", [1e-6, 1e-300])
def test_a_long_call_stops_at_a_checkpoint(method, least):
    transitions = np.eye(1000) + least
    transitions /= transitions.sum(axis=1, keepdims=True)
    hmm = rc.HMM(np.full(1000, 0.001), transitions, Poisson(np.arange(1.0, 1001)))
    block = rc.jobs.progress()
    block.job.stopped = True
    with block, pytest.raises(Stopped):
        getattr(hmm, method)(np.ones(20_000))
