"""Writing segments, motif sites and hits for a genome browser."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore.sequences._files import File, open_output
from randcore.sequences._records import SequencesLike
from randcore.sequences._regions import place_on_genome
from randcore.sequences._tables import Columns, as_columns, write_rows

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
        With the fields `sequence`, `start` and `end`, and optionally `motif`, `strand`, `score`,
        `p_value`, `state` and an estimate: `gc`, `mean`, `rate` or `p`.
    path : str, path or open file
        "-" is standard output. An existing file is replaced only by a complete new one.
    to_genome : bool or sequences
        Place rows on the genome, from record names like "chr11:190037-190237". True reads those
        as bedtools writes them, counting from 0. Better, pass the sequences: their lengths also
        reveal names that count from 1, as samtools writes them.
    name : str or list of str, optional
        The fields for the name column. The default is `motif`, or else `state` and the estimate,
        as in "state=1,gc=0.571".

    Examples
    --------
    >>> fields = [("sequence", "U20"), ("start", int), ("end", int), ("gc", float)]
    >>> table = np.array([("chr11:190037-190237", 10, 50, 0.575)], fields)
    >>> rc.write_bed(table, "-", to_genome=True)
    chr11   190047  190087  gc=0.575    1000    .
    """
    columns = _intervals(table, to_genome)
    strand = columns.get("strand", _repeat(".", columns))
    cells = [*_places(columns), _names(columns, name), _scores(columns), strand]
    with open_output(path) as file:
        write_rows(file, cells, digits=6)


def write_bedgraph(
    table: Any, path: File, value: str | None = None, *, to_genome: bool | SequencesLike = False
) -> None:
    """Write one number for each row as bedGraph, which a genome browser draws as a graph.

    Parameters
    ----------
    table, path, to_genome
        As for `write_bed`.
    value : str, optional
        The field to write. The default is the first of `value`, `gc`, `mean`, `rate`, `p`,
        `state` and `score`. Rows where it is NaN are left out.

    Examples
    --------
    >>> fields = [("sequence", "U4"), ("start", int), ("end", int), ("mean", float)]
    >>> write_bedgraph(np.array([("chr1", 0, 50, 2.5)], fields), "-")
    track type=bedGraph
    chr1    0   50  2.5
    """
    columns = _intervals(table, to_genome)
    if value is None:
        value = _first(columns, ("value", *_ESTIMATES, "state", "score"))
    numeric = [field for field, column in columns.items() if column.dtype.kind in "biuf"]
    values = columns[_checks.one_of("value", value, numeric)]
    kept = np.isfinite(values)
    with open_output(path) as file:
        # Without this line a browser reads the file as BED, and the values as names.
        file.write("track type=bedGraph\n")
        write_rows(file, [column[kept] for column in (*_places(columns), values)], digits=10)


def _intervals(table: Any, to_genome: bool | SequencesLike) -> Columns:
    """Return the table's columns, with checked coordinates and strands."""
    columns = as_columns(table)
    if "start" not in columns or "end" not in columns:
        raise ValueError(f"table has the fields {list(columns)}, but needs 'start' and 'end'")
    for field in ("start", "end"):
        columns[field] = _checks.whole(field, columns[field])
    _checks.require("end", columns["end"], columns["end"] >= columns["start"], "at least start")
    columns.setdefault("sequence", columns.get("chrom", _repeat("sequence", columns)))
    if "strand" in columns:
        columns["strand"] = _strands(columns["strand"])
    if to_genome is False or to_genome is None:
        return columns
    return place_on_genome(columns, None if to_genome is True else to_genome)


def _strands(column: NDArray[Any]) -> NDArray[np.str_]:
    if column.dtype.kind in "if":
        return np.select([column > 0, column < 0], ["+", "-"], ".")
    strands = column.astype(str)
    _checks.require("strand", strands, np.isin(strands, ["+", "-", ".", ""]), "'+', '-' or '.'")
    return strands


def _places(columns: Columns) -> list[NDArray[Any]]:
    return [columns["sequence"], columns["start"], columns["end"]]


def _repeat(word: str, columns: Columns) -> NDArray[np.str_]:
    return np.broadcast_to(word, len(columns["start"]))


def _first(columns: Columns, fields: Sequence[str]) -> str | None:
    return next((field for field in fields if field in columns), None)


def _names(columns: Columns, fields: str | Sequence[str] | None) -> NDArray[Any]:
    if fields is None:
        defaults = ["motif"] if "motif" in columns else ["state", _first(columns, _ESTIMATES)]
        fields = [field for field in defaults if field in columns]
    fields = [fields] if isinstance(fields, str) or not np.iterable(fields) else fields
    labels = [_label(field, columns[_checks.one_of("name", field, columns)]) for field in fields]
    if len(labels) > 1:
        return np.array(list(map(",".join, zip(*labels, strict=True))), object)
    return labels[0] if labels else _repeat(".", columns)


def _label(field: str, column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype.kind not in "biuf":
        return column
    pattern = f"{field}={{:.4g}}" if column.dtype.kind == "f" else f"{field}={{}}"
    return np.array(list(map(pattern.format, column.tolist())), object)


def _scores(columns: Columns) -> NDArray[np.int64]:
    field = _first(columns, ("p_value", "score", *_ESTIMATES))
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
