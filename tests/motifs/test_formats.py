import io
import re

import numpy as np
import pytest
from Bio import motifs as bio_motifs

import randcore as rc

COUNTS = [[10, 0, 5, 5], [0, 20, 0, 0], [2, 2, 14, 2], [1, 0, 0, 19], [4, 12, 4, 0]]
PROBABILITIES = """\
0.50 0.00 0.25 0.25
0.00 1.00 0.00 0.00
0.10 0.10 0.70 0.10
0.05 0.00 0.00 0.95
0.20 0.60 0.20 0.00
"""
PFM = "10 0 2 1 4\n0 20 2 0 12\n5 0 14 0 4\n5 0 2 19 0\n"
MEME = f"""\
MEME version 4
ALPHABET= ACGT
Background letter frequencies
A 0.3 C 0.2
G 0.2 T 0.3
MOTIF M1 first
letter-probability matrix: alength= 4 w= 5 nsites= 20 E= 1e-3
{PROBABILITIES}"""
FULL_MEME = f"""\
MEME version 5.4.1 (Release date: today)
ALPHABET= ACGT
COMMAND LINE SUMMARY
MOTIF M1 first\twidth =   5  sites =  20  llr = 91  E-value = 1.0e-003
\tMotif M1 first position-specific scoring matrix
log-odds matrix: alength= 4 w= 5 n= 100
 100 -900 0 0
\tMotif M1 first position-specific probability matrix
letter-probability matrix: alength= 4 w= 5 nsites= 20 E= 1.0e-003
{PROBABILITIES}--------
Stopped because requested number of motifs (1) found.
"""
JASPAR = ">M1 first\nA [10 0 2 1 4]\nC [0 20 2 0 12]\nG [5 0 14 0 4]\nT [5 0 2 19 0]\n"
TRANSFAC = """\
AC  M1
ID  first
P0  A  C  G  T
01 10  0  5  5  N
02  0 20  0  0  C
03  2  2 14  2  G
04  1  0  0 19  T
05  4 12  4  0  C
XX
//
"""
HOMER = f">ACGTC\tM1\t6.1\t-20.5\t0\tT:1.0(5%)\n{PROBABILITIES}"
FILES = {
    "meme": MEME,
    "full meme": FULL_MEME,
    "jaspar": JASPAR,
    "pfm": PFM,
    "transfac": TRANSFAC,
    "homer": HOMER,
}


def read(text, format=None):
    return rc.read_motifs(io.BytesIO(text.encode()), format)


def written(motifs, format):
    file = io.StringIO()
    rc.write_motifs(motifs, file, format)
    return file.getvalue()


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \n\n  ").rstrip(),
        lambda text: text.replace(" ", "\t"),
        lambda text: "Motifs of 3 May 2020\n# a comment\n" + text,
    ],
    ids=["clean", "windows", "spaced", "tabs", "title"],
)
def test_every_format_gives_the_same_counts(kind, saved):
    for format in (None, kind.split()[-1]):
        (motif,) = read(saved(FILES[kind]), format)
        assert motif.counts.tolist() == COUNTS
        assert motif.name == ("DCGTC" if kind == "pfm" else "M1")


@pytest.mark.parametrize(
    "text",
    [
        PFM.replace(" ", ","),
        PFM.replace(" ", ";"),
        ">M1\n" + PFM,
        JASPAR.lower(),
        "U: 5 0 2 19 0\nG: 5 0 14 0 4\nC: 0 20 2 0 12\nA: 10 0 2 1 4",
        PROBABILITIES,
        "A C G T\n" + PROBABILITIES,
        "Pos,T,G,C,A\n"
        + "".join(f"{n},{t},{g},{c},{a}\n" for n, (a, c, g, t) in enumerate(COUNTS)),
        "A C G T\n" + "".join(f"{n} {a} {c} {g} {t}\n" for n, (a, c, g, t) in enumerate(COUNTS)),
        "A C G T note\n" + PROBABILITIES.replace("\n", " fine\n"),
        ",1,2,3,4,5\nA,10,0,2,1,4\nC,0,20,2,0,12\nG,5,0,14,0,4\nT,5,0,2,19,0",
        MEME.lower(),
        MEME.replace(" alength= 4 w= 5 nsites= 20 E= 1e-3", ""),
        TRANSFAC.replace("P0", "PO"),
    ],
)
def test_dialects_give_the_same_counts(text):
    assert [motif.counts.tolist() for motif in read(text)] == [COUNTS]


@pytest.mark.parametrize("kind", sorted(FILES.keys() - {"pfm"}))
def test_joined_files_give_every_motif(kind):
    assert [motif.name for motif in read(FILES[kind] + FILES[kind].replace("M1", "M2"))] == [
        "M1",
        "M2",
    ]


def test_meme_files_give_the_background_and_likelihood():
    assert read(MEME)[0].background == pytest.approx([0.3, 0.2, 0.2, 0.3])
    (motif,) = read(FULL_MEME)
    assert (motif.description, motif.log_likelihood_ratio, motif.p_value) == ("first", 91, None)


def test_a_square_table_is_oriented_by_its_totals_or_refused():
    square = np.array(COUNTS[:4])
    for matrix in (square, square.T):
        text = "\n".join(" ".join(map(str, row)) for row in matrix)
        assert read(text)[0].counts.tolist() == square.tolist()
    cycle = "0 9 0 0\n0 0 9 0\n0 0 0 9\n9 0 0 0\n"
    with pytest.raises(ValueError, match=r"line 1: .* letters or positions"):
        read(cycle)
    assert [read(cycle, format)[0].consensus for format in ("pfm", "homer")] == ["TACG", "CGTA"]


@pytest.mark.parametrize("kind", FILES)
def test_a_file_cut_anywhere_is_refused_or_loses_nothing(kind):
    text = FILES[kind]
    for end in range(len(text)):
        try:
            outcome = read(text[:end])[0].counts.tolist()
        except ValueError as error:
            outcome = str(error)
        assert outcome == COUNTS or re.search(r"line \d|empty", str(outcome)), text[:end]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MEME[:-20], "line 11: .* 4 rows, but line 7 says w= 5; is the file truncated"),
        (MEME[:-6], "line 12: has 3 numbers, but there are 4 letters"),
        (MEME + "MOTIF M2", "line 13: motif 'M2' has no letter-probability matrix"),
        (MEME.replace("0.70", "0.07"), "line 10: the probabilities sum to 0.37"),
        (MEME.replace("MOTIF M1 first\n", ""), "line 6: this matrix has no MOTIF line"),
        (FULL_MEME.split("Stopped")[0], "line 15: MEME's report ends before"),
        (JASPAR[:-15], "line 4: the matrix has no row for T"),
        (JASPAR[:-2], "line 5: the row has no closing"),
        (JASPAR + ">M2", "line 6: no matrix follows"),
        (JASPAR.replace("20", "0"), "line 2: every count in column 2 is zero"),
        (JASPAR.replace("20", "2O"), "line 3: '2O' is not a number"),
        (JASPAR.replace("20", "-1.5"), "line 3: -1.5 is negative"),
        (JASPAR.replace("20", "1,200"), "line 3: has commas within numbers"),
        (PFM.replace("10", "nan"), "line 1: 'nan' is not a number"),
        (PFM + PFM, "line 8: .* put a '>' header above each"),
        (TRANSFAC.replace("20", "0"), "line 5: every count is zero"),
        (TRANSFAC.replace("03  2  2 14  2  G\n", ""), "line 6: position 04 does not follow"),
        (TRANSFAC + "AC  M2\n", "line 11: 'M2' ends without a matrix"),
        (HOMER[:-20], "line 5: the matrix has 4 rows, but the consensus on line 1 has 5"),
        (">gene\nACGTACGT\n", "line 2: .* FASTA"),
        ("Pos A C G\n1 5 0 0\n2 0 5 0", "line 1: the matrix has no column for T"),
        (PROBABILITIES.replace("0.10 0.10", "#N/A 0.10"), "line 3: '#N/A' is not a number"),
        ("".join(f"{n} 9 1 1 1\n" for n in range(20)), "line 1: it is unclear"),
        ("", "it is empty"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("format", ["meme", "jaspar"])
@pytest.mark.parametrize("sites", [["ACG", "ATG", "TTG"], ["WKLE", "WRLE", "WHIE"]])
def test_written_motifs_read_back(format, sites):
    motifs = [rc.Motif.from_sites(sites, "two\nwords"), rc.Motif.from_sites(sites[:1], "one")]
    back = read(written(motifs, format))
    assert [motif.name for motif in back] == ["two_words", "one"]
    assert [m.counts.tolist() for m in back] == [m.counts.tolist() for m in motifs]


def test_meme_files_keep_the_p_value_and_background():
    motif = rc.Motif(COUNTS, description="a box", p_value=0.5, background=[3, 2, 2, 3])
    text = written(motif, "meme")
    (back,) = read(text)
    assert (back.p_value, back.description) == (0.5, "a box")
    assert back.background == pytest.approx([0.3, 0.2, 0.2, 0.3])
    assert bio_motifs.read(io.StringIO(text), "minimal").evalue == 0.693


@pytest.mark.parametrize(("ours", "theirs"), [("meme", "minimal"), ("jaspar", "jaspar")])
def test_biopython_reads_what_is_written(ours, theirs):
    motifs = [rc.Motif(COUNTS, "M1"), rc.Motif(np.array(COUNTS[:3]) * 7, "M2")]
    back = bio_motifs.parse(io.StringIO(written(motifs, ours)), theirs)
    assert [motif.name for motif in back] == ["M1", "M2"]
    for motif, other in zip(motifs, back, strict=True):
        assert [list(other.counts[letter]) for letter in "ACGT"] == motif.counts.T.tolist()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "motifs.meme"
    path.write_text("old")
    with pytest.raises(ValueError, match="mixes the alphabets"):
        rc.write_motifs([rc.Motif(COUNTS), rc.Motif.from_sites(["WKLE"])], path)
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("jaspar2016_vertebrates_100.jaspar", "jaspar"),
        ("sample_MA0099.3.jaspar", "jaspar"),
        ("sample_MA0056.1.transfac", "transfac"),
        ("sample_SRF.pfm", "pfm"),
        ("sample_ctcf_homer.motif", "pfm-four-columns"),
    ],
)
def test_public_files_read_as_in_biopython(public_data, name, theirs):
    path = public_data / "matrices" / name
    options = {"strict": False} if theirs == "transfac" else {}
    expected = bio_motifs.parse(io.StringIO(path.read_text()), theirs, **options)
    for motif, other in zip(rc.read_motifs(path), expected, strict=True):
        np.testing.assert_allclose(motif.probabilities.T, [other.pwm[x] for x in "ACGT"], atol=1e-9)


def test_public_meme_files_have_their_stated_sizes(public_data):
    for name, sizes in {
        "sample_minimal.meme": [(19, 17), (18, 14), (18, 20)],
        "sample_full_meme_output.txt": [(19, 18), (8, 2), (13, 3)],
    }.items():
        motifs = rc.read_motifs(public_data / "matrices" / name)
        assert [(motif.width, motif.n_sites) for motif in motifs] == sizes


@pytest.mark.parametrize("text", [MEME + JASPAR, HOMER + MEME, MEME + TRANSFAC, TRANSFAC + JASPAR])
def test_joined_files_of_two_formats_are_refused_and_not_half_read(text):
    with pytest.raises(ValueError, match=r"line \d+: is in another format than line [13];"):
        read(text)


def test_a_spoilt_row_does_not_end_a_meme_matrix_of_unstated_width():
    with pytest.raises(ValueError, match=r"line 10: 'O\.10' is not a number"):
        read(MEME.replace(" w= 5", "").replace("0.10 0.10", "O.10 0.10"))


def test_a_jaspar_header_that_looks_like_homers_keeps_its_name():
    (motif,) = read(JASPAR.replace("M1 first", "ACGTC USF 1.5"))
    assert (motif.name, motif.description) == ("ACGTC", "USF 1.5")


RSAT_TAB = "a | 1 2 9\nc | 8 0 0\ng | 0 7 0\nt | 0 0 0\n//\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (RSAT_TAB, ["CGA"]),
        (RSAT_TAB * 2, ["CGA", "CGA"]),
        (f"; MATRIX 1/2 : m1\n;\n{RSAT_TAB}; MATRIX 2/2 : m2\n{RSAT_TAB}", ["m1", "m2"]),
        ('"; MATRIX 1/1 : m1"\n' + RSAT_TAB.replace("//", '"//"'), ["m1"]),
        ("AHR_si\n1 8 0 0\n2 0 7 0\n9 0 0 0\n", ["AHR_si"]),
    ],
)
def test_bare_tables_are_divided_and_named_by_the_lines_around_them(text, names):
    motifs = rc.read_motifs(io.StringIO(text))
    assert [motif.name for motif in motifs] == names
    assert motifs[-1].counts.tolist() == [[1, 8, 0, 0], [2, 0, 7, 0], [9, 0, 0, 0]]


def test_a_motif_without_u_in_a_homer_file_of_rna_is_rna():
    text = ">AU\tone\t5\n.7 .1 .1 .1\n.1 .1 .1 .7\n>AC\ttwo\t5\n7e-1 .1 .1 .1\n.1 .7 .1 .1\n"
    motifs = rc.read_motifs(io.StringIO(text))
    assert [(motif.name, motif.alphabet) for motif in motifs] == [("one", "rna"), ("two", "rna")]


def test_a_closed_but_unusable_last_motif_needs_no_line_end():
    text = ">x\nA [1 2]\nC [1 0]\nG [0 0]\nT [9 9]\n>z\nA [1 0]\nC [1 0]\nG [0 0]\nT [9 0]"
    with pytest.warns(UserWarning, match="left out 1 motif.*'z'"):
        assert [motif.name for motif in rc.read_motifs(io.StringIO(text))] == ["x"]
