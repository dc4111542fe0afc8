"""MEME's minimal format, and the text output of MEME and STREME that contains it."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from randcore.motifs._collections import common_alphabet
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
from randcore.motifs._motif import DEFAULT_SITES, Motif
from randcore.sequences import DNA, PROTEIN, Alphabet, as_alphabet

SIGNATURE = re.compile(r"meme\s+version|letter-probability\s+matrix", re.IGNORECASE)
# The full output also has rules like "Motif 1 Description" and tables headed "MOTIF DIAGRAM".
_MOTIF = re.compile(r"MOTIF(\s|$)")
_ANY_CASE_MOTIF = re.compile(_MOTIF.pattern, re.IGNORECASE)
_SETTING = re.compile(r"\b(\w+)\s*=\s*(\S*)")
_STATISTICS = re.compile(r"\swidth\s*=")


def read(lines: Sequence[Line]) -> list[Motif]:
    """Return the motifs of a file in MEME's format."""
    full = _find(lines, "command line summary") is not None
    preamble, *records = sections(lines, _MOTIF if full else _ANY_CASE_MOTIF)
    if (stray := _find(preamble, "letter-probability")) is not None:
        raise preamble[stray].error("this matrix has no MOTIF line above it")
    alphabet = _alphabet(preamble)
    background = _background(preamble)
    motifs = [_motif(record, alphabet, background) for record in records]
    if full and _find(lines, "stopped because") is None:
        raise lines[-1].error(f"MEME's report ends before its last section; {TRUNCATED}")
    return motifs


def write(motifs: list[Motif]) -> Iterator[str]:
    """Yield the lines of a minimal MEME file, whose one background is the first motif's."""
    alphabet = common_alphabet(motifs)
    if alphabet.name not in ("dna", "rna", "protein"):
        raise ValueError(f"MEME's format takes DNA or protein, not {alphabet}; use format='jaspar'")
    yield from ("MEME version 4", "", f"ALPHABET= {alphabet.letters}", "")
    if alphabet == DNA:
        yield from ("strands: + -", "")
    background = motifs[0].background
    if background is None:
        background = np.full(alphabet.size, 1 / alphabet.size)
    yield "Background letter frequencies"
    yield " ".join(map("{} {:.6f}".format, alphabet.letters, background))
    for motif in motifs:
        settings = f"alength= {alphabet.size} w= {motif.width} nsites= {motif.n_sites}"
        if motif.p_value is not None:
            # Readers take a missing E-value for 0. A p-value for a whole search is 1 - exp(-E).
            e_value = -math.log1p(-min(motif.p_value, math.nextafter(1, 0)))
            settings += f" E= {e_value:.3g} P= {motif.p_value:.6g}"
        yield from ("", " ".join(["MOTIF", *heading(motif)]))
        yield f"letter-probability matrix: {settings}"
        for row in motif.probabilities.tolist():
            yield "".join(f" {value:.6f}" for value in row)


def _find(lines: Sequence[Line], opening: str) -> int | None:
    for index, line in enumerate(lines):
        if " ".join(line.text.lower().split()).startswith(opening):
            return index
    return None


def _alphabet(preamble: Sequence[Line]) -> Alphabet | None:
    """Return the letters of an "ALPHABET=" line. Without one, the matrices' shape decides."""
    for line in preamble:
        if found := re.fullmatch(r"alphabet\s*=\s*(\S+)", line.text, re.IGNORECASE):
            try:
                return as_alphabet(found[1])
            except ValueError as error:
                raise line.error(str(error)) from None
    return None


def _background(preamble: Sequence[Line]) -> dict[str, float] | None:
    if (index := _find(preamble, "background letter")) is None:
        return None
    frequencies: dict[str, float] = {}
    for line in preamble[index + 1 :]:
        words = line.words()
        if len(words) > 1 and len(words[0]) == 1 and is_number(words[1]):
            frequencies |= zip(words[::2], line.numbers(words[1::2]), strict=False)
        elif frequencies:
            break
    # A rare letter may have been rounded to 0, which leaves its frequency unknown.
    return frequencies if frequencies and all(frequencies.values()) else None


def _motif(
    record: Sequence[Line], alphabet: Alphabet | None, background: dict[str, float] | None
) -> Motif:
    title = record[0]
    _, name, description = [*_STATISTICS.split(title.text)[0].split(maxsplit=2), "", ""][:3]
    if (index := _find(record, "letter-probability")) is None:
        raise title.error(f"motif {name!r} has no letter-probability matrix; {TRUNCATED}")
    opening, rest = record[index], record[index + 1 :]
    if (second := _find(rest, "letter-probability")) is not None:
        raise rest[second].error("this matrix has no MOTIF line above it")
    body = takewhile(_is_row, rest)
    rows = [Row(line, line.numbers(line.words())) for line in body]
    width = _setting(opening, "w")
    if not rows or width not in (None, len(rows)):
        promised = "" if width is None else f", but line {opening.number} says w= {width:g}"
        short = len(rows) < (width or 1)
        if short and len(rest) > len(rows):
            raise rest[len(rows)].error(f"expected row {len(rows) + 1} of motif {name!r}")
        hint = f"; {TRUNCATED}" if short else ""
        raise record[index + len(rows)].error(
            f"motif {name!r} has {len(rows)} rows{promised}{hint}"
        )
    probabilities = by_position(rows, alphabet.size if alphabet else len(rows[0].values))
    check_probabilities(rows)
    return make_motif(
        title,
        probabilities,
        name,
        description=description,
        alphabet=alphabet or (PROTEIN if probabilities.shape[1] == PROTEIN.size else None),
        n_sites=round(_setting(opening, "nsites") or 0) or DEFAULT_SITES,
        background=background,
        log_likelihood_ratio=_setting(title, "llr"),
        p_value=_setting(opening, "p"),
    )


def _is_row(line: Line) -> bool:
    """Tell a row of a matrix, even one whose first number is spoilt, from what follows it."""
    numeric = list(map(is_number, line.words()))
    return any(numeric[:1]) or (len(numeric) > 2 and all(numeric[1:]))


def _setting(line: Line, key: str) -> float | None:
    """Return the number in a "key= value" pair, if the line has one."""
    for name, value in _SETTING.findall(line.text):
        if name.lower() == key:
            if not value:
                raise line.error(f"{name}= has no value; {TRUNCATED}")
            return line.numbers([value])[0]
    return None
