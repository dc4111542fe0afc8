"""Motif discovery: what it recovers, whether its p-values are honest, and how long it takes.

The real sets, with MEME's and STREME's recorded results and times, are read from the folder
`motifs` in RANDCORE_DATA. Without it, only simulated sequences are used.
"""

import csv
import os
import time
from functools import partial
from pathlib import Path

import numpy as np

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race

# The recorded times come from a machine where 10^9 dependent steps of xorshift64 took this long.
YARDSTICK_SECONDS = 1.87
CHIP_SEQ = ("jund", "ctcf", "klf1", "oct4", "mafk")
# JunD also binds the CRE, which is the stronger motif in these peaks.
ALSO_RIGHT = {"jund.fa": ["TGACGTCA"]}
IUPAC = {"U": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
IUPAC |= {"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG"}

find = partial(rc.find_motifs, rng=1, workers=1)


def agreement(motif, known):
    """Return the share of `known`'s informative letters that the motif has, at its best offset."""
    dna = motif.alphabet != "protein"
    wanted = {
        at: IUPAC.get(code, code) if dna else code
        for at, code in enumerate(known)
        if code != ("N" if dna else "X")
    }
    shares = []
    letters = "ACGT" if dna else motif.letters
    for strand in [motif, motif.reverse_complement()] if motif.alphabet == "dna" else [motif]:
        top = {at: letters[code] for at, code in enumerate(strand.counts.argmax(axis=1))}
        for offset in range(-len(known), motif.width):
            shares.append(np.mean([top.get(at + offset, "-") in ok for at, ok in wanted.items()]))
    return max(shares)


def yardstick():
    """Return how long this machine takes for one second of the recorded one."""
    from numba import njit

    @njit("u8(u8, i8)")
    def xorshift(state, steps):
        for _ in range(steps):
            state ^= state << np.uint64(13)
            state ^= state >> np.uint64(7)
            state ^= state << np.uint64(17)
        return state

    return (
        10
        * race({"": partial(xorshift, 1, 10**8)}, clock=time.process_time)[""]
        / YARDSTICK_SECONDS
    )


def real_sets(folder):
    scale = yardstick()
    with open(folder / "known.tsv", encoding="utf-8") as file:
        sets = list(csv.DictReader(file, delimiter="\t"))
    rows = []
    for known in sets:
        records, name = rc.read_fasta(folder / known["file"]), known["file"].split(".")[0]
        answers = [known["known_consensus"], *ALSO_RIGHT.get(known["file"], [])]
        at_width = partial(find, records, int(known["width"]))
        motifs = at_width() + find(records)
        right = ["yes" if max(agreement(m, a) for a in answers) >= 0.8 else "no" for m in motifs]
        seconds = race({"": at_width}, rounds=2, clock=time.process_time)[""]
        meme, streme = (
            scale * float(known[key]) / seconds for key in ("meme_cpu_s", "streme_1motif_cpu_s")
        )
        found = [motifs[0].consensus, f"{motifs[0].p_value:.0e}", *right, known["meme_match"]]
        rows.append([name, *found, 1000 * seconds, meme, streme if name in CHIP_SEQ else None])
    totals = [sum(row[column] == "yes" for row in rows) for column in (3, 4, 5)]
    print_table(
        f"Real sets at the known width, on one core (recorded times scaled by {scale:.2f})",
        ["set", "first motif", "p", "right", "no width", "MEME", "ms", "vs MEME", "vs STREME"],
        [*rows, ["all", None, None, *totals, None, None, None]],
    )


def planted(count, length, width, changes, seed, share=1.0):
    """Return random DNA, with a changed copy of one word in a share of it, and the word."""
    rng = np.random.default_rng(seed)
    codes, word = rng.integers(4, size=(count, length)), rng.integers(4, size=width)
    for row in codes[: round(share * count)]:
        copy, start = word.copy(), rng.integers(length - width + 1)
        copy[rng.choice(width, changes, replace=False)] += rng.integers(1, 4, changes)
        row[start : start + width] = copy % 4
    letters = np.frombuffer(b"ACGT", "S1")
    return [letters[row].tobytes().decode() for row in codes], letters[word].tobytes().decode()


def recovery(runs=20):
    for width, changes in [(10, 1), (10, 2), (12, 2), (12, 3), (15, 3), (15, 4), (15, 5), (18, 5)]:
        problems = [planted(20, 600, width, changes, seed) for seed in range(runs)]
        options = [{"width": width, "method": method} for method in ("em", "gibbs", "auto")] + [{}]
        yield [f"({width}, {changes})"] + [
            sum(agreement(find(s, n_shuffles=0, **o)[0], word) == 1 for s, word in problems)
            for o in options
        ]


def calibration(folder, runs=200):
    promoters = [record.sequence for record in rc.read_fasta(folder / "yeast_background.fa.gz")]
    rng = np.random.default_rng(1)
    for name in ("real", "shuffled"):
        p = []
        for seed in range(runs):
            sample = [promoters[index] for index in rng.choice(len(promoters), 20, replace=False)]
            if name == "shuffled":
                sample = ["".join(rng.permutation(list(text))) for text in sample]
            p.append(find(sample, rng=seed)[0].p_value)
        yield [name, *(f"{np.mean(np.array(p) <= level):.1%}" for level in (0.01, 0.05, 0.25, 0.5))]


def scaling():
    for count in (1000, 3000, 10_000, 30_000):
        peaks, _ = planted(count, 200, 10, 1, seed=1, share=0.5)
        seconds = race({"": partial(find, peaks)}, rounds=1, clock=time.process_time)[""]
        megabytes = peak_megabytes(
            "from benchmarks.motif_discovery import find, planted\n"
            f"find(planted({count}, 200, 10, 1, seed=1, share=0.5)[0])"
        )
        yield [f"{count:,}", seconds, megabytes]


def main():
    if "RANDCORE_DATA" in os.environ:
        folder = Path(os.environ["RANDCORE_DATA"]) / "motifs"
        real_sets(folder)
        print_table(
            "Share of 200 runs on 20 random yeast promoters with a p-value of at most",
            ["promoters", "0.01", "0.05", "0.25", "0.5"],
            calibration(folder),
        )
    print_table(
        "Planted words recovered exactly, of 20, in 20 sequences of 600 letters",
        ["(width, changes)", "em", "gibbs", "auto", "auto, no width"],
        recovery(),
    )
    print_table(
        "Peaks of 200 letters, half with a site, at default settings on one thread",
        ["peaks", "CPU seconds", "peak MB"],
        scaling(),
    )
