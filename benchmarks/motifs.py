"""Scanning the E. coli genome against lightmotif, MOODS and memelite; comparison and enrichment.

Each scan starts from the genome in memory and from count matrices, and ends with every hit on
both strands. memelite is handed the genome already one-hot encoded, which is its fastest way in.
"""

import os
import time
import warnings
from functools import partial
from pathlib import Path

import lightmotif
import memelite
import MOODS.scan
import MOODS.tools
import numba
import numpy as np

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race

GENOME = Path("/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz")
DATA = Path(os.environ.get("RANDCORE_DATA", Path(__file__).parents[2] / "shared" / "data"))
JASPAR = DATA / "matrices" / "jaspar2016_vertebrates_100.jaspar"
VERTEBRATES = DATA / "matrices" / "jaspar2024_vertebrates.jaspar.gz"
PEAKS = DATA / "peaks" / "kb_CEBPB_SydhK562CebpbIggrab"
# SEA 5.4.1 on those 879 motifs, with 500 peaks and 500 controls, on an AMD EPYC (Zen 5).
SEA_SECONDS = 5.2
PSEUDOCOUNT = 0.1
UNIFORM = [0.25] * 4


def with_randcore(motifs, genome, p_value):
    return len(rc.scan(motifs, genome, p_value, workers=1))


def with_lightmotif(motifs, genome, p_value):
    striped = lightmotif.stripe(genome)
    hits = 0
    for motif in motifs:
        columns = dict(zip("ACGT", motif.counts.T.astype(int).tolist(), strict=True))
        scores = lightmotif.CountMatrix(columns).normalize(PSEUDOCOUNT / 4).log_odds()
        threshold = scores.score(p_value)
        for strand in (scores, scores.reverse_complement()):
            hits += len(list(lightmotif.scan(strand, striped, threshold=threshold)))
    return hits


def with_moods(motifs, genome, p_value):
    scores = [MOODS.tools.log_odds(m.counts.T.tolist(), UNIFORM, PSEUDOCOUNT) for m in motifs]
    thresholds = [MOODS.tools.threshold_from_p(matrix, UNIFORM, p_value) for matrix in scores]
    scores += [MOODS.tools.reverse_complement(matrix) for matrix in scores]
    scanner = MOODS.scan.Scanner(7)
    scanner.set_motifs(scores, UNIFORM, thresholds * 2)
    return sum(map(len, scanner.scan(genome)))


def with_memelite(motifs, one_hot, p_value):
    matrices = {motif.name: motif.probabilities.T for motif in motifs}
    return sum(map(len, memelite.fimo(matrices, one_hot, threshold=p_value)))


def against_peers(motifs, genome):
    letters = np.frombuffer(genome.encode(), np.uint8)
    one_hot = (letters == np.frombuffer(b"ACGT", np.uint8)[:, None]).astype(np.int8)[None]
    with_memelite(motifs[:1], one_hot, 1e-4)  # Its first call compiles it.
    by_name = {motif.description: motif for motif in motifs}
    choices = {f"{n}, width {by_name[n].width}": [by_name[n]] for n in ("MAX", "CTCF")}
    for label, chosen in (choices | {f"all {len(motifs)}": motifs}).items():
        for p_value in (1e-4, 1e-5):
            contenders = {
                "randcore": partial(with_randcore, chosen, genome, p_value),
                "lightmotif": partial(with_lightmotif, chosen, genome, p_value),
                "MOODS": partial(with_moods, chosen, genome, p_value),
                "memelite": partial(with_memelite, chosen, one_hot, p_value),
            }
            ours, *peers = (
                1000 * seconds for seconds in race(contenders, clock=time.process_time).values()
            )
            yield label, f"{p_value:.0e}", contenders["randcore"](), ours, *peers, min(peers) / ours


def on_two_threads(motifs, genome):
    jobs = {
        "100 motifs, 4.9 Mb": (motifs, genome),
        "100 motifs, 49 Mb": (motifs, [genome] * 10),
        "1,000 motifs, 4.9 Mb": (motifs * 10, genome),
        "1 motif, 49 Mb": (motifs[:1], [genome] * 10),
    }
    for label, job in jobs.items():
        one, two = race({str(n): partial(rc.scan, *job, workers=n) for n in (1, 2)}).values()
        yield label, 1000 * one, 1000 * two, one / two


def memory():
    for copies in (1, 10, 40):
        load = (
            "import randcore as rc\n"
            f"motifs = rc.read_motifs({str(JASPAR)!r})\n"
            f"genomes = rc.read_fasta({str(GENOME)!r}) * {copies}\n"
        )
        extra = peak_megabytes(f"{load}rc.scan(motifs, genomes)") - peak_megabytes(load)
        yield f"{4.939 * copies:.3g} Mb", extra


def naming():
    known = rc.read_motifs(VERTEBRATES)
    matrices = [motif.probabilities.T.copy() for motif in known]
    peaks, controls = (rc.read_fasta(f"{PEAKS}{kind}.fa.gz") for kind in ("", ".control"))
    compare = partial(rc.compare_motifs, known, known, workers=1)
    calls = {
        "memelite": partial(memelite.tomtom, matrices, matrices, n_jobs=1),
        "default": compare,
        "every pair": partial(compare, max_q_value=1),
        "enrichment": partial(rc.motif_enrichment, known, peaks, controls, workers=1),
    }
    theirs = calls["memelite"]()[0].copy()
    np.fill_diagonal(theirs, np.inf)
    rows = calls["every pair"]()
    rows = rows[rows["query"] != rows["target"]][::-1]
    best = dict(rows[["query", "target"]].tolist())
    agreed = [best[m.name] == known[i].name for m, i in zip(known, theirs.argmin(1), strict=True)]
    print(f"\nThe best match other than itself is memelite's for {np.mean(agreed):.1%} of motifs.")
    seconds = race(calls, clock=time.process_time)
    for job, peer, other in (
        ("default", "memelite", seconds["memelite"]),
        ("every pair", "memelite", seconds["memelite"]),
        ("enrichment", "SEA, on record", SEA_SECONDS),
    ):
        yield job, 1000 * seconds[job], peer, 1000 * other, other / seconds[job]


def main():
    for path in (GENOME, JASPAR, VERTEBRATES):
        if not path.exists():
            print(f"\nThe motif benchmark needs {path}: see docs/speed/motifs.md")
            return
    warnings.filterwarnings("ignore", ".* is out of reach")
    numba.set_num_threads(1)
    motifs, genome = rc.read_motifs(JASPAR), rc.read_fasta(GENOME)[0].sequence
    print_table(
        "Scanning E. coli (4.9 Mb) on one thread, set-up included, in milliseconds",
        ["motifs", "p", "hits", "randcore", "lightmotif", "MOODS", "memelite", "speed-up"],
        against_peers(motifs, genome),
    )
    print_table(
        "Threads, in milliseconds",
        ["job", "one", "two", "speed-up"],
        on_two_threads(motifs, genome),
    )
    print_table(
        "Peak memory of a scan for 100 motifs", ["letters", "MB beyond the input"], memory()
    )
    print_table(
        "JASPAR against itself, and in 500 peaks against 500 controls, in CPU milliseconds",
        ["job", "randcore", "peer", "peer's time", "speed-up"],
        naming(),
    )
