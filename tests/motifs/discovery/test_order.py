"""Which motif comes first, and which may not come at all."""

import re

import numpy as np
import pytest

import randcore as rc

WORD = "TGACTCAT"


def find(sequences, n_motifs=1, **options):
    return rc.find_motifs(sequences, n_motifs=n_motifs, **{"rng": 1, "method": "em", **options})


def has(motif, pattern):
    return any(re.search(pattern, m.consensus) for m in (motif, motif.reverse_complement()))


def is_labelled(motif):
    return any("repeat family" in note for note in motif.notes)


def with_family(make, sequences, every):
    """Put a piece of one element, with a sixth of its letters changed, in some sequences."""
    [element] = make.random(1, 90)
    sequences[::every], _ = make.plant(sequences[::every], element, changes=15)
    return sequences


@pytest.mark.parametrize("count", [90, 600])
def test_a_repeat_family_comes_after_a_weaker_motif_and_is_named(make, count):
    sequences = with_family(make, make.random(count, 120), 5)
    sequences[1::5], _ = make.plant(sequences[1::5], WORD)
    sequences[2::10], _ = make.plant(sequences[2::10], WORD)
    first, second = find(sequences, 2)
    assert has(first, WORD)
    assert first.p_value < 1e-3
    assert (is_labelled(first), is_labelled(second), second.p_value) == (False, True, 1)


def test_a_repeat_family_alone_is_no_discovery(make):
    [motif] = find(with_family(make, make.random(500, 120), 10))
    assert (is_labelled(motif), motif.p_value) == (True, 1)


def test_a_motif_wider_than_its_frame_is_no_repeat_family(make):
    sequences, _ = make.plant(make.random(40, 150), make.random(1, 18)[0], changes=1)
    [motif] = find(sequences, width=8)
    assert not is_labelled(motif)
    assert motif.p_value < 1e-6


def test_overlapping_peaks_are_no_repeat_family(make):
    loci, _ = make.plant(make.random(20, 140), WORD + "GC", within=(50, 90))
    [motif] = find([locus[:120] for locus in loci] + [locus[20:] for locus in loci])
    assert (has(motif, WORD), is_labelled(motif)) == (True, False)


@pytest.mark.parametrize("site", ["TTTTTTTT", "CACACACACA", "TG" * 16])
def test_on_one_strand_a_simple_repeat_may_be_the_site(make, site):
    sequences = make.random(500, 80)
    sequences[::3], _ = make.plant(sequences[::3], site)
    [motif] = find(sequences, both_strands=False)
    assert site[:6] in motif.consensus
    assert motif.p_value < 1e-6


def test_a_degenerate_dimer_beats_an_exact_word_with_less_evidence(make):
    sequences = make.random(500, 100)
    sequences[:400], _ = make.plant(sequences[:400], "AGAACATCCTGTTCGC", 3, within=(0, 60))
    sequences[::3], _ = make.plant(sequences[::3], WORD, within=(60, 100))
    first, second = find(sequences, 2)
    assert has(first, "GAACATCCTGTTCG")
    assert has(second, WORD)
    assert first.log_likelihood_ratio > second.log_likelihood_ratio


@pytest.mark.parametrize("count", [60, 450])
def test_asking_for_more_changes_nothing_and_p_values_only_rise(make, count):
    sequences, _ = make.plant(make.random(count, 60), "GATTCAGCCT", 1, within=(0, 30))
    sequences[::2], _ = make.plant(sequences[::2], WORD, within=(30, 60))
    one, two, four = ([str(motif) for motif in find(sequences, n)] for n in (1, 2, 4))
    assert (one, two) == (four[:1], four[:2])
    assert (np.diff([motif.p_value for motif in find(sequences, 4)]) >= 0).all()


def test_the_weak_sites_of_a_motif_are_no_second_motif(make):
    strong, _ = make.plant(make.random(500, 100), "GCGCATGCGC", within=(0, 50))
    sequences, _ = make.plant(strong, "GCGCATGCGC", changes=2, within=(50, 100))
    sequences[::6], _ = make.plant(sequences[::6], WORD, within=(80, 100))
    first, second = find(sequences, 2)
    assert has(first, "GCGCATGCGC")
    assert has(second, WORD)


@pytest.mark.parametrize(("count", "other"), [(20, 0.003), (100, 0.001), (100, 0.02), (100, 0.1)])
def test_nearly_pure_poly_a_has_no_significant_motif(make, count, other):
    [motif] = find(make.random(count, 100, p=[1 - 3 * other, other, other, other]), method="auto")
    assert motif.p_value > 0.001


@pytest.mark.parametrize("model", ["zoops", "anr"])
def test_where_nothing_stands_out_the_commonest_word_is_given_as_such(model):
    [motif] = find(["A" * 600, "AAN" + "A" * 600], model=model, width=20)
    assert (motif.consensus, motif.p_value) == ("A" * 20, 1)
    assert "only the commonest word" in motif.notes[0]
    starts = [0, 3] if model == "zoops" else [*range(0, 600, 20), *range(3, 600, 20)]
    assert motif.sites["start"].tolist() == starts


def test_pax5_is_found_whole(public_data):
    """Its first half alone is a local optimum, with less than half of the evidence."""
    peaks = rc.read_fasta(public_data / "peaks" / "kb_PAX5_HaibGm12878Pax5c20Pcr1x.fa.gz")
    [motif] = find(peaks)
    assert has(motif, "CAG.{5}C.TGAC|CAG.{5}CGT.AC")
    assert motif.n_sites > 350


def test_tdp43_binds_ug_repeats_that_its_control_lacks(public_data):
    sites, control = (
        rc.read_fasta(public_data / "peaks" / f"clip_TARDBP{part}.fa.gz")
        for part in ("", ".control")
    )
    [motif] = find(sites, control=control, both_strands=False)
    assert "TGTG" in "".join("ACGT"[code] for code in motif.counts.argmax(axis=1))
    assert motif.p_value < 1e-6
