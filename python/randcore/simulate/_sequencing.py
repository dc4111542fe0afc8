"""Making reads a piece at a time, and passing them on in order."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.random import AliasTable, engine_of
from randcore.simulate._fastq import Fastq, write

_kernels = _core.simulate


class Reads(NamedTuple):
    """The origins of some reads, and their letters or their FASTQ."""

    origins: NDArray[np.void]
    text: NDArray[np.uint8]

    @classmethod
    def blank(cls, count: int, length: int) -> "Reads":
        return cls(np.zeros(count, _kernels.ORIGIN), np.empty((count, length), np.uint8))

    def part(self, piece: range) -> "Reads":
        return Reads(self.origins[piece.start : piece.stop], self.text[piece.start : piece.stop])


_LETTERS_A_PIECE = 1 << 21
_SECONDS_A_PIECE = 1e-3


@dataclass(frozen=True)
class Library:
    """What a worker needs to make its reads."""

    codes: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    table: AliasTable
    error_rates: NDArray[np.float64]
    both_strands: bool
    streams: jobs.Streams

    @property
    def piece_size(self) -> int:
        return max(1, _LETTERS_A_PIECE // len(self.error_rates))

    def pieces(self, count: int) -> Iterator[range]:
        """Cut the reads into pieces, which may be too many for a list."""
        size = self.piece_size
        return (range(start, min(start + size, count)) for start in range(0, count, size))

    def sequence(self, piece: range, into: Reads | None = None) -> Reads:
        """Make a piece's reads, in their place among `into` if that is given."""
        reads = into.part(piece) if into else Reads.blank(len(piece), len(self.error_rates))
        generator = self.streams[1 + piece.start // self.piece_size]
        chosen = self.table.sample(len(piece), generator)
        with engine_of(generator) as engine:
            _kernels.sequence_reads(
                engine,
                self.codes,
                self.offsets,
                self.error_rates,
                self.both_strands,
                chosen,
                *reads,
            )
        return reads

    def fastq(self, fastq: Fastq, piece: range) -> Reads:
        """Make a piece's reads as FASTQ."""
        origins, letters = self.sequence(piece)
        return Reads(origins, fastq.text(origins, letters, piece.start))


class Run:
    """Makes `count` reads, and counts them by transcript, and their errors."""

    def __init__(self, library: Library, count: int, workers: jobs.Workers) -> None:
        self.library, self.count, self.workers = library, count, workers
        self.counts, self.errors = np.zeros(len(library.table), np.int64), 0

    def keep(self) -> Reads:
        """Return the reads."""
        kept = Reads.blank(self.count, len(self.library.error_rates))
        if not isinstance(self.workers, Executor):  # Our own threads can write in place.
            self._make(partial(self.library.sequence, into=kept), lambda _: None)
            return kept
        places = map(kept.part, self.library.pieces(self.count))

        def copy(reads: Reads) -> None:
            origins, letters = next(places)
            origins[:], letters[:] = reads

        self._make(self.library.sequence, copy)
        return kept

    def write(self, fastq: Fastq, file: IO[Any]) -> None:
        """Write the reads to `file`."""
        self._make(partial(self.library.fastq, fastq), lambda reads: write(file, reads.text))

    def _make(self, task: Callable[[range], Reads], store: Callable[[Reads], None]) -> None:
        def take(reads: Reads) -> None:
            np.add.at(self.counts, reads.origins["transcript"], 1)
            self.errors += int(reads.origins["errors"].sum())
            store(reads)

        jobs.stream(
            task,
            self.library.pieces(self.count),
            take,
            workers=self.workers,
            seconds=self.count / self.library.piece_size * _SECONDS_A_PIECE,
            sizes=map(len, self.library.pieces(self.count)),
            total=self.count,
            label="sequencing",
            unit="reads",
        )
