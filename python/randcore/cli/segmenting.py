"""The work of `randcore segment`: a track in one call, and a genome a few records at a time."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import randcore
from randcore import jobs, observations
from randcore.cli.memory import letters_at_once
from randcore.observations import Observations
from randcore.segmentation import MODELS, segment
from randcore.segments import Segmentation
from randcore.sequences import EncodedSequences, FastaFile

# The most that the search or the decoding takes, with the letters themselves.
_BYTES_A_LETTER = 12
# A hidden Markov model is fitted to all of a genome up to this size, and otherwise to windows.
_MOST_LETTERS_FITTED = 200_000_000
_WINDOWS, _WINDOW = 32, 1_000_000


def model_name(name: str) -> str:
    """Check a --model for argparse, importing the hidden Markov models only if that is needed."""
    if name not in MODELS and name not in randcore.hmm.EMISSIONS:
        names = ", ".join(dict.fromkeys([*MODELS, *randcore.hmm.EMISSIONS]))
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {names}")
    return name


def check_model(arguments: argparse.Namespace) -> None:
    """Refuse a model that belongs to the other method."""
    if arguments.model is None:
        return
    if arguments.states is None and arguments.model not in MODELS:
        raise ValueError(f"--model {arguments.model} needs --states")
    if arguments.states is not None and arguments.model not in randcore.hmm.EMISSIONS:
        raise ValueError(f"--model {arguments.model} cannot go with --states")


def of_track(track: NDArray[np.void], arguments: argparse.Namespace) -> tuple[Segmentation, str]:
    """Return the segments of a track, whose chromosomes share their noise, and a summary."""
    options = {
        "axis": 0 if len(arguments.column or ()) > 1 else None,
        "bin_size": arguments.bin_size,
    }
    if arguments.states is None:
        weights = None if arguments.weight_column is None else "weight"
        result = _search(track, arguments, weights=weights, **options)
        return result, result.describe()
    categorical = None if arguments.model is None else arguments.model == "categorical"
    if categorical is None and arguments.bin_size is not None:
        categorical = False
    data = observations.read(track, categorical=categorical, axis=options["axis"])
    emission = arguments.model or _emission_for(data)
    hmm = randcore.fit_hmm(
        data, arguments.states, emission, arguments.seed, workers=arguments.workers, **options
    )
    return hmm.segment(data), repr(hmm)


def _emission_for(data: Observations) -> str:
    kind = data.kind
    if data.columns:
        return "bernoulli" if kind == "counts" and np.nanmax(data.values) <= 1 else "normal"
    return {"labels": "categorical", "counts": "negative_binomial"}.get(kind, "student_t")


def of_sequences(fasta: FastaFile, arguments: argparse.Namespace) -> tuple[Segmentation, str]:
    """Return the segments of every record, in memory that follows the longest, and a summary."""
    if arguments.states is None:
        result = _batch_by_batch(fasta, arguments, lambda data: _search(data, arguments))
        return result, result.describe()
    total = int(fasta.lengths.sum())
    is_sampled = total > _MOST_LETTERS_FITTED
    hmm = randcore.fit_hmm(
        _windows(fasta) if is_sampled else next(fasta.batches(total)),
        arguments.states,
        arguments.model,
        arguments.seed,
        order=arguments.order,
        workers=arguments.workers,
    )
    note = f"\nfitted to {_WINDOWS} evenly spaced windows of {_WINDOW:,} letters" * is_sampled
    return _batch_by_batch(fasta, arguments, hmm.segment), f"{hmm!r}{note}"


def _batch_by_batch(
    fasta: FastaFile, arguments: argparse.Namespace, cut: Callable[[Observations], Segmentation]
) -> Segmentation:
    def cut_batch(batch: EncodedSequences) -> Segmentation:
        return cut(observations.read(batch, allow_all_missing=True))

    letters = letters_at_once(int(fasta.lengths.max()), _BYTES_A_LETTER, arguments.workers)
    with jobs.progress(int(fasta.lengths.sum()), label="segmenting", unit="values"):
        parts = list(map(cut_batch, fasta.batches(letters)))
    return parts[0] if len(parts) == 1 else Segmentation.concatenate(parts)


def _windows(fasta: FastaFile) -> EncodedSequences:
    """Return evenly spaced windows of the records laid end to end, cut where a record ends."""
    starts = np.linspace(0, fasta.lengths.sum() - _WINDOW, _WINDOWS).astype(np.int64)
    pieces, origin = [], 0
    for batch in fasta.batches(_WINDOW):
        for codes in batch:
            for start in starts[(starts > origin - _WINDOW) & (starts < origin + len(codes))]:
                pieces.append(codes[max(start - origin, 0) : start - origin + _WINDOW].copy())
            origin += len(codes)
    names = tuple(f"window_{index}" for index in range(len(pieces)))
    offsets = np.cumsum([0, *map(len, pieces)], dtype=np.int64)
    return EncodedSequences(names, np.concatenate(pieces), offsets, fasta.alphabet)


def _search(data: Any, arguments: argparse.Namespace, **options: Any) -> Segmentation:
    return segment(
        data,
        arguments.model,
        arguments.n_changes,
        arguments.penalty,
        arguments.min_size,
        arguments.sigma,
        sensitivity=arguments.sensitivity,
        workers=arguments.workers,
        **options,
    )
