"""Motif files and scanning."""

from functools import partial
from pathlib import Path

import memelite
from Bio import motifs as bio_motifs

import randcore as rc
from benchmarks.motifs import with_lightmotif, with_moods
from benchmarks.sequences import PROTEIN
from benchmarks.surface.case import OURS, PLAIN, Cases
from benchmarks.surface.inputs import command, letters, low_complexity, make_motifs
from randcore.reference import motifs as plain_motifs

cases = Cases()


def in_pieces(n):
    text = letters(n)
    return [text[at : at + 100] for at in range(0, n, 100)]


def parse_with_biopython():
    with open("in.jaspar") as file:
        return bio_motifs.parse(file, "jaspar")


@cases.add("`read_motifs`, n JASPAR matrices", 2, 300)
def reading_motifs(n):
    rc.write_motifs(make_motifs(n), "in.jaspar", "jaspar")
    yield OURS, partial(rc.read_motifs, "in.jaspar")
    yield "Biopython", parse_with_biopython


@cases.add("`read_motifs`, n MEME matrices", 2, 300)
def reading_meme(n):
    def with_biopython():
        with open("in.meme") as file:
            return bio_motifs.parse(file, "minimal")

    rc.write_motifs(make_motifs(n), "in.meme")
    yield OURS, partial(rc.read_motifs, "in.meme")
    yield "Biopython", with_biopython


@cases.add("`write_motifs`, n JASPAR matrices", 2, 300)
def writing_motifs(n):
    yield OURS, partial(rc.write_motifs, motifs := make_motifs(n), "in.jaspar", "jaspar")
    rc.write_motifs(motifs, "in.jaspar", "jaspar")
    theirs = parse_with_biopython()
    yield "Biopython", lambda: Path("out.jaspar").write_text(bio_motifs.write(theirs, "jaspar"))


@cases.add("`Motif.from_sites`, n sites", 20, 10_000)
def sites(n):
    text = letters(12 * n)
    aligned = [text[at : at + 12] for at in range(0, len(text), 12)]
    yield OURS, partial(rc.Motif.from_sites, aligned)
    yield "Biopython", partial(bio_motifs.create, aligned)


@cases.add("`Motif.from_consensus`, n letters", 6, 30)
def consensus(n):
    yield OURS, partial(rc.Motif.from_consensus, word := letters(n))
    yield "Biopython", partial(bio_motifs.create, [word])


@cases.add("`compare_motifs`, n motifs against 300", 1, 300)
def comparing(n):
    known = make_motifs(300)
    matrices = [motif.probabilities.T.copy() for motif in known]
    yield OURS, partial(rc.compare_motifs, known[:n], known, workers=1)
    yield "memelite", partial(memelite.tomtom, matrices[:n], matrices, n_jobs=1)


@cases.add("`motif_enrichment`, n motifs, 500 peaks and 500 controls", 5, 879)
def enrichment(n):
    peaks = in_pieces(100_000)
    yield OURS, partial(rc.motif_enrichment, make_motifs(n), peaks[:500], peaks[500:], workers=1)


def scanning(title, count, make):
    @cases.add(f"`scan`, {title}", 500, 2_000_000)
    def contenders(n):
        motifs, text = make_motifs(count + 4)[4:], make(n)
        yield OURS, partial(rc.scan, motifs, text, 1e-4, workers=1)
        yield "lightmotif", partial(with_lightmotif, motifs, text, 1e-4)
        yield "MOODS", partial(with_moods, motifs, text, 1e-4)
        yield PLAIN, lambda: [plain_motifs.scan(m.counts.tolist(), text, 1e-4) for m in motifs]


scanning("1 motif, low-complexity DNA", 1, low_complexity)
scanning("12 motifs, skewed DNA", 12, letters)


@cases.add("`scan`, 3 motifs, protein", 500, 2_000_000)
def protein_scan(n):
    yield OURS, partial(rc.scan, make_motifs(3, "protein"), letters(n, PROTEIN), 1e-5, workers=1)


command(cases, "scan", lambda n: [letters(n)], 500, 2_000_000, "in.meme")
command(cases, "enrich", in_pieces, 500, 200_000, "in.meme")
