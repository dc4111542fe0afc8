import itertools
import pickle
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

import randcore as rc
from randcore.reference.motifs import scanning as reference

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
E_BOX = rc.Motif.from_sites(["CACGTG"], "E-box")
GATA = rc.Motif.from_sites(["AGATAAGA"], "GATA")


def random_text(rng, length, letters="ACGT", p=None):
    return rng.choice(np.frombuffer(letters.encode(), np.uint8), length, p=p).tobytes().decode()


def random_motif(rng, width, letters="ACGT", spread=0.4):
    counts = [rng.multinomial(30, p) for p in rng.dirichlet([spread] * len(letters), width)]
    return rc.Motif(counts, f"width {width}", alphabet=letters)


def brute_force(motifs, sequences, p_value, background, both_strands=True):
    rows = [
        (number, hit.start, index, hit.strand, (motif.name, name, *hit))
        for number, (name, text) in enumerate(sequences.items())
        for index, motif in enumerate(motifs)
        for hit in reference.scan(
            motif.counts.tolist(), text, p_value, background, both_strands=both_strands
        )
    ]
    return [row[-1] for row in sorted(rows)]


def assert_same(hits, expected):
    assert [row[:-2] for row in hits.tolist()] == [row[:-1] for row in expected]
    np.testing.assert_allclose(hits["p_value"], [row[-1] for row in expected], rtol=1e-10)


@pytest.fixture(scope="module", params=[None, 1e-3, 0.05])
def dna_case(request):
    rng = np.random.default_rng(1)
    motifs = [random_motif(rng, width) for width in (5, 8, 11, 16, 23)]
    p = [0.3, 0.2, 0.17, 0.32, 0.01]
    sequences = {f"s{n}": random_text(rng, n, "ACGTN", p) for n in (9000, 700, 8000)}
    background = reference.symmetric_background(list(sequences.values()))
    return (
        motifs,
        sequences,
        request.param,
        brute_force(motifs, sequences, request.param, background),
    )


def test_hits_are_those_of_a_brute_force_scan(dna_case, simd_target):
    motifs, sequences, p_value, expected = dna_case
    assert len(expected) > 20
    assert_same(rc.scan(motifs, sequences, p_value), expected)


@pytest.mark.parametrize("letters", [AMINO_ACIDS, "HT", "XYZ", "ABCDE", "ABCDEFGHIJKLMNOP"])
def test_other_alphabets_match_brute_force(letters, simd_target):
    rng = np.random.default_rng(2)
    motifs = [random_motif(rng, width, letters) for width in (9, 12)]
    sequences = {"long": random_text(rng, 4500, letters) + "-" + random_text(rng, 4000, letters)}
    background = dict(zip(letters, rng.dirichlet([50] * len(letters)), strict=True))
    expected = brute_force(motifs, sequences, 0.01, background, both_strands=False)
    assert len(expected) > 20
    assert_same(rc.scan(motifs, sequences, 0.01, background=background), expected)


@pytest.mark.filterwarnings("ignore:.*out of reach")
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    counts=st.lists(
        st.lists(st.sampled_from([0, 1, 2, 50, 10**6]), min_size=4, max_size=4).filter(any),
        min_size=1,
        max_size=7,
    ),
    texts=st.lists(st.text("ACGTacgtN", max_size=30), max_size=5),
    p_value=st.sampled_from([None, 1e-3, 1 / 64, 0.3, 1]),
)
def test_the_filter_loses_no_hit_on_awkward_input(counts, texts, p_value, simd_target):
    motif = rc.Motif(counts)
    sequences = {str(index): text for index, text in enumerate([*texts, "GATTACA"])}
    background = dict.fromkeys("ACGT", 0.25)
    hits = rc.scan(motif, sequences, p_value, background="uniform")
    assert_same(hits, brute_force([motif], sequences, p_value, background))


def test_p_values_equal_a_sum_over_every_word():
    motif = random_motif(np.random.default_rng(3), 6)
    background = {"A": 0.1, "C": 0.2, "G": 0.3, "T": 0.4}
    words = ["".join(word) for word in itertools.product("ACGT", repeat=6)]
    chances = np.array([np.prod([background[letter] for letter in word]) for word in words])
    hits = rc.scan(motif, words, 1, background=background, both_strands=False)
    expected = [chances[hits["score"] >= score].sum() for score in hits["score"].copy()]
    np.testing.assert_allclose(hits["p_value"], expected, rtol=1e-12)


def test_a_score_is_the_log_odds_with_a_pseudocount():
    hits = rc.scan(GATA, "AGATAAGA", background="uniform", pseudocount=1)
    assert hits["score"] == pytest.approx([8 * round(np.log2((1 + 0.25) / 2 / 0.25), 2)])


@pytest.mark.parametrize("width", [64, 65, 1000])
def test_wide_motifs_are_found_across_tiles(width, simd_target):
    text = random_text(np.random.default_rng(width), 20_000)
    starts = [0, 8191, 16_384, len(text) - width]
    motifs = [rc.Motif.from_sites(text[start : start + width]) for start in starts]
    hits = rc.scan(motifs, text, 1e-20, pseudocount=20)
    assert hits["start"].tolist() == starts


def test_every_window_is_seen_once_across_pieces():
    lengths = [0, 65_536, 0, 65_530, 7, 5, 100_000, 0]
    motif = rc.Motif.from_sites(["AAAAAA"])
    hits = rc.scan(motif, ["A" * n for n in lengths], 1, both_strands=False)
    assert hits["start"].tolist() == [start for n in lengths for start in range(n - 5)]
    assert hits["sequence"][-1] == "sequence_6"
    assert hits.expected == pytest.approx(len(hits))


def test_workers_do_not_change_the_result():
    rng = np.random.default_rng(4)
    motifs = [random_motif(rng, width) for width in (9, 14)]
    sequences = [random_text(rng, 90_000) for _ in range(3)]
    alone = rc.scan(motifs, sequences, 0.05, workers=1).tolist()
    assert rc.scan(motifs, sequences, 0.05, workers=3).tolist() == alone
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert rc.scan(motifs, sequences, 0.05, workers=pool).tolist() == alone


def test_chance_gives_the_expected_number_of_hits():
    rng = np.random.default_rng(5)
    motifs = [random_motif(rng, width) for width in range(8, 18)]
    p = [0.297, 0.198, 0.198, 0.297, 0.01]
    hits = rc.scan(motifs, [random_text(rng, 100, "ACGTN", p) for _ in range(5000)], 1e-3)
    assert hits.expected > 5000
    assert abs(len(hits) - hits.expected) < 3.5 * hits.expected**0.5
    assert hits.summary["hits"].tolist() == [np.sum(hits["motif"] == m.name) for m in motifs]


def test_expected_hits_count_only_whole_windows(simd_target):
    sequences = ["ACGTACGTNACGTAC", "NNACGTACG", "ACGT" * 20_000 + "N" + "ACGT" * 20_000]
    hits = rc.scan(E_BOX, sequences, background="uniform")
    assert hits.expected == pytest.approx(2 * (3 + 1 + 2 + 2 * 79_995) / 4**6, rel=1e-12)


@given(st.lists(st.text("AAN", max_size=12), max_size=8))
def test_at_p_of_one_every_whole_window_is_expected(texts):
    hits = rc.scan(rc.Motif.from_sites("AC"), ["AC", *texts], 1, both_strands=False)
    runs = "N".join(["AC", *texts]).split("N")
    assert len(hits) == round(hits.expected) == sum(max(len(run) - 1, 0) for run in runs)


def test_the_default_threshold_lets_a_short_motif_match():
    hits = rc.scan([E_BOX, GATA], "TTCACGTGAA", background="uniform")
    assert hits[["start", "end", "strand"]].tolist() == [(2, 8, "+"), (2, 8, "-")]
    assert hits.summary["threshold"].tolist() == [4.0**-6, 1e-4]
    assert "out of reach for 'E-box': perfect matches (p = 0.00024)" in str(hits)


def test_a_threshold_out_of_reach_draws_a_warning():
    with pytest.warns(UserWarning, match="1e-05 is out of reach for 'E-box'.*0.00024"):
        hits = rc.scan(E_BOX, "TTCACGTGAA", 1e-5, background="uniform")
    assert (len(hits), hits.expected) == (0, 0)


def test_cacgtg_is_found_in_the_pho4_promoters(public_data):
    hits = rc.scan(E_BOX, rc.read_fasta(public_data.parent / "lectures" / "pho4-promoters.fa"))
    places = hits[hits["strand"] == "+"][["sequence", "start"]].tolist()
    assert places == [("YAR071W", 317), ("YBR093C", 347), ("YBR296C", 274)]


def test_jaspar_motifs_match_brute_force_on_real_peaks(public_data):
    motifs = rc.read_motifs(public_data / "matrices" / "jaspar2016_vertebrates_100.jaspar")[::4]
    records = rc.read_fasta(public_data / "motifs" / "ctcf.fa")[:25]
    sequences = {"peaks": "N".join(record.sequence for record in records)}
    background = reference.symmetric_background(list(sequences.values()))
    assert_same(rc.scan(motifs, sequences), brute_force(motifs, sequences, None, background))


def test_a_given_background_is_made_symmetric_only_for_both_strands():
    skewed = {"T": 0.1, "G": 0.1, "C": 0.3, "A": 0.5}
    both = rc.scan(GATA, "AGATAAGA", background=skewed).background
    assert both == pytest.approx({"A": 0.3, "C": 0.2, "G": 0.2, "T": 0.3})
    one = rc.scan(GATA, "AGATAAGA", background=skewed, both_strands=False).background
    assert one == pytest.approx(skewed)


def test_lower_case_and_rna_match_unless_masked():
    text = "agauaagaCCAGATAAGA"
    assert rc.scan(GATA, text)["start"].tolist() == [0, 10]
    assert rc.scan(GATA, text, mask_lowercase=True)["start"].tolist() == [10]


def test_unusable_sequences_are_named():
    sequences = {"tiny": "ACG", "blank": "N" * 30, "short": "CACGTGA", "fine": "AGATAAGA"}
    notes = rc.scan([E_BOX, GATA], sequences).notes
    assert notes[:2] == (
        "Left out, with fewer than 6 known letters in a row: 'tiny', 'blank'.",
        "Too short for some motifs, with fewer than 8 known letters in a row: 'short'.",
    )


def test_repeated_names_are_kept_apart():
    records = [rc.sequences.Record("peak", "", "AGATAAGA")] * 2
    hits = rc.scan([GATA, GATA], iter(records))
    assert hits[["motif", "sequence"]].tolist() == [
        ("GATA", "peak"),
        ("GATA#2", "peak"),
        ("GATA", "peak#2"),
        ("GATA#2", "peak#2"),
    ]


PEPTIDE = rc.Motif.from_sites(["GATGAT"], alphabet="protein")


@pytest.mark.parametrize(
    ("motifs", "sequences", "options", "message"),
    [
        (GATA, ["ACG", "N" * 20], {}, "no sequence has the 8 letters"),
        (GATA, "MKVLEEFPQWLLIK", {}, "motifs are dna, but the sequences are protein"),
        (PEPTIDE, "ACGTGATGATACGT", {}, "motifs are protein, but the sequences are dna"),
        (GATA, {"a": "ACGT" * 5, "b": "MKVLEEFPQW"}, {}, r"mixes DNA \('a'\) and protein \('b'\)"),
        (PEPTIDE, {"a": "ACGT" * 5, "b": "MKVLEEFPQW"}, {}, "mixes DNA"),
        ([GATA, PEPTIDE], "ACGT" * 5, {}, "motifs mixes the alphabets"),
        (GATA, "ACGT" * 5 + "!", {}, "'!' at position 20"),
        ([], "ACGT" * 5, {}, "motifs is empty"),
        ("jaspar.txt", "ACGT" * 5, {}, "rc.read_motifs"),
        (rc.Motif(np.ones((1001, 4))), "ACGT" * 500, {}, "at most 1,000"),
        (GATA, "ACGT" * 5, {"p_value": 0}, "p_value is 0"),
        (GATA, "ACGT" * 5, {"p_value": np.nan}, "p_value is nan"),
        (GATA, "ACGT" * 5, {"p_value": "1e-4"}, "must be a number"),
        (GATA, "ACGT" * 5, {"pseudocount": 0}, "pseudocount is 0"),
        (GATA, "ACGT" * 5, {"background": [0.5, 0, 0, 0.5]}, r"background\[1\] is 0"),
        (GATA, "ACGT" * 5, {"background": {"A": 0.5, "C": 0.5}}, "each of ACGT"),
        (GATA, "ACGT" * 5, {"alphabet": "protein"}, "the motifs are dna"),
        (GATA, "ACGT" * 50, {"p_value": 1, "max_hits": 100}, "hits come to 386 .*max_hits is 100"),
    ],
)
def test_bad_input_is_named(motifs, sequences, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.scan(motifs, sequences, **options)


def test_peptides_that_look_like_dna_can_be_named():
    assert rc.scan(PEPTIDE, "CCGATGATCC", alphabet="protein")["start"].tolist() == [2]


def test_hits_behave_as_a_table(capsys):
    hits = rc.scan(GATA, {"chr2:100-120": "CCAGATAAGACCTCTTATCT"}, background="uniform")
    assert type(hits["start"]) is type(hits[:1]) is np.ndarray
    assert pd.DataFrame(hits)["strand"].tolist() == ["+", "-"]
    restored = pickle.loads(pickle.dumps(hits))
    assert (restored.tolist(), str(restored)) == (hits.tolist(), str(hits))
    assert np.sort(hits, order="strand").expected == hits.expected
    rc.write_bed(hits, "-", to_genome=True)
    assert capsys.readouterr().out == "chr2\t102\t110\tGATA\t48\t+\nchr2\t112\t120\tGATA\t48\t-\n"


def test_the_table_holds_one_reference_a_row_to_each_name():
    motif = rc.Motif.from_sites("AGATAAGA", "".join(["not", "interned"]))
    before = sys.getrefcount(motif.name), sys.getrefcount(None)
    table = np.asarray(rc.scan(motif, "AGATAAGA" * 5000))
    during = sys.getrefcount(motif.name)
    assert during - before[0] in (5000, 5001)  # The summary names the motif too.
    del table
    after = sys.getrefcount(motif.name), sys.getrefcount(None)
    assert after == (before[0], pytest.approx(before[1], abs=1000))


def test_the_plot_sets_hits_against_chance():
    hits = rc.scan([E_BOX, GATA], "AGATAAGA" * 3)
    axes = hits.plot()
    assert [label.get_text() for label in axes.get_yticklabels()] == ["GATA", "E-box"]
    assert [bar.get_width() for bar in axes.patches] == [3, 0]


def test_rna_has_no_minus_strand():
    motif, rna = rc.Motif.from_sites(["UGUAAAUA"]), "CCUGUAAAUAGGCCUAUUUACAGG"
    hits = rc.scan(motif, iter([rna]))
    assert (hits["start"].tolist(), "RNA" in hits.describe()) == ([2], True)
    assert rc.scan(motif, rna, alphabet="dna")["start"].tolist() == [2, 14]


def test_rna_and_dna_motifs_keep_their_own_strands_in_one_scan():
    hits = rc.scan(["UGUAAAUA", "TGTAAATA"], "CCTGTAAATAGGCCTATTTACAGG")
    assert hits[["motif", "strand"]].tolist() == [
        ("UGUAAAUA", "+"),
        ("TGTAAATA", "+"),
        ("TGTAAATA", "-"),
    ]


@pytest.mark.parametrize(("word", "pattern"), [("CACGTK", "CACGT[GT]"), ("CANNTG", "CA..TG")])
def test_an_iupac_word_finds_all_that_it_spells_in_skewed_dna(word, pattern):
    text = random_text(np.random.default_rng(6), 30_000, p=[0.32, 0.18, 0.18, 0.32])
    expected = [match.start() for match in re.finditer(f"(?={pattern})", text)]
    assert rc.scan(word, text, both_strands=False)["start"].tolist() == expected != []


def test_q_values_are_benjamini_and_hochbergs_for_each_motif():
    rng = np.random.default_rng(7)
    motifs = [GATA, random_motif(rng, 6)]
    texts = [random_text(rng, 300) + "AGATAAGAN" * n for n in range(5)]
    hits, strict = rc.scan(motifs, texts, 1), rc.scan(motifs, texts, 1e-3)
    for motif in motifs:
        rows = hits[hits["motif"] == motif.name]
        np.testing.assert_allclose(rows["q_value"], stats.false_discovery_control(rows["p_value"]))
    assert strict.dtype.names[-1] == "q_value"
    assert strict["q_value"].min() == hits["q_value"].min() < 0.01


def test_max_hits_counts_the_real_hits_and_not_those_of_chance():
    options = {"background": "uniform", "max_hits": 10}
    assert len(rc.scan(GATA, "C" * 10_000, 0.01, **options)) == 0
    assert len(rc.scan(GATA, "AGATAAGA" * 10, **options)) == 10
    with pytest.raises(ValueError, match=r"hits come to 11 .* max_hits is 10"):
        rc.scan(GATA, "AGATAAGA" * 11, **options)


def test_words_are_read_in_the_alphabet_of_the_call():
    hits = rc.scan(["RGD", "KDEL"], "MARGDLKDEL", alphabet="protein", background="uniform")
    assert hits[["motif", "start"]].tolist() == [("RGD", 2), ("KDEL", 6)]
    assert hits["p_value"] == pytest.approx([20.0**-3, 20.0**-4])
    known = [rc.Motif(word, alphabet="protein") for word in ("WKLE", "ARGDS")]
    assert rc.compare_motifs("RGD", known)[["target", "offset"]][0].tolist() == ("ARGDS", 1)


def test_a_word_without_u_among_rna_words_has_no_antisense_hits():
    text = "GGACAATGTCC"
    assert rc.scan(["UUUUAU", "GGACA"], text)["strand"].tolist() == ["+"]
    assert rc.scan(["TTTTAT", "GGACA"], text)["strand"].tolist() == ["+", "-"]


def test_a_dict_of_series_is_one_motif():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(9 * np.eye(4)[[2, 0, 3, 0]], columns=list("ACGT"))
    assert rc.scan(dict(frame), "CCGATACC")[["motif", "start"]].tolist() == [("GATA", 2)]
