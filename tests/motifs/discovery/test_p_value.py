import numpy as np
import pytest

import randcore as rc
from randcore.motifs._discovery._significance import p_value


@pytest.mark.parametrize(("centre", "scale"), [(0, 1.5), (0, 4), (-5, 4)])
def test_the_sequential_rule_is_uniform_on_exchangeable_scores(centre, scale):
    scores = np.random.RandomState(1).gumbel(centre, scale, (20_000, 20)).tolist()
    p = np.array([p_value(row[0], row[1:], 19) for row in scores])
    for level in (0.05, 0.1, 0.25, 0.5):
        assert (p <= level).mean() == pytest.approx(level, abs=3 * np.sqrt(level / p.size))
    assert 0.004 < (p <= 0.01).mean() < 0.013
    assert (p <= 0.001).mean() < 0.002


def test_further_shuffles_never_change_a_settled_p_value():
    assert p_value(100, [0, 1, 2], 19) == p_value(100, [0, 1, 2, 50, 200], 19) < 1e-20


@pytest.mark.parametrize(
    ("observed", "shuffled", "read"),
    [(15, -5, 3), (15, 2, 12), (3, -12, 11)],
    ids=["the Bayes factor vouches", "the background does not fit", "too little evidence"],
)
def test_three_shuffles_are_enough_only_for_a_p_value_above_the_bound(observed, shuffled, read):
    shuffles = iter([shuffled] * 19)
    p = p_value(observed, shuffles, 19)
    assert 19 - len(list(shuffles)) == read
    assert p == pytest.approx(np.exp((shuffled - observed) / 1.5) / (read + 1))


def test_no_shuffles_give_no_p_value(promoters):
    assert rc.find_motifs(rc.read_fasta(promoters), n_shuffles=0, rng=1)[0].p_value is None


def p_values(sets, **options):
    motifs = [
        rc.find_motifs(each, rng=seed, workers=1, **options)[0] for seed, each in enumerate(sets)
    ]
    return np.array([motif.p_value for motif in motifs])


def test_p_values_are_uniform_on_sequences_of_uneven_composition(make):
    def one_set():
        shares = make.rng.uniform(0.15, 0.35, 10)
        return [make.random(1, 100, p=[a, 0.5 - a, 0.5 - a, a])[0] for a in shares]

    p = p_values([one_set() for _ in range(300)], width=8)
    assert 0.02 <= (p <= 0.05).mean() <= 0.085
    assert 0.41 <= (p <= 0.5).mean() <= 0.59


def test_p_values_are_honest_on_unrelated_promoters(public_data, make):
    records = rc.read_fasta(public_data / "motifs" / "yeast_background.fa.gz")
    sets = [[records[i] for i in make.rng.choice(500, 10, replace=False)] for _ in range(120)]
    assert 0.01 <= (p_values(sets, width=8) <= 0.05).mean() <= 0.1
