"""Reading tracks and columns of numbers, and telling those from FASTA."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore._stored import public
from randcore.sequences import _bigwig, _cells
from randcore.sequences._fasta import parse_fasta
from randcore.sequences._files import File, open_text, read_chunks, source_name
from randcore.sequences._layout import NUMBERS, Layout, find_layout
from randcore.sequences._rows import Rows

Format = Literal["fasta", "bedgraph", "numbers"]

_CHUNK_OF_ROWS = 1 << 18
_MOST_CHUNKS_OF_COMMENTS = 64
_BEDGRAPH = ("sequence", "start", "end", "value")


@public
class Input(NamedTuple):
    """What `read_input` found: its `format`, and the `data` that this format's reader returns."""

    format: Format
    data: Any


def read_track(
    path: File,
    column: str | Sequence[str] | None = None,
    weight_column: str | None = None,
    *,
    sample: str | None = None,
) -> NDArray[np.void]:
    r"""Read a delimited table, a bedGraph or a bigWig file, for `segment` and `fit_hmm`.

    The chromosome, and the start and end or one position, are found by their usual headings, in
    any order and among any other columns. Positions are taken as they stand.

    Parameters
    ----------
    path : str, path or open file
        Plain or compressed, with tabs, commas, semicolons or spaces; "-" is standard input.
    column : str or list of str, optional
        The heading of the values, or their column's number, counted from 1.
        The default is a usual name such as "value" or "log2", or else the only other column of
        numbers. Several columns keep their headings, for ``axis=0``.
    weight_column : str, optional
        The heading of each value's weight.
    sample : str, optional
        Which sample's rows to keep, if a column called "sample" has several.

    Returns
    -------
    structured array
        `sequence`, `start` and `end` or `position`, as far as the file has them; then `value` and
        `weight`. Rows keep the file's order.

    Examples
    --------
    >>> import io
    >>> bins = "chromosome,start,end,gene,log2,weight\nchr1,100,350,SKI,-0.4,0.9\n"
    >>> track = read_track(io.StringIO(bins), "log2", "weight")
    >>> track.dtype.names, track.tolist()
    (('sequence', 'start', 'end', 'value', 'weight'), [('chr1', 100, 350, -0.4, 0.9)])
    """
    source, columns = source_name(path), _column_names(column)
    weight = None if weight_column is None else str(weight_column)
    if _bigwig.is_bigwig(path):
        if columns not in ([], ["value"]) or weight or sample:
            raise ValueError(f"{source} is bigWig, which has no columns or samples to choose from")
        return _bigwig.read_bigwig(path)
    with open_text(path) as file:
        head, chunks = _with_head(file)
        if _is_fasta(head):
            raise ValueError(f"{source} is FASTA, not a track; it has no columns")
        layout = _layout(head, source, columns, weight)
        return _table(chunks, source, layout, sample, is_chosen=bool(columns))


def _column_names(column: Any) -> list[str]:
    if column is None or isinstance(column, str | int):
        return [] if column is None else [str(column)]
    if not isinstance(column, Iterable) or not (names := list(map(str, column))):
        raise TypeError(f"column is {column!r:.60}, but must be a heading or a list of them")
    return names


def read_bedgraph(path: File) -> NDArray[np.void]:
    r"""Read a bedGraph as a structured array of `sequence`, `start`, `end` and `value`.

    Columns are separated by tabs, spaces, commas or semicolons, and NA is a missing value. Blank
    lines, "#" comments, track lines and a header are skipped. Rows keep the file's order.

    Examples
    --------
    >>> import io
    >>> read_bedgraph(io.StringIO("track type=bedGraph\nchr1 0 50 2.5\n")).tolist()
    [('chr1', 0, 50, 2.5)]
    """
    return _as_bedgraph(read_track(path), source_name(path))


def _as_bedgraph(table: NDArray[np.void], source: str) -> NDArray[np.void]:
    if table.dtype.names != _BEDGRAPH:
        raise ValueError(
            f"{source} is not a bedGraph, which has 4 columns: chromosome, start, end and value; "
            "read_track reads other tables"
        )
    return table


def read_numbers(path: File) -> NDArray[np.float64]:
    """Read one number a line, with NA, NaN or "" for a missing one.

    "#" comments, and a title or header above the numbers, are skipped. A blank line between two
    numbers is an error, since it may stand for a missing one, unless the file is double spaced.
    """
    with open_text(path) as file:
        return _numbers(read_chunks(file), source_name(path))


def read_input(path: File) -> Input:
    r"""Read FASTA, a bedGraph or a column of numbers, whichever the contents are.

    The file is read once, so it can be "-" or a pipe.

    Examples
    --------
    >>> import io
    >>> read_input(io.StringIO("depth\n3\nNA\n4.5\n"))
    Input(format='numbers', data=array([3. , nan, 4.5]))
    """
    source = source_name(path)
    if _bigwig.is_bigwig(path):
        return Input("bedgraph", _bigwig.read_bigwig(path))
    with open_text(path) as file:
        head, chunks = _with_head(file)
        if _is_fasta(head):
            return Input("fasta", parse_fasta(chunks, source))
        if (layout := _layout(head, source)) is NUMBERS:
            return Input("numbers", _numbers(chunks, source))
        return Input("bedgraph", _as_bedgraph(_table(chunks, source, layout), source))


def is_fasta(path: File) -> bool:
    """Tell FASTA from a table by its first lines. That uses them up, unless it is `rereadable`."""
    if _bigwig.is_bigwig(path):
        return False
    with open_text(path) as file:
        return _is_fasta(next(read_chunks(file), ""))


def _with_head(file: IO[str]) -> tuple[str, Iterator[str]]:
    """Return the start of a file, down past any long preamble, and all of it in pieces."""
    head = ""
    for chunk in islice(read_chunks(file), _MOST_CHUNKS_OF_COMMENTS):
        head += chunk
        if not _cells.is_skipped(chunk[chunk.find("\n") + 1 :][:80]):
            break
    return head, chain([head], read_chunks(file, _CHUNK_OF_ROWS))


def _is_fasta(head: str) -> bool:
    """Tell whether a header comes before any row of numbers."""
    if ">" not in head and "@" not in head:
        return False
    for line in head.split("\n"):
        if line.lstrip("\ufeff \t").startswith((">", "@")):
            return not _cells.SAM_HEADER.match(line)
        cells = [] if _cells.is_skipped(line) else line.replace(",", " ").split()
        if _cells.has_positions(cells) or (len(cells) == 1 and _cells.is_number(cells[0])):
            break
    return False


def _layout(
    head: str, source: str, columns: Sequence[str] = (), weight: str | None = None
) -> Layout:
    try:
        layout = find_layout(head, columns, weight)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
    if layout is not None:
        return layout
    if not head.strip():
        raise ValueError(f"{source} is empty")
    raise ValueError(
        f"{source} has no FASTA record (which starts with a line like '>name'), "
        "table or column of numbers"
    )


def _numbers(chunks: Iterable[str], source: str) -> NDArray[np.float64]:
    rows = Rows(chunks, source, NUMBERS)
    gaps = [before for before in rows.gaps if before < rows.count]
    double_spaced = len(gaps) == rows.count - 1 > 1
    if not double_spaced and (line := next(filter(None, map(rows.gaps.get, gaps)), None)):
        raise ValueError(
            f"{source}, line {line}: a blank line among the numbers may be a missing value; "
            "write NA there, or remove it"
        )
    return rows.values()


def _table(
    chunks: Iterable[str],
    source: str,
    layout: Layout,
    sample: str | None = None,
    *,
    is_chosen: bool = False,
) -> NDArray[np.void]:
    if layout is NUMBERS:
        table = _numbers(chunks, source).view([("value", "f8")])
    else:
        table = Rows(chunks, source, layout).table()
    if layout.must_rise and (np.diff(table["position"]) <= 0).any():
        if not is_chosen:
            raise ValueError(
                f"{source} has 2 columns, and the first does not rise as positions would; name "
                "the values' column, by its heading or number, with --column"
            )
        table = table["value"].copy().view([("value", "f8")])
    if "sample" in layout.places:
        return _of_sample(table, source, sample)
    if sample is not None:
        raise ValueError(f"sample is {sample!r}, but {source} has no column called 'sample'")
    return table


def _of_sample(table: NDArray[np.void], source: str, sample: str | None) -> NDArray[np.void]:
    """Keep one sample's rows. In a table without chromosomes, each sample is a sequence."""
    fields, samples = list(table.dtype.names or ()), table["sample"]
    chosen = samples == (samples[0] if sample is None else str(sample))
    if not chosen.any() or (sample is None and "sequence" in fields and not chosen.all()):
        raise ValueError(
            f"{source} has the samples {', '.join(np.unique(samples)):.300}; choose one with "
            "--sample, or sample= in Python"
        )
    rows = table if sample is None else table[chosen]
    if "sequence" in fields:
        return rows[[field for field in fields if field != "sample"]]
    rows.dtype.names = ["sequence" if field == "sample" else field for field in fields]
    return rows
