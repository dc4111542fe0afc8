"""Tables of numbers under a ">" header or a title: JASPAR, PFM, HOMER, CIS-BP, ENCODE, UniPROBE.

A table has a line for each letter, or a line for each position.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._alphabets import IUPAC
from randcore.motifs._formats.lines import (
    TRUNCATED,
    Entry,
    Line,
    Row,
    by_position,
    headings,
    is_number,
    make_motif,
    sections,
    sums_to_one,
)
from randcore.motifs._formats.titles import Title, from_header, from_titles
from randcore.motifs._matrices import DEFAULT_SITES, ROUNDING
from randcore.motifs._motif import Motif
from randcore.motifs._rna import spell_rna
from randcore.sequences import DNA, PROTEIN

SIGNATURE = re.compile('"?>')  # A plain matrix has none.
_LABEL = re.compile(r'"?(?:([A-Za-z])"?(?:\s*[:\[]|[\s,;|]|$)|(\S)\s*\[)')
_LOST_NUMBER = re.compile(r"[-+]?(nan?|inf)|#.*", re.IGNORECASE)
_ALPHABETS = {DNA.size: DNA.letters, PROTEIN.size: PROTEIN.letters}

# The line of each position, the counts with a row for each position, and their letters.
_Matrix = tuple[Sequence[Line], NDArray[np.float64], str]


def read(lines: Sequence[Line], format: str | None) -> Iterator[Entry]:
    """Yield the motifs of a "jaspar", "pfm" or "homer" file, or of any of them."""
    preamble, *records = sections(lines, SIGNATURE)
    yield from _without_headers(preamble, format)
    layout = format or _layout(records)
    tables = []
    for header, *body in records:
        last = body[-1] if body else header
        while body and body[-1] is not lines[-1] and not _is_table(body[-1]):
            body.pop()  # A remark before the next header.
        could_be_homer = bool(body) and list(map(is_number, body[0].words())) == [True] * DNA.size
        title = from_header(header, format is None and could_be_homer, format == "homer")
        is_square = could_be_homer and len(body) == DNA.size
        tables.append((title, body, layout if is_square else format, last))
    all_rna = spell_rna(title.consensus for title, *_ in tables)
    for title, body, shape, last in tables:
        rna = all_rna or spell_rna([title.consensus])
        yield Entry(title.name, last, partial(_motif, title, body, shape, rna))


def _layout(records: Sequence[Sequence[Line]]) -> str | None:
    """Tell which way a file's bare matrices run, if those that are not square agree."""
    shapes = {(len(r) - 1, len(r[1].text.split())) for r in records if r[1:] and r[1].is_plain()}
    down = {columns == DNA.size for rows, columns in shapes if (rows == 4) != (columns == 4)}
    return ("homer" if down.pop() else "pfm") if len(down) == 1 else None


def _without_headers(lines: Sequence[Line], format: str | None) -> Iterator[Entry]:
    """Yield one matrix, or several that say their letters, with a title or "//" between them."""
    runs = [list(run) for _, run in groupby(lines, _is_table)]
    if runs and all(map(_is_end, runs[-1])):
        runs.pop()
    if runs and _is_table(runs[0][0]):
        runs.insert(0, [])
    titles, bodies = runs[::2], runs[1::2]
    if not bodies:
        return
    divided = titles[0] or all(_is_end(above[0]) for above in titles[1:])
    labelled = all(_split(body[0])[0] or _column_letters(body[0]) for body in bodies)
    if len(titles) == 1 or (divided and labelled):
        for above, body in zip(titles, [*bodies, []], strict=False):
            named = [line for line in above if not _is_end(line)]
            title = from_titles(named, len(titles) == 1) if named else Title((body or above)[0])
            yield Entry(title.name, (body or above)[-1], partial(_motif, title, body, format))
    else:
        body = list(lines[len(titles[0]) :])
        yield Entry("", body[-1], partial(_motif, Title(body[0]), body, format))


def _is_end(line: Line) -> bool:
    """Tell the line that closes a matrix in RSAT's "tab" format."""
    return line.words() == ["//"]


def write_jaspar(motifs: list[Motif]) -> Iterator[str]:
    """Yield the lines of a JASPAR file."""
    for motif, heading in zip(motifs, headings(motifs), strict=True):
        yield ">" + "\t".join(heading)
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
    """Tell a line of a matrix, even a spoilt one, from a title or a remark."""
    if line.is_plain():
        return True
    words = _split(line)[1]
    numbers = sum(is_number(word) or bool(_LOST_NUMBER.fullmatch(word)) for word in words)
    return 2 * numbers > len(words) - (numbers > 1) or bool(_column_letters(line))


def _motif(title: Title, body: Sequence[Line], format: str | None, rna: bool = False) -> Motif:
    if not body:
        raise title.line.error(f"no matrix follows; {TRUNCATED}")
    if len(body) == 1 and _column_letters(body[0]):
        raise body[0].error(f"no matrix follows; {TRUNCATED}")
    places, counts, letters = _matrix(body, "homer" if title.consensus else format)
    if len(counts) < len(title.consensus):
        raise body[-1].error(
            f"the matrix has {len(counts)} rows, but the consensus on line {title.line.number} has "
            f"{len(title.consensus)} letters; {TRUNCATED}"
        )
    if letters == DNA.letters and rna:
        letters = "rna"
    # Bare rows that sum to 1 are probabilities, even if the odd one among them is whole.
    totals = counts.sum(axis=1).tolist()
    bare = body[0].is_plain() and len(set(totals)) > 1 and sums_to_one(totals)
    sites = DEFAULT_SITES if bare else None
    return make_motif(
        places, counts, letters, title.name, n_sites=sites, description=title.description
    )


def _matrix(body: Sequence[Line], format: str | None) -> _Matrix:
    if _column_letters(body[0]):
        return _under_letters(body[0], body[1:])
    if _split(body[0])[0]:
        return _labelled(body)
    if len(body) > 1 and _split(body[1])[0] and _numbers_positions(body[0]):
        return _labelled(body[1:])
    rows = [x.row() if x.is_plain() else Row(x, x.numbers(_split(x)[1])) for x in body]
    return _unlabelled(rows, format)


def _under_letters(titles: Line, body: Sequence[Line]) -> _Matrix:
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
            hint = f"; {TRUNCATED}" if len(words) < expected and line is body[-1] else ""
            raise line.error(f"has {len(words)} cells, but the table has {expected} columns{hint}")
        rows.append(Row(line, line.numbers([words[index + named_rows] for index in columns])))
    return body, by_position(rows, len(letters)), letters


def _absent_letter(letters: str) -> str:
    """Return a letter that would complete DNA or protein, if `letters` are only part of one."""
    present = set(letters.replace("U", "T"))
    expected = set(PROTEIN.letters if present >= set("ACD") else DNA.letters)
    return min(expected - present) if present < expected else ""


def _labelled(body: Sequence[Line]) -> _Matrix:
    letters, rows = "", []
    for line in body:
        letter, words = _split(line)
        if not letter:
            raise line.error("expected the counts of another letter, or a '>' header")
        if line.text.count("[") > line.text.count("]"):
            raise line.error(f"the row has no closing ']'; {TRUNCATED}")
        letters += letter.upper()
        rows.append(Row(line, line.numbers(words)))
    if _spells_consensus(letters, rows):
        return body, by_position(rows, DNA.size), "rna" if "U" in letters else DNA.letters
    for index, letter in enumerate(letters):
        if letter in letters[:index]:
            raise body[index].error("expected the counts of another letter, or a '>' header")
    if absent := _absent_letter(letters):
        raise body[-1].error(f"the matrix has no row for {absent}; {TRUNCATED}")
    return _by_letter(rows, letters)


def _spells_consensus(labels: str, rows: Sequence[Row]) -> bool:
    """Tell ENCODE's layout, where each position's line opens with its IUPAC code."""
    if len(rows[0].values) != DNA.size or "[" in rows[0].line.text or set(labels) - {*IUPAC, "U"}:
        return False
    if sorted(labels.replace("U", "T")) == list(DNA.letters):
        columns = zip(*(row.values for row in rows), strict=False)
        if _alike(list(map(sum, columns))):
            return False
    return sums_to_one([sum(row.values) for row in rows])


def _unlabelled(rows: Sequence[Row], format: str | None) -> _Matrix:
    if format == "homer" or (format is None and _runs_down(rows)):
        letters = _ALPHABETS.get(len(rows[0].values), DNA.letters)
        return [row.line for row in rows], by_position(rows, len(letters)), letters
    if len(rows) not in _ALPHABETS:
        hint = TRUNCATED if len(rows) < DNA.size else "put a '>' header above each matrix"
        raise rows[-1].line.error(f"the matrix has {len(rows)} rows, but DNA needs 4; {hint}")
    matrix = _by_letter(rows, _ALPHABETS[len(rows)])
    if len(rows) == PROTEIN.size and format is None and not _alike(matrix[1].sum(axis=1).tolist()):
        raise rows[0].line.error("it is unclear which numbers belong to which letter; label them")
    return matrix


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


def _by_letter(rows: Sequence[Row], letters: str) -> _Matrix:
    first = rows[0]
    for line, values in rows:
        if len(values) != len(first.values):
            hint = f"; {TRUNCATED}" if line is rows[-1].line else ""
            raise line.error(
                f"has {len(values)} numbers, but line {first.line.number} has "
                f"{len(first.values)}{hint}"
            )
    if not first.values:
        raise first.line.error("the matrix has no numbers")
    return [first.line] * len(first.values), np.array([row.values for row in rows]).T, letters
