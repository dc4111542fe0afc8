"""Sequencing reads with a known truth: expression levels, then reads, then errors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core, jobs
from randcore.random import AliasTable, RngLike
from randcore.sequences import File, SequencesLike, encode, open_output
from randcore.simulate._fastq import Fastq
from randcore.simulate._results import SimulatedReads
from randcore.simulate._sequencing import Library, Run

_kernels = _core.simulate

_MOST_BYTES_KEPT = 2 * 10**10


def reads(
    transcripts: SequencesLike,
    n_reads: int,
    read_length: int = 100,
    error_rate: ArrayLike = 0.01,
    rng: RngLike = None,
    *,
    expression: Any = None,
    expression_sigma: float = 1.5,
    both_strands: bool = False,
    output: File | None = None,
    workers: jobs.Workers = None,
) -> SimulatedReads:
    """Simulate single-end RNA-seq reads, and return them with the truth.

    Every place where a read can start, on every molecule, is equally likely. A transcript's share
    of the reads is therefore proportional to its expression times its effective length,
    ``length - read_length + 1``; one shorter than a read gets none.

    Parameters
    ----------
    transcripts
        DNA or RNA: a str, a list of them, a dict by name, or records.
    n_reads, read_length : int
    error_rate : float, or one for each position of a read
        The probability that a letter is read as one of the other three.
    rng : seed or generator, optional
    expression : array_like, or a dict or Series by name, optional
        The number of molecules of each transcript, in any unit, such as TPM.
    expression_sigma : float
        Without `expression`, the levels are lognormal, and their logarithms have this standard
        deviation.
    both_strands : bool
        Reverse-complement half of the reads, as an unstranded library does.
    output : path or open file, optional
        Stream the reads to this FASTQ file, in constant memory, and do not keep them. A name that
        ends in .gz is compressed.
    workers : int or concurrent.futures.Executor, optional

    Examples
    --------
    >>> genes = {"low": "ACGTTGCA" * 50, "high": "GATTACAG" * 50}
    >>> run = rc.simulate.reads(genes, 10_000, 50, rng=1, expression={"low": 1, "high": 9})
    >>> (run.counts / 10_000).round(1), len(run.sequences[0])
    (array([0.1, 0.9]), 50)
    """
    encoded = encode(transcripts, "dna", argument="transcripts")
    n_reads = _checks.integer("n_reads", n_reads, 0, 10**12)
    read_length = _checks.integer("read_length", read_length, 1)
    effective = np.maximum(encoded.lengths - min(read_length, 2**62) + 1, 0)
    if not effective.any():
        raise ValueError(
            f"read_length is {read_length}, but all transcripts are shorter: the longest has "
            f"{encoded.lengths.max()} letters"
        )
    if output is None and n_reads * (read_length + _kernels.ORIGIN.itemsize) > _MOST_BYTES_KEPT:
        raise ValueError(
            f"n_reads is {n_reads}, too many to keep in memory; give output='reads.fastq'"
        )
    both_strands = _checks.flag("both_strands", both_strands)
    rates = _error_rates(error_rate, read_length)
    streams = jobs.Streams(rng)
    levels = _levels(expression, expression_sigma, encoded.names, streams)
    if not (levels * effective).any():
        raise ValueError(
            f"expression is zero for every transcript of at least {read_length} letters"
        )
    table = AliasTable(levels * effective)
    library = Library(encoded.codes, encoded.offsets, table, rates, both_strands, streams)
    run = Run(library, n_reads, workers)
    origins = letters = None
    if output is None:
        origins, letters = run.keep()
    else:
        with open_output(output, binary=True) as file:
            run.write(Fastq.of(encoded.names, rates), file)
    return SimulatedReads(
        names=encoded.names,
        lengths=encoded.lengths,
        expression=levels,
        counts=run.counts,
        n_errors=run.errors,
        error_rates=rates,
        letters=letters,
        origins=origins,
    )


def _error_rates(error_rate: ArrayLike, read_length: int) -> NDArray[np.float64]:
    rates = _checks.floats("error_rate", error_rate)
    if rates.shape not in ((), (read_length,)):
        raise ValueError(
            f"error_rate has shape {rates.shape}, but must be one number, or one for each of a "
            f"read's {read_length} positions"
        )
    _checks.require("error_rate", rates, (rates >= 0) & (rates <= 1), "a probability, from 0 to 1")
    return np.full(read_length, rates)


def _levels(
    expression: Any, sigma: float, names: tuple[str, ...], streams: jobs.Streams
) -> NDArray[np.float64]:
    """Return each transcript's share of the molecules."""
    if expression is None:
        spread = _checks.number("expression_sigma", sigma)
        _checks.require("expression_sigma", spread, 0 <= spread <= 20, "from 0 to 20")
        expression = np.exp(streams[0].normal(0, spread, len(names)))
    elif hasattr(expression, "items") and not _is_numbered(expression):
        by_name = {str(name): level for name, level in expression.items()}
        for name in sorted(by_name.keys() ^ set(names))[:1]:
            problem = (
                "is not a transcript" if name in by_name else "has no level; give it one, or 0"
            )
            raise ValueError(f"expression must name each transcript, but {name!r} {problem}")
        if len(expression) > len(by_name):
            raise ValueError(
                "expression names a transcript twice, but must give one level for each"
            )
        expression = [by_name[name] for name in names]
    levels = _checks.floats("expression", expression)
    if levels.shape != (len(names),):
        raise ValueError(
            f"expression has shape {levels.shape}, but there are {len(names)} transcripts"
        )
    _checks.require(
        "expression", levels, np.isfinite(levels) & (levels >= 0), "finite and not negative"
    )
    if not levels.any():
        raise ValueError("expression is zero for every transcript")
    levels = levels / levels.max()
    return np.asarray(levels / levels.sum())


def _is_numbered(expression: Any) -> bool:
    """Tell a Series that has no names of its own."""
    return type(getattr(expression, "index", None)).__name__ == "RangeIndex"
