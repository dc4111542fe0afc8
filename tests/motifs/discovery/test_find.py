import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import randcore as rc
from randcore.reference import motifs as reference
from randcore.sequences import PROTEIN

WORD = "GATTCAGCCT"


def find(sequences, **options):
    return rc.find_motifs(sequences, **{"rng": 1, "n_shuffles": 0, **options})[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_lectures_promoters_share_the_pho4_site(promoters, seed):
    [motif] = rc.find_motifs(rc.read_fasta(promoters), rng=seed)
    spans = {site["sequence"]: range(site["start"], site["end"]) for site in motif.sites}
    assert "CACGTG" in motif.consensus
    assert spans.keys() == {"YAR071W", "YBR093C", "YBR296C"}
    assert (317 in spans["YAR071W"], 347 in spans["YBR093C"], 274 in spans["YBR296C"]) == (
        True,
    ) * 3
    assert motif.p_value > 1e-3


@pytest.mark.parametrize("method", ["auto", "em", "gibbs"])
@pytest.mark.parametrize("model", ["oops", "zoops", "anr"])
def test_every_model_and_method_finds_the_planted_sites(make, model, method):
    sequences, starts = make.plant(make.random(25, 150), WORD, changes=1)
    motif = find(sequences, model=model, method=method)
    assert motif.consensus == WORD
    found = set(motif.sites[["sequence", "start"]].tolist())
    planted = {(f"sequence_{index}", start) for index, start in enumerate(starts)}
    assert len(found & planted) >= 0.85 * len(found | planted)


def test_reverse_sites_are_in_forward_coordinates(make, simd_target):
    sequences, starts = make.plant(make.random(15, 100), WORD)
    sequences[:5] = map(make.reverse, sequences[:5])
    sites = find(sequences, width=10).sites
    assert sites["strand"].tolist() == ["-"] * 5 + ["+"] * 10
    assert sites["start"].tolist() == [90 - start for start in starts[:5]] + starts[5:]
    assert (sites["end"] - sites["start"] == 10).all()
    assert find(sequences, width=10, both_strands=False).sites["start"].tolist() == starts[5:]


def test_the_models_differ_in_how_many_sites_a_sequence_holds(make):
    once, _ = make.plant(make.random(12, 100), WORD, within=(0, 50))
    twice, _ = make.plant(once, WORD, within=(50, 100))
    sequences = twice + make.random(6, 30)
    counts = {
        model: find(sequences, width=10, model=model).n_sites for model in ("oops", "zoops", "anr")
    }
    assert counts == {"oops": 18, "zoops": 12, "anr": 24}


@pytest.mark.parametrize("width", [7, 10, 13, (8, 14)])
def test_counts_and_scores_are_those_of_the_sites(make, width):
    sequences, _ = make.plant(make.random(40, 400), WORD, changes=1)
    sequences[::3] = map(make.reverse, sequences[::3])
    named = {f"gene{index}": text for index, text in enumerate(sequences)}
    motif = find(named, width=width, discount_repeats=False)
    words = [
        named[name][start:end] if strand == "+" else make.reverse(named[name][start:end])
        for name, start, end, strand, _ in motif.sites.tolist()
    ]
    assert motif.width == (width if isinstance(width, int) else 10)
    assert (motif.counts == rc.Motif.from_sites(words).counts).all()
    assert motif.sites["score"].sum() * np.log(2) == pytest.approx(motif.log_likelihood_ratio)
    bits = len(words) * motif.information_content.sum()
    assert motif.sites["score"].sum() == pytest.approx(bits, rel=0.03)


def test_a_frame_wider_than_the_motif_is_centred_on_it(make):
    sequences, starts = make.plant(make.random(20, 100), WORD, within=(5, 95))
    assert (find(sequences, width=14).sites["start"] + 2).tolist() == starts


@pytest.mark.parametrize("method", ["em", "gibbs"])
def test_protein(make, simd_target, method):
    sequences, starts = make.plant(make.random(8, 120, PROTEIN.letters), "WHKYCDMFER")
    motif = find(sequences, method=method)
    assert (motif.alphabet, motif.consensus) == ("protein", "WHKYCDMFER")
    assert motif.sites["start"].tolist() == starts


def test_any_alphabet(make):
    sequences, _ = make.plant(make.random(10, 50, "0123456789"), "31415926")
    assert find(sequences).consensus == "31415926"


def test_a_spaced_palindrome_with_few_sites(make):
    sequences = make.random(12, 300)
    for index, spacer in enumerate(make.random(12, 11)):
        [sequences[index]], _ = make.plant([sequences[index]], f"TCGG{spacer}CCGA")
    consensus = find(sequences).consensus
    assert (consensus[:4], len(consensus), consensus[-4:]) == ("TCGG", 19, "CCGA")


def test_several_motifs_come_in_turn_and_never_twice(make):
    sequences = make.random(30, 300)
    for word, within in ((WORD, (0, 100)), (WORD, (100, 200)), ("CGTAACTG", (200, 300))):
        sequences, _ = make.plant(sequences, word, within=within)
    motifs = rc.find_motifs(sequences, n_motifs=3, rng=1)
    assert [motif.name for motif in motifs] == ["motif_1", "motif_2", "motif_3"]
    assert [motif.consensus for motif in motifs[:2]] == [WORD, "CGTAACTG"]
    assert motifs[1].p_value < 1e-6 < 0.01 < motifs[2].p_value


def test_fewer_motifs_come_back_when_nothing_is_left():
    assert len(rc.find_motifs([WORD] * 6, width=10, n_motifs=3, rng=1)) == 1


@pytest.mark.parametrize("repeat", ["A" * 10, "A" * 25, "CA" * 8, "CAG" * 6, "TTAGGG" * 4])
def test_a_simple_repeat_does_not_hide_a_weaker_motif(make, repeat):
    sequences, _ = make.plant(make.random(30, 200), repeat, within=(0, 100))
    sequences[:18], _ = make.plant(sequences[:18], "TGACGCAT", within=(100, 200))
    assert "TGACGCAT" in find(sequences).consensus


def test_a_repeat_can_be_asked_for(make):
    sequences, _ = make.plant(make.random(30, 200), "CAG" * 4)
    assert "CAGCAGCAG" in find(sequences, discount_repeats=False).consensus


def test_a_control_explains_away_what_it_shares(make):
    def common(count):
        sequences, _ = make.plant(make.random(count, 60), "GCGATC", within=(0, 30))
        return sequences

    sequences = common(60)
    sequences[:20], _ = make.plant(sequences[:20], "TTAGGCA", within=(30, 60))
    assert find(sequences).consensus == "GCGATC"
    assert find(sequences, control=common(200)).consensus == "TTAGGCA"


def test_the_15_4_problem(make, simd_target):
    solved = 0
    for word in make.random(5, 15):
        sequences, _ = make.plant(make.random(20, 600), word, changes=4)
        counts = find(sequences, width=15).counts
        solved += "".join("ACGT"[code] for code in counts.argmax(1)) in (word, make.reverse(word))
    assert solved >= 3


def test_a_short_word_in_a_small_share_of_many_sequences(make):
    sequences = make.random(2000, 150)
    sequences[:180], _ = make.plant(sequences[:180], "GATAGC")
    assert find(sequences, method="em").consensus == "GATAGC"


def test_sites_are_called_even_if_most_matches_are_chance(make):
    sequences, starts = make.plant(make.random(250, 700), "GATAC")
    motif = find(sequences, width=5, model="anr")
    found = set(motif.sites[["sequence", "start"]].tolist())
    assert motif.consensus == "GATAC"
    assert sum((f"sequence_{i}", start) in found for i, start in enumerate(starts)) > 200


def test_a_long_word_in_few_long_sequences(make):
    [word] = make.random(1, 18)
    sequences, _ = make.plant(make.random(8, 30_000), word)
    assert find(sequences).consensus == word


def test_duplicated_sequences_add_no_evidence(make):
    motif = find(make.random(10, 200) * 3, n_shuffles=19)
    assert motif.p_value > 0.05
    assert "4,000 letters copy" in str(motif)


@pytest.mark.parametrize(("letters", "length"), [("ACGT", 24), (PROTEIN.letters, 12)])
def test_duplicated_reads_and_peptides_add_no_evidence(make, letters, length):
    reads = make.random(30, length, letters)
    again = [make.reverse(read) if letters == "ACGT" else read for read in reads[:3]]
    motif = find(reads + again * 4, n_shuffles=19)
    assert motif.p_value > 0.05
    assert f"{12 * length} letters copy" in str(motif)


def test_many_duplicates_of_one_sequence_do_not_hide_a_motif(make):
    sequences, _ = make.plant(make.random(8, 200), WORD)
    motif = find(sequences + sequences[:1] * 20)
    assert (motif.consensus, motif.n_sites) == (WORD, 28)


def test_a_motif_does_not_grow_to_leave_out_short_sequences(make):
    sequences, _ = make.plant(make.random(15, 500), WORD)
    motif = find(sequences + make.random(200, 12))
    assert (motif.consensus, motif.notes) == (WORD, ())


def test_rna_has_no_second_strand(make):
    dna, starts = make.plant(make.random(15, 100), WORD)
    dna[:5] = map(make.reverse, dna[:5])
    rna = [text.replace("T", "U") for text in dna]
    for motif in (find(iter(rna)), find(dna, alphabet="rna")):
        assert motif.sites[["start", "strand"]].tolist() == [(at, "+") for at in starts[5:]]
        assert (motif.alphabet, motif.consensus) == ("rna", WORD.replace("T", "U"))
        assert "RNA" in str(motif)
    assert find(rna, alphabet="dna").n_sites == find(rna[:1] + dna[1:]).n_sites == 15


def test_a_long_stretch_that_most_sequences_share_is_a_motif(make):
    [stretch] = make.random(1, 60)
    assert find(make.plant(make.random(10, 300), stretch)[0]).consensus in stretch


@pytest.mark.parametrize("method", ["auto", "gibbs"])
def test_workers_never_change_the_result(promoters, method):
    def result(workers):
        options = {"n_motifs": 2, "method": method, "rng": 5, "n_shuffles": 9, "workers": workers}
        motifs = rc.find_motifs(rc.read_fasta(promoters), **options)
        return [(motif.sites.tolist(), motif.p_value) for motif in motifs]

    with ProcessPoolExecutor(1, get_context("spawn")) as processes:
        assert result(1) == result(2) == result(7) == result(processes)


@pytest.mark.parametrize("method", ["em", "gibbs"])
def test_threads_never_change_a_large_sets_result(make, method):
    sequences, _ = make.plant(make.random(420, 100), WORD, changes=1)
    one, two = (find(sequences, method=method, n_shuffles=1, workers=n) for n in (1, 2))
    assert (one.sites.tolist(), one.p_value) == (two.sites.tolist(), two.p_value)


def test_results_pickle(promoters):
    motif = find(rc.read_fasta(promoters), n_shuffles=3)
    assert str(pickle.loads(pickle.dumps(motif))) == str(motif)


def test_the_references_find_the_same_sites(make):
    sequences, starts = make.plant(make.random(10, 40), WORD, changes=1)
    chains = [reference.gibbs(sequences, 10, sweeps=20, seed=seed) for seed in range(10)]
    assert max(chains, key=lambda fit: fit.log_likelihood_ratio).starts == starts
    assert reference.em(sequences, "GATTCAGAAA").starts == starts
    assert find(sequences, width=10, model="oops").sites["start"].tolist() == starts


def test_sequences_without_room_are_left_out_and_named(make):
    sequences, _ = make.plant(make.random(8, 50), WORD)
    named = {"short": "ACGT", "unknown": "N" * 50, "empty": ""} | dict(
        zip("abcdefgh", sequences, strict=True)
    )
    motif = find(named, width=10, model="oops")
    assert "".join(motif.sites["sequence"]) == "abcdefgh"
    assert "Left out 3 of 11" in str(motif)
    assert "short, unknown, empty" in str(motif)


def test_records_with_one_name_all_count(make, tmp_path):
    sequences, _ = make.plant(make.random(8, 50), WORD)
    (tmp_path / "same.fa").write_text("".join(f">chr1\n{text}\n" for text in sequences))
    assert len(set(find(rc.read_fasta(tmp_path / "same.fa")).sites["sequence"])) == 8


def test_lower_case_is_masked_only_on_request(make):
    sequences, _ = make.plant(make.random(15, 100), WORD.lower(), within=(0, 50))
    sequences, _ = make.plant(sequences, "CGTAACTG", within=(50, 100))
    assert find(sequences).consensus == WORD
    assert find(sequences, mask_lowercase=True).consensus == "CGTAACTG"


def test_one_sequence_needs_the_any_number_model(make):
    genome = "".join(make.plant(make.random(15, 300), WORD)[0])
    with pytest.raises(ValueError, match=r"only one sequence.*'anr'"):
        find(genome)
    assert find(genome, model="anr").consensus == WORD


DNA_PAIR = ["ACGTTGCATGCCATGA", "TTGACCATGACGGTCA"]
PEPTIDE = "MKVLAWHHEDRPQYFSTNGIC"


@pytest.mark.parametrize(
    ("sequences", "options", "message"),
    [
        ([], {}, "empty"),
        (["ACG", "N" * 30, DNA_PAIR[0]], {}, "too few sequences remain: 2 of 3"),
        (DNA_PAIR, {"width": 17}, "no 17 letters in a row"),
        ([*DNA_PAIR, PEPTIDE], {}, "mixes DNA .* and protein"),
        (["A" * 50] * 5, {}, "no pattern"),
        (["xx" * 9] * 2, {"alphabet": "x"}, "needs two letters"),
        (DNA_PAIR, {"width": 1}, "width is 1"),
        (DNA_PAIR, {"width": 101}, "at most 100"),
        (DNA_PAIR, {"width": (9, 6)}, "narrowest must come first"),
        (DNA_PAIR, {"width": (6, 7, 8)}, "a number or a pair"),
        (DNA_PAIR, {"width": 6.5}, "must be an integer"),
        (DNA_PAIR, {"n_motifs": 0}, "n_motifs is 0"),
        (DNA_PAIR, {"n_shuffles": -1}, "n_shuffles is -1"),
        (DNA_PAIR, {"n_shuffles": 10**9}, "at most 100"),
        (DNA_PAIR, {"n_motifs": 10**9}, "at most 1"),
        (DNA_PAIR, {"width": range(6, 9)}, "a number or a pair"),
        ([PEPTIDE] * 5, {}, "no pattern .* duplicates"),
        (DNA_PAIR, {"model": "tcm"}, "'oops', 'zoops', 'anr'"),
        (DNA_PAIR, {"method": "meme"}, "'auto', 'em', 'gibbs'"),
        (DNA_PAIR, {"control": PEPTIDE}, "not in the alphabet 'dna'"),
        (DNA_PAIR, {"control": "NNNN"}, "control has only 0"),
        (DNA_PAIR, {"control": ["ACGT"] * 9}, "control has no 6 known letters"),
        ([PEPTIDE] * 3, {"control": DNA_PAIR}, "control has only 4 of the 20"),
    ],
)
def test_bad_input_is_named(sequences, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        find(sequences, **options)


def test_too_many_letters_are_refused(monkeypatch):
    monkeypatch.setattr("randcore.motifs._discovery._find.MAX_LETTERS", 20)
    with pytest.raises(ValueError, match="32 letters, but the limit is 20"):
        find(DNA_PAIR)


def test_odd_small_inputs_give_valid_sites_or_a_clear_error(make):
    rng, found = make.rng, 0
    for _ in range(400):
        letters = str(rng.choice(["ACGT", "ACGTN", "AC", "AAAAT", PROTEIN.letters + "X"]))
        sequences = [
            make.random(1, rng.randint(1, 70), letters)[0] for _ in range(rng.randint(1, 6))
        ]
        low = rng.randint(2, 18)
        options = {
            "width": (low, low + int(rng.choice([0, 0, 1, 40]))),
            "model": str(rng.choice(["oops", "zoops", "anr"])),
            "method": str(rng.choice(["auto", "gibbs"])),
            "alphabet": "protein" if "X" in letters else "dna",
        }
        try:
            motif = find(sequences, n_shuffles=1, **options)
        except ValueError as error:
            if str(error).startswith(("too few", "there is only one", "no pattern")):
                continue
            raise
        found += 1
        assert options["width"][0] <= motif.width <= options["width"][1]
        assert 0 < motif.p_value <= 1
        assert np.isfinite(motif.sites["score"]).all()
        for name, start, end, _, _ in motif.sites.tolist():
            assert 0 <= start < end <= len(sequences[int(name.split("_")[1])])
    assert found > 150


def test_chance_matches_do_not_vouch_for_themselves(make):
    extra = 0
    for word in make.random(30, 10):
        sequences, _ = make.plant(make.random(20, 200), word)
        extra += find(sequences + make.random(10, 200), width=10, method="em").n_sites - 20
    assert 0 <= extra <= 4
