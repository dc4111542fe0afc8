"""Reading and writing sequences and tracks."""

from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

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
