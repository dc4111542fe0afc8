"""Every match of known motifs in sequences."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _core, jobs
from randcore._checks import flag, integer, number
from randcore.motifs._collections import as_motifs, common_encoding
from randcore.motifs._hits import HIT, SUMMARY, Hits, Report, with_report
from randcore.motifs._matrices import as_background, standard
from randcore.motifs._motif import Motif
from randcore.motifs._rna import RNA_NOTE, is_rna
from randcore.motifs._scanner import DEFAULT_P_VALUE, STEPS_PER_BIT, Scanner, find_matches, log_odds
from randcore.sequences import (
    DNA,
    PROTEIN,
    Alphabet,
    EncodedSequences,
    SequencesLike,
    as_alphabet,
    distinct_names,
    encode,
)

PSEUDOCOUNT = 0.1
MAX_HITS = 100_000_000

# A rough cost of one motif at one position, and of one hit, by which a job is cut into pieces.
_SECONDS_PER_WINDOW = 4e-11
_SECONDS_PER_HIT = 1e-7
_NAMES_IN_A_NOTE = 3


def scan(
    motifs: Motif | Iterable[Motif],
    sequences: SequencesLike,
    p_value: float | None = None,
    *,
    background: ArrayLike | Mapping[str, float] | str | None = None,
    both_strands: bool = True,
    pseudocount: float = PSEUDOCOUNT,
    alphabet: str | None = None,
    mask_lowercase: bool = False,
    max_hits: int = MAX_HITS,
    workers: jobs.Workers = None,
) -> Hits:
    """Find every window whose match to a motif has a p-value of at most `p_value`.

    A letter scores log2(probability / background), rounded to 0.01, and a window scores the sum.
    Its p-value is the exact chance that letters drawn independently from the background score as
    much. Windows with a missing letter are skipped.

    Parameters
    ----------
    motifs : Motif, or list of them
        At most 1,000 positions wide. A repeated name gets "#2", "#3".
    sequences : str, list, dict or records
    p_value : float, optional
        The threshold for one window on one strand. By default it is 1e-4, or a motif's best
        attainable p-value if that is larger. A given one that a motif cannot reach draws a warning.
    background : "uniform", dict by letter or array, optional
        By default, the letter frequencies of `sequences`, for DNA over both strands. When both
        strands are scanned, a given one is likewise averaged with its complement.
    both_strands : bool
        For DNA, also scan the minus strand. Its hits are in forward coordinates. RNA, with U
        for every T, has no minus strand.
    pseudocount : float
        Added to each position's counts, shared among the letters as in the background.
    alphabet : str, optional
        The motifs' own. Name it only for peptides that could be taken for DNA, or as "dna" to
        scan RNA on both strands.
    mask_lowercase : bool
        Skip lower-case letters, as in a soft-masked genome.
    max_hits : int
        Refuse a scan in which chance alone would give more hits. Each takes 52 bytes.
    workers : int or concurrent.futures.Executor, optional

    Returns
    -------
    Hits
        A structured array of `motif`, `sequence`, `start`, `end`, `strand`, `score` and
        `p_value`, with the number of hits `.expected` by chance and a `.summary` of each motif.

    Examples
    --------
    >>> gata = rc.Motif.from_sites(["AGATAAGA", "TGATAAGA", "AGATAAGG"], "GATA")
    >>> rc.scan(gata, {"gene": "CCAGATAAGACGCGTCTTATCAGG"}, background="uniform")
    2 hits, where chance alone would give 0.0021
    motif  sequence  start  end  strand  score   p_value
    GATA       gene      2   10       +  14.54  1.53e-05
    GATA       gene     14   22       -  13.55  4.58e-05
    """
    motifs = as_motifs(motifs)
    widths = _widths(motifs)
    if p_value is not None:
        p_value = _number("p_value", p_value, 0, 1)
    pseudocount = _number("pseudocount", pseudocount, 1e-12, 1e12)
    if isinstance(sequences, Iterator):
        sequences = list(sequences)
    encoded = _encode(sequences, common_encoding(motifs), alphabet, mask_lowercase)
    both_strands = flag("both_strands", both_strands) and encoded.alphabet == DNA
    rna = both_strands and (
        is_rna(sequences, alphabet) or (alphabet is None and motifs[0].alphabet == "rna")
    )
    both_strands &= not rna
    letter_counts, windows, longest_runs = _core.motifs.take_census(
        encoded.codes, encoded.offsets, encoded.alphabet.size, widths.max()
    )
    frequencies = _background(background, letter_counts, encoded.alphabet, both_strands)
    scores = log_odds(motifs, frequencies, pseudocount)
    scanner = Scanner(scores, widths, frequencies, p_value, both_strands)

    summary = np.zeros(len(motifs), SUMMARY)
    summary["motif"] = distinct_names([motif.name for motif in motifs])
    summary["description"] = [motif.description for motif in motifs]
    summary["expected"] = scanner.hit_rates * windows[widths] * (2 if both_strands else 1)
    summary["threshold"], summary["best_p_value"] = scanner.thresholds, scanner.best_p_values
    if (expected := summary["expected"].sum()) > integer("max_hits", max_hits, low=1):
        raise ValueError(
            f"chance alone would give {expected:,.0f} hits, but max_hits is {max_hits:,}; "
            "lower p_value, or scan fewer motifs or sequences at a time"
        )
    notes = [*_left_out(encoded, longest_runs, widths), *_unreached(summary, scanner, p_value)]
    if rna:
        notes.append(RNA_NOTE)

    passes = len(motifs) + 1  # One recodes the letters for the kernel.
    seconds = _SECONDS_PER_WINDOW * passes * encoded.codes.size + _SECONDS_PER_HIT * expected
    matches, counts = zip(*find_matches(scanner, encoded, seconds, workers), strict=True)
    summary["hits"] = sum(counts)
    table = _core.motifs.to_table(
        list(matches), HIT, tuple(summary["motif"]), encoded.names, STEPS_PER_BIT
    )
    by_letter = dict(zip(encoded.alphabet.letters, frequencies.tolist(), strict=True))
    return with_report(table, Report(summary, by_letter, tuple(notes)))


def _widths(motifs: list[Motif]) -> NDArray[np.int64]:
    widths = np.array([motif.width for motif in motifs], np.int64)
    if widths.max() > _core.motifs.MAX_WIDTH:
        raise ValueError(
            f"{motifs[widths.argmax()].name!r:.40} is {widths.max():,} positions wide, "
            f"but a scan takes motifs of at most {_core.motifs.MAX_WIDTH:,}"
        )
    return widths


def _number(name: str, value: Any, above: float, most: float) -> float:
    if not above < number(name, value) <= most:
        raise ValueError(f"{name} is {value}, but must be above {above:g} and at most {most:g}")
    return float(value)


def _encode(
    sequences: SequencesLike, wanted: Alphabet, named: str | None, mask_lowercase: bool
) -> EncodedSequences:
    """Encode `sequences` in the motifs' alphabet, unless they are evidently in another."""
    if named is not None and standard(as_alphabet(named)) != wanted:
        raise ValueError(f"alphabet is {named!r}, but the motifs are {wanted}")
    encoded_as = partial(encode, sequences, mask_lowercase=mask_lowercase)
    if named is not None or wanted not in (DNA, PROTEIN):
        return encoded_as(wanted)
    # Protein fails to encode as DNA, so inference is only needed to say what went wrong.
    if wanted == DNA:
        with suppress(ValueError):
            return encoded_as(DNA)
    encoded = encoded_as()
    if {encoded.alphabet, wanted} == {DNA, PROTEIN}:
        remedy = "; if they are peptides, pass alphabet='protein'" if wanted == PROTEIN else ""
        raise ValueError(
            f"the motifs are {wanted}, but the sequences are {encoded.alphabet}{remedy}"
        )
    return encoded if encoded.alphabet == wanted else encoded_as(wanted)


def _background(
    given: Any, letter_counts: NDArray[np.int64], alphabet: Alphabet, both_strands: bool
) -> NDArray[np.float64]:
    if given is not None:
        frequencies = as_background(given, alphabet)
        return (frequencies + frequencies[::-1]) / 2 if both_strands else frequencies
    if alphabet == DNA:
        letter_counts = letter_counts + letter_counts[::-1]
    counts = np.maximum(letter_counts, 1)  # An absent letter would have infinite odds.
    return counts / float(counts.sum())


def _left_out(
    encoded: EncodedSequences, longest_runs: NDArray[np.int64], widths: NDArray[np.int64]
) -> Iterator[str]:
    """Say which sequences have no room for any motif, or for the wider ones."""
    narrowest, widest = widths.min(), widths.max()
    if longest_runs.max() < narrowest:
        raise ValueError(
            f"no sequence has the {narrowest} letters in a row that a match needs: "
            "all are too short, missing or masked"
        )
    for short, width, verdict in (
        (longest_runs < narrowest, narrowest, "Left out"),
        (
            (longest_runs >= narrowest) & (longest_runs < widest),
            widest,
            "Too short for some motifs",
        ),
    ):
        if short.any():
            names = _listed(encoded.names, short)
            yield f"{verdict}, with fewer than {width} known letters in a row: {names}."


def _unreached(summary: NDArray[np.void], scanner: Scanner, p_value: float | None) -> Iterator[str]:
    """Say which motifs cannot reach the threshold, and warn if that leaves them no hits."""
    unreached = scanner.thresholds > DEFAULT_P_VALUE if p_value is None else scanner.hit_rates == 0
    if not unreached.any():
        return
    names = _listed(summary["motif"].tolist(), unreached)
    best = f"{'up to ' * int(unreached.sum() > 1)}{scanner.best_p_values[unreached].max():.2g}"
    note = f"p <= {p_value or DEFAULT_P_VALUE:g} is out of reach for {names}: "
    if p_value is None:
        yield f"{note}perfect matches (p = {best}) are reported instead."
    else:
        note += f"a perfect match has p = {best}, so there can be no hits."
        warnings.warn(note, stacklevel=3)
        yield note


def _listed(names: Sequence[str], chosen: NDArray[np.bool_]) -> str:
    indices = np.flatnonzero(chosen)
    text = ", ".join(repr(names[index]) for index in indices[:_NAMES_IN_A_NOTE])
    others = len(indices) - _NAMES_IN_A_NOTE
    return f"{text} and {others:,} more" if others > 0 else text
