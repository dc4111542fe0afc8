"""A motif: how often each letter occurs at each position of a short pattern."""

import copy
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore._checks import integer, number
from randcore._display import text_table
from randcore.motifs._logo import draw_logo
from randcore.motifs._matrices import as_background, as_counts, standard
from randcore.sequences import DNA, PROTEIN, Alphabet, SequencesLike, as_alphabet, encode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SITE = np.dtype(
    [("sequence", "O"), ("start", "i8"), ("end", "i8"), ("strand", "U1"), ("score", "f8")]
)

# Probabilities say nothing of how many sites they came from. MEME's format assumes this number.
DEFAULT_SITES = 20
# How far from 1 a row of rounded probabilities may sum.
ROUNDING = 0.05

# Indexed by the set of bases: A is 1, C is 2, G is 4 and T is 8.
_IUPAC = "-ACMGRSVTWYHKDBN"
_SHOWN_SITES = 10


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Motif:
    """A pattern of fixed width, as the count of each letter at each position.

    Parameters
    ----------
    counts : array of shape (width, letters), dict by letter, or DataFrame
        Counts, or probabilities if there are fractions and every row sums to 1.
    name : str, optional
        By default, the consensus.
    alphabet : str, optional
        "dna", "protein" or the columns' letters. By default, 4 columns are ACGT and 20 are the
        amino acids in alphabetical order.
    n_sites : int, optional
        Scale each row to this total. By default, probabilities stand for 20 sites.

    Attributes
    ----------
    counts : ndarray of shape (width, letters)
        The columns follow `letters`.
    name, description, alphabet : str
    background : ndarray or None
        The letter frequencies that the motif was found against.
    sites : structured array
        Its `sequence`, `start`, `end`, `strand` and `score`; empty unless from `find_motifs`.
    log_likelihood_ratio, p_value : float or None
        The evidence that `find_motifs` found for it.
    notes : tuple of str
        What else to know about the search, such as the sequences that were left out.

    Examples
    --------
    >>> motif = rc.Motif({"A": [0, 9, 0], "C": [8, 0, 5], "G": [1, 1, 5], "T": [1, 0, 0]})
    >>> motif.consensus, motif.reverse_complement().consensus
    ('CAS', 'STG')
    >>> motif.information_content.round(2)
    array([1.08, 1.53, 1.  ])
    """

    counts: NDArray[np.float64]
    name: str
    description: str
    alphabet: str
    background: NDArray[np.float64] | None
    sites: NDArray[np.void]
    log_likelihood_ratio: float | None
    p_value: float | None
    notes: tuple[str, ...]

    def __init__(
        self,
        counts: ArrayLike | Mapping[str, ArrayLike],
        name: str | None = None,
        *,
        alphabet: str | Alphabet | None = None,
        n_sites: int | None = None,
        description: str = "",
        background: ArrayLike | Mapping[str, float] | None = None,
        sites: NDArray[np.void] | None = None,
        log_likelihood_ratio: float | None = None,
        p_value: float | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        matrix, letters = as_counts(counts, alphabet)
        if name is not None and not isinstance(name, str):
            raise TypeError(f"name is {name!r}, but must be a str")
        if not isinstance(description, str):
            raise TypeError(f"description is {description!r}, but must be a str")
        vars(self).update(
            counts=_scaled(matrix, n_sites),
            description=description,
            alphabet=letters.name,
            background=None if background is None else as_background(background, letters),
            sites=np.empty(0, SITE) if sites is None else sites,
            log_likelihood_ratio=log_likelihood_ratio,
            p_value=None if p_value is None else number("p_value", p_value, 0),
            notes=tuple(notes),
        )
        vars(self).update(name=name or self.consensus)

    @classmethod
    def from_sites(
        cls, sites: SequencesLike, name: str | None = None, *, alphabet: str | None = None
    ) -> "Motif":
        """Count the letters of aligned sites, all of one length. Missing letters add nothing.

        Examples
        --------
        >>> rc.Motif.from_sites(["CACGTG", "CACGTT", "cacgtg", "CACGTT"]).consensus
        'CACGTK'
        """
        encoded = encode(sites, alphabet, argument="sites")
        lengths, letters = encoded.lengths, encoded.alphabet
        if alphabet is None and letters == PROTEIN:
            _refuse_ambiguous_dna(letters.decode(encoded.codes))
        if (uneven := lengths != lengths[0]).any():
            raise ValueError(
                f"sites[{uneven.argmax()}] has {lengths[uneven.argmax()]} letters and sites[0] "
                f"has {lengths[0]}, but aligned sites must have one length"
            )
        columns = encoded.codes.reshape(len(encoded), -1).T
        counts = np.stack([(columns == code).sum(axis=1) for code in range(letters.size)], axis=1)
        totals = counts.sum(axis=1)
        if not totals.all():
            raise ValueError(
                f"every site has a gap or an ambiguity code at position {totals.argmin()}; "
                "list the sites that it stands for, or give rc.Motif a matrix"
            )
        return cls(counts, name, alphabet=letters)

    @property
    def letters(self) -> str:
        """The letter of each column of `counts` and `probabilities`."""
        return as_alphabet(self.alphabet).letters

    @property
    def width(self) -> int:
        """The number of positions."""
        return len(self.counts)

    @property
    def n_sites(self) -> int:
        """The number of sites behind the counts: the largest total of any position."""
        return max(1, round(self.counts.sum(axis=1).max()))

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """Each position's counts divided by their total, with no pseudocount."""
        totals: NDArray[np.float64] = self.counts.sum(axis=1, keepdims=True)
        return self.counts / totals

    @property
    def information_content(self) -> NDArray[np.float64]:
        """The bits at each position: log2 of the number of letters, less the entropy."""
        probabilities = self.probabilities
        logs = np.log2(np.where(probabilities > 0, probabilities, 1))
        bits: NDArray[np.float64] = math.log2(len(self.letters)) + (probabilities * logs).sum(1)
        return bits.clip(min=0)

    @property
    def consensus(self) -> str:
        """One letter a position: for DNA an IUPAC code, and otherwise the majority or X."""
        if self.alphabet == DNA.name:
            return "".join(map(_iupac_code, self.counts.tolist()))
        unknown = "X" if self.alphabet == PROTEIN.name else "."
        return "".join(
            self.letters[row.argmax()] if 2 * row.max() > row.sum() else unknown
            for row in self.counts
        )

    def reverse_complement(self) -> "Motif":
        """Return the motif as it reads on the other strand, with each site's strand flipped."""
        if self.alphabet != DNA.name:
            raise ValueError(f"only DNA has a reverse complement, but {self.name!r} is not DNA")
        sites = self.sites.copy()
        sites["strand"] = np.where(sites["strand"] == "+", "-", "+")
        other = copy.copy(self)
        vars(other).update(
            counts=self.counts[::-1, ::-1].copy(),
            background=None if self.background is None else self.background[::-1].copy(),
            sites=sites,
        )
        if self.name == self.consensus:
            vars(other).update(name=other.consensus)
        return other

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the sequence logo, with positions labelled from 1 as in print; return the axes."""
        heights = self.probabilities * self.information_content[:, None]
        return draw_logo(heights, self.letters, f"{self.name} {self.description}".strip(), ax)

    def __repr__(self) -> str:
        facts = [
            f"{self.alphabet}, width {self.width}",
            f"{self.n_sites:,} site{'s' * (self.n_sites != 1)}",
            f"{self.information_content.sum():.1f} bits",
        ]
        if self.log_likelihood_ratio is not None:
            facts.append(f"log-likelihood ratio {self.log_likelihood_ratio:.1f}")
        if self.p_value is not None:
            facts.append(f"p = {self.p_value:.2g}")
        return f"<Motif {self.name!r}: {self.consensus}, {', '.join(facts)}>"

    def __str__(self) -> str:
        lines = [repr(self)[1:-1]]
        if len(self.sites):
            rows = [
                [str(site[field]) for field in ("sequence", "start", "end", "strand")]
                + [f"{site['score']:.2f}"]
                for site in self.sites[:_SHOWN_SITES]
            ]
            lines.append(text_table(["sequence", "start", "end", "strand", "score"], rows))
        if len(self.sites) > _SHOWN_SITES:
            lines.append(f"... and {len(self.sites) - _SHOWN_SITES:,} more sites")
        return "\n".join([*lines, *self.notes])


def as_motifs(motifs: Any) -> list[Motif]:
    """Return a `motifs` argument, one motif or any iterable of them, as a list."""
    several = isinstance(motifs, Iterable) and not isinstance(motifs, str | np.ndarray)
    items = list(motifs) if several else [motifs]
    for item in items:
        if not isinstance(item, Motif):
            raise TypeError(
                f"motifs holds a {type(item).__name__}, but must be a Motif or a list of them; "
                "make one with rc.read_motifs, rc.Motif or rc.Motif.from_sites"
            )
    if not items:
        raise ValueError("motifs is empty, but must hold at least one Motif")
    return items


def common_alphabet(motifs: list[Motif]) -> Alphabet:
    """Return the alphabet of `motifs`, which must all have the same."""
    first = motifs[0]
    for motif in motifs:
        if motif.alphabet != first.alphabet:
            raise ValueError(
                f"motifs mixes the alphabets {first.alphabet} ({first.name!r}) and "
                f"{motif.alphabet} ({motif.name!r}); separate them"
            )
    return standard(as_alphabet(first.alphabet))


def _refuse_ambiguous_dna(text: str) -> None:
    """Catch sites like TGASTCA, whose ambiguity codes are also amino acids."""
    if set(text) <= {*_IUPAC, "X"} and 2 * sum(map(text.count, "ACGTN")) > len(text):
        raise ValueError(
            "sites could be DNA with ambiguity codes, or protein; "
            "pass alphabet='dna' or alphabet='protein'"
        )


def _scaled(matrix: NDArray[np.float64], n_sites: int | None) -> NDArray[np.float64]:
    totals = matrix.sum(axis=1, keepdims=True)
    are_probabilities = (abs(totals - 1) <= ROUNDING).all() and (matrix % 1).any()
    if n_sites is None and not are_probabilities:
        return matrix
    total = DEFAULT_SITES if n_sites is None else integer("n_sites", n_sites, 1, 10**15)
    counts: NDArray[np.float64] = matrix * (total / totals)
    # Probabilities printed to six places give back the whole counts that they came from.
    whole = counts.round()
    return whole if abs(counts - whole).max() <= min(2e-6 * total, 0.1) else counts


def _iupac_code(counts: list[float]) -> str:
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
    return _IUPAC[sum(1 << base for base in bases)]
