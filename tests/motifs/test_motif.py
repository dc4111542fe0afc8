import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from Bio import motifs as bio_motifs
from Bio.motifs import jaspar

import randcore as rc

SITES = ["TACAA", "TACGC", "TACAC", "TACCC", "AACCC", "AATGC", "AATGC"]
COUNTS = [[3, 0, 0, 4], [7, 0, 0, 0], [0, 5, 0, 2], [2, 2, 3, 0], [1, 6, 0, 0]]


def test_sites_give_counts_and_probabilities():
    motif = rc.Motif.from_sites(SITES)
    assert motif.counts.tolist() == COUNTS
    np.testing.assert_allclose(motif.probabilities, np.array(COUNTS) / 7)
    assert (motif.name, motif.width, motif.n_sites, motif.alphabet) == ("WACVC", 5, 7, "dna")


def test_one_site_counts_once_and_missing_letters_not_at_all():
    assert rc.Motif.from_sites("ACGT").counts.tolist() == np.eye(4).tolist()
    assert rc.Motif.from_sites(["AC", "AN", "a-"]).counts.tolist() == [[3, 0, 0, 0], [0, 1, 0, 0]]


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (dict(zip("TGCA", np.array(COUNTS).T[::-1], strict=True)), {}),
        (pd.DataFrame(COUNTS, columns=list("acgu")), {}),
        (pd.DataFrame(COUNTS), {}),
        (bio_motifs.create(SITES).counts, {}),
        (np.array(COUNTS)[:, ::-1], {"alphabet": "TGCA"}),
        ((np.array(COUNTS) / 7).round(6), {"n_sites": 7}),
    ],
)
def test_every_form_of_matrix_gives_the_same_counts(matrix, options):
    assert rc.Motif(matrix, **options).counts.tolist() == COUNTS


def test_probabilities_stand_for_twenty_sites():
    assert rc.Motif([[0.5, 0.25, 0.25, 0]]).counts.tolist() == [[10, 5, 5, 0]]


def test_the_matrix_is_copied():
    matrix = np.array(COUNTS, float)
    motif = rc.Motif(matrix)
    matrix[:] = 0
    assert motif.counts.tolist() == COUNTS


def test_the_consensus_agrees_with_biopython():
    rng = np.random.default_rng(1)
    counts = np.array([rng.multinomial(12, p) for p in rng.dirichlet([0.8] * 4, 2000)])
    theirs = bio_motifs.Motif(counts=dict(zip("ACGT", counts.T.tolist(), strict=True)))
    assert rc.Motif(counts).consensus == str(theirs.degenerate_consensus)
    assert len(set(theirs.degenerate_consensus)) == 15


def test_a_protein_consensus_needs_a_majority():
    assert rc.Motif.from_sites(["WKLE", "WRLE", "WHIE"]).consensus == "WXLE"


def test_information_content_is_in_bits():
    motif = rc.Motif([[8, 0, 0, 0], [4, 4, 0, 0], [4, 2, 1, 1], [2, 2, 2, 2]])
    assert motif.information_content.tolist() == [2, 1, 0.25, 0]


def test_the_reverse_complement_is_the_motif_of_the_other_strand():
    sites = np.array([("a", 3, 8, "+", 1.0), ("b", 0, 5, "-", 2.0)], rc.motifs.SITE)
    motif = rc.Motif(COUNTS, sites=sites, p_value=0.01)
    other = motif.reverse_complement()
    flipped = [site.translate(str.maketrans("ACGT", "TGCA"))[::-1] for site in SITES]
    assert other.counts.tolist() == rc.Motif.from_sites(flipped).counts.tolist()
    assert other.sites.tolist() == [("a", 3, 8, "-", 1.0), ("b", 0, 5, "+", 2.0)]
    assert (other.name, other.p_value, motif.sites["strand"][0]) == ("GBGTW", 0.01, "+")
    with pytest.raises(ValueError, match="only DNA"):
        rc.Motif.from_sites(["WKLE"]).reverse_complement()


def test_a_motif_prints_its_evidence_and_pickles():
    sites = np.array([("gene", 3, 8, "+", 1.5)] * 12, rc.motifs.SITE)
    motif = rc.Motif(COUNTS, "box", sites=sites, p_value=0.003, notes=["Left out: 'x'."])
    text = str(pickle.loads(pickle.dumps(motif)))
    for part in ("'box': WACVC", "p = 0.003", "1.50", "2 more sites", "Left out"):
        assert part in text


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.array(COUNTS).T, "pass its transpose"),
        (np.ones((4, 20)), "transpose if it is DNA"),
        (np.ones((3, 7)), "name its letters"),
        (np.ones((0, 4)), r"shape \(0, 4\)"),
        ([[1, 2, 3, 4], [0, 0, 0, 0]], r"counts\[1\] is all zero"),
        ([[1, -2, 3, 4]], r"counts\[0, 1\] is -2"),
        ([[1, np.nan, 3, 4]], "is nan"),
        ([[1e308] * 4], "from 0 to"),
        (SITES, "from_sites"),
    ],
)
def test_a_bad_matrix_is_named(matrix, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.Motif(matrix)


def test_bad_sites_are_named():
    with pytest.raises(ValueError, match=r"sites\[1\] has 3 letters"):
        rc.Motif.from_sites(["ACGT", "ACG"])
    with pytest.raises(ValueError, match="ambiguity code at position 2"):
        rc.Motif.from_sites(["CANNTG"])


def test_the_logo_stacks_letters_by_information():
    axes = rc.Motif([[8, 0, 0, 0], [0, 6, 0, 2], [2, 2, 2, 2]]).plot()
    bits = 2 + 0.75 * np.log2(0.75) + 0.25 * np.log2(0.25)
    boxes = {patch.get_label(): patch.get_path().get_extents() for patch in axes.patches}
    expected = {"A": (1, 0, 2), "T": (2, 0, bits / 4), "C": (2, bits / 4, bits)}
    assert boxes.keys() == expected.keys()
    for letter, box in boxes.items():
        assert ((box.x0 + box.x1) / 2, box.y0, box.y1) == pytest.approx(expected[letter], abs=0.01)


def test_a_name_stays_text_in_the_logo():
    axes = rc.Motif.from_sites(["WKLE"], r"$\nonsense$").plot()
    axes.figure.canvas.draw()
    assert axes.get_ylim() == (0, pytest.approx(np.log2(20)))


@pytest.mark.parametrize("width", [4, 5])
def test_a_frame_with_a_row_for_each_letter_is_read_by_its_labels(width):
    counts = rc.Motif.from_sites(["AAGCT"[:width]]).counts
    frame = pd.DataFrame(counts.T, index=list("ACGT"))
    assert rc.Motif(frame.iloc[::-1]).consensus == "AAGCT"[:width]


def test_dna_sites_with_ambiguity_codes_do_not_pass_for_protein():
    with pytest.raises(ValueError, match="could be DNA with ambiguity codes"):
        rc.Motif.from_sites(["WGATAR", "AGATAA"])
    assert rc.Motif.from_sites(["WGATAR", "AGATAA"], alphabet="dna").consensus == "AGATAA"
    assert rc.Motif.from_sites(["RGDS", "RGDV"]).alphabet == "protein"


def test_a_description_must_be_text():
    with pytest.raises(TypeError, match="description is None"):
        rc.Motif(np.eye(4), description=None)


def test_a_consensus_shares_each_position_among_its_letters():
    motif = rc.Motif.from_consensus("cKNb")
    expected = [[0, 1, 0, 0], [0, 0, 1 / 2, 1 / 2], [1 / 4] * 4, [0, 1 / 3, 1 / 3, 1 / 3]]
    np.testing.assert_allclose(motif.probabilities, expected)
    assert rc.Motif.from_consensus("ACGTRYSWKMBDHVN").consensus == "ACGTRYSWKMBDHVN"
    assert rc.Motif.from_consensus("ACGT").n_sites == 20
    assert rc.Motif.from_consensus("RXDS", alphabet="protein").consensus == "RXDS"
    with pytest.raises(ValueError, match="'CAC!TG' has '!'"):
        rc.Motif.from_consensus("CAC!TG")


@pytest.mark.parametrize(
    "motif",
    [
        rc.Motif.from_consensus("UGUA"),
        rc.Motif.from_sites(iter(["UGUA", "ugua"])),
        rc.Motif.from_sites(["TGTA"], alphabet="rna"),
        rc.Motif({"U": [1, 0, 1, 0], "A": [0, 0, 0, 1], "C": [0] * 4, "G": [0, 1, 0, 0]}),
        rc.Motif(np.eye(4)[[3, 2, 3, 0]], alphabet="rna", background=dict.fromkeys("ACGU", 1)),
    ],
)
def test_rna_is_spelled_with_u(motif):
    assert (motif.alphabet, motif.letters, motif.name) == ("rna", "ACGU", "UGUA")
    assert [patch.get_label() for patch in motif.plot().patches] == list("UGUA")
    assert pickle.loads(pickle.dumps(motif)).reverse_complement().consensus == "UACA"


def jaspar_record():
    counts = dict(zip("ACGT", np.transpose(COUNTS).tolist(), strict=True))
    return jaspar.Motif("MA1.1", "Foo", counts=counts)


@pytest.mark.parametrize(
    "given",
    [
        bio_motifs.create(SITES),
        jaspar_record(),
        rc.Motif(COUNTS),
        pl.DataFrame(COUNTS, schema=list("ACGT"), orient="row").select("T", "G", "C", "A"),
        pl.DataFrame(COUNTS, schema=list("ACGT"), orient="row").with_row_index("pos"),
        pl.DataFrame(COUNTS, orient="row"),
        pl.DataFrame({"base": list("ACGT")} | {str(i): row for i, row in enumerate(COUNTS)}),
        pd.DataFrame(COUNTS, columns=list("ACGT")),
        np.array(COUNTS),
        COUNTS,
        dict(zip("ACGT", np.transpose(COUNTS), strict=True)),
    ],
)
def test_other_kinds_of_motif_serve_alone_in_a_list_and_in_a_dict(given):
    assert rc.Motif(given).counts.tolist() == COUNTS
    text = "GGTACGCATTGCGTAGG"
    expected = rc.scan(rc.Motif(COUNTS), text, 0.01)["score"].tolist()
    for motifs in (given, [given], {"box": given}):
        assert rc.scan(motifs, text, 0.01)["score"].tolist() == expected != []


def test_a_biopython_motif_keeps_its_names():
    motif = rc.Motif(jaspar_record())
    assert (motif.name, motif.description) == ("MA1.1", "Foo")


GAPPED = ["GATC-A"] * 17 + ["GATCTA"]


@pytest.mark.parametrize(
    "motif",
    [
        rc.Motif.from_sites(GAPPED),
        rc.Motif.from_sites([site.replace("-", "N") for site in GAPPED]),
        rc.Motif(rc.Motif.from_sites(GAPPED).counts),
        rc.Motif(bio_motifs.create(GAPPED, alphabet="ACGT-")),
    ],
)
def test_one_letter_among_gaps_is_not_conserved(motif):
    assert motif.consensus == "GATCNA"
    assert motif.information_content == pytest.approx([2, 2, 2, 2, 2 / 18, 2])
    assert motif.plot().patches[4].get_path().get_extents().y1 == pytest.approx(2 / 18, abs=0.01)
    rc.write_motifs(motif, file := io.StringIO())
    assert rc.read_motifs(io.StringIO(file.getvalue()))[0].consensus == "GATCNA"


def test_the_share_of_gaps_is_exact_for_sites_and_uneven_selex_totals_are_no_gaps():
    motif = rc.Motif.from_sites(["WK-E", "LR-F"] * 45 + ["WKLE"] * 10)
    assert (motif.occupancy.tolist(), motif.consensus) == ([1, 1, 0.1, 1], "WKXE")
    assert rc.Motif([[900, 0, 0, 0], [0, 80, 0, 0]]).information_content.tolist() == [2, 2]


def test_a_notebook_shows_the_logo_and_keeps_the_name_as_text():
    page = rc.Motif("GATA", "<b>")._repr_html_()
    assert (page.count("<path fill="), "<b>" in page) == (4, False)
