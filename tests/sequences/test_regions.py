import gzip
import io
import re

import numpy as np
import pytest
from Bio.Seq import reverse_complement

import randcore as rc

_RNG = np.random.default_rng(1)
GENOME = {name: "".join(_RNG.choice(list("ACGTacgtNR"), 500)) for name in ("chr1", "chr2")}
ONE, TWO = GENOME.values()


def fasta(width=60, end="\n"):
    lines = []
    for name, letters in GENOME.items():
        lines += [f">{name} assembled", *re.findall(f".{{1,{width}}}", letters)]
    return end.join([*lines, ""]).encode()


@pytest.fixture
def genome(tmp_path):
    (tmp_path / "genome.fa").write_bytes(fasta())
    return tmp_path / "genome.fa"


def cut(bed, genome, width=None):
    return [(at.name, at.sequence) for at in rc.read_regions(io.StringIO(bed), genome, width)]


@pytest.mark.parametrize(
    "content",
    [
        fasta(),
        fasta(end="\r\n"),
        fasta(end=" \n"),
        fasta(end="\n\n"),
        fasta(500),
        fasta().replace(b"\n" + ONE[60:70].encode(), ONE[60:70].encode() + b"\n"),
        b"\xef\xbb\xbf" + fasta(),
        gzip.compress(fasta()),
    ],
    ids=["plain", "windows", "spaces", "blank lines", "one line", "uneven", "marked", "gzip"],
)
def test_regions_are_cut_in_order_and_on_their_strand(content, genome):
    genome.write_bytes(content)
    bed = "track name=x\nchr2\t55\t130\tp\t0\t-\nchr1\t0\t500\nchr2\t119\t121\tq\t0\t+\n"
    expected = [
        ("chr2:55-130(-)", reverse_complement(TWO[55:130])),
        ("chr1:0-500", ONE),
        ("chr2:119-121(+)", TWO[119:121]),
    ]
    assert cut(bed, genome) == cut(bed, genome) == cut(bed, GENOME) == expected


def test_the_index_spares_reading_the_genome(genome, monkeypatch):
    monkeypatch.setattr("randcore.sequences._regions.iter_fasta", pytest.fail)
    assert cut("chr2 3 9\n", genome) == [("chr2:3-9", TWO[3:9])]
    assert genome.with_suffix(".fa.fai").read_text().startswith("chr1\t500\t")


@pytest.mark.parametrize(
    ("row", "centre"),
    [
        ("chr1 100 200", 150),
        ("chr1 100 200 p 0 . 5.5 -1 -1 20", 120),
        ("chr1 100 200 p 0 . 5.5 -1 -1 0", 100),
        ("chr1 100 200 p 0 . 5.5 -1 -1 -1", 150),
        ("chr1 100 200 p 0 . 5.5 -1 -1 20 2.1 3.3 90 210", 120),
        ("chr1 100 200 p 0 . 100 200 0 2 10,20, 0,80,", 150),
        ("end,summit,Chr,start\n200,30,chr1,100", 130),
    ],
)
def test_a_width_is_centred_on_the_summit(row, centre, genome):
    assert cut(row, genome, 10) == [
        (f"chr1:{centre - 5}-{centre + 5}", ONE[centre - 5 : centre + 5])
    ]


@pytest.mark.parametrize(
    ("bed", "width", "message"),
    [
        ("1 0 5", None, "line 1: the genome has no '1'; it calls it 'chr1'"),
        (
            "chr1 0 5\nchr9 0 5",
            None,
            "line 2: the genome has no 'chr9'; its first records are chr1",
        ),
        ("chr1 490 501", None, "runs past an end of chr1, which has 500 bases"),
        ("chr1 0 4", 100, "smaller width"),
        ("chr1 9 5", None, "start is 9 and end is 5"),
        ("chr1 0 5\nchr1 7", None, "line 2: a region needs"),
        ("chr1 0 5 p 0 . 1 1 1 60", 2, "outside the region"),
        (">chr1\nACGT", None, "this is FASTA"),
        ("# nothing", None, "has no regions"),
    ],
)
@pytest.mark.parametrize("indexed", [True, False])
def test_errors_name_the_line_and_the_cause(bed, width, message, indexed, genome):
    with pytest.raises(ValueError, match=re.escape(message)):
        cut(bed, genome if indexed else GENOME, width)


@pytest.mark.parametrize(
    ("text", "width", "name"),
    [
        ('"","seqnames","start","end","width","strand"\n"1","c",1,4,4,"*"\n', None, "c:0-4"),
        ("chr,start,end,width\nc,1,4,3\n", None, "c:1-4"),
        ("c\t0\t8\tp\t0\t.\t0\t8\t255,0,0\t1\n", 2, "c:3-5"),
    ],
)
def test_tables_that_only_look_like_bed_or_narrowpeak(text, width, name):
    assert rc.read_regions(io.StringIO(text), {"c": "ACGTACGT"}, width)[0].name == name
