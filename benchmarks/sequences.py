"""Reading FASTA beside Biopython; encoding, BED and tracks beside what NumPy and pandas offer."""

import gzip
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from Bio import SeqIO

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race
from randcore import sequences

Clock = Callable[[], float]
Row = list[object]

DNA, PROTEIN = "ACGT", "ACDEFGHIKLMNPQRSTVWY"
# Title, file name, records, letters in each, alphabet, letters a line, line end.
FASTA_FILES = [
    ("20 promoters of 800", "promoters.fa", 20, 800, DNA, 60, "\n"),
    ("100,000 peaks of 200, a line each", "peaks.fa", 100_000, 200, DNA, 200, "\n"),
    ("20,000 proteins of 500", "proteins.fa", 20_000, 500, PROTEIN, 60, "\n"),
    ("5 Mb genome", "bacterium.fa", 1, 5_000_000, DNA, 70, "\n"),
    ("5 Mb genome, Windows line ends", "windows.fa", 1, 5_000_000, DNA, 70, "\r\n"),
    ("5 Mb genome, gzip", "bacterium.fa.gz", 1, 5_000_000, DNA, 70, "\n"),
    ("100 Mb chromosome, soft-masked", "chromosome.fa", 1, 100_000_000, "ACGTacgt", 50, "\n"),
]


def write_fasta(path: Path, records: int, length: int, letters: str, width: int, end: str) -> None:
    codes = np.random.default_rng(1).integers(len(letters), size=records * length, dtype=np.uint8)
    text = codes.tobytes().translate(letters.encode().ljust(256)).decode()
    lines = []
    for record in range(records):
        sequence = text[record * length : (record + 1) * length]
        lines.append(f">record{record} made at random")
        lines += [sequence[start : start + width] for start in range(0, length, width)]
    content = (end.join(lines) + end).encode()
    path.write_bytes(gzip.compress(content, 6) if path.suffix == ".gz" else content)


def read_with_biopython(path: Path) -> list[object]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else open(path) as file:
        return list(SeqIO.parse(file, "fasta"))


def fasta_row(title: str, path: Path, clock: Clock) -> Row:
    records = rc.read_fasta(path)
    contenders = {
        "read": lambda: rc.read_fasta(path),
        "peer": lambda: read_with_biopython(path),
        "encode": lambda: sequences.encode(records),
    }
    read, peer, encode = (1000 * best for best in race(contenders, 5, clock).values())
    return [title, read, peer, f"{peer / read:.1f}x", encode]


def table_rows(folder: Path, clock: Clock, size: int = 1_000_000) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    start = np.arange(size) * 100
    names = np.char.add("chr", (1 + np.arange(size) * 20 // size).astype("U2"))
    values = rng.random(size)
    hits = np.rec.fromarrays(
        [names, start, start + 8, np.full(size, "MA0139.1"), values, rng.choice(["+", "-"], size)],
        names="sequence,start,end,motif,p_value,strand",
    )
    frame = pd.DataFrame(hits).assign(p_value=rng.integers(1000, size=size))
    bed, graph, column = folder / "hits.bed", folder / "track.bedgraph", folder / "column.txt"
    sequences.write_bedgraph(hits, graph, "p_value")
    column.write_text("\n".join(map(str, values.round(4).tolist())))
    tasks = {
        "`write_bed`": (
            lambda: rc.write_bed(hits, bed),
            lambda: frame.to_csv(bed, sep="\t", header=False, index=False),
        ),
        "`read_bedgraph`": (
            lambda: sequences.read_bedgraph(graph),
            lambda: pd.read_csv(graph, sep="\t", header=None, skiprows=1),
        ),
        "`read_numbers`": (
            lambda: sequences.read_numbers(column),
            lambda: pd.read_csv(column, header=None),
        ),
    }
    for title, (ours, peer) in tasks.items():
        yield [title, *(1000 * t for t in race({"ours": ours, "peer": peer}, 2, clock).values())]


def memory_rows(path: Path) -> Iterator[Row]:
    ours = f"from randcore.sequences import *\nrecords = read_fasta({str(path)!r})"
    yield ["`read_fasta`", peak_megabytes(ours)]
    yield ["`read_fasta`, then `encode`", peak_megabytes(f"{ours}\nencode(records)")]
    yield ["`SeqIO`", peak_megabytes(f"from Bio import SeqIO\nSeqIO.read({str(path)!r}, 'fasta')")]


def main(clock: Clock = time.perf_counter) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for _, file, *shape in FASTA_FILES:
            write_fasta(folder / file, *shape)
        print_table(
            "FASTA (ms)",
            ["file", "`read_fasta`", "Biopython `SeqIO`", "ratio", "`encode`"],
            (fasta_row(title, folder / file, clock) for title, file, *_ in FASTA_FILES),
        )
        print_table(
            "A million rows (ms)", ["task", "randcore", "pandas"], table_rows(folder, clock)
        )
        print_table(
            "Peak memory of the process for the 100 Mb chromosome",
            ["task", "MB"],
            memory_rows(folder / "chromosome.fa"),
        )
