"""Going through a FASTA file more than once, in memory that follows its longest record."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from randcore import _core
from randcore.sequences._alphabets import Alphabet, alphabet_of_counts, as_alphabet
from randcore.sequences._encoding import EncodedSequences, encode
from randcore.sequences._fasta import iter_fasta
from randcore.sequences._files import File, open_stream, source_name
from randcore.sequences._output import naming_a_full_disk
from randcore.sequences._records import Record, distinct_names

# A file of up to this many letters is kept, and read only once.
_KEPT_LETTERS = 1 << 25


@dataclass(frozen=True)
class _Spool(os.PathLike[str]):
    """A temporary copy, which error messages call by the `label` of the original."""

    path: str
    label: str

    def __fspath__(self) -> str:
        return self.path


@contextmanager
def rereadable(source: File) -> Iterator[File]:
    r"""Give a path that can be read many times: the file's own, or a temporary copy of a stream.

    Examples
    --------
    >>> import io
    >>> with rereadable(io.StringIO(">a\nACGT\n")) as path:
    ...     rc.read_fasta(path) == rc.read_fasta(path)
    True
    """
    is_path = isinstance(source, str | os.PathLike) and source != "-"
    # Opening /dev/stdin again does not rewind it everywhere.
    if is_path and os.path.isfile(source) and not str(source).startswith("/dev/"):  # type: ignore[arg-type]
        yield source
        return
    with tempfile.TemporaryDirectory(prefix="randcore-") as folder:
        spool = _Spool(os.path.join(folder, "input"), source_name(source))
        with open(source, "rb") if is_path else nullcontext(open_stream(source)) as stream:  # type: ignore[arg-type]
            is_text = isinstance(stream.read(0), str)
            mode, encoding = ("w", "utf-8") if is_text else ("wb", None)
            with naming_a_full_disk(spool.path), open(spool, mode, encoding=encoding) as copy:
                shutil.copyfileobj(stream, copy)
        yield spool


class FastaFile:
    r"""A FASTA file whose records are encoded a batch at a time, as often as they are needed.

    Opening it reads it once, which checks it, and finds what depends on all the records.

    Parameters
    ----------
    path : str, path or list of Record
        A file that can be read again (see `rereadable`), or records that are in memory already.
    alphabet, mask_lowercase
        As for `encode`.

    Attributes
    ----------
    names : list of str
        A distinct name for each record.
    lengths : ndarray of int64
    alphabet : Alphabet

    Examples
    --------
    >>> import io
    >>> with rereadable(io.StringIO(">a\nACGT\n>a\nAC\n>b\nGG\n")) as path:
    ...     [batch.names for batch in FastaFile(path).batches(4)]
    [('a',), ('a#2', 'b')]
    """

    def __init__(
        self,
        path: File | list[Record],
        alphabet: str | Alphabet | None = None,
        *,
        mask_lowercase: bool = False,
    ) -> None:
        names: list[str] = []
        lengths, counts, total = [], np.zeros(256, np.int64), 0
        kept: list[Record] = []
        for record in _records(path):
            names.append(record.name or f"sequence_{len(names)}")
            lengths.append(len(record))
            total += len(record)
            kept.append(record)
            if total > _KEPT_LETTERS:
                counts += _core.sequences.count_bytes([record.sequence for record in kept])
                kept.clear()
            del record
        self.names, self.lengths = distinct_names(names), np.array(lengths, np.int64)
        self._path, self._mask, self._whole = path, mask_lowercase, None
        if kept:
            self._whole = encode(
                kept, alphabet, mask_lowercase=mask_lowercase, argument="the input"
            )
            alphabet = self._whole.alphabet
        self.alphabet = alphabet_of_counts(counts) if alphabet is None else as_alphabet(alphabet)

    def batches(self, letters: int) -> Iterator[EncodedSequences]:
        """Yield the records in order, as many at a time as fit in `letters`, or else one."""
        records = _records(self._path)
        for group in _groups(self.lengths.tolist(), letters):
            names = tuple(self.names[group.start : group.stop])
            if (whole := self._whole) is not None:
                offsets = whole.offsets[group.start : group.stop + 1]
                codes = whole.codes[offsets[0] : offsets[-1]]
                yield replace(whole, names=names, codes=codes, offsets=offsets - offsets[0])
            else:
                # No name here holds the text or the codes, so the caller can free them.
                yield replace(
                    encode(
                        list(islice(records, len(group))), self.alphabet, mask_lowercase=self._mask
                    ),
                    names=names,
                )


def _records(source: File | list[Record]) -> Iterator[Record]:
    return iter(source) if isinstance(source, list) else iter_fasta(source)


def _groups(lengths: list[int], letters: int) -> Iterator[range]:
    """Group neighbours up to a total of `letters`. Empty records never stand alone."""
    first = total = 0
    for index, length in enumerate(lengths):
        if total and length and total + length > letters:
            yield range(first, index)
            first, total = index, 0
        total += length
    yield range(first, len(lengths))
