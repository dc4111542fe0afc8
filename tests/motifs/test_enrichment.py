import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import randcore as rc
from randcore.cli import main
from randcore.motifs._enrichment import enrich
from randcore.reference.motifs import enrichment


def random_dna(rng, lengths, word="", share=0, at=None):
    texts = []
    for index, length in enumerate(lengths):
        text = rng.choice(np.frombuffer(b"ACGT", np.uint8), length).tobytes().decode()
        if index < share * len(lengths):
            start = rng.integers(length - len(word) + 1) if at is None else at
            text = text[:start] + word + text[start + len(word) :]
        texts.append(text)
    return texts


def random_motifs(count, seed=1):
    rng = np.random.default_rng(seed)
    return [rc.Motif(50 * rng.dirichlet([0.25] * 4, 8), f"m{index}") for index in range(count)]


KNOWN = random_motifs(130)
WORD = "AGATAAGC"


def test_shares_and_p_values_are_as_in_plain_python(simd_target):
    rng = np.random.default_rng(2)
    motifs = [*KNOWN[:3], rc.Motif.from_consensus("WGATAAGN")]
    word = "".join("ACGT"[code] for code in motifs[0].counts.argmax(axis=1))
    peaks = random_dna(rng, [50] * 70, word, 0.4) + random_dna(rng, [50] * 30, WORD, 0.5)
    controls = random_dna(rng, [50] * 80)
    result = rc.motif_enrichment(motifs, peaks, controls)
    rows = {row[0]: row[1:4] for row in result.tolist()}
    for motif in motifs:
        assert rows[motif.name] == pytest.approx(enrichment(motif.counts.tolist(), peaks, controls))
    assert rows["m0"][2] < 1e-3


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_planted_word_comes_first_with_its_share(shuffled):
    rng = np.random.default_rng(3)
    peaks, controls = random_dna(rng, [100] * 300, WORD, 0.3), random_dna(rng, [100] * 300)
    result = rc.motif_enrichment([*KNOWN, WORD], peaks, None if shuffled else controls, rng=1)
    best = result[0]
    assert (best["motif"], best["q_value"] < 1e-15) == (WORD, True)
    assert (best["share"], best["control_share"]) == pytest.approx((0.3, 0), abs=0.02)
    assert (np.diff(result["p_value"]) >= 0).all()
    np.testing.assert_allclose(result["q_value"], stats.false_discovery_control(result["p_value"]))


@pytest.mark.parametrize(
    "controls",
    [
        lambda rng: random_dna(rng, [100] * 600),
        lambda rng: random_dna(rng, [50] * 600),
        lambda rng: random_dna(rng, rng.integers(10, 150, 600)),
        lambda rng: random_dna(rng, [60_000]),
        lambda rng: [text[:50] + "N" * 50 for text in random_dna(rng, [100] * 600)],
        lambda rng: ["N".join(random_dna(rng, [10] * 10)) for _ in range(600)],
        lambda rng: None,
    ],
    ids=["equal", "shorter", "uneven", "one long", "masked", "broken up", "shuffled"],
)
def test_random_sequences_have_no_enriched_motif_whatever_the_lengths(controls):
    rng = np.random.default_rng(4)
    result = rc.motif_enrichment(KNOWN, random_dna(rng, [100] * 600), controls(rng), rng=1)
    assert result["q_value"].min() > 0.05
    assert result["share"].mean() < 1.3 * result["control_share"].mean()


@pytest.mark.parametrize("broken", ["sequences", "control"])
def test_missing_letters_in_one_set_enrich_no_motif_of_any_width(broken):
    rng = np.random.default_rng(12)
    motifs = [rc.Motif(50 * rng.dirichlet([0.25] * 4, w)) for w in rng.choice([6, 10, 16], 40)]
    sets = {"sequences": random_dna(rng, [100] * 900), "control": random_dna(rng, [100] * 900)}
    sets[broken] = ["N".join(random_dna(rng, [20] * 5)) for _ in range(900)]
    result = rc.motif_enrichment(motifs, **sets)
    assert result["q_value"].min() > 0.05


def test_each_motif_keeps_its_own_row_when_widths_are_tested_apart():
    words = {"CTGCATTAGCAC": 0.2, "GGATCACT": 0.6, "ACCGTTAGTC": 0.4, "TTCGAGCA": 0.8}
    peaks = [
        "N".join(word if index < 100 * share else "A" * 12 for word, share in words.items())
        for index in range(100)
    ]
    result = rc.motif_enrichment(list(words), peaks, ["AC" * 40] * 100)
    assert dict(result[["motif", "share"]].tolist()) == words


def test_a_control_of_another_composition_is_pointed_out():
    [note] = rc.motif_enrichment("GGCC", ["GGCCGGCCAT"] * 9, ["GGCCAATTAT"] * 9).notes
    assert "80% G+C and the controls 40%, which alone makes motifs rich in G and C" in note


def test_sites_at_every_position_make_a_flat_histogram():
    peaks = ["C" * start + WORD + "C" * (19 - start) for start in range(20)]
    _, [profile] = enrich(WORD, peaks, ["C" * 27] * 20, None, True, None, False, 1)
    np.testing.assert_allclose(profile, 20 / 15)


def test_a_long_control_is_cut_into_pieces_and_trimming_is_reported():
    rng = np.random.default_rng(5)
    peaks = random_dna(rng, [100] * 50)
    assert rc.motif_enrichment(WORD, peaks, random_dna(rng, [4000])).n_controls == (4000 - 7) // (
        100 - 7
    )
    [note] = rc.motif_enrichment(WORD, peaks, random_dna(rng, [60] * 50)).notes
    assert "lost 40% of their letters" in note


def test_the_central_test_tells_the_centre_from_anywhere_and_from_an_end():
    rng = np.random.default_rng(6)
    sets = [random_dna(rng, [100] * 40, WORD, 1, at) for at in (46, None, 0)]
    centre, anywhere, end = (
        rc.motif_enrichment(WORD, x, rng=1)[0]["central_p_value"] for x in sets
    )
    # Each site falls short of the mean distance by 1/2, which has the variance 1/12.
    assert np.log(centre) == pytest.approx(stats.norm.logsf(np.sqrt(40 * 3)), rel=1e-3)
    assert (anywhere > 0.01, end > 0.999) == (True, True)


def test_central_p_values_are_uniform_for_masked_flanks():
    rng = np.random.default_rng(7)
    masked = ["ACG" + "N" * 40 + text + "N" * 40 + "ACG" for text in random_dna(rng, [60] * 1000)]
    p_values = rc.motif_enrichment(random_motifs(400), masked, masked)["central_p_value"]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_rna_and_one_strand_miss_the_antisense():
    peaks = random_dna(np.random.default_rng(8), [60] * 60, "TATTTACA", 1)
    for motif, options, share in [
        ("TGTAAATA", {}, 1),
        ("TGTAAATA", {"both_strands": False}, 0),
        ("UGUAAAUA", {}, 0),
    ]:
        result = rc.motif_enrichment(motif, peaks, rng=1, **options)
        assert (result[0]["share"] > 0.5, result[0]["q_value"] < 1e-6) == (share, share)


def test_the_seed_and_not_the_workers_decides_the_result():
    peaks = random_dna(np.random.default_rng(9), [80] * 100)
    first, again, other = (
        rc.motif_enrichment(KNOWN, iter(peaks), rng=seed, workers=workers).tolist()
        for seed, workers in ((1, 1), (1, 3), (2, 1))
    )
    assert first == again != other


def test_the_result_prints_plots_and_pickles():
    peaks = random_dna(np.random.default_rng(10), [60] * 50, WORD, 0.5)
    result = pickle.loads(pickle.dumps(rc.motif_enrichment(WORD, [*peaks, "NN"], rng=1)))
    assert str(result).startswith("1 of 1 motif enriched at 5% FDR, in 50 sequences against 1,000")
    assert "Left out 1 sequence" in result.notes[0]
    assert result.plot().patches[0].get_width() == 50
    assert result.to_frame()["share"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("sequences", "control", "message"),
    [
        (["ACGT"] * 5, None, "sequences has no 8 known letters"),
        (["ACGT" * 9], ["ACG"], "control has no 8 known letters"),
        (["ACGT" * 9], ["NNNN"], "control has no 8 known letters"),
        (["ACGT" * 9], [], "control is empty"),
        (["ACGT" * 9], ["MKVLEEFPQWLLIK"], "control sequences are protein"),
        ("peaks.fa", None, "file name"),
    ],
)
def test_bad_input_is_named(sequences, control, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.motif_enrichment(WORD, sequences, control)


def test_the_command_takes_regions_and_a_control(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    texts = random_dna(np.random.default_rng(11), [50] * 80, WORD, 0.5, 21)
    Path("genome.fa").write_text(">chr1\n" + "".join(texts) + "\n")
    for name, rows in (("peaks.bed", range(40)), ("others.bed", range(40, 80))):
        Path(name).write_text("".join(f"chr1\t{50 * i}\t{50 * i + 50}\n" for i in rows))
    rc.write_motifs([*KNOWN[:5], WORD], "known.meme")
    command = "enrich known.meme peaks.bed --control others.bed --genome genome.fa --plot bars.png"
    assert main(command.split()) == 0
    output, messages = capsys.readouterr()
    assert output.splitlines()[1].split("\t")[:3] == [WORD, "1", "0"]
    assert "in 40 sequences against 40 controls" in messages
    assert Path("bars.png").read_bytes().startswith(b"\x89PNG")


def test_real_peaks_name_their_factor_and_their_halves_do_not_differ(public_data):
    known = rc.read_motifs(public_data / "matrices" / "jaspar2024_vertebrates.jaspar.gz")
    peaks = rc.read_fasta(public_data / "peaks" / "kb_CEBPB_SydhK562CebpbIggrab.fa.gz")
    best = rc.motif_enrichment(known, peaks, rng=1)[0]
    assert (best["description"][:4], best["central_p_value"] < 1e-50) == ("CEBP", True)
    assert rc.motif_enrichment(known, peaks[::2], peaks[1::2])["q_value"].min() > 0.05
