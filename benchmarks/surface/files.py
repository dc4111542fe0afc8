"""Reading and writing sequences and tracks."""

import re
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyfaidx

import randcore as rc
from benchmarks.sequences import read_with_biopython
from benchmarks.surface.case import OURS, Cases
from benchmarks.surface.inputs import letters, levels, write_fasta

cases = Cases()


@cases.add("`read_fasta`, uneven records", 3000, 3_000_000)
def fasta(n):
    text = letters(n)
    cuts = [0, *np.unique(np.random.default_rng(5).integers(1, n, n // 1500)).tolist(), n]
    path = write_fasta(text[start:end] for start, end in pairwise(cuts))
    yield OURS, partial(rc.read_fasta, path)
    yield "Biopython", partial(read_with_biopython, path)


def track(n):
    start = 25 * np.arange(n)
    columns = [np.full(n, "scaffold_12"), start, start + 25, levels(n).round(2)]
    return np.rec.fromarrays(columns, names="sequence,start,end,score")


@cases.add("`write_bed`", 30, 100_000)
def bed(n):
    rows = track(n)
    yield OURS, partial(rc.write_bed, rows, "out.bed")
    yield "pandas", partial(pd.DataFrame(rows).to_csv, "out.bed", sep="\t", index=False)


@cases.add("`sequences.read_bedgraph`", 30, 100_000)
def bedgraph(n):
    pd.DataFrame(track(n)).to_csv("in.bedgraph", sep="\t", header=False, index=False)
    yield OURS, partial(rc.sequences.read_bedgraph, "in.bedgraph")
    yield "pandas", partial(pd.read_csv, "in.bedgraph", sep="\t", header=None)


@cases.add("`sequences.read_numbers`", 30, 100_000)
def numbers(n):
    np.savetxt("in.txt", levels(n), "%.4f")
    yield OURS, partial(rc.sequences.read_numbers, "in.txt")
    yield "pandas", partial(pd.read_csv, "in.txt", header=None)


@cases.add("`sequences.read_track`, CNVkit's bins", 30, 100_000)
def bins(n):
    table = pd.DataFrame(track(n)).assign(gene="Antitarget", log2=levels(n).round(6), weight=0.75)
    table.to_csv("in.cnr", sep="\t", index=False)
    wanted = ["sequence", "start", "end", "log2", "weight"]
    yield OURS, partial(rc.sequences.read_track, "in.cnr", "log2", "weight")
    yield "pandas", partial(pd.read_csv, "in.cnr", sep="\t", usecols=wanted)


@cases.add("`sequences.write_tsv`", 30, 100_000)
def tsv(n):
    rows = track(n)
    yield OURS, partial(rc.sequences.write_tsv, rows, "out.tsv")
    yield "pandas", partial(pd.DataFrame(rows).to_csv, "out.tsv", sep="\t", index=False)


@cases.add("`read_regions`, n peaks", 30, 10_000)
def regions(n):
    Path("genome.fa").write_text("\n".join([">chr1", *re.findall(".{60}", letters(1_200_000)), ""]))
    starts = np.random.default_rng(5).integers(0, 1_000_000, n)
    Path("peaks.bed").write_text("".join(f"chr1\t{at}\t{at + 200}\n" for at in starts))

    def by_hand():
        peaks = pd.read_csv("peaks.bed", sep="\t", header=None).itertuples(index=False)
        with pyfaidx.Fasta("genome.fa") as genome:
            return [str(genome[name][start:end]) for name, start, end in peaks]

    yield OURS, partial(rc.read_regions, "peaks.bed", "genome.fa")
    yield "pandas and pyfaidx", by_hand
