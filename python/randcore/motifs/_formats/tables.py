"""JASPAR, plain PFM and HOMER files: tables of numbers, each under an optional ">" header.

JASPAR and PFM have a line for each letter, and HOMER a line for each position.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._formats.lines import (
    TRUNCATED,
    Line,
    Row,
    by_position,
    check_probabilities,
    heading,
    is_number,
    make_motif,
    sections,
)
from randcore.motifs._motif import ROUNDING, Motif
from randcore.sequences import DNA, PROTEIN

SIGNATURE = re.compile('"?>')  # A plain matrix has none.
_LABEL = re.compile(r'"?(?:([A-Za-z])"?(?:\s*[:\[]|[\s,;|]|$)|(\S)\s*\[)')
# A consensus, a name, and the threshold of HOMER's own scans.
_HOMER_HEADER = re.compile(r">\s*([ACGTURYSWKMBDHVN]+)\s+(\S+)\s+-?\d*\.\d", re.IGNORECASE)
_ALPHABETS = {DNA.size: DNA.letters, PROTEIN.size: PROTEIN.letters}


def read(lines: Sequence[Line], format: str | None) -> list[Motif]:
    """Return the motifs of a "jaspar", "pfm" or "homer" file, or of any of them."""
    preamble, *records = sections(lines, SIGNATURE)
    untitled = list(dropwhile(lambda line: not _is_table(line), preamble))
    motifs = [_motif(None, untitled, format)] if untitled else []
    return motifs + [_motif(record[0], record[1:], format) for record in records]


def write_jaspar(motifs: list[Motif]) -> Iterator[str]:
    """Yield the lines of a JASPAR file."""
    for motif in motifs:
        yield ">" + "\t".join(heading(motif))
        for letter, counts in zip(motif.letters, motif.counts.T.tolist(), strict=True):
            yield f"{letter}  [{' %6.10g' * len(counts) % tuple(counts)} ]"


def _split(line: Line) -> tuple[str, list[str]]:
    """Return the letter that opens the line, if any, and the words after it."""
    label = _LABEL.match(line.text)
    rest = line.text[label.end() if label else 0 :].replace("[", " ").replace("]", " ")
    return (label[1] or label[2]) if label else "", Line(line.number, rest).words()


def _column_letters(line: Line) -> dict[int, str]:
    """Return the letters of a line like "A C G T" or "Pos A C G T" by column, or else nothing."""
    words = line.words()
    letters = {i: word.upper() for i, word in enumerate(words) if len(word) == 1 and word.isalpha()}
    return letters if 2 * len(letters) > len(words) > 2 else {}


def _numbers_positions(line: Line) -> bool:
    """Tell whether the line is like "1 2 3 4" or "Pos 0 1 2 3"."""
    letter, words = _split(line)
    numbers = [float(word) for word in words if is_number(word)]
    return not letter and len(numbers) > 1 and bool((np.diff(numbers) == 1).all())


def _is_table(line: Line) -> bool:
    """Tell the start of a matrix from a title above it."""
    words = _split(line)[1]
    return 2 * sum(map(is_number, words)) > len(words) or bool(_column_letters(line))


def _motif(header: Line | None, body: Sequence[Line], format: str | None) -> Motif:
    first = header or body[0]
    title = header.text.strip('"')[1:].split(maxsplit=1) if header else []
    name, description = [*title, "", ""][:2]
    if not body or (len(body) == 1 and _column_letters(body[0])):
        raise first.error(f"no matrix follows; {TRUNCATED}")
    homer = format in (None, "homer") and _HOMER_HEADER.match(first.text) and not _split(body[0])[0]
    letters, counts = _matrix(body, "homer" if homer else format)
    if homer or (format == "homer" and description):
        consensus, name, description = name, description.split("\t")[0].split()[0], ""
        if len(counts) < len(consensus):
            raise body[-1].error(
                f"the matrix has {len(counts)} rows, but the consensus on line {first.number} has "
                f"{len(consensus)} letters; {TRUNCATED}"
            )
    return make_motif(first, counts, name, description=description, alphabet=letters)


def _matrix(body: Sequence[Line], format: str | None) -> tuple[str, NDArray[np.float64]]:
    """Return the letters, and the counts with a row for each position."""
    if _column_letters(body[0]):
        return _under_letters(body[0], body[1:])
    if _split(body[0])[0]:
        return _labelled(body)
    if len(body) > 1 and _split(body[1])[0] and _numbers_positions(body[0]):
        return _labelled(body[1:])
    counts = _unlabelled([Row(line, line.numbers(_split(line)[1])) for line in body], format)
    return _ALPHABETS[counts.shape[1]], counts


def _under_letters(titles: Line, body: Sequence[Line]) -> tuple[str, NDArray[np.float64]]:
    """Read a line for each position, from the columns that are headed by a letter."""
    columns = _column_letters(titles)
    letters = "".join(columns.values())
    if absent := _absent_letter(letters):
        raise titles.error(f"the matrix has no column for {absent}")
    # R and pandas leave the column of row names without a title.
    named_rows = len(body[0].words()) == len(titles.words()) + 1
    expected = len(titles.words()) + named_rows
    rows = []
    for line in body:
        if len(words := line.words()) != expected:
            line.refuse_decimal_commas()
            raise line.error(f"has {len(words)} cells, but the table has {expected} columns")
        rows.append(Row(line, line.numbers([words[index + named_rows] for index in columns])))
    return letters, by_position(rows, len(letters))


def _absent_letter(letters: str) -> str:
    """Return a letter that would complete DNA or protein, if `letters` are only part of one."""
    present = set(letters.replace("U", "T"))
    expected = set(PROTEIN.letters if present >= set("ACD") else DNA.letters)
    return min(expected - present) if present < expected else ""


def _labelled(body: Sequence[Line]) -> tuple[str, NDArray[np.float64]]:
    letters, rows = "", []
    for line in body:
        letter, words = _split(line)
        if not letter or letter.upper() in letters:
            raise line.error("expected the counts of another letter, or a '>' header")
        if line.text.count("[") > line.text.count("]"):
            raise line.error(f"the row has no closing ']'; {TRUNCATED}")
        letters += letter.upper()
        rows.append(Row(line, line.numbers(words)))
    if absent := _absent_letter(letters):
        raise body[-1].error(f"the matrix has no row for {absent}; {TRUNCATED}")
    return letters, _by_letter(rows)


def _unlabelled(rows: Sequence[Row], format: str | None) -> NDArray[np.float64]:
    if format == "homer" or (format is None and _runs_down(rows)):
        counts = by_position(rows, PROTEIN.size if len(rows[0].values) == PROTEIN.size else 4)
        if abs(counts[0].sum() - 1) <= ROUNDING:
            check_probabilities(rows)
        return counts
    if len(rows) not in _ALPHABETS:
        hint = TRUNCATED if len(rows) < DNA.size else "put a '>' header above each matrix"
        raise rows[-1].line.error(f"the matrix has {len(rows)} rows, but DNA needs 4; {hint}")
    counts = _by_letter(rows)
    if len(rows) == PROTEIN.size and format is None and not _alike(counts.sum(axis=1).tolist()):
        raise rows[0].line.error("it is unclear which numbers belong to which letter; label them")
    return counts


def _runs_down(rows: Sequence[Row]) -> bool:
    """Tell whether the lines are positions and not letters: positions have like totals."""
    across = len(rows[0].values)
    if across not in _ALPHABETS:
        return False
    if len(rows) > DNA.size and len(rows) != PROTEIN.size:
        return across == DNA.size or _alike([sum(row.values) for row in rows])
    if any(len(row.values) != across for row in rows):
        return len(rows) > across
    matrix = np.array([row.values for row in rows])
    down = _alike(matrix.sum(axis=1).tolist())
    if len(rows) not in _ALPHABETS:
        return down and len(rows) > 1
    if across != len(rows):
        return across == DNA.size  # DNA of width 20 is far commoner than protein of width 4.
    if down == _alike(matrix.sum(axis=0).tolist()) and (matrix != matrix.T).any():
        raise rows[0].line.error(
            "the rows of this square matrix could be letters or positions; "
            "start each with its letter, or name the format: 'pfm' or 'homer'"
        )
    return down


def _alike(totals: Sequence[float]) -> bool:
    return max(totals) - min(totals) <= ROUNDING * max(totals)


def _by_letter(rows: Sequence[Row]) -> NDArray[np.float64]:
    first = rows[0]
    for line, values in rows:
        if len(values) != len(first.values):
            hint = f"; {TRUNCATED}" if line is rows[-1].line else ""
            raise line.error(
                f"has {len(values)} numbers, but line {first.line.number} has "
                f"{len(first.values)}{hint}"
            )
    counts = np.array([row.values for row in rows]).T
    if not (filled := counts.any(axis=1)).all():
        raise first.line.error(
            f"every count in column {filled.argmin() + 1} is zero, but each position needs a letter"
        )
    return counts
