"""TRANSFAC's format: records of tagged lines that end in "//", with a numbered line a position."""

import re
from collections.abc import Sequence
from itertools import takewhile

from randcore.motifs._formats.lines import (
    TRUNCATED,
    Line,
    Row,
    by_position,
    is_number,
    make_motif,
    sections,
)
from randcore.motifs._motif import Motif

# The matrix opens with P0, which many programs spell with the letter O.
SIGNATURE = re.compile(r'"?P[0O]"?([\s,;|"]+[A-Z]\b){2}', re.IGNORECASE)
_END = re.compile("//")
_NAME_TAGS = ("AC", "ID", "NA")


def read(lines: Sequence[Line]) -> list[Motif]:
    """Return the motifs of a file in TRANSFAC's format."""
    motifs = []
    for record in sections(lines, _END):
        openings = [index for index, line in enumerate(record) if SIGNATURE.match(line.text)]
        names = _names(record)
        if len(openings) > 1:
            raise record[openings[1]].error("a second matrix starts before the first one's '//'")
        if openings:
            motifs.append(_motif(record[openings[0] :], names, lines[-1]))
        elif names:
            raise record[-1].error(f"{names[0]!r} ends without a matrix (P0); {TRUNCATED}")
    return motifs


def _names(record: Sequence[Line]) -> list[str]:
    """Return the accession, identifier and name, as far as they are given and differ."""
    tags = {line.text[:3].upper().rstrip(): line.text[3:].strip() for line in record}
    return list(dict.fromkeys(tags[tag] for tag in _NAME_TAGS if tags.get(tag)))


def _motif(lines: Sequence[Line], names: Sequence[str], last_in_file: Line) -> Motif:
    opening = lines[0]
    letters = "".join(opening.words()[1:]).upper()
    rows: list[Row] = []
    positions: list[float] = []
    for line in takewhile(lambda line: line.text.lstrip('"')[:1].isdecimal(), lines[1:]):
        position, *words = line.words()
        positions += line.numbers([position])
        if positions[-1] != positions[0] + len(rows):
            raise line.error(f"position {position} does not follow the one above")
        if len(words) > len(letters) and not is_number(words[-1]):
            words.pop()  # The consensus letter.
        rows.append(Row(line, line.numbers(words)))
    if lines[len(rows)] is last_in_file:
        raise last_in_file.error(f"the matrix does not end in 'XX' or '//'; {TRUNCATED}")
    if not rows:
        raise opening.error("no numbered positions follow")
    rest = lines[len(rows) + 1 :]
    if any(line.text[0].isdecimal() for line in rest):
        raise rest[0].error("this line interrupts the matrix")
    name, description = [*names, "", ""][:2]
    counts = by_position(rows, len(letters))
    return make_motif(opening, counts, name, description=description, alphabet=letters)
