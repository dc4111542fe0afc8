"""How well hidden Markov models call real data, from the folder that RANDCORE_DATA names.

Its tracks/SOURCES.md credits the data and defines the scores.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import randcore as rc
from benchmarks.harness import print_table

ALTERED = 0.2
ISLAND_WINDOW, ISLAND_GC, ISLAND_CPG = 500, 0.55, 0.65


def coriell(tracks: Path, emission: str, seed: int = 1, **options) -> tuple[int, int, int]:
    """Fit each cell line. Return the altered probes, those called rightly, and the false calls."""
    probes = pd.read_csv(tracks / "coriell15.csv.gz").dropna(subset="log2")
    altered = found = false = 0
    for _, line in probes[probes.chrom <= 22].groupby("sample"):
        ratios = [rows.log2.to_numpy() for _, rows in line.groupby("chrom")]
        model = rc.fit_hmm(ratios, 3, emission, rng=seed, **options)
        levels = model.emissions.mu[np.concatenate(model.viterbi(ratios))]
        calls = np.sign(levels) * (np.abs(levels) > ALTERED)
        normal = (line.truth == "Normal").to_numpy()
        altered += np.sum(~normal)
        found += np.sum(
            calls[~normal]
            == np.sign(line.log2[~normal].groupby([line.chrom, line.truth]).transform("median"))
        )
        false += np.count_nonzero(calls[normal])
    return altered, found, false


def chip_seq(tracks: Path, emission: str, bin_size: int | None = 200, seed: int = 1) -> int:
    """Call peaks in each sample with two states, and return the number of labels broken."""
    coverage = pd.read_csv(tracks / "chipseq.csv.gz")
    labels = pd.read_csv(tracks / "chipseq_labels.csv.gz")
    wrong = 0
    for sample, rows in coverage.groupby("sample"):
        track = rows.rename(columns={"sample": "chrom", "count": "value"})
        segments = rc.fit_hmm(track, 2, emission, seed, bin_size=bin_size).segment(track).segments
        starts, ends = (segments[field][segments["state"] == 1] for field in ("start", "end"))
        for _, start, end, label in labels[labels["sample"] == sample].itertuples(index=False):
            peaks = np.sum((starts < end) & (ends > start))
            wrong += not {
                "noPeaks": peaks == 0,
                "peaks": peaks > 0,
                "peakStart": np.sum((starts >= start) & (starts < end)) == 1,
                "peakEnd": np.sum((ends > start) & (ends <= end)) == 1,
            }[label]
    return wrong


def islands_by_rule(sequence: str) -> np.ndarray:
    """Mark the bases of every window that meets Takai and Jones's rule."""
    letters = np.frombuffer(sequence.upper().encode(), "S1")
    is_c, is_g = letters == b"C", letters == b"G"

    def in_windows(flags, width):
        sums = np.concatenate([[0], np.cumsum(flags)])
        return sums[width:] - sums[:-width]

    c, g = in_windows(is_c, ISLAND_WINDOW), in_windows(is_g, ISLAND_WINDOW)
    cpg = in_windows(is_c[:-1] & is_g[1:], ISLAND_WINDOW - 1)
    passes = (c + g >= ISLAND_GC * ISLAND_WINDOW) & (cpg * ISLAND_WINDOW >= ISLAND_CPG * c * g)
    return in_windows(np.pad(passes, ISLAND_WINDOW - 1), ISLAND_WINDOW) > 0


def cpg_islands(sequence: str, order: int, held_out: bool) -> tuple[float, float]:
    """Return the precision and recall by base. If `held_out`, each half calls the other."""
    truth, middle = islands_by_rule(sequence), len(sequence) // 2
    halves = [slice(middle), slice(middle, None)] if held_out else [slice(None)]
    models = [rc.fit_hmm(sequence[half], order=order, known_states=truth[half]) for half in halves]
    paths = [
        model.viterbi(sequence[half]) for model, half in zip(models[::-1], halves, strict=True)
    ]
    called = np.concatenate(paths) == 1
    return truth[called].mean(), called[truth].mean()


def regions(sequence: str):
    for states in (2, 3, 4, 6):
        model = rc.fit_hmm(sequence, states, rng=1)
        yield states, f"{len(model.segment(sequence).segments):,}", model.converged


def main() -> None:
    if "RANDCORE_DATA" not in os.environ:
        print("Set RANDCORE_DATA to the folder of public data.")
        return
    tracks = Path(os.environ["RANDCORE_DATA"]) / "tracks"
    print_table(
        "Coriell cell lines, three states",
        ["emission", "altered probes", "called", "false calls"],
        ((kind, *coriell(tracks, kind)) for kind in ("student_t", "normal")),
    )
    print_table(
        "ChIP-seq peaks, two states: wrong labels of 22",
        ["emission", "bins of 200", "single bases"],
        (
            (kind, chip_seq(tracks, kind), chip_seq(tracks, kind, None))
            for kind in ("negative_binomial", "poisson")
        ),
    )
    hla = rc.read_fasta(tracks / "hla_BA000025.fa.gz")[0].sequence
    print_table(
        "CpG islands of the HLA region, fitted from known states",
        ["order", "held out", "precision", "recall"],
        ((k, held, *cpg_islands(hla, k, held)) for k in (1, 0) for held in (False, True)),
    )
    print_table("The HLA region, by default", ["states", "segments", "converged"], regions(hla))
