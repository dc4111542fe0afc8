import io
import re

import numpy as np
import pytest

from randcore.sequences import read_bedgraph, read_input, read_numbers

GRAPH = "chr1\t0\t100000\t1.5\n2\t5\t9\t-2\n"
NUMBERS = "1.5\n-2\n3e2\n"
UNTIDY = [
    lambda text: text,
    lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
    lambda text: text.replace("\n", " \n\n,,\n# note\n"),
    lambda text: "Exported 2024-01-05 12:00\n\nchrom start end value\n" + text,
    lambda text: re.sub(r"\S+", r'"\g<0>"', text),
    lambda text: text.replace("-", "\N{MINUS SIGN}"),
]


def file(text):
    return io.BytesIO(text.encode())


@pytest.mark.parametrize("change", UNTIDY)
@pytest.mark.parametrize("separator", ["\t", "  ", ",", ";", " ,"])
def test_untidy_bedgraphs_read_like_the_clean_one(change, separator):
    kind, rows = read_input(file(change(GRAPH).replace("\t", separator)))
    assert (kind, rows.tolist()) == ("bedgraph", [("chr1", 0, 100_000, 1.5), ("2", 5, 9, -2)])


@pytest.mark.parametrize("change", UNTIDY)
def test_untidy_numbers_read_like_the_clean_ones(change):
    kind, values = read_input(file(change(NUMBERS)))
    assert (kind, values.tolist()) == ("numbers", [1.5, -2, 300])


def test_track_lines_comments_and_the_positions_that_r_writes():
    text = "browser hide all\ntrack type=bedGraph\n#chr1 0 1 9\n" + GRAPH.replace("100000", "1e+05")
    assert read_bedgraph(file(text)).tolist() == read_bedgraph(file(GRAPH)).tolist()


@pytest.mark.parametrize("missing", ["NA", "nan", "#N/A", '""', "."])
def test_missing_values_keep_their_place(missing):
    values = read_input(file(f"x\n{missing}\n1\n{missing}\n")).data
    np.testing.assert_array_equal(values, [np.nan, 1, np.nan])
    assert np.isnan(read_bedgraph(file(f"chr1,0,5,{missing}\n"))["value"]).tolist() == [True]


@pytest.mark.parametrize(
    "text",
    ["\nSample 1\n\n1\n2\n3\n\n\n", "1\r\r\n2\r\r\n3\r\r\n", "1\n2\n\n# day 2\n\n3\n"],
)
def test_blank_lines_that_are_evidently_layout_are_skipped(text):
    assert read_numbers(file(text)).tolist() == [1, 2, 3]


def test_numbers_are_rounded_as_python_rounds_them():
    rng = np.random.default_rng(1)
    values = rng.normal(size=2000) * 10.0 ** rng.integers(-330, 300, 2000)
    words = [*map(repr, values.tolist()), "1e-999", "+3", "9007199254740993", ".5", "5."]
    assert read_numbers(file("\n".join(words))).tolist() == list(map(float, words))


def test_plain_and_untidy_rows_keep_their_order_and_names():
    text = 'b 0 1 1\n"a" 1 2 2\n\na 2 3 3\nlonger\t3\t1e1\t4\nb,4,5,5\n'
    table = read_bedgraph(file(text))
    assert table["sequence"].tolist() == ["b", "a", "a", "longer", "b"]
    assert (table["end"].tolist(), table["value"].tolist()) == ([1, 2, 3, 10, 5], [1, 2, 3, 4, 5])


def test_fasta_is_recognised_below_a_title():
    kind, records = read_input(file("2 promoters\n>a 1 2\nACGT\n"))
    assert (kind, records[0].sequence) == ("fasta", "ACGT")


def test_files_of_many_chunks():
    rows = [(f"chr{i // 100}", i, i + 1, i / 8) for i in range(20_000)]
    text = "".join("{} {} {} {}\n".format(*row) for row in rows)
    assert read_input(file(text)).data.tolist() == rows
    with pytest.raises(ValueError, match="line 20001: start is 7 and end is 7"):
        read_bedgraph(file(text + "chr1 7 7 1\n"))
    assert read_numbers(file("\n".join(map(str, range(50_000))))).tolist() == list(range(50_000))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "is empty"),
        ("ACGTACGT\n", "has no FASTA record"),
        ("@read\nACGT\n+\nIIII\n", "line 1: this looks like FASTQ"),
        ("1\n2\nthree\n", "line 3: 'three' is not a number"),
        ("1\n2\n\n4\n", "line 3: a blank line among the numbers may be a missing value"),
        ("depth,\n1,\n,\n3,\n", "line 3: a blank line among the numbers"),
        ("about 1.5\n2\n", "line 1: 'about 1.5' is not a number; if it is a heading"),
        ("depth\n< 5\n7\n", "line 2: '< 5' is not a number"),
        ("depth\nn.d.\n7\n", "line 2: 'n.d.' is not a number"),
        ("chr1 1O 20 1\nchr1 20 30 1\n", "line 1: '1O' is not a number"),
        ("1\nnan(1)\n", "line 2: 'nan(1)' is not a number"),
        ("1\n1e999\n", "line 2: '1e999' is infinite"),
        ("1.2x\n2\n", "line 1: '1.2x' is not a number"),
        ("depth\n#DIV/0!\n2\n", "line 2: '#DIV/0!' is not a number"),
        ("-inf\n2\n", "line 1: '-inf' is infinite"),
        ("1,5\n2,5\n", "line 1: found 2 columns, but expected one number, with a decimal point"),
        ("1 2 3 4 5 6\n", "line 1: found 6 columns"),
        ("chr1\t0\t5\t1,5\n", "line 1: '1,5' is not a number; use a decimal point"),
        ("chr1\t1\t30\n", "line 1: found 3 columns, but a bedGraph has 4"),
        ("chr1 0.5 3 1\n", "line 1: start is 0.5"),
        ("chr1 -1 3 1\n", "line 1: start is -1"),
        ("fixedStep chrom=chr1 start=1 step=10\n1\n", "line 1: this is a wiggle file"),
        pytest.param("1\n" + "2 " * 200_000, "has a very long line", id="long line"),
    ],
)
def test_errors_name_the_line_and_the_cause(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read_input(file(text))
