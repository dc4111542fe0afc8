import math

import numpy as np
import pytest
from scipy import stats

import randcore as rc
from randcore.motifs._discovery._significance import sequential_p_value as p_value


@pytest.mark.parametrize(("centre", "scale"), [(0, 1.5), (0, 4), (-5, 4)])
def test_the_sequential_rule_is_uniform_on_exchangeable_scores(centre, scale):
    scores = np.random.RandomState(1).gumbel(centre, scale, (20_000, 20)).tolist()
    p = np.array([p_value(row[0], row[1:], 19) for row in scores])
    for level in (0.05, 0.1, 0.25, 0.5):
        assert (p <= level).mean() == pytest.approx(level, abs=3 * np.sqrt(level / p.size))
    assert 0.004 < (p <= 0.01).mean() < 0.013
    assert (p <= 0.001).mean() < 0.002


def test_a_small_p_value_is_the_bound_less_what_chance_gave():
    assert p_value(40, [-5, -7, -3], 19) == p_value(40, [-9, -8], 19) == math.exp(-40)
    assert p_value(200, [0, 1, 2, 50, 300], 19) == math.exp(-199)


@pytest.mark.parametrize(
    ("observed", "shuffled", "read"),
    [(40, -5, 2), (16, -5, 3), (16, 2, 11), (1, -2, 19)],
    ids=["overwhelming", "the Bayes factor vouches", "the background does not fit", "weak"],
)
def test_shuffling_stops_once_the_answer_is_clear(observed, shuffled, read):
    shuffles = iter([shuffled] * 19)
    p_value(observed, shuffles, 19)
    assert 19 - len(list(shuffles)) == read


@pytest.mark.parametrize("count", [60, 600])
def test_the_seed_barely_moves_a_p_value(make, count):
    sequences, _ = make.plant(make.random(count, 80), "GATTCAGCCT", changes=1)
    exponents = np.log10(p_values([sequences] * 4))
    assert exponents.max() < -20
    assert np.ptp(exponents) < 0.1 * -exponents.max()


@pytest.mark.parametrize("runs", [40, pytest.param(600, marks=pytest.mark.slow)])
def test_held_out_p_values_are_honest_on_sequences_of_uneven_composition(make, runs):
    def one_set():
        shares = [[a, 0.5 - a, 0.5 - a, a] for a in (0.15, 0.22, 0.28, 0.35)]
        return [text for p in shares for text in make.random(100, 50, p=p)]

    p = p_values([one_set() for _ in range(runs)], width=6, method="em")
    for level in (0.01, 0.05, 0.25):
        assert (p <= level).sum() <= stats.binom.isf(0.005, runs, level)
    assert (p <= 0.5).mean() > 0.15


def test_no_shuffles_give_no_p_value(promoters):
    assert rc.find_motifs(rc.read_fasta(promoters), n_shuffles=0, rng=1)[0].p_value is None


def p_values(sets, **options):
    motifs = [
        rc.find_motifs(each, rng=seed, workers=1, **options)[0] for seed, each in enumerate(sets)
    ]
    return np.array([motif.p_value for motif in motifs])


@pytest.mark.slow
def test_p_values_are_uniform_on_sequences_of_uneven_composition(make):
    def one_set():
        shares = make.rng.uniform(0.15, 0.35, 10)
        return [make.random(1, 100, p=[a, 0.5 - a, 0.5 - a, a])[0] for a in shares]

    p = p_values([one_set() for _ in range(300)], width=8)
    assert 0.02 <= (p <= 0.05).mean() <= 0.085
    assert 0.41 <= (p <= 0.5).mean() <= 0.59


@pytest.mark.slow
def test_p_values_are_honest_on_unrelated_promoters(public_data, make):
    records = rc.read_fasta(public_data / "motifs" / "yeast_background.fa.gz")
    sets = [[records[i] for i in make.rng.choice(500, 10, replace=False)] for _ in range(120)]
    assert 0.01 <= (p_values(sets, width=8) <= 0.05).mean() <= 0.1
