"""Making reads a piece at a time, and passing them on in order."""

import operator
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore.random import AliasTable, engine_of
from randcore.simulate._fastq import Fastq, write

_kernels = _core.simulate
_Piece: TypeAlias = tuple[NDArray[np.void], NDArray[np.uint8]]

_LETTERS_A_PIECE = 1 << 20
_SECONDS_A_PIECE = 5e-4
_PIECES_A_THREAD = 4


@dataclass(frozen=True)
class Library:
    """What a worker needs to make its reads."""

    codes: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    effective_lengths: NDArray[np.int64]
    table: AliasTable
    error_rates: NDArray[np.float64]
    both_strands: bool
    streams: jobs.Streams

    @property
    def piece_size(self) -> int:
        return max(1, _LETTERS_A_PIECE // len(self.error_rates))

    def sequence(self, piece: range) -> _Piece:
        """Return the origins and the letters of a piece's reads."""
        generator = self.streams[1 + piece.start // self.piece_size]
        origins = np.zeros(len(piece), _kernels.ORIGIN)
        origins["transcript"] = transcripts = self.table.sample(len(piece), generator)
        origins["start"] = generator.integers(self.effective_lengths[transcripts])
        if self.both_strands:
            origins["minus"] = generator.random(len(piece)) < 0.5
        with engine_of(generator) as engine:
            letters = _kernels.sequence_reads(
                engine, self.codes, self.offsets, self.error_rates, origins
            )
        return origins, letters

    def fastq(self, fastq: Fastq, piece: range) -> _Piece:
        """Return their origins and their FASTQ."""
        origins, letters = self.sequence(piece)
        return origins, fastq.text(origins, letters, piece.start)


class Sink:
    """Where the pieces go. It counts their reads and errors."""

    letters: Any = None
    origins: Any = None

    def __init__(self, transcripts: int) -> None:
        self.counts, self.errors = np.zeros(transcripts, np.int64), 0

    def take(self, pieces: list[range], made: list[_Piece]) -> list[Callable[[], Any]]:
        """Count a round of pieces, and return the calls that store them, which may run at once."""
        for origins, _ in made:
            np.add.at(self.counts, origins["transcript"], 1)
            self.errors += int(origins["errors"].sum())
        return self._stores(pieces, made)

    def _stores(self, pieces: list[range], made: list[_Piece]) -> list[Callable[[], Any]]:
        raise NotImplementedError


class Kept(Sink):
    """Keeps the reads in memory."""

    def __init__(self, transcripts: int, n_reads: int, read_length: int) -> None:
        super().__init__(transcripts)
        self.letters = np.empty((n_reads, read_length), np.uint8)
        self.origins = np.zeros(n_reads, _kernels.ORIGIN)

    def _stores(self, pieces: list[range], made: list[_Piece]) -> list[Callable[[], Any]]:
        return [partial(self._copy, *pair) for pair in zip(pieces, made, strict=True)]

    def _copy(self, piece: range, made: _Piece) -> None:
        self.origins[piece.start : piece.stop], self.letters[piece.start : piece.stop] = made


class Written(Sink):
    """Writes their FASTQ to a file."""

    def __init__(self, transcripts: int, file: IO[Any]) -> None:
        super().__init__(transcripts)
        self.file = file

    def _stores(self, pieces: list[range], made: list[_Piece]) -> list[Callable[[], Any]]:
        return [partial(self._write, made)]

    def _write(self, made: list[_Piece]) -> None:
        for _, text in made:
            jobs.checkpoint()
            write(self.file, text)


def in_order(
    task: Callable[[range], _Piece], sink: Sink, count: int, size: int, workers: jobs.Workers
) -> None:
    """Make the pieces in rounds. On threads, one round is stored while the next is made."""
    seconds = count / size * _SECONDS_A_PIECE
    threads = jobs.thread_count(workers, seconds)
    step = size * (1 if threads == 1 else threads * _PIECES_A_THREAD)
    stores: list[Callable[[], Any]] = []
    with jobs.progress(count, label="sequencing", unit="reads"):
        for first in range(0, count, step):
            span = range(first, min(first + step, count))
            pieces = [span[start : start + size] for start in range(0, len(span), size)]
            calls: list[Callable[[], Any]] = [*stores, *(partial(task, piece) for piece in pieces)]
            results = jobs.run(operator.call, calls, workers=workers, seconds=seconds)
            stores = sink.take(pieces, results[len(stores) :])
            if isinstance(workers, Executor) or span.stop == count:
                jobs.run(operator.call, stores, workers=1)
                stores = []
            jobs.checkpoint(len(span))
