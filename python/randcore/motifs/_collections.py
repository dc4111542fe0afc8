"""The `motifs` argument of every function: one motif or many, in any form that `Motif` takes."""

import copy
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._alphabets import NUCLEIC, RNA, motif_alphabet, standard
from randcore.motifs._biopython import is_biopython_motif
from randcore.motifs._motif import Motif
from randcore.motifs._rna import spell_rna
from randcore.sequences import DNA, Alphabet, distinct_names

# A Motif, an IUPAC word, a matrix, a DataFrame or a Biopython motif; or a list or dict of those.
MotifsLike: TypeAlias = Any


def as_motifs(
    motifs: MotifsLike, argument: str = "motifs", alphabet: str | None = None
) -> list[Motif]:
    """Return a list of one or more motifs. The keys of a dict of motifs become their names.

    Words are read in `alphabet`, if that is neither DNA nor RNA.
    """
    if isinstance(motifs, Motif):
        return [motifs]
    if _is_one(motifs):
        motifs = [motifs]
    given = list(motifs.values() if isinstance(motifs, Mapping) else motifs)
    if not given:
        raise ValueError(f"{argument} is empty, but must hold at least one Motif")
    if alphabet is None or motif_alphabet(alphabet).name in NUCLEIC:
        alphabet = RNA.name if spell_rna(filter(_is_word, given)) else None
    items = [_as_motif(item, argument, alphabet) for item in given]
    if isinstance(motifs, Mapping):
        items = list(map(copy.copy, items))
        for item, name in zip(items, motifs, strict=True):
            vars(item).update(name=str(name))
    return items


def common_alphabet(motifs: list[Motif], argument: str = "motifs") -> Alphabet:
    """Return the alphabet of `motifs`, which must all have the same."""
    return standard(motif_alphabet(_alike({m.alphabet: m for m in motifs[::-1]}, argument)))


def common_encoding(motifs: list[Motif], argument: str = "motifs") -> Alphabet:
    """Return the alphabet of the sequences that `motifs` fit, where RNA counts as DNA."""
    examples = {DNA.name if m.alphabet in NUCLEIC else m.alphabet: m for m in motifs[::-1]}
    return standard(motif_alphabet(_alike(examples, argument)))


def names_of(motifs: list[Motif]) -> NDArray[np.object_]:
    """Return the motifs' names, with "#2", "#3" after a repeated one."""
    return np.array(distinct_names([motif.name for motif in motifs]), object)


def widths_of(motifs: list[Motif], most: int, job: str) -> NDArray[np.int64]:
    """Return the motifs' widths, which must not exceed the `most` that `job` takes."""
    widths = np.array([motif.width for motif in motifs], np.int64)
    if max(widths.tolist()) > most:
        raise ValueError(
            f"{motifs[widths.argmax()].name!r:.40} is {widths.max():,} positions wide, "
            f"but {job} takes motifs of at most {most:,}"
        )
    return widths


def _alike(examples: dict[str, Motif], argument: str) -> str:
    if len(examples) > 1:
        first, second, *_ = reversed(examples.values())
        raise ValueError(
            f"{argument} mixes the alphabets {first.alphabet} ({first.name!r}) and "
            f"{second.alphabet} ({second.name!r}); separate them"
        )
    return next(iter(examples))


def _is_one(item: Any) -> bool:
    if isinstance(item, str | bytes) or not isinstance(item, Iterable) or hasattr(item, "columns"):
        return True
    if isinstance(item, Mapping):  # Counts by letter, or motifs by name?
        return is_biopython_motif(item) or _holds_numbers(next(iter(item.values()), ()))
    if isinstance(item, list | tuple | np.ndarray):
        return len(item) > 0 and _holds_numbers(item[0])
    return is_biopython_motif(item) or _is_word(item)


def _holds_numbers(row: Any) -> bool:
    is_row = isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1
    return is_row and isinstance(next(iter(row), None), Real)


def _is_word(item: object) -> bool:
    return isinstance(item, str) or type(item).__module__ == "Bio.Seq"


def _as_motif(item: Any, argument: str, alphabet: str | None) -> Motif:
    if isinstance(item, Motif):
        return item
    if isinstance(item, os.PathLike):
        raise TypeError(f"{argument} has the file name {str(item)!r}; read it with rc.read_motifs")
    if _is_word(item):
        return Motif.from_consensus(item, alphabet=alphabet)
    if is_biopython_motif(item) or (np.iterable(item) and _is_one(item)):
        return Motif(item)
    raise TypeError(
        f"{argument} holds a {type(item).__name__}, but must be a Motif, a word such as 'CACGTK', "
        "a matrix, or a list of those; see rc.read_motifs, rc.Motif and rc.Motif.from_sites"
    )
