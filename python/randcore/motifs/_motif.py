"""A motif: how often each letter occurs at each position of a short pattern."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore._checks import number
from randcore._stored import Stored
from randcore._table import Displayed, Parts, Table, columns_of, counted
from randcore.motifs._alphabets import NUCLEIC, RNA, motif_alphabet
from randcore.motifs._biopython import biopython_names, is_biopython_motif
from randcore.motifs._consensus import consensus_of, refuse_ambiguous_dna
from randcore.motifs._logo import draw_logo, svg_logo
from randcore.motifs._matrices import DEFAULT_SITES, as_background, as_counts, scaled
from randcore.motifs._rna import is_rna
from randcore.sequences import PROTEIN, Alphabet, SequencesLike, encode

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SITE = np.dtype(
    [("sequence", "O"), ("start", "i8"), ("end", "i8"), ("strand", "U1"), ("score", "f8")]
)

_NO_SITES = np.empty(0, SITE)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Motif(Displayed, Stored):
    """A pattern of fixed width, as the count of each letter at each position.

    Parameters
    ----------
    counts : array of shape (width, letters), dict by letter, DataFrame or Biopython motif
        Counts, or probabilities if there are fractions and every row sums to 1. A DataFrame may be
        of pandas or of polars.
    name : str, optional
        By default, the consensus.
    alphabet : str, optional
        "dna", "rna", "protein" or the columns' letters. By default, 4 columns are ACGT and 20
        are the amino acids in alphabetical order. RNA is spelled with U, and has one strand.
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
    n_aligned : float or None
        The number of sites, those with a gap included, where that is known.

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
    n_aligned: float | None = None

    def __init__(
        self,
        counts: Any,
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
        aligned: float | None = None
        if is_biopython_motif(counts):
            identifier, alias = biopython_names(counts)
            name, description = name or identifier, description or alias
            aligned = len(getattr(getattr(counts, "alignment", None), "sequences", ()))
            counts = counts.counts
        elif isinstance(counts, Motif):
            name, description = name or counts.name, description or counts.description
            aligned = counts.n_aligned
            counts = dict(zip(counts.letters, counts.counts.T, strict=True))
        elif isinstance(counts, str) and n_sites is None:
            n_sites = DEFAULT_SITES
        matrix, letters, with_gaps = as_counts(counts, alphabet)
        filled = scaled(matrix, n_sites)
        if name is not None and not isinstance(name, str):
            raise TypeError(f"name is {name!r}, but must be a str")
        if not isinstance(description, str):
            raise TypeError(f"description is {description!r}, but must be a str")
        self._fill(
            filled,
            name,
            letters,
            description=description,
            background=None if background is None else as_background(background, letters),
            sites=_NO_SITES if sites is None else sites,
            log_likelihood_ratio=log_likelihood_ratio,
            p_value=None if p_value is None else number("p_value", p_value, 0),
            notes=tuple(notes),
            n_aligned=(aligned or with_gaps) if filled is matrix else None,
        )

    def _fill(
        self, counts: NDArray[np.float64], name: str | None, alphabet: Alphabet, **fields: Any
    ) -> "Motif":
        """Set the fields from values that have been checked, as a reader's have."""
        vars(self).update(_DEFAULTS, counts=counts, alphabet=alphabet.name, **fields)
        vars(self).update(name=name or self.consensus)
        return self

    @classmethod
    def from_consensus(
        cls, word: str, name: str | None = None, *, alphabet: str | None = None
    ) -> "Motif":
        """Make a motif of 20 sites from a word in IUPAC codes, which is RNA if it has U for T.

        The letters that a code stands for are equally likely. With `alphabet="protein"`, X is any
        amino acid.

        Examples
        --------
        >>> rc.Motif.from_consensus("CACGTK").counts[-1]
        array([ 0.,  0., 10., 10.])
        """
        if not isinstance(word, str) and not type(word).__module__.startswith("Bio.Seq"):
            raise TypeError(f"word is {word!r:.60}, but must be a str such as 'CACGTK'")
        return cls(str(word), name, alphabet=alphabet)

    @classmethod
    def from_sites(
        cls, sites: SequencesLike, name: str | None = None, *, alphabet: str | None = None
    ) -> "Motif":
        """Count the letters of aligned sites, all of one length. Missing letters add nothing.

        A position's `occupancy` is the share of the sites that have a letter there.

        Examples
        --------
        >>> rc.Motif.from_sites(["CACGTG", "CACGTT", "cacgtg", "CACGTT"]).consensus
        'CACGTK'
        """
        if isinstance(sites, Iterator):
            sites = list(sites)
        encoded = encode(sites, alphabet, argument="sites")
        lengths, letters = encoded.lengths, encoded.alphabet
        if alphabet is None and letters == PROTEIN:
            refuse_ambiguous_dna(letters.decode(encoded.codes))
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
        if letters.letters == "ACGT" and is_rna(sites, alphabet):
            letters = RNA
        motif = cls(counts, name, alphabet=letters)
        vars(motif).update(n_aligned=len(encoded))
        vars(motif).update(name=name or motif.consensus)
        return motif

    @property
    def letters(self) -> str:
        """The letter of each column of `counts` and `probabilities`."""
        return motif_alphabet(self.alphabet).letters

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
    def occupancy(self) -> NDArray[np.float64]:
        """The share of the sites that have a letter, and no gap, at each position.

        A bare matrix does not say how many sites had a gap, and the totals of one from SELEX differ
        widely without any. It is taken to have as many sites as its largest count, but at most 20.
        """
        totals: NDArray[np.float64] = self.counts.sum(axis=1)
        return (totals / self._aligned_sites()).clip(max=1)

    @property
    def information_content(self) -> NDArray[np.float64]:
        """The bits at each position: log2(letters) less the entropy, times the `occupancy`."""
        probabilities = self.probabilities
        logs = np.log2(np.where(probabilities > 0, probabilities, 1))
        bits: NDArray[np.float64] = math.log2(len(self.letters)) + (probabilities * logs).sum(1)
        bits *= self.occupancy
        return bits.clip(min=0)

    @property
    def consensus(self) -> str:
        """An IUPAC code a position, or for protein the majority or X; N or X if most have a gap."""
        alphabet = motif_alphabet(self.alphabet)
        return consensus_of(self.counts.tolist(), alphabet, self._aligned_sites())

    def _aligned_sites(self) -> float:
        return self.n_aligned or min(float(self.counts.max()), DEFAULT_SITES)

    def reverse_complement(self) -> "Motif":
        """Return the motif as it reads on the other strand, with each site's strand flipped."""
        if self.alphabet not in NUCLEIC:
            raise ValueError(
                f"only DNA and RNA have a reverse complement, but {self.name!r} is neither"
            )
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
        title = f"{self.name} {self.description}".strip()
        return draw_logo(letter_heights(self), self.letters, title, ax)

    def __repr__(self) -> str:
        facts = [
            f"{self.alphabet}, width {self.width}",
            counted(self.n_sites, "site"),
            f"{self.information_content.sum():.1f} bits",
        ]
        if self.log_likelihood_ratio is not None:
            facts.append(f"log-likelihood ratio {self.log_likelihood_ratio:.1f}")
        if self.p_value is not None:
            facts.append(f"p = {self.p_value:.2g}")
        return f"<Motif {self.name!r}: {self.consensus}, {', '.join(facts)}>"

    def __str__(self) -> str:
        return super().__repr__()

    def _parts(self) -> Parts:
        yield repr(self)[1:-1]
        if len(self.sites):
            formats = {"start": "d", "end": "d", "score": ".2f"}
            yield Table(columns_of(self.sites), formats, noun="site")
        yield from self.notes

    def _repr_html_(self) -> str:
        return svg_logo(letter_heights(self), self.letters) + super()._repr_html_()


_DEFAULTS = {
    "description": "",
    "background": None,
    "sites": _NO_SITES,
    "log_likelihood_ratio": None,
    "p_value": None,
    "notes": (),
}


def letter_heights(motif: Motif) -> NDArray[np.float64]:
    """Return the bits that each letter has in the motif's logo."""
    return motif.probabilities * motif.information_content[:, None]


def filled_probabilities(motifs: list[Motif]) -> NDArray[np.float64]:
    """Return the motifs' probabilities, end to end, with a gap standing for any letter."""
    counts = np.concatenate([motif.counts for motif in motifs])
    widths = np.array([motif.width for motif in motifs])
    largest = np.maximum.reduceat(counts.max(axis=1), widths.cumsum() - widths)
    stated = [motif.n_aligned or 0 for motif in motifs]
    sites = np.maximum(np.minimum(largest, DEFAULT_SITES), stated).repeat(widths)
    gaps = np.maximum(sites - counts.sum(axis=1), 0)
    counts += gaps[:, None] / counts.shape[1]
    probabilities: NDArray[np.float64] = counts / counts.sum(axis=1, keepdims=True)
    return probabilities
