"""The layouts of public collections, with invented numbers."""

import io
import random
import warnings

import numpy as np
import pytest

import randcore as rc
from randcore.motifs._formats import canonical

COUNTS = np.array([[1, 1, 17, 1], [20, 0, 0, 0], [0, 2, 2, 16], [1, 0, 0, 19], [2, 16, 2, 0]])
SHARES = COUNTS / 20


def rows(layout, matrix=SHARES):
    cells = ["\t".join(f"{value:g}" for value in row) for row in matrix]
    pairs = enumerate(zip(cells, "GATTC", strict=False))
    return "".join(layout.format(i=i + 1, j=i, cells=c, code=code) + "\n" for i, (c, code) in pairs)


def meme(preamble, matrix=SHARES, opening="letter-probability matrix: w= 5"):
    return f"MEME version 5\n{preamble}\nMOTIF NAME\n{opening}\n{rows('{cells}', matrix)}"


def read(text):
    return rc.read_motifs(io.BytesIO(text.encode()))


BARE = rows("{cells}")
BY_LETTER = "".join(map("{}:\t{}\n".format, "ACGT", rows("{cells}", SHARES.T).splitlines()))
TRANSFAC = "P0\tA\tC\tG\tT\n" + rows("{i:02}\t{cells}\t{code}", COUNTS)
CIS_BP = "TF\tT1\nTF Name\tFoo\nGene\tG1\nMotif\tNAME\nFamily\tbZIP\nSpecies\tHomo_sapiens\n"
CIS_BP += "Pos\tA\tC\tG\tT\n"
RECORDS = {
    "ENCODE": ">NAME a factor\n" + rows("{code} {cells}"),
    "CIS-BP": CIS_BP + rows("{i}\t{cells}") + "\n\n",
    "UniPROBE": f"NAME\n{BY_LETTER}\n",
    "UniPROBE, with a score": f"Gene:  NAME  Motif:  GA.TC  Enrichment Score:  0.49\n{BY_LETTER}",
    "STAMP": "DE\tNAME\tunknown\n" + rows("{j}\t{cells}\tX", COUNTS) + "XX\n",
    "mCross": f"ID\tNAME\n{TRANSFAC}XX\nXL\n00\t7\n01\t2\nXX\n//\n",
    "RSAT": "AC  NAME\nXX\nDE  gattc\nP0 a c g t\n"
    + rows("{i} {cells}", COUNTS)
    + "XX\nCC  x\n//\n",
    "SwissRegulon": "//\nNA NAME\nP0 A C G T cons inf\n" + rows("{i:02} {cells} A 1.2") + "//\n",
    "HOMER, whole threshold": f">GATTC\tNAME\t7\n{BARE}",
    "remarks": f"NAME\t['a', 'b']\n>NAME\n{BARE}",
    "MEME, two files": meme("ALPHABET= ACGT"),
}
LETTERS = "".join(f'<letter id="{x}" symbol="{x}"/>' for x in "ACGT")
ALPHABET = f'<alphabet>{LETTERS}<letter id="N" symbol="N" equals="ACGT"/></alphabet>'


def values(row):
    cells = map('<value letter_id="{}">{}</value>\n'.format, "ACGT", row)
    return f"<alphabet_array>{''.join(cells)}</alphabet_array>"


BACKGROUND = f"<background_frequencies>{values([0.3, 0.2, 0.2, 0.3])}</background_frequencies>"
MEME_XML = (
    f"<?xml version='1.0'?>\n<MEME><training_set>{ALPHABET}</training_set>{BACKGROUND}<motifs>\n"
    '<motif id="motif_1" name="NAME" alt="MEME-1" width="5" sites="40" llr="91">'
    f"<scores><alphabet_matrix>{values([-9] * 4)}</alphabet_matrix></scores><probabilities>"
    f"<alphabet_matrix>{''.join(map(values, SHARES))}</alphabet_matrix></probabilities>"
    "</motif></motifs></MEME>\n"
)
STREME_XML = (
    f"<STREME><model>{ALPHABET}{BACKGROUND}</model><motifs>\n"
    '<motif id="NAME" width="5" train_pos_count="36" test_pos_count="4" test_pvalue="1e-9">\n'
    + "".join('<pos A="{}" C="{}" G="{}" T="{}"/>\n'.format(*row) for row in SHARES)
    + "</motif></motifs></STREME>\n"
)
LOG_ODDS = np.log2((SHARES + 1e-6) / [0.3, 0.2, 0.2, 0.3])
FREQUENCIES = "Background letter frequencies\nA 0.3 C 0.2 G 0.2 T 0.3"
BLOCK = 'ALPHABET "Structure"\nS "Sheet # 1" 00FF00\nH ~ E # a pair\nL\nX = EHLS\nEND ALPHABET'


@pytest.mark.parametrize("kind", RECORDS)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_collection_gives_every_motif_by_name(kind, end):
    text = "".join(RECORDS[kind].replace("NAME", name) for name in ("one", "x", "three"))
    motifs = rc.read_motifs(io.StringIO(text.replace("\n", end), newline=""))
    assert [motif.name for motif in motifs] == ["one", "x", "three"]
    assert all(motif.counts.tolist() == COUNTS.tolist() for motif in motifs)


@pytest.mark.parametrize("text", [MEME_XML, STREME_XML])
def test_xml_gives_the_counts_and_background(text):
    (motif,) = read(text)
    assert (motif.name, motif.counts.tolist()) == ("NAME", (2 * COUNTS).tolist())
    assert motif.background == pytest.approx([0.3, 0.2, 0.2, 0.3])
    assert (motif.log_likelihood_ratio, motif.p_value) in [(91, None), (None, 1e-9)]
    for end in range(1, len(text) - 1, 7):
        with pytest.raises(ValueError, match="truncated"):
            read(text[:end])


@pytest.mark.parametrize("scores", [(100 * LOG_ODDS).round(), LOG_ODDS], ids=["hundredths", "bits"])
def test_log_odds_give_back_the_probabilities(scores):
    (motif,) = read(meme(FREQUENCIES, scores, "log-odds matrix: alength= 4 w= 5"))
    np.testing.assert_allclose(motif.probabilities, SHARES, atol=0.002)


@pytest.mark.parametrize(
    "text",
    [
        meme("ALPHABET= ACGU"),
        meme(FREQUENCIES.replace("T", "U")),
        meme('ALPHABET "RNA" RNA-LIKE\nU "Uracil"\nG\nC\nA\nT = U\nEND ALPHABET'),
        BY_LETTER.replace("T", "U"),
        f">GAUUC\tname\t5.5\n{BARE}",
        STREME_XML.replace('"T"', '"U"').replace(" T=", " U="),
    ],
)
@pytest.mark.parametrize("format", ["meme", "jaspar"])
def test_rna_stays_rna_through_files_and_scans(text, format):
    rc.write_motifs(read(text), file := io.StringIO(), format)
    (motif,) = read(file.getvalue())
    assert (motif.alphabet, motif.consensus) == ("rna", "GAUUC")
    assert "strands" not in file.getvalue()
    assert rc.scan(motif, "CCGATTCAAGAATCC")[["start", "strand"]].tolist() == [(2, "+")]


def test_an_alphabet_block_names_the_columns_in_memes_order():
    (motif,) = read(meme(BLOCK))
    assert (motif.letters, motif.consensus) == ("EHLS", "LESSH")
    other = rc.Motif(COUNTS, alphabet="m1CA", background=[1, 2, 3, 4])
    rc.write_motifs(other, file := io.StringIO())
    (back,) = read(file.getvalue())
    assert (back.letters, back.consensus) == ("ACm1", other.consensus)
    assert back.background == pytest.approx([0.4, 0.3, 0.1, 0.2])


def test_joined_meme_files_keep_their_own_alphabets():
    motifs = read(meme("ALPHABET= ACGT") + meme("ALPHABET= ACGU") + meme(BLOCK))
    assert [motif.consensus for motif in motifs] == ["GATTC", "GAUUC", "LESSH"]


def test_a_homer_name_may_have_spaces():
    assert read(f">GATTC\tmy factor (K562)\t8\t-20\n{BARE}")[0].name == "my factor (K562)"


def test_a_square_matrix_runs_the_way_of_its_neighbours():
    cycle = ">square\n0 9 0 0\n0 0 9 0\n0 0 0 9\n9 0 0 0\n"
    assert read(f">down\n{BARE}{cycle}")[1].consensus == "CGTA"
    assert read(f">across\n{rows('{cells}', COUNTS.T)}{cycle}")[1].consensus == "TACG"


def test_a_row_in_percent_or_of_equal_values_is_scaled():
    (motif,) = read(f">m\n{BARE}50 0 50 0\n0.2 0.2 0.2 0.2\n")
    assert motif.counts[-2:].tolist() == [[10, 0, 10, 0], [5, 5, 5, 5]]


@pytest.mark.parametrize(
    ("good", "odd", "cause"),
    [
        (f">good\n{BARE}", ">odd\n" + BARE.replace("0.95", "7.95"), "sum to 8"),
        (f">good\n{BARE}", f">odd\n{BARE}nan nan nan nan\n", "'nan' is not a number"),
        (f"ID good\n{TRANSFAC}//\n", f"ID odd\n{TRANSFAC}06 0 0 0 0 n\n//\n", "is zero"),
        (RECORDS["CIS-BP"], CIS_BP.replace("NAME", "odd") + "\n\n", "no matrix"),
        (meme(""), meme("", 2 * SHARES).replace("NAME", "odd"), "sum to 2"),
        (f"good\n{BY_LETTER}", "odd\n" + BY_LETTER.replace("0.85", "-0.85"), "negative"),
    ],
)
def test_an_odd_motif_is_left_out_and_named(good, odd, cause):
    for text in (odd + good + good, good + odd + good, good + good + odd):
        with pytest.warns(UserWarning, match=f"left out 1 motif .*'odd' \\(line \\d+: .*{cause}"):
            assert [motif.consensus for motif in read(text)] == ["GATTC"] * 2


@pytest.mark.parametrize("kind", RECORDS)
def test_a_collection_cut_within_its_last_motif_is_refused_and_not_shortened(kind):
    record = RECORDS[kind]
    for end in range(len(record)):
        try:
            motifs = read(record + record[:end])  # A warning would fail the test.
        except ValueError:
            continue
        # Only where the format has no width or closing line can a cut between rows go unseen.
        last = motifs[-1].probabilities
        assert len(last) == 5 or kind in ("ENCODE", "CIS-BP", "remarks"), record[:end]
        np.testing.assert_allclose(last, SHARES[: len(last)], atol=0.051)


def test_written_identifiers_are_distinct():
    motifs = [rc.Motif(COUNTS, name) for name in ("a b", "a_b", "c", "c")]
    for format in ("meme", "jaspar"):
        rc.write_motifs(motifs, file := io.StringIO(), format)
        assert [motif.name for motif in read(file.getvalue())] == ["a_b", "a_b#2", "c", "c#2"]


def test_a_web_page_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match=r"web page; read the meme\.xml"):
        read("<!DOCTYPE HTML>\n<html><br></html>")


JASPAR = ">M1 first\nA [10 0 2]\nC [0 20 2]\nG [5 0 14]\nT [5 0 2]\n"
MINIMAL = meme(
    f"ALPHABET= ACGT\n{FREQUENCIES}", opening="letter-probability matrix: alength= 4 w= 5"
)
MINIMAL += "URL x\n\nMOTIF b c d\nletter-probability matrix: alength= 4 w= 1 nsites= 3 E= 0\n"
MINIMAL += "0.333333 0.666667 0 0\n"
SCRAPS = [*'\n\t ,;"<>#[]~=-.:0\0\xb2\u0663', "1e999", "9" * 25, "nan", "//", "XX", "DE ", "U", ""]


@pytest.mark.parametrize(
    "text",
    [
        *(2 * record for record in (*RECORDS.values(), JASPAR)),
        MINIMAL,
        MEME_XML,
        STREME_XML,
        meme(BLOCK),
        meme(FREQUENCIES, 100 * LOG_ODDS, "log-odds matrix:"),
    ],
    ids=[*RECORDS, "JASPAR", "minimal", "meme.xml", "streme.xml", "alphabet", "log odds"],
)
def test_a_damaged_file_is_read_soundly_or_refused_by_name(text):
    rng, messages = random.Random(1), []
    for _ in range(250):
        damaged = text
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randrange(len(damaged) + 1), rng.randrange(len(text))
            scrap = rng.choice([rng.choice(SCRAPS), rng.choice(SCRAPS), text[other : other + 20]])
            damaged = damaged[:at] + scrap + damaged[at + rng.choice([0, 1, 1, 3, 12, 999]) :]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*left out")
            try:
                motifs = read(damaged)
            except ValueError as error:
                messages.append(str(error))
                continue
        for motif in motifs:
            assert np.allclose(motif.probabilities.sum(axis=1), 1), damaged
            assert len(motif.consensus) == motif.width > 0, damaged
            assert (motif.counts >= 0).all(), damaged
    assert 0 < len(messages) < 250
    assert [message for message in messages if not message.startswith("the input")] == []


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize(
    "text",
    [2 * JASPAR, MINIMAL, 2 * f"ID  a\nXX\nNA  b\n{TRANSFAC}XX\n//\n"],
    ids=["JASPAR", "MEME", "TRANSFAC"],
)
def test_reading_a_whole_file_at_once_agrees_with_reading_it_by_line(text):
    def facts(motifs):
        return [(m.name, m.description, m.counts.tolist(), str(m.background)) for m in motifs]

    accepted = 0
    for at in range(len(text) + 1):
        for scrap in ("", "0", "7", ".", " ", "\n", ",", "x"):
            changed = text[:at] + scrap + text[at + 1 :]
            if motifs := canonical.read(changed, None):
                accepted += 1
                assert facts(motifs) == facts(read("# A comment.\n" + changed)), changed
    assert accepted > 100
