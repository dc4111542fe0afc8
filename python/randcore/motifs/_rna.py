"""Telling RNA from DNA, whose sequences are encoded alike."""

from collections.abc import Iterable

from randcore.motifs._alphabets import RNA, motif_alphabet
from randcore.sequences import EncodedSequences, SequencesLike, named_texts

RNA_NOTE = (
    "The sequences are RNA, so only the given strand was read; name the alphabet 'dna' for both."
)


def is_rna(sequences: SequencesLike, alphabet: str | None) -> bool:
    """Tell whether the `alphabet` named is "rna", or if none is, whether U stands for every T."""
    if alphabet is not None or isinstance(sequences, EncodedSequences):
        return alphabet is not None and motif_alphabet(alphabet).name == RNA.name
    items = sequences if isinstance(sequences, list) else [sequences]
    if any(type(item) is str and "T" in item for item in items):
        return False  # Without the cost of naming them all.
    return spell_rna(named_texts(sequences).texts)


def spell_rna(words: Iterable[object]) -> bool:
    """Tell whether some of the words have U and none has T, so that those with neither are RNA."""
    texts = list(map(str, words))
    if any("T" in text or "t" in text for text in texts):
        return False
    return any("U" in text or "u" in text for text in texts)
