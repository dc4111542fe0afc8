"""A motif's alphabet. RNA is encoded as DNA is, but is spelled with U and has no second strand."""

from randcore.sequences import DNA, PROTEIN, Alphabet, as_alphabet

RNA = Alphabet("rna", "ACGU")
NUCLEIC = (DNA.name, RNA.name)
# Indexed by the set of bases: A is 1, C is 2, G is 4 and T is 8.
IUPAC = "-ACMGRSVTWYHKDBN"

_STANDARD = {alphabet.name: alphabet for alphabet in (DNA, RNA, PROTEIN)}


def motif_alphabet(alphabet: str | Alphabet) -> Alphabet:
    """Read an `alphabet` argument as sequences do, but keep "rna", or the letters ACGU, as RNA."""
    if isinstance(alphabet, str):
        if named := _STANDARD.get(alphabet.lower()):
            return named
        if sorted(alphabet.upper()) == list(RNA.letters):
            return Alphabet(RNA.name, alphabet.upper())
    return as_alphabet(alphabet)


def standard(alphabet: Alphabet) -> Alphabet:
    """Put the letters of DNA, RNA or protein in alphabetical order; leave others as they are."""
    return _STANDARD.get(alphabet.name, alphabet)


def encoding_of(alphabet: Alphabet) -> Alphabet:
    """Return the alphabet in which to encode the sequences that such a motif is sought in."""
    return DNA if alphabet.name == RNA.name else standard(alphabet)
