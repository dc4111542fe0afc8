"""Escape times against a compiled fixed-step walk, and reads against wgsim."""

import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numba
import numpy as np

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race

EXACT_MEAN = 10.982  # From the series in tests/simulate/test_escape.py.
READS = 10**6


@numba.njit
def fixed_steps(n, time_step, rng):
    """Walk as `randcore.reference.simulate.escape_time` does."""
    times = np.zeros(n)
    step, rim_cosine = np.sqrt(2 * time_step), np.sqrt(1 - 0.1**2)
    for molecule in range(n):
        x = y = z = 0.0
        while True:
            x += step * rng.standard_normal()
            y += step * rng.standard_normal()
            z += step * rng.standard_normal()
            times[molecule] += time_step
            if x * x + y * y + z * z >= 1:
                distance = np.sqrt(x * x + y * y + z * z)
                if z >= rim_cosine * distance:
                    break
                scale = 2 / distance - 1
                x, y, z = x * scale, y * scale, z * scale
    return times


def escapes():
    fixed_steps(1, 0.01, np.random.default_rng(1))
    methods = {
        "randcore": lambda: rc.simulate.escape_times(400_000, rng=1, workers=1).times,
        "steps of 1e-4, in numba": lambda: fixed_steps(10_000, 1e-4, np.random.default_rng(1)),
    }
    for title, method in methods.items():
        kept = []
        seconds = race({title: lambda kept=kept, method=method: kept.append(method())}, rounds=0)
        times = kept[0] / EXACT_MEAN
        error = f"{times.mean() - 1:+.1%} ± {times.std() / len(times) ** 0.5:.1%}"
        yield title, 1e6 * seconds[title] / len(times), error


def simulate_reads(fasta, output, workers=1):
    rc.simulate.reads(
        rc.read_fasta(fasta), READS, rng=1, both_strands=True, output=output, workers=workers
    )


def reads(fasta, output):
    calls = {"randcore": partial(simulate_reads, fasta, output)}
    if shutil.which("wgsim"):
        # It makes pairs of reads. It is asked for no mutations, and its second file is not kept.
        options = f"-N {READS // 2} -1 100 -2 100 -e 0.01 -r 0 -R 0 -S 1".split()
        command = ["wgsim", *options, fasta, output, os.devnull]
        calls["wgsim"] = partial(subprocess.run, command, check=True, capture_output=True)
    seconds = race(calls, rounds=3)
    for title, taken in seconds.items():
        yield title, taken, taken / seconds["randcore"]


def threads(fasta, output):
    transcripts = rc.read_fasta(fasta)
    make_reads = partial(rc.simulate.reads, transcripts, 2 * READS, rng=1)
    calls = {
        "20,000 escapes": partial(rc.simulate.escape_times, 20_000, rng=1),
        "2,000,000 reads, kept": make_reads,
        "2,000,000 reads, to the null device": partial(make_reads, output=os.devnull),
        "2,000,000 reads, to a file": partial(make_reads, output=output),
    }
    for title, call in calls.items():
        seconds = race({count: partial(call, workers=count) for count in (1, 2)}, rounds=3)
        yield title, seconds[1], seconds[2], seconds[1] / seconds[2]


def memory(fasta):
    for count in (10**5, 10**7):
        call = f"rc.simulate.reads(rc.read_fasta({fasta!r}), {count}, output={os.devnull!r})"
        yield f"{count:,}", peak_megabytes(f"import randcore as rc\n{call}")


def main():
    print_table(
        "One pore of radius 0.1, with R = D = 1, on one core",
        ["method", "µs a molecule", "error of the mean"],
        escapes(),
    )
    with tempfile.TemporaryDirectory() as folder:
        fasta, output = f"{folder}/transcripts.fa", f"{folder}/reads.fastq"
        bases = np.random.default_rng(1).choice(np.frombuffer(b"ACGT", np.uint8), (5000, 2000))
        Path(fasta).write_bytes(
            b"".join(b">t%d\n%b\n" % (i, row.tobytes()) for i, row in enumerate(bases))
        )
        print_table(
            "A million reads of 100 letters, from FASTA (5,000 transcripts) to FASTQ, on one core",
            ["program", "seconds", "relative"],
            reads(fasta, output),
        )
        print_table(
            "Threads", ["job", "one (s)", "two (s)", "times faster"], threads(fasta, output)
        )
        print_table("Peak memory when streaming", ["reads", "MB"], memory(fasta))
