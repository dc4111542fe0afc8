import shlex
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import randcore as rc
from randcore.cli import main

WORD = "GATTCAGCCT"
HOSTILE = '<script>alert("x")</script>&amp;!'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts, self.command = [], set(), [], ""
        self.feed(Path(path).read_text())
        self.text = "".join(self.texts).replace("\xa0", " ")

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)
        if self.tags[-1:] == ["pre"]:
            self.command += data


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    letters = rng.choice(list("ACGT"), (80, 50))
    letters[:30, 20:30] = list(WORD)
    Path("genome.fa").write_text(">chr1\n" + "".join(letters.ravel()) + "\n")
    for name, rows in (("my peaks.bed", range(40)), ("others.bed", range(40, 80))):
        Path(name).write_text("".join(f"chr1\t{50 * i}\t{50 * i + 50}\n" for i in rows))
    known = [rc.Motif(40 * rng.dirichlet([0.3] * 4, 9), f"m{i}") for i in range(60)]
    known += [rc.Motif(WORD, "<i>", description=HOSTILE), rc.Motif(WORD[:-2], "twin")]
    rc.write_motifs(known, "known.jaspar", "jaspar")


def run(options):
    return main(["motifs", "my peaks.bed", "--genome", "genome.fa", "-w", "10", *options.split()])


def test_the_page_stands_alone_and_keeps_names_as_text(capsys):
    assert run("-n 1 --known known.jaspar --control others.bed --report report.html") == 0
    page = Page("report.html")
    assert f"Best known match {HOSTILE} <i>" in page.text
    assert not {"script", "i", "link", "img"} & set(page.tags)
    assert not {"href", "src"} & page.attributes
    for part in ("40 controls from others.bed", "75.0%", "0.0%", "and 1 similar motif"):
        assert part in page.text
    assert "best known match" in capsys.readouterr().err


def test_the_command_on_the_page_makes_the_page_again():
    assert run("-n 1 --seed 7 --single-strand --report report.html") == 0
    first, page = Path("report.html").read_text(), Page("report.html")
    assert "known" not in page.text.split("How this was made")[0]
    Path("report.html").unlink()
    assert main(shlex.split(page.command)[1:]) == 0
    assert Path("report.html").read_text() == first


def test_a_database_of_another_alphabet_leaves_the_old_files(capsys):
    rc.write_motifs(rc.Motif.from_sites(["WKLE"]), "protein.meme")
    for name in ("report.html", "found.meme"):
        Path(name).write_text("old")
    assert run("-n 1 --known protein.meme --report report.html -o found.meme") == 1
    assert "known has protein" in capsys.readouterr().err
    assert Path("report.html").read_text() == Path("found.meme").read_text() == "old"


def test_sites_of_regions_are_written_on_the_genome():
    assert run("-o sites.bed") == 0
    assert Path("sites.bed").read_text().startswith("chr1\t20\t30\tmotif_1")


def test_other_good_matches_are_named_in_view():
    assert run("-n 1 --known known.jaspar --control others.bed --report report.html") == 0
    text = Page("report.html").text
    assert "and 1 other known motif: twin" in text
    assert "and 1 similar motif: " in text


def test_the_summary_does_not_pass_off_the_nearest_motif_as_a_match(capsys):
    rc.write_motifs(rc.read_motifs("known.jaspar")[:20], "unrelated.meme")
    assert run("--known unrelated.meme") == 0
    assert "none; nearest m" in capsys.readouterr().err


def test_rna_motifs_name_what_is_found_on_the_given_strand():
    rc.write_motifs([WORD.replace("T", "U"), "GGACA"], "rna.meme")
    assert run("-n 1 --known rna.meme -o sites.tsv --report report.html") == 0
    assert "--single-strand" in Page("report.html").command
    assert f"1. {WORD}" in Page("report.html").text
