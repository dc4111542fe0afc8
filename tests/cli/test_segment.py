"""`randcore segment`, from files to files."""

import gzip
import io

import numpy as np
import pytest

from randcore.cli import main

FASTA = f">chr1:1000-1400 two halves\n{'AT' * 100}\n{'GC' * 100}\n>chr2:0-80\n{'ACGT' * 20}\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the command on a file of `text`, and returns its status, rows and messages."""
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        (tmp_path / "input").write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(["segment", "input", *options])
        output, messages = capsys.readouterr()
        return status, [line.split("\t") for line in output.splitlines()], messages

    return run


def test_fasta_becomes_bed(command):
    status, rows, messages = command(gzip.compress(FASTA.encode()), "--to-genome")
    assert status == 0
    assert [row[:4] for row in rows] == [
        ["chr1", "1000", "1200", "gc=0"],
        ["chr1", "1200", "1400", "gc=1"],
        ["chr2", "0", "80", "gc=0.5"],
    ]
    assert "3 segments in 2 sequences, categorical model (dna)" in messages


def test_a_bedgraph_becomes_a_bedgraph_and_a_plot(command, tmp_path):
    track = "".join(f"chrX\t{10 * i}\t{10 * i + 10}\t{3 if i < 40 else 30}\n" for i in range(70))
    assert command(track, "-o", "out.bedGraph", "--plot", "out.png")[:2] == (0, [])
    expected = "track type=bedGraph\nchrX\t0\t400\t3\nchrX\t400\t700\t30\n"
    assert (tmp_path / "out.bedGraph").read_text() == expected
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_numbers_come_from_standard_input(monkeypatch, capsys):
    values = np.random.default_rng(1).normal(np.repeat([0, 9], 25))
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(map(str, ["depth", "NA", *values]))))
    assert main(["segment", "-", "--n-changes", "1", "--model", "normal", "--format", "tsv"]) == 0
    header, first, _ = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert header == ["sequence", "start", "end", "mean", "sd", "n"]
    assert (first[2], float(first[3])) == ("26", pytest.approx(values[:25].mean(), rel=1e-5))


@pytest.mark.parametrize("kind", ["dna", "counts", "numbers"])
def test_states_label_regions_that_recur(command, kind):
    rng, high = np.random.default_rng(2), np.repeat([0, 1, 0, 1], 500)
    text = {
        "dna": ">a\n" + "".join(rng.choice(list("GGCCCGA" if x else "AATTTAC")) for x in high),
        "counts": "\n".join(map(str, rng.poisson(2 + 9 * high))),
        "numbers": "\n".join(map(str, rng.normal(4 * high))),
    }[kind]
    status, rows, messages = command(text, "--states", "2")
    assert status == 0
    assert [row[3].split(",")[0] for row in rows] == ["state=0", "state=1"] * 2
    assert [int(row[2]) for row in rows] == pytest.approx([500, 1000, 1500, 2000], abs=8)
    assert "2 states" in messages


def test_protein_segments_are_named_for_their_commonest_letter(command):
    _, rows, _ = command(f">p\n{'KKR' * 60}{'EED' * 60}*\n")
    assert [row[1:4] for row in rows] == [["0", "180", "K"], ["180", "360", "E"]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "is empty"),
        ("@read\nACGT\n+\nIIII\n", [], "FASTQ"),
        (gzip.compress(FASTA.encode(), mtime=0)[:-12], [], "truncated"),
        (">a\nACGTACGTACGT\nACGTACJTACGT\n", [], "line 3"),
        (FASTA, ["--penalty", "-2"], "not negative"),
        (FASTA, ["--n-changes", "80"], "at most 79 fit in 'chr2:0-80'"),
        ("1\n-4\n", ["--model", "poisson"], "not negative"),
        (FASTA, ["--states", "2", "--min-size", "9"], "cannot go with"),
        ("1\n4\n", ["--to-genome"], "needs FASTA"),
        (">p\nMKVLAW\n", ["--format", "bedgraph"], "use --format tsv"),
    ],
    ids=range(10),
)
def test_a_mistake_gets_one_line_and_keeps_the_old_output(
    command, tmp_path, text, options, message
):
    (tmp_path / "out.bed").write_text("old")
    status, _, messages = command(text, "-o", "out.bed", *options)
    assert (status, messages.count("\n")) == (1, 1)
    assert message in messages
    assert (tmp_path / "out.bed").read_text() == "old"
