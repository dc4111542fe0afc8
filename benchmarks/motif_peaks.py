"""Motif discovery on ChIP-seq, CLIP and SELEX sets whose factor is known, beside STREME.

The sets, with STREME's recorded ranks and CPU times, are read from the folder `peaks` in
RANDCORE_DATA. A ChIP motif is right if memelite's Tomtom gives one of the factor's JASPAR matrices
a p-value of at most 0.001, and any other if its most probable word matches the known pattern.
"""

import csv
import os
import re
import time
from pathlib import Path

import randcore as rc
from benchmarks.harness import print_table

TOMTOM_LEVEL = 0.001


def read_sets(folder):
    """Return the rows of known.tsv. Every third was kept aside while the method was chosen."""
    with open(folder / "peaks" / "known.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [row | {"aside": index % 3 == 2} for index, row in enumerate(rows)]


def discover(folder, known, with_control, rng=1):
    """Return a set's first three motifs, and the CPU seconds that they took."""
    stem = folder / "peaks" / known["set"]
    sequences = rc.read_fasta(f"{stem}.fa.gz")
    control = rc.read_fasta(f"{stem}.control.fa.gz") if with_control else None
    options = {"both_strands": known["assay"] != "CLIP", "control": control, "workers": 1}
    start = time.process_time()
    motifs = rc.find_motifs(sequences, n_motifs=3, rng=rng, **options)
    return motifs, time.process_time() - start


class Judge:
    """Tells which of the motifs found is the first right one."""

    def __init__(self, folder):
        files = "peaks/known.jaspar.gz", "matrices/jaspar2024_vertebrates.jaspar.gz"
        matrices = {motif.name: motif for file in files for motif in rc.read_motifs(folder / file)}
        self.names = list(matrices)
        self.targets = [motif.probabilities.T for motif in matrices.values()]

    def rank(self, known, motifs):
        """Return its place, from 1, or 0 if none is right."""
        if known["jaspar_id"]:
            from memelite import tomtom

            p = tomtom([motif.probabilities.T for motif in motifs], self.targets, n_jobs=1)[0]
            columns = [self.names.index(name) for name in known["jaspar_id"].split(",")]
            right = list(p[:, columns].min(axis=1) <= TOMTOM_LEVEL)
        else:
            strands = [
                [m] if known["assay"] == "CLIP" else [m, m.reverse_complement()] for m in motifs
            ]
            right = [
                any(re.search(known["consensus_regex"], likeliest_word(m)) for m in both)
                for both in strands
            ]
        return right.index(True) + 1 if True in right else 0


def likeliest_word(motif):
    return "".join("ACGT"[code] for code in motif.counts.argmax(axis=1))


def tally(ranks):
    return f"{sum(rank == 1 for rank in ranks)} ({sum(rank > 0 for rank in ranks)})"


def main():
    if "RANDCORE_DATA" not in os.environ:
        print("Set RANDCORE_DATA to the folder of public data to score motif discovery on peaks.")
        return
    folder = Path(os.environ["RANDCORE_DATA"])
    judge, sets, rows = Judge(folder), read_sets(folder), []
    for assay in ("ChIP-seq", "CLIP", "SELEX-seq"):
        for column in ("streme", "streme_control"):
            chosen = [row for row in sets if row["assay"] == assay and row[f"{column}_rank"]]
            runs = [discover(folder, row, column != "streme") for row in chosen]
            ours = [judge.rank(row, run[0]) for row, run in zip(chosen, runs, strict=True)]
            theirs = [int(row[f"{column}_rank"]) for row in chosen]
            aside = [index for index, row in enumerate(chosen) if row["aside"]]
            seconds = sum(run[1] for run in runs)
            rows.append(
                [
                    assay + ", with control" * (column != "streme"),
                    len(chosen),
                    tally(ours),
                    tally(theirs),
                    len(aside),
                    *(tally([ranks[index] for index in aside]) for ranks in (ours, theirs)),
                    seconds,
                    sum(float(row[f"{column}_seconds"]) for row in chosen) / seconds,
                ]
            )
    print_table(
        "Sets whose first motif is right (or one of the first three), and CPU time on one core",
        ["assay", "sets", "right", "STREME", "aside", "right", "STREME", "seconds", "vs STREME"],
        rows,
    )
