"""The forms in which users give a motif's matrix or a background, reduced to arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore._checks import floats, integer, require
from randcore.motifs._alphabets import IUPAC, NUCLEIC, RNA, encoding_of, motif_alphabet, standard
from randcore.sequences import DNA, PROTEIN, Alphabet, as_alphabet

# Probabilities say nothing of how many sites they came from. MEME's format assumes this number.
DEFAULT_SITES = 20
# How far from 1 a row of rounded probabilities may sum.
ROUNDING = 0.05
LARGEST_COUNT = 1e15
_BY_SIZE = {DNA.size: DNA, PROTEIN.size: PROTEIN}
_POSITION_TITLES = ("", "pos", "position", "index")


def as_counts(
    counts: Any, alphabet: str | Alphabet | None
) -> tuple[NDArray[np.float64], Alphabet, float | None]:
    """Return a (width, letters) copy of an array, a dict by letter, a DataFrame or a word.

    With it come its alphabet and, if it has counts of gaps, the number of sites.
    """
    if isinstance(counts, list | tuple) and counts and isinstance(counts[0], str):
        raise TypeError("counts is text, but must be a matrix; for sites, use Motif.from_sites")
    given = None if alphabet is None else motif_alphabet(alphabet)
    if isinstance(counts, str):
        return *_spelled(counts, given), None
    with_gaps = None
    if (table := _by_letter(counts)) is not None:
        columns = _without_gaps(table)
        if len(columns) < len(table):
            with_gaps = float(floats("counts", list(table.values())).sum(axis=0).max())
        named = _alphabet_of_keys("counts", columns)
        if given is not None and encoding_of(given) != encoding_of(named):
            raise ValueError(f"counts has the letters {named.letters}, but alphabet is '{given}'")
        matrix = floats("counts", list(columns.values())).T
        _fitting_alphabet(matrix.shape, named)
        result = standard(given or named)
    else:
        matrix = floats("counts", counts)
        named = _fitting_alphabet(matrix.shape, given)
        result = standard(named)
    valid = (matrix >= 0) & (matrix <= LARGEST_COUNT)
    require("counts", matrix, valid, f"from 0 to {LARGEST_COUNT:g}")
    if not (filled := matrix.any(axis=1)).all():
        raise ValueError(
            f"counts[{filled.argmin()}] is all zero, but each position needs a count; "
            "give equal counts where any letter will do"
        )
    return in_order(matrix, named, standard(named)), result, with_gaps


def as_background(background: Any, alphabet: Alphabet) -> NDArray[np.float64]:
    """Return frequencies that sum to 1, from "uniform", a dict by letter or one number a letter."""
    given = wanted = encoding_of(alphabet)
    if isinstance(background, str):
        if background != "uniform":
            raise ValueError(
                f"background is {background!r}, but must be 'uniform' or letter frequencies"
            )
        background = np.ones(alphabet.size)
    elif hasattr(background, "items") and all(isinstance(key, str) for key in dict(background)):
        background = dict(background)
        given = as_alphabet(_alphabet_of_keys("background", background).letters)
        background = list(background.values())
    values = floats("background", background)
    if values.shape != (alphabet.size,) or sorted(given.letters) != sorted(wanted.letters):
        raise ValueError(f"background must have one frequency for each of {alphabet.letters}")
    require("background", values, np.isfinite(values) & (values > 0), "finite and above 0")
    shares = values / values.max()
    rule = f"within a factor of {LARGEST_COUNT:g}"
    require("background", values, shares >= 1 / LARGEST_COUNT, rule)
    return in_order(shares / shares.sum(), given, wanted)


def scaled(matrix: NDArray[np.float64], n_sites: int | None) -> NDArray[np.float64]:
    """Return counts: the matrix itself, or its rows scaled to `n_sites` if it has probabilities."""
    totals = matrix.sum(axis=1, keepdims=True)
    if n_sites is None and (abs(totals - 1).max() > ROUNDING or not (matrix % 1).any()):
        return matrix
    total = DEFAULT_SITES if n_sites is None else integer("n_sites", n_sites, 1, 10**15)
    counts: NDArray[np.float64] = matrix * (total / totals)
    whole = counts.round()
    return whole if abs(counts - whole).max() <= whole_tolerance(total) else counts


def whole_tolerance(n_sites: int) -> float:
    """Return how near to whole counts probabilities come back, if printed to six places."""
    return min(2e-6 * n_sites, 0.1)


def in_order(values: NDArray[np.float64], old: Alphabet, new: Alphabet) -> NDArray[np.float64]:
    """Return a copy whose last axis follows the letters of `new`, and not those of `old`."""
    if old.letters == new.letters:
        return values.copy()
    return np.take(values, [old.letters.index(letter) for letter in new.letters], axis=-1)


def _spelled(word: str, given: Alphabet | None) -> tuple[NDArray[np.float64], Alphabet]:
    """Share each position equally among the letters that its code stands for."""
    upper = word.strip().upper()
    alphabet = standard(given or (RNA if "U" in upper and "T" not in upper else DNA))
    if alphabet.name in NUCLEIC:
        codes = {code: [bases >> k & 1 for k in range(4)] for bases, code in enumerate(IUPAC)}
        codes |= {"U": codes["T"], ".": codes["N"], "X": codes["N"]}
        del codes["-"]
    else:
        codes = {"X": [1] * alphabet.size, ".": [1] * alphabet.size}
        codes |= {code: [int(code == x) for x in alphabet.letters] for code in alphabet.letters}
    rows = [codes.get(code) or codes.get(code.upper()) for code in word.strip()]
    if not rows or None in rows:
        what = f"has {word.strip()[rows.index(None)]!r}" if rows else "is empty"
        kind = "IUPAC codes" if alphabet.name in NUCLEIC else f"the letters {alphabet.letters}"
        raise ValueError(
            f"the consensus {word!r:.60} {what}, but must be spelled in {kind}; "
            "for a peptide name the alphabet 'protein', and for a file use rc.read_motifs"
        )
    matrix = np.array(rows, np.float64)
    return matrix / matrix.sum(axis=1, keepdims=True), alphabet


def _by_letter(counts: Any) -> dict[str, Any] | None:
    """Return the counts of each letter, if a dict or a pandas or polars frame names the letters."""
    if hasattr(counts, "columns"):
        table = {title: counts[title].to_numpy() for title in counts.columns}
        if not _are_letters(table) and _are_letters(getattr(counts, "index", [0])):
            table = dict(zip(counts.index, counts.to_numpy(), strict=True))
        elif table and _are_letters(labels := next(iter(table.values()))):
            # A frame without an index holds the rows' letters in its first column.
            table = dict(zip(labels, np.transpose(list(table.values())[1:]), strict=True))
    elif isinstance(counts, Mapping):
        table = dict(counts)
    else:
        return None
    if not all(isinstance(key, str) for key in table) or "column_0" in table:  # Polars' default.
        return None
    return {key: row for key, row in table.items() if key.lower() not in _POSITION_TITLES}


def _without_gaps(table: dict[str, Any]) -> dict[str, Any]:
    """Drop the counts of gaps, and of N beside the four bases, which are no letter's."""
    for others in ("-.", "-.Nn"):
        letters = "".join(key for key in table if key not in others)
        if sorted(letters.upper()) in (list(known.letters) for known in (DNA, RNA, PROTEIN)):
            return {key: row for key, row in table.items() if key not in others}
    return table


def _are_letters(labels: Any) -> bool:
    return len(labels) > 0 and all(
        isinstance(label, str) and len(label) == 1 and label.isalpha() for label in labels
    )


def _alphabet_of_keys(argument: str, table: Any) -> Alphabet:
    if not table or not all(len(key) == 1 for key in table):
        raise ValueError(f"{argument} has the keys {list(table)}, but each must be one letter")
    return motif_alphabet("".join(table))


def _fitting_alphabet(shape: tuple[int, ...], given: Alphabet | None) -> Alphabet:
    if len(shape) != 2 or 0 in shape:
        raise ValueError(f"counts has shape {shape}, but must have shape (width, letters)")
    if given is None and shape == (DNA.size, PROTEIN.size):
        raise ValueError(
            f"counts has shape {shape}: pass its transpose if it is DNA, or else alphabet='protein'"
        )
    options = _BY_SIZE if given is None else {given.size: given}
    if shape[1] not in options:
        remedy = "pass its transpose" if shape[0] in options else "name its letters in alphabet="
        raise ValueError(
            f"counts has shape {shape}, but must have a row for each position and "
            f"{' or '.join(map(str, options))} columns; {remedy}"
        )
    return options[shape[1]]
