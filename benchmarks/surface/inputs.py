"""Inputs that several areas share. n counts letters, values or rows."""

import operator
from functools import partial
from pathlib import Path

import numpy as np

import randcore as rc
from benchmarks.harness import peak_megabytes
from benchmarks.surface.case import OURS


def letters(n, alphabet="ACGT", seed=1):
    """Return text whose composition is skewed, and changes about every 3,000 letters."""
    rng = np.random.default_rng(seed)
    symbols = np.frombuffer(alphabet.encode(), np.uint8)
    regions = [
        rng.choice(symbols, length, p=rng.dirichlet(np.full(len(symbols), 5))).tobytes()
        for length in rng.multinomial(n, rng.dirichlet(np.ones(n // 3000 + 2)))
    ]
    return b"".join(regions).decode()


def low_complexity(n):
    """Return DNA of which half is runs and short tandem repeats."""
    rng, unique = np.random.default_rng(2), letters(n + 120)
    units = ["A", "T", "CA", "AT", "CAG", "GATA", "TTAGGG"]
    parts = [unique[at : at + 60] + (rng.choice(units) * 60)[:60] for at in range(0, n, 120)]
    return "".join(parts)[:n]


def levels(n):
    """Return a level from 2 to 12 for each position, which changes about every 700."""
    rng = np.random.default_rng(3)
    return rng.uniform(2, 12, n)[np.cumsum(rng.random(n) < 1 / 700)]


def make_motifs(count, alphabet="dna"):
    rng, size = np.random.default_rng(4), 4 if alphabet == "dna" else 20
    return [
        rc.Motif(
            rng.multinomial(60, rng.dirichlet(np.full(size, 0.3), 8 + i % 17)),
            f"M{i}",
            alphabet=alphabet,
        )
        for i in range(count)
    ]


def write_fasta(sequences):
    """Write lower-case records with Windows line ends."""
    lines = []
    for index, text in enumerate(sequences):
        lines += [f">s{index} x", *(text[at : at + 80].lower() for at in range(0, len(text), 80))]
    Path("in.fa").write_bytes("\r\n".join(lines).encode())
    return Path("in.fa")


def command(cases, name, make, small, usual, *arguments):
    @cases.add(f"`randcore {name}`, the whole process", small, usual, megabytes=operator.call)
    def contenders(n):
        rc.write_motifs(make_motifs(12), "in.meme")
        words = [name, *arguments, str(write_fasta(make(n))), "--workers=1", "-o", "out.txt"]
        quiet = "import io, sys; sys.stderr = io.StringIO()"
        code = f"{quiet}; from randcore.cli import main; assert main({words}) == 0"
        yield OURS, partial(peak_megabytes, code)
