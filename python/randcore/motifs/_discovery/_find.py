"""`find_motifs`: its arguments, and its results."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, jobs
from randcore._core.motifs.discovery import MAX_WIDTH
from randcore.motifs._alphabets import RNA, encoding_of, motif_alphabet
from randcore.motifs._discovery._alignment import Alignment, commonest_word
from randcore.motifs._discovery._letters import Letters
from randcore.motifs._discovery._setting import Options
from randcore.motifs._discovery._stage import first_stage
from randcore.motifs._discovery._succession import Finding, findings
from randcore.motifs._motif import SITE, Motif
from randcore.motifs._rna import RNA_NOTE, is_rna
from randcore.random import as_generator
from randcore.sequences import DNA, PROTEIN, EncodedSequences, SequencesLike, encode

MODELS = ("oops", "zoops", "anr")
METHODS = ("auto", "em", "gibbs")
N_SHUFFLES = 19
MAX_LETTERS = 100_000_000
MAX_MOTIFS = 1000
MAX_SHUFFLES = 100_000
_NAMES_SHOWN = 5
_SMALL_CONTROL = 0.2


def find_motifs(
    sequences: SequencesLike,
    width: int | tuple[int, int] | None = None,
    n_motifs: int = 1,
    model: str = "zoops",
    method: str = "auto",
    both_strands: bool = True,
    control: SequencesLike | None = None,
    rng: Any = None,
    *,
    n_shuffles: int = N_SHUFFLES,
    discount_repeats: bool | None = None,
    alphabet: str | None = None,
    mask_lowercase: bool = False,
    workers: jobs.Workers = None,
) -> list[Motif]:
    """Find the patterns that DNA or protein sequences share, at unknown positions.

    Some motif is nearly always found, so read its `p_value`: at most the chance that this whole
    search finds one as strong in sequences that have none, or no more than the control has. Of 400
    sequences or more, a quarter are held out of the search to give it.

    Parameters
    ----------
    sequences : list of str, dict by name, or records
        At most 100 million letters. A sequence with no room for a site is left out, and each
        motif's `notes` say so.
    width : int or (int, int), optional
        From 2 to 100; a pair includes both ends. By default, the best from 6 to 20, or from 8 to
        30 for protein.
    n_motifs : int
        How many to find, up to 1,000, each in what the earlier ones leave. Fewer come back if
        nothing is left. Asking for more never changes the first ones.
    model : {"zoops", "oops", "anr"}
        Each sequence has zero or one site, exactly one, or any number that do not overlap.
    method : {"auto", "em", "gibbs"}
        Starts from enriched words and random windows are refined by expectation-maximisation or by
        Gibbs sampling. "auto" is EM, and then a search for long DNA words with many changes.
    both_strands : bool
        Whether a DNA site may lie on the reverse strand. RNA, with U for every T, has none.
    control : sequences, optional
        Sequences to compare with, such as unbound regions. A motif must then be commoner in
        `sequences` than in these, and not by composition alone.
    rng : seed or generator, optional
    n_shuffles : int
        For fewer than 400 sequences, the most searches of shuffled ones behind a p-value, which
        is exact down to 1 / (n_shuffles + 1). At most 100,000; with 0 there is no p-value.
    discount_repeats : bool, optional
        Count poly-A and simple repeats as background. By default they are, except with a control
        and on one strand, where they are often what a protein binds on RNA.
    alphabet : str, optional
        "dna", "rna", "protein" or the letters. By default it is inferred.
    mask_lowercase : bool
        Treat lower-case letters as missing.
    workers : int or concurrent.futures.Executor, optional
        It never changes the result.

    Returns
    -------
    list of Motif
        In order of evidence. `counts` are the letters of the `sites`, a site's `score` is its log2
        odds of motif against background, and `log_likelihood_ratio` is their sum in natural logs.
        A piece of a repeat family comes after the significant motifs, and its `notes` say so.

    Examples
    --------
    >>> letters = np.random.RandomState(0).choice(list("ACGT"), (20, 100))
    >>> letters[:, 40:50] = list("GATTCAGCCT")
    >>> [motif] = rc.find_motifs(["".join(row) for row in letters], width=10, rng=1)
    >>> motif.consensus, motif.n_sites, motif.p_value < 1e-6
    ('GATTCAGCCT', 20, True)
    """
    n_motifs = _checks.integer("n_motifs", n_motifs, 1, MAX_MOTIFS)
    n_shuffles = _checks.integer("n_shuffles", n_shuffles, 0, MAX_SHUFFLES)
    _checks.one_of("model", model, MODELS)
    _checks.one_of("method", method, METHODS)
    chosen = None if alphabet is None else encoding_of(motif_alphabet(alphabet))
    if isinstance(sequences, Iterator):
        sequences = list(sequences)
    encoded = encode(sequences, chosen, mask_lowercase=mask_lowercase)
    both_strands = _checks.flag("both_strands", both_strands) and encoded.alphabet == DNA
    rna = encoded.alphabet == DNA and is_rna(sequences, alphabet)
    letters = _as_letters(encoded, both_strands and not rna, "sequences")
    widths = _as_widths(width, letters)
    _require_room(letters, widths[0], model)
    other = None if control is None else _as_control(control, letters, widths[0], mask_lowercase)
    if discount_repeats is None:
        discount_repeats = other is None and (letters.both_strands or letters.alphabet != DNA)
    options = Options(model, method, widths, _checks.flag("discount_repeats", discount_repeats))

    rng = as_generator(rng)
    distinct = letters.without_copies(widths[1])
    notes = [*_input_notes(letters, distinct, other), *[RNA_NOTE] * (rna and both_strands)]
    stage = first_stage(letters, distinct, other, options)
    results = list(islice(findings(stage, n_shuffles, rng, workers), n_motifs))
    if not results:
        word = commonest_word(distinct, stage.whole, rng)
        if word is None:
            raise ValueError(
                f"no pattern of {widths[0]} or more letters recurs in the sequences, outside "
                "duplicates and long copies; give more sequences or a smaller width"
            )
        results = [Finding(word, 1.0 if n_shuffles else None)]
        notes.insert(0, "Nothing stands out from the background: this is only the commonest word")
    return [
        Motif(
            found.alignment.counts(letters.alphabet.size),
            f"motif_{number}",
            alphabet=RNA if rna else letters.alphabet,
            n_sites=found.alignment.positions.size,
            background=letters.frequencies,
            sites=_sites(found.alignment, encoded.names, letters),
            log_likelihood_ratio=float(found.alignment.log_odds().sum()),
            p_value=found.p_value,
            notes=[*_notes(found, encoded.names, letters), *notes],
        )
        for number, found in enumerate(results, 1)
    ]


def _as_letters(encoded: EncodedSequences, both_strands: bool, argument: str) -> Letters:
    if encoded.codes.size > MAX_LETTERS:
        raise ValueError(
            f"{argument} has {encoded.codes.size:,} letters, but the limit is {MAX_LETTERS:,}; "
            "take a sample, or the strongest peaks"
        )
    if encoded.alphabet.size < 2:
        raise ValueError(
            f"{argument} has the alphabet {encoded.alphabet.name!r}, but needs two letters"
        )
    return Letters.join(encoded, both_strands)


def _as_widths(width: Any, letters: Letters) -> tuple[int, int]:
    if width is None:
        return (8, 30) if letters.alphabet == PROTEIN else (6, 20)
    ends = list(width) if isinstance(width, tuple | list) else [width, width]
    if len(ends) != 2 or isinstance(width, range):
        raise ValueError(f"width is {width!r}, but must be a number or a pair (narrowest, widest)")
    low, high = (_checks.integer("width", end, 2, MAX_WIDTH) for end in ends)
    if low > high:
        raise ValueError(f"width is {width!r}, but the narrowest must come first")
    return low, high


def _require_room(letters: Letters, width: int, model: str) -> None:
    usable, given = letters.has_room(width).sum(), letters.ends.size
    if usable == 0 or (usable == 1 and model != "anr"):
        if given == 1 and usable:
            raise ValueError(
                f"there is only one sequence, but model {model!r} needs two or more; "
                "use model 'anr' for a motif that recurs within one sequence"
            )
        raise ValueError(
            f"too few sequences remain: {given - usable} of {given} are left out, having no "
            f"{width} letters in a row that are known and not masked; give longer sequences or "
            "a smaller width"
        )


def _as_control(
    control: SequencesLike, letters: Letters, width: int, mask_lowercase: bool
) -> Letters:
    encoded = encode(control, letters.alphabet, mask_lowercase=mask_lowercase, argument="control")
    joined = _as_letters(encoded, letters.both_strands, "control")
    present = np.bincount(encoded.codes, minlength=letters.alphabet.size)[: letters.alphabet.size]
    # DNA is spelled in amino acids too, so it would pass for protein.
    if 2 * np.count_nonzero(present) <= letters.alphabet.size:
        raise ValueError(
            f"control has only {np.count_nonzero(present)} of the {letters.alphabet.size} letters "
            f"of {letters.alphabet.name!r}, but must be sequences of the same kind"
        )
    if not joined.has_room(width).any():
        raise ValueError(
            f"control has no {width} known letters in a row, but needs room for a site; "
            "give longer sequences or a smaller width"
        )
    return joined


def _sites(alignment: Alignment, names: tuple[str, ...], letters: Letters) -> NDArray[np.void]:
    index = letters.sequence_of(alignment.positions)
    sites = np.empty(index.size, SITE)
    sites["sequence"] = np.array(names, object)[index]
    sites["start"] = alignment.positions - np.append(0, letters.ends)[index]
    sites["end"] = sites["start"] + alignment.width
    sites["strand"] = np.where(alignment.reverse, "-", "+")
    sites["score"] = alignment.log_odds() / np.log(2)
    return sites


def _notes(found: Finding, names: tuple[str, ...], letters: Letters) -> Iterator[str]:
    if found.is_repeat:
        yield (
            "A piece of a repeat family, not a motif of its own: its sites also agree far "
            "beyond it, as copies of a transposon, an adapter or one ancestral sequence do"
        )
    width = found.alignment.width
    left_out = np.flatnonzero(~letters.has_room(width))
    if left_out.size:
        shown = ", ".join(names[index] for index in left_out[:_NAMES_SHOWN])
        yield (
            f"Left out {left_out.size:,} of {len(names):,} sequences, which have no {width} known "
            f"letters in a row: {shown}{', ...' * (left_out.size > _NAMES_SHOWN)}"
        )


def _input_notes(letters: Letters, distinct: Letters, control: Letters | None) -> Iterator[str]:
    if copied := np.count_nonzero(distinct.codes != letters.codes):
        yield (
            f"{copied:,} letters copy an earlier stretch, as in duplicates, transposons or "
            "overlapping promoters: they can hold sites, but add no evidence"
        )
    if control is not None and control.codes.size < _SMALL_CONTROL * letters.codes.size:
        yield (
            f"The control has only {control.lengths.sum():,} letters, which limits how small a "
            "p-value can be; give about as many as in the sequences, or more"
        )
