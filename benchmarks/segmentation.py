"""Exact segmentation against ruptures and skchange, and how its cost grows."""

import math
import time
from functools import partial
from pathlib import Path

import numpy as np

import randcore as rc
from benchmarks import harness
from benchmarks.harness import peak_megabytes, print_table

LAMBDA = Path("/usr/share/doc/bowtie2/examples/reference/lambda_virus.fa.gz")
E_COLI = Path("/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz")
race = partial(harness.race, clock=time.process_time)


def main():
    if LAMBDA.exists() and E_COLI.exists():
        header = ["genome", "changes", "randcore, ms", "ruptures on lambda, ms", "ratio", "peak MB"]
        print_table("Genomes, with the default penalty", header, genomes())
    else:
        print("\nThe genomes need Debian's bowtie-examples and bowtie2-examples.")
    header = [
        "values",
        "changes",
        "FPOP, ns",
        "same objective, ns",
        "ratio",
        "defaults, ns",
        "ratio",
    ]
    print_table("normal_mean against skchange's FPOP, for each value", header, means())
    header = ["data", "randcore, ms", "ruptures, ms", "ratio", "same changes"]
    print_table("Several columns and weights", header, columns())
    header = ["DNA", "50 kb", "500 kb", "5 Mb", "50 Mb", "worst step"]
    print_table("Seconds by length", header, growth())
    print_table("Hard cases of 10^6 values", ["case", "seconds"], hard_cases())
    header = ["noise", "30 values", "500", "5,000", "50,000", "finds both steps"]
    print_table("Flat runs that get a change, with the defaults", header, false_changes())


def dna(gc, size, seed=1):
    rng = np.random.default_rng(seed)
    codes = 2 * (rng.random(size, np.float32) < gc).view(np.uint8) + rng.integers(
        2, size=size, dtype=np.uint8
    )
    return codes.tobytes().translate(bytes.maketrans(b"\0\1\2\3", b"ATGC")).decode()


def mosaic(size):
    """Regions of 20 kb on average, with GC contents from 35% to 60%."""
    rng = np.random.default_rng(2)
    lengths = rng.geometric(1 / 20_000, size // 10_000 + 10)
    return dna(
        np.repeat(rng.uniform(0.35, 0.6, len(lengths)).astype(np.float32), lengths)[:size], size
    )


def genomes():
    from ruptures import KernelCPD

    phage, bacterium = (rc.read_fasta(path)[0].sequence for path in (LAMBDA, E_COLI))
    one_hot = (np.array(list(phage))[:, None] == np.array(list("ACGT"))).astype(float)
    # Near equal frequencies, a squared error of 1 is 2 in log-likelihood.
    peer, penalty = KernelCPD("linear", min_size=1), rc.segment(phage).penalty / 2
    calls = {LAMBDA: partial(rc.segment, phage), E_COLI: partial(rc.segment, bacterium)}
    found = []
    seconds = race({"peer": lambda: found.append(peer.fit(one_hot).predict(pen=penalty)), **calls})
    for name, path in (("phage lambda, 48.5 kb", LAMBDA), ("E. coli, 4.9 Mb", E_COLI)):
        memory = peak_megabytes(f"import randcore as rc; rc.segment(rc.read_fasta({str(path)!r}))")
        ours, theirs = 1e3 * seconds[path], 1e3 * seconds["peer"]
        yield name, calls[path]().n_changes, ours, theirs, theirs / ours, memory
    print(f"\nruptures puts lambda's changes at {list(map(int, found[0][:-1]))}.")


def means():
    from skchange.detectors import FPOP

    for size, changes in [(10**4, 10), (10**5, 10), (10**5, 100), (10**6, 10), (10**6, 1000)]:
        rng = np.random.default_rng(3)
        levels = np.cumsum(rng.uniform(0.5, 2, changes + 1) * rng.choice([-1, 1], changes + 1))
        values = rng.normal(levels[np.arange(size) * (changes + 1) // size])
        penalty = 1.5 * math.log(size)
        calls = {
            "peer": partial(
                FPOP(penalty=2 * penalty).fit(values[:, None]).predict, values[:, None]
            ),
            "same": partial(rc.segment, values, penalty=penalty, sigma=1),
            "defaults": partial(rc.segment, values),
        }
        np.testing.assert_array_equal(calls["same"]().change_points, calls["peer"]())
        peer, same, defaults = (1e9 * seconds / size for seconds in race(calls).values())
        yield f"{size:,}", changes, peer, same, peer / same, defaults, peer / defaults


def columns():
    from ruptures import KernelCPD, Pelt
    from ruptures.base import BaseCost

    class Weighted(BaseCost):
        """ruptures has no weights, but takes a cost of the user's."""

        model, min_size = "weighted", 1

        def fit(self, signal):
            self.signal = signal
            self.sums = np.vstack([[0, 0], np.cumsum(np.c_[signal[:, 1], signal.prod(axis=1)], 0)])
            return self

        def error(self, start, end):
            weight, total = self.sums[end] - self.sums[start]
            return -(total**2) / weight

    def row(name, ours, theirs):
        same = ours().change_points.tolist() == list(theirs()[:-1])
        mine, peer = race({"ours": ours, "peer": theirs}, rounds=3).values()
        return name, 1e3 * mine, 1e3 * peer, peer / mine, same

    rng = np.random.default_rng(7)
    for size, width in [(5000, 4), (20_000, 4), (20_000, 32)]:
        values = rng.normal(np.repeat(rng.normal(size=(10, width)), size // 10, axis=0))
        penalty = (width + 2) / 2 * math.log(size)
        ours = partial(rc.segment, values, axis=0, sigma=1, penalty=penalty)
        theirs = partial(KernelCPD("linear", min_size=1).fit(values).predict, pen=2 * penalty)
        yield row(f"{size:,} rows of {width} columns", ours, theirs)
    weights = rng.uniform(0.2, 2, 1000)
    values = rng.normal(np.repeat(rng.normal(0, 2, 10), 100), weights**-0.5)
    peer = Pelt(custom_cost=Weighted(), min_size=1, jump=1).fit(np.c_[values, weights])
    ours = partial(rc.segment, values, weights=weights, sigma=1, penalty=10)
    yield row("1,000 weighted values", ours, partial(peer.predict, pen=20))


def growth():
    for name, make in (("regions of 20 kb", mosaic), ("no change", partial(dna, 0.5))):
        sequence = make(50_000_000)
        calls = {size: partial(rc.segment, sequence[: 5 * 10**size]) for size in (4, 5, 6, 7)}
        seconds = np.array(list(race(calls, rounds=3).values()))
        yield name, *seconds.tolist(), f"{(seconds[1:] / seconds[:-1]).max():.1f}x"


def hard_cases():
    size = 10**6
    flat, noise = dna(0.5, size), np.random.default_rng(4).normal(size=size)
    depth = np.convolve(np.random.default_rng(5).poisson(0.3, size + 99), np.ones(100), "valid")
    calls = {
        "DNA with no change": partial(rc.segment, flat),
        "GC content drifting from 30% to 70%": partial(
            rc.segment, dna(np.linspace(0.3, 0.7, size), size)
        ),
        "half of it one run of N": partial(
            rc.segment, flat[: size // 4] + "N" * (size // 2) + flat[-size // 4 :]
        ),
        "no change, `n_changes=2`": partial(rc.segment, flat, n_changes=2),
        "no change, `n_changes=10`": partial(rc.segment, flat, n_changes=10),
        "one letter (all ties), `n_changes=2`": partial(rc.segment, "A" * size, n_changes=2),
        "`penalty=2, min_size=1000`": partial(rc.segment, flat, penalty=2, min_size=1000),
        "10,000 sequences of 100 letters": partial(
            rc.segment, [flat[at : at + 100] for at in range(0, size, 100)]
        ),
        "`normal`, drifting variance": partial(
            rc.segment, noise * np.linspace(1, 2, size), "normal"
        ),
        "`poisson`, per-base depth": partial(rc.segment, depth),
    }
    return race(calls, rounds=1).items()


def false_changes():
    """Each noise takes a step of 0 or 1 at every position, and is flat where that is 0."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(6)

    def depth(step, mean=30):
        starts = rng.poisson(np.pad(mean / 100 * (1 + step), (99, 0), "edge"))
        return np.convolve(starts, np.ones(100), "valid")

    def autoregression(step):
        return step + lfilter([0.8], [1, -0.6], rng.normal(size=step.size + 50))[50:]

    noises = {
        "normal, step of 1 sigma": rng.normal,
        "the same with 0.5% outliers": lambda step: rng.normal(
            step + 12 * (rng.random(step.size) < 0.005)
        ),
        "Student's t, 3 degrees of freedom": lambda step: step + rng.standard_t(3, step.size),
        "Poisson, 5 to 7": lambda step: rng.poisson(5 + 2 * step),
        "sparse counts, 0.1 to 0.5": lambda step: rng.poisson(0.1 + 0.4 * step),
        "overdispersed counts, 40 to 60": lambda step: rng.poisson(rng.gamma(4, 10 + 5 * step)),
        "depth of 100-base reads, 30 to 60": depth,
        "that depth, rescaled to fractions": lambda step: 0.37 * depth(step),
        "Poisson counts of that depth": lambda step: rng.poisson(depth(step)),
        "depth of 5 to 10": lambda step: depth(step, 5),
        "depth of 1 to 2": lambda step: depth(step, 1),
        "autoregression (r = 0.6), 1 sigma": autoregression,
        "log-normal, factor of e": rng.lognormal,
        "random walk, step of 10": lambda step: 10 * step + rng.normal(size=step.size).cumsum(),
        "trend of 10 sigma, step of 3": lambda step: rng.normal(
            np.linspace(0, 10, step.size) + 3 * step
        ),
    }
    steps = np.repeat([0.0, 1.0, 0.0], [2000, 1000, 2000])
    for name, noise in noises.items():
        shares = [
            np.mean([rc.segment(noise(np.zeros(size))).n_changes > 0 for _ in range(runs)])
            for size, runs in ((30, 1000), (500, 1000), (5000, 500), (50_000, 100))
        ]
        found = [rc.segment(noise(steps)).change_points for _ in range(200)]
        shares.append(
            np.mean([len(at) == 2 and abs(at - [2000, 3000]).max() < 200 for at in found])
        )
        yield name, *(f"{share:.1%}" for share in shares)
