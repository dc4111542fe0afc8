import io
import subprocess
import sys
from pathlib import Path

import pytest

import randcore as rc
from randcore.cli import main

FASTA = ">chr2:100-120\nCCAGATAAGACCTCTTATCT\n>chr3:0-10\nttcacgtgaa\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    motifs = [rc.Motif.from_sites("AGATAAGA", "GATA"), rc.Motif.from_sites("CACGTG", "E-box")]
    rc.write_motifs(motifs, "motifs.meme")
    Path("peaks.fa").write_text(FASTA)


def scan(*options):
    return main(["scan", "motifs.meme", "peaks.fa", "--background", "uniform", *options])


def test_hits_go_to_standard_output_and_the_summary_to_standard_error(capsys):
    assert scan() == 0
    output, messages = capsys.readouterr()
    assert output.splitlines()[:2] == [
        "motif\tsequence\tstart\tend\tstrand\tscore\tp_value",
        "GATA\tchr2:100-120\t2\t10\t+\t15.2\t1.52588e-05",
    ]
    assert messages.startswith("4 hits, where chance alone would give 0.01\n")


@pytest.mark.parametrize(
    ("options", "count"),
    [
        (["--motif", "gata"], 2),
        (["--single-strand"], 2),
        (["--mask-lowercase"], 2),
        (["-p", "1"], 2 * (13 + 3 + 15 + 5)),
    ],
)
def test_options_choose_the_hits(options, count, capsys):
    assert scan(*options) == 0
    assert len(capsys.readouterr().out.splitlines()) == 1 + count


def test_bed_is_written_for_a_bed_file_and_for_the_genome(capsys):
    assert scan("-o", "hits.bed", "--plot", "hits.png") == 0
    assert Path("hits.bed").read_text().startswith("chr2:100-120\t2\t10\tGATA\t48\t+\n")
    assert Path("hits.png").read_bytes().startswith(b"\x89PNG")
    assert scan("--to-genome") == 0
    assert capsys.readouterr().out.startswith("chr2\t102\t110\tGATA\t48\t+\n")


def test_sequences_can_come_from_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(FASTA))
    assert main(["scan", "motifs.meme", "-"]) == 0
    assert "E-box\tchr3:0-10\t2\t8\t-" in capsys.readouterr().out


def test_a_threshold_out_of_reach_is_said_once(capsys):
    assert scan("-p", "1e-4") == 0
    assert capsys.readouterr().err.count("out of reach for 'E-box'") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["peaks.fa", "motifs.meme"], "peaks.fa, line 2: "),
        (["-", "-"], "cannot both"),
        (["motifs.meme", "peaks.fa", "-p", "5"], "p_value is 5"),
        (["motifs.meme", "peaks.fa", "--motif", "CTCF"], "no motif is named 'CTCF'"),
        (["motifs.meme", "peaks.fa", "--to-genome", "--format", "tsv"], "writes BED"),
    ],
)
def test_a_mistake_gets_one_line_and_keeps_the_old_output(arguments, message, capsys):
    Path("hits.tsv").write_text("old")
    assert main(["scan", *arguments, "-o", "hits.tsv"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert Path("hits.tsv").read_text() == "old"


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_a_file_on_standard_input_is_not_overwritten(tmp_path):
    motif, fasta = tmp_path / "motif.pfm", tmp_path / "genes.fa"
    motif.write_text("9 0 0\n0 9 0\n0 0 9\n0 0 0\n")
    fasta.write_text(">a\nACGT\n")
    command = [sys.executable, "-m", "randcore", "scan", motif, "-", "-o", fasta]
    with fasta.open() as file:
        done = subprocess.run(command, stdin=file, capture_output=True, text=True, check=False)
    assert "it is also an input" in done.stderr
    assert fasta.read_text() == ">a\nACGT\n"
