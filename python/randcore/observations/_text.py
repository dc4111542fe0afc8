"""Whether strings are sequences of letters, or the labels of one series."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np

from randcore import sequences
from randcore.observations._labels import as_word, is_number
from randcore.observations._series import is_categorical
from randcore.sequences import is_missing

_LONGEST_LABEL = 32
_CODON = 3
_BASES = set("ACGTUN-")


def as_sequences(data: Any, has_alphabet: bool, labels: Sequence[str] | None, argument: str) -> Any:
    """Return `data` as `sequences.encode` takes it, or None if it is numbers or labels."""
    if isinstance(data, sequences.EncodedSequences | PathLike):
        return data
    is_column = hasattr(data, "dtype") and not isinstance(data, str | bytes)
    if is_column:
        if getattr(data.dtype, "kind", "O") not in "USOT" or len(getattr(data, "shape", ())) != 1:
            return None
        if (is_categorical(data) and not has_alphabet) or np.ma.is_masked(data):
            return None
        data = list(data)
    if not sequences.is_sequences(data):
        return None
    if not isinstance(data, list | tuple) or not isinstance(data[0], str | bytes):
        return data
    if len(data[0]) > _LONGEST_LABEL and not (labels and as_word(data[0]) in labels):
        return data
    if not all(isinstance(item, str | bytes) for item in data):
        is_series = any(is_missing(item) or isinstance(item, int | float) for item in data)
        return None if is_series else data
    words = {as_word(item) for item in set(data)}
    if all(len(word) == 1 for word in words):
        is_dna = labels is None and set("ACGT") <= {*"".join(words).upper()} <= _BASES
        return "".join(map(as_word, data)) if has_alphabet or is_dna else None
    if has_alphabet:
        return data
    if labels is not None:
        return data if all(len(label) == 1 for label in labels) else None
    longest, repeat = max(map(len, words)), 2 * len(words) <= len(data)
    symbols = set("".join(words).upper())
    is_dna = symbols <= _BASES and longest > _CODON
    if not repeat and (is_dna or longest > _LONGEST_LABEL):
        return data
    if is_column or (repeat and not is_dna):
        return None
    return None if not is_dna and _are_labels(words, symbols, argument) else data


def _are_labels(words: set[str], symbols: set[str], argument: str) -> bool:
    """Decide for a plain list of short strings that seldom repeat, with no dtype or model."""
    is_evident = symbols <= _BASES or symbols <= set("HT") or symbols <= set("01")
    if is_evident or all(word.isupper() or not word for word in words):
        return False
    if 2 * sum(map(is_number, words)) > len(words):
        return True  # They are then refused as numbers written as text.
    if len(words) == 1:
        return False
    raise ValueError(
        f"{argument} has short words such as {min(words)!r}, which may be labels or sequences; "
        "pass labels as an array or a Series, or name the sequences' alphabet"
    )
