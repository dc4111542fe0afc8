"""`read_track` on tables as their tools and their users save them."""

import io
import re
import sys

import numpy as np
import pandas as pd
import pybigtools
import pytest

from randcore.sequences import read_bedgraph, read_track

BINS = pd.DataFrame(
    {
        "chromosome": ["chr2", "chr2", "chrX"],
        "start": [100, 150, 0],
        "end": [200, 100_000, 7],
        "gene": ["SKI,PEX10", "-", 'a "b" c'],
        "depth": [30.5, 0, 12],
        "log2": [-0.25, np.nan, 1e-5],
        "weight": [0.9, 0.1, 1],
    }
)
ROWS = "[('chr2', 100, 200, -0.25), ('chr2', 150, 100000, nan), ('chrX', 0, 7, 1e-05)]"


def read(text, *arguments, **options):
    return read_track(io.BytesIO(text.encode()), *arguments, **options)


@pytest.mark.parametrize("separator", "\t,; ")
@pytest.mark.parametrize(
    "save",
    [
        lambda **how: BINS.to_csv(index=False, na_rep="NA", **how),
        lambda **how: BINS.to_csv(na_rep="NA", quoting=1, **how),
        lambda **how: BINS.to_csv(na_rep="NA", index_label=False, quoting=2, **how),
        lambda **how: (
            BINS.iloc[:, ::-1].rename(columns=str.upper).to_csv(na_rep=".", **how).lstrip(" ")
        ),
        lambda **how: "#" + BINS.to_csv(index=False, na_rep="nan", lineterminator="\r\n", **how),
        lambda **how: (
            "\ufeffRun 5, day 2\n\n" + BINS.to_csv(index=False, na_rep="NA", **how) + "\n"
        ),
        lambda **how: (
            BINS.to_csv(index=False, na_rep="NA", **how)
            + how["sep"].join(["Total", "250", "100207", "x", "42", "1", "2\n"])
        ),
        lambda **how: "".join(
            at.to_csv(index=False, na_rep="NA", **how) for at in (BINS[:1], BINS[1:])
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(save, separator):
    assert str(read(save(sep=separator)).tolist()) == ROWS


def test_columns_are_chosen_by_their_headings():
    text = BINS.to_csv(index=False)
    assert read(text, "Depth", "weight")[["value", "weight"]].tolist()[0] == (30.5, 0.9)
    assert read(text, ["depth", "log2"]).dtype.names[3:] == ("depth", "log2")


@pytest.mark.parametrize(
    ("text", "column", "fields", "last"),
    [
        ("year,flow\n1871,1120\n1872,1160\n", None, "position value", (1872, 1160)),
        ("year,flow\nAD,m3/s\n1872,1160\n", None, "position value", (1872, 1160)),
        ("day,cases\n1,5\n2,7\nTotal,12\n", None, "position value", (2, 7)),
        ("1871\t1120\n1872\t1160\n", None, "position value", (1872, 1160)),
        ("date,cases\n2020-01-01,5\n2020-01-02,7\nTotal,12\n", None, "value", (7,)),
        (
            "Name\tChr\tPosition\tLog R Ratio\nrs1\t1\t5\t0.5\n",
            None,
            "sequence position value",
            ("1", 5, 0.5),
        ),
        ("chr1\t5\t30\nchr1\t6\t31\n", 3, "sequence position value", ("chr1", 6, 31)),
        ("chr1 0 9 exon 2.5\n", "5", "sequence start end value", ("chr1", 0, 9, 2.5)),
        ("a,b,c,d\nchr1,0,9,2.5\n", None, "sequence start end value", ("chr1", 0, 9, 2.5)),
        ("depth\n3\n4\n", "depth", "value", (4,)),
    ],
)
def test_other_shapes_of_table(text, column, fields, last):
    track = read(text, column)
    assert (track.dtype.names, track[-1].tolist()) == (tuple(fields.split()), last)


@pytest.mark.parametrize("total", ["Total\t0\t30\t4", "TOTAL\t\t\t4", "Grand total\t10\t30\t4"])
def test_a_row_of_totals_is_no_chromosome(total):
    rows = read_bedgraph(io.StringIO(f"c\t0\t10\t1\nc\t10\t20\t3\n{total}\n"))
    assert rows.tolist() == [("c", 0, 10, 1), ("c", 10, 20, 3)]
    assert len(read("value,pos,chr\n1,5,c\n3,9,c\n4,14,Total\n")) == 2


def test_samples_are_never_pooled():
    text = "sample,chrom,pos,log2\na,1,5,0.5\nb,1,5,0.7\n"
    assert read(text, sample="b").tolist() == [("1", 5, 0.7)]
    with pytest.raises(ValueError, match="has the samples a, b"):
        read(text)


def test_probes_without_a_place_are_left_out_aloud():
    with pytest.warns(UserWarning, match="left out 2 of the rows"):
        assert len(read("chr,pos,lrr\n1,5,0.5\nNA,7,0.1\n1,NA,0.2\n")) == 1


def test_decimals_are_rounded_as_python_rounds_them():
    rng = np.random.default_rng(1)
    words = [
        f"{rng.normal() * 10.0 ** rng.integers(-3, 9):.{rng.integers(12)}f}" for _ in range(5000)
    ]
    assert read("\n".join(words))["value"].tolist() == list(map(float, words))


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("chr,pos,a,b\n1,5,2,3\n", None, "of numbers there are: a, b"),
        ("chr,pos,a,b\n1,5,2,3\n", "c", "no column is called 'c'; the columns are chr, pos, a, b"),
        ("chr,pos,log2,log2\n1,5,2,3\n", None, "several columns are called 'log2'"),
        ("chr,pos,a\n1,5,2\n1,6\n", None, "line 3: found 2 columns, but there are 3 headings"),
        ("chr,pos,a\n1,5,2,5\n1,6,3,5\n", None, "line 2: found 4 columns"),
        ("chr;pos;a\n1;5;2,5\n", None, "line 2: '2,5' is not a number; use a decimal point"),
        ("chr,pos,a\n1,5.5,2\n", None, "line 2: position is 5.5"),
        ("chr,start,end,a\n1,9,5,2\n", None, "line 2: start is 9 and end is 5"),
        ("tumour,normal\n9,5\n3,2\n", None, "cannot tell which column"),
        ("9\t5\n3\t2\n", None, "does not rise"),
        ("chr,pos,a\n1,5,2\n", "chr", "holds names, not values"),
        ("chr,pos,a\n", None, "is empty"),
        ("depth\n3\n4\n", "log2", "no column is called 'log2'"),
        (">a\nACGT\n", None, "is FASTA"),
    ],
)
def test_errors_name_the_cause(text, column, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(text, column)


def test_bigwig_reads_as_its_bedgraph(tmp_path, monkeypatch):
    rows = [("chr1", 0, 10, 1.5), ("chr1", 30, 90, -2.0), ("chr2", 5, 6, 7.0)]
    pybigtools.open(str(tmp_path / "a.bw"), "w").write({"chr1": 100, "chr2": 50}, iter(rows))
    path = (tmp_path / "a.bw").rename(tmp_path / "track")
    assert read_track(path).tolist() == rows
    whole = path.read_bytes()
    for size in (4, 100, len(whole) // 2):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match="damaged or truncated"):
            read_track(path)
    monkeypatch.setitem(sys.modules, "pybigtools", None)
    with pytest.raises(ImportError, match=r"randcore\[bigwig\]"):
        read_track(path)


@pytest.mark.parametrize("name", ["p2-9_2.cnr.gz", "p2-9_2.cns.gz", "amplicon.cnr.gz"])
def test_cnvkit_tables_read_as_pandas_reads_them(name, public_data):
    path = public_data / "tracks" / name
    expected = pd.read_csv(path, sep="\t")
    columns = expected[["chromosome", "start", "end", "log2", "weight"]]
    assert read_track(path, weight_column="weight").tolist() == list(
        columns.itertuples(False, None)
    )


PLACED = [("1", 10, 20, 0.1), ("1", 20, 30, 0.2), ("1", 30, 40, 0.3), ("2", 45, 50, 0.4)]


@pytest.mark.parametrize(
    "headings",
    [
        "Chromosome,Start (bp),End (bp),log2",
        "chr,bp_start,bp_end,log2",
        "chr,start_hg19,end_hg19,log2",
        "chr,from,to,log2",
        "chr,window_start,window_stop,log2",
        "LG,start,end,log2",
        "c,s,e,value",
    ],
)
def test_unusual_headings_never_lose_the_chromosomes_or_positions(headings):
    assert (
        read("\n".join([headings, *(",".join(map(str, row)) for row in PLACED)])).tolist() == PLACED
    )


def test_only_a_column_that_repeats_is_taken_for_the_chromosome():
    assert read("ref,pos,x\na,1,5\na,2,5\na,3,5\nb,1,7\n").tolist()[-1] == ("b", 1, 7)
    assert read("probe,pos,x\na,1,5\nb,2,5\nc,3,5\nd,4,7\n").tolist()[-1] == (4, 7)
    assert read("x,start,end,y\n0,1,2,5\n0,2,3,5\n0,3,4,5\n", "x").tolist()[-1] == (3, 4, 0)


def test_chromosomes_without_positions_are_refused():
    with pytest.raises(ValueError, match="none of chr, where, log2 is known as a position"):
        read("chr,where,log2\n1,100,0.1\n2,50,0.2\n")
    with pytest.raises(ValueError, match="every row lacks its chromosome or its position"):
        read("chr,pos,log2\n1,NA,0.1\n2,,0.2\n")


def test_a_table_from_gatk_is_read_below_its_long_header():
    header = "@HD\tVN:1.6\n" + "".join(f"@SQ\tSN:contig_{i}\tLN:1000000\n" for i in range(9000))
    table = "CONTIG\tSTART\tEND\tLOG2_COPY_RATIO\nchr1\t1\t100\t0.2\n"
    assert read(header + table).tolist() == [("chr1", 1, 100, 0.2)]


def test_the_samples_of_a_seg_file_are_not_mixed():
    text = "ID chrom loc.start loc.end num.mark seg.mean\na 1 1 9 3 0.1\nb 1 1 9 3 0.5\n"
    assert read(text, sample="b").tolist() == [("1", 1, 9, 0.5)]
    with pytest.raises(ValueError, match="has the samples a, b"):
        read(text)


@pytest.mark.parametrize(("heading", "column"), [("t,flow\n", "flow"), ("t,flow\n", 2), ("", 2)])
def test_naming_the_second_of_two_columns_keeps_the_first_as_positions(heading, column):
    assert read(heading + "1871,5\n1872,6\n", column).tolist() == [(1871, 5), (1872, 6)]
    assert read(heading + "1871,5\n3.5,6\n", column).tolist() == [(5,), (6,)]
    falls_late = "".join(f"{i % 30},{i}\n" for i in range(40))
    assert read(heading + falls_late, column).tolist() == [(i,) for i in range(40)]


def test_several_columns_keep_their_headings():
    track = read("#'chr'\t'start'\t'end'\t'a.bam'\t'b.bam'\n1\t0\t9\t3\t4\n", ["b.bam", 4])
    assert track[["a.bam", "b.bam"]].tolist() == [(3, 4)]
    with pytest.raises(ValueError, match="must differ"):
        read("pos,a,b\n1,2,3\n", ["a", 2])
