"""Spelling a motif with one letter a position."""

from functools import lru_cache

from randcore.motifs._alphabets import IUPAC, NUCLEIC
from randcore.sequences import PROTEIN, Alphabet


def consensus_of(rows: list[list[float]], alphabet: Alphabet, sites: float) -> str:
    """Spell the counts of so many `sites`; a position where most have a gap is unknown."""
    letters = alphabet.letters
    if alphabet.name in NUCLEIC:
        unknown, codes = "N", [_iupac_code(*row).replace("T", letters[3]) for row in rows]
    else:
        unknown = "X" if alphabet.name == PROTEIN.name else "."
        codes = [letters[r.index(max(r))] if 2 * max(r) > sum(r) else unknown for r in rows]
    pairs = zip(codes, rows, strict=True)
    return "".join([code if 2 * sum(row) >= sites else unknown for code, row in pairs])


def refuse_ambiguous_dna(text: str) -> None:
    """Catch sites like TGASTCA, whose ambiguity codes are also amino acids."""
    if set(text) <= {*IUPAC, "X"} and 2 * sum(map(text.count, "ACGTN")) > len(text):
        raise ValueError(
            "sites could be DNA with ambiguity codes, or protein; "
            "pass alphabet='dna' or alphabet='protein'"
        )


@lru_cache(maxsize=256)
def _iupac_code(*counts: float) -> str:
    """Apply Cavener's rules (1987), with three bases allowed where the fourth never occurs."""
    order = sorted(range(4), key=counts.__getitem__, reverse=True)
    first, second, _, fourth = (counts[base] for base in order)
    total = sum(counts)
    if 2 * first > total and first > 2 * second:
        bases = order[:1]
    elif 4 * (first + second) > 3 * total:
        bases = order[:2]
    else:
        bases = order if fourth else order[:3]
    return IUPAC[sum(1 << base for base in bases)]
