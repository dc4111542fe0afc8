"""JASPAR's format just as JASPAR writes it. Any departure from that is left to `tables`."""

import re
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from randcore.motifs._formats.lines import headings
from randcore.motifs._matrices import LARGEST_COUNT
from randcore.motifs._motif import ROUNDING, Motif
from randcore.sequences import DNA

_ROWS = "".join(rf"\n{letter}[ \t]*+\[([0-9. \t]*+)\] *+" for letter in DNA.letters)
_RECORD = re.compile(rf'>([^\s",;]++)[ \t]*+([^\n]*+)(?<![",;\s]){_ROWS}(?:\n++|\Z)')


def read(text: str) -> list[Motif] | None:
    """Return the motifs, with the numbers of all converted at once; or None for any other text."""
    titles, widths, end = [], [], 0
    words: list[list[str]] = [[], [], [], []]
    while found := _RECORD.match(text, end):
        name, description, *rows = found.groups()
        for letter, row in zip(words, rows, strict=True):
            letter += row.split()
        if not len(words[0]) == len(words[1]) == len(words[2]) == len(words[3]):
            return None
        titles.append((name, description))
        widths.append(len(rows[0].split()))
        end = found.end()
    if end < len(text) or not widths or 0 in widths:
        return None
    try:
        counts = np.array(words, np.float64).T.copy()
    except ValueError:
        return None
    totals = counts.sum(axis=1)
    if totals.min() <= 1 + ROUNDING or totals.max() > LARGEST_COUNT:
        return None
    return [
        Motif.__new__(Motif)._fill(counts[stop - width : stop], name, DNA, description=description)
        for (name, description), width, stop in zip(titles, widths, accumulate(widths), strict=True)
    ]


def write(motifs: list[Motif]) -> Iterator[str]:
    """Yield the lines of a JASPAR file."""
    for motif, heading in zip(motifs, headings(motifs), strict=True):
        yield ">" + "\t".join(heading)
        for letter, counts in zip(motif.letters, motif.counts.T.tolist(), strict=True):
            yield f"{letter}  [{' %6.10g' * len(counts) % tuple(counts)} ]"
