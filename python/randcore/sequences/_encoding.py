"""Sequences as small integers, ready for a kernel."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _core
from randcore._stored import Stored
from randcore.sequences._alphabets import (
    DNA,
    NUCLEOTIDES,
    PROTEIN,
    Alphabet,
    as_alphabet,
    code_table,
    infer_alphabet,
)
from randcore.sequences._records import NamedTexts, SequencesLike, named_texts

# A shorter peptide can be spelled in A, C, G, T and N by chance.
_SHORTEST_EVIDENT_DNA = 12


@dataclass(frozen=True, eq=False, repr=False)
class EncodedSequences(Stored):
    """Named sequences, laid end to end in one array.

    ``encoded[i]`` is a view of sequence i, which is ``codes[offsets[i]:offsets[i + 1]]``.

    Attributes
    ----------
    names : tuple of str
        A distinct name for each sequence.
    codes : ndarray of uint8
        0 to ``alphabet.size - 1`` for letters, and ``alphabet.size`` where one is missing.
    offsets : ndarray of int64
        Where each sequence starts, and then where the last one ends.
    alphabet : Alphabet
    single : bool
        Whether one bare sequence was given, and not a list or dict.
    """

    names: tuple[str, ...]
    codes: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    alphabet: Alphabet
    single: bool = False

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The length of each sequence, missing letters included."""
        return self.offsets[1:] - self.offsets[:-1]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> NDArray[np.uint8]:
        index = range(len(self))[index]
        return self.codes[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[NDArray[np.uint8]]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return (
            f"EncodedSequences(sequences={len(self)}, letters={self.codes.size}, "
            f"alphabet={self.alphabet.name!r})"
        )


def encode(
    sequences: SequencesLike,
    alphabet: str | Alphabet | None = None,
    *,
    mask_lowercase: bool = False,
    argument: str = "sequences",
) -> EncodedSequences:
    """Name and encode sequences, at one byte a letter.

    Parameters
    ----------
    sequences
        A str, a `Record`, or a Biopython SeqRecord or Seq; or an iterable, or a dict by name, of
        those. A bare str is named "sequence", and those in a list "sequence_0", "sequence_1" and
        so on. A repeated name gets "#2", "#3". Some sequences may be empty, but not all.
        `EncodedSequences` are returned as they are.
    alphabet : str, optional
        "dna", "protein" or the letters. By default, `infer_alphabet` chooses.
    mask_lowercase : bool
        Treat lower-case letters as missing. Otherwise case is ignored.
    argument : str
        What error messages call `sequences`.

    Examples
    --------
    >>> encoded = encode({"first": "ACgu", "second": "TN-A"})
    >>> encoded.codes
    array([0, 1, 2, 3, 3, 4, 4, 0], dtype=uint8)
    >>> encoded.names, encoded.offsets.tolist(), encoded.alphabet.name
    (('first', 'second'), [0, 4, 8], 'dna')
    """
    mask_lowercase = _checks.flag("mask_lowercase", mask_lowercase)
    chosen = None if alphabet is None else as_alphabet(alphabet)
    if isinstance(sequences, EncodedSequences):
        if chosen not in (None, sequences.alphabet) or mask_lowercase:
            raise ValueError(f"{argument} is already encoded, as {sequences.alphabet}")
        return sequences
    given = named_texts(sequences, argument)
    offsets = np.array([0, *map(len, given.texts)], np.int64).cumsum()
    if offsets[-1] == 0:
        raise ValueError(f"{argument} is empty, but must hold at least one letter")
    chosen = chosen or infer_alphabet(given.texts)
    codes, good = _core.sequences.translate(given.texts, code_table(chosen, mask_lowercase))
    stray = good < codes.size
    if alphabet is None and len(given.texts) > 1 and (stray or chosen != DNA):
        _refuse_mixture(given, np.diff(offsets), argument)
    if stray:
        index = int(np.searchsorted(offsets, good, side="right")) - 1
        _refuse_stray(given, index, good - int(offsets[index]), chosen)
    return EncodedSequences(tuple(given.names), codes, offsets, chosen, given.single)


def _refuse_mixture(given: NamedTexts, lengths: NDArray[np.int64], argument: str) -> None:
    """Raise if one sequence is evidently DNA and another evidently protein."""
    is_base = np.zeros(256, np.uint8)
    is_base[list((NUCLEOTIDES + NUCLEOTIDES.lower()).encode())] = 1
    bases = _core.sequences.sum_by_text(given.texts, is_base)
    # Proteins of low complexity, such as silk, lack at least one of the four bases.
    dna = (
        index
        for index in np.flatnonzero((bases >= 0.9 * lengths) & (lengths >= _SHORTEST_EVIDENT_DNA))
        if set(given.texts[index][:10_000].upper().replace("U", "T")) >= set(DNA.letters)
    )
    protein = (
        index
        for index in np.flatnonzero(bases < 0.75 * lengths)
        if infer_alphabet(given.texts[index]) == PROTEIN
    )
    if (first := next(dna, None)) is not None and (second := next(protein, None)) is not None:
        raise ValueError(
            f"{argument} mixes DNA ({given.names[first]!r}) and protein "
            f"({given.names[second]!r}); separate them, or name the alphabet"
        )


def _refuse_stray(given: NamedTexts, index: int, position: int, alphabet: Alphabet) -> NoReturn:
    character = given.texts[index][position]
    place = (getattr(given.items[index], "_places", None) or {}).get(character)
    if character == ">":
        remedy = "read FASTA with rc.read_fasta"
    elif character.isspace():
        remedy = "remove the white space"
    else:
        remedy = f"write {alphabet.decode([alphabet.missing])} for an unknown letter, "
        remedy += "or name another alphabet"
    raise ValueError(
        (f"{place}: " if place else "")
        + f"{given.names[index]!r} has {character!r} at position {position}, "
        + f"which is not in the alphabet {alphabet.name!r}; {remedy}"
    )
