"""A scan in memory that follows the longest record, however many records and hits there are.

The input is read once, so it may be a pipe. Its letters, at a byte each, and the matches, at twelve
bytes each, wait in temporary files until the background and then the q-values are known.
"""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any

import numpy as np

from randcore import jobs
from randcore.motifs._hits import Hits
from randcore.motifs._scan_job import ScanJob
from randcore.sequences import EncodedSequences, Record, distinct_names

_LETTERS_IN_A_BATCH = 1 << 22
_RECORDS_IN_A_BATCH = 1 << 15
_BYTES_IN_MEMORY = 1 << 23


def stream_hits(
    job: ScanJob, records: Iterable[Record], workers: jobs.Workers
) -> Iterator[tuple[EncodedSequences, Hits]]:
    """Yield the hits in order, in one block or more, each with the sequences that it lies in."""
    with (
        SpooledTemporaryFile(_BYTES_IN_MEMORY) as letters,
        SpooledTemporaryFile(_BYTES_IN_MEMORY) as matches,
    ):
        batches, pieces = _Spool(letters), _Spool(matches)
        repeated = _survey(job, records, batches)
        job.match(batches, pieces.append, workers)
        grouped = groupby(pieces, attrgetter("batch"))
        for batch, (_, group) in zip(_named_apart(batches, repeated), grouped, strict=True):
            for piece in group:
                yield batch, job.table(batch, [piece])


class _Spool:
    """A list in a file, which is filled first and then read in order, any number of times."""

    def __init__(self, file: Any) -> None:
        self._file, self._count = file, 0

    def append(self, item: object) -> None:
        try:
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            place = f"a temporary file in {gettempdir()} (TMPDIR names another folder)"
            raise OSError(error.errno, error.strerror, place) from None
        self._count += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))


def _survey(job: ScanJob, records: Iterable[Record], batches: _Spool) -> set[int]:
    """Spool the encoded batches, and return the hashes of the names that may occur twice."""
    hashes = []
    for batch in _batched(records):
        names = tuple(record.name for record in batch)
        batches.append(replace(job.survey(batch), names=names))
        hashes.append(np.fromiter(map(hash, names), np.int64))
    ordered = np.sort(np.concatenate(hashes))
    return set(ordered[1:][ordered[1:] == ordered[:-1]].tolist())


def _batched(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Group records so that, unless all are empty, every group has a letter."""
    batch: list[Record] = []
    letters = 0
    for index, record in enumerate(records):
        full = letters + len(record) > _LETTERS_IN_A_BATCH or len(batch) >= _RECORDS_IN_A_BATCH
        if full and letters and len(record):
            yield batch
            batch.clear()
            letters = 0
        batch.append(record if record.name else replace(record, name=f"sequence_{index}"))
        letters += len(record)
    yield batch


def _named_apart(batches: _Spool, repeated: set[int]) -> Iterator[EncodedSequences]:
    """Give the names that `distinct_names` would give to all at once, without holding them all."""
    if not repeated:
        yield from batches
        return

    def matters(name: str) -> bool:
        return hash(name) in repeated or "#" in name

    new = iter(distinct_names([name for batch in batches for name in batch.names if matters(name)]))
    for batch in batches:
        yield replace(batch, names=tuple(next(new) if matters(x) else x for x in batch.names))
