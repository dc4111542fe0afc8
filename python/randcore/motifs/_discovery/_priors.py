"""What the columns of real motifs look like, for each alphabet."""

from functools import cache
from itertools import combinations

from randcore._core.motifs.discovery import Family
from randcore.sequences import DNA, PROTEIN, Alphabet

# Amino acids that often replace each other.
_SIMILAR = ("ILVM", "FYW", "FILMVYW", "AGS", "ASTC", "ST", "DE", "DN", "KR", "EQKR", "DEKNQRS")


@cache
def column_families(alphabet: Alphabet) -> list[Family]:
    """Return the Dirichlet mixture, as `Family(weight, spread, focus, groups of letters)`."""
    singles = [[letter] for letter in range(alphabet.size)]
    if alphabet == PROTEIN:
        similar = [[PROTEIN.letters.index(letter) for letter in group] for group in _SIMILAR]
        return [
            Family(0.15, 1, 10, singles),  # Invariant, or nearly.
            Family(0.25, 4, 3, singles),  # One letter in half of the sites.
            Family(0.35, 2, 1.2, similar),
            Family(0.10, 10, 0, [[]]),  # Anything.
            Family(0.15, 60, 0, [[]]),  # Close to the background.
        ]
    pairs = [list(pair) for pair in combinations(range(4), 2)] if alphabet == DNA else singles
    return [
        Family(0.40, 0.4, 30, singles),  # Invariant, or nearly.
        Family(0.25, 1.2, 6, singles),  # One letter in most sites.
        Family(0.15, 0.6, 4, pairs),
        Family(0.05, alphabet.size, 0, [[]]),  # Anything.
        Family(0.15, 7.5 * alphabet.size, 0, [[]]),  # Close to the background.
    ]
