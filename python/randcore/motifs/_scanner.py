"""Driving the kernel: motifs as integer log odds with thresholds, and sequences in its alphabet."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core
from randcore.motifs._alphabets import encoding_of, motif_alphabet
from randcore.motifs._matrices import as_background
from randcore.motifs._motif import Motif
from randcore.sequences import DNA, PROTEIN, Alphabet, EncodedSequences, SequencesLike, encode

STEPS_PER_BIT = 100
PSEUDOCOUNT = 0.1
# A rough cost of one motif at one position, and of one hit, by which a job is cut into pieces.
SECONDS_PER_WINDOW = 4e-11
SECONDS_PER_HIT = 1e-7


class Scanner:
    """The kernel's tables for some motifs. Another process rebuilds them from the counts.

    With `grant_perfect`, a perfect match is a hit even if its p-value is above `p_value`. It has
    at each position the best letter, or another that the motif has as often, as in IUPAC's N.

    Attributes
    ----------
    best_p_values : ndarray
        One value a motif.
    hit_rates : ndarray
        The chance of a hit in a random window, on one strand.
    """

    def __init__(
        self,
        matrices: Sequence[NDArray[np.float64]],
        both_strands: Sequence[bool],
        background: NDArray[np.float64],
        pseudocount: float,
        p_value: float,
        grant_perfect: bool,
    ) -> None:
        self._arguments = matrices, both_strands, background, pseudocount, p_value, grant_perfect
        counts = np.concatenate(matrices)
        totals = np.add.reduce(counts, 1, keepdims=True)
        odds = (counts / background + pseudocount) / (totals + pseudocount)
        scores = np.rint(STEPS_PER_BIT * np.log2(odds)).astype(np.int32)
        best_scores = np.maximum.reduce(scores, 1, keepdims=True)
        is_best = scores == best_scores
        *starts, end = 0, *accumulate(map(len, matrices))
        self.best_p_values = np.multiply.reduceat(is_best.dot(background), starts)
        granted = [int(grant_perfect)] * len(matrices)
        if grant_perfect:
            as_often = counts == np.maximum.reduce(counts * is_best, 1, keepdims=True)
            if np.count_nonzero(as_often > is_best):
                penalties = ((best_scores - scores) * as_often).max(axis=1)
                granted = (np.add.reduceat(penalties, starts) + 1).tolist()
        self.kernel = _core.motifs.Scanner(background)
        settings = zip(starts, [*starts[1:], end], granted, both_strands, strict=True)
        self.hit_rates = np.array(
            [self.kernel.add(scores[a:b], p_value, grant, both) for a, b, grant, both in settings]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Scanner, self._arguments


def two_stranded(motifs: list[Motif], allowed: bool, alphabet: str | None) -> list[bool]:
    """Tell which motifs have a minus strand: those of DNA, and of RNA if `alphabet` names DNA."""
    as_dna = alphabet is not None and motif_alphabet(alphabet).name == DNA.name
    return [allowed and (as_dna or motif.alphabet == DNA.name) for motif in motifs]


def encode_for(
    wanted: Alphabet,
    sequences: SequencesLike,
    named: str | Alphabet | None,
    mask_lowercase: bool,
    argument: str = "sequences",
) -> EncodedSequences:
    """Encode `sequences` in the motifs' alphabet, unless they are evidently in another."""
    if named is not None and encoding_of(motif_alphabet(named)) != wanted:
        raise ValueError(f"alphabet is {named!r}, but the motifs are {wanted}")
    encoded_as = partial(encode, sequences, mask_lowercase=mask_lowercase, argument=argument)
    if named is not None or wanted not in (DNA, PROTEIN):
        return encoded_as(wanted)
    # Protein fails to encode as DNA, so inference is only needed to say what went wrong.
    if wanted == DNA:
        with suppress(ValueError):
            return encoded_as(DNA)
    encoded = encoded_as()
    if {encoded.alphabet, wanted} == {DNA, PROTEIN}:
        remedy = "; if they are peptides, pass alphabet='protein'" if wanted == PROTEIN else ""
        what = "sequences" if argument == "sequences" else f"{argument} sequences"
        raise ValueError(f"the motifs are {wanted}, but the {what} are {encoded.alphabet}{remedy}")
    return encoded if encoded.alphabet == wanted else encoded_as(wanted)


def background_of(
    given: Any, letter_counts: NDArray[np.int64], alphabet: Alphabet, both_strands: bool
) -> NDArray[np.float64]:
    """Return the `given` frequencies, or else those of the letters, as a scan needs them."""
    if given is not None:
        frequencies = as_background(given, alphabet)
        return (frequencies + frequencies[::-1]) / 2 if both_strands else frequencies
    counts = (letter_counts + letter_counts[::-1] if alphabet == DNA else letter_counts).tolist()
    total = sum(counts) + counts.count(0)  # An absent letter would have infinite odds.
    return np.array([(count or 1) / total for count in counts])
