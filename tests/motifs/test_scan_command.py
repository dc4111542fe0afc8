import io
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import randcore as rc
from randcore.cli import main
from randcore.motifs import _stream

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
        "motif\tsequence\tstart\tend\tstrand\tscore\tp_value\tq_value",
        "GATA\tchr2:100-120\t2\t10\t+\t15.2\t1.52588e-05\t0.000244141",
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
        (["motifs.meme", "peaks.fa", "--motif", "ebox"], "did you mean 'E-box'?"),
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


@pytest.mark.parametrize("letters", ["ACGT", "ACGU"])
def test_streaming_in_small_batches_gives_the_table_of_one_scan(letters, monkeypatch, capsys):
    monkeypatch.setattr(_stream, "_LETTERS_IN_A_BATCH", 5000)
    monkeypatch.setattr(_stream, "_BYTES_IN_MEMORY", 1000)
    rng = np.random.default_rng(1)
    names = ["a", "b", "a", "", "a#2", "c", "b", "d", "e"]
    lengths = [0, 4000, 3000, 9000, 5, 0, 4999, 2000, 0]
    texts = ["".join(rng.choice(list(letters), n, p=rng.dirichlet([20] * 4))) for n in lengths]
    Path("many.fa").write_text("".join(map(">{}\n{}\n".format, names, texts)))
    assert main(["scan", "motifs.meme", "many.fa", "-p", "0.01"]) == 0
    streamed = capsys.readouterr()
    hits = rc.scan(rc.read_motifs("motifs.meme"), rc.read_fasta("many.fa"), 0.01)
    rc.sequences.write_tsv(hits, "-")
    assert streamed.out == capsys.readouterr().out
    assert streamed.err == hits.describe() + "\n"
    assert set(hits["sequence"]) == {"b", "a#3", "sequence_3", "b#2", "d"}


def test_memory_does_not_grow_with_the_hits(monkeypatch):
    monkeypatch.setattr(_stream, "_LETTERS_IN_A_BATCH", 2000)
    monkeypatch.setattr(_stream, "_BYTES_IN_MEMORY", 1000)
    peaks = []
    for records in (5, 5, 50):
        Path("peaks.fa").write_text("".join(f">r{i}\n{'ACGT' * 250}\n" for i in range(records)))
        tracemalloc.start()
        assert scan("-p", "1", "-o", "hits.tsv", "--workers", "1") == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_too_many_hits_write_nothing(capsys):
    assert scan("--max-hits", "3") == 1
    output, message = capsys.readouterr()
    assert (output, "hits come to 4" in message) == ("", True)


def test_regions_are_scanned_and_placed_on_their_genome(capsys):
    Path("genome.fa").write_text(">chr1\n" + "C" * 30 + "AGATAAGA" + "C" * 30 + "\n")
    Path("peaks.bed").write_text("chr1\t20\t50\n")
    assert main(["scan", "motifs.meme", "peaks.bed", "--genome", "genome.fa", "--format=bed"]) == 0
    assert capsys.readouterr().out.startswith("chr1\t30\t38\tGATA\t")
    assert main(["scan", "motifs.meme", "peaks.bed"]) == 1
    assert "--genome" in capsys.readouterr().err
