"""The forms in which users give a motif's matrix or a background, reduced to arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore._checks import floats, require
from randcore.sequences import DNA, PROTEIN, Alphabet, as_alphabet

_LARGEST = 1e15
_BY_SIZE = {DNA.size: DNA, PROTEIN.size: PROTEIN}


def standard(alphabet: Alphabet) -> Alphabet:
    """Put the letters of DNA or protein in alphabetical order; leave others as they are."""
    return {DNA.name: DNA, PROTEIN.name: PROTEIN}.get(alphabet.name, alphabet)


def as_counts(counts: Any, alphabet: str | Alphabet | None) -> tuple[NDArray[np.float64], Alphabet]:
    """Return a (width, letters) copy of an array, a dict by letter or a DataFrame."""
    if isinstance(counts, str) or (
        isinstance(counts, list | tuple) and counts and isinstance(counts[0], str)
    ):
        raise TypeError("counts is text, but must be a matrix; for sites, use Motif.from_sites")
    given = None if alphabet is None else as_alphabet(alphabet)
    if hasattr(counts, "columns") and _are_letters(counts.index) and not _are_letters(counts):
        counts = counts.T
    if hasattr(counts, "keys") and all(isinstance(key, str) for key in counts):
        named = _alphabet_of_keys("counts", counts)
        if given is not None and standard(given) != standard(named):
            raise ValueError(f"counts has the letters {named.letters}, but alphabet is '{given}'")
        given, matrix = named, floats("counts", [counts[letter] for letter in counts]).T
    else:
        matrix = floats("counts", counts)
    given = _fitting_alphabet(matrix.shape, given)
    require("counts", matrix, (matrix >= 0) & (matrix <= _LARGEST), f"from 0 to {_LARGEST:g}")
    if not (filled := matrix.any(axis=1)).all():
        raise ValueError(
            f"counts[{filled.argmin()}] is all zero, but each position needs a count; "
            "give equal counts where any letter will do"
        )
    return _in_order(matrix, given, standard(given)), standard(given)


def as_background(background: Any, alphabet: Alphabet) -> NDArray[np.float64]:
    """Return frequencies that sum to 1, from "uniform", a dict by letter or one number a letter."""
    given = alphabet
    if isinstance(background, str):
        if background != "uniform":
            raise ValueError(
                f"background is {background!r}, but must be 'uniform' or letter frequencies"
            )
        background = np.ones(alphabet.size)
    elif hasattr(background, "items") and all(isinstance(key, str) for key in dict(background)):
        background = dict(background)
        given, background = _alphabet_of_keys("background", background), list(background.values())
    values = floats("background", background)
    if values.shape != (alphabet.size,) or sorted(given.letters) != sorted(alphabet.letters):
        raise ValueError(f"background must have one frequency for each of {alphabet.letters}")
    require("background", values, np.isfinite(values) & (values > 0), "finite and above 0")
    shares = values / values.max()
    require("background", values, shares >= 1 / _LARGEST, f"within a factor of {_LARGEST:g}")
    return _in_order(shares / shares.sum(), given, alphabet)


def _are_letters(labels: Any) -> bool:
    return all(isinstance(label, str) and len(label) == 1 and label.isalpha() for label in labels)


def _alphabet_of_keys(argument: str, table: Any) -> Alphabet:
    if not all(len(key) == 1 for key in table):
        raise ValueError(f"{argument} has the keys {list(table)}, but each must be one letter")
    return as_alphabet("".join(table))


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


def _in_order(values: NDArray[np.float64], old: Alphabet, new: Alphabet) -> NDArray[np.float64]:
    return np.take(values, [old.letters.index(letter) for letter in new.letters], axis=-1)
