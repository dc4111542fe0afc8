"""TRANSFAC's format: records of tagged lines that end in "//", with a numbered line a position.

RSAT, PRODORIC, SwissRegulon and mCross write it too. STAMP's dialect has only DE, rows and XX.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile

from randcore.motifs._formats.lines import (
    PADDING,
    TRUNCATED,
    Entry,
    Line,
    Row,
    by_position,
    is_number,
    make_motif,
    sections,
)
from randcore.motifs._motif import Motif
from randcore.sequences import DNA

# The matrix opens with P0, which many programs spell with the letter O.
_OPENING = re.compile(r'"?P[0O]"?([\s,;|"]+[A-Z]\b){2}', re.IGNORECASE)
_DESCRIPTION = re.compile(r"DE[ \t]")
SIGNATURE = re.compile(f"{_OPENING.pattern}|(?-i:{_DESCRIPTION.pattern})", re.IGNORECASE)
_END = re.compile("//")
_NAME_TAGS = ("AC", "ID", "NA")


def read(lines: Sequence[Line]) -> Iterator[Entry]:
    """Yield the motifs of a file in TRANSFAC's format."""
    for record in sections(lines, _END):
        openings = [index for index, line in enumerate(record) if _OPENING.match(line.text)]
        parts = [record]
        if not openings and any(map(_is_numbered, record)):
            others = sections(record, _DESCRIPTION)[1:]
            parts = others if len(others) > 1 else [record]
        for part in parts:
            if (given := names(line.text for line in part)) or openings:
                name = given[0] if given else ""
                yield Entry(name, part[-1], partial(_motif, part, openings, given, lines[-1]))


def _is_numbered(line: Line) -> bool:
    return line.text.lstrip('"')[:1].isdecimal()


def names(texts: Iterable[str]) -> list[str]:
    """Return the accession, identifier and name in a record's lines, as far as they differ."""
    tags = {text[:3].upper().rstrip(): text[3:].strip(PADDING) for text in texts}
    given = list(dict.fromkeys(tags[tag] for tag in _NAME_TAGS if tags.get(tag)))
    return given or tags.get("DE", "").split(maxsplit=1)


def _motif(record: list[Line], openings: list[int], given: list[str], last_in_file: Line) -> Motif:
    if len(openings) > 1:
        raise record[openings[1]].error("a second matrix starts before the first one's '//'")
    if openings:
        start, titles = openings[0] + 1, record[openings[0]].words()[1:]
        letters = "".join(takewhile(lambda title: len(title) == 1, titles)).upper()
    else:
        start = next((index for index, line in enumerate(record) if _is_numbered(line)), 0)
        if not start:
            raise record[-1].error(f"{given[0]!r} ends without a matrix (P0); {TRUNCATED}")
        titles, letters = [], DNA.letters
    body = list(takewhile(_is_numbered, record[start:]))
    rest = record[start + len(body) :]
    if not rest and record[-1] is last_in_file:
        raise last_in_file.error(f"the matrix does not end in 'XX' or '//'; {TRUNCATED}")
    if not body:
        raise record[start - 1].error("no numbered positions follow")
    rows, following = _rows(body, len(letters), max(len(titles), len(letters)))
    # Other numbered tables may come after the matrix's "XX", but they count from the start.
    stray = next(filter(_is_numbered, rest), None)
    if stray and (rest[0].text.upper() != "XX" or stray.numbers(stray.words()[:1]) == [following]):
        raise rest[0].error("this line interrupts the matrix")
    name, description = [*given, "", ""][:2]
    return make_motif(body, by_position(rows, len(letters)), letters, name, description=description)


def _rows(body: Sequence[Line], letters: int, columns: int) -> tuple[list[Row], float]:
    """Return the counts of each numbered line, and the number that a next one would have."""
    rows: list[Row] = []
    first = body[0].numbers(body[0].words()[:1])[0]
    for line in body:
        words = line.words()
        if len(words) > columns + 1 and not is_number(words[-1]):
            words.pop()  # The consensus letter.
        position, *values = line.numbers(words[: letters + 1] if columns > letters else words)
        if position != first + len(rows):
            raise line.error(f"position {words[0]} does not follow the one above")
        rows.append(Row(line, values))
    return rows, first + len(rows)
