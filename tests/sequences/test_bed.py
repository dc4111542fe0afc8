import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from Bio.Seq import reverse_complement

import randcore as rc
from randcore.sequences import encode, read_bedgraph, write_bedgraph, write_seg, write_tsv


def table(**columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns))


def written(rows, writer=rc.write_bed, **options):
    output = io.StringIO()
    writer(rows, output, **options)
    return [line.split("\t") for line in output.getvalue().splitlines()]


HITS = table(
    motif=["Pho4", "my motif"],
    sequence=["chr1", "#odd\tname"],
    start=[0, 5_000_000_000],
    end=[6, 5_000_000_006],
    strand=["+", "-"],
    score=[11.26, -2.0],
    p_value=[1e-4, 0.0],
)
SEGMENTS = table(
    sequence=["a"] * 4, start=[0, 5, 7, 9], end=[5, 7, 9, 20], gc=[0.4, 0.6, 0.45, np.nan]
)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_hits_are_six_columns_that_names_cannot_break(form):
    assert written(form(HITS)) == [
        ["chr1", "0", "6", "Pho4", "40", "+"],
        ["_odd_name", "5000000000", "5000000006", "my_motif", "1000", "-"],
    ]


def test_scores_of_sites_stay_within_the_range_of_bed():
    sites = table(start=[0] * 3, end=[6] * 3, strand=[1, -1, 0], score=[11.26, -2, 500])
    assert [row[3:] for row in written(sites)] == [
        [".", "113", "+"],
        [".", "0", "-"],
        [".", "1000", "."],
    ]


def test_segments_are_named_and_shaded_by_their_estimate():
    assert [row[3:5] for row in written(SEGMENTS)] == [
        ["gc=0.4", "0"],
        ["gc=0.6", "1000"],
        ["gc=0.45", "250"],
        ["gc=nan", "0"],
    ]
    states = table(start=[0], end=[9], state=[1], mean=[2.5])
    assert written(states)[0][3] == "state=1,mean=2.5"
    assert written(states, name="mean")[0][3] == "mean=2.5"


def test_tables_with_no_rows_and_with_many():
    assert written(HITS[:0], to_genome=True) == written(SEGMENTS[:0]) == []
    starts = np.arange(40_000)
    rows = written(table(start=starts, end=starts + 1))
    assert [int(row[1]) for row in rows] == starts.tolist()


GENOME = "".join(np.random.default_rng(1).choice(list("ACGT"), 1100))


@pytest.mark.parametrize(
    ("name", "reverse"),
    [
        ("chr_2:1000-1050", False),
        ("chr_2:1,001-1,050", False),
        ("peak7::chr_2:1000-1050(+)", False),
        ("chr_2:1000-1050(-)", True),
        ("chr_2:1001-1050/rc", True),
        ("mm9_chr_2_1000_1050_-", True),
        ("chr_2:1000-1050#2", False),
    ],
)
@pytest.mark.parametrize("form", [dict, encode])
def test_a_placed_site_spells_the_same_word_on_the_genome(name, reverse, form):
    record = reverse_complement(GENOME[1000:1050]) if reverse else GENOME[1000:1050]
    site = table(sequence=[name], start=[3], end=[15], strand=["+"])
    [[chromosome, start, end, _, _, strand]] = written(site, to_genome=form({name: record}))
    word = GENOME[int(start) : int(end)]
    assert chromosome == "chr_2"
    assert (word if strand == "+" else reverse_complement(word)) == record[3:15]


def test_names_alone_count_from_zero():
    site = table(sequence=["chr11:190037-190237"], start=[0], end=[200])
    assert written(site, to_genome=True)[0][:3] == ["chr11", "190037", "190237"]
    assert written(site)[0][:3] == ["chr11:190037-190237", "0", "200"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([1, 2], {}, "must be a structured array"),
        (table(start=[1]), {}, "needs 'start' and 'end'"),
        (table(start=[-1], end=[3]), {}, r"start\[0\] is -1"),
        (table(start=[4], end=[3]), {}, r"end\[0\] is 3"),
        (table(start=[0.5], end=[3]), {}, "must be a whole number"),
        (table(start=[0], end=[3], strand=["F"]), {}, r"strand\[0\] is F"),
        (HITS, {"name": "gene"}, "name is 'gene'"),
        (HITS, {"to_genome": True}, "'chr1' cannot be placed"),
        (table(sequence=["c:1-5"], start=[0], end=[5]), {"to_genome": True}, "outside 'c:1-5'"),
        (
            table(sequence=["c:1-5"], start=[0], end=[2]),
            {"to_genome": {"c:1-5": "AC"}},
            "2 letters",
        ),
        (table(sequence=["c:1-5"], start=[0], end=[2]), {"to_genome": {"d": "AC"}}, "not among"),
    ],
)
def test_a_bad_table_leaves_the_old_file(rows, options, message, tmp_path):
    path = tmp_path / "out.bed"
    path.write_text("old")
    with pytest.raises((ValueError, TypeError), match=message):
        rc.write_bed(rows, path, **options)
    assert path.read_text() == "old"


def test_bedgraph_reads_back_without_its_missing_rows(tmp_path):
    write_bedgraph(SEGMENTS, tmp_path / "gc.bedgraph.gz")
    assert read_bedgraph(tmp_path / "gc.bedgraph.gz").tolist() == SEGMENTS[:3].tolist()


def test_tsv_has_a_header_and_every_field():
    assert written(HITS[:1], write_tsv) == [
        list(HITS.dtype.names),
        ["Pho4", "chr1", "0", "6", "+", "11.26", "0.0001"],
    ]


@pytest.mark.parametrize("writer", [rc.write_bed, write_bedgraph])
@pytest.mark.parametrize(
    "names",
    [
        "chr start end",
        "seqnames start end",
        "Chromosome Start End",
        "#chrom chromStart chromEnd",
        "arm start stop",
    ],
)
def test_the_chromosome_is_found_under_its_usual_names(names, writer):
    frame = pd.DataFrame([["chr7", 1, 5, 0.5]], columns=[*names.split(), "mean"])
    assert written(frame, writer)[-1][:3] == ["chr7", "1", "5"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (pd.DataFrame({"n": pd.array([2**62 + 1, None], "Int64")}), 2**62 + 1),
        (pd.DataFrame({"n": pd.array([2**62 + 1, None], "int64[pyarrow]")}), 2**62 + 1),
        (pl.DataFrame({"n": [-(2**62) - 1, None]}), -(2**62) - 1),
        (pa.table({"n": [2**62 + 1, None]}), 2**62 + 1),
        (pd.DataFrame({"n": [123456789, None]}), 123456789),
        (table(n=np.array([2**64 - 1], np.uint64)), 2**64 - 1),
        (table(n=np.array([10**30], object)), 10**30),
    ],
)
def test_integers_are_written_exactly(rows, expected):
    lines = written(rows, write_tsv)
    assert lines[1] == [str(expected)]
    assert lines[2:] in ([], [["nan"]])


def test_large_integers_survive_in_bedgraph_and_in_names():
    rows = pd.DataFrame({"start": 0, "end": 1, "value": pd.array([2**60 + 1, None], "Int64")})
    assert written(rows, write_bedgraph)[1:] == [["sequence", "0", "1", str(2**60 + 1)]]
    assert written(rows, name="value")[0][3] == f"value={2**60 + 1}"


NAMES = ['"a', "a b", "a_b", "a\tb", 'b"', "=1+1", "'=1+1", "+x", "-x", "@x", "-1", "", "."]


def test_names_in_a_tsv_stay_text_and_distinct():
    output = io.StringIO()
    write_tsv(pd.DataFrame({"=my\tname": NAMES, "strand": "-", "score": -1.5}), output)
    frame = pd.read_csv(io.StringIO(output.getvalue()), sep="\t")
    assert list(frame) == ["'=my_name", "strand", "score"]
    assert frame.iloc[:, 0].tolist() == [
        *('"a', "a_b#2", "a_b", "a_b#3", 'b"', "'=1+1#2", "'=1+1", "'+x", "'-x", "'@x", "-1"),
        *(".#2", "."),
    ]
    assert (set(frame.strand), set(frame.score)) == ({"-"}, {-1.5})


def test_names_in_bed_stay_distinct_and_match_their_fasta():
    rows = written(pd.DataFrame({"sequence": NAMES, "start": 0, "end": 1, "motif": NAMES}))
    assert len({row[0] for row in rows}) == len({row[3] for row in rows}) == len(NAMES)
    assert [row[0] for row in rows[4:11]] == NAMES[4:11]
    assert rows[0][3] == "_a"


def test_bedgraph_on_the_genome_is_fit_for_bigwig():
    names = ["chr2:50-60", "chr10:20-30(-)", "chr10:20-30(-)", "chr2:0-55"]
    rows = table(sequence=names, start=[0, 0, 4, 0], end=[10, 4, 10, 55], mean=[1, 2, 3, 4])
    with pytest.warns(UserWarning, match="1 of the rows were cut"):
        lines = written(rows, write_bedgraph, to_genome=True)
    expected = ["chr10 20 26 3", "chr10 26 30 2", "chr2 0 55 4", "chr2 55 60 1"]
    assert list(map(" ".join, lines[1:])) == expected


def test_seg_counts_from_one_and_has_a_sample_for_each_column():
    rows = table(
        sequence=["7", "7"],
        start=[0, 9],
        end=[9, 20],
        mean_a=[0.5, np.nan],
        mean_b=[1.0, -2],
        n=[3, 4],
    )
    assert list(map(" ".join, written(rows, write_seg))) == [
        "ID chrom loc.start loc.end num.mark seg.mean",
        *("a 7 1 9 3 0.5", "b 7 1 9 3 1", "b 7 10 20 4 -2"),
    ]


@pytest.mark.parametrize("dtype", ["UInt64", "uint64", "object", "int64[pyarrow]"])
def test_large_positions_are_exact(dtype):
    frame = pd.DataFrame({"chr": ["a"], "start": [1], "end": pd.Series([2**53 + 1], dtype=dtype)})
    assert written(frame)[0][2] == str(2**53 + 1)


def test_missing_cells_of_a_data_frame():
    frame = pd.DataFrame({"chr": [10.0, 2], "start": 1, "end": 3, "strand": ["+", None], "log2": 5})
    assert [row[5] for row in written(frame)] == ["+", "."]
    assert written(frame, write_bedgraph)[1:] == [["10", "1", "3", "5"], ["2", "1", "3", "5"]]
    with pytest.raises(ValueError, match="no chromosome"):
        written(frame.assign(chr=["a", None]))
    frame = pd.DataFrame({"a": pd.Categorical([2**60 + 1, None]), "b": pd.array(["x", None])})
    assert written(frame, write_tsv)[1:] == [[str(2**60 + 1), "x"], ["nan", "nan"]]
