"""With a control, a motif is what the sequences have and the control lacks."""

import numpy as np
import pytest
from scipy import stats

import randcore as rc
from randcore.sequences import PROTEIN

WORD, SHARED = "TGACTCAT", "CCGCGAGGTGGCAG"
GC_RICH, AT_RICH = [0.15, 0.35, 0.35, 0.15], [0.35, 0.15, 0.15, 0.35]
sizes = pytest.mark.parametrize("count", [40, 500])


def find(sequences, control, **options):
    return rc.find_motifs(sequences, control=control, **{"rng": 1, "method": "em", **options})[0]


def holds(motif, word):
    return word in motif.consensus or word in motif.reverse_complement().consensus


@sizes
def test_a_set_has_nothing_that_it_lacks(make, count):
    sequences, _ = make.plant(make.random(count, 60), SHARED, changes=1)
    assert find(sequences, sequences[::-1]).p_value > 0.5


@sizes
def test_a_weak_difference_beats_a_strong_shared_motif(make, count):
    sequences, control = (
        make.plant(make.random(count, 80), SHARED, within=(0, 40))[0] for _ in range(2)
    )
    sequences[::2], _ = make.plant(sequences[::2], WORD, within=(40, 80))
    first, second = rc.find_motifs(sequences, n_motifs=2, method="em", control=control, rng=1)
    assert holds(first, WORD)
    assert first.p_value < 0.002 < 0.05 < second.p_value


@sizes
def test_composition_is_no_motif_and_hides_none(make, count):
    sequences, control = make.random(count, 80, p=GC_RICH), make.random(count, 80, p=AT_RICH)
    assert find(sequences, control).p_value > 0.05
    sequences[::2], _ = make.plant(sequences[::2], WORD)
    motif = find(sequences, control)
    assert holds(motif, WORD[:7])
    assert motif.p_value < 0.002


@sizes
def test_a_simple_repeat_that_the_control_lacks_is_the_motif(make, count):
    sequences = make.random(count, 80)
    sequences[::2], _ = make.plant(sequences[::2], "TG" * 6)
    motif = find(sequences, make.random(count, 80))
    assert holds(motif, "TGTGTGTG")
    assert motif.p_value < 0.002


@sizes
def test_longer_sequences_gain_nothing_by_their_length(make, count):
    short = make.random(4 * count, 50)
    short[::5], _ = make.plant(short[::5], SHARED)
    order = make.rng.permutation(3 * count).reshape(count, 3)
    long = ["".join(short[index] for index in row) for row in order]
    assert find(long, short[3 * count :]).p_value > 0.05


@pytest.mark.parametrize("masked", [0, 40])
def test_a_control_that_is_a_little_shorter_or_partly_masked_lacks_nothing(make, masked):
    def regions(length):  # One site in 200 letters
        texts = make.random(3000, length)
        texts[: 15 * length], _ = make.plant(texts[: 15 * length], SHARED)
        return texts

    control = [text + "N" * masked for text in regions(60)]
    assert find(regions(88), control).p_value > 0.05


def test_one_long_sequence_serves_as_a_control_and_a_short_one_is_named(make):
    sequences, _ = make.plant(make.random(30, 80), WORD)
    ample, scant = (find(sequences, make.random(1, length)) for length in (20_000, 80))
    assert ample.p_value < 1e-6 < 0.01 < scant.p_value
    assert not ample.notes
    assert "control has only 80 letters" in scant.notes[0]


def test_one_long_sequence_is_compared_piece_by_piece(make):
    genome = "".join(make.plant(make.random(40, 200), SHARED)[0])
    assert find(genome, make.random(1, 8000), model="anr").p_value < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("count", [20, 400])
def test_p_values_are_honest_between_two_sets_with_one_motif(make, count):
    runs = 200

    def one_set():
        sequences, _ = make.plant(make.random(count, 40), SHARED, changes=2)
        kept = make.rng.random_sample(count) < 0.6
        return np.where(kept, sequences, make.random(count, 40)).tolist()

    p = np.array([find(one_set(), one_set(), rng=seed).p_value for seed in range(runs)])
    for level in (0.001, 0.01, 0.05, 0.25):
        assert (p <= level).sum() <= stats.binom.isf(0.005, runs, level)


def test_odd_sets_and_controls_give_valid_motifs_or_a_clear_error(make):
    rng, found = make.rng, 0
    for _ in range(60):
        letters = str(rng.choice(["ACGT", "ACGTNN", "AAAACGT", PROTEIN.letters]))

        def odd_set(letters=letters):
            lengths = rng.randint(1, rng.choice([12, 40]), rng.choice([2, 9, 600]))
            return [make.random(1, length, letters)[0] for length in lengths] * rng.choice([1, 2])

        options = {
            "model": str(rng.choice(["oops", "zoops", "anr"])),
            "alphabet": "dna" if len(letters) < 20 else "protein",
            "width": (5, int(rng.choice([5, 12]))),
        }
        try:
            motifs = rc.find_motifs(
                odd_set(), n_motifs=2, control=odd_set(), rng=1, n_shuffles=2, **options
            )
        except ValueError as error:
            if str(error).startswith(("too few", "no pattern", "control has")):
                continue
            raise
        found += 1
        assert all(0 < motif.p_value <= 1 and motif.sites.size for motif in motifs)
    assert found > 30
