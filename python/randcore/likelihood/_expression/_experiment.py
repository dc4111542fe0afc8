"""Reads a table of counts, and the design of the experiment behind it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, jobs
from randcore.likelihood._regression import Basis, Design, as_columns, read_design
from randcore.likelihood._sample import Floats, numbers, unlabelled

VALUES_A_PIECE = 2**17


class Comparison(NamedTuple):
    """The model with the tested coefficients, which come last, and the model without them."""

    full: Basis
    reduced: Basis
    contrasts: list[str]  # in words
    names: list[str]
    others: list[str]  # the terms that are allowed for


def read_counts(counts: Any) -> NDArray[Any]:
    """Return a matrix of whole numbers, without copying one that is numeric already."""
    for name, kind in getattr(getattr(counts, "dtypes", None), "items", tuple)():
        if getattr(kind, "kind", "O") not in "iuf":
            raise TypeError(
                f"counts has a column {name!r} of {kind}, but must hold only counts: make the "
                "genes' names the index, as with read_csv(..., index_col=0)"
            )
    matrix = np.asarray(counts)
    if matrix.dtype.kind not in "iuf" or np.ma.is_masked(counts):
        matrix = numbers(counts, "counts")
    _checks.fits_in_memory("counts", matrix.size)
    if matrix.ndim != 2 or not matrix.size:
        raise ValueError(f"counts has shape {matrix.shape}, but must be genes by samples")
    step = max(VALUES_A_PIECE // matrix.shape[1], 1)
    for start in range(0, len(matrix), step):
        jobs.checkpoint()
        piece = matrix[start : start + step]
        valid = (piece >= 0) & (piece <= 1e15)
        if matrix.dtype.kind == "f":
            valid &= piece == np.rint(piece)
        if not valid.all():
            row, column = np.argwhere(~valid)[0]
            raise ValueError(
                f"counts[{start + row}, {column}] is {piece[row, column]}, but counts must be raw "
                "read counts, which are whole numbers and not negative. Normalised values such as "
                "TPM, FPKM or CPM have lost their precision; estimated counts can be rounded"
            )
    return matrix


def read_comparison(
    design: Any, samples: Any, shape: tuple[int, ...], test: Any, reference: Any, level: Any
) -> Comparison:
    """Match the design to the samples, and split it into what is tested and the rest."""
    if np.ndim(design) == 1 and not getattr(getattr(design, "dtype", None), "names", None):
        design = design.to_frame(test) if hasattr(design, "loc") else {test: design}
    columns = as_columns(design)
    if columns is not None:
        _checks.one_of("test", test, columns)
    rows = len(design) if columns is None else len(columns[test])
    if rows == shape[0] != shape[1]:
        raise ValueError(f"counts has shape {shape}, but must be genes by samples: transpose it")
    if columns is not None and samples is not None and not unlabelled(samples):
        design = _by_sample(columns, list(map(str, samples)), test) or design
    if not isinstance(reference, Mapping):
        reference = {} if reference is None else {test: reference}
    if columns is not None and np.asarray(columns[test]).dtype == bool:
        reference = {test: False, **reference}
    labels = None
    if samples is not None and any(hasattr(c, "loc") for c in (columns or {}).values()):
        import pandas

        labels = pandas.Index(samples)
    read = read_design(design, shape[1], labels, reference)
    tested, contrasts = _tested(read, test, level)
    rest = [i for i in range(len(read.names)) if i not in tested]
    full = Basis.of(read.matrix[:, rest + tested])
    others = [t.name if t.levels else f"a slope in {t.name}" for t in read.terms if t.name != test]
    if len(full.padded) >= shape[1]:
        raise ValueError(
            f"design has no replicates: its {len(full.padded)} coefficients fit the {shape[1]} "
            "samples exactly, which leaves nothing to measure their variation by. Every column "
            "of design is a term of the model, so leave out those that only name the samples"
        )
    if full.aliased[len(rest) :].any():
        raise ValueError(
            f"{test!r} is confounded with {', '.join(others) or 'the rest of design'}, "
            "so its effect cannot be told apart: leave out the column that determines it"
        )
    names = [read.names[i] for i in tested]
    return Comparison(full, Basis.of(read.matrix[:, rest]), contrasts, names, others)


def _by_sample(columns: dict[str, Any], samples: list[str], test: str) -> dict[str, Any] | None:
    """Put the rows in the samples' order, if a column of the design names them."""
    fault = ""
    for name, column in columns.items():
        cells = np.asarray(column, object).tolist()
        places = {str(cell): i for i, cell in enumerate(cells)}
        if name == test or len(places) < len(cells):
            continue
        if not (missing := [sample for sample in samples if sample not in places]):
            order = [places[sample] for sample in samples]
            return {
                other: getattr(c, "array", c)[order]
                if hasattr(c, "dtype")
                else np.asarray(c, object)[order]
                for other, c in columns.items()
                if other != name
            }
        if all(isinstance(cell, str) for cell in cells):
            fault = f"design[{name!r}] has a name for each sample, but not {missing[0]!r}"
    if fault:
        raise ValueError(f"{fault}: use the names in counts, or leave that column out")
    return None


def _tested(design: Design, test: Any, level: Any) -> tuple[list[int], list[str]]:
    """Return the tested columns, and what each compares."""
    if not design.from_table:
        size = design.matrix.shape[1]
        column = _checks.integer("with a matrix design, test", test, -size, size - 1) % size
        return [column], [f"column {column} of the design"]
    term = next(term for term in design.terms if term.name == test)
    if len(term.levels) == 1:
        raise ValueError(
            f"{test!r} is {term.levels[0]!r} in every sample, but must have two levels"
        )
    contrasts = [f"{test}: {each} against {term.levels[0]}" for each in term.levels[1:]]
    columns, contrasts = (
        list(map(design.names.index, term.names)),
        contrasts or [f"{test}, per unit"],
    )
    if level is None:
        return columns, contrasts
    if level not in term.levels[1:]:
        raise ValueError(f"level is {level!r}, but must be one of {list(term.levels[1:])}")
    chosen = term.levels.index(level) - 1
    return [columns[chosen]], [contrasts[chosen]]


def size_factors(counts: NDArray[Any]) -> Floats:
    """Return each sample's median ratio to the genes' geometric means (Anders and Huber 2010).

    A long table gives an even selection of its genes, of at least 50,000.
    """
    complete = np.flatnonzero(counts.all(axis=1))
    if len(complete) < 20 and 10 * len(complete) <= np.count_nonzero(counts.any(axis=1)):
        empty = np.flatnonzero(~counts.any(axis=0))
        raise ValueError(
            f"column {empty[0]} of counts has no reads: leave that sample out"
            if len(empty)
            else f"only {len(complete)} genes have reads in every sample, which is too few to "
            "compare the samples' depths by: give size_factors=, such as each sample's total"
        )
    logs = np.log(counts[complete[:: 1 + len(complete) // 100_000]].T, dtype=float, order="C")
    medians = np.median(logs - logs.mean(axis=0), axis=1, overwrite_input=True)
    factors: Floats = np.exp(medians - medians.mean())
    return factors
