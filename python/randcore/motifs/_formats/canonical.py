"""JASPAR's, TRANSFAC's and MEME's minimal format, just as the large databases write them.

A whole file is matched by one pattern, and all its numbers are converted at once. At any departure
or fault the answer is None, and the readers that go line by line take over.
"""

import re
import string
from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._formats import transfac
from randcore.motifs._matrices import DEFAULT_SITES, LARGEST_COUNT, ROUNDING, whole_tolerance
from randcore.motifs._motif import Motif
from randcore.sequences import DNA

_NAMES = r'([^\s",;]++)(?!\S)[ \t]*+([^\n=]*+)(?<![",;\s])'
_ROWS = "".join(rf"\n{letter}[ \t]*+\[([0-9. \t]*+)\] *+" for letter in DNA.letters)
_JASPAR = re.compile(rf">{_NAMES}{_ROWS}(?:\n++|\Z)")
_MEME_PREAMBLE = re.compile(
    r"MEME version [\d.]++ *+\n++ALPHABET= ACGT *+\n++(?:strands:[-+ ]++\n++)?"
    r"(?:Background letter frequencies[^\n]*+\n"
    r"A ([0-9.]{1,15}) ++C ([0-9.]{1,15}) ++G ([0-9.]{1,15}) ++T ([0-9.]{1,15}) *+\n++)?"
)
_MEME = re.compile(
    rf"(?<=\n)MOTIF {_NAMES}\n++letter-probability matrix: alength= 4 w= ([0-9]{{1,9}})"
    r"(?: nsites= ([0-9]{1,15}))?(?: E= \S++)? *+\n"
    r"((?:[ \t]*+[0-9.]++(?:[ \t]++[0-9.]++){3}[ \t]*+\n)++)(?:URL [^\n]*+|\n)*+"
)
_TAGS = r"((?:(?!P[0O])[A-Z]{2}(?:[ \t][^\n]*+)?\n)*+)"
_TRANSFAC = re.compile(
    rf"{_TAGS}P[0O][ \t]++A[ \t]++C[ \t]++G[ \t]++T[ \t]*+\n"
    r"((?:[0-9]++(?:[ \t]++[0-9.]++){4}(?:[ \t]++[A-Za-z])?[ \t]*+\n)++)"
    rf"{_TAGS}//(?:\n++|\Z)"
)
_WITHOUT_LETTERS = dict.fromkeys(map(ord, string.ascii_letters), " ")


def read(text: str, format: str | None) -> list[Motif] | None:
    """Return the motifs of a flawless file of DNA motifs in one of these formats."""
    try:
        if format in (None, "jaspar") and text.startswith(">"):
            return _jaspar(text)
        if format in (None, "meme") and (preamble := _MEME_PREAMBLE.match(text)):
            return _meme(text, preamble)
        if format in (None, "transfac"):
            return _transfac(text)
    except ValueError:  # A word of digits and points that is no number.
        pass
    return None


def _records(pattern: re.Pattern[str], text: str, end: int) -> list[tuple[str, ...]]:
    """Return the groups of matches that follow each other to the very end, or else nothing."""
    records = []
    while found := pattern.match(text, end):
        records.append(found.groups(""))
        end = found.end()
    return records if end == len(text) else []


def _jaspar(text: str) -> list[Motif] | None:
    if not (records := _records(_JASPAR, text, 0)):
        return None
    names, descriptions, *letters = zip(*records, strict=True)
    rows = [list(map(str.split, letter)) for letter in letters]
    widths, *others = (list(map(len, letter)) for letter in rows)
    if others != [widths] * 3 or 0 in widths:
        return None
    numbers = np.fromiter(map(float, chain.from_iterable(chain(*rows))), float, 4 * sum(widths))
    return _counted(numbers.reshape(4, -1).T.copy(), names, descriptions, widths)


def _transfac(text: str) -> list[Motif] | None:
    if not (records := _records(_TRANSFAC, text, 0)):
        return None
    widths = [matrix.count("\n") for _, matrix, _ in records]
    words = "".join(matrix for _, matrix, _ in records).translate(_WITHOUT_LETTERS).split()
    numbers = np.fromiter(map(float, words), float, len(words)).reshape(-1, 5)
    in_turn = numbers[1:, 0] - numbers[:-1, 0] == 1
    in_turn[[stop - 1 for stop in accumulate(widths[:-1])]] = True
    if not in_turn.all():
        return None
    titles = [[*transfac.names((a + b).split("\n")), "", ""][:2] for a, _, b in records]
    names, descriptions = zip(*titles, strict=True)
    return _counted(numbers[:, 1:].copy(), names, descriptions, widths)


def _counted(
    counts: NDArray[np.float64],
    names: Sequence[str],
    descriptions: Sequence[str],
    widths: list[int],
) -> list[Motif] | None:
    """Cut the counts into motifs, unless a position is empty or may hold probabilities."""
    totals = counts.sum(axis=1)
    if totals.min() <= 1 + ROUNDING or totals.max() > LARGEST_COUNT:
        return None
    return [
        Motif.__new__(Motif)._fill(counts[stop - width : stop], name, DNA, description=words)
        for name, words, width, stop in zip(
            names, descriptions, widths, accumulate(widths), strict=True
        )
    ]


def _meme(text: str, preamble: re.Match[str]) -> list[Motif] | None:
    if not (records := _records(_MEME, text, preamble.end())):
        return None
    names, descriptions, stated, sites, matrices = zip(*records, strict=True)
    widths = [matrix.count("\n") for matrix in matrices]
    numbers = np.fromiter(map(float, "".join(matrices).split()), float, 4 * sum(widths))
    counts = numbers.reshape(-1, 4)
    totals = counts.sum(axis=1, keepdims=True)
    if widths != list(map(int, stated)) or abs(totals - 1).max() > ROUNDING:
        return None
    n_sites = [int(number or 0) or DEFAULT_SITES for number in sites]
    counts *= np.array(n_sites).repeat(widths)[:, None] / totals
    whole, starts = counts.round(), [0, *accumulate(widths[:-1])]
    errors = np.maximum.reduceat(abs(counts - whole), starts).max(axis=1).tolist()
    frequencies = list(map(float, preamble.groups("0")))
    background = np.array(frequencies) / sum(frequencies) if all(frequencies) else None
    motifs = []
    for index, first in enumerate(starts):
        source = whole if errors[index] <= whole_tolerance(n_sites[index]) else counts
        fields = {"description": descriptions[index], "background": background}
        matrix = source[first : first + widths[index]]
        motifs.append(Motif.__new__(Motif)._fill(matrix, names[index], DNA, **fields))
    return motifs
