import runpy

import pytest

import randcore as rc
from randcore.cli import main


def test_motifs_go_to_standard_output_and_repeat_exactly(promoters, capsys, tmp_path):
    assert main(["motifs", str(promoters)]) == 0
    first = capsys.readouterr()
    assert main(["motifs", str(promoters), "--workers", "1"]) == 0
    assert capsys.readouterr() == first
    (tmp_path / "found.meme").write_text(first.out)
    [motif] = rc.read_motifs(tmp_path / "found.meme")
    assert (motif.counts == rc.find_motifs(rc.read_fasta(promoters), rng=1)[0].counts).all()
    assert motif.consensus in first.err


def test_options_reach_the_search_and_the_suffix_picks_the_format(promoters, tmp_path):
    table, logos = tmp_path / "sites.tsv", tmp_path / "logos.png"
    options = f"-w 7-8 -n 2 --model oops --method gibbs --single-strand --control {promoters}"
    assert (
        main(["motifs", str(promoters), *options.split(), "-o", str(table), "--plot", str(logos)])
        == 0
    )
    header, *rows = (line.split("\t") for line in table.read_text().splitlines())
    assert header == ["motif", "sequence", "start", "end", "strand", "score"]
    assert [row[0] for row in rows] == ["motif_1"] * 4 + ["motif_2"] * 4
    assert all(row[4] == "+" and int(row[3]) - int(row[2]) in (7, 8) for row in rows)
    assert logos.read_bytes().startswith(b"\x89PNG")


def test_sites_can_be_placed_on_the_genome(make, tmp_path, capsys):
    sequences, starts = make.plant(make.random(8, 50), "GATTCAGCCT")
    peaks = tmp_path / "peaks.fa"
    peaks.write_text("".join(f">chr{i}:1000-1050\n{text}\n" for i, text in enumerate(sequences)))
    assert main(["motifs", str(peaks), "-w", "10", "--to-genome"]) == 0
    rows = [line.split("\t")[:2] for line in capsys.readouterr().out.splitlines()]
    assert rows == [[f"chr{i}", str(1000 + start)] for i, start in enumerate(starts)]


def test_a_mistake_gets_one_line_and_keeps_the_old_output(tmp_path, capsys):
    (tmp_path / "one.fa").write_text(">only\nACGTTGCATGCCATGA\n")
    (output := tmp_path / "old.meme").write_text("precious")
    assert main(["motifs", str(tmp_path / "one.fa"), "-o", str(output)]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "only one sequence" in line
    assert output.read_text() == "precious"


def test_a_malformed_width_is_named(promoters, capsys):
    with pytest.raises(SystemExit):
        main(["motifs", str(promoters), "-w", "wide"])
    assert "'wide' is neither a number nor a range" in capsys.readouterr().err


def test_the_lesson_finds_pho4(promoters, capsys):
    saved = []
    runpy.run_path(str(promoters.parent / "lessons" / "motifs.py"))["run"](saved.append)
    assert saved == ["pho4_motif"]
    assert "No site is likely in YBR092C." in capsys.readouterr().out


def test_a_run_that_fails_in_writing_keeps_the_old_plot(promoters, tmp_path):
    plot = tmp_path / "logo.png"
    plot.write_text("old")
    assert main(["motifs", str(promoters), "--to-genome", "--plot", str(plot)]) != 0
    assert plot.read_bytes() == b"old"
