import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import randcore as rc
from randcore.cli import main
from randcore.reference.motifs import compare


def random_motifs(seed, widths, letters="ACGT"):
    rng = np.random.default_rng(seed)
    matrices = [rng.dirichlet([0.3] * len(letters), width) for width in widths]
    return [rc.Motif(100 * m, f"m{i}", alphabet=letters) for i, m in enumerate(matrices)]


KNOWN = random_motifs(1, [6, 7, 8, 9, 10, 12, 15, 21] * 25)


@pytest.fixture(scope="module", params=["ACGT both", "ACGT one", "ABCDE one"])
def case(request):
    letters, strands = request.param.split()
    targets = random_motifs(2, [1, 3, 4, 4, 5, 7], letters)
    queries = random_motifs(3, [1, 5], letters)
    matrices = [target.probabilities.tolist() for target in targets]
    expected = [compare(q.probabilities.tolist(), matrices, strands == "both") for q in queries]
    return queries, targets, strands == "both", expected


def test_every_pair_is_as_in_plain_python(case, simd_target):
    queries, targets, both, expected = case
    result = rc.compare_motifs(queries, targets, max_q_value=1, both_strands=both)
    rows = np.sort(np.asarray(result), order=["query", "target"])
    matches = [match for row in expected for match in row]
    np.testing.assert_allclose(rows["p_value"], [match.p_value for match in matches], rtol=1e-9)
    wide = slice(len(targets), None)  # One column has ties.
    assert rows[["offset", "strand"]].tolist()[wide] == [match[:2] for match in matches][wide]


def test_a_piece_of_a_known_motif_is_placed_on_either_strand(simd_target):
    target = KNOWN[7]
    piece = rc.Motif(target.counts[3:11])
    overhanging = rc.Motif(np.vstack([np.ones((2, 4)), target.counts[:9]]))
    best = rc.compare_motifs([piece, piece.reverse_complement(), overhanging], KNOWN).best
    assert best[["target", "offset", "strand", "overlap"]].tolist() == [
        ("m7", 3, "+", 8),
        ("m7", 21 - 11, "-", 8),
        ("m7", -2, "+", 9),
    ]


def test_every_target_is_scored_wherever_it_lies_in_a_vector(simd_target):
    known = random_motifs(4, [6] * 150 + [7] * 33 + [9])
    best = rc.compare_motifs(known, known).best
    assert (best["query"] == best["target"]).all()
    assert not best["offset"].any()


def test_unrelated_motifs_have_uniform_p_values():
    p_values = rc.compare_motifs(random_motifs(5, [10] * 60), KNOWN, max_q_value=1)["p_value"]
    assert (p_values <= 0.05).mean() == pytest.approx(0.05, abs=0.008)
    assert (p_values <= 0.005).mean() == pytest.approx(0.005, abs=0.002)


@pytest.mark.parametrize("limit", [0, 0.05, 0.5, 0.9])
def test_rows_are_the_discoveries_and_each_best_match(limit):
    queries = [*KNOWN[:3], *random_motifs(6, [9] * 6)]
    everything = rc.compare_motifs(queries, KNOWN, max_q_value=1)
    assert (np.diff(everything["p_value"]) >= 0).all()
    kept = everything["q_value"] <= limit
    for name in set(everything["query"]):
        rows = np.flatnonzero(everything["query"] == name)
        expected = stats.false_discovery_control(everything["p_value"][rows])
        np.testing.assert_allclose(everything["q_value"][rows], expected)
        kept[rows[0]] = True
    result = rc.compare_motifs(queries, KNOWN, max_q_value=limit)
    assert result.tolist() == everything[kept].tolist()


def test_rna_has_one_strand():
    known = {"sense": "NTGTAAATAN", "antisense": "TATTTACA"}
    result = rc.compare_motifs("UGUAAAUA", known, max_q_value=1)
    assert result[["target", "strand"]].tolist() == [("sense", "+"), ("antisense", "+")]


def test_workers_do_not_change_the_result():
    queries = KNOWN * 3
    alone = rc.compare_motifs(queries, KNOWN, workers=1).tolist()
    with ThreadPoolExecutor(2) as pool:
        assert rc.compare_motifs(queries, KNOWN, workers=pool).tolist() == alone


def test_the_result_prints_pickles_and_makes_a_frame():
    result = rc.compare_motifs({"<b>": KNOWN[3], "two": KNOWN[4]}, KNOWN[:20])
    again = pickle.loads(pickle.dumps(result))
    assert (again.tolist(), str(again)) == (result.tolist(), str(result))
    assert "the best of each" in str(result)
    assert "fewer than 50" in result.notes[0]
    assert "<b>" not in result._repr_html_()
    assert " ".join(result.to_frame()).startswith("query target offset strand p_value q_value")


@pytest.mark.parametrize(
    ("found", "options", "message"),
    [
        (rc.Motif.from_sites(["WKLE"]), {}, "found has the alphabet protein, but known has dna"),
        ([], {}, "found is empty"),
        ("A" * 251, {}, "at most 250"),
        ("ACGT", {"max_q_value": 2}, "max_q_value is 2"),
        (5, {}, "found holds a int"),
    ],
)
def test_bad_input_is_named(found, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.compare_motifs(found, KNOWN, **options)


def test_the_command_writes_the_table(tmp_path, capsys):
    rc.write_motifs(KNOWN, known := tmp_path / "known.jaspar", "jaspar")
    rc.write_motifs(KNOWN[5].reverse_complement(), found := tmp_path / "found.meme")
    assert main(["compare", str(found), str(known), "--best"]) == 0
    header, row = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert (header[:2], row[:4]) == (["query", "target"], ["m5", "m5", "0", "-"])


def test_older_jaspar_motifs_are_named_by_their_newer_versions(public_data):
    old = rc.read_motifs(public_data / "matrices" / "jaspar2016_vertebrates_100.jaspar")
    new = rc.read_motifs(public_data / "matrices" / "jaspar2024_vertebrates.jaspar.gz")
    best = dict(rc.compare_motifs(old, new).best[["query", "description"]].tolist())
    names = {motif.description: motif.name for motif in old}
    for factor in ("CTCF", "REST", "SRF", "TP53"):
        assert best[names[factor]].upper() == factor
