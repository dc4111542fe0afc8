"""Motif discovery."""

import os
from functools import partial
from pathlib import Path

import pandas as pd

import randcore as rc
from benchmarks.motif_discovery import planted
from benchmarks.surface.case import OURS, Cases, SelfTimed
from benchmarks.surface.inputs import command

cases = Cases()


def peaks(n):
    return planted(n // 150, 150, 9, 1, seed=7, share=0.7)[0]


@cases.add("`find_motifs`, peaks of 150 letters", 1500, 60_000)
def discovery(n):
    yield OURS, partial(rc.find_motifs, peaks(n), rng=1, workers=1)


@cases.add("`find_motifs`, with a control of the same size", 1500, 60_000)
def discovery_with_control(n):
    control = planted(n // 150, 150, 9, 1, seed=8, share=0)[0]
    yield OURS, partial(rc.find_motifs, peaks(n), control=control, rng=1, workers=1)


# Two of the public sets of peaks, by their size. STREME's times on them are on record.
RECORDED = {500: "kb_CEBPB_SydhK562CebpbIggrab", 3000: "db_FOXA1_HepG2"}


@cases.add("`find_motifs`, three motifs in n peaks", 500, 3000)
def real_peaks(n):
    folder = Path(os.environ.get("RANDCORE_DATA", "")) / "peaks"
    if n not in RECORDED or not folder.is_dir():
        yield OURS, partial(rc.find_motifs, peaks(100 * n), n_motifs=3, rng=1, workers=1)
        return
    records = rc.read_fasta(folder / f"{RECORDED[n]}.fa.gz")
    yield OURS, partial(rc.find_motifs, records, n_motifs=3, rng=1, workers=1)
    known = pd.read_csv(folder / "known.tsv", sep="\t", index_col="set")
    yield "STREME, on record", SelfTimed(lambda: float(known.loc[RECORDED[n], "streme_seconds"]))


command(cases, "motifs", peaks, 1500, 60_000)
