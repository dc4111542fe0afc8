"""Reading FASTA."""

from collections.abc import Iterable, Iterator
from itertools import chain

from randcore import _core
from randcore.sequences._files import File, open_text, read_chunks, source_name
from randcore.sequences._records import Record


def read_fasta(path: File) -> list[Record]:
    r"""Read every record of a FASTA file, keeping case, gaps and repeated names.

    Blank lines, comments (";" or "#"), white space, position numbers and a final "*" are dropped.

    Parameters
    ----------
    path : str, path or open file
        Plain or compressed (gzip, bzip2, xz); "-" is standard input.

    Returns
    -------
    list of Record
        Each has a `name`, a `description` and a `sequence`.

    Examples
    --------
    >>> import io
    >>> rc.read_fasta(io.StringIO(">PHO5 promoter\n1 ACGTac\n7 gtNN\n"))
    [Record('PHO5', 'ACGTacgtNN', length=10)]
    """
    # The parser knows every kind of line end, and is quicker at them than Python.
    with open_text(path, newline="\n") as file:
        return parse_fasta(read_chunks(file), source_name(path))


def iter_fasta(path: File) -> Iterator[Record]:
    r"""Yield the records of a FASTA file one by one, so that memory follows the longest.

    It reads as `read_fasta` does, and raises on reaching a fault.

    Examples
    --------
    >>> import io
    >>> [len(record) for record in iter_fasta(io.StringIO(">a\nACGT\n>b\nAC\n"))]
    [4, 2]
    """
    with open_text(path, newline="\n") as file:
        for records in _completed(read_chunks(file), source_name(path)):
            records.reverse()
            while records:  # Only the caller then holds the record, and can free it.
                yield records.pop()


def parse_fasta(chunks: Iterable[str], source: str) -> list[Record]:
    """Return the records in `chunks` of text; errors call them `source`."""
    return list(chain.from_iterable(_completed(chunks, source)))


def _completed(chunks: Iterable[str], source: str) -> Iterator[list[Record]]:
    """Yield the records that each chunk completes."""
    parser, is_empty, has_stops = _core.sequences.FastaParser(), True, False
    for chunk in chain(filter(None, chunks), [""]):
        try:
            columns = parser.feed(chunk)
        except ValueError as error:
            raise ValueError(f"{source}, {error}") from None
        if columns is None:
            continue
        records, is_empty = list(map(Record, *columns[:3])), False
        for index, letter, line in columns[3]:
            has_stops |= letter == "*"
            places = records[index]._places or {}
            records[index]._places = places | {letter: f"{source}, line {line}"}
        if has_stops:
            for record in records:
                record.sequence = record.sequence.removesuffix("*")
        del columns
        yield records
    if is_empty:
        raise ValueError(f"{source} is empty: it has no FASTA records")
