import io
import pickle
import re
from pathlib import Path

import pytest
from Bio import SeqIO
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

import randcore as rc
from randcore.sequences import Record, encode
from randcore.sequences._fasta import parse_fasta

CLEAN = ">one first record\nACGTacgtNN\nAC-GT\n>two\nMKVL\n>one\n"
RECORDS = [
    Record("one", "one first record", "ACGTacgtNNAC-GT"),
    Record("two", "two", "MKVL"),
    Record("one", "one", ""),
]
LAMBDA = Path("/usr/share/doc/bowtie2/examples/reference/lambda_virus.fa.gz")


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "in.fa"
        path.write_bytes(text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n\n"),
        CLEAN.replace(">", "\ufeff>"),
        CLEAN.replace(">", "  > "),
        CLEAN.replace("\n", "\n; a comment\n# and > another\n"),
        CLEAN.replace("NN", "NN ; gap"),
        CLEAN.replace("ACGTacgt", "   1 ACGT\xa0acgt ").replace("AC-GT", "11AC-GT 15"),
        CLEAN.replace("MKVL", "MKVL*"),
        "Promoters of 2 genes\n\n" + CLEAN,
    ],
)
def test_untidy_files_read_like_the_clean_one(text, saved):
    assert rc.read_fasta(saved(text)) == RECORDS
    assert rc.read_fasta(io.StringIO(text)) == RECORDS


@given(
    st.lists(st.text("ACGTacgtN", max_size=70) | st.text("ACGTRy- ", max_size=20), max_size=12),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 150),
)
def test_letters_and_line_numbers_do_not_depend_on_where_chunks_end(lines, end, size):
    def parse(text):
        return parse_fasta((text[i : i + size] for i in range(0, len(text), size)), "file")

    text = end.join([">a b", *lines, ">c", *lines])
    letters = "".join(lines).replace(" ", "")
    assert parse(text) == [Record("a", "a b", letters), Record("c", "c", letters)]
    with pytest.raises(ValueError, match=f"file, line {2 * len(lines) + 3}: stray"):
        parse(text + end + "AC!")


def test_lines_longer_than_a_chunk(saved):
    letters, words = "ACGTR" * 50_000, "word" * 50_000
    text = f">{words}\n;{words}\n{letters};{words}\n{letters}\n"
    assert rc.read_fasta(saved(text)) == [Record(words, words, letters * 2)]
    with pytest.raises(ValueError, match="line 5: stray"):
        rc.read_fasta(saved(text + letters + "?"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", " is empty"),
        ("\n; nothing\n", " is empty"),
        ("@read1\nACGT\n+\n>III\n", ", line 1: this looks like FASTQ"),
        ("ACGT\n>a\nACGT\n", ", line 1: a sequence needs a line like '>name'"),
        ("\nLOCUS NC_001416\n", ", line 2: this is not FASTA"),
        (">a\nACGT\nAC?T\n", ", line 3: stray character '?'"),
        (">a\nAC\N{EN DASH}T\n", ", line 2: stray character '\N{EN DASH}'"),
        (">a\nAC0T\n", ", line 2: stray character '0'"),
        (">a\nAC\0T\n", ", line 2: stray control character 0"),
        (">a\nACGT>b\nAC\n", ", line 2: stray character '>' in a sequence; a header must start"),
        (">a\n0110\n>b\nACGT\n", ", line 2: this record has numbers, not letters"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(text, message, saved):
    with pytest.raises(ValueError, match=re.escape("in.fa" + message)):
        rc.read_fasta(saved(text))


def test_a_letter_that_is_not_dna_is_traced_to_its_line(saved):
    records = rc.read_fasta(saved(">a\nACGTACGT\n>b\nACGTACGT\n\nACJT\nJ\n"))
    with pytest.raises(ValueError, match=r"in\.fa, line 6: 'b' has 'J' at position 10"):
        encode(records)


def test_records_pickle(saved):
    assert pickle.loads(pickle.dumps(rc.read_fasta(saved(CLEAN)))) == RECORDS


def assert_agrees_with_biopython(path):
    with xopen(path, threads=0) as file:
        expected = [Record(r.id, r.description, str(r.seq)) for r in SeqIO.parse(file, "fasta")]
    assert rc.read_fasta(path) == expected


@pytest.mark.skipif(not LAMBDA.exists(), reason="needs Debian's bowtie2-examples")
def test_phage_lambda_agrees_with_biopython():
    assert_agrees_with_biopython(LAMBDA)


def test_public_sets_agree_with_biopython(public_data):
    paths = list((public_data / "motifs").glob("*.fa*"))
    assert paths
    for path in paths:
        assert_agrees_with_biopython(path)


def test_a_non_breaking_space_ends_a_name():
    first, second = rc.read_fasta(io.StringIO(">gene\xa0one \xa0\nACGT\n>voilà\xa0\nAC\n"))
    assert (first.name, first.description) == ("gene", "gene\xa0one")
    assert (second.name, second.description) == ("voilà", "voilà")
