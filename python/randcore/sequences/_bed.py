"""Writing segments, motif sites and hits for a genome browser."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore.sequences._files import File
from randcore.sequences._intervals import as_intervals, first_of, repeated
from randcore.sequences._output import open_output
from randcore.sequences._records import SequencesLike
from randcore.sequences._tables import (
    Columns,
    Words,
    as_words,
    is_numeric,
    spelled,
    write_rows,
)

_ESTIMATES = ("gc", "mean", "rate", "p")


def write_bed(
    table: Any,
    path: File,
    *,
    to_genome: bool | SequencesLike = False,
    name: str | Sequence[str] | None = None,
) -> None:
    """Write segments, motif sites or hits as six-column BED.

    The score column is an integer from 0 to 1000, as BED requires: -10 log10 `p_value`, or else
    10 times `score`, or else a segment's estimate, scaled from the lowest to the highest.

    Parameters
    ----------
    table : structured array or DataFrame
        With the fields `sequence` (or `chrom`, `chr`, `seqnames`), `start` and `end`, and
        optionally `motif`, `strand`, `score`, `p_value`, `state`, `call` and an estimate: `gc`,
        `mean`, `rate` or `p`.
    path : str, path or open file
        "-" is standard output. An existing file is replaced only by a complete new one.
    to_genome : bool or sequences
        Place rows on the genome, from record names like "chr11:190037-190237". True reads those
        as bedtools writes them, counting from 0. Better, pass the sequences: their lengths also
        reveal names that count from 1, as samtools writes them.
    name : str or list of str, optional
        The fields for the name column. The default is `motif`, or else `state`, the estimate
        and `call`, as in "state=1,gc=0.571".

    Examples
    --------
    >>> fields = [("sequence", "U20"), ("start", int), ("end", int), ("gc", float)]
    >>> table = np.array([("chr11:190037-190237", 10, 50, 0.575)], fields)
    >>> rc.write_bed(table, "-", to_genome=True)
    chr11   190047  190087  gc=0.575    1000    .
    """
    columns = as_intervals(table, to_genome)
    strand = columns.get("strand", repeated(".", columns))
    # A quote at the start of a cell makes a CSV parser join lines.
    names = as_words(_names(columns, name), unwanted='^"')
    cells: list[Any] = [
        columns["sequence"],
        columns["start"],
        columns["end"],
        names,
        _scores(columns),
        strand,
    ]
    with open_output(path) as file:
        write_rows(file, cells, digits=6)


def write_bedgraph(
    table: Any, path: File, value: str | None = None, *, to_genome: bool | SequencesLike = False
) -> None:
    """Write one number for each row as bedGraph, which a genome browser draws as a graph.

    Rows are sorted as bigWig converters require. Where rows overlap, the first keeps the bases that
    they share, with a warning.

    Parameters
    ----------
    table, path, to_genome
        As for `write_bed`.
    value : str, optional
        The field to write. The default is the first of `value` (or `log2`), `gc`, `mean`, `rate`,
        `p`, `state` and `score`. Rows where it is NaN are left out.

    Examples
    --------
    >>> fields = [("sequence", "U4"), ("start", int), ("end", int), ("mean", float)]
    >>> write_bedgraph(np.array([("chr1", 0, 50, 2.5)], fields), "-")
    track type=bedGraph
    chr1    0   50  2.5
    """
    columns = as_intervals(table, to_genome)
    if value is None:
        value = first_of(columns, ("value", *_ESTIMATES, "state", "score"))
    numeric = [field for field, column in columns.items() if is_numeric(column)]
    values = columns[_checks.one_of("value", value, numeric)]
    kept = np.flatnonzero(np.isfinite(values.astype(float)) & (columns["end"] > columns["start"]))
    names = as_words(columns["sequence"][kept])
    ranks = np.argsort(np.argsort(np.array(names.words, object)))[names.codes]
    order = np.lexsort((columns["start"][kept], ranks))
    starts, ends = columns["start"][kept[order]], columns["end"][kept[order]]
    starts = _after_overlaps(ranks[order], starts, ends)
    order, starts, ends = (column[starts < ends] for column in (order, starts, ends))
    cells = [Words(names.codes[order], names.words), starts, ends, values[kept[order]]]
    with open_output(path) as file:
        # Without this line a browser reads the file as BED, and the values as names.
        file.write("track type=bedGraph\n")
        write_rows(file, cells, digits=10)


def _after_overlaps(ranks: NDArray[Any], starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[Any]:
    """Move each sorted row's start past the rows before it on its chromosome."""
    moved = starts.copy()
    for rank in np.unique(ranks[1:][(ranks[1:] == ranks[:-1]) & (starts[1:] < ends[:-1])]):
        first, last = ranks.searchsorted([rank, rank + 1])
        reach = np.maximum.accumulate(ends[first : last - 1])
        moved[first + 1 : last] = np.maximum(starts[first + 1 : last], reach)
    if count := np.count_nonzero(moved > starts):
        warnings.warn(
            f"a bedGraph has one value for each base, so {count:,} of the rows were cut where they "
            "overlap an earlier one; BED keeps them whole",
            stacklevel=3,
        )
    return moved


def write_seg(
    table: Any,
    path: File,
    sample: str = "sample",
    *,
    to_genome: bool | SequencesLike = False,
    probes: bool = False,
) -> None:
    """Write segments as SEG, the copy-number format of DNAcopy, IGV and GISTIC.

    SEG counts from 1 and includes the end, so each start rises by 1. Segments without a value are
    left out.

    Parameters
    ----------
    table : structured array or DataFrame
        With `sequence`, `start`, `end`, `n` and `mean`. Fields such as `mean_tumour` and
        `mean_relapse`, from several columns, each become a sample of that name.
    path, to_genome
        As for `write_bed`.
    sample : str
        The name in the ID column.
    probes : bool
        Whether the track had one position a row. A segment then runs from its first probe's
        position to its last's, as in DNAcopy.

    Examples
    --------
    >>> fields = [("sequence", "U4"), ("start", int), ("end", int), ("mean", float), ("n", int)]
    >>> write_seg(np.array([("chr1", 0, 5000, -0.8, 12)], fields), "-", "tumour")
    ID      chrom  loc.start  loc.end  num.mark  seg.mean
    tumour  chr1   1          5000     12        -0.8
    """
    columns = as_intervals(table, to_genome)
    means = {name[5:]: at for name, at in columns.items() if name.startswith("mean_")}
    if estimate := first_of(columns, _ESTIMATES):
        means = means or {sample: columns[estimate]}
    if not means or "n" not in columns:
        raise ValueError(f"table has the fields {list(columns)}, but SEG needs 'n' and 'mean'")
    values = np.concatenate([_checks.floats("mean", mean) for mean in means.values()])
    samples, rows = np.divmod(kept := np.flatnonzero(~np.isnan(values)), len(columns["n"]) or 1)
    shift = _checks.flag("probes", probes)
    cells = [
        as_words(np.array(list(means), object)[samples], for_spreadsheet=True),
        *(
            at[rows]
            for at in (columns["sequence"], columns["start"] + 1 - shift, columns["end"] - shift)
        ),
        columns["n"][rows],
        values[kept],
    ]
    with open_output(path) as file:
        file.write("ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\n")
        write_rows(file, cells, digits=6)


def _names(columns: Columns, fields: str | Sequence[str] | None) -> NDArray[Any]:
    if fields is None:
        defaults = ["state", first_of(columns, _ESTIMATES), "call"]
        defaults = ["motif"] if "motif" in columns else defaults
        fields = [field for field in defaults if field in columns]
    fields = [fields] if isinstance(fields, str) or not np.iterable(fields) else fields
    labels = [_label(field, columns[_checks.one_of("name", field, columns)]) for field in fields]
    if len(labels) > 1:
        return np.array([",".join(map(str, row)) for row in zip(*labels, strict=True)], object)
    return labels[0] if labels else repeated(".", columns)


def _label(field: str, column: NDArray[Any]) -> NDArray[Any]:
    if not is_numeric(column):
        return column
    return np.array([f"{field}={spelled(number, 4)}" for number in column.tolist()], object)


def _scores(columns: Columns) -> NDArray[np.int64]:
    field = first_of(columns, ("p_value", "score", *_ESTIMATES))
    if field is None:
        return np.zeros(len(columns["start"]), np.int64)
    values = _checks.floats(field, columns[field])
    if field == "p_value":
        scores = -10 * np.log10(np.maximum(values, 1e-100))
    elif field == "score":
        scores = 10 * values
    else:
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
        scores = 1000 * (values - low) / (high - low) if high > low else 1000.0 * (values == high)
    return np.asarray(np.nan_to_num(scores).clip(0, 1000).round(), np.int64)
