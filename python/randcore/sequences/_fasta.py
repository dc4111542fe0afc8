"""Reading FASTA."""

from collections.abc import Iterable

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


def parse_fasta(chunks: Iterable[str], source: str) -> list[Record]:
    """Return the records in `chunks` of text; errors call them `source`."""
    try:
        names, descriptions, texts, sightings = _core.sequences.parse_fasta(chunks)
    except UnicodeError:
        raise
    except ValueError as error:
        raise ValueError(f"{source}, {error}") from None
    if not names:
        raise ValueError(f"{source} is empty: it has no FASTA records")
    if any(letter == "*" for _, letter, _ in sightings):
        texts = [text.removesuffix("*") for text in texts]
    records = list(map(Record, names, descriptions, texts))
    for index, letter, line in sightings:
        record = records[index]
        record._places = (record._places or {}) | {letter: f"{source}, line {line}"}
    return records
