"""Alphabets, and the one rule that infers them."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core
from randcore._stored import Stored

GAPS = "-."
NUCLEOTIDES = "ACGTUN"
_AMBIGUOUS = {"dna": "NRYSWKMBDHV", "protein": "XBZJUO*"}
_SYMBOLS = string.digits + string.ascii_letters + string.punctuation


@dataclass(frozen=True)
class Alphabet(Stored):
    """The letters of a sequence: letter i has code i, and code `size` means missing.

    Attributes
    ----------
    name : str
        "dna", "protein", or the letters themselves.
    letters : str
        The letters in the order of their codes.

    Examples
    --------
    >>> DNA.letters, DNA.size, DNA.missing
    ('ACGT', 4, 4)
    >>> DNA.decode([2, 0, 4, 3])
    'GANT'
    """

    name: str
    letters: str

    def __str__(self) -> str:
        return self.name

    @property
    def size(self) -> int:
        """The number of letters."""
        return len(self.letters)

    @property
    def missing(self) -> int:
        """The code of gaps, ambiguity codes and masked letters."""
        return len(self.letters)

    def decode(self, codes: ArrayLike) -> str:
        """Return the letters of `codes`, with N (DNA), X (protein) or "-" where one is missing."""
        symbols = self.letters + _AMBIGUOUS.get(self.name, GAPS)[0]
        table = np.frombuffer(symbols.encode(), np.uint8)
        is_bytes = isinstance(codes, np.ndarray) and codes.dtype == np.uint8
        indices = np.asarray(codes) if is_bytes else _checks.whole("codes", codes)
        _checks.fits_in_memory("codes", indices.size)
        if indices.max(initial=0) > self.missing:
            _checks.require("codes", indices, indices <= self.missing, f"at most {self.missing}")
        return table[indices].tobytes().decode()


DNA = Alphabet("dna", "ACGT")
PROTEIN = Alphabet("protein", "ACDEFGHIKLMNPQRSTVWY")


def as_alphabet(alphabet: "str | Alphabet") -> Alphabet:
    """Turn an `alphabet=` argument, "dna", "protein" or the letters, into an `Alphabet`.

    The four bases or the twenty amino acids, in any order, keep that order and follow the rules
    of DNA or protein for missing letters.

    Examples
    --------
    >>> as_alphabet("ACGT") == DNA
    True
    >>> as_alphabet("HT")
    Alphabet(name='HT', letters='HT')
    """
    if isinstance(alphabet, Alphabet):
        return alphabet
    rule = "must be 'dna', 'protein' or a string of letters"
    if not isinstance(alphabet, str):
        raise TypeError(f"alphabet is {alphabet!r}, but {rule}")
    if named := {"dna": DNA, "rna": DNA, "protein": PROTEIN}.get(alphabet.lower()):
        return named
    if not alphabet or len(set(alphabet) & set(_SYMBOLS)) < len(alphabet):
        raise ValueError(f"alphabet is {alphabet!r}, but {rule}, all ASCII and none repeated")
    upper = alphabet.upper()
    if sorted(upper) in (list("ACGT"), list("ACGU")):
        return Alphabet("dna", upper.replace("U", "T"))
    if sorted(upper) == list(PROTEIN.letters):
        return Alphabet("protein", upper)
    return Alphabet(alphabet, alphabet)


def infer_alphabet(texts: str | Sequence[str]) -> Alphabet:
    """Choose one alphabet for all of `texts`, ignoring case and gaps.

    H and T alone are coin tosses. Otherwise it is DNA if at least 90% of the letters are ACGTUN,
    and protein if 90% are amino acids or X. Any other text, such as 0s and 1s, has the symbols
    that occur in it.

    Examples
    --------
    >>> [infer_alphabet(text).name for text in ("acgtNNacgu", "MKVLAW", "HTTH", "0010", "abba")]
    ['dna', 'protein', 'HT', '01', 'AB']
    """
    try:
        by_byte = _core.sequences.count_bytes([texts] if isinstance(texts, str) else texts)
    except TypeError:
        raise TypeError(f"texts is {texts!r:.60}, but must be a str or a list of them") from None
    return alphabet_of_counts(by_byte)


def alphabet_of_counts(by_byte: NDArray[np.int64]) -> Alphabet:
    """Apply the rule of `infer_alphabet` to the number of times that each byte occurs."""
    counts: dict[str, int] = {}
    for byte in by_byte[:128].nonzero()[0].tolist():
        symbol = chr(byte).upper()
        if symbol in _SYMBOLS and symbol not in GAPS:
            counts[symbol] = counts.get(symbol, 0) + int(by_byte[byte])

    def total(symbols: str) -> int:
        return sum(count for symbol, count in counts.items() if symbol in symbols)

    present = "".join(sorted(counts))
    if present in ("H", "HT"):
        return Alphabet("HT", "HT")
    if present in ("0", "1"):
        return Alphabet("01", "01")
    letters = total(string.ascii_uppercase)
    if 2 * letters >= total(present):
        if 10 * total(NUCLEOTIDES) >= 9 * letters:
            return DNA
        if 10 * total(PROTEIN.letters + "X") >= 9 * letters:
            return PROTEIN
    return Alphabet(present, present)


@lru_cache(maxsize=64)
def code_table(alphabet: Alphabet, mask_lowercase: bool) -> NDArray[np.uint8]:
    """Return the code of each byte, or STRAY where the alphabet does not allow it."""
    codes = dict.fromkeys(GAPS + _AMBIGUOUS.get(alphabet.name, ""), alphabet.missing)
    codes |= {letter: code for code, letter in enumerate(alphabet.letters)}
    if alphabet.name == "dna":
        codes["U"] = codes["T"]
    codes = {symbol.swapcase(): code for symbol, code in codes.items()} | codes
    table = np.full(256, _core.sequences.STRAY, np.uint8)
    for symbol, code in codes.items():
        table[ord(symbol)] = alphabet.missing if mask_lowercase and symbol.islower() else code
    return table
