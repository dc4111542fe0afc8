"""Placing positions within a record such as "chr11:190037-190237" back on the genome."""

import re
from typing import NamedTuple

import numpy as np

from randcore.sequences._encoding import EncodedSequences
from randcore.sequences._records import SequencesLike, named_texts
from randcore.sequences._streaming import FastaFile
from randcore.sequences._tables import Columns

_NAME_STYLES = (
    # bedtools getfasta, with "name::" from -name and "(-)" from -s; samtools faidx, with "/rc".
    re.compile(r"(?:.*::)?(.+):(\d[\d,]*)-(\d[\d,]*)(\([-+.]?\)|/rc)?(?:#\d+)?"),
    # Galaxy: assembly_chromosome_start_end_strand.
    re.compile(r"[^_]+_(.+)_(\d+)_(\d+)_([-+])(?:#\d+)?"),
)


class _Region(NamedTuple):
    chromosome: str
    start: int
    end: int
    reverse: bool


def place_on_genome(columns: Columns, sequences: SequencesLike | None) -> Columns:
    """Return `columns` in the coordinates of the chromosomes that the record names give.

    A name counts from 0 with its end left out, as in BED, unless the record's length in
    `sequences` shows that it counts from 1 with its end included.
    """
    numbers: dict[str, int] = {}
    rows = [numbers.setdefault(name, len(numbers)) for name in columns["sequence"].tolist()]
    if not rows:
        return columns
    lengths = None if sequences is None else _lengths(sequences)
    regions = [_region(name, lengths) for name in numbers]
    index = np.array(rows)
    chromosome, first, last, reverse = (np.array(f)[index] for f in zip(*regions, strict=True))
    start, end = columns["start"], columns["end"]
    if (outside := end > last - first).any():
        row = outside.argmax()
        raise ValueError(
            f"a row ends at {end[row]}, outside {str(columns['sequence'][row])!r}; if such names "
            "count from 1, pass the sequences as to_genome"
        )
    placed = {
        "sequence": chromosome,
        "start": np.where(reverse, last - end, first + start),
        "end": np.where(reverse, last - start, first + end),
    }
    if (strand := columns.get("strand")) is not None:
        flipped = np.select([strand == "+", strand == "-"], ["-", "+"], ".")
        placed["strand"] = np.where(reverse, flipped, strand)
    return columns | placed


def _lengths(sequences: SequencesLike) -> dict[str, int]:
    if isinstance(sequences, EncodedSequences | FastaFile):
        return dict(zip(sequences.names, sequences.lengths.tolist(), strict=True))
    given = named_texts(sequences, "to_genome")
    return dict(zip(given.names, map(len, given.texts), strict=True))


def _region(name: str, lengths: dict[str, int] | None) -> _Region:
    match = next(filter(None, (style.fullmatch(name) for style in _NAME_STYLES)), None)
    if match is None:
        raise ValueError(
            f"{name!r} cannot be placed on the genome: that needs a name like 'chr11:190037-190237'"
        )
    start, end = (int(number.replace(",", "")) for number in match.group(2, 3))
    if lengths is not None:
        if name not in lengths:
            raise ValueError(f"{name!r} is in the table, but not among the sequences in to_genome")
        if lengths[name] == end - start + 1 and start > 0:
            start -= 1
        elif lengths[name] != end - start:
            raise ValueError(
                f"{name!r} cannot be placed on the genome: it has {lengths[name]} letters, "
                f"but its name spans {end - start}"
            )
    return _Region(match[1], start, end, match[4] in ("(-)", "/rc", "-"))
